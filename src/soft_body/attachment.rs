//! How soft bodies keep in step with their world. They hang on no rigid body.

use crate::attachments::Attachment;
use crate::check::{Checked, Verdict};
use crate::desc::soft_body::SoftBodyDesc;
use crate::ffi::SoftBodyState;
use crate::math::{RVec3, widen};
use crate::snapshot::v1::{self, Output};
use crate::world::PhysicsWorld;
use crate::world::arena::{Entry, SavedArena};
use crate::world::ledger::Build;

pub(crate) struct SoftBodies;

#[derive(Clone)]
pub(crate) struct SavedSoftBody {
    pub desc: Checked<SoftBodyDesc>,
    pub state: SoftBodyState,
}

impl Attachment for SoftBodies {
    type Saved = SavedArena<SavedSoftBody>;
    /// Each one's slot, and its state as it will be.
    type Shift = Vec<(u32, SoftBodyState)>;

    fn after_step(_: &mut PhysicsWorld, _: f32) {}

    fn check_body(_: &PhysicsWorld, _: u32, _: &Build) -> Verdict {
        Ok(())
    }

    fn detach(_: &mut PhysicsWorld, _: u32) {}

    fn plan_shift(world: &PhysicsWorld, offset: RVec3) -> Verdict<Self::Shift> {
        let shift = |slot| {
            let mut state = world.raw.soft_body_state(slot);
            state.shift(widen(offset)).map(|()| (slot, state))
        };
        world.ledger.soft_bodies.slots().map(shift).collect()
    }

    fn shift(world: &mut PhysicsWorld, states: Self::Shift) {
        states.iter().for_each(|(slot, state)| world.raw.restore_soft_body(*slot, state));
    }

    fn save(world: &PhysicsWorld) -> Self::Saved {
        world.ledger.soft_bodies.save(|slot, desc| SavedSoftBody {
            desc: desc.clone(),
            state: world.raw.soft_body_state(slot),
        })
    }

    fn release_bodies(_: &mut PhysicsWorld) {}

    fn restore(world: &mut PhysicsWorld, saved: &Self::Saved) {
        let PhysicsWorld { raw, ledger, .. } = world;
        let now = &ledger.soft_bodies;
        // Building one is slow, so those that are still the same stay.
        let stays = |slot| {
            let both = now.get(slot).zip(saved.get(slot));
            both.is_some_and(|(now, then)| now.has_same_fabric(&then.value.desc))
        };
        now.slots().filter(|&slot| !stays(slot)).for_each(|slot| raw.remove_soft_body(slot));
        for Entry { slot, value: SavedSoftBody { desc, state }, .. } in &saved.entries {
            if stays(*slot) {
                raw.configure_soft_body(*slot, desc);
                raw.restore_soft_body(*slot, state);
            } else {
                raw.add_soft_body(*slot, desc, state);
            }
        }
        ledger.soft_bodies.restore(ledger.bodies.tag, saved, |body| body.desc.clone());
    }

    fn hash(saved: &Self::Saved, out: &mut Output) {
        v1::soft_bodies::write(saved, out);
    }
}
