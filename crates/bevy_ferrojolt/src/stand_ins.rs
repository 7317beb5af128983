//! The hulls that stand in for meshes on dynamic bodies, and the jobs that make them outside of ticks.

use crate::collider::{MeshCollider, solid};
use bevy::asset::UntypedAssetId;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};
use ferrojolt::Shape;
use std::collections::VecDeque;

/// How many of the last meshes that came by value keep their hull for the next.
const MAX_RECENT: usize = 16;

pub(crate) type Outcome = Result<Shape, String>;

pub(crate) enum Job {
    Wanted,
    Running(Task<Outcome>),
    Done(Outcome),
}

impl Job {
    /// Call it outside of ticks, since a task pool without threads does its work at once.
    pub fn start(work: impl FnOnce() -> Outcome + Send + 'static) -> Self {
        Self::Running(AsyncComputeTaskPool::get_or_init(TaskPool::default).spawn(async { work() }))
    }

    pub fn poll(&mut self) -> Option<Outcome> {
        if let Self::Running(task) = self {
            *self = Self::Done(check_ready(task)?);
        }
        match self {
            Self::Done(outcome) => Some(outcome.clone()),
            _ => None,
        }
    }
}

/// The last shapes that came by value, each with its stand-in.
#[derive(Default)]
pub(crate) struct Recent(VecDeque<[Shape; 2]>);

impl Recent {
    pub fn stand_in(&mut self, shape: &Shape) -> Outcome {
        if !solid::has_triangles(shape) {
            return Ok(shape.clone());
        }
        if let Some([_, known]) = self.0.iter().find(|[of, _]| of.is_same(shape)) {
            return Ok(known.clone());
        }
        let made = make(shape)?;
        self.0.truncate(MAX_RECENT - 1);
        self.0.push_front([shape.clone(), made.clone()]);
        Ok(made)
    }
}

/// An asset, and for a `Mesh` what was made of it.
pub(crate) type Source = (UntypedAssetId, Option<MeshCollider>);

#[derive(Default)]
pub(crate) struct StandIns {
    /// Each with the shape that it is for.
    jobs: HashMap<UntypedAssetId, HashMap<Option<MeshCollider>, (Shape, Job)>>,
    unfinished: HashSet<Source>,
}

impl StandIns {
    /// `None` until it is done.
    pub fn of_asset(&mut self, (asset, kind): Source, shape: &Shape) -> Option<Outcome> {
        if !solid::has_triangles(shape) {
            return Some(Ok(shape.clone()));
        }
        let jobs = self.jobs.entry(asset).or_default();
        match jobs.get_mut(&kind).filter(|(of, _)| of.is_same(shape)) {
            Some((_, job)) => job.poll(),
            None => {
                jobs.insert(kind, (shape.clone(), Job::Wanted));
                self.unfinished.insert((asset, kind));
                None
            }
        }
    }

    /// Has the stand-in of a new shape made before any body asks, since one that waited for it in a tick would not
    /// wait in a replay.
    pub fn foresee(&mut self, source: Source, shape: &Shape) {
        self.of_asset(source, shape);
    }

    pub fn forget(&mut self, asset: UntypedAssetId) {
        self.jobs.remove(&asset);
    }

    pub fn start_jobs(&mut self) {
        for (asset, kind) in &self.unfinished {
            if let Some((shape, job @ Job::Wanted)) =
                self.jobs.get_mut(asset).and_then(|jobs| jobs.get_mut(kind))
            {
                let shape = shape.clone();
                *job = Job::start(move || make(&shape));
            }
        }
    }

    pub fn is_busy(&mut self) -> bool {
        self.unfinished.retain(|(asset, kind)| {
            let job = self.jobs.get_mut(asset).and_then(|jobs| jobs.get_mut(kind));
            job.is_some_and(|(_, job)| job.poll().is_none())
        });
        !self.unfinished.is_empty()
    }
}

fn make(shape: &Shape) -> Outcome {
    solid::solid(shape).map_err(|cause| format!("its convex stand-in: {cause}"))
}
