//! The arguments and results of the runtime's calls to the host.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

pub use super::generated::skill_sandbox::node::host::Value;
use crate::mocks::LimitExceeded;

/// JavaScript gets no result as `undefined`, one as itself, and more as an array.
pub type Answer = Result<Vec<Value>, Refusal>;

/// They come from a guest, so each is checked as it is read.
#[derive(Clone)]
pub struct Arguments(pub Vec<Value>);

pub enum Refusal {
    /// An error that Node would throw too. `properties` is an object, such as `{"code": "ERR_INVALID_URL"}`.
    Thrown { class: &'static str, message: String, properties: serde_json::Value },
    /// What the sandbox lacks. It fails the case, whatever the skill makes of the error.
    Unsupported(String),
    /// Ends the instance.
    Trap(wasmtime::Error),
}

impl Arguments {
    /// Whether it is there, and neither `undefined` nor `null`.
    pub fn has(&self, position: usize) -> bool {
        !matches!(self.0.get(position), None | Some(Value::Nothing))
    }

    pub fn flag(&self, position: usize) -> bool {
        matches!(self.0.get(position), Some(Value::Flag(true)))
    }

    pub fn number(&self, position: usize) -> Result<f64, Refusal> {
        match self.0.get(position) {
            Some(Value::Number(number)) => Ok(*number),
            _ => Err(Refusal::wrong_type(position, "number")),
        }
    }

    pub fn text(&self, position: usize) -> Result<&str, Refusal> {
        match self.0.get(position) {
            Some(Value::Text(text)) => Ok(text),
            _ => Err(Refusal::wrong_type(position, "string")),
        }
    }

    /// Text counts as its UTF-8.
    pub fn bytes(&self, position: usize) -> Result<&[u8], Refusal> {
        match self.0.get(position) {
            Some(Value::Bytes(bytes)) => Ok(bytes),
            Some(Value::Text(text)) => Ok(text.as_bytes()),
            _ => Err(Refusal::wrong_type(position, "buffer")),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, position: usize) -> Result<T, Refusal> {
        match self.0.get(position) {
            Some(Value::Json(text)) => serde_json::from_str(text).ok(),
            _ => None,
        }
        .ok_or_else(|| Refusal::wrong_type(position, "object"))
    }
}

impl Refusal {
    pub fn coded(class: &'static str, code: &str, message: impl Into<String>) -> Self {
        Self::Thrown { class, message: message.into(), properties: json!({ "code": code }) }
    }

    /// A call that our own runtime never makes.
    pub fn misuse(reason: &str) -> Self {
        Self::Trap(wasmtime::format_err!("it called the Node.js host, but {reason}"))
    }

    pub fn unknown(function: &str) -> Self {
        Self::misuse(&format!("`{function}` is no function of this release; build the skill again"))
    }

    fn wrong_type(position: usize, expected: &str) -> Self {
        Self::coded("TypeError", "ERR_INVALID_ARG_TYPE", format!("argument {} must be a {expected}", position + 1))
    }

    pub(super) fn into_failure(self) -> wasmtime::Result<Value> {
        let failure = match self {
            Self::Thrown { class, message, properties } => {
                json!({ "type": class, "message": message, "properties": properties })
            }
            Self::Unsupported(what) => json!({ "unsupported": what }),
            Self::Trap(error) => return Err(error),
        };
        Ok(Value::Failure(failure.to_string()))
    }
}

impl From<wasmtime::Error> for Refusal {
    fn from(error: wasmtime::Error) -> Self {
        Self::Trap(error)
    }
}

impl From<LimitExceeded> for Refusal {
    fn from(limit: LimitExceeded) -> Self {
        Self::Trap(limit.into())
    }
}

pub fn nothing() -> Answer {
    Ok(Vec::new())
}

pub fn one(value: impl Into<Value>) -> Answer {
    Ok(vec![value.into()])
}

pub fn json(value: &impl Serialize) -> Value {
    serde_json::to_string(value).map_or(Value::Nothing, Value::Json)
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        Self::Number(number as f64)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Nothing, Into::into)
    }
}
