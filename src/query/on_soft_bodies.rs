//! Queries on the soft bodies of a world. Those have ids of their own, and so calls of their own.

use super::{QueryFilter, RayCast, ShapeCast, hit_order, nearest};
use crate::error::QueryError;
use crate::ffi::{Mode, RawHit, Target};
use crate::id::{SoftBodyId, SubShapeId, bit_length};
use crate::math::{Pose, RVec3, Vec3, narrow};
use crate::shape::Shape;
use crate::world::PhysicsWorld;

/// Where a query met a soft body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftHit {
    /// The soft body.
    pub soft_body: SoftBodyId,
    /// Its [`user_data`](crate::SoftBodySettings::user_data).
    pub user_data: u64,
    /// The index among the [triangles](crate::SoftBodyMesh::triangles) of its mesh.
    pub triangle: u32,
    /// On that triangle.
    pub point: RVec3,
    /// Of unit length, on the side that the query came from.
    pub normal: Vec3,
    /// In metres: how far a cast travelled, or how far away the triangle is.
    pub distance: f32,
    /// The share of its path that a cast travelled, from 0 to 1.
    pub fraction: f32,
    /// How deep the triangle is in a shape that overlaps it.
    pub depth: f32,
}

type Found = Result<Option<SoftHit>, QueryError>;

impl PhysicsWorld {
    fn soft_target(&self, filter: &QueryFilter) -> Target<'_> {
        Target::world(&self.raw, filter.layers, [false, filter.include_layerless], None).soft()
    }

    fn soft_hit(&self, raw: &RawHit, path: Vec3) -> SoftHit {
        let slot = raw.body - self.raw.capacity().max_bodies;
        let desc = self.ledger.soft_bodies.record(slot);
        let bits = bit_length(desc.mesh.triangles().len() as u32 - 1);
        SoftHit {
            soft_body: self.ledger.soft_bodies.id(slot),
            user_data: desc.settings.user_data,
            triangle: SubShapeId::from_bits(raw.sub_shape).pop(bits).0,
            point: narrow(raw.point),
            normal: raw.normal.into(),
            distance: super::distance(raw, path),
            fraction: raw.fraction,
            depth: raw.depth.max(0.0),
        }
    }

    /// The first triangle of a soft body that a ray hits, from either side. Of the filter, this and the
    /// other queries on soft bodies use the layers and the margin.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// let cloth = SoftBodyMesh::grid(11, 11, 0.1)?;
    /// let cloth = world.create_soft_body(&cloth, RVec3::ZERO, &SoftBodySettings::default())?;
    /// let down = RayCast::new(RVec3::new(0.52, 2.0, 0.55), Vec3::NEG_Y * 4.0);
    /// let hit = world.cast_ray_soft(&down, &QueryFilter::new())?.unwrap();
    /// assert!(hit.soft_body == cloth && (hit.distance - 2.0).abs() < 1e-5);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn cast_ray_soft(&self, ray: &RayCast, filter: &QueryFilter<'_>) -> Found {
        let mut found = None;
        ray.run(self.soft_target(filter), filter, Mode::Closest, |hits| found = Some(hits[0]))?;
        Ok(found.map(|hit| self.soft_hit(&hit, ray.direction)))
    }

    /// The first triangle of a soft body that a moving shape hits.
    pub fn cast_shape_soft(&self, cast: &ShapeCast<'_>, filter: &QueryFilter<'_>) -> Found {
        let (probe, mut found) = (cast.probe(filter)?, None);
        self.soft_target(filter).cast_shape(&probe, Mode::Closest, |hits| found = Some(hits[0]))?;
        Ok(found.map(|hit| self.soft_hit(&hit, cast.direction)))
    }

    /// Every triangle of a soft body that a posed shape overlaps, deepest first.
    pub fn overlap_shape_soft(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: &QueryFilter<'_>,
    ) -> Result<Vec<SoftHit>, QueryError> {
        let (probe, mut found) = (filter.probe(shape, pose.into())?, Vec::new());
        self.soft_target(filter)
            .overlap(&probe, Mode::All, |hits| found.extend_from_slice(hits))?;
        found.sort_unstable_by(hit_order);
        Ok(found.iter().map(|hit| self.soft_hit(hit, Vec3::ZERO)).collect())
    }

    /// The nearest point on any soft body within `max_distance` of `point`.
    pub fn closest_point_soft(
        &self,
        point: RVec3,
        max_distance: f32,
        filter: &QueryFilter<'_>,
    ) -> Found {
        let found = nearest(self.soft_target(filter), point, max_distance)?;
        Ok(found.map(|hit| self.soft_hit(&hit, Vec3::ZERO)))
    }
}
