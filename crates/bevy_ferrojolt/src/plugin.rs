//! Adds the plugins of all features.

use crate::body::RigidBody;
use crate::interpolation::TransformInterpolation;
use crate::physics::Physics;
use crate::schedule::TickSchedule;
use crate::task_pool::TaskPool;
use crate::{
    animated, casters, character, cloth, contacts, cooking, events, forces, interpolation, joint,
    ragdoll, reports, rollback, schedule, settings, sleep, step, streaming, sync, vehicle,
    writeback,
};
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use ferrojolt::{PhysicsWorld, WorldSettings};
use ferrojolt_streaming::StreamSettings;
use std::sync::Arc;

/// Simulates all entities that have a [`RigidBody`] or a [`Collider`](crate::Collider).
///
/// If the world cannot be made, as on a CPU without AVX2, it logs why and the app exits with an error.
#[derive(Debug)]
pub struct FerrojoltPlugin {
    schedule: InternedScheduleLabel,
    world_settings: WorldSettings,
    stream_settings: StreamSettings,
    interpolate_all: bool,
    use_task_pool: bool,
}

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
            use_task_pool: false,
        }
    }

    /// The world's sizes, threads and solver settings.
    #[must_use]
    pub fn world_settings(self, world_settings: WorldSettings) -> Self {
        Self { world_settings, ..self }
    }

    /// How far ahead a [streamed](crate::Streamed) level is loaded.
    #[must_use]
    pub fn stream_settings(self, stream_settings: StreamSettings) -> Self {
        Self { stream_settings, ..self }
    }

    /// Whether to give every body a [`TransformInterpolation`]. Default: `false`.
    #[must_use]
    pub fn interpolate_all(self, on: bool) -> Self {
        Self { interpolate_all: on, ..self }
    }

    /// Whether to step on Bevy's [`ComputeTaskPool`](bevy::tasks::ComputeTaskPool), and start no threads.
    /// That pool leaves some cores to Bevy's others, so a step may take longer. Default: `false`.
    #[must_use]
    pub fn use_task_pool(self, on: bool) -> Self {
        Self { use_task_pool: on, ..self }
    }
}

impl Plugin for FerrojoltPlugin {
    fn build(&self, app: &mut App) {
        let made = match self.use_task_pool {
            true => PhysicsWorld::with_scheduler(self.world_settings, Arc::new(TaskPool::get())),
            false => PhysicsWorld::new(self.world_settings),
        };
        let world = match made {
            Ok(world) => world,
            Err(cause) => return error!("physics cannot start: {cause}"),
        };
        let anonymous = app.world_mut().spawn(Name::new("Bodies without an entity")).id();
        app.insert_resource(Physics::new(world, anonymous, self.stream_settings))
            .insert_resource(TickSchedule(self.schedule))
            .add_plugins((
                schedule::plugin,
                settings::plugin,
                cooking::plugin,
                sync::plugin,
                rollback::plugin,
            ))
            .add_plugins((
                forces::plugin,
                step::plugin,
                writeback::plugin,
                sleep::plugin,
                reports::plugin,
            ))
            .add_plugins((
                events::plugin,
                contacts::plugin,
                casters::plugin,
                interpolation::plugin,
                animated::plugin,
            ))
            .add_plugins((character::plugin, vehicle::plugin, streaming::plugin, joint::plugin))
            .add_plugins((cloth::plugin, ragdoll::plugin));
        #[cfg(feature = "gltf")]
        app.add_plugins(crate::scene::plugin);
        if self.interpolate_all {
            app.register_required_components::<RigidBody, TransformInterpolation>();
        }
        add_assets(app);
    }

    fn finish(&self, app: &mut App) {
        if app.world().contains_resource::<Physics>() {
            // In case `AssetPlugin` was added after this one.
            add_assets(app);
        } else {
            // The game's systems would panic for want of the resource.
            app.main_mut().update_schedule = None;
            app.world_mut().write_message(AppExit::error());
        }
    }
}

fn add_assets(app: &mut App) {
    cooking::add_assets(app);
    streaming::add_assets(app);
}
