//! Alexa's service APIs: what a skill may read of the user's account, and the alerts that it may set.

mod account;
mod grants;
mod products;
mod progressive;
mod reminders;
mod routes;
#[cfg(test)]
mod tests;
mod timers;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

pub use self::account::{ADDRESS_FIELDS, Account, PROFILE_FIELDS, SCOPES, SETTINGS_FIELDS};
pub use self::grants::{Grants, Standing, Trade};
pub use self::products::PRODUCT_FIELDS;
use self::progressive::Progressive;
use self::reminders::Reminders;
use self::routes::Api;
pub use self::routes::{OPERATIONS, is_endpoint, operation_of};
use self::timers::Timers;
use super::clock::Clock;
use super::http::{HttpRequest, HttpResponse};
use crate::locale::Locale;

/// Who is being served right now.
#[derive(Clone, Copy, Debug)]
pub struct Caller<'a> {
    pub user_id: &'a str,
    pub device_id: &'a str,
    pub api_access_token: &'a str,
    pub consent_token: &'a str,
    pub request_id: &'a str,
    pub request_type: &'a str,
    pub locale: Locale,
    pub time_zone: &'a str,
    pub grants: &'a Grants,
}

pub struct Services {
    account: Arc<Account>,
    clock: Clock,
    progressive: Progressive,
    /// By user id.
    reminders: HashMap<String, Reminders>,
    timers: HashMap<String, Timers>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub response: HttpResponse,
    /// What Alexa says while the skill is still working.
    pub progressive_speech: Option<String>,
}

/// One call, as each API sees it.
struct Call<'a> {
    operation: &'static str,
    /// The variable part of the path, if there is one.
    id: &'a str,
    request: &'a HttpRequest,
    caller: &'a Caller<'a>,
    now: Timestamp,
}

/// Both sides go to the skill. `Err` lets a check end the call early.
type Outcome<T = HttpResponse> = Result<T, HttpResponse>;

impl Services {
    pub fn new(account: Arc<Account>, clock: Clock) -> Self {
        Self { account, clock, progressive: Progressive::default(), reminders: HashMap::new(), timers: HashMap::new() }
    }

    /// `None` if the mock has no such API.
    pub fn call(&mut self, request: &HttpRequest, caller: &Caller) -> Option<Answer> {
        let (route, id) = routes::find(request)?;
        let call = Call { operation: route.operation, id: &id, request, caller, now: self.clock.now() };
        let mut progressive_speech = None;
        let account = caller.grants.applied_to(&self.account);
        let outcome = call.authenticate(route.api).and_then(|()| match route.api {
            Api::Address => account.serve_address(&call),
            Api::Profile => account.serve_profile(&call),
            Api::Settings => account.serve_setting(&call),
            Api::Products => products::serve(&account.products, &call),
            Api::Progressive => self.progressive.accept(&call).map(|speech| {
                progressive_speech = Some(speech);
                HttpResponse::empty(204)
            }),
            Api::Reminders => {
                account.authorize_alerts(account::REMINDERS)?;
                self.reminders.entry(caller.user_id.into()).or_default().serve(&call)
            }
            Api::Timers => {
                account.authorize_alerts(account::TIMERS)?;
                self.timers.entry(caller.user_id.into()).or_default().serve(&call)
            }
        });
        Some(Answer { response: outcome.unwrap_or_else(|refusal| refusal), progressive_speech })
    }
}

impl Call<'_> {
    fn authenticate(&self, api: Api) -> Outcome<()> {
        let known = [self.caller.api_access_token, self.caller.consent_token];
        let token = self.request.header("authorization").and_then(|value| value.split_once(' '));
        if token.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && !token.is_empty() && known.contains(&token)
        }) {
            return Ok(());
        }
        let message = "The authentication token is not valid; send `Bearer` and the request's `apiAccessToken`.";
        Err(match api {
            Api::Address => account::forbidden_address(message),
            Api::Profile | Api::Settings => error(401, "INVALID_TOKEN", message),
            _ => error(401, "INVALID_BEARER_TOKEN", message),
        })
    }

    /// Alerts are created only while the user is talking to the skill.
    fn require_session(&self) -> Outcome<()> {
        const OUTSIDE: [&str; 6] =
            ["AudioPlayer.", "PlaybackController.", "Messaging.", "AlexaSkillEvent.", "Reminders.", "System."];
        if OUTSIDE.iter().any(|prefix| self.caller.request_type.starts_with(prefix)) {
            return Err(error(401, "UNAUTHORIZED", "This operation needs the token of a request in a session."));
        }
        Ok(())
    }

    fn body(&self) -> Outcome<Value> {
        let body = serde_json::from_slice(&self.request.body).ok().filter(Value::is_object);
        body.ok_or_else(|| error(400, "INVALID_INPUT", "The body must be a JSON object."))
    }

    fn parameter(&self, name: &str) -> Option<String> {
        self.request.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// An id in the shape of a UUID, which differs between users and repeats between runs.
    fn new_id(&self, serial: u64) -> String {
        let user = crc32fast::hash(self.caller.user_id.as_bytes());
        format!("{user:08x}-0000-4000-8000-{serial:012x}")
    }
}

fn ok(body: &Value) -> Outcome {
    Ok(HttpResponse::json(200, body))
}

fn error(status: u16, code: &str, message: &str) -> HttpResponse {
    HttpResponse::json(status, &json!({"code": code, "message": message}))
}

/// Answers 400 unless the condition holds.
fn require(condition: bool, code: &str, message: &str) -> Outcome<()> {
    if condition { Ok(()) } else { Err(error(400, code, message)) }
}

fn iso(time: Timestamp) -> String {
    format!("{time:.3}")
}
