//! Interaction models, utterances and SSML. All but `turns` go through the library.

mod locales;
mod matching;
mod models;
mod properties;
mod spoken;
mod ssml;
mod turns;

use jiff::ZonedDateTime;
use serde_json::{Value, json};
use skill_sandbox::alexa::model::{DynamicEntities, Expecting, Model, Situation, Slot, Understood};

const PIZZA: &str = include_str!("utterances/pizza.json");

/// A device whose clock shows Wednesday 4 March 2026, where UTC is already on Thursday.
struct Device {
    now: ZonedDateTime,
    dynamic: DynamicEntities,
}

impl Device {
    fn new() -> Self {
        Self { now: "2026-03-04T22:15[America/New_York]".parse().unwrap(), dynamic: DynamicEntities::default() }
    }

    fn in_session(&self, locale: &str) -> Situation<'_> {
        Situation { session_open: true, ..self.idle(locale) }
    }

    fn idle(&self, locale: &str) -> Situation<'_> {
        Situation {
            locale: locale.parse().unwrap(),
            now: &self.now,
            session_open: false,
            played_last: false,
            dynamic: &self.dynamic,
            expecting: Expecting::Anything,
        }
    }
}

fn pizza() -> Model {
    Model::parse(PIZZA).unwrap()
}

fn model_of(name: &str, intents: Value, types: Value) -> Model {
    Model::parse(&json!({ "invocationName": name, "intents": intents, "types": types }).to_string()).unwrap()
}

/// One line, such as `Order size=big toppings=ham+olives (one-shot)`.
fn hear(model: &Model, situation: &Situation, utterance: &str) -> String {
    let filled = |(name, slot): (&String, &Slot)| {
        let values: Vec<&str> = slot.values.iter().map(|said| said.value.as_str()).collect();
        if values.is_empty() { String::new() } else { format!(" {name}={}", values.join("+")) }
    };
    match model.understand(utterance, situation) {
        Ok(Understood::Intent { intent, one_shot }) => {
            let slots: String = intent.slots.iter().map(filled).collect();
            format!("{}{slots}{}", intent.name, if one_shot { " (one-shot)" } else { "" })
        }
        Ok(Understood::Answer { slots }) => format!("Answer{}", slots.iter().map(filled).collect::<String>()),
        Ok(Understood::Confirmation { confirmed }) => format!("Confirmation {confirmed}"),
        Ok(other) => format!("{other:?}"),
        Err(error) => format!("{:?}", error.reason),
    }
}

#[track_caller]
fn check(model: &Model, situation: &Situation, table: &[(&str, &str)]) {
    let wrong: Vec<String> = table
        .iter()
        .map(|(said, expected)| (said, expected, hear(model, situation, said)))
        .filter(|(_, expected, heard)| heard != *expected)
        .map(|(said, expected, heard)| format!("{}: `{said}` gave `{heard}`, not `{expected}`", situation.locale))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
