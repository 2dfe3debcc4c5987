//! Instants, durations, zones and sizes, as users type them.

use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp};

use crate::suggest;

const MAX_DURATION: Duration = Duration::from_secs(100 * 366 * 24 * 3600);
/// All that a 32-bit guest can address.
const MAX_MEMORY_BYTES: f64 = (4_u64 << 30) as f64;

pub fn instant(text: &str) -> Result<Timestamp, String> {
    let instant: Timestamp = text.trim().parse().map_err(|_| match text.trim().parse::<jiff::civil::DateTime>() {
        Ok(local) => format!("`{text}` has no offset, so it is not one instant; for UTC write `{local}Z`"),
        Err(_) => format!("`{text}` is not an instant; write one such as `2026-03-01T09:00:00Z`"),
    })?;
    if instant < Timestamp::UNIX_EPOCH {
        return Err(format!("`{text}` is before 1970, where WASI's clock begins"));
    }
    Ok(instant)
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let span: Span = text.trim().parse().map_err(|_| match text.trim().parse::<f64>() {
        Ok(_) => format!("`{text}` has no unit; write `{text}s`, `{text}ms`, `{text}m`, `{text}h` or `{text}d`"),
        Err(_) => format!("`{text}` is not a duration; write one such as `90s`, `1h 30m`, `2d` or `PT5M`"),
    })?;
    let exact = span.to_duration(SpanRelativeTo::days_are_24_hours());
    let exact =
        exact.map_err(|_| format!("`{text}` has no fixed length, as months and years differ; count it in days"))?;
    let duration = Duration::try_from(exact).map_err(|_| format!("`{text}` is negative"))?;
    if duration > MAX_DURATION {
        return Err(format!("`{text}` is longer than the limit of 100 years"));
    }
    Ok(duration)
}

pub fn time_zone(text: &str) -> Result<TimeZone, String> {
    TimeZone::get(text.trim()).ok().filter(|zone| zone.iana_name().is_some()).ok_or_else(|| {
        let names: Vec<String> = jiff::tz::db().available().map(|name| name.to_string()).collect();
        let nearest = suggest::nearest(text, names.iter().map(String::as_str));
        format!("`{text}` is not an IANA time zone, such as `{}`", nearest.unwrap_or("Europe/Berlin"))
    })
}

/// A megabyte is 1,024 kilobytes, as in Lambda's settings.
pub fn memory(text: &str) -> Result<usize, String> {
    let (number, unit) = text.trim().split_at(text.trim().find(char::is_alphabetic).unwrap_or(0));
    let shift = match unit.to_ascii_lowercase().as_str() {
        "kib" | "kb" | "k" => Some(10),
        "mib" | "mb" | "m" => Some(20),
        "gib" | "gb" | "g" => Some(30),
        _ => None,
    };
    let bytes = shift.zip(number.trim().parse::<f64>().ok()).map(|(shift, number)| number * f64::from(1 << shift));
    match bytes {
        Some(bytes @ 1.0..=MAX_MEMORY_BYTES) => Ok(bytes as usize),
        _ => Err(format!("`{text}` is not a memory size up to 4GiB; write one such as `256MiB`")),
    }
}
