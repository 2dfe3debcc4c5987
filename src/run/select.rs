//! Which cases a run is about.

use std::num::NonZeroU32;
use std::str::FromStr;

use crate::cache;
use crate::case::Case;
use crate::locale::Locale;

/// An empty list asks nothing. Of several values in a list, one is enough.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Parts of a case's title.
    pub filters: Vec<String>,
    pub tags: Vec<String>,
    /// Each is a tag where some case has that tag, and otherwise a part of a title.
    pub skips: Vec<String>,
    pub locales: Vec<Locale>,
}

/// One of `total` partitions. Parsing guarantees `number <= total`.
#[derive(Clone, Copy, Debug)]
pub struct Partition {
    number: NonZeroU32,
    total: NonZeroU32,
}

impl Selection {
    pub fn apply<'a>(&self, cases: &'a [Case]) -> Vec<&'a Case> {
        let (skipped_tags, skipped_texts): (Vec<&String>, Vec<&String>) =
            self.skips.iter().partition(|skip| cases.iter().any(|case| case.tags.contains(skip)));
        let reads_titles = !self.filters.is_empty() || !skipped_texts.is_empty();
        let is_selected = |case: &&Case| {
            let title = if reads_titles { case.title() } else { String::new() };
            (self.filters.is_empty() || self.filters.iter().any(|text| title.contains(text)))
                && (self.tags.is_empty() || self.tags.iter().any(|tag| case.tags.contains(tag)))
                && (self.locales.is_empty() || self.locales.contains(&case.locale))
                && !skipped_tags.iter().any(|tag| case.tags.contains(tag))
                && !skipped_texts.iter().any(|text| title.contains(*text))
        };
        cases.iter().filter(is_selected).collect()
    }
}

impl Partition {
    /// Goes by names alone, so that machines with different checkout paths agree, and a new case moves no other.
    pub fn holds(self, case: &Case) -> bool {
        let file = case.place.source.path.file_name().unwrap_or_default().to_string_lossy();
        // Cases that share their mocks stay together.
        let name = if case.is_shared { "" } else { &case.name };
        let hash = cache::key([&*file, name, case.locale.as_str()]);
        let [a, b, c, d, ..] = *hash.as_bytes();
        u32::from_le_bytes([a, b, c, d]) % self.total == self.number.get() - 1
    }
}

impl FromStr for Partition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.strip_prefix("hash:").and_then(|rest| rest.split_once('/'));
        match numbers.map(|(number, total)| (number.parse(), total.parse())) {
            Some((Ok(number), Ok(total))) if number <= total => Ok(Self { number, total }),
            _ => Err("expected `hash:M/N`, where M is from 1 to N, such as `hash:1/4`".into()),
        }
    }
}
