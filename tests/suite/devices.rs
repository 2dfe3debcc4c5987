//! The audio player, the screen and Alexa's hand-offs, through the binary.

mod connections;
mod player;

use serde_json::json;

use crate::dialogs::stage::{Stage, direct, speech};

fn gallery() -> Stage {
    let document = json!({ "type": "APL", "version": "2024.3", "mainTemplate": {} });
    Stage::new(json!({
        "LaunchRequest": direct(json!({ "type": "Alexa.Presentation.APL.RenderDocument", "token": "menu", "document": document })),
        "Alexa.Presentation.APL.UserEvent": { "reply": { "outputSpeech": speech("Tea.") } },
    }))
    .given(json!({ "device": "screen" }))
}

#[test]
fn a_document_keeps_the_session_open_for_its_events() {
    gallery().passes(
        "
      - { request: LaunchRequest, rendersDocument: { token: menu }, shouldEndSession: false }
      - request: { type: Alexa.Presentation.APL.UserEvent, arguments: [tea] }
        says: Tea.
        shouldEndSession: false
        sent:
          session: { new: false }
          context: { Alexa.Presentation.APL: { token: menu, version: '2024.3' }, Viewport: { mode: HUB } }
          request: { token: menu, arguments: [tea] }
      - { request: Alexa.Presentation.APL.UserEvent, sent: { request: { token: menu, arguments: [] } } }",
    );
}

#[test]
fn a_document_goes_with_its_session() {
    gallery().passes(
        "
      - request: LaunchRequest
      - { silence: true, saysNothing: true, shouldEndSession: true }
      - { intent: Menu, sent: { context: { Alexa.Presentation.APL: { $exists: false } } } }",
    );
}

#[test]
fn an_interface_that_the_envelope_adds_counts() {
    gallery().given(json!({ "device": "speaker" })).passes(
        "
      - request: LaunchRequest
        envelope: { context: { System: { device: { supportedInterfaces: { Alexa.Presentation.APL: {} } } } } }
        shouldEndSession: false",
    );
}
