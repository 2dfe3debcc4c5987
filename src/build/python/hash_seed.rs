//! Fixes the interpreter's string hashes, and with them the order of its sets.
//!
//! CPython draws its seed as it starts, and componentize-py passes it no environment of ours. It does link in any
//! extension module that it finds, and runs their constructors first. This is one that only sets the variable.

use wasm_encoder::{
    CodeSection, ConstExpr, CustomSection, DataSection, Encode, EntityType, ExportKind, ExportSection, Function,
    FunctionSection, GlobalType, ImportSection, MemoryType, Module, TypeSection, ValType,
};

pub const FILE_NAME: &str = "hash_seed.cpython-314-wasm32-wasi.so";
const SETTING: &[u8] = b"PYTHONHASHSEED=0\0";

/// A shared library, in the form of WebAssembly's `DynamicLinking.md`.
pub fn library() -> Vec<u8> {
    let mut types = TypeSection::new();
    types.ty().function([ValType::I32], [ValType::I32]);
    types.ty().function([], []);

    let memory = MemoryType { minimum: 1, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let mut imports = ImportSection::new();
    imports.import("env", "memory", memory);
    imports.import("env", "__memory_base", GlobalType { val_type: ValType::I32, mutable: false, shared: false });
    imports.import("env", "putenv", EntityType::Function(0));

    let mut constructor = Function::new([]);
    constructor.instructions().global_get(0).call(0).drop().end();

    let mut module = Module::new();
    module
        .section(&CustomSection { name: "dylink.0".into(), data: linking().into() })
        .section(&types)
        .section(&imports)
        .section(FunctionSection::new().function(1))
        .section(ExportSection::new().export("__wasm_call_ctors", ExportKind::Func, 1))
        .section(CodeSection::new().function(&constructor))
        .section(DataSection::new().active(0, &ConstExpr::global_get(0), SETTING.iter().copied()));
    module.finish()
}

fn linking() -> Vec<u8> {
    const MEMORY_INFO: u8 = 1;
    const NEEDED: u8 = 2;
    // The size and alignment of its data and of its table.
    let sizes = [SETTING.len() as u8, 0, 0, 0];
    let mut needed = Vec::new();
    ["libc.so"].encode(&mut needed);
    let mut section = Vec::new();
    for (id, content) in [(MEMORY_INFO, &sizes[..]), (NEEDED, &needed)] {
        section.push(id);
        content.encode(&mut section);
    }
    section
}
