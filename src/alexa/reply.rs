//! A response envelope, read as Alexa reads it. SDKs write `null` for what is absent.

use serde_json::Value;

use super::device::{APL, DISPLAY, Device};
use super::speech::Speech;

pub const DELEGATE: &str = "Dialog.Delegate";
pub const ELICIT_SLOT: &str = "Dialog.ElicitSlot";
pub const CONFIRM_SLOT: &str = "Dialog.ConfirmSlot";
pub const CONFIRM_INTENT: &str = "Dialog.ConfirmIntent";
pub const DELEGATE_REQUEST: &str = "Dialog.DelegateRequest";
pub const DYNAMIC_ENTITIES: &str = "Dialog.UpdateDynamicEntities";
pub const PLAY: &str = "AudioPlayer.Play";
pub const STOP: &str = "AudioPlayer.Stop";
pub const CLEAR_QUEUE: &str = "AudioPlayer.ClearQueue";
pub const VIDEO: &str = "VideoApp.Launch";
pub const RENDER: &str = "Alexa.Presentation.APL.RenderDocument";
pub const EXECUTE_COMMANDS: &str = "Alexa.Presentation.APL.ExecuteCommands";
pub const RENDER_AUDIO: &str = "Alexa.Presentation.APLA.RenderDocument";
pub const RENDER_TEMPLATE: &str = "Display.RenderTemplate";
pub const SEND_REQUEST: &str = "Connections.SendRequest";
pub const START_CONNECTION: &str = "Connections.StartConnection";

#[derive(Clone, Copy)]
pub struct Reply<'a>(pub &'a Value);

/// What becomes of the session after a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Ends,
    Listens,
    /// It stays open for what is on the screen, with the microphone off.
    Lingers,
}

impl<'a> Reply<'a> {
    pub fn body(self) -> &'a Value {
        &self.0["response"]
    }

    pub fn speech(self) -> Option<Speech> {
        Speech::from_output(&self.body()["outputSpeech"])
    }

    pub fn reprompt(self) -> Option<Speech> {
        Speech::from_output(&self.body()["reprompt"]["outputSpeech"])
    }

    /// The speech as the skill wrote it, less `<speak>` and the white space next to that.
    pub fn verbatim_speech(self) -> Option<&'a str> {
        verbatim(&self.body()["outputSpeech"])
    }

    pub fn verbatim_reprompt(self) -> Option<&'a str> {
        verbatim(&self.body()["reprompt"]["outputSpeech"])
    }

    /// Each directive with its type.
    pub fn directives(self) -> impl Iterator<Item = (&'a str, &'a Value)> + Clone {
        let directives = self.body()["directives"].as_array().map_or(&[][..], Vec::as_slice);
        directives.iter().map(|directive| (directive["type"].as_str().unwrap_or_default(), directive))
    }

    pub fn directive(self, kind: &str) -> Option<&'a Value> {
        self.directives().find(|(other, _)| *other == kind).map(|(_, directive)| directive)
    }

    /// The directive that steers the dialog, if there is one.
    pub fn dialog_directive(self) -> Option<(&'a str, &'a Value)> {
        self.directives().find(|(kind, _)| steers_dialog(kind))
    }

    /// `was_touched` says that this answers an event from a document, which is still on the screen.
    pub fn fate(self, device: &Device, was_touched: bool) -> Fate {
        let shows = |directive, interface| self.directive(directive).is_some() && device.supports(interface);
        match self.body().get("shouldEndSession") {
            // A purchase or a video takes over from the skill, whatever the flag says.
            _ if self.directives().any(|(kind, _)| matches!(kind, SEND_REQUEST | VIDEO)) => Fate::Ends,
            Some(Value::Bool(true)) => Fate::Ends,
            Some(Value::Bool(false) | Value::Null) => Fate::Listens,
            _ if self.dialog_directive().is_some() || self.directive(DELEGATE_REQUEST).is_some() => Fate::Listens,
            _ if shows(RENDER, APL) || shows(RENDER_TEMPLATE, DISPLAY) => Fate::Lingers,
            _ if was_touched || shows(EXECUTE_COMMANDS, APL) => Fate::Lingers,
            _ if self.directive(START_CONNECTION).is_some_and(|task| task["onCompletion"] != "SEND_ERRORS_ONLY") => {
                Fate::Lingers
            }
            _ => Fate::Ends,
        }
    }
}

/// SDKs write `null` for what is absent, and Amazon's own examples write `{}`.
pub fn present(value: &Value) -> Option<&Value> {
    Some(value).filter(|value| !value.is_null() && value.as_object().is_none_or(|fields| !fields.is_empty()))
}

/// A stream's token. Amazon's own samples send numbers, which come back as strings.
pub fn token(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string))
}

pub fn steers_dialog(kind: &str) -> bool {
    matches!(kind, DELEGATE | ELICIT_SLOT | CONFIRM_SLOT | CONFIRM_INTENT)
}

fn verbatim(output: &Value) -> Option<&str> {
    if output["type"] == "PlainText" {
        return output["text"].as_str();
    }
    let ssml = output["ssml"].as_str()?;
    Some(ssml.strip_prefix("<speak>").and_then(|rest| rest.strip_suffix("</speak>")).map_or(ssml, str::trim))
}
