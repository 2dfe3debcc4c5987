//! What a call gives back: the wire response, and what reports need to know about it.

use dynoxide::DynoxideError;
use serde_json::{Value, json};

use crate::mocks::aws;
use crate::mocks::http::HttpResponse;

#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub status: u16,
    /// Wire JSON with sorted attributes. An error has `__type` and `message`.
    pub body: String,
    /// One short line for reports: `Scores {id: "amzn1.ask.account.TEST"}`.
    pub summary: String,
    /// Each item that was really put, updated or deleted.
    pub written: Vec<Written>,
    pub undeclared_table: Option<String>,
    /// Why the mock cannot answer as DynamoDB would. The case must fail, even if the skill catches the error.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub table: String,
    /// Plain JSON.
    pub key: Value,
}

impl Answer {
    pub fn throttled() -> Self {
        Self::from(DynoxideError::ProvisionedThroughputExceededException(
            "The level of configured provisioned throughput for the table was exceeded.".into(),
        ))
    }

    pub fn internal_error() -> Self {
        Self::from(DynoxideError::InternalServerError("Internal server error".into()))
    }

    /// The error's code and message, if this is one.
    pub fn error(&self) -> Option<(String, String)> {
        if self.status == 200 {
            return None;
        }
        let body: Value = serde_json::from_str(&self.body).ok()?;
        let code = body["__type"].as_str()?.rsplit('#').next()?;
        Some((code.into(), body["message"].as_str()?.into()))
    }

    pub fn into_http(self) -> HttpResponse {
        let checksum = crc32fast::hash(self.body.as_bytes());
        let mut response = HttpResponse::new(self.status, "application/x-amz-json-1.0", self.body);
        response.headers.push(("x-amz-crc32".into(), checksum.to_string()));
        response.headers.push(("x-amzn-requestid".into(), aws::REQUEST_ID.into()));
        response
    }

    pub(super) fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    /// The status is 400 because SDKs retry a 500.
    pub(super) fn refused(reason: String) -> Self {
        let body = json!({"__type": "com.amazon.coral.service#UnsupportedOperationException", "message": reason});
        Self { refusal: Some(reason), ..Self::new(400, body) }
    }

    pub(super) fn reports_missing_table(&self) -> bool {
        // A PartiQL batch and a transaction report it for each statement.
        self.body.contains("#ResourceNotFoundException\"") || self.body.contains(r#""Code":"ResourceNotFound""#)
    }

    pub(super) fn reports_key_mismatch(&self) -> bool {
        ["Type mismatch", "not match the schema", "not match schema", "data type should match"]
            .iter()
            .any(|words| self.body.contains(words))
    }

    /// Appends our advice to an error's message.
    pub(super) fn add_hint(&mut self, hint: &str) {
        let Ok(mut body) = serde_json::from_str::<Value>(&self.body) else { return };
        for field in ["message", "Message"] {
            if let Some(Value::String(message)) = body.get_mut(field) {
                *message = format!("{message} (skill-sandbox: {hint})");
            }
        }
        self.body = body.to_string();
    }

    fn new(status: u16, mut body: Value) -> Self {
        // The engine keeps items in hash maps, whose order differs from one read to the next.
        body.sort_all_objects();
        Self { status, body: body.to_string(), ..Self::default() }
    }
}

impl From<DynoxideError> for Answer {
    fn from(error: DynoxideError) -> Self {
        let mut body = serde_json::from_str(&error.to_json()).unwrap_or_else(|_| json!({"__type": error.error_type()}));
        // DynamoDB spells it `Message` on some errors. Those get both.
        body["message"] = error.to_string().into();
        Self::new(error.status_code(), body)
    }
}
