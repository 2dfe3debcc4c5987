//! Mocha files for alexa-skill-test-framework and ask-sdk-test.

use super::{Candidate, Format, Reading};
use crate::source::Mistake;

#[derive(Default)]
pub struct Mocha {}

impl Format for Mocha {
    fn read(&self, _file: &Candidate) -> Option<Result<Reading, Vec<Mistake>>> {
        None
    }
}
