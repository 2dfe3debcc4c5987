//! What a component's core modules amount to once they are instantiated.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{FuncType, GlobalType};
use wasmparser::{
    BinaryReader, CanonicalFunction, ComponentAlias, ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind,
    FunctionBody, KnownCustom, Name, Operator, Parser, Payload, SectionLimited, TypeRef,
};

use crate::host::memory::PAGE_BYTES;
use crate::host::wasm::{ALIAS, CANONICAL, CORE_INSTANCE, MODULE, sections};

/// Functions, globals and tables are named by their positions in these lists.
#[derive(Default)]
pub struct Program<'a> {
    /// The only one, as it starts.
    pub(super) memory: Vec<u8>,
    pub(super) component: &'a [u8],
    pub(super) functions: Vec<Function<'a>>,
    pub(super) globals: Vec<Global>,
    pub(super) tables: Vec<Vec<Option<usize>>>,
    pub(super) types: Vec<FuncType>,
    pub(super) scopes: Vec<Scope>,
    /// The functions that the component defines from the host's, in order.
    pub(super) of_host: Vec<usize>,
    /// What the indices in the component's own definitions mean.
    pub(super) root: Scope,
}

#[derive(Default)]
pub(super) struct Function<'a> {
    /// A function of the host's has none until a module imports it.
    pub ty: Option<u32>,
    /// A function of the host's has none.
    pub body: Option<Body<'a>>,
    pub name: Option<&'a str>,
}

pub(super) struct Body<'a> {
    bytes: &'a [u8],
    /// A position in `Program::scopes`.
    pub scope: usize,
}

pub(super) struct Global {
    pub ty: GlobalType,
    pub value: i32,
}

/// What the indices in one instance's code mean.
#[derive(Default)]
pub(super) struct Scope {
    pub types: Vec<u32>,
    pub functions: Vec<usize>,
    pub globals: Vec<usize>,
    pub tables: Vec<usize>,
}

type Exports<'a> = HashMap<&'a str, (ExternalKind, usize)>;

impl<'a> Program<'a> {
    /// Knows only what the pinned tools make: one memory, and no code that runs as it is instantiated.
    pub fn read(component: &'a [u8]) -> Result<Self> {
        let mut program = Self { component, ..Self::default() };
        let (mut modules, mut instances) = (Vec::new(), Vec::<Exports>::new());
        for section in sections(component)? {
            let reader = BinaryReader::new(section.data, 0);
            if section.id == MODULE {
                modules.push(section.data);
            } else if section.id == CORE_INSTANCE {
                for instance in SectionLimited::new(reader)? {
                    let exports = match instance? {
                        wasmparser::Instance::Instantiate { module_index, args } => {
                            let imports = args.iter().map(|given| (given.name, &instances[given.index as usize]));
                            program.instantiate(modules[module_index as usize], &imports.collect())?
                        }
                        wasmparser::Instance::FromExports(exports) => {
                            exports.iter().map(|export| program.root.export(export)).collect()
                        }
                    };
                    instances.push(exports);
                }
            } else if section.id == ALIAS {
                for alias in SectionLimited::new(reader)? {
                    if let ComponentAlias::CoreInstanceExport { instance_index, name, .. } = alias? {
                        program.root.add(instances[instance_index as usize][name]);
                    }
                }
            } else if section.id == CANONICAL {
                for function in SectionLimited::new(reader)? {
                    if !matches!(function?, CanonicalFunction::Lift { .. }) {
                        let function = push(&mut program.functions, Function::default());
                        program.root.functions.push(function);
                        program.of_host.push(function);
                    }
                }
            }
        }
        Ok(program)
    }

    /// The others only break cycles among the modules.
    pub(super) fn main_table(&self) -> Option<usize> {
        (0..self.tables.len()).max_by_key(|&table| self.tables[table].len())
    }

    fn instantiate(&mut self, module: &'a [u8], imports: &HashMap<&str, &Exports<'a>>) -> Result<Exports<'a>> {
        let (mut scope, mut exports, mut next_body) = (Scope::default(), Exports::new(), 0);
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::TypeSection(types) => {
                    for ty in types.into_iter_err_on_gc_types() {
                        scope.types.push(self.type_index(RoundtripReencoder.func_type(ty?)?));
                    }
                }
                Payload::ImportSection(wanted) => {
                    for import in wanted.into_imports() {
                        let import = import?;
                        let item = imports[import.module][import.name];
                        if let TypeRef::Func(ty) = import.ty {
                            self.functions[item.1].ty = Some(scope.types[ty as usize]);
                            self.functions[item.1].name.get_or_insert(import.name);
                        }
                        scope.add(item);
                    }
                }
                Payload::FunctionSection(types) => {
                    next_body = self.functions.len();
                    for ty in types {
                        let function = Function { ty: Some(scope.types[ty? as usize]), ..Function::default() };
                        scope.functions.push(push(&mut self.functions, function));
                    }
                }
                Payload::TableSection(tables) => {
                    for table in tables {
                        scope.tables.push(push(&mut self.tables, vec![None; table?.ty.initial as usize]));
                    }
                }
                Payload::MemorySection(memories) => {
                    for memory in memories {
                        ensure!(self.memory.is_empty(), "there are several memories");
                        self.memory = vec![0; memory?.initial as usize * PAGE_BYTES];
                    }
                }
                Payload::GlobalSection(globals) => {
                    for global in globals {
                        let global = global?;
                        let value = self.evaluate(&global.init_expr, &scope)?;
                        let global = Global { ty: RoundtripReencoder.global_type(global.ty)?, value };
                        scope.globals.push(push(&mut self.globals, global));
                    }
                }
                Payload::ExportSection(section) => {
                    for export in section {
                        exports.extend([scope.export(&export?)]);
                    }
                }
                Payload::ElementSection(elements) => {
                    elements.into_iter().try_for_each(|element| self.fill_table(element?, &scope))?
                }
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        let DataKind::Active { offset_expr, .. } = segment.kind else { bail!("a segment is passive") };
                        let address = self.evaluate(&offset_expr, &scope)? as usize;
                        self.memory[address..][..segment.data.len()].copy_from_slice(segment.data);
                    }
                }
                Payload::CodeSectionEntry(body) => {
                    self.functions[next_body].body = Some(Body { bytes: body.as_bytes(), scope: self.scopes.len() });
                    next_body += 1;
                }
                Payload::CustomSection(section) => {
                    let KnownCustom::Name(names) = section.as_known() else { continue };
                    for subsection in names {
                        let Name::Function(names) = subsection? else { continue };
                        for naming in names {
                            let naming = naming?;
                            self.functions[scope.functions[naming.index as usize]].name.get_or_insert(naming.name);
                        }
                    }
                }
                Payload::StartSection { .. } | Payload::TagSection(_) => bail!("a module has a start or tags"),
                _ => {}
            }
        }
        self.scopes.push(scope);
        Ok(exports)
    }

    fn fill_table(&mut self, element: wasmparser::Element, scope: &Scope) -> Result<()> {
        let (ElementKind::Active { table_index, offset_expr }, ElementItems::Functions(functions)) =
            (element.kind, element.items)
        else {
            bail!("a table is filled in an unusual way");
        };
        let first = self.evaluate(&offset_expr, scope)? as usize;
        let table = &mut self.tables[scope.tables[table_index.unwrap_or(0) as usize]];
        for (slot, function) in (first..).zip(functions) {
            table[slot] = Some(scope.functions[function? as usize]);
        }
        Ok(())
    }

    fn evaluate(&self, expression: &ConstExpr, scope: &Scope) -> Result<i32> {
        let term = |operator| match operator? {
            Operator::I32Const { value } => Ok(value),
            Operator::GlobalGet { global_index } => Ok(self.globals[scope.globals[global_index as usize]].value),
            Operator::I32Add | Operator::End => Ok(0),
            _ => bail!("a constant is not a sum of 32-bit integers"),
        };
        expression.get_operators_reader().into_iter().map(term).sum()
    }

    fn type_index(&mut self, ty: FuncType) -> u32 {
        self.types.iter().position(|known| *known == ty).unwrap_or_else(|| push(&mut self.types, ty)) as u32
    }
}

impl Body<'_> {
    pub fn read(&self) -> FunctionBody<'_> {
        FunctionBody::new(BinaryReader::new(self.bytes, 0))
    }
}

impl Scope {
    fn add(&mut self, (kind, item): (ExternalKind, usize)) {
        match kind {
            ExternalKind::Func | ExternalKind::FuncExact => self.functions.push(item),
            ExternalKind::Global => self.globals.push(item),
            ExternalKind::Table => self.tables.push(item),
            ExternalKind::Memory | ExternalKind::Tag => {}
        }
    }

    fn export<'a>(&self, export: &wasmparser::Export<'a>) -> (&'a str, (ExternalKind, usize)) {
        let item = match export.kind {
            ExternalKind::Func | ExternalKind::FuncExact => self.functions[export.index as usize],
            ExternalKind::Global => self.globals[export.index as usize],
            ExternalKind::Table => self.tables[export.index as usize],
            ExternalKind::Memory | ExternalKind::Tag => 0,
        };
        (export.name, (export.kind, item))
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}
