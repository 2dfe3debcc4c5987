//! The files of a skill's own folder, which travel inside the built skill.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::{Contents, TASK, packages, sandbox_path};
use crate::build::Project;
use crate::cache;

/// Lambda's limit on a function's files.
const MAX_BYTES: u64 = 250 << 20;
/// TypeScript comes before `main`, which would name what an earlier build made of it.
const BEFORE_MAIN: [&str; 7] =
    ["index.js", "index.mjs", "index.cjs", "index.ts", "index.mts", "src/index.ts", "src/index.mts"];
const AFTER_MAIN: [&str; 2] = ["src/index.js", "src/index.mjs"];

pub struct Sources {
    /// Its path in the sandbox.
    pub entry: String,
    root: PathBuf,
    files: Vec<PathBuf>,
    stamp: Vec<u8>,
}

impl Sources {
    pub fn list(project: &Project) -> Result<Self> {
        let root = &project.root;
        let entry = project.entry.clone().map_or_else(|| usual_entry(root), Ok)?;
        let (mut files, mut stamp, mut bytes) = (Vec::new(), Vec::new(), 0);
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        // What cannot be read here, such as a broken link, could not be deployed either.
        for file in walk.filter_entry(|found| entry.starts_with(found.path()) || travels(found, root)).flatten() {
            let metadata = fs::metadata(file.path())?;
            if metadata.is_file() {
                bytes += metadata.len();
                ensure!(
                    bytes <= MAX_BYTES,
                    "`{}` holds more than the {} MiB that Lambda takes\n\
                     hint: give the skill a folder of its own, with a `package.json`",
                    root.display(),
                    MAX_BYTES >> 20
                );
                stamp
                    .extend([super::path_bytes(file.path()), b"\0", cache::fingerprint(&metadata).as_bytes()].concat());
                files.push(file.into_path());
            }
        }
        let entry =
            entry.strip_prefix(root).with_context(|| format!("`{}` is outside the skill's folder", entry.display()))?;
        Ok(Self { entry: sandbox_path(TASK, entry), root: root.clone(), files, stamp })
    }

    /// Changes whenever a file does.
    pub fn stamp(&self) -> &[u8] {
        &self.stamp
    }

    pub fn read(&self) -> Result<Contents> {
        let read = |file: &PathBuf| {
            let content = fs::read(file).with_context(|| format!("cannot read `{}`", file.display()))?;
            Ok((sandbox_path(TASK, file.strip_prefix(&self.root)?), content))
        };
        self.files.iter().map(read).collect()
    }

    /// The line that a fault names at its start, as in `index.js:3:7: ...`, ready to follow it.
    pub fn excerpt(&self, fault: &str) -> String {
        let line = || {
            let mut parts = fault.splitn(3, ':');
            let (file, number) = (self.root.join(parts.next()?), parts.next()?.parse::<usize>().ok()?);
            let text = fs::read_to_string(self.files.iter().find(|known| **known == file)?).ok()?;
            let line = text.lines().nth(number.checked_sub(1)?)?;
            Some(format!("\n{number:>4} | {}", &line[..line.floor_char_boundary(200)]))
        };
        line().unwrap_or_default()
    }
}

/// Hidden files hold secrets (`.npmrc`, `.ask`, `.git`). Only `.env` and its kin are a skill's to read.
fn travels(found: &DirEntry, root: &Path) -> bool {
    let name = found.file_name().to_string_lossy();
    let is_hidden = name.starts_with('.') && !(name.starts_with(".env") && found.file_type().is_file());
    let is_built = name == "node_modules" || name.ends_with(".wasm") || name.ends_with(".zip");
    let stays_inside = || {
        let target = fs::canonicalize(found.path()).unwrap_or_default();
        let is_plain = |below: &Path| !below.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        target.strip_prefix(root).is_ok_and(|below| name.starts_with(".env") || is_plain(below))
    };
    !is_hidden && !is_built && (!found.path_is_symlink() || stays_inside())
}

fn usual_entry(root: &Path) -> Result<PathBuf> {
    let manifest = packages::manifest(root)?;
    let main = manifest["main"].as_str().into_iter().flat_map(|main| [main.to_owned(), format!("{main}.js")]);
    let names = BEFORE_MAIN.map(String::from).into_iter().chain(main).chain(AFTER_MAIN.map(String::from));
    let entry = names.map(|name| root.join(name)).find(|file| file.is_file()).with_context(|| {
        format!(
            "found no `index.js` in `{}`, and no `main` in its `package.json`\n\
             hint: name the entry file, or pass `--handler FILE.FUNCTION`",
            root.display()
        )
    })?;
    Ok(fs::canonicalize(entry)?)
}
