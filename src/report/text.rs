//! Keeps text from a skill or a case as text, and keeps its secrets. All that is printed comes through here.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use serde_json::Value;

use crate::secrets::{self, HIDDEN};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();
/// Where an envelope can hold one.
pub const ACCESS_TOKENS: [&str; 3] =
    ["/session/user/accessToken", "/context/System/user/accessToken", "/context/System/person/accessToken"];

/// One line, with secrets hidden, and with whatever could steer a terminal, XML or a CI log spelled out.
pub fn inert(text: &str) -> Cow<'_, str> {
    let text = secrets::hide(text);
    if !text.contains(is_unsafe) && !text.contains("##") {
        return text;
    }
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) {
            spelled.extend(character.escape_default());
            continue;
        }
        // `##[`, `##vso[` and `##teamcity[` start a command anywhere in a line.
        if character == '[' && spelled.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).ends_with("##") {
            spelled.push('\\');
        }
        spelled.push(character);
    }
    spelled.into()
}

/// The same JSON, with secrets hidden, and with escapes for whatever could steer a terminal or a CI log.
pub fn inert_json(json: String) -> String {
    let json = secrets::hide_in_json(json);
    let is_steering = |character| is_unsafe(character) && !matches!(character, '\n' | '\r');
    if !json.contains(is_steering) && !json.contains("##") {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    // Only a string can hold these characters, and serde has escaped the line breaks in strings.
    for character in json.chars() {
        if is_steering(character) || character == '#' && escaped.ends_with('#') {
            let _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// At most this many characters, with a mark where it was cut. Secrets are hidden first, while they are whole.
pub fn shortened(text: &str, characters: usize) -> Cow<'_, str> {
    let text = secrets::hide(text);
    match text.char_indices().nth(characters) {
        Some((at, _)) => format!("{}…", &text[..at]).into(),
        None => text,
    }
}

/// An envelope without access tokens, however short they are and however they got there.
pub fn envelope_without_secrets(mut envelope: Value) -> Value {
    for path in ACCESS_TOKENS {
        envelope.pointer_mut(path).into_iter().for_each(|token| *token = HIDDEN.into());
    }
    envelope
}

/// Control characters, line separators, overrides of the writing direction, and the two that XML forbids.
pub fn is_unsafe(character: char) -> bool {
    character.is_control() && character != '\t'
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}
