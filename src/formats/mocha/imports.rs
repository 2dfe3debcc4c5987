//! What a file imports, and where Node would find it.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::case::library::Memo;

const LIBRARIES: [&str; 2] = ["alexa-skill-test-framework", "ask-sdk-test"];
/// Where those packages keep their code, as opposed to their examples.
const LIBRARY_CODE: [&str; 4] = ["index", "index.js", "lib", "src"];
const ENDINGS: [&str; 7] = ["", ".js", ".json", ".ts", ".cjs", ".mjs", ".cts"];

#[derive(Clone)]
pub enum Target {
    Library(&'static str),
    /// A canonical path.
    File(PathBuf),
}

#[derive(Default)]
pub struct Resolver {
    manifests: Memo<PathBuf, Option<Arc<Value>>>,
}

/// Each quoted name after `require(`, `from` or `import`. One in a comment does no harm.
pub fn specifiers(text: &str) -> impl Iterator<Item = &str> {
    ["require", "from", "import"].into_iter().flat_map(|word| text.match_indices(word)).filter_map(|(at, word)| {
        let rest = text[at + word.len()..].trim_start_matches(|next: char| next == '(' || next.is_whitespace());
        let quotes = ['"', '\'', '`'];
        rest.strip_prefix(quotes)?.split(|next| next == '\n' || quotes.contains(&next)).next()
    })
}

pub fn is_path(specifier: &str) -> bool {
    specifier.starts_with('.') || Path::new(specifier).is_absolute()
}

pub fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

impl Resolver {
    /// `importer` is a canonical path.
    pub fn resolve(&self, importer: &Path, specifier: &str) -> Option<Target> {
        let folder = importer.parent()?;
        if is_path(specifier) {
            let path = normalised(&folder.join(specifier));
            return self.library_at(&path).or_else(|| self.file_or_folder(&path));
        }
        let parts = if specifier.starts_with('@') { 2 } else { 1 };
        let end = specifier.match_indices('/').nth(parts - 1).map_or(specifier.len(), |(at, _)| at);
        let (name, below) = specifier.split_at(end);
        if let Some(library) = LIBRARIES.into_iter().find(|&library| library == name) {
            return Some(Target::Library(library));
        }
        let package =
            folder.ancestors().map(|above| above.join("node_modules").join(name)).find(|path| path.is_dir())?;
        let exported = || Some(exported(&self.manifest(&package)?["exports"], &format!(".{below}"))?.to_owned());
        let path = package.join(exported().as_deref().unwrap_or(below.trim_start_matches('/')));
        self.library_at(&package).or_else(|| self.file_or_folder(&path))
    }

    /// The path need not exist: ask-sdk-test's examples import a `src` that it does not ship.
    fn library_at(&self, path: &Path) -> Option<Target> {
        let (root, manifest) = path.ancestors().find_map(|folder| Some((folder, self.manifest(folder)?)))?;
        let first = path.strip_prefix(root).ok()?.iter().next();
        let is_code = first.is_none_or(|first| LIBRARY_CODE.iter().any(|name| first == *name));
        LIBRARIES.into_iter().find(|&library| is_code && manifest["name"] == library).map(Target::Library)
    }

    fn file_or_folder(&self, path: &Path) -> Option<Target> {
        let main = || {
            let main = path.join(self.manifest(path)?["main"].as_str()?);
            file(&main).or_else(|| file(&main.join("index")))
        };
        file(path).or_else(main).or_else(|| file(&path.join("index"))).map(Target::File)
    }

    fn manifest(&self, folder: &Path) -> Option<Arc<Value>> {
        let read = || serde_json::from_slice(&fs::read(folder.join("package.json")).ok()?).ok();
        self.manifests.get(folder.to_owned(), read)
    }
}

fn file(path: &Path) -> Option<PathBuf> {
    let text = path.to_str()?;
    // TypeScript names its imports as they will be once compiled.
    let uncompiled = text.strip_suffix("js").map(|stem| format!("{stem}ts"));
    let mut names = ENDINGS.iter().map(|ending| format!("{text}{ending}")).chain(uncompiled);
    fs::canonicalize(names.find(|name| Path::new(name).is_file())?).ok()
}

/// The file that a manifest's `exports` gives for a subpath such as `.`.
fn exported<'a>(exports: &'a Value, subpath: &str) -> Option<&'a str> {
    fn chosen(entry: &Value) -> Option<&str> {
        let conditions = ["require", "node", "default", "import"];
        entry.as_str().or_else(|| conditions.iter().find_map(|condition| chosen(entry.get(condition)?)))
    }
    chosen(exports.get(subpath).or((subpath == ".").then_some(exports))?)
}

fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
