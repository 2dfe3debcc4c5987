//! Drives a guest on virtual time: when nothing else can happen, the clock jumps to the next timer.

use std::collections::BTreeMap;
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use crate::mocks::clock::Clock;

thread_local! {
    /// `wasi:http` spawns tasks. On one thread, with no interval that cuts a round short, they run in a fixed order.
    static TASKS: Runtime =
        Builder::new_current_thread().event_interval(u32::MAX).build().expect("a runtime without drivers needs no resources");
}

/// The sleeps of one instance.
#[derive(Clone)]
pub struct Timers {
    clock: Clock,
    waiting: Arc<Mutex<Waiting>>,
}

/// Ready once the clock has reached a time.
pub struct Sleep {
    timers: Timers,
    key: (Duration, u64),
}

#[derive(Default)]
struct Waiting {
    wakers: BTreeMap<(Duration, u64), Waker>,
    sleeps: u64,
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Timers {
    pub fn new(clock: Clock) -> Self {
        Self { clock, waiting: Arc::default() }
    }

    pub fn sleep_until(&self, elapsed: Duration) -> Sleep {
        let mut waiting = self.waiting();
        waiting.sleeps += 1;
        Sleep { timers: self.clone(), key: (elapsed, waiting.sleeps) }
    }

    pub fn sleep(&self, duration: Duration) -> Sleep {
        self.sleep_until(self.clock.elapsed().saturating_add(duration))
    }

    pub fn advance_to(&self, elapsed: Duration) {
        self.clock.advance_to(elapsed);
        let now = self.clock.elapsed();
        let mut waiting = self.waiting();
        while let Some(due) = waiting.wakers.first_entry().filter(|entry| entry.key().0 <= now) {
            due.remove().wake();
        }
    }

    /// Runs `work` to its end. `None` if it would still be waiting at `deadline`.
    pub fn drive<T>(&self, deadline: Duration, work: impl Future<Output = T>) -> Option<T> {
        let woken = Arc::new(Woken::default());
        let waker = Waker::from(woken.clone());
        // Without this, tokio's fairness budget makes a ready channel look like one that waits.
        let mut work = pin!(tokio::task::unconstrained(work));
        TASKS.with(|tasks| {
            tasks.block_on(async {
                loop {
                    let polled = work.as_mut().poll(&mut Context::from_waker(&waker));
                    // Even when the work is done, so that a call that nobody awaits lands in this request.
                    if tasks.metrics().num_alive_tasks() > 0 {
                        tokio::task::yield_now().await;
                    }
                    if let Poll::Ready(output) = polled {
                        return Some(output);
                    }
                    if !woken.0.swap(false, Relaxed) {
                        let next = self.waiting().wakers.first_key_value().map(|((time, _), _)| *time);
                        let next = next.filter(|next| *next <= deadline);
                        self.advance_to(next.unwrap_or(deadline));
                        next?;
                    }
                }
            })
        })
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Future for Sleep {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if self.timers.clock.elapsed() >= self.key.0 {
            return Poll::Ready(());
        }
        self.timers.waiting().wakers.insert(self.key, context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        self.timers.waiting().wakers.remove(&self.key);
    }
}

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}
