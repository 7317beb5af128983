//! Brings a scheduler's threads to a world's jobs.

use super::callback::{Guarded, PendingPanic};
use super::sys;
use crate::scheduler::Scheduler;
use std::cell::Cell;
use std::ffi::c_void;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

thread_local!(static IS_SPAWNING: Cell<bool> = const { Cell::new(false) });

/// The way to a world, for tasks that may outlive it. Null once it is gone.
#[derive(Default)]
struct Gate(RwLock<AtomicPtr<sys::FjWorld>>);

impl Gate {
    fn enter(&self, call: unsafe extern "C" fn(*const sys::FjWorld)) {
        // There is a writer only when the world has no jobs, and will have none.
        let Ok(inside) = self.0.try_read() else { return };
        if let Some(world) = NonNull::new(inside.load(Ordering::Relaxed)) {
            // SAFETY: the world is not freed while we hold the lock, and its pool has locks of its own.
            unsafe { call(world.as_ptr()) }
        }
    }

    fn lead_to(&self, world: *mut sys::FjWorld) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = AtomicPtr::new(world);
    }
}

/// A world's request for help, which a [`Scheduler`] runs.
pub struct Task(Option<Arc<Gate>>);

impl Task {
    /// Helps the world until it has had nothing to share for some tens of microseconds.
    pub fn run(mut self) {
        // Inside `spawn`, this thread is in the midst of one of the world's jobs.
        if let Some(gate) = self.0.take_if(|_| !IS_SPAWNING.get()) {
            gate.enter(sys::fj_world_help);
        }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if let Some(gate) = &self.0 {
            gate.enter(sys::fj_world_excuse);
        }
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").finish_non_exhaustive()
    }
}

struct Link {
    scheduler: Guarded<Arc<dyn Scheduler>>,
    gate: Arc<Gate>,
}

/// A panic leaves nothing half done here, so a world stays unwind safe.
pub(super) struct Helpers(AssertUnwindSafe<Arc<Link>>);

impl Helpers {
    pub fn new(scheduler: Arc<dyn Scheduler>) -> Self {
        let link = Link { scheduler: Guarded::new(scheduler), gate: Arc::default() };
        Self(AssertUnwindSafe(Arc::new(link)))
    }

    pub fn scheduler(&self) -> Arc<dyn Scheduler> {
        self.0.scheduler.code().clone()
    }

    /// What [`call`] takes, for as long as `self` lives.
    pub fn context(&self) -> *const c_void {
        Arc::as_ptr(&self.0).cast()
    }

    /// # Safety
    /// `world` must live until [`close`](Self::close) has returned.
    pub unsafe fn open(&self, world: NonNull<sys::FjWorld>) {
        self.0.gate.lead_to(world.as_ptr());
    }

    /// Waits for the helpers that are inside, and for no others.
    pub fn close(&self) {
        self.0.gate.lead_to(null_mut());
    }

    /// The scheduler's, if it has had one.
    pub fn take_panic(&self) -> PendingPanic {
        self.0.scheduler.take_panic()
    }
}

pub(super) unsafe extern "C" fn call(context: *const c_void, count: u32) {
    // SAFETY: `context` is that of the world's `Helpers`, which outlive it and are `Sync`.
    let link = unsafe { &*context.cast::<Link>() };
    let outer = IS_SPAWNING.replace(true);
    for _ in 0..count {
        let task = Task(Some(link.gate.clone()));
        link.scheduler.run(|scheduler| scheduler.spawn(task));
    }
    IS_SPAWNING.set(outer);
}
