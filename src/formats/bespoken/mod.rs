//! Bespoken's unit tests.

use super::{Candidate, Format, Reading};
use crate::source::Mistake;

#[derive(Default)]
pub struct Bespoken {}

impl Format for Bespoken {
    fn read(&self, _file: &Candidate) -> Option<Result<Reading, Vec<Mistake>>> {
        None
    }
}
