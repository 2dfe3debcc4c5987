//! JavaScript and TypeScript skills, built and run by the real binary.

mod building;
mod examples;
mod lambda;
mod parity;

use crate::support::{Folder, Run, repo};

/// Runs one case file against a skill of this repository.
fn run(skill: &str, cases: &str) -> Run {
    Folder::new(&[("cases.yaml", cases)]).test(repo(skill).to_str().unwrap(), &["cases.yaml"])
}
