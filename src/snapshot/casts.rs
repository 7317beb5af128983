//! Looking at chosen bodies as a snapshot has them, for lag compensation.

use super::Snapshot;
use crate::check::{Check, require};
use crate::error::QueryError;
use crate::ffi::{Mode, RawHit, Target};
use crate::id::{BodyId, SubShapeId};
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
    /// A body that was disabled or not in the world is passed over.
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
    /// assert_eq!(seen.cast_ray(&shot, &[target], &QueryFilter::new())?.unwrap().distance, 9.5);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for a world, and [`QueryError::InvalidValue`] for an id of another world, or a filter with a
    /// predicate, which needs a world to look at.
    pub fn cast_ray(
        &self,
        ray: &RayCast,
        bodies: &[BodyId],
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        ray.checked()?;
        self.first_hit(bodies, filter, ray.direction, |target, mode, take| {
            ray.run(target, filter, mode, take)
        })
    }

    /// [`cast_ray`](Self::cast_ray) for a moving shape, by the rules of
    /// [`PhysicsWorld::cast_shape`](crate::PhysicsWorld::cast_shape).
    pub fn cast_shape(
        &self,
        cast: &ShapeCast<'_>,
        bodies: &[BodyId],
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        let probe = cast.probe(filter)?;
        self.first_hit(bodies, filter, cast.direction, |target, mode, take| {
            target.cast_shape(&probe, mode, take)
        })
    }

    fn first_hit(
        &self,
        bodies: &[BodyId],
        filter: &QueryFilter,
        path: Vec3,
        query: impl Fn(Target, Mode, &mut dyn FnMut(&[RawHit])) -> Result<(), QueryError>,
    ) -> Result<Option<Hit>, QueryError> {
        filter.check_without_world()?;
        let mut found = Vec::new();
        for (number, &id) in bodies.iter().enumerate() {
            let (field, rule) = (format_args!("bodies[{number}]"), "of the snapshot's world");
            require(id.world == self.ledger.tag, field, id, rule)?;
            let Some(body) = self.body(id).filter(|_| !filter.excludes(id)) else { continue };
            // No cast reaches what has fallen out of the world.
            let Ok(pose) = pose_of(&body).checked() else { continue };
            let (shape, own) = (&body.record.build.shape, &body.record.build.properties);
            let is_found = |hit: &&RawHit| {
                let part = shape.part_at(SubShapeId::from_bits(hit.sub_shape));
                filter.finds(part.layer.unwrap_or(own.layer), own.sensor || part.sensor)
            };
            // The closest hit may be on a part that is left out.
            let parts = &shape.facts().parts;
            let mode = if parts.has_layer || parts.has_sensors { Mode::All } else { Mode::Closest };
            if own.enabled {
                let target = Target::shape(shape.raw(), &pose).sifted(filter.back_faces, None);
                query(target, mode, &mut |hits| {
                    let first = hits.iter().filter(is_found).min_by(|a, b| hit_order(a, b));
                    let first = first.map(|hit| RawHit { body: id.slot, ..*hit });
                    found.extend(first.map(|hit| (hit, id, body.record.clone())));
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
