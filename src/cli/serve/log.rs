//! The server's account of itself on standard error, and the exit code that it adds up to.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::cli::exit::Exit;

const QUEUED_ENTRIES: usize = 1000;
const LAST_WORDS: Duration = Duration::from_secs(1);

/// A thread of its own writes, so that the server goes on when nobody reads the pipe.
#[derive(Clone)]
pub struct Log {
    entries: SyncSender<Entry>,
    dropped: Arc<AtomicUsize>,
    worst: Arc<Mutex<Exit>>,
}

enum Entry {
    Text(String),
    /// Dropped once everything before it is written.
    Marker(SyncSender<()>),
}

impl Log {
    pub fn start() -> Self {
        let (entries, queue) = mpsc::sync_channel(QUEUED_ENTRIES);
        let log = Self { entries, dropped: Arc::default(), worst: Arc::new(Mutex::new(Exit::Success)) };
        let dropped = log.dropped.clone();
        thread::spawn(move || {
            for entry in queue {
                if let count @ 1.. = dropped.swap(0, Relaxed) {
                    let _ =
                        writeln!(anstream::stderr(), "({count} entries were left out, as nobody read them in time)");
                }
                match entry {
                    Entry::Text(text) => drop(anstream::stderr().write_all(text.as_bytes())),
                    Entry::Marker(marker) => drop(marker),
                }
            }
        });
        log
    }

    pub fn write(&self, text: String) {
        if self.entries.try_send(Entry::Text(text)).is_err() {
            self.dropped.fetch_add(1, Relaxed);
        }
    }

    pub fn count(&self, exit: Exit) {
        let mut worst = self.worst.lock().unwrap_or_else(PoisonError::into_inner);
        *worst = std::cmp::max_by_key(*worst, exit, |&exit| exit as u8);
    }

    /// Gives the writer a moment to catch up.
    pub fn finish(&self) -> Exit {
        let (marker, written) = mpsc::sync_channel(0);
        let _ = self.entries.try_send(Entry::Marker(marker));
        let _ = written.recv_timeout(LAST_WORDS);
        *self.worst.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
