//! What `ferrojolt-streaming` keeps in a world, so that it is saved, restored and hashed with it.
//!
//! This is no part of the public interface.

use crate::attachments::Attachment;
use crate::check::{Check, Checked, Rule, Verdict};
use crate::error::{BodyError, InvalidValue};
use crate::id::BodyId;
use crate::limits::MAX_DRIFT;
use crate::math::RVec3;
use crate::snapshot::v1::{self, Output};
use crate::world::PhysicsWorld;
use crate::world::ledger::Build;
use crate::world::slot_tree::SlotTree;
use glam::DVec3;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const TIME: Rule<f64> = Rule::from(0.0, f64::MAX, "s");

/// Of a streamer as a whole.
#[derive(Clone, Copy, Debug)]
pub struct LevelNote {
    /// Simulated seconds.
    pub clock: f64,
    /// Where the world's origin is in the level.
    pub origin: [f64; 3],
}

/// Of a body that stands for an object.
#[derive(Clone, Copy, Debug)]
pub struct ObjectNote {
    /// The [number](Lease::number) of its streamer.
    pub level: u32,
    /// The object's slot there.
    pub object: u32,
    /// Tells it from other objects that have had that slot.
    pub digest: u32,
    /// Since when nothing has needed it.
    pub idle_since: Option<f64>,
}

impl Check for LevelNote {
    fn check(self) -> Verdict<Self> {
        TIME.check("clock", self.clock)?;
        Rule::from(-MAX_DRIFT, MAX_DRIFT, "m").check_each("origin", DVec3::from(self.origin))?;
        Ok(self)
    }
}

impl Check for ObjectNote {
    fn check(self) -> Verdict<Self> {
        TIME.check("idle_since", self.idle_since.unwrap_or(0.0)).map(|_| self)
    }
}

/// A streamer's place in a world. Those that come to a world in the same order get the same numbers.
#[derive(Debug)]
pub struct Lease {
    number: u32,
    /// Set by a restore.
    is_outdated: Arc<AtomicBool>,
}

impl Lease {
    /// The lowest that no other living lease of the world had.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Whether the notes may have changed since this was last asked.
    pub fn take_outdated(&self) -> bool {
        self.is_outdated.swap(false, Ordering::Relaxed)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Notes {
    /// By the number of the lease.
    pub levels: Vec<Option<Checked<LevelNote>>>,
    /// By the slot of the body.
    pub objects: SlotTree<Checked<ObjectNote>>,
}

#[derive(Default)]
pub(crate) struct Streamed {
    notes: Notes,
    leases: Vec<Arc<AtomicBool>>,
}

impl Streamed {
    pub fn lease(&mut self) -> Lease {
        let is_free = |lease: &Arc<AtomicBool>| Arc::strong_count(lease) == 1;
        let number = self.leases.iter().position(is_free).unwrap_or_else(|| {
            self.leases.push(Arc::new(true.into()));
            self.leases.len() - 1
        });
        let is_outdated = Arc::clone(&self.leases[number]);
        // What a restore has brought is for the newcomer, and what another streamer left behind is not.
        if !is_outdated.swap(true, Ordering::Relaxed) {
            self.notes.levels.get_mut(number).map(Option::take);
            self.notes.objects.clone().for_each(|slot, note| {
                if note.level == number as u32 {
                    self.notes.objects.remove(slot);
                }
            });
        }
        Lease { number: number as u32, is_outdated }
    }
}

/// A new lease, whose notes are those that the last restore brought, if any.
pub fn lease(world: &mut PhysicsWorld) -> Lease {
    world.ledger.streamed.lease()
}

/// Whether `lease` is of this world.
pub fn has_lease(world: &PhysicsWorld, lease: &Lease) -> bool {
    let own = world.ledger.streamed.leases.get(lease.number as usize);
    own.is_some_and(|own| Arc::ptr_eq(own, &lease.is_outdated))
}

/// What was last noted of the level, and of its bodies by slot.
pub fn notes(
    world: &PhysicsWorld,
    lease: &Lease,
) -> (Option<LevelNote>, Vec<(BodyId, ObjectNote)>) {
    let (Notes { levels, objects }, mut own) = (&world.ledger.streamed.notes, Vec::new());
    objects.for_each(|slot, note| {
        own.extend((note.level == lease.number).then(|| (world.ledger.id(slot), **note)));
    });
    (levels.get(lease.number as usize).and_then(|note| note.as_deref().copied()), own)
}

/// Replaces the note of a level.
pub fn note_level(
    world: &mut PhysicsWorld,
    lease: &Lease,
    note: LevelNote,
) -> Result<(), InvalidValue> {
    let (note, levels) = (note.checked()?, &mut world.ledger.streamed.notes.levels);
    levels.resize(levels.len().max(lease.number as usize + 1), None);
    levels[lease.number as usize] = Some(note);
    Ok(())
}

/// Replaces the note of a body, which goes when the body does.
pub fn note_object(
    world: &mut PhysicsWorld,
    body: BodyId,
    note: ObjectNote,
) -> Result<(), BodyError> {
    let slot = world.ledger.find(body)?;
    world.ledger.streamed.notes.objects.insert(slot, note.checked()?);
    Ok(())
}

impl Attachment for Streamed {
    type Saved = Notes;
    type Shift = ();

    fn after_step(_: &mut PhysicsWorld, _: f32) {}

    fn check_body(_: &PhysicsWorld, _: u32, _: &Build) -> Verdict {
        Ok(())
    }

    fn detach(world: &mut PhysicsWorld, slot: u32) {
        world.ledger.streamed.notes.objects.remove(slot);
    }

    fn plan_shift(_: &PhysicsWorld, _: RVec3) -> Verdict {
        Ok(())
    }

    /// The streamer that makes the shift notes its new origin.
    fn shift(_: &mut PhysicsWorld, (): ()) {}

    fn save(world: &PhysicsWorld) -> Notes {
        world.ledger.streamed.notes.clone()
    }

    fn release_bodies(_: &mut PhysicsWorld) {}

    fn restore(world: &mut PhysicsWorld, saved: &Notes) {
        let Self { notes, leases } = &mut world.ledger.streamed;
        notes.clone_from(saved);
        leases.iter().for_each(|is_outdated| is_outdated.store(true, Ordering::Relaxed));
    }

    fn hash(saved: &Notes, out: &mut Output) {
        v1::streamed::hash(saved, out);
    }
}
