//! Why there is no translation.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum I18nError {
    /// i18next would have answered with the key itself.
    #[error("missing translation `{key}` for `{locale}`{}", .hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default())]
    Missing { key: String, locale: String, hint: Option<String> },
    /// i18next would have thrown, or done something that we do not reproduce.
    #[error("cannot translate `{key}` for `{locale}`: {reason}")]
    Refused { key: String, locale: String, reason: String },
}

/// A failure on its way up to the translation that can name the key.
pub(super) enum Failure {
    Named(I18nError),
    Reason(String),
}

impl Failure {
    pub fn naming(self, key: &str, locale: &str) -> I18nError {
        match self {
            Self::Named(error) => error,
            Self::Reason(reason) => I18nError::Refused { key: key.into(), locale: locale.into(), reason },
        }
    }
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self::Reason(reason)
    }
}

impl From<I18nError> for Failure {
    fn from(error: I18nError) -> Self {
        Self::Named(error)
    }
}
