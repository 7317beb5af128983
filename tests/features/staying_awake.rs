//! What is slow now, but driven or on its way to being fast, does not fall asleep.

use crate::joint_limits::{door, drive, motor_mounts, pass};
use crate::support::*;

fn plain(x: f32, y: f32, z: f32) -> BodySettings {
    BodySettings::new_dynamic().position(at(x, y, z))
}

#[test]
fn a_slow_motor_keeps_running() -> Outcome {
    for (name, joint, axis) in motor_mounts() {
        for (size, speed, rate) in [(1.0, 0.05, 60.0), (0.01, -0.01, 120.0), (5.0, 0.002, 30.0)] {
            let mut world = space();
            let body = door(&mut world, size);
            let id = world.create_joint(
                None,
                body,
                &drive(joint.clone(), axis, Motor::velocity, speed),
            )?;
            pass(&mut world, 5.0, rate);
            let share = world.joint(id)?.position_on(axis) / (5.0 * speed);
            assert!((share - 1.0).abs() < 0.01, "{name}, {size} m at {speed}: {share}");
        }
    }
    Ok(())
}

#[test]
fn a_slow_spring_arrives_and_then_sleeps() -> Outcome {
    for (name, joint, axis) in motor_mounts() {
        let mut world = space();
        let body = door(&mut world, 0.2);
        // Overdamped, it closes in by a factor of e in 3 s, and never makes 0.02 a second.
        let motor = |target| Motor::position(target, Spring::frequency(0.5, 4.7));
        let id = world.create_joint(None, body, &drive(joint, axis, motor, 0.05))?;
        pass(&mut world, 20.0, 30.0);
        near(world.joint(id)?.position_on(axis), 0.05, 1e-3);
        assert!(!awake(&world, body), "{name}");
    }
    Ok(())
}

#[test]
fn a_motor_that_is_stalled_sleeps() -> Outcome {
    let hinge = JointSettings::hinge(RVec3::ZERO, Vec3::Y).motor(Motor::velocity(1.0));
    let weak = Motor::velocity(1.0).max_force(10.0);
    for (joint, walled) in [
        (hinge.clone().limits(0.0..=0.5), false),
        (hinge.clone().motor(Motor::velocity(0.0)), false),
        (hinge, true),
        (JointSettings::slider(RVec3::ZERO, Vec3::Y).limits(0.0..=1.0).motor(weak), false),
    ] {
        let mut world = empty_world();
        let body = door(&mut world, 1.0);
        world.create_body(&block(0.1, 2.0, 0.1), &fixed(0.7, 0.0, -0.6).enabled(walled))?;
        world.create_joint(None, body, &joint)?;
        run(&mut world, 120);
        assert!(!awake(&world, body), "{joint:?}");
    }
    Ok(())
}

#[test]
fn a_slow_motor_stays_awake_until_it_has_shifted_a_heavy_load() -> Outcome {
    let (mut world, _) = floored();
    let ram = world.create_body(&cube(0.2), &plain(-0.7, 0.4, 0.0).mass(10.0))?;
    let load = world.create_body(&cube(0.5), &plain(0.0, 0.5, 0.0).mass(1000.0).friction(1.0))?;
    let piston = JointSettings::slider(at(-0.7, 0.4, 0.0), Vec3::X).motor(Motor::velocity(0.01));
    world.create_joint(None, ram, &piston)?;
    run(&mut world, 900);
    near(velocity(&world, load).x, 0.01, 2e-3);
    Ok(())
}

#[test]
fn what_a_slow_carrier_moves_stays_awake() -> Outcome {
    let slow = Vec3::X * 0.005;
    for (name, carrier, joined) in [
        ("belt", fixed(0.0, -0.5, 0.0).surface_velocity(slow), false),
        ("deck", kinematic(0.0, -0.5, 0.0).linear_velocity(slow), false),
        ("crane", kinematic(0.0, 5.0, 0.0).linear_velocity(slow), true),
        ("hook", fixed(0.0, -0.5, 0.0).contact_hook(true), false),
    ] {
        let mut world = empty_world();
        let carrier = world.create_body(&block(5.0, 0.5, 5.0), &carrier)?;
        let load = world.create_body(&cube(0.2), &plain(0.0, 0.2, 0.0))?;
        if joined {
            world.create_joint(
                carrier,
                load,
                &JointSettings::slider(at(0.0, 0.2, 0.0), Vec3::Z),
            )?;
        }
        for _ in 0..300 {
            world.step_with_hook(DT, |contact| contact.set_surface_velocity(slow).unwrap())?;
            assert!(awake(&world, load), "{name}");
        }
        near(place(&world, load).x.abs(), 0.025, 5e-4);
    }
    Ok(())
}

#[test]
fn what_is_just_past_its_balance_topples() -> Outcome {
    for (half, rate) in
        [(v(0.1, 5.0, 0.5), 60.0), (v(0.1, 1.0, 0.5), 240.0), (v(0.3, 3.0, 1.0), 30.0)]
    {
        for past in [-0.002, 0.0005, 0.002] {
            let (mut world, _) = floored();
            // On one sharp edge, with its centre all but above it.
            let tilt = Quat::from_rotation_z(-(half.x / half.y).atan() - past);
            let center = tilt * v(-half.x, half.y, 0.0);
            let shape = Shape::new_box_with_convex_radius(half, 0.0)?;
            let id = world.create_body(
                &shape,
                &plain(center.x, center.y, 0.0).rotation(tilt).friction(1.0),
            )?;
            pass(&mut world, 12.0, rate);
            let upright = (world.body(id)?.rotation() * Vec3::Y).y;
            assert!(upright < 0.1 || (past < 0.0 && upright > 0.9995), "{half}, {past}: {upright}");
        }
    }
    Ok(())
}

#[test]
fn a_ball_rolls_down_the_slightest_slope_and_falls_in_the_weakest_gravity() -> Outcome {
    for (radius, slope, rate) in [(0.5, 0.001, 60.0), (0.01, 0.0005, 120.0), (5.0, 0.002, 30.0)] {
        let mut world = PhysicsWorld::new(small().gravity(v(slope, -1.0, 0.0) * G))?;
        world.create_body(&block(20.0, 1.0, 20.0), &fixed(0.0, -1.0, 0.0))?;
        let id = world.create_body(&ball(radius), &dynamic(0.0, radius, 0.0))?;
        pass(&mut world, 5.0, rate);
        near(velocity(&world, id).x / (5.0 / 7.0 * slope * G * 5.0), 1.0, 0.05);
    }
    let mut world = PhysicsWorld::new(small().gravity(Vec3::NEG_Y * 1e-3))?;
    let id = world.create_body(&ball(0.5), &dynamic(0.0, 0.0, 0.0))?;
    run(&mut world, 300);
    near(velocity(&world, id).y, -5e-3, 1e-5);
    Ok(())
}

#[test]
fn what_is_tossed_slowly_comes_down_again() -> Outcome {
    let mut world = PhysicsWorld::new(small().gravity(Vec3::NEG_Y * 0.02))?;
    let id =
        world.create_body(&ball(0.5), &dynamic(0.0, 0.0, 0.0).linear_velocity(Vec3::Y * 0.02))?;
    run(&mut world, 300);
    near(velocity(&world, id).y, 0.02 - 5.0 * 0.02, 1e-4);
    Ok(())
}

#[test]
fn a_slow_current_carries_what_floats_in_it() -> Outcome {
    let mut world = empty_world();
    let id = world.create_body(
        &cube(0.5),
        &dynamic(0.0, 0.0, 0.0).density(500.0).linear_velocity(Vec3::X * 0.01),
    )?;
    for _ in 0..300 {
        world.body_mut(id)?.apply_buoyancy(DT, &Fluid::new(RVec3::ZERO).flow(Vec3::X * 0.01))?;
        run(&mut world, 1);
    }
    near(place(&world, id).x, 0.05, 1e-3);
    Ok(())
}

#[test]
fn stacks_and_piles_still_fall_asleep_at_once() -> Outcome {
    for (height, width) in [(1u8, 1u8), (3, 1), (10, 1), (15, 1), (8, 8)] {
        let (mut world, _) = floored();
        for (row, column) in (0..height).flat_map(|row| (0..width).map(move |column| (row, column)))
        {
            world
                .create_body(&cube(0.5), &plain(column.into(), 0.5 + 1.01 * f32::from(row), 0.0))?;
        }
        // Half a second is the wait. The rest is for the crates to drop their gaps, and one sway.
        run(&mut world, 150);
        assert!(world.body_ids().all(|id| !awake(&world, id)), "{height} by {width}");
    }
    Ok(())
}

#[test]
fn a_long_pendulum_swings_on_through_its_turning_points() -> Outcome {
    for (length, swing, rate) in [(10.0, 0.06, 60.0), (67.0, 0.2, 30.0), (2.0, 0.03, 120.0)] {
        let mut world = empty_world();
        let start = v(swing, -length, 0.0).normalize() * length;
        let id = world.create_body(&ball(0.2), &dynamic(start.x, start.y, 0.0))?;
        world.create_joint(None, id, &JointSettings::distance(RVec3::ZERO, to_rvec3(start)))?;
        for step in 0..(30.0 * rate) as usize {
            world.step(1.0 / rate)?;
            assert!(awake(&world, id), "{length} m, in step {step}");
        }
    }
    Ok(())
}

#[test]
fn a_small_body_that_spins_and_a_drift_just_above_the_speed_for_sleep_go_on() -> Outcome {
    let mut world = space();
    let bodies = [
        (0.005, dynamic(0.0, 0.0, 0.0).angular_velocity(Vec3::Y)),
        (0.005, dynamic(0.0, 2.0, 0.0).angular_velocity(Vec3::X * 0.5)),
        (0.5, dynamic(0.0, 4.0, 0.0).linear_velocity(Vec3::X * 0.033)),
    ];
    let ids = bodies.map(|(half, settings)| world.create_body(&cube(half), &settings).unwrap());
    run(&mut world, 180);
    assert_eq!(ids.map(|id| awake(&world, id)), [true; 3]);
    Ok(())
}

#[test]
fn what_rolls_slowly_on_a_level_floor_gains_no_speed() -> Outcome {
    let lying = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    for (floor, top) in [(block(9.0, 1.0, 9.0), 1.0), (flat_mesh(2, 4.0), 0.0)] {
        for shape in [ball(0.2), Shape::new_capsule(0.3, 0.2)?, Shape::new_cylinder(0.3, 0.2)?] {
            let mut world = empty_world();
            world.create_body(&floor, &fixed(0.0, -top, 0.0))?;
            let rolling = dynamic(1.0, 0.2, 2.0).rotation(lying).allow_sleeping(false);
            let rolling = rolling.linear_velocity(Vec3::X * 0.01).angular_velocity(Vec3::Z * -0.05);
            let id = world.create_body(&shape, &rolling)?;
            run(&mut world, 300);
            assert!(velocity(&world, id).x < 0.012, "{shape:?}: {}", velocity(&world, id));
        }
    }
    Ok(())
}

#[test]
fn a_person_who_goes_limp_collapses() -> Outcome {
    let mut failures = Vec::new();
    for (height, mass) in [(1.8, 75.0), (1.0, 15.0), (0.3, 0.5), (2.1, 150.0), (6.0, 3000.0)] {
        for (rate, heading) in [(30.0, 0.0), (60.0, 0.0), (60.0, 2.0), (240.0, 0.0)] {
            let (mut world, _) = floored();
            let pose = (RVec3::ZERO, Quat::from_rotation_y(heading));
            let id = world.create_ragdoll(&RagdollSettings::humanoid(height, mass)?, pose)?;
            let standing = crate::ragdolls::pose_of(&world, id);
            world.ragdoll_mut(id)?.animate(1.0 / rate, &standing)?;
            world.step(1.0 / rate)?;
            world.ragdoll_mut(id)?.go_limp()?;
            // Time scales with the root of the size.
            pass(&mut world, 2.5 * (height / 1.8).sqrt(), rate);
            let head = place(&world, world.ragdoll(id)?.bodies()[2]).y / height;
            if head > 0.35 {
                failures.push(format!("{height} m at {rate} Hz: the head is at {head}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    Ok(())
}
