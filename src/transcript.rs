//! What happened in a conversation.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use crate::alexa::{Input, Outcome};
use crate::case::Turn;
use crate::host::Failure;
use crate::locale::Locale;
use crate::mocks::journal::Effects;

#[derive(Clone, Debug)]
pub struct TurnRecord {
    pub turn: Arc<Turn>,
    /// The input as it was sent, where scripts computed some of it.
    pub computed_input: Option<Input>,
    pub locale: Locale,
    pub time: Timestamp,
    pub exchanges: Vec<Exchange>,
    pub outcome: Outcome,
    pub effects: Effects,
    /// Of a turn that asks for one.
    pub snapshot: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Exchange {
    pub request_type: String,
    /// The envelope, as the JSON text that the skill got.
    pub request: String,
    pub response: Result<Arc<Value>, Failure>,
    /// It only told the skill of its own failure.
    pub is_error_notice: bool,
}

impl TurnRecord {
    pub fn input(&self) -> &Input {
        self.computed_input.as_ref().unwrap_or(&self.turn.input)
    }

    /// The input in a few words.
    pub fn label(&self) -> String {
        match &self.turn.modifiers().user {
            Some(user) => format!("{user}: {}", self.input().label()),
            None => self.input().label(),
        }
    }

    /// The exchange that expectations read.
    pub fn subject(&self) -> Option<&Exchange> {
        self.exchanges.get(self.outcome.subject?)
    }

    pub fn response(&self) -> Option<&Value> {
        self.subject()?.response.as_deref().ok()
    }

    /// The first request that the skill did not answer.
    pub fn failure(&self) -> Option<(&Exchange, &Failure)> {
        self.exchanges.iter().find_map(|exchange| Some((exchange, exchange.response.as_ref().err()?)))
    }
}

impl Exchange {
    pub fn request_value(&self) -> Value {
        serde_json::from_str(&self.request).unwrap_or_default()
    }
}
