//! Parts with their own density, layers, sensor flag and events.

use crate::support::*;
use ferrojolt::PartId;
use std::collections::BTreeSet;

const GHOSTS: u32 = 2;

fn named(user_data: u64) -> PartSettings {
    own().user_data(user_data)
}

fn names(parts: [PartId; 2]) -> [u64; 2] {
    parts.map(|part| part.user_data)
}

/// The begins and ends of parts, each with the user data of the two.
fn part_events(events: &[PhysicsEvent]) -> Vec<(&'static str, [u64; 2])> {
    let each = events.iter().filter_map(|event| match *event {
        PhysicsEvent::PartContactBegan { parts, .. } => Some(("began", names(parts))),
        PhysicsEvent::PartContactEnded(parts) => Some(("ended", names(parts))),
        PhysicsEvent::PartEntered { sensor, part } => Some(("entered", names([sensor, part]))),
        PhysicsEvent::PartLeft { sensor, part } => Some(("left", names([sensor, part]))),
        _ => None,
    });
    each.collect()
}

#[test]
fn densities_give_the_mass_its_centre_and_its_inertia() -> Outcome {
    let shape = assembly(&[
        (&cube(0.5), v(-1.0, 0.0, 0.0), own()),
        (&cube(0.5), v(1.0, 0.0, 0.0), own().density(Some(3000.0))),
        (&ball(5.0), v(0.0, 3.0, 0.0), own().sensor(true)),
    ]);
    let mut world = space();
    let id = world.create_body(&shape, &dynamic(0.0, 0.0, 0.0))?;
    let mut body = world.body_mut(id)?;
    near(body.mass(), 4000.0, 0.01);
    near(body.density(), 2000.0, 0.01);
    near(to_vec3(body.center_of_mass()), v(0.5, 0.0, 0.0), 1e-5);
    let inertia = 4000.0 / 6.0 + 1000.0 * 1.5 * 1.5 + 3000.0 * 0.5 * 0.5;
    body.add_impulse_at(Vec3::Y * 100.0, at(1.5, 0.0, 0.0))?;
    near(body.angular_velocity(), Vec3::Z * 100.0 / inertia, 1e-6);

    near(body.apply_buoyancy(DT, &Fluid::new(at(0.0, 0.0, 0.0)))?, 0.5, 1e-4);
    refused(
        Shape::new_part(&shape, &own().density(Some(5.0))),
        "a part within the shape has a density",
    );
    refused(Shape::new_part(&ball(1.0), &own().density(Some(0.0))), "density is 0");
    let trigger = Shape::new_part(&ball(1.0), &own().sensor(true))?;
    refused(world.create_body(&trigger, &BodySettings::new_dynamic()), "mass is not given");
    Ok(())
}

#[test]
fn a_part_without_settings_is_its_shape_to_queries_and_steps() -> Outcome {
    for (name, shape) in every_kind()? {
        let part = Shape::new_part(&shape, &own())?;
        assert_eq!(part.mass_properties().mass, shape.mass_properties().mass, "{name}");
        assert_eq!(from_above(&part, 0.1, 0.1, 5.0), from_above(&shape, 0.1, 0.1, 5.0), "{name}");
        let bounced = |shape: &Shape| -> Outcome<Vec3> {
            let mut world = empty_world();
            world.create_body(shape, &BodySettings::new_static())?;
            let id = world.create_body(&ball(0.2), &dynamic(0.1, 1.4, 0.1))?;
            run(&mut world, 35);
            Ok(place(&world, id))
        };
        near(bounced(&part)?, bounced(&shape)?, 0.01);
    }
    Ok(())
}

/// Three slabs along X: an ordinary one, one that stops only ghosts, and a sensor.
fn three_slabs(thickness: f32) -> Shape {
    let slab = block(1.0, thickness, 1.0);
    assembly(&[
        (&slab, v(0.0, 0.0, 0.0), named(1)),
        (&slab, v(2.0, 0.0, 0.0), named(2).layer(Some(4)).collides_with(Some(GHOSTS))),
        (&slab, v(4.0, 0.0, 0.0), named(3).sensor(true)),
    ])
}

#[test]
fn layers_and_sensors_of_parts_decide_what_falls_through_at_any_speed() -> Outcome {
    let cases = [(1, [true, false, false]), (GHOSTS, [false, true, false])];
    for motion in [MotionType::Static, MotionType::Kinematic] {
        for (speed, (layer, held)) in [0.0, 300.0].into_iter().flat_map(|v| cases.map(|c| (v, c))) {
            let mut world = empty_world();
            world.create_body(&three_slabs(0.02), &BodySettings::new(motion).collides_with(1))?;
            for (x, held) in [0.0, 2.0, 4.0].into_iter().zip(held) {
                let thrown = dynamic(x, 1.0, 0.0).layer(layer).linear_velocity(Vec3::NEG_Y * speed);
                let id = world.create_body(&cube(0.1), &thrown)?;
                let events = part_events(&events_of(&mut world, 50));
                assert_eq!(place(&world, id).y > 0.0, held, "{motion:?} {speed} {layer} {x}");
                let sensed = [("entered", [3, 0]), ("left", [3, 0])];
                let count = if x == 4.0 && layer == 1 { 2 } else { 0 };
                assert_eq!(events, sensed[..count], "{motion:?} {speed} {layer} {x}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_body_rests_on_the_part_that_collides_and_not_on_its_larger_ones() -> Outcome {
    for speed in [0.0, 100.0] {
        for halo in [own().sensor(true), own().collides_with(Some(0))] {
            let shape =
                assembly(&[(&cube(0.1), Vec3::ZERO, own()), (&cube(0.5), Vec3::ZERO, halo)]);
            let (mut world, _) = floored();
            let thrown = dynamic(0.0, 1.0, 0.0).linear_velocity(Vec3::NEG_Y * speed);
            let id = world.create_body(&shape, &thrown)?;
            run(&mut world, 90);
            near(place(&world, id).y, 0.1, SLOP);
            assert!(!awake(&world, id));
        }
    }
    Ok(())
}

#[test]
fn the_backstop_guards_solid_parts_and_no_others() -> Outcome {
    for (x, held) in [(0.0, true), (2.0, false), (4.0, false)] {
        let mut world = empty_world();
        world.create_body(&three_slabs(0.005), &BodySettings::new_static())?;
        let can = world.create_body(&cube(0.04), &dynamic(x, 0.045, 0.0))?;
        let falling = dynamic(x, 0.7, 0.0).mass(5000.0).linear_velocity(Vec3::NEG_Y * 5.0);
        world.create_body(&cube(0.5), &falling)?;
        // It may be squeezed out, and slide off the rim.
        let is_under = |at: Vec3| at.y < 0.0 && (at.x - x).abs().max(at.z.abs()) < 0.9;
        let passes = (0..40).any(|_| {
            run(&mut world, 1);
            is_under(place(&world, can))
        });
        assert_eq!(!passes, held, "{x}");
    }
    Ok(())
}

#[test]
fn each_pair_of_parts_begins_and_ends_once() -> Outcome {
    let mut world = empty_world();
    let tile = block(1.0, 0.5, 2.0);
    let floor =
        assembly(&[(&tile, v(-1.0, -0.5, 0.0), named(1)), (&tile, v(1.0, -0.5, 0.0), named(2))]);
    world.create_body(&floor, &BodySettings::new_static())?;
    let (foot, loud) = (cube(0.1), |name| named(name).report_contacts(true));
    let feet = [
        (&foot, v(-1.0, 0.0, -1.0), loud(10)),
        (&foot, v(1.0, 0.0, -1.0), loud(11)),
        (&foot, v(0.0, 0.0, 1.0), loud(12)),
        (&foot, v(0.5, 0.0, 0.0), named(13)),
    ];
    let id = world.create_body(&assembly(&feet), &dynamic(0.0, 0.3, 0.0))?;
    let events = events_of(&mut world, 90);
    let pairs = [[1, 10], [1, 12], [2, 11], [2, 12]];
    assert_eq!(part_events(&events), pairs.map(|pair| ("began", pair)));
    assert!(!events.iter().any(|event| matches!(event, PhysicsEvent::ContactBegan(_))));
    assert!(!awake(&world, id) && world.events().is_empty());
    let listed: Vec<_> = world.body(id)?.touching_parts().map(names).collect();
    assert_eq!(listed, pairs.map(|[tile, foot]| [foot, tile]));

    // User data carries a part over into another shape.
    world.body_mut(id)?.set_shape(&assembly(&[feet[3], feet[2], feet[1], feet[0]]))?;
    let events = events_of(&mut world, 1);
    assert_eq!((part_events(&events), events.len()), (vec![], 4));
    world.remove_body(id)?;
    assert_eq!(part_events(&events_of(&mut world, 2)), pairs.map(|pair| ("ended", pair)));
    Ok(())
}

#[test]
fn without_user_data_each_child_is_a_part_and_a_mesh_is_one() -> Outcome {
    let mut world = empty_world();
    let floor = world.create_body(&flat_mesh(20, 0.5), &BodySettings::new_static())?;
    let brick = block(0.04, 0.1, 1.0);
    let row = (0..50u8).map(|at| CompoundChild::new(&brick, Vec3::X * 0.1 * f32::from(at)));
    let row = Shape::new_compound(&row.collect::<Vec<_>>())?;
    let shape = Shape::new_part(&row, &own().report_contacts(true))?;
    world.create_body(&shape, &dynamic(-2.5, 0.1, 0.0))?;
    let mut children = BTreeSet::new();
    for event in events_of(&mut world, 3) {
        if let PhysicsEvent::PartContactBegan { parts: [ground, own], .. } = event {
            assert_eq!((ground.body, ground.sub_shape), (floor, SubShapeId::ROOT));
            assert!(children.insert(row.compound_sub_shape(own.sub_shape).unwrap().index));
        }
    }
    assert_eq!(children.len(), 50);
    Ok(())
}

#[test]
fn a_sensor_part_finds_kinematic_bodies_and_sleepers_and_a_sensor_finds_parts() -> Outcome {
    let (mut world, _) = floored();
    let marked = |name| Shape::new_part(&cube(0.2), &named(name));
    let sleeper = world.create_body(&marked(7)?, &dynamic(4.0, 0.2, 0.0))?;
    let walker = world.create_body(&marked(8)?, &kinematic(4.0, 2.0, 0.6))?;
    run(&mut world, 60);
    // Neither the floor nor the solid slabs are of any concern to a static or kinematic body.
    let slabs =
        world.create_body(&three_slabs(0.3), &fixed(0.0, 0.0, 0.0).report_contacts(true))?;
    assert_eq!(part_events(&events_of(&mut world, 2)), [("entered", [3, 7])]);
    assert!(!awake(&world, sleeper));
    world.body_mut(walker)?.set_position(at(3.0, 0.2, 0.6))?;
    let events = events_of(&mut world, 60);
    assert_eq!((part_events(&events), events.len()), (vec![("entered", [3, 8])], 1));
    world.remove_body(slabs)?;
    assert_eq!(part_events(&events_of(&mut world, 1)), [("left", [3, 7]), ("left", [3, 8])]);

    let (mut world, loud) = (space(), |name| named(name).report_contacts(true));
    world.create_body(&block(0.1, 2.0, 2.0), &fixed(2.0, 0.0, 0.0).sensor(true))?;
    let train = assembly(&[(&cube(0.2), Vec3::X, loud(1)), (&cube(0.2), Vec3::X * 0.5, loud(2))]);
    world.create_body(&train, &dynamic(0.0, 0.0, 0.0).linear_velocity(Vec3::X * 2.0))?;
    let events = events_of(&mut world, 90);
    let order = [("entered", [0, 1]), ("entered", [0, 2]), ("left", [0, 1]), ("left", [0, 2])];
    assert_eq!((part_events(&events), events.len()), (order.to_vec(), 6));
    Ok(())
}

fn every_setting() -> Outcome<Shape> {
    let all = named(u64::MAX).friction(Some(0.5)).restitution(Some(0.25)).density(Some(400.0));
    let all = all.layer(Some(6)).collides_with(Some(5)).report_contacts(true);
    let slick =
        PhysicsMaterial::with_name(3, "ice")?.with_friction(0.125)?.with_restitution(0.75)?;
    Ok(assembly(&[
        (&cube(0.5), Vec3::ZERO, all),
        (&ball(0.5).with_material(&slick)?, Vec3::X, own()),
        (&ball(1.0), Vec3::NEG_X, own().sensor(true)),
    ]))
}

#[test]
fn parts_and_grips_are_cooked_with_the_shape() -> Outcome {
    let built = every_setting()?;
    let stored = golden("parts.shape", || Ok(built.save_binary_state()?))?;
    let restored = Shape::restore_binary_state(&stored)?;
    assert_eq!(restored.save_binary_state()?, built.save_binary_state()?);
    for point in [Vec3::X * 0.25, Vec3::X, Vec3::X * -1.5] {
        let id = restored.collide_point(point)?[0];
        assert_eq!(
            (restored.part_at(id), restored.surface(id)),
            (built.part_at(id), built.surface(id))
        );
    }
    let ice = restored.surface(restored.collide_point(Vec3::X)?[0]).unwrap().material.unwrap();
    assert_eq!((ice.friction(), ice.restitution()), (Some(0.125), Some(0.75)));
    Ok(())
}

#[test]
fn a_heap_of_parts_replays_from_bytes_on_any_threads() -> Outcome {
    let (mut world, floor) = floored();
    let drop =
        |n: u8| dynamic(f32::from(n % 3) * 0.9, 0.6 + f32::from(n) * 0.7, f32::from(n % 2) * 0.4);
    let shape = every_setting()?;
    let ids = world.create_bodies((0..12).map(|n| (&shape, drop(n).detect_all(n % 2 == 0))))?;
    world.set_pair_ignored(ids[11], floor, true)?;
    run(&mut world, 40);
    let bytes = world.snapshot().to_bytes();
    let expected = (events_of(&mut world, 60), world.state_hash());
    assert!(part_events(&expected.0).len() > 20);

    let snapshot = Snapshot::from_bytes(&bytes)?;
    let mut copy = PhysicsWorld::new(snapshot.world_settings().worker_threads(3))?;
    for world in [&mut copy, &mut world] {
        world.restore(&snapshot)?;
        assert!((events_of(world, 60), world.state_hash()) == expected);
    }
    Ok(())
}

#[test]
fn a_sensor_part_is_drawn_as_a_sensor() -> Outcome {
    let mut world = space();
    world.create_body(
        &Shape::new_scaled(&three_slabs(0.5), Vec3::splat(2.0))?,
        &BodySettings::new_static(),
    )?;
    let mut lines = 0;
    world.debug_draw(&DebugDrawSettings::default(), &mut |from: RVec3, _, item| {
        assert!(if item == DebugItem::Sensor { from.x > 5.99 } else { from.x < 6.01 });
        lines += usize::from(item == DebugItem::Sensor);
    })?;
    assert_eq!(lines, 12 * 3);
    Ok(())
}

#[test]
fn the_sensor_part_of_a_sleeper_notices_what_is_built_in_it() -> Outcome {
    let (mut world, _) = floored();
    let eye = named(1).sensor(true);
    let robot = assembly(&[(&cube(0.5), Vec3::ZERO, own()), (&ball(1.0), Vec3::Y * 2.0, eye)]);
    let robot = world.create_body(&robot, &dynamic(0.0, 0.5, 0.0))?;
    run(&mut world, 60);
    let wall = world.create_body(&cube(0.5), &fixed(1.0, 2.5, 0.0))?;
    assert_eq!(part_events(&events_of(&mut world, 2)), [("entered", [1, 0])]);
    assert!(!awake(&world, robot));
    world.remove_bodies_without_waking(&[wall])?;
    assert_eq!(part_events(&events_of(&mut world, 2)), [("left", [1, 0])]);
    Ok(())
}

#[test]
fn a_name_that_covers_a_solid_and_a_sensor_enters_a_sensor_once() -> Outcome {
    let mut world = space();
    let both =
        [named(1), named(1).sensor(true)].map(|own| Shape::new_part(&cube(0.5), &own).unwrap());
    let both =
        Shape::new_compound(&both.each_ref().map(|part| CompoundChild::new(part, Vec3::ZERO)))?;
    world.create_body(
        &Shape::new_part(&cube(1.0), &named(2).sensor(true))?,
        &fixed(0.0, 0.0, 0.0),
    )?;
    let id = world.create_body(&both, &dynamic(0.0, 0.0, 0.0))?;
    assert_eq!(part_events(&events_of(&mut world, 2)), [("entered", [1, 2]), ("entered", [2, 1])]);
    assert_eq!(Vec::from_iter(world.body(id)?.touching_parts().map(names)), [[1, 2]]);
    Ok(())
}
