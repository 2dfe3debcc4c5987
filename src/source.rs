//! Users' files as text, places in them, and mistakes found at those places.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const MAX_FILE_BYTES: u64 = 128 << 20;

#[derive(Debug)]
pub struct Source {
    /// As the user would name it.
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// Bytes of a [`Source`]'s text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

/// Something wrong in a user's file.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub message: String,
    pub place: Option<Place>,
    pub hint: Option<String>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: String) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text, line_starts: OnceLock::new() })
    }

    /// Reads UTF-8, or what a byte-order mark announces.
    pub fn read(path: &Path) -> Result<Arc<Self>, Mistake> {
        let file = File::open(path).map_err(|error| unreadable(path, error))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        Self::decode(path, file, size)
    }

    /// The same from any stream, of which `size` bytes are known to come.
    pub fn decode(path: &Path, stream: impl Read, size: u64) -> Result<Arc<Self>, Mistake> {
        let mut bytes = Vec::new();
        if size <= MAX_FILE_BYTES {
            bytes.reserve_exact(size as usize);
            stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
        }
        if size.max(bytes.len() as u64) > MAX_FILE_BYTES {
            return Err(unreadable(path, format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self::new(path, text.into_owned());
        if malformed {
            let at = source.text.find('\u{fffd}').unwrap_or(0);
            return Err(Mistake::at(source.place(at..at + 3), "this is not UTF-8 text").hint("save the file as UTF-8"));
        }
        Ok(source)
    }

    pub fn place(self: &Arc<Self>, span: impl Into<Span>) -> Place {
        Place { source: self.clone(), span: span.into() }
    }

    /// The place of a line and a column in bytes, both counted from 1, as parsers of JSON give them.
    pub fn place_at(self: &Arc<Self>, line: usize, column: usize) -> Place {
        let start = self.line_starts().get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        let at = self.text.floor_char_boundary(start + column.saturating_sub(1));
        self.place(at..at)
    }

    /// A path that this file names, which is relative to it.
    pub fn resolve(&self, named: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(named)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        // The limit on a file's size keeps offsets within 32 bits.
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

impl Place {
    /// From 1.
    pub fn line(&self) -> usize {
        self.source.line_starts().partition_point(|&start| start <= self.span.start as usize)
    }

    /// From 1, in characters.
    pub fn column(&self) -> usize {
        let (text, within) = self.first_line();
        text[..within.start].chars().count() + 1
    }

    /// The line on which the place starts, and the part of it that the place covers.
    pub fn first_line(&self) -> (&str, Range<usize>) {
        let (starts, line) = (self.source.line_starts(), self.line());
        let start = starts[line - 1];
        let text = &self.source.text[start..starts.get(line).copied().unwrap_or(self.source.text.len())];
        let text = text.trim_end_matches(['\r', '\n']);
        let within = |offset: u32| text.floor_char_boundary((offset as usize).saturating_sub(start));
        (text, within(self.span.start)..within(self.span.end.max(self.span.start)))
    }
}

impl Mistake {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, hint: None }
    }

    pub fn at(place: Place, message: impl Into<String>) -> Self {
        Self { place: Some(place), ..Self::new(message) }
    }

    /// Points at `place` unless it has a place of its own, as a file that cannot be opened does not.
    pub fn or_at(self, place: &Place) -> Self {
        Self { place: self.place.or_else(|| Some(place.clone())), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

fn unreadable(path: &Path, reason: impl std::fmt::Display) -> Mistake {
    Mistake::new(format!("cannot read `{}`: {reason}", path.display()))
}
