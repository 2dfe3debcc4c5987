//! `package.json` files, as Node reads them.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use serde_json::Value;

use super::Unresolved;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackageType {
    CommonJs,
    Module,
}

pub struct Manifest {
    pub path: PathBuf,
    pub name: Option<String>,
    pub package_type: Option<PackageType>,
    pub has_exports: bool,
    pub has_imports: bool,
}

type Lookup = Result<Option<Arc<Manifest>>, Unresolved>;

/// Reads each manifest once.
pub struct Manifests<F> {
    files: Arc<F>,
    by_folder: Mutex<HashMap<PathBuf, Lookup>>,
}

/// The files as oxc_resolver is shown them. It gives two things in a manifest another meaning than Node does, so
/// those are respelled.
pub struct RespelledFiles<F>(pub Arc<F>);

impl<F: FileSystem> Manifests<F> {
    pub fn new(files: Arc<F>) -> Self {
        Self { files, by_folder: Mutex::default() }
    }

    pub fn in_folder(&self, folder: &Path) -> Lookup {
        let mut by_folder = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        by_folder.entry(folder.to_owned()).or_insert_with(|| self.read(folder.join("package.json"))).clone()
    }

    /// The nearest one at or above `folder`. A project's manifest does not govern its `node_modules`.
    pub fn governing(&self, folder: &Path) -> Lookup {
        for ancestor in folder.ancestors().take_while(|ancestor| !ancestor.ends_with("node_modules")) {
            if let Some(manifest) = self.in_folder(ancestor)? {
                return Ok(Some(manifest));
            }
        }
        Ok(None)
    }

    fn read(&self, path: PathBuf) -> Lookup {
        let Ok(bytes) = self.files.read(&path) else { return Ok(None) };
        let Some(fields) = parse(&bytes) else { return Err(Unresolved::invalid_manifest(&path)) };
        let package_type = match fields["type"].as_str() {
            Some("commonjs") => Some(PackageType::CommonJs),
            Some("module") => Some(PackageType::Module),
            _ => None,
        };
        Ok(Some(Arc::new(Manifest {
            path,
            name: fields["name"].as_str().map(str::to_owned),
            package_type,
            has_exports: !fields["exports"].is_null(),
            has_imports: !fields["imports"].is_null(),
        })))
    }
}

fn parse(bytes: &[u8]) -> Option<Value> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).ok().filter(Value::is_object)
}

fn respell_targets(targets: &mut Value) {
    match targets {
        // To Node a `null` target ends the search, as an empty list does. oxc_resolver would try the next condition.
        Value::Null => *targets = Value::Array(Vec::new()),
        Value::Array(alternatives) => alternatives.iter_mut().for_each(respell_targets),
        Value::Object(entries) => {
            // Node 17 dropped mappings of whole folders, such as `"./": "./"`.
            entries.retain(|key, _| !key.ends_with('/'));
            entries.values_mut().for_each(respell_targets);
        }
        Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}

impl<F: FileSystem> FileSystem for RespelledFiles<F> {
    fn new() -> Self {
        Self(Arc::new(F::new()))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.0.read(path)?;
        if !path.ends_with("package.json") {
            return Ok(bytes);
        }
        let Some(mut fields) = parse(&bytes) else { return Ok(bytes) };
        for field in ["exports", "imports"] {
            if let Some(targets) = fields.get_mut(field).filter(|targets| !targets.is_null()) {
                respell_targets(targets);
            }
        }
        Ok(fields.to_string().into_bytes())
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.0.read_to_string(path)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.0.metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.0.symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.0.read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.canonicalize(path)
    }
}
