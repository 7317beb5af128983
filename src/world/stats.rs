//! What a world holds, and where the time of its last step went.

use super::PhysicsWorld;
use std::time::Duration;

/// From [`PhysicsWorld::stats`]. Pairs, contacts, islands and sweeps are those of the last collision step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldStats {
    /// Rigid bodies, with those of characters, vehicles and ragdolls.
    pub bodies: usize,
    /// Those of them that are awake now.
    pub awake_bodies: usize,
    /// Pairs of bodies that may collide, whose bounds were near and of which one was awake. They
    /// count against [`max_body_pairs`](crate::WorldSettings::max_body_pairs).
    pub pairs: usize,
    /// Patches of contact that were solved. They count against
    /// [`max_contact_constraints`](crate::WorldSettings::max_contact_constraints).
    pub contacts: usize,
    /// Sets of awake bodies that touch or are joined. A body that is alone is one too.
    pub islands: usize,
    /// Bodies that moved so far for their size that they were followed along their way.
    /// [`Solver::Jolt`](crate::Solver::Jolt) does not count them.
    pub swept_bodies: usize,
    /// About how many bytes the bodies, joints, vehicles, contacts and the solver are using. Shapes
    /// are not counted, as worlds share them, nor are soft bodies.
    pub memory: usize,
    /// Of the last step that was longer than 0.
    pub times: StepTimes,
}

/// The time of a step by the clock. With [`Solver::Jolt`](crate::Solver::Jolt), whose phases
/// overlap, all but `total` are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepTimes {
    /// The phases below, and the events.
    pub total: Duration,
    /// Wheels look for the ground.
    pub vehicles: Duration,
    /// Forces, finding pairs, colliding them, and the hook.
    pub contacts: Duration,
    /// Sorting the bodies into islands.
    pub islands: Duration,
    /// Contacts and joints act, and the bodies move.
    pub solver: Duration,
    /// Fast bodies are followed along their way.
    pub sweeps: Duration,
    /// New bounds, and the test for sleep.
    pub sleep: Duration,
    /// Cloth and the other soft bodies.
    pub soft_bodies: Duration,
    /// The part of `total` in which more threads could have helped, other than with soft bodies.
    pub parallel: Duration,
}

impl PhysicsWorld {
    /// Counts and times, for a profiler or an overlay. They are no part of a snapshot.
    ///
    /// ```
    /// # use ferrojolt::prelude::*;
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// world.step(1.0 / 60.0)?;
    /// let stats = world.stats();
    /// println!("{} contacts in {:?}", stats.contacts, stats.times.total);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn stats(&self) -> WorldStats {
        let raw = self.raw.stats();
        let [vehicles, contacts, islands, solver, sweeps, sleep, soft_bodies] =
            raw.phase_seconds.map(Duration::from_secs_f64);
        let mut awake_bodies = 0;
        self.raw.active_bodies(|active| awake_bodies += active.len());
        WorldStats {
            bodies: self.body_count(),
            awake_bodies,
            pairs: raw.pairs as usize,
            contacts: raw.contacts as usize,
            islands: raw.islands as usize,
            swept_bodies: raw.swept as usize,
            memory: raw.bytes + self.body_count() * size_of::<super::ledger::Record>(),
            times: StepTimes {
                total: self.step_time,
                vehicles,
                contacts,
                islands,
                solver,
                sweeps,
                sleep,
                soft_bodies,
                parallel: Duration::from_secs_f64(raw.shared_seconds),
            },
        }
    }
}
