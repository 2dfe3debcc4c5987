//! From a skill's source to a component. Nothing here knows cases.

mod link;
mod node;
mod project;
mod python;
mod rust;
mod sources;
mod tool;

use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, include_dir};

pub use self::node::{Fault, to_commonjs};
pub use self::project::{Language, Project};
use crate::cache::Cache;

/// The WIT package that skills are written against.
pub const WIT: &str = include_str!("../../wit/skill.wit");
/// The glue that makes Node.js and Python skills run, which travels inside the binary.
pub static RUNTIME: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/runtime");

/// What every language's builder works with.
pub struct Workshop<'a> {
    pub cache: &'a Cache,
    /// Told of each step that takes seconds, such as `installing esbuild`.
    pub progress: &'a (dyn Fn(&str) + Sync),
}

/// Whether this is a file to load as it is, and not source.
pub fn is_component(path: &Path) -> bool {
    !path.is_dir() && Language::of_file(path).is_none()
}

/// Builds what has changed. The first part is the component and the others are archives of its files
/// (see `host::files`); joined in order they are one complete `.wasm`.
pub fn build(source: &Path, handler: Option<&str>, workshop: &Workshop) -> Result<Vec<PathBuf>> {
    let project = Project::find(source, handler)?;
    match project.language {
        Language::Rust => rust::build(&project, workshop),
        Language::JavaScript => node::build(&project, workshop),
        Language::Python => python::build(&project, workshop),
    }
}
