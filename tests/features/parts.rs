//! Parts and materials as wheels, characters and cloth meet them.

use crate::garage::*;
use crate::support::*;

/// Two squares of 400 m that meet at z = 0, and have their own frictions.
fn two_roads(frictions: [f32; 2]) -> Outcome<[Shape; 2]> {
    let (vertices, triangles) = grid(2, 400.0, |_, _| 0.0);
    let materials = frictions.map(rough);
    let settings = MeshSettings::default().materials(&materials, &[0, 0, 0, 0, 1, 1, 1, 1]);
    let half = slab(200.0);
    let part = |side: usize, z| (&half, Vec3::Z * z, own().friction(Some(frictions[side])));
    let mesh = Shape::new_mesh_with_settings(&vertices, &triangles, &settings)?.0;
    Ok([mesh, assembly(&[part(0, -200.0), part(1, 200.0)])])
}

fn braking_distance(model: &Model, shape: &Shape, ground: &BodySettings, z: f32) -> f32 {
    let mut rig = Rig::new(model, 60, shape, ground, at(0.0, 0.0, z).into());
    rig.run(1.0);
    rig.world.body_mut(rig.id).unwrap().set_linear_velocity(Vec3::Z * 8.0).unwrap();
    rig.run(4.0);
    rig.place().z - z
}

#[test]
fn wheels_grip_a_material_or_a_part_as_they_would_a_body_of_that_friction() -> Outcome {
    let ([mut model, ..], frictions) = (models(), [0.05, 0.6]);
    for tester in TESTERS {
        model.settings.tester = tester;
        for (friction, z) in frictions.into_iter().zip([-100.0, 100.0]) {
            let expected = braking_distance(&model, &slab(400.0), &road().friction(friction), z);
            for shape in two_roads(frictions)? {
                near(braking_distance(&model, &shape, &road(), z), expected, 0.03 * expected);
            }
        }
    }
    Ok(())
}

/// A floor, and 0.2 m above it a sheet with these settings.
fn covered_floor(sheet: PartSettings) -> Shape {
    assembly(&[(&slab(20.0), Vec3::ZERO, own()), (&slab(20.0), Vec3::Y * 0.2, sheet)])
}

/// With how much higher things rest on each.
fn sheets() -> [(PartSettings, f32); 4] {
    let others = [own().sensor(true), own().layer(Some(0)), own().collides_with(Some(2))];
    [(own(), 0.2), (others[0], 0.0), (others[1], 0.0), (others[2], 0.0)]
}

#[test]
fn wheels_pass_through_sensor_parts_and_those_of_other_layers() {
    let [mut model, ..] = models();
    for tester in TESTERS {
        model.settings.tester = tester;
        let height = |shape: &Shape| {
            let mut rig = Rig::new(&model, 60, shape, &road(), at(0.0, 0.2, 0.0).into());
            rig.run(2.0);
            rig.place().y
        };
        let usual = height(&slab(20.0));
        for (sheet, lift) in sheets() {
            near(height(&covered_floor(sheet)), usual + lift, 0.01);
        }
    }
}

#[test]
fn cloth_passes_through_sensor_parts_and_those_of_other_layers() -> Outcome {
    for (sheet, lift) in sheets() {
        let mut world = empty_world();
        world.create_body(&covered_floor(sheet), &road())?;
        let (mesh, settings) = (SoftBodyMesh::grid(4, 4, 0.2)?, SoftBodySettings::default());
        let id = world.create_soft_body(&mesh, at(0.0, 0.4, 0.0), &settings)?;
        run(&mut world, 40);
        near(to_vec3(world.soft_body(id)?.bounds().min).y, lift + 0.01, 0.005);
    }
    Ok(())
}

#[test]
fn cloth_slides_on_a_material_as_on_a_body_of_that_friction() -> Outcome {
    let slide = |shape: &Shape, ground: BodySettings, z: f32| -> Outcome<f32> {
        let mut world = empty_world();
        world.create_body(shape, &ground)?;
        let (mesh, settings) = (SoftBodyMesh::grid(4, 4, 0.2)?, SoftBodySettings::default());
        let id = world.create_soft_body(&mesh, at(0.0, 0.01, z), &settings)?;
        world
            .soft_body_mut(id)?
            .set_velocities(&Vec::from_iter((0..16).map(|at| (at, Vec3::X * 2.0))))?;
        run(&mut world, 60);
        Ok(to_vec3(world.soft_body(id)?.bounds().min).x)
    };
    for (friction, z) in [(0.05, -10.0), (0.9, 10.0)] {
        let expected = slide(&slab(50.0), road().friction(friction), z)?;
        for shape in two_roads([0.05, 0.9])? {
            near(slide(&shape, road(), z)?, expected, 0.05 * expected);
        }
    }
    Ok(())
}

fn walker(world: &mut PhysicsWorld, shape: &Shape, height: f32) -> Result<BodyId, BodyError> {
    world.create_character(shape, &kinematic(0.0, height, 0.0), &CharacterSettings::default())
}

/// Returns all events.
fn walk(world: &mut PhysicsWorld, id: BodyId, velocity: Vec3) -> Outcome<Vec<PhysicsEvent>> {
    let mut events = Vec::new();
    for _ in 0..60 {
        events.extend(events_of(world, 1));
        world.character_mut(id)?.update(DT, velocity)?;
    }
    Ok(events)
}

#[test]
fn a_character_wades_through_sensor_parts_and_those_of_other_layers() -> Outcome {
    for (sheet, lift) in sheets() {
        let mut world = empty_world();
        world.create_body(&covered_floor(sheet), &road())?;
        let id = walker(&mut world, &Shape::new_standing_capsule(1.8, 0.3)?, 0.4)?;
        let events = walk(&mut world, id, Vec3::X * 3.0)?;
        near(place(&world, id), v(3.0, lift + 0.02, 0.0), 0.01);
        assert_eq!(events.len(), usize::from(sheet.sensor), "{events:?}");
    }
    Ok(())
}

#[test]
fn a_character_is_stopped_by_its_solid_parts_unless_the_pair_is_ignored() -> Outcome {
    let body = Shape::new_standing_capsule(1.8, 0.3)?;
    for reach in [own().sensor(true), own().collides_with(Some(2))] {
        let shape = assembly(&[(&body, Vec3::ZERO, own()), (&ball(1.5), Vec3::Y, reach)]);
        let (mut world, _) = floored();
        let wall = world.create_body(&block(0.5, 2.0, 2.0), &fixed(2.5, 2.0, 0.0))?;
        let id = walker(&mut world, &shape, 0.02)?;
        walk(&mut world, id, Vec3::X * 3.0)?;
        near(place(&world, id), v(1.68, 0.02, 0.0), 0.01);
        world.set_pair_ignored(id, wall, true)?;
        walk(&mut world, id, Vec3::X * 3.0)?;
        near(place(&world, id), v(4.68, 0.02, 0.0), 0.01);
    }
    let ghost = Shape::new_part(&body, &own().sensor(true).density(Some(1.0)))?;
    refused(walker(&mut empty_world(), &ghost, 0.0), "more than sensor parts");
    Ok(())
}

#[test]
fn a_stored_world_keeps_its_pairs_and_what_touches() -> Outcome {
    let stored = golden("pairs.snapshot", || {
        let (mut world, floor) = floored();
        let foot = own().friction(Some(0.5)).report_contacts(true).user_data(3);
        let robot = assembly(&[
            (&cube(0.5), Vec3::ZERO, foot),
            (&ball(1.0), Vec3::ZERO, own().sensor(true).user_data(4)),
        ]);
        world.create_body(&robot, &dynamic(0.0, 0.5, 0.0))?;
        let zone = fixed(9.0, 0.0, 0.0).sensor(true).detect_all(true);
        let zones = world.create_bodies([(&cube(1.0), zone); 2])?;
        zones.iter().try_for_each(|&zone| world.set_pair_ignored(floor, zone, true))?;
        let settings = SoftBodySettings::default().report_contacts(true);
        world.create_soft_body(&SoftBodyMesh::grid(2, 2, 1.0)?, at(4.0, 0.01, 0.0), &settings)?;
        run(&mut world, 5);
        Ok(world.snapshot().to_bytes())
    })?;
    let snapshot = Snapshot::from_bytes(&stored)?;
    assert!(
        snapshot.to_bytes()[ferrojolt::FileHead::SIZE..] == stored[ferrojolt::FileHead::SIZE..]
    );
    let mut world = PhysicsWorld::new(snapshot.world_settings().worker_threads(0))?;
    world.restore(&snapshot)?;
    let ids = Vec::from_iter(world.body_ids());
    assert_eq!(Vec::from_iter(world.ignored_pairs()), [[ids[0], ids[2]], [ids[0], ids[3]]]);
    let names = world.body(ids[1])?.touching_parts().map(|[own, _]| own.user_data);
    assert_eq!(Vec::from_iter(names), [3, 4]);
    assert!(world.body(ids[2])?.detect_all() && world.body(ids[2])?.overlaps().eq([ids[3]]));
    assert!(world.soft_body(world.soft_body_ids().next().unwrap())?.touching().eq([ids[0]]));

    // Two of parts, two of sensors and one of the cloth.
    world.remove_bodies(&ids)?;
    assert_eq!(events_of(&mut world, 1).len(), 5);
    Ok(())
}

#[test]
fn deltas_carry_parts_and_pairs_as_they_come_and_go() -> Outcome {
    let (mut world, floor) = floored();
    let mut base = world.snapshot();
    let (foot, loud) = (cube(0.2).with_material(&rough(0.7))?, own().report_contacts(true));
    let shape = assembly(&[
        (&foot, Vec3::X, loud),
        (&foot, Vec3::Z, loud),
        (&ball(1.0), Vec3::ZERO, own().sensor(true)),
    ]);
    let thrown = |y| dynamic(0.0, y, 0.0).angular_velocity(Vec3::X * y);
    let ids = world.create_bodies([0.5, 1.5, 3.0].map(|y| (&shape, thrown(y))))?;
    for tick in 0..90 {
        world.set_pair_ignored(floor, ids[2], tick % 8 < 4)?;
        run(&mut world, 1);
        let snapshot = world.snapshot();
        base = Snapshot::from_delta(&base, &snapshot.delta_from(&base))?;
        assert!(base.to_bytes() == snapshot.to_bytes(), "{tick}");
    }
    Ok(())
}
