//! Native code for a component, compiled once and then loaded from the cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::Result;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::cache::{self, Cache};

pub fn component(engine: &Engine, path: &Path, bytes: &[u8], cache: &Cache) -> Result<Component> {
    let mut configuration = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut configuration);
    let key = cache::key([&configuration.finish().to_le_bytes()[..], cache.digest(path)?.as_bytes()]);
    let compiled = cache.file("compiled", key, || Ok(engine.precompile_component(bytes)?))?;
    // SAFETY: only this function writes such entries, the cache is private, and it has checked that this one is whole.
    Ok(unsafe { Component::deserialize_file(engine, compiled) }?)
}
