//! Pairs of bodies that the caller keeps from colliding.

use crate::check::{Verdict, require};
use crate::error::BodyError;
use crate::id::BodyId;
use crate::limits::rules;
use crate::world::PhysicsWorld;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Each pair of slots, both ways round. Snapshots share it until it changes.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Ignored(Arc<BTreeSet<[u32; 2]>>);

impl Ignored {
    pub fn contains(&self, pair: [u32; 2]) -> bool {
        self.0.contains(&pair)
    }

    /// Each once, with the lower slot first.
    pub fn iter(&self) -> impl Iterator<Item = [u32; 2]> {
        self.0.iter().copied().filter(|[first, second]| first < second)
    }

    pub fn partners(&self, slot: u32) -> impl Iterator<Item = u32> {
        self.0.range([slot, 0]..=[slot, u32::MAX]).map(|&[_, other]| other)
    }

    pub fn set(&mut self, [first, second]: [u32; 2], ignored: bool) {
        let pairs = Arc::make_mut(&mut self.0);
        for pair in [[first, second], [second, first]] {
            _ = if ignored { pairs.insert(pair) } else { pairs.remove(&pair) };
        }
    }
}

pub(crate) fn check_ignored_count(count: usize) -> Verdict<usize> {
    rules::IGNORED_PAIRS.check("the number of ignored pairs", count)
}

impl PhysicsWorld {
    /// Keeps two bodies from colliding with or sensing each other, or with `false` lets them again. It
    /// holds for characters and wheels too, and ends when either body is removed.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// # let [hand, sword] = [(); 2].map(|()| world.create_body(&Shape::new_sphere(0.5).unwrap(), &BodySettings::new_dynamic()).unwrap());
    /// world.set_pair_ignored(hand, sword, true)?;
    /// assert!(!world.body(hand)?.can_collide_with(sword));
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn set_pair_ignored(
        &mut self,
        first: BodyId,
        second: BodyId,
        ignored: bool,
    ) -> Result<(), BodyError> {
        let slots = [self.ledger.find(first)?, self.ledger.find(second)?];
        require(first != second, "second", second, "another body than the first")?;
        if self.pairs.ignored.contains(slots) == ignored {
            return Ok(());
        }
        if ignored {
            check_ignored_count(self.pairs.ignored.0.len() / 2 + 1)?;
        }
        self.ignore(slots, ignored);
        // A disturbed body's contacts are all looked at again, so a floor is spared if it can be.
        let moves = |&slot: &u32| self.ledger.record(slot).build.properties.moves();
        let stirred = slots.into_iter().find(moves).unwrap_or(slots[0]);
        self.raw.wake_around(&[stirred]);
        slots.into_iter().for_each(|slot| self.raw.set_active(slot, true));
        self.ledger.disturbed.insert(stirred);
        Ok(())
    }

    /// The pairs of [`set_pair_ignored`](Self::set_pair_ignored), by [`BodyId::index`].
    pub fn ignored_pairs(&self) -> impl Iterator<Item = [BodyId; 2]> {
        self.pairs.ignored.iter().map(|pair| pair.map(|slot| self.ledger.id(slot)))
    }

    pub(super) fn ignore(&mut self, slots: [u32; 2], ignored: bool) {
        self.pairs.ignored.set(slots, ignored);
        self.raw.part_bodies(slots, ignored);
    }
}
