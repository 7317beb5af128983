//! How ragdolls keep in step with their world.
//!
//! One only names ordinary bodies and joints, by ids that may go stale. So little concerns it.

use crate::attachments::Attachment;
use crate::check::Verdict;
use crate::math::RVec3;
use crate::snapshot::v1::{self, Output};
use crate::world::PhysicsWorld;
use crate::world::arena::SavedArena;
use crate::world::ledger::{Build, RagdollRecord};

pub(crate) struct Ragdolls;

impl Attachment for Ragdolls {
    type Saved = SavedArena<RagdollRecord>;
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
        world.ledger.ragdolls.save(|_, ragdoll| ragdoll.clone())
    }

    fn release_bodies(_: &mut PhysicsWorld) {}

    fn restore(world: &mut PhysicsWorld, saved: &Self::Saved) {
        let ledger = &mut world.ledger;
        ledger.ragdolls.restore(ledger.bodies.tag, saved, RagdollRecord::clone);
    }

    fn hash(saved: &Self::Saved, out: &mut Output) {
        v1::ragdolls::write(saved, out);
    }
}
