//! All of a world's state that Jolt does not hold. A snapshot is a clone of this, plus Jolt's part.

use super::slot_set::SlotSet;
use super::touching::Touching;
use crate::check::{Check, Checked, Verdict, require};
use crate::desc::body::{MotionType, Properties};
use crate::desc::inertia::Inverses;
use crate::desc::world::SimulationSettings;
use crate::error::BodyError;
use crate::ffi::BodyConfig;
use crate::id::BodyId;
use crate::math::Pose;
use crate::shape::{Mobility, Shape};
use std::sync::atomic::{AtomicU32, Ordering};

static NEXT_TAG: AtomicU32 = AtomicU32::new(1);

/// What sets a kinematic body's velocity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Drive {
    /// The caller.
    Free,
    /// The next step, so that the body gets there.
    Towards(Pose),
    /// The next step, to zero.
    Arrived,
}

/// A shape and properties that go together. Jolt's body follows from this and its motion alone.
#[derive(Clone)]
pub(crate) struct Build {
    pub shape: Shape,
    pub properties: Checked<Properties>,
    inverses: Inverses,
}

impl Build {
    pub fn new(shape: &Shape, properties: Properties) -> Verdict<Self> {
        let (properties, facts) = (properties.checked()?, shape.facts());
        let (allowed, rule) = match facts.mobility {
            Mobility::Static => {
                (properties.motion_type == MotionType::Static, "Static for a plane or height field")
            }
            Mobility::Kinematic => {
                (properties.motion_type != MotionType::Dynamic, "Static or Kinematic for a mesh")
            }
            Mobility::Dynamic => (true, ""),
        };
        require(allowed, "motion_type", format_args!("{:?}", properties.motion_type), rule)?;
        let inverses = Inverses::of(&properties, &facts.solid, facts.bounds)?;
        Ok(Self { shape: shape.clone(), properties, inverses })
    }

    pub fn config(&self) -> BodyConfig<'_> {
        BodyConfig::new(self.shape.raw(), &self.properties, self.inverses)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.shape.is_same(&other.shape) && self.properties == other.properties
    }
}

#[derive(Clone)]
pub(crate) struct Record {
    pub build: Build,
    pub drive: Drive,
    /// As of the last step, or of the body's creation.
    pub was_active: bool,
}

#[derive(Clone)]
pub(crate) struct Ledger {
    /// Tells this world's ids from another's.
    pub tag: u32,
    pub simulation: Checked<SimulationSettings>,
    /// By slot: how many bodies have left it.
    pub generations: Vec<u32>,
    pub records: Vec<Option<Record>>,
    /// The last is used next.
    pub free_slots: Vec<u32>,
    /// Slots whose contacts no longer hold, because the body was added, changed or removed.
    pub disturbed: SlotSet,
    /// Bodies whose drive is not free.
    pub driven: SlotSet,
    pub touching: Touching,
}

impl Ledger {
    pub fn new(simulation: Checked<SimulationSettings>) -> Self {
        Self::with_tag(NEXT_TAG.fetch_add(1, Ordering::Relaxed), simulation)
    }

    pub fn with_tag(tag: u32, simulation: Checked<SimulationSettings>) -> Self {
        // A tag from another process must not go to a later world of this one. A wild tag, which
        // would make the counter wrap, is no real world's.
        if tag < 1 << 31 {
            NEXT_TAG.fetch_max(tag + 1, Ordering::Relaxed);
        }
        Self {
            tag,
            simulation,
            generations: Vec::new(),
            records: Vec::new(),
            free_slots: Vec::new(),
            disturbed: SlotSet::default(),
            driven: SlotSet::default(),
            touching: Touching::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.records.len() - self.free_slots.len()
    }

    /// Those in use, ascending.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.records.iter().zip(0..).filter_map(|(record, slot)| record.as_ref().and(Some(slot)))
    }

    #[inline]
    pub fn id(&self, slot: u32) -> BodyId {
        BodyId { slot, generation: self.generations[slot as usize], world: self.tag }
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&Record> {
        self.records.get(slot as usize)?.as_ref()
    }

    #[inline]
    pub fn find(&self, id: BodyId) -> Result<u32, BodyError> {
        match self.get(id.slot) {
            Some(_) if self.id(id.slot) == id => Ok(id.slot),
            _ => Err(BodyError::NotFound(id)),
        }
    }

    #[inline]
    pub fn record(&self, slot: u32) -> &Record {
        self.get(slot).expect("the slot was found live")
    }

    pub fn record_mut(&mut self, slot: u32) -> &mut Record {
        self.records[slot as usize].as_mut().expect("the slot was found live")
    }

    pub fn insert(&mut self, record: Record) -> BodyId {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.records.push(None);
            self.generations.push(0);
            self.records.len() as u32 - 1
        });
        self.records[slot as usize] = Some(record);
        self.disturbed.insert(slot);
        self.id(slot)
    }

    pub fn remove(&mut self, slot: u32) {
        self.records[slot as usize] = None;
        self.generations[slot as usize] = self.generations[slot as usize].wrapping_add(1);
        self.free_slots.push(slot);
        self.disturbed.insert(slot);
        self.driven.remove(slot);
    }

    pub fn set_drive(&mut self, slot: u32, drive: Drive) {
        self.record_mut(slot).drive = drive;
        if drive == Drive::Free { self.driven.remove(slot) } else { self.driven.insert(slot) }
    }
}
