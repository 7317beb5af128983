//! How vehicles keep in step with their bodies and their world.

use super::check_chassis;
use crate::attachments::Attachment;
use crate::check::{Checked, Verdict};
use crate::desc::vehicle::{VehicleInput, VehicleSettings};
use crate::ffi::RunningGear;
use crate::math::{RVec3, widen};
use crate::snapshot::v1::{self, Output};
use crate::world::PhysicsWorld;
use crate::world::ledger::Build;
use std::sync::Arc;

pub(crate) struct Vehicles;

#[derive(Clone)]
pub(crate) struct SavedVehicle {
    pub body: u32,
    pub settings: Arc<Checked<VehicleSettings>>,
    pub input: Checked<VehicleInput>,
    /// `None` starts from rest.
    pub state: Option<RunningGear>,
}

impl Attachment for Vehicles {
    /// By the slot of the body.
    type Saved = Vec<SavedVehicle>;
    type Shift = RVec3;

    fn after_step(world: &mut PhysicsWorld, _: f32) {
        world.restart_stalled_vehicles();
    }

    fn check_body(world: &PhysicsWorld, slot: u32, build: &Build) -> Verdict {
        world.ledger.vehicles.get(&slot).map_or(Ok(()), |_| check_chassis(&build.properties))
    }

    fn detach(world: &mut PhysicsWorld, slot: u32) {
        if world.ledger.vehicles.remove(&slot).is_some() {
            world.raw.remove_vehicle(slot);
        }
    }

    fn plan_shift(_: &PhysicsWorld, offset: RVec3) -> Verdict<RVec3> {
        Ok(offset)
    }

    fn shift(world: &mut PhysicsWorld, offset: RVec3) {
        for &slot in world.ledger.vehicles.keys() {
            if let Some(state) =
                world.raw.vehicle_state(slot).and_then(|state| state.shifted(widen(offset)))
            {
                world.raw.restore_vehicle(slot, &state);
            }
        }
    }

    fn save(world: &PhysicsWorld) -> Self::Saved {
        let saved = world.ledger.vehicles.iter().map(|(&body, (settings, input))| SavedVehicle {
            body,
            settings: Arc::clone(settings),
            input: *input,
            state: world.raw.vehicle_state(body),
        });
        saved.collect()
    }

    fn release_bodies(world: &mut PhysicsWorld) {
        world.ledger.vehicles.keys().for_each(|&slot| world.raw.remove_vehicle(slot));
    }

    fn restore(world: &mut PhysicsWorld, saved: &Self::Saved) {
        world.ledger.vehicles.clear();
        for SavedVehicle { body, settings, input, state } in saved {
            world.ledger.vehicles.insert(*body, (Arc::clone(settings), *input));
            world.build_vehicle(*body, state.as_ref());
        }
    }

    fn hash(saved: &Self::Saved, out: &mut Output) {
        v1::vehicles::write(saved, out);
    }
}
