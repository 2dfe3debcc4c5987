//! A list of turns into the paths that it stands for, with includes put in and branches taken.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;

use super::interpolate::{self, Captured, Scope};
use super::library::{self, Library};
use super::{Given, Step, keys, read_turn};
use crate::document::{BYTES_PER_VALUE, Kind, Node, Reader};
use crate::source::Mistake;

const MAX_INCLUDE_DEPTH: usize = 32;
const MAX_TURNS_IN_CASE: usize = 100_000;
const MAX_PATHS_IN_CASE: usize = 100_000;
/// For a whole run. A case counts as several turns, for the memory that it takes.
const MAX_EXPANSION: usize = 10_000_000;
pub const CASE_WEIGHT: usize = 8;
/// Examples and includes multiply what a turn or a `given` holds, so each value beyond these counts as a turn.
const ORDINARY_VALUES: usize = 32;

/// One way through a case's branches.
#[derive(Clone, Default)]
pub struct Path {
    pub names: Vec<String>,
    pub tags: Vec<String>,
    pub skip: Option<Arc<str>>,
    pub steps: Vec<Step>,
    /// With repeats counted.
    turns: usize,
}

/// The expansion went past a limit, and the mistake has been noted.
pub struct TooLarge;

pub struct Expansion<'a> {
    pub reader: &'a mut Reader,
    pub library: &'a Library,
    pub given: &'a Arc<Given>,
    pub columns: &'a [(Node, Node)],
    /// What every path so far has captured.
    pub captured: IndexSet<String>,
    pub including: Vec<PathBuf>,
}

/// Takes from the run's allowance for expansion.
pub fn spend(reader: &mut Reader, library: &Library, at: &Node, amount: usize) -> Result<(), TooLarge> {
    let total = library.count_expanded(amount);
    if total <= MAX_EXPANSION {
        return Ok(());
    }
    if total - amount <= MAX_EXPANSION {
        let message =
            format!("examples, branches, includes and locales expand past the limit of {MAX_EXPANSION} turns");
        let hint = format!(
            "each case counts as {CASE_WEIGHT} more, and each value after the first {ORDINARY_VALUES} of a turn or a `given` as one"
        );
        reader.error_with_hint(at, message, hint);
    }
    Err(TooLarge)
}

/// The same for the values that reading `at` made.
pub fn spend_on_values(reader: &mut Reader, library: &Library, at: &Node, values: usize) -> Result<(), TooLarge> {
    if values > ORDINARY_VALUES { spend(reader, library, at, values - ORDINARY_VALUES) } else { Ok(()) }
}

impl Path {
    /// What a copy takes from the allowance, apart from its turns.
    pub fn weight(&self) -> usize {
        CASE_WEIGHT + self.names.iter().chain(&self.tags).map(|text| text.len() + 8).sum::<usize>() / BYTES_PER_VALUE
    }
}

impl Expansion<'_> {
    /// Reads the `name`, `tags` and `skip` of a case or a branch into `path`.
    pub fn label(&mut self, node: &Node, unnamed: impl FnOnce() -> String, path: &mut Path) {
        let name = node.get("name").map(|name| self.constant(name)).and_then(|name| self.reader.string(&name));
        // One line, so that a report's line and a rerun command can hold it.
        let name = name.unwrap_or_else(unnamed);
        path.names.push(
            Vec::from_iter(name.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()))
                .join(" "),
        );
        if let Some(tags) = node.get("tags").map(|tags| self.constant(tags)) {
            let tags = self.reader.one_or_many(&tags).iter().filter_map(|tag| self.reader.text(tag));
            path.tags.extend(tags.flat_map(|tags| tags.split(',')).map(|tag| tag.trim().to_owned()));
        }
        let skip = node.get("skip").and_then(|skip| self.reason_to_skip(skip));
        path.skip = path.skip.take().or(skip);
    }

    /// Continues each of `paths` with the `turns` of `owner`.
    pub fn turns(&mut self, owner: &Node, what: &str, paths: &mut Vec<Path>) -> Result<(), TooLarge> {
        self.reader.require(owner, what, "turns");
        for node in owner.get("turns").map(|turns| self.reader.filled_list(turns, "turn")).unwrap_or_default() {
            spend(self.reader, self.library, node, paths.len())?;
            match ["include", "branches"].map(|key| node.get(key)) {
                [None, None] if let Kind::Borrowed(borrowed) = &node.kind => {
                    let own = mem::replace(&mut self.reader.source, borrowed.0.clone());
                    let read = self.turn(&borrowed.1, paths);
                    self.reader.source = own;
                    read?;
                }
                [None, None] => self.turn(node, paths)?,
                _ if node.as_map().is_some_and(|entries| entries.len() > 1) => {
                    self.reader.error_with_hint(
                        node,
                        "`include` and `branches` stand alone",
                        "start each with its own `-`",
                    );
                }
                [Some(file), _] => self.include(file, paths)?,
                [_, Some(branches)] => self.branches(branches, paths)?,
            }
        }
        Ok(())
    }

    /// `skip: false` is a way to switch a case back on, and no other word for it may switch the case off.
    fn reason_to_skip(&mut self, node: &Node) -> Option<Arc<str>> {
        let node = self.constant(node);
        let reason = self.reader.text(&node).filter(|_| node.to_value() != false)?;
        if node.is_null() || ["no", "n", "off", "0", "false"].iter().any(|word| reason.eq_ignore_ascii_case(word)) {
            let message = format!("`{reason}` would be the reason to skip this");
            self.reader.error_with_hint(&node, message, "to run it, write `skip: false`");
        }
        Some(reason.into())
    }

    /// With columns put in. Names and paths are needed before anything is captured.
    fn constant(&mut self, node: &Node) -> Node {
        interpolate::apply(self.reader, node, Scope { columns: self.columns, captured: Captured::Nothing })
    }

    fn turn(&mut self, node: &Node, paths: &mut [Path]) -> Result<(), TooLarge> {
        let read_turn::Read { step, node } =
            &read_turn::step(self.reader, self.given, node, self.columns, &self.captured);
        let copied_columns = if matches!(step, Some(Step::Deferred(_))) { self.columns.len() } else { 0 };
        spend_on_values(self.reader, self.library, node, node.weight() + copied_columns)?;
        let captures = node.get("capture").and_then(Node::as_map).unwrap_or_default();
        self.captured.extend(captures.iter().map(|(name, _)| name.text().to_owned()));
        let repeat = node
            .get("repeat")
            .and_then(|repeat| repeat.to_value().as_u64())
            .filter(|&repeat| repeat <= read_turn::MAX_REPEAT);
        for path in paths {
            path.steps.extend(step.clone());
            path.turns += repeat.unwrap_or(1) as usize;
            if path.turns > MAX_TURNS_IN_CASE {
                self.reader.error(node, format!("this case is longer than the limit of {MAX_TURNS_IN_CASE} turns"));
                return Err(TooLarge);
            }
        }
        Ok(())
    }

    fn include(&mut self, node: &Node, paths: &mut Vec<Path>) -> Result<(), TooLarge> {
        let node = &self.constant(node);
        let Some(path) = self.reader.text(node).map(|named| self.reader.source.resolve(named)) else { return Ok(()) };
        let identity = library::identity(&path);
        self.library.note_include(&self.reader.source.path, &identity);
        if self.including.contains(&identity) {
            self.reader.error(node, "this file includes itself");
            return Err(TooLarge);
        }
        if self.including.len() >= MAX_INCLUDE_DEPTH {
            self.reader.error(node, format!("includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}"));
            return Err(TooLarge);
        }
        let (source, root) = match self.library.document(&path) {
            Ok(document) => document,
            Err(mistakes) => {
                let place = self.reader.place(node);
                self.reader.mistakes.extend(mistakes.into_iter().map(|mistake: Mistake| mistake.or_at(&place)));
                return Ok(());
            }
        };
        let outer = mem::replace(&mut self.reader.source, source);
        self.including.push(identity);
        let root = super::file::without_free_keys(&root);
        self.reader.fields(&root, "an included file", &[keys::INCLUDED]);
        let expanded = self.turns(&root, "an included file", paths);
        self.including.pop();
        self.reader.source = outer;
        expanded
    }

    fn branches(&mut self, node: &Node, paths: &mut Vec<Path>) -> Result<(), TooLarge> {
        let branches = self.reader.filled_list(node, "branch");
        if branches.is_empty() {
            return Ok(());
        }
        let (trunks, captured_before) = (mem::take(paths), self.captured.len());
        let copied: usize = trunks.iter().map(|trunk| trunk.steps.len() + trunk.weight()).sum();
        let mut captured_by_all: Option<IndexSet<String>> = None;
        for (position, branch) in branches.iter().enumerate() {
            if paths.len() + trunks.len() > MAX_PATHS_IN_CASE {
                self.reader
                    .error(node, format!("these branches make more paths than the limit of {MAX_PATHS_IN_CASE}"));
                return Err(TooLarge);
            }
            spend(self.reader, self.library, branch, copied)?;
            self.reader.fields(branch, "a branch", &[keys::BRANCH]);
            let mut continued = trunks.clone();
            for path in &mut continued {
                let before = path.weight();
                self.label(branch, || format!("branch {}", position + 1), path);
                spend_on_values(self.reader, self.library, branch, path.weight() - before)?;
            }
            self.turns(branch, "a branch", &mut continued)?;
            paths.extend(continued);
            let mut own = self.captured.split_off(captured_before);
            own.retain(|name| captured_by_all.as_ref().is_none_or(|by_all| by_all.contains(name)));
            captured_by_all = Some(own);
        }
        self.captured.extend(captured_by_all.unwrap_or_default());
        Ok(())
    }
}
