//! The bodies of a snapshot. Those that are awake are copied each time. All others lie in a tree that
//! the world brings up to date from its journals, and that its snapshots share.

use super::PhysicsWorld;
use super::arena::{Entry, SavedArena};
use super::ledger::{Build, Record};
use super::slot_tree::SlotTree;
use super::vacancies::Vacancies;
use crate::ffi::{Motion, NewBody, Placed};
use std::borrow::Cow;
use std::sync::{Arc, PoisonError};

/// Motions are read in runs of this many, so that a level needs no second copy of itself.
const RUN: usize = 128;

#[derive(Clone)]
pub(crate) struct SavedBody {
    pub generation: u32,
    pub record: Record,
    pub motion: Motion,
}

impl SavedBody {
    /// Whether both have the very same build, and differ in nothing but their motion.
    pub fn shares_description(&self, other: &Self) -> bool {
        let plain = |Self { generation, record, motion: _ }: &Self| {
            let Record { build, user_data, was_active } = record;
            (*generation, Arc::as_ptr(build), *user_data, *was_active)
        };
        plain(self) == plain(other)
    }

    fn is_same(&self, other: &Self) -> bool {
        self.shares_description(other) && self.motion.is_same(&other.motion)
    }
}

/// A body that is not awake.
#[derive(Clone)]
pub(crate) enum Resting {
    /// A static one, as most of a level is, takes a quarter of the memory.
    Placed {
        build: Arc<Build>,
        user_data: u64,
        generation: u32,
        place: Placed,
    },
    Other(Arc<SavedBody>),
}

impl Resting {
    fn new(body: SavedBody) -> Self {
        match (body.motion.placed(), body) {
            (Some(place), SavedBody { generation, record, .. }) if !record.was_active => {
                Self::Placed { build: record.build, user_data: record.user_data, generation, place }
            }
            (_, body) => Self::Other(Arc::new(body)),
        }
    }

    pub fn body(&self) -> Cow<'_, SavedBody> {
        match *self {
            Self::Placed { ref build, user_data, generation, place } => Cow::Owned(SavedBody {
                generation,
                record: Record { build: Arc::clone(build), user_data, was_active: false },
                motion: place.into(),
            }),
            Self::Other(ref body) => Cow::Borrowed(body),
        }
    }

    fn build(&self) -> &Build {
        match self {
            Self::Placed { build, .. } => build,
            Self::Other(body) => &body.record.build,
        }
    }
}

/// Each slot below `slot_count` is in one of the three.
#[derive(Clone, Default)]
pub(crate) struct SavedBodies {
    /// By slot.
    pub awake: Vec<(u32, SavedBody)>,
    pub resting: SlotTree<Resting>,
    pub vacancies: Vacancies,
}

impl From<SavedArena<(Record, Motion)>> for SavedBodies {
    fn from(SavedArena { entries, vacancies }: SavedArena<(Record, Motion)>) -> Self {
        let changes = entries.into_iter().map(|Entry { slot, generation, value }| {
            (slot, Some(SavedBody { generation, record: value.0, motion: value.1 }))
        });
        Self::default().with(changes, vacancies)
    }
}

impl SavedBodies {
    pub fn len(&self) -> usize {
        self.awake.len() + self.resting.len()
    }

    pub fn slot_count(&self) -> usize {
        self.len() + self.vacancies.len()
    }

    fn awake_in(&self, slot: u32) -> Option<&SavedBody> {
        Some(&self.awake[self.awake.binary_search_by_key(&slot, |body| body.0).ok()?].1)
    }

    pub fn get(&self, slot: u32) -> Option<Cow<'_, SavedBody>> {
        let resting = self.resting.get(slot).map(Resting::body);
        resting.or_else(|| self.awake_in(slot).map(Cow::Borrowed))
    }

    pub fn build(&self, slot: u32) -> Option<&Build> {
        let resting = self.resting.get(slot).map(Resting::build);
        resting.or_else(|| Some(&self.awake_in(slot)?.record.build))
    }

    /// By slot.
    pub fn for_each(&self, mut visit: impl FnMut(u32, &SavedBody)) {
        let mut awake = self.awake.iter().peekable();
        self.resting.for_each(|slot, resting| {
            while let Some((earlier, body)) = awake.next_if(|body| body.0 < slot) {
                visit(*earlier, body);
            }
            visit(slot, &resting.body());
        });
        awake.for_each(|(slot, body)| visit(*slot, body));
    }

    /// Quicker than [`for_each`](Self::for_each), and those that are awake come last.
    pub fn for_each_build<'a>(&'a self, mut visit: impl FnMut(&'a Build)) {
        self.resting.for_each(|_, resting| visit(resting.build()));
        self.awake.iter().for_each(|(_, body)| visit(&body.record.build));
    }

    /// The slots in which the two may differ, ascending.
    pub fn unshared_slots(&self, other: &Self) -> Vec<u32> {
        other.slots_apart_from(&self.resting, self.awake.iter().map(|body| body.0).collect())
    }

    fn slots_apart_from(&self, resting: &SlotTree<Resting>, mut awake: Vec<u32>) -> Vec<u32> {
        awake.extend(self.awake.iter().map(|body| body.0));
        self.resting.compare(resting, |slot, both| {
            if !matches!(both, [Some(a), Some(b)] if a.body().is_same(&b.body())) {
                awake.push(slot);
            }
        });
        // It merges the three sorted runs.
        awake.sort();
        awake.dedup();
        awake
    }

    /// A copy in which some slots, ascending, hold another body or none.
    pub fn with(
        &self,
        changes: impl IntoIterator<Item = (u32, Option<SavedBody>)>,
        vacancies: Vacancies,
    ) -> Self {
        let (mut awake, mut resting) = (Vec::with_capacity(self.awake.len()), self.resting.clone());
        let mut old = self.awake.iter().peekable();
        for (slot, body) in changes {
            awake.extend(std::iter::from_fn(|| old.next_if(|body| body.0 < slot)).cloned());
            old.next_if(|body| body.0 == slot);
            match body {
                Some(body) if !body.motion.is_active() => resting.insert(slot, Resting::new(body)),
                body => {
                    resting.remove(slot);
                    awake.extend(body.map(|body| (slot, body)));
                }
            }
        }
        awake.extend(old.cloned());
        Self { awake, resting, vacancies }
    }
}

impl PhysicsWorld {
    fn read_bodies(&self, slots: &[u32], mut take: impl FnMut(u32, SavedBody)) {
        for run in slots.chunks(RUN) {
            for (&slot, motion) in run.iter().zip(self.raw.save_motions(run)) {
                let (generation, record) =
                    (self.ledger.id(slot).generation, self.ledger.record(slot));
                take(slot, SavedBody { generation, record: record.clone(), motion });
            }
        }
    }

    /// The bodies that are not awake, and the slots of the others, ascending.
    fn resting_and_awake(&self) -> (SlotTree<Resting>, Vec<u32>) {
        let mut resting = self.resting.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut changed, mut awake) = (Vec::new(), Vec::new());
        if self.ledger.journal.drain(&mut changed) & self.raw.journal.drain(&mut changed) {
            changed.sort_unstable();
            changed.dedup();
        } else {
            (*resting, changed) = (SlotTree::default(), self.ledger.slots().collect());
        }
        // Jolt wakes bodies unasked. It lists those that fall asleep, and the step notes them.
        self.raw.active_bodies(|slots| awake.extend(slots));
        awake.sort_unstable();
        awake.iter().for_each(|&slot| resting.remove(slot));
        let is_gone = |slot: &mut u32| self.ledger.get(*slot).is_none();
        changed.extract_if(.., is_gone).for_each(|slot| resting.remove(slot));
        changed.retain(|&slot| !self.raw.is_active(slot));
        self.read_bodies(&changed, |slot, body| {
            if resting.get(slot).is_none_or(|known| !known.body().is_same(&body)) {
                resting.insert(slot, Resting::new(body));
            }
        });
        if cfg!(feature = "asserts") {
            self.assert_up_to_date(&resting);
        }
        (resting.clone(), awake)
    }

    /// Looks at small worlds only, so that the cost still follows what changed.
    fn assert_up_to_date(&self, resting: &SlotTree<Resting>) {
        if self.ledger.len() <= RUN {
            self.read_bodies(&Vec::from_iter(self.ledger.slots()), |slot, body| {
                let known = resting.get(slot).is_some_and(|known| known.body().is_same(&body));
                assert!(known != body.motion.is_active(), "slot {slot} changed without a note");
            });
        }
    }

    pub(crate) fn save_bodies(&self) -> SavedBodies {
        let (resting, slots) = self.resting_and_awake();
        let mut awake = Vec::with_capacity(slots.len());
        self.read_bodies(&slots, |slot, body| awake.push((slot, body)));
        SavedBodies { awake, resting, vacancies: self.ledger.vacancies().clone() }
    }

    /// Lets go of the build of a body that is changing or gone, and so of its shape.
    #[inline]
    pub(crate) fn forget_resting(&mut self, slot: u32) {
        self.resting.get_mut().unwrap_or_else(PoisonError::into_inner).remove(slot);
    }

    /// Nothing may point at the bodies.
    pub(crate) fn restore_bodies(&mut self, tag: u32, saved: &SavedBodies) {
        let (resting, awake) = self.resting_and_awake();
        let mut next_awake = saved.awake.iter().peekable();
        let (mut slots, mut bodies, mut newer) = (Vec::new(), Vec::new(), Vec::new());
        for slot in saved.slots_apart_from(&resting, awake) {
            let body = next_awake.next_if(|body| body.0 == slot).map(|body| Cow::Borrowed(&body.1));
            match body.or_else(|| saved.resting.get(slot).map(Resting::body)) {
                Some(body) => {
                    slots.push(slot);
                    bodies.push(body);
                }
                None => newer.push(slot),
            }
        }
        self.raw.remove_bodies(&newer);
        for slot in newer {
            self.forget(slot);
            self.ledger.bodies.empty(slot);
        }
        self.ledger.bodies.restore_slots(tag, saved.slot_count(), &saved.vacancies);

        let mut missing = Vec::new();
        for (&slot, body) in slots.iter().zip(&bodies) {
            let SavedBody { generation, record: record @ Record { build, .. }, motion } = &**body;
            match self.ledger.get(slot) {
                None => missing.push(NewBody::awaiting(slot, build.config(), motion)),
                Some(now) if Arc::ptr_eq(&now.build, build) => {}
                Some(now) if now.build.is_of(&build.shape, &build.properties) => {}
                Some(_) => self.raw.configure_body(slot, build.config()),
            }
            if resting.get(slot).is_none_or(|now| !looks_alike(&now.body(), body)) {
                self.note_teleport(slot);
            }
            if record.was_active != motion.is_active() {
                self.toggled.insert(slot);
            }
            self.ledger.bodies.fill(slot, *generation, record.clone());
        }
        self.raw.add_bodies(&missing);
        self.raw.restore_motions(&slots, &Vec::from_iter(bodies.iter().map(|body| body.motion)));
        // The journals have these slots, in case that Jolt rounds what another precision stored.
        *self.resting.get_mut().unwrap_or_else(PoisonError::into_inner) = saved.resting.clone();
    }
}

/// Whether a game would show both alike. A snapshot from bytes has copies of all the shapes.
fn looks_alike(a: &SavedBody, b: &SavedBody) -> bool {
    let [first, second] = [a, b].map(|body| &body.record.build);
    let same_shape =
        || first.shape.is_same(&second.shape) || first.shape.digest() == second.shape.digest();
    a.generation == b.generation
        && a.motion.is_same(&b.motion)
        && first.properties == second.properties
        && same_shape()
}
