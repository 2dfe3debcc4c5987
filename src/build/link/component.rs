//! The linked component: the same imports and exports, around a base module and the code.
//!
//! The host's functions need the memory and the guest's allocator, and the code needs the host's functions. So the base
//! comes first, with the memory and a stand-in for each function that the host calls. They call through a small table,
//! which the code fills.

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use wasm_encoder::reencode::{self, Reencode, ReencodeComponent, RoundtripReencoder};
use wasm_encoder::{
    Alias, CanonicalFunctionSection, CodeSection, Component, ComponentAliasSection, ExportKind, ExportSection,
    Function, FunctionSection, InstanceSection, MemorySection, Module, ModuleArg, ModuleSection, TableSection,
};
use wasmparser::{BinaryReader, CanonicalFunction, ComponentAlias, SectionLimited};

use super::access;
use super::code::{self, BASE, Code, ENTRIES, HOST, MEMORY};
use super::program::Program;
use crate::host::memory::SCRATCH_END;
use crate::host::snapshot;
use crate::host::wasm::{ALIAS, CANONICAL, CORE_INSTANCE, CUSTOM, MODULE, sections};

impl Program<'_> {
    pub fn link(&self) -> Result<Vec<u8>> {
        ensure!(self.memory[..SCRATCH_END].iter().all(|&byte| byte == 0), "the memory does not begin with the stack");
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
        let in_base = (found.len() + access::functions().len()) as u32;
        for entry in 0..in_base {
            aliases.alias(Alias::CoreInstanceExport { instance: 0, kind: ExportKind::Func, name: &entry.to_string() });
        }
        component.section(&ModuleSection(&self.base(&found)?));
        component.section(InstanceSection::new().instantiate(0, Vec::<(&str, _)>::new())).section(&aliases);

        let imported = self.copy_interface(&mut component, &mut entries, &code)?;
        access::export(&mut component, found.len() as u32)?;

        let host = (in_base..).zip(imported).map(|(index, position)| (position.to_string(), ExportKind::Func, index));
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
                CUSTOM | MODULE | CORE_INSTANCE => {}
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

    /// Its functions are exported by number: one for each entry, then those of [`access`].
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
        for (ty, function) in access::functions() {
            functions.function(types.len());
            types.ty().func_type(&ty);
            code.function(&function);
        }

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
