//! A turn as text for a terminal.

use std::io::{self, IsTerminal};

use serde_json::Value;

use super::Taken;
use crate::alexa::speech::Speech;
use crate::report::diagnostic::Severity;
use crate::report::failure;
use crate::report::text::{inert, inert_json};
use crate::secrets;

/// The mock calls, the log and any stack, and then every error and warning.
pub fn notes(taken: &Taken) -> String {
    let mut notes = failure::details(&taken.record);
    for (severity, found) in
        [(Severity::Error, &taken.findings.mismatches), (Severity::Warning, &taken.findings.warnings)]
    {
        found.iter().for_each(|mismatch| notes += &failure::mismatch(severity, taken.number, mismatch));
    }
    notes
}

/// The words, or the markup where it has none, as with a lone audio clip.
pub fn heard(speech: &Speech) -> String {
    inert(if speech.words.is_empty() { speech.markup() } else { &speech.words }).into_owned()
}

/// For standard output: indented on a terminal, and one line anywhere else.
pub fn json(value: &Value) -> String {
    let mut value = value.clone();
    secrets::hide_in_value(&mut value);
    inert_json(if io::stdout().is_terminal() { format!("{value:#}") } else { value.to_string() }) + "\n"
}
