//! Links an interpreter's component statically.
//!
//! componentize-qjs and componentize-py leave an interpreter as shared libraries, which wasmtime would link again for
//! every case: thousands of imports to look up and table slots to fill. Here they become two core modules. One is the
//! memory, which each snapshot changes. The other is all the code, which is then compiled only once.

mod code;
mod component;
mod program;

pub use self::program::Program;

/// Eight bytes for code that the build adds. They are at the far end of the stack, where a guest has all but crashed.
pub const SCRATCH_ADDRESS: i32 = 16;
