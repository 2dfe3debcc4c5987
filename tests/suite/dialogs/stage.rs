//! The probe with a part to play, and a model to play it in.

use serde_json::{Map, Value, json};

use crate::support::{Folder, Run, probe};

pub struct Stage {
    pub given: Value,
    pub model: Value,
}

impl Stage {
    /// `orders` has what the probe does for each intent, `INTENT.DIALOG_STATE` or request type.
    pub fn new(orders: Value) -> Self {
        let env: Map<_, _> = orders
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, orders)| (name.clone(), orders.to_string().into()))
            .collect();
        Self {
            given: json!({ "env": env, "model": "model.json", "rules": { "question-mark": "off" } }),
            model: serde_json::from_str(include_str!("cafe.json")).unwrap(),
        }
    }

    /// A `null` takes a setting away.
    pub fn given(mut self, patch: Value) -> Self {
        json_patch::merge(&mut self.given, &patch);
        self
    }

    /// Runs one case with these turns.
    pub fn run(&self, turns: &str) -> Run {
        let cases = format!("given: {}\ncases:\n  - name: a case\n    turns:{turns}", self.given);
        let files = [("cases.yaml", cases.as_str()), ("model.json", &self.model.to_string())];
        Folder::new(&files).test(&probe(), &["cases.yaml"])
    }

    /// The case passes, and breaks no rule on the way.
    #[track_caller]
    pub fn passes(&self, turns: &str) {
        self.run(turns).passes(1).lacks(&["warning"]);
    }
}

pub fn speech(text: &str) -> Value {
    json!({ "type": "PlainText", "text": text })
}

pub fn tell(text: &str) -> Value {
    json!({ "reply": { "outputSpeech": speech(text), "shouldEndSession": true } })
}

pub fn ask(text: &str) -> Value {
    json!({ "reply": { "outputSpeech": speech(text), "shouldEndSession": false } })
}

pub fn direct(directive: Value) -> Value {
    json!({ "reply": { "directives": [directive] } })
}

/// The same orders, with a directive in the reply.
pub fn with(mut orders: Value, directive: Value) -> Value {
    orders["reply"]["directives"] = json!([directive]);
    orders
}
