//! A change wakes the sleepers that it can affect, and no others.

use crate::support::*;

/// A crate that sleeps on the floor, in layer 1 and colliding with layers 1 and 2.
fn sleeper() -> Outcome<(PhysicsWorld, BodyId, BodyId)> {
    let (mut world, floor) = floored();
    let id = world.create_body(&cube(0.5), &dynamic(0.0, 0.5, 0.0).layer(1).collides_with(3))?;
    run(&mut world, 60);
    assert!(!awake(&world, id));
    Ok((world, floor, id))
}

/// Each change, with the place where the body is before it.
const CHANGES: [(&str, f32, Change<BodyId>); 6] = [
    ("comes", 30.0, |world, id| {
        let here = world.body(id)?.position() - at(0.0, 30.0, 0.0);
        world.body_mut(id)?.set_position(here)
    }),
    ("goes", 0.0, |world, id| world.body_mut(id)?.set_position(at(0.0, 30.0, 0.0))),
    ("is removed", 0.0, |world, id| world.remove_body(id)),
    ("is disabled", 0.0, |world, id| world.body_mut(id)?.set_enabled(false)),
    ("shrinks", 0.0, |world, id| world.body_mut(id)?.set_shape(&ball(0.01))),
    ("grips", 0.0, |world, id| world.body_mut(id)?.set_friction(0.9)),
];

#[test]
fn a_body_that_cannot_touch_a_sleeper_leaves_it_asleep_whatever_it_does() -> Outcome {
    let aslant = Quat::from_rotation_y(std::f32::consts::FRAC_PI_4);
    let hall = Shape::new_scaled(&cube_mesh(), Vec3::splat(3.0))?;
    for kind in [BodySettings::new_static(), BodySettings::new_kinematic().mass(1.0)] {
        let beside = v(0.0, 1.3, 0.9);
        for (who, shape, place, settings, wakes) in [
            ("a ghost", cube(0.5), beside, kind.collides_with(0), false),
            ("another layer", cube(0.5), beside, kind.layer(4), false),
            ("a sensor", cube(0.5), beside, kind.sensor(true), false),
            ("a wall aslant", block(5.0, 1.0, 0.1), v(1.0, 1.0, 1.0), kind.rotation(aslant), false),
            ("a hall", hall.clone(), v(0.0, 2.0, 0.0), kind, false),
            ("a neighbour", cube(0.5), v(0.0, 1.3, 1.0), kind, true),
        ] {
            for (what, height, change) in CHANGES {
                let (mut world, _, id) = sleeper()?;
                let settings = settings.position(to_rvec3(place + Vec3::Y * height)).asleep(true);
                let other = world.create_body(&shape, &settings)?;
                change(&mut world, other)?;
                run(&mut world, 2);
                assert_eq!(awake(&world, id), wakes, "{who} {what}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_static_sensor_notices_a_sleeper_without_waking_it_and_replays() -> Outcome {
    let (mut world, _, body) = sleeper()?;
    let sensor = world.create_body(&ball(0.5), &fixed(0.0, 1.2, 0.0).sensor(true))?;
    let (entered, left) =
        (PhysicsEvent::SensorEntered { sensor, body }, PhysicsEvent::SensorLeft { sensor, body });
    for (to, events) in [
        (at(0.0, 1.2, 0.0), vec![entered]),
        (at(0.2, 1.0, 0.0), vec![]),
        // Their bounds still overlap.
        (at(0.9, 1.4, 0.0), vec![left]),
        (at(0.9, 0.5, 0.0), vec![entered]),
    ] {
        world.body_mut(sensor)?.set_position(to)?;
        let mut copy = PhysicsWorld::new(world.settings())?;
        copy.restore(&world.snapshot())?;
        for world in [&mut world, &mut copy] {
            run(world, 1);
            assert_eq!(world.events(), events);
            run(world, 1);
            assert!(world.events().is_empty() && !awake(world, body));
        }
        assert_eq!(world.snapshot().to_bytes(), copy.snapshot().to_bytes());
    }
    Ok(())
}

#[test]
fn a_call_that_changes_nothing_for_a_sleeper_leaves_it_asleep() -> Outcome {
    let (mut world, floor, id) = sleeper()?;
    world.body_mut(floor)?.set_motion_type(MotionType::Kinematic)?;
    let weightless = world.create_body(&ball(0.5), &dynamic(0.0, 9.0, 0.0).gravity_scale(0.0))?;
    let pin = JointSettings::point(at(0.0, 0.5, 0.0));
    let joint = world.create_joint(None, id, &pin)?;
    let lowered = Pose::new(at(0.1, -1.0, 0.3), Quat::from_rotation_y(0.001));
    for _ in 0..240 {
        world.body_mut(floor)?.move_to(lowered)?;
        run(&mut world, 1);
    }
    assert!(!awake(&world, id) && !awake(&world, floor));

    for body in [floor, id] {
        let pose = world.body(body)?.pose();
        world.body_mut(body)?.set_pose(pose)?;
    }
    world.joint_mut(joint)?.change(|joint| joint.user_data(7))?;
    let idle = world.create_joint(None, id, &pin.enabled(false))?;
    world.joint_mut(idle)?.change(|joint| joint.break_force(1.0))?;
    world.remove_joint(idle)?;
    run(&mut world, 1);
    assert!(!awake(&world, id));

    world.set_gravity(Vec3::NEG_Y)?;
    assert!(awake(&world, id) && !awake(&world, weightless) && !awake(&world, floor));
    Ok(())
}
