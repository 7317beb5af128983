//! The order of things in a tick.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

/// The shortest step that the world takes, in seconds.
const MIN_DELTA_TIME: f32 = 1e-6;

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

/// Runs first after a restore, for the entities that the plugin has spawned itself.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Revive;

/// Runs once after a restore, before anything else looks at the components.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AfterRestore;

/// The parts of [`PhysicsSync`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SyncStage {
    Begin,
    /// Writes the components that follow from others.
    Derive,
    /// Their parts get bodies in the same run, so that no snapshot has one without the other.
    Ragdolls,
    Watch,
    Apply,
    /// For what is known once all bodies have said what they wait for.
    Loading,
    Faults,
}

/// What one of the [`PhysicsSystems`] runs.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Chain(PhysicsSystems);

macro_rules! stages {
    ($($set:ident: $($stage:ident),*;)*) => {
        /// The parts of [`PhysicsSystems`]. Each holds one chain of systems, so no two are ambiguous.
        #[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Stage { $($($stage,)*)* }

        impl Stage {
            fn chain(self) -> Chain {
                match self { $($(Self::$stage)|* => Chain(PhysicsSystems::$set),)* }
            }
        }

        fn order_stages(app: &mut App) {
            $(app.configure_sets(Chain(PhysicsSystems::$set), ($(Stage::$stage,)*).chain());)*
        }
    };
}

stages! {
    Prepare: Settle, Sync, Prepared;
    Step: Animate, Push, Drive, Drape, Stream, World, Hold, Walk;
    Writeback: Stepped, Reports, Motion, Sleep, Wheels, Bones, Strain, Cast, Events, End, Measure;
}

/// The schedule in which the world steps.
#[derive(Resource, Clone, Copy)]
pub(crate) struct TickSchedule(pub InternedScheduleLabel);

pub(crate) trait AddStage {
    fn add_stage<M>(
        &mut self,
        stage: Stage,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self;
}

impl AddStage for App {
    fn add_stage<M>(
        &mut self,
        stage: Stage,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        self.add_systems(stage.chain(), systems.in_set(stage))
    }
}

pub(crate) fn plugin(app: &mut App) {
    use PhysicsSystems::{Prepare, Step, Writeback};
    use SyncStage::{Apply, Begin, Derive, Faults, Loading, Ragdolls, Watch};
    let TickSchedule(tick) = *app.world().resource();
    let sets = (Prepare, (Step, Writeback).chain().run_if(physics_runs));
    app.init_resource::<PhysicsClock>()
        .register_type::<PhysicsClock>()
        .configure_sets(tick, sets.chain().before(TransformSystems::Propagate))
        .configure_sets(
            PhysicsSync,
            (Begin, Derive, Ragdolls, Watch, Apply, Loading, Faults).chain(),
        );
    order_stages(app);
    let chains = [Prepare, Step, Writeback].map(|set| {
        let run = move |world: &mut World| world.run_schedule(Chain(set));
        app.add_systems(tick, run.in_set(set));
        Chain(set).intern()
    });
    for label in
        chains.into_iter().chain([PhysicsSync.intern(), Revive.intern(), AfterRestore.intern()])
    {
        // Their systems are many, short and in one chain, so handing each to a thread would only cost.
        app.edit_schedule(label, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        });
    }
}

/// Pauses physics while the rest of the game goes on. For slow motion, use `Time<Virtual>`.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Resource, Default, Debug, PartialEq)]
pub struct PhysicsClock {
    paused: bool,
    single_steps: u32,
}

impl PhysicsClock {
    /// Stops stepping. Spawns and edits still reach the world.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Steps in every tick again.
    pub fn unpause(&mut self) {
        *self = default();
    }

    /// Whether it is paused, single steps or not.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses, and lets one more step through.
    pub fn step_once(&mut self) {
        *self = Self { paused: true, single_steps: self.single_steps.saturating_add(1) };
    }

    pub(crate) fn count_step(&mut self) {
        self.single_steps = self.single_steps.saturating_sub(1);
    }
}

/// A run condition: whether the world steps in this tick.
pub fn physics_runs(clock: Res<PhysicsClock>, time: Res<Time>) -> bool {
    (!clock.paused || clock.single_steps > 0) && time.delta_secs() >= MIN_DELTA_TIME
}

pub(crate) fn delta_time(time: &Time) -> f32 {
    time.delta_secs().min(ferrojolt::limits::MAX_DELTA_TIME)
}
