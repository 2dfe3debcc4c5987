//! `wasi:filesystem` over the skill's own files and a scratch folder in memory. It makes no call on the host's.

mod descriptor;
mod scratch;
mod stream;
mod tree;

use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};
use wasmtime_wasi::p2::bindings::filesystem::preopens;
use wasmtime_wasi::p2::bindings::sync::filesystem::types;

pub use self::scratch::Scratch;
use super::state::State;

/// Replaces wasmtime's own, so the linker must allow shadowing.
pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    types::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    preopens::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}
