//! The linked component: the same imports and exports, around a base module and the code.
//!
//! The host's functions need the memory and the guest's allocator, and the code needs the host's functions. So the base
//! comes first, with the memory and a stand-in for each function that the host calls. They call through a small table,
//! which the code fills.

use anyhow::{Context, Result};
use indexmap::IndexSet;
use wasm_encoder::reencode::{self, Reencode, ReencodeComponent, RoundtripReencoder};
use wasm_encoder::{
    Alias, CanonicalFunctionSection, CanonicalOption, CodeSection, Component, ComponentAliasSection,
    ComponentExportKind, ComponentExportSection, ComponentSectionId, ComponentTypeSection, ComponentValType,
    ExportKind, ExportSection, Function, FunctionSection, InstanceSection, MemArg, MemorySection, Module, ModuleArg,
    ModuleSection, PrimitiveValType, TableSection, ValType,
};
use wasmparser::{BinaryReader, CanonicalFunction, ComponentAlias, SectionLimited, Validator, WasmFeatures};

use super::SCRATCH_ADDRESS;
use super::code::{self, BASE, Code, ENTRIES, HOST, MEMORY};
use super::program::Program;
use crate::host::snapshot::{self, PAGE_BYTES, READ_MEMORY, sections};

const CUSTOM: u8 = ComponentSectionId::CoreCustom as u8;
const MODULE: u8 = ComponentSectionId::CoreModule as u8;
const INSTANCE: u8 = ComponentSectionId::CoreInstance as u8;
const ALIAS: u8 = ComponentSectionId::Alias as u8;
const CANONICAL: u8 = ComponentSectionId::CanonicalFunction as u8;

impl Program<'_> {
    /// The result also exports [`READ_MEMORY`], for snapshots.
    pub fn link(&self) -> Result<Vec<u8>> {
        let mut entries = Entries { program: self, found: IndexSet::new() };
        for section in sections(self.component)?.iter().filter(|section| section.id == CANONICAL) {
            let functions = SectionLimited::new(BinaryReader::new(section.data, 0))?;
            entries.parse_component_canonical_section(&mut CanonicalFunctionSection::new(), functions)?;
        }
        let found = entries.found.clone();
        let code = Code::reach(self, &found)?;

        let mut component = Component::new();
        let mut aliases = ComponentAliasSection::new();
        aliases.alias(Alias::CoreInstanceExport { instance: 0, kind: ExportKind::Memory, name: MEMORY });
        for entry in 0..=found.len() {
            aliases.alias(Alias::CoreInstanceExport { instance: 0, kind: ExportKind::Func, name: &entry.to_string() });
        }
        component.section(&ModuleSection(&self.base(&found)?));
        component.section(InstanceSection::new().instantiate(0, Vec::<(&str, _)>::new())).section(&aliases);
        let reader = found.len() as u32;
        let imported = self.copy_interface(&mut component, &mut entries, &code)?;
        export_memory(&mut component, reader)?;

        let host =
            (reader + 1..).zip(imported).map(|(index, position)| (position.to_string(), ExportKind::Func, index));
        let mut instances = InstanceSection::new();
        instances.export_items(host.collect::<Vec<_>>());
        instances.instantiate(1, [(BASE, ModuleArg::Instance(0)), (HOST, ModuleArg::Instance(1))]);
        component.section(&ModuleSection(&code.module()?)).section(&instances);
        snapshot::assemble(component.as_slice(), &self.memory)
    }

    /// Copies all but the core modules and their wiring. Gives the host's functions that the code calls, in order.
    fn copy_interface(&self, component: &mut Component, entries: &mut Entries, code: &Code) -> Result<Vec<usize>> {
        let mut of_host = self.of_host.iter().copied();
        let mut imported = Vec::new();
        for section in sections(self.component)? {
            let reader = BinaryReader::new(section.data, 0);
            match section.id {
                CUSTOM | MODULE | INSTANCE => {}
                ALIAS => {
                    let mut kept = ComponentAliasSection::new();
                    for alias in SectionLimited::new(reader)? {
                        match alias? {
                            ComponentAlias::CoreInstanceExport { .. } => {}
                            alias => drop(kept.alias(RoundtripReencoder.component_alias(alias)?)),
                        }
                    }
                    component.section(&kept);
                }
                CANONICAL => {
                    let mut kept = CanonicalFunctionSection::new();
                    for function in SectionLimited::new(reader)? {
                        let function = function?;
                        if !matches!(function, CanonicalFunction::Lift { .. }) {
                            let Some(position) = of_host.next().filter(|&position| code.imports(position)) else {
                                continue;
                            };
                            imported.push(position);
                        }
                        entries.parse_component_canonical(&mut kept, function)?;
                    }
                    component.section(&kept);
                }
                _ => drop(component.section(&section)),
            }
        }
        Ok(imported)
    }

    /// Its functions are exported by number: one for each entry, then the one behind [`READ_MEMORY`].
    fn base(&self, entries: &IndexSet<usize>) -> Result<Module> {
        let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
        for (slot, &entry) in (0..).zip(entries) {
            let ty = self.functions[entry].ty.context("a function has no type")?;
            let mut stand_in = Function::new([]);
            for parameter in 0..self.types[ty as usize].params().len() {
                stand_in.instructions().local_get(parameter as u32);
            }
            stand_in.instructions().i32_const(slot).call_indirect(0, ty).end();
            functions.function(ty);
            code.function(&stand_in);
        }
        let mut types = code::type_section(self);
        types.ty().function([], [ValType::I32]);
        functions.function(types.len() - 1);
        code.function(&memory_reader());

        let mut exports = ExportSection::new();
        exports.export(MEMORY, ExportKind::Memory, 0).export(ENTRIES, ExportKind::Table, 0);
        for function in 0..functions.len() {
            exports.export(&function.to_string(), ExportKind::Func, function);
        }
        let mut module = Module::new();
        module.section(&types).section(&functions).section(TableSection::new().table(code::table_type(entries.len())));
        module.section(MemorySection::new().memory(code::memory_type())).section(&exports).section(&code);
        Ok(module)
    }
}

/// Returns the whole memory as a list.
fn memory_reader() -> Function {
    let at = |offset| MemArg { offset, align: 2, memory_index: 0 };
    let mut function = Function::new([]);
    let mut code = function.instructions();
    code.i32_const(SCRATCH_ADDRESS).i32_const(0).i32_store(at(0));
    code.i32_const(SCRATCH_ADDRESS).memory_size(0).i32_const(PAGE_BYTES as i32).i32_mul().i32_store(at(4));
    code.i32_const(SCRATCH_ADDRESS).end();
    function
}

fn export_memory(component: &mut Component, reader: u32) -> Result<()> {
    let defined = Validator::new_with_features(WasmFeatures::all()).validate_all(component.as_slice())?;
    let (list, function) = (defined.as_ref().component_type_count(), defined.as_ref().component_function_count());
    let mut types = ComponentTypeSection::new();
    types.defined_type().list(PrimitiveValType::U8);
    types.function().params::<_, ComponentValType>([]).result(Some(ComponentValType::Type(list)));
    component.section(&types);
    component.section(CanonicalFunctionSection::new().lift(reader, list + 1, [CanonicalOption::Memory(0)]));
    component.section(ComponentExportSection::new().export(READ_MEMORY, ComponentExportKind::Func, function, None));
    Ok(())
}

/// Numbers the guest's functions that the host calls, as the component's definitions name them.
struct Entries<'a> {
    program: &'a Program<'a>,
    found: IndexSet<usize>,
}

impl Reencode for Entries<'_> {
    type Error = std::convert::Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32, reencode::Error> {
        Ok(self.found.insert_full(self.program.root.functions[function as usize]).0 as u32)
    }

    fn memory_index(&mut self, _: u32) -> Result<u32, reencode::Error> {
        Ok(0)
    }
}

impl ReencodeComponent for Entries<'_> {}
