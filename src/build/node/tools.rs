//! The pinned build tools, and the runtime that they make. Both are installed once.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use blake3::Hash;
use include_dir::{Dir, File};
use walkdir::WalkDir;

use super::{Contents, install, promises, sandbox_path};
use crate::build::link::Program;
use crate::build::{RUNTIME, WIT, Workshop, tool};
use crate::cache;
use crate::host::{files, wasm};

/// Raise this when the Rust side of the build changes what it makes.
const RECIPE: &str = "2";

pub struct Tools {
    /// Differs whenever the runtime does.
    pub key: Hash,
    folder: PathBuf,
}

impl Tools {
    pub fn get(workshop: &Workshop) -> Result<Self> {
        let glue: Vec<&File> =
            ["node", "wit"].iter().filter_map(|name| RUNTIME.get_dir(name)).flat_map(files_in).collect();
        let release = [env!("CARGO_PKG_VERSION"), RECIPE, WIT].map(str::as_bytes);
        let key = cache::key(glue.iter().map(|file| file.contents()).chain(release));
        let folder = workshop.cache.folder("node-runtime", key, |folder| {
            make_runtime(folder, &glue, workshop).context("cannot install the tools that build JavaScript skills")
        })?;
        Ok(Self { key, folder })
    }

    pub fn runtime(&self) -> PathBuf {
        self.folder.join("runtime.wasm")
    }

    /// An archive of the runtime's own files.
    pub fn data(&self) -> PathBuf {
        self.folder.join("data.files")
    }

    pub fn esbuild(&self) -> Command {
        // With the one name that every system can run.
        Command::new(self.folder.join("esbuild.exe"))
    }
}

fn files_in<'a>(folder: &'a Dir<'a>) -> Vec<&'a File<'a>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}

fn make_runtime(folder: &Path, glue: &[&File], workshop: &Workshop) -> Result<()> {
    let work = folder.join("work");
    let glue = glue.iter().map(|file| (file.path().strip_prefix("node").unwrap_or(file.path()), file.contents()));
    for (path, content) in glue.chain([(Path::new("wit/deps/skill.wit"), WIT.as_bytes())]) {
        let path = work.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&work))?;
        fs::write(path, content)?;
    }
    (workshop.progress)("installing componentize-qjs, esbuild and the polyfills with npm");
    install::npm(&work, "ci")?;
    (workshop.progress)("building the JavaScript runtime");
    tool::run(Command::new("node").arg("install.js").env_remove("NODE_OPTIONS").current_dir(&work))?;

    // componentize-qjs wraps the engine in a component that only fills one import, which the host can do for less.
    let wrapped = fs::read(work.join("engine.wasm"))?;
    let mut engine = Program::read(wasm::first_section(&wrapped, wasm::COMPONENT).context("the engine is missing")?)?;
    promises::expose(&mut engine)?;
    fs::write(folder.join("runtime.wasm"), engine.link()?)?;

    let (data, mut contents) = (work.join("data"), Contents::new());
    for file in WalkDir::new(&data).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        contents.insert(sandbox_path("/.sandbox/data", file.path().strip_prefix(&data)?), fs::read(file.path())?);
    }
    fs::write(folder.join("data.files"), files::pack(&contents)?)?;
    fs::rename(work.join("esbuild.exe"), folder.join("esbuild.exe"))?;
    Ok(fs::remove_dir_all(work)?)
}
