//! JavaScript and TypeScript skills, built and run by the real binary.

mod building;
mod cold_starts;
mod examples;
mod lambda;
mod parity;

use crate::support::{Folder, Run, repo};

/// Runs one case file against a skill of this repository.
fn run(skill: &str, cases: &str) -> Run {
    Folder::new(&[("cases.yaml", cases)]).test(repo(skill).to_str().unwrap(), &["cases.yaml"])
}

/// A handler that speaks the value of an expression.
fn speaking(expression: &str) -> String {
    format!(
        "async () => ({{ version: '1.0', response: {{ outputSpeech: {{ type: 'PlainText', text: {expression} }} }} }})"
    )
}
