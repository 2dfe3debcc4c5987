//! Spoken dates. One that leaves out its year, month or week is the next such date, today included.

use jiff::civil::{Date, Weekday};
use jiff::{Span, ToSpan};

use super::numbers::Numbers;
use super::{Words, cuts, durations, is, is_digits, look_up, skip_front, strip_back, strip_front, vocabulary};
use crate::locale::Locale;

pub fn read(words: Words, locale: Locale, today: Date) -> Option<String> {
    let reader =
        Reader { vocabulary: vocabulary(locale, &ENGLISH, &GERMAN)?, locale, numbers: Numbers::of(locale), today };
    let bare = skip_front(words, reader.vocabulary.lead_ins);
    let day = reader.named_day(bare).or_else(|| reader.counted(words)).or_else(|| reader.calendar_day(bare));
    day.map(|day| day.to_string()).or_else(|| reader.period(bare)).filter(|value| !value.starts_with('-'))
}

#[derive(Clone, Copy)]
enum Period {
    Week,
    Weekend,
    Month,
    Year,
    Decade,
    /// With its code and its first month.
    Season(&'static str, i8),
}

struct Vocabulary {
    lead_ins: &'static str,
    /// Between the parts of a date.
    fillers: &'static str,
    days_from_today: &'static [(&'static str, i8)],
    holidays: &'static [(&'static str, (i8, i8))],
    /// This, next and last.
    shifts: [(&'static str, i8); 3],
    weekdays: [&'static str; 7],
    months: [&'static str; 12],
    periods: &'static [(&'static str, Period)],
    /// What goes before and after a duration that counts forwards, then the same for backwards.
    counts: [(&'static str, &'static str); 2],
}

static ENGLISH: Vocabulary = Vocabulary {
    lead_ins: "on|the|on the|in|in the",
    fillers: "the|of",
    days_from_today: &[
        ("today|tonight|now|right now", 0),
        ("tomorrow", 1),
        ("day after tomorrow", 2),
        ("yesterday", -1),
        ("day before yesterday", -2),
    ],
    holidays: &[
        ("new years day", (1, 1)),
        ("valentines day", (2, 14)),
        ("halloween", (10, 31)),
        ("christmas eve", (12, 24)),
        ("christmas|christmas day", (12, 25)),
        ("new years eve", (12, 31)),
    ],
    shifts: [("this|this coming", 0), ("next", 1), ("last", -1)],
    weekdays: ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"],
    months: [
        "january|jan",
        "february|feb",
        "march|mar",
        "april|apr",
        "may",
        "june|jun",
        "july|jul",
        "august|aug",
        "september|sep|sept",
        "october|oct",
        "november|nov",
        "december|dec",
    ],
    periods: &[
        ("week", Period::Week),
        ("weekend", Period::Weekend),
        ("month", Period::Month),
        ("year", Period::Year),
        ("decade", Period::Decade),
        ("spring", Period::Season("SP", 3)),
        ("summer", Period::Season("SU", 6)),
        ("fall|autumn", Period::Season("FA", 9)),
        ("winter", Period::Season("WI", 12)),
    ],
    counts: [("in", "from now|from today"), ("", "ago")],
};

static GERMAN: Vocabulary = Vocabulary {
    lead_ins: "am|im|an|der|den|dem|das|die|zum|in der",
    fillers: "der|den|dem",
    days_from_today: &[("heute|jetzt", 0), ("morgen", 1), ("übermorgen", 2), ("gestern", -1), ("vorgestern", -2)],
    holidays: &[
        ("neujahr", (1, 1)),
        ("valentinstag", (2, 14)),
        ("halloween", (10, 31)),
        ("heiligabend", (12, 24)),
        ("weihnachten", (12, 25)),
        ("silvester", (12, 31)),
    ],
    shifts: [
        ("diese|diesen|dieses|dieser|diesem", 0),
        ("nächste|nächsten|nächstes|nächster|kommende|kommenden|kommendes|kommender", 1),
        ("letzte|letzten|letztes|letzter|vergangene|vergangenen|vergangenes|vorige|vorigen|voriges", -1),
    ],
    weekdays: ["montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag|sonnabend", "sonntag"],
    months: [
        "januar|jänner",
        "februar",
        "märz",
        "april",
        "mai",
        "juni",
        "juli",
        "august",
        "september",
        "oktober",
        "november",
        "dezember",
    ],
    periods: &[
        ("woche", Period::Week),
        ("wochenende", Period::Weekend),
        ("monat", Period::Month),
        ("jahr", Period::Year),
        ("jahrzehnt", Period::Decade),
        ("frühling|frühjahr", Period::Season("SP", 3)),
        ("sommer", Period::Season("SU", 6)),
        ("herbst", Period::Season("FA", 9)),
        ("winter", Period::Season("WI", 12)),
    ],
    counts: [("in|heute in", ""), ("vor", "")],
};

struct Reader {
    vocabulary: &'static Vocabulary,
    locale: Locale,
    numbers: Numbers,
    today: Date,
}

impl Reader {
    /// `tomorrow`, `christmas`, `next friday`
    fn named_day(&self, words: Words) -> Option<Date> {
        if let Some(days) = look_up(words, self.vocabulary.days_from_today) {
            return self.today.checked_add(days.days()).ok();
        }
        if let Some((month, day)) = look_up(words, self.vocabulary.holidays) {
            return self.dated(None, month, day);
        }
        let (shift, rest) = self.shifted(words);
        let weekday = Weekday::from_monday_one_offset(position(rest, &self.vocabulary.weekdays)?).ok()?;
        match shift.unwrap_or_default() {
            0 => self.today.yesterday().ok()?.nth_weekday(1, weekday).ok(),
            nth => self.today.nth_weekday(nth.into(), weekday).ok(),
        }
    }

    /// `in three days`, `two weeks ago`
    fn counted(&self, words: Words) -> Option<Date> {
        let [ahead, back] = self.vocabulary.counts.map(|(before, after)| {
            let duration =
                durations::read(strip_front(words, before).or_else(|| strip_back(words, after))?, self.locale)?;
            duration.parse::<Span>().ok().filter(|_| !duration.contains('T'))
        });
        self.today.checked_add(ahead.or(back.map(Span::negate))?).ok()
    }

    /// `march first`, `friday the sixth of march 2026`, `the fifteenth`, `1.3.2026`
    fn calendar_day(&self, words: Words) -> Option<Date> {
        let words = self.vocabulary.weekdays.iter().find_map(|day| strip_front(words, day)).unwrap_or(words);
        let words = skip_front(words, self.vocabulary.fillers);
        if let [word] = words
            && let Some(date) = self.in_figures(word)
        {
            return Some(date);
        }
        let Some((before, month, after)) = self.around_month(words) else {
            // A bare figure is a number rather than a day.
            let day = self.numbers.ordinal(words).filter(|_| !is_digits(words[0]))?.parse().ok()?;
            let months = (0..3).filter_map(|ahead| self.today.first_of_month().checked_add(ahead.months()).ok());
            return months.filter_map(|first| first.with().day(day).build().ok()).find(|date| *date >= self.today);
        };
        let dated = |day: Words, year: Words| {
            let day = self.numbers.ordinal(day).map_or_else(|| self.numbers.whole(day), |day| day.parse().ok())?;
            self.dated(if year.is_empty() { None } else { Some(self.year(year)?) }, month, day)
        };
        match before {
            [] => cuts(skip_front(after, self.vocabulary.fillers)).find_map(|(day, year)| dated(day, year)),
            _ => dated(strip_back(before, self.vocabulary.fillers).unwrap_or(before), after),
        }
    }

    fn in_figures(&self, word: &str) -> Option<Date> {
        let parts: Vec<&str> = word.split(if self.locale.language() == "de" { '.' } else { '/' }).collect();
        let (first, second, year) = match parts[..] {
            [first, second] => (first, second, None),
            [first, second, year] => (first, second, Some(self.year(&[year])?)),
            _ => return None,
        };
        let (month, day) = if self.locale.as_str() == "en-US" { (first, second) } else { (second, first) };
        self.dated(year, month.parse().ok()?, day.parse().ok()?)
    }

    /// `next week`, `last winter`, `december`, `june 2030`, `nineteen eighty four`
    fn period(&self, words: Words) -> Option<String> {
        let (shift, rest) = self.shifted(words);
        let (year, this_month) = (self.today.year(), self.today.month());
        if let Some(([], month, after)) = self.around_month(rest) {
            let year = match (shift, after) {
                (None | Some(0), []) => year + i16::from(month < this_month),
                (Some(1), []) => year + i16::from(month <= this_month),
                (Some(_), []) => year - i16::from(month >= this_month),
                (None, _) => self.year(skip_front(after, self.vocabulary.fillers))?,
                (Some(_), _) => return None,
            };
            return Some(format!("{year:04}-{month:02}"));
        }
        let Some(period) = look_up(rest, self.vocabulary.periods) else {
            return self.year(words).map(|year| year.to_string());
        };
        let by = i16::from(shift.or(matches!(period, Period::Weekend | Period::Season(..)).then_some(0))?);
        let week = || {
            let week = self.today.checked_add(by.weeks()).ok()?.iso_week_date();
            Some(format!("{:04}-W{:02}", week.year(), week.week()))
        };
        Some(match period {
            Period::Week => week()?,
            Period::Weekend => week()? + "-WE",
            Period::Month => self.today.checked_add(by.months()).ok()?.strftime("%Y-%m").to_string(),
            Period::Year => format!("{:04}", year + by),
            Period::Decade => format!("{:03}X", year / 10 + by),
            Period::Season(code, first_month) => {
                let last_began = year - i16::from(this_month < first_month);
                let is_on = (this_month - first_month).rem_euclid(12) < 3;
                let ahead = match by {
                    0 => i16::from(!is_on),
                    1 => 1,
                    _ => -i16::from(is_on),
                };
                format!("{:04}-{code}", last_began + ahead)
            }
        })
    }

    fn dated(&self, year: Option<i16>, month: i8, day: i8) -> Option<Date> {
        match year {
            Some(year) => Date::new(year, month, day).ok(),
            // The next 29 February may be eight years away.
            None => (0..=8)
                .filter_map(|ahead| Date::new(self.today.year() + ahead, month, day).ok())
                .find(|date| *date >= self.today),
        }
    }

    fn year(&self, words: Words) -> Option<i16> {
        self.numbers.digits(words)?.parse().ok().filter(|year| (1500..2200).contains(year))
    }

    fn shifted<'a>(&self, words: Words<'a>) -> (Option<i8>, Words<'a>) {
        let shifted = self.vocabulary.shifts.iter().find_map(|&(word, by)| Some((Some(by), strip_front(words, word)?)));
        shifted.unwrap_or((None, words))
    }

    fn around_month<'a>(&self, words: Words<'a>) -> Option<(Words<'a>, i8, Words<'a>)> {
        (0..words.len())
            .find_map(|at| Some((&words[..at], position(&words[at..=at], &self.vocabulary.months)?, &words[at + 1..])))
    }
}

/// Counted from 1.
fn position(words: Words, names: &[&str]) -> Option<i8> {
    (1..).zip(names).find(|(_, name)| is(words, name)).map(|(position, _)| position)
}
