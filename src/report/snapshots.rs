//! `--update-snapshots`: the only writer of snapshot files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use serde_json::{Map, Value};

use super::{Reporter, cannot_write};
use crate::atomic;
use crate::case::Case;
use crate::case::snapshots::Snapshots;
use crate::run::Event;

/// A case that was not selected, or that failed, keeps what it had. One that is gone from its file loses it.
pub struct SnapshotWriter {
    files: BTreeMap<PathBuf, File>,
}

#[derive(Default)]
struct File {
    stored: Map<String, Value>,
    /// The keys of the case file's cases, in order.
    keys: Vec<String>,
    taken: Map<String, Value>,
}

impl SnapshotWriter {
    /// `cases` is the whole suite, selected or not.
    pub fn new(cases: &[Case]) -> Self {
        let mut files = BTreeMap::new();
        for case in cases {
            let new =
                || File { stored: case.snapshots.stored.as_deref().cloned().unwrap_or_default(), ..File::default() };
            files.entry(case.place.source.path.clone()).or_insert_with(new).keys.push(Snapshots::key(case));
        }
        Self { files }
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
                Ok(())
            }
            Event::Ended(_) => {
                self.files.iter().filter(|(_, file)| !file.taken.is_empty()).try_for_each(|(case_file, file)| {
                    let path = Snapshots::path(case_file);
                    file.write(&path).map_err(cannot_write(&path))
                })
            }
            _ => Ok(()),
        }
    }
}

impl File {
    fn write(&self, path: &std::path::Path) -> io::Result<()> {
        let current = self
            .keys
            .iter()
            .filter_map(|key| Some((key.clone(), self.taken.get(key).or(self.stored.get(key))?.clone())));
        let current: Map<String, Value> =
            current.filter(|(_, turns)| turns.as_object().is_none_or(|turns| !turns.is_empty())).collect();
        match current {
            _ if current == self.stored => Ok(()),
            _ if current.is_empty() => fs::remove_file(path),
            _ => atomic::write(path, Snapshots::file_text(current).as_bytes()),
        }
    }
}
