//! The files that `convert` writes, made so that their cases mean in the new folder what they meant in the old.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::case::library::{Library, SETTINGS_FILES};
use crate::case::suite::Suite;
use crate::case::{Case, write};
use crate::cli::exit::Stop;
use crate::document::{self, Kind, Node, Style};
use crate::formats::Translation;
use crate::report::text::inert;
use crate::source::Source;

pub struct Plan<'a> {
    library: &'a Library,
    named: &'a [PathBuf],
    output: &'a Path,
    files: BTreeMap<PathBuf, String>,
    /// For each folder that is written to, the settings file that its cases had.
    settings: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl<'a> Plan<'a> {
    pub fn new(library: &'a Library, named: &'a [PathBuf], output: &'a Path) -> Result<Self, Stop> {
        if output.exists() && !output.is_dir() {
            return Err(Stop::usage(format!("`{}` is not a folder", output.display())));
        }
        Ok(Self { library, named, output, files: BTreeMap::new(), settings: BTreeMap::new() })
    }

    /// The content of each, by its path.
    pub fn files(mut self, suite: &Suite) -> Result<BTreeMap<PathBuf, String>, Stop> {
        let mut cases: HashMap<&Path, Vec<&Case>> = HashMap::new();
        suite.cases.iter().for_each(|case| cases.entry(&case.place.source.path).or_default().push(case));
        for translation in &suite.translations {
            self.add_cases(translation, cases.get(translation.source.path.as_path()).map_or(&[], Vec::as_slice))?;
        }
        self.add_settings()?;
        Ok(self.files)
    }

    fn add_cases(&mut self, translation: &Translation, cases: &[&Case]) -> Result<(), Stop> {
        let Translation { source, root, hooks } = translation;
        let path = self.destination(&source.path);
        let folder = path.parent().unwrap_or(self.output);
        let settings = self.library.settings_file(&source.resolve("")).map(|file| real(&file));
        if self.settings.insert(folder.to_owned(), settings.clone()).is_some_and(|other| other != settings) {
            let message = format!("tests with different settings would meet in `{}`", folder.display());
            return Err(Stop::usage(message + "\nhint: convert each path into a folder of its own"));
        }
        let mut given = moved(root.get("given"), source, folder);
        let mut set = |key: &str, value: Value| given = with(&given, key, Node::from_value(root.span, &value));
        let flags = self.library.flags();
        let is_set_outside = match &settings {
            Some(file) => self.library.document(file)?.1.get("given").is_some_and(|given| given.get("model").is_some()),
            None => false,
        };
        // A model that was only found in the project may not be found from the new folder.
        if (flags.model.is_some() || !is_set_outside)
            && cases.iter().all(|case| case.model.is_some())
            && let Some(models) = cases.first().and_then(|case| case.given.models.as_ref())
        {
            set("model", relative(models.path(), folder).into());
        }
        flags.seed.into_iter().for_each(|seed| set("seed", seed.into()));
        if let Some(hooks) = hooks {
            let beside = path.with_extension("hooks.js");
            set("hooks", relative(&beside, folder).into());
            self.files.insert(beside, hooks.source().text.clone());
        } else if let Some(hooks) = &flags.hooks {
            set("hooks", relative(hooks, folder).into());
        }
        let move_case = |case: &Node| match case.get("given") {
            Some(own) => with(case, "given", moved(Some(own), source, folder)),
            None => case.clone(),
        };
        let listed = root.get("cases").and_then(Node::as_list).unwrap_or_default();
        let root = with(&with(root, "given", given), "cases", Node::list(root.span, listed.iter().map(move_case)));
        let origin = inert(&relative(&source.path, folder)).into_owned();
        let written = Source::new(&path, format!("# Converted from {origin}\n{}", write::yaml(&root)));
        // A tree that is within the limits as JSON can be too deep as branches.
        document::parse(&written)?;
        self.files.insert(path, written.text.clone());
        Ok(())
    }

    /// Its place below the path that it was found under, as YAML.
    fn destination(&self, source: &Path) -> PathBuf {
        let below =
            self.named.iter().find_map(|named| source.strip_prefix(named).ok()).filter(|rest| *rest != Path::new(""));
        let mut path =
            self.output.join(below.unwrap_or(source.file_name().unwrap_or_default().as_ref())).with_extension("yaml");
        let first_choice = path.clone();
        let mut number = 1;
        while self.files.contains_key(&path) {
            number += 1;
            path = first_choice.with_extension(format!("{number}.yaml"));
        }
        path
    }

    /// Only the nearest settings file counts, so a folder gets a copy of its old one unless that is still the nearest.
    fn add_settings(&mut self) -> Result<(), Stop> {
        let without_flags = Library::default();
        for (folder, wanted) in &self.settings {
            let absolute = real(folder);
            let on_disk =
                absolute.ancestors().find(|above| above.exists()).and_then(|above| without_flags.settings_file(above));
            let copied = folder.ancestors().find(|above| self.files.contains_key(&above.join(SETTINGS_FILES[0])));
            let is_nearer = |copied: &&Path| on_disk.as_ref().is_none_or(|file| !file.starts_with(real(copied)));
            if copied.filter(is_nearer).map_or(&on_disk, |copied| &self.settings[copied]) == wanted {
                continue;
            }
            let text = match wanted {
                Some(file) => moved_settings(&self.library.document(file)?, folder),
                None => "given: {}\n".to_owned(),
            };
            let path = folder.join(SETTINGS_FILES[0]);
            if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
                self.files.insert(path, text);
            }
        }
        Ok(())
    }
}

/// The nodes of a `given` that name files.
fn paths_in(given: &Node) -> impl Iterator<Item = &Node> {
    let resources = given.get("i18n").map(|i18n| i18n.get("resources").unwrap_or(i18n));
    [given.get("model"), given.get("hooks"), resources].into_iter().flatten().filter(|node| node.as_scalar().is_some())
}

/// A translation's `given`, for a file in `folder`.
fn moved(given: Option<&Node>, source: &Source, folder: &Path) -> Node {
    let given = given.cloned().unwrap_or_else(|| Node::map(Default::default(), []));
    ["model", "hooks", "i18n"].into_iter().fold(given.clone(), |moved, key| match given.get(key) {
        Some(node) if node.as_scalar().is_some() => {
            with(&moved, key, Node::scalar(node.span, &relative(&source.resolve(node.text()), folder), Style::Data))
        }
        _ => moved,
    })
}

/// A settings file for `folder`. Only its paths change, so comments and the spelling of values stay.
fn moved_settings((source, root): &(Arc<Source>, Node), folder: &Path) -> String {
    let mut paths = Vec::from_iter(root.get("given").into_iter().flat_map(paths_in));
    paths.sort_by_key(|node| node.span);
    paths.dedup_by_key(|node| node.span);
    let mut text = source.text.clone();
    for node in paths.into_iter().rev() {
        text.replace_range(node.span.range(), &json!(relative(&source.resolve(node.text()), folder)).to_string());
    }
    text
}

/// The map with this key set. A new key goes first.
fn with(map: &Node, key: &str, value: Node) -> Node {
    let mut entries = map.as_map().unwrap_or_default().to_vec();
    match entries.iter_mut().find(|(name, _)| name.text() == key) {
        Some((_, old)) => *old = value,
        None => entries.insert(0, (Node::scalar(map.span, key, Style::Data), value)),
    }
    Node { span: map.span, kind: Kind::Map(entries.into()) }
}

/// How a file in `folder` names `path`, with `/` on every system.
fn relative(path: &Path, folder: &Path) -> String {
    let (path, folder) = (real(path), real(folder));
    let common = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(common).map(|_| Component::ParentDir);
    let way = PathBuf::from_iter(up.chain(path.components().skip(common)));
    Some(way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
        .filter(|way| !way.is_empty())
        .unwrap_or(".".into())
}

/// Absolute and with links followed, even if its end does not exist yet.
fn real(path: &Path) -> PathBuf {
    let mut real = fs::canonicalize(".").unwrap_or_default();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = fs::canonicalize(&real).unwrap_or(real);
        }
    }
    real
}
