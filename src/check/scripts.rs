//! What a case's scripts see.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use serde_json::Value;

use crate::case::{Given, Variables};
use crate::locale::Locale;
use crate::mocks::clock::Clock;
use crate::script::{Engine, Script, Surroundings};
use crate::transcript::TurnRecord;

/// Most cases have no script, so the engine starts with the first.
pub struct Scripts {
    pub variables: Variables,
    pub locale: Locale,
    /// The i18n keys whose text a `$t` has found in this turn.
    pub matched_keys: RefCell<Vec<String>>,
    given: Arc<Given>,
    clock: Clock,
    engine: OnceCell<Result<Engine, String>>,
}

impl Scripts {
    pub fn new(given: Arc<Given>, clock: Clock, locale: Locale) -> Self {
        Self {
            variables: Variables::new(),
            locale,
            given,
            clock,
            matched_keys: RefCell::default(),
            engine: OnceCell::new(),
        }
    }

    pub fn given(&self) -> &Given {
        &self.given
    }

    /// Runs a script that must give `true` or `false`.
    pub fn decide(&self, script: &Script, record: Option<&TurnRecord>, value: Option<&Value>) -> Result<bool, String> {
        match self.run(script, record, value).map_err(|error| format!("the script failed: {error}"))? {
            Some(Value::Bool(holds)) => Ok(holds),
            other => Err(format!(
                "the script gave `{}`, not `true` or `false`",
                other.as_ref().map_or("undefined".into(), super::explain::show)
            )),
        }
    }

    /// Runs a script about a turn. A matcher's script also sees `value`. `None` is `undefined`.
    pub fn run(
        &self,
        script: &Script,
        record: Option<&TurnRecord>,
        value: Option<&Value>,
    ) -> Result<Option<Value>, String> {
        let engine = self.engine.get_or_init(|| {
            let Given { mocks, limits, hooks, .. } = &*self.given;
            Engine::new(Surroundings {
                setup: mocks.clone(),
                clock: self.clock.clone(),
                limits: *limits,
                hooks: hooks.clone(),
            })
        });
        let engine = engine.as_ref().map_err(String::clone)?;
        engine.set_locale(self.locale);
        let response = record.and_then(TurnRecord::response).map(Value::to_string);
        let speech = record
            .and_then(|record| record.outcome.speech.as_ref())
            .map(|speech| Value::from(speech.words.as_str()).to_string());
        engine.run(
            script,
            &[
                ("response", response.as_deref()),
                ("request", record.and_then(TurnRecord::subject).map(|exchange| exchange.request.as_str())),
                ("speech", speech.as_deref()),
                (
                    "calls",
                    record
                        .map(|record| Value::from_iter(record.effects.calls().map(super::calls::view)).to_string())
                        .as_deref(),
                ),
                ("vars", serde_json::to_string(&self.variables).ok().as_deref()),
                ("value", value.map(Value::to_string).as_deref()),
            ],
        )
    }
}
