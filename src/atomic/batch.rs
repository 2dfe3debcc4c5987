//! Several new files that appear together or not at all.
//!
//! All are first written under hidden names. A new folder then appears whole, by one rename. An existing one takes a
//! rename for each entry, and meanwhile holds a mark that no run of its cases gets past.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{self, Path, PathBuf};

const MARK: &str = "skill-sandbox-unfinished.yaml";
const MARK_TEXT: &str = "This folder was only partly written. Run the command that wrote it again.\n";

pub struct Batch<'a> {
    /// The folder of cases. Files may also lie beside it.
    pub folder: &'a Path,
    pub files: &'a BTreeMap<PathBuf, String>,
}

impl Batch<'_> {
    /// The files that exist already. What an interrupted batch left of the very same files is not in the way.
    pub fn obstacles(&self) -> impl Iterator<Item = &Path> {
        let was_interrupted = self.folder.join(MARK).exists();
        let is_ours = move |path, text: &str| was_interrupted && fs::read_to_string(path).is_ok_and(|old| old == text);
        let existing = self.files.iter().filter(|(path, _)| path.symlink_metadata().is_ok());
        existing.filter(move |(path, text)| !is_ours(*path, text)).map(|(path, _)| path.as_path())
    }

    /// Replaces nothing. After an error, nothing is left of it.
    pub fn create(&self) -> io::Result<()> {
        if let Some(path) = self.obstacles().next() {
            return Err(cannot_write(path, &io::ErrorKind::AlreadyExists.into()));
        }
        let mut stages = BTreeSet::new();
        let created = self.stage(&mut stages).and_then(|moves| self.publish(&moves));
        for stage in stages {
            let _ = fs::remove_dir_all(stage);
        }
        created
    }

    /// Gives each topmost new file or folder, with where it waits. `stages` gets the hidden folders that were made.
    fn stage(&self, stages: &mut BTreeSet<PathBuf>) -> io::Result<BTreeMap<PathBuf, PathBuf>> {
        // The same name each time, so that a rerun clears away what a killed run left.
        let hash = blake3::hash(path::absolute(self.folder)?.as_os_str().as_encoded_bytes());
        let stage_name = format!(".skill-sandbox-{}", &hash.to_hex()[..12]);
        let mut moves = BTreeMap::new();
        for (named, text) in self.files {
            let path = crate::case::relocate::real(named);
            let new = path.ancestors().take_while(|above| above.symlink_metadata().is_err()).last();
            let Some((new, existing)) = new.and_then(|new| Some((new, new.parent()?))) else { continue };
            let stage = existing.join(&stage_name);
            if stages.insert(stage.clone()) {
                let _ = fs::remove_dir_all(&stage);
            }
            let staged = |path: &Path| stage.join(path.strip_prefix(existing).unwrap_or(path));
            let write = || {
                fs::create_dir_all(staged(&path).parent().unwrap_or(&stage))?;
                fs::write(staged(&path), text)
            };
            write().map_err(|error| cannot_write(named, &error))?;
            moves.insert(new.to_owned(), staged(new));
        }
        Ok(moves)
    }

    fn publish(&self, moves: &BTreeMap<PathBuf, PathBuf>) -> io::Result<()> {
        let mark = self.folder.join(MARK);
        let was_interrupted = mark.exists();
        if self.folder.is_dir() && moves.len() > 1 {
            fs::write(&mark, MARK_TEXT).map_err(|error| cannot_write(&mark, &error))?;
        }
        // Settings come before the folder of the cases that need them.
        let mut moves = Vec::from_iter(moves);
        moves.sort_by_key(|(_, staged)| staged.is_dir());
        for (done, (new, staged)) in moves.iter().enumerate() {
            if let Err(error) = fs::rename(staged, new) {
                moves[..done].iter().try_for_each(|(new, staged)| fs::rename(new, staged))?;
                if !was_interrupted {
                    let _ = fs::remove_file(&mark);
                }
                return Err(cannot_write(new, &error));
            }
        }
        if mark.exists() { fs::remove_file(&mark) } else { Ok(()) }
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write `{}`: {error}", path.display()))
}
