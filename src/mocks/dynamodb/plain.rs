//! Items as the plain JSON of case files, and as DynamoDB's typed values.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use dynoxide::types::normalize_number_for_sort;
use dynoxide::{AttributeValue, Item};
use serde_json::{Number, Value};

use super::tables::KeyKind;

/// JSON has no binary type, so the table's `keys` say which strings are base64.
pub fn to_item(plain: &Value, keys: &[(String, KeyKind)]) -> Result<Item, String> {
    let AttributeValue::M(mut item) = to_attribute(plain) else {
        return Err("an item must be a map of attributes".into());
    };
    for (name, _) in keys.iter().filter(|(_, kind)| *kind == KeyKind::Binary) {
        if let Some(AttributeValue::S(text)) = item.get(name) {
            let bytes = BASE64_STANDARD.decode(text).map_err(|_| format!("binary key `{name}` must be base64"))?;
            item.insert(name.clone(), AttributeValue::B(bytes));
        }
    }
    Ok(item)
}

pub fn from_item(item: &Item) -> Value {
    let mut attributes: Vec<_> = item.iter().collect();
    attributes.sort_unstable_by_key(|(name, _)| *name);
    attributes.into_iter().map(|(name, value)| (name.clone(), from_attribute(value))).collect()
}

pub fn from_attribute(value: &AttributeValue) -> Value {
    match value {
        AttributeValue::S(text) => text.as_str().into(),
        AttributeValue::N(digits) => number(digits),
        AttributeValue::B(bytes) => BASE64_STANDARD.encode(bytes).into(),
        AttributeValue::BOOL(flag) => (*flag).into(),
        AttributeValue::NULL(_) => Value::Null,
        AttributeValue::SS(set) => sorted(set, Clone::clone).map(String::as_str).collect(),
        AttributeValue::NS(set) => sorted(set, |digits| normalize_number_for_sort(digits)).map(|n| number(n)).collect(),
        AttributeValue::BS(set) => sorted(set, Clone::clone).map(|bytes| BASE64_STANDARD.encode(bytes)).collect(),
        AttributeValue::L(list) => list.iter().map(from_attribute).collect(),
        AttributeValue::M(map) => from_item(map),
    }
}

fn to_attribute(plain: &Value) -> AttributeValue {
    match plain {
        Value::Null => AttributeValue::NULL(true),
        Value::Bool(flag) => AttributeValue::BOOL(*flag),
        Value::Number(number) => AttributeValue::N(number.to_string()),
        Value::String(text) => AttributeValue::S(text.clone()),
        Value::Array(list) => AttributeValue::L(list.iter().map(to_attribute).collect()),
        Value::Object(map) => {
            AttributeValue::M(map.iter().map(|(k, value)| (k.clone(), to_attribute(value))).collect())
        }
    }
}

fn number(digits: &str) -> Value {
    digits.parse::<Number>().map_or_else(|_| digits.into(), Value::Number)
}

fn sorted<T, K: Ord>(set: &[T], key: impl Fn(&T) -> K) -> impl Iterator<Item = &T> {
    let mut members: Vec<&T> = set.iter().collect();
    members.sort_by_cached_key(|member| key(member));
    members.into_iter()
}
