//! What a world is made with.

use crate::desc::builders;
use crate::desc::world::{Capacity, SimulationSettings};
use crate::limits;
use glam::Vec3;

/// In a tight pack each box touches 26 others, and so has 13 pairs of its own.
const CONTACTS_PER_BODY: u32 = 16;
/// One body on a fine mesh can have many contacts, so a small world gets more than its share.
const MIN_CONTACTS: u32 = 8192;
/// What a step takes of temporary memory for each contact that there is room for, and each body.
const TEMP_BYTES_PER_CONTACT: u64 = 540;
const TEMP_BYTES_PER_BODY: u64 = 64;

/// A world's sizes, which are fixed once it is made, and how it starts out simulating.
///
/// Usually only `max_bodies` needs setting, since the other sizes follow it. Room that is not used
/// costs address space, and little memory.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// let moon = WorldSettings::default().gravity(Vec3::new(0.0, -1.62, 0.0)).max_bodies(50_000);
/// let world = PhysicsWorld::new(moon)?;
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldSettings {
    max_bodies: u32,
    max_body_pairs: Option<u32>,
    max_contact_constraints: Option<u32>,
    temp_allocator_size: Option<u32>,
    worker_threads: Option<u32>,
    pub(super) simulation: SimulationSettings,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            max_bodies: 10_240,
            max_body_pairs: None,
            max_contact_constraints: None,
            temp_allocator_size: None,
            worker_threads: None,
            simulation: SimulationSettings::default(),
        }
    }
}

impl WorldSettings {
    builders! {
        /// How many bodies the world can hold. Default: 10,240.
        max_bodies: u32,
        /// How many pairs of nearby bodies a step can handle. Default: 16 for each body.
        max_body_pairs: u32,
        /// How many contact patches a step can handle. Default: 16 for each body.
        max_contact_constraints: u32,
        /// The bytes set aside for a step's working memory. A step that needs more takes it from
        /// the heap, which is only slower. Default: enough for the other sizes.
        temp_allocator_size: u32,
        /// How many threads help the one that calls `step`. Results do not depend on it.
        /// Default: one for each other core, up to 15.
        worker_threads: u32,
        /// Gravity, the solver and sleep, all of which can be changed later. It replaces an earlier
        /// [`gravity`](Self::gravity).
        simulation: SimulationSettings,
    }

    /// In m/s². Default: 9.81 along -Y.
    #[must_use]
    pub fn gravity(self, gravity: Vec3) -> Self {
        self.simulation(self.simulation.gravity(gravity))
    }

    pub(crate) fn of(capacity: &Capacity, simulation: SimulationSettings) -> Self {
        Self {
            max_bodies: capacity.max_bodies,
            max_body_pairs: Some(capacity.max_body_pairs),
            max_contact_constraints: Some(capacity.max_contact_constraints),
            temp_allocator_size: Some(capacity.temp_allocator_size),
            worker_threads: Some(capacity.worker_threads),
            simulation,
        }
    }

    pub(crate) fn capacity(&self) -> Capacity {
        let contacts = self.max_bodies.saturating_mul(CONTACTS_PER_BODY).max(MIN_CONTACTS);
        let max_contact_constraints =
            self.max_contact_constraints.unwrap_or(contacts.min(limits::MAX_CONTACT_CONSTRAINTS));
        let temp = (1 << 20)
            + TEMP_BYTES_PER_CONTACT * u64::from(max_contact_constraints)
            + TEMP_BYTES_PER_BODY * u64::from(self.max_bodies);
        let other_cores = || {
            std::thread::available_parallelism().map_or(0, |cores| cores.get().min(16) as u32 - 1)
        };
        Capacity {
            max_bodies: self.max_bodies,
            max_body_pairs: self.max_body_pairs.unwrap_or(contacts.min(limits::MAX_BODY_PAIRS)),
            max_contact_constraints,
            temp_allocator_size: self
                .temp_allocator_size
                .unwrap_or(temp.min(limits::MAX_TEMP_ALLOCATOR_SIZE.into()) as u32),
            worker_threads: self.worker_threads.unwrap_or_else(other_cores),
        }
    }
}
