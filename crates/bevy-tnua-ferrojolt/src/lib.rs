#![doc = include_str!("../README.md")]
// Bevy's queries are long types by nature.
#![allow(clippy::type_complexity)]

mod motors;
mod sensors;
mod spatial_ext;

pub use sensors::TnuaFerrojoltSensorShape;
pub use spatial_ext::TnuaSpatialExtFerrojolt;

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use bevy_ferrojolt::{PhysicsSystems, physics_runs};
use bevy_tnua_physics_integration_layer::{TnuaPipelineSystems, TnuaSystems};

/// All of this crate.
pub mod prelude {
    pub use crate::{TnuaFerrojoltPlugin, TnuaFerrojoltSensorShape, TnuaSpatialExtFerrojolt};
}

/// Senses and moves Tnua's characters, and pauses Tnua with the physics.
#[derive(Debug)]
pub struct TnuaFerrojoltPlugin {
    schedule: InternedScheduleLabel,
}

impl TnuaFerrojoltPlugin {
    /// `schedule` must be that of Tnua's controller plugin, and run once before each physics step. It
    /// may be the one that physics steps in.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for TnuaFerrojoltPlugin {
    /// Runs in `FixedUpdate`, which suits the default `FerrojoltPlugin`.
    fn default() -> Self {
        Self::new(FixedUpdate)
    }
}

impl Plugin for TnuaFerrojoltPlugin {
    fn build(&self, app: &mut App) {
        use TnuaPipelineSystems::{Motors, Sensors};
        let sense = (sensors::track_bodies, (sensors::cast_sensors, sensors::sweep_radars)).chain();
        app.configure_sets(
            self.schedule,
            TnuaSystems.before(PhysicsSystems::Prepare).run_if(physics_runs),
        )
        .add_systems(self.schedule, sense.in_set(Sensors))
        .add_systems(self.schedule, motors::apply_motors.in_set(Motors));
    }
}
