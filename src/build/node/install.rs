//! Installs into the cache the packages that a skill needs and does not have.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::build::{Workshop, tool};
use crate::cache;

/// The last release of version 2.
const AWS_SDK_V2: &str = "2.1693.0";

/// A folder whose `node_modules` holds the dependencies that the skill's `package.json` declares.
pub fn declared(root: &Path, manifest: &Value, workshop: &Workshop) -> Result<PathBuf> {
    let kept = ["dependencies", "devDependencies", "optionalDependencies", "overrides"];
    let mut manifest: Map<String, Value> =
        kept.iter().filter_map(|&field| Some((field.to_owned(), manifest.get(field)?.clone()))).collect();
    for range in manifest.values_mut().filter_map(Value::as_object_mut).flat_map(Map::values_mut) {
        if let Some(folder) = range.as_str().and_then(|range| range.strip_prefix("file:")) {
            *range = format!("file:{}", root.join(folder).display()).into();
        }
    }
    let lock = fs::read(root.join("package-lock.json")).ok();
    install(&manifest.into(), lock, "the skill's dependencies", workshop)
}

/// A folder whose `node_modules` holds these parts of the AWS SDK.
pub fn provided(names: &BTreeSet<String>, workshop: &Workshop) -> Result<PathBuf> {
    let ranges = names.iter().map(|name| (name.clone(), json!(if name == "aws-sdk" { AWS_SDK_V2 } else { "3" })));
    install(&json!({ "dependencies": Map::from_iter(ranges) }), None, "the AWS SDK, which Lambda provides,", workshop)
}

/// No package's install script runs, since that would be outside the sandbox.
pub fn npm(folder: &Path, action: &str) -> Result<()> {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args([action, "--ignore-scripts", "--omit=dev", "--include=optional", "--no-audit", "--no-fund"]);
    tool::run(npm.args(["--no-update-notifier", "--prefer-offline"]).current_dir(folder)).map(drop)
}

fn install(manifest: &Value, lock: Option<Vec<u8>>, what: &str, workshop: &Workshop) -> Result<PathBuf> {
    let manifest = manifest.to_string();
    let key = cache::key([manifest.as_bytes(), lock.as_deref().unwrap_or_default()]);
    let folder = workshop.cache.folder("node-packages", key, |folder| {
        (workshop.progress)(&format!("installing {what} with npm"));
        fs::write(folder.join("package.json"), &manifest)?;
        if let Some(lock) = &lock {
            fs::write(folder.join("package-lock.json"), lock)?;
        }
        npm(folder, "install")
    });
    folder.with_context(|| format!("cannot install {}", what.trim_end_matches(',')))
}
