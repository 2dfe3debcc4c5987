//! alexa-tester's trees.

use super::{Candidate, Format, Reading};
use crate::source::Mistake;

#[derive(Default)]
pub struct AlexaTester {}

impl Format for AlexaTester {
    fn read(&self, _file: &Candidate) -> Option<Result<Reading, Vec<Mistake>>> {
        None
    }
}
