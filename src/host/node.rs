//! What the Node.js runtime imports from the host.

use wasmtime::Result;
use wasmtime::component::Linker;

use super::state::State;

pub fn add_to_linker(_linker: &mut Linker<State>) -> Result<()> {
    Ok(())
}
