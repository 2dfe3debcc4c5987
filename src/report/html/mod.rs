//! `--html`: one page that needs no network.
//!
//! The page holds a short index of the cases, and their transcripts in compressed chunks that it opens on demand,
//! so that it loads quickly however large the suite is.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::failure::{self, Rerun};
use super::{Reporter, cannot_write, case_json, json};
use crate::alexa::Input;
use crate::atomic::Spool;
use crate::case::Case;
use crate::run::{Event, Summary, Verdict};
use crate::secrets;
use crate::transcript::TurnRecord;

const CASES_IN_A_CHUNK: usize = 50;
/// The map draws the start of each conversation.
const STEPS_IN_THE_MAP: usize = 40;
const SCRIPT: &str =
    concat!(include_str!("dom.js"), include_str!("chat.js"), include_str!("map.js"), include_str!("page.js"));

pub struct HtmlReport {
    path: PathBuf,
    spool: Spool,
    rerun: Rerun,
    index: Vec<Value>,
    /// The names of the steps in the map. The index refers to them by position.
    steps: IndexSet<String>,
    /// A line of JSON for each case that is not written yet.
    chunk: String,
}

impl HtmlReport {
    pub fn create(path: &Path, rerun: Rerun) -> io::Result<Self> {
        let spool = Spool::create(path).map_err(cannot_write(path))?;
        Ok(Self {
            path: path.to_owned(),
            spool,
            rerun,
            index: Vec::new(),
            steps: IndexSet::new(),
            chunk: String::new(),
        })
    }

    fn write(&mut self, event: &Event) -> io::Result<()> {
        match event {
            Event::Started { .. } => {
                // Only the page's own script may run, whatever gets into it.
                let script = BASE64_STANDARD.encode(ring::digest::digest(&ring::digest::SHA256, script().as_bytes()));
                let head = include_str!("page.html")
                    .replace("{{script}}", &script)
                    .replace("{{style}}", include_str!("page.css"));
                self.spool.write_all(head.as_bytes())
            }
            Event::Skipped { case, .. } => self.add(case, None),
            Event::Finished { case, verdict, .. } => self.add(case, Some(verdict)),
            Event::Ended(summary) => self.finish(summary),
        }
    }

    fn add(&mut self, case: &Case, verdict: Option<&Verdict>) -> io::Result<()> {
        let mut steps = Vec::from_iter(verdict.iter().flat_map(|verdict| &verdict.transcript).map(step));
        steps.dedup();
        let steps = Vec::from_iter(steps.into_iter().take(STEPS_IN_THE_MAP).map(|step| self.steps.insert_full(step).0));
        let failure = verdict.and_then(|verdict| verdict.mismatches.first());
        self.index.push(json!({
            "file": case.file(),
            "name": case.name,
            "locale": case.locale,
            "tags": case.tags,
            "status": json::status(verdict),
            "warned": verdict.is_some_and(|verdict| !verdict.warnings.is_empty()),
            "note": failure.map(|(turn, first)| failure::headline(*turn, first)),
            "rerun": failure.map(|_| self.rerun.command(case)),
            "steps": steps,
        }));
        self.chunk += &case_json(case, verdict);
        self.chunk.push('\n');
        if self.index.len().is_multiple_of(CASES_IN_A_CHUNK) { self.write_chunk() } else { Ok(()) }
    }

    fn write_chunk(&mut self) -> io::Result<()> {
        let chunk = std::mem::take(&mut self.chunk);
        self.write_data("chunk", &chunk)
    }

    /// Base64 cannot close the element that holds it.
    fn write_data(&mut self, class: &str, text: &str) -> io::Result<()> {
        let mut compressor = GzEncoder::new(Vec::new(), Compression::fast());
        compressor.write_all(text.as_bytes())?;
        writeln!(
            self.spool,
            "<script type=\"text/plain\" class=\"{class}\">{}</script>",
            BASE64_STANDARD.encode(compressor.finish()?)
        )
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.write_chunk()?;
        let run = json!({
            "summary": json::summary(summary),
            "casesInAChunk": CASES_IN_A_CHUNK,
            "steps": self.steps,
            "cases": std::mem::take(&mut self.index),
        });
        self.write_data("run", &secrets::hide_in_json(run.to_string()))?;
        writeln!(self.spool, "<script type=\"module\">{}</script>", script())?;
        self.spool.commit()
    }
}

impl Reporter for HtmlReport {
    fn report(&mut self, event: &Event) -> io::Result<()> {
        self.write(event).map_err(cannot_write(&self.path))
    }
}

/// The page's modules as one, which is what their imports of each other amount to.
fn script() -> String {
    Vec::from_iter(SCRIPT.lines().filter(|line| !line.starts_with("import "))).join("\n")
}

/// What a turn did, without its particular values.
fn step(record: &TurnRecord) -> String {
    match record.input() {
        Input::Intent { intent, .. } => intent.name.clone(),
        Input::Wait(_) => "(wait)".to_owned(),
        input @ (Input::Silence | Input::Player(_)) => input.label(),
        Input::Request { .. } | Input::Utterance(_) => record.subject().map_or_else(
            || "(answered by Alexa)".to_owned(),
            |exchange| {
                exchange.request_value()["request"]["intent"]["name"]
                    .as_str()
                    .unwrap_or(&exchange.request_type)
                    .to_owned()
            },
        ),
    }
}
