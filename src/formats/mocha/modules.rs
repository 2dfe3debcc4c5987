//! The files that tests load. Each is read once, so every engine sees the same text.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::imports::{self, Resolver, Target};
use super::outline::Outline;
use super::source_map::SourceMap;
use crate::build::{self, Workshop};
use crate::cache::{self, Cache};
use crate::case::library::Memo;
use crate::script::Compiled;
use crate::source::{Mistake, Place, Source};

/// The lines that `js/modules.js` puts before a module's code.
const WRAPPER_LINES: usize = 1;

#[derive(Default)]
pub struct Modules {
    pub resolver: Resolver,
    pub compiled: Compiled,
    files: Memo<PathBuf, Result<Arc<Module>, Mistake>>,
}

pub struct Module {
    /// Canonical. Stack traces name it so.
    pub path: PathBuf,
    pub source: Arc<Source>,
    converted: OnceLock<Result<(String, SourceMap), Mistake>>,
    outline: OnceLock<Outline>,
    imports: OnceLock<Vec<Target>>,
}

/// A place in a stack trace.
pub struct Frame {
    pub module: Arc<Module>,
    pub offset: u32,
}

impl Modules {
    /// A file under the name that the user gave it.
    pub fn open(&self, named: &Path) -> Result<Arc<Module>, Mistake> {
        let module = self.get(&fs::canonicalize(named).unwrap_or_else(|_| named.to_owned()))?;
        if module.source.path == named {
            return Ok(module);
        }
        Ok(Module::new(&module.path, Source::new(named, module.source.text.clone())))
    }

    pub fn get(&self, path: &Path) -> Result<Arc<Module>, Mistake> {
        self.files.get(path.to_owned(), || {
            let current = fs::canonicalize(".").unwrap_or_default();
            Ok(Module::new(path, Source::read(path.strip_prefix(current).unwrap_or(path))?))
        })
    }

    /// Whether it imports one of the two libraries, itself or through other files of its project.
    pub fn reaches_library(&self, module: &Arc<Module>) -> bool {
        let (mut waiting, mut seen) = (vec![module.clone()], HashSet::new());
        while let Some(module) = waiting.pop() {
            for target in module.imports.get_or_init(|| self.imports_of(&module)) {
                let Target::File(path) = target else { return true };
                if seen.insert(path.clone()) {
                    waiting.extend(self.get(path));
                }
            }
        }
        false
    }

    /// The frames of a stack trace that lie in `test` or in its project's files, innermost first.
    pub fn frames<'a>(&'a self, test: &'a Arc<Module>, stack: &'a str) -> impl Iterator<Item = Frame> + 'a {
        stack.lines().filter_map(move |line| {
            let line = line.trim_start().strip_prefix("at ")?;
            let site = line.strip_suffix(')').and_then(|line| line.split_once(" (")).map_or(line, |(_, site)| site);
            let mut parts = site.rsplitn(3, ':');
            let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse::<usize>().ok()?);
            let path = Path::new(parts.next()?);
            let is_helper = path.is_absolute() && !imports::is_installed(path);
            let module = if path == test.path { test.clone() } else { is_helper.then(|| self.get(path))?.ok()? };
            Some(Frame { offset: self.get(path).ok()?.offset(line.saturating_sub(WRAPPER_LINES), column), module })
        })
    }

    fn imports_of(&self, module: &Module) -> Vec<Target> {
        let targets = imports::specifiers(&module.source.text).filter_map(|specifier| {
            let target = self.resolver.resolve(&module.path, specifier)?;
            (imports::is_path(specifier) || matches!(target, Target::Library(_))).then_some(target)
        });
        targets.collect()
    }
}

impl Module {
    fn new(path: &Path, source: Arc<Source>) -> Arc<Self> {
        let (converted, outline, imports) = Default::default();
        Arc::new(Self { path: path.to_owned(), source, converted, outline, imports })
    }

    /// TypeScript or an ES module, as CommonJS. Only the first run after a change needs esbuild.
    pub fn converted(&self) -> Result<&str, Mistake> {
        self.converted.get_or_init(|| self.convert()).as_ref().map(|(code, _)| code.as_str()).map_err(Mistake::clone)
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.source.text))
    }

    fn convert(&self) -> Result<(String, SourceMap), Mistake> {
        let name = format!("/test.{}", self.path.extension().unwrap_or_default().display());
        let (cache, mut fault) = (Cache::open(), None);
        let key = cache::key([env!("CARGO_PKG_VERSION"), &name, &self.source.text]);
        let entry = cache.file("test-code", key, || {
            let converted =
                build::to_commonjs(&name, &self.source.text, &Workshop { cache: &cache, progress: &|_| {} })?;
            let (code, mappings) = converted.map_err(|found| anyhow::anyhow!("{}", fault.insert(found)))?;
            Ok(format!("{mappings}\n{code}").into())
        });
        let text = entry.and_then(|entry| Ok(fs::read_to_string(entry)?)).map_err(|error| match fault {
            Some(build::Fault { line, column, message, .. }) => {
                Mistake::at(self.source.place_at(line, column + 1), format!("SyntaxError: {message}"))
            }
            None => Mistake::new(format!("cannot convert `{}`: {error:#}", self.source.path.display())),
        })?;
        let (mappings, code) = text.split_once('\n').unwrap_or_default();
        Ok((code.to_owned(), SourceMap::parse(mappings)))
    }

    /// Of a line and a column, both from 1, in the code that ran.
    fn offset(&self, line: usize, column: usize) -> u32 {
        let (line, column) = match self.converted.get() {
            Some(Ok((_, map))) => map.original(line, column),
            _ => (line, column),
        };
        self.source.place_at(line, column).span.start
    }
}

impl Frame {
    /// For the frame that declares a test: the start of that call.
    pub fn at_call(self) -> Self {
        Self { offset: self.module.outline().call_around(self.offset).unwrap_or(self.offset), ..self }
    }

    /// Its line, less the indentation.
    pub fn place(&self) -> Place {
        let (source, offset) = (&self.module.source, self.offset as usize);
        let (line, within) = {
            let place = source.place(offset..offset);
            let (line, within) = place.first_line();
            (line.len() - line.trim_start().len()..line.len(), within)
        };
        let start = offset - within.start;
        source.place(start + line.start..start + line.end)
    }
}
