//! Botium's YAML and JSON.

use std::sync::Arc;

use super::super::capabilities::{Capabilities, text_of};
use super::super::script::{Call, Convo, Line, List, MemoryRow, Script, Sender, Step, noting};
use super::super::vocabulary::Role;
use super::step::{self, Item};
use crate::case::resources::has_extension;
use crate::document::{Node, Reader};
use crate::formats::Candidate;
use crate::source::Source;
use crate::suggest;

const KEYS: [&str; 4] = ["convos", "partialConvos", "utterances", "scriptingMemory"];
const SPELT_OUT: [(&str, Role); 5] = [
    ("asserter", Role::Asserter),
    ("logichook", Role::Hook),
    ("logicHook", Role::Hook),
    ("userinput", Role::Input),
    ("userInput", Role::Input),
];

pub fn mentions_shared(text: &str) -> bool {
    KEYS[1..].iter().any(|key| text.contains(key))
}

pub fn fits(file: &Candidate) -> bool {
    let Ok(source) = file.source() else { return false };
    if !KEYS.iter().any(|key| source.text.contains(key)) {
        return false;
    }
    // Some broken JSON, as with a comment on top, reads as YAML of another shape.
    let is_broken_json = || {
        source.text.contains("\"convos\"")
            && has_extension(file.path, &["json"])
            && serde_json::from_str::<serde::de::IgnoredAny>(&source.text).is_err()
    };
    match file.documents() {
        _ if is_broken_json() => true,
        Ok([root, ..]) => {
            let holds = |keys: &[&str]| keys.iter().any(|key| root.get(key).is_some());
            // Data of other kinds has `utterances` too.
            let holds_only_ours =
                root.as_map().is_some_and(|map| map.iter().all(|(key, _)| KEYS.contains(&key.text())))
                    && root.get("utterances").is_none_or(|lists| lists.as_map().is_some());
            !holds(&["cases", "turns"]) && (holds(&KEYS[..2]) || holds(&KEYS) && holds_only_ours)
        }
        Ok([]) => false,
        Err(_) => KEYS.iter().any(|key| {
            let first_key =
                source.text.trim_start().strip_prefix('{').map(|rest| rest.trim_start().trim_start_matches('"'));
            source.text.lines().chain(first_key).any(|line| line.starts_with(key))
        }),
    }
}

pub fn read(source: &Arc<Source>, root: &Node, capabilities: &Capabilities, script: &mut Script) {
    let mut file = File { reader: Reader::new(source), capabilities };
    let section = |key| root.get(key).filter(|node| !node.is_null());
    script.convos = section("convos").map(|node| file.convos(node)).unwrap_or_default();
    for (key, _) in root.as_map().unwrap_or_default().iter().filter(|(key, _)| !KEYS.contains(&key.text())) {
        if let Some(meant) = suggest::nearest(key.text(), KEYS) {
            file.reader.error_with_hint(
                key,
                format!("unknown key `{}`", key.text()),
                format!("did you mean `{meant}`?"),
            );
        }
    }
    if KEYS.iter().all(|key| root.get(key).is_none()) {
        file.reader.error(root, "this is not JSON with `convos` at its top");
    }
    script.mistakes.append(&mut file.reader.mistakes);
    script.partials = section("partialConvos").map(|node| file.convos(node)).unwrap_or_default();
    for (name, examples) in section("utterances").map(|node| file.reader.map(node)).unwrap_or_default() {
        let examples = file.reader.list(examples).iter().filter_map(|example| file.reader.string(example)).collect();
        script.lists.push(List { name: file.line(name), examples });
    }
    let rows = section("scriptingMemory").map(|node| file.reader.list(node)).unwrap_or_default();
    if rows.iter().all(|row| row.as_scalar().is_some()) {
        script.add_table_lines(&Vec::from_iter(rows.iter().map(|row| file.line(row))), capabilities);
    } else {
        script.rows.extend(rows.iter().map(|row| file.memory_row(row)));
    }
    script.shared_mistakes.append(&mut file.reader.mistakes);
}

struct File<'a> {
    reader: Reader,
    capabilities: &'a Capabilities,
}

impl File<'_> {
    fn line(&self, node: &Node) -> Line {
        Line::new(node.text(), &self.reader.place(node))
    }

    fn convos(&mut self, node: &Node) -> Vec<Convo> {
        self.reader.list(node).iter().map(|convo| self.convo(convo)).collect()
    }

    fn convo(&mut self, node: &Node) -> Convo {
        self.reader.map(node);
        self.reader.require(node, "a convo", "steps");
        let steps = node.get("steps").map(|steps| self.reader.list(steps)).unwrap_or_default();
        Convo::new(self.line(node.get("name").unwrap_or(node)), steps.iter().filter_map(|step| self.step(step)))
    }

    fn step(&mut self, node: &Node) -> Option<Step> {
        let Some([(key, items)]) = node.as_map() else {
            return self
                .reader
                .expected(node, "a step, which has just one of `me`, `bot`, `begin`, `end` and `include`");
        };
        let sender = Sender::named(self.reader.one_of(key, "section", &Sender::NAMES)?)?;
        let items: Vec<Item> =
            self.reader.one_or_many(items).iter().filter_map(|item| self.item(item, sender)).collect();
        let step = step::read(sender, &self.reader.place(key), items, self.capabilities);
        noting(&mut self.reader.mistakes, step)
    }

    fn item(&mut self, node: &Node, sender: Sender) -> Option<Item> {
        if node.as_scalar().is_some() {
            return self.reader.text_or_empty(node).map(|_| Item::Line(self.line(node)));
        }
        let (role, call) = match SPELT_OUT.iter().find_map(|&(key, role)| Some((role, node.get(key)?))) {
            Some((role, name)) => self.spelt_out(node, role, name, sender)?,
            None => self.short(node, sender)?,
        };
        Some(Item::Call(role, call))
    }

    /// `{ asserter: NAME, args, not, optional }`.
    fn spelt_out(&mut self, node: &Node, role: Role, name: &Node, sender: Sender) -> Option<(Role, Call)> {
        let belongs = match role {
            Role::Asserter => sender == Sender::Bot,
            Role::Input => sender == Sender::Me,
            Role::Hook => true,
        };
        if !belongs || !self.capabilities.knows(role, name.text()) {
            return self.unknown(name, name.text(), role.noun(), sender);
        }
        for (key, _) in self.reader.map(node).iter().filter(|(_, value)| value.span != name.span) {
            self.reader.one_of(key, "key", &["args", "not", "optional"]);
        }
        let mut flag = |key| node.get(key).and_then(|flag| self.reader.flag(flag)).unwrap_or(false);
        let (not, optional) = (flag("not"), flag("optional"));
        let args = node.get("args").map(arguments).unwrap_or_default();
        Some((role, Call { not, optional, ..Call::new(name.text(), args, &self.reader.place(name)) }))
    }

    /// `{ NAME: args }`.
    fn short(&mut self, node: &Node, sender: Sender) -> Option<(Role, Call)> {
        let Some([(key, args)]) = node.as_map() else {
            return self.reader.expected(node, "a line, or one name with its arguments");
        };
        let mut name = key.text();
        let mut marked =
            |marks: [&str; 2]| marks.iter().find_map(|mark| name.strip_prefix(mark)).map(|rest| name = rest).is_some();
        let (optional, not) = (marked(["?", "OPTIONAL_"]), marked(["!", "NOT_"]));
        let Some(role) = self.capabilities.role_of(name, sender) else {
            return self.unknown(key, name, "asserter, logic hook or user input", sender);
        };
        Some((role, Call { not, optional, ..Call::new(name, arguments(args), &self.reader.place(key)) }))
    }

    fn unknown<T>(&mut self, at: &Node, name: &str, noun: &str, sender: Sender) -> Option<T> {
        let hint = match suggest::nearest(name, self.capabilities.names()) {
            Some(nearest) if nearest == name => "it belongs in another section".into(),
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "text that holds `: ` needs quotes around it".into(),
        };
        self.reader.error_with_hint(at, format!("`{name}` is no {noun} under `{}`", sender.name()), hint);
        None
    }

    fn memory_row(&mut self, node: &Node) -> MemoryRow {
        let name = node.get("header").and_then(|header| header.get("name")).unwrap_or(node);
        let values = node.get("values").map(|values| self.reader.map(values)).unwrap_or_default();
        let values = values.iter().map(|(name, value)| (name.text().to_owned(), arguments(value).join(",")));
        MemoryRow { name: self.line(name), values: values.collect() }
    }
}

fn arguments(node: &Node) -> Vec<String> {
    let text = |node: &Node| node.as_scalar().map_or_else(|| text_of(&node.to_value()), |_| node.text().to_owned());
    match node.as_list() {
        Some(items) => items.iter().map(text).collect(),
        None if node.is_null() || text(node).is_empty() => Vec::new(),
        None => vec![text(node)],
    }
}
