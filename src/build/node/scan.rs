//! Guesses from its text which modules a skill loads.
//!
//! The guess decides what is made ready beforehand. The runtime's `require` alone decides what a name means.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use fancy_regex::Regex;

use super::{Contents, convert};

const CODE_EXTENSIONS: [&str; 7] = ["js", "cjs", "mjs", "ts", "cts", "mts", "tsx"];

static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:require[0-9]?(?:\.resolve)?\s*\(|import\s*\(?|from)\s*["'`]([^"'`$\s]+)["'`]"#));
static COMPUTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:require|import)\(\s*(?:[A-Za-z_$]|`[^`]*\$|["'][^"']*["']\s*\+)"#));

pub struct Reached {
    pub files: BTreeSet<String>,
    /// Those that a chain of literal names leads to.
    pub certain: BTreeSet<String>,
    pub has_computed_names: bool,
}

pub fn reach(entry: &str, contents: &Contents) -> Reached {
    let (mut certain, mut waiting, mut has_computed_names) = (BTreeSet::new(), vec![entry.to_owned()], false);
    while let Some(file) = waiting.pop() {
        if let Some(content) = contents.get(&file).filter(|_| certain.insert(file.clone())) {
            let text = String::from_utf8_lossy(content);
            let names = specifiers(&text);
            // `#name` goes through `package.json`, and may lead to any file.
            has_computed_names |= matches(&COMPUTED, &text) || names.iter().any(|name| name.starts_with('#'));
            waiting.extend(names.iter().filter_map(|name| own_file(name, &file, contents)));
        }
    }
    let mut files = certain.clone();
    if has_computed_names {
        files.extend(contents.keys().filter(|file| is_code(file) && !is_test_or_tool(file)).cloned());
    }
    Reached { files, certain, has_computed_names }
}

/// The names that each file asks for, without those that only TypeScript's types need.
pub fn imports(files: &BTreeSet<String>, contents: &Contents) -> BTreeMap<String, BTreeSet<String>> {
    let names = |file| specifiers(&String::from_utf8_lossy(convert::runnable(file, contents)));
    files.iter().map(|file| (file.clone(), names(file))).collect()
}

pub fn is_code(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(stem, extension)| CODE_EXTENSIONS.contains(&extension) && !stem.ends_with(".d"))
}

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

pub fn matches(pattern: &Regex, text: &str) -> bool {
    pattern.is_match(text).unwrap_or(false)
}

fn specifiers(text: &str) -> BTreeSet<String> {
    let is_comment = |at: usize| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(200))..at];
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
        line.starts_with("//") || line.starts_with("* ")
    };
    let names = LITERAL.captures_iter(text).flatten().filter_map(|found| found.get(1));
    names.filter(|name| !is_comment(name.start())).map(|name| name.as_str().to_owned()).collect()
}

fn own_file(specifier: &str, importer: &str, contents: &Contents) -> Option<String> {
    specifier.starts_with('.').then_some(())?;
    let mut parts: Vec<&str> = importer.split('/').collect();
    for part in ["..", specifier].iter().flat_map(|path| path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    let path = parts.join("/");
    let completed = ["", ".js", ".ts", ".tsx", "/index.js", "/index.ts"].map(|ending| format!("{path}{ending}"));
    let typescript = path.strip_suffix("js").map(|stem| format!("{stem}ts"));
    completed.into_iter().chain(typescript).find(|file| is_code(file) && contents.contains_key(file))
}

fn is_test_or_tool(file: &str) -> bool {
    let words = ["test", "tests", "__tests__", "__mocks__", "spec", "coverage"];
    file.split(['/', '.', '-']).any(|word| words.contains(&word)) || file.contains(".config.")
}
