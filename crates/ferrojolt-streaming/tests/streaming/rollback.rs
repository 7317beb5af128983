//! A world that is restored takes its streamer back with it.

use crate::*;
use fastrand::Rng;
use ferrojolt_streaming::Pack;

fn road() -> Result<Game> {
    let mut game = Game::new(StreamSettings::default().unload_delay(0.1))?;
    let pack = Pack::from_reader(Cursor::new(road_pack(100)?))?;
    game.level.insert_pack(&pack, &BodySettings::new_static())?;
    Ok(game)
}

/// Returns the hash after each step, which covers every id.
fn play(game: &mut Game, seed: u64, steps: usize) -> Result<Vec<u64>> {
    let (mut rng, mut hashes) = (Rng::with_seed(seed), Vec::new());
    for step in 0..steps {
        let spot = at(200.0 + 600.0 * rng.f32(), 0.5, 0.0);
        let is_ball = |id: &BodyId| {
            game.world.body(*id).is_ok_and(|body| body.motion_type() == MotionType::Dynamic)
        };
        let ball = rng.choice(Vec::from_iter(game.world.body_ids().filter(is_ball)));
        // The first call after a restore must find the level as it was too.
        match (rng.u8(..if step == 0 { 5 } else { 20 }), ball) {
            (0, _) => game.level.load_region(&mut game.world, around(spot, 200.0))?,
            (1, _) => {
                game.level.shift_origin(&mut game.world, at(rng.f32() * 9.0 - 4.5, 0.0, 0.0))?
            }
            (2, Some(ball)) => game.world.body_mut(ball)?.sleep(),
            (3, Some(ball)) => game.world.body_mut(ball)?.set_position(spot)?,
            (4, Some(ball)) => game.world.remove_body(ball)?,
            (5 | 6, _) => {
                let ball = game.ball(spot)?;
                game.world
                    .body_mut(ball)?
                    .set_linear_velocity(Vec3::X * (rng.f32() - 0.5) * 120.0)?;
            }
            _ => {}
        }
        game.run(1)?;
        hashes.push(game.world.state_hash());
    }
    Ok(hashes)
}

#[test]
fn a_replay_loads_and_unloads_the_same_bodies_in_the_same_ticks() -> Result {
    let (mut game, mut client) = (road()?, road()?);
    let mut acknowledged = game.world.snapshot();
    for round in 0..16 {
        let (snapshot, origin) = (game.world.snapshot(), game.level.origin());
        let expected = play(&mut game, round, 25)?;
        play(&mut game, 100 + round, 15)?;
        game.world.restore(&snapshot)?;
        assert_eq!(play(&mut game, round, 25)?, expected, "round {round}");

        let mut joiner = road()?;
        joiner.world.restore(&Snapshot::from_bytes(&snapshot.to_bytes())?)?;
        assert_eq!(play(&mut joiner, round, 25)?, expected, "round {round}, from bytes");

        acknowledged = Snapshot::from_delta(&acknowledged, &snapshot.delta_from(&acknowledged))?;
        client.level.restore(&mut client.world, &acknowledged)?;
        assert_eq!(client.level.origin(), origin);
        for id in client.world.body_ids() {
            let is_static = client.world.body(id)?.motion_type() == MotionType::Static;
            assert_eq!(client.level.object(id).is_some(), is_static);
        }
        assert_eq!(play(&mut client, round, 25)?, expected, "round {round}, from a delta");
    }
    assert!(game.level.stats().unloads > 200);

    game.world.remove_bodies(&Vec::from_iter(
        game.world.body_ids().filter(|&id| game.level.object(id).is_none()),
    ))?;
    game.run(30)?;
    assert_eq!((game.world.body_count(), game.level.stats().in_memory), (0, 0));
    Ok(())
}

#[test]
fn an_object_that_has_left_the_level_does_not_come_back() -> Result {
    let mut game = Game::new(StreamSettings::default())?;
    let (fixed, place) = (BodySettings::new_static(), at(0.0, -0.5, 0.0));
    let old = game.level.insert(&slab()?, place, &fixed)?;
    game.ball(at(0.0, 0.5, 0.0))?;
    game.run(1)?;
    let snapshot = game.world.snapshot();
    game.level.remove(&mut game.world, old)?;
    let new = game.level.insert(&slab()?, place, &fixed.friction(0.9))?;
    game.world.restore(&snapshot)?;
    game.run(1)?;
    let body = game.level.body(new).ok_or("it is not loaded")?;
    assert_eq!((game.world.body_count(), game.world.body(body)?.friction()), (2, 0.9));
    Ok(())
}

#[test]
fn each_streamer_of_a_world_keeps_to_its_own_bodies_and_origin() -> Result {
    let (mut game, mut second) = (road()?, road()?.level);
    game.ball(at(300.0, 0.5, 0.0))?;
    let mut counts = Vec::new();
    for _ in 0..2 {
        game.world.restore(&game.world.snapshot())?;
        game.level.update(&mut game.world, DT)?;
        second.step(&mut game.world, DT)?;
        counts.push([
            game.level.stats().in_world,
            second.stats().in_world,
            game.world.body_count(),
        ]);
    }
    assert_eq!(counts, [[3, 3, 7]; 2]);

    // A later one does not inherit from one that is gone.
    second.shift_origin(&mut game.world, at(50.0, 0.0, 0.0))?;
    second.unload_all(&mut game.world);
    second = road()?.level;
    second.update(&mut game.world, DT)?;
    assert_eq!(second.origin(), DVec3::ZERO);
    Ok(())
}

/// In a crowd, movers share one search for sleepers.
#[test]
fn a_crowd_rouses_the_sleepers_that_it_touches_and_no_others() -> Result {
    let (mut game, mut rng) = (road()?, Rng::with_seed(3));
    let (shape, mut holders) = (Shape::new_box(Vec3::splat(0.2))?, 0);
    for number in 0..40u8 {
        let (x, touches) = (300.0 + f32::from(number), rng.bool());
        for layer in 0..8u8 {
            let awake = BodySettings::new_kinematic().position(at(x, 0.05 * f32::from(layer), 0.0));
            game.world.create_body(&shape, &awake)?;
        }
        let asleep =
            BodySettings::new_dynamic().position(at(x, if touches { 0.75 } else { 0.95 }, 0.0));
        game.world.create_body(&shape, &asleep.asleep(true))?;
        holders += 8 + usize::from(touches);
    }
    game.level.update(&mut game.world, DT)?;
    assert_eq!(game.level.stats().holders, holders);
    Ok(())
}

/// A ball rests 300 m along the road, whose origin is shifted by 20 m, and has just been corrected by a state.
#[test]
fn a_stored_world_keeps_its_streamed_bodies_and_its_corrections() -> Result {
    let stored = include_bytes!("golden-v1.snapshot");
    let (snapshot, mut game) = (Snapshot::from_bytes(stored)?, road()?);
    let head = ferrojolt::FileHead::SIZE;
    assert!(snapshot.to_bytes()[head..] == stored[head..]);

    game.level.restore(&mut game.world, &snapshot)?;
    assert_eq!(game.level.origin(), DVec3::X * 20.0);
    let (slabs, others): (Vec<_>, Vec<_>) =
        game.world.body_ids().partition(|&id| game.level.object(id).is_some());
    assert_eq!((slabs.len(), others.len()), (3, 1));
    // Once the ball sleeps, it holds fewer slabs.
    game.run(5)?;
    assert_eq!(game.world.body_count(), 4);
    assert!(slabs.into_iter().all(|slab| game.level.object(slab).is_some()));
    assert!(game.world.body(others[0])?.position().distance(at(280.0, 0.5, 0.0)) < 1e-3);
    Ok(())
}
