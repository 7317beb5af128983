//! Judges what happened by geometry and by energy, and not by what the character or the solver says of it.

mod player;
mod props;

pub use player::PlayerReferee;
pub use props::PropReferee;

use super::Outcome;
use super::level::{HALF_WIDTH, HEIGHT, SCENERY};
use ferrojolt::prelude::{math::*, *};

const GRAVITY: f32 = 9.81;

/// Whether a centre of mass has left the hall.
fn is_outside(center: RVec3) -> bool {
    let center = to_vec3(center);
    !(center.x.abs().max(center.z.abs()) < HALF_WIDTH && (-0.1..HEIGHT).contains(&center.y))
}

/// Whether there is scenery between two places.
fn is_parted(world: &PhysicsWorld, from: RVec3, to: RVec3) -> Outcome<bool> {
    let ray = RayCast::new(from, to_vec3(to - from));
    Ok(from != to && world.cast_ray_any(&ray, &QueryFilter::new().layers(SCENERY))?.is_some())
}

/// Whether two boxes come within `gap` of each other.
fn are_near(a: Aabb, b: Aabb, gap: f32) -> bool {
    to_vec3((a.min - b.max).max(b.min - a.max)).max_element() < gap
}
