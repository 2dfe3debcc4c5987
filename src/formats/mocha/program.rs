//! A test file in an engine: first to record its tests, and then to call their closures.
//!
//! Each thread evaluates the file once. Before a case the engine is rewound, and moved on through Mocha's hooks to that
//! case's test. So a closure sees what the hooks left, and never what another case's closures did.

use std::cell::RefCell;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::host::Host;
use super::modules::{Module, Modules};
use super::nodes::{Case, Site};
use crate::alexa::rules::{Level, Rule};
use crate::case::Given;
use crate::case::library::Library;
use crate::mocks::clock::Clock;
use crate::script::{Interpreter, Program, Resident, Surroundings};
use crate::source::{Mistake, Source};

thread_local! {
    /// Cases run in file order, so the last file is the only one worth keeping.
    static LAST: RefCell<Option<Loaded>> = const { RefCell::new(None) };
}

pub struct TestFile {
    modules: Arc<Modules>,
    module: Arc<Module>,
    settings: Arc<Given>,
    /// The skill is no endpoint, so it can be given an environment and stubs.
    is_sandboxed: bool,
}

struct Loaded {
    file: Arc<TestFile>,
    engine: Resident,
    /// The test whose hooks have run at the engine's mark.
    position: Option<usize>,
}

/// One case's use of its thread's engine.
struct Loan {
    file: Arc<TestFile>,
    clock: Clock,
    loaded: RefCell<Option<Loaded>>,
}

/// What was thrown, or cannot be honoured.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Problem {
    message: String,
    hint: Option<String>,
    stack: String,
    /// The file that could not be read or converted.
    file: Option<String>,
    step: Option<ProblemStep>,
}

#[derive(Deserialize)]
struct ProblemStep {
    stack: String,
    index: usize,
    count: usize,
    key: String,
}

#[derive(Deserialize)]
struct Answer<T> {
    value: Option<T>,
    problems: Vec<Problem>,
}

impl TestFile {
    pub fn new(modules: Arc<Modules>, module: Arc<Module>, settings: Arc<Given>, is_sandboxed: bool) -> Self {
        Self { modules, module, settings, is_sandboxed }
    }

    /// Its tests. The files that it loads are noted in the library.
    pub fn record(self: &Arc<Self>, library: &Library) -> Result<Vec<Case>, Vec<Mistake>> {
        let mistakes =
            |problems: Vec<Problem>| Vec::from_iter(problems.into_iter().map(|problem| self.mistake(problem)));
        let (loaded, files) = Loaded::new(self).map_err(mistakes)?;
        files.iter().filter(|file| **file != self.module.path).for_each(|file| drop(library.note(file)));
        let cases = call(&loaded.engine, "record", &[]).map_err(mistakes)?;
        LAST.set(Some(loaded));
        Ok(cases)
    }

    fn mistake(&self, Problem { message, hint, stack, file, step }: Problem) -> Mistake {
        let place = match step {
            Some(step) => {
                let site = Site::find(&self.modules, &self.module, [&step.stack, &stack], step.index, step.count);
                site.module.source.place(site.span(&step.key))
            }
            None => {
                let frame = self.modules.frames(&self.module, &stack).next();
                frame.map_or_else(|| self.module.source.place(0..0), |frame| frame.place())
            }
        };
        let unreadable =
            file.and_then(|file| self.modules.get(file.as_ref()).and_then(|module| module.converted().map(drop)).err());
        unreadable.unwrap_or(Mistake { hint, ..Mistake::new(message) }).or_at(&place)
    }

    fn describe(&self, mut problems: Vec<Problem>) -> String {
        let Mistake { message, place, hint } = self.mistake(problems.swap_remove(0));
        let place = place.filter(|place| !place.span.range().is_empty());
        let place = place.map(|place| format!(" ({}:{})", place.source.path.display(), place.line()));
        format!("{message}{}{}", place.unwrap_or_default(), hint.map(|hint| format!("; {hint}")).unwrap_or_default())
    }

    /// What `js/native.js` calls `Settings`.
    fn settings(&self) -> Value {
        let given = &self.settings;
        json!({
            "env": Value::from_iter(given.environment().iter().cloned()),
            "isSandboxed": self.is_sandboxed,
            "grantsPermissions": !given.alexa.permissions.is_empty(),
            "raisesQuestionMark": given.rules.of(Rule::QuestionMark) == Level::Error,
            "hasPersistence": given.mocks.persistence.is_some(),
            "tables": Vec::from_iter(given.mocks.tables.keys()),
        })
    }

    fn starting_clock(&self) -> Clock {
        Clock::new(self.settings.mocks.now)
    }
}

impl Program for TestFile {
    fn source(&self) -> &Arc<Source> {
        &self.module.source
    }

    fn start(self: Arc<Self>, clock: Clock) -> Box<dyn Interpreter> {
        Box::new(Loan { file: self, clock, loaded: RefCell::new(None) })
    }
}

impl fmt::Debug for TestFile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.module.path.fmt(formatter)
    }
}

impl Loaded {
    /// With the files of the project that it loaded.
    fn new(file: &Arc<TestFile>) -> Result<(Self, Vec<PathBuf>), Vec<Problem>> {
        let Given { mocks, limits, .. } = &*file.settings;
        let surroundings =
            Surroundings { setup: mocks.clone(), clock: file.starting_clock(), limits: *limits, hooks: None };
        let host = Host::new(file.modules.clone());
        let engine =
            Resident::new(&surroundings, include_str!("js/boot.js"), move |name, texts| host.answer(name, texts));
        let mut engine = engine.map_err(problem)?;
        let files = call(&engine, "load", &[&file.module.path.to_string_lossy(), &file.settings().to_string()])?;
        engine.mark();
        Ok((Self { file: file.clone(), engine, position: None }, files))
    }

    /// This thread's engine, with the hooks before a test run.
    fn at(file: &Arc<TestFile>, position: usize) -> Result<Self, Vec<Problem>> {
        let last = LAST.take().filter(|last| Arc::ptr_eq(&last.file, file) && last.position <= Some(position));
        let mut loaded = last.map_or_else(|| Self::new(file).map(|(loaded, _)| loaded), Ok)?;
        loaded.engine.rewind();
        loaded.engine.set_clock(file.starting_clock());
        if call(&loaded.engine, "seek", &[&position.to_string()])? {
            loaded.engine.mark();
            loaded.position = Some(position);
        }
        Ok(loaded)
    }
}

impl Interpreter for Loan {
    /// A script is `TEST, CLOSURE`, two numbers.
    fn run(&self, code: &str, globals: &[(&str, Option<&str>)]) -> Result<Value, String> {
        let numbers = code.trim_matches(['(', ')', '\n']).split_once(", ");
        let numbers = numbers.and_then(|(position, closure)| Some((position.parse().ok()?, closure)));
        let (position, closure) = numbers.ok_or("a Mocha file has no scripts but its own")?;
        let global = |name| globals.iter().find(|(other, _)| *other == name).and_then(|(_, json)| *json);
        let run = || {
            let loaded = self.loaded.take().map_or_else(|| Loaded::at(&self.file, position), Ok)?;
            loaded.engine.set_clock(self.clock.clone());
            let [response, value] = ["response", "value"].map(|name| global(name).unwrap_or("null"));
            let answer = call(&loaded.engine, "run", &[closure, response, value]);
            self.loaded.replace(Some(loaded));
            answer
        };
        run().map_err(|problems| self.file.describe(problems))
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(loaded) = self.loaded.take() {
            LAST.set(Some(loaded));
        }
    }
}

/// The problems are never an empty list.
fn call<T: DeserializeOwned>(engine: &Resident, name: &str, texts: &[&str]) -> Result<T, Vec<Problem>> {
    let parse = |json: String| serde_json::from_str(&json).map_err(|error| format!("cannot read the tests: {error}"));
    let Answer { value, problems } = engine.call(name, texts).and_then(parse).map_err(problem)?;
    if !problems.is_empty() {
        return Err(problems);
    }
    value.ok_or_else(|| problem("the script gave nothing".into()))
}

fn problem(message: String) -> Vec<Problem> {
    vec![Problem { message, ..Problem::default() }]
}
