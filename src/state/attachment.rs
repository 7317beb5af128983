//! What a correction leaves for the next step: which disturbed bodies have good contacts again.

use crate::attachments::Attachment;
use crate::check::Verdict;
use crate::math::RVec3;
use crate::snapshot::v1::{self, Output};
use crate::world::PhysicsWorld;
use crate::world::ledger::Build;
use std::collections::BTreeSet;

pub(crate) struct Corrections;

/// A step, or a change to a body, ends that through the ledger's list of disturbed bodies.
impl Attachment for Corrections {
    type Saved = BTreeSet<u32>;
    type Shift = ();

    fn after_step(_: &mut PhysicsWorld, _: f32) {}

    fn check_body(_: &PhysicsWorld, _: u32, _: &Build) -> Verdict {
        Ok(())
    }

    fn detach(_: &mut PhysicsWorld, _: u32) {}

    fn plan_shift(_: &PhysicsWorld, _: RVec3) -> Verdict {
        Ok(())
    }

    fn shift(_: &mut PhysicsWorld, (): ()) {}

    fn save(world: &PhysicsWorld) -> Self::Saved {
        world.ledger.disturbed.refreshed.clone()
    }

    fn release_bodies(_: &mut PhysicsWorld) {}

    fn restore(world: &mut PhysicsWorld, saved: &Self::Saved) {
        world.ledger.disturbed.refreshed.clone_from(saved);
    }

    fn hash(saved: &Self::Saved, out: &mut Output) {
        v1::corrections::write(saved, out);
    }
}
