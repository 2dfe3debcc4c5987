//! Rust skills, which cargo builds.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::{Project, Workshop, tool};
use crate::cache;

/// One line of cargo's JSON output.
#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

pub fn build(project: &Project, workshop: &Workshop) -> Result<Vec<PathBuf>> {
    let manifest = project.root.join("Cargo.toml");

    // The members of a workspace share their built dependencies.
    let workspace =
        project.root.ancestors().find(|folder| folder.join("Cargo.lock").is_file()).unwrap_or(&project.root);
    // In the cache, since nothing is written into the user's project. cargo itself finds what has changed.
    let target = workshop.cache.folder("cargo", cache::key([workspace.as_os_str().as_encoded_bytes()]), |_| {
        (workshop.progress)("compiling the skill with cargo");
        Ok(())
    })?;
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--target", "wasm32-wasip2", "--message-format", "json-render-diagnostics"]);
    let output = tool::run(cargo.arg("--target-dir").arg(target).current_dir(&project.root))?;
    let artifacts =
        output.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Artifact>(line).ok());
    let components: Vec<PathBuf> = artifacts
        .filter(|artifact| artifact.manifest_path.canonicalize().is_ok_and(|path| path.starts_with(&project.root)))
        .flat_map(|artifact| artifact.filenames)
        .filter(|file| file.extension().is_some_and(|extension| extension == "wasm"))
        .collect();
    match components.len() {
        1 => Ok(components),
        0 => bail!("cargo built no component\nhint: add `[lib] crate-type = [\"cdylib\"]` to `{}`", manifest.display()),
        _ => bail!(
            "cargo built {} components\nhint: name the one package's folder, or one `.wasm` file",
            components.len()
        ),
    }
}
