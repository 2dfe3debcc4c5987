//! Whether a response is a response envelope at all.

use serde_json::Value;

use super::{Answered, Rule, Violation};
use crate::alexa::request_types::{SESSION_ENDED, has_session};

pub fn check(answered: &Answered, report: &mut impl FnMut(Violation)) {
    let mut wrong = |message: String| report(Violation::new(Rule::ResponseShape, message));
    let body = answered.reply.body();
    if !body.is_object() {
        if has_session(answered.kind) && answered.kind != SESSION_ENDED {
            wrong(format!("the answer to {} is not an envelope with a `response` object", answered.kind));
        }
        return;
    }
    let mut expect = |name: &str, value: &Value, is_right: fn(&Value) -> bool, what: &str| {
        if !value.is_null() && !is_right(value) {
            wrong(format!("`{name}` is not {what}"));
        }
    };
    const SPEECH: &str = "`{type: PlainText, text}` or `{type: SSML, ssml}`";
    expect("sessionAttributes", &answered.reply.0["sessionAttributes"], Value::is_object, "an object");
    expect("shouldEndSession", &body["shouldEndSession"], Value::is_boolean, "a boolean");
    expect("outputSpeech", &body["outputSpeech"], is_speech, SPEECH);
    expect("reprompt", &body["reprompt"], Value::is_object, "an object");
    expect("reprompt.outputSpeech", &body["reprompt"]["outputSpeech"], is_reprompt, SPEECH);
    expect("card", &body["card"], is_typed, "an object with a `type`");
    expect(
        "directives",
        &body["directives"],
        |list| list.as_array().is_some_and(|list| list.iter().all(is_typed)),
        "a list of objects with a `type`",
    );
}

fn is_speech(speech: &Value) -> bool {
    match speech["type"].as_str() {
        Some("PlainText") => speech["text"].is_string(),
        Some("SSML") => speech["ssml"].is_string(),
        _ => false,
    }
}

/// Amazon's own samples send a reprompt whose text is `null` when they want none.
fn is_reprompt(speech: &Value) -> bool {
    is_speech(speech) || speech["type"] == "PlainText" && speech["text"].is_null()
}

fn is_typed(value: &Value) -> bool {
    value["type"].is_string()
}
