//! `${name}`: an example's column, or a value that an earlier turn captured.

use super::Variables;
use crate::document::{Kind, Node, Reader, Style};
use crate::source::Span;
use crate::suggest;

/// Scripts and regexes have uses of their own for `${`.
pub const VERBATIM: [&str; 2] = ["$js", "$regex"];
const MAX_TEXT_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub columns: &'a [(Node, Node)],
    pub captured: Captured<'a>,
}

#[derive(Clone, Copy)]
pub enum Captured<'a> {
    /// While the file is read, only their names are known.
    Names(&'a [String]),
    Values(&'a Variables),
}

impl Scope<'_> {
    pub const EMPTY: Scope<'static> = Scope { columns: &[], captured: Captured::Names(&[]) };
}

pub fn mentions_variable(node: &Node) -> bool {
    any_node(node, &holds_variable)
}

pub fn is_pending(node: &Node) -> bool {
    any_node(node, &|node| matches!(node.kind, Kind::Pending))
}

/// The node with its variables put in. What cannot be known yet, or is a mistake, becomes pending.
pub fn apply(reader: &mut Reader, node: &Node, scope: Scope) -> Node {
    if mentions_variable(node) { Interpolation { reader, scope }.node(node) } else { node.clone() }
}

/// Whether this key of this map holds a turn's script, and is not just data of the same name.
pub fn is_script_key(map: &Node, key: &Node) -> bool {
    matches!(key.text(), "check" | "when") && super::keys::INPUTS.iter().any(|input| map.get(input.name).is_some())
}

fn holds_variable(node: &Node) -> bool {
    node.as_scalar().is_some_and(|scalar| scalar.style != Style::Data && scalar.text.contains("${"))
}

fn any_node(node: &Node, test: &impl Fn(&Node) -> bool) -> bool {
    match &node.kind {
        Kind::List(items) => items.iter().any(|item| any_node(item, test)),
        Kind::Map(entries) => entries.iter().any(|(key, value)| test(key) || any_node(value, test)),
        _ => test(node),
    }
}

struct Interpolation<'a> {
    reader: &'a mut Reader,
    scope: Scope<'a>,
}

impl Interpolation<'_> {
    fn node(&mut self, node: &Node) -> Node {
        let kind = match &node.kind {
            Kind::Scalar(_) if holds_variable(node) => return self.scalar(node),
            Kind::List(items) => Kind::List(items.iter().map(|item| self.node(item)).collect()),
            Kind::Map(entries) => Kind::Map(entries.iter().map(|entry| self.entry(node, entry)).collect()),
            other => other.clone(),
        };
        Node { span: node.span, kind }
    }

    fn entry(&mut self, map: &Node, (key, value): &(Node, Node)) -> (Node, Node) {
        let verbatim = VERBATIM.contains(&key.text()) || is_script_key(map, key);
        let mut key = self.node(key);
        if matches!(key.kind, Kind::List(_) | Kind::Map(_)) {
            self.reader.expected::<()>(&key, "text for a key");
            key.kind = Kind::Pending;
        }
        (key, if verbatim { value.clone() } else { self.node(value) })
    }

    fn scalar(&mut self, node: &Node) -> Node {
        let mut text = String::new();
        let mut rest = node.text();
        let mut pending = false;
        while let Some((before, after)) = rest.split_once("${") {
            let escaped = before.strip_suffix('$');
            text.push_str(escaped.unwrap_or(before));
            // `${{price}}` is a dollar sign before one of i18next's placeholders.
            let variable = after.split_once('}').filter(|_| escaped.is_none() && !after.starts_with('{'));
            let Some((name, after)) = variable else {
                text.push_str("${");
                rest = after;
                continue;
            };
            let value = self.variable(node, name.trim());
            if name.len() + 3 == node.text().len() {
                return value;
            }
            match &value.kind {
                Kind::Pending => pending = true,
                Kind::Scalar(scalar) => text.push_str(&scalar.text),
                _ => text.push_str(&value.to_value().to_string()),
            }
            if text.len() > MAX_TEXT_BYTES {
                self.reader.error(node, format!("this text grows past the limit of {} MiB", MAX_TEXT_BYTES >> 20));
                return Node { span: node.span, kind: Kind::Pending };
            }
            rest = after;
        }
        if pending {
            Node { span: node.span, kind: Kind::Pending }
        } else {
            Node::scalar(node.span, &(text + rest), Style::Quoted)
        }
    }

    fn variable(&mut self, at: &Node, name: &str) -> Node {
        let Scope { columns, captured } = self.scope;
        let pending = Node { span: at.span, kind: Kind::Pending };
        let known: Vec<&str> = match captured {
            Captured::Names(names) if names.iter().any(|known| known == name) => return pending,
            Captured::Names(names) => names.iter().map(String::as_str).collect(),
            Captured::Values(values) => match values.get(name) {
                Some(value) => return Node::from_value(at.span, value),
                None => Vec::new(),
            },
        };
        if let Some((_, cell)) = columns.iter().find(|(column, _)| column.text() == name) {
            // A cell may use captured values, but not other cells, which could go round in a circle.
            let scope = Scope { columns: &[], captured };
            return Interpolation { reader: self.reader, scope }.node(&moved(cell, at.span));
        }
        let names = known.into_iter().chain(columns.iter().map(|(column, _)| column.text()));
        let guess =
            suggest::nearest(name, names).map(|nearest| format!("did you mean `${{{nearest}}}`? ")).unwrap_or_default();
        let hint = format!(
            "{guess}a variable comes from `examples` or an earlier `capture`; for the text itself, write `$${{{name}}}`"
        );
        self.reader.error_with_hint(at, format!("unknown variable `{name}`"), hint);
        pending
    }
}

/// A cell at the place where it is used, which may be in another file.
fn moved(node: &Node, span: Span) -> Node {
    let kind = match &node.kind {
        Kind::List(items) => Kind::List(items.iter().map(|item| moved(item, span)).collect()),
        Kind::Map(entries) => {
            Kind::Map(entries.iter().map(|(key, value)| (moved(key, span), moved(value, span))).collect())
        }
        other => other.clone(),
    };
    Node { span, kind }
}
