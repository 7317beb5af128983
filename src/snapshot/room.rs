//! Whether a snapshot fits a world.

use super::Snapshot;
use crate::check::{Verdict, require};
use crate::desc::body::MotionType;
use crate::desc::world::Capacity;
use crate::ffi::ContactRoom;
use crate::world::WorldSettings;

impl Snapshot {
    pub(super) fn check_room(&self, world: &Capacity) -> Verdict {
        let (slots, have) = (self.ledger.bodies.slot_count(), world.max_contact_constraints);
        let rule = format_args!("at least {slots}, to hold the snapshot's bodies");
        require(slots <= world.max_bodies as usize, "max_bodies", world.max_bodies, rule)?;
        // Its own world may have been full to the last of its slack, or overflowing.
        let [_, own_pairs, own_constraints] = self.sizes.map(|size| size.get());
        if world.max_body_pairs >= own_pairs && have >= own_constraints {
            return Ok(());
        }
        let needed = self.contacts.constraints_needed(world.max_body_pairs);
        let needed = needed.max(self.constraints_beyond(have).unwrap_or(0));
        let rule = format_args!("at least {needed}, to hold the snapshot's contacts");
        require(needed <= u64::from(have), "max_contact_constraints", have, rule)
    }

    /// What a world with `sizes`, which has `reserved` so far, must reserve to take it.
    pub(super) fn reservation(&self, sizes: &WorldSettings, reserved: &Capacity) -> Capacity {
        let room = ContactRoom::of(reserved);
        // Only for contacts that do not fit, or each rollback would let a pile have more.
        let fits = self.contacts.fits(room.with_slack())
            && self.constraints_beyond(room.constraints).is_none();
        let contacts = if fits { 0 } else { self.contacts.pairs_needed() };
        sizes.reservation(self.ledger.bodies.slot_count(), self.body_count(), contacts)
    }

    /// How many of its contacts the next step goes on solving, if that is more than `room`.
    fn constraints_beyond(&self, room: u32) -> Option<u64> {
        if self.contacts.manifolds.len() <= room as usize {
            return None;
        }
        let (bodies, disturbed) = (&self.ledger.bodies, &self.ledger.disturbed);
        // For a body whose contacts still hold and push: whether they move it.
        let is_moved = |slot: u32| {
            let body = bodies.get(slot)?;
            let properties = &body.record.build.properties;
            let moved = properties.motion_type == MotionType::Dynamic && body.motion.is_active();
            (!properties.sensor && disturbed.binary_search(&slot).is_err()).then_some(moved)
        };
        let solved = self.contacts.pairs.iter().filter(|pair| {
            matches!(pair.bodies.map(is_moved), [Some(first), Some(second)] if first || second)
        });
        Some(solved.map(|pair| u64::from(pair.manifold_count)).sum())
            .filter(|&needed| needed > u64::from(room))
    }
}
