//! Installed packages: finding them as Node does, and giving each a place in the sandbox.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::{Contents, TASK, install, sandbox_path};
use crate::build::Workshop;
use crate::cache::Cache;

/// Nothing that runs reads these, and they are most of some packages.
const UNUSED_ENDINGS: [&str; 7] = [".d.ts", ".d.mts", ".d.cts", ".map", ".md", ".flow", ".wasm"];
const UNUSED_FOLDERS: [&str; 3] = ["node_modules", "dist-types", "dist-es"];

/// Some packages and all that they depend on.
#[derive(Default)]
pub struct Tree {
    /// Each package's real folder, by its folder in the sandbox.
    pub folders: BTreeMap<String, PathBuf>,
    /// For the skill and each package, the folders in the sandbox of the packages that it names.
    pub links: BTreeMap<String, BTreeMap<String, String>>,
}

/// A folder's `package.json`, or `null` if it has none.
pub fn manifest(folder: &Path) -> Result<Value> {
    let path = folder.join("package.json");
    let read = || anyhow::Ok(serde_json::from_str(fs::read_to_string(&path)?.trim_start_matches('\u{feff}'))?);
    if path.is_file() { read().with_context(|| format!("cannot read `{}`", path.display())) } else { Ok(Value::Null) }
}

/// The names in some of a manifest's lists of dependencies.
pub fn declared<'a>(manifest: &'a Value, fields: &[&str]) -> BTreeSet<&'a str> {
    let lists = fields.iter().filter_map(|field| manifest[field].as_object());
    lists.flat_map(|list| list.keys().map(String::as_str)).collect()
}

/// The real folder of the package that code in `folder` gets by this name.
pub fn locate(name: &str, folder: &Path) -> Option<PathBuf> {
    // A name comes from a manifest, and must not climb out of `node_modules`.
    name.split(['/', '\\']).all(|part| !part.is_empty() && !part.starts_with('.')).then_some(())?;
    let found = folder.ancestors().map(|above| above.join("node_modules").join(name)).find(|found| found.is_dir())?;
    fs::canonicalize(found).ok()
}

impl Tree {
    pub fn of(direct: &BTreeMap<String, PathBuf>, workshop: &Workshop) -> Result<Self> {
        let mut tree = Self::default();
        let mut places = BTreeMap::<PathBuf, String>::new();
        let mut waiting = VecDeque::from([(TASK.to_owned(), direct.clone())]);
        while let Some((user, dependencies)) = waiting.pop_front() {
            for (name, real) in dependencies {
                if !places.contains_key(&real) {
                    let place = tree.free_place(&name);
                    waiting.push_back((place.clone(), dependencies_of(&real, direct, workshop)?));
                    tree.folders.insert(place.clone(), real.clone());
                    places.insert(real.clone(), place);
                }
                tree.links.entry(user.clone()).or_default().insert(name, places[&real].clone());
            }
        }
        Ok(tree)
    }

    pub fn read(&self) -> Result<Contents> {
        let mut contents = Contents::new();
        for (place, real) in &self.folders {
            for file in walk(real) {
                let file = file?;
                if file.file_type().is_file() {
                    let is_native = file.path().extension().is_some_and(|extension| extension == "node");
                    let content = if is_native { Vec::new() } else { fs::read(file.path())? };
                    contents.insert(sandbox_path(place, file.path().strip_prefix(real)?), content);
                }
            }
        }
        Ok(contents)
    }

    /// Every file counts, since one that is loaded late can be edited too. A folder's time tells of new files.
    pub fn watched(&self, cache: &Cache) -> Vec<PathBuf> {
        // What we installed ourselves is only ever replaced whole.
        let listed = |folder: &PathBuf| walk(folder).take(if cache.holds(folder) { 1 } else { usize::MAX });
        self.folders.values().flat_map(listed).flatten().map(DirEntry::into_path).collect()
    }

    /// The package's folder in the sandbox that holds this file.
    pub fn place_of<'a>(&self, file: &'a str) -> Option<&'a str> {
        file.match_indices('/').map(|(end, _)| &file[..end]).find(|folder| self.folders.contains_key(*folder))
    }

    /// A second version of a package is `name@2`.
    fn free_place(&self, name: &str) -> String {
        let first = format!("{TASK}/node_modules/{name}");
        let mut places = [first.clone()].into_iter().chain((2..).map(|number| format!("{first}@{number}")));
        places.find(|place| !self.folders.contains_key(place)).unwrap_or_default()
    }
}

fn dependencies_of(
    folder: &Path,
    direct: &BTreeMap<String, PathBuf>,
    workshop: &Workshop,
) -> Result<BTreeMap<String, PathBuf>> {
    let manifest = manifest(folder)?;
    let mut found = BTreeMap::new();
    for name in declared(&manifest, &["dependencies", "optionalDependencies", "peerDependencies"]) {
        let is_optional = manifest["peerDependenciesMeta"][name]["optional"] == true;
        if name.starts_with("@types/") || is_optional && name == "typescript" {
            continue;
        }
        let mut real = locate(name, folder).or_else(|| direct.get(name).cloned());
        if real.is_none() && !is_optional && install::is_provided(name) {
            real = locate(name, &install::provided(&[name], workshop)?);
        }
        found.extend(real.map(|real| (name.to_owned(), real)));
    }
    Ok(found)
}

/// Symbolic links are not followed, and are not files.
fn walk(package: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> + use<> {
    // The bundles for browsers, which are larger than the rest of it.
    let unused = package.ends_with("aws-sdk").then(|| package.join("dist"));
    let is_kept =
        move |found: &DirEntry| found.depth() == 0 || is_used(found) && Some(found.path()) != unused.as_deref();
    WalkDir::new(package).into_iter().filter_entry(is_kept)
}

fn is_used(found: &DirEntry) -> bool {
    let name = found.file_name().to_string_lossy();
    !name.starts_with('.')
        && !UNUSED_FOLDERS.contains(&&*name)
        && !UNUSED_ENDINGS.iter().any(|ending| name.ends_with(ending))
}
