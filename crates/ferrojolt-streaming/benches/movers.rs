//! The time of an update for each mover, as their number grows. It fails unless that stays level.

use ferrojolt::prelude::{math::*, *};
use ferrojolt_streaming::{StreamSettings, Streamer};
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const COUNTS: [u32; 3] = [250, 1000, 4000];
const DT: f32 = 1.0 / 60.0;
/// For sixteen times the movers. Trees get deeper and caches fill, but a search of all others would take 16.
const MOST_SLOWDOWN: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scene {
    /// Each has tiles of its own.
    ScatteredBalls,
    /// All share one square of 64 m, so that each has ever more neighbours.
    CrowdOfCharacters,
    CrowdOfBallsInFourCollisionSteps,
}

/// In microseconds for each mover: the least mean of six runs of 20 updates.
fn measure(scene: Scene, count: u32) -> Result<f64> {
    let mut world =
        PhysicsWorld::new(WorldSettings::default().max_bodies(100_000).worker_threads(0))?;
    let (mut level, slab) =
        (Streamer::new(StreamSettings::default())?, Shape::new_box(Vec3::new(16.0, 0.5, 16.0))?);
    let side = count.isqrt() + 1;
    let spacing = if scene == Scene::ScatteredBalls { 64.0 } else { 64.0 / side as f32 };
    let spot =
        |number: u32, side: u32| Vec3::new((number % side) as f32, 0.0, (number / side) as f32);
    for tile in 0..150 * 150 {
        level.insert(
            &slab,
            to_rvec3(spot(tile, 150) * 32.0 - Vec3::new(64.0, 0.5, 64.0)),
            &BodySettings::new_static(),
        )?;
    }
    let (ball, person) = (Shape::new_sphere(0.3)?, Shape::new_standing_capsule(1.8, 0.3)?);
    for number in 0..count {
        let place = to_rvec3(spot(number, side) * spacing + Vec3::Y * 0.3);
        let rolling = BodySettings::new_dynamic().position(place).linear_velocity(Vec3::X * 30.0);
        match scene {
            Scene::CrowdOfCharacters => world.create_character(
                &person,
                &BodySettings::new_kinematic().position(place),
                &CharacterSettings::default(),
            )?,
            _ => world.create_body(&ball, &rolling)?,
        };
    }
    if scene == Scene::CrowdOfBallsInFourCollisionSteps {
        world.set_simulation(world.simulation().collision_steps(4))?;
    }
    let mut runs = [Duration::ZERO; 6];
    for step in 0..120 {
        let start = Instant::now();
        level.update(&mut world, DT)?;
        runs[step / 20] += start.elapsed() / 20;
        world.step(DT)?;
    }
    Ok(runs.into_iter().min().unwrap_or_default().as_secs_f64() * 1e6 / f64::from(count))
}

fn main() -> Result<()> {
    let mut worst = 0.0f64;
    for scene in
        [Scene::ScatteredBalls, Scene::CrowdOfCharacters, Scene::CrowdOfBallsInFourCollisionSteps]
    {
        let times =
            COUNTS.map(|count| measure(scene, count)).into_iter().collect::<Result<Vec<_>>>()?;
        println!("{scene:?}: {times:.2?} µs for each of {COUNTS:?} movers");
        worst = worst.max(times[2] / times[0]);
    }
    if worst > MOST_SLOWDOWN {
        return Err(format!("a mover costs {worst:.1} times as much among more").into());
    }
    Ok(())
}
