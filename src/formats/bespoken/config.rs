//! Where a setting comes from: the test file's `configuration`, then the environment, then `testing.json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::{Loaded, comma_list, text, unquoted};
use crate::document::{self, Kind, Node, Reader};
use crate::source::{Mistake, Source};
use crate::suggest;

pub const FILE_NAMES: [&str; 2] = ["skill-testing.json", "testing.json"];
const MAX_REPLACED_BYTES: usize = 128 << 20;

/// The settings that can change a verdict. The tool's many others choose its reports or its cloud's behaviour.
const MEANINGFUL: [&str; 21] = [
    "accessToken",
    "address",
    "applicationId",
    "deviceId",
    "dynamo",
    "exclude",
    "filter",
    "findReplace",
    "ignoreProperties",
    "include",
    "intentSchema",
    "interactionModel",
    "invoker",
    "lenientMode",
    "locale",
    "locales",
    "platform",
    "sampleUtterances",
    "supportedInterfaces",
    "userId",
    "userProfile",
];

/// A `testing.json`, with the environment's variables put in.
pub struct ConfigFile {
    source: Arc<Source>,
    root: Node,
    /// Of the dotenv file that it names.
    pub variables: IndexMap<String, String>,
}

/// The settings of one test file.
pub struct Config<'a> {
    /// Innermost first.
    layers: Vec<(Arc<Source>, Node)>,
    pub file: Option<&'a ConfigFile>,
    pub mistakes: Vec<Mistake>,
}

impl ConfigFile {
    /// The nearest one, at or above a folder of tests.
    pub fn find(folder: &Path) -> Loaded<Option<Arc<Self>>> {
        let (current, folder) = (Path::new(".").canonicalize(), folder.join(".").canonicalize());
        let (current, folder) = (current.unwrap_or_default(), folder.unwrap_or_default());
        for above in folder.ancestors() {
            let places = ["", "test/unit", "test"].map(|within| above.join(within));
            let mut paths = places.iter().flat_map(|place| FILE_NAMES.map(|name| place.join(name)));
            if let Some(path) = paths.find(|path| path.is_file()) {
                return Self::load(path.strip_prefix(&current).unwrap_or(&path)).map(|file| Some(Arc::new(file)));
            }
            if above.join(".git").exists() {
                break;
            }
        }
        Ok(None)
    }

    /// `None` where nothing is replaced.
    pub fn find_and_replace(&self, original: &str) -> Loaded<Option<String>> {
        let mut reader = Reader::new(&self.source);
        let mut replaced: Option<String> = None;
        for (find, with) in self.root.get("findReplace").map(|pairs| reader.map(pairs)).unwrap_or_default() {
            let current = replaced.as_deref().unwrap_or(original);
            let Some((found, new)) = reader.text(find).zip(reader.text_or_empty(with)) else { continue };
            match current.matches(found).count() {
                0 => {}
                count if current.len() + count * new.len() > MAX_REPLACED_BYTES => {
                    reader.error(
                        with,
                        format!("this makes a test larger than the limit of {} MiB", MAX_REPLACED_BYTES >> 20),
                    );
                }
                _ => replaced = Some(current.replace(found, new)),
            }
        }
        if reader.mistakes.is_empty() { Ok(replaced) } else { Err(reader.mistakes) }
    }

    fn load(path: &Path) -> Loaded<Self> {
        let source = Source::read(path).map_err(|mistake| vec![mistake])?;
        let root = document::parse(&source)?;
        let mut variables = IndexMap::new();
        if let Some(named) = root.get("env") {
            let beside = Some(source.resolve(named.text())).filter(|path| path.exists());
            let file = Source::read(&beside.unwrap_or_else(|| named.text().into()));
            variables = dotenv(&file.map_err(|mistake| vec![mistake.or_at(&source.place(named.span))])?.text);
        }
        let variable = |name: &str| std::env::var(name).ok().or_else(|| variables.get(name).cloned());
        let mut reader = Reader::new(&source);
        let settings = reader.map(&root).iter().map(|(name, value)| {
            let overridden = variable(name.text()).filter(|_| value.as_scalar().is_some());
            (name.clone(), overridden.map_or_else(|| expanded(value, &variable), |new| text(value.span, &new)))
        });
        let root = Node { span: root.span, kind: Kind::Map(settings.collect()) };
        if reader.mistakes.is_empty() { Ok(Self { source, root, variables }) } else { Err(reader.mistakes) }
    }
}

impl<'a> Config<'a> {
    /// `document` is the one that holds `configuration`, in the file of `reader`.
    pub fn new(reader: &mut Reader, document: Option<&Node>, file: Option<&'a ConfigFile>) -> Self {
        let mut layers = Vec::new();
        for (name, own) in document.and_then(Node::as_map).unwrap_or_default() {
            if name.text() != "configuration" {
                reader.error_with_hint(name, format!("`{}` stands outside `configuration`", name.text()), "indent it");
            } else if !own.is_blank() {
                reader.map(own);
                for misplaced in ["findReplace", "env"].into_iter().filter_map(|name| own.get(name)) {
                    reader.error(misplaced, "this setting only works in `testing.json`");
                }
                layers.push((reader.source.clone(), own.clone()));
            }
        }
        layers.extend(file.map(|file| (file.source.clone(), file.root.clone())));
        let settings = layers
            .iter()
            .flat_map(|(source, layer)| layer.as_map().unwrap_or_default().iter().map(move |(name, _)| (source, name)));
        let mistakes = settings.filter_map(|(source, name)| {
            let meant = misspelt(name.text(), &MEANINGFUL)?;
            let mistake = Mistake::at(source.place(name.span), format!("unknown setting `{}`", name.text()));
            Some(mistake.hint(format!("did you mean `{meant}`?")))
        });
        Self { mistakes: mistakes.collect(), layers, file }
    }

    /// Reads the innermost setting with one of these names. Mistakes point into the file that holds it.
    pub fn read<T>(&mut self, names: &[&str], read: impl FnOnce(&mut Reader, &Node) -> Option<T>) -> Option<T> {
        let mut settings = self
            .layers
            .iter()
            .flat_map(|(source, layer)| names.iter().filter_map(move |name| Some((source, layer.get(name)?))));
        let is_unset = |node: &Node| node.is_null() || node.as_scalar().is_some_and(|scalar| scalar.text.is_empty());
        let (source, node) = settings.next().filter(|(_, node)| !is_unset(node))?;
        let mut reader = Reader::new(source);
        let value = read(&mut reader, node);
        self.mistakes.append(&mut reader.mistakes);
        value
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        self.read(&[name], |reader, node| Some(unquoted(reader.text(node)?).to_owned()))
    }

    pub fn list(&mut self, name: &str) -> Vec<String> {
        self.read(&[name], |reader, node| Some(names(reader, node))).unwrap_or_default()
    }

    /// The folder that the settings' paths are relative to. An empty one is the current folder.
    pub fn context(&mut self) -> PathBuf {
        let beside_file = self.file.map(|file| file.source.resolve(""));
        self.text("context").map(PathBuf::from).or(beside_file).unwrap_or_default()
    }
}

/// A list, or text with commas.
pub fn names(reader: &mut Reader, node: &Node) -> Vec<String> {
    reader.one_or_many(node).iter().filter_map(|item| reader.text(item)).flat_map(comma_list).collect()
}

/// The one of `known` that `typed` is a slip of.
pub fn misspelt(typed: &str, known: &[&'static str]) -> Option<&'static str> {
    let is_slip =
        |meant: &&str| strsim::osa_distance(&meant.to_lowercase(), &typed.to_lowercase()) <= 1 + meant.len() / 10;
    (!known.contains(&typed)).then(|| suggest::nearest(typed, known.iter().copied()).filter(is_slip))?
}

/// With each `${NAME}` put in. One that is not set is empty.
fn expanded(node: &Node, variable: &impl Fn(&str) -> Option<String>) -> Node {
    fn expand(value: &mut Value, variable: &impl Fn(&str) -> Option<String>) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| expand(item, variable)),
            Value::Object(map) => map.values_mut().for_each(|item| expand(item, variable)),
            Value::String(text) => {
                let (mut done, mut rest) = (String::new(), text.as_str());
                while let Some((before, after)) = rest.split_once("${")
                    && let Some((name, after)) = after.split_once('}')
                {
                    done.extend([before, &variable(name).unwrap_or_default()]);
                    rest = after;
                }
                *text = done + rest;
            }
            _ => {}
        }
    }
    let mut value = node.to_value();
    expand(&mut value, variable);
    if value == node.to_value() { node.clone() } else { Node::from_value(node.span, &value) }
}

fn dotenv(text: &str) -> IndexMap<String, String> {
    let assignments =
        text.lines().map(str::trim).filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
    let variable = |(name, value): (&str, &str)| {
        let value = value.trim();
        let single_quoted = value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        (name.trim_start_matches("export ").trim().to_owned(), single_quoted.unwrap_or(unquoted(value)).to_owned())
    };
    assignments.map(variable).collect()
}
