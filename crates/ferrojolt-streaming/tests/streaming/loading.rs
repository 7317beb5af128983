//! What is in the world, and when.

use crate::*;
use ferrojolt_streaming::{CellState, ObjectId, Pack, StreamError};

#[test]
fn only_the_ground_near_a_mover_is_loaded_and_before_its_first_step() -> Result {
    let mut game = Game::on_road(StreamSettings::default())?;
    game.run(1)?;
    assert_eq!(game.world.body_count(), 0);
    let ball = game.ball(at(500.0, 0.5, 0.0))?;
    game.run(1)?;
    assert!(game.world.body(ball)?.linear_velocity().length() < 1e-4, "it was held from the start");
    // 0.5 m of ball, 8.3 m of step and 4 m of margin reach one slab to each side.
    assert_eq!(game.level.stats().in_world, 3);
    assert!(game.has_ground(at(510.0, 0.0, 0.0))? && !game.has_ground(at(520.0, 0.0, 0.0))?);
    Ok(())
}

#[test]
fn reach_grows_with_speed_and_only_ahead() -> Result {
    // Behind it lies only what one step could reach, at 500 m/s or three times its speed.
    for (speed, loaded, behind) in [(0.0, 3, 480.0), (100.0, 8, 480.0), (300.0, 20, 470.0)] {
        let mut game = Game::on_road(StreamSettings::default().look_ahead(0.5))?;
        let ball = game.ball(at(500.0, 0.5, 0.0))?;
        game.world.body_mut(ball)?.set_linear_velocity(Vec3::X * speed)?;
        game.level.update(&mut game.world, DT)?;
        assert_eq!(game.level.stats().in_world, loaded);
        assert!(
            game.has_ground(at(500.0 + speed / 2.0, 0.0, 0.0))?
                && !game.has_ground(at(behind, 0.0, 0.0))?
        );
    }
    Ok(())
}

#[test]
fn a_shot_that_a_force_launches_within_the_step_meets_its_wall() -> Result {
    let mut game = Game::new(StreamSettings::default().margin(0.0).look_ahead(0.0))?;
    game.level.insert(
        &Shape::new_box(Vec3::new(0.1, 5.0, 5.0))?,
        at(7.0, 0.0, 0.0),
        &BodySettings::new_static(),
    )?;
    let shot = BodySettings::new_dynamic().mass(1.0).continuous_collision(true);
    let shot = game.world.create_body(&Shape::new_sphere(0.1)?, &shot)?;
    game.world.body_mut(shot)?.add_force(Vec3::X * 1e6)?;
    game.run(2)?;
    assert!((6.7..6.9).contains(&game.world.body(shot)?.position().x));
    Ok(())
}

#[test]
fn ground_that_passes_from_one_holder_to_another_is_never_reloaded() -> Result {
    let mut game = Game::on_road(StreamSettings::default().unload_delay(0.0))?;
    let mut point = game.level.add_point(at(200.0, 0.0, 0.0), 1.0)?;
    for _ in 0..5 {
        game.run(1)?;
        game.level.remove_point(point)?;
        point = game.level.add_point(at(201.0, 0.0, 0.0), 2.0)?;
    }
    assert_eq!((game.level.stats().loads, game.level.stats().unloads), (1, 0));
    Ok(())
}

#[test]
fn unloading_waits_and_a_return_starts_the_wait_again() -> Result {
    let mut game = Game::on_road(StreamSettings::default().unload_delay(1.0))?;
    let (home, away) = (at(200.0, 0.0, 0.0), at(800.0, 0.0, 0.0));
    let camera = game.level.add_point(home, 1.0)?;
    for (place, steps) in [(home, 1), (away, 50), (home, 1), (away, 59)] {
        game.level.move_point(camera, place, 1.0)?;
        game.run(steps)?;
        assert!(game.has_ground(home)?);
    }
    assert_eq!(game.level.stats().loads, 2);
    game.run(3)?;
    assert!(!game.has_ground(home)?);
    assert_eq!(
        game.level.stats().in_memory,
        5,
        "only what is within the prefetch margin of the camera"
    );
    Ok(())
}

#[test]
fn queries_see_nothing_in_an_unloaded_place_until_it_is_loaded_for_them() -> Result {
    let mut game = Game::on_road(StreamSettings::default().unload_delay(0.1))?;
    let (target, region) = (at(700.0, 0.0, 0.0), around(at(700.0, 0.0, 0.0), 2.0));
    assert!(!game.has_ground(target)? && !game.level.is_loaded(region)?);
    game.level.load_region(&mut game.world, region)?;
    assert!(game.has_ground(target)? && game.level.is_loaded(region)?);

    let body = game.world.body_ids().next().ok_or("no body")?;
    assert_eq!(game.level.object(body).and_then(|object| game.level.body(object)), Some(body));
    game.run(8)?;
    assert_eq!((game.world.body_count(), game.level.object(body)), (0, None));
    Ok(())
}

#[test]
fn a_character_keeps_its_ground_whether_it_runs_or_stands() -> Result {
    let mut game = Game::on_road(StreamSettings::default().unload_delay(0.0))?;
    let (shape, body) = (Shape::new_standing_capsule(1.8, 0.3)?, BodySettings::new_kinematic());
    let player = game.world.create_character(&shape, &body, &CharacterSettings::default())?;
    for _ in 0..180 {
        game.run(1)?;
        game.world.character_mut(player)?.update(DT, Vec3::X * 100.0)?;
    }
    let end = game.world.character(player)?.position();
    assert!(
        game.world.character(player)?.is_on_ground() && end.distance(at(300.0, 0.0, 0.0)) < 1.0,
        "{end}"
    );

    game.run(120)?;
    assert!(!game.world.body(player)?.is_active());
    assert!(game.has_ground(end)? && !game.has_ground(at(0.0, 0.0, 0.0))?);
    Ok(())
}

#[test]
fn random_edits_load_what_brute_force_would() -> Result {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut game = Game::new(StreamSettings::default().unload_delay(0.0))?;
    let place =
        |rng: &mut fastrand::Rng| to_rvec3((Vec3::new(rng.f32(), 0.5, rng.f32()) - 0.5) * 2000.0);
    let camera = game.level.add_point(RVec3::ZERO, 1.0)?;
    let (mut objects, mut loaded) = (Vec::<(ObjectId, Aabb)>::new(), 0);
    for _ in 0..200 {
        for _ in 0..5 {
            let shape =
                Shape::new_box(Vec3::new(rng.f32(), 0.01, rng.f32()).powf(4.0) * 400.0 + 0.1)?;
            let pose = (place(&mut rng), Quat::from_rotation_y(rng.f32()));
            objects.push((
                game.level.insert(&shape, pose, &BodySettings::new_static())?,
                shape.bounds_at(pose)?,
            ));
        }
        for _ in 0..3 {
            game.level
                .remove(&mut game.world, objects.swap_remove(rng.usize(..objects.len())).0)?;
        }
        let (center, radius) = (place(&mut rng), rng.f32() * 200.0);
        game.level.move_point(camera, center, radius)?;
        game.run(1)?;
        for &(id, bounds) in &objects {
            let gap = to_vec3(center.clamp(bounds.min, bounds.max) - center).abs().max_element();
            // A reach is rounded up to the next 2 m.
            match game.level.body(id) {
                Some(_) => assert!(gap <= radius + 2.001),
                None => assert!(gap > radius),
            }
        }
        loaded += game.world.body_count();
    }
    assert!(loaded > 1000, "the test must load something: {loaded}");
    Ok(())
}

#[test]
fn the_audit_finds_a_body_that_was_removed_behind_the_streamers_back() -> Result {
    let mut game = Game::on_road(StreamSettings::default())?;
    game.level.add_point(at(0.0, 0.0, 0.0), 1.0)?;
    game.run(1)?;
    let body = game.world.body_ids().next().ok_or("no body")?;
    game.world.remove_body(body)?;
    assert!(matches!(game.level.audit(&game.world), Err(StreamError::Audit { .. })));
    game.level.unload_all(&mut game.world);
    game.run(1)
}

#[test]
fn debug_lines_show_each_cell_in_its_state() -> Result {
    let mut game = Game::on_road(StreamSettings::default().prefetch_margin(100.0))?;
    let camera = game.level.add_point(at(900.0, 0.0, 0.0), 1.0)?;
    game.run(1)?;
    game.level.move_point(camera, at(200.0, 0.0, 0.0), 1.0)?;
    game.run(1)?;
    let mut sides = Vec::new();
    game.level
        .debug_draw(around(RVec3::ZERO, 2000.0), |from, to, state| sides.push((from, to, state)))?;
    // Slabs of 10 m lie in cells of 32 m, and 31 of those cover the road.
    assert_eq!(sides.len(), 4 * 31);
    assert!(sides.iter().all(|(from, to, _)| from.distance(*to) == 32.0));
    let state_at =
        |x: Real| sides.iter().find(|(from, to, _)| from.x < x && x < to.x).map(|side| side.2);
    let expected =
        [CellState::Held, CellState::Prefetched, CellState::Unloaded, CellState::Lingering];
    assert_eq!([200.0, 270.0, 600.0, 900.0].map(state_at), expected.map(Some));
    Ok(())
}

#[test]
fn a_full_world_is_reported_and_nothing_steps() -> Result {
    let mut game = Game::on_road(StreamSettings::default())?;
    game.world = PhysicsWorld::new(WorldSettings::default().max_bodies(3))?;
    let ball = game.ball(at(500.0, 3.0, 0.0))?;
    let error = game.level.step(&mut game.world, DT).unwrap_err();
    assert!(error.to_string().contains("raise max_bodies"), "{error}");
    assert_eq!((game.world.body(ball)?.position().y, game.world.body_count()), (3.0, 3));
    Ok(())
}

#[test]
fn the_level_follows_a_shift_of_the_origin() -> Result {
    let mut game = Game::on_road(StreamSettings::default().unload_delay(0.0))?;
    game.level.add_point(at(900.0, 0.0, 0.0), 1.0)?;
    game.run(1)?;
    game.level.shift_origin(&mut game.world, at(2000.0, 0.0, 0.0))?;
    let ball = game.ball(at(-1500.0, 1.0, 0.0))?;
    game.run(40)?;
    assert!(game.world.body(ball)?.position().y > 0.45 && game.has_ground(at(-1100.0, 0.0, 0.0))?);
    Ok(())
}

#[test]
fn a_rollback_replays_alike_with_the_level_left_out_of_the_snapshot() -> Result {
    let mut game = Game::new(StreamSettings::default().unload_delay(0.0))?;
    game.level.insert_pack(
        &Pack::from_reader(Cursor::new(road_pack(100)?))?,
        &BodySettings::new_static(),
    )?;
    let ball = game.ball(at(0.0, 0.6, 0.0))?;
    game.world.body_mut(ball)?.set_linear_velocity(Vec3::X * 60.0)?;
    game.run(30)?;
    game.level.unload_all(&mut game.world);
    let snapshot = game.world.snapshot();
    game.run(120)?;
    let first = game.world.body(ball)?.pose();
    assert!(first.position.x > 100.0 && first.position.y > 0.4);

    game.level.unload_all(&mut game.world);
    game.world.restore(&snapshot)?;
    game.run(120)?;
    assert_eq!(game.world.body(ball)?.pose(), first);
    assert_eq!(game.world.body_count(), 1 + game.level.stats().in_world);
    Ok(())
}

#[test]
fn bad_values_and_foreign_ids_are_refused() -> Result {
    let error = Streamer::new(StreamSettings::default().margin(-1.0)).unwrap_err();
    assert_eq!(error.to_string(), "margin is -1, must be from 0 to 100000 m");
    let (mut game, mut other) =
        (Game::on_road(StreamSettings::default())?, Streamer::new(StreamSettings::default())?);
    let foreign = other.insert(&slab()?, RVec3::ZERO, &BodySettings::new_static())?;
    assert_eq!(game.level.remove(&mut game.world, foreign), Err(StreamError::NotFound));
    assert_eq!(
        game.level.remove_point(other.add_point(RVec3::ZERO, 1.0)?),
        Err(StreamError::NotFound)
    );
    for outcome in [
        game.level.update(&mut game.world, f32::NAN),
        game.level.add_point(RVec3::NAN, 1.0).map(drop),
        game.level.add_point(RVec3::ZERO, f32::INFINITY).map(drop),
        game.level.insert(&slab()?, RVec3::INFINITY, &BodySettings::new_static()).map(drop),
        game.level.load_region(&mut game.world, Aabb::new(RVec3::ONE, RVec3::ZERO)),
    ] {
        assert!(matches!(outcome, Err(StreamError::InvalidValue(_))), "{outcome:?}");
    }
    assert_eq!((game.level.stats().objects, game.world.body_count()), (100, 0));
    Ok(())
}
