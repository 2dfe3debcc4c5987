//! The sheets of a workbook into convos, utterance lists and memory tables.

use std::path::Path;
use std::sync::Arc;

use super::super::capabilities::Capabilities;
use super::super::script::{Convo, Line, List, Script, Sender, Step, noting};
use super::Content;
use super::step::{self, Item};
use super::workbook::{COLUMNS, Sheet, Workbook, letter};
use crate::source::{Mistake, Source};

/// Botium stops reading a sheet after more blank rows than this.
const MOST_BLANK_ROWS: usize = 10;
const KINDS: [(Content, &str, &[&str]); 4] = [
    (Content::Convos, "SCRIPTING_XLSX_SHEETNAMES", &["convo", "dialog"]),
    (Content::Partials, "SCRIPTING_XLSX_SHEETNAMES_PCONVOS", &["partial"]),
    (Content::Lists, "SCRIPTING_XLSX_SHEETNAMES_UTTERANCES", &["utter"]),
    (Content::Memory, "SCRIPTING_XLSX_SHEETNAMES_SCRIPTING_MEMORY", &["memory", "scripting"]),
];

/// The part of a sheet that holds data.
struct Table<'a> {
    sheet: &'a Sheet,
    row: usize,
    column: usize,
    capabilities: &'a Capabilities,
}

/// Gives the text of the first sheet that it read.
pub fn read(path: &Path, capabilities: &Capabilities, script: &mut Script) -> Result<Arc<Source>, Mistake> {
    let mut workbook = Workbook::open(path)?;
    let mut first = None;
    for (content, capability, words) in KINDS {
        let is_chosen = |name: &String| match (capabilities.text(capability), name.to_lowercase()) {
            (Some(chosen), _) => chosen.split([';', ',', '|']).any(|chosen| ["*", name].contains(&chosen.trim())),
            (None, name) if content == Content::Convos && name.contains("partial") => false,
            (None, name) => words.iter().any(|word| name.contains(word)),
        };
        for name in workbook.sheet_names().into_iter().filter(is_chosen) {
            let sheet = workbook.sheet(&name)?;
            first.get_or_insert_with(|| sheet.source.clone());
            let Some(table) = Table::find(&sheet, content, capabilities)? else { continue };
            match content {
                Content::Convos | Content::Partials => table.convos(content, script),
                Content::Lists => table.lists(&mut script.lists),
                Content::Memory => script.add_table(&table.memory(), capabilities),
            }
        }
    }
    Ok(first.unwrap_or_else(|| Source::new(path, String::new())))
}

impl<'a> Table<'a> {
    fn find(sheet: &'a Sheet, content: Content, capabilities: &'a Capabilities) -> Result<Option<Self>, Mistake> {
        const START_COLUMN: &str = "SCRIPTING_XLSX_STARTCOL";
        let is_start = |&column: &usize| {
            capabilities.number(START_COLUMN) == Some(column as u64 + 1)
                || capabilities.text(START_COLUMN) == Some(&letter(column).to_string())
        };
        let set_column = (0..COLUMNS).find(is_start);
        if set_column.is_none() && capabilities.get(START_COLUMN).is_some() {
            return Err(capabilities.mistake(START_COLUMN, format!("`{START_COLUMN}` must be A to Z, or 1 to 26")));
        }
        let set_row = capabilities.number("SCRIPTING_XLSX_STARTROW").map(|row| row.min(u32::MAX.into()) as usize - 1);
        let headers = usize::from(capabilities.flag("SCRIPTING_XLSX_HASHEADERS"));
        let mut filled = sheet.cells.keys().copied();
        let origin = match (set_row, set_column) {
            (Some(row), Some(column)) => Some((row, column)),
            (Some(row), None) => filled.find(|at| at.0 == row),
            // The corner of a memory table may be empty.
            (None, None) if content == Content::Memory => filled
                .filter_map(|(row, column)| Some((row, column.checked_sub(1)?)))
                .find(|&(row, column)| sheet.get(row + 1, column).is_some()),
            (None, _) => filled
                .find(|at| set_column.is_none_or(|column| at.1 == column))
                .map(|(row, column)| (row + headers, column)),
        };
        Ok(origin.map(|(row, column)| Self { sheet, row, column, capabilities }))
    }

    fn convos(&self, content: Content, script: &mut Script) {
        let has_headers = self.capabilities.flag("SCRIPTING_XLSX_HASHEADERS") && self.row > 0;
        let has_names = match self.capabilities.get("SCRIPTING_XLSX_HASNAMECOL") {
            Some(_) => self.capabilities.flag("SCRIPTING_XLSX_HASNAMECOL"),
            None => has_headers && (0..3).all(|column| self.sheet.get(self.row - 1, self.column + column).is_some()),
        };
        let me_column = self.column + usize::from(has_names);
        let cells = |row: usize| [self.sheet.get(row, me_column), self.sheet.get(row, me_column + 1)];
        let filled = |row: usize| cells(row).iter().flatten().count();
        let (convos, mistakes) = script.shelf(content);
        let first_with = |count| (self.row..self.end(filled, false)).find(|&row| filled(row) == count);
        let is_questions = match (self.capabilities.text("SCRIPTING_XLSX_MODE"), first_with(2), first_with(1)) {
            (Some(mode), ..) => mode == "QUESTION_ANSWER",
            (None, Some(full), Some(half)) => {
                let message = format!(
                    "this sheet mixes rows with both a question and an answer and rows with one step, such as row {}",
                    half + 1
                );
                let mistake =
                    cells(full)[0].map(|cell| cell.mistake(message).hint("`SCRIPTING_XLSX_MODE` chooses one form"));
                return mistakes.extend(mistake);
            }
            (None, full, _) => full.is_some(),
        };
        let end = self.end(filled, !is_questions);
        let rows = Vec::from_iter((self.row..end).filter(|&row| filled(row) > 0));
        let groups = Vec::from_iter(rows.chunk_by(|above, below| !is_questions && above + 1 == *below));
        let digits = groups.last().map_or(0, |rows| (rows[0] + 1).to_string().len()).max(3);
        for rows in groups {
            let Some(first) = cells(rows[0]).into_iter().flatten().next() else { continue };
            let named = self.sheet.get(rows[0], self.column).filter(|_| has_names).cloned();
            let unnamed = format!("{}-{}{:0digits$}", self.sheet.name, letter(self.column), rows[0] + 1);
            let steps = rows.iter().flat_map(|&row| [Sender::Me, Sender::Bot].into_iter().zip(cells(row)));
            let steps = steps.filter_map(|(sender, cell)| match cell {
                Some(cell) => noting(mistakes, self.step(sender, cell)),
                None => is_questions.then(|| Step::new(sender, first.place.clone())),
            });
            convos.push(Convo::new(named.unwrap_or_else(|| Line::new(unnamed, &first.place)), steps));
        }
        let beyond =
            self.sheet.cells.range((end, 0)..).find(|((row, _), _)| content == Content::Convos && filled(*row) > 0);
        script.unread.extend(beyond.map(|(_, cell)| cell.place.clone()));
    }

    fn step(&self, sender: Sender, cell: &Line) -> Result<Step, Mistake> {
        let lines = cell.text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        let items = lines.map(|line| Item::Line(Line::new(line, &cell.place)));
        let step = step::read(sender, &cell.place, items, self.capabilities)?;
        let line_end = self.capabilities.text("SCRIPTING_XLSX_EOL_WRITE").unwrap_or("\r\n");
        Ok(Step { text: step.text.replace('\n', line_end), ..step })
    }

    /// The first row that Botium does not read. Its count of blank rows does not always start anew at a filled one.
    fn end(&self, filled: impl Fn(usize) -> usize, starts_anew: bool) -> usize {
        let (mut row, mut blank) = (self.row, 0);
        while blank <= MOST_BLANK_ROWS {
            match filled(row) {
                0 => blank += 1,
                _ if starts_anew => blank = 0,
                _ => {}
            }
            row += 1;
        }
        row
    }

    fn lists(&self, lists: &mut Vec<List>) {
        let example = |row| self.sheet.get(row, self.column + 1);
        let mut is_open = false;
        for row in self.row..self.end(|row| example(row).iter().count(), true) {
            match (self.sheet.get(row, self.column), example(row), lists.last_mut()) {
                (_, None, _) => is_open = false,
                (Some(name), Some(example), _) => {
                    lists.push(List {
                        name: Line::new(name.text.trim(), &name.place),
                        examples: vec![example.text.clone()],
                    });
                    is_open = true;
                }
                (None, Some(example), Some(list)) if is_open => list.examples.push(example.text.clone()),
                _ => {}
            }
        }
    }

    fn memory(&self) -> Vec<Vec<Line>> {
        let width = (self.column + 1..).take_while(|&column| self.sheet.get(self.row, column).is_some()).count();
        let height = (self.row + 1..).take_while(|&row| self.sheet.get(row, self.column).is_some()).count();
        let blank = Line::new("", &self.sheet.source.place(0..0));
        let cells = |row| {
            (0..=width).map(|column| self.sheet.get(row, self.column + column).unwrap_or(&blank).clone()).collect()
        };
        (self.row..=self.row + height).map(cells).collect()
    }
}
