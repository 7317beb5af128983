//! Limits, springs, friction and motors.

use crate::joints::{bob, period, spin};
use crate::support::*;
use std::f32::consts::TAU;

fn on_joint(mut world: PhysicsWorld, joint: JointSettings) -> (PhysicsWorld, BodyId, JointId) {
    let id = bob(&mut world, Vec3::ZERO);
    let joint = world.create_joint(None, id, &joint).unwrap();
    (world, id, joint)
}

fn hinge() -> JointSettings {
    JointSettings::hinge(RVec3::ZERO, Vec3::Y)
}

fn slider() -> JointSettings {
    JointSettings::slider(RVec3::ZERO, Vec3::Y)
}

#[test]
fn a_spring_swings_at_its_frequency_and_sags_by_its_stiffness() -> Outcome {
    let stiffness = (TAU * 1.5).powi(2);
    for spring in [Spring::frequency(1.5, 0.0), Spring::stiffness(stiffness, 0.0)] {
        let six = JointSettings::six_dof(RVec3::ZERO)
            .limits_on(JointAxis::Y, 0.0..=0.0)
            .spring_on(JointAxis::Y, spring);
        for joint in [
            JointSettings::distance(at(0.0, 2.0, 0.0), RVec3::ZERO).spring(spring),
            slider().limits(0.0..=0.0).spring(spring),
            slider().motor(Motor::position(0.0, spring)),
            six,
        ] {
            let (mut world, id, _) = on_joint(empty_world(), joint);
            // The implicit step lengthens the period by (ω·dt)²/3, and damps.
            near(
                period(&mut world, 1500, DT / 8.0, |world| place(world, id).y + G / stiffness),
                1.0 / 1.5,
                1e-3,
            );
            run(&mut world, 600);
            near(place(&world, id).y, -G / stiffness, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn a_motor_runs_at_its_speed_and_gets_there_as_fast_as_its_force_allows() -> Outcome {
    let (mut world, id, joint) =
        on_joint(space(), hinge().motor(Motor::velocity(5.0).max_force(0.008)));
    run(&mut world, 60);
    near(spin(&world, id), Vec3::Y * 0.008 / 0.004, 1e-3);
    near(world.joint(joint)?.impulse().angular / DT, 0.008, 1e-6);
    run(&mut world, 120);
    near(spin(&world, id), Vec3::Y * 5.0, 1e-4);
    world.joint_mut(joint)?.set_motor(Motor::velocity(-2.0))?;
    run(&mut world, 1);
    near(spin(&world, id), Vec3::Y * -2.0, 1e-4);

    for (force, speed) in [(2.0 * G, 1.5), (0.5 * G, -0.5 * G)] {
        let (mut world, id, _) =
            on_joint(empty_world(), slider().motor(Motor::velocity(1.5).max_force(force)));
        run(&mut world, 60);
        near(velocity(&world, id), Vec3::Y * speed, 1e-3);
    }
    Ok(())
}

#[test]
fn a_position_motor_reaches_its_target_and_follows_one_that_moves() -> Outcome {
    let spring = Spring::frequency(5.0, 1.0);
    for joint in [
        hinge(),
        slider(),
        hinge().limits(0.5..=2.5),
        slider().limits(0.5..=2.5),
        hinge().limits(-1.0..=3.0),
    ] {
        let (mut world, _, joint) = on_joint(space(), joint.motor(Motor::position(1.0, spring)));
        run(&mut world, 90);
        near(world.joint(joint)?.position(), 1.0, 1e-3);
        for step in 0..60 {
            world
                .joint_mut(joint)?
                .set_motor(Motor::position(1.0 + step as f32 * DT, spring).with_velocity(1.0))?;
            run(&mut world, 1);
        }
        // Without the velocity it would lag by 2ζv/ω, or 0.06.
        near(world.joint(joint)?.position(), 2.0, 0.02);
    }
    Ok(())
}

#[test]
fn a_rotation_motor_turns_a_ball_joint_to_any_rotation_within_its_limits() -> Outcome {
    let target = Quat::from_scaled_axis(v(0.4, -0.7, 0.5));
    for joint in [
        JointSettings::swing_twist(RVec3::ZERO, Vec3::X, 1.5, -1.5..=1.5),
        JointSettings::six_dof(RVec3::ZERO),
    ] {
        let (mut world, id, _) =
            on_joint(space(), joint.rotation_motor(target, Spring::frequency(5.0, 1.0), 100.0));
        run(&mut world, 90);
        near(world.body(id)?.rotation().to_scaled_axis(), target.to_scaled_axis(), 2e-3);
    }
    Ok(())
}

#[test]
fn limits_hold_whether_or_not_they_span_zero_and_can_be_changed() -> Outcome {
    for make in [hinge, slider] {
        for [min, max] in [[-0.5, 0.75], [0.5, 1.0], [-2.0, -1.0], [-0.2, 3.0], [0.3, 0.3]] {
            let (mut world, _, joint) = on_joint(space(), make().limits(min..=max));
            for (speed, expected) in [(2.0, max), (-2.0, min)] {
                world.joint_mut(joint)?.set_motor(
                    Motor::velocity(speed).max_force(if make().kind() == JointKind::Hinge {
                        0.05
                    } else {
                        10.0
                    }),
                )?;
                run(&mut world, 180);
                near(world.joint(joint)?.position(), expected, 0.01);
            }
        }
        let (mut world, _, joint) = on_joint(
            space(),
            make().limits(-0.1..=0.1).motor(Motor::velocity(1.0).max_force(10.0)),
        );
        world.joint_mut(joint)?.change(|joint| joint.limits(None))?;
        run(&mut world, 60);
        near(world.joint(joint)?.position(), 1.0, 0.06);
    }
    Ok(())
}

#[test]
fn friction_holds_a_lighter_load_and_slows_a_heavier() -> Outcome {
    let (mut world, id, joint) = on_joint(empty_world(), slider().friction(1.1 * G));
    run(&mut world, 60);
    near(place(&world, id).y, 0.0, 1e-4);
    world.joint_mut(joint)?.change(|joint| joint.friction(0.25 * G))?;
    run(&mut world, 60);
    near(velocity(&world, id).y, -0.75 * G, 1e-3);

    let (mut world, id, _) = on_joint(space(), hinge().friction(0.004));
    world.body_mut(id)?.set_angular_velocity(Vec3::Y * 3.0)?;
    run(&mut world, 60);
    near(spin(&world, id).y, 2.0, 1e-3);
    Ok(())
}

#[test]
fn starting_a_motor_wakes_its_bodies_and_setting_it_again_does_not() -> Outcome {
    let hold = Motor::position(0.0, Spring::frequency(5.0, 1.0));
    let (mut world, id, joint) = on_joint(space(), hinge());
    world.body_mut(id)?.set_allow_sleeping(true)?;
    for _ in 0..60 {
        world.joint_mut(joint)?.set_motor(hold)?;
        run(&mut world, 1);
    }
    assert!(!awake(&world, id));
    world.joint_mut(joint)?.set_motor(Motor::velocity(2.0))?;
    run(&mut world, 1);
    near(spin(&world, id).y, 2.0, 1e-4);
    Ok(())
}
