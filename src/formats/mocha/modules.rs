//! The files that tests load. Each is read once, so every engine sees the same text.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::imports::{self, Imports, Target};
use super::steps::Steps;
use crate::case::library::Memo;
use crate::case::resources::has_extension;
use crate::js::{self, CompilerSettings, Converted, Output};
use crate::script::Compiled;
use crate::source::{Mistake, Place, Source};

/// The lines that `js/modules.js` puts before a module's code.
const WRAPPER_LINES: usize = 1;

#[derive(Default)]
pub struct Modules {
    pub imports: Imports,
    pub compiled: Compiled,
    files: Memo<PathBuf, Result<Arc<Module>, Mistake>>,
    /// By the folder of a `tsconfig.json`.
    compiler_settings: Memo<PathBuf, Result<CompilerSettings, Mistake>>,
}

pub struct Module {
    /// Canonical. Stack traces name it so.
    pub path: PathBuf,
    pub source: Arc<Source>,
    converted: OnceLock<Result<Converted, Mistake>>,
    steps: OnceLock<Steps>,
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

    /// TypeScript or an ES module, as CommonJS.
    pub fn converted<'a>(&self, module: &'a Module) -> Result<&'a str, Mistake> {
        let converted = module.converted.get_or_init(|| {
            let settings = self.compiler_settings(&module.path)?;
            js::convert(&module.path, &module.source.text, Output::CommonJs, &settings).map_err(|fault| {
                Mistake::at(module.source.place_at(fault.line, fault.column), format!("SyntaxError: {}", fault.message))
            })
        });
        converted.as_ref().map(|converted| converted.code.as_str()).map_err(Mistake::clone)
    }

    /// Whether it imports one of the two libraries, itself or through other files of its project.
    pub fn reaches_library(&self, module: &Arc<Module>) -> bool {
        let (mut waiting, mut seen) = (vec![module.clone()], HashSet::new());
        while let Some(module) = waiting.pop() {
            for target in module.imports.get_or_init(|| self.imports.of_project(&module.path, &module.source.text)) {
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
            Some(Frame { offset: self.get(path).ok()?.offset(line.saturating_sub(WRAPPER_LINES), column)?, module })
        })
    }

    /// Those of the nearest `tsconfig.json`, which JavaScript does not need.
    fn compiler_settings(&self, file: &Path) -> Result<CompilerSettings, Mistake> {
        if !has_extension(file, &["ts", "cts", "mts", "tsx"]) {
            return Ok(CompilerSettings::default());
        }
        let Some(project) = file.ancestors().find(|folder| folder.join("tsconfig.json").is_file()) else {
            return Ok(CompilerSettings::default());
        };
        let read = || match CompilerSettings::read(project) {
            Ok((settings, _)) => Ok(settings),
            Err(error) => Err(Mistake::new(format!("{error:#}"))),
        };
        self.compiler_settings.get(project.to_owned(), read)
    }
}

impl Module {
    fn new(path: &Path, source: Arc<Source>) -> Arc<Self> {
        let (converted, steps, imports) = Default::default();
        Arc::new(Self { path: path.to_owned(), source, converted, steps, imports })
    }

    pub fn steps(&self) -> &Steps {
        self.steps.get_or_init(|| Steps::find(&self.path, &self.source.text))
    }

    /// Of a line and a column, both from 1, in the code that ran. What a conversion added has none.
    fn offset(&self, line: usize, column: usize) -> Option<u32> {
        let (line, column) = match self.converted.get() {
            Some(Ok(converted)) => converted.map.original(line, column)?,
            _ => (line, column),
        };
        Some(self.source.place_at(line, column).span.start)
    }
}

impl Frame {
    /// For the frame that declares a test: the start of that call.
    pub fn at_call(self) -> Self {
        Self { offset: self.module.steps().call_around(self.offset).unwrap_or(self.offset), ..self }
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
