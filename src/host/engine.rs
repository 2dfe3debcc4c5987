//! wasmtime's configuration.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use wasmtime::{Config, Enabled, Engine, InstanceAllocationStrategy, PoolingAllocationConfig, Strategy};

/// How often a running guest is asked how much CPU time it has used.
const TICK: Duration = Duration::from_millis(20);
/// The JavaScript engine must reach the end of its own stack first, where it throws an error that a skill can catch.
const WASM_STACK_BYTES: usize = 64 << 20;
/// The mocks run on the guest's stack, beyond its own share.
const HOST_STACK_BYTES: usize = 4 << 20;
const MEMORIES_PER_INSTANCE: u32 = 4;
const TABLES_PER_INSTANCE: u32 = 16;
pub const MAX_TABLE_ELEMENTS: usize = 1 << 18;

/// What an engine must be able to do.
#[derive(Clone, Copy)]
pub struct Needs {
    /// The most guests that will be alive at once.
    pub instances: usize,
    /// The component model's asynchronous calls. Being ready for them slows down every other call.
    pub is_async: bool,
}

pub fn new(compiler: Strategy, needs: Needs) -> Result<Engine> {
    let mut pooled = base_config(compiler, needs);
    pooled.allocation_strategy(InstanceAllocationStrategy::Pooling(pool(needs.instances)));
    // The pool reserves a vast address range, which `ulimit -v` and some containers refuse.
    let engine = Engine::new(&pooled).or_else(|_| {
        let mut frugal = base_config(compiler, needs);
        frugal.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_guard_size(64 << 10);
        Engine::new(&frugal)
    })?;
    let weak = engine.weak();
    thread::Builder::new().stack_size(64 << 10).spawn(move || {
        while let Some(()) = weak.upgrade().map(|engine| engine.increment_epoch()) {
            thread::sleep(TICK);
        }
    })?;
    Ok(engine)
}

fn base_config(compiler: Strategy, needs: Needs) -> Config {
    let mut config = Config::new();
    config
        .strategy(compiler)
        .wasm_component_model_async(needs.is_async)
        .concurrency_support(needs.is_async)
        .epoch_interruption(true)
        .cranelift_nan_canonicalization(true)
        .relaxed_simd_deterministic(true)
        .max_wasm_stack(WASM_STACK_BYTES)
        .async_stack_size(WASM_STACK_BYTES + HOST_STACK_BYTES)
        // A snapshot of an interpreter is sparse, and would otherwise be copied into each instance.
        .memory_guaranteed_dense_image_size(512 << 20)
        .generate_address_map(false);
    // Registering unwind tables costs time at each load, and only Windows needs them.
    #[cfg(not(windows))]
    config.native_unwind_info(false);
    config
}

fn pool(instances: usize) -> PoolingAllocationConfig {
    let instances = u32::try_from(instances).unwrap_or(u32::MAX);
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(instances)
        .total_core_instances(instances.saturating_mul(1000))
        .total_memories(instances.saturating_mul(MEMORIES_PER_INSTANCE))
        .total_tables(instances.saturating_mul(TABLES_PER_INSTANCE))
        .total_stacks(instances.saturating_mul(8))
        .max_memories_per_component(MEMORIES_PER_INSTANCE)
        .max_memories_per_module(MEMORIES_PER_INSTANCE)
        .max_tables_per_component(TABLES_PER_INSTANCE)
        .max_tables_per_module(TABLES_PER_INSTANCE)
        .table_elements(MAX_TABLE_ELEMENTS)
        .max_component_instance_size(16 << 20)
        .max_core_instance_size(16 << 20)
        // Resetting the pages that a case wrote is far cheaper than having the next case fault them in again.
        .pagemap_scan(Enabled::Auto);
    let resident = if PoolingAllocationConfig::is_pagemap_scan_available() { 64 << 20 } else { 0 };
    pool.linear_memory_keep_resident(resident).table_keep_resident(resident.max(64 << 10));
    pool
}
