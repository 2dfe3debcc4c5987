//! The memory of an interpreter that the build has linked. Between calls, all of its state is there.
//!
//! Of its globals, the stack pointer is back where it began. The WASI adapter's only say where it has put its buffers,
//! and it makes new ones where they are lost.

use wasmparser::{Data, DataKind, Operator};
use wasmtime::component::{Instance, WasmList};
use wasmtime::{Result, Store};

use super::state::State;

pub const PAGE_BYTES: usize = 1 << 16;
/// The export `func() -> list<u8>`, which gives all of it.
pub const READ: &str = "read-memory";
/// The export `func(pages: u32, words: list<u64>)`. It grows the memory to that size, and stores the high half of each
/// word at the address in its low half.
pub const WRITE: &str = "write-memory";
/// Room for code that the build adds. It is the far end of the stack, where a guest has all but crashed.
pub const SCRATCH_ADDRESS: i32 = 16;
pub const SCRATCH_END: usize = PAGE_BYTES;

const WORDS_PER_WRITE: usize = (SCRATCH_END - SCRATCH_ADDRESS as usize) / size_of::<u64>();
/// Most blocks of this size are unchanged, and comparing them whole is quicker.
const BLOCK_BYTES: usize = 512;

/// What turns one state of a memory into a later one.
pub struct Changes {
    pages: u32,
    words: Vec<u64>,
}

/// A part of a memory.
pub struct Image<'a> {
    pub start: usize,
    pub bytes: &'a [u8],
}

impl<'a> Image<'a> {
    pub fn of(segment: &Data<'a>) -> anyhow::Result<Self> {
        if let DataKind::Active { offset_expr, .. } = &segment.kind
            && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
        {
            return Ok(Self { start: value as usize, bytes: segment.data });
        }
        anyhow::bail!("its data has no fixed address")
    }
}

pub async fn read<'a>(store: &'a mut Store<State>, instance: &Instance) -> Result<&'a [u8]> {
    let read = instance.get_typed_func::<(), (WasmList<u8>,)>(&mut *store, READ)?;
    store.set_hostcall_fuel(usize::MAX);
    let (memory,) = read.call_async(&mut *store, ()).await?;
    Ok(memory.as_le_slice(store))
}

impl Changes {
    /// What lies below `before` is stack that is not in use between calls.
    pub fn between(before: &Image, after: &[u8]) -> Self {
        let mut words = Vec::new();
        let mut old_blocks = before.bytes.chunks(BLOCK_BYTES);
        for (address, new) in (before.start..).step_by(BLOCK_BYTES).zip(after[before.start..].chunks(BLOCK_BYTES)) {
            // Memory that has been added starts as zeros.
            let old = old_blocks.next().unwrap_or(&[0; BLOCK_BYTES]);
            if old != new {
                let values = (address as u64..).step_by(4).zip(old.as_chunks::<4>().0.iter().zip(new.as_chunks().0));
                let changed = values.filter(|(_, (old, new))| old != new);
                words.extend(changed.map(|(address, (_, new))| u64::from(u32::from_le_bytes(*new)) << 32 | address));
            }
        }
        Self { pages: (after.len() / PAGE_BYTES) as u32, words }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    /// The instance must be in the earlier state.
    pub async fn apply(&self, store: &mut Store<State>, instance: &Instance) -> Result<()> {
        let write = instance.get_typed_func::<(u32, &[u64]), ()>(&mut *store, WRITE)?;
        for words in self.words.chunks(WORDS_PER_WRITE) {
            write.call_async(&mut *store, (self.pages, words)).await?;
        }
        Ok(())
    }
}
