//! Everything that a run prints or writes. Nothing here knows wasmtime.

pub mod annotation;
pub mod diagnostic;
pub mod failure;
mod html;
mod json;
mod junit;
mod snapshots;
mod terminal;
pub mod text;

use std::io;

pub use self::html::HtmlReport;
pub use self::json::{JsonReport, case_json};
pub use self::junit::JunitReport;
pub use self::snapshots::SnapshotWriter;
pub use self::terminal::Terminal;
use crate::run::Event;

pub trait Reporter: Send {
    fn report(&mut self, event: &Event) -> io::Result<()>;
}

/// Names the file in an error about it.
fn cannot_write(path: &std::path::Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write `{}`: {error}", path.display()))
}
