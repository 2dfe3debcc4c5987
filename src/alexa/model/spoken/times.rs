//! Spoken times of day. An hour with no `pm` or `in the evening` is taken as it stands.

use jiff::{Span, ZonedDateTime};

use super::numbers::Numbers;
use super::{Words, cuts, durations, is, look_up, skip_back, skip_front, strip_back, strip_front, vocabulary};
use crate::locale::Locale;

const NOON: i32 = 12 * 60;
const DAY: i32 = 24 * 60;

pub fn read(words: Words, locale: Locale, now: &ZonedDateTime) -> Option<String> {
    let vocabulary = vocabulary(locale, &ENGLISH, &GERMAN)?;
    let on_the_clock = |time: &ZonedDateTime| time.strftime("%H:%M").to_string();
    if is(words, vocabulary.now) {
        return Some(on_the_clock(now));
    }
    if let Some(duration) = strip_front(words, "in").and_then(|rest| durations::read(rest, locale)) {
        let span: Span = duration.parse().ok().filter(|_| duration.starts_with("PT"))?;
        return now.checked_add(span).ok().as_ref().map(on_the_clock);
    }
    let words: Vec<&str> = skip_front(words, vocabulary.lead_ins).iter().flat_map(|word| split_figures(word)).collect();
    if let Some(code) = look_up(&words, vocabulary.periods) {
        return Some(code.into());
    }
    let (half, clock) = vocabulary
        .halves
        .iter()
        .find_map(|&(phrases, half)| {
            let rest = strip_back(&words, phrases).or_else(|| strip_front(&words, phrases))?;
            (!rest.is_empty()).then(|| (Some(half), skip_front(rest, vocabulary.lead_ins)))
        })
        .unwrap_or((None, &words));
    let (hour, minutes) = Reader { vocabulary, numbers: Numbers::of(locale) }.clock(clock)?;
    let hour = match (half, hour) {
        (Some(Half::Before), 13..) => return None,
        (Some(Half::Before), _) | (Some(Half::Night), 0..=5 | 12) => hour % 12,
        (Some(Half::After | Half::Night), 1..=11) | (Some(Half::Midday), 1..=5) => hour + 12,
        _ => hour,
    };
    let minute = (hour * 60 + minutes).rem_euclid(DAY);
    Some(format!("{:02}:{:02}", minute / 60, minute % 60))
}

/// The part of the day that settles a twelve-hour time.
#[derive(Clone, Copy)]
enum Half {
    Before,
    Midday,
    After,
    Night,
}

struct Vocabulary {
    lead_ins: &'static str,
    now: &'static str,
    periods: &'static [(&'static str, &'static str)],
    halves: &'static [(&'static str, Half)],
    /// In minutes since midnight.
    named: &'static [(&'static str, i32)],
    on_the_hour: &'static str,
    /// Words before an hour that move it by so many minutes.
    fractions: &'static [(&'static str, i32)],
    /// Past and to.
    directions: [(&'static str, i32); 2],
    amounts: &'static [(&'static str, i32)],
    minutes: &'static str,
}

static ENGLISH: Vocabulary = Vocabulary {
    lead_ins: "at|around|at around",
    now: "now|right now",
    periods: &[
        ("morning|this morning|in the morning", "MO"),
        ("afternoon|this afternoon|in the afternoon", "AF"),
        ("evening|this evening|in the evening", "EV"),
        ("night|tonight", "NI"),
    ],
    halves: &[
        ("am|in the morning|this morning", Half::Before),
        ("pm|in the afternoon|this afternoon|in the evening|this evening", Half::After),
        ("at night|tonight", Half::Night),
    ],
    named: &[("noon|midday|twelve noon|12 noon", NOON), ("midnight|twelve midnight|12 midnight", 0)],
    on_the_hour: "oclock",
    fractions: &[("half", 30)],
    directions: [("past|after", 1), ("to|before|till", -1)],
    amounts: &[("quarter|a quarter", 15), ("half", 30)],
    minutes: "minute|minutes",
};

static GERMAN: Vocabulary = Vocabulary {
    lead_ins: "um|gegen",
    now: "jetzt|sofort",
    periods: &[
        ("morgens|am morgen|heute morgen|vormittag|vormittags|am vormittag|früh", "MO"),
        ("nachmittag|nachmittags|am nachmittag|heute nachmittag", "AF"),
        ("abend|abends|am abend|heute abend", "EV"),
        ("nacht|nachts|in der nacht|heute nacht", "NI"),
    ],
    halves: &[
        ("morgens|am morgen|früh|in der früh|vormittags|am vormittag", Half::Before),
        ("mittags", Half::Midday),
        ("nachmittags|am nachmittag|abends|am abend|heute abend", Half::After),
        ("nachts|in der nacht|heute nacht", Half::Night),
    ],
    named: &[("mittag|mittags|am mittag", NOON), ("mitternacht", 0)],
    on_the_hour: "uhr",
    fractions: &[("halb", -30), ("dreiviertel", -15), ("viertel", -45)],
    directions: [("nach", 1), ("vor", -1)],
    amounts: &[("viertel", 15)],
    minutes: "minute|minuten",
};

struct Reader {
    vocabulary: &'static Vocabulary,
    numbers: Numbers,
}

impl Reader {
    /// The hour that was named, and the minutes from it, which may be negative.
    fn clock(&self, words: Words) -> Option<(i32, i32)> {
        let relative = (1..words.len()).find_map(|at| {
            let sign = look_up(&words[at..=at], &self.vocabulary.directions)?;
            let amount = skip_back(&words[..at], self.vocabulary.minutes);
            let amount = look_up(amount, self.vocabulary.amounts).or_else(|| self.below(60, amount))?;
            let (hour, minutes) = self.hour(&words[at + 1..])?;
            Some((hour, minutes + sign * amount))
        });
        relative.or_else(|| self.hour(words)).or_else(|| {
            cuts(words).find_map(|(hour, minutes)| {
                let hour = self.below(24, skip_back(hour, self.vocabulary.on_the_hour))?;
                let after_uhr = words.iter().any(|word| is(&[word], self.vocabulary.on_the_hour));
                let minutes = skip_back(minutes, self.vocabulary.on_the_hour);
                let minutes = self.numbers.digits(minutes).filter(|digits| digits.len() == 2 || after_uhr)?;
                Some((hour, minutes.parse().ok().filter(|minutes| *minutes < 60)?))
            })
        })
    }

    /// `seven o'clock`, `noon`, `halb acht`
    fn hour(&self, words: Words) -> Option<(i32, i32)> {
        if let Some(minutes) = look_up(words, self.vocabulary.named) {
            return Some((minutes / 60, 0));
        }
        let fraction = self.vocabulary.fractions.iter().find_map(|&(word, by)| Some((strip_front(words, word)?, by)));
        let (hour, minutes) = fraction.unwrap_or((words, 0));
        Some((self.below(25, skip_back(hour, self.vocabulary.on_the_hour))?, minutes))
    }

    fn below(&self, limit: i32, words: Words) -> Option<i32> {
        self.numbers.whole(words).filter(|number| *number < limit)
    }
}

/// `7:30pm` becomes `7`, `30` and `pm`.
fn split_figures(word: &str) -> impl Iterator<Item = &str> {
    let letters = word.trim_start_matches(|letter: char| letter.is_ascii_digit() || ":.".contains(letter));
    word[..word.len() - letters.len()].split([':', '.']).chain([letters]).filter(|part| !part.is_empty())
}
