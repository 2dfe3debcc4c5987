//! A skill's own files: what would be deployed, without its libraries and its tools' leftovers.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use blake3::Hash;
use walkdir::{DirEntry, WalkDir};

use crate::cache;

/// Lambda's limit for a function's unzipped code.
const MAX_BYTES: u64 = 250 << 20;
const MAX_FILES: usize = 100_000;
const SKIPPED_NAMES: [&str; 6] = [".git", ".hg", ".ask", ".aws-sam", "node_modules", "__pycache__"];
/// These mark a virtual environment and a tool's cache, whatever the folder is called.
const SKIP_MARKERS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];
/// A file this new could change again without changing its time stamp.
const SETTLING: Duration = Duration::from_millis(20);

/// By path below the folder, with `/` between the parts.
pub struct Sources(pub BTreeMap<String, Source>);

pub struct Source {
    pub path: PathBuf,
    metadata: Metadata,
}

impl Sources {
    /// Lists the files and reads none. `root` is canonical, and a link that leads out of it is left out.
    pub fn walk(root: &Path) -> Result<Self> {
        let (mut files, mut bytes) = (BTreeMap::new(), 0);
        let entries = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
        for entry in entries.filter_entry(|entry| is_own(entry, root)) {
            let entry = match entry {
                // A link that dangles or loops leads to no file.
                Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
                entry => entry.context("cannot list the skill's files")?,
            };
            let Some(name) = relative_name(entry.path(), root).filter(|_| entry.file_type().is_file()) else {
                continue;
            };
            let metadata = fs::metadata(entry.path())?;
            bytes += metadata.len();
            files.insert(name, Source { path: entry.into_path(), metadata });
            ensure!(
                bytes <= MAX_BYTES && files.len() <= MAX_FILES,
                "`{}` holds more than {} MiB or {MAX_FILES} files, which is too much for a skill\n\
                 hint: keep the skill's code in a folder of its own",
                root.display(),
                MAX_BYTES >> 20
            );
        }
        Ok(Self(files))
    }

    /// Changes whenever a file is added, removed or edited.
    pub fn fingerprint(&self) -> Result<Hash> {
        let mut parts = Vec::new();
        for (name, source) in &self.0 {
            parts.extend([name.clone(), cache::fingerprint(&source.metadata)]);
            if source.metadata.modified()?.elapsed().is_ok_and(|age| age < SETTLING) {
                parts.push(blake3::hash(&source.read()?).to_string());
            }
        }
        Ok(cache::key(parts))
    }

    /// The files' contents, by their paths below `mount`, ready for `host::files::pack`.
    pub fn read(&self, mount: &str) -> Result<BTreeMap<String, Vec<u8>>> {
        self.0.iter().map(|(name, source)| Ok((format!("{mount}/{name}"), source.read()?))).collect()
    }
}

impl Source {
    pub fn read(&self) -> Result<Vec<u8>> {
        fs::read(&self.path).with_context(|| format!("cannot read `{}`", self.path.display()))
    }
}

/// `None` for a name that is not Unicode, which no guest could ask for.
pub fn relative_name(path: &Path, root: &Path) -> Option<String> {
    let parts: Option<Vec<&str>> = path.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

fn is_own(entry: &DirEntry, root: &Path) -> bool {
    let path = entry.path();
    let leads_out = entry.path_is_symlink() && !path.canonicalize().is_ok_and(|target| target.starts_with(root));
    let marked = || entry.file_type().is_dir() && SKIP_MARKERS.iter().any(|marker| path.join(marker).exists());
    !(leads_out || SKIPPED_NAMES.iter().any(|name| entry.file_name() == *name) || marked())
}
