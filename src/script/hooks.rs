//! The code that scripts may call: a JavaScript file, or a program that came with a translation.

use std::fmt::Debug;
use std::sync::Arc;

use rquickjs::{CatchResultExt, Ctx, Function, Module, Object};
use serde_json::Value;

use super::{Engine, Surroundings, check_syntax, describe, with_parser};
use crate::mocks::clock::Clock;
use crate::source::{Mistake, Source};

const REQUIRE: &str = "(name) => { throw new Error(`hooks have no I/O, so they cannot require ${name}`); }";

#[derive(Debug)]
pub struct Hooks(pub(super) Code);

/// Runs the scripts of a translation in its own way.
pub trait Program: Debug + Send + Sync {
    fn source(&self) -> &Arc<Source>;

    /// For one case, on the thread that runs it.
    fn start(self: Arc<Self>, clock: Clock) -> Box<dyn Interpreter>;
}

pub trait Interpreter {
    /// As [`Engine::run`]. `code` is the script's text in brackets.
    fn run(&self, code: &str, globals: &[(&str, Option<&str>)]) -> Result<Value, String>;
}

#[derive(Debug)]
pub(super) enum Code {
    File(File),
    Program(Arc<dyn Program>),
}

/// CommonJS or an ES module.
#[derive(Debug)]
pub(super) struct File {
    source: Arc<Source>,
    is_module: bool,
}

impl Hooks {
    pub fn compile(source: Arc<Source>) -> Result<Self, Mistake> {
        let Err(as_script) = check_syntax(&commonjs(&source.text)) else {
            return Ok(Self(Code::File(File { source, is_module: false })));
        };
        let as_module = with_parser(|ctx| {
            Module::declare(ctx.clone(), "hooks", source.text.as_str())
                .catch(&ctx)
                .map(drop)
                .map_err(|error| describe(&error))
        });
        match as_module {
            Ok(()) => Ok(Self(Code::File(File { source, is_module: true }))),
            Err(as_module) => {
                let error = if source.text.contains("export ") { as_module } else { as_script };
                Err(Mistake::new(format!("`{}` does not parse: {error}", source.path.display())))
            }
        }
    }

    /// What the file exports, as JSON.
    pub fn exported_data(self: &Arc<Self>) -> Result<Value, Mistake> {
        let surroundings = Surroundings { hooks: Some(self.clone()), ..Surroundings::default() };
        let script = super::Script { code: "hooks".into() };
        let data = Engine::new(surroundings).and_then(|engine| engine.run(&script, &[]));
        data.map(Option::unwrap_or_default).map_err(Mistake::new)
    }

    pub fn source(&self) -> &Arc<Source> {
        match &self.0 {
            Code::File(file) => &file.source,
            Code::Program(program) => program.source(),
        }
    }

    pub fn program(program: Arc<dyn Program>) -> Self {
        Self(Code::Program(program))
    }

    pub fn is_file(&self) -> bool {
        matches!(self.0, Code::File(_))
    }
}

impl File {
    pub(super) fn path(&self) -> std::path::Display<'_> {
        self.source.path.display()
    }

    /// Runs the file, and gives its exports.
    pub(super) fn evaluate<'js>(&self, ctx: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
        if self.is_module {
            let (module, finished) = Module::declare(ctx.clone(), "hooks", self.source.text.as_str())?.eval()?;
            finished.finish::<()>()?;
            let exports = module.namespace()?;
            let only_default = exports.keys::<String>().count() == 1;
            return Ok(exports.get("default").ok().filter(|_| only_default).unwrap_or(exports));
        }
        let (module, exports) = (Object::new(ctx.clone())?, Object::new(ctx.clone())?);
        module.set("exports", exports.clone())?;
        let mut sloppy = rquickjs::context::EvalOptions::default();
        sloppy.strict = false;
        let body: Function = ctx.eval_with_options(commonjs(&self.source.text), sloppy)?;
        body.call::<_, ()>((module.clone(), exports, ctx.eval::<Function, _>(REQUIRE)?))?;
        module.get("exports")
    }
}

fn commonjs(text: &str) -> String {
    format!("(function (module, exports, require) {{{text}\n}})")
}
