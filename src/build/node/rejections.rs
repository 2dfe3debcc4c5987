//! Lets the runtime see promises that were rejected and have no handler.
//!
//! QuickJS tells an embedder of them through a C callback, and componentize-qjs sets none. JavaScript cannot find them
//! out for itself, since nothing there sees the promise of an `async` function. So this adds the callback to the pinned
//! engine. It works on an array of the runtime's (`rejected` in `core/loop.js`), whose first slot counts such
//! promises and whose other slots hold as many of them as fit.

use anyhow::{Context, Result, bail, ensure};
use wasm_encoder::{
    BlockType, ConstExpr, ElementSection, Elements, Encode, Function, MemArg, RawSection, RefType, Section, SectionId,
    TableSection, TableType, ValType,
};
use wasmparser::{BinaryReader, DataKind, Operator, Parser, Payload, TypeRef};

use crate::host::snapshot;

const SLOTS: usize = 32;
/// A `JSValue` is 64 bits: a number or an address, then a tag that is 0 for an integer.
const SLOT_BYTES: usize = 8;
/// What each slot holds until the runtime clears it.
const MARK: u64 = 0x5ca1_ab1e ^ 0x7e57;
/// How far in front of an object its reference count lies.
const COUNT_OFFSET: i32 = 4;

#[derive(Default)]
struct Layout {
    types: u32,
    functions: u32,
    table_size: u32,
    memory: Vec<u8>,
}

/// Takes and returns the engine's component.
pub fn track(component: &[u8]) -> Result<Vec<u8>> {
    let module = snapshot::memory_module(component)?;
    let Layout { types, functions, table_size, mut memory } = Layout::read(module)?;
    let marks = MARK.to_le_bytes().repeat(SLOTS);
    let slots = only_address(&memory, "the runtime's array", |rest, _| rest.starts_with(&marks))?;
    // In `JSRuntime`: the callback and its argument, an empty list of jobs, and the module loader's two functions.
    let field = only_address(&memory, "the engine's callback", |rest, address| {
        let word = |index: usize| rest.get(4 * index..)?.first_chunk().map(|bytes| u32::from_le_bytes(*bytes));
        let is_function = |index| word(index).is_some_and(|function| (1..table_size).contains(&function));
        word(2) == Some(address + 8)
            && [0, 1, 3].map(word) == [0, 0, address + 8].map(Some)
            && is_function(5)
            && is_function(7)
    })?;
    memory[field as usize..][..8].copy_from_slice(&[table_size.to_le_bytes(), slots.to_le_bytes()].concat());

    let mut edited = wasm_encoder::Module::new().finish();
    for section in snapshot::sections(module)? {
        let mut entry = Vec::new();
        match section.id {
            id if id == SectionId::Type as u8 => {
                entry.push(0x60);
                [ValType::I32, ValType::I64, ValType::I64, ValType::I32, ValType::I32][..].encode(&mut entry);
                entry.push(0);
            }
            id if id == SectionId::Function as u8 => types.encode(&mut entry),
            id if id == SectionId::Code as u8 => {
                let (place, function) = (ConstExpr::i32_const(table_size.cast_signed()), [functions]);
                ElementSection::new()
                    .active(None, &place, Elements::Functions(function[..].into()))
                    .append_to(&mut edited);
                callback().encode(&mut entry);
            }
            id if id == SectionId::Table as u8 => {
                let minimum = u64::from(table_size) + 1;
                let ty =
                    TableType { element_type: RefType::FUNCREF, table64: false, minimum, maximum: None, shared: false };
                TableSection::new().table(ty).append_to(&mut edited);
                continue;
            }
            _ => {
                section.append_to(&mut edited);
                continue;
            }
        }
        RawSection { id: section.id, data: &with_entry(section.data, &entry)? }.append_to(&mut edited);
    }
    snapshot::assemble(component, &edited, &memory)
}

/// `void (JSContext *, JSValue promise, JSValue reason, bool is_handled, void *slots)`
///
/// Counts the promise and puts it in the first free slot or, once it has a handler, takes it out again.
fn callback() -> Function {
    let (promise, is_handled, slot, end, count) = (1, 3, 4, 5, 6);
    let at = |align| MemArg { offset: 0, align, memory_index: 0 };
    let mut function = Function::new([(2, ValType::I32)]);
    let mut code = function.instructions();
    code.local_get(slot).i32_const((SLOTS * SLOT_BYTES) as i32).i32_add().local_set(end);
    // *slot++ += is_handled ? -1 : 1
    code.local_get(slot).local_get(slot).i32_load(at(2)).i32_const(-1).i32_const(1).local_get(is_handled).select();
    code.i32_add().i32_store(at(2)).local_get(slot).i32_const(SLOT_BYTES as i32).i32_add().local_set(slot);
    code.loop_(BlockType::Empty);
    // if (*slot == (is_handled ? promise : 0))
    code.local_get(slot).i64_load(at(3)).local_get(promise).i64_const(0).local_get(is_handled).select().i64_eq();
    code.if_(BlockType::Empty);
    // *slot = is_handled ? 0 : promise
    code.local_get(slot).i64_const(0).local_get(promise).local_get(is_handled).select().i64_store(at(3));
    // promise->count += is_handled ? -1 : 1, which cannot reach 0 while the caller holds the promise
    code.local_get(promise).i32_wrap_i64().i32_const(COUNT_OFFSET).i32_sub().local_tee(count);
    code.local_get(count).i32_load(at(2)).i32_const(-1).i32_const(1).local_get(is_handled).select().i32_add();
    code.i32_store(at(2)).return_().end();
    code.local_get(slot).i32_const(SLOT_BYTES as i32).i32_add().local_tee(slot).local_get(end).i32_lt_u().br_if(0);
    code.end().end();
    function
}

/// A section's content, with one more entry at its end.
fn with_entry(section: &[u8], entry: &[u8]) -> Result<Vec<u8>> {
    let mut reader = BinaryReader::new(section, 0);
    let mut content = Vec::new();
    (reader.read_var_u32()? + 1).encode(&mut content);
    Ok([&content, &section[reader.current_position()..], entry].concat())
}

fn only_address(memory: &[u8], what: &str, is_here: impl Fn(&[u8], u32) -> bool) -> Result<u32> {
    let addresses = (0..u32::try_from(memory.len())?).step_by(4);
    let found: Vec<u32> = addresses.filter(|&address| is_here(&memory[address as usize..], address)).collect();
    ensure!(found.len() == 1, "{what} was found in {} places of the engine's memory", found.len());
    Ok(found[0])
}

impl Layout {
    fn read(module: &[u8]) -> Result<Self> {
        let mut layout = Self::default();
        for payload in Parser::new(0).parse_all(module) {
            match payload? {
                Payload::TypeSection(types) => layout.types = types.count(),
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        layout.functions += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(functions) => layout.functions += functions.count(),
                Payload::TableSection(tables) => {
                    layout.table_size = tables.into_iter().next().context("no table")??.ty.initial.try_into()?;
                }
                Payload::MemorySection(memories) => {
                    layout.memory =
                        vec![0; usize::try_from(memories.into_iter().next().context("no memory")??.initial << 16)?];
                }
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        let DataKind::Active { offset_expr, .. } = segment.kind else { bail!("a passive segment") };
                        let Operator::I32Const { value } = offset_expr.get_operators_reader().read()? else {
                            bail!("a segment at a computed address");
                        };
                        layout.memory[value as usize..][..segment.data.len()].copy_from_slice(segment.data);
                    }
                }
                _ => {}
            }
        }
        Ok(layout)
    }
}
