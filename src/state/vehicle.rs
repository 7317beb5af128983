//! The state of a vehicle.

use super::BodyState;
use crate::check::{self, Checked};
use crate::desc::vehicle::VehicleInput;
use crate::error::BodyError;
use crate::ffi::{RawDrivetrain, RawWheel, RunningGear};
use crate::vehicle::{VehicleMut, VehicleView};
use crate::world::PhysicsWorld;
use std::fmt;
use std::ops::Deref;

/// All that driving changes in a vehicle: the [state of its chassis](BodyState), its input, and its
/// engine, gearbox and wheels. Its shape and settings are no part of it.
#[derive(Clone)]
pub struct VehicleState {
    pub(crate) body: BodyState,
    pub(crate) input: Checked<VehicleInput>,
    pub(crate) drivetrain: RawDrivetrain,
    pub(crate) wheels: Vec<RawWheel>,
}

impl VehicleState {
    /// That of its chassis, which has its pose and velocities.
    pub fn body(&self) -> &BodyState {
        &self.body
    }

    /// What the driver did.
    pub fn input(&self) -> VehicleInput {
        *self.input
    }
}

impl fmt::Debug for VehicleState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VehicleState")
            .field("body", &self.body)
            .field("input", &self.input())
            .field("rpm", &self.drivetrain.rpm)
            .field("gear", &self.drivetrain.gear)
            .finish_non_exhaustive()
    }
}

impl<W: Deref<Target = PhysicsWorld>> VehicleView<W> {
    /// All that driving changes in it.
    pub fn state(&self) -> VehicleState {
        let running_gear = self.running_gear();
        VehicleState {
            body: self.world.body_state(self.slot),
            input: self.world.ledger.vehicles[&self.slot].1,
            drivetrain: *running_gear.drivetrain(),
            wheels: running_gear.wheels().into(),
        }
    }
}

impl VehicleMut<'_> {
    /// Makes it go on from `state`, which may be of another world.
    ///
    /// # Errors
    /// Those of a [body's](crate::BodyView::set_state), and [`BodyError::InvalidValue`] for a state with
    /// another number of wheels, or in a gear that it lacks.
    pub fn set_state(&mut self, state: &VehicleState) -> Result<(), BodyError> {
        let (VehicleState { body, input, drivetrain, wheels }, slot) = (state, self.slot);
        let settings = &self.world.ledger.vehicles[&slot].0;
        check::length("wheels", wheels.len(), settings.wheels.len(), "as the vehicle has")?;
        let running_gear = RunningGear::new(settings, *drivetrain, wheels)?;
        let correction = self.world.plan_own_correction(slot, body)?;

        self.world.ledger.vehicles.entry(slot).and_modify(|record| record.1 = *input);
        self.world.raw.drive_vehicle(slot, input);
        self.world.raw.restore_vehicle(slot, &running_gear);
        self.world.correct(&[correction]);
        Ok(())
    }
}
