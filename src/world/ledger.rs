//! All of a world's state that Jolt does not hold.

use super::arena::Arena;
use super::disturbed::Disturbed;
use super::saved_bodies::SavedBodies;
use super::slot_set::SlotSet;
use super::touching::{Pair, Touching};
use crate::check::{Check, Checked, Verdict, require};
use crate::desc::body::{MotionType, Properties};
use crate::desc::character::CharacterRecord;
use crate::desc::inertia::Inverses;
use crate::desc::joint::JointDesc;
use crate::desc::soft_body::SoftBodyDesc;
use crate::desc::vehicle::{VehicleInput, VehicleSettings};
use crate::desc::world::SimulationSettings;
use crate::ffi::BodyConfig;
use crate::id::{BodyId, JointId, RagdollId, SoftBodyId};
use crate::math::Pose;
use crate::shape::{Mobility, Shape};
use crate::streamed::Streamed;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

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
    /// Its part of the state hash, once that was needed.
    pub digest: OnceLock<u64>,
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
        Ok(Self { shape: shape.clone(), properties, inverses, digest: OnceLock::new() })
    }

    pub fn config(&self) -> BodyConfig<'_> {
        let parts = self.shape.facts().parts;
        BodyConfig::new(
            self.shape.raw(),
            [parts.layer, parts.collides_with],
            &self.properties,
            self.inverses,
        )
    }

    pub fn is_of(&self, shape: &Shape, properties: &Properties) -> bool {
        self.shape.is_same(shape) && *self.properties == *properties
    }
}

#[derive(Clone)]
pub(crate) struct Record {
    /// Bodies that are made alike share it, as do snapshots.
    pub build: Arc<Build>,
    pub user_data: u64,
    /// As of the last step, or of the body's creation.
    pub was_active: bool,
}

impl Record {
    /// With the very same build.
    pub fn is_same(&self, Self { build, user_data, was_active }: &Self) -> bool {
        Arc::ptr_eq(&self.build, build)
            && (self.user_data, self.was_active) == (*user_data, *was_active)
    }
}

#[derive(Clone)]
pub(crate) struct RagdollRecord {
    /// By bone. Some may have been removed since.
    pub bodies: Vec<BodyId>,
    pub joints: Vec<Option<JointId>>,
    pub mode: RagdollMode,
    pub blend_time: f32,
    /// How long until the bones have caught up with the animation.
    pub blend_left: f32,
}

/// What moves a ragdoll's bones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RagdollMode {
    /// Gravity and contacts alone.
    Limp,
    /// Those, and motors that pull towards a pose.
    Driven,
    /// An animation. The bones are kinematic bodies.
    Animated,
}

pub(crate) struct Ledger {
    pub simulation: Checked<SimulationSettings>,
    pub bodies: Arena<BodyId, Record>,
    /// Slots whose contacts no longer hold, because the body was added, changed or removed.
    pub disturbed: Disturbed,
    /// Bodies whose drive is not free.
    pub driven: SlotSet,
    /// By slot. Only those of `driven` count.
    drives: Vec<Drive>,
    pub touching: Touching,
    pub joints: Arena<JointId, Checked<JointDesc>>,
    /// The slot of a body and that of a joint on it.
    joints_by_body: BTreeSet<[u32; 2]>,
    /// These two are by the slot of the body.
    pub characters: BTreeMap<u32, CharacterRecord>,
    pub vehicles: BTreeMap<u32, (Arc<Checked<VehicleSettings>>, Checked<VehicleInput>)>,
    pub ragdolls: Arena<RagdollId, RagdollRecord>,
    pub soft_bodies: Arena<SoftBodyId, Checked<SoftBodyDesc>>,
    pub streamed: Streamed,
}

/// A snapshot's copy of the ledger, without what the attachments save themselves and with no spare room.
#[derive(Clone)]
pub(crate) struct SavedLedger {
    pub tag: u32,
    pub simulation: Checked<SimulationSettings>,
    pub bodies: SavedBodies,
    /// These three are in the order of their slots.
    pub disturbed: Vec<u32>,
    pub drives: Vec<(u32, Drive)>,
    pub touching: Vec<Pair>,
}

/// Keeps a tag from another process from going to a later world of this one.
pub(crate) fn claim_tag(tag: u32) {
    // A wild tag, which would make the counter wrap, is no real world's.
    if tag < 1 << 31 {
        NEXT_TAG.fetch_max(tag + 1, Ordering::Relaxed);
    }
}

impl Ledger {
    pub fn new(simulation: Checked<SimulationSettings>) -> Self {
        // The tag tells this world's ids from another's.
        let tag = NEXT_TAG.fetch_add(1, Ordering::Relaxed);
        Self {
            simulation,
            bodies: Arena::new(tag),
            disturbed: Disturbed::default(),
            driven: SlotSet::default(),
            drives: Vec::new(),
            touching: Touching::default(),
            joints: Arena::new(tag),
            joints_by_body: BTreeSet::new(),
            characters: BTreeMap::new(),
            vehicles: BTreeMap::new(),
            ragdolls: Arena::new(tag),
            soft_bodies: Arena::new(tag),
            streamed: Streamed::default(),
        }
    }

    pub fn save(&self, saved_bodies: SavedBodies) -> SavedLedger {
        // A new field must be saved here or by an attachment.
        let Self {
            simulation,
            bodies,
            disturbed,
            driven,
            drives,
            touching,
            joints: _,
            joints_by_body: _,
            characters: _,
            vehicles: _,
            ragdolls: _,
            soft_bodies: _,
            streamed: _,
        } = self;
        SavedLedger {
            tag: bodies.tag,
            simulation: *simulation,
            bodies: saved_bodies,
            disturbed: disturbed.to_sorted(),
            drives: driven.to_sorted().iter().map(|&slot| (slot, drives[slot as usize])).collect(),
            touching: touching.iter().map(|(_, pair)| pair.clone()).collect(),
        }
    }

    /// All but the bodies.
    pub fn restore(&mut self, saved: &SavedLedger) {
        let SavedLedger { tag: _, simulation, bodies: _, disturbed, drives, touching } = saved;
        self.simulation = *simulation;
        self.disturbed.clear();
        disturbed.iter().for_each(|&slot| self.disturbed.insert(slot));
        self.driven.clear();
        drives.iter().for_each(|&(slot, drive)| self.set_drive(slot, drive));
        self.touching.restore(touching);
    }

    pub fn add_body(&mut self, record: Record) -> BodyId {
        let id = self.bodies.insert(record);
        self.disturbed.insert(id.slot);
        id
    }

    pub fn remove_body(&mut self, slot: u32) {
        self.bodies.remove(slot);
        self.disturbed.insert(slot);
        self.driven.remove(slot);
    }

    pub fn drive(&self, slot: u32) -> Drive {
        if self.driven.contains(slot) { self.drives[slot as usize] } else { Drive::Free }
    }

    pub fn set_drive(&mut self, slot: u32, drive: Drive) {
        if drive == Drive::Free {
            return self.driven.remove(slot);
        }
        self.driven.insert(slot);
        self.drives.resize(self.drives.len().max(slot as usize + 1), Drive::Free);
        self.drives[slot as usize] = drive;
    }

    /// Call after a joint is added, or with `false` before it is removed.
    pub fn index_joint(&mut self, slot: u32, present: bool) {
        let joint = self.joints.record(slot);
        for body in joint.body_slots() {
            _ = if present {
                self.joints_by_body.insert([body, slot])
            } else {
                self.joints_by_body.remove(&[body, slot])
            };
        }
    }

    /// Call after the joints are restored.
    pub fn index_all_joints(&mut self) {
        let joints = &self.joints;
        let ends = |slot| joints.record(slot).body_slots().map(move |body| [body, slot]);
        self.joints_by_body = joints.slots().flat_map(ends).collect();
    }

    pub fn joints_on(&self, body: u32) -> impl Iterator<Item = u32> {
        self.joints_by_body.range([body, 0]..=[body, u32::MAX]).map(|&[_, joint]| joint)
    }
}

/// Bodies are what a ledger is mostly asked about.
impl Deref for Ledger {
    type Target = Arena<BodyId, Record>;

    fn deref(&self) -> &Self::Target {
        &self.bodies
    }
}
