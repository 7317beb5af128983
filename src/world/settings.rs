//! What a world is made with.

use crate::desc::builders;
use crate::desc::world::{Capacity, SimulationSettings};
use crate::{ffi, limits};
use glam::Vec3;

/// In a tight pack each box touches 26 others, and so has 13 pairs of its own.
const CONTACTS_PER_BODY: u32 = 16;
/// One body on a fine mesh can have many contacts, so a small world gets more than its share.
const MIN_CONTACTS: u32 = 8192;
const DEFAULT_BODIES: u32 = 10_240;
/// What a step takes of temporary memory for each body.
const TEMP_BYTES_PER_BODY: u64 = 64;
/// A few bodies may all overlap each other. Claimed room is granted for that up to this many pairs.
const MOST_PAIRS_OF_A_HEAP: u64 = 1 << 19;

/// One of a world's sizes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Size {
    /// By the program, and so reserved at once.
    Set(u32),
    /// By a file, and so reserved only as far as the world's content calls for.
    Claimed(u32),
}

impl Size {
    pub fn get(self) -> u32 {
        let (Self::Set(size) | Self::Claimed(size)) = self;
        size
    }

    fn granted(self, most: u64) -> u32 {
        match self {
            Self::Set(size) => size,
            Self::Claimed(size) => most.min(size.into()) as u32,
        }
    }
}

impl PartialEq for Size {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl From<u32> for Size {
    fn from(size: u32) -> Self {
        Self::Set(size)
    }
}

/// A size that follows the others unless it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Derived(Option<Size>);

impl Derived {
    fn or(self, size: Size) -> Size {
        self.0.unwrap_or(size)
    }
}

impl From<u32> for Derived {
    fn from(size: u32) -> Self {
        Self(Some(Size::Set(size)))
    }
}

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
    max_bodies: Size,
    max_body_pairs: Derived,
    max_contact_constraints: Derived,
    temp_allocator_size: Derived,
    worker_threads: Option<u32>,
    /// See [`simulation`](Self::simulation()).
    pub simulation: SimulationSettings,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            max_bodies: Size::Set(DEFAULT_BODIES),
            max_body_pairs: Derived::default(),
            max_contact_constraints: Derived::default(),
            temp_allocator_size: Derived::default(),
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

    /// Takes what [`sizes`](Self::sizes) gives.
    pub(crate) fn with_sizes([bodies, pairs, constraints]: [Size; 3]) -> Self {
        Self {
            max_bodies: bodies,
            max_body_pairs: Derived(Some(pairs)),
            max_contact_constraints: Derived(Some(constraints)),
            ..Self::default()
        }
    }

    /// `max_bodies`, `max_body_pairs` and `max_contact_constraints`.
    pub(crate) fn sizes(&self) -> [Size; 3] {
        let contacts = self.body_limit().saturating_mul(CONTACTS_PER_BODY).max(MIN_CONTACTS);
        [
            self.max_bodies,
            self.max_body_pairs.or(contacts.min(limits::MAX_BODY_PAIRS).into()),
            self.max_contact_constraints.or(contacts.min(limits::MAX_CONTACT_CONSTRAINTS).into()),
        ]
    }

    pub(crate) fn body_limit(&self) -> u32 {
        self.max_bodies.get()
    }

    /// Unless it is given, it follows what is reserved of the other sizes.
    fn temp_size(&self) -> Size {
        let [bodies, _, constraints] = self.sizes().map(Size::get);
        self.temp_allocator_size.or(Size::Claimed(temp_bytes(bodies, constraints)))
    }

    fn threads(&self) -> u32 {
        self.worker_threads.unwrap_or_else(|| {
            std::thread::available_parallelism().map_or(0, |cores| cores.get().min(16) as u32 - 1)
        })
    }

    /// With every default worked out.
    pub(super) fn resolved(&self) -> Self {
        Self {
            temp_allocator_size: Derived(Some(self.temp_size())),
            worker_threads: Some(self.threads()),
            simulation: self.simulation,
            ..Self::with_sizes(self.sizes())
        }
    }

    /// What the world may hold: each size as it was set, or as it follows from the others.
    pub fn capacity(&self) -> Capacity {
        let [max_bodies, max_body_pairs, max_contact_constraints] = self.sizes().map(Size::get);
        Capacity {
            max_bodies,
            max_body_pairs,
            max_contact_constraints,
            temp_allocator_size: self.temp_size().get(),
            worker_threads: self.threads(),
        }
    }

    /// What it reserves for this content. That stays the same until the content has doubled.
    pub(crate) fn reservation(&self, slots: usize, bodies: usize, contacts: u64) -> Capacity {
        let [slots, bodies, contacts] =
            [slots as u64, bodies as u64, contacts].map(u64::next_power_of_two);
        // Twice the default share, as the file asks for more than that.
        let contacts = (2 * u64::from(CONTACTS_PER_BODY) * bodies)
            .max((bodies * bodies / 2).min(MOST_PAIRS_OF_A_HEAP))
            .max((CONTACTS_PER_BODY * DEFAULT_BODIES).into())
            .max(contacts);
        let [body_size, pair_size, constraint_size] = self.sizes();
        let max_bodies = body_size.granted(slots.max(DEFAULT_BODIES.into()));
        let max_contact_constraints = constraint_size.granted(contacts);
        let temp = temp_bytes(max_bodies, max_contact_constraints);
        Capacity {
            max_bodies,
            max_body_pairs: pair_size.granted(contacts),
            max_contact_constraints,
            temp_allocator_size: self.temp_size().granted(temp.into()),
            worker_threads: self.threads(),
        }
    }
}

fn temp_bytes(bodies: u32, constraints: u32) -> u32 {
    let bytes = (1 << 20)
        + ffi::temp_bytes_per_contact() * u64::from(constraints)
        + TEMP_BYTES_PER_BODY * u64::from(bodies);
    bytes.min(limits::MAX_TEMP_ALLOCATOR_SIZE.into()) as u32
}

#[cfg(feature = "serde")]
const _: () = {
    use crate::check::Check;
    type Live = self::WorldSettings;

    #[derive(Default, serde::Serialize, serde::Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct WorldSettings {
        max_bodies: Option<u32>,
        max_body_pairs: Option<u32>,
        max_contact_constraints: Option<u32>,
        temp_allocator_size: Option<u32>,
        worker_threads: Option<u32>,
        simulation: SimulationSettings,
    }

    crate::serial::by_way_of!(
        Live,
        WorldSettings,
        |live| WorldSettings {
            max_bodies: Some(live.max_bodies.get()),
            max_body_pairs: live.max_body_pairs.0.map(Size::get),
            max_contact_constraints: live.max_contact_constraints.0.map(Size::get),
            temp_allocator_size: live.temp_allocator_size.0.map(Size::get),
            worker_threads: live.worker_threads,
            simulation: live.simulation,
        },
        |read| {
            let live = Live {
                max_bodies: Size::Set(read.max_bodies.unwrap_or(DEFAULT_BODIES)),
                max_body_pairs: Derived(read.max_body_pairs.map(Size::Set)),
                max_contact_constraints: Derived(read.max_contact_constraints.map(Size::Set)),
                temp_allocator_size: Derived(read.temp_allocator_size.map(Size::Set)),
                worker_threads: read.worker_threads,
                simulation: read.simulation,
            };
            live.capacity().check()?;
            Ok(live)
        }
    );
};
