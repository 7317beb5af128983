//! Limits and obstacles against motors and speed, on bodies that hang well off their joints.

use crate::support::*;
use JointAxis::{AngularX, AngularY, AngularZ, X, Y};

const RATES: [f32; 3] = [30.0, 60.0, 240.0];

pub fn pass(world: &mut PhysicsWorld, seconds: f32, rate: f32) {
    for _ in 0..(seconds * rate).round() as usize {
        assert!(world.step(1.0 / rate).unwrap().is_complete());
    }
}

pub fn six_dof_with_free(free: &[JointAxis]) -> JointSettings {
    let locked = [X, Y, JointAxis::Z, AngularX, AngularY, AngularZ];
    let locked = locked.into_iter().filter(|axis| !free.contains(axis));
    locked.fold(JointSettings::six_dof(RVec3::ZERO), |joint, axis| joint.limits_on(axis, 0.0..=0.0))
}

/// Each way in which a joint at the origin can have a motor. `drive` adds it.
pub fn motor_mounts() -> Vec<(&'static str, JointSettings, JointAxis)> {
    let shoulder = JointSettings::swing_twist(RVec3::ZERO, Vec3::X, 1.6, -1.6..=1.6);
    vec![
        ("hinge", JointSettings::hinge(RVec3::ZERO, Vec3::Y), AngularX),
        ("oblique hinge", JointSettings::hinge(RVec3::ZERO, v(0.6, 0.0, 0.8)), AngularX),
        ("slider", JointSettings::slider(RVec3::ZERO, Vec3::Y), X),
        ("twist", shoulder.clone(), AngularX),
        ("swing", shoulder, AngularY),
        ("six along Y", six_dof_with_free(&[Y]), Y),
        ("six about X", six_dof_with_free(&[AngularX]), AngularX),
        ("six about Z", six_dof_with_free(&[AngularZ]), AngularZ),
        ("universal", six_dof_with_free(&[AngularX, AngularY]), AngularY),
        ("ball", six_dof_with_free(&[AngularX, AngularY, AngularZ]), AngularZ),
    ]
}

/// Puts `motor` on `axis`, and the like of it with a target of zero on the other angles.
pub fn drive(
    joint: JointSettings,
    axis: JointAxis,
    motor: impl Fn(f32) -> Motor,
    target: f32,
) -> JointSettings {
    let has_angles = matches!(joint.kind(), JointKind::SwingTwist | JointKind::SixDof);
    let angles = [AngularX, AngularY, AngularZ].into_iter().filter(|_| has_angles);
    angles.fold(joint, |joint, axis| joint.motor_on(axis, motor(0.0))).motor_on(axis, motor(target))
}

/// A panel that is `size` wide, with an edge at the origin.
pub fn door(world: &mut PhysicsWorld, size: f32) -> BodyId {
    let settings = BodySettings::new_dynamic().position(at(0.5 * size, 0.0, 0.0));
    world.create_body(&block(0.5 * size, size, 0.03 * size), &settings).unwrap()
}

fn off_its_pin(joint: &ferrojolt::Joint, free: JointAxis) -> f32 {
    let offsets = [X, Y, JointAxis::Z].into_iter().filter(|&axis| axis != free);
    offsets.map(|axis| joint.position_on(axis).powi(2)).sum::<f32>().sqrt()
}

#[test]
fn a_motor_stops_at_the_limit_and_leaves_it_at_once() -> Outcome {
    let mut failures = Vec::new();
    for (name, joint, axis) in motor_mounts() {
        for (size, speed, rate) in [
            (1.0, 2.0, 60.0),
            (1.0, -20.0, 60.0),
            (0.02, -2.0, 30.0),
            (0.02, 40.0, 240.0),
            (10.0, 3.0, 30.0),
            (10.0, -1.0, 120.0),
        ] {
            let mut world = empty_world();
            let body = door(&mut world, size);
            let joint =
                drive(joint.clone().limits_on(axis, -1.6..=1.6), axis, Motor::velocity, speed);
            let id = world.create_joint(None, body, &joint)?;
            let (mut furthest, mut gap) = (0.0f32, 0.0f32);
            for _ in 0..((1.6 / speed.abs() + 0.3) * rate) as usize {
                world.step(1.0 / rate)?;
                furthest = furthest.max(world.joint(id)?.position_on(axis).abs());
                gap = gap.max(off_its_pin(&world.joint(id)?, axis) / size);
            }
            let stop = world.joint(id)?.position_on(axis);
            world.joint_mut(id)?.change(|joint| drive(joint, axis, Motor::velocity, -speed))?;
            pass(&mut world, 2.0 / rate, rate);
            let back = (stop - world.joint(id)?.position_on(axis)) * rate / (2.0 * speed);
            // Three motors on one ball are solved in turn, which leaves each a little off.
            let stops = furthest < 1.605 && (stop - 1.6f32.copysign(speed)).abs() < 2e-3;
            if !(stops && gap < 2e-3 && (back - 1.0).abs() < 0.05) {
                failures.push(format!("{name}, {size} m, {speed} at {rate} Hz: to {furthest}, at {stop}, {gap} off, back by {back}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    Ok(())
}

#[test]
fn a_position_motor_whose_target_is_past_the_limit_stops_there() -> Outcome {
    let mut failures = Vec::new();
    for (name, joint, axis) in motor_mounts() {
        for (rate, target) in RATES.into_iter().zip([3.0f32, -3.0, 2.0]) {
            let mut world = space();
            let body = door(&mut world, 1.0);
            // Without the limit, it would overshoot by half.
            let motor = |target| Motor::position(target, Spring::frequency(4.0, 0.2));
            let joint = drive(joint.clone().limits_on(axis, -1.6..=1.6), axis, motor, target);
            let id = world.create_joint(None, body, &joint)?;
            let mut furthest = 0.0f32;
            for _ in 0..rate as usize {
                world.step(1.0 / rate)?;
                furthest = furthest.max(world.joint(id)?.position_on(axis).abs());
            }
            let stop = world.joint(id)?.position_on(axis);
            if furthest > 1.605 || (stop - 1.6f32.copysign(target)).abs() > 5e-3 {
                failures.push(format!("{name} at {rate} Hz: to {furthest}, at {stop}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    Ok(())
}

#[test]
fn a_position_motor_goes_the_long_way_round_where_a_limit_bars_the_short() -> Outcome {
    let mut world = space();
    let body = door(&mut world, 1.0);
    let hinge = JointSettings::hinge(RVec3::ZERO, Vec3::Y).limits(-2.8..=2.8);
    let id = world.create_joint(None, body, &hinge)?;
    for target in [2.5, -2.5] {
        world.joint_mut(id)?.set_motor(Motor::position(target, Spring::frequency(2.0, 1.0)))?;
        run(&mut world, 90);
        near(world.joint(id)?.position(), target, 5e-3);
    }
    Ok(())
}

#[test]
fn a_spring_has_its_frequency_about_the_pin() -> Outcome {
    let mut world = space();
    let body = door(&mut world, 1.0);
    world.body_mut(body)?.set_velocities(Vec3::NEG_Z * 0.5, Vec3::Y)?;
    let motor = Motor::position(0.0, Spring::frequency(1.5, 0.0));
    let id =
        world.create_joint(None, body, &JointSettings::hinge(RVec3::ZERO, Vec3::Y).motor(motor))?;
    let angle = |world: &PhysicsWorld| world.joint(id).unwrap().position();
    near(crate::joints::period(&mut world, 1200, DT / 8.0, angle), 1.0 / 1.5, 1e-3);
    Ok(())
}

#[test]
fn a_fast_body_does_not_overshoot_a_limit() -> Outcome {
    let rope = JointSettings::distance(RVec3::ZERO, RVec3::ZERO).limits(0.0..=0.7);
    let track = JointPath::through(&[Vec3::ZERO, Vec3::Z * 0.3, Vec3::Z * 0.7], false);
    let wheel = at(0.5, 0.0, 0.0);
    let (swing, fling) = ((Vec3::NEG_Z * 10.0, Vec3::Y * 20.0), (Vec3::Z * 16.0, Vec3::ZERO));
    for (joint, (linear, angular)) in [
        (JointSettings::hinge(RVec3::ZERO, Vec3::Y).limits(-0.1..=0.7), swing),
        (JointSettings::cone(RVec3::ZERO, Vec3::X, 0.7), swing),
        (JointSettings::slider(RVec3::ZERO, Vec3::Z).limits(-0.1..=0.7), fling),
        (rope.local_anchors(Vec3::X * 0.5, Vec3::ZERO), fling),
        (
            JointSettings::pulley([RVec3::ZERO, wheel], [RVec3::ZERO, wheel]).limits(0.0..=0.7),
            fling,
        ),
        (JointSettings::path(track, at(0.5, 0.0, 0.0)), fling),
    ] {
        for rate in RATES {
            let mut world = space();
            let body = door(&mut world, 1.0);
            let id = world.create_joint(None, body, &joint)?;
            world.body_mut(body)?.set_velocities(linear, angular)?;
            let mut furthest = 0.0f32;
            for _ in 0..rate as usize / 4 {
                world.step(1.0 / rate)?;
                let turned = world.joint(id)?.position();
                furthest = furthest.max(if angular == Vec3::ZERO {
                    place(&world, body).z
                } else {
                    turned
                });
            }
            assert!((furthest - 0.7).abs() < 5e-3, "{:?} at {rate} Hz: {furthest}", joint.kind());
        }
    }
    Ok(())
}

#[test]
fn a_motor_against_a_wall_stays_on_its_pin_and_backs_off_at_once() -> Outcome {
    for (speed, rate) in [(2.0, 60.0), (0.3, 30.0), (6.0, 240.0)] {
        let mut world = empty_world();
        let body = door(&mut world, 1.0);
        world.body_mut(body)?.set_allow_sleeping(false)?;
        world.create_body(&block(0.1, 2.0, 0.1), &fixed(0.7, 0.0, -0.6))?;
        let hinge = JointSettings::hinge(RVec3::ZERO, Vec3::Y).motor(Motor::velocity(speed));
        let id = world.create_joint(None, body, &hinge)?;
        pass(&mut world, 6.0, rate);
        // The door's face, 3 cm from its middle, meets the post's nearest edge.
        let (stop, edge) = (world.joint(id)?.position(), v(0.8, 0.0, 0.5));
        near(stop, edge.z.atan2(edge.x) - (0.03 / edge.length()).asin(), 1.2 * SLOP);
        near(off_its_pin(&world.joint(id)?, AngularX), 0.0, 2e-3);
        world.joint_mut(id)?.set_motor(Motor::velocity(-speed))?;
        pass(&mut world, 0.1, rate);
        near(stop - world.joint(id)?.position(), 0.1 * speed, 0.01 * speed);
    }
    Ok(())
}

#[test]
fn a_limit_stops_a_motor_through_gears() -> Outcome {
    for ratio in [0.5, 3.0] {
        let mut world = space();
        let wheels = [0.0, 1.0].map(|x| crate::joints::bob(&mut world, Vec3::X * x));
        let driving = JointSettings::hinge(RVec3::ZERO, Vec3::Z).motor(Motor::velocity(2.0));
        let motor = world.create_joint(None, wheels[0], &driving)?;
        let driven = JointSettings::hinge(at(1.0, 0.0, 0.0), Vec3::Z).limits(-0.5..=0.5);
        let driven = world.create_joint(None, wheels[1], &driven)?;
        world.create_joint(wheels[0], wheels[1], &JointSettings::gear(Vec3::Z, Vec3::Z, ratio))?;
        run(&mut world, 240);
        near(world.joint(driven)?.position(), -0.5, 0.01);
        near(crate::joints::spin(&world, wheels[0]).z, 0.0, 0.1);
        world.joint_mut(motor)?.set_motor(Motor::velocity(-2.0))?;
        run(&mut world, 6);
        near(world.joint(driven)?.position(), -0.5 + 0.2 / ratio, 0.02);
    }
    Ok(())
}
