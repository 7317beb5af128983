//! A world's ids, sizes and threads, and the uses that break Jolt when it is called directly.

use crate::support::*;
use fastrand::Rng;
use std::thread;

fn lattice(shape: &Shape, count: u32, side: u32) -> impl Iterator<Item = (&Shape, BodySettings)> {
    let cell =
        move |n: u32| [n % side, n / (side * side), n / side % side].map(|index| index as f32);
    (0..count).map(cell).map(move |[x, y, z]| (shape, dynamic(x, y, z)))
}

#[test]
fn an_old_id_is_an_error_however_often_its_slot_is_reused() -> Outcome {
    let (mut world, shape, mut old) = (empty_world(), ball(0.5), Vec::new());
    for _ in 0..600 {
        let id = world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
        assert_eq!((id.index(), BodyId::from_bits(id.to_bits())), (0, id));
        assert!(old.iter().all(|&old| world.body(old).err() == Some(BodyError::NotFound(old))));
        world.remove_body(id)?;
        old.push(id);
    }
    let live = world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
    let mut other = empty_world();
    other.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
    for stale in [old[0], old[255], BodyId::from_bits(u128::MAX)] {
        assert!(!other.contains_body(stale));
        refused(world.body_mut(stale), "must name a body that is in this world now");
        assert_eq!(world.remove_bodies(&[live, stale]), Err(BodyError::NotFound(stale)));
    }
    assert!(world.body_ids().eq([live]));
    Ok(())
}

#[test]
fn a_full_world_refuses_more_and_says_what_to_raise() -> Outcome {
    let (mut world, shape) = (PhysicsWorld::new(small().max_bodies(3))?, ball(0.4));
    let ids = world.create_bodies(lattice(&shape, 2, 2))?;
    let overfull = world.create_bodies(lattice(&shape, 2, 2));
    assert!(matches!(overfull, Err(BodyError::WorldFull { count: 4, max_bodies: 3, .. })));
    assert_eq!(world.body_count(), 2);
    world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
    refused(world.create_body(&shape, &fixed(0.0, 0.0, 0.0)), "raise max_bodies");
    world.remove_bodies(&ids)?;
    assert_eq!(world.create_bodies(lattice(&shape, 2, 2))?.len(), 2);
    Ok(())
}

#[test]
fn a_world_full_of_touching_boxes_drops_no_contact() -> Outcome {
    let settings = WorldSettings::default().max_bodies(10_240);
    let (mut world, shape) = (PhysicsWorld::new(settings)?, cube(0.51));
    world.create_bodies(lattice(&shape, 10_240, 22))?;
    refused(world.create_body(&shape, &fixed(0.0, 0.0, 0.0)), "raise max_bodies");
    run(&mut world, 2);
    Ok(())
}

#[test]
fn an_overflow_is_reported_with_the_setting_to_raise() -> Outcome {
    let shape = cube(0.51);
    for (settings, name) in [
        (small().max_contact_constraints(20), "max_contact_constraints"),
        (small().max_body_pairs(4).max_contact_constraints(4), "max_body_pairs"),
    ] {
        let mut world = PhysicsWorld::new(settings.temp_allocator_size(0).worker_threads(2))?;
        world.create_bodies(
            lattice(&shape, 343, 7).map(|(shape, start)| (shape, start.report_contacts(true))),
        )?;
        let report = world.step(DT)?;
        assert!(!report.is_complete() && report.to_string().contains(name), "{report}");
        for _ in 0..5 {
            world.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes())?)?;
            world.step(DT)?;
        }
        assert_all_finite(&world);
    }
    Ok(())
}

#[test]
fn an_overflow_is_reported_for_as_long_as_it_lasts() -> Outcome {
    let mut world = PhysicsWorld::new(small().max_contact_constraints(20).gravity(Vec3::ZERO))?;
    world.create_body(&block(100.0, 0.5, 2.0), &fixed(0.0, -0.5, 0.0))?;
    for place in 0..40u8 {
        world.create_body(&cube(0.5), &dynamic(2.0 * f32::from(place), 0.5, 0.0))?;
    }
    for _ in 0..5 {
        assert!(!world.step(DT)?.is_complete());
    }
    Ok(())
}

#[test]
fn adding_and_removing_thousands_of_bodies_without_a_step_keeps_queries_right() -> Outcome {
    let (rng, shape) = (&mut Rng::with_seed(20), ball(0.4));
    let mut world = PhysicsWorld::new(small().max_bodies(4000))?;
    for round in 0..60 {
        let motion = [MotionType::Static, MotionType::Dynamic][round % 2];
        let starts =
            lattice(&shape, 4000, 64).map(|(shape, start)| (shape, start.motion_type(motion)));
        let ids: Vec<BodyId> = match round % 5 {
            0 => world.create_bodies(starts)?,
            _ => starts
                .map(|(shape, start)| world.create_body(shape, &start))
                .collect::<Result<_, _>>()?,
        };
        if round % 7 == 0 {
            for &id in &ids {
                world.body_mut(id)?.set_motion_type(MotionType::Kinematic)?;
            }
        }
        for id in (0..50).map(|_| ids[rng.usize(..4000)]) {
            let hit = world.cast_ray(&ray(place(&world, id) + Vec3::Y, Vec3::NEG_Y), &ANY)?;
            assert_eq!(hit.map(|hit| hit.body), Some(id));
        }
        ids.into_iter().try_for_each(|id| world.remove_body(id))?;
        assert_eq!(world.bodies_near_sphere(RVec3::ZERO, 200.0, &ANY)?, []);
    }
    Ok(())
}

#[test]
fn a_tiny_step_between_normal_ones_leaves_a_stack_at_rest() -> Outcome {
    for tiny in [1e-6, 2e-6, 1e-5, 1e-3, 0.0] {
        let ((mut world, _), shape) = (floored(), cube(0.5));
        let level = |y: u8| (&shape, dynamic(0.0, 0.5 + f32::from(y), 0.0).allow_sleeping(false));
        let ids = world.create_bodies((0..5).map(level))?;
        run(&mut world, 120);
        let top = place(&world, ids[4]);
        world.step(tiny)?;
        for _ in 0..60 {
            run(&mut world, 1);
            // A step without cached impulses lets the stack sag at a few cm/s, then recover.
            near(place(&world, ids[4]), top, 0.01);
        }
    }
    Ok(())
}

#[test]
fn many_threads_and_collision_steps_fit_the_job_pool() -> Outcome {
    let simulation = SimulationSettings::default().collision_steps(limits::MAX_COLLISION_STEPS);
    let hashes = [0, limits::MAX_WORKER_THREADS].map(|threads| -> Outcome<u64> {
        let mut world = PhysicsWorld::new(small().worker_threads(threads).simulation(simulation))?;
        world.create_bodies(lattice(&cube(0.51), 400, 20))?;
        run(&mut world, 1);
        Ok(world.state_hash())
    });
    let [alone, crowded] = hashes;
    assert_eq!(alone?, crowded?);
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn worlds_made_run_and_dropped_on_many_threads_agree() {
    let shape = cube(0.5);
    let simulate = |threads: u32| {
        let mut world = PhysicsWorld::new(small().worker_threads(threads)).unwrap();
        world.create_body(&flat_mesh(4, 5.0), &fixed(0.0, -1.0, 0.0)).unwrap();
        world.create_bodies(lattice(&shape, 27, 3)).unwrap();
        run(&mut world, 30);
        world
    };
    let expected = simulate(0).state_hash();
    thread::scope(|scope| {
        let spawn = |number: u32| scope.spawn(move || [number % 3; 5].map(simulate));
        for handle in (0..8).map(spawn).collect::<Vec<_>>() {
            assert_eq!(handle.join().unwrap().map(|world| world.state_hash()), [expected; 5]);
        }
    });
}

#[test]
fn solver_settings_take_effect() -> Outcome {
    let rest = |simulation: SimulationSettings| -> Outcome<f32> {
        let (mut world, _) = floored();
        world.set_simulation(simulation.allow_sleeping(false))?;
        let id = world.create_body(&ball(0.5), &dynamic(0.0, 0.3, 0.0))?;
        run(&mut world, 60);
        Ok(place(&world, id).y)
    };
    let default = SimulationSettings::default();
    near(rest(default)?, 0.4999, 1e-5);
    near(rest(default.penetration_slop(0.02))?, 0.48, 1e-4);
    near(rest(default.position_iterations(0))?, 0.3, 1e-4);
    near(rest(default.baumgarte(0.0))?, 0.3, 1e-4);
    refused(rest(default.velocity_iterations(256)), "velocity_iterations is 256");
    Ok(())
}
