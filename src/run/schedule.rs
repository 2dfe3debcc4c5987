//! Work on several threads, with its results in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Room for scripts and for matchers at their deepest nesting.
pub const THREAD_STACK_BYTES: usize = 16 << 20;
/// How far the threads may run ahead of a slow item, which bounds the results that wait in memory.
const WINDOW: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub jobs: NonZeroUsize,
}

/// Calls `work` on each item, and hands the results to `deliver` in the items' order, until it breaks off.
pub fn in_order<'a, T: Sync, R: Send, B: Send>(
    items: &'a [T],
    Schedule { jobs }: Schedule,
    work: impl Fn(&'a T) -> R + Sync,
    deliver: impl FnMut(&'a T, &R) -> ControlFlow<B> + Send,
) -> ControlFlow<B> {
    let workers = jobs.get().min(items.len()).max(1);
    let queue = Mutex::new(Queue {
        taken: 0,
        delivered: 0,
        waiting: BTreeMap::new(),
        spent: (0..workers).map(|_| Vec::new()).collect(),
        deliver,
        flow: ControlFlow::Continue(()),
        held_back: 0,
    });
    let moved_on = Condvar::new();
    let worker = |number: usize| {
        let _guard = EndOnPanic;
        let mut finished = None;
        loop {
            let mut queue: MutexGuard<_> = queue.lock().unwrap_or_else(PoisonError::into_inner);
            // Whoever finishes the next item delivers it, since waking a thread for that would cost more than a case.
            queue.hand_over(items, finished.take());
            let spent = std::mem::take(&mut queue.spent[number]);
            if queue.held_back > 0 {
                moved_on.notify_all();
            }
            while queue.flow.is_continue() && queue.taken >= queue.delivered + WINDOW {
                queue.held_back += 1;
                queue = moved_on.wait(queue).unwrap_or_else(PoisonError::into_inner);
                queue.held_back -= 1;
            }
            let position = queue.taken;
            let Some(item) = items.get(position).filter(|_| queue.flow.is_continue()) else { return };
            queue.taken += 1;
            drop(queue);
            drop(spent);
            finished = Some((position, (number, work(item))));
        }
    };
    thread::scope(|scope| {
        for number in 1..workers {
            // Where the system has no more threads to give, fewer do the same work.
            let _ = thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn_scoped(scope, move || worker(number));
        }
        worker(0);
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).flow
}

struct Queue<R, D, B> {
    taken: usize,
    delivered: usize,
    /// By position, each with the number of its worker.
    waiting: BTreeMap<usize, (usize, R)>,
    /// For each worker, its delivered results. It frees them itself, outside the lock: memory that another thread has
    /// freed is slower to use again.
    spent: Vec<Vec<R>>,
    deliver: D,
    flow: ControlFlow<B>,
    held_back: usize,
}

impl<R, D, B> Queue<R, D, B> {
    fn hand_over<'a, T>(&mut self, items: &'a [T], finished: Option<(usize, (usize, R))>)
    where
        D: FnMut(&'a T, &R) -> ControlFlow<B>,
    {
        self.waiting.extend(finished);
        while self.flow.is_continue()
            && let Some((worker, result)) = self.waiting.remove(&self.delivered)
        {
            self.flow = (self.deliver)(&items[self.delivered], &result);
            self.delivered += 1;
            self.spent[worker].push(result);
        }
    }
}

/// The other threads would wait for ever for the item of one that panicked.
struct EndOnPanic;

impl Drop for EndOnPanic {
    fn drop(&mut self) {
        if thread::panicking() {
            std::process::exit(101);
        }
    }
}
