//! What the Node.js runtime imports from the host.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use md5::{Digest, Md5};
use ring::digest;
use serde_json::{Map, Value};
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};
use wasmtime_wasi::cli::WasiCliView;
use wasmtime_wasi::p2::bindings::cli::environment;
use wasmtime_wasi::p2::bindings::random::random;
use wasmtime_wasi::random::WasiRandomView;

use self::generated::skill_sandbox::runtime::node::{self, FileKind};
use self::generated::skill_sandbox::runtime::node_process;
use super::files::Kind;
use super::state::State;

mod generated {
    wasmtime::component::bindgen!({
        path: ["wit", "runtime/wit"],
        world: "skill-sandbox:runtime/node-imports",
        imports: { default: trappable },
    });
}

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    add_unchanging_to_linker(linker)?;
    node_process::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    // The engine would load a module with these if evaluated text held `import()`. The build converts all others.
    let mut loader = linker.instance("local:init/module-loader")?;
    loader.func_wrap("resolve", |mut store, _: (String, String)| refuse_import(store.data_mut()))?;
    loader.func_wrap("load", |mut store, _: (String,)| refuse_import(store.data_mut()))
}

/// Only the functions that have no effect, and whose answers follow from the environment and the skill's files.
pub fn add_unchanging_to_linker(linker: &mut Linker<State>) -> Result<()> {
    node::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

fn refuse_import(state: &mut State) -> Result<(Result<String, String>,)> {
    let message = "the sandbox does not support `import()` in evaluated text";
    state.mocks.lock().journal.problem(message.into(), None);
    Ok((Err(message.into()),))
}

impl node::Host for State {
    fn kind_of(&mut self, path: String) -> Result<Option<FileKind>> {
        Ok(self.files.kind(&path).map(|kind| if kind == Kind::File { FileKind::File } else { FileKind::Folder }))
    }

    fn read_bytes(&mut self, path: String) -> Result<Option<Vec<u8>>> {
        Ok(self.files.read(&path).map(Vec::from))
    }

    fn read_text(&mut self, path: String) -> Result<Option<String>> {
        Ok(self.files.read(&path).map(|bytes| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()))
    }

    fn list_folder(&mut self, path: String) -> Result<Vec<String>> {
        Ok(self.files.list(&path).into_keys().map(str::to_owned).collect())
    }

    fn environment(&mut self) -> Result<String> {
        let variables = environment::Host::get_environment(&mut self.cli())?;
        Ok(serde_json::to_string(&Map::from_iter(
            variables.into_iter().map(|(name, text)| (name, Value::String(text))),
        ))?)
    }

    fn run_jobs(&mut self) -> Result<()> {
        wasmtime::bail!("`run-jobs` is the engine's own, once it is linked")
    }

    fn zone(&mut self, name: String) -> Result<Option<String>> {
        Ok(TimeZone::get(&name).ok().and_then(|zone| zone.iana_name().map(str::to_owned)))
    }

    fn zone_offset(&mut self, name: String, epoch_milliseconds: f64) -> Result<i32> {
        // JavaScript's dates reach further than jiff's.
        let [first, last] = [Timestamp::MIN, Timestamp::MAX].map(Timestamp::as_second);
        let instant = Timestamp::from_second(((epoch_milliseconds / 1e3).floor() as i64).clamp(first, last))?;
        Ok(TimeZone::get(&name)?.to_offset(instant).seconds())
    }

    fn domain_to_ascii(&mut self, domain: String) -> Result<String> {
        Ok(url::quirks::domain_to_ascii(&domain))
    }

    fn encode(&mut self, text: String) -> Result<Vec<u8>> {
        Ok(text.into_bytes())
    }

    fn decode(&mut self, bytes: Vec<u8>) -> Result<String> {
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn digest(&mut self, algorithm: String, bytes: Vec<u8>) -> Result<Option<Vec<u8>>> {
        let algorithm = match algorithm.as_str() {
            "md5" => return Ok(Some(Md5::digest(&bytes).to_vec())),
            "sha1" => &digest::SHA1_FOR_LEGACY_USE_ONLY,
            "sha256" => &digest::SHA256,
            "sha384" => &digest::SHA384,
            "sha512" => &digest::SHA512,
            _ => return Ok(None),
        };
        Ok(Some(digest::digest(algorithm, &bytes).as_ref().to_vec()))
    }
}

impl node_process::Host for State {
    fn entropy(&mut self, length: u32) -> Result<Vec<u8>> {
        random::Host::get_random_bytes(self.random(), length.into())
    }

    fn clock_reads(&mut self) -> Result<u32> {
        Ok(self.clock_reads)
    }

    fn wait(&mut self, milliseconds: f64) -> Result<()> {
        // The cast saturates, so a call that hangs waits past any limit.
        Ok(self.sleep(Duration::from_millis(milliseconds.ceil() as u64))?)
    }

    fn retire(&mut self) -> Result<()> {
        self.retired = true;
        Ok(())
    }
}
