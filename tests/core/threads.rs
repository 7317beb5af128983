//! A world's threads, in processes that treat them roughly.
#![cfg(target_os = "linux")]

#[path = "../../src/ffi/signal_storm.rs"]
mod signal_storm;

use crate::support::*;
use std::cell::RefCell;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;
use std::{env, hint, thread};

/// Runs `test` in a process of its own, which a shell starts after `setup`.
fn apart(setup: &str, test: fn() -> Outcome) -> Outcome {
    const APART: &str = "FERROJOLT_TEST_APART";
    if env::var_os(APART).is_some() {
        let roomy = thread::Builder::new().stack_size(2 << 20);
        roomy.spawn(move || test().unwrap())?.join().unwrap();
        return Ok(());
    }
    let name = thread::current().name().unwrap().to_owned();
    let script = format!("{setup}; exec \"$0\" --exact {name}");
    let child = Command::new("sh")
        .args(["-c", &script])
        .arg(env::current_exe()?)
        .env(APART, "")
        .output()?;
    let passed = String::from_utf8_lossy(&child.stdout).contains("1 passed");
    assert!(child.status.success() && passed, "{child:?}");
    Ok(())
}

/// The state after 300 hulls have settled on a fine mesh. A worker calls `on_worker` once in each step.
fn hulls_on_a_mesh(workers: u32, on_worker: fn()) -> Outcome<u64> {
    let mut world =
        PhysicsWorld::new(WorldSettings::default().max_bodies(400).worker_threads(workers))?;
    world.create_body(&flat_mesh(60, 0.4), &fixed(0.0, 0.0, 0.0).contact_hook(true))?;
    let hull = Shape::new_convex_hull(&box_corners(Vec3::splat(0.3)))?;
    for number in 0..300u16 {
        let [x, y, z] = [number % 10, number / 100, number / 10 % 10].map(f32::from);
        let place = dynamic(x * 0.7 - 3.0, 0.31 + y * 0.65, z * 0.7 - 3.0);
        world.create_body(&hull, &place)?;
    }
    let caller = thread::current().id();
    for _ in 0..10 {
        let called = AtomicBool::new(workers == 0);
        world.step_with_hook(DT, |_| {
            if thread::current().id() != caller && !called.swap(true, Ordering::Relaxed) {
                on_worker();
            }
            // Or the caller might do all of the work.
            while !called.load(Ordering::Relaxed) {
                thread::yield_now();
            }
        })?;
    }
    let lowest = world.body_ids().skip(1).map(|id| place(&world, id).y).fold(f32::MAX, f32::min);
    near(lowest, 0.3, SLOP);
    Ok(world.state_hash())
}

#[test]
fn signals_change_nothing_in_a_step() -> Outcome {
    apart("true", || {
        let calm = hulls_on_a_mesh(0, || ())?;
        signal_storm::install_handler();
        // The caller then has to wait, through many signals.
        let dawdle = || thread::sleep(Duration::from_millis(100));
        let stepping = thread::spawn(move || hulls_on_a_mesh(3, dawdle).unwrap());
        while !stepping.is_finished() {
            signal_storm::signal_every_thread();
            thread::sleep(Duration::from_micros(100));
        }
        assert_eq!(stepping.join().unwrap(), calm);
        assert!(signal_storm::HANDLED.load(Ordering::Relaxed) > 0);
        Ok(())
    })
}

#[test]
fn workers_have_room_whatever_stack_the_system_gives_a_thread() -> Outcome {
    apart("ulimit -s 128; export RUST_MIN_STACK=131072", || {
        let take_stack = || _ = hint::black_box(&mut [1u8; 1 << 20]);
        assert_eq!(hulls_on_a_mesh(3, take_stack)?, hulls_on_a_mesh(0, || ())?);
        Ok(())
    })
}

#[test]
fn a_world_whose_threads_cannot_all_start_is_refused() -> Outcome {
    // Room for the stacks of a few workers, but not of all.
    apart("ulimit -v 200000; export MALLOC_ARENA_MAX=1", || {
        let sizes = WorldSettings::default().max_bodies(10);
        for _ in 0..3 {
            let world = PhysicsWorld::new(sizes.worker_threads(limits::MAX_WORKER_THREADS));
            assert!(matches!(world, Err(WorldError::ThreadsUnavailable)), "{world:?}");
        }
        assert!(PhysicsWorld::new(sizes.worker_threads(3))?.step(DT)?.is_complete());
        Ok(())
    })
}

struct LastWords(PhysicsWorld, Sender<(usize, bool)>);

impl Drop for LastWords {
    fn drop(&mut self) {
        // These take whatever small blocks the thread's other locals have just freed.
        let blocks: Vec<Vec<u8>> = (0..512).map(|size| vec![0xa5; 8 + size / 8]).collect();
        let mut poses = Vec::new();
        self.0.step(DT).unwrap();
        self.0.read_moved_poses(&mut poses);
        let intact = blocks.iter().flatten().all(|&byte| byte == 0xa5);
        self.1.send((poses.len(), intact)).unwrap();
    }
}

#[test]
fn a_world_works_while_its_threads_locals_are_dropped() -> Outcome {
    thread_local!(static KEPT: RefCell<Option<LastWords>> = const { RefCell::new(None) });
    let mut world = PhysicsWorld::new(WorldSettings::default().max_bodies(200).worker_threads(1))?;
    for x in 0..200u8 {
        world.create_body(&ball(0.4), &dynamic(x.into(), 0.0, 0.0))?;
    }
    let (sender, receiver) = channel();
    let thread = thread::spawn(move || {
        KEPT.set(Some(LastWords(world, sender)));
        KEPT.with_borrow(|kept| kept.as_ref().unwrap().0.read_moved_poses(&mut Vec::new()));
    });
    thread.join().unwrap();
    assert_eq!(receiver.recv()?, (200, true));
    Ok(())
}
