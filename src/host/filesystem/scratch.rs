//! One instance's `/tmp`, in memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;

use crate::mocks::LimitExceeded;

const MAX_BYTES: usize = 128 << 20;
/// What a name costs, so that empty files are bounded too.
const ENTRY_BYTES: usize = 4096;

/// Entries by absolute path. `/tmp` itself has none.
#[derive(Default)]
pub struct Scratch {
    entries: BTreeMap<String, Entry>,
    used: Arc<AtomicUsize>,
    created: u64,
}

#[derive(Clone)]
pub enum Entry {
    Folder,
    File(Arc<ScratchFile>),
}

/// It outlives its name for as long as it is open.
pub struct ScratchFile {
    pub id: u64,
    content: Mutex<Content>,
    used: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Content {
    bytes: Vec<u8>,
    modified: Duration,
}

impl Scratch {
    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.entries.get(path)
    }

    /// Everything below a folder, by its path from there.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &Entry)> {
        let prefix = format!("{folder}/");
        let rest = self.entries.range(prefix.clone()..);
        rest.map_while(move |(path, entry)| Some((path.strip_prefix(&prefix)?, entry)))
    }

    pub fn new_file(&mut self, now: Duration) -> Arc<ScratchFile> {
        self.created += 1;
        let content = Mutex::new(Content { bytes: Vec::new(), modified: now });
        Arc::new(ScratchFile { id: self.created, content, used: self.used.clone() })
    }

    pub fn insert(&mut self, path: String, entry: Entry) -> Result<(), LimitExceeded> {
        self.remove(&path);
        reserve(&self.used, ENTRY_BYTES)?;
        self.entries.insert(path, entry);
        Ok(())
    }

    pub fn remove(&mut self, path: &str) -> Option<Entry> {
        let entry = self.entries.remove(path)?;
        self.used.fetch_sub(ENTRY_BYTES, Relaxed);
        Some(entry)
    }

    /// Moves an entry and all that is below it.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<(), LimitExceeded> {
        let below: Vec<String> = self.below(from).map(|(rest, _)| format!("/{rest}")).collect();
        for rest in below.iter().map(String::as_str).chain([""]) {
            if let Some(entry) = self.remove(&format!("{from}{rest}")) {
                self.insert(format!("{to}{rest}"), entry)?;
            }
        }
        Ok(())
    }
}

impl ScratchFile {
    pub fn size(&self) -> usize {
        self.content().bytes.len()
    }

    pub fn modified(&self) -> Duration {
        self.content().modified
    }

    pub fn set_modified(&self, time: Duration) {
        self.content().modified = time;
    }

    pub fn read(&self, offset: usize, length: usize) -> Bytes {
        let content = self.content();
        let rest = content.bytes.get(offset..).unwrap_or_default();
        Bytes::copy_from_slice(&rest[..length.min(rest.len())])
    }

    pub fn write(&self, offset: usize, bytes: &[u8], now: Duration) -> Result<(), LimitExceeded> {
        if !bytes.is_empty() {
            let end = offset.saturating_add(bytes.len());
            self.resize(end.max(self.size()), now)?;
            self.content().bytes[offset..end].copy_from_slice(bytes);
        }
        Ok(())
    }

    pub fn resize(&self, size: usize, now: Duration) -> Result<(), LimitExceeded> {
        let mut content = self.content();
        let before = content.bytes.len();
        reserve(&self.used, size.saturating_sub(before))?;
        content.bytes.resize(size, 0);
        if size < before {
            content.bytes.shrink_to_fit();
            self.used.fetch_sub(before - size, Relaxed);
        }
        content.modified = now;
        Ok(())
    }

    fn content(&self) -> MutexGuard<'_, Content> {
        self.content.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for ScratchFile {
    fn drop(&mut self) {
        self.used.fetch_sub(self.size(), Relaxed);
    }
}

/// Lambda has more room, so a full folder stops the skill and is not an error that it could swallow.
fn reserve(used: &AtomicUsize, bytes: usize) -> Result<(), LimitExceeded> {
    if used.load(Relaxed).saturating_add(bytes) > MAX_BYTES {
        return Err(LimitExceeded(format!("the skill put more than the limit of {} MiB in `/tmp`", MAX_BYTES >> 20)));
    }
    used.fetch_add(bytes, Relaxed);
    Ok(())
}
