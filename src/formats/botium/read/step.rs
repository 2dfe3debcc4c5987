//! The lines of one section, in any form of file, into a step.

use serde_json::Value;

use super::super::capabilities::Capabilities;
use super::super::script::{Call, Line, Sender, Step};
use super::super::vocabulary::Role;
use crate::source::{Mistake, Place};

pub enum Item {
    Line(Line),
    /// YAML and JSON can spell one out.
    Call(Role, Call),
}

pub fn read(
    sender: Sender,
    place: &Place,
    items: impl IntoIterator<Item = Item>,
    capabilities: &Capabilities,
) -> Result<Step, Mistake> {
    let mut step = Step::new(sender, place.clone());
    let mut takes_text = true;
    for item in items {
        match item {
            Item::Call(role, call) => add(&mut step, role, call),
            Item::Line(line) => match call_in(&line, sender, capabilities) {
                Some((role, call)) => {
                    takes_text = sender != Sender::Me;
                    add(&mut step, role, call);
                }
                None if takes_text => step.lines.push(line),
                None if line.text.trim().is_empty() => {}
                None => {
                    let mistake = line.mistake("under `#me`, no text can follow a logic hook or a user input");
                    return Err(mistake.hint("put the text first"));
                }
            },
        }
    }
    while step.lines.pop_if(|line| line.text.trim().is_empty()).is_some() {}
    read_text(&mut step)?;
    let mut marks = step.asserters.iter().map(|call| call.optional).chain(step.has_text().then_some(step.optional));
    if marks.next().is_some_and(|first| marks.any(|other| other != first)) {
        let mistake = Mistake::at(place.clone(), "this step mixes optional and mandatory lines");
        return Err(mistake.hint("start all of them with `?`, or none"));
    }
    Ok(step)
}

fn add(step: &mut Step, role: Role, call: Call) {
    let unmarked = Call { not: false, optional: false, ..call.clone() };
    match role {
        Role::Asserter => step.asserters.push(call),
        Role::Hook => step.hooks.push(unmarked),
        Role::Input => step.inputs.push(unmarked),
    }
}

fn call_in(line: &Line, sender: Sender, capabilities: &Capabilities) -> Option<(Role, Call)> {
    let (optional, not, rest) = marks(&line.text);
    let (name, arguments) = rest.split_once(' ').unwrap_or((rest, ""));
    let role = capabilities.role_of(name, sender)?;
    Some((role, Call { optional, not, ..Call::new(name, split_arguments(arguments), &line.place) }))
}

fn read_text(step: &mut Step) -> Result<(), Mistake> {
    let whole = Vec::from_iter(step.lines.iter().map(|line| line.text.as_str())).join("\n");
    let (optional, not, text) = marks(&whole);
    (step.optional, step.not) = (optional, not);
    if looks_like_json(text) {
        let data = serde_json::from_str(&text.replace('\n', " "));
        let invalid = |error| Mistake::at(step.text_place().clone(), format!("this is not valid JSON: {error}"));
        step.data = Some(data.map(as_javascript_writes).map_err(invalid)?);
    } else {
        step.text = text.trim_end_matches(['\n', '\r', '\t']).into();
    }
    Ok(())
}

/// There `1.0` is `1`, which a typed skill can tell from it.
fn as_javascript_writes(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(as_javascript_writes).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, field)| (key, as_javascript_writes(field))).collect(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").parse().unwrap_or(number).into(),
        other => other,
    }
}

/// A leading `?`, a leading `!`, and the rest. A mark that is doubled is the character itself.
fn marks(text: &str) -> (bool, bool, &str) {
    fn mark(text: &str, mark: char) -> (bool, &str) {
        text.strip_prefix(mark).map_or((false, text), |rest| (!rest.starts_with(mark), rest))
    }
    let (optional, text) = mark(text, '?');
    let (not, text) = mark(text, '!');
    (optional, not, text)
}

fn split_arguments(text: &str) -> Vec<String> {
    // A space that an editor left after a name is no argument, which would match anything.
    if text.trim().is_empty() {
        return Vec::new();
    }
    text.replace("\\|", "\0").split('|').map(|argument| argument.trim().replace('\0', "|")).collect()
}

/// An object with a key, or a list of those.
fn looks_like_json(text: &str) -> bool {
    let mut text = text.trim();
    while let Some(inside) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
        text = inside.trim();
    }
    text.starts_with('{')
        && text.ends_with('}')
        && text.split('"').skip(2).any(|rest| rest.trim_start().starts_with(':'))
}
