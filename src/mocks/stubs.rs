//! The answers that a case gives for HTTP calls.

use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use url::Url;
use wildmatch::WildMatchPattern;

use super::http::{HttpRequest, HttpResponse};

#[derive(Clone, Debug)]
pub struct Stub {
    /// In upper case. `None` for any method.
    pub method: Option<String>,
    pub url: UrlPattern,
    /// Shared, since a turn's stubs are copied each time that it is taken.
    pub response: Arc<HttpResponse>,
    pub delay: Duration,
}

/// A whole URL, in which `*` stands for any text. `?` stands for itself, since it starts the query.
#[derive(Clone, Debug)]
pub struct UrlPattern(WildMatchPattern<'*', '\0'>);

impl Stub {
    pub fn answers(&self, request: &HttpRequest) -> bool {
        self.method.as_ref().is_none_or(|method| *method == request.method) && self.url.matches(request.url.as_str())
    }
}

impl UrlPattern {
    pub fn new(pattern: &str) -> Self {
        // A request's URL arrives normalised (`https://a.example` gains its slash), so a literal one is too.
        let normalised = Url::parse(pattern).ok().filter(|_| !pattern.contains('*'));
        Self(WildMatchPattern::new(normalised.as_ref().map_or(pattern, Url::as_str)))
    }

    pub fn matches(&self, url: &str) -> bool {
        self.0.matches(url) || self.0.matches(&percent_decode_str(url).decode_utf8_lossy())
    }
}

/// The YAML that would answer this request.
pub(super) fn stub_to_add(request: &HttpRequest) -> String {
    let url = serde_json::Value::from(request.url.as_str());
    format!("add a stub:\ngiven:\n  http:\n    - {{ method: {}, url: {url}, json: {{}} }}", request.method)
}
