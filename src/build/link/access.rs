//! Two exports that let the host read the memory and write to it, which a component otherwise hides.

use anyhow::Result;
use wasm_encoder::ValType::{self, I32};
use wasm_encoder::{
    BlockType, CanonicalFunctionSection, CanonicalOption, Component, ComponentExportKind, ComponentExportSection,
    ComponentTypeSection, ComponentValType, FuncType, Function, MemArg, PrimitiveValType,
};
use wasmparser::{Validator, WasmFeatures};

use crate::host::memory::{PAGE_BYTES, READ, SCRATCH_ADDRESS, WRITE};

/// What goes into the module that has the memory.
pub fn functions() -> [(FuncType, Function); 3] {
    let ty = |parameters, results: &[ValType]| FuncType::new(vec![I32; parameters], results.iter().copied());
    [(ty(0, &[I32]), read()), (ty(3, &[]), write()), (ty(4, &[I32]), allocate())]
}

/// `first` is the component's index for the first of the [`functions`].
pub fn export(component: &mut Component, first: u32) -> Result<()> {
    let defined = Validator::new_with_features(WasmFeatures::all()).validate_all(component.as_slice())?;
    let (ty, function) = (defined.as_ref().component_type_count(), defined.as_ref().component_function_count());
    let mut types = ComponentTypeSection::new();
    types.defined_type().list(PrimitiveValType::U8);
    types.defined_type().list(PrimitiveValType::U64);
    let [bytes, words] = [ty, ty + 1].map(ComponentValType::Type);
    types.function().params::<_, ComponentValType>([]).result(Some(bytes));
    types.function().params([("pages", PrimitiveValType::U32.into()), ("words", words)]).result(None);

    let mut lifted = CanonicalFunctionSection::new();
    lifted.lift(first, ty + 2, [CanonicalOption::Memory(0)]);
    lifted.lift(first + 1, ty + 3, [CanonicalOption::Memory(0), CanonicalOption::Realloc(first + 2)]);
    let mut exports = ComponentExportSection::new();
    exports.export(READ, ComponentExportKind::Func, function, None);
    exports.export(WRITE, ComponentExportKind::Func, function + 1, None);
    component.section(&types).section(&lifted).section(&exports);
    Ok(())
}

fn read() -> Function {
    let mut function = Function::new([]);
    let mut code = function.instructions();
    code.i32_const(SCRATCH_ADDRESS).i32_const(0).i32_store(at(0));
    code.i32_const(SCRATCH_ADDRESS).memory_size(0).i32_const(PAGE_BYTES as i32).i32_mul().i32_store(at(4));
    code.i32_const(SCRATCH_ADDRESS).end();
    function
}

fn write() -> Function {
    let (pages, word, count) = (0, 1, 2);
    let mut function = Function::new([]);
    let mut code = function.instructions();
    code.local_get(pages).memory_size(0).i32_sub().memory_grow(0).drop();
    code.loop_(BlockType::Empty).local_get(count).if_(BlockType::Empty);
    code.local_get(word).i32_load(at(0)).local_get(word).i32_load(at(4)).i32_store(at(0));
    code.local_get(word).i32_const(8).i32_add().local_set(word);
    code.local_get(count).i32_const(1).i32_sub().local_set(count);
    code.br(1).end().end().end();
    function
}

/// The guest's own allocator would change the heap that is being written.
fn allocate() -> Function {
    let mut function = Function::new([]);
    function.instructions().i32_const(SCRATCH_ADDRESS).end();
    function
}

fn at(offset: u64) -> MemArg {
    MemArg { offset, align: 2, memory_index: 0 }
}
