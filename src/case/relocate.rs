//! Settings that mean in a new folder what they meant in the old, for the commands that write case files.

use std::fs;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use serde_json::json;

use crate::document::{Node, Style};
use crate::secrets;
use crate::source::{Source, Span};

/// The keys of a `given` that can name a file, each as the way to it.
const PATHS: [&[&str]; 5] = [&["extends"], &["model"], &["hooks"], &["i18n"], &["i18n", "resources"]];

/// A `given` from a file in one folder, for a file in another. All but its paths stays as it was typed.
pub fn given(given: &Node, from: &Path, to: &Path) -> Node {
    fn replaced(node: &Node, way: &[&str], new: Node) -> Node {
        let Some((key, rest)) = way.split_first() else { return new };
        node.with(key, replaced(node.get(key).unwrap_or(node), rest, new))
    }
    paths_in(given).fold(given.clone(), |given, (way, node)| {
        replaced(&given, way, Node::scalar(node.span, &rebased(node, from, to), Style::Data))
    })
}

/// Such settings are not copied. The new file is [`extending`] the old one instead.
pub fn holds_secret(given: &Node) -> bool {
    let has_token = given.get("user").and_then(|user| user.get("accessToken")).is_some_and(|token| !token.is_null());
    has_token || secrets::is_in(&given.to_value().to_string())
}

/// The `given` of a file in `folder` that takes its settings from `file`.
pub fn extending(file: &Path, folder: &Path) -> Node {
    Node::from_value(Span::default(), &json!({ "extends": relative(file, folder) }))
}

/// The text of a settings file for another folder, with its comments.
pub fn settings_file(source: &Source, root: &Node, to: &Path) -> String {
    let mut paths = Vec::from_iter(root.get("given").into_iter().flat_map(paths_in).map(|(_, node)| node));
    paths.sort_by_key(|node| node.span);
    paths.dedup_by_key(|node| node.span);
    let mut text = source.text.clone();
    for node in paths.into_iter().rev() {
        let path = rebased(node, &source.resolve(""), to).replace("${", "$${");
        text.replace_range(node.span.range(), &json!(path).to_string());
    }
    text
}

/// How a file in `folder` names `path`, with `/` on every system.
pub fn relative(path: &Path, folder: &Path) -> String {
    let (path, folder) = (real(path), real(folder));
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    // No way leads from one drive to another.
    let up = folder.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared > 0);
    match PathBuf::from_iter(up.chain(path.components().skip(shared))).to_string_lossy() {
        here if here.is_empty() => ".".to_owned(),
        way => way.replace(MAIN_SEPARATOR, "/"),
    }
}

/// Absolute and with links followed, even if its end does not exist yet.
pub fn real(path: &Path) -> PathBuf {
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

fn paths_in(given: &Node) -> impl Iterator<Item = (&'static [&'static str], &Node)> {
    let found =
        PATHS.into_iter().filter_map(move |way| Some((way, way.iter().try_fold(given, |map, key| map.get(key))?)));
    found.filter(|(_, node)| node.as_scalar().is_some() && !node.is_null())
}

fn rebased(path: &Node, from: &Path, to: &Path) -> String {
    let is_data = path.as_scalar().is_some_and(|scalar| scalar.style == Style::Data);
    relative(&from.join(if is_data { path.text().to_owned() } else { path.text().replace("$${", "${") }), to)
}
