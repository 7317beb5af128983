//! Faults in joints, characters, vehicles and soft bodies. Some show only with the `asserts` feature.

use crate::findings::*;
use ferrojolt::prelude::{math::*, *};

#[test]
fn a_pulley_on_a_kinematic_body_holds_a_heavy_load() -> Test {
    let mut world = PhysicsWorld::new(small())?;
    let winch = world.create_body(&cube(), &BodySettings::new_kinematic())?;
    let load = world.create_body(&cube(), &dynamic_at(4.0, 0.0))?;
    let anchors = [RVec3::ZERO, RVec3::X * 4.0];
    let rope = JointSettings::pulley(anchors, anchors.map(|anchor| anchor + RVec3::Y * 5.0));
    world.create_joint(winch, load, &rope)?;
    for _ in 0..10 {
        world.step(STEP)?;
    }
    // In free fall it would have dropped 0.15 m.
    assert!(world.body(load)?.position().y > -1e-3);
    Ok(())
}

#[test]
fn a_swing_motor_turns_a_body_that_is_held_in_a_plane() -> Test {
    for free in [(LockedAxes::PLANE_XY, Vec3::Z), (LockedAxes::PLANE_XZ, Vec3::Y)] {
        let (locked, axis) = free;
        let mut world = PhysicsWorld::new(small().gravity(Vec3::ZERO))?;
        let body = world.create_body(&cube(), &dynamic_at(0.0, 0.0).locked_axes(locked))?;
        let target = Quat::from_axis_angle(axis, 0.5);
        let shoulder = JointSettings::swing_twist(RVec3::ZERO, Vec3::X, 1.0, -1.0..=1.0);
        world.create_joint(
            None,
            body,
            &shoulder.rotation_motor(target, Spring::frequency(5.0, 1.0), 1e6),
        )?;
        for _ in 0..60 {
            world.step(STEP)?;
        }
        assert!(world.body(body)?.rotation().angle_between(target) < 0.01, "about {axis}");
    }
    Ok(())
}

#[test]
fn a_disabled_cone_joint_is_restored_exactly() -> Test {
    let mut world = PhysicsWorld::new(small())?;
    let spinning = world.create_body(&cube(), &dynamic_at(0.0, 0.0).angular_velocity(Vec3::ONE))?;
    let other = world.create_body(&cube(), &dynamic_at(5.0, 0.0))?;
    let cone = JointSettings::cone(RVec3::ZERO, Vec3::X, 0.5).enabled(false);
    world.create_joint(spinning, other, &cone)?;
    world.step(0.5)?;
    let snapshot = world.snapshot();
    world.restore(&snapshot)?;
    assert!(world.snapshot().to_bytes() == snapshot.to_bytes());
    Ok(())
}

#[test]
fn joints_that_overflow_the_solver_leave_finite_bodies_and_replay() -> Test {
    for turn in 0..40 {
        let mut world = PhysicsWorld::new(small())?;
        let mut last = None;
        for link in 0..6 {
            let (mass, radius) = [(1e-6, 2e-5), (1e9, 1e3)][link % 2];
            let body = dynamic_at(link as Real, 0.0).rotation(Quat::from_rotation_z(turn as f32));
            let body = body.mass(mass).inertia(Mat3::IDENTITY * mass * radius * radius);
            let locked = [LockedAxes::NONE, LockedAxes::TRANSLATION][(link + turn) % 3 / 2];
            let body = world.create_body(&Shape::new_empty()?, &body.locked_axes(locked))?;
            let socket = JointSettings::point(RVec3::ZERO).iterations(255, 255);
            let far = Vec3::new(1000.0, 300.0, turn as f32);
            world.create_joint(last.replace(body), body, &socket.local_anchors(far, Vec3::ONE))?;
        }
        for _ in 0..4 {
            assert_they_go_on_alike([&mut copy_through_bytes(&world)?, &mut world]);
            assert!(world.body_ids().all(|id| world.body(id).unwrap().position().is_finite()));
        }
    }
    Ok(())
}

#[test]
fn a_character_is_refused_a_velocity_out_of_range() -> Test {
    let mut world = PhysicsWorld::new(small())?;
    let body = BodySettings::new_kinematic().linear_velocity(Vec3::NAN);
    let error = world.create_character(&cube(), &body, &CharacterSettings::default()).unwrap_err();
    assert!(error.to_string().starts_with("linear_velocity is"), "{error}");
    assert_eq!(world.body_count(), 0);
    Ok(())
}

#[test]
fn characters_and_wheels_do_not_meet_a_plane_where_it_used_to_be() -> Test {
    let mut world = PhysicsWorld::new(small())?;
    let plane =
        world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 10.0)?, &BodySettings::new_static())?;
    let standing = BodySettings::new_kinematic().position(RVec3::Y * 0.5);
    let character = world.create_character(&cube(), &standing, &CharacterSettings::default())?;
    let wheels = VehicleSettings::car(Vec3::new(0.5, -0.5, 0.5), 0.3);
    let car = world.create_vehicle(&cube(), &dynamic_at(5.0, 1.0), &wheels)?;
    world.body_mut(plane)?.set_position(RVec3::X * 1000.0)?;

    world.character_mut(character)?.update(STEP, Vec3::ZERO)?;
    world.step(STEP)?;
    assert_eq!(world.character(character)?.ground(), None);
    assert!(world.vehicle(car)?.wheels().all(|wheel| wheel.contact.is_none()));
    Ok(())
}

#[test]
fn a_long_tetrahedron_with_a_repeated_corner_is_refused() -> Test {
    for far in 0..100 {
        let far = Vec3::new(-589.535, -895.673, 1688.258 + 0.37 * far as f32);
        let corners = [far, Vec3::new(-0.572, -0.479, -0.454), Vec3::new(0.736, -0.747, -0.139)];
        let mesh = SoftBodyMesh::new(&corners, &[[0, 1, 2]])?;
        assert!(mesh.with_tetrahedra(&[[0, 1, 2, 2]]).is_err());
    }
    Ok(())
}
