//! Translations, as i18next makes them.

mod error;
mod js;
mod placeholders;
mod plurals;
mod resolve;
mod resources;
mod sprintf;
mod translate;

use serde_json::{Map, Value};

pub use error::I18nError;
pub use plurals::Plurals;
use resolve::Query;
use resources::Resources;

/// The settings that a skill would pass to i18next's `init`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Languages to try after the locale and its language. Empty means i18next's own `dev`.
    pub fallback: Vec<String>,
    /// `None` chooses by the keys present.
    pub plurals: Option<Plurals>,
    /// Whether `{{x}}` escapes HTML. `None` is i18next's default, which does.
    pub escape: Option<bool>,
}

/// Checked resources. They never change, so cases share them.
#[derive(Debug)]
pub struct I18n {
    resources: Resources,
    fallback: Vec<String>,
    plurals: Plurals,
    escape: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Translation {
    pub value: Value,
    /// Every key that went into the value, as [`I18n::keys`] spells it.
    pub used_keys: Vec<String>,
}

impl I18n {
    /// `resources` is `{lng: {namespace: {key: value}}}`, or `{lng: {key: text}}` for the default namespace.
    pub fn new(resources: Value, options: Options) -> Result<Self, String> {
        let resources = Resources::new(resources)?;
        let plurals = options.plurals.map_or_else(|| Plurals::used_by(&resources), Ok)?;
        let fallback = if options.fallback.is_empty() { vec!["dev".into()] } else { options.fallback };
        Ok(Self { resources, fallback, plurals, escape: options.escape.unwrap_or(true) })
    }

    /// i18next's `t`, with `returnObjects` on, and the sprintf post-processor if `sprintf` is among the options.
    pub fn translate(&self, locale: &str, key: &str, options: &Map<String, Value>) -> Result<Translation, I18nError> {
        translate::translate(self, locale, key, options)
    }

    /// i18next's `exists`. Options that [`Self::translate`] refuses find nothing.
    pub fn exists(&self, locale: &str, key: &str, options: &Map<String, Value>) -> bool {
        let text_only = options.get("returnObjects") == Some(&Value::Bool(false));
        Query::new(self, locale, key, options).is_ok_and(|query| match query.resolve() {
            Ok(Some(found)) => !(text_only && js::is_container(&found.value)),
            Ok(None) => !text_only && query.ends_on_null(),
            Err(_) => false,
        })
    }

    /// Every key of every language, sorted. Suffixes are kept, an array is one key,
    /// and a key outside the default namespace starts with `namespace:`.
    pub fn keys(&self) -> Vec<String> {
        self.resources.keys().map(String::from).collect()
    }
}
