//! JavaScript's conversions, which show through in i18next's answers.

use std::borrow::Cow;

use fixed_decimal::{UnsignedDecimal, UnsignedRoundingMode};
use serde_json::Value;

pub fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(_) | Value::Object(_) => true,
    }
}

pub fn is_container(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// `String(value)`, except that null is empty, as it is in a joined array and in a placeholder.
pub fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Number(n) => number(n.as_f64().unwrap_or(f64::NAN)).into(),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(",").into(),
        Value::Object(_) => "[object Object]".into(),
    }
}

/// `String(n)`.
pub fn number(n: f64) -> String {
    match n.abs() {
        0.0 => "0".into(),
        1e-6..1e21 => n.to_string(),
        _ => exponential(n),
    }
}

/// `n.toExponential()`.
pub fn exponential(n: f64) -> String {
    let text = format!("{n:e}");
    if text.contains("e-") { text } else { text.replace('e', "e+") }
}

/// `n.toFixed(decimals)` for `n >= 0`.
pub fn fixed(n: f64, decimals: i16) -> String {
    if n >= 1e21 { number(n) } else { rounded(exact(n), -decimals).padded_end(-decimals).to_string() }
}

/// `n.toExponential(decimals)` for `n >= 0`.
pub fn fixed_exponential(n: f64, decimals: i16) -> String {
    let value = significant(n, decimals + 1);
    let exponent = value.nonzero_magnitude_start();
    let mantissa = value.multiplied_pow10(-exponent).trimmed_start().trimmed_end().padded_end(-decimals);
    format!("{mantissa}e{exponent:+}")
}

/// `n.toPrecision(digits)` for `n >= 0`.
pub fn precision(n: f64, digits: i16) -> String {
    let value = significant(n, digits);
    match value.nonzero_magnitude_start() {
        exponent if exponent < -6 || exponent >= digits => fixed_exponential(n, digits - 1),
        exponent => value.trimmed_end().padded_end(exponent + 1 - digits).to_string(),
    }
}

/// JavaScript rounds a tie up, where Rust's formatting rounds it to even.
pub fn rounded(value: UnsignedDecimal, position: i16) -> UnsignedDecimal {
    value.rounded_with_mode(position, UnsignedRoundingMode::HalfExpand)
}

/// `JSON.stringify(value)`.
pub fn json(value: &Value) -> String {
    match value {
        Value::Number(_) => text(value).into_owned(),
        Value::Array(items) => format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(",")),
        Value::Object(map) => {
            let mut entries: Vec<_> = map.iter().collect();
            // An object lists the keys that look like indexes first, in order.
            entries.sort_by_key(|(key, _)| index(key).unwrap_or(usize::MAX));
            let entries = entries.iter().map(|(key, value)| format!("{}:{}", Value::from(key.as_str()), json(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

/// `parent[name]`, for own properties.
pub fn property<'a>(parent: &'a Value, name: &str) -> Option<Cow<'a, Value>> {
    match parent {
        Value::Object(map) => map.get(name).map(Cow::Borrowed),
        Value::Array(items) if name == "length" => Some(Cow::Owned(items.len().into())),
        Value::Array(items) => items.get(index(name)?).map(Cow::Borrowed),
        _ => None,
    }
}

/// One step along a path. The only owned value is a length, which has no properties.
pub fn step<'a>(parent: Cow<'a, Value>, name: &str) -> Option<Cow<'a, Value>> {
    let Cow::Borrowed(parent) = parent else { return None };
    property(parent, name)
}

fn index(name: &str) -> Option<usize> {
    let canonical = name == "0" || !name.starts_with(['0', '+']);
    name.parse::<u32>().ok().filter(|_| canonical).map(|index| index as usize)
}

fn significant(n: f64, digits: i16) -> UnsignedDecimal {
    let value = exact(n);
    let position = value.nonzero_magnitude_start() + 1 - digits;
    rounded(value, position)
}

fn exact(n: f64) -> UnsignedDecimal {
    // No double has more decimals than this.
    format!("{n:.1074}").parse().unwrap_or_default()
}
