//! JavaScript and TypeScript skills.
//!
//! There are three snapshots of one QuickJS engine, each taken on top of the last: the runtime, the skill's libraries
//! with their top levels run, and the skill's own files, compiled but not run.

mod convert;
mod install;
mod libraries;
mod memo;
mod packages;
mod promises;
mod scan;
mod sources;
mod tools;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::json;

pub use self::convert::{Fault, to_commonjs};
use self::libraries::Wanted;
use self::memo::{Made, Memo};
use self::sources::Sources;
use self::tools::Tools;
use super::{Project, Workshop};
use crate::cache;
use crate::host::files;
use crate::host::snapshot::Workbench;

/// Where Lambda puts a function's files.
const TASK: &str = "/var/task";
/// Of CPU time, for loading or compiling.
const PREPARATION_TIME: Duration = Duration::from_secs(300);
/// A top level that takes longer is left to the cases, which have limits of their own.
const TRIAL_TIME: Duration = Duration::from_secs(1);

/// Files by their paths in the sandbox.
type Contents = BTreeMap<String, Vec<u8>>;

pub fn build(project: &Project, workshop: &Workshop) -> Result<Vec<PathBuf>> {
    let tools = Tools::get(workshop)?;
    let sources = Sources::list(project)?;
    let name = [sources.entry.as_str(), project.export.as_deref().unwrap_or_default()].map(str::as_bytes);
    let key = cache::key([tools.key.as_bytes(), path_bytes(&project.root)].into_iter().chain(name));
    let made =
        Memo::open(workshop.cache, key)?.recall_or(sources.stamp(), || make(project, &sources, &tools, workshop))?;
    let mut parts = made.paths;
    parts.insert(1, tools.data());
    Ok(parts)
}

fn make(project: &Project, sources: &Sources, tools: &Tools, workshop: &Workshop) -> Result<Made> {
    let mut contents = sources.read()?;
    let reached = scan::reach(&sources.entry, &contents);
    let faults = convert::convert(&reached.files, &mut contents, Some(&project.root), tools)?;
    // A file that only a computed name could reach may be no part of the skill.
    if let Some(fault) = faults.iter().find(|fault| reached.certain.contains(&fault.file)) {
        bail!("{fault}{}", sources.excerpt(&fault.to_string()));
    }
    let imports = scan::imports(&reached.files, &contents);
    let wanted = Wanted::find(&project.root, &imports, &contents, reached.has_computed_names, workshop)?;
    let libraries = libraries::snapshot(&wanted, tools, workshop)?;
    let [base, packages] = &libraries.paths[..] else { bail!("the libraries' snapshot has other parts than expected") };

    let archive = files::pack(&contents)?;
    let archive_key = blake3::hash(&archive);
    let own = workshop.cache.file(memo::KIND, archive_key, || Ok(archive))?;
    let step =
        json!({ "step": "skill", "entry": sources.entry, "handlerName": project.export, "files": imports }).to_string();
    let key = cache::key([libraries.keys[0].as_bytes(), &archive_key.as_bytes()[..], step.as_bytes()]);
    let component = workshop.cache.file(memo::KIND, key, || {
        let mut bench = Workbench::open(&[base.clone(), tools.data(), packages.clone(), own.clone()], workshop.cache)?;
        prepare(&mut bench, &step).context("cannot compile the skill")?;
        let snapshot = bench.snapshot()?;
        match bench.prepare(&json!({ "step": "trial" }).to_string(), TRIAL_TIME) {
            Ok(Err(fault)) => bail!("{fault}{}", sources.excerpt(&fault)),
            // Whatever else went wrong may be down to the trial's empty environment.
            _ => Ok(snapshot),
        }
    })?;
    let mut watched = libraries.watched;
    watched.extend(project.root.ancestors().map(|folder| folder.join("node_modules")));
    Ok(Made { keys: vec![key, libraries.keys[1], archive_key], paths: vec![component, packages.clone(), own], watched })
}

fn prepare(bench: &mut Workbench, step: &str) -> Result<String> {
    bench.prepare(step, PREPARATION_TIME)?.map_err(|message| anyhow!(message))
}

fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

/// The path in the sandbox of a file below a folder.
fn sandbox_path(folder: &str, below: &Path) -> String {
    below.iter().fold(folder.to_owned(), |path, part| format!("{path}/{}", part.to_string_lossy()))
}
