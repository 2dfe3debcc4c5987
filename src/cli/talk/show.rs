//! A turn as text for a terminal.

use std::fmt::Write;
use std::io::{self, IsTerminal};

use serde_json::Value;

use super::Taken;
use crate::alexa::speech::Speech;
use crate::case::Given;
use crate::report::diagnostic::Severity;
use crate::report::failure;
use crate::report::text::{inert, is_unsafe};
use crate::secrets;

/// The mock calls, the log and any stack, and then every error and warning.
pub fn notes(taken: &Taken, given: &Given) -> String {
    let mut notes = failure::details(&taken.record);
    for (severity, found) in
        [(Severity::Error, &taken.findings.mismatches), (Severity::Warning, &taken.findings.warnings)]
    {
        found.iter().for_each(|mismatch| notes += &failure::mismatch(severity, taken.number, mismatch));
    }
    secrets::hide(notes, given)
}

/// The words, or the markup where it has none, as with a lone audio clip.
pub fn heard(speech: &Speech) -> String {
    inert(if speech.words.is_empty() { speech.markup() } else { &speech.words }).into_owned()
}

/// For standard output: indented on a terminal, and one line anywhere else.
pub fn json(value: &Value, given: &Given) -> String {
    inert_json(if io::stdout().is_terminal() { format!("{value:#}") } else { value.to_string() }, given)
}

/// The same JSON, with escapes for whatever could steer a terminal or a CI log.
pub fn inert_json(json: String, given: &Given) -> String {
    let mut escaped = String::with_capacity(json.len() + 1);
    // Only a string can hold these characters, and serde has escaped the line breaks in strings.
    for character in secrets::hide(json, given).chars() {
        if is_unsafe(character) && character != '\n' || character == '#' && escaped.ends_with('#') {
            let _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped + "\n"
}
