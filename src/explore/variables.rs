//! The environment variables that a skill's code names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use fancy_regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::logs::pattern;
use crate::build::Language;

/// What Alexa-hosted sets, with a value for each.
const HOSTED: [(&str, &str); 4] = [
    ("DYNAMODB_PERSISTENCE_TABLE_NAME", "skill-table"),
    ("DYNAMODB_PERSISTENCE_REGION", "us-east-1"),
    ("S3_PERSISTENCE_BUCKET", "skill-bucket"),
    ("S3_PERSISTENCE_REGION", "us-east-1"),
];
const FOREIGN_FOLDERS: [&str; 6] = ["node_modules", "site-packages", "target", "venv", "test", "tests"];

static READ: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:process\.env\.|(?:process\.env\[|environ\[|environ\.get\(|getenv\(|env::var\()["'])([A-Z][A-Z0-9_]+)"#,
    )
});
static NAMES_STORE: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(?!CREATE_|USE_|ENABLE_|SKIP_)(?:.*_)?(?:TABLE|BUCKET)(?:_?NAME)?$"));

/// `code` is a folder of source, or a component. A component holds libraries too, so only Alexa-hosted's count there.
pub fn named_in(code: &Path) -> BTreeSet<String> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && !FOREIGN_FOLDERS.contains(&&*name)
    };
    let mut names = BTreeSet::new();
    for entry in WalkDir::new(code).into_iter().filter_entry(is_own).flatten() {
        let is_source = Language::of_file(entry.path()).is_some();
        let Some(Ok(bytes)) = (is_source || entry.depth() == 0).then(|| fs::read(entry.path())) else { continue };
        let text = String::from_utf8_lossy(&bytes);
        names.extend(HOSTED.iter().map(|(name, _)| *name).filter(|name| text.contains(name)).map(String::from));
        if is_source {
            names.extend(READ.captures_iter(&*text).flatten().map(|captures| captures[1].to_owned()));
        }
    }
    names
}

/// Values for those that can only be the name or the region of a table or a bucket.
pub fn assumed_values(names: &BTreeSet<String>) -> BTreeMap<String, String> {
    let value = |name: &str| match HOSTED.iter().find(|(hosted, _)| *hosted == name) {
        Some((_, value)) => Some((*value).to_owned()),
        None => NAMES_STORE.is_match(name).unwrap_or(false).then(|| name.to_lowercase().replace('_', "-")),
    };
    names.iter().filter_map(|name| Some((name.clone(), value(name)?))).collect()
}
