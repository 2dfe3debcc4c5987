//! Native code for a component, compiled once and then loaded from the cache.
//!
//! Winch compiles four times as fast as Cranelift, and its code runs about a third slower. So code that is new gets
//! Winch, and [`optimise`] puts Cranelift's code in the cache for later runs.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash as _, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use blake3::Hash;
use wasmtime::component::Component;
use wasmtime::{Engine, Module, Strategy};

use super::engine::{self, Needs};
use super::split::{self, Split};
use crate::cache::{self, Cache};

const KIND: &str = "compiled";
/// Raise its number when a component is split in a new way.
const LAYOUT_TOPIC: &str = concat!("layout 1 of ", env!("CARGO_PKG_VERSION"));
/// Cranelift compiles this much in the time that it takes to start Winch.
const LITTLE_CODE_BYTES: usize = 32 << 10;

pub struct Compiled {
    pub component: Component,
    /// What the component imports through `split::add_to_linker`.
    pub modules: Vec<Module>,
    /// It is Winch's code, and has been needed before, so it is likely to be needed again.
    pub is_worth_optimising: bool,
}

/// A component's file, and its content as it was when it was opened.
pub struct Original<'a> {
    pub path: &'a Path,
    pub metadata: Metadata,
    pub bytes: bytes::Bytes,
}

struct Layout {
    is_async: bool,
    /// The shell, then each module.
    pieces: Vec<Piece>,
}

struct Piece {
    content: Hash,
    code_bytes: usize,
}

pub fn load(original: &Original, cache: &Cache, instances: usize) -> Result<Compiled> {
    let pinned = pinned_compiler()?;
    let compiler = Compiler { original, cache, split: Default::default() };
    // A layout that the splitter refuses or gets wrong is compiled whole, which also gives the true error if there is one.
    let Ok(Layout { is_async, pieces }) = compiler.layout() else {
        return compiler.whole(&engine::new(Strategy::Cranelift, Needs { instances, is_async: true })?);
    };
    let needs = Needs { instances, is_async };
    let optimising = engine::new(Strategy::Cranelift, needs)?;
    let all_code: usize = pieces.iter().map(|piece| piece.code_bytes).sum();
    let is_little = |engine: &Engine| compiler.missing_code(engine, &pieces) <= LITTLE_CODE_BYTES.max(all_code / 20);
    if pinned.map_or_else(|| is_little(&optimising), |pinned| pinned == Strategy::Cranelift) {
        return compiler.in_pieces(&optimising, &pieces).or_else(|_| compiler.whole(&optimising));
    }
    drop(optimising);
    let quick = engine::new(Strategy::Winch, needs).and_then(|quick| {
        let is_worth_optimising = pinned.is_none() && is_little(&quick) && cache.is_lasting();
        Ok(Compiled { is_worth_optimising, ..compiler.in_pieces(&quick, &pieces)? })
    });
    // Winch lacks some processors and some proposals.
    quick.or_else(|_| {
        let optimising = engine::new(Strategy::Cranelift, needs)?;
        compiler.in_pieces(&optimising, &pieces).or_else(|_| compiler.whole(&optimising))
    })
}

/// Puts Cranelift's code for a component in the cache.
pub fn optimise(original: &Original, cache: &Cache) -> Result<()> {
    let compiler = Compiler { original, cache, split: Default::default() };
    let Layout { is_async, pieces } = compiler.layout()?;
    compiler.in_pieces(&engine::new(Strategy::Cranelift, Needs { instances: 1, is_async })?, &pieces).map(drop)
}

fn pinned_compiler() -> Result<Option<Strategy>> {
    match std::env::var("SKILL_SANDBOX_COMPILER").unwrap_or_default().as_str() {
        "" => Ok(None),
        "winch" => Ok(Some(Strategy::Winch)),
        "cranelift" => Ok(Some(Strategy::Cranelift)),
        other => bail!("`SKILL_SANDBOX_COMPILER` is `{other}`; expected `winch` or `cranelift`"),
    }
}

struct Compiler<'a> {
    original: &'a Original<'a>,
    cache: &'a Cache,
    /// Left undone while the cache knows the file and has all its pieces.
    split: std::cell::OnceCell<Option<Split<'a>>>,
}

impl Compiler<'_> {
    fn split(&self) -> Result<&Split<'_>> {
        self.split
            .get_or_init(|| split::split(&self.original.bytes).ok())
            .as_ref()
            .context("the component cannot be split")
    }

    fn layout(&self) -> Result<Layout> {
        let listed = self.cache.fact_about(LAYOUT_TOPIC, self.original.path, &self.original.metadata, || {
            let Split { shell, shell_code_bytes, modules, .. } = self.split()?;
            let line = |bytes: &[u8], code_bytes: usize| format!("{} {code_bytes}\n", blake3::hash(bytes));
            let modules = modules.iter().map(|module| Ok(line(module, split::code_bytes(module)?)));
            [format!("{}\n", split::is_async(shell)), line(shell, *shell_code_bytes)]
                .into_iter()
                .map(Ok)
                .chain(modules)
                .collect()
        })?;
        let parse = |line: &str| {
            let (content, code_bytes) = line.split_once(' ')?;
            Some(Piece { content: content.parse().ok()?, code_bytes: code_bytes.parse().ok()? })
        };
        let mut lines = listed.lines();
        let is_async = lines.next().context("the layout is empty")?.parse()?;
        Ok(Layout { is_async, pieces: lines.map(parse).collect::<Option<_>>().context("the layout is damaged")? })
    }

    fn missing_code(&self, engine: &Engine, pieces: &[Piece]) -> usize {
        pieces
            .iter()
            .filter(|piece| self.cache.find_file(KIND, key(engine, piece.content)).is_none())
            .map(|piece| piece.code_bytes)
            .sum()
    }

    fn in_pieces(&self, engine: &Engine, pieces: &[Piece]) -> Result<Compiled> {
        let (shell, modules) = pieces.split_first().context("there are no pieces")?;
        let module = |(position, piece): (usize, &Piece)| {
            let path = self.artifact(engine, piece.content, || {
                Ok(engine.precompile_module(self.split()?.modules.get(position).context("a module is missing")?)?)
            })?;
            // SAFETY: see `artifact`.
            Ok(unsafe { Module::deserialize_file(engine, path) }?)
        };
        let modules = modules.iter().enumerate().map(module).collect::<Result<_>>()?;
        Ok(Compiled { modules, ..self.component(engine, shell.content, || Ok(&self.split()?.shell))? })
    }

    fn whole(&self, engine: &Engine) -> Result<Compiled> {
        self.component(engine, blake3::hash(&self.original.bytes), || Ok(&self.original.bytes))
    }

    fn component<'b>(
        &self,
        engine: &Engine,
        content: Hash,
        bytes: impl FnOnce() -> Result<&'b [u8]>,
    ) -> Result<Compiled> {
        let path = self.artifact(engine, content, || Ok(engine.precompile_component(bytes()?)?))?;
        // SAFETY: see `artifact`.
        let component = unsafe { Component::deserialize_file(engine, path) }?;
        Ok(Compiled { component, modules: Vec::new(), is_worth_optimising: false })
    }

    /// Native code that is safe to load: only this function writes such entries, the cache is private, and it has
    /// checked that this one is whole.
    fn artifact(&self, engine: &Engine, content: Hash, compile: impl FnOnce() -> Result<Vec<u8>>) -> Result<PathBuf> {
        self.cache.file(KIND, key(engine, content), compile)
    }
}

fn key(engine: &Engine, content: Hash) -> Hash {
    let mut configuration = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut configuration);
    cache::key([&configuration.finish().to_le_bytes()[..], content.as_bytes()])
}
