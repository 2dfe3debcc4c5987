//! Each form of Botium file into a [`Script`].

mod csv;
mod markdown;
mod sheets;
mod step;
mod structured;
mod text;
mod workbook;

use std::path::Path;
use std::sync::Arc;

use super::capabilities::Capabilities;
use super::script::{Convo, Line, MemoryRow, Script};
use crate::document::{self, Node};
use crate::formats::Candidate;
use crate::source::{Mistake, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text(Content),
    Csv(Content),
    Structured,
    Markdown,
    Workbook,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Convos,
    Partials,
    Lists,
    Memory,
}

const SUFFIXES: [(&str, Form); 15] = [
    (".convo.txt", Form::Text(Content::Convos)),
    (".pconvo.txt", Form::Text(Content::Partials)),
    (".utterances.txt", Form::Text(Content::Lists)),
    (".scriptingmemory.txt", Form::Text(Content::Memory)),
    (".convo.csv", Form::Csv(Content::Convos)),
    (".pconvo.csv", Form::Csv(Content::Partials)),
    (".utterances.csv", Form::Csv(Content::Lists)),
    (".utterance.csv", Form::Csv(Content::Lists)),
    (".yaml", Form::Structured),
    (".yml", Form::Structured),
    (".json", Form::Structured),
    (".md", Form::Markdown),
    (".markdown", Form::Markdown),
    (".xlsx", Form::Workbook),
    (".xlsm", Form::Workbook),
];

impl Form {
    /// What a file's name says that it may be.
    pub fn of(path: &Path) -> Option<Self> {
        // Excel keeps `~$NAME.xlsx` beside a workbook that is open.
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with("~$"))?.to_ascii_lowercase();
        SUFFIXES.iter().find(|(suffix, _)| name.ends_with(suffix)).map(|(_, form)| *form)
    }

    /// Whether the file is Botium's. Which sheets of a workbook are depends on the settings.
    pub fn fits(self, file: &Candidate) -> bool {
        match self {
            Self::Text(_) | Self::Csv(_) | Self::Workbook => true,
            Self::Structured => structured::fits(file),
            Self::Markdown => file.source().is_ok_and(markdown::fits),
        }
    }

    /// Whether the file could hold something that other files use, as far as that shows without parsing it.
    pub fn may_share(self, file: &Candidate) -> bool {
        match self {
            Self::Text(content) | Self::Csv(content) => content != Content::Convos,
            Self::Structured => file.source().is_ok_and(|source| structured::mentions_shared(&source.text)),
            Self::Markdown | Self::Workbook => true,
        }
    }

    /// The script, and the text that stands for its file.
    pub fn read(self, file: &Candidate, capabilities: &Capabilities) -> Result<(Arc<Source>, Script), Vec<Mistake>> {
        let mut script = Script::default();
        let source = match self {
            Self::Workbook => sheets::read(file.path, capabilities, &mut script).map_err(|mistake| vec![mistake])?,
            _ => file.source()?.clone(),
        };
        match self {
            Self::Text(content) => text::read(&source, content, capabilities, &mut script),
            Self::Csv(content) => csv::read(&source, content, capabilities, &mut script).map_err(|one| vec![one])?,
            Self::Structured => {
                let root: Node = document::only_document(&source, file.documents()?)?;
                structured::read(&source, &root, capabilities, &mut script);
            }
            Self::Markdown => markdown::read(&source, capabilities, &mut script).map_err(|one| vec![one])?,
            Self::Workbook => {}
        }
        for convo in script.convos.iter_mut().filter(|convo| convo.name.text.trim().is_empty()) {
            convo.name.text = file.path.file_name().unwrap_or_default().to_string_lossy().into();
        }
        let mistakes = script.partials.iter().filter_map(misnamed).chain(script.rows.iter().filter_map(incomplete));
        script.shared_mistakes.extend(mistakes);
        Ok((source, script))
    }
}

impl Script {
    /// Where the convos of this kind go, and their mistakes.
    fn shelf(&mut self, content: Content) -> (&mut Vec<Convo>, &mut Vec<Mistake>) {
        match content {
            Content::Convos => (&mut self.convos, &mut self.mistakes),
            _ => (&mut self.partials, &mut self.shared_mistakes),
        }
    }

    /// A memory table: the variables go along its first row, or down its first column.
    fn add_table(&mut self, table: &[Vec<Line>], capabilities: &Capabilities) {
        let [header, body @ ..] = table else { return };
        let is_transposed = capabilities.text("SCRIPTING_MEMORY_COLUMN_MODE").map_or_else(
            || body.first().is_some_and(|row| row[0].text.starts_with('$')),
            |mode| mode == "testcasenames",
        );
        let cell = |row: &[Line], column: usize| row.get(column).map(|cell| cell.text.clone()).unwrap_or_default();
        let columns = || header.iter().enumerate().skip(1);
        if is_transposed {
            self.rows.extend(columns().map(|(column, name)| MemoryRow {
                name: name.clone(),
                values: body.iter().map(|row| (cell(row, 0), cell(row, column))).collect(),
            }));
        } else {
            self.rows.extend(body.iter().map(|row| MemoryRow {
                name: row[0].clone(),
                values: columns().map(|(column, name)| (name.text.clone(), cell(row, column))).collect(),
            }));
        }
    }

    /// A memory table with `|` between its cells.
    fn add_table_lines(&mut self, lines: &[Line], capabilities: &Capabilities) {
        let cells = |line: &Line| line.text.split('|').map(|cell| Line::new(cell.trim(), &line.place)).collect();
        let table: Vec<Vec<Line>> = lines.iter().filter(|line| !line.text.trim().is_empty()).map(cells).collect();
        self.add_table(&table, capabilities);
    }
}

fn misnamed(partial: &Convo) -> Option<Mistake> {
    match &partial.name {
        name if name.text.is_empty() => Some(name.mistake("this partial convo has no name")),
        name if name.text.contains('|') => Some(name.mistake("the name of a partial convo cannot hold `|`")),
        _ => None,
    }
}

fn incomplete(row: &MemoryRow) -> Option<Mistake> {
    let fault = match row {
        _ if row.name.text.is_empty() => "has no name",
        _ if row.values.is_empty() => "has no variables",
        _ if row.values.contains_key("") => "has a variable without a name",
        _ if row.values.keys().any(|name| name.find('$') > Some(0)) => "has a variable with text before its `$`",
        _ => return None,
    };
    Some(row.name.mistake(format!("this case of the scripting memory {fault}")))
}
