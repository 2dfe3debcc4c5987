//! The skill's side of i18n: logged calls, seeded picks, and missing keys that fail the case.

use rand_core::Rng;
use serde_json::{Map, Value};

use super::journal::{Call, Service};
use super::{LimitExceeded, Mocks};

impl Mocks {
    /// The resource for a key. Where there is none the case fails, and the skill gets the key, as from i18next.
    pub fn resource(&mut self, locale: &str, key: &str, options: &str) -> Result<Value, LimitExceeded> {
        let call = Call::new(Service::I18n, "translate", format!("{key} [{locale}]"));
        self.journal.record(Call { body: options.to_owned(), ..call })?;
        let Some(i18n) = &self.setup.i18n else {
            let message = format!("missing translation `{key}` for `{locale}`: the case has no resources");
            self.journal.problem(message, Some("name them in `given.i18n`".into()));
            return Ok(key.into());
        };
        let translated = parse_options(options)
            .and_then(|options| i18n.translate(locale, key, &options).map_err(|error| error.to_string()));
        Ok(match translated {
            Ok(translation) => {
                self.journal.effects_mut().translated.extend(translation.used_keys);
                translation.value
            }
            Err(message) => {
                self.journal.problem(message, None);
                key.into()
            }
        })
    }

    pub fn translate(&mut self, locale: &str, key: &str, options: &str) -> Result<String, LimitExceeded> {
        let mut resource = self.resource(locale, key, options)?;
        if let Value::Array(variants) = &mut resource
            && !variants.is_empty()
        {
            resource = variants.swap_remove(self.picks.next_u32() as usize % variants.len());
        }
        Ok(match resource {
            Value::String(text) => text,
            Value::Array(_) | Value::Object(_) => {
                let message = format!("the translation `{key}` for `{locale}` is not text");
                self.journal.problem(message, Some("`resource-json` returns maps and whole arrays".into()));
                key.to_owned()
            }
            scalar => scalar.to_string(),
        })
    }

    pub fn translation_exists(&mut self, locale: &str, key: &str, options: &str) -> bool {
        match parse_options(options) {
            Ok(options) => self.setup.i18n.as_ref().is_some_and(|i18n| i18n.exists(locale, key, &options)),
            Err(message) => {
                self.journal.problem(message, None);
                false
            }
        }
    }
}

fn parse_options(options: &str) -> Result<Map<String, Value>, String> {
    if options.is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_str(options).map_err(|error| format!("the skill's i18n options are not a JSON object: {error}"))
}
