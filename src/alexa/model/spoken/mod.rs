//! The built-in slot types that Alexa converts: from words to digits and ISO 8601.
//!
//! Every reader takes the keys of some words, and must account for all of them.

mod dates;
mod durations;
pub mod formats;
mod numbers;
mod times;

use jiff::ZonedDateTime;

use crate::locale::Locale;
use numbers::Numbers;

/// No number, date or duration takes more words to say.
const MAX_WORDS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Ordinal,
    FourDigits,
    Phone,
    Date,
    Time,
    Duration,
}

pub struct Heard {
    /// In Alexa's format.
    pub value: String,
    /// Whether the words would suit a plain number better.
    pub doubtful: bool,
}

impl Kind {
    pub fn of(slot_type: &str) -> Option<Self> {
        Some(match slot_type.strip_prefix("AMAZON.")? {
            "NUMBER" => Self::Number,
            "Ordinal" => Self::Ordinal,
            "FOUR_DIGIT_NUMBER" => Self::FourDigits,
            "PhoneNumber" => Self::Phone,
            "DATE" => Self::Date,
            "TIME" => Self::Time,
            "DURATION" => Self::Duration,
            _ => return None,
        })
    }
}

/// `written` is the same words with their punctuation, which Alexa's own formats need.
pub fn read(kind: Kind, words: Words, written: &str, locale: Locale, now: &ZonedDateTime) -> Option<Heard> {
    if words.len() > MAX_WORDS {
        return None;
    }
    let numbers = Numbers::of(locale);
    let typed = |is_valid: fn(&str) -> bool| Some(written.to_uppercase()).filter(|value| is_valid(value));
    let value = match kind {
        Kind::Number => numbers.number(words),
        Kind::Ordinal => numbers.ordinal(words),
        Kind::FourDigits => numbers.digits(words),
        Kind::Phone => match strip_front(words, "+|plus") {
            Some(rest) => numbers.digits(rest).map(|digits| format!("+{digits}")),
            None => numbers.digits(words),
        },
        Kind::Date => typed(formats::is_date).or_else(|| dates::read(words, locale, now.date())),
        Kind::Time => typed(formats::is_time).or_else(|| times::read(words, locale, now)),
        Kind::Duration => typed(formats::is_duration).or_else(|| durations::read(words, locale)),
    }?;
    let doubtful = match kind {
        Kind::FourDigits => value.len() != 4,
        Kind::Phone => value.len() < 5,
        Kind::Time => numbers.digits(words).is_some(),
        _ => false,
    };
    Some(Heard { value, doubtful })
}

type Words<'a> = &'a [&'a str];

/// Whether `words` are one of `phrases`. Those have `|` between them, and their spaces do not count.
fn is(words: Words, phrases: &str) -> bool {
    let letters = || words.iter().flat_map(|word| word.bytes());
    !words.is_empty() && phrases.split('|').any(|phrase| phrase.bytes().filter(|&byte| byte != b' ').eq(letters()))
}

/// No phrase in a vocabulary has more words.
const MAX_WORDS_IN_PHRASE: usize = 5;

/// What follows the longest of `phrases` that begins `words`.
fn strip_front<'a>(words: Words<'a>, phrases: &str) -> Option<Words<'a>> {
    (1..=words.len().min(MAX_WORDS_IN_PHRASE)).rev().find(|&end| is(&words[..end], phrases)).map(|end| &words[end..])
}

/// What precedes the longest of `phrases` that ends `words`.
fn strip_back<'a>(words: Words<'a>, phrases: &str) -> Option<Words<'a>> {
    let earliest = words.len().saturating_sub(MAX_WORDS_IN_PHRASE);
    (earliest..words.len()).find(|&start| is(&words[start..], phrases)).map(|start| &words[..start])
}

fn skip_front<'a>(words: Words<'a>, phrases: &str) -> Words<'a> {
    strip_front(words, phrases).unwrap_or(words)
}

fn skip_back<'a>(words: Words<'a>, phrases: &str) -> Words<'a> {
    strip_back(words, phrases).unwrap_or(words)
}

/// The meaning of the entry whose phrases hold `words`.
fn look_up<T: Copy>(words: Words, entries: &[(&str, T)]) -> Option<T> {
    entries.iter().find(|(phrases, _)| is(words, phrases)).map(|&(_, meaning)| meaning)
}

/// Every way to cut `words` in two, the longest first part first. The second part may be empty.
fn cuts<'a>(words: Words<'a>) -> impl Iterator<Item = (Words<'a>, Words<'a>)> {
    (1..=words.len()).rev().map(move |at| words.split_at(at))
}

/// Dates, times and durations are spoken in these two languages only.
fn vocabulary<T>(locale: Locale, english: &'static T, german: &'static T) -> Option<&'static T> {
    match locale.language() {
        "en" => Some(english),
        "de" => Some(german),
        _ => None,
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
