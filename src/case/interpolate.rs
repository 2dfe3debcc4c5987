//! `${name}`: an example's column, or a value that an earlier turn captured.

use indexmap::IndexSet;

use super::Variables;
use crate::document::{BYTES_PER_VALUE, Kind, Node, Reader, Style};
use crate::source::Span;
use crate::suggest;

/// Scripts and regexes have uses of their own for `${`.
pub const VERBATIM: [&str; 2] = ["$js", "$regex"];
/// How many values the variables of one turn or one `given` may put in.
const MAX_INSERTED: usize = 1_000_000;
/// Each unknown name is compared with this many others at most.
const MAX_GUESSES: usize = 100;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub columns: &'a [(Node, Node)],
    pub captured: Captured<'a>,
}

#[derive(Clone, Copy)]
pub enum Captured<'a> {
    Nothing,
    /// While the file is read, only their names are known.
    Names(&'a IndexSet<String>),
    /// These hold the columns too, but as values, which have lost how they were typed. So the columns go first.
    Values(&'a Variables),
}

impl Scope<'_> {
    pub const EMPTY: Scope<'static> = Scope { columns: &[], captured: Captured::Nothing };
}

pub fn mentions_variable(node: &Node) -> bool {
    any_node(node, &holds_variable)
}

pub fn is_pending(node: &Node) -> bool {
    any_node(node, &|node| matches!(node.kind, Kind::Pending))
}

/// The node with its variables put in. What cannot be known yet, or is a mistake, becomes pending.
pub fn apply(reader: &mut Reader, node: &Node, scope: Scope) -> Node {
    if mentions_variable(node) { Interpolation { reader, scope, inserted: 0 }.node(node) } else { node.clone() }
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
    inserted: usize,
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
        // Searching on for a brace that never comes would take quadratic time.
        let unclosed = rest.rfind('}').map_or(rest.len(), |at| rest.len() - at - 1);
        while let Some((before, after)) = rest.split_once("${") {
            let escaped = before.strip_suffix('$');
            text.push_str(escaped.unwrap_or(before));
            // `${{price}}` is a dollar sign before one of i18next's placeholders.
            let is_variable = escaped.is_none() && !after.starts_with('{') && after.len() > unclosed;
            let Some((name, after)) = is_variable.then(|| after.split_once('}')).flatten() else {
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
            rest = after;
        }
        if pending {
            Node { span: node.span, kind: Kind::Pending }
        } else {
            Node::scalar(node.span, &(text + rest), Style::Quoted)
        }
    }

    fn variable(&mut self, at: &Node, name: &str) -> Node {
        let pending = Node { span: at.span, kind: Kind::Pending };
        let Scope { columns, captured } = self.scope;
        let cell = columns.iter().find(|(column, _)| column.text() == name);
        match (captured, cell) {
            _ if self.inserted > MAX_INSERTED => pending,
            (Captured::Names(names), _) if names.contains(name) => pending,
            (_, Some((_, cell))) if self.has_room_for(cell, at) => {
                // A cell may use captured values, but not other cells, which could go round in a circle.
                self.scope.columns = &[];
                let cell = self.node(&moved(cell, at.span));
                self.scope.columns = columns;
                cell
            }
            (_, Some(_)) => pending,
            (Captured::Values(values), None) if let Some(value) = values.get(name) => {
                let value = Node::from_value(at.span, value);
                if self.has_room_for(&value, at) { value } else { pending }
            }
            _ => {
                self.unknown(at, name);
                pending
            }
        }
    }

    fn has_room_for(&mut self, value: &Node, at: &Node) -> bool {
        self.inserted += value.weight();
        if self.inserted > MAX_INSERTED {
            let message = format!("the variables here put in more than the limit of {MAX_INSERTED} values");
            self.reader.error_with_hint(at, message, format!("{BYTES_PER_VALUE} bytes of text count as one"));
        }
        self.inserted <= MAX_INSERTED
    }

    fn unknown(&mut self, at: &Node, name: &str) {
        let captured = if let Captured::Names(names) = self.scope.captured { Some(names) } else { None };
        let latest = captured.into_iter().flatten().rev().map(String::as_str);
        let names = self.scope.columns.iter().map(|(column, _)| column.text()).chain(latest).take(MAX_GUESSES);
        let guess =
            suggest::nearest(name, names).map(|nearest| format!("did you mean `${{{nearest}}}`? ")).unwrap_or_default();
        let hint = format!(
            "{guess}a variable comes from `examples` or an earlier `capture`; for the text itself, write `$${{{name}}}`"
        );
        self.reader.error_with_hint(at, format!("unknown variable `{name}`"), hint);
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
