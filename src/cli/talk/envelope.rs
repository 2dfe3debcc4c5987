//! A request envelope that somebody else made.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::Stage;
use crate::alexa::Outgoing;
use crate::case::units;
use crate::mocks::{Identity, Visitor};
use crate::report::text::ACCESS_TOKENS;
use crate::secrets::HIDDEN;
use crate::source::{Mistake, Place};

pub struct Envelope {
    /// The skill gets these very characters, so that no number loses a digit.
    text: String,
    pub value: Value,
    pub place: Place,
}

impl Envelope {
    pub fn parse(text: &str, place: Place) -> Result<Self, Mistake> {
        let value: Value = serde_json::from_str(text)
            .map_err(|error| Mistake::at(place.clone(), format!("this is not JSON: {error}")))?;
        if !value["request"]["type"].is_string() {
            let mistake = Mistake::at(place, "this is not a request envelope");
            return Err(mistake.hint("an envelope is a JSON object with a `request` that has a `type`"));
        }
        Ok(Self { text: text.to_owned(), value, place })
    }

    /// Applies `--locale`, and puts back the access token that `simulate` hid.
    pub fn adapt(mut self, stage: &Stage) -> Self {
        let mut changed = false;
        if let Some(locale) = stage.args.locale {
            self.value["request"]["locale"] = locale.as_str().into();
            changed = true;
        }
        for path in ACCESS_TOKENS {
            let hidden = self.value.pointer_mut(path).filter(|token| *token == HIDDEN);
            if let Some((hidden, token)) = hidden.zip(stage.given.alexa.access_token.as_deref()) {
                *hidden = token.into();
                changed = true;
            }
        }
        if changed {
            self.text = self.value.to_string();
        }
        self
    }

    pub fn timestamp(&self) -> Option<Timestamp> {
        units::instant(self.value["request"]["timestamp"].as_str()?).ok()
    }

    pub fn outgoing(&self) -> Outgoing {
        let find = |path: &str| self.value.pointer(path).and_then(Value::as_str);
        let text = |path: &str| find(path).unwrap_or_default().to_owned();
        let identity = Identity {
            user_id: find("/context/System/user/userId").map_or_else(|| text("/session/user/userId"), str::to_owned),
            device_id: text("/context/System/device/deviceId"),
            api_access_token: text("/context/System/apiAccessToken"),
            consent_token: text("/context/System/user/permissions/consentToken"),
        };
        let visitor = Visitor {
            identity: Arc::new(identity),
            request_id: text("/request/requestId"),
            request_type: text("/request/type"),
            locale: text("/request/locale").parse().unwrap_or_default(),
            ..Visitor::default()
        };
        Outgoing { envelope: self.text.clone(), visitor, is_error_notice: false }
    }
}
