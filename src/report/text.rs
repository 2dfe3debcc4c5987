//! Keeps text from a skill or a case as text.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use serde_json::Value;

use crate::secrets::HIDDEN;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();
/// Where an envelope can hold one.
pub const ACCESS_TOKENS: [&str; 3] =
    ["/session/user/accessToken", "/context/System/user/accessToken", "/context/System/person/accessToken"];

/// One line, with whatever could steer a terminal, XML or a CI log spelled out.
pub fn inert(text: &str) -> Cow<'_, str> {
    // Older GitHub Actions commands, and Azure's, work anywhere in a line.
    if !text.contains(is_unsafe) && !text.contains("##") {
        return text.into();
    }
    let spelled =
        |character: char| if is_unsafe(character) { character.escape_default().to_string() } else { character.into() };
    String::from_iter(text.chars().map(spelled)).replace("##[", "##\\[").replace("##vso[", "##vso\\[").into()
}

/// At most this many characters, with a mark where it was cut.
pub fn shortened(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((at, _)) => format!("{}…", &text[..at]).into(),
        None => text.into(),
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
