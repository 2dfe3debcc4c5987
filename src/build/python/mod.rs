//! Python skills.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Project, Workshop};

pub fn build(project: &Project, _workshop: &Workshop) -> Result<Vec<PathBuf>> {
    bail!("cannot build Python yet: `{}`", project.root.display())
}
