//! Gives the runtime two things that QuickJS offers an embedder, and componentize-qjs does not pass on.
//!
//! One is to run the promise jobs that are waiting, which Node's event loop does between its tasks. The other is to
//! hear of promises that were rejected and have no handler. JavaScript cannot find those out for itself, since nothing
//! there sees the promise of an `async` function. The callback for it works on an array of the runtime's (`rejected` in
//! `core/loop.js`), whose first slot counts such promises and whose other slots hold as many of them as fit.
//!
//! The engine is pinned and has no symbols, so its parts are found by their looks. Anything but one match is an error.

use anyhow::{Result, bail, ensure};
use wasm_encoder::{BlockType, Function, MemArg, ValType};
use wasmparser::Operator;

use crate::build::link::Program;
use crate::host::memory::SCRATCH_ADDRESS;

const SLOTS: usize = 32;
/// A `JSValue` is 64 bits: a number or an address, then a tag that is 0 for an integer.
const SLOT_BYTES: usize = 8;
/// What each slot holds until the runtime clears it.
const MARK: u64 = 0x5ca1_ab1e ^ 0x7e57;
/// How far in front of an object its reference count lies.
const COUNT_OFFSET: i32 = 4;

pub fn expose(engine: &mut Program) -> Result<()> {
    let (memory, pointers) = (&engine.memory, engine.pointers() as u32);
    let marks = MARK.to_le_bytes().repeat(SLOTS);
    let slots = only_address(memory, "the runtime's array", |rest, _| rest.starts_with(&marks))?;
    // In `JSRuntime`: the callback and its argument, an empty list of jobs, and the module loader's two functions.
    let field = only_address(memory, "the engine's callback", |rest, address| {
        let word = |index: usize| rest.get(4 * index..)?.first_chunk().map(|bytes| u32::from_le_bytes(*bytes));
        let is_function = |index| word(index).is_some_and(|function| (1..pointers).contains(&function));
        word(2) == Some(address + 8)
            && [0, 1, 3].map(word) == [0, 0, address + 8].map(Some)
            && is_function(5)
            && is_function(7)
    })?;
    let parameters = [ValType::I32, ValType::I64, ValType::I64, ValType::I32, ValType::I32];
    let pointer = engine.add_callback(&parameters, callback())?;
    engine.memory[field as usize..][..8].copy_from_slice(&[pointer.to_le_bytes(), slots.to_le_bytes()].concat());

    let [(run_job, list_offset)] = engine.find(8, job_list_offset)[..] else {
        bail!("the engine's jobs were not found")
    };
    engine.replace_import("run-jobs", run_jobs(field + 8 - list_offset), vec![run_job])
}

/// Knows `JS_ExecutePendingJob` by its start: `if (rt->job_list.next == &rt->job_list)`.
fn job_list_offset(start: &[Operator]) -> Option<u32> {
    use Operator::{I32Add, I32Const, I32Eq, I32Load, If, LocalGet, LocalTee};
    match *start {
        [
            LocalGet { local_index: 0 },
            I32Load { memarg },
            LocalTee { .. },
            LocalGet { local_index: 0 },
            I32Const { value },
            I32Add,
            I32Eq,
            If { .. },
        ] => u32::try_from(value).ok().filter(|&offset| memarg.offset == u64::from(offset) + 4),
        _ => None,
    }
}

/// `while (JS_ExecutePendingJob(rt, &context) > 0)`. A job that throws would end Node's process too.
fn run_jobs(runtime: u32) -> Function {
    let mut function = Function::new([(1, ValType::I32)]);
    let mut code = function.instructions();
    code.loop_(BlockType::Empty).i32_const(runtime.cast_signed()).i32_const(SCRATCH_ADDRESS).call(0);
    code.local_tee(0).i32_const(0).i32_gt_s().br_if(0).end();
    code.local_get(0).if_(BlockType::Empty).unreachable().end().end();
    function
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

fn only_address(memory: &[u8], what: &str, is_here: impl Fn(&[u8], u32) -> bool) -> Result<u32> {
    let addresses = (0..u32::try_from(memory.len())?).step_by(4);
    let found: Vec<u32> = addresses.filter(|&address| is_here(&memory[address as usize..], address)).collect();
    ensure!(found.len() == 1, "{what} was found in {} places of the engine's memory", found.len());
    Ok(found[0])
}
