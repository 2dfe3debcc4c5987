//! Alexa's response envelope.

use serde::Serialize;
use serde_json::{Value, json};

use crate::Request;

/// Speech is SSML, without the `<speak>` around it. The session's attributes stay unless they are replaced.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[must_use]
pub struct Response {
    #[serde(skip_serializing_if = "Option::is_none")]
    output_speech: Option<Speech>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reprompt: Option<Reprompt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    card: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    directives: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    should_end_session: Option<bool>,
    #[serde(skip)]
    attributes: Option<Value>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename = "SSML")]
struct Speech {
    ssml: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Reprompt {
    output_speech: Speech,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    version: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_attributes: Option<Value>,
    response: Response,
}

impl Response {
    /// Says this and ends the session.
    pub fn tell(speech: impl AsRef<str>) -> Self {
        Self { output_speech: Some(Speech::new(speech.as_ref())), should_end_session: Some(true), ..Self::default() }
    }

    /// Says this and listens.
    pub fn ask(speech: impl AsRef<str>, reprompt: impl AsRef<str>) -> Self {
        let reprompt = Reprompt { output_speech: Speech::new(reprompt.as_ref()) };
        Self { reprompt: Some(reprompt), should_end_session: Some(false), ..Self::tell(speech) }
    }

    pub fn simple_card(self, title: &str, content: &str) -> Self {
        self.card(json!({ "type": "Simple", "title": title, "content": content }))
    }

    pub fn card(self, card: Value) -> Self {
        Self { card: Some(card), ..self }
    }

    pub fn directive(mut self, directive: Value) -> Self {
        self.directives.push(directive);
        self
    }

    /// `None` leaves the field out.
    pub fn should_end_session(self, should_end_session: Option<bool>) -> Self {
        Self { should_end_session, ..self }
    }

    pub fn attributes(self, attributes: &impl Serialize) -> serde_json::Result<Self> {
        Ok(Self { attributes: Some(serde_json::to_value(attributes)?), ..self })
    }

    pub(crate) fn into_envelope(mut self, request: Request) -> serde_json::Result<String> {
        let attributes = self.attributes.take().or(request.session.map(|session| session.attributes));
        serde_json::to_string(&Envelope {
            version: "1.0",
            session_attributes: attributes.filter(Value::is_object),
            response: self,
        })
    }
}

impl Speech {
    fn new(ssml: &str) -> Self {
        Self { ssml: format!("<speak>{ssml}</speak>") }
    }
}
