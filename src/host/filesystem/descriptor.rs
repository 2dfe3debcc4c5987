//! The methods of `wasi:filesystem`, in terms of the tree.

use std::time::Duration;
use std::vec;

use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::clocks::wall_clock::Datetime;
use wasmtime_wasi::p2::bindings::filesystem::preopens;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    self, Advice, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry, DirectoryEntryStream,
    MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::bindings::sync::io::streams;
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsError, FsResult};

use super::scratch::Entry;
use super::stream::{Reader, Writer};
use super::tree::{Node, Tree, expect_writable, stop};
use crate::host::files::Kind;
use crate::host::state::State;

/// The start of 2020, as the time of every folder and packed file.
const FIXED_TIME: Duration = Duration::from_secs(1_577_836_800);

/// wasmtime's bindings name its own type in each handle, while the table holds an [`Open`] under that number.
type Handle = Resource<types::Descriptor>;
type Listing = vec::IntoIter<(String, Kind)>;

struct Open {
    path: String,
    node: Node,
    flags: DescriptorFlags,
}

impl State {
    /// Whether this absolute path is withheld. If so the turn fails, whatever the skill makes of its error.
    pub fn refuses_withheld(&self, path: &str) -> bool {
        if !self.files.is_withheld(path) {
            return false;
        }
        let name = path.strip_prefix("/var/task/").unwrap_or(path);
        let message = format!("the skill read `{name}`, which was left out because it may hold secrets");
        let hint =
            format!("set its values under `given.env`, or test what `skill-sandbox build --include {name}` writes");
        self.mocks.lock().journal.problem(message, Some(hint));
        true
    }

    fn tree(&mut self) -> Tree<'_> {
        Tree { files: &self.files, scratch: &mut self.scratch, now: self.clock.since_epoch() }
    }

    fn opened(&self, handle: &Handle) -> FsResult<&Open> {
        Ok(self.table.get(&Resource::<Open>::new_borrow(handle.rep()))?)
    }

    fn file_for(&self, handle: &Handle, access: DescriptorFlags) -> FsResult<Node> {
        match self.opened(handle)? {
            Open { node: Node::Folder, .. } => Err(ErrorCode::IsDirectory.into()),
            Open { node, flags, .. } if flags.contains(access) => Ok(node.clone()),
            _ => Err(ErrorCode::BadDescriptor.into()),
        }
    }

    fn folder_path(&self, handle: &Handle) -> FsResult<String> {
        match self.opened(handle)? {
            Open { node: Node::Folder, path, .. } => Ok(path.clone()),
            _ => Err(ErrorCode::NotDirectory.into()),
        }
    }

    fn path_at(&mut self, folder: &Handle, path: &str) -> FsResult<String> {
        let folder = self.folder_path(folder)?;
        self.tree().resolve(&folder, path)
    }

    fn look_at(&mut self, folder: &Handle, path: &str) -> FsResult<Open> {
        let path = self.path_at(folder, path)?;
        if self.tree().find(&path).is_none() && self.refuses_withheld(&path) {
            return Err(ErrorCode::Access.into());
        }
        Ok(Open { node: self.tree().get(&path)?, path, flags: DescriptorFlags::empty() })
    }

    fn writer(&mut self, handle: &Handle, offset: Option<usize>) -> FsResult<Resource<DynOutputStream>> {
        let writer = Writer { node: self.file_for(handle, DescriptorFlags::WRITE)?, offset, clock: self.clock.clone() };
        Ok(self.table.push::<DynOutputStream>(Box::new(writer))?)
    }

    fn touch(&self, open: &Open, time: NewTimestamp) -> FsResult<()> {
        expect_writable(&open.path)?;
        match (&open.node, time) {
            (Node::Scratch(file), NewTimestamp::Now) => file.set_modified(self.clock.since_epoch()),
            (Node::Scratch(file), NewTimestamp::Timestamp(Datetime { seconds, nanoseconds })) => {
                file.set_modified(
                    Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanoseconds.into())),
                );
            }
            _ => {}
        }
        Ok(())
    }
}

impl Open {
    fn stat(&self) -> DescriptorStat {
        let (type_, time) = match &self.node {
            Node::Folder => (DescriptorType::Directory, FIXED_TIME),
            Node::Packed(_) => (DescriptorType::RegularFile, FIXED_TIME),
            Node::Scratch(file) => (DescriptorType::RegularFile, file.modified()),
            Node::Null => (DescriptorType::CharacterDevice, FIXED_TIME),
        };
        let time = Some(Datetime { seconds: time.as_secs(), nanoseconds: time.subsec_nanos() });
        DescriptorStat {
            type_,
            link_count: 1,
            size: self.node.size() as u64,
            data_access_timestamp: time,
            data_modification_timestamp: time,
            status_change_timestamp: time,
        }
    }

    /// Guests take this as the inode number.
    fn identity(&self) -> MetadataHashValue {
        let lower = match &self.node {
            Node::Scratch(file) => file.id,
            _ => {
                blake3::hash(self.path.as_bytes()).as_bytes()[..8].iter().fold(0, |id, &byte| id << 8 | u64::from(byte))
            }
        };
        MetadataHashValue { lower, upper: 0 }
    }
}

/// The guest picks these numbers, and no file is as large as `usize::MAX`.
fn position(number: u64) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}

impl preopens::Host for State {
    fn get_directories(&mut self) -> Result<Vec<(Handle, String)>> {
        let flags = DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY;
        let root = self.table.push(Open { path: String::new(), node: Node::Folder, flags })?;
        Ok(vec![(Resource::new_own(root.rep()), "/".to_owned())])
    }
}

impl types::Host for State {
    fn convert_error_code(&mut self, error: FsError) -> Result<types::ErrorCode> {
        Ok(error.downcast()?.into())
    }

    fn filesystem_error_code(&mut self, _: Resource<streams::Error>) -> Result<Option<types::ErrorCode>> {
        Ok(None)
    }
}

impl types::HostDescriptor for State {
    fn open_at(
        &mut self,
        folder: Handle,
        _: PathFlags,
        path: String,
        how: OpenFlags,
        flags: DescriptorFlags,
    ) -> FsResult<Handle> {
        let path = self.path_at(&folder, &path)?;
        if self.refuses_withheld(&path) {
            return Err(ErrorCode::Access.into());
        }
        let mut tree = self.tree();
        let writes = flags.contains(DescriptorFlags::WRITE) || how.contains(OpenFlags::TRUNCATE);
        let node = match tree.find(&path) {
            None if how.contains(OpenFlags::CREATE) => tree.create_file(&path)?,
            None => return Err(ErrorCode::NoEntry.into()),
            Some(_) if how.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE) => return Err(ErrorCode::Exist.into()),
            Some(Node::Folder) if writes => return Err(ErrorCode::IsDirectory.into()),
            Some(Node::Folder) => Node::Folder,
            Some(_) if how.contains(OpenFlags::DIRECTORY) => return Err(ErrorCode::NotDirectory.into()),
            Some(Node::Packed(_)) if writes => return Err(ErrorCode::ReadOnly.into()),
            Some(node) => node,
        };
        if let (Node::Scratch(file), true) = (&node, how.contains(OpenFlags::TRUNCATE)) {
            file.resize(0, tree.now).map_err(stop)?;
        }
        Ok(Resource::new_own(self.table.push(Open { path, node, flags })?.rep()))
    }

    fn drop(&mut self, handle: Handle) -> Result<()> {
        self.table.delete(Resource::<Open>::new_own(handle.rep()))?;
        Ok(())
    }

    fn read(&mut self, handle: Handle, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        let node = self.file_for(&handle, DescriptorFlags::READ)?;
        Ok((node.read(position(offset), position(length)).to_vec(), position(offset) >= node.size()))
    }

    fn write(&mut self, handle: Handle, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        let node = self.file_for(&handle, DescriptorFlags::WRITE)?;
        node.write(position(offset), &bytes, self.clock.since_epoch()).map_err(stop)?;
        Ok(bytes.len() as u64)
    }

    fn read_via_stream(&mut self, handle: Handle, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let reader = Reader { node: self.file_for(&handle, DescriptorFlags::READ)?, offset: position(offset) };
        Ok(self.table.push::<DynInputStream>(Box::new(reader))?)
    }

    fn write_via_stream(&mut self, handle: Handle, offset: u64) -> FsResult<Resource<DynOutputStream>> {
        self.writer(&handle, Some(position(offset)))
    }

    fn append_via_stream(&mut self, handle: Handle) -> FsResult<Resource<DynOutputStream>> {
        self.writer(&handle, None)
    }

    fn set_size(&mut self, handle: Handle, size: u64) -> FsResult<()> {
        match self.file_for(&handle, DescriptorFlags::WRITE)? {
            Node::Scratch(file) => file.resize(position(size), self.clock.since_epoch()).map_err(stop),
            _ => Err(ErrorCode::Invalid.into()),
        }
    }

    fn read_directory(&mut self, handle: Handle) -> FsResult<Resource<DirectoryEntryStream>> {
        let path = self.folder_path(&handle)?;
        let listing: Listing = self.tree().list(&path).into_iter();
        Ok(Resource::new_own(self.table.push(listing)?.rep()))
    }

    fn create_directory_at(&mut self, folder: Handle, path: String) -> FsResult<()> {
        let path = self.path_at(&folder, &path)?;
        self.tree().create(&path, Entry::Folder)
    }

    fn remove_directory_at(&mut self, folder: Handle, path: String) -> FsResult<()> {
        let path = self.path_at(&folder, &path)?;
        self.tree().remove(&path, Kind::Folder)
    }

    fn unlink_file_at(&mut self, folder: Handle, path: String) -> FsResult<()> {
        let path = self.path_at(&folder, &path)?;
        self.tree().remove(&path, Kind::File)
    }

    fn rename_at(&mut self, folder: Handle, from: String, new_folder: Handle, to: String) -> FsResult<()> {
        let (from, to) = (self.path_at(&folder, &from)?, self.path_at(&new_folder, &to)?);
        self.tree().rename(&from, &to)
    }

    fn link_at(&mut self, folder: Handle, _: PathFlags, from: String, new_folder: Handle, to: String) -> FsResult<()> {
        let to = self.path_at(&new_folder, &to)?;
        match self.look_at(&folder, &from)?.node {
            Node::Scratch(file) => self.tree().create(&to, Entry::File(file)),
            Node::Folder => Err(ErrorCode::NotPermitted.into()),
            Node::Packed(_) | Node::Null => Err(ErrorCode::CrossDevice.into()),
        }
    }

    fn symlink_at(&mut self, folder: Handle, _: String, path: String) -> FsResult<()> {
        expect_writable(&self.path_at(&folder, &path)?)?;
        // It would work on Lambda, so a skill that shrugs off the refusal must not pass.
        self.mocks.lock().journal.problem("the sandbox does not support symbolic links in `/tmp`".into(), None);
        Err(ErrorCode::Unsupported.into())
    }

    fn readlink_at(&mut self, folder: Handle, path: String) -> FsResult<String> {
        self.look_at(&folder, &path)?;
        Err(ErrorCode::Invalid.into())
    }

    fn stat(&mut self, handle: Handle) -> FsResult<DescriptorStat> {
        Ok(self.opened(&handle)?.stat())
    }

    fn stat_at(&mut self, folder: Handle, _: PathFlags, path: String) -> FsResult<DescriptorStat> {
        Ok(self.look_at(&folder, &path)?.stat())
    }

    fn set_times(&mut self, handle: Handle, _: NewTimestamp, modified: NewTimestamp) -> FsResult<()> {
        self.touch(self.opened(&handle)?, modified)
    }

    fn set_times_at(
        &mut self,
        folder: Handle,
        _: PathFlags,
        path: String,
        _: NewTimestamp,
        modified: NewTimestamp,
    ) -> FsResult<()> {
        let open = self.look_at(&folder, &path)?;
        self.touch(&open, modified)
    }

    fn metadata_hash(&mut self, handle: Handle) -> FsResult<MetadataHashValue> {
        Ok(self.opened(&handle)?.identity())
    }

    fn metadata_hash_at(&mut self, folder: Handle, _: PathFlags, path: String) -> FsResult<MetadataHashValue> {
        Ok(self.look_at(&folder, &path)?.identity())
    }

    fn is_same_object(&mut self, handle: Handle, other: Handle) -> Result<bool> {
        Ok(self.opened(&handle)?.identity().lower == self.opened(&other)?.identity().lower)
    }

    fn get_flags(&mut self, handle: Handle) -> FsResult<DescriptorFlags> {
        Ok(self.opened(&handle)?.flags)
    }

    fn get_type(&mut self, handle: Handle) -> FsResult<DescriptorType> {
        Ok(self.opened(&handle)?.stat().type_)
    }

    fn advise(&mut self, _: Handle, _: u64, _: u64, _: Advice) -> FsResult<()> {
        Ok(())
    }

    fn sync(&mut self, _: Handle) -> FsResult<()> {
        Ok(())
    }

    fn sync_data(&mut self, _: Handle) -> FsResult<()> {
        Ok(())
    }
}

impl types::HostDirectoryEntryStream for State {
    fn read_directory_entry(&mut self, handle: Resource<DirectoryEntryStream>) -> FsResult<Option<DirectoryEntry>> {
        let next = self.table.get_mut(&Resource::<Listing>::new_borrow(handle.rep()))?.next();
        Ok(next.map(|(name, kind)| {
            let type_ = if kind == Kind::Folder { DescriptorType::Directory } else { DescriptorType::RegularFile };
            DirectoryEntry { type_, name }
        }))
    }

    fn drop(&mut self, handle: Resource<DirectoryEntryStream>) -> Result<()> {
        self.table.delete(Resource::<Listing>::new_own(handle.rep()))?;
        Ok(())
    }
}
