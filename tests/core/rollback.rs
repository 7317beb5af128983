//! Snapshots: in memory, as bytes, and in another process.

use crate::cooking::resealed;
use crate::game::{Game, assert_same_play};
use crate::support::*;
use fastrand::Rng;
use std::path::Path;
use std::process::{self, Command};
use std::{env, fs};

#[test]
fn the_number_of_threads_changes_nothing() -> Outcome {
    let alone = Game::new(1, 0)?.play(300)?;
    for threads in [1, 5] {
        assert_same_play(&Game::new(1, threads)?.play(300)?, &alone);
    }
    assert_ne!(Game::new(2, 0)?.play(300)?[299], alone[299]);
    Ok(())
}

#[test]
fn a_replay_is_bit_identical_whatever_happened_since_the_snapshot() -> Outcome {
    for seed in 0..4 {
        let (mut game, mut other) = (Game::new(seed, 1)?, Game::new(seed + 100, 3)?);
        for round in 0..25 {
            println!("seed {seed}, round {round}");
            let (snapshot, rng, hash) =
                (game.world.snapshot(), game.rng.clone(), game.world.state_hash());
            let (bytes, expected) = (snapshot.to_bytes(), game.play(20)?);

            // A future that is then thrown away.
            game.rng = Rng::with_seed(round);
            game.play(10)?;
            for (game, snapshot) in
                [(&mut game, snapshot), (&mut other, Snapshot::from_bytes(&bytes)?)]
            {
                game.world.restore(&snapshot)?;
                assert_eq!(game.world.state_hash(), hash);
                assert!(game.world.snapshot().to_bytes() == bytes);
                game.rng = rng.clone();
                assert_same_play(&game.play(20)?, &expected);
            }
        }
    }
    Ok(())
}

/// A pile depends on the impulses cached from the step before, so a snapshot without them shows.
#[test]
fn a_replay_of_a_large_pile_starts_from_the_same_contacts() -> Outcome {
    let (rng, shapes) = (&mut Rng::with_seed(30), solids()?);
    let mut world = PhysicsWorld::new(small().worker_threads(1))?;
    let (vertices, triangles) = grid(40, 0.5, |x, z| (x * x + z * z) / 20.0);
    world.create_body(&Shape::new_mesh(&vertices, &triangles)?.0, &fixed(0.0, 0.0, 0.0))?;
    for (_, shape) in shapes.iter().cycle().take(150) {
        let pose = Pose::new(to_rvec3(in_cube(rng, 4.0) + Vec3::Y * 6.0), turn(rng));
        world.create_body(
            shape,
            &BodySettings::new_dynamic().pose(pose).continuous_collision(rng.bool()),
        )?;
    }
    for step in 0..150 {
        let snapshot = world.snapshot();
        run(&mut world, 1);
        let expected = world.state_hash();
        world.restore(&snapshot)?;
        run(&mut world, 1);
        assert_eq!(world.state_hash(), expected, "step {step}");
    }
    Ok(())
}

/// Starts this same test again, which then takes the joiner's part.
#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a second process")]
fn a_late_joiner_in_another_process_plays_on_bit_identically() -> Outcome {
    const FOLDER: &str = "FERROJOLT_TEST_JOIN";
    if let Some(folder) = env::var_os(FOLDER) {
        let (folder, mut game) = (Path::new(&folder), Game::new(0, 2)?);
        let snapshot = Snapshot::from_bytes(&fs::read(folder.join("world"))?)?;
        game.world = PhysicsWorld::new(snapshot.world_settings())?;
        game.world.restore(&snapshot)?;
        let stored = BodyId::from_bits(fs::read_to_string(folder.join("id"))?.parse()?);
        let seen = [format!("{:?}", game.world.body(stored)?.settings())];
        return Ok(fs::write(
            folder.join("seen"),
            [&seen[..], &game.play(100)?].concat().join("\n"),
        )?);
    }

    let mut game = Game::new(3, 0)?;
    game.play(200)?;
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("join_{}", process::id()));
    let stored = game.world.body_ids().last().unwrap();
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("world"), game.world.snapshot().to_bytes())?;
    fs::write(folder.join("id"), stored.to_bits().to_string())?;
    let name = "rollback::a_late_joiner_in_another_process_plays_on_bit_identically";
    let joiner =
        Command::new(env::current_exe()?).args(["--exact", name]).env(FOLDER, &folder).output()?;
    assert!(joiner.status.success(), "{joiner:?}");
    let seen: Vec<String> =
        fs::read_to_string(folder.join("seen"))?.lines().map(String::from).collect();
    fs::remove_dir_all(folder)?;

    assert_eq!(seen[0], format!("{:?}", game.world.body(stored)?.settings()));
    game.rng = Rng::with_seed(0);
    assert_same_play(&seen[1..], &game.play(100)?);
    Ok(())
}

#[test]
fn a_restore_brings_back_bodies_ids_and_the_very_shapes() -> Outcome {
    let ((mut world, _), shape) = (floored(), cube(0.5));
    let kept = world.create_body(&shape, &dynamic(0.0, 0.5, 0.0).friction(0.7))?;
    let removed = world.create_body(&shape, &dynamic(3.0, 0.5, 0.0))?;
    let snapshot = world.snapshot();
    let newer = world.create_body(&shape, &dynamic(6.0, 0.5, 0.0))?;
    world.remove_body(removed)?;
    world.body_mut(kept)?.reconfigure(&ball(1.0), &fixed(0.0, 0.0, 0.0))?;
    world.set_gravity(Vec3::X)?;

    world.restore(&snapshot)?;
    assert!(!world.contains_body(newer) && world.gravity() == Vec3::NEG_Y * G);
    assert_eq!((world.body(kept)?.friction(), snapshot.body_count()), (0.7, 3));
    assert!([kept, removed].iter().all(|&id| world.body(id).unwrap().shape().is_same(&shape)));
    assert_eq!(world.collide_point(at(3.0, 0.5, 0.0), &ANY)?[0].body, removed);
    assert_eq!(world.create_body(&shape, &dynamic(6.0, 0.5, 0.0))?, newer);
    Ok(())
}

#[test]
fn a_world_that_is_too_small_refuses_and_stays_as_it_was() -> Outcome {
    let ((mut large, _), shape) = (floored(), cube(0.5));
    large.create_bodies((0..40u8).map(|x| (&shape, dynamic(x.into(), 0.5, 0.0))))?;
    run(&mut large, 2);
    for (settings, name) in [
        (small().max_bodies(40), "max_bodies is 40, must be at least 41"),
        (small().max_body_pairs(4).max_contact_constraints(4), "max_contact_constraints is 4"),
    ] {
        let mut world = PhysicsWorld::new(settings)?;
        world.create_body(&shape, &dynamic(0.0, 0.0, 0.0))?;
        let before = world.snapshot().to_bytes();
        refused(world.restore(&large.snapshot()), name);
        assert!(world.snapshot().to_bytes() == before);
    }
    Ok(())
}

#[test]
fn damaged_bytes_get_an_error_or_a_world_that_runs() -> Outcome {
    let mut game = Game::new(4, 0)?;
    game.play(80)?;
    let (bytes, rng) = (game.world.snapshot().to_bytes(), &mut Rng::with_seed(31));
    let cause = |bytes: &[u8]| Snapshot::from_bytes(bytes).unwrap_err();
    assert_eq!(cause(&ball(1.0).save_binary_state()?), BinaryStateError::NotBinaryState);
    assert_eq!(cause(&bytes[..bytes.len() - 1]), BinaryStateError::Truncated);
    assert_eq!(cause(&resealed(&bytes, |bytes| bytes[16] = 99)), BinaryStateError::OtherBuild);
    let mut loaded = 0;
    for _ in 0..1500 {
        let (at, bit) = (rng.usize(48..bytes.len()), 1 << rng.u8(..8));
        let mut damaged = bytes.clone();
        damaged[at] ^= bit;
        assert_eq!(cause(&damaged), BinaryStateError::Corrupt);
        if let Ok(snapshot) = Snapshot::from_bytes(&resealed(&damaged, |_| {})) {
            game.world.restore(&snapshot)?;
            game.world.step(DT)?;
            assert_all_finite(&game.world);
            loaded += 1;
        }
    }
    assert!((100..1400).contains(&loaded), "{loaded}");
    Ok(())
}

#[test]
fn the_golden_snapshot_loads_and_plays_on() -> Outcome {
    let bytes = golden("pile.snapshot", || {
        let (mut world, _) = floored();
        world.create_body(&cube(3.0), &fixed(0.0, 0.0, 0.0).sensor(true).user_data(1))?;
        let removed =
            world.create_body(&ball(0.5), &dynamic(9.0, 0.5, 0.0).report_contacts(true))?;
        let lift =
            world.create_body(&cube_mesh(), &kinematic(-9.0, 5.0, 0.0).mass(1.0).user_data(2))?;
        let shape = Shape::new_box_with_material(Vec3::splat(0.5), 0.05, &material(7))?;
        let level =
            |y: u8| dynamic(0.0, 0.5 + f32::from(y), 0.0).report_contacts(true).friction(0.75);
        world.create_bodies((0..2).map(|y| (&shape, level(y).user_data(3 + u64::from(y)))))?;
        run(&mut world, 10);
        world.remove_body(removed)?;
        world.body_mut(lift)?.move_to(at(-9.0, 6.0, 0.0))?;
        Ok(world.snapshot().to_bytes())
    })?;
    let snapshot = Snapshot::from_bytes(&bytes)?;
    let mut world = PhysicsWorld::new(snapshot.world_settings())?;
    world.restore(&snapshot)?;
    let [floor, sensor, lift, lower, upper] = world.body_ids().collect::<Vec<_>>()[..] else {
        panic!()
    };
    assert_eq!(
        [floor, sensor, lift, lower, upper].map(|id| world.body(id).unwrap().user_data()),
        [0, 1, 2, 3, 4]
    );
    assert!(world.body(sensor)?.overlaps().eq([lower, upper]));
    assert!(world.body(lower)?.contacts().map(|contact| contact.bodies[1]).eq([floor, upper]));
    assert!(world.body(upper)?.shape().is_same(world.body(lower)?.shape()));
    assert_eq!(
        (world.body(upper)?.friction(), world.body(upper)?.shape().materials()),
        (0.75, &[material(7)][..])
    );

    run(&mut world, 1);
    use PhysicsEvent::{ContactEnded, ContactPersisted};
    assert!(matches!(world.events(), [ContactEnded(_), ContactPersisted(_), ContactPersisted(_)]));
    run(&mut world, 60);
    near(place(&world, lift), v(-9.0, 6.0, 0.0), 1e-5);
    near(place(&world, upper), v(0.0, 1.5, 0.0), SLOP);
    assert!(!awake(&world, upper));
    Ok(())
}

#[test]
fn a_world_that_would_be_too_much_work_to_load_is_refused_on_request() -> Outcome {
    let repeated =
        |part: &Shape| Shape::new_compound(&[CompoundChild::new(part, Vec3::ZERO); 1000]);
    let (million, mut world) = (repeated(&repeated(&ball(0.5))?)?, empty_world());
    for count in 1..=134 {
        let wrapped = Shape::new_offset_center_of_mass(&million, Vec3::X * 0.001 * count as f32)?;
        world.create_body(&wrapped, &BodySettings::new_static().enabled(false))?;
        if count == 2 {
            assert_eq!(world.snapshot().try_to_bytes()?, world.snapshot().to_bytes());
        }
    }
    let cause = "the sum of all records' sub-shapes";
    refused(world.snapshot().try_to_bytes(), cause);
    refused(Snapshot::from_bytes(&world.snapshot().to_bytes()), cause);
    Ok(())
}

/// The step remembers how far apart two bodies were, and a snapshot does not.
#[test]
fn bodies_that_creep_together_touch_in_the_same_step_after_a_restore() -> Outcome {
    let mut shapes = Vec::from_iter(solids()?.into_iter().map(|(_, shape)| shape));
    let (rng, wood) = (&mut Rng::with_seed(31), cube(0.5));
    let cone = Shape::new_tapered_cylinder(0.25, 0.1, 0.6)?;
    shapes.extend([wood.clone(), cone.clone()]);
    let mut pairs = Vec::from_iter(shapes.iter().flat_map(|a| shapes.iter().map(move |b| [a, b])));
    // A rounded cone bulges, and the quick test of two boxes may give up where their edges are parallel.
    pairs.extend([[&cone; 2], [&wood; 2]].repeat(100));

    let settings = WorldSettings::default().worker_threads(0).gravity(Vec3::ZERO);
    let mut straight = PhysicsWorld::new(settings)?;
    for (number, [first, second]) in (0..).zip(pairs) {
        let home = to_rvec3(8.0 * v(f32::from(number % 20u16), f32::from(number / 20), 0.0));
        let (turns, way) = if std::ptr::eq(first, &wood) {
            let way = v(1.0, 1.0, 0.0) + in_cube(rng, 0.01);
            ([(); 2].map(|()| Quat::from_scaled_axis(in_cube(rng, 1e-4))), way.normalize())
        } else {
            ([turn(rng), turn(rng)], direction(rng))
        };
        let own = if rng.u32(..4) == 0 { fixed(0.0, 0.0, 0.0) } else { dynamic(0.0, 0.0, 0.0) };
        straight.create_body(first, &own.pose((home, turns[0])))?;
        let cast = ShapeCast::new(second, (home + to_rvec3(4.0 * way), turns[1]), -4.0 * way);
        let Some(hit) = straight.cast_shape(&cast, &ANY)? else { continue };
        let start = home + to_rvec3((4.0 - hit.distance + between(rng, 0.03, 0.08)) * way);
        let creeping = dynamic(0.0, 0.0, 0.0).linear_velocity(-0.04 * way).allow_sleeping(false);
        straight.create_body(second, &creeping.pose((start, turns[1])))?;
    }
    let mut restored = PhysicsWorld::new(settings)?;
    for step in 0..100 {
        restored.restore(&straight.snapshot())?;
        run(&mut straight, 1);
        run(&mut restored, 1);
        assert_eq!(straight.stats().contacts, restored.stats().contacts, "step {step}");
    }
    assert!(straight.stats().contacts > 200);
    Ok(())
}
