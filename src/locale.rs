//! The locales that Alexa speaks.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::suggest;

pub const NAMES: [&str; 17] = [
    "ar-SA", "de-DE", "en-AU", "en-CA", "en-GB", "en-IN", "en-US", "es-ES", "es-MX", "es-US", "fr-CA", "fr-FR",
    "hi-IN", "it-IT", "ja-JP", "nl-NL", "pt-BR",
];

/// One of [`NAMES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Locale(&'static str);

impl Locale {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(Self)
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }

    /// `en` for `en-GB`.
    pub fn language(self) -> &'static str {
        &self.0[..2]
    }
}

impl Default for Locale {
    fn default() -> Self {
        Self("en-US")
    }
}

impl FromStr for Locale {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let spelled = typed.trim().replace('_', "-");
        Self::all().find(|locale| locale.0.eq_ignore_ascii_case(&spelled)).ok_or_else(|| {
            let language = spelled.split('-').next().unwrap_or_default();
            let related: Vec<&str> = Self::all()
                .filter(|locale| locale.language().eq_ignore_ascii_case(language))
                .map(Self::as_str)
                .collect();
            let hint = if related.is_empty() { suggest::hint(&spelled, NAMES) } else { suggest::hint("", related) };
            format!("`{typed}` is not an Alexa locale; {hint}")
        })
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
