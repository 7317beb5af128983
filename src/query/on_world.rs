//! Queries on the bodies of a world. All may run on many threads at once.

use super::{Hit, QueryFilter, RayCast, ShapeCast, hit_order, nearest};
use crate::body::BodyView;
use crate::check::{Check, Checked};
use crate::desc::{Point, Reach};
use crate::error::QueryError;
use crate::ffi::{Mode, RawHit, Target};
use crate::id::{BodyId, SubShapeId};
use crate::math::{Aabb, Pose, RVec3, Vec3};
use crate::shape::Shape;
use crate::world::PhysicsWorld;
use std::sync::{Mutex, OnceLock};

const RAYS_PER_TURN: usize = 64;

type Found<T> = Result<T, QueryError>;

impl PhysicsWorld {
    #[inline]
    fn with_target<R>(&self, filter: &QueryFilter, query: impl FnOnce(Target) -> R) -> R {
        let accept = |slot| filter.accepts(BodyView::new(self, slot));
        let accept = filter.looks_at_bodies().then_some(&accept as _);
        let includes = [filter.include_sensors, filter.include_layerless];
        let accept_part = |slot, id| {
            let (body, id) = (BodyView::new(self, slot), SubShapeId::from_bits(id));
            filter.part_predicate.is_none_or(|predicate| predicate(body, id))
        };
        let accept_part = filter.part_predicate.and(Some(&accept_part as _));
        let target = Target::world(&self.raw, filter.layers, includes, accept);
        query(target.sifted(filter.back_faces, accept_part))
    }

    #[inline(always)]
    fn hit(&self, raw: &RawHit, path: Vec3) -> Hit {
        Hit::new(raw, self.ledger.id(raw.body), self.ledger.record(raw.body), path)
    }

    fn sorted_hits(
        &self,
        filter: &QueryFilter,
        path: Vec3,
        query: impl FnOnce(Target, &mut dyn FnMut(&[RawHit])) -> Found<()>,
    ) -> Found<Vec<Hit>> {
        let mut found = Vec::new();
        self.with_target(filter, |target| {
            query(target, &mut |hits| found.extend_from_slice(hits))
        })?;
        found.sort_unstable_by(hit_order);
        Ok(found.iter().map(|hit| self.hit(hit, path)).collect())
    }

    #[inline]
    fn one_ray_hit(&self, ray: &RayCast, filter: &QueryFilter, mode: Mode) -> Found<Option<Hit>> {
        let mut found = None;
        self.with_target(filter, |target| {
            ray.run(target, filter, mode, |hits| found = Some(hits[0]))
        })?;
        Ok(found.map(|hit| self.hit(&hit, ray.direction)))
    }

    /// The first thing that a ray hits. A ray that starts inside a solid shape hits it at distance 0,
    /// and triangles are hit from both sides.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// let ball = world.create_body(&Shape::new_sphere(1.0)?, &BodySettings::new_static())?;
    /// let down = RayCast::new(RVec3::new(0.0, 5.0, 0.0), Vec3::new(0.0, -10.0, 0.0));
    /// let hit = world.cast_ray(&down, &QueryFilter::new())?.unwrap();
    /// assert_eq!((hit.body, hit.distance, hit.normal), (ball, 4.0, Vec3::Y));
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn cast_ray(
        &self,
        ray: &RayCast,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        self.one_ray_hit(ray, filter, Mode::Closest)
    }

    /// Any one thing that a ray hits, for a line of sight. Which one is not reproducible.
    pub fn cast_ray_any(
        &self,
        ray: &RayCast,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        self.one_ray_hit(ray, filter, Mode::Any)
    }

    /// Every place where a ray enters a solid part or crosses a triangle, nearest first.
    pub fn cast_ray_all(
        &self,
        ray: &RayCast,
        filter: &QueryFilter<'_>,
    ) -> Result<Vec<Hit>, QueryError> {
        self.sorted_hits(filter, ray.direction, |target, take| {
            ray.run(target, filter, Mode::All, take)
        })
    }

    /// [`cast_ray`](Self::cast_ray) for many rays, spread over the world's threads. Replaces the
    /// contents of `hits` with one answer for each ray, or empties it if a ray is
    /// [too much work](QueryError::TooMuchWork).
    pub fn cast_rays(
        &self,
        rays: &[RayCast],
        filter: &QueryFilter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), QueryError> {
        for (number, ray) in rays.iter().enumerate() {
            ray.checked().map_err(|error| error.within(format_args!("rays[{number}]")))?;
        }
        filter.checked_margin()?;
        hits.resize(rays.len(), None);
        let turns = Mutex::new(rays.chunks(RAYS_PER_TURN).zip(hits.chunks_mut(RAYS_PER_TURN)));
        let refusal = OnceLock::new();
        let next_turn = || turns.lock().ok()?.next().filter(|_| refusal.get().is_none());
        let work = || {
            for (ray, hit) in
                std::iter::from_fn(next_turn).flat_map(|(rays, hits)| rays.iter().zip(hits))
            {
                match self.cast_ray(ray, filter) {
                    Ok(found) => *hit = found,
                    Err(error) => return drop(refusal.set(error)),
                }
            }
        };
        if rays.len() > RAYS_PER_TURN {
            self.raw.share(&work)
        } else {
            work()
        }
        refusal.into_inner().inspect(|_| hits.clear()).map_or(Ok(()), Err)
    }

    fn shape_hits(&self, cast: &ShapeCast, filter: &QueryFilter, mode: Mode) -> Found<Vec<Hit>> {
        let probe = cast.probe(filter)?;
        self.sorted_hits(filter, cast.direction, |target, take| {
            target.cast_shape(&probe, mode, take)
        })
    }

    /// The first thing that a moving shape hits. If it starts inside bodies, that is the one it is
    /// deepest in, at distance 0. A solid that it starts in and moves out of is not hit.
    pub fn cast_shape(
        &self,
        cast: &ShapeCast<'_>,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        Ok(self.shape_hits(cast, filter, Mode::Closest)?.pop())
    }

    /// Any one thing that a moving shape hits. Which one is not reproducible.
    pub fn cast_shape_any(
        &self,
        cast: &ShapeCast<'_>,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        Ok(self.shape_hits(cast, filter, Mode::Any)?.pop())
    }

    /// Every part and triangle that a moving shape meets, nearest first.
    pub fn cast_shape_all(
        &self,
        cast: &ShapeCast<'_>,
        filter: &QueryFilter<'_>,
    ) -> Result<Vec<Hit>, QueryError> {
        self.shape_hits(cast, filter, Mode::All)
    }

    /// Every part and triangle that a posed shape overlaps, deepest first. The shape must be one that
    /// a dynamic body could have.
    pub fn overlap_shape(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        filter: &QueryFilter<'_>,
    ) -> Result<Vec<Hit>, QueryError> {
        let probe = filter.probe(shape, pose.into())?;
        self.sorted_hits(filter, Vec3::ZERO, |target, take| target.overlap(&probe, Mode::All, take))
    }

    /// Every part of a body that holds `point`, by the rules of [`Shape::collide_point`].
    pub fn collide_point(
        &self,
        point: RVec3,
        filter: &QueryFilter<'_>,
    ) -> Result<Vec<Hit>, QueryError> {
        let point = Point("point", point).checked()?;
        let mut hits =
            self.sorted_hits(filter, Vec3::ZERO, |target, take| target.collide_point(point, take))?;
        hits.iter_mut().for_each(|hit| hit.normal = Vec3::Y);
        Ok(hits)
    }

    /// The nearest point on any surface within `max_distance` of `point`.
    ///
    /// From inside a convex shape, that is the nearest way out, at `distance` 0 and with its `depth`.
    pub fn closest_point(
        &self,
        point: RVec3,
        max_distance: f32,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, QueryError> {
        let found = self.with_target(filter, |target| nearest(target, point, max_distance))?;
        Ok(found.map(|raw| self.hit(&raw, Vec3::ZERO)))
    }

    /// The bodies whose [bounds](crate::BodyView::bounds) touch a box, by [`BodyId::index`]. This is
    /// quick, since it does not look at their shapes.
    pub fn bodies_near_box(
        &self,
        bounds: Aabb,
        filter: &QueryFilter<'_>,
    ) -> Result<Vec<BodyId>, QueryError> {
        Ok(self.bodies_near(&bounds.checked()?, Reach("radius", 0.0).checked()?, filter))
    }

    /// The bodies whose [bounds](crate::BodyView::bounds) touch a sphere, by [`BodyId::index`].
    pub fn bodies_near_sphere(
        &self,
        center: RVec3,
        radius: f32,
        filter: &QueryFilter<'_>,
    ) -> Result<Vec<BodyId>, QueryError> {
        Point("center", center).checked()?;
        Ok(self.bodies_near(
            &Aabb::new(center, center).checked()?,
            Reach("radius", radius).checked()?,
            filter,
        ))
    }

    fn bodies_near(
        &self,
        bounds: &Checked<Aabb>,
        radius: Checked<Reach>,
        filter: &QueryFilter,
    ) -> Vec<BodyId> {
        let mut ids = Vec::new();
        let take = |slots: &[u32]| ids.extend(slots.iter().map(|&slot| self.ledger.id(slot)));
        self.with_target(filter, |target| target.overlap_bounds(bounds, radius, take));
        ids.sort_unstable();
        ids
    }
}
