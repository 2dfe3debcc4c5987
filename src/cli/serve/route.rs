//! What a method and a path ask for.

use http::header::ALLOW;
use http::{Method, StatusCode};
use percent_encoding::percent_decode_str;

use super::answer::Refusal;
use crate::cli::talk::smapi::Version;

pub enum Route {
    Endpoint,
    Token,
    Reset,
    Smapi { version: Version, skill_id: String, call: Call },
}

pub enum Call {
    /// With the path that the simulation's id is added to.
    Simulate(String),
    Poll(String),
    Invoke,
}

impl Route {
    pub fn find(method: &Method, path: &str) -> Result<Self, Refusal> {
        let segments = Vec::from_iter(path.split('/').filter(|segment| !segment.is_empty()));
        let smapi = |version, skill_id: &str, rest: &[&str]| {
            let call = match rest {
                ["simulations"] => Call::Simulate(format!("/{}", segments.join("/"))),
                ["simulations", id] => Call::Poll((*id).to_owned()),
                ["invocations"] => Call::Invoke,
                _ => return None,
            };
            Some(Self::Smapi { version, skill_id: percent_decode_str(skill_id).decode_utf8_lossy().into(), call })
        };
        let route = match segments.as_slice() {
            [] => Some(Self::Endpoint),
            ["auth", "O2" | "o2", "token"] => Some(Self::Token),
            ["reset"] => Some(Self::Reset),
            ["v1", "skills", id, rest @ ..] => smapi(Version::V1, id, rest),
            ["v2", "skills", id, "stages", "development" | "live", rest @ ..] => smapi(Version::V2, id, rest),
            _ => None,
        };
        let unknown = "nothing is served at this path; `skill-sandbox serve --help` lists the routes";
        let route = route.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, unknown))?;
        let allowed = if route.takes_body() { "POST" } else { "GET" };
        if method != allowed {
            let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, format!("this path takes {allowed}"));
            return Err(Refusal { header: Some((ALLOW, allowed)), ..refusal });
        }
        Ok(route)
    }

    /// OAuth sends a form. The token opens nothing, and asking for it changes nothing.
    pub fn takes_json(&self) -> bool {
        self.takes_body() && !matches!(self, Self::Token)
    }

    fn takes_body(&self) -> bool {
        !matches!(self, Self::Smapi { call: Call::Poll(_), .. })
    }
}
