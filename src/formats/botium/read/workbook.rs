//! The cells of an xlsx file as text, within limits.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use calamine::{Data, Reader, Xlsx};

use super::super::script::Line;
use crate::source::{Mistake, Source};

const MAX_UNPACKED_BYTES: u64 = 64 << 20;
/// A cell may name a long shared text, so the file's size does not bound the sheet's.
const MAX_SHEET_BYTES: usize = 32 << 20;
const MAX_ROWS: u32 = 1 << 20;
/// Botium reads A to Z.
pub const COLUMNS: usize = 26;

pub struct Workbook<'a> {
    path: &'a Path,
    file: Xlsx<BufReader<File>>,
}

pub struct Sheet {
    pub name: String,
    /// One line for each row, so that a failure can show a row and give its number.
    pub source: Arc<Source>,
    /// The filled ones, by row and column from 0.
    pub cells: BTreeMap<(usize, usize), Line>,
}

impl<'a> Workbook<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Mistake> {
        let open = || File::open(path).map(BufReader::new).map_err(|error| unreadable(path, error));
        if unpacked_bytes(open()?).map_err(|error| unreadable(path, error))? > MAX_UNPACKED_BYTES {
            return Err(unreadable(
                path,
                format!("it unpacks to more than the limit of {} MiB", MAX_UNPACKED_BYTES >> 20),
            ));
        }
        Ok(Self { path, file: Xlsx::new(open()?).map_err(|error| unreadable(path, error))? })
    }

    pub fn sheet_names(&self) -> Vec<String> {
        self.file.sheet_names()
    }

    pub fn sheet(&mut self, name: &str) -> Result<Sheet, Mistake> {
        let path = self.path;
        let mut reader = self.file.worksheet_cells_reader(name).map_err(|error| unreadable(path, error))?;
        let (mut texts, mut bytes) = (BTreeMap::new(), 0);
        while let Some(cell) = reader.next_cell().map_err(|error| unreadable(path, error))? {
            let (row, column) = cell.get_position();
            let text = match Data::from(cell.get_value().clone()) {
                Data::DateTime(time) => time.as_f64().to_string(),
                other => other.to_string(),
            };
            bytes += text.len();
            if bytes > MAX_SHEET_BYTES || row >= MAX_ROWS {
                let limits = format!("{MAX_ROWS} rows or {} MiB of text", MAX_SHEET_BYTES >> 20);
                return Err(unreadable(path, format!("the sheet `{name}` is past the limit of {limits}")));
            }
            if !text.is_empty() && (column as usize) < COLUMNS {
                texts.insert((row as usize, column as usize), text);
            }
        }
        Ok(Sheet::new(path, name, texts))
    }
}

impl Sheet {
    fn new(path: &Path, name: &str, texts: BTreeMap<(usize, usize), String>) -> Self {
        let (mut page, mut last_row, mut spans) = (String::new(), None, Vec::new());
        for (&(row, column), text) in &texts {
            page += &"\n".repeat(row - last_row.unwrap_or(0));
            let _ = match last_row.replace(row) == Some(row) {
                true => write!(page, "  │ "),
                false => write!(page, "{}!{}{}: ", &name[..name.floor_char_boundary(31)], letter(column), row + 1),
            };
            let start = page.len();
            page += &text.replace('\n', " ⏎ ").replace('\r', "");
            spans.push(start..page.len());
        }
        let source = Source::new(path, page);
        let cells =
            texts.into_iter().zip(spans).map(|((at, text), span)| (at, Line { text, place: source.place(span) }));
        Self { name: name.into(), cells: cells.collect(), source }
    }

    pub fn get(&self, row: usize, column: usize) -> Option<&Line> {
        self.cells.get(&(row, column))
    }
}

pub fn letter(column: usize) -> char {
    char::from(b'A' + (column % COLUMNS) as u8)
}

/// Counted as it unpacks, since an archive's own figures can be wrong. It stops once past the limit.
fn unpacked_bytes(file: BufReader<File>) -> io::Result<u64> {
    let mut archive = zip::ZipArchive::new(file)?;
    let mut total = 0;
    for position in 0..archive.len() {
        let allowed = (MAX_UNPACKED_BYTES + 1).saturating_sub(total);
        total += io::copy(&mut archive.by_index(position)?.take(allowed), &mut io::sink())?;
    }
    Ok(total)
}

fn unreadable(path: &Path, reason: impl Display) -> Mistake {
    Mistake::new(format!("cannot read the workbook `{}`: {reason}", path.display()))
}
