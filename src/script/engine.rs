//! What runs one case's scripts.

use std::sync::Arc;

use serde_json::Value;

use super::hooks::{Code, Interpreter};
use super::realm::Realm;
use super::{Hooks, Script};
use crate::host::Limits;
use crate::locale::Locale;
use crate::mocks::Setup;
use crate::mocks::clock::Clock;

pub struct Engine(Kind);

enum Kind {
    Fresh(Realm),
    Translated(Box<dyn Interpreter>),
}

#[derive(Clone)]
pub struct Surroundings {
    pub setup: Setup,
    pub clock: Clock,
    pub limits: Limits,
    pub hooks: Option<Arc<Hooks>>,
}

impl Default for Surroundings {
    fn default() -> Self {
        let setup = Setup::default();
        Self { clock: Clock::new(setup.now), setup, limits: Limits::default(), hooks: None }
    }
}

impl Engine {
    pub fn new(surroundings: Surroundings) -> Result<Self, String> {
        let file = match surroundings.hooks.as_deref().map(|hooks| &hooks.0) {
            Some(Code::Program(program)) => {
                return Ok(Self(Kind::Translated(program.clone().start(surroundings.clock))));
            }
            Some(Code::File(file)) => Some(file),
            None => None,
        };
        let realm = Realm::new(&surroundings)?;
        if let Some(file) = file {
            let loaded = realm.limited(|ctx| {
                let exports = file.evaluate(&ctx)?;
                for export in exports.props::<String, rquickjs::Value>() {
                    let (name, value) = export?;
                    ctx.globals().set(name, value)?;
                }
                ctx.globals().set("hooks", exports)
            });
            loaded.map_err(|error| format!("cannot load `{}`: {error}", file.path()))?;
        }
        Ok(Self(Kind::Fresh(realm)))
    }

    /// The locale in which `t()` translates.
    pub fn set_locale(&self, locale: Locale) {
        if let Kind::Fresh(realm) = &self.0 {
            realm.outside.locale.set(locale);
        }
    }

    /// Runs a script with these globals, each given as JSON text or undefined. `None` is `undefined`.
    pub fn run(&self, script: &Script, globals: &[(&str, Option<&str>)]) -> Result<Option<Value>, String> {
        let realm = match &self.0 {
            Kind::Fresh(realm) => realm,
            Kind::Translated(interpreter) => return interpreter.run(&script.code, globals).map(Some),
        };
        let json = realm.limited(|ctx| {
            for (name, json) in globals {
                ctx.globals().set(*name, json.map(|json| ctx.json_parse(json)).transpose()?)?;
            }
            let mut value: rquickjs::Value = ctx.eval(&*script.code)?;
            if let Some(promise) = value.as_promise() {
                value = promise.finish()?;
            }
            ctx.json_stringify(value)?.map(|json| json.to_string()).transpose()
        })?;
        json.map(|json| serde_json::from_str(&json).map_err(|error| error.to_string())).transpose()
    }
}
