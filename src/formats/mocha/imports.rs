//! What an import in a test file leads to: one of the two libraries, which need not be installed, or a file.

use std::path::{Path, PathBuf};

use oxc_resolver::{FileSystem, FileSystemOs, PathUtil};

use crate::js::{self, Resolver, Rules, Unresolved};

const LIBRARIES: [&str; 2] = ["alexa-skill-test-framework", "ask-sdk-test"];
/// Where those packages keep their code, as opposed to their examples.
const LIBRARY_CODE: [&str; 4] = ["index", "index.js", "lib", "src"];
/// Of a file with a syntax error. Imports come first, and each piece costs a parse.
const PIECES_TO_PARSE: usize = 200;

#[derive(Clone)]
pub enum Target {
    Library(&'static str),
    /// A canonical path.
    File(PathBuf),
}

pub struct Imports {
    resolver: Resolver<FileSystemOs>,
}

pub fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

impl Default for Imports {
    fn default() -> Self {
        Self { resolver: Resolver::new(FileSystemOs::new(), Vec::new()) }
    }
}

impl Imports {
    /// `importer` is a canonical path.
    pub fn resolve(&self, importer: &Path, specifier: &str) -> Result<Target, Unresolved> {
        let folder = importer.parent().unwrap_or(importer);
        let library = if js::is_path(specifier) {
            self.library_at(&folder.join(specifier).normalize())
        } else {
            library_named(js::split_package(specifier).0)
        };
        if let Some(library) = library {
            return Ok(library);
        }
        // As under ts-node or tsx: Node's own rules, and a compiler's for what they do not find.
        let file = self
            .resolver
            .resolve(specifier, folder, Rules::Require)
            .or_else(|_| self.resolver.resolve(specifier, folder, Rules::CompiledRequire))?;
        Ok(self.library_at(&file).unwrap_or(Target::File(file)))
    }

    /// The libraries and the project's own files that a file imports.
    pub fn of_project(&self, file: &Path, text: &str) -> Vec<Target> {
        let specifiers = match js::outline(file, text) {
            Ok(outline) => outline.specifiers,
            Err(_) => specifiers_despite_mistake(file, text),
        };
        let targets = specifiers.iter().filter_map(|specifier| match self.resolve(file, specifier).ok()? {
            Target::File(_) if !js::is_path(specifier) => None,
            target => Some(target),
        });
        targets.collect()
    }

    /// The path need not exist: ask-sdk-test's examples import a `src` that it does not ship.
    fn library_at(&self, path: &Path) -> Option<Target> {
        let (root, name) = self.resolver.package_around(path)?;
        let first = path.strip_prefix(root).ok()?.iter().next();
        let is_code = first.is_none_or(|first| LIBRARY_CODE.iter().any(|name| first == *name));
        if is_code { library_named(&name) } else { None }
    }
}

fn library_named(name: &str) -> Option<Target> {
    LIBRARIES.into_iter().find(|&library| library == name).map(Target::Library)
}

/// A test with a syntax error must be reported, not passed over as other source code is. So each line and each
/// statement of such a file is parsed on its own.
fn specifiers_despite_mistake(file: &Path, text: &str) -> Vec<String> {
    let pieces = text.lines().take(PIECES_TO_PARSE).chain(text.split(';').take(PIECES_TO_PARSE));
    // TypeScript would drop an import that its piece does not use, so JavaScript is tried first.
    let outlines =
        pieces.filter_map(|piece| js::outline(Path::new("piece.js"), piece).or_else(|_| js::outline(file, piece)).ok());
    outlines.flat_map(|outline| outline.specifiers).collect()
}
