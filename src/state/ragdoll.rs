//! The state of a ragdoll.

use super::BodyState;
use crate::check::{self, Check, Checked, Rule, Verdict};
use crate::desc::body::Properties;
use crate::desc::joint::{JointDesc, Motor};
use crate::error::BodyError;
use crate::ffi::JointState;
use crate::id::JointId;
use crate::ragdoll::{RagdollMut, RagdollView};
use crate::world::PhysicsWorld;
use crate::world::ledger::{RagdollMode, RagdollRecord};
use std::ops::Deref;

/// All that posing and stepping change in a ragdoll: its mode, the [state of each bone](BodyState), and
/// the motors and loads of its joints.
#[derive(Clone, Debug)]
pub struct RagdollState {
    pub(crate) mode: RagdollMode,
    pub(crate) blend_left: f32,
    /// These two are by bone.
    pub(crate) bones: Vec<Option<BodyState>>,
    pub(crate) joints: Vec<Option<JointPart>>,
}

/// What changes in a joint of a ragdoll.
#[derive(Clone, Debug)]
pub(crate) struct JointPart {
    pub enabled: bool,
    pub motors: [Option<Motor>; 6],
    /// Without any, it starts cold.
    pub solver: Vec<f32>,
}

impl RagdollState {
    /// What moves its bones.
    pub fn mode(&self) -> RagdollMode {
        self.mode
    }

    /// That of each bone, unless it was removed.
    pub fn bones(&self) -> &[Option<BodyState>] {
        &self.bones
    }
}

impl PhysicsWorld {
    fn joint_part(&self, id: JointId) -> Option<JointPart> {
        let options = &self.ledger.joints.record(self.ledger.joints.find(id).ok()?).options;
        Some(JointPart {
            enabled: options.enabled,
            motors: options.axes.map(|axis| axis.motor),
            solver: self.raw.joint_state(id.slot).map_or(Vec::new(), |state| state.values().into()),
        })
    }

    fn plan_joint(
        &self,
        slot: u32,
        part: &JointPart,
    ) -> Verdict<(Checked<JointDesc>, Option<JointState>)> {
        let mut joint = (**self.ledger.joints.record(slot)).clone();
        joint.options.enabled = part.enabled;
        joint.options.axes.iter_mut().zip(part.motors).for_each(|(axis, motor)| axis.motor = motor);
        let solver =
            (!part.solver.is_empty()).then(|| JointState::new(joint.options.kind, &part.solver));
        Ok((joint.checked()?, solver.transpose()?))
    }
}

impl<W: Deref<Target = PhysicsWorld>> RagdollView<W> {
    /// All that posing and stepping change in it.
    pub fn state(&self) -> RagdollState {
        let (&RagdollRecord { ref bodies, ref joints, mode, blend_time: _, blend_left }, world) =
            (self.record(), &*self.world);
        RagdollState {
            mode,
            blend_left,
            bones: bodies.iter().map(|&id| Some(world.body(id).ok()?.state())).collect(),
            joints: joints.iter().map(|&id| world.joint_part(id?)).collect(),
        }
    }
}

impl RagdollMut<'_> {
    /// Makes it go on from `state`, which may be of another world. A bone or joint that either has lost
    /// is passed over.
    ///
    /// # Errors
    /// Those of a [body's](crate::BodyView::set_state), and [`BodyError::InvalidValue`] for the state of
    /// another skeleton.
    pub fn set_state(&mut self, state: &RagdollState) -> Result<(), BodyError> {
        let (record, world) = (self.record(), &*self.world);
        check::length("bones", state.bones.len(), record.bodies.len(), "as the ragdoll has")?;
        Rule::from(0.0, record.blend_time, "s").check("the blend's time left", state.blend_left)?;
        let (mut bones, mut joints) = (Vec::new(), Vec::new());
        for (at, body) in self.living() {
            let Some(bone) = &state.bones[at] else { continue };
            let own = *world.ledger.record(body.slot).build.properties;
            let motion_type = self.motion_type_for(state.mode).unwrap_or(own.motion_type);
            let plan = world.plan_correction(body.slot, &Properties { motion_type, ..own }, bone);
            bones.push(plan.map_err(|cause| cause.within(format_args!("bones[{at}]")))?);
        }
        for (at, (id, part)) in record.joints.iter().zip(&state.joints).enumerate() {
            if let (Some(Ok(slot)), Some(part)) = (id.map(|id| world.ledger.joints.find(id)), part)
            {
                let plan = world.plan_joint(slot, part);
                joints.push((
                    slot,
                    plan.map_err(|cause| cause.within(format_args!("joints[{at}]")))?,
                ));
            }
        }

        self.switch_to(state.mode)?;
        self.world.ledger.ragdolls.record_mut(self.slot).blend_left = state.blend_left;
        joints.iter().for_each(|(slot, (joint, _))| self.world.replace_joint(*slot, joint.clone()));
        // After all are replaced, as a motor that lets go relaxes the joints around it.
        for (slot, (joint, solver)) in &joints {
            self.world.raw.set_joint(*slot, joint, solver.as_ref());
        }
        self.world.correct(&bones);
        Ok(())
    }
}
