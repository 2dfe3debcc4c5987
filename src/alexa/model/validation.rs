//! The dialog model's rules for slot values.

use std::sync::Arc;

use jiff::civil::{Date, Time};
use jiff::{Span, ZonedDateTime};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::spoken::formats;
use super::{Prompt, SlotValue, text};

#[derive(Debug)]
pub struct Validation {
    pub rule: ValidationRule,
    /// What Alexa says when the rule fails.
    pub prompt: Arc<Prompt>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ValidationRule {
    HasEntityResolutionMatch,
    IsInSet {
        #[serde(deserialize_with = "scalars")]
        values: Vec<String>,
    },
    IsNotInSet {
        #[serde(deserialize_with = "scalars")]
        values: Vec<String>,
    },
    IsGreaterThan {
        #[serde(deserialize_with = "number")]
        value: f64,
    },
    IsGreaterThanOrEqualTo {
        #[serde(deserialize_with = "number")]
        value: f64,
    },
    IsLessThan {
        #[serde(deserialize_with = "number")]
        value: f64,
    },
    IsLessThanOrEqualTo {
        #[serde(deserialize_with = "number")]
        value: f64,
    },
    IsInDuration {
        #[serde(default)]
        start: Bound,
        #[serde(default)]
        end: Bound,
    },
    IsNotInDuration {
        #[serde(default)]
        start: Bound,
        #[serde(default)]
        end: Bound,
    },
}

/// One end of a time span. The span includes it.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "Option<String>")]
pub enum Bound {
    #[default]
    Open,
    Date(Date),
    Time(Time),
    /// Negative for the past.
    FromNow(Span),
}

impl ValidationRule {
    /// Whether Alexa accepts `said` when the device's clock shows `now`. `said` needs its resolutions.
    ///
    /// A value that the rule cannot compare, such as `?` for a number or `EV` for a time, fails. A week, month or
    /// year is inside a time span if one of its days is.
    pub fn accepts(&self, said: &SlotValue, now: &ZonedDateTime) -> bool {
        let number = said.value.parse::<f64>().ok().filter(|number| number.is_finite());
        let among = |values: &[String]| {
            let key = text::key(&said.value);
            values.iter().any(|value| text::key(value) == key)
        };
        match self {
            Self::HasEntityResolutionMatch => said.entities().next().is_some(),
            Self::IsInSet { values } => among(values),
            Self::IsNotInSet { values } => !among(values),
            Self::IsGreaterThan { value } => number.is_some_and(|number| number > *value),
            Self::IsGreaterThanOrEqualTo { value } => number.is_some_and(|number| number >= *value),
            Self::IsLessThan { value } => number.is_some_and(|number| number < *value),
            Self::IsLessThanOrEqualTo { value } => number.is_some_and(|number| number <= *value),
            Self::IsInDuration { start, end } => is_within(&said.value, *start, *end, now) == Some(true),
            Self::IsNotInDuration { start, end } => is_within(&said.value, *start, *end, now) == Some(false),
        }
    }
}

fn is_within(value: &str, start: Bound, end: Bound, now: &ZonedDateTime) -> Option<bool> {
    if let Some(time) = formats::clock_time(value) {
        let (start, end) = (start.time(now, Time::MIN)?, end.time(now, Time::MAX)?);
        let crosses_midnight = start > end;
        return Some(if crosses_midnight { time >= start || time <= end } else { (start..=end).contains(&time) });
    }
    let days = formats::days(value)?;
    Some(*days.end() >= start.date(now, Date::MIN)? && *days.start() <= end.date(now, Date::MAX)?)
}

impl Bound {
    fn date(self, now: &ZonedDateTime, open: Date) -> Option<Date> {
        match self {
            Self::Open => Some(open),
            Self::Date(date) => Some(date),
            Self::Time(_) => None,
            Self::FromNow(span) => Some(now.datetime().saturating_add(span).date()),
        }
    }

    fn time(self, now: &ZonedDateTime, open: Time) -> Option<Time> {
        match self {
            Self::Open => Some(open),
            Self::Date(_) => None,
            Self::Time(time) => Some(time),
            Self::FromNow(span) => {
                let then = now.checked_add(span).ok()?;
                Time::new(then.hour(), then.minute(), 0, 0).ok()
            }
        }
    }
}

impl TryFrom<Option<String>> for Bound {
    type Error = String;

    fn try_from(written: Option<String>) -> Result<Self, String> {
        let Some(written) = written.filter(|written| !written.is_empty()) else { return Ok(Self::Open) };
        // The sign of a duration is found both before the `P` and before the number.
        let span = || {
            let span: Span = written.replace('-', "").parse().ok()?;
            Some(Self::FromNow(if written.contains('-') { span.negate() } else { span }))
        };
        formats::clock_time(&written)
            .map(Self::Time)
            .or_else(|| written.parse().ok().map(Self::Date))
            .or_else(span)
            .ok_or_else(|| format!("`{written}` is not a date, a time or a duration such as `P7D`"))
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a validation rule, with `type` and `prompt`")]
pub(super) struct WrittenValidation {
    pub prompt: String,
    #[serde(flatten)]
    pub rule: ValidationRule,
}

fn number<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let written = unquoted(Value::deserialize(from)?);
    written.parse().map_err(|_| D::Error::custom(format!("a comparison needs a number, and `{written}` is not one")))
}

fn scalars<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().map(unquoted).collect())
}

fn unquoted(scalar: Value) -> String {
    scalar.as_str().map_or_else(|| scalar.to_string(), String::from)
}
