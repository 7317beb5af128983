//! Keeps joints, characters, vehicles and soft bodies in step with the bodies and the world under them.

use crate::character::check_character_body;
use crate::check::{Check, Verdict};
use crate::desc::Point;
use crate::error::WorldError;
use crate::math::{Pose, RVec3, widen};
use crate::vehicle::check_chassis;
use crate::world::PhysicsWorld;
use crate::world::ledger::{Build, Drive};

impl PhysicsWorld {
    /// Whether a body may become `build` and stay the character or vehicle that it is.
    pub(crate) fn check_role(&self, slot: u32, build: &Build) -> Verdict {
        if self.ledger.characters.contains_key(&slot) {
            check_character_body(build)?;
        }
        if self.ledger.vehicles.contains_key(&slot) {
            check_chassis(&build.properties)
        } else {
            Ok(())
        }
    }

    /// Before a body is removed.
    pub(crate) fn detach(&mut self, slot: u32) {
        while let Some(joint) = { self.ledger.joints_on(slot).next() } {
            self.stir_joint(joint, false);
            self.drop_joint(joint);
        }
        self.set_ground(slot, None);
        self.ledger.characters.remove(&slot);
        if self.ledger.vehicles.remove(&slot).is_some() {
            self.raw.remove_vehicle(slot);
        }
    }

    /// After a body was moved, or given another shape or role. Jolt's joints hold their frames
    /// relative to the centre of mass, and must rest while a body is disabled.
    pub(crate) fn refit_joints(&mut self, slot: u32, rebuild: bool) {
        for joint in self.ledger.joints_on(slot).collect::<Vec<_>>() {
            if rebuild {
                self.rebuild_joint(joint, true);
            }
            self.stir_joint(joint, false);
        }
    }

    /// Makes `new_origin` the origin, by moving everything the other way. Nothing wakes.
    ///
    /// `f32` resolves a millimetre only within 8 km, so a large single-precision world calls this as
    /// the player travels. It takes time in proportion to the number of bodies.
    pub fn shift_origin(&mut self, new_origin: RVec3) -> Result<(), WorldError> {
        let (origin, offset) = (Point("new_origin", new_origin).checked()?, -new_origin);
        let joints = self.shifted_joints(offset)?;
        let mut soft_bodies: Vec<_> = self
            .ledger
            .soft_bodies
            .slots()
            .map(|slot| (slot, self.raw.soft_body_state(slot)))
            .collect();
        soft_bodies.iter_mut().try_for_each(|(_, state)| state.shift(widen(offset)))?;
        let slots: Vec<u32> = self.ledger.slots().collect();
        self.raw.shift_origin(&slots, origin)?;

        self.ledger.touching.shift(offset);
        for slot in slots {
            self.note_teleport(slot);
            if let Drive::Towards(target) = self.ledger.drive(slot) {
                let position = target.position + offset;
                self.ledger.set_drive(slot, Drive::Towards(Pose { position, ..target }));
            }
        }
        for (slot, joint) in joints {
            *self.ledger.joints.record_mut(slot) = joint;
            self.rebuild_joint(slot, true);
        }
        for ground in
            self.ledger.characters.values_mut().filter_map(|character| character.ground.as_mut())
        {
            ground.point += offset;
            ground.pose.position += offset;
        }
        for &slot in self.ledger.vehicles.keys() {
            if let Some(state) =
                self.raw.vehicle_state(slot).and_then(|state| state.shifted(widen(offset)))
            {
                self.raw.restore_vehicle(slot, &state);
            }
        }
        soft_bodies.iter().for_each(|(slot, state)| self.raw.restore_soft_body(*slot, state));
        Ok(())
    }
}
