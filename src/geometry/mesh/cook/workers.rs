//! The threads that cook a mesh, or the lack of them.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use std::thread;

/// Less work than this does not repay starting a thread.
const TRIANGLES_PER_THREAD: usize = 16_384;

/// Results come in the order of the work either way.
#[derive(Clone, Copy)]
pub(super) enum Workers {
    /// Never calls rayon, which would start its global pool, and panic if it could not.
    ThisThread,
    CurrentPool,
}

impl Workers {
    /// Runs `work` in the caller's pool, or else in one that ends with it. Rayon's global pool can be
    /// set up only once, which is left to the application.
    pub fn hire<R: Send>(triangles: usize, work: impl Fn(Self) -> R + Sync) -> R {
        let wanted = triangles / TRIANGLES_PER_THREAD;
        if wanted < 2 {
            return work(Self::ThisThread);
        }
        if rayon::current_thread_index().is_some() {
            return work(Self::CurrentPool);
        }
        match wanted.min(thread::available_parallelism().map_or(1, usize::from)) {
            1 => work(Self::ThisThread),
            threads => Self::in_new_pool(ThreadPoolBuilder::new().num_threads(threads), work),
        }
    }

    fn in_new_pool<R: Send>(pool: ThreadPoolBuilder, work: impl Fn(Self) -> R + Sync) -> R {
        pool.thread_name(|_| "ferrojolt-cook".into())
            .build_scoped(|thread| thread.run(), |pool| pool.install(|| work(Self::CurrentPool)))
            .unwrap_or_else(|_| work(Self::ThisThread))
    }

    pub fn join<R: Send>(
        self,
        a: impl FnOnce() -> R + Send,
        b: impl FnOnce() -> R + Send,
    ) -> (R, R) {
        match self {
            Self::ThisThread => (a(), b()),
            Self::CurrentPool => rayon::join(a, b),
        }
    }

    pub fn tabulate<R: Send>(
        self,
        count: usize,
        work: impl Fn(usize) -> R + Sync + Send,
    ) -> Vec<R> {
        match self {
            Self::ThisThread => (0..count).map(work).collect(),
            Self::CurrentPool => (0..count).into_par_iter().map(work).collect(),
        }
    }

    pub fn map<T: Send, R: Send>(
        self,
        jobs: Vec<T>,
        work: impl Fn(T) -> R + Sync + Send,
    ) -> Vec<R> {
        match self {
            Self::ThisThread => jobs.into_iter().map(work).collect(),
            Self::CurrentPool => jobs.into_par_iter().map(work).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_calling_thread_works_if_no_other_can_start() {
        let impossible = ThreadPoolBuilder::new().num_threads(2).stack_size(usize::MAX / 2);
        let here = || thread::current().id();
        let threads = Workers::in_new_pool(impossible, |workers| {
            let (a, b) = workers.join(here, here);
            [vec![a, b], workers.tabulate(2, |_| here()), workers.map(vec![(); 2], |()| here())]
        });
        assert_eq!(threads.concat(), [here(); 6]);
    }
}
