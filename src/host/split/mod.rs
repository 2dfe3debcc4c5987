//! Takes a component's large core modules out and has it import them instead.
//!
//! An interpreter's module is the same in every build of a JavaScript or Python skill, so code that is cached for
//! each module survives a rebuild.

mod data;

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{
    Alias, ComponentAliasSection, ComponentImportSection, ComponentOuterAliasKind, ComponentSection, ComponentTypeRef,
    CoreTypeSection, EntityType, ModuleType, RawSection,
};
use wasmparser::{BinaryReader, ExternalKind, Parser, Payload, TypeRef, Validator, WasmFeatures};
use wasmtime::Module;
use wasmtime::component::Linker;

use super::files;
use super::wasm::{ALIAS, COMPONENT, CORE_TYPE, HEADER_BYTES, MODULE, sections};

/// Each imported module costs a little at every instantiation, so small ones stay inside.
const MIN_MODULE_BYTES: usize = 256 << 10;
const MAX_DEPTH: u32 = 8;

const CODE: u8 = wasm_encoder::SectionId::Code as u8;

#[derive(Default)]
pub struct Split<'a> {
    /// The rest of the component, which imports each module.
    pub shell: Vec<u8>,
    /// How much code is still in the shell.
    pub shell_code_bytes: usize,
    pub modules: Vec<Cow<'a, [u8]>>,
}

/// `modules` are those of a [`Split`], compiled.
pub fn add_to_linker<T>(linker: &mut Linker<T>, modules: &[Module]) -> wasmtime::Result<()> {
    modules.iter().enumerate().try_for_each(|(position, module)| linker.root().module(&import_name(position), module))
}

fn import_name(position: usize) -> String {
    format!("skill-sandbox-module{position}")
}

pub fn code_bytes(module: &[u8]) -> Result<usize> {
    Ok(sections(module)?.iter().filter(|section| section.id == CODE).map(|section| section.data.len()).sum())
}

/// Fails on a layout in which the new imports would renumber something.
pub fn split(component: &[u8]) -> Result<Split<'_>> {
    let Ok(separated) = data::separate(component) else { return take_modules(component) };
    let Split { shell, shell_code_bytes, modules } = take_modules(&separated)?;
    Ok(Split {
        shell,
        shell_code_bytes,
        modules: modules.into_iter().map(|module| module.into_owned().into()).collect(),
    })
}

/// Whether it needs the component model's asynchronous calls, or anything else that is amiss without them.
pub fn is_async(component: &[u8]) -> bool {
    let mut validator = Validator::new_with_features(WasmFeatures::all() - WasmFeatures::CM_ASYNC);
    Parser::new(0)
        .parse_all(component)
        .any(|payload| payload.and_then(|payload| validator.payload(&payload).map(drop)).is_err())
}

fn take_modules(component: &[u8]) -> Result<Split<'_>> {
    let root = sections(component)?;
    ensure!(root.iter().all(|section| section.id != CORE_TYPE), "the component has core types of its own");
    let mut split = Split::default();
    let mut body = Vec::new();
    // An import at the root takes the next module index there. In place of a module, that is the module's own.
    // Otherwise the root has no index to disturb, and nested components reach the imports by alias.
    let has_own_modules = root.iter().any(|section| section.id == MODULE);
    for section in root.iter().filter(|section| !files::is_archive(section)) {
        match section.id {
            MODULE if split.take(section.data)? => import(&mut body, split.modules.len() - 1, section.data)?,
            COMPONENT if !has_own_modules => {
                RawSection { id: COMPONENT, data: &split.nested(section.data, 1)? }.append_to_component(&mut body)
            }
            _ => section.append_to_component(&mut body),
        }
    }
    let mut shell = component[..HEADER_BYTES].to_vec();
    if !has_own_modules {
        ensure!(split.modules.is_empty() || !names_modules(&root)?, "the component's root refers to modules by index");
        split.modules.iter().enumerate().try_for_each(|(position, module)| import(&mut shell, position, module))?;
    }
    shell.append(&mut body);
    Ok(Split { shell, ..split })
}

impl<'a> Split<'a> {
    fn take(&mut self, module: &'a [u8]) -> Result<bool> {
        if module.len() < MIN_MODULE_BYTES {
            self.shell_code_bytes += code_bytes(module)?;
            return Ok(false);
        }
        self.modules.push(module.into());
        Ok(true)
    }

    fn nested(&mut self, component: &'a [u8], depth: u32) -> Result<Vec<u8>> {
        ensure!(depth <= MAX_DEPTH, "the component is nested too deeply");
        let sections = sections(component)?;
        let mut rest = component[..HEADER_BYTES].to_vec();
        for section in sections {
            match section.id {
                MODULE if self.take(section.data)? => {
                    let index = u32::try_from(self.modules.len() - 1)?;
                    let alias = Alias::Outer { kind: ComponentOuterAliasKind::CoreModule, count: depth, index };
                    ComponentAliasSection::new().alias(alias).append_to_component(&mut rest);
                }
                COMPONENT => RawSection { id: COMPONENT, data: &self.nested(section.data, depth + 1)? }
                    .append_to_component(&mut rest),
                _ => section.append_to_component(&mut rest),
            }
        }
        Ok(rest)
    }
}

/// Whether a root without modules of its own gets some from an instance's exports.
fn names_modules(root: &[RawSection]) -> Result<bool> {
    use wasmparser::{ComponentAlias, ComponentAliasSectionReader, ComponentExternalKind};
    for section in root.iter().filter(|section| section.id == ALIAS) {
        for alias in ComponentAliasSectionReader::new(BinaryReader::new(section.data, 0))? {
            if matches!(alias?, ComponentAlias::InstanceExport { kind: ComponentExternalKind::Module, .. }) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn import(into: &mut Vec<u8>, position: usize, module: &[u8]) -> Result<()> {
    let mut types = CoreTypeSection::new();
    types.ty().module(&module_type(module)?);
    types.append_to_component(into);
    let ty = ComponentTypeRef::Module(u32::try_from(position)?);
    ComponentImportSection::new().import(&*import_name(position), ty).append_to_component(into);
    Ok(())
}

/// A module's imports and exports, with their types.
fn module_type(module: &[u8]) -> Result<ModuleType> {
    let mut declared = ModuleType::new();
    let [mut functions, mut tables, mut memories, mut globals]: [Vec<TypeRef>; 4] = Default::default();
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::TypeSection(types) => {
                for ty in types.into_iter_err_on_gc_types() {
                    declared.ty().func_type(&RoundtripReencoder.func_type(ty?)?);
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import?;
                    declared.import(import.module, import.name, entity(import.ty)?);
                    match import.ty {
                        TypeRef::Func(_) => functions.push(import.ty),
                        TypeRef::Table(_) => tables.push(import.ty),
                        TypeRef::Memory(_) => memories.push(import.ty),
                        TypeRef::Global(_) => globals.push(import.ty),
                        _ => bail!("the module imports something unusual"),
                    }
                }
            }
            Payload::FunctionSection(own) => {
                own.into_iter().try_for_each(|ty| ty.map(|ty| functions.push(TypeRef::Func(ty))))?
            }
            Payload::TableSection(own) => {
                own.into_iter().try_for_each(|table| table.map(|table| tables.push(TypeRef::Table(table.ty))))?
            }
            Payload::MemorySection(own) => {
                own.into_iter().try_for_each(|ty| ty.map(|ty| memories.push(TypeRef::Memory(ty))))?
            }
            Payload::GlobalSection(own) => {
                own.into_iter().try_for_each(|global| global.map(|global| globals.push(TypeRef::Global(global.ty))))?
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    let space = match export.kind {
                        ExternalKind::Func => &functions,
                        ExternalKind::Table => &tables,
                        ExternalKind::Memory => &memories,
                        ExternalKind::Global => &globals,
                        _ => bail!("the module exports something unusual"),
                    };
                    declared.export(
                        export.name,
                        entity(*space.get(export.index as usize).context("an export names nothing")?)?,
                    );
                }
                break;
            }
            _ => {}
        }
    }
    Ok(declared)
}

fn entity(ty: TypeRef) -> Result<EntityType> {
    Ok(RoundtripReencoder.entity_type(ty)?)
}
