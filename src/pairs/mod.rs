//! What a world keeps for single pairs, beside the bodies that touch: which must not collide, and which
//! parts and soft bodies touch.

mod attachment;
mod ignored;
pub(crate) mod parts;
pub(crate) mod soft;

pub(crate) use attachment::SavedPairs;
pub(crate) use ignored::check_ignored_count;

use crate::world::PhysicsWorld;

#[derive(Default)]
pub(crate) struct Pairs {
    pub ignored: ignored::Ignored,
    pub parts: parts::PartTouches,
    pub soft: soft::SoftTouches,
}

impl PhysicsWorld {
    pub(crate) fn pairs_before_step(&mut self) {
        self.pairs.parts.before_step(&self.ledger, &self.raw);
        self.pairs.soft.before_step(&self.ledger, &self.raw);
    }

    pub(crate) fn pairs_after_step(&mut self, collision_step_time: f32) {
        let Self { pairs, ledger, raw, scratch, events, .. } = self;
        pairs.parts.after_step(ledger, &scratch.contacts, collision_step_time, events);
        pairs.soft.after_step(ledger, &scratch.contacts, raw.capacity().max_bodies, events);
    }
}
