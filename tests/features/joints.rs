//! What each kind of joint allows, and a joint's life.

use crate::support::*;
use std::f32::consts::{FRAC_PI_2, TAU};

/// A restless ball of 1 kg.
pub fn bob(world: &mut PhysicsWorld, position: Vec3) -> BodyId {
    let settings = dynamic(position.x, position.y, position.z).mass(1.0).allow_sleeping(false);
    world.create_body(&ball(0.1), &settings).unwrap()
}

/// The mean time between two upward crossings of zero.
pub fn period(
    world: &mut PhysicsWorld,
    steps: usize,
    dt: f32,
    value: impl Fn(&PhysicsWorld) -> f32,
) -> f32 {
    let (mut crossings, mut before) = (Vec::new(), value(world));
    for step in 0..steps {
        world.step(dt).unwrap();
        let now = value(world);
        if before < 0.0 && now >= 0.0 {
            crossings.push((step as f32 - now / (now - before)) * dt);
        }
        before = now;
    }
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f32
}

pub fn spin(world: &PhysicsWorld, id: BodyId) -> Vec3 {
    world.body(id).unwrap().angular_velocity()
}

#[test]
fn a_pendulum_has_the_period_of_its_length() -> Outcome {
    let (length, start) = (2.0f32, v(0.1, -2.0, 0.0).normalize() * 2.0);
    // On a rod the ball keeps its rotation. Otherwise it turns along, and adds 2/5 r² to l².
    let rigid = (length * length + 0.004) / length;
    for (joint, length) in [
        (JointSettings::distance(RVec3::ZERO, to_rvec3(start)), length),
        (JointSettings::point(RVec3::ZERO), rigid),
        (JointSettings::hinge(RVec3::ZERO, Vec3::Z), rigid),
        (JointSettings::cone(RVec3::ZERO, Vec3::NEG_Y, 1.0), rigid),
        (JointSettings::swing_twist(RVec3::ZERO, Vec3::NEG_Y, 1.0, -1.0..=1.0), rigid),
    ] {
        let mut world = empty_world();
        let id = bob(&mut world, start);
        world.create_joint(None, id, &joint)?;
        // A swing of 0.05 rad lengthens the period by 0.016%.
        near(
            period(&mut world, 600, DT, |world| place(world, id).x),
            TAU * (length / G).sqrt(),
            0.003,
        );
        near(place(&world, id).length(), 2.0, 1e-3);
    }
    Ok(())
}

#[test]
fn a_fixed_joint_makes_two_bodies_one() -> Outcome {
    let mut world = space();
    let [a, b] = [-1.0, 1.0].map(|x| bob(&mut world, v(x, 0.0, 0.0)));
    world.body_mut(b)?.set_rotation(Quat::from_rotation_y(0.7))?;
    world.create_joint(a, b, &JointSettings::fixed(at(0.3, 0.0, 0.0)).iterations(100, 10))?;
    world.body_mut(b)?.add_impulse(v(0.0, 1.0, 0.0))?;
    run(&mut world, 30);
    near(velocity(&world, a) + velocity(&world, b), v(0.0, 1.0, 0.0), 1e-4);
    // An angular momentum of 1 about the middle, on an inertia of 2 · (1 + 0.004).
    near(spin(&world, a), v(0.0, 0.0, 1.0 / 2.008), 0.005);
    let relative = world.body(a)?.rotation().inverse() * world.body(b)?.rotation();
    assert!(relative.angle_between(Quat::from_rotation_y(0.7)) < 0.005);
    Ok(())
}

#[test]
fn local_anchors_pull_bodies_into_place_about_their_origins() -> Outcome {
    let mut world = space();
    let lopsided = Shape::new_offset_center_of_mass(&cube(0.5), v(0.3, 0.0, 0.0))?;
    let post = world.create_body(
        &cube(0.1),
        &fixed(0.0, 5.0, 0.0).rotation(Quat::from_rotation_z(FRAC_PI_2)),
    )?;
    let hung = world.create_body(&lopsided, &dynamic(0.0, 7.5, 0.0).allow_sleeping(false))?;
    let joint =
        JointSettings::point(RVec3::ZERO).local_anchors(v(2.0, 0.0, 0.0), v(0.0, -1.0, 0.0));
    let joint = world.create_joint(post, hung, &joint)?;
    for shape in [lopsided, cube(0.2)] {
        world.body_mut(hung)?.set_shape(&shape)?;
        run(&mut world, 60);
        near(
            to_vec3(world.body(hung)?.pose().transform_point(v(0.0, -1.0, 0.0))),
            v(0.0, 7.0, 0.0),
            1e-3,
        );
    }
    near(to_vec3(world.joint(joint)?.frames()[0].position), v(0.0, 7.0, 0.0), 1e-5);
    Ok(())
}

#[test]
fn a_joint_on_the_world_is_precise_far_out_and_follows_a_shift() -> Outcome {
    let far = if cfg!(feature = "double-precision") { 9e7 } else { 1e3 };
    let (mut world, anchor) = (empty_world(), RVec3::new(far + 0.25, 0.0, 0.0));
    let id = world.create_body(&ball(0.1), &dynamic(0.0, 0.0, 0.0).position(anchor - RVec3::Y))?;
    world.create_joint(None, id, &JointSettings::point(anchor))?;
    run(&mut world, 20);
    near(to_vec3(world.body(id)?.position() - anchor), Vec3::NEG_Y, 1e-3);
    world.shift_origin(anchor)?;
    world.body_mut(id)?.wake();
    run(&mut world, 20);
    near(place(&world, id), Vec3::NEG_Y, 1e-3);
    Ok(())
}

#[test]
fn a_rope_is_slack_until_it_is_taut() -> Outcome {
    let mut world = empty_world();
    let id = bob(&mut world, v(0.0, -1.0, 0.0));
    let rope = world.create_joint(
        None,
        id,
        &JointSettings::distance(RVec3::ZERO, at(0.0, -1.0, 0.0)).limits(0.0..=3.0),
    )?;
    run(&mut world, 30);
    near(velocity(&world, id).y, -0.5 * G, 1e-3);
    run(&mut world, 90);
    near(world.joint(rope)?.position(), 3.0, 1e-3);
    near(world.joint(rope)?.impulse().linear / DT, G, 1e-2);
    world.joint_mut(rope)?.change(|rope| rope.limits(0.0..=2.0))?;
    run(&mut world, 60);
    near(place(&world, id).y, -2.0, 1e-3);
    Ok(())
}

#[test]
fn cones_and_twists_hold_their_limits() -> Outcome {
    let oval = JointSettings::swing_twist(RVec3::ZERO, Vec3::X, 0.3, -0.2..=0.5)
        .limits_on(JointAxis::AngularZ, -0.8..=0.8);
    for (joint, torque, axis, expected) in [
        (JointSettings::cone(RVec3::ZERO, Vec3::X, 0.4), Vec3::Z, JointAxis::AngularZ, 0.4),
        (oval.clone(), Vec3::Y, JointAxis::AngularY, 0.3),
        (oval.clone(), Vec3::NEG_Z, JointAxis::AngularZ, -0.8),
        (oval.clone(), Vec3::X, JointAxis::AngularX, 0.5),
        (oval.clone(), Vec3::NEG_X, JointAxis::AngularX, -0.2),
    ] {
        let mut world = space();
        let id = bob(&mut world, Vec3::ZERO);
        let joint = world.create_joint(None, id, &joint)?;
        for _ in 0..120 {
            world.body_mut(id)?.add_torque(torque * 0.01)?;
            run(&mut world, 1);
        }
        near(world.joint(joint)?.position_on(axis), expected, 0.01);
        near(world.body(id)?.rotation().to_scaled_axis(), torque * expected.abs(), 0.01);
    }
    Ok(())
}

#[test]
fn a_six_axis_joint_treats_each_axis_on_its_own() -> Outcome {
    let mut world = empty_world();
    let id = bob(&mut world, Vec3::ZERO);
    let joint = JointSettings::six_dof(RVec3::ZERO)
        .limits_on(JointAxis::Y, -0.5..=1.0)
        .limits_on(JointAxis::Z, 0.0..=0.0)
        .limits_on(JointAxis::AngularX, 0.0..=0.0)
        .limits_on(JointAxis::AngularZ, 0.0..=0.0)
        .limits_on(JointAxis::AngularY, -0.1..=0.6);
    let joint = world.create_joint(None, id, &joint)?;
    world.body_mut(id)?.set_velocities(v(1.0, 0.0, 1.0), v(1.0, 1.0, 1.0))?;
    run(&mut world, 120);
    near(place(&world, id), v(2.0, -0.5, 0.0), 0.01);
    near(world.body(id)?.rotation().to_scaled_axis(), v(0.0, 0.6, 0.0), 0.01);

    let pull = Motor::position(-3.0, Spring::frequency(4.0, 1.0));
    world.joint_mut(joint)?.change(|joint| {
        joint.motor_on(JointAxis::X, pull).motor_on(JointAxis::AngularY, Motor::velocity(-1.0))
    })?;
    run(&mut world, 120);
    near(world.joint(joint)?.position_on(JointAxis::X), -3.0, 0.01);
    near(world.joint(joint)?.position_on(JointAxis::AngularY), -0.1, 0.01);
    Ok(())
}

#[test]
fn a_bead_on_a_path_keeps_to_it_and_to_its_energy() -> Outcome {
    let ring: Vec<Vec3> =
        (0..24).map(|at| Quat::from_rotation_z(TAU * at as f32 / 24.0) * Vec3::X * 2.0).collect();
    let mut world = empty_world();
    let id = bob(&mut world, v(2.0, 10.0, 0.0));
    let joint = world.create_joint(
        None,
        id,
        &JointSettings::path(JointPath::through(&ring, true), at(0.0, 10.0, 0.0)),
    )?;
    while place(&world, id).x > 0.0 {
        world.step(DT / 8.0)?;
        near(place(&world, id).distance(v(0.0, 10.0, 0.0)), 2.0, 2e-3);
    }
    // Each step takes the velocity off the curve, and so loses a little.
    near(velocity(&world, id).length(), (2.0 * G * 2.0).sqrt(), 0.05);
    near(world.joint(joint)?.position(), 18.0, 0.05);
    Ok(())
}

#[test]
fn a_cart_follows_its_path_to_the_end_or_to_its_target() -> Outcome {
    let bend = JointPath::through(
        &[Vec3::ZERO, v(3.0, 0.0, 0.0), v(5.0, 0.0, 2.0), v(5.0, 0.0, 5.0)],
        false,
    );
    let mut world = empty_world();
    let id = bob(&mut world, Vec3::ZERO);
    let joint = JointSettings::path(bend.rotation(PathRotation::Follow), RVec3::ZERO)
        .motor(Motor::velocity(3.0).max_force(100.0));
    let joint = world.create_joint(None, id, &joint)?;
    run(&mut world, 90);
    near(velocity(&world, id).length(), 3.0, 0.02);
    run(&mut world, 150);
    near(place(&world, id), v(5.0, 0.0, 5.0), 0.01);
    near(world.body(id)?.rotation() * Vec3::X, Vec3::Z, 0.01);
    near(world.body(id)?.rotation() * Vec3::Y, Vec3::Y, 0.01);
    world.joint_mut(joint)?.set_motor(Motor::position(1.0, Spring::frequency(2.0, 1.0)))?;
    run(&mut world, 400);
    near(place(&world, id), v(3.0, 0.0, 0.0), 0.01);
    Ok(())
}

#[test]
fn a_path_with_a_cusp_and_a_normal_along_it_stays_finite() -> Outcome {
    let point = |y| PathPoint::new(v(0.0, y, 0.0), Vec3::ZERO, Vec3::Y);
    let mut world = empty_world();
    let id = bob(&mut world, v(0.0, 1.0, 0.0));
    let path = JointPath::new(&[point(1.0), point(0.0)], false).rotation(PathRotation::Follow);
    world.create_joint(None, id, &JointSettings::path(path, RVec3::ZERO))?;
    run(&mut world, 120);
    near(place(&world, id), Vec3::ZERO, 0.01);
    Ok(())
}

/// Jolt's own gear passes on torque without its ratio, and flies apart below a ratio of a half.
#[test]
fn gears_turn_in_their_ratio_and_conserve_power() -> Outcome {
    for ratio in [3.0f32, 0.2, -2.0] {
        let mut world = space();
        let [a, b] = [0.0, 1.0].map(|x| bob(&mut world, v(x, 0.0, 0.0)));
        for (id, x) in [(a, 0.0), (b, 1.0)] {
            world.create_joint(None, id, &JointSettings::hinge(at(x, 0.0, 0.0), Vec3::Z))?;
        }
        world.create_joint(a, b, &JointSettings::gear(Vec3::Z, Vec3::Z, ratio))?;
        world.body_mut(a)?.add_angular_impulse(Vec3::Z * 0.02)?;
        run(&mut world, 30);
        // Seen from the first, the second's inertia of 0.004 counts by the square of its share of the speed.
        let expected = 0.02 / (0.004 * (1.0 + 1.0 / (ratio * ratio)));
        near(spin(&world, a).z, expected, 1e-3);
        near(spin(&world, b).z, -expected / ratio, 1e-3);
    }
    Ok(())
}

#[test]
fn gears_and_racks_keep_their_angle_under_load_and_blows() -> Outcome {
    for (ratio, is_rack, rate) in
        [(3.0, false, 60.0), (-0.5, false, 30.0), (10.0, true, 60.0), (-4.0, true, 144.0)]
    {
        let (mut world, mut rng) = (space(), fastrand::Rng::with_seed(1));
        let [first, second] = [0.0, 1.0].map(|y| bob(&mut world, v(0.0, y, 0.0)));
        let motor = Motor::velocity(2.0).max_force(30.0);
        world.create_joint(
            None,
            first,
            &JointSettings::hinge(RVec3::ZERO, Vec3::Z).motor(motor),
        )?;
        let (bearing, mesh) = match is_rack {
            true => (
                JointSettings::slider(RVec3::Y, Vec3::X),
                JointSettings::rack_and_pinion(Vec3::Z, Vec3::X, ratio),
            ),
            false => (
                JointSettings::hinge(RVec3::Y, Vec3::Z),
                JointSettings::gear(Vec3::Z, Vec3::Z, ratio),
            ),
        };
        world.create_joint(None, second, &bearing.friction(2.0))?;
        world.create_joint(first, second, &mesh)?;
        let (mut turned, mut last) = ([0.0f64; 2], [Quat::IDENTITY; 2]);
        for step in 0..(20.0 * rate) as u32 {
            if step % 50 == 0 {
                world.body_mut(second)?.add_angular_impulse(Vec3::Z * 0.02 * rng.f32())?;
                world.body_mut(second)?.add_impulse(Vec3::X * rng.f32())?;
            }
            world.step(1.0 / rate)?;
            for (at, id) in [first, second].into_iter().enumerate() {
                let now = world.body(id)?.rotation();
                let change = now * std::mem::replace(&mut last[at], now).inverse();
                turned[at] += 2.0 * f64::from(change.z / change.w).atan();
            }
        }
        let driven = if is_rack { place(&world, second).x } else { -turned[1] as f32 };
        assert!(turned[0] > 30.0);
        near(ratio * driven, turned[0] as f32, 0.005);
    }
    Ok(())
}

#[test]
fn a_pinion_drives_its_rack_and_rests_while_one_is_not_dynamic() -> Outcome {
    let mut world = space();
    let [pinion, rack] = [0.0, 1.0].map(|y| bob(&mut world, v(0.0, y, 0.0)));
    world.create_joint(
        None,
        pinion,
        &JointSettings::hinge(RVec3::ZERO, Vec3::Z).motor(Motor::velocity(4.0)).iterations(60, 2),
    )?;
    world.create_joint(None, rack, &JointSettings::slider(at(0.0, 1.0, 0.0), Vec3::X))?;
    let mesh = JointSettings::rack_and_pinion(Vec3::Z, Vec3::X, 10.0);
    world.create_joint(pinion, rack, &mesh)?;
    run(&mut world, 30);
    near(velocity(&world, rack), v(0.4, 0.0, 0.0), 1e-3);

    world.body_mut(rack)?.set_motion_type(MotionType::Static)?;
    run(&mut world, 5);
    near(spin(&world, pinion).z, 4.0, 1e-3);
    refused(world.create_joint(pinion, rack, &mesh), "must be dynamic");
    refused(world.create_joint(None, pinion, &mesh), "must be dynamic");
    Ok(())
}

#[test]
fn a_pulley_balances_by_its_ratio_and_otherwise_is_atwoods_machine() -> Outcome {
    for (ratio, mass, acceleration) in [(1.0, 1.0, 0.0), (3.0, 3.0, 0.0), (1.0, 3.0, G * 0.5)] {
        let mut world = empty_world();
        let [a, b] = [-1.0, 1.0].map(|x| bob(&mut world, v(x, 0.0, 0.0)));
        world.body_mut(b)?.set_mass(mass)?;
        let rope = JointSettings::pulley(
            [at(-1.0, 0.0, 0.0), at(1.0, 0.0, 0.0)],
            [at(-1.0, 5.0, 0.0), at(1.0, 5.0, 0.0)],
        );
        let rope = world.create_joint(a, b, &rope.ratio(ratio))?;
        run(&mut world, 30);
        world.shift_origin(at(7.0, 8.0, 9.0))?;
        run(&mut world, 30);
        near(velocity(&world, a), Vec3::Y * acceleration, 0.01);
        near(velocity(&world, b), Vec3::NEG_Y * acceleration, 0.01);
        near(world.joint(rope)?.position(), 5.0 + 5.0 * ratio, 0.01);
    }
    Ok(())
}

#[test]
fn a_joint_breaks_above_its_force_or_torque_and_can_be_mended() -> Outcome {
    // Held at its centre the ball loads the joint with its weight, and held 0.1 m off with a torque too.
    let weld = JointSettings::fixed(at(2.0, 0.0, 0.0)).iterations(200, 2);
    for (joint, breaks) in [
        (weld.clone().break_force(1.05 * G), false),
        (weld.clone().break_force(0.95 * G), true),
        (JointSettings::fixed(at(1.9, 0.0, 0.0)).iterations(200, 2).break_torque(0.105 * G), false),
        (JointSettings::fixed(at(1.9, 0.0, 0.0)).iterations(200, 2).break_torque(0.095 * G), true),
    ] {
        let mut world = empty_world();
        let id = bob(&mut world, v(2.0, 0.0, 0.0));
        let joint = world.create_joint(None, id, &joint)?;
        let mut events = Vec::new();
        for _ in 0..30 {
            world.step(DT)?;
            events.extend_from_slice(world.events());
        }
        assert_eq!(events, &[PhysicsEvent::JointBroken(joint)][..breaks.into()]);
        assert_eq!((world.joint(joint)?.enabled(), place(&world, id).y < -1.0), (!breaks, breaks));
        world
            .joint_mut(joint)?
            .change(|joint| joint.enabled(true).break_force(None).break_torque(None))?;
        run(&mut world, 90);
        near(place(&world, id), v(2.0, 0.0, 0.0), 0.01);
    }
    Ok(())
}

#[test]
fn joined_bodies_collide_unless_told_not_to() -> Outcome {
    let mut world = empty_world();
    let table = world.create_body(&cube(0.5), &fixed(0.0, 0.0, 0.0))?;
    let id = world.create_body(&cube(0.5), &dynamic(0.0, 1.0, 0.0).report_contacts(true))?;
    let joint = world.create_joint(
        table,
        id,
        &JointSettings::slider(RVec3::ZERO, Vec3::Y).limits(-0.5..=2.0),
    )?;
    run(&mut world, 60);
    near(place(&world, id).y, 1.0, SLOP);
    world.joint_mut(joint)?.change(|joint| joint.collide(false))?;
    world.step(DT)?;
    assert_eq!(world.events(), [PhysicsEvent::ContactEnded([table, id])]);
    run(&mut world, 60);
    near(place(&world, id).y, 0.5, 0.01);
    world.remove_joint(joint)?;
    run(&mut world, 90);
    near(place(&world, id).y, 1.0, SLOP);
    Ok(())
}

#[test]
fn what_hangs_asleep_falls_when_its_joint_or_its_holder_goes() -> Outcome {
    let cuts: [Change<(JointId, BodyId)>; 4] = [
        |world, (joint, _)| world.remove_joint(joint),
        |world, (joint, _)| world.joint_mut(joint)?.set_enabled(false),
        |world, (_, hook)| world.remove_body(hook),
        |world, (_, hook)| world.body_mut(hook)?.set_enabled(false),
    ];
    for cut in cuts {
        let mut world = empty_world();
        let hook = world.create_body(&cube(0.1), &fixed(0.0, 0.0, 0.0))?;
        let link = ball(0.1);
        let links = world.create_bodies([-2.0, -4.0].map(|y| (&link, dynamic(0.0, y, 0.0))))?;
        let joint = world.create_joint(hook, links[0], &JointSettings::point(RVec3::ZERO))?;
        world.create_joint(links[0], links[1], &JointSettings::point(at(0.0, -2.0, 0.0)))?;
        run(&mut world, 60);
        assert!(!awake(&world, links[1]));
        cut(&mut world, (joint, hook))?;
        run(&mut world, 30);
        // The lower link wakes during the first step, too late for that step's gravity.
        near(velocity(&world, links[1]).y, -G * (0.5 - DT / 2.0), 0.01);
        assert_eq!(world.joint(joint).is_ok(), world.joints_of(links[0])?.count() == 2);
    }
    Ok(())
}

#[test]
fn moving_a_static_holder_takes_along_what_sleeps_on_its_joint() -> Outcome {
    let mut world = empty_world();
    let hook = world.create_body(&cube(0.1), &fixed(0.0, 0.0, 0.0))?;
    let id = world.create_body(&ball(0.1), &dynamic(0.0, -2.0, 0.0).asleep(true))?;
    world.create_joint(hook, id, &JointSettings::point(RVec3::ZERO))?;
    run(&mut world, 60);
    world.body_mut(hook)?.set_position(at(0.0, 1.0, 0.0))?;
    run(&mut world, 60);
    near(place(&world, id), v(0.0, -1.0, 0.0), 0.01);
    Ok(())
}

#[test]
fn bad_joints_are_refused_and_change_nothing() -> Outcome {
    let mut world = empty_world();
    let [a, b, gone] = [0.0, 1.0, 2.0].map(|x| bob(&mut world, v(x, 0.0, 0.0)));
    let stale = world.create_joint(a, gone, &JointSettings::point(RVec3::ZERO))?;
    world.remove_body(gone)?;
    let hinge = JointSettings::hinge(RVec3::ZERO, Vec3::Y);
    let joint = world.create_joint(a, b, &hinge)?;
    let before = world.snapshot().to_bytes();

    assert_eq!(world.joint(stale).unwrap_err(), BodyError::JointNotFound(stale));
    assert_eq!(world.create_joint(a, gone, &hinge), Err(BodyError::NotFound(gone)));
    refused(world.create_joint(a, a, &hinge), "the second body is the first");
    let line =
        |points: &[Vec3]| JointSettings::path(JointPath::through(points, false), RVec3::ZERO);
    for (settings, text) in [
        (JointSettings::hinge(RVec3::ZERO, Vec3::ZERO), "axis is (0, 0, 0)"),
        (JointSettings::point(RVec3::NAN), "anchor.x is NaN"),
        (JointSettings::point(at(5000.0, 0.0, 0.0)), "the anchor in the frame of body 0.x is 5000"),
        (hinge.clone().limits(1.0..=4.0), "limits.end is 4"),
        (
            hinge.clone().limits(std::ops::RangeInclusive::new(1.0, 0.5)),
            "limits.end is 0.5, must be at least limits.start",
        ),
        (
            hinge.clone().limits_on(JointAxis::Y, 0.0..=1.0),
            "Y.limits is set, must be absent on a Hinge joint",
        ),
        (JointSettings::fixed(RVec3::ZERO).motor(Motor::velocity(1.0)), "motor is set"),
        (
            hinge.clone().motor(Motor::position(0.0, Spring::frequency(0.0, 1.0))),
            "motor.spring.frequency is 0",
        ),
        (JointSettings::cone(RVec3::ZERO, Vec3::Y, 1.0).limits(0.0..=1.0), "minus limits.end"),
        (JointSettings::gear(Vec3::Y, Vec3::Y, 0.0), "ratio is 0"),
        (line(&[]), "path.points.len() is 0"),
        (line(&[Vec3::X, Vec3::X]), "the way from points[0] to the next is 0"),
        (
            line(&[Vec3::ZERO, Vec3::X]).motor(Motor::position(1.5, Spring::frequency(1.0, 1.0))),
            "must be from 0 to 1",
        ),
    ] {
        refused(world.create_joint(a, b, &settings), text);
        refused(world.joint_mut(joint)?.change(|_| settings), text);
    }
    assert_eq!(world.snapshot().to_bytes(), before);
    Ok(())
}

#[test]
fn a_joint_keeps_its_kind() -> Outcome {
    let mut world = empty_world();
    let (settings, shape) = (dynamic(0.0, 0.0, 0.0), ball(0.5));
    let body = world.create_body(&shape, &settings)?;
    let joint = world.create_joint(None, body, &JointSettings::hinge(RVec3::ZERO, Vec3::Y))?;
    refused(
        world.joint_mut(joint)?.change(|_| JointSettings::point(RVec3::ZERO)),
        "kind is Point, must be Hinge",
    );
    let reversed = world.joint_mut(joint)?.change(|joint| joint.limits(1.0..=0.0));
    assert_eq!(reversed.unwrap_err().to_string(), "limits.end is 0, must be at least limits.start");
    Ok(())
}
