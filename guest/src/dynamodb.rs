//! DynamoDB: any operation in its own JSON, and items as your own types.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Result;
use crate::bindings::skill_sandbox::skill::dynamodb as raw;
pub use crate::bindings::skill_sandbox::skill::dynamodb::ServiceError;

/// Each user's attributes, in the layout of the ASK SDK's DynamoDB adapter.
#[derive(Clone, Copy, Debug)]
pub struct Persistence<'a> {
    pub table: &'a str,
}

/// Runs an operation such as `UpdateItem`. DynamoDB's refusals are [`ServiceError`]s.
pub fn call(operation: &str, request: &Value) -> Result<Value> {
    Ok(serde_json::from_str(&raw::call(operation, &request.to_string())?)?)
}

pub fn get<T: DeserializeOwned>(table: &str, key: &Value) -> Result<Option<T>> {
    let request = json!({ "TableName": table, "Key": to_attribute(key)["M"], "ConsistentRead": true });
    let Some(item) = call("GetItem", &request)?.get_mut("Item").map(Value::take) else { return Ok(None) };
    Ok(Some(serde_json::from_value(from_attribute(&json!({ "M": item }))?)?))
}

pub fn put(table: &str, item: &impl Serialize) -> Result<()> {
    call("PutItem", &json!({ "TableName": table, "Item": to_attribute(&serde_json::to_value(item)?)["M"] })).map(drop)
}

impl Persistence<'_> {
    pub fn load<T: DeserializeOwned>(self, user_id: &str) -> Result<Option<T>> {
        let item: Option<Value> = get(self.table, &json!({ "id": user_id }))?;
        Ok(item.map(|item| T::deserialize(&item["attributes"])).transpose()?)
    }

    pub fn save(self, user_id: &str, attributes: &impl Serialize) -> Result<()> {
        put(self.table, &json!({ "id": user_id, "attributes": serde_json::to_value(attributes)? }))
    }
}

/// Plain JSON as an attribute value: `7` is `{"N": "7"}`.
pub fn to_attribute(value: &Value) -> Value {
    match value {
        Value::Null => json!({ "NULL": true }),
        Value::Bool(flag) => json!({ "BOOL": flag }),
        Value::Number(number) => json!({ "N": number.to_string() }),
        Value::String(text) => json!({ "S": text }),
        Value::Array(items) => json!({ "L": Value::from_iter(items.iter().map(to_attribute)) }),
        Value::Object(map) => {
            json!({ "M": Value::from_iter(map.iter().map(|(key, value)| (key, to_attribute(value)))) })
        }
    }
}

/// An attribute value as plain JSON. Sets become lists, and binary stays base64.
pub fn from_attribute(attribute: &Value) -> Result<Value> {
    let number = |digits: &Value| Result::<Value>::Ok(serde_json::from_str(digits.as_str().unwrap_or_default())?);
    let (kind, value) =
        attribute.as_object().and_then(|map| map.iter().next()).ok_or("this is not an attribute value")?;
    match (kind.as_str(), value) {
        ("NULL", _) => Ok(Value::Null),
        ("N", digits) => number(digits),
        ("NS", Value::Array(items)) => items.iter().map(number).collect(),
        ("L", Value::Array(items)) => items.iter().map(from_attribute).collect(),
        ("M", Value::Object(map)) => map.iter().map(|(key, value)| Ok((key, from_attribute(value)?))).collect(),
        (_, plain) => Ok(plain.clone()),
    }
}
