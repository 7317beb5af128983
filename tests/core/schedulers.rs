//! Worlds on the caller's threads.

use crate::support::*;
use ferrojolt::{Rayon, Scheduler, Task, ThreadPool};
use rayon::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

/// Does with each task what its closure does.
struct Custom<F>(F);

impl<F: Fn(Task) + Send + Sync> Scheduler for Custom<F> {
    fn threads(&self) -> usize {
        3
    }

    fn spawn(&self, task: Task) {
        self.0(task);
    }
}

fn piled(scheduler: Arc<dyn Scheduler>, solver: ferrojolt::Solver) -> Outcome<PhysicsWorld> {
    let settings =
        WorldSettings::default().simulation(SimulationSettings::default().solver(solver));
    let (mut world, brick) = (PhysicsWorld::with_scheduler(settings, scheduler)?, cube(0.5));
    world.create_body(&block(20.0, 0.5, 20.0), &fixed(0.0, -0.5, 0.0).contact_hook(true))?;
    world.create_bodies((0..300u16).map(|number| {
        let [x, y, z] = [number % 10, number / 100, number / 10 % 10].map(f32::from);
        (&brick, dynamic(x + 0.3 * y, 0.5 + 1.1 * y, z))
    }))?;
    Ok(world)
}

/// The state after some steps, and what a batch of rays then hits.
fn outcome(world: &mut PhysicsWorld) -> (u64, Vec<Option<f32>>) {
    run(world, 15);
    let rays = Vec::from_iter(
        (0..999u16).map(|x| ray(v(0.01 * f32::from(x), 9.0, 3.0), Vec3::NEG_Y * 10.0)),
    );
    let mut hits = Vec::new();
    world.cast_rays(&rays, &ANY, &mut hits).unwrap();
    (world.state_hash(), hits.into_iter().map(|hit| hit.map(|hit| hit.distance)).collect())
}

fn usual(scheduler: Arc<dyn Scheduler>) -> Outcome<PhysicsWorld> {
    piled(scheduler, SimulationSettings::default().solver)
}

fn alone() -> Outcome<(u64, Vec<Option<f32>>)> {
    Ok(outcome(&mut usual(Arc::new(ThreadPool::new(0)?))?))
}

#[test]
fn results_are_the_same_whatever_becomes_of_the_tasks() -> Outcome {
    let kept = Arc::new(Mutex::new(Vec::new()));
    let keeper = kept.clone();
    let schedulers: [(&str, Arc<dyn Scheduler>); 7] = [
        ("our pool", Arc::new(ThreadPool::new(3)?)),
        ("rayon's global pool", Arc::new(Rayon)),
        ("a pool of rayon", Arc::new(rayon::ThreadPoolBuilder::new().num_threads(4).build()?)),
        ("a thread each", Arc::new(Custom(|task: Task| drop(thread::spawn(|| task.run()))))),
        ("at once", Arc::new(Custom(Task::run))),
        ("dropped", Arc::new(Custom(drop))),
        ("kept", Arc::new(Custom(move |task| keeper.lock().unwrap().push(task)))),
    ];
    for solver in [SimulationSettings::default().solver, ferrojolt::Solver::Jolt] {
        let expected = outcome(&mut piled(Arc::new(ThreadPool::new(0)?), solver)?);
        for (name, scheduler) in &schedulers {
            assert!(
                outcome(&mut piled(scheduler.clone(), solver)?) == expected,
                "{name}, {solver:?}"
            );
        }
    }
    // Each world asked once for each thread, and is gone by now.
    let late = std::mem::take(&mut *kept.lock().unwrap());
    assert_eq!(late.len(), 6);
    late.into_iter().for_each(Task::run);
    Ok(())
}

#[test]
fn the_schedulers_threads_take_part_even_after_it_lost_tasks() -> Outcome {
    let lost = AtomicUsize::new(0);
    let mut world = usual(Arc::new(Custom(move |task: Task| {
        if lost.fetch_add(1, Ordering::Relaxed) >= 3 {
            thread::Builder::new().name("host".into()).spawn(|| task.run()).unwrap();
        }
    })))?;
    run(&mut world, 1);
    let helped = AtomicBool::new(false);
    world.step_with_hook(DT, |_| {
        helped.fetch_or(thread::current().name() == Some("host"), Ordering::Relaxed);
        // Or the caller might do all of the work.
        while !helped.load(Ordering::Relaxed) {
            thread::yield_now();
        }
    })?;
    assert!(helped.into_inner());
    Ok(())
}

#[test]
fn worlds_step_side_by_side_on_every_thread_of_their_scheduler() -> Outcome {
    let (pool, expected) =
        (Arc::new(rayon::ThreadPoolBuilder::new().num_threads(3).build()?), alone()?);
    let shared: [Arc<dyn Scheduler>; 2] = [pool.clone(), Arc::new(ThreadPool::new(2)?)];
    let mut worlds =
        (0..6).map(|number| usual(shared[number % 2].clone())).collect::<Outcome<Vec<_>>>()?;
    assert!(pool.install(|| worlds.par_iter_mut().all(|world| outcome(world) == expected)));
    Ok(())
}

#[test]
fn a_panic_of_the_scheduler_resumes_after_the_step() -> Outcome {
    let fails = AtomicBool::new(true);
    let scheduler = Custom(move |_| assert!(!fails.swap(false, Ordering::Relaxed), "no room"));
    let (mut world, mut other) = (usual(Arc::new(scheduler))?, usual(Arc::new(Custom(drop)))?);
    assert!(catch_unwind(AssertUnwindSafe(|| world.step(DT))).is_err());
    run(&mut other, 1);
    assert!(outcome(&mut world) == outcome(&mut other));
    Ok(())
}

#[test]
fn worker_threads_caps_what_a_world_takes_of_a_scheduler() -> Outcome {
    let threads = |settings| -> Outcome<u32> {
        let world = PhysicsWorld::with_scheduler(settings, Arc::new(Custom(drop)))?;
        Ok(world.settings().capacity().worker_threads)
    };
    let default = WorldSettings::default();
    assert_eq!(
        [
            threads(default)?,
            threads(default.worker_threads(1))?,
            threads(default.worker_threads(9))?
        ],
        [3, 1, 3]
    );
    refused(ThreadPool::new(32), "threads is 32");
    Ok(())
}
