//! What a world tells of its size and its time.

use crate::support::*;
use ferrojolt::Solver;
use std::time::Duration;

/// Three stacks of two on a floor, a ball in the air, and a crate that sleeps.
fn stacks(solver: Solver) -> Outcome<PhysicsWorld> {
    let (mut world, _) = floored();
    world.set_simulation(world.simulation().solver(solver))?;
    for (x, y) in [0.0, 3.0, 6.0].into_iter().flat_map(|x| [(x, 0.5), (x, 1.5)]) {
        world.create_body(&cube(0.5), &dynamic(x, y, 0.0))?;
    }
    world.create_body(&ball(0.5), &dynamic(0.0, 30.0, 0.0))?;
    world.create_body(&cube(0.5), &dynamic(-9.0, 0.5, 0.0).asleep(true))?;
    Ok(world)
}

#[test]
fn the_counts_are_those_of_the_scene_with_both_solvers() -> Outcome {
    for solver in [Solver::Substepping, Solver::Jolt] {
        let mut world = stacks(solver)?;
        run(&mut world, 3);
        let stats = world.stats();
        let counts = [stats.bodies, stats.awake_bodies, stats.pairs, stats.contacts, stats.islands];
        assert_eq!(counts, [9, 7, 6, 6, 4], "{solver:?}");

        for x in 0..200u8 {
            world.create_body(&ball(0.1), &dynamic(0.2 * f32::from(x) - 20.0, 0.1, 9.0))?;
        }
        run(&mut world, 1);
        let each = (world.stats().memory - stats.memory) / 200;
        assert!((200..4000).contains(&each), "{solver:?}: {each} bytes for each body");
    }
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn the_phases_lie_within_the_step() -> Outcome {
    let mut world = stacks(Solver::Substepping)?;
    run(&mut world, 3);
    let times = world.stats().times;
    let phases = [times.vehicles, times.contacts, times.islands, times.solver, times.sweeps];
    let sum = phases.into_iter().chain([times.sleep, times.soft_bodies]).sum::<Duration>();
    assert!(!times.contacts.is_zero() && !times.solver.is_zero());
    assert!(sum <= times.total && times.parallel <= sum, "{times:?}");
    Ok(())
}

#[cfg(feature = "tracing")]
#[test]
fn each_phase_is_a_span_within_that_of_the_step() -> Outcome {
    use std::sync::{Arc, Mutex};
    use tracing::span::{Attributes, Id, Record};

    /// Writes a span's name when it is made, and a bracket when it is entered or left.
    struct Log(Arc<Mutex<String>>);
    impl tracing::Subscriber for Log {
        fn enabled(&self, _: &tracing::Metadata) -> bool {
            true
        }
        fn new_span(&self, span: &Attributes) -> Id {
            self.0.lock().unwrap().push_str(span.metadata().name());
            Id::from_u64(1)
        }
        fn record(&self, _: &Id, _: &Record) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn event(&self, _: &tracing::Event) {}
        fn enter(&self, _: &Id) {
            self.0.lock().unwrap().push('(');
        }
        fn exit(&self, _: &Id) {
            self.0.lock().unwrap().push(')');
        }
    }
    let (mut world, log) = (stacks(Solver::Substepping)?, Arc::default());
    // With only one subscriber, `tracing` lets the thread of any other test turn a span off for good.
    let _second = tracing::Dispatch::new(Log(Arc::default()));
    tracing::subscriber::with_default(Log(Arc::clone(&log)), || world.step(DT))?;
    let expected = "step(vehicles()contacts()islands()solver()sweeps()sleep()soft_bodies())";
    assert_eq!(*log.lock().unwrap(), expected);
    Ok(())
}
