//! Alexa's request envelope.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

#[derive(Debug, Deserialize)]
pub struct Request {
    #[serde(rename = "request")]
    pub body: Body,
    pub(crate) session: Option<Session>,
    context: Context,
}

/// The envelope's `request`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    /// Such as `LaunchRequest`.
    #[serde(rename = "type")]
    pub kind: String,
    pub request_id: String,
    pub timestamp: String,
    #[serde(default)]
    pub locale: String,
    pub intent: Option<Intent>,
    pub dialog_state: Option<String>,
    /// The fields that are particular to other kinds of request.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Intent {
    pub name: String,
    pub confirmation_status: Option<String>,
    #[serde(default)]
    pub slots: BTreeMap<String, Slot>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Slot {
    /// As it was spoken.
    pub value: Option<String>,
    pub confirmation_status: Option<String>,
    #[serde(default)]
    pub resolutions: Value,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Session {
    new: bool,
    #[serde(default)]
    pub attributes: Value,
}

#[derive(Debug, Deserialize)]
struct Context {
    #[serde(rename = "System")]
    system: System,
}

#[derive(Debug, Deserialize)]
struct System {
    user: User,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct User {
    user_id: String,
    access_token: Option<String>,
}

impl Request {
    /// The intent's name, or else the request's type: the thing to `match` on.
    pub fn name(&self) -> &str {
        self.body.intent.as_ref().map_or(&self.body.kind, |intent| &intent.name)
    }

    pub fn locale(&self) -> &str {
        &self.body.locale
    }

    pub fn user_id(&self) -> &str {
        &self.context.system.user.user_id
    }

    /// Of the user's linked account.
    pub fn access_token(&self) -> Option<&str> {
        self.context.system.user.access_token.as_deref()
    }

    pub fn is_new_session(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.new)
    }

    pub fn slot(&self, name: &str) -> Option<&Slot> {
        self.body.intent.as_ref()?.slots.get(name)
    }

    /// The session's attributes. `None` when there are none yet.
    pub fn attributes<T: DeserializeOwned>(&self) -> serde_json::Result<Option<T>> {
        let attributes = self.session.as_ref().map(|session| &session.attributes);
        attributes.filter(|map| map.as_object().is_some_and(|map| !map.is_empty())).map(T::deserialize).transpose()
    }
}

impl Slot {
    /// The canonical name that entity resolution found first, or else the value as spoken.
    pub fn canonical(&self) -> Option<&str> {
        let mut authorities = self.resolutions["resolutionsPerAuthority"].as_array().into_iter().flatten();
        authorities.find_map(|authority| authority["values"][0]["value"]["name"].as_str()).or(self.value.as_deref())
    }
}
