//! The `given` of a saved case: what the chat had, less what `test` finds by itself.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use serde_json::Value;

use crate::case::Given;
use crate::case::library::Library;
use crate::cli::exit::Stop;
use crate::cli::talk::Stage;
use crate::document::{Kind, Node, Style};
use crate::source::{Source, Span};

/// `library` has no flags, and `folder` is the file's canonical one.
pub fn needed(stage: &Stage, library: &Library, folder: &Path) -> Result<Node, Stop> {
    let (ours, found) = (&stage.given, library.settings(folder)?);
    let mut settings = IndexMap::new();
    let file = stage.settings_file().map(|file| canonical(&file));
    let copied = file.filter(|file| library.settings_file(folder).is_none_or(|other| canonical(&other) != *file));
    if let Some(file) = &copied {
        let (source, root) = stage.library.document(file)?;
        for (key, node) in root.get("given").and_then(Node::as_map).unwrap_or_default() {
            settings.insert(key.text().to_owned(), moved(key.text(), node, &source, folder));
        }
        settings.shift_remove("locales");
    }
    let mut set = |key: &str, value: Value, differs: bool| {
        if differs || settings.contains_key(key) {
            settings.insert(key.to_owned(), Node::from_value(Span::default(), &value));
        }
    };
    set("locale", stage.locale.as_str().into(), true);
    set("now", ours.mocks.now.to_string().into(), ours.mocks.now != found.mocks.now);
    set("seed", ours.mocks.seed.into(), ours.mocks.seed != found.mocks.seed);
    let models = |given: &Given| given.models.as_ref().map(|models| canonical(models.path()));
    if let Some(path) = models(ours).filter(|_| stage.model.is_some()) {
        set("model", relative(&path, folder).into(), Some(&path) != models(&found).as_ref());
    }
    Ok(Node::map(Span::default(), settings.iter().map(|(key, node)| (key.as_str(), node.clone()))))
}

/// A setting that means in `folder` what it meant in `source`.
fn moved(key: &str, node: &Node, source: &Source, folder: &Path) -> Node {
    match (key, &node.kind) {
        ("model" | "hooks" | "i18n" | "resources", Kind::Scalar(path)) => {
            Node::scalar(node.span, &relative(&canonical(&source.resolve(&path.text)), folder), Style::Data)
        }
        ("i18n", Kind::Map(entries)) => {
            let entry = |(key, node): &(Node, Node)| {
                if key.text() == "resources" { moved(key.text(), node, source, folder) } else { node.clone() }
            };
            Node::map(node.span, entries.iter().map(|pair| (pair.0.text(), entry(pair))))
        }
        ("env" | "user" | "skillId", _) => as_typed(node),
        _ => node.clone(),
    }
}

/// These settings read `007` as three characters, which must not be written as the number 7.
fn as_typed(node: &Node) -> Node {
    match &node.kind {
        Kind::Scalar(scalar) if !node.is_null() && scalar.value().to_string().as_str() != scalar.text.as_str() => {
            Node::scalar(node.span, &scalar.text, Style::Quoted)
        }
        Kind::Map(entries) => Node::map(node.span, entries.iter().map(|(key, node)| (key.text(), as_typed(node)))),
        _ => node.clone(),
    }
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// With `/` on every system. Both paths are canonical.
fn relative(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared > 0);
    match PathBuf::from_iter(up.chain(path.components().skip(shared))).to_string_lossy() {
        here if here.is_empty() => ".".to_owned(),
        way => way.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}
