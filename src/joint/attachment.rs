//! How joints keep in step with their bodies and their world.

use crate::attachments::Attachment;
use crate::check::{Check, Checked, Verdict};
use crate::desc::joint::{JointDesc, JointKind};
use crate::ffi::JointState;
use crate::math::RVec3;
use crate::snapshot::v1::{self, Output};
use crate::world::PhysicsWorld;
use crate::world::arena::SavedArena;
use crate::world::ledger::Build;

pub(crate) struct Joints;

#[derive(Clone)]
pub(crate) struct SavedJoint {
    pub desc: Checked<JointDesc>,
    /// `None` starts cold.
    pub state: Option<JointState>,
}

impl Attachment for Joints {
    type Saved = SavedArena<SavedJoint>;
    /// The joints that have a point in the world, by slot, as they will be.
    type Shift = Vec<(u32, Checked<JointDesc>)>;

    fn after_step(world: &mut PhysicsWorld, collision_step_time: f32) {
        world.review_solved_joints(collision_step_time);
    }

    fn check_body(_: &PhysicsWorld, _: u32, _: &Build) -> Verdict {
        Ok(())
    }

    fn detach(world: &mut PhysicsWorld, slot: u32) {
        while let Some(joint) = { world.ledger.joints_on(slot).next() } {
            world.stir_joint_if_enabled(joint, false);
            world.drop_joint(joint);
        }
    }

    fn plan_shift(world: &PhysicsWorld, offset: RVec3) -> Verdict<Self::Shift> {
        let joints =
            world.ledger.joints.slots().map(|slot| (slot, &**world.ledger.joints.record(slot)));
        let shift = |(slot, joint): (u32, &JointDesc)| {
            let mut joint = joint.clone();
            if joint.first.is_none() {
                joint.frames[0].position += offset;
            }
            if joint.options.kind == JointKind::Pulley {
                joint.pulleys = joint.pulleys.map(|pulley| pulley + offset);
            }
            Ok((slot, joint.checked()?))
        };
        joints
            .filter(|(_, joint)| joint.first.is_none() || joint.options.kind == JointKind::Pulley)
            .map(shift)
            .collect()
    }

    fn shift(world: &mut PhysicsWorld, joints: Self::Shift) {
        for (slot, joint) in joints {
            *world.ledger.joints.record_mut(slot) = joint;
            world.rebuild_joint(slot, true);
        }
    }

    fn save(world: &PhysicsWorld) -> Self::Saved {
        let joints = &world.ledger.joints;
        joints.save(|slot, desc| SavedJoint {
            desc: desc.clone(),
            state: world.raw.joint_state(slot),
        })
    }

    fn release_bodies(world: &mut PhysicsWorld) {
        world.ledger.joints.slots().for_each(|slot| world.raw.remove_joint(slot));
    }

    fn restore(world: &mut PhysicsWorld, saved: &Self::Saved) {
        let ledger = &mut world.ledger;
        ledger.joints.restore(ledger.bodies.tag, saved, |joint| joint.desc.clone());
        ledger.index_all_joints();
        for entry in &saved.entries {
            world.raw.set_joint(entry.slot, &entry.value.desc, entry.value.state.as_ref());
        }
    }

    fn hash(saved: &Self::Saved, out: &mut Output) {
        v1::joints::write(saved, out);
    }
}
