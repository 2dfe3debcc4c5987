//! The files in `locales/`, whose keys stand for each locale's own words.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::{Loaded, unquoted};
use crate::case::library::Library;
use crate::locale::Locale;
use crate::source::Source;

const FOLDER: &str = "locales";

type Table = HashMap<String, String>;

/// By the name of the file: a locale, or a language.
#[derive(Default)]
pub struct Words(HashMap<String, Table>);

/// A locale's table, then its language's.
#[derive(Clone, Copy)]
pub struct LocalWords<'a>([Option<&'a Table>; 2]);

pub fn is_locale_file(path: &Path) -> bool {
    let is_named =
        |locale: Locale| path.file_stem().is_some_and(|stem| stem == locale.as_str() || stem == locale.language());
    path.parent().is_some_and(|folder| folder.ends_with(FOLDER)) && Locale::all().any(is_named)
}

impl Words {
    /// Beside the tests, or else one folder up.
    pub fn find(folder: &Path, library: &Library) -> Loaded<Self> {
        let mut words = Self::default();
        for folder in [folder.join(FOLDER), folder.join("..").join(FOLDER)] {
            let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            for path in paths.filter(|path| path.extension() == Some("yml".as_ref())) {
                library.note(&path);
                let source = Source::read(&path).map_err(|mistake| vec![mistake])?;
                words.0.insert(path.file_stem().unwrap_or_default().to_string_lossy().into(), table(&source.text));
            }
            if !words.0.is_empty() {
                break;
            }
        }
        Ok(words)
    }

    pub fn of(&self, locale: Locale) -> LocalWords<'_> {
        LocalWords([locale.as_str(), locale.language()].map(|name| self.0.get(name)))
    }
}

impl<'a> LocalWords<'a> {
    /// What the text stands for as a whole, or else itself.
    pub fn whole(self, text: &'a str) -> &'a str {
        self.0.into_iter().flatten().find_map(|table| table.get(text)).map_or(text, String::as_str)
    }

    /// The same, but a key may also be one word among others.
    pub fn within(self, text: &'a str) -> Cow<'a, str> {
        match self.whole(text) {
            whole if whole != text || self.0 == [None, None] => whole.into(),
            _ => Vec::from_iter(text.split(' ').map(|word| self.whole(word))).join(" ").into(),
        }
    }
}

/// The files only look like YAML: Bespoken reads them line by line.
fn table(text: &str) -> Table {
    let entries = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':'));
    let filled = entries.filter(|(key, value)| !key.trim().is_empty() && !value.trim().is_empty());
    filled.map(|(key, value)| (key.trim().to_owned(), unquoted(value.trim()).to_owned())).collect()
}
