//! The room that a snapshot needs, and worlds that take their sizes from a file.

use crate::support::*;

/// Bodies of these shapes in turn, at rest side by side on a floor, each with one contact.
fn resting(settings: WorldSettings, shapes: &[Shape], count: u16) -> Outcome<PhysicsWorld> {
    let mut world = PhysicsWorld::new(settings)?;
    world.create_body(&block(200.0, 1.0, 200.0), &fixed(0.0, -1.0, 0.0))?;
    let start = |number: u16| {
        let [x, z] = [number % 40, number / 40].map(|step| 3.0 * f32::from(step));
        dynamic(x, 0.5, z).allow_sleeping(false)
    };
    world.create_bodies(shapes.iter().cycle().zip((0..count).map(start)))?;
    world.step(DT)?;
    world.step(DT)?;
    Ok(world)
}

fn sized(bodies: u16, pairs: u32, constraints: u32) -> WorldSettings {
    let settings = small().max_bodies(u32::from(bodies) + 1);
    settings.max_body_pairs(pairs).max_contact_constraints(constraints)
}

/// With one, two and four points of contact, which Jolt pads differently.
fn mixes() -> Outcome<[Vec<Shape>; 3]> {
    let lying = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let log = Shape::new_rotated_translated(&Shape::new_capsule(0.5, 0.5)?, Vec3::ZERO, lying)?;
    Ok([vec![cube(0.5)], vec![ball(0.5)], vec![cube(0.5), ball(0.5), log]])
}

/// Restores `source` into a world of each size. Returns which of them took it.
fn restore_into(source: &mut PhysicsWorld, sizes: &[WorldSettings]) -> Outcome<Vec<bool>> {
    let (snapshot, hash) = (source.snapshot(), source.state_hash());
    let length = snapshot.to_bytes().len();
    run(source, 1);
    let restore = |&settings| -> Outcome<bool> {
        let mut world = PhysicsWorld::new(settings)?;
        world.create_body(&ball(0.5), &dynamic(0.0, 9.0, 0.0))?;
        let before = world.snapshot().to_bytes();
        if let Err(cause) = world.restore(&snapshot) {
            assert!(cause.to_string().starts_with("max_contact_constraints is"), "{cause}");
            assert!(world.snapshot().to_bytes() == before, "{settings:?}");
            return Ok(false);
        }
        let found = (world.snapshot().to_bytes().len(), world.state_hash());
        assert_eq!(found, (length, hash), "{settings:?}");
        assert!(world.step(DT)?.is_complete(), "{settings:?}");
        assert_eq!(world.state_hash(), source.state_hash(), "{settings:?}");
        Ok(true)
    };
    sizes.iter().map(restore).collect()
}

#[test]
fn contacts_are_restored_whole_or_refused_at_every_size() -> Outcome {
    for shapes in mixes()? {
        let mut source = resting(small(), &shapes, 24)?;
        for pairs in [1, 12, 23, 24, 25, 500] {
            let sizes: Vec<_> = (20..34).map(|constraints| sized(24, pairs, constraints)).collect();
            let taken = restore_into(&mut source, &sizes)?;
            assert!(taken.is_sorted() && !taken[3] && taken[13], "{pairs}: {taken:?}");
            assert!(taken[4] || pairs < 24, "{pairs}: {taken:?}");
        }
    }
    Ok(())
}

#[test]
fn a_thousand_cubes_fit_room_for_exactly_a_thousand_contacts() -> Outcome {
    let mut source = resting(small().max_bodies(1001), &[cube(0.5)], 1000)?;
    let exact = sized(1000, 1000, 1000);
    let sizes = [exact.max_contact_constraints(999), exact, exact.worker_threads(1)];
    assert_eq!(restore_into(&mut source, &sizes)?, [false, true, true]);
    Ok(())
}

/// These worlds range from overflowing, through full to the last byte, to roomy.
#[test]
fn a_snapshot_fits_a_world_of_its_own_sizes_however_full_that_was() -> Outcome {
    for (shapes, threads) in mixes()?.iter().zip([0, 1, 3]) {
        for (pairs, constraints) in [(1, 1), (1, 30), (4, 24), (9, 24), (24, 20), (24, 24), (99, 1)]
        {
            let world = resting(sized(24, pairs, constraints).worker_threads(threads), shapes, 24)?;
            let bytes = world.snapshot().to_bytes();
            let snapshot = Snapshot::from_bytes(&bytes)?;
            let mut copy = PhysicsWorld::new(snapshot.world_settings().worker_threads(0))?;
            copy.restore(&snapshot)?;
            assert!(copy.snapshot().to_bytes() == bytes, "{pairs}, {constraints}");
        }
    }
    Ok(())
}

#[test]
fn a_snapshot_loads_with_more_overlaps_than_its_world_has_constraints() -> Outcome {
    let (mut world, bead) = (PhysicsWorld::new(sized(60, 60, 1))?, ball(0.1));
    world.create_body(&block(70.0, 1.0, 1.0), &fixed(0.0, 0.0, 0.0).sensor(true))?;
    world.create_bodies((0..60u8).map(|place| (&bead, dynamic(f32::from(place), 0.0, 0.0))))?;
    assert!(world.step(DT)?.is_complete());
    assert_eq!(joined(&world)?.state_hash(), world.state_hash());
    Ok(())
}

fn joined(world: &PhysicsWorld) -> Outcome<PhysicsWorld> {
    let snapshot = Snapshot::from_bytes(&world.snapshot().to_bytes())?;
    let mut copy = PhysicsWorld::new(snapshot.world_settings().worker_threads(0))?;
    copy.restore(&snapshot)?;
    assert_eq!(copy.settings(), world.settings());
    Ok(copy)
}

#[test]
fn a_large_and_nearly_empty_world_fills_up_alike_after_a_save() -> Outcome {
    const BODIES: u32 = 17_000;
    let mut world = resting(small().max_bodies(BODIES), &[cube(0.5)], 9)?;
    let mut copy = joined(&world)?;
    let (early, post) = (copy.snapshot(), cube(0.1));
    let play = |world: &mut PhysicsWorld| -> Outcome<Vec<String>> {
        let mut log = Vec::new();
        let sleeper = dynamic(-9.0, 0.6, 0.0).report_sleep(true).report_contacts(true).asleep(true);
        let sleeper = world.create_body(&ball(0.5), &sleeper)?;
        // Each batch passes a size at which the copy grows, with news that waits for the next step.
        for count in [512, 513, 10_241, BODIES as usize] {
            let mut body = world.body_mut(sleeper)?;
            if body.is_active() {
                body.sleep()
            } else {
                body.wake()
            }
            let start = |number: usize| fixed((number % 128) as f32, 9.0, (number / 128) as f32);
            world.create_bodies((world.body_count() + 1..count).map(|at| (&post, start(at))))?;
            let (last, mut moved) = (world.create_body(&post, &start(0))?, Vec::new());
            log.push(format!("{last:?} {:?}", world.events()));
            run(world, 1);
            world.read_moved_poses(&mut moved);
            log.push(format!("{:?} {moved:?}", world.events()));
        }
        refused(world.create_body(&post, &fixed(0.0, 0.0, 0.0)), "17000");
        log.push(world.state_hash().to_string());
        Ok(log)
    };
    // A restore counts as moving every body, until the next step.
    run(&mut world, 1);
    run(&mut copy, 1);
    assert_eq!(play(&mut copy)?, play(&mut world)?);

    let mut late = PhysicsWorld::new(early.world_settings())?;
    late.restore(&world.snapshot())?;
    assert_eq!(late.state_hash(), world.state_hash());
    copy.restore(&early)?;
    assert_eq!(copy.body_count(), 10);
    Ok(())
}

/// They have more pairs than a claim is granted at first.
#[test]
fn a_heap_in_a_large_world_gets_its_room_after_a_save() -> Outcome {
    let world =
        PhysicsWorld::new(small().max_bodies(700).max_body_pairs(1 << 20).gravity(Vec3::ZERO))?;
    let settings = joined(&world)?.settings().max_contact_constraints(1);
    let mut world = PhysicsWorld::new(settings)?;
    // Their bounds overlap, and their shapes are too far apart to touch.
    let diagonal = Quat::from_rotation_z(std::f32::consts::FRAC_PI_4);
    let rod = Shape::new_capsule(200.0, 0.01)?;
    let start = |number: u16| dynamic(0.1 * f32::from(number), 0.0, 0.0).rotation(diagonal);
    world.create_bodies((0..700).map(|number| (&rod, start(number))))?;
    run(&mut world, 1);
    Ok(())
}

/// Pairs grow with the square of a file's size, so only the program can allow them all.
#[test]
fn a_save_game_loses_nothing_at_the_defaults_and_is_capped_with_its_own_settings() -> Outcome {
    let defaults = WorldSettings::default();
    let mut world = PhysicsWorld::new(defaults.gravity(Vec3::ZERO))?;
    // Their bounds overlap, and their shapes are too far apart to touch.
    let diagonal = Quat::from_rotation_z(std::f32::consts::FRAC_PI_4);
    let rod = Shape::new_capsule(200.0, 0.01)?;
    let start = |number: u16| dynamic(0.1 * f32::from(number), 0.0, 0.0).rotation(diagonal);
    world.create_bodies((0..1400).map(|number| (&rod, start(number))))?;
    let snapshot = Snapshot::from_bytes(&world.snapshot().to_bytes())?;
    assert!(world.step(DT)?.is_complete());

    for (settings, has_room) in [(defaults, true), (snapshot.world_settings(), false)] {
        let mut loaded = PhysicsWorld::new(settings)?;
        loaded.restore(&snapshot)?;
        assert_eq!(loaded.step(DT)?.is_complete(), has_room);
        assert!(!has_room || loaded.state_hash() == world.state_hash());
    }
    Ok(())
}

#[test]
fn a_default_world_refuses_no_body() -> Outcome {
    let (mut world, post) = (PhysicsWorld::new(WorldSettings::default())?, cube(0.1));
    for number in 0..20_000u16 {
        let [x, z] = [number % 200, number / 200].map(f32::from);
        let id = world.create_body(&post, &fixed(x, 0.0, z))?;
        if number.is_power_of_two() {
            let hit = world.cast_ray(&ray(v(x, 1.0, z), Vec3::NEG_Y), &ANY)?;
            assert_eq!(hit.map(|hit| hit.body), Some(id));
        }
    }
    assert_eq!(world.bodies_near_sphere(RVec3::ZERO, 1000.0, &ANY)?.len(), 20_000);
    Ok(())
}

#[test]
fn a_default_world_drops_no_contact() -> Outcome {
    const BALLS: usize = 600;
    let (mut world, ball) = (PhysicsWorld::new(WorldSettings::default())?, ball(0.5));
    let start = |number| dynamic(0.001 * number as f32, 0.0, 0.0).report_contacts(true);
    world.create_bodies((0..BALLS).map(|number| (&ball, start(number))))?;
    assert!(world.step(DT)?.is_complete());
    assert_eq!(world.events().len(), BALLS * (BALLS - 1) / 2);
    Ok(())
}
