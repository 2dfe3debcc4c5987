//! The server's responses.

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HeaderName, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use http::{Response, StatusCode};
use http_body_util::Full;
use serde_json::json;

use crate::source::Mistake;

pub type Answer = Response<Full<Bytes>>;

/// Why a request is not served.
pub struct Refusal {
    pub status: StatusCode,
    pub message: String,
    pub header: Option<(HeaderName, &'static str)>,
}

pub fn json(body: impl Into<Bytes>) -> Answer {
    answer(StatusCode::OK, "application/json", body.into())
}

pub fn text(status: StatusCode, body: String) -> Answer {
    answer(status, "text/plain; charset=utf-8", body.into())
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), header: None }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// In the shape of SMAPI's errors.
    pub fn answer(self) -> Answer {
        let mut answer = json(json!({ "message": self.message }).to_string());
        *answer.status_mut() = self.status;
        answer.headers_mut().extend(self.header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        answer
    }
}

impl From<Mistake> for Refusal {
    fn from(Mistake { message, hint, .. }: Mistake) -> Self {
        Self::bad_request(Vec::from_iter([message].into_iter().chain(hint)).join("; "))
    }
}

fn answer(status: StatusCode, content_type: &'static str, body: Bytes) -> Answer {
    let mut answer = Response::new(Full::new(body));
    *answer.status_mut() = status;
    answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    answer.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    answer
}
