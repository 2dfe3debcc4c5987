//! The one tree that a guest sees, with the errors that Linux would give.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::scratch::{Entry, Scratch, ScratchFile};
use crate::host::files::{Files, Kind};
use crate::mocks::LimitExceeded;

const SCRATCH: &str = "/tmp";
const MAX_PATH_BYTES: usize = 4096;

pub struct Tree<'a> {
    pub files: &'a Files,
    pub scratch: &'a mut Scratch,
    pub now: Duration,
}

#[derive(Clone)]
pub enum Node {
    Folder,
    Packed(Bytes),
    Scratch(Arc<ScratchFile>),
    /// `/dev/null`.
    Null,
}

impl Tree<'_> {
    /// An absolute path with no `.` or `..`, whose parent is a folder. The root is the empty string.
    pub fn resolve(&self, folder: &str, path: &str) -> FsResult<String> {
        if folder.len() + path.len() > MAX_PATH_BYTES {
            return Err(ErrorCode::NameTooLong.into());
        }
        let mut resolved = folder.to_owned();
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => {
                    self.expect_folder(&resolved)?;
                    resolved.truncate(parent(&resolved).len());
                }
                name => resolved.extend(["/", name]),
            }
        }
        self.expect_folder(parent(&resolved))?;
        if path.ends_with('/') && self.find(&resolved).is_some() {
            self.expect_folder(&resolved)?;
        }
        Ok(resolved)
    }

    pub fn find(&self, path: &str) -> Option<Node> {
        match path {
            "" | "/dev" | SCRATCH => Some(Node::Folder),
            "/dev/null" => Some(Node::Null),
            _ if is_scratch(path) => self.scratch.get(path).map(Node::from),
            _ => self.files.read(path).map(Node::Packed).or_else(|| self.files.kind(path).map(|_| Node::Folder)),
        }
    }

    pub fn get(&self, path: &str) -> FsResult<Node> {
        self.find(path).ok_or_else(|| ErrorCode::NoEntry.into())
    }

    /// In order of name.
    pub fn list(&self, folder: &str) -> Vec<(String, Kind)> {
        if folder == SCRATCH || is_scratch(folder) {
            let children = self.scratch.below(folder).filter(|(rest, _)| !rest.contains('/'));
            let kind = |entry: &Entry| if matches!(entry, Entry::Folder) { Kind::Folder } else { Kind::File };
            return children.map(|(name, entry)| (name.to_owned(), kind(entry))).collect();
        }
        let mut children = self.files.list(folder);
        match folder {
            "" => children.extend([("dev", Kind::Folder), ("tmp", Kind::Folder)]),
            "/dev" => children.extend([("null", Kind::File)]),
            _ => {}
        }
        children.into_iter().map(|(name, kind)| (name.to_owned(), kind)).collect()
    }

    pub fn create_file(&mut self, path: &str) -> FsResult<Node> {
        let file = self.scratch.new_file(self.now);
        self.create(path, Entry::File(file.clone()))?;
        Ok(Node::Scratch(file))
    }

    pub fn create(&mut self, path: &str, entry: Entry) -> FsResult<()> {
        if self.find(path).is_some() {
            return Err(ErrorCode::Exist.into());
        }
        expect_writable(path)?;
        self.scratch.insert(path.to_owned(), entry).map_err(stop)
    }

    pub fn remove(&mut self, path: &str, kind: Kind) -> FsResult<()> {
        expect_writable(path)?;
        match (self.get(path)?, kind) {
            (Node::Folder, Kind::File) => Err(ErrorCode::IsDirectory.into()),
            (Node::Folder, _) if self.scratch.below(path).next().is_some() => Err(ErrorCode::NotEmpty.into()),
            (Node::Scratch(_), Kind::Folder) => Err(ErrorCode::NotDirectory.into()),
            _ => {
                self.scratch.remove(path);
                Ok(())
            }
        }
    }

    pub fn rename(&mut self, from: &str, to: &str) -> FsResult<()> {
        if is_scratch(from) != is_scratch(to) {
            return Err(ErrorCode::CrossDevice.into());
        }
        expect_writable(from)?;
        let kind = if matches!(self.get(from)?, Node::Folder) { Kind::Folder } else { Kind::File };
        if to.strip_prefix(from).is_some_and(|rest| rest.starts_with('/')) {
            return Err(ErrorCode::Invalid.into());
        }
        if from != to && self.find(to).is_some() {
            self.remove(to, kind)?;
        }
        self.scratch.rename(from, to).map_err(stop)
    }

    fn expect_folder(&self, path: &str) -> FsResult<()> {
        match self.find(path) {
            Some(Node::Folder) => Ok(()),
            // It may be a link to a folder. Whoever goes on to use the path is refused by name.
            _ if self.files.is_withheld(path) => Ok(()),
            Some(_) => Err(ErrorCode::NotDirectory.into()),
            None => Err(ErrorCode::NoEntry.into()),
        }
    }
}

impl Node {
    pub fn size(&self) -> usize {
        match self {
            Self::Packed(bytes) => bytes.len(),
            Self::Scratch(file) => file.size(),
            Self::Folder | Self::Null => 0,
        }
    }

    /// Empty at the end of the file.
    pub fn read(&self, offset: usize, length: usize) -> Bytes {
        match self {
            Self::Packed(bytes) => bytes.slice(offset.min(bytes.len())..offset.saturating_add(length).min(bytes.len())),
            Self::Scratch(file) => file.read(offset, length),
            Self::Folder | Self::Null => Bytes::new(),
        }
    }

    /// Only the scratch folder's files and `/dev/null` can be opened for this.
    pub fn write(&self, offset: usize, bytes: &[u8], now: Duration) -> Result<(), LimitExceeded> {
        if let Self::Scratch(file) = self { file.write(offset, bytes, now) } else { Ok(()) }
    }
}

impl From<&Entry> for Node {
    fn from(entry: &Entry) -> Self {
        match entry {
            Entry::Folder => Self::Folder,
            Entry::File(file) => Self::Scratch(file.clone()),
        }
    }
}

pub fn expect_writable(path: &str) -> FsResult<()> {
    if is_scratch(path) { Ok(()) } else { Err(ErrorCode::ReadOnly.into()) }
}

pub fn stop(limit: LimitExceeded) -> wasmtime_wasi::p2::FsError {
    wasmtime_wasi::p2::FsError::trap(limit)
}

fn is_scratch(path: &str) -> bool {
    path.strip_prefix(SCRATCH).is_some_and(|rest| rest.starts_with('/'))
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
