//! Joints and vehicles that sleep take no part in a step, and must still notice all that concerns them.

use crate::support::*;
use crate::vehicles::{car, chassis};
use fastrand::Rng;

fn add_car(world: &mut PhysicsWorld, x: f32, y: f32, z: f32) -> Outcome<BodyId> {
    Ok(world.create_vehicle(&chassis(v(0.9, 0.3, 2.0)), &dynamic(x, y, z).mass(1500.0), &car())?)
}

/// Cars that sleep in rows, each on a slab of its own. Their bodies are 0.5 m clear of it.
fn car_park(count: u8) -> Outcome<(PhysicsWorld, Vec<(BodyId, BodyId)>)> {
    let (mut world, mut bays) = (empty_world(), Vec::new());
    for number in 0..count {
        let [x, z] = [number % 5, number / 5].map(|place| f32::from(place) * 8.0);
        let slab = world.create_body(&block(2.0, 0.1, 3.0), &fixed(x, -0.1, z).friction(1.0))?;
        bays.push((add_car(&mut world, x, 0.8, z)?, slab));
    }
    run(&mut world, 180);
    assert!(bays.iter().all(|&(car, _)| !awake(&world, car)));
    Ok((world, bays))
}

#[test]
fn only_the_parked_car_whose_ground_changes_wakes() -> Outcome {
    type Upset = fn(&mut PhysicsWorld, BodyId, Vec3) -> Outcome;
    let upsets: [(&str, Upset); 7] = [
        ("removed", |world, slab, _| Ok(world.remove_body(slab)?)),
        ("taken away", |world, slab, _| {
            Ok(world.body_mut(slab)?.set_position(at(0.0, -99.0, 0.0))?)
        }),
        ("disabled", |world, slab, _| Ok(world.body_mut(slab)?.set_enabled(false)?)),
        ("thickened", |world, slab, _| {
            Ok(world.body_mut(slab)?.set_shape(&block(2.0, 0.15, 3.0))?)
        }),
        ("a brick under a wheel", |world, _, wheel| {
            world.create_body(&block(0.2, 0.05, 0.2), &fixed(wheel.x, 0.05, wheel.z))?;
            Ok(())
        }),
        ("a plank that slides under a wheel", |world, _, wheel| {
            let plank = BodySettings::new_kinematic().position(at(wheel.x + 1.5, 0.03, wheel.z));
            world.create_body(&block(0.2, 0.03, 0.2), &plank.linear_velocity(v(-5.0, 0.0, 0.0)))?;
            Ok(())
        }),
        ("a lift that starts", |world, slab, _| {
            world.body_mut(slab)?.set_motion_type(MotionType::Kinematic)?;
            Ok(world.body_mut(slab)?.set_linear_velocity(Vec3::NEG_Y)?)
        }),
    ];
    let (mut world, bays) = car_park(20)?;
    let parked = world.snapshot();
    for (number, (name, upset)) in upsets.into_iter().enumerate() {
        let (car, slab) = bays[number * 3];
        let wheel = place(&world, car) + v(0.8, 0.0, 1.4);
        upset(&mut world, slab, wheel)?;
        // The change is all that a new world knows of it.
        let mut copy = PhysicsWorld::new(world.settings())?;
        copy.restore(&world.snapshot())?;
        for world in [&mut world, &mut copy] {
            run(world, 25);
            let woken: Vec<_> =
                bays.iter().map(|bay| bay.0).filter(|&car| awake(world, car)).collect();
            assert_eq!(woken, [car], "{name}");
        }
        assert_eq!(world.state_hash(), copy.state_hash(), "{name}");
        world.restore(&parked)?;
    }
    Ok(())
}

#[test]
fn a_parked_car_is_found_where_a_shift_has_put_it() -> Outcome {
    let (mut world, bays) = car_park(3)?;
    run(&mut world, 1);
    world.shift_origin(at(-500.0, 0.0, 0.0))?;
    run(&mut world, 1);
    let wheel = place(&world, bays[1].0) + v(0.8, 0.0, 1.4);
    world.create_body(&block(0.2, 0.05, 0.2), &fixed(wheel.x, 0.05, wheel.z))?;
    run(&mut world, 1);
    assert_eq!(
        bays.iter().map(|bay| awake(&world, bay.0)).collect::<Vec<_>>(),
        [false, true, false]
    );
    Ok(())
}

#[test]
fn a_car_that_sleeps_is_not_simulated() -> Outcome {
    let (mut world, bays) = car_park(1)?;
    let car = bays[0].0;
    world.vehicle_mut(car)?.set_input(VehicleInput::default().throttle(1.0))?;
    run(&mut world, 20);
    world.body_mut(car)?.sleep();
    world.create_body(&ball(0.5), &dynamic(50.0, 0.0, 0.0))?;
    let before: Vec<_> = world.vehicle(car)?.wheels().collect();
    run(&mut world, 20);
    assert!(!awake(&world, car) && world.vehicle(car)?.wheels().eq(before));
    Ok(())
}

#[test]
fn a_car_put_to_sleep_on_a_moving_deck_replays_in_a_new_world() -> Outcome {
    for joint_first in [false, true] {
        let (mut world, _) = floored();
        let deck =
            world.create_body(&block(4.0, 0.2, 8.0), &dynamic(0.0, 0.2, 0.0).mass(9000.0))?;
        let car = add_car(&mut world, 0.0, 1.2, 0.0)?;
        let trailer =
            world.create_body(&block(0.8, 0.3, 1.0), &dynamic(0.0, 0.7, -3.6).mass(200.0))?;
        world.create_joint(car, trailer, &JointSettings::point(at(0.0, 0.9, -2.3)))?;
        if joint_first {
            world.vehicle_mut(car)?.set_settings(&self::car())?;
        }
        run(&mut world, 20);
        world.body_mut(car)?.sleep();
        assert!(world.body(deck)?.sleep_timer() > 0.0);

        let mut copy = PhysicsWorld::new(world.settings())?;
        copy.restore(&world.snapshot())?;
        let rested = world.body(deck)?.sleep_timer();
        for step in 1..=30 {
            run(&mut world, 1);
            run(&mut copy, 1);
            assert_eq!(world.state_hash(), copy.state_hash(), "step {step}");
            // The deck has not moved, so the car's waking is nothing to it.
            assert!(step > 1 || world.body(deck)?.sleep_timer() > rested);
        }
    }
    Ok(())
}

#[test]
fn a_sleeping_joint_holds_from_the_collision_step_after_it_is_hit() -> Outcome {
    let simulation = SimulationSettings::default().collision_steps(8).gravity(Vec3::ZERO);
    let mut world =
        PhysicsWorld::new(WorldSettings::default().max_bodies(9).simulation(simulation))?;
    let post = world.create_body(&ball(0.1), &fixed(0.0, 9.0, 0.0))?;
    let target = world.create_body(&ball(0.5), &dynamic(0.0, 0.0, 0.0))?;
    world.create_joint(post, target, &JointSettings::point(RVec3::ZERO))?;
    run(&mut world, 60);
    assert!(!awake(&world, target));
    world.create_body(&ball(0.5), &dynamic(-1.01, 0.0, 0.0).linear_velocity(v(20.0, 0.0, 0.0)))?;
    run(&mut world, 1);
    // Free for the whole step, it would go 17 cm, and for one collision step 2 cm.
    assert!(awake(&world, target) && place(&world, target).x < 0.025);
    near(velocity(&world, target), Vec3::ZERO, 1e-3);
    Ok(())
}

#[test]
fn joints_come_and_go_in_any_order() -> Outcome {
    let (mut world, mut rng) = (empty_world(), Rng::with_seed(1));
    // Each weight may hang from any of the hooks, as their first body or their second.
    let still = BodySettings::new_kinematic().collides_with(0);
    let hooks = world.create_bodies([(&ball(0.1), still); 3])?;
    let weights =
        world.create_bodies([(&ball(0.1), dynamic(0.0, 0.0, 0.0).collides_with(0)); 8])?;
    let mut joints: Vec<(JointId, BodyId)> = Vec::new();
    for _ in 0..300 {
        if rng.usize(..14) < joints.len() {
            world.remove_joint(joints.swap_remove(rng.usize(..joints.len())).0)?;
        } else {
            let (hook, weight) = (hooks[rng.usize(..3)], weights[rng.usize(..8)]);
            let (first, second) = if rng.bool() { (hook, weight) } else { (weight, hook) };
            joints.push((
                world.create_joint(first, second, &JointSettings::point(RVec3::ZERO))?,
                weight,
            ));
        }
        run(&mut world, 1);
        for &weight in &weights {
            let held = joints.iter().any(|joint| joint.1 == weight);
            near(velocity(&world, weight).y, if held { 0.0 } else { -G * DT }, 1e-3);
            world.body_mut(weight)?.set_position(RVec3::ZERO)?;
            world.body_mut(weight)?.set_linear_velocity(Vec3::ZERO)?;
        }
    }
    Ok(())
}
