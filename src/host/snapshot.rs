//! Snapshots of an interpreter whose libraries have been loaded.
//!
//! A snapshot differs from the linked component that it was taken of only in the data of one small core
//! module, so the interpreter's code never has to be validated or compiled again.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wasm_encoder::{ConstExpr, Encode, MemorySection, MemoryType, Section, SectionId};
use wasmtime::component::{Instance, WasmList};
use wasmtime::{Store, UpdateDeadline};

use super::component::{self, Linked};
pub use super::split::sections;
use super::state::State;
use super::{Launch, Limits};
use crate::cache::Cache;
use crate::mocks::{Setup, SharedMocks};

const HEADER_BYTES: usize = 8;
pub const PAGE_BYTES: usize = 1 << 16;
const CORE_MODULE_SECTION: u8 = 1;
/// The export of a linked component that gives its whole memory.
pub const READ_MEMORY: &str = "read-memory";

/// A running instance of a linked component, with a fixed clock and seed and no environment.
pub struct Workbench {
    store: Store<State>,
    instance: Instance,
    component: PathBuf,
}

/// The component with this as its initial memory, which its first core module defines.
pub fn assemble(component: &[u8], memory: &[u8]) -> Result<Vec<u8>> {
    let parts = sections(component)?;
    let module = parts.iter().find(|section| section.id == CORE_MODULE_SECTION).context("it has no module")?.data;
    // All of the new module but the memory's bytes, which are many and are copied only once.
    let mut head = module[..HEADER_BYTES].to_vec();
    for section in sections(module)? {
        if section.id == SectionId::Memory as u8 {
            let minimum = (memory.len() / PAGE_BYTES) as u64;
            let ty = MemoryType { minimum, maximum: None, memory64: false, shared: false, page_size_log2: None };
            MemorySection::new().memory(ty).append_to(&mut head);
        } else if section.id != SectionId::Data as u8 {
            section.append_to(&mut head);
        }
    }
    // One active segment, at address 0.
    let mut segment = vec![1, 0];
    ConstExpr::i32_const(0).encode(&mut segment);
    memory.len().encode(&mut segment);
    head.push(SectionId::Data as u8);
    (segment.len() + memory.len()).encode(&mut head);
    head.extend(segment);

    let mut assembled = Vec::with_capacity(component.len() - module.len() + head.len() + memory.len() + HEADER_BYTES);
    assembled.extend_from_slice(&component[..HEADER_BYTES]);
    for section in parts {
        if std::ptr::eq(section.data, module) {
            assembled.push(section.id);
            (head.len() + memory.len()).encode(&mut assembled);
            assembled.extend_from_slice(&head);
            assembled.extend_from_slice(memory);
        } else {
            section.append_to(&mut assembled);
        }
    }
    Ok(assembled)
}

impl Workbench {
    /// The first part is the component and the others are archives of files.
    pub fn open(parts: &[PathBuf], cache: &Cache) -> Result<Self> {
        let linked = Linked::load(parts, cache, 1)?;
        let limits = Limits { time: Duration::MAX, memory_bytes: 2 << 30 };
        let launch = Launch { mocks: SharedMocks::new(Setup::default()), environment: Arc::default(), limits };
        let engine = linked.pre.engine();
        let mut store = Store::new(engine, State::new(&launch, linked.files.clone()));
        store.limiter(|state| state);
        store.set_hostcall_fuel(limits.memory_bytes);
        store.epoch_deadline_callback(|mut store| {
            store.data_mut().check_cpu_time()?;
            Ok(UpdateDeadline::Continue(1))
        });
        let timers = store.data().timers.clone();
        let instance = timers.drive(Duration::ZERO, linked.pre.instantiate_async(&mut store)).context("it hangs")??;
        Ok(Self { store, instance, component: parts[0].clone() })
    }

    /// Calls the export `prepare`. The inner error is the guest's own.
    pub fn prepare(&mut self, step: &str, time: Duration) -> Result<Result<String, String>> {
        let Self { store, instance, .. } = self;
        let prepare = instance.get_typed_func::<(&str,), (Result<String, String>,)>(&mut *store, "prepare")?;
        let state = store.data_mut();
        state.limits.time = time;
        state.begin_request();
        let (timers, deadline) = (state.timers.clone(), state.deadline);
        match timers.drive(deadline, prepare.call_async(store, (step,))) {
            Some(answer) => Ok(answer?.0),
            None => bail!("it was still waiting after {time:?}"),
        }
    }

    /// A component that starts as this instance is now. Between calls, all of an interpreter's state is in its memory.
    pub fn snapshot(&mut self) -> Result<Vec<u8>> {
        let Self { store, instance, .. } = self;
        let read = instance.get_typed_func::<(), (WasmList<u8>,)>(&mut *store, READ_MEMORY)?;
        let timers = store.data().timers.clone();
        let (memory,) = timers.drive(Duration::MAX, read.call_async(&mut *store, ())).context("it hangs")??;
        let memory = memory.as_le_slice(&*store);
        let original = component::open(&self.component)?.bytes;
        assemble(&original, memory)
    }
}
