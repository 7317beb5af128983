//! The bodies of a snapshot. Those that are awake are copied each time. All others lie in a tree that
//! the world brings up to date from its journals, and that its snapshots share.

use super::PhysicsWorld;
use super::arena::{Entry, SavedArena};
use super::ledger::{Build, Record};
use super::slot_tree::SlotTree;
use super::vacancies::Vacancies;
use crate::ffi::{Motion, NewBody, Placed};
use std::borrow::Cow;
use std::sync::{Arc, MutexGuard, PoisonError};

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
        self.generation == other.generation && self.record.is_same(&other.record)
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
        let mut slots = other.resting_apart_from(&self.resting);
        slots.extend(self.awake.iter().chain(&other.awake).map(|body| body.0));
        // It merges the three sorted runs.
        slots.sort();
        slots.dedup();
        slots
    }

    fn resting_apart_from(&self, resting: &SlotTree<Resting>) -> Vec<u32> {
        let mut slots = Vec::new();
        self.resting.compare(resting, |slot, both| {
            if !matches!(both, [Some(a), Some(b)] if a.body().is_same(&b.body())) {
                slots.push(slot);
            }
        });
        slots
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

/// The world's bodies as of its last snapshot or restore.
#[derive(Default)]
pub(crate) struct Mirror {
    resting: SlotTree<Resting>,
    /// Ascending. None of them is in the tree.
    awake: Vec<u32>,
}

/// Those of `slots` that are not among `others`. Both ascend.
fn without(slots: &[u32], others: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    let mut others = others.peekable();
    slots.iter().copied().filter(move |&slot| {
        while others.next_if(|&other| other < slot).is_some() {}
        others.peek() != Some(&slot)
    })
}

impl PhysicsWorld {
    fn read_bodies(&self, run: &[u32]) -> impl ExactSizeIterator<Item = (u32, SavedBody)> {
        run.iter().zip(self.raw.save_motions(run)).map(|(&slot, motion)| {
            let (generation, record) = (self.ledger.id(slot).generation, self.ledger.record(slot));
            (slot, SavedBody { generation, record: record.clone(), motion })
        })
    }

    /// Brought up to date.
    fn mirror(&self) -> MutexGuard<'_, Mirror> {
        let mut mirror = self.mirror.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut changed, mut awake) = (Vec::new(), Vec::new());
        if !(self.ledger.journal.drain(&mut changed) & self.raw.journal.drain(&mut changed)) {
            (*mirror, changed) = (Mirror::default(), self.ledger.slots().collect());
        }
        // Jolt wakes bodies unasked. It lists those that fall asleep, and the step notes them.
        self.raw.active_bodies(|slots| awake.extend(slots));
        awake.sort_unstable();
        let Mirror { resting, awake: awake_before } = &mut *mirror;
        without(&awake, awake_before.iter().copied()).for_each(|slot| resting.remove(slot));

        changed.sort();
        changed.dedup();
        let mut changed = Vec::from_iter(without(&changed, awake.iter().copied()));
        let is_gone = |slot: &mut u32| self.ledger.get(*slot).is_none();
        changed.extract_if(.., is_gone).for_each(|slot| resting.remove(slot));
        for (slot, body) in changed.chunks(RUN).flat_map(|run| self.read_bodies(run)) {
            if resting.get(slot).is_none_or(|known| !known.body().is_same(&body)) {
                resting.insert(slot, Resting::new(body));
            }
        }
        *awake_before = awake;
        if cfg!(feature = "asserts") {
            self.assert_up_to_date(resting);
        }
        mirror
    }

    /// Looks at small worlds only, so that the cost still follows what changed.
    fn assert_up_to_date(&self, resting: &SlotTree<Resting>) {
        if self.ledger.len() <= RUN {
            for (slot, body) in self.read_bodies(&Vec::from_iter(self.ledger.slots())) {
                let known = resting.get(slot).map(|known| known.body().is_same(&body));
                let expected = (!body.motion.is_active()).then_some(true);
                assert_eq!(known, expected, "slot {slot} changed without a note");
            }
        }
    }

    pub(crate) fn save_bodies(&self) -> SavedBodies {
        let mirror = self.mirror();
        let mut awake = Vec::with_capacity(mirror.awake.len());
        mirror.awake.chunks(RUN).for_each(|run| awake.extend(self.read_bodies(run)));
        SavedBodies {
            awake,
            resting: mirror.resting.clone(),
            vacancies: self.ledger.vacancies().clone(),
        }
    }

    /// Lets go of the build of a body that is changing or gone, and so of its shape.
    #[inline]
    pub(crate) fn forget_resting(&mut self, slot: u32) {
        self.mirror.get_mut().unwrap_or_else(PoisonError::into_inner).resting.remove(slot);
    }

    /// Nothing may point at the bodies.
    pub(crate) fn restore_bodies(&mut self, tag: u32, saved: &SavedBodies) {
        let now = std::mem::take(&mut *self.mirror());
        let awake_then = || saved.awake.iter().map(|body| body.0);
        let mut others = saved.resting_apart_from(&now.resting);
        others.extend(&now.awake);
        others.sort();
        others.dedup();
        let (mut resting, mut newer) = (Vec::new(), Vec::new());
        for slot in without(&others, awake_then()) {
            match saved.resting.get(slot) {
                Some(body) => resting.push((slot, body.body().into_owned())),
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
        for &(slot, ref body) in saved.awake.iter().chain(&resting) {
            let SavedBody { generation, record: record @ Record { build, .. }, motion } = body;
            let own = self.ledger.get(slot);
            let stays = own.is_some_and(|own| {
                own.is_same(record) && self.ledger.id(slot).generation == *generation
            });
            match own {
                None => missing.push(NewBody::awaiting(slot, build.config(), motion)),
                Some(own) if stays || own.build.is_of(&build.shape, &build.properties) => {}
                Some(_) => self.raw.configure_body(slot, build.config()),
            }
            if !stays {
                self.ledger.bodies.fill(slot, *generation, record.clone());
            }
            if motion.is_active()
                || now.resting.get(slot).is_none_or(|now| !looks_alike(&now.body(), body))
            {
                self.note_teleport(slot);
            }
            if record.was_active != motion.is_active() {
                self.toggled.insert(slot);
            }
        }
        self.raw.add_bodies(&missing);
        // Even without bodies, as the shim then lists its parked vehicles anew.
        for run in saved.awake.chunks(RUN).chain(resting.chunks(RUN)).chain([&[][..]]) {
            let slots = Vec::from_iter(run.iter().map(|body| body.0));
            self.raw.restore_motions(&slots, &Vec::from_iter(run.iter().map(|body| body.1.motion)));
        }
        // The journal has the restored slots, in case that Jolt rounds what another precision stored.
        let mirror = Mirror { resting: saved.resting.clone(), awake: awake_then().collect() };
        *self.mirror.get_mut().unwrap_or_else(PoisonError::into_inner) = mirror;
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
