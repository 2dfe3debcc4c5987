//! Runs a Node.js skill's top level in a fresh instance, or leaves the memory exactly as running it would.
//!
//! A top level that asks the host for nothing but its environment and its files does the same in every instance with
//! that environment. Whether it is one is not guessed: it runs once where any other call to the host is a trap.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cpu_time::ThreadTime;
use wasmtime::component::{Component, Instance, InstancePre, Linker};
use wasmtime::{Module, Result, Store};

use super::files::Files;
use super::guest::Guest;
use super::memory::{self, Changes};
use super::state::State;
use super::{Launch, Limits, node, snapshot, split};
use crate::mocks::{Setup, SharedMocks};

const START: &str = "start";
/// About what recording takes. It waits until the starts in one environment have taken as long.
const WORTH_RECORDING: Duration = Duration::from_millis(10);
const MAX_RECORDED_BYTES: usize = 64 << 20;

pub struct ColdStarts {
    component: Component,
    modules: Vec<Module>,
    files: Arc<Files>,
    /// The component's file, which has the memory as each instance gets it.
    original: Bytes,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    starts: HashMap<Circumstances, Start>,
    recorded_bytes: usize,
}

/// The environment, and the limits.
type Circumstances = (Arc<Vec<(String, String)>>, Limits);

pub struct Recording {
    changes: Changes,
    cpu_time: Duration,
}

enum Start {
    /// With the time that it has taken so far.
    Run(Duration),
    Replayed(Arc<Recording>),
    /// It depends on more than the environment, or is being recorded.
    AlwaysRun,
}

impl ColdStarts {
    /// `None` unless the component is built on our Node.js runtime.
    pub fn of(component: Component, modules: Vec<Module>, files: Arc<Files>, original: Bytes) -> Option<Self> {
        let is_ours =
            [START, memory::READ, memory::WRITE].iter().all(|&name| component.get_export_index(None, name).is_some());
        is_ours.then(|| Self { component, modules, files, original, known: Mutex::default() })
    }

    /// Records the start if that has become worth it. This needs an instance, so it comes before the case has its own.
    pub fn prepare(&self, launch: &Launch) -> ColdStart {
        let circumstances = (launch.environment.clone(), launch.limits);
        let mut known = self.known();
        let start = known.starts.entry(circumstances.clone()).or_insert(Start::Run(Duration::ZERO));
        match start {
            Start::Replayed(recording) => return ColdStart::Replay(recording.clone()),
            Start::Run(spent) if *spent >= WORTH_RECORDING => *start = Start::AlwaysRun,
            _ => return ColdStart::Run(circumstances),
        }
        drop(known);
        let recorded = self.record(launch);
        let mut known = self.known();
        match recorded
            .filter(|recording| known.recorded_bytes + recording.changes.bytes() <= MAX_RECORDED_BYTES)
            .map(Arc::new)
        {
            Some(recording) => {
                known.recorded_bytes += recording.changes.bytes();
                known.starts.insert(circumstances, Start::Replayed(recording.clone()));
                ColdStart::Replay(recording)
            }
            None => ColdStart::Run(circumstances),
        }
    }

    pub async fn perform(&self, start: ColdStart, store: &mut Store<State>, instance: &Instance) -> Result<()> {
        let circumstances = match start {
            ColdStart::Replay(recording) => {
                store.data_mut().cpu_time_spared = recording.cpu_time;
                return recording.changes.apply(store, instance).await;
            }
            ColdStart::Run(circumstances) => circumstances,
        };
        let began = Instant::now();
        run(store, instance).await?;
        if let Some(Start::Run(spent)) = self.known().starts.get_mut(&circumstances) {
            *spent += began.elapsed();
        }
        Ok(())
    }

    fn record(&self, launch: &Launch) -> Option<Recording> {
        let (sealed, before) = (self.sealed().ok()?, snapshot::initial_memory(&self.original).ok()?);
        let launch = Launch { mocks: SharedMocks::new(Setup::default()), ..launch.clone() };
        let recorded = Guest::new(sealed.engine(), self.files.clone(), &launch).run(async |Guest { store, .. }| {
            let instance = sealed.instantiate_async(&mut *store).await?;
            let began = ThreadTime::now();
            run(store, &instance).await?;
            let cpu_time = began.elapsed();
            Ok(Recording { changes: Changes::between(before, memory::read(store, &instance).await?), cpu_time })
        });
        recorded.ok()
    }

    fn sealed(&self) -> Result<InstancePre<State>> {
        let mut linker = Linker::new(self.component.engine());
        linker.allow_shadowing(true);
        node::add_unchanging_to_linker(&mut linker)?;
        split::add_to_linker(&mut linker, &self.modules)?;
        linker.define_unknown_imports_as_traps(&self.component)?;
        linker.instantiate_pre(&self.component)
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How one instance is going to start.
pub enum ColdStart {
    Run(Circumstances),
    Replay(Arc<Recording>),
}

async fn run(store: &mut Store<State>, instance: &Instance) -> Result<()> {
    instance.get_typed_func::<(), ()>(&mut *store, START)?.call_async(store, ()).await
}
