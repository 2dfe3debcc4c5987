//! One case's JavaScript context, under that case's clock, seed and limits.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use cpu_time::ThreadTime;
use rand_core::Rng;
use rquickjs::{CatchResultExt, Context, Ctx, Exception, Function};
use serde_json::Value;

use super::{Hooks, Script, describe, new_context};
use crate::host::Limits;
use crate::locale::Locale;
use crate::mocks::clock::Clock;
use crate::mocks::{Setup, Stream};

pub struct Engine {
    context: Context,
    limits: Limits,
    /// On this thread's CPU clock.
    deadline: Rc<Cell<Duration>>,
    locale: Rc<Cell<Locale>>,
}

pub struct Surroundings {
    pub setup: Setup,
    pub clock: Clock,
    pub limits: Limits,
    pub hooks: Option<Arc<Hooks>>,
}

impl Default for Surroundings {
    fn default() -> Self {
        let setup = Setup::default();
        Self { clock: Clock::new(setup.now), setup, limits: Limits::default(), hooks: None }
    }
}

impl Engine {
    pub fn new(surroundings: Surroundings) -> Result<Self, String> {
        let Surroundings { setup, clock, limits, hooks } = surroundings;
        let context = new_context().map_err(|error| error.to_string())?;
        let engine = Self { context, limits, deadline: Rc::default(), locale: Rc::default() };
        let deadline = engine.deadline.clone();
        engine.context.runtime().set_memory_limit(limits.memory_bytes.max(16 << 20));
        engine.context.runtime().set_interrupt_handler(Some(Box::new(move || cpu_time() > deadline.get())));
        engine.limited(|ctx| install_prelude(&ctx, setup, clock, engine.locale.clone()))?;
        if let Some(hooks) = hooks {
            let loaded = engine.limited(|ctx| {
                let exports = hooks.evaluate(&ctx)?;
                for export in exports.props::<String, rquickjs::Value>() {
                    let (name, value) = export?;
                    ctx.globals().set(name, value)?;
                }
                ctx.globals().set("hooks", exports)
            });
            loaded.map_err(|error| format!("cannot load `{}`: {error}", hooks.path()))?;
        }
        Ok(engine)
    }

    /// The locale in which `t()` translates.
    pub fn set_locale(&self, locale: Locale) {
        self.locale.set(locale);
    }

    /// Runs a script with these globals, each given as JSON text or undefined. `None` is `undefined`.
    pub fn run(&self, script: &Script, globals: &[(&str, Option<&str>)]) -> Result<Option<Value>, String> {
        let json = self.limited(|ctx| {
            for (name, json) in globals {
                ctx.globals().set(*name, json.map(|json| ctx.json_parse(json)).transpose()?)?;
            }
            let mut value: rquickjs::Value = ctx.eval(&*script.code)?;
            if let Some(promise) = value.as_promise() {
                value = promise.finish()?;
            }
            ctx.json_stringify(value)?.map(|json| json.to_string()).transpose()
        })?;
        json.map(|json| serde_json::from_str(&json).map_err(|error| error.to_string())).transpose()
    }

    fn limited<T>(&self, work: impl for<'js> FnOnce(Ctx<'js>) -> rquickjs::Result<T>) -> Result<T, String> {
        self.deadline.set(cpu_time().saturating_add(self.limits.time));
        let result = self.context.with(|ctx| work(ctx.clone()).catch(&ctx).map_err(|error| describe(&error)));
        if result.is_err() && cpu_time() > self.deadline.get() {
            return Err(format!("it was still running after the time limit of {:?}", self.limits.time));
        }
        result
    }
}

fn cpu_time() -> Duration {
    ThreadTime::now().as_duration()
}

fn install_prelude(ctx: &Ctx, setup: Setup, clock: Clock, locale: Rc<Cell<Locale>>) -> rquickjs::Result<()> {
    let generator = RefCell::new(setup.random(Stream::Scripts));
    let now = Function::new(ctx.clone(), move || clock.since_epoch().as_millis() as f64)?;
    let random =
        Function::new(ctx.clone(), move || (generator.borrow_mut().next_u64() >> 11) as f64 / (1_u64 << 53) as f64)?;
    let translate = Function::new(ctx.clone(), move |ctx: Ctx, key: String, options: String| {
        let throw = |message: &dyn ToString| Exception::throw_message(&ctx, &message.to_string());
        let i18n = setup.i18n.as_ref().ok_or_else(|| throw(&"`t()` has no resources; name them in `given.i18n`"))?;
        let options = serde_json::from_str(&options).map_err(|error| throw(&error))?;
        let translation = i18n.translate(locale.get().as_str(), &key, &options).map_err(|error| throw(&error))?;
        rquickjs::Result::Ok(translation.value.to_string())
    })?;
    ctx.eval::<Function, _>(include_str!("prelude.js"))?.call((now, random, translate))
}
