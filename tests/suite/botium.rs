//! botium
