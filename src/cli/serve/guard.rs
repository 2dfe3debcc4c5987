//! Turns away what a web page in the user's browser could send.

use std::net::IpAddr;

use http::header::{CONTENT_TYPE, HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderMap, StatusCode};

use super::answer::Refusal;

pub struct Guard {
    /// In lower case.
    names: Vec<String>,
}

impl Guard {
    pub fn new<'a>(names: impl Iterator<Item = &'a String>) -> Self {
        Self { names: names.map(|name| name.to_ascii_lowercase()).chain(["localhost".to_owned()]).collect() }
    }

    pub fn admit(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        // The server has no pages, so every origin is foreign. `none` is the user's own address bar.
        if headers.contains_key(ORIGIN) || headers.get("sec-fetch-site").is_some_and(|site| site != "none") {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "requests from web pages are refused"));
        }
        // A page can point its own name at this machine, and then has the same origin. It cannot do so with an address.
        let authority = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let host = authority.as_ref().map(Authority::host).unwrap_or_default().to_ascii_lowercase();
        if host.trim_matches(['[', ']']).parse::<IpAddr>().is_err() && !self.names.contains(&host) {
            let message = format!("the host `{host}` is not this server's; if it is, name it with `--allow-host`");
            return Err(Refusal::new(StatusCode::FORBIDDEN, message));
        }
        Ok(())
    }
}

/// A browser sends this type only once the server has agreed, which it never does.
pub fn require_json(headers: &HeaderMap) -> Result<(), Refusal> {
    let declared = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    match declared.is_some_and(|essence| essence.trim().eq_ignore_ascii_case("application/json")) {
        true => Ok(()),
        false => Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "send `Content-Type: application/json`")),
    }
}
