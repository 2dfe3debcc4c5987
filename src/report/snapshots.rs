//! `--update-snapshots`: the only writer of snapshot files.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde_json::{Map, Value};

use super::{Reporter, cannot_write};
use crate::atomic;
use crate::case::Case;
use crate::case::snapshots::Snapshots;
use crate::run::Event;

/// A case that was not selected, or that failed, keeps what it had. One that is gone from its file loses it.
pub struct SnapshotWriter {
    /// By case file.
    files: BTreeMap<PathBuf, File>,
    keeps_other_locales: bool,
}

#[derive(Default)]
struct File {
    /// The keys of the case file's cases, in order, each with its plain key.
    keys: Vec<(String, String)>,
    taken: Map<String, Value>,
}

impl SnapshotWriter {
    /// `cases` is the whole suite, selected or not. Under `--config`, other settings may give it other locales.
    pub fn new(cases: &[Case], keeps_other_locales: bool) -> Self {
        let mut files = BTreeMap::<_, File>::new();
        for case in cases {
            let file = files.entry(case.place.source.path.clone()).or_default();
            file.keys.push((Snapshots::key(case), Snapshots::plain_key(case)));
        }
        Self { files, keeps_other_locales }
    }

    /// Another run may have written since this one began, so the file is read again, under a lock.
    fn write(&self, case_file: &Path, file: &File) -> io::Result<()> {
        // The snapshot file is replaced at each write, and a lock on it would go with it.
        let lock = fs::File::open(case_file)?;
        lock.lock()?;
        let unreadable = |_| io::Error::other("it has changed, and can no longer be read");
        let stored = Snapshots::load(case_file, true).map_err(unreadable)?.stored;
        let stored = stored.map(Arc::unwrap_or_clone).unwrap_or_default();
        let mut current = Map::new();
        for (key, plain_key) in &file.keys {
            let turns = file.taken.get(key).or(stored.get(key)).or(stored.get(plain_key));
            current.extend(turns.map(|turns| (key.clone(), turns.clone())));
        }
        if self.keeps_other_locales {
            let names: HashSet<&str> = file.keys.iter().map(|(key, _)| Snapshots::name_in(key)).collect();
            for (key, turns) in stored.iter().filter(|(key, _)| names.contains(Snapshots::name_in(key))) {
                current.entry(key).or_insert_with(|| turns.clone());
            }
        }
        current.retain(|_, turns| turns.as_object().is_none_or(|turns| !turns.is_empty()));
        let path = Snapshots::path(case_file);
        if current == stored {
            Ok(())
        } else if current.is_empty() {
            fs::remove_file(path)
        } else {
            atomic::write(&path, Snapshots::file_text(current).as_bytes())
        }
    }
}

impl Reporter for SnapshotWriter {
    fn report(&mut self, event: &Event) -> io::Result<()> {
        match event {
            Event::Finished { case, verdict, .. } if verdict.passed() => {
                let turns = verdict.transcript.iter().enumerate();
                let taken = turns.filter_map(|(position, record)| {
                    Some((Snapshots::turn_key(position + 1), record.snapshot.clone()?))
                });
                if let Some(file) = self.files.get_mut(&case.place.source.path) {
                    file.taken.insert(Snapshots::key(case), taken.collect());
                }
            }
            Event::Ended(_) => {
                for (case_file, file) in self.files.iter().filter(|(_, file)| !file.taken.is_empty()) {
                    self.write(case_file, file).map_err(cannot_write(&Snapshots::path(case_file)))?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
