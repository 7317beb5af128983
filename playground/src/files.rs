//! A dropped file as a scene.

use crate::Outcome;
use crate::scenes::{Scene, add_floor, empty_world};
use ferrojolt::prelude::{math::*, *};
use ferrojolt::{FileHead, limits};
use ferrojolt_streaming::Pack;
use std::io::Cursor;

const SNAPSHOT: [u8; 8] = *b"FJWORLD\0";
/// The balls that a saved world gets room for.
const THROWN: u32 = 1000;

pub fn open(file: Vec<u8>) -> Outcome<Scene> {
    match FileHead::read(&file)?.magic {
        SNAPSHOT => saved_world(&Snapshot::from_bytes(&file)?),
        Pack::MAGIC => {
            let pack = Pack::from_reader(Cursor::new(file))?;
            // A level may lie far from the origin.
            let origin = pack.tiles().first().map(|tile| tile.origin).unwrap_or_default();
            let tiles = pack.tiles().iter().enumerate();
            level(
                tiles.map(|(number, tile)| {
                    Ok((pack.load(number)?, (tile.origin - origin).as_vec3()))
                }),
            )
        }
        _ => level([Ok((Shape::restore_binary_state(&file)?, Vec3::ZERO))].into_iter()),
    }
}

fn saved_world(snapshot: &Snapshot) -> Outcome<Scene> {
    let room = (snapshot.body_count() as u32 + THROWN).min(limits::MAX_BODIES);
    let mut settings = snapshot.world_settings();
    if settings.capacity().max_bodies < room {
        settings = settings.max_bodies(room);
    }
    let mut world = PhysicsWorld::new(settings)?;
    world.restore(snapshot)?;
    let moving = bounds(&world, |body| body.motion_type() != MotionType::Static);
    let seen = moving.or_else(|| bounds(&world, |_| true));
    Ok(framed(world, seen))
}

fn level(parts: impl Iterator<Item = Outcome<(Shape, Vec3)>>) -> Outcome<Scene> {
    let mut world = empty_world()?;
    for part in parts {
        let (shape, position) = part?;
        let settings = BodySettings::new_static().position(position).friction(0.5);
        world.create_body(&shape, &settings.user_data(crate::tint(0.15)))?;
    }
    let seen = bounds(&world, |_| true);
    if let Some(Aabb { min, max }) = seen {
        let half = (3.0 * min.distance(max)).clamp(1.0, 1000.0);
        add_floor(&mut world, min.midpoint(max).with_y(min.y - 0.001 * half), half)?;
    }
    Ok(framed(world, seen))
}

fn bounds(world: &PhysicsWorld, counts: impl Fn(&Body) -> bool) -> Option<Aabb> {
    let bodies = world.body_ids().filter_map(|id| world.body(id).ok()).filter(counts);
    bodies.map(|body| body.bounds()).reduce(|a, b| Aabb::new(a.min.min(b.min), a.max.max(b.max)))
}

fn framed(world: PhysicsWorld, seen: Option<Aabb>) -> Scene {
    let Aabb { min, max } = seen.unwrap_or(Aabb::new(Vec3::NEG_ONE, Vec3::ONE));
    Scene::new(world, min.midpoint(max), (0.6 * min.distance(max)).max(0.5))
}
