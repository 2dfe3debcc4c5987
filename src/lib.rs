//! Hermetic, deterministic tests for Alexa skills. `docs/architecture.md` is the map.

pub mod alexa;
pub mod locale;
pub mod mocks;
pub mod suggest;
