//! An engine that outlives a case. Each case finds it as it was at the last mark, so none sees what another did.
//!
//! No JavaScript value leaves this file, and every Rust function in the engine is pinned. Rewinding relies on both.

use std::ptr;

use rand_chacha::ChaCha8Rng;
use rquickjs::context::EvalOptions;
use rquickjs::function::Rest;
use rquickjs::{Ctx, Error, Exception, Function, Promise, Runtime, Value, qjs};

use super::Surroundings;
use super::heap::Heap;
use super::realm::{Realm, pinned};
use crate::mocks::clock::Clock;

const ENTRY: &str = "skill-sandbox:entry";
/// A collection visits the whole heap, and a rewind frees a case's garbage anyway.
const COLLECTION_BYTES: usize = 64 << 20;

pub struct Resident {
    realm: Realm,
    heap: Heap,
    /// As it was at the mark.
    random: Option<ChaCha8Rng>,
}

impl Resident {
    /// `boot` is an expression for `(host, evaluate) => entry`. `host(name, ...texts)` asks this `host`,
    /// `evaluate(code, file)` runs a script, and `entry(name, ...values)` takes the calls from outside.
    /// It is also told `rejection` of promises that nothing handles, and `idle` when it may fire a timer.
    pub fn new(
        surroundings: &Surroundings,
        boot: &str,
        host: impl Fn(&str, &[String]) -> Result<String, String> + 'static,
    ) -> Result<Self, String> {
        let heap = Heap::default();
        let realm = Realm::new(Runtime::new_with_alloc(heap.clone()), surroundings)?;
        realm.runtime().set_gc_threshold(COLLECTION_BYTES.min(surroundings.limits.memory_bytes / 2));
        realm.limited(|ctx| {
            let host = Function::new(ctx.clone(), move |ctx: Ctx, name: String, texts: Rest<String>| {
                host(&name, &texts).map_err(|message| Exception::throw_message(&ctx, &message))
            })?;
            let functions = (pinned("host", host)?, pinned("evaluate", Function::new(ctx.clone(), evaluate)?)?);
            pinned("entry", ctx.eval::<Function, _>(boot)?.call(functions)?).map(drop)
        })?;
        realm.runtime().set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, reason, is_handled| {
            let entry = ctx.globals().get::<_, Function>(ENTRY);
            if entry.and_then(|entry| entry.call::<_, ()>(("rejection", promise, reason, is_handled))).is_err() {
                // Only a limit does this, and the caller is about to meet it too.
                ctx.catch();
            }
        })));
        Ok(Self { realm, heap, random: None })
    }

    /// The text that `entry` promises, once every job and timer has run.
    pub fn call(&self, name: &str, texts: &[&str]) -> Result<String, String> {
        self.realm.limited(|ctx| {
            let entry: Function = ctx.globals().get(ENTRY)?;
            let promise: Promise = entry.call((name, Rest(texts.to_vec())))?;
            while run_job(&ctx)? || entry.call(("idle",))? {}
            promise.result().unwrap_or_else(|| Err(Exception::throw_message(&ctx, "it waits for what never comes")))
        })
    }

    pub fn set_clock(&self, clock: Clock) {
        self.realm.outside.clock.replace(clock);
    }

    pub fn mark(&mut self) {
        self.heap.mark();
        self.random = Some(self.realm.outside.random.borrow().clone());
    }

    pub fn rewind(&mut self) {
        if let Some(random) = self.random.clone() {
            self.realm.outside.random.replace(random);
            // SAFETY: there is a mark, `&mut self` rules out a call in progress, and see the top of this file.
            unsafe { self.heap.rewind() }
        }
    }
}

fn evaluate<'js>(ctx: Ctx<'js>, code: String, file: String) -> rquickjs::Result<Value<'js>> {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some(file));
    ctx.eval_with_options(code, options)
}

/// rquickjs's own way keeps a failed job's exception on the Rust side, where a rewind would leave it dangling.
fn run_job(ctx: &Ctx) -> rquickjs::Result<bool> {
    // SAFETY: `ctx` is live and holds its runtime's lock.
    let status = unsafe { qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &mut ptr::null_mut()) };
    if status < 0 { Err(Error::Exception) } else { Ok(status > 0) }
}
