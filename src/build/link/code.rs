//! All the code that can run, as one core module.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{
    CodeSection, ConstExpr, ElementSection, Elements, EntityType, FunctionSection, GlobalSection, ImportSection,
    Instruction, MemoryType, Module, NameMap, NameSection, RefType, TableSection, TableType, TypeSection,
};
use wasmparser::{FunctionBody, Operator};

use super::program::{Program, Scope};

/// The module's two imported instances. The host's functions are named by their positions in `Program::functions`.
pub const BASE: &str = "base";
pub const HOST: &str = "host";
/// The base's exports, apart from its entry points.
pub const MEMORY: &str = "memory";
pub const ENTRIES: &str = "entries";

pub struct Code<'a> {
    program: &'a Program<'a>,
    entries: &'a IndexSet<usize>,
    main_table: usize,
    /// In the order of their new indices, which puts the host's first.
    functions: IndexSet<usize>,
    /// The globals that change. The others become constants.
    variables: IndexSet<usize>,
}

impl<'a> Code<'a> {
    /// `entries` are the functions that the host calls.
    pub fn reach(program: &'a Program, entries: &'a IndexSet<usize>) -> Result<Self> {
        let main_table = program.main_table().context("there is no table")?;
        let mut functions: IndexSet<usize> =
            entries.iter().chain(program.tables[main_table].iter().flatten()).copied().collect();
        let mut variables = BTreeSet::new();
        let mut visited = 0;
        while let Some(&function) = functions.get_index(visited) {
            visited += 1;
            let Some(body) = &program.functions[function].body else { continue };
            let scope = &program.scopes[body.scope];
            for step in steps(program, &body.read(), scope)? {
                match step {
                    Step::Call(callee) => drop(functions.insert(callee)),
                    Step::Other(Operator::GlobalSet { global_index }) => {
                        variables.insert(scope.globals[global_index as usize]);
                    }
                    Step::Other(Operator::CallIndirect { table_index, .. }) => {
                        ensure!(scope.tables[table_index as usize] == main_table, "a call goes through a second table");
                    }
                    Step::Other(_) => {}
                }
            }
        }
        functions.sort_by_key(|&function| (program.functions[function].body.is_some(), function));
        Ok(Self { program, entries, main_table, functions, variables: variables.into_iter().collect() })
    }

    pub fn imports(&self, function: usize) -> bool {
        self.functions.contains(&function) && self.program.functions[function].body.is_none()
    }

    pub fn module(&self) -> Result<Module> {
        let Self { program, entries, .. } = self;
        let pointers = &program.tables[self.main_table];
        let (mut imports, mut tables) = (ImportSection::new(), TableSection::new());
        imports.import(BASE, MEMORY, memory_type()).import(BASE, ENTRIES, table_type(entries.len()));
        tables.table(table_type(pointers.len()));

        let (mut functions, mut code, mut names) = (FunctionSection::new(), CodeSection::new(), NameMap::new());
        for (index, &position) in (0..).zip(&self.functions) {
            let function = &program.functions[position];
            let ty = function.ty.context("a function has no type")?;
            if let Some(body) = &function.body {
                functions.function(ty);
                code.function(&self.rewrite(&body.read(), &program.scopes[body.scope])?);
                function.name.inspect(|name| names.append(index, name));
            } else {
                imports.import(HOST, &position.to_string(), EntityType::Function(ty));
            }
        }

        let mut globals = GlobalSection::new();
        for global in self.variables.iter().map(|&global| &program.globals[global]) {
            globals.global(global.ty, &ConstExpr::i32_const(global.value));
        }

        // wasmtime fills a module's own table on demand, as long as no segment for an imported one comes first.
        let mut elements = ElementSection::new();
        let mut fill = |table, first: usize, functions: Vec<u32>| {
            elements.active(Some(table), &ConstExpr::i32_const(first as i32), Elements::Functions(functions.into()));
        };
        let mut first = 0;
        for run in pointers.split(Option::is_none) {
            fill(OWN_TABLE, first, run.iter().flatten().map(|&function| self.index(function)).collect());
            first += run.len() + 1;
        }
        fill(ENTRY_TABLE, 0, entries.iter().map(|&function| self.index(function)).collect());

        let mut name_section = NameSection::new();
        name_section.functions(&names);
        let mut module = Module::new();
        module.section(&type_section(program)).section(&imports).section(&functions).section(&tables);
        module.section(&globals).section(&elements).section(&code).section(&name_section);
        Ok(module)
    }

    fn rewrite(&self, body: &FunctionBody, scope: &Scope) -> Result<wasm_encoder::Function> {
        let mut renumbering = Renumbering { code: self, scope };
        let mut function = renumbering.new_function_with_parsed_locals(body)?;
        for step in steps(self.program, body, scope)? {
            function.instruction(&match step {
                Step::Call(callee) => Instruction::Call(self.index(callee)),
                Step::Other(Operator::GlobalGet { global_index })
                    if !self.variables.contains(&scope.globals[global_index as usize]) =>
                {
                    Instruction::I32Const(self.program.globals[scope.globals[global_index as usize]].value)
                }
                Step::Other(operator) => renumbering.instruction(operator)?,
            });
        }
        Ok(function)
    }

    fn index(&self, function: usize) -> u32 {
        self.functions.get_index_of(&function).expect("all that is called has been reached") as u32
    }
}

const ENTRY_TABLE: u32 = 0;
const OWN_TABLE: u32 = 1;

enum Step<'a> {
    Call(usize),
    Other(Operator<'a>),
}

/// A function's instructions. No table ever changes, so a call through a fixed slot is a direct one.
fn steps<'a>(program: &Program, body: &FunctionBody<'a>, scope: &Scope) -> Result<Vec<Step<'a>>> {
    let mut steps = Vec::new();
    for operator in body.get_operators_reader()? {
        let step = match (operator?, steps.last()) {
            (Operator::Call { function_index }, _) => Step::Call(scope.functions[function_index as usize]),
            (Operator::CallIndirect { type_index, table_index }, Some(Step::Other(Operator::I32Const { value })))
                if let Some(&Some(callee)) =
                    program.tables[scope.tables[table_index as usize]].get(*value as usize)
                    && program.functions[callee].ty == Some(scope.types[type_index as usize]) =>
            {
                steps.pop();
                Step::Call(callee)
            }
            (
                Operator::TableSet { .. }
                | Operator::TableGrow { .. }
                | Operator::TableFill { .. }
                | Operator::TableCopy { .. }
                | Operator::TableInit { .. }
                | Operator::RefFunc { .. }
                | Operator::ReturnCall { .. }
                | Operator::ReturnCallIndirect { .. },
                _,
            ) => bail!("the code changes a table or makes a tail call"),
            (operator, _) => Step::Other(operator),
        };
        steps.push(step);
    }
    Ok(steps)
}

struct Renumbering<'a> {
    code: &'a Code<'a>,
    scope: &'a Scope,
}

impl Reencode for Renumbering<'_> {
    type Error = std::convert::Infallible;

    fn type_index(&mut self, ty: u32) -> Result<u32, reencode::Error> {
        Ok(self.scope.types[ty as usize])
    }

    fn table_index(&mut self, _: u32) -> Result<u32, reencode::Error> {
        Ok(OWN_TABLE)
    }

    fn global_index(&mut self, global: u32) -> Result<u32, reencode::Error> {
        let variable = self.code.variables.get_index_of(&self.scope.globals[global as usize]);
        Ok(variable.expect("the other globals have become constants") as u32)
    }
}

pub fn type_section(program: &Program) -> TypeSection {
    let mut section = TypeSection::new();
    program.types.iter().for_each(|ty| section.ty().func_type(ty));
    section
}

/// Of any size.
pub fn memory_type() -> MemoryType {
    MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None }
}

pub fn table_type(slots: usize) -> TableType {
    let slots = slots as u64;
    TableType { element_type: RefType::FUNCREF, table64: false, minimum: slots, maximum: Some(slots), shared: false }
}
