//! Moves a module's memory and data into a module of their own.
//!
//! componentize-js keeps its snapshot inside the engine's module, so that module differs in every build although its
//! code never does.

use anyhow::{Result, bail, ensure};
use wasm_encoder::reencode::{Reencode, ReencodeComponent, RoundtripReencoder};
use wasm_encoder::{
    Component, ComponentAliasSection, ComponentExportSection, ComponentInstanceSection, ExportKind, ExportSection,
    ImportSection, InstanceSection, MemoryType, Module, ModuleArg, ModuleSection, SectionId,
};
use wasmparser::{
    BinaryReader, ComponentAlias, ComponentOuterAliasKind, DataKind, Instance, Parser, Payload, SectionLimited, TypeRef,
};

use super::code_bytes;
use crate::host::files;
use crate::host::wasm::{ALIAS, COMPONENT, CORE_INSTANCE, EXPORT, INSTANCE, MODULE, first_section, sections};

/// Less than this is compiled too quickly to be worth a second instance in every case.
const MIN_CODE_BYTES: usize = 2 << 20;
const DATA: &str = "skill-sandbox-data";
const MEMORY: &str = "memory";

const IMPORTS: u8 = SectionId::Import as u8;
const MEMORIES: u8 = SectionId::Memory as u8;
const SEGMENT_COUNT: u8 = SectionId::DataCount as u8;
const SEGMENTS: u8 = SectionId::Data as u8;

/// Fails unless the component's first module is a large one that has the only memory and is instantiated once.
pub fn separate(component: &[u8]) -> Result<Vec<u8>> {
    let first = first_section(component, MODULE)?;
    ensure!(code_bytes(first)? >= MIN_CODE_BYTES, "the module is small");
    let (data, code) = divide(first)?;

    let mut separated = Component::new();
    separated.section(&ModuleSection(&data)).section(InstanceSection::new().instantiate(0, Vec::<(&str, _)>::new()));
    let mut shift = Shift { first_instantiated: 0 };
    for section in sections(component)?.iter().filter(|section| !files::is_archive(section)) {
        let reader = BinaryReader::new(section.data, 0);
        match section.id {
            MODULE if std::ptr::eq(section.data, first) => separated.section(&ModuleSection(&code)),
            CORE_INSTANCE => separated.section(&shift.instances(SectionLimited::new(reader)?)?),
            ALIAS => {
                let mut aliases = ComponentAliasSection::new();
                shift.parse_component_alias_section(&mut aliases, SectionLimited::new(reader)?)?;
                separated.section(&aliases)
            }
            INSTANCE => {
                let mut instances = ComponentInstanceSection::new();
                shift.parse_component_instance_section(&mut instances, SectionLimited::new(reader)?)?;
                separated.section(&instances)
            }
            EXPORT => {
                let mut exports = ComponentExportSection::new();
                shift.parse_component_export_section(&mut exports, SectionLimited::new(reader)?)?;
                separated.section(&exports)
            }
            COMPONENT if borrows_modules(section.data)? => bail!("a nested component uses the root's modules"),
            _ => separated.section(section),
        };
    }
    ensure!(shift.first_instantiated == 1, "several instances would share the memory");
    Ok(separated.finish())
}

/// A module with the memory and its data, and one with the rest, which imports the memory.
fn divide(module: &[u8]) -> Result<(Module, Module)> {
    let (mut imports, mut memories) = (ImportSection::new(), Vec::new());
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    let import = import?;
                    ensure!(!matches!(import.ty, TypeRef::Memory(_)), "the module imports a memory");
                    imports.import(import.module, import.name, RoundtripReencoder.entity_type(import.ty)?);
                }
            }
            Payload::MemorySection(section) => memories = section.into_iter().collect::<Result<_, _>>()?,
            Payload::DataSection(segments) => {
                for segment in segments {
                    ensure!(matches!(segment?.kind, DataKind::Active { .. }), "the code reads a segment");
                }
            }
            _ => {}
        }
    }
    let [memory] = memories[..] else { bail!("the module has no memory, or several") };
    // A snapshot's size differs from build to build too.
    imports.import(DATA, MEMORY, MemoryType { minimum: 0, ..RoundtripReencoder.memory_type(memory)? });

    let (mut data, mut code) = (Module::new(), Module::new());
    for section in &sections(module)? {
        match section.id {
            IMPORTS => code.section(&imports),
            MEMORIES => data.section(section).section(ExportSection::new().export(MEMORY, ExportKind::Memory, 0)),
            SEGMENT_COUNT | SEGMENTS => data.section(section),
            _ => code.section(section),
        };
    }
    Ok((data, code))
}

fn borrows_modules(component: &[u8]) -> Result<bool> {
    for payload in Parser::new(0).parse_all(component) {
        let Payload::ComponentAliasSection(aliases) = payload? else { continue };
        for alias in aliases {
            if matches!(alias?, ComponentAlias::Outer { kind: ComponentOuterAliasKind::CoreModule, .. }) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Makes way for the data's module and instance, which come first.
struct Shift {
    first_instantiated: usize,
}

impl Shift {
    fn instances(&mut self, section: SectionLimited<Instance>) -> Result<InstanceSection> {
        let mut shifted = InstanceSection::new();
        for instance in section {
            match instance? {
                Instance::Instantiate { module_index: 0, args } => {
                    self.first_instantiated += 1;
                    let given = args.iter().map(|given| (given.name, ModuleArg::Instance(given.index + 1)));
                    shifted.instantiate(1, Vec::from_iter(given.chain([(DATA, ModuleArg::Instance(0))])));
                }
                other => self.parse_instance(&mut shifted, other)?,
            }
        }
        Ok(shifted)
    }
}

impl Reencode for Shift {
    type Error = std::convert::Infallible;
}

impl ReencodeComponent for Shift {
    fn module_index(&mut self, module: u32) -> u32 {
        module + 1
    }

    fn instance_index(&mut self, instance: u32) -> u32 {
        instance + 1
    }
}
