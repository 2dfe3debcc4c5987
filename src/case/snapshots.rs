//! The file beside a case file that holds what its `snapshot: true` turns gave.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Case;
use crate::document::shape::{Key, Shape, key};
use crate::document::{self, Reader};
use crate::secrets;
use crate::source::{Mistake, Source};

pub const SUFFIX: &str = ".snap.yaml";
const VERSION: u64 = 1;
const KEYS: &[Key] = &[key("version", Shape::Count, ""), key("snapshots", Shape::Any, "")];

#[derive(Clone, Debug, Default)]
pub struct Snapshots {
    /// By [`Snapshots::key`], then by [`Snapshots::turn_key`]. `None` when there is no file.
    pub stored: Option<Arc<Map<String, Value>>>,
    /// Whatever the skill gives is taken as right.
    pub is_updating: bool,
}

impl Snapshots {
    /// `quiz.yaml` keeps its snapshots in `quiz.snap.yaml`, and `quiz.json` in `quiz.json.snap.yaml`.
    pub fn path(case_file: &Path) -> PathBuf {
        let name = case_file.file_name().unwrap_or_default().to_string_lossy();
        case_file.with_file_name(format!("{}{SUFFIX}", name.strip_suffix(".yaml").unwrap_or(&name)))
    }

    pub fn load(case_file: &Path, is_updating: bool) -> Result<Self, Vec<Mistake>> {
        let path = Self::path(case_file);
        if !path.exists() {
            return Ok(Self { stored: None, is_updating });
        }
        let source = Source::read(&path).map_err(|mistake| vec![mistake])?;
        let (root, mut reader) = (document::parse(&source)?, Reader::new(&source));
        match root.get("version").filter(|version| version.to_value() != VERSION) {
            Some(version) => reader.error_with_hint(
                version,
                "this release cannot read snapshots of that version",
                "upgrade skill-sandbox",
            ),
            None => drop(reader.fields(&root, "a snapshot file", &[KEYS])),
        }
        KEYS.iter().for_each(|key| reader.require(&root, "a snapshot file", key.name));
        let stored = root.get("snapshots").map(|snapshots| Arc::new(reader.object(snapshots)));
        if reader.mistakes.is_empty() { Ok(Self { stored, is_updating }) } else { Err(reader.mistakes) }
    }

    /// An example's columns can put a secret into a case's name. A hash then keeps such cases apart.
    pub fn key(case: &Case) -> String {
        let name = if secrets::is_in(&case.name) {
            secrets::of_conversation(&case.given, []).hide(&case.name)
        } else {
            case.name.as_str().into()
        };
        if name == case.name {
            return Self::plain_key(case);
        }
        format!("{name} #{} [{}]", &blake3::hash(case.name.as_bytes()).to_hex()[..6], case.locale)
    }

    /// The key with nothing hidden, which older files have.
    pub fn plain_key(case: &Case) -> String {
        format!("{} [{}]", case.name, case.locale)
    }

    /// The stored snapshots of a case's turns.
    pub fn of(&self, case: &Case) -> Option<&Value> {
        let stored = self.stored.as_ref()?;
        stored.get(&Self::key(case)).or_else(|| stored.get(&Self::plain_key(case)))
    }

    /// The case's name, from its key.
    pub fn name_in(key: &str) -> &str {
        key.rsplit_once(" [").map_or(key, |(name, _)| name)
    }

    pub fn turn_key(number: usize) -> String {
        format!("turn {number}")
    }

    pub fn file_text(snapshots: Map<String, Value>) -> String {
        let content = json!({ "version": VERSION, "snapshots": snapshots });
        format!("# Written by `skill-sandbox test --update-snapshots`.\n{}", Self::text(&content))
    }

    pub fn text(snapshot: &Value) -> String {
        serde_saphyr::to_string(snapshot).expect("JSON can always be written as YAML")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_reads_back_as_it_was_written(
            text in "([ \n\r\t#:'\"<>|&*!%@`~\\\\{}\\[\\],.+=?-]|<<|[019exo_]|null|true|no|---|[\u{0}\u{7f}\u{85}\u{a0}\u{2028}\u{feff}é😀]|long words to fold the line ){0,9}",
        ) {
            let written = json!({ "value": text, "list": [text, 1.5e300, -7], "map": { &text: {} } });
            let source = Source::new("a.yaml", Snapshots::text(&written));
            prop_assert_eq!(document::parse(&source).map(|node| node.to_value()).ok(), Some(written), "{}", source.text);
        }
    }
}
