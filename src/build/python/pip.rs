//! Installs packages into the cache, with the machine's Python.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use blake3::Hash;

use crate::build::{Workshop, tool};
use crate::cache;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const INCLUDING_OPTIONS: [&str; 4] = ["--requirement", "--constraint", "-r", "-c"];

/// A folder that holds these pinned packages.
pub fn install_pinned(what: &str, pins: &[&str], workshop: &Workshop) -> Result<PathBuf> {
    install(what, cache::key(pins), pins, workshop)
}

/// A folder that holds what a `requirements.txt` asks for. `None` if it asks for nothing.
pub fn install_requirements(file: &Path, workshop: &Workshop) -> Result<Option<PathBuf>> {
    let mut files = BTreeMap::new();
    read_requirements(file, &mut files)?;
    let lines = files.values().flat_map(|text| text.lines()).map(str::trim);
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let arguments = [OsStr::new("--requirement"), file.as_os_str()];
    (!lines.is_empty())
        .then(|| install("the skill's requirements", cache::key(lines), &arguments, workshop))
        .transpose()
}

pub fn python() -> Command {
    let mut python = Command::new(PYTHON);
    python.env("PYTHONDONTWRITEBYTECODE", "1");
    python
}

fn install(what: &str, key: Hash, arguments: &[impl AsRef<OsStr>], workshop: &Workshop) -> Result<PathBuf> {
    workshop.cache.folder("pip", key, |folder| {
        (workshop.progress)(&format!("installing {what}"));
        let mut pip = python();
        pip.args(["-m", "pip", "install", "--quiet", "--no-compile", "--no-input", "--disable-pip-version-check"]);
        // These two settings are common, and neither goes with `--target`.
        pip.env("PIP_USER", "false").env("PIP_REQUIRE_VIRTUALENV", "false");
        // In the skill's folder, its modules would hide Python's own from pip.
        pip.arg("--target").arg(folder).args(arguments).current_dir(folder);
        tool::run(&mut pip).map(drop).with_context(|| format!("cannot install {what}"))
    })
}

/// The file, and the files that it includes.
fn read_requirements(file: &Path, files: &mut BTreeMap<PathBuf, String>) -> Result<()> {
    let context = || format!("cannot read `{}`", file.display());
    let file = file.canonicalize().with_context(context)?;
    if files.contains_key(&file) {
        return Ok(());
    }
    // PowerShell's `pip freeze >` writes UTF-16, which pip reads. Here the text only serves as a key.
    let text = String::from_utf8_lossy(&fs::read(&file).with_context(context)?).into_owned();
    files.insert(file.clone(), text.clone());
    for line in text.lines() {
        let included = INCLUDING_OPTIONS.iter().find_map(|option| line.trim_start().strip_prefix(option));
        let name = included.and_then(|rest| rest.trim_start_matches('=').split_whitespace().next());
        if let Some(name) = name.filter(|name| !name.contains("://")) {
            read_requirements(&file.with_file_name(name), files)?;
        }
    }
    Ok(())
}
