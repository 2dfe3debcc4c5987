//! Finds the case files among the paths that the user gave, and reads them all.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::library::{self, Library, SETTINGS_FILES};
use super::resources::has_extension;
use super::{Case, file};
use crate::document::{self, Node};
use crate::source::{Mistake, Source};

const TEST_KEYS: [&str; 3] = ["cases", "turns", "given"];
/// The top-level keys of interaction models and skill manifests.
const ASK_KEYS: [&str; 4] = ["interactionModel", "languageModel", "manifest", "skillManifest"];
const FOLDERS_OF_DEPENDENCIES: [&str; 3] = ["node_modules", "__pycache__", "site-packages"];

#[derive(Debug, Default)]
pub struct Suite {
    /// In file order.
    pub cases: Vec<Case>,
    /// The files in the folders that are known to be no tests.
    pub passed_over: Vec<PathBuf>,
}

struct Found {
    path: PathBuf,
    /// The user named this very file, so it cannot be passed over.
    explicit: bool,
}

#[derive(Default)]
struct Read {
    cases: Vec<Case>,
    mistakes: Vec<Mistake>,
    is_no_test: bool,
    /// Then it is a test even if another file names it.
    has_cases: bool,
}

/// All the cases, or all the mistakes in all the files.
pub fn load(paths: &[PathBuf], library: &Library) -> Result<Suite, Vec<Mistake>> {
    let mut mistakes = Vec::new();
    let found = find(paths, &mut mistakes);
    let read: Vec<Read> = match found.as_slice() {
        [only] => vec![read(only, library)],
        several => several.par_iter().map(|found| read(found, library)).collect(),
    };
    let named = library.named();
    let mut suite = Suite::default();
    for (Found { path, explicit }, mut read) in found.into_iter().zip(read) {
        if read.is_no_test || !explicit && !read.has_cases && named.contains(&library::identity(&path)) {
            suite.passed_over.push(path);
        } else {
            number_namesakes(&mut read.cases);
            suite.cases.append(&mut read.cases);
            mistakes.append(&mut read.mistakes);
        }
    }
    if mistakes.is_empty() { Ok(suite) } else { Err(in_order(mistakes)) }
}

/// Sorted by place, and each once: examples, aliases and includes read one place many times.
pub fn in_order(mut mistakes: Vec<Mistake>) -> Vec<Mistake> {
    fn key(mistake: &Mistake) -> (Option<(&Path, u32)>, &str) {
        (mistake.place.as_ref().map(|place| (place.source.path.as_path(), place.span.start)), &mistake.message)
    }
    mistakes.sort_by(|one, other| key(one).cmp(&key(other)));
    mistakes.dedup_by(|one, other| key(one) == key(other));
    mistakes
}

fn find(paths: &[PathBuf], mistakes: &mut Vec<Mistake>) -> Vec<Found> {
    let mut found = Vec::new();
    for path in paths {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_foreign = name.starts_with('.') || FOLDERS_OF_DEPENDENCIES.contains(&&*name);
            entry.depth() == 0 || !is_foreign
        };
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => found.push(Found { explicit: entry.depth() == 0, path: entry.into_path() }),
                // An editor's lock file is a link to nowhere, and a link to a folder above holds nothing new.
                Err(error)
                    if error.depth() > 0
                        && (error.loop_ancestor().is_some() || error.path().is_some_and(is_hidden)) => {}
                Err(error) => {
                    let reason = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    mistakes.push(Mistake::new(format!(
                        "cannot read `{}`: {reason}",
                        error.path().unwrap_or(path).display()
                    )));
                }
            }
        }
    }
    if paths.len() > 1 {
        let mut seen = HashSet::new();
        found.retain(|found| seen.insert(library::identity(&found.path)));
    }
    found
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn read(Found { path, explicit }: &Found, library: &Library) -> Read {
    let no_test = Read { is_no_test: true, ..Read::default() };
    let failed = |mistakes| Read { mistakes, ..Read::default() };
    let is_json = has_extension(path, &["json"]);
    // A shell's `cases/*.yaml` names the settings too.
    if SETTINGS_FILES.iter().any(|name| path.ends_with(name))
        || !explicit && !is_json && !has_extension(path, &["yaml", "yml"])
    {
        return no_test;
    }
    let source = match Source::read(path) {
        Ok(source) => source,
        Err(mistake) => return failed(vec![mistake]),
    };
    // Most JSON beside tests is data, and some of it is large.
    if is_json && !explicit && !TEST_KEYS.iter().any(|key| source.text.contains(key)) {
        return no_test;
    }
    let root = match document::parse(&source) {
        Ok(root) => root,
        Err(_) if is_json && !explicit && !TEST_KEYS.iter().any(|key| source.text.contains(&format!("\"{key}\""))) => {
            return no_test;
        }
        Err(mistakes) => return failed(mistakes),
    };
    let holds = |keys: &[&str]| keys.iter().any(|key| root.get(key).is_some());
    let lists_cases =
        || root.as_list().is_some_and(|items| items.iter().any(|item: &Node| item.get("turns").is_some()));
    if !explicit && !holds(&TEST_KEYS) && !lists_cases() && (is_json || holds(&ASK_KEYS)) {
        return no_test;
    }
    let (cases, mistakes) = match library.settings(path.parent().unwrap_or(Path::new(""))) {
        Ok(settings) => file::cases(library, &source, &root, &settings),
        Err(mistakes) => (Vec::new(), mistakes),
    };
    Read { cases, mistakes, is_no_test: false, has_cases: holds(&["cases"]) }
}

/// Reports, filters and snapshots tell the cases of a file apart by name.
fn number_namesakes(cases: &mut [Case]) {
    let mut seen = HashMap::with_capacity(cases.len());
    let numbers: Vec<usize> = cases
        .iter()
        .map(|case| *seen.entry((&case.name, case.locale)).and_modify(|count| *count += 1).or_insert(1))
        .collect();
    for (case, number) in cases.iter_mut().zip(numbers).filter(|(_, number)| *number > 1) {
        case.name += &format!(" ({number})");
    }
}
