//! JavaScript and TypeScript skills.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Project, Workshop};

pub fn build(project: &Project, _workshop: &Workshop) -> Result<Vec<PathBuf>> {
    bail!("cannot build JavaScript yet: `{}`", project.root.display())
}
