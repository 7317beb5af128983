//! The threads that run a world's jobs.

use super::sys;
use std::io;
use std::panic::AssertUnwindSafe;
use std::ptr::NonNull;
use std::thread::{Builder, JoinHandle};

/// What most systems give a main thread, so that a hook has the same room wherever it runs. Defaults
/// go down to 128 KiB, which Jolt's buffers alone outgrow.
const STACK_BYTES: usize = 8 << 20;

/// A panic leaves nothing half done here, so a world stays unwind safe.
#[derive(Default)]
pub(super) struct Workers(AssertUnwindSafe<Vec<JoinHandle<()>>>);

struct Lent(NonNull<sys::FjWorld>);
// SAFETY: a worker only passes it to `fj_world_work`, which any thread may call.
unsafe impl Send for Lent {}

impl Lent {
    fn work(self) {
        // SAFETY: the world lives until `stop` has joined this thread, and its pool has its own locks.
        unsafe { sys::fj_world_work(self.0.as_ptr()) }
    }
}

impl Workers {
    /// # Safety
    /// `world` must live until [`stop`](Self::stop) has returned, also after an error.
    pub unsafe fn start(&mut self, world: NonNull<sys::FjWorld>, count: u32) -> io::Result<()> {
        for number in 1..=count {
            let world = Lent(world);
            let builder =
                Builder::new().name(format!("ferrojolt {number}")).stack_size(STACK_BYTES);
            self.0.push(builder.spawn(move || world.work())?);
        }
        Ok(())
    }

    /// # Safety
    /// `world` must be the one that they were started for.
    pub unsafe fn stop(&mut self, world: NonNull<sys::FjWorld>) {
        // SAFETY: the world is still alive, as `start` requires.
        unsafe { sys::fj_world_stop_workers(world.as_ptr()) };
        // Callbacks catch their panics, so a worker has none to report.
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}
