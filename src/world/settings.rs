//! What a world is made with.

use crate::check::{Check, Verdict};
use crate::desc::builders;
use crate::desc::world::{Capacity, SimulationSettings};
use crate::limits;
use crate::scheduler::ThreadPool;
use glam::Vec3;

/// In a tight pack each box touches 26 others, and so has 13 pairs of its own.
const CONTACTS_PER_BODY: u32 = 16;
/// One body on a fine mesh can have many contacts, so a small world gets more than its share.
const MIN_CONTACTS: u32 = 8192;
/// A world that grows has room for these at first.
const FIRST_BODIES: u64 = 1024;
const FIRST_CONTACTS: u64 = 163_840;
const FIRST_TEMP_BYTES: u32 = 1 << 20;
/// The limit would be half of all addresses on a 32-bit target.
const MOST_FIRST_TEMP_BYTES: u32 =
    if usize::BITS < 64 { 1 << 26 } else { limits::MAX_TEMP_ALLOCATOR_SIZE };
/// A few bodies may all overlap each other. Claimed room is granted for that up to this many pairs.
const MOST_PAIRS_OF_A_HEAP: u64 = 1 << 19;

/// One of a world's sizes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Size {
    /// By the program, and so reserved at once.
    Set(u32),
    /// By a file, and so reserved only as far as the world's content calls for.
    Claimed(u32),
    /// By nobody. It holds the limit, and is reserved like a claim.
    Open(u32),
}

impl Size {
    pub fn get(self) -> u32 {
        let (Self::Set(size) | Self::Claimed(size) | Self::Open(size)) = self;
        size
    }

    fn granted(self, most: u64) -> u32 {
        match self {
            Self::Set(size) => size,
            Self::Claimed(size) | Self::Open(size) => most.min(size.into()) as u32,
        }
    }

    fn is_open(self) -> bool {
        matches!(self, Self::Open(_))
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

/// A world's caps and threads, which are fixed once it is made, and how it starts out simulating.
///
/// By default a world has no cap but the [limits](crate::limits), and grows with use. Growing changes
/// no result, but the call that adds the body takes as long as restoring a snapshot into a new world.
/// A world with `max_bodies` has that room from the start.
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
    temp_allocator_size: Option<u32>,
    worker_threads: Option<u32>,
    /// See [`simulation`](Self::simulation()).
    pub simulation: SimulationSettings,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            max_bodies: Size::Open(limits::MAX_BODIES),
            max_body_pairs: Derived::default(),
            max_contact_constraints: Derived::default(),
            temp_allocator_size: None,
            worker_threads: None,
            simulation: SimulationSettings::default(),
        }
    }
}

impl WorldSettings {
    builders! {
        /// How many bodies the world can hold. Default: no cap.
        max_bodies: u32,
        /// How many pairs of nearby bodies a step can handle. Default: 16 for each of `max_bodies`.
        max_body_pairs: u32,
        /// How many contact patches a step can handle. Default: 16 for each of `max_bodies`.
        max_contact_constraints: u32,
        /// The bytes set aside at first for a step's working memory, which grows when a step needs
        /// more. With 0, each step takes it from the heap, which is only slower. Default: 1 MiB.
        temp_allocator_size: u32,
        /// How many threads of the world's own help the one that calls `step`. Results do not depend
        /// on it, and WebAssembly has none. Default: all such worlds share one thread for each other
        /// core, up to 15.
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
        let follow = |limit: u32| match self.max_bodies {
            Size::Open(_) => Size::Open(limit),
            _ => Size::Set(contacts.min(limit)),
        };
        [
            self.max_bodies,
            self.max_body_pairs.or(follow(limits::MAX_BODY_PAIRS)),
            self.max_contact_constraints.or(follow(limits::MAX_CONTACT_CONSTRAINTS)),
        ]
    }

    pub(crate) fn body_limit(&self) -> u32 {
        self.max_bodies.get()
    }

    pub(super) fn own_threads(&self) -> Option<u32> {
        self.worker_threads
    }

    pub(super) fn check(&self) -> Verdict {
        self.simulation.check()?;
        self.capacity().check().map(drop)
    }

    /// With every size worked out.
    pub(super) fn resolved(&self) -> Self {
        let [_, pairs, constraints] = self.sizes().map(|size| Derived(Some(size)));
        Self { max_body_pairs: pairs, max_contact_constraints: constraints, ..*self }
    }

    /// What the world may hold: each size as it was set, or as it follows from the others.
    pub fn capacity(&self) -> Capacity {
        let [max_bodies, max_body_pairs, max_contact_constraints] = self.sizes().map(Size::get);
        Capacity {
            max_bodies,
            max_body_pairs,
            max_contact_constraints,
            temp_allocator_size: self.temp_allocator_size.unwrap_or(FIRST_TEMP_BYTES),
            worker_threads: self.worker_threads.unwrap_or_else(ThreadPool::default_threads),
        }
    }

    /// What it reserves for this content. That stays the same until the content has doubled.
    pub(crate) fn reservation(&self, slots: usize, bodies: usize, contacts: u64) -> Capacity {
        let [slots, bodies, contacts] =
            [slots as u64, bodies as u64, contacts].map(u64::next_power_of_two);
        // Fourfold, as room costs less than moving does.
        let slots = (slots << (slots.ilog2() % 2)).max(FIRST_BODIES);
        let per_body = u64::from(CONTACTS_PER_BODY);
        // Twice the default share, as the file asks for more than that.
        let claimed = (2 * per_body * bodies).max((bodies * bodies / 2).min(MOST_PAIRS_OF_A_HEAP));
        let [body_size, pair_size, constraint_size] = self.sizes();
        let grant = |size: Size| {
            let share = if size.is_open() { per_body * slots } else { claimed };
            size.granted(share.max(contacts).max(FIRST_CONTACTS))
        };
        let whole = self.capacity();
        Capacity {
            max_bodies: body_size.granted(slots),
            max_body_pairs: grant(pair_size),
            max_contact_constraints: grant(constraint_size),
            temp_allocator_size: whole.temp_allocator_size.min(MOST_FIRST_TEMP_BYTES),
            worker_threads: if cfg!(target_family = "wasm") { 0 } else { whole.worker_threads },
        }
    }

    /// How far contacts may grow without a new reservation. A file cannot lift that.
    pub(super) fn limits(&self, reserved: Capacity) -> Capacity {
        let [_, pairs, constraints] = self.sizes();
        let limit = |size: Size, reserved| if size.is_open() { size.get() } else { reserved };
        Capacity {
            max_body_pairs: limit(pairs, reserved.max_body_pairs),
            max_contact_constraints: limit(constraints, reserved.max_contact_constraints),
            ..reserved
        }
    }
}

#[cfg(feature = "serde")]
const _: () = {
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

    /// An open size would come back as one that was set.
    fn given(size: Option<Size>) -> Option<u32> {
        size.filter(|size| !size.is_open()).map(Size::get)
    }

    crate::serial::by_way_of!(
        Live,
        WorldSettings,
        |live| WorldSettings {
            max_bodies: given(Some(live.max_bodies)),
            max_body_pairs: given(live.max_body_pairs.0),
            max_contact_constraints: given(live.max_contact_constraints.0),
            temp_allocator_size: live.temp_allocator_size,
            worker_threads: live.worker_threads,
            simulation: live.simulation,
        },
        |read| {
            let live = Live {
                max_bodies: read.max_bodies.map_or(Live::default().max_bodies, Size::Set),
                max_body_pairs: Derived(read.max_body_pairs.map(Size::Set)),
                max_contact_constraints: Derived(read.max_contact_constraints.map(Size::Set)),
                temp_allocator_size: read.temp_allocator_size,
                worker_threads: read.worker_threads,
                simulation: read.simulation,
            };
            live.capacity().check()?;
            Ok(live)
        }
    );
};
