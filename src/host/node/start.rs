//! An accelerator: runs a skill's top level in a fresh instance, or leaves the instance exactly as running it would.
//!
//! All that a top level takes from outside comes through one import. So a recording knows what it depended on, and
//! serves the cases that agree in that: the calls are made again, and the changes to the memory are copied.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use cpu_time::ThreadTime;
use wasmtime::component::Instance;
use wasmtime::{Result, Store};
use wasmtime_wasi::p2::bindings::random::insecure_seed;
use wasmtime_wasi::random::WasiRandomView;

use super::Dependence;
use super::generated::skill_sandbox::node::host::Host as _;
use super::value::Arguments;
use crate::host::memory::{self, Changes};
use crate::host::state::State;
use crate::host::{Launch, Limits, is_plain, snapshot};

type Variables = Vec<(String, String)>;

/// About what recording takes. It waits until the starts in one environment have taken as long.
const WORTH_RECORDING: Duration = Duration::from_millis(10);
const MAX_RECORDED_BYTES: usize = 128 << 20;
const MAX_RECORDED_CALLS: usize = 1000;

pub struct Starts {
    /// The component's file, which has the memory as each instance gets it.
    original: Bytes,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    histories: HashMap<(Arc<Variables>, Limits), History>,
    recorded_bytes: usize,
}

/// Of the starts with one environment and the same limits.
#[derive(Default)]
struct History {
    recordings: Vec<Arc<Recording>>,
    /// On starts that were run, since the last recording.
    spent: Duration,
}

/// What else can differ between two starts.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Circumstances {
    time: Duration,
    /// Follows from the case's seed, and from how many instances the case has had.
    seed: (u64, u64),
}

struct Recording {
    calls: Recorder,
    circumstances: Circumstances,
    changes: Changes,
    cpu_time: Duration,
}

/// The calls that a start has made, other than those that have nothing to do with the case.
#[derive(Default)]
pub(super) struct Recorder {
    calls: Vec<(String, Arguments)>,
    reads_time: bool,
    reads_seed: bool,
    is_spoilt: bool,
}

enum Plan {
    Run,
    Record,
    Replay(Arc<Recording>),
}

impl Starts {
    pub fn new(original: Bytes) -> Self {
        Self { original, known: Mutex::default() }
    }

    pub async fn perform(&self, launch: &Launch, store: &mut Store<State>, instance: &Instance) -> Result<()> {
        let state = store.data_mut();
        let seed = insecure_seed::Host::insecure_seed(state.random())?;
        let circumstances = Circumstances { time: state.clock.since_epoch(), seed };
        match self.plan(launch, circumstances) {
            Plan::Replay(recording) => return recording.replay(store, instance).await,
            Plan::Record => state.node.recorder = Some(Recorder::default()),
            Plan::Run => {}
        }
        let began = ThreadTime::now();
        instance.get_typed_func::<(), ()>(&mut *store, "start")?.call_async(&mut *store, ()).await?;
        let cpu_time = began.elapsed();

        let calls = store.data_mut().node.recorder.take().filter(|calls| !calls.is_spoilt);
        let Some(calls) = calls else {
            self.known().history(launch).spent += cpu_time;
            return Ok(());
        };
        let before = snapshot::initial_memory(&self.original).map_err(wasmtime::Error::from_anyhow)?;
        let changes = Changes::between(&before, memory::read(store, instance).await?);
        let mut known = self.known();
        known.recorded_bytes += changes.bytes();
        known.history(launch).recordings.push(Arc::new(Recording { calls, circumstances, changes, cpu_time }));
        Ok(())
    }

    fn plan(&self, launch: &Launch, circumstances: Circumstances) -> Plan {
        let mut known = self.known();
        let has_room = known.recorded_bytes < MAX_RECORDED_BYTES;
        let history = known.history(launch);
        if let Some(recording) = history.recordings.iter().find(|recording| recording.serves(circumstances)) {
            return Plan::Replay(recording.clone());
        }
        // Where each case has its own time or seed, recordings are never used, so each further one must wait longer.
        let worth = WORTH_RECORDING.saturating_mul(1 << history.recordings.len().min(20));
        if is_plain() || !has_room || history.spent < worth {
            return Plan::Run;
        }
        history.spent = Duration::ZERO;
        Plan::Record
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Known {
    fn history(&mut self, launch: &Launch) -> &mut History {
        self.histories.entry((launch.environment.clone(), launch.limits)).or_default()
    }
}

impl Recording {
    fn serves(&self, other: Circumstances) -> bool {
        let Recorder { reads_time, reads_seed, .. } = self.calls;
        (!reads_time || self.circumstances.time == other.time) && (!reads_seed || self.circumstances.seed == other.seed)
    }

    async fn replay(&self, store: &mut Store<State>, instance: &Instance) -> Result<()> {
        let state = store.data_mut();
        state.cpu_time_spared = self.cpu_time;
        for (name, Arguments(arguments)) in &self.calls.calls {
            state.call(name.clone(), arguments.clone())?;
        }
        self.changes.apply(store, instance).await
    }
}

impl Recorder {
    pub(super) fn note(&mut self, name: &str, arguments: &Arguments, dependence: Dependence) {
        match dependence {
            Dependence::None => return,
            Dependence::Repeatable => {}
            Dependence::Time => self.reads_time = true,
            Dependence::Seed => self.reads_seed = true,
            Dependence::Other => self.is_spoilt = true,
        }
        self.is_spoilt |= self.calls.len() >= MAX_RECORDED_CALLS;
        if !self.is_spoilt {
            self.calls.push((name.to_owned(), arguments.clone()));
        }
    }
}
