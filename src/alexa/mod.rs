//! The virtual Alexa. It knows nothing of wasmtime, files or case syntax.

pub mod model;
pub mod ssml;
