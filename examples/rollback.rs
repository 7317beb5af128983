//! A client guesses wrong, rolls back across spawns and catches up; a second one joins from bytes.
//!
//! With `cross-platform-deterministic`, the hash that it prints is the same on every machine.

use ferrojolt::Error;
use ferrojolt::prelude::{math::*, *};
use std::ops::Range;

fn level(worker_threads: u32) -> Result<PhysicsWorld, Error> {
    let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(worker_threads))?;
    let bowl = |sample: i16| f32::from((sample % 17 - 8).pow(2) + (sample / 17 - 8).pow(2)) / 16.0;
    let heights: Vec<f32> = (0..17 * 17).map(bowl).collect();
    let settings = HeightFieldSettings::default().offset(Vec3::new(-8.0, 0.0, -8.0));
    let tent = [Vec3::Y * 2.0, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z];
    let (tent, _) = Shape::new_mesh(&tent, &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]])?;
    for shape in [Shape::new_height_field(17, &heights, &settings)?, tent] {
        world.create_body(&shape, &BodySettings::new_static())?;
    }
    Ok(world)
}

fn missiles() -> Result<[Shape; 6], Error> {
    let (ball, bar) = (Shape::new_sphere(0.3)?, Shape::new_capsule(0.4, 0.15)?);
    Ok([
        Shape::new_box(Vec3::new(0.3, 0.2, 0.4))?,
        Shape::new_tapered_cylinder(0.3, 0.1, 0.4)?,
        Shape::new_convex_hull(&[Vec3::ZERO, Vec3::X, Vec3::Y * 0.7, Vec3::Z * 0.5])?,
        Shape::new_compound(&[
            CompoundChild::new(&bar, Vec3::ZERO),
            CompoundChild::new(&ball, Vec3::Y * 0.5),
        ])?,
        ball,
        bar,
    ])
}

/// Plays `ticks`, in which the player throws something at every tick that `period` divides.
fn play(world: &mut PhysicsWorld, ticks: Range<usize>, period: usize) -> Result<(), Error> {
    let missiles = missiles()?;
    for tick in ticks {
        if tick.is_multiple_of(period) {
            let thrown = BodySettings::new_dynamic()
                .position(RVec3::new(-4.0, 5.0, (tick % 7) as Real - 3.0))
                .linear_velocity(Vec3::X * 4.0)
                .angular_velocity(Vec3::new(1.0, 2.0, 3.0));
            world.create_body(&missiles[tick / period % missiles.len()], &thrown)?;
        }
        let victim = world.body_ids().nth(2 + tick % 11).filter(|_| tick.is_multiple_of(25));
        world.remove_bodies(victim.as_slice())?;
        assert!(world.step(1.0 / 60.0)?.is_complete());
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let (mut server, mut client) = (level(0)?, level(3)?);
    play(&mut server, 0..200, 5)?;

    play(&mut client, 0..150, 5)?;
    let confirmed = client.snapshot();
    play(&mut client, 150..200, 3)?;
    println!(
        "the client guessed {} bodies, and the server has {}",
        client.body_count(),
        server.body_count()
    );
    assert_ne!(client.state_hash(), server.state_hash());

    client.restore(&confirmed)?;
    play(&mut client, 150..200, 5)?;
    assert_eq!(client.state_hash(), server.state_hash());
    println!("after a rollback of 50 steps they agree");

    let bytes = server.snapshot().to_bytes();
    let received = Snapshot::from_bytes(&bytes)?;
    let mut joiner = PhysicsWorld::new(received.world_settings())?;
    joiner.restore(&received)?;
    println!("another client joins with {} bytes", bytes.len());

    for world in [&mut server, &mut client, &mut joiner] {
        play(world, 200..400, 5)?;
    }
    assert_eq!([client.state_hash(), joiner.state_hash()], [server.state_hash(); 2]);
    println!("200 steps later all three have the state hash {:016x}", server.state_hash());
    Ok(())
}
