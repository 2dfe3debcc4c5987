//! Progressive responses: speech that a skill sends before its answer.

use serde_json::json;

use super::{Call, Outcome};
use crate::mocks::http::HttpResponse;

const MOST_FOR_ONE_REQUEST: usize = 5;
const LONGEST: usize = 600;

/// How many the current request has had.
#[derive(Default)]
pub struct Progressive {
    request_id: String,
    sent: usize,
}

impl Progressive {
    /// The speech, if Alexa would say it.
    pub(super) fn accept(&mut self, call: &Call) -> Outcome<String> {
        let refuse =
            |status, message: &str| Err(HttpResponse::json(status, &json!({"code": status, "message": message})));
        let (body, caller) = (call.body()?, call.caller);
        if !matches!(caller.request_type, "LaunchRequest" | "IntentRequest") {
            return refuse(403, "Only a LaunchRequest or an IntentRequest may have a progressive response.");
        }
        if body["header"]["requestId"] != caller.request_id {
            return refuse(400, "`header.requestId` must be the id of the request in progress.");
        }
        let directive = &body["directive"];
        let Some(speech) = directive["speech"].as_str().filter(|_| directive["type"] == "VoicePlayer.Speak") else {
            return refuse(400, "The directive must be a `VoicePlayer.Speak` with `speech`.");
        };
        if !(1..=LONGEST).contains(&speech.chars().count()) {
            return refuse(400, &format!("`speech` must have 1 to {LONGEST} characters."));
        }
        if self.request_id != caller.request_id {
            *self = Self { request_id: caller.request_id.into(), sent: 0 };
        }
        if self.sent == MOST_FOR_ONE_REQUEST {
            return refuse(403, &format!("A request may have at most {MOST_FOR_ONE_REQUEST} progressive responses."));
        }
        self.sent += 1;
        Ok(speech.into())
    }
}
