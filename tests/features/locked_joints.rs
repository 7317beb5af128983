//! Joints on bodies with locked axes.

use crate::joint_limits::{pass, six_dof_with_free};
use crate::support::*;
use std::f32::consts::TAU;

const LOCKS: [LockedAxes; 6] = [
    LockedAxes::TRANSLATION_X,
    LockedAxes::TRANSLATION_Y,
    LockedAxes::TRANSLATION_Z,
    LockedAxes::ROTATION_X,
    LockedAxes::ROTATION_Y,
    LockedAxes::ROTATION_Z,
];

/// It reaches `length` along X from `start`.
fn bar(world: &mut PhysicsWorld, start: f32, length: f32, locked: LockedAxes) -> BodyId {
    let settings = dynamic(start + 0.5 * length, 0.0, 0.0).locked_axes(locked);
    world.create_body(&block(0.5 * length, 0.05 * length, 0.05 * length), &settings).unwrap()
}

#[test]
fn a_hinge_that_cannot_turn_in_the_plane_holds_its_bar_level() -> Outcome {
    for axis in [Vec3::Y, Vec3::X, v(0.6, 0.8, 0.0), v(0.0, 0.6, 0.8), v(0.1, 0.0, 1.0).normalize()]
    {
        for (length, rate) in [(1.0, 60.0), (0.01, 240.0), (10.0, 30.0)] {
            let mut world = empty_world();
            let id = bar(&mut world, 0.0, length, LockedAxes::PLANE_XY);
            world.create_joint(None, id, &JointSettings::hinge(RVec3::ZERO, axis))?;
            pass(&mut world, 1.0, rate);
            near(place(&world, id) / length, Vec3::X * 0.5, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn a_pendulum_in_a_plane_has_its_period_though_its_axis_is_a_little_off() -> Outcome {
    for joint in [
        JointSettings::hinge(RVec3::ZERO, Vec3::Z),
        JointSettings::hinge(RVec3::ZERO, v(1e-3, -2e-3, 1.0)),
        JointSettings::point(RVec3::ZERO),
        JointSettings::swing_twist(RVec3::ZERO, Vec3::NEG_Y, 1.0, 0.0..=0.0),
        six_dof_with_free(&[JointAxis::AngularZ]),
    ] {
        let mut world = empty_world();
        let id = crate::joints::bob(&mut world, v(0.1, -2.0, 0.0).normalize() * 2.0);
        world.body_mut(id)?.set_locked_axes(LockedAxes::PLANE_XY)?;
        world.create_joint(None, id, &joint)?;
        let period = crate::joints::period(&mut world, 500, DT, |world| place(world, id).x);
        near(period, TAU * (4.004 / 2.0 / G).sqrt(), 0.003);
    }
    Ok(())
}

/// Whatever is locked, standing still satisfies both it and the joint. So the joint has to hold, and
/// can add no energy.
#[test]
fn every_joint_holds_with_every_set_of_locked_axes() -> Outcome {
    use JointAxis::*;
    let mut failures = Vec::new();
    for axis in [Vec3::Y, Vec3::Z, v(0.48, 0.6, 0.64)] {
        let track = JointPath::through(&[-axis, Vec3::ZERO, axis], false);
        let joints: [(_, &[_]); 7] = [
            (JointSettings::fixed(RVec3::ZERO), &[X, Y, Z, AngularX, AngularY, AngularZ]),
            (JointSettings::point(RVec3::ZERO), &[X, Y, Z]),
            (JointSettings::hinge(RVec3::ZERO, axis), &[X, Y, Z, AngularY, AngularZ]),
            (JointSettings::slider(RVec3::ZERO, axis), &[Y, Z, AngularX, AngularY, AngularZ]),
            (JointSettings::swing_twist(RVec3::ZERO, axis, 0.5, 0.0..=0.0), &[X, Y, Z, AngularX]),
            (six_dof_with_free(&[X, AngularZ]), &[Y, Z, AngularX, AngularY]),
            (JointSettings::path(track.rotation(PathRotation::Free), at(0.5, 0.0, 0.0)), &[]),
        ];
        for (joint, held) in joints {
            let gravity = v(2.0, -9.0, 3.0);
            let mut world = PhysicsWorld::new(small().gravity(gravity))?;
            let mut each = Vec::new();
            for bits in 0..64 {
                let locked = (0..6).filter(|bit| bits >> bit & 1 == 1);
                let locked = locked.fold(LockedAxes::NONE, |all, bit| all | LOCKS[bit]);
                let id = bar(&mut world, 0.0, 1.0, locked);
                world.body_mut(id)?.set_collides_with(0)?;
                each.push((bits, id, world.create_joint(None, id, &joint)?));
            }
            run(&mut world, 60);
            for (bits, id, joint) in each {
                let (joint, way) = (world.joint(joint)?, place(&world, id) - Vec3::X * 0.5);
                let off = held.iter().map(|&axis| joint.position_on(axis).abs());
                let off = off.reduce(f32::max).unwrap_or(way.reject_from(axis).length());
                let gained = 0.5 * velocity(&world, id).length_squared() - gravity.dot(way);
                // Turns about two axes add up to one about the third, so with one locked the
                // speeds do not follow from the poses.
                let one_rotation_locked = u32::count_ones(bits >> 3) == 1;
                if !(off < 5e-3 && (gained < 0.05 || one_rotation_locked)) {
                    failures.push(format!(
                        "{:?} on {axis}, {bits:06b}: {off} off, {gained} J/kg",
                        joint.kind()
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    Ok(())
}

#[test]
fn a_chain_in_a_plane_keeps_its_level_and_its_motor_and_limit_work() -> Outcome {
    let mut world = empty_world();
    let links = [0.0, 1.0, 2.0].map(|x| bar(&mut world, x, 1.0, LockedAxes::PLANE_XY));
    let root = JointSettings::hinge(RVec3::ZERO, Vec3::Z).limits(0.0..=0.8).iterations(40, 2);
    let root = world.create_joint(None, links[0], &root)?;
    for (pair, x) in links.windows(2).zip([1.0, 2.0]) {
        let stiff = JointSettings::hinge(at(x, 0.0, 0.0), Vec3::Y).collide(false);
        world.create_joint(pair[0], pair[1], &stiff)?;
    }
    run(&mut world, 120);
    near(place(&world, links[2]), Vec3::X * 2.5, 0.02);
    world.joint_mut(root)?.set_motor(Motor::velocity(1.0))?;
    run(&mut world, 180);
    near(place(&world, links[2]), Quat::from_rotation_z(0.8) * Vec3::X * 2.5, 0.02);
    Ok(())
}
