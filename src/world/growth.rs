//! A world whose sizes are left open or come from a file, and which reserves them only as it fills.
//!
//! Jolt's sizes are fixed, so such a world grows by moving into a larger one. That is a restore, which
//! changes no result.

use super::PhysicsWorld;
use crate::desc::world::Capacity;

impl PhysicsWorld {
    /// Call before bodies are added.
    #[inline]
    pub(crate) fn reserve_for_more(&mut self, added: usize) {
        let (now, then) = (self.ledger.len(), self.ledger.len() + added);
        if then > now.next_power_of_two() {
            self.reserve(self.sizes.reservation(then, then, 0));
        }
    }

    /// Never shrinks.
    pub(crate) fn reserve(&mut self, wanted: Capacity) {
        let have = *self.raw.capacity();
        let capacity = Capacity {
            max_bodies: have.max_bodies.max(wanted.max_bodies),
            max_body_pairs: have.max_body_pairs.max(wanted.max_body_pairs),
            max_contact_constraints: have
                .max_contact_constraints
                .max(wanted.max_contact_constraints),
            ..have
        };
        if capacity == have {
            return;
        }
        let mut larger = Self::with_capacity(self.sizes, capacity, self.raw.scheduler())
            .expect("the sizes are within those that the world was made with");
        larger.restore_within_room(&self.snapshot()).expect("a larger world holds all of this one");
        larger.toggled.members().iter().for_each(|&slot| self.toggled.insert(slot));
        self.raw = larger.raw;
    }
}
