//! Tests of packs and of the streamer, in one binary.

mod loading;
mod packs;
mod rollback;
mod seams;
mod waking;

use ferrojolt::glam::DVec3;
use ferrojolt::prelude::{math::*, *};
use ferrojolt_streaming::{PackWriter, StreamSettings, Streamer};
use std::io::Cursor;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const DT: f32 = 1.0 / 60.0;
/// The side of a slab in the test levels.
const SLAB: f32 = 10.0;

fn at(x: f32, y: f32, z: f32) -> RVec3 {
    to_rvec3(Vec3::new(x, y, z))
}

fn around(center: RVec3, reach: f32) -> Aabb {
    Aabb::new(center - Real::from(reach), center + Real::from(reach))
}

fn slab() -> Result<Shape> {
    Ok(Shape::new_box(Vec3::new(SLAB / 2.0, 0.5, SLAB / 2.0))?)
}

/// A road of slabs along X, with its top at y = 0 and slab `n` around x = 10 n.
fn road_pack(slabs: u32) -> Result<Vec<u8>> {
    let mut writer = PackWriter::new(Cursor::new(Vec::new()), slabs as usize)?;
    for number in 0..slabs {
        writer.add(&slab()?, DVec3::new(f64::from(number) * f64::from(SLAB), -0.5, 0.0))?;
    }
    Ok(writer.finish()?.into_inner())
}

struct Game {
    world: PhysicsWorld,
    level: Streamer,
}

impl Game {
    fn new(settings: StreamSettings) -> Result<Self> {
        let world = PhysicsWorld::new(WorldSettings::default().worker_threads(0))?;
        Ok(Self { world, level: Streamer::new(settings)? })
    }

    /// The road of `road_pack`, 1 km long, from shapes in memory.
    fn on_road(settings: StreamSettings) -> Result<Self> {
        let mut game = Self::new(settings)?;
        for number in 0..100u8 {
            game.level.insert(
                &slab()?,
                at(f32::from(number) * SLAB, -0.5, 0.0),
                &BodySettings::new_static(),
            )?;
        }
        Ok(game)
    }

    fn ball(&mut self, position: RVec3) -> Result<BodyId> {
        Ok(self.world.create_body(
            &Shape::new_sphere(0.5)?,
            &BodySettings::new_dynamic().position(position),
        )?)
    }

    fn run(&mut self, steps: u32) -> Result {
        for _ in 0..steps {
            assert!(self.level.step(&mut self.world, DT)?.is_complete());
            self.level.audit(&self.world)?;
        }
        Ok(())
    }

    fn has_ground(&self, position: RVec3) -> Result<bool> {
        let is_static = |body: Body| body.motion_type() == MotionType::Static;
        let down = RayCast::new(position.with_y(1.0), Vec3::NEG_Y * 2.0);
        Ok(self.world.cast_ray(&down, &QueryFilter::new().predicate(&is_static))?.is_some())
    }
}
