//! The part of a snapshot that Jolt holds for joints, vehicles and soft bodies.

use crate::ffi::{JointState, SoftBodyState, VehicleState};
use crate::stored::Put;
use crate::world::PhysicsWorld;
use crate::world::ledger::Ledger;

/// Each list is by ascending slot. `None` starts cold.
#[derive(Clone, Default)]
pub(super) struct Attached {
    pub joints: Vec<Option<JointState>>,
    pub vehicles: Vec<Option<VehicleState>>,
    pub soft_bodies: Vec<SoftBodyState>,
}

impl PhysicsWorld {
    pub(super) fn save_attached(&self) -> Attached {
        let Ledger { joints, vehicles, soft_bodies, .. } = &self.ledger;
        Attached {
            joints: joints.slots().map(|slot| self.raw.joint_state(slot)).collect(),
            vehicles: vehicles.keys().map(|&slot| self.raw.vehicle_state(slot)).collect(),
            soft_bodies: soft_bodies.slots().map(|slot| self.raw.soft_body_state(slot)).collect(),
        }
    }

    /// Before the bodies go back to `then`: takes out of Jolt all that points at them, and brings
    /// back the soft bodies, which do not.
    pub(super) fn clear_attached(&mut self, then: &Ledger, saved: &Attached) {
        let now = &self.ledger;
        now.joints.slots().for_each(|slot| self.raw.remove_joint(slot));
        now.vehicles.keys().for_each(|&slot| self.raw.remove_vehicle(slot));
        now.characters.keys().for_each(|&slot| self.raw.set_character_ground(slot, None));

        let reusable = |slot| {
            now.soft_bodies
                .get(slot)
                .zip(then.soft_bodies.get(slot))
                .is_some_and(|(a, b)| a.has_same_fabric(b))
        };
        now.soft_bodies
            .slots()
            .filter(|&slot| !reusable(slot))
            .for_each(|slot| self.raw.remove_soft_body(slot));
        for (slot, state) in then.soft_bodies.slots().zip(&saved.soft_bodies) {
            if reusable(slot) {
                self.raw.configure_soft_body(slot, then.soft_bodies.record(slot));
                self.raw.restore_soft_body(slot, state);
            } else {
                self.raw.add_soft_body(slot, then.soft_bodies.record(slot), state);
            }
        }
    }

    /// Once the bodies and the ledger are back.
    pub(super) fn rebuild_attached(&mut self, saved: &Attached) {
        for (slot, state) in self.ledger.joints.slots().zip(&saved.joints) {
            self.raw.set_joint(slot, self.ledger.joints.record(slot), state.as_ref());
        }
        for (&slot, character) in &self.ledger.characters {
            self.raw.set_character_ground(slot, character.ground.map(|ground| ground.body.slot));
        }
        let vehicles: Vec<u32> = self.ledger.vehicles.keys().copied().collect();
        vehicles
            .into_iter()
            .zip(&saved.vehicles)
            .for_each(|(slot, state)| self.build_vehicle(slot, state.as_ref()));
    }

    /// Adds nothing for a world of bodies alone.
    pub(super) fn write_attached_for_hash(&self, out: &mut Vec<u8>) {
        let ledger = &self.ledger;
        for slot in ledger.joints.slots() {
            let joint = ledger.joints.record(slot);
            out.put(slot).put(joint.first).put(joint.second).put(joint.options);
        }
        for (&slot, character) in &ledger.characters {
            out.put(slot)
                .put(*character.settings)
                .put(character.flight + 0.0)
                .put(character.ground.map(|ground| ground.body.slot));
        }
        for (&slot, (_, input)) in &ledger.vehicles {
            let drivetrain =
                self.raw.vehicle_state(slot).map(|state| *state.drivetrain()).unwrap_or_default();
            out.put(slot).put(**input).put(drivetrain.rpm).put(drivetrain.gear);
        }
        for slot in ledger.soft_bodies.slots() {
            self.raw
                .soft_body_state(slot)
                .write_for_hash(out.put(slot).put(ledger.soft_bodies.record(slot).settings));
        }
    }
}
