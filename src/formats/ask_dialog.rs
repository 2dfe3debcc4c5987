//! The replay files of `ask dialog`.

use super::{Candidate, Format, Reading};
use crate::source::Mistake;

#[derive(Default)]
pub struct AskDialog {}

impl Format for AskDialog {
    fn read(&self, _file: &Candidate) -> Option<Result<Reading, Vec<Mistake>>> {
        None
    }
}
