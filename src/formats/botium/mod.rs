//! Botium scripts.

use super::{Candidate, Format, Reading};
use crate::source::Mistake;

#[derive(Default)]
pub struct Botium {}

impl Format for Botium {
    fn read(&self, _file: &Candidate) -> Option<Result<Reading, Vec<Mistake>>> {
        None
    }
}
