//! Bevy's compute threads, as helpers of a step.

use bevy::tasks::ComputeTaskPool;
use ferrojolt::{Scheduler, Task};

pub(crate) struct TaskPool(&'static ComputeTaskPool);

impl TaskPool {
    pub fn get() -> Self {
        Self(ComputeTaskPool::get_or_init(Default::default))
    }
}

impl Scheduler for TaskPool {
    fn threads(&self) -> usize {
        bevy::tasks::cfg::multi_threaded! {
            if {
                self.0.thread_num()
            } else {
                0
            }
        }
    }

    fn spawn(&self, task: Task) {
        self.0.spawn(async { task.run() }).detach();
    }
}
