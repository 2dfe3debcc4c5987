//! Translations, as i18next makes them.
