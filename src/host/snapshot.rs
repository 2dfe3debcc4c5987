//! Snapshots of an interpreter whose libraries have been loaded.
//!
//! Wizer makes the memory readable, once. A snapshot then differs from the component that it was taken of only in
//! the data of one small core module, so the interpreter's code never has to be validated or compiled again.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wasm_encoder::{ConstExpr, Encode, MemorySection, MemoryType, Section, SectionId};
use wasmtime::component::{Instance, WasmList};
use wasmtime::{Store, UpdateDeadline};
use wasmtime_wizer::Wizer;

use super::component::{self, Linked};
pub use super::split::sections;
use super::state::State;
use super::{Launch, Limits};
use crate::cache::Cache;
use crate::mocks::{Setup, SharedMocks};

const HEADER_BYTES: usize = 8;
const PAGE_BYTES: usize = 1 << 16;
const CORE_MODULE_SECTION: u8 = 1;
const ACCESSORS: &str = "wasmtime:wizer/access";

/// A running instance of a component from [`make_readable`], with a fixed clock and seed and no environment.
pub struct Workbench {
    store: Store<State>,
    instance: Instance,
    component: PathBuf,
    memory_accessor: String,
}

pub fn make_readable(component: &[u8]) -> Result<Vec<u8>> {
    Ok(Wizer::new().instrument_component(component)?.1)
}

/// The component's first core module, which is the one that defines the memory.
pub fn memory_module(component: &[u8]) -> Result<&[u8]> {
    let module = sections(component)?.into_iter().find(|section| section.id == CORE_MODULE_SECTION);
    Ok(module.context("it has no module")?.data)
}

/// The component with `module` as its [`memory_module`], and `memory` as that module's initial memory.
pub fn assemble(component: &[u8], module: &[u8], memory: &[u8]) -> Result<Vec<u8>> {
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

    let replaced = memory_module(component)?;
    let mut assembled = Vec::with_capacity(component.len() - replaced.len() + head.len() + memory.len() + HEADER_BYTES);
    assembled.extend_from_slice(&component[..HEADER_BYTES]);
    for section in sections(component)? {
        if std::ptr::eq(section.data, replaced) {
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
        let component = linked.pre.component();
        let accessors = component.get_export_index(None, ACCESSORS);
        // Wizer numbers the accessors of globals and memories together.
        let mut names = (0..100).map(|number| format!("memory{number}"));
        let memory_accessor =
            names.find(|name| component.get_export_index(accessors.as_ref(), name.as_str()).is_some());
        let memory_accessor = memory_accessor.context("its memory cannot be read")?;
        Ok(Self { store, instance, component: parts[0].clone(), memory_accessor })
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
        let accessors = instance.get_export_index(&mut *store, None, ACCESSORS);
        let index = instance.get_export_index(&mut *store, accessors.as_ref(), &self.memory_accessor);
        let read = instance.get_typed_func::<(), (WasmList<u8>,)>(&mut *store, index.context("no memory")?)?;
        let timers = store.data().timers.clone();
        let (memory,) = timers.drive(Duration::MAX, read.call_async(&mut *store, ())).context("it hangs")??;
        let memory = memory.as_le_slice(&*store);
        let original = component::open(&self.component)?.bytes;
        assemble(&original, memory_module(&original)?, memory)
    }
}
