//! Queries on shapes, without a world.

use super::{RayCast, check_probe, nearest};
use crate::check::Check;
use crate::desc::{Offset, Point, Reach};
use crate::error::QueryError;
use crate::ffi::{Mode, Probe, RawHit, Target};
use crate::id::SubShapeId;
use crate::math::{Aabb, Pose, RVec3, Vec3, narrow, to_rvec3};
use crate::shape::{Mobility, Shape, Surface};

/// Where a ray met a shape, or the point of it that is closest to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeHit {
    /// On the surface, or the ray's origin if that is inside.
    pub point: RVec3,
    /// Of unit length, on the side that the ray came from.
    pub normal: Vec3,
    /// How far the ray travelled, or how far away the closest point is, in metres.
    pub distance: f32,
    /// The share of its length that the ray travelled, from 0 to 1.
    pub fraction: f32,
    /// The part of the shape.
    pub sub_shape: SubShapeId,
    /// The material and user data of that part.
    pub surface: Surface,
}

/// How two shapes overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeContact {
    /// Of unit length, from the first shape towards the second.
    pub normal: Vec3,
    /// How far, in metres, the second must move along `normal` for these parts to come free.
    pub depth: f32,
    /// The point of each shape that lies deepest in the other.
    pub points: [RVec3; 2],
    /// The part of each shape.
    pub sub_shapes: [SubShapeId; 2],
}

impl Shape {
    /// The parts of this shape that hold `point`, which is in the shape's own frame. Sorted.
    ///
    /// - A convex shape holds what is inside it. Boxes and spheres also hold their surface; for the
    ///   others, a point within 0.1 mm of it may go either way.
    /// - A mesh holds a point within its bounds if a ray from there along +Y crosses an odd number of
    ///   triangles. That is wrong for an open mesh, and where the ray meets an edge exactly.
    /// - A plane holds all that is strictly behind it, even beyond its half extent, unless it is a
    ///   child of a compound.
    /// - A height field and a triangle hold nothing.
    pub fn collide_point(&self, point: Vec3) -> Result<Vec<SubShapeId>, QueryError> {
        Offset("point", point).checked()?;
        let (target, mut ids) = (Target::shape(self.raw(), &Pose::IDENTITY.checked()?), Vec::new());
        target.collide_point(Point("point", to_rvec3(point)).checked()?, |hits| {
            ids.extend(hits.iter().map(|hit| SubShapeId::from_bits(hit.sub_shape)));
        })?;
        ids.sort_unstable();
        Ok(ids)
    }

    /// Where a ray first hits this shape at `pose`, by the rules of
    /// [`PhysicsWorld::cast_ray`](crate::PhysicsWorld::cast_ray).
    pub fn cast_ray(
        &self,
        pose: impl Into<Pose>,
        ray: &RayCast,
    ) -> Result<Option<ShapeHit>, QueryError> {
        let mut found = None;
        Target::shape(self.raw(), &pose.into().checked()?).cast_ray(
            &ray.checked()?,
            Mode::Closest,
            |hits| found = Some(hits[0]),
        )?;
        Ok(found.map(|raw| self.hit(&raw, raw.fraction * ray.direction.length(), raw.fraction)))
    }

    /// The nearest point on the surface of this shape at `pose`, if that is within `max_distance` of
    /// `point`. From inside a convex shape, it is the nearest way out, at `distance` 0.
    pub fn closest_point(
        &self,
        pose: impl Into<Pose>,
        point: RVec3,
        max_distance: f32,
    ) -> Result<Option<ShapeHit>, QueryError> {
        let found =
            nearest(Target::shape(self.raw(), &pose.into().checked()?), point, max_distance)?;
        Ok(found.map(|raw| self.hit(&raw, (-raw.depth).max(0.0), 0.0)))
    }

    fn hit(&self, raw: &RawHit, distance: f32, fraction: f32) -> ShapeHit {
        let sub_shape = SubShapeId::from_bits(raw.sub_shape);
        let (point, normal) = (narrow(raw.point), raw.normal.into());
        let surface = self.surface(sub_shape).unwrap_or_default();
        ShapeHit { point, normal, distance, fraction, sub_shape, surface }
    }

    /// The deepest overlap between this shape at `pose` and `other` at `other_pose`, if they overlap.
    /// At least one of them must be free of meshes, height fields and planes.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let (ball, block) = (Shape::new_sphere(0.5)?, Shape::new_box(Vec3::ONE)?);
    /// let contact = ball.contact(RVec3::new(0.0, 1.25, 0.0), &block, RVec3::ZERO)?.unwrap();
    /// assert!(contact.normal.abs_diff_eq(Vec3::NEG_Y, 1e-5));
    /// assert!((contact.depth - 0.25).abs() < 1e-5);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn contact(
        &self,
        pose: impl Into<Pose>,
        other: &Shape,
        other_pose: impl Into<Pose>,
    ) -> Result<Option<ShapeContact>, QueryError> {
        let mut posed = [(self, pose.into()), (other, other_pose.into())];
        let swapped = other.facts().mobility != Mobility::Dynamic;
        posed.rotate_left(swapped.into());
        let [(target, target_pose), (probe, probe_pose)] = posed;
        let probe = Probe::new(
            Some(probe.raw()),
            &check_probe(probe, probe_pose)?,
            Reach("margin", 0.0).checked()?,
        );
        let mut found = None;
        Target::shape(target.raw(), &target_pose.checked()?).overlap(
            &probe,
            Mode::Closest,
            |hits| found = Some(hits[0]),
        )?;
        Ok(found.map(|raw| {
            let mut points = [raw.point, raw.probe_point].map(narrow);
            let mut sub_shapes = [raw.sub_shape, raw.probe_sub_shape].map(SubShapeId::from_bits);
            points.rotate_left(swapped.into());
            sub_shapes.rotate_left(swapped.into());
            let normal = Vec3::from(raw.normal) * if swapped { -1.0 } else { 1.0 };
            ShapeContact { normal, depth: raw.depth.max(0.0), points, sub_shapes }
        }))
    }

    /// A box in the world that holds this shape at `pose`.
    pub fn bounds_at(&self, pose: impl Into<Pose>) -> Result<Aabb, QueryError> {
        let bounds = self.raw().bounds_at(&pose.into().checked()?);
        Ok(Aabb::new(narrow(bounds.min), narrow(bounds.max)))
    }
}
