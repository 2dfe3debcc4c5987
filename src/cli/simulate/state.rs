//! `/state`: the clock, the session and the stores.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::alexa::Outcome;
use crate::cli::talk::Talk;
use crate::mocks::Mocks;
use crate::report::text::{FAINT, inert, shortened};

const SHOWN_ROWS: usize = 50;
const ROW_CHARACTERS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    Session,
    Stored,
    Tables,
}

type Rows = Vec<(&'static str, String)>;

/// All of it, unless a part is named.
pub fn describe(talk: &Talk, outcome: &Outcome, part: Option<Part>) -> String {
    let (given, mut mocks) = (&talk.stage.given, talk.mocks().lock());
    let wants = |this| part.is_none_or(|part| part == this);
    let mut rows = Rows::new();
    if wants(Part::Session) {
        let now = mocks.clock.now().display_with_offset(given.mocks.time_zone.to_offset(mocks.clock.now()));
        rows.push(("clock", format!("{now} ({})", given.mocks.time_zone_name())));
        let attributes = outcome.attributes.value();
        rows.push((
            "session",
            if outcome.session_is_open { format!("open, with {attributes}") } else { "none".into() },
        ));
    }
    if talk.stage.skill.is_sandboxed() {
        if wants(Part::Stored) {
            let absent =
                given.mocks.persistence.as_ref().map_or("unknown, as `given.persistence` is not set", |_| "nothing");
            let stored = mocks.stored_attributes(&given.alexa.user_id);
            rows.push(("stored", stored.map_or_else(|| absent.to_owned(), |attributes| attributes.to_string())));
        }
        if wants(Part::Tables) {
            rows.extend(stores(&mut mocks));
        }
    } else if part != Some(Part::Session) {
        rows.push(("stored", "unknown, as an endpoint is outside the sandbox".into()));
    }
    let line = |(kind, text): (&str, String)| {
        format!("{FAINT}{kind:<7}{FAINT:#} {}\n", inert(&shortened(&text, ROW_CHARACTERS)))
    };
    rows.into_iter().map(line).collect()
}

/// The declared tables, those that the skill has made, and every S3 object.
fn stores(mocks: &mut Mocks) -> Rows {
    let listed: Value = serde_json::from_str(&mocks.dynamodb.call("ListTables", "{}").body).unwrap_or_default();
    let made = listed["TableNames"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let names = BTreeSet::from_iter(made.map(str::to_owned).chain(mocks.setup.tables.names().cloned()));
    let mut rows = Rows::new();
    for name in names {
        let Some(items) = mocks.dynamodb.items(&name) else { continue };
        rows.push(("table", format!("{name}, {} item{}", items.len(), if items.len() == 1 { "" } else { "s" })));
        add_first(&mut rows, "", items.iter().map(Value::to_string));
    }
    let objects =
        mocks.s3.objects().map(|(bucket, key, body)| format!("s3://{bucket}/{key} {}", String::from_utf8_lossy(body)));
    add_first(&mut rows, "object", objects);
    if rows.is_empty() {
        rows.push(("tables", "none".into()));
    }
    rows
}

fn add_first(rows: &mut Rows, kind: &'static str, mut texts: impl Iterator<Item = String>) {
    rows.extend(texts.by_ref().take(SHOWN_ROWS).map(|text| (kind, text)));
    if let more @ 1.. = texts.count() {
        rows.push(("", format!("({more} more)")));
    }
}
