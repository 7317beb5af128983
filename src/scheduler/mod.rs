//! Where a world's threads come from.

mod pool;

pub use pool::ThreadPool;

use crate::ffi::Task;

/// Threads that help with a world's steps and batches of rays. See [`PhysicsWorld::with_scheduler`].
///
/// The thread that steps works too, and never waits for a task that has not started. So a task may run
/// late or not at all, and a world may be stepped from one of the scheduler's own threads. Results do
/// not depend on any of that. A task needs no more stack than Rust's default of 2 MiB.
///
/// [`ThreadPool`], [`Rayon`] and [`rayon::ThreadPool`] are ready to use.
///
/// ```
/// use ferrojolt::{PhysicsWorld, Scheduler, Task, WorldSettings};
/// # mod jobs { pub fn worker_count() -> usize { 0 } pub fn submit(_: impl FnOnce() + Send + 'static) {} }
///
/// struct EngineJobs;
///
/// impl Scheduler for EngineJobs {
///     fn threads(&self) -> usize {
///         jobs::worker_count()
///     }
///
///     fn spawn(&self, task: Task) {
///         jobs::submit(move || task.run());
///     }
/// }
///
/// let world = PhysicsWorld::with_scheduler(WorldSettings::default(), std::sync::Arc::new(EngineJobs))?;
/// # Ok::<(), ferrojolt::Error>(())
/// ```
///
/// [`PhysicsWorld::with_scheduler`]: crate::PhysicsWorld::with_scheduler
pub trait Scheduler: Send + Sync {
    /// How many tasks can run at once beside the thread that steps. A world asks when it is made.
    fn threads(&self) -> usize;

    /// Has another thread run `task`, and does not wait for that. Any thread of a step may call it.
    ///
    /// If it panics, the step finishes without more help, and the panic then resumes in its caller.
    fn spawn(&self, task: Task);
}

/// Rayon's global pool, or the pool that the world is used in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rayon;

/// Rayon has a thread for each core, and the one that steps takes a core too.
impl Scheduler for Rayon {
    fn threads(&self) -> usize {
        rayon::current_num_threads() - 1
    }

    fn spawn(&self, task: Task) {
        rayon::spawn(|| task.run());
    }
}

/// As for [`Rayon`], the thread that steps counts as one of the pool's.
impl Scheduler for rayon::ThreadPool {
    fn threads(&self) -> usize {
        self.current_num_threads() - 1
    }

    fn spawn(&self, task: Task) {
        rayon::ThreadPool::spawn(self, || task.run());
    }
}
