//! `.convo.csv`, `.pconvo.csv` and `.utterances.csv`.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::super::capabilities::Capabilities;
use super::super::script::{Convo, Line, List, Script, Sender, Step, noting};
use super::Content;
use super::step::{self, Item};
use crate::source::{Mistake, Source};
use crate::suggest;

/// Each cell has the place of its whole row.
type Row = Vec<Line>;

pub fn read(
    source: &Arc<Source>,
    content: Content,
    capabilities: &Capabilities,
    script: &mut Script,
) -> Result<(), Mistake> {
    let rows = rows(source, capabilities)?;
    let Some(first) = rows.first() else { return Ok(()) };
    if first[0].text.starts_with("sep=") {
        return Err(first[0].mistake("Botium would take this line for the header").hint("remove it"));
    }
    if content == Content::Lists {
        script.lists = lists(&rows, capabilities);
        return Ok(());
    }
    let header = capabilities.flag("SCRIPTING_CSV_SKIP_HEADER").then_some(first);
    let body = rows.iter().enumerate().skip(usize::from(header.is_some()));
    let body = body.filter(|(_, row)| row.iter().any(|cell| !cell.text.trim().is_empty()));
    let column =
        |name: &str, default| column(header, &format!("SCRIPTING_CSV_{name}"), capabilities).unwrap_or(Ok(default));
    let (convos, mistakes) = script.shelf(content);
    match first.len() {
        2 => {
            let columns =
                [(Sender::Me, column("QA_COLUMN_QUESTION", 0)?), (Sender::Bot, column("QA_COLUMN_ANSWER", 1)?)];
            for (position, row) in body {
                let steps = columns.map(|(sender, column)| step(sender, row, column, capabilities));
                let name = Line::new(format!("L{}", position + 1), &row[0].place);
                convos.push(Convo::new(name, steps.into_iter().filter_map(|step| noting(mistakes, step))));
            }
        }
        count if count == 3 || count > 3 && !capabilities.flag("SCRIPTING_CSV_LEGACY_MODE_OFF") => {
            let id = column("MULTIROW_COLUMN_CONVERSATION_ID", 0)?;
            let (sender, text) = (column("MULTIROW_COLUMN_SENDER", 1)?, column("MULTIROW_COLUMN_TEXT", 2)?);
            let mut by_id = IndexMap::new();
            for (_, row) in body {
                let (name, sender) = (cell(row, id)?, cell(row, sender)?);
                let unknown = || {
                    let hint = suggest::hint(&sender.text, Sender::NAMES);
                    sender.mistake(format!("unknown section `{}`", sender.text)).hint(hint)
                };
                let step = Sender::named(sender.text.trim())
                    .ok_or_else(unknown)
                    .and_then(|sender| step(sender, row, text, capabilities));
                let convo = by_id.entry(name.text.trim()).or_insert_with(|| Convo::new(name.clone(), []));
                convo.steps.extend(noting(mistakes, step).map(Arc::new));
            }
            convos.extend(by_id.into_values());
        }
        count => {
            let hint = "it takes two columns (question, answer) or three (conversation, sender, text)";
            return Err(first[0].mistake(format!("Botium finds no convos in a table of {count} columns")).hint(hint));
        }
    }
    Ok(())
}

fn rows(source: &Arc<Source>, capabilities: &Capabilities) -> Result<Vec<Row>, Mistake> {
    let character = |name: &str, default: u8| match capabilities.text(name).map(str::as_bytes) {
        None => Ok(default),
        Some(&[only]) => Ok(only),
        Some(_) => Err(capabilities.mistake(name, format!("`{name}` must be one ASCII character"))),
    };
    let first_line = source.text.lines().next().unwrap_or_default().trim().as_bytes();
    let delimiter = b",;|\t".iter().find(|delimiter| first_line.contains(delimiter)).unwrap_or(&b',');
    let (quote, escape) = (character("SCRIPTING_CSV_QUOTE", b'"')?, character("SCRIPTING_CSV_ESCAPE", b'"')?);
    let mut reader = ::csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(character("SCRIPTING_CSV_DELIMITER", *delimiter)?)
        .quote(quote)
        .escape((escape != quote).then_some(escape))
        .from_reader(source.text.as_bytes());
    let (mut rows, mut record, mut start) = (Vec::new(), ::csv::StringRecord::new(), 0);
    while reader.read_record(&mut record).map_err(|error| Mistake::at(source.place(start..start), error.to_string()))? {
        let end = reader.position().byte() as usize;
        let written = Line::within(source, source.text[start..end].trim_matches(['\r', '\n']));
        // The reader would take all the rows after it into one cell.
        if escape == quote && written.text.bytes().filter(|&byte| byte == quote).count() % 2 == 1 {
            return Err(written.mistake("a quote in this row is never closed"));
        }
        if !rows.is_empty() || record.iter().any(|cell| !cell.trim().is_empty()) {
            rows.push(record.iter().map(|cell| Line::new(cell, &written.place)).collect());
        }
        start = end;
    }
    Ok(rows)
}

/// The column that a capability chooses, by its name or its position.
fn column(header: Option<&Row>, capability: &str, capabilities: &Capabilities) -> Option<Result<usize, Mistake>> {
    let (header, chosen) = (header?, capabilities.get(capability)?);
    let position = match chosen {
        Value::String(name) => header.iter().position(|cell| cell.text == *name),
        other => other.as_u64().map(|position| position as usize),
    };
    Some(position.ok_or_else(|| header[0].mistake(format!("there is no column {chosen}, which `{capability}` names"))))
}

fn cell(row: &Row, column: usize) -> Result<&Line, Mistake> {
    row.get(column).ok_or_else(|| row[0].mistake(format!("this row has no column {}", column.saturating_add(1))))
}

fn step(sender: Sender, row: &Row, column: usize, capabilities: &Capabilities) -> Result<Step, Mistake> {
    let line = cell(row, column)?;
    step::read(sender, &line.place, [Item::Line(line.clone())], capabilities)
}

/// One in each column.
fn lists(rows: &[Row], capabilities: &Capabilities) -> Vec<List> {
    let start = capabilities.number("SCRIPTING_CSV_UTTERANCE_STARTROW").unwrap_or(2).saturating_sub(1) as usize;
    let marker = capabilities.text("SCRIPTING_CSV_UTTERANCE_STARTROW_HEADER");
    let stops = capabilities.flag("SCRIPTING_CSV_UTTERANCE_STOP_ON_EMPTY");
    let list = |(column, name): (usize, &Line)| {
        let mut cells = rows.iter().skip(start).map(|row| row.get(column).map_or("", |cell| cell.text.trim()));
        if let Some(marker) = marker {
            cells.find(|&cell| cell == marker)?;
        }
        let examples = cells.take_while(|cell| !stops || !cell.is_empty()).filter(|cell| !cell.is_empty());
        let list =
            List { name: Line::new(name.text.trim(), &name.place), examples: examples.map(str::to_owned).collect() };
        (!list.name.text.is_empty() && !list.examples.is_empty()).then_some(list)
    };
    rows[0].iter().enumerate().filter_map(list).collect()
}
