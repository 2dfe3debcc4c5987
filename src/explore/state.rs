//! Where a conversation stands.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::stage::{Plan, Played};
use crate::alexa::reply::{self, Reply};
use crate::alexa::{Asked, Input};
use crate::mocks::journal::Change;
use crate::transcript::TurnRecord;

/// An attribute with one of these in its name may hold what the user is meant to say next.
const SECRET_NAMES: [&str; 7] = ["answer", "correct", "solution", "secret", "target", "expect", "number"];
const MAX_SECRETS: usize = 2;
const MAX_LEAVES: usize = 256;

/// By default, that of a user who has never opened the skill.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub is_open: bool,
    pub asked: Option<Asked>,
    pub has_stored: bool,
    pub has_waited: bool,
    pub has_played: bool,
    /// The keys that lead to each attribute that may hold the right answer.
    pub secrets: Vec<Vec<String>>,
    /// The reply's wording, without numbers and slot values.
    pub shape: u64,
    pub text: u64,
    /// The names and types of all attributes and stored items, without their values.
    pub outline: u64,
    pub leaves: Vec<Leaf>,
}

/// One attribute of the session or of a stored item.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Leaf {
    /// Its name and type. The value of a flag counts as a part of its type.
    pub outline: u64,
    pub value: u64,
}

impl State {
    /// `last` is the turn that ends `played`.
    pub fn after(plan: &Plan, played: &Played, last: &TurnRecord) -> Self {
        let (transcript, outcome) = (&played.verdict.transcript, &last.outcome);
        let words = outcome.speech.as_ref().map_or("", |speech| &speech.words);
        let directives = last.response().into_iter().flat_map(|response| Reply(response).directives());
        let stream = transcript.iter().rev().find_map(stream_url);
        let wait = if let Input::Wait(time) = last.input() { Some(time) } else { None };
        let mut state = Self {
            is_open: outcome.session_is_open,
            asked: outcome.asked.clone(),
            has_waited: wait.is_some(),
            has_played: stream.is_some(),
            shape: hash((plan.shape_of(words), Vec::from_iter(directives.map(|(kind, _)| kind)))),
            text: hash((words, stream)),
            ..Self::default()
        };
        state.add(hash("stream"), &stream.into());
        let phase = format!("{:?}", (state.is_open, wait, &state.asked));
        state.add(hash(phase), &Value::Null);
        if state.is_open {
            state.add(hash("session"), outcome.attributes.value());
            find_secrets(outcome.attributes.value(), &mut Vec::new(), &mut state.secrets);
        }
        state.add_stored(played);
        state
    }

    fn add_stored(&mut self, played: &Played) {
        let mut mocks = played.mocks.lock();
        let mut seen = HashSet::new();
        let changes = played.verdict.transcript.iter().rev().flat_map(|record| &record.effects.changes);
        for change in changes.take(MAX_LEAVES) {
            self.has_stored = true;
            match change {
                Change::Item { table, key } if seen.insert(hash((table, key))) => {
                    self.add(hash(table), &mocks.dynamodb.get(table, key).into());
                }
                Change::Object { bucket, key } if seen.insert(hash((bucket, key))) => {
                    let content = mocks.s3.get(bucket, key).map(|bytes| {
                        serde_json::from_slice(bytes).unwrap_or_else(|_| Value::from(hash(bytes).to_string()))
                    });
                    self.add(hash(bucket), &content.into());
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, path: u64, value: &Value) {
        match value {
            _ if self.leaves.len() >= MAX_LEAVES => {}
            Value::Object(map) => map.iter().for_each(|(key, value)| self.add(hash((path, key)), value)),
            leaf => {
                let items = leaf.as_array();
                let outline = hash((path, std::mem::discriminant(leaf), leaf.as_bool(), items.map(Vec::is_empty)));
                self.outline ^= outline;
                // A list is known by its length.
                self.leaves.push(Leaf { outline, value: items.map_or_else(|| hash(leaf), |items| items.len() as u64) });
            }
        }
    }
}

/// Of the stream that this turn's response plays.
pub fn stream_url(record: &TurnRecord) -> Option<&str> {
    Reply(record.response()?).directive(reply::PLAY)?["audioItem"]["stream"]["url"].as_str()
}

/// Its keys are fixed, so it is the same in every run.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn find_secrets(value: &Value, keys: &mut Vec<String>, secrets: &mut Vec<Vec<String>>) {
    for (key, value) in value.as_object().into_iter().flatten() {
        keys.push(key.clone());
        let is_sayable = value.is_number() || value.is_string();
        if is_sayable
            && secrets.len() < MAX_SECRETS
            && SECRET_NAMES.iter().any(|name| key.to_lowercase().contains(name))
        {
            secrets.push(keys.clone());
        }
        find_secrets(value, keys, secrets);
        keys.pop();
    }
}
