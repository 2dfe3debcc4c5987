//! The settings of a search: the user's own, and what had to be worked out beside them.
//!
//! They are kept as the `given` of a case file and read back like one, so a written case runs as the search did.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::clues::Clues;
use super::{Error, variables};
use crate::case::library::{Flags, Library};
use crate::case::{Given, write};
use crate::document::Node;

/// Where `given` names a file.
const PATHS: [&str; 4] = ["/model", "/hooks", "/i18n", "/i18n/resources"];
const TRANSLATIONS: [&str; 8] = [
    "strings.json",
    "i18n.json",
    "translations.json",
    "languageStrings.js",
    "locales",
    "i18n",
    "languages",
    "translations",
];
/// A skill that makes up a table for each request would otherwise never let the search get on.
const MAX_STORES: usize = 32;

pub struct Settings {
    /// The user's `skill-sandbox.yaml`, and its `given`. All paths here are absolute.
    file: Option<PathBuf>,
    own: Value,
    /// From the command line, and from looking around the project.
    added: Value,
    /// As the user gave them, with nothing worked out.
    pub original: Arc<Given>,
    pub unset_variables: BTreeSet<String>,
    clues: Clues,
    /// Files that may hold the skill's translations, and have not been tried.
    translations: Vec<PathBuf>,
}

impl Settings {
    /// `file` is where `original` came from, and `code` is the skill's folder of source or its component.
    pub fn new(library: &Library, file: Option<PathBuf>, original: Arc<Given>, code: &Path) -> Result<Self, Error> {
        let file = file.map(|file| absolute(&file));
        let mut own = json!({});
        if let Some(file) = &file
            && let Some(given) = library.document(file)?.1.get("given").filter(|given| !given.is_blank())
        {
            own = as_data(given, false);
            map_paths(&mut own, |path| absolute(&file.with_file_name("").join(path)));
        }
        let mut added = json!({});
        let models = original.models.as_ref().map(|models| absolute(models.path()));
        if let Some(models) = models.as_ref().map(|path| text(path)).filter(|models| own["model"] != *models) {
            added["model"] = models.into();
        }
        let mut unset_variables = variables::named_in(code);
        unset_variables.retain(|name| original.environment().iter().all(|(set, _)| set != name));
        for (name, value) in variables::assumed_values(&unset_variables) {
            unset_variables.remove(&name);
            added["env"][name] = value.into();
        }
        let code = absolute(code);
        let beside = [Some(&*code), code.parent(), models.as_deref().and_then(Path::parent)].into_iter().flatten();
        let candidates = beside.flat_map(|folder| TRANSLATIONS.map(|name| folder.join(name)));
        let translations = candidates.filter(|path| path.exists()).rev().collect();
        Ok(Self { file, own, added, original, unset_variables, clues: Clues::default(), translations })
    }

    pub fn load(&self) -> Result<Arc<Given>, Error> {
        let mut file = tempfile::Builder::new().suffix(".yaml").tempfile()?;
        file.write_all(write::yaml_of_value(&json!({ "given": self.over(self.own.clone()) })).as_bytes())?;
        let flags =
            Flags { config: Some(file.path().into()), seed: Some(self.original.mocks.seed), ..Flags::default() };
        Ok(Library::new(flags)?.settings(file.path())?)
    }

    /// The new settings, if these clues change them into something that DynamoDB and S3 would accept.
    pub fn learn(&mut self, clues: &Clues) -> Option<Arc<Given>> {
        let known = self.clues.clone();
        self.clues.add(clues);
        if self.clues == known || self.clues.settings(true) == known.settings(true) {
            return None;
        }
        let given = (self.clues.store_names().len() <= MAX_STORES).then(|| self.load().ok()).flatten();
        if given.is_none() {
            self.clues = known;
        }
        given
    }

    /// The new settings, if the project has a file that reads as i18next resources.
    pub fn find_translations(&mut self) -> Option<Arc<Given>> {
        while let Some(path) = self.translations.pop() {
            self.added["i18n"] = text(&path).into();
            if let Ok(given) = self.load() {
                return Some(given);
            }
        }
        self.added.as_object_mut()?.shift_remove("i18n");
        None
    }

    pub fn assumed_stores(&self) -> BTreeSet<String> {
        self.clues.store_names()
    }

    /// What was worked out, with paths from this folder.
    pub fn assumed(&self, folder: &Path) -> Map<String, Value> {
        relative_to(self.over(json!({})), folder)
    }

    /// The `given` that a case file in this folder needs.
    pub fn for_folder(&self, folder: &Path) -> Map<String, Value> {
        let folder = absolute(folder);
        let existing = folder.ancestors().find(|folder| folder.is_dir()).unwrap_or(&folder);
        let inherits = Library::default().settings_file(existing).map(|file| absolute(&file)) == self.file;
        let mut given = relative_to(self.over(if inherits { json!({}) } else { self.own.clone() }), &folder);
        given.retain(|key, _| !matches!(&**key, "locale" | "locales" | "seed"));
        given
    }

    fn over(&self, mut given: Value) -> Value {
        let mut layer = self.added.clone();
        json_patch::merge(&mut layer, &self.clues.settings(self.original.mocks.persistence.is_none()).into());
        // `persistence` sets Alexa-hosted's variables itself.
        let persistence = layer.get("persistence").cloned().unwrap_or_default();
        if let Some(Value::Object(variables)) = layer.get_mut("env") {
            let stores = [
                ("table", "DYNAMODB_PERSISTENCE_TABLE_NAME", "DYNAMODB_PERSISTENCE_REGION"),
                ("bucket", "S3_PERSISTENCE_BUCKET", "S3_PERSISTENCE_REGION"),
            ];
            for (key, name, region) in stores {
                if variables.get(name) == Some(&persistence[key]) {
                    variables.retain(|variable, _| variable != name && variable != region);
                }
            }
        }
        layer.as_object_mut().into_iter().for_each(|layer| layer.retain(|_, value| *value != json!({})));
        json_patch::merge(&mut given, &layer);
        given
    }
}

/// Variables and the fields of a user are text however they look, and `$${` has been an escape.
fn as_data(node: &Node, is_text: bool) -> Value {
    if let Some(entries) = node.as_map() {
        let holds_text = |key: &Node| is_text || matches!(key.text(), "env" | "address" | "profile" | "headers");
        return entries.iter().map(|(key, value)| (key.text(), as_data(value, holds_text(key)))).collect();
    }
    match (node.as_list(), node.to_value()) {
        (Some(items), _) => items.iter().map(|item| as_data(item, false)).collect(),
        (None, value) if value.is_string() || is_text && !value.is_null() => node.text().replace("$${", "${").into(),
        (None, value) => value,
    }
}

fn map_paths(given: &mut Value, change: impl Fn(&Path) -> PathBuf) {
    for pointer in PATHS {
        if let Some(Value::String(path)) = given.pointer_mut(pointer) {
            *path = text(&change(Path::new(path)));
        }
    }
}

fn relative_to(mut given: Value, folder: &Path) -> Map<String, Value> {
    map_paths(&mut given, |path| relative(path, folder));
    given.as_object().cloned().unwrap_or_default()
}

/// The way from a folder to a path.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let (path, folder) = (absolute(path), absolute(folder));
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared > 0);
    let way = PathBuf::from_iter(up.chain(path.components().skip(shared)));
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

/// With links followed, as far as the path exists.
fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let resolve = |existing: &Path| {
        let rest = path.strip_prefix(existing).ok()?.components();
        Some(PathBuf::from_iter(existing.canonicalize().ok()?.components().chain(rest)))
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone())
}

fn text(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
