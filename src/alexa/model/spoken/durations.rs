//! Spoken durations. They keep the units that were said, so `ninety minutes` is `PT90M`.

use super::numbers::Numbers;
use super::{Words, is, look_up, skip_front, strip_back, vocabulary};
use crate::locale::Locale;

/// From years to seconds: the designator, and how many of the next unit make one, where a fraction can move down.
const UNITS: [(char, Option<f64>); 7] = [
    ('Y', Some(12.0)),
    ('M', None),
    ('W', Some(7.0)),
    ('D', Some(24.0)),
    ('H', Some(60.0)),
    ('M', Some(60.0)),
    ('S', None),
];
const HOURS: usize = 4;
const MINUTES: usize = 5;

pub fn read(words: Words, locale: Locale) -> Option<String> {
    let vocabulary = vocabulary(locale, &ENGLISH, &GERMAN)?;
    let mut amounts = [None; UNITS.len()];
    let mut last: Option<usize> = None;
    let mut rest = skip_front(words, vocabulary.lead_ins);
    while !rest.is_empty() {
        if let Some(unit) = last
            && is(rest, vocabulary.and_a_half)
        {
            amounts[unit] = amounts[unit].map(|amount: f64| amount + 0.5);
            break;
        }
        if last.is_some() {
            rest = skip_front(rest, vocabulary.and);
        }
        let (unit, amount, length) = (0..rest.len()).find_map(|at| {
            if let Some(minutes) = look_up(&rest[..=at], vocabulary.minutes) {
                return Some((MINUTES, minutes, at + 1));
            }
            let unit = vocabulary.units.iter().position(|names| is(&rest[at..=at], names))?;
            Some((unit, amount(&rest[..at], vocabulary, Numbers::of(locale))?, at + 1))
        })?;
        if last >= Some(unit) {
            return None;
        }
        (amounts[unit], last, rest) = (Some(amount), Some(unit), &rest[length..]);
    }
    last.and_then(|_| iso(amounts))
}

struct Vocabulary {
    lead_ins: &'static str,
    /// In the order of [`UNITS`].
    units: [&'static str; 7],
    amounts: &'static [(&'static str, f64)],
    /// Phrases that are so many minutes.
    minutes: &'static [(&'static str, f64)],
    and: &'static str,
    and_a_half: &'static str,
}

static ENGLISH: Vocabulary = Vocabulary {
    lead_ins: "for",
    units: [
        "year|years",
        "month|months",
        "week|weeks",
        "day|days",
        "hour|hours",
        "minute|minutes|min|mins",
        "second|seconds|sec|secs",
    ],
    amounts: &[
        ("a|an", 1.0),
        ("a couple of", 2.0),
        ("half|a half|half a|half an", 0.5),
        ("quarter of an|a quarter of an|a quarter", 0.25),
        ("three quarters of an", 0.75),
    ],
    minutes: &[],
    and: "and",
    and_a_half: "and a half",
};

static GERMAN: Vocabulary = Vocabulary {
    lead_ins: "für",
    units: [
        "jahr|jahre|jahren",
        "monat|monate|monaten",
        "woche|wochen",
        "tag|tage|tagen",
        "stunde|stunden",
        "minute|minuten",
        "sekunde|sekunden",
    ],
    amounts: &[
        ("einen|einem|einer", 1.0),
        ("halbe|eine halbe|einer halben|ein halbes|einen halben|einem halben", 0.5),
        ("anderthalb", 1.5),
    ],
    minutes: &[
        ("viertelstunde|eine viertelstunde|einer viertelstunde", 15.0),
        ("dreiviertelstunde|eine dreiviertelstunde|einer dreiviertelstunde", 45.0),
    ],
    and: "und",
    and_a_half: "einhalb",
};

fn amount(words: Words, vocabulary: &Vocabulary, numbers: Numbers) -> Option<f64> {
    // German writes `zweieinhalb` as one word.
    let compound = match words {
        [word] => word.strip_suffix(vocabulary.and_a_half).map(|whole| [whole]),
        _ => None,
    };
    match compound.as_ref().map(|whole| &whole[..]).or_else(|| strip_back(words, vocabulary.and_a_half)) {
        Some(whole) => numbers.whole(whole).map(|whole: u32| f64::from(whole) + 0.5),
        None => look_up(words, vocabulary.amounts)
            .or_else(|| numbers.number(words)?.parse().ok().filter(|amount| (0.0..1e9).contains(amount))),
    }
}

fn iso(amounts: [Option<f64>; UNITS.len()]) -> Option<String> {
    let (mut date, mut time) = (String::new(), String::new());
    let mut carried = 0.0;
    for (unit, (said, (designator, parts))) in amounts.into_iter().zip(UNITS).enumerate() {
        // Rounded, since a tenth of an hour is not quite six minutes in binary.
        let amount = ((said.unwrap_or_default() + carried) * 1e6).round() / 1e6;
        carried = if amount.fract() > 0.0 { amount.fract() * parts? } else { 0.0 };
        if amount >= 1.0 || said == Some(0.0) {
            *(if unit < HOURS { &mut date } else { &mut time }) += &format!("{}{designator}", amount.trunc());
        }
    }
    match (date.as_str(), time.as_str()) {
        ("", "") => None,
        (_, "") => Some(format!("P{date}")),
        _ => Some(format!("P{date}T{time}")),
    }
}
