//! Looking at chosen bodies as a snapshot has them, for lag compensation.

use super::Snapshot;
use crate::check::{Check, require};
use crate::error::QueryError;
use crate::ffi::{Mode, RawHit, Target};
use crate::id::BodyId;
use crate::math::{Pose, Vec3};
use crate::query::{Hit, QueryFilter, RayCast, ShapeCast, hit_order};
use crate::world::saved_bodies::SavedBody;
use std::borrow::Cow;

impl Snapshot {
    fn body(&self, id: BodyId) -> Option<Cow<'_, SavedBody>> {
        let body = self.ledger.bodies.get(id.slot)?;
        (id.world == self.ledger.tag && id.generation == body.generation).then_some(body)
    }

    /// Where a body was, if it was in the world.
    pub fn body_pose(&self, id: BodyId) -> Option<Pose> {
        self.body(id).map(|body| pose_of(&body))
    }

    /// The first of `bodies` that a ray hits, with the poses and shapes that they had then. Otherwise
    /// it goes by the rules of [`PhysicsWorld::cast_ray`](crate::PhysicsWorld::cast_ray).
    ///
    /// Sensors count, and layers do not. A body that was disabled or not in the world is passed over.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// let running = BodySettings::new_kinematic().linear_velocity(Vec3::X * 60.0);
    /// let target = world.create_body(&Shape::new_sphere(0.5)?, &running)?;
    /// let seen = world.snapshot();
    /// world.step(1.0 / 60.0)?;
    ///
    /// let shot = RayCast::new(RVec3::Z * 10.0, Vec3::NEG_Z * 20.0);
    /// assert_eq!(world.cast_ray(&shot, &QueryFilter::new())?, None);
    /// assert_eq!(seen.cast_ray(&shot, &[target])?.unwrap().distance, 9.5);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for a world, and [`QueryError::InvalidValue`] for an id of another world.
    pub fn cast_ray(&self, ray: &RayCast, bodies: &[BodyId]) -> Result<Option<Hit>, QueryError> {
        let checked = ray.checked()?;
        self.first_hit(bodies, ray.direction, |target, take| {
            target.cast_ray(&checked, Mode::Closest, take)
        })
    }

    /// [`cast_ray`](Self::cast_ray) for a moving shape, by the rules of
    /// [`PhysicsWorld::cast_shape`](crate::PhysicsWorld::cast_shape).
    pub fn cast_shape(
        &self,
        cast: &ShapeCast<'_>,
        bodies: &[BodyId],
    ) -> Result<Option<Hit>, QueryError> {
        let probe = cast.probe(&QueryFilter::new())?;
        self.first_hit(bodies, cast.direction, |target, take| {
            target.cast_shape(&probe, Mode::Closest, take)
        })
    }

    fn first_hit(
        &self,
        bodies: &[BodyId],
        path: Vec3,
        query: impl Fn(Target, &mut dyn FnMut(&[RawHit])) -> Result<(), QueryError>,
    ) -> Result<Option<Hit>, QueryError> {
        let mut found = Vec::new();
        for (number, &id) in bodies.iter().enumerate() {
            let (field, rule) = (format_args!("bodies[{number}]"), "of the snapshot's world");
            require(id.world == self.ledger.tag, field, id, rule)?;
            let Some(body) = self.body(id) else { continue };
            // No cast reaches what has fallen out of the world.
            let (Ok(pose), build) = (pose_of(&body).checked(), &body.record.build) else {
                continue;
            };
            if build.properties.enabled {
                query(Target::shape(build.shape.raw(), &pose), &mut |hits| {
                    found.push((RawHit { body: id.slot, ..hits[0] }, id, body.record.clone()));
                })?;
            }
        }
        let first = found.iter().min_by(|a, b| hit_order(&a.0, &b.0));
        Ok(first.map(|(raw, id, record)| Hit::new(raw, *id, record, path)))
    }
}

fn pose_of(body: &SavedBody) -> Pose {
    body.motion.pose(body.record.build.shape.facts().solid.center)
}
