//! The i18n mock against npm's i18next.
