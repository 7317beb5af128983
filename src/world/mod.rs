//! The world: what it holds, and how it steps.

pub(crate) mod arena;
mod disturbed;
mod growth;
mod hook;
pub(crate) mod journal;
pub(crate) mod ledger;
pub(crate) mod pair_table;
pub(crate) mod saved_bodies;
mod settings;
mod slot_set;
pub(crate) mod slot_tree;
mod stats;
mod step;
pub(crate) mod touching;
pub(crate) mod vacancies;

pub use hook::PendingContact;
pub(crate) use settings::Size;
pub use settings::WorldSettings;
pub use stats::{StepTimes, WorldStats};
pub use step::StepReport;

use crate::check::{Check, Checked};
use crate::desc::body::MotionType;
use crate::desc::world::{Capacity, SimulationSettings};
use crate::error::WorldError;
use crate::event::PhysicsEvent;
use crate::math::{Pose, Vec3};
use crate::pairs::Pairs;
use crate::scheduler::{Scheduler, ThreadPool};
use crate::{ffi, limits};
use ledger::Ledger;
use saved_bodies::Mirror;
use slot_set::SlotSet;
use std::fmt;
use std::sync::{Arc, Mutex};

/// Bodies, and the simulation that moves them.
///
/// Queries take `&self` and may run on many threads at once. Changes take `&mut self`. Worlds share
/// nothing but shapes and threads, so any number may run side by side.
///
/// ```
/// use ferrojolt::prelude::{math::*, *};
///
/// let mut world = PhysicsWorld::new(WorldSettings::default())?;
/// world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 100.0)?, &BodySettings::new_static())?;
/// let above = BodySettings::new_dynamic().position(RVec3::new(0.0, 3.0, 0.0));
/// let ball = world.create_body(&Shape::new_sphere(0.5)?, &above)?;
///
/// while world.body(ball)?.is_active() {
///     assert!(world.step(1.0 / 60.0)?.is_complete());
/// }
/// assert!((world.body(ball)?.position().y - 0.5).abs() < 0.021);
/// # Ok::<(), ferrojolt::Error>(())
/// ```
pub struct PhysicsWorld {
    pub(crate) raw: ffi::World,
    /// What it may hold, of which `raw` may have reserved less. The ledger has the simulation settings.
    pub(crate) sizes: WorldSettings,
    pub(crate) ledger: Ledger,
    pub(crate) events: Vec<PhysicsEvent>,
    /// Bodies that the caller has moved since the last step.
    pub(crate) teleported: SlotSet,
    /// During a step, the characters that move with their ground, and where they are.
    pub(crate) drifting: Vec<(u32, Checked<Pose>)>,
    /// Bodies that the last step or the caller moved, and that may not be active.
    pub(crate) moved: SlotSet,
    /// Bodies that may have woken or fallen asleep since their last event.
    pub(crate) toggled: SlotSet,
    mirror: Mutex<Mirror>,
    pub(crate) pairs: Pairs,
    pub(crate) scratch: touching::Scratch,
    step_time: std::time::Duration,
}

impl PhysicsWorld {
    /// An empty world. The first world or shape starts Jolt.
    ///
    /// All worlds share one pool of threads, unless they set [`worker_threads`](WorldSettings::worker_threads).
    pub fn new(settings: WorldSettings) -> Result<Self, WorldError> {
        settings.check()?;
        let pool = match settings.own_threads() {
            None => ThreadPool::shared()?,
            Some(threads) => Arc::new(ThreadPool::new(threads)?),
        };
        Self::empty(settings, pool)
    }

    /// An empty world that starts no threads, and gets its help from `scheduler`.
    ///
    /// It uses at most [`worker_threads`](WorldSettings::worker_threads) of them at once, if that is set.
    pub fn with_scheduler(
        settings: WorldSettings,
        scheduler: Arc<dyn Scheduler>,
    ) -> Result<Self, WorldError> {
        settings.check()?;
        let most = settings.own_threads().unwrap_or(limits::MAX_WORKER_THREADS);
        let threads = scheduler.threads().min(most as usize);
        Self::empty(settings.worker_threads(threads as u32), scheduler)
    }

    fn empty(settings: WorldSettings, scheduler: Arc<dyn Scheduler>) -> Result<Self, WorldError> {
        let sizes = settings.resolved();
        Self::with_capacity(sizes, sizes.reservation(0, 0, 0), scheduler)
    }

    fn with_capacity(
        sizes: WorldSettings,
        capacity: Capacity,
        scheduler: Arc<dyn Scheduler>,
    ) -> Result<Self, WorldError> {
        let (simulation, most) = (sizes.simulation.checked()?, sizes.limits(capacity).checked()?);
        let mut raw = ffi::World::new(capacity.checked()?, most, scheduler)?;
        raw.configure(&simulation);
        Ok(Self {
            raw,
            sizes,
            ledger: Ledger::new(simulation),
            events: Vec::new(),
            teleported: SlotSet::default(),
            drifting: Vec::new(),
            moved: SlotSet::default(),
            toggled: SlotSet::default(),
            mirror: Mutex::default(),
            pairs: Pairs::default(),
            scratch: touching::Scratch::default(),
            step_time: Default::default(),
        })
    }

    /// The world's sizes, and its simulation settings as they are now.
    pub fn settings(&self) -> WorldSettings {
        self.sizes.simulation(self.simulation())
    }

    /// Gravity, and the settings of the solver and of sleep.
    pub fn simulation(&self) -> SimulationSettings {
        *self.ledger.simulation
    }

    /// Changes the simulation settings. A new gravity wakes every body that feels it, and forbidding
    /// sleep every body.
    pub fn set_simulation(&mut self, settings: SimulationSettings) -> Result<(), WorldError> {
        let old = std::mem::replace(&mut self.ledger.simulation, settings.checked()?);
        self.raw.configure(&self.ledger.simulation);
        let forbids_sleep = old.allow_sleeping && !settings.allow_sleeping;
        if old.gravity != settings.gravity || forbids_sleep {
            let falls = |slot| {
                let own = &self.ledger.record(slot).build.properties;
                own.motion_type == MotionType::Dynamic && own.gravity_scale != 0.0
            };
            let woken = self.ledger.slots().filter(|&slot| forbids_sleep || falls(slot));
            woken.for_each(|slot| self.raw.set_active(slot, true));
            self.ledger.soft_bodies.slots().for_each(|slot| self.raw.push_soft_body(slot, None));
        }
        Ok(())
    }

    /// In m/s².
    pub fn gravity(&self) -> Vec3 {
        self.ledger.simulation.gravity
    }

    /// Changes gravity, and wakes every body if it differs.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<(), WorldError> {
        self.set_simulation(self.simulation().gravity(gravity))
    }

    /// Rebuilds the tree that finds nearby bodies, so that the next steps and queries are at their
    /// fastest. The world also does so by itself, so this is never needed; after loading a level it
    /// moves that work out of the first frames.
    pub fn optimize_broad_phase(&mut self) {
        self.raw.optimize();
    }

    pub(crate) fn note_teleport(&mut self, slot: u32) {
        self.teleported.insert(slot);
        self.moved.insert(slot);
    }

    /// Takes a body that is gone out of the lists that name bodies by slot.
    pub(crate) fn forget(&mut self, slot: u32) {
        for set in [&mut self.teleported, &mut self.moved, &mut self.toggled] {
            set.remove(slot);
        }
        self.forget_resting(slot);
    }
}

impl fmt::Debug for PhysicsWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PhysicsWorld");
        fields
            .field("bodies", &self.body_count())
            .field("settings", &self.settings())
            .finish_non_exhaustive()
    }
}
