//! Adds the resources, and puts the systems in order.

use crate::prelude::*;
use crate::{
    character, collider, events, faults, interpolation, step, streaming, sync, vehicle, writeback,
};
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use ferrojolt::PhysicsWorld;
use ferrojolt_streaming::StreamSettings;

/// Simulates all entities that have a [`RigidBody`] or a [`Collider`].
///
/// If the world cannot be made, as on a CPU without AVX2, it logs why and the app exits with an error.
#[derive(Debug)]
pub struct FerrojoltPlugin {
    schedule: InternedScheduleLabel,
    world_settings: WorldSettings,
    stream_settings: StreamSettings,
    interpolate_all: bool,
}

/// The parts of a tick, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PhysicsSystems {
    /// Runs [`PhysicsSync`], also while physics is paused.
    Prepare,
    /// Applies forces and controls, steps the world, and moves characters.
    Step,
    /// Writes the results to components, and sends the events.
    Writeback,
}

/// The schedule that takes spawns, edits and despawns into the world.
///
/// It runs after `Startup` and before each step. To have a query see a change sooner, call
/// `commands.run_schedule(PhysicsSync)` after the commands that make it.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PhysicsSync;

impl Default for FerrojoltPlugin {
    /// Steps in `FixedPostUpdate`.
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl FerrojoltPlugin {
    /// Steps each time that `schedule` runs, by the delta of `Time`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
            world_settings: default(),
            stream_settings: default(),
            interpolate_all: false,
        }
    }

    /// The world's sizes, threads and solver settings.
    #[must_use]
    pub fn world_settings(self, world_settings: WorldSettings) -> Self {
        Self { world_settings, ..self }
    }

    /// How far ahead a [streamed](Streamed) level is loaded.
    #[must_use]
    pub fn stream_settings(self, stream_settings: StreamSettings) -> Self {
        Self { stream_settings, ..self }
    }

    /// Whether to give every body a [`TransformInterpolation`]. Default: `false`.
    #[must_use]
    pub fn interpolate_all(self, on: bool) -> Self {
        Self { interpolate_all: on, ..self }
    }

    fn add_systems(&self, app: &mut App) {
        use PhysicsSystems::{Prepare, Step, Writeback};
        let before_step = (step::push_bodies, vehicle::drive_vehicles, streaming::stream_level);
        let after_step = (streaming::hold_soft_bodies, character::move_characters);
        let step = (before_step.chain(), step::step_world, after_step.chain()).chain();
        let writeback = (
            writeback::write_motion,
            (writeback::write_sleep, writeback::write_reports, vehicle::write_vehicles),
            (events::send_events, faults::send_faults),
            step::end_step,
        );
        let sets = (Prepare, (Step, Writeback).chain().run_if(physics_runs));
        app.configure_sets(self.schedule, sets.chain().before(TransformSystems::Propagate))
            .add_systems(self.schedule, (interpolation::settle, sync).chain().in_set(Prepare))
            .add_systems(self.schedule, (step.in_set(Step), writeback.chain().in_set(Writeback)))
            .add_systems(PostStartup, sync);
    }
}

fn sync(world: &mut World) {
    world.run_schedule(PhysicsSync);
}

impl Plugin for FerrojoltPlugin {
    fn build(&self, app: &mut App) {
        let world = match PhysicsWorld::new(self.world_settings) {
            Ok(world) => world,
            Err(cause) => return error!("physics cannot start: {cause}"),
        };
        if !app.world().contains_resource::<Gravity>() {
            app.insert_resource(Gravity(world.gravity()));
        }
        let anonymous = app.world_mut().spawn(Name::new("Bodies without an entity")).id();
        app.insert_resource(Physics::new(world, anonymous, self.stream_settings))
            .init_resource::<PhysicsClock>()
            .init_resource::<streaming::Stranded>()
            .add_message::<PhysicsFault>()
            .edit_schedule(PhysicsSync, |schedule| {
                // Its systems are many, short and in one chain.
                schedule.set_executor(SingleThreadedExecutor::new());
            });
        if self.interpolate_all {
            app.register_required_components::<RigidBody, TransformInterpolation>();
        }
        self.add_systems(app);
        sync::install(app);
        events::install(app);
        interpolation::install(app);
        collider::install_assets(app);
        register_types(app);
    }

    fn finish(&self, app: &mut App) {
        if app.world().contains_resource::<Physics>() {
            // In case `AssetPlugin` was added after this one.
            collider::install_assets(app);
        } else {
            // The game's systems would panic for want of the resource.
            app.main_mut().update_schedule = None;
            app.world_mut().write_message(AppExit::error());
        }
    }
}

fn register_types(app: &mut App) {
    macro_rules! register {
        ($($kind:ty),*) => { $(app.register_type::<$kind>();)* };
    }
    register! {
        RigidBody, LinearVelocity, AngularVelocity, Mass, Density, Inertia, CenterOfMassOffset,
        Friction, Restitution, LinearDamping, AngularDamping, GravityScale, MaxLinearSpeed,
        MaxAngularSpeed, CollisionGroup, UserData, SleepTimer, Sensor, FreezeRotation,
        ContinuousCollision, RigidBodyDisabled, SleepingDisabled,
        ContactHookEnabled, Sleeping, CollisionLayers, LockedAxes, SurfaceVelocity, ExternalForce,
        ExternalImpulse, Buoyancy, Support, BodyBounds, Collider, ColliderDisabled,
        CollisionEventsEnabled, CollidingEntities, TransformInterpolation, Joint,
        CharacterController, CharacterInput, CharacterState, Vehicle, VehicleControls,
        VehicleState, Wheel, Streamed, StreamedPack, StreamingFocus, Gravity, PhysicsClock
    }
}
