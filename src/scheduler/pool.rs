//! Threads of our own.

use super::Scheduler;
use crate::error::WorldError;
use crate::ffi::Task;
use crate::limits::rules;
use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, Builder, JoinHandle};

/// What most systems give a main thread, so that a hook has the same room wherever it runs. Defaults
/// go down to 128 KiB, which Jolt's buffers alone outgrow.
const STACK_BYTES: usize = 8 << 20;

/// Threads that any number of worlds can share. They sleep between steps, and end when it is dropped.
///
/// ```
/// use ferrojolt::{PhysicsWorld, ThreadPool, WorldSettings};
///
/// let pool = std::sync::Arc::new(ThreadPool::new(3)?);
/// let lobby = PhysicsWorld::with_scheduler(WorldSettings::default(), pool.clone())?;
/// let arena = PhysicsWorld::with_scheduler(WorldSettings::default(), pool)?;
/// # Ok::<(), ferrojolt::Error>(())
/// ```
pub struct ThreadPool {
    inbox: Arc<Inbox>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Inbox {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    tasks: VecDeque<Task>,
    is_closed: bool,
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next(&self) -> Option<Task> {
        let is_idle = |queue: &mut Queue| queue.tasks.is_empty() && !queue.is_closed;
        self.changed.wait_while(self.lock(), is_idle).ok()?.tasks.pop_front()
    }
}

impl ThreadPool {
    /// Starts `threads` threads, or in WebAssembly none.
    ///
    /// # Errors
    /// [`WorldError::InvalidValue`] above [`limits::MAX_WORKER_THREADS`](crate::limits::MAX_WORKER_THREADS),
    /// and [`WorldError::ThreadsUnavailable`] if the system does not start them all.
    pub fn new(threads: u32) -> Result<Self, WorldError> {
        rules::THREADS.check("threads", threads)?;
        let mut pool = Self { inbox: Arc::default(), threads: Vec::new() };
        pool.inbox.lock().tasks.reserve(threads as usize);
        for number in 1..=if cfg!(target_family = "wasm") { 0 } else { threads } {
            let inbox = pool.inbox.clone();
            let thread = Builder::new()
                .name(format!("ferrojolt {number}"))
                .stack_size(STACK_BYTES)
                .spawn(move || std::iter::from_fn(|| inbox.next()).for_each(Task::run));
            pool.threads.push(thread.map_err(|_| WorldError::ThreadsUnavailable)?);
        }
        Ok(pool)
    }

    pub(crate) fn default_threads() -> u32 {
        // Asking reads files on Linux.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        CORES.min(16) as u32 - 1
    }

    /// The pool of all worlds that ask for no other, which lasts as long as one of them does.
    pub(crate) fn shared() -> Result<Arc<Self>, WorldError> {
        static SHARED: Mutex<Weak<ThreadPool>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let start = || Self::new(Self::default_threads()).map(Arc::new);
        let pool = shared.upgrade().map_or_else(start, Ok)?;
        *shared = Arc::downgrade(&pool);
        Ok(pool)
    }
}

impl Scheduler for ThreadPool {
    fn threads(&self) -> usize {
        self.threads.len()
    }

    fn spawn(&self, task: Task) {
        if !self.threads.is_empty() {
            self.inbox.lock().tasks.push_back(task);
            self.inbox.changed.notify_one();
        }
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.inbox.lock().is_closed = true;
        self.inbox.changed.notify_all();
        // A hook may drop it on one of its own threads. Callbacks catch their panics, so none has one to report.
        let others = |other: &JoinHandle<()>| other.thread().id() != thread::current().id();
        self.threads.drain(..).filter(others).for_each(|thread| _ = thread.join());
    }
}

impl fmt::Debug for ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool").field("threads", &self.threads.len()).finish_non_exhaustive()
    }
}
