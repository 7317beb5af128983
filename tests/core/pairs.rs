//! Which pairs meet, and what a hook makes of one contact.

use crate::support::*;
use MotionType::{Kinematic, Static};

/// The begins and ends of bodies.
fn changes(events: Vec<PhysicsEvent>) -> Vec<(&'static str, [BodyId; 2])> {
    let each = events.into_iter().filter_map(|event| match event {
        PhysicsEvent::ContactBegan(contact) => Some(("began", contact.bodies)),
        PhysicsEvent::ContactEnded(bodies) => Some(("ended", bodies)),
        PhysicsEvent::SensorEntered { sensor, body } => Some(("entered", [sensor, body])),
        PhysicsEvent::SensorLeft { sensor, body } => Some(("left", [sensor, body])),
        _ => None,
    });
    each.collect()
}

#[test]
fn kinematic_bodies_and_sensors_detect_every_kind_of_body() -> Outcome {
    let kinds = [(Kinematic, false), (Kinematic, true), (Static, true), (Static, false)];
    let settings = |(motion, sensor)| BodySettings::new(motion).sensor(sensor).mass(1.0);
    for (own, other) in kinds[..3].iter().flat_map(|&own| kinds.map(|other| (own, other))) {
        for (shape, wait) in [(cube(1.0), 0), (cube(1.0), 60), (flat_mesh(2, 1.0), 60)] {
            let mut world = space();
            let detector = settings(own).detect_all(true).report_contacts(true);
            let detector = world.create_body(&cube(0.5), &detector)?;
            run(&mut world, wait);
            let found = world.create_body(&shape, &settings(other).position(at(0.0, -0.4, 0.0)))?;
            let (verbs, bodies) = match (own.1, other.1) {
                (true, _) => (["entered", "left"], [detector, found]),
                (false, true) => (["entered", "left"], [found, detector]),
                (false, false) => (["began", "ended"], [detector, found]),
            };
            let case = format!("{own:?} and {other:?} after {wait} steps");
            assert_eq!(changes(events_of(&mut world, 60)), [(verbs[0], bodies)], "{case}");
            assert_eq!(place(&world, detector), Vec3::ZERO, "{case}");

            world.body_mut(found)?.set_position(at(0.0, -0.3, 0.0))?;
            assert_eq!(changes(events_of(&mut world, 60)), [], "{case}");
            world.body_mut(found)?.set_position(at(5.0, 0.0, 0.0))?;
            assert_eq!(changes(events_of(&mut world, 2)), [(verbs[1], bodies)], "{case}");
        }
    }
    Ok(())
}

#[test]
fn two_detecting_sensors_each_report_the_other_and_others_find_no_wall() -> Outcome {
    let mut world = space();
    let zone = BodySettings::new_static().sensor(true);
    let [a, b] = [(); 2].map(|()| world.create_body(&cube(1.0), &zone).unwrap());
    world.create_body(&cube(1.0), &kinematic(9.0, 0.0, 0.0).report_contacts(true))?;
    world.create_body(&cube(1.0), &fixed(9.5, 0.0, 0.0))?;
    assert_eq!(changes(events_of(&mut world, 2)), []);
    [a, b].iter().try_for_each(|&id| world.body_mut(id)?.set_detect_all(true))?;
    assert_eq!(changes(events_of(&mut world, 2)), [("entered", [a, b]), ("entered", [b, a])]);
    world.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes())?)?;
    assert!(world.body(a)?.detect_all());
    world.remove_body(a)?;
    assert_eq!(changes(events_of(&mut world, 2)), [("left", [a, b]), ("left", [b, a])]);
    Ok(())
}

#[test]
fn a_fast_detecting_sensor_notices_the_wall_that_it_passes() -> Outcome {
    let mut world = space();
    let wall = world.create_body(&block(0.02, 2.0, 2.0), &fixed(7.3, 0.0, 0.0))?;
    let shot =
        kinematic(0.0, 0.0, 0.0).sensor(true).detect_all(true).linear_velocity(Vec3::X * 300.0);
    let shot = world.create_body(&ball(0.05), &shot)?;
    assert_eq!(
        changes(events_of(&mut world, 4)),
        [("entered", [shot, wall]), ("left", [shot, wall])]
    );
    Ok(())
}

#[test]
fn an_ignored_pair_passes_through_each_other_and_nothing_else() -> Outcome {
    let (mut world, floor) = floored();
    let shelf = world.create_body(&block(3.0, 0.05, 1.0), &fixed(0.0, 2.0, 0.0))?;
    let resting = |x| dynamic(x, 2.3, 0.0).report_contacts(true);
    let [kept, dropped] = [-1.0, 1.0].map(|x| world.create_body(&cube(0.25), &resting(x)).unwrap());
    run(&mut world, 60);
    let (before, hash) = (world.snapshot(), world.state_hash());

    world.set_pair_ignored(shelf, dropped, true)?;
    world.set_pair_ignored(dropped, shelf, true)?;
    assert!(!awake(&world, kept) && !world.body(shelf)?.can_collide_with(dropped));
    assert_eq!(Vec::from_iter(world.ignored_pairs()), [[shelf, dropped]]);
    let after = Snapshot::from_bytes(&world.snapshot().to_bytes())?;
    let fall = [("ended", [shelf, dropped]), ("began", [floor, dropped])];
    assert_eq!(changes(events_of(&mut world, 60)), fall);

    world.restore(&before)?;
    assert_eq!((world.state_hash(), world.ignored_pairs().count()), (hash, 0));
    world.body_mut(dropped)?.wake();
    assert_eq!(changes(events_of(&mut world, 60)), []);
    world.restore(&after)?;
    assert_eq!(changes(events_of(&mut world, 60)), fall);

    // The next body in its slot starts afresh.
    world.remove_body(dropped)?;
    let next = world.create_body(&cube(0.25), &resting(1.0))?;
    run(&mut world, 30);
    assert!(next.index() == dropped.index() && place(&world, next).y > 2.0);
    refused(world.set_pair_ignored(next, next, true), "another body than the first");
    assert_eq!(world.set_pair_ignored(next, dropped, true), Err(BodyError::NotFound(dropped)));
    Ok(())
}

#[test]
fn a_pair_that_is_no_longer_ignored_collides_unless_a_joint_parts_it() -> Outcome {
    for joined in [false, true] {
        let mut world = space();
        let [a, b] =
            [0.0, 0.5].map(|x| world.create_body(&ball(0.5), &dynamic(x, 0.0, 0.0)).unwrap());
        if joined {
            world.create_joint(
                a,
                b,
                &JointSettings::slider(RVec3::ZERO, Vec3::X).collide(false),
            )?;
        }
        world.set_pair_ignored(a, b, true)?;
        run(&mut world, 60);
        assert_eq!(place(&world, b).x, 0.5);
        world.set_pair_ignored(a, b, false)?;
        run(&mut world, 60);
        near(place(&world, b).x - place(&world, a).x, if joined { 0.5 } else { 0.97 }, 0.035);
    }
    Ok(())
}

#[test]
fn a_hook_scales_the_masses_in_a_slow_and_in_a_swept_collision() -> Outcome {
    for (speed, hooked_first) in [(2.0, true), (2.0, false), (200.0, true), (200.0, false)] {
        for scale in [1.0, 0.25, 0.0] {
            let mut world = space();
            let bat = dynamic(0.0, 0.0, 0.0).contact_hook(true).continuous_collision(true);
            let mut both = [bat.linear_velocity(Vec3::X * speed), dynamic(1.5, 0.0, 0.0)];
            both.rotate_left(usize::from(!hooked_first));
            let mut ids =
                both.map(|each| world.create_body(&ball(0.5), &each.restitution(1.0)).unwrap());
            ids.rotate_left(usize::from(!hooked_first));
            for _ in 0..30 {
                world.step_with_hook(DT, |pending| {
                    refused(
                        pending.set_inverse_mass_scales(-1.0, 1.0),
                        "an inverse mass scale is -1",
                    );
                    pending.set_inverse_mass_scales(scale, 1.0).unwrap();
                })?;
            }
            near(velocity(&world, ids[0]).x / speed, (1.0 - scale) / (1.0 + scale), 0.01);
            near(velocity(&world, ids[1]).x / speed, 2.0 / (1.0 + scale), 0.01);
        }
    }
    Ok(())
}

#[test]
fn a_contact_without_a_response_is_reported_at_any_speed() -> Outcome {
    for speed in [3.0, 400.0] {
        let mut world = space();
        let pane = fixed(1.0, 0.0, 0.0).contact_hook(true).report_contacts(true);
        let pane = world.create_body(&block(0.02, 2.0, 2.0), &pane)?;
        let shot = world
            .create_body(&ball(0.1), &dynamic(0.0, 0.0, 0.0).linear_velocity(Vec3::X * speed))?;
        let mut events = Vec::new();
        for _ in 0..40 {
            world.step_with_hook(DT, |pending| pending.report_only())?;
            events.extend_from_slice(world.events());
        }
        assert!(matches!(events[0], PhysicsEvent::ContactBegan(contact) if contact.impulse == 0.0));
        assert_eq!(changes(events), [("began", [pane, shot]), ("ended", [pane, shot])]);
        assert_eq!(velocity(&world, shot), Vec3::X * speed);
    }
    Ok(())
}
