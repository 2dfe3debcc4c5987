//! An engine's memory, which can be put back as it was. That costs one copy, where running its code again could
//! cost a thousand times more.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::mem::MaybeUninit;
use std::rc::Rc;
use std::{ptr, slice};

use rquickjs::allocator::{Allocator, RustAllocator};

/// QuickJS keeps all its state in what it allocates, and asks for small objects a page at a time.
#[derive(Clone, Default)]
pub struct Heap(Rc<RefCell<Blocks>>);

#[derive(Default)]
struct Blocks {
    live: HashSet<*mut u8>,
    /// The blocks that were live at the mark, with their bytes then. They stay allocated until the next mark.
    marked: HashMap<*mut u8, Box<[MaybeUninit<u8>]>>,
}

impl Heap {
    /// Remembers the present state in place of the last. The engine must be at rest.
    pub fn mark(&self) {
        let Blocks { live, marked } = &mut *self.0.borrow_mut();
        // SAFETY: every block in either set is allocated, and one that is not live has no other owner.
        unsafe {
            marked
                .drain()
                .filter(|(block, _)| !live.contains(block))
                .for_each(|(block, _)| RustAllocator.dealloc(block));
            let bytes = |block: *mut u8| slice::from_raw_parts(block.cast(), RustAllocator::usable_size(block));
            marked.extend(live.iter().map(|&block| (block, Box::from(bytes(block)))));
        }
    }

    /// Goes back to the mark.
    ///
    /// # Safety
    /// There must be a mark, and the engine must be at rest. Rust must hold the same references into the engine as at
    /// the mark, and the engine must not have dropped any Rust value that it owned then.
    pub unsafe fn rewind(&self) {
        let Blocks { live, marked } = &mut *self.0.borrow_mut();
        // SAFETY: nothing that survives points to a newer block, and a marked one is still allocated at its old size.
        unsafe {
            live.drain().filter(|block| !marked.contains_key(block)).for_each(|block| RustAllocator.dealloc(block));
            marked
                .iter()
                .for_each(|(&block, bytes)| ptr::copy_nonoverlapping(bytes.as_ptr(), block.cast(), bytes.len()));
        }
        live.extend(marked.keys());
    }

    fn track(&self, block: *mut u8) -> *mut u8 {
        if !block.is_null() {
            self.0.borrow_mut().live.insert(block);
        }
        block
    }
}

// SAFETY: every block is `RustAllocator`'s, and some are only freed later than asked.
unsafe impl Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.track(RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.track(RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        let mut blocks = self.0.borrow_mut();
        if blocks.live.remove(&block) && !blocks.marked.contains_key(&block) {
            // SAFETY: it was live, and no rewind brings it back.
            unsafe { RustAllocator.dealloc(block) }
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        let moved = self.alloc(size);
        if !moved.is_null() && !block.is_null() {
            // SAFETY: the two are separate live blocks of at least this size.
            unsafe {
                ptr::copy_nonoverlapping(block, moved, size.min(Self::usable_size(block)));
                self.dealloc(block);
            }
        }
        moved
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller got it from this allocator.
        unsafe { RustAllocator::usable_size(block) }
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        self.live.extend(self.marked.keys());
        // SAFETY: the engine owned a handle to these blocks, so it is gone.
        self.live.drain().for_each(|block| unsafe { RustAllocator.dealloc(block) });
    }
}
