//! A generated level of rolling hills, and balls that race across it. The benchmark uses it too.

use ferrojolt::glam::{DVec2, DVec3};
use ferrojolt::prelude::{math::*, *};
use ferrojolt_streaming::{Pack, PackWriter, StreamSettings, Streamer};
use std::f32::consts::TAU;
use std::io::BufWriter;
use std::path::Path;
use std::time::{Duration, Instant};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TILE: f64 = 64.0;
const CELLS: u32 = 16;
const RADIUS: f32 = 1.0;
const TOP_SPEED: f32 = 300.0;
/// Balls turn back this far from the middle, well inside a level of 100 x 100 tiles.
const RANGE: f32 = 3000.0;

fn height(at: DVec2) -> f64 {
    12.0 * (at.x / 170.0).sin() * (at.y / 210.0).cos() + 1.5 * (at.x / 37.0 + at.y / 53.0).sin()
}

/// Writes `side` x `side` tiles around the origin, one at a time. `side` is even.
pub fn write_level(path: &Path, side: u32) -> Result<()> {
    let mut writer =
        PackWriter::new(BufWriter::new(std::fs::File::create(path)?), (side * side) as usize)?;
    let spacing = TILE / f64::from(CELLS);
    let settings =
        HeightFieldSettings::default().scale(DVec3::new(spacing, 1.0, spacing).as_vec3());
    let grid = |side: u32| {
        (0..side * side).map(move |at| DVec2::new((at % side).into(), (at / side).into()))
    };
    for corner in grid(side).map(|tile| (tile - f64::from(side / 2)) * TILE) {
        let samples: Vec<f32> =
            grid(CELLS + 1).map(|at| height(corner + at * spacing) as f32).collect();
        let tile = Shape::new_height_field(CELLS + 1, &samples, &settings)?;
        writer.add(&tile, DVec3::new(corner.x, 0.0, corner.y))?;
    }
    writer.finish()?;
    Ok(())
}

pub struct Race {
    world: PhysicsWorld,
    pub level: Streamer,
    /// Each with the speed that it keeps up.
    balls: Vec<(BodyId, f32)>,
    /// How often a ball was within a hand's breadth of the ground after a step.
    pub touches: u64,
}

impl Race {
    /// The balls and their paths do not depend on the size of the level.
    pub fn new(path: &Path, movers: u32) -> Result<Self> {
        let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(0))?;
        let mut level = Streamer::new(StreamSettings::default())?;
        level.insert_pack(&Pack::open(path)?, &BodySettings::new_static().friction(0.0))?;

        let (shape, mut rng, mut balls) =
            (Shape::new_sphere(RADIUS)?, fastrand::Rng::with_seed(7), Vec::new());
        for number in 1..=movers {
            let at = (DVec2::new(rng.f64(), rng.f64()) - 0.5) * 1.4 * f64::from(RANGE);
            let speed = TOP_SPEED * number as f32 / movers as f32;
            let settings = BodySettings::new_dynamic()
                .position(to_rvec3(DVec3::new(at.x, height(at) + 3.0, at.y).as_vec3()))
                .linear_velocity(Quat::from_rotation_y(rng.f32() * TAU) * Vec3::X * speed)
                // Enough weight to keep them on the hills and out of the sky.
                .gravity_scale(20.0)
                .continuous_collision(true);
            balls.push((world.create_body(&shape, &settings)?, speed));
        }
        Ok(Self { world, level, balls, touches: 0 })
    }

    /// Returns the time that streaming and stepping took. Fails if a ball is under the ground.
    pub fn step(&mut self) -> Result<Duration> {
        let start = Instant::now();
        self.level.step(&mut self.world, 1.0 / 60.0)?;
        let time = start.elapsed();

        for &(id, speed) in &self.balls {
            let mut ball = self.world.body_mut(id)?;
            let (position, velocity) = (to_vec3(ball.position()), ball.linear_velocity());
            let clearance =
                position.y - height(DVec2::new(position.x.into(), position.z.into())) as f32;
            if clearance < 0.0 {
                return Err(format!(
                    "a ball at {speed} m/s passed through the ground at {position}"
                )
                .into());
            }
            self.touches += u64::from(clearance < RADIUS + 0.1);
            let heading = if position.length() > RANGE { -position } else { velocity };
            let level = heading.with_y(0.0).normalize_or(Vec3::X) * speed;
            ball.set_linear_velocity(level.with_y(velocity.y).clamp_length_max(TOP_SPEED))?;
        }
        Ok(time)
    }
}

/// The resident memory of this process, where the system tells it.
pub fn resident_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kibibytes = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
    kibibytes.map_or("unknown".into(), |size| format!("{:.1} MB", size * 1024.0 / 1e6))
}
