//! Dragging and shooting.

use crate::{Outcome, tinted};
use ferrojolt::prelude::{math::*, *};

/// The share of the way to the pointer that a held body means to go in a second.
const EAGERNESS: f32 = 12.0;
const FASTEST_DRAG: f32 = 30.0;

pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

pub fn read_ray(numbers: &[f32]) -> Ray {
    Ray { origin: Vec3::from_slice(numbers), direction: Vec3::from_slice(&numbers[3..]) }
}

pub struct Grip {
    body: BodyId,
    /// In the body's frame.
    handle: Vec3,
    distance: f32,
    target: Vec3,
}

impl Grip {
    pub fn take(world: &PhysicsWorld, ray: Ray) -> Outcome<Option<Self>> {
        let cast = RayCast::new(ray.origin, ray.direction * 1e4);
        let Some(hit) = world.cast_ray(&cast, &QueryFilter::new())? else { return Ok(None) };
        let body = world.body(hit.body)?;
        let handle = body.rotation().inverse() * (hit.point - body.position());
        let grip = Self { body: hit.body, handle, distance: hit.distance, target: hit.point };
        Ok((body.motion_type() == MotionType::Dynamic).then_some(grip))
    }

    pub fn aim(&mut self, ray: Ray) {
        self.target = ray.origin + ray.direction * self.distance;
    }

    /// By velocity rather than a joint, so that no snapshot holds it.
    pub fn pull(&self, world: &mut PhysicsWorld) -> Result<(), BodyError> {
        let mut body = world.body_mut(self.body)?;
        let way = self.target - (body.position() + body.rotation() * self.handle);
        let spin = body.angular_velocity() * 0.8;
        body.set_velocities((way * EAGERNESS).clamp_length_max(FASTEST_DRAG), spin)
    }
}

/// The ball suits a scene of that radius.
pub fn shoot(world: &mut PhysicsWorld, ray: Ray, radius: f32) -> Outcome {
    let (size, speed) = ((0.04 * radius).clamp(0.02, 20.0), (14.0 * radius.sqrt()).min(300.0));
    let ball = tinted(ray.origin + ray.direction * 8.0 * size, 1.0)
        .linear_velocity(ray.direction * speed)
        .density(8000.0)
        .continuous_collision(true);
    world.create_body(&Shape::new_sphere(size)?, &ball)?;
    Ok(())
}
