//! Where a file's text holds its steps, `{ request: …, says: … }`, so that a failure can point at the very key.
//! It reads just enough JavaScript to match brackets.

use std::ops::Range;

use crate::source::Span;

const NESTED_CALLS: usize = 32;

/// Both lists are in the order of the text.
#[derive(Default)]
pub struct Outline {
    steps: Vec<Step>,
    /// Each `test(…)`.
    calls: Vec<Range<usize>>,
}

/// An object literal with the key `request`.
pub struct Step {
    range: Range<usize>,
    values: Vec<(Box<str>, Span)>,
}

/// A bracket that is open.
struct Group<'a> {
    start: usize,
    is_call: bool,
    /// The first token of the current property, and where its value starts once that is known.
    property: Option<(&'a str, Range<usize>, Value)>,
    values: Vec<(&'a str, Span)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Unseen,
    Next,
    At(usize),
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let (mut outline, mut open) = (Self::default(), Vec::<Group>::new());
        let mut previous = 0..0;
        while let Some(token) = next_token(text, &previous) {
            let word = &text[token.clone()];
            if let Some(group) = open.last_mut() {
                group.see(word, &token, previous.end);
            }
            match word {
                "{" | "[" | "(" => {
                    let is_call = word == "(" && &text[previous.clone()] == "test";
                    let start = if is_call { previous.start } else { token.start };
                    open.push(Group { start, is_call, property: None, values: Vec::new() });
                }
                "}" | "]" | ")" => open.pop().into_iter().for_each(|group| outline.close(group, word, token.end)),
                _ => {}
            }
            previous = token;
        }
        outline.calls.sort_by_key(|call| call.start);
        outline
    }

    pub fn step_around(&self, offset: u32) -> Option<&Step> {
        let next = self.steps.partition_point(|step| step.range.end <= offset as usize);
        self.steps.get(next).filter(|step| step.range.contains(&(offset as usize)))
    }

    /// Where the `test(…)` around an offset starts. A stack trace gives a call the place of its last argument.
    pub fn call_around(&self, offset: u32) -> Option<u32> {
        let earlier = &self.calls[..self.calls.partition_point(|call| call.start <= offset as usize)];
        // A callback may call a regex's `test`.
        let around = earlier.iter().rev().take(NESTED_CALLS).find(|call| call.contains(&(offset as usize)));
        around.map(|call| call.start as u32)
    }

    /// The steps that are written inside the first `test(…)` that starts within `line`.
    pub fn steps_of_call(&self, line: Span) -> &[Step] {
        let next = self.calls.get(self.calls.partition_point(|call| call.start < line.start as usize));
        let Some(call) = next.filter(|call| call.start < line.end as usize) else { return &[] };
        let position = |offset| self.steps.partition_point(|step| step.range.start < offset);
        &self.steps[position(call.start)..position(call.end)]
    }

    fn close(&mut self, group: Group, bracket: &str, end: usize) {
        if group.is_call {
            self.calls.push(group.start..end);
        } else if bracket == "}" && group.values.iter().any(|(key, _)| *key == "request") {
            // A whole envelope inside a step has that key too.
            self.steps.truncate(self.steps.partition_point(|inner| inner.range.start < group.start));
            let values = group.values.into_iter().map(|(key, span)| (key.into(), span)).collect();
            self.steps.push(Step { range: group.start..end, values });
        }
    }
}

impl Step {
    /// Of a key's value. One that a spread brought in is shown at the request.
    pub fn span(&self, key: &str) -> Span {
        let find = |key: &str| self.values.iter().rfind(|(name, _)| **name == *key).map(|(_, span)| *span);
        find(key).or_else(|| find("request")).unwrap_or_default()
    }
}

impl<'a> Group<'a> {
    fn see(&mut self, word: &'a str, token: &Range<usize>, previous_end: usize) {
        match (&mut self.property, word) {
            (_, "," | "}") => {
                let Some((key, range, value)) = self.property.take() else { return };
                let start = if let Value::At(start) = value { start } else { range.start };
                // `request(…)` and `request.x = …` in a block are no properties.
                if key != "request" || value != Value::Unseen || range.end == previous_end {
                    self.values.push((key, (start..previous_end).into()));
                }
            }
            (None, _) => self.property = Some((word.trim_matches(['"', '\'']), token.clone(), Value::Unseen)),
            (Some((_, key, value)), ":") if key.end == previous_end => *value = Value::Next,
            (Some((_, _, value @ Value::Next)), _) => *value = Value::At(token.start),
            _ => {}
        }
    }
}

/// A word, a string, a regex or one other character.
pub fn next_token(text: &str, previous: &Range<usize>) -> Option<Range<usize>> {
    let mut rest = text[previous.end..].trim_start();
    while let Some((_, end)) = [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| rest.starts_with(start)) {
        rest = rest[2..].split_once(end)?.1.trim_start();
    }
    let follows_value = || text[previous.clone()].ends_with(|last| is_word(last) || ")]}\"'`".contains(last));
    let length = match rest.chars().next()? {
        quote @ ('"' | '\'' | '`') => quoted_length(rest, quote),
        '/' if !follows_value() || &text[previous.clone()] == "return" => quoted_length(rest, '/'),
        first if is_word(first) => rest.find(|next| !is_word(next)).unwrap_or(rest.len()),
        other => other.len_utf8(),
    };
    let start = text.len() - rest.len();
    Some(start..start + length)
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || "_$".contains(character)
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == quote || character == '\n' && quote != '`' {
            return at + 1;
        }
    }
    text.len()
}
