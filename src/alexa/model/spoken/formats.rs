//! The formats in which Alexa sends dates, times and durations.

use std::ops::RangeInclusive;

use jiff::ToSpan;
use jiff::civil::{Date, ISOWeekDate, Time, Weekday};

use super::is_digits;

pub fn is_date(value: &str) -> bool {
    value == "PRESENT_REF" || days(value).is_some()
}

pub fn is_time(value: &str) -> bool {
    matches!(value, "MO" | "AF" | "EV" | "NI") || clock_time(value).is_some()
}

pub fn is_duration(value: &str) -> bool {
    value.starts_with('P') && value.parse::<jiff::Span>().is_ok()
}

/// Reads `HH:MM`.
pub fn clock_time(value: &str) -> Option<Time> {
    let (hour, minute) = value.split_once(':')?;
    Time::new(padded(hour, 2)?, padded(minute, 2)?, 0, 0).ok()
}

/// The days that an `AMAZON.DATE` value covers. Seasons are the northern ones, by whole months.
pub fn days(value: &str) -> Option<RangeInclusive<Date>> {
    let months = |year: i16, first: i8, count: i32| {
        let first = Date::new(year, first, 1).ok()?;
        Some(first..=first.checked_add((count - 1).months()).ok()?.last_of_month())
    };
    let parts: Vec<&str> = value.split('-').collect();
    if let [decade] = parts[..]
        && let Some(digits) = decade.strip_suffix('X')
    {
        return months(padded::<i16>(digits, 3)? * 10, 1, 120);
    }
    let year = padded(parts[0], 4)?;
    let week = |week: &str, first: Weekday| {
        let day = |weekday| Some(ISOWeekDate::new(year, padded(week.strip_prefix('W')?, 2)?, weekday).ok()?.date());
        Some(day(first)?..=day(Weekday::Sunday)?)
    };
    match parts[1..] {
        [] | ["XX", "XX"] => months(year, 1, 12),
        ["SP"] => months(year, 3, 3),
        ["SU"] => months(year, 6, 3),
        ["FA"] => months(year, 9, 3),
        ["WI"] => months(year, 12, 3),
        [number] if number.starts_with('W') => week(number, Weekday::Monday),
        [number, "WE"] => week(number, Weekday::Saturday),
        [month] | [month, "XX"] => months(year, padded(month, 2)?, 1),
        [month, day] => Date::new(year, padded(month, 2)?, padded(day, 2)?).ok().map(|day| day..=day),
        _ => None,
    }
}

fn padded<T: std::str::FromStr>(digits: &str, width: usize) -> Option<T> {
    (digits.len() == width && is_digits(digits)).then(|| digits.parse().ok())?
}
