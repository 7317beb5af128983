//! Puts back what has fallen through ground that was still loading.
//!
//! How far an asset reaches is unknown until it is there. Holding all that is spawned meanwhile would stop
//! the game, so what has other ground below it sets off, and is looked at again.

use crate::physics::{GROUND_REACH, Physics, Start};
use bevy::prelude::*;
use ferrojolt::math::{Aabb, Pose, RVec3, to_rvec3, to_vec3};
use ferrojolt::{Body, BodyError, MotionType, QueryFilter, RayCast};

/// Ground that is less than this much higher, in metres, is the same.
const ROUNDING: f32 = 0.01;

/// Call when a body has been made.
pub(super) fn note_start(physics: &mut Physics, entity: Entity, pose: Pose, velocities: [Vec3; 2]) {
    if !physics.awaited.is_empty() {
        let drop = drop_below(physics, entity, pose.position, GROUND_REACH).unwrap_or(GROUND_REACH);
        physics.starts.insert(entity, Start { pose, velocities, drop });
    }
}

pub(super) fn put_back(mut physics: ResMut<Physics>, mut awaited: Local<Vec<Vec3>>) {
    if physics.awaited == *awaited {
        return;
    }
    awaited.clone_from(&physics.awaited);
    let mut starts = std::mem::take(&mut physics.starts);
    for (&entity, start) in &mut starts {
        let from = start.pose.position;
        let Some(drop) = drop_below(&mut physics, entity, from, start.drop - ROUNDING) else {
            continue;
        };
        start.drop = drop;
        if is_beneath(&mut physics, entity, start) {
            // It has been made with these values, so they are not refused.
            _ = restart(&mut physics, entity, start);
        }
    }
    if !awaited.is_empty() {
        physics.starts = starts;
    }
}

/// One that has gone its way since stays where it is.
fn is_beneath(physics: &mut Physics, entity: Entity, start: &Start) -> bool {
    let Some(body) = physics.body_of(entity).and_then(|id| physics.body(id).ok()) else {
        return false;
    };
    let (position, down) = (body.position(), physics.gravity().normalize_or_zero());
    let fallen = to_vec3(position - start.pose.position).dot(down);
    fallen > start.drop
        && drop_below(physics, entity, position - to_rvec3(down * fallen), fallen).is_some()
}

fn restart(physics: &mut Physics, entity: Entity, start: &Start) -> Result<(), BodyError> {
    let Physics { world, directory, .. } = physics;
    let link = directory.link(entity).filter(|link| link.is_simulated() && !link.held);
    let Some((link, id)) = link.and_then(|link| Some((link, link.body()?))) else { return Ok(()) };
    let mut body = world.body_mut(id)?;
    body.set_pose(start.pose)?;
    body.wake();
    link.role.throw(world, id, start.velocities.map(Some))
}

/// The distance to static ground that an entity's body collides with.
fn drop_below(physics: &mut Physics, entity: Entity, from: RVec3, reach: f32) -> Option<f32> {
    let path = physics.gravity().try_normalize().filter(|_| reach > 0.0)? * reach;
    let layers = physics.directory.link(entity)?.settings.collides_with;
    if let Some(streamer) = &mut physics.level.streamer {
        let to = from + to_rvec3(path);
        // A damaged tile is reported when a body needs it.
        _ = streamer.load_region(&mut physics.world, Aabb::new(from.min(to), from.max(to)));
    }
    let is_static = |body: Body| body.motion_type() == MotionType::Static;
    let filter = QueryFilter::new().layers(layers).predicate(&is_static);
    Some(physics.cast_ray(&RayCast::new(from, path), &filter).ok()??.distance)
}
