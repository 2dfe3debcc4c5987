//! `wasi:filesystem` over the skill's own files and a scratch folder in memory.

use wasmtime::Result;
use wasmtime::component::Linker;

use super::state::State;

/// One instance's `/tmp`.
#[derive(Default)]
pub struct Scratch {}

pub fn add_to_linker(_linker: &mut Linker<State>) -> Result<()> {
    Ok(())
}
