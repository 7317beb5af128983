//! How big a world is, and how it simulates.

use super::settings::{Each, settings};
use crate::check::{Check, Verdict};
use crate::limits::rules;
use glam::Vec3;

/// The sizes of [`WorldSettings`](crate::WorldSettings), with every default worked out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Capacity {
    /// See [`WorldSettings::max_bodies`](crate::WorldSettings::max_bodies).
    pub max_bodies: u32,
    /// See [`WorldSettings::max_body_pairs`](crate::WorldSettings::max_body_pairs).
    pub max_body_pairs: u32,
    /// See [`WorldSettings::max_contact_constraints`](crate::WorldSettings::max_contact_constraints).
    pub max_contact_constraints: u32,
    /// See [`WorldSettings::temp_allocator_size`](crate::WorldSettings::temp_allocator_size).
    pub temp_allocator_size: u32,
    /// See [`WorldSettings::worker_threads`](crate::WorldSettings::worker_threads).
    pub worker_threads: u32,
}

impl Check for Capacity {
    fn check(self) -> Verdict<Self> {
        rules::BODIES.check("max_bodies", self.max_bodies)?;
        rules::BODY_PAIRS.check("max_body_pairs", self.max_body_pairs)?;
        rules::CONSTRAINTS.check("max_contact_constraints", self.max_contact_constraints)?;
        rules::TEMP_SIZE.check("temp_allocator_size", self.temp_allocator_size)?;
        rules::THREADS.check("worker_threads", self.worker_threads)?;
        Ok(self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DeltaTime(pub f32);

impl Check for DeltaTime {
    fn check(self) -> Verdict<Self> {
        rules::DELTA_TIME.check("delta_time", self.0).map(Self)
    }
}

/// What moves the bodies in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Solver {
    /// Ours. It splits a step into sub-steps where stacks and loads call for them, and solves eight
    /// contacts at a time.
    #[default]
    Substepping,
    /// Jolt's own, for comparison. It is slower and softer, and has no gyroscopic forces and no
    /// [rolling resistance](crate::BodySettings::rolling_resistance).
    Jolt,
}

settings! {
    /// How a world simulates: gravity, the solver and sleep. The defaults suit objects from
    /// 1 cm to 10 m, stepped 30 to 240 times a second.
    ///
    /// ```
    /// # use ferrojolt::prelude::*;
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// world.set_simulation(world.simulation().collision_steps(2).velocity_iterations(20))?;
    /// assert_eq!(world.simulation().collision_steps, 2);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    SimulationSettings;

    /// In m/s². Default: 9.81 along -Y.
    gravity: Vec3 = Vec3::new(0.0, -9.81, 0.0) => Each(rules::GRAVITY),
    /// Into how many equal parts a step is split, each with its own collision detection. Use one for
    /// every 1/60 s. Default: 1.
    collision_steps: u32 = 1 => rules::COLLISION_STEPS,
    /// Default: [`Solver::Substepping`].
    solver: Solver = Solver::Substepping,
    /// More make tall stacks and heavy loads firmer. Default: 10.
    velocity_iterations: u32 = 10 => rules::VELOCITY_ITERATIONS,
    /// More push overlapping bodies apart sooner. Default: 2.
    position_iterations: u32 = 2 => rules::POSITION_ITERATIONS,
    /// The share of a penetration that one position iteration corrects. Default: 0.2.
    baumgarte: f32 = 0.2 => rules::FRACTION,
    /// Bodies this close, in metres, get a contact before they touch. Too much makes them catch on
    /// edges. Default: 0.02.
    speculative_distance: f32 = 0.02 => rules::CONTACT_DISTANCE,
    /// How deep, in metres, bodies may sink into each other uncorrected. A thin body sinks less:
    /// a twentieth of its inner radius. Default: 0.0001.
    penetration_slop: f32 = 0.0001 => rules::CONTACT_DISTANCE,
    /// Impacts slower than this, in m/s, do not bounce. Default: 1.
    min_bounce_speed: f32 = 1.0 => rules::SPEED,
    /// How long a body must rest before it sleeps, in seconds. Default: 0.5.
    time_before_sleep: f32 = 0.5 => rules::SLEEP_TIME,
    /// A body rests while its points stay as near to one spot as this speed, in m/s, would take them in
    /// `time_before_sleep`. What is driven, gains speed or is about to swing back stays awake however
    /// slow it is. Default: 0.03.
    sleep_speed: f32 = 0.03 => rules::SPEED,
    /// Whether any body may fall asleep. Default: `true`.
    allow_sleeping: bool = true,
}

impl Check for SimulationSettings {
    fn check(self) -> Verdict<Self> {
        self.check_fields()
    }
}
