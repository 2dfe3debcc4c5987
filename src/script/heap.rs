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
    /// The blocks that were live at the mark, with their bytes then. They stay allocated until the next mark.
    marked: HashMap<*mut u8, Box<[MaybeUninit<u8>]>>,
    /// Those of them that the engine has freed since.
    released: Vec<*mut u8>,
    /// The live blocks that are newer than the mark.
    fresh: HashSet<*mut u8>,
}

impl Heap {
    /// Remembers the present state in place of the last. The engine must be at rest.
    pub fn mark(&self) {
        let Blocks { marked, released, fresh } = &mut *self.0.borrow_mut();
        for block in released.drain(..) {
            marked.remove(&block);
            // SAFETY: the engine has freed it, and now no rewind brings it back.
            unsafe { RustAllocator.dealloc(block) }
        }
        // SAFETY: the remaining blocks are live.
        let bytes = |block: *mut u8| unsafe { slice::from_raw_parts(block.cast(), RustAllocator::usable_size(block)) };
        marked.iter_mut().for_each(|(&block, saved)| saved.copy_from_slice(bytes(block)));
        marked.extend(fresh.drain().map(|block| (block, Box::from(bytes(block)))));
    }

    /// Goes back to the mark.
    ///
    /// # Safety
    /// There must be a mark, and the engine must be at rest. Rust must hold the same references into the engine as at
    /// the mark, and the engine must not have dropped any Rust value that it owned then.
    pub unsafe fn rewind(&self) {
        let Blocks { marked, released, fresh } = &mut *self.0.borrow_mut();
        released.clear();
        // SAFETY: nothing that survives points to a newer block, and a marked one is still allocated at its old size.
        unsafe {
            fresh.drain().for_each(|block| RustAllocator.dealloc(block));
            for (block, saved) in marked {
                ptr::copy_nonoverlapping(saved.as_ptr(), block.cast(), saved.len());
            }
        }
    }

    fn track(&self, block: *mut u8) -> *mut u8 {
        if !block.is_null() {
            self.0.borrow_mut().fresh.insert(block);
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
        if blocks.fresh.remove(&block) {
            // SAFETY: it was live, and no rewind brings it back.
            unsafe { RustAllocator.dealloc(block) }
        } else if blocks.marked.contains_key(&block) {
            blocks.released.push(block);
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
        // SAFETY: the engine owned a handle to these blocks, so it is gone.
        self.fresh.iter().chain(self.marked.keys()).for_each(|&block| unsafe { RustAllocator.dealloc(block) });
    }
}
