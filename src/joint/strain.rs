//! Letting go of what a stalled motor has built up.
//!
//! Against an obstacle, a motor of the default strength pushes harder in every step, and all that
//! resists it starts the next step from as much. The solver would take as long to undo that.

use crate::body::BodyView;
use crate::desc::body::MotionType;
use crate::desc::joint::{JointAxis, JointDesc};
use crate::math::Vec3;
use crate::world::PhysicsWorld;
use std::collections::BTreeSet;

/// A motor that makes less than this share of its speed is stalled.
const STALLED: f32 = 0.25;

impl PhysicsWorld {
    /// Whether a motor of `old` is stalled, and that of `new` no longer pushes that way.
    pub(super) fn stops_straining(&self, old: &JointDesc, new: &JointDesc) -> bool {
        JointAxis::ALL.into_iter().any(|axis| {
            let [before, after] = [old, new].map(|joint| {
                let motor = joint.options.axes[axis as usize].motor;
                let motor = motor.filter(|motor| joint.options.enabled && motor.position.is_none());
                motor.and_then(|motor| motor.velocity).unwrap_or_default()
            });
            let velocity = |slot| match BodyView::new(self, slot) {
                body if axis.is_angular() => body.angular_velocity(),
                body => body.linear_velocity(),
            };
            let speed = || velocity(old.second).distance(old.first.map_or(Vec3::ZERO, velocity));
            before != 0.0 && before * after <= 0.0 && speed() < STALLED * before.abs()
        })
    }

    /// Has the joints and contacts of all that is joined to this joint start from no impulse.
    pub(super) fn relax_around(&mut self, joint: u32) {
        let (mut joints, mut pending) = (BTreeSet::from([joint]), vec![joint]);
        let mut bodies = BTreeSet::new();
        while let Some(joint) = pending.pop() {
            for slot in self.ledger.joints.record(joint).body_slots() {
                let moves = BodyView::new(&*self, slot).motion_type() == MotionType::Dynamic;
                if moves && bodies.insert(slot) {
                    let acts = |&joint: &u32| self.ledger.joints.record(joint).options.enabled;
                    let next = self.ledger.joints_on(slot).filter(acts);
                    pending.extend(next.filter(|&joint| joints.insert(joint)));
                }
            }
        }
        joints.into_iter().for_each(|joint| self.rebuild_joint(joint, false));
        for slot in bodies {
            self.raw.set_active(slot, true);
            self.ledger.disturbed.insert(slot);
        }
    }
}
