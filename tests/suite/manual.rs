//! The README and `docs/`: their examples run, their links lead somewhere, and they leave no key or flag out.

mod examples;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use fancy_regex::Regex;
use serde_json::Value;

use crate::support::{Run, repo, sandbox};

struct Page {
    path: PathBuf,
    /// All but the fenced blocks.
    prose: String,
    blocks: Vec<Block>,
}

struct Block {
    line: usize,
    language: String,
    text: String,
}

impl Page {
    fn all() -> Vec<Self> {
        let files = ["", "docs"].into_iter().flat_map(|folder| fs::read_dir(repo(folder)).unwrap());
        let paths = files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()));
        paths.map(|path| Self::read(&path)).collect()
    }

    fn read(path: &Path) -> Self {
        let mut page = Self { path: path.to_owned(), prose: String::new(), blocks: Vec::new() };
        let mut open: Option<Block> = None;
        for (line, number) in fs::read_to_string(path).unwrap().lines().zip(1..) {
            match (line.trim_start().strip_prefix("```"), &mut open) {
                (Some(language), None) => {
                    open = Some(Block { line: number, language: language.into(), text: String::new() });
                }
                (Some(_), Some(_)) => page.blocks.extend(open.take()),
                (None, Some(block)) => block.text.extend([line, "\n"]),
                (None, None) => page.prose.extend([line, "\n"]),
            }
        }
        assert!(open.is_none(), "a block of {} is never closed", path.display());
        page
    }

    fn name(&self) -> &str {
        self.path.file_stem().unwrap().to_str().unwrap()
    }

    /// As GitHub makes them of the headings.
    fn anchors(&self) -> Vec<String> {
        let anchor = |heading: &String| {
            heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        };
        found(r"(?m)^#+ (.*)", &self.prose).iter().map(anchor).collect()
    }
}

/// The first group of each match.
fn found(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|groups| groups.unwrap()[1].to_owned()).collect()
}

/// Every word that the pages set as code.
fn words_in_code() -> BTreeSet<String> {
    let code = Page::all().into_iter().flat_map(|page| {
        found(r"`([^`]+)`", &page.prose).into_iter().chain(page.blocks.into_iter().map(|block| block.text))
    });
    found(r"([\w$-]+)", &Vec::from_iter(code).join("\n")).into_iter().collect()
}

fn printed_by(arguments: &[&str]) -> String {
    Run::of(sandbox().args(arguments)).exits(0, &[]).stdout.clone()
}

fn keys_of(schema: &Value) -> Vec<String> {
    let own = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys().cloned());
    let parts =
        schema.as_object().into_iter().flat_map(|map| map.values()).chain(schema.as_array().into_iter().flatten());
    own.chain(parts.flat_map(keys_of)).collect()
}

#[test]
fn every_relative_link_and_anchor_leads_somewhere() {
    let (mut broken, mut count) = (Vec::new(), 0);
    for page in Page::all() {
        for link in found(r"\]\((?!https?:)([^)]+)\)", &page.prose) {
            let (file, anchor) = link.split_once('#').map_or((&*link, None), |(file, anchor)| (file, Some(anchor)));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name("").join(file) };
            let has = |anchor: &str| Page::read(&target).anchors().iter().any(|known| known == anchor);
            if !target.exists() || !anchor.is_none_or(has) {
                broken.push(format!("{}: {link}", page.name()));
            }
            count += 1;
        }
    }
    assert!(broken.is_empty() && count > 50, "of {count} links, these are broken: {broken:#?}");
}

#[test]
fn every_key_of_a_case_file_is_mentioned() {
    let schema: Value = serde_json::from_str(&printed_by(&["schema"])).unwrap();
    let keys = BTreeSet::from_iter(keys_of(&schema));
    assert!(keys.contains("previousToken"), "{keys:?}");
    assert_eq!(Vec::from_iter(keys.difference(&words_in_code())), [""; 0]);

    let rows = found(r"(?m)^\| `(\w+)", &Page::read(&repo("docs/other-tools.md")).prose);
    let mut habits = keys_of(&schema["definitions"]["given"]["properties"]["habits"]);
    assert!(!habits.is_empty());
    habits.retain(|habit| !rows.contains(habit));
    assert_eq!(habits, [""; 0], "these habits have no row");
}

#[test]
fn every_command_has_examples_and_every_flag_is_mentioned() {
    let overview = printed_by(&["--help"]);
    let listed = &found(r"(?s)Commands:\n(.*?)\n\n", &overview)[0];
    let mut names = BTreeSet::from_iter(found(r"(?m)^  (?!help)(\w+)", listed));
    assert!(names.contains("completions"), "{overview}");
    for command in names.clone() {
        let help = printed_by(&[&command, "--help"]);
        let (options, examples) = help.split_once("Examples:").unwrap_or((&help, ""));
        let examples = found(&format!(r"(skill-sandbox {command}[^|\n]*)"), examples).join("\n");
        assert!(!examples.is_empty(), "`{command} --help` has no example");
        let flags = found(r"(?m)^ +(?:-\w, )?(--[\w-]+)", options);
        for flag in found(r" (--[\w-]+)", &examples) {
            assert!(flags.contains(&flag), "an example of `{command}` has the unknown `{flag}`");
        }
        names.extend(flags);
    }
    assert_eq!(Vec::from_iter(names.difference(&words_in_code())), [""; 0]);
}
