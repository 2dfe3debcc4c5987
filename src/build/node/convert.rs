//! Turns TypeScript and ES modules into CommonJS with esbuild, a file at a time, so that each keeps its name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;
use std::{fmt, fs};

use anyhow::Result;
use fancy_regex::Regex;
use serde_json::{Value, json};

use super::scan::{matches, pattern};
use super::tools::Tools;
use super::{Contents, TASK};
use crate::build::{Workshop, tool};

/// The runtime looks in these folders for what a file became, and for its source map.
const CODE: &str = "/.sandbox/code";
const MAPS: &str = "/.sandbox/maps";
/// Ends a file that awaits at its top level.
const AWAITS: &str = "// awaits\n";
/// esbuild refuses a top-level `await` in CommonJS. This has its length and its precedence, and is never written by hand.
const AWAIT_STAND_IN: &str = "~~~~~";
/// So that a command line stays within every system's limit.
const FILES_PER_RUN: usize = 1500;
const OPTIONS: [&str; 10] = [
    "--format=cjs",
    "--outdir=out",
    "--sourcemap=external",
    "--sources-content=false",
    "--target=es2024",
    "--supported:dynamic-import=false",
    "--define:import.meta=__importMeta",
    "--log-level=error",
    "--log-limit=0",
    "--color=false",
];

static MODULE_SYNTAX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(?:^|;)[ \t]*(?:import|export)(?: +[A-Za-z_$]| *["'{*])"#));
static DYNAMIC_IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[^*/\n]*[ (=]import\("));
static FAULT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[ERROR\] (.*)\n\n +([0-9]+)\.[a-z]+:([0-9]+):([0-9]+):\n"));

/// A syntax error.
pub struct Fault {
    pub file: String,
    pub line: usize,
    /// In bytes, from 0.
    pub column: usize,
    pub message: String,
}

struct Job {
    file: String,
    text: String,
    is_module: bool,
    awaits: bool,
}

/// What the runtime will run for this file.
pub fn runnable<'a>(file: &str, contents: &'a Contents) -> &'a [u8] {
    contents.get(&format!("{CODE}{file}")).or(contents.get(file)).map_or(&[], Vec::as_slice)
}

/// One file that is no part of a skill, such as a test: its code, and the `mappings` of its source map.
pub fn to_commonjs(name: &str, text: &str, workshop: &Workshop) -> Result<Result<(String, String), Fault>> {
    let mut contents = Contents::from([(name.to_owned(), text.into())]);
    let faults = convert(&[name.to_owned()].into(), &mut contents, None, &Tools::get(workshop)?)?;
    let map = contents.get(&format!("{MAPS}{name}")).map(|map| serde_json::from_slice::<Value>(map)).transpose()?;
    let mappings = map.as_ref().and_then(|map| map["mappings"].as_str()).unwrap_or_default().to_owned();
    let code = String::from_utf8_lossy(runnable(name, &contents)).into_owned();
    Ok(faults.into_iter().next().map_or(Ok((code, mappings)), Err))
}

pub fn has_dynamic_import(content: &[u8]) -> bool {
    matches(&DYNAMIC_IMPORT, &String::from_utf8_lossy(content))
}

/// Adds to `contents` what those of `files` that are not CommonJS become. `project` may hold a `tsconfig.json`.
pub fn convert(
    files: &BTreeSet<String>,
    contents: &mut Contents,
    project: Option<&Path>,
    tools: &Tools,
) -> Result<Vec<Fault>> {
    let mut jobs = files.iter().filter_map(|file| Job::for_file(file, contents.get(file)?)).collect::<Vec<_>>();
    let mut faults = Vec::new();
    while !jobs.is_empty() {
        let batch = jobs.split_off(jobs.len().saturating_sub(FILES_PER_RUN));
        faults.extend(run(batch.into_iter().enumerate().collect(), contents, project, tools)?);
    }
    Ok(faults)
}

fn run(
    mut jobs: BTreeMap<usize, Job>,
    contents: &mut Contents,
    project: Option<&Path>,
    tools: &Tools,
) -> Result<Vec<Fault>> {
    // On copies, which no `package.json` governs: the runtime applies Node's rules for default imports itself.
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("package.json"), "{}")?;
    let settings = project.map(|root| root.join("tsconfig.json")).filter(|file| file.is_file());
    fs::write(
        folder.join("tsconfig.json"),
        settings.map_or(json!({}), |file| json!({ "extends": file.to_str() })).to_string(),
    )?;
    let mut faults = Vec::new();
    // One faulty file stops them all, so the others go again.
    while !jobs.is_empty() {
        let mut esbuild = tools.esbuild();
        for (number, job) in &jobs {
            let name = format!("{number}.{}", job.extension());
            fs::write(folder.join(&name), &job.text)?;
            esbuild.arg(name);
        }
        let Err(error) = tool::run(esbuild.args(OPTIONS).current_dir(folder)) else { break };
        let printed = error.to_string();
        let mut found = FAULT.captures_iter(printed.as_str()).flatten().peekable();
        found.peek().ok_or(error)?;
        for parts in found {
            let (number, line, column) = (parts[2].parse()?, parts[3].parse()?, parts[4].parse()?);
            let Some(job) = jobs.get_mut(&number) else { continue };
            if !(parts[1].starts_with("Top-level await") && job.hide_await(line, column)) {
                faults.push(Fault { file: job.file.clone(), line, column, message: parts[1].to_owned() });
                jobs.remove(&number);
            }
        }
    }
    for (number, job) in jobs {
        let code = fs::read_to_string(folder.join(format!("out/{number}.js")))?;
        let map: Value = serde_json::from_slice(&fs::read(folder.join(format!("out/{number}.js.map")))?)?;
        let map = json!({ "version": 3, "sources": [""], "names": map["names"], "mappings": map["mappings"] });
        contents.insert(format!("{MAPS}{}", job.file), map.to_string().into_bytes());
        contents.insert(format!("{CODE}{}", job.file), job.finish(&code).into_bytes());
    }
    Ok(faults)
}

impl Job {
    fn for_file(file: &str, content: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(content);
        let is_module = file.ends_with(".mjs") || matches(&MODULE_SYNTAX, &text);
        let is_needed = is_module || !file.ends_with("js") || has_dynamic_import(content);
        is_needed.then(|| Self { file: file.to_owned(), text: text.into_owned(), is_module, awaits: false })
    }

    fn extension(&self) -> &'static str {
        ["tsx", "ts"].into_iter().find(|extension| self.file.ends_with(extension)).unwrap_or("js")
    }

    fn hide_await(&mut self, line: usize, column: usize) -> bool {
        let start = self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum::<usize>() + column;
        let keyword = start..start + AWAIT_STAND_IN.len();
        let found = self.text.get(keyword.clone()) == Some("await") && !self.text[..start].trim_end().ends_with("for");
        if found {
            self.text.replace_range(keyword, AWAIT_STAND_IN);
            self.awaits = true;
        }
        found
    }

    fn finish(&self, code: &str) -> String {
        let strict = if self.is_module { "'use strict';" } else { "" };
        if self.awaits {
            format!("{strict}{}{AWAITS}", code.replace(AWAIT_STAND_IN, "await "))
        } else {
            format!("{strict}{code}")
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message } = self;
        let file = file.strip_prefix(TASK).unwrap_or(file).trim_start_matches('/');
        write!(formatter, "{file}:{line}:{}: SyntaxError: {message}", column + 1)
    }
}
