//! Rays, sweeps and overlaps that answer in entities.

use crate::physics::Physics;
use bevy::ecs::entity::MapEntities;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use ferrojolt::math::{Pose, to_rvec3, to_vec3};
use ferrojolt::{Body, BodyId, Hit, QueryError, QueryFilter, RayCast, Shape, ShapeCast, Surface};
use std::fmt;

/// Casts reach at most this far, in metres, so that an infinite distance is allowed.
const MAX_DISTANCE: f32 = 1e5;

/// Looks at the world as of the last step or [`PhysicsSync`](crate::PhysicsSync).
///
/// A query fails only on a bad argument, such as NaN. A cast reaches at most 100 km.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ferrojolt::prelude::*;
/// fn shoot(query: SpatialQuery, gun: Single<(Entity, &Transform)>, mut commands: Commands) -> Result {
///     let (gun, aim) = *gun;
///     let others = [gun];
///     let filter = SpatialFilter::default().exclude(&others);
///     if let Some(hit) = query.cast_ray(aim.translation, aim.forward(), 100.0, &filter)? {
///         commands.entity(hit.body).despawn();
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam, Debug)]
pub struct SpatialQuery<'w> {
    physics: Res<'w, Physics>,
}

/// Where a query met a collider.
#[derive(MapEntities, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpatialHit {
    /// The collider.
    #[entities]
    pub entity: Entity,
    /// The body that it is part of, which may be the same entity.
    #[entities]
    pub body: Entity,
    /// That body in the [`Physics`] world.
    pub body_id: BodyId,
    /// On the collider's surface, or the start of a ray that begins inside it.
    pub point: Vec3,
    /// Of unit length, out of the collider.
    pub normal: Vec3,
    /// How far a cast travelled, or how far away the closest point is, in metres.
    pub distance: f32,
    /// How deep a shape or point is inside the collider, in metres.
    pub depth: f32,
    /// The material and the triangle there.
    pub surface: Surface,
}

/// Which colliders a query may find. By default all but sensors and those in no layer.
#[derive(Clone, Copy, Default)]
pub struct SpatialFilter<'a> {
    bodies: QueryFilter<'static>,
    excluded: &'a [Entity],
    predicate: Option<&'a (dyn Fn(Entity) -> bool + Sync)>,
}

impl<'a> SpatialFilter<'a> {
    /// Finds only bodies whose [layer](crate::CollisionLayers) has one of these bits.
    #[must_use]
    pub fn layers(self, layers: u32) -> Self {
        Self { bodies: self.bodies.layers(layers), ..self }
    }

    /// Whether to find sensors too.
    #[must_use]
    pub fn include_sensors(self, include: bool) -> Self {
        Self { bodies: self.bodies.include_sensors(include), ..self }
    }

    /// Whether to find bodies whose layer is 0 too.
    #[must_use]
    pub fn include_layerless(self, include: bool) -> Self {
        Self { bodies: self.bodies.include_layerless(include), ..self }
    }

    /// Passes through these colliders, and through all colliders of these bodies.
    #[must_use]
    pub fn exclude(self, excluded: &'a [Entity]) -> Self {
        Self { excluded, ..self }
    }

    /// Finds only colliders that `predicate` accepts.
    #[must_use]
    pub fn predicate(self, predicate: &'a (dyn Fn(Entity) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    fn accepts(&self, collider: Entity) -> bool {
        !self.excluded.contains(&collider) && self.predicate.is_none_or(|accepts| accepts(collider))
    }
}

impl fmt::Debug for SpatialFilter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut own = f.debug_struct("SpatialFilter");
        own.field("bodies", &self.bodies).field("excluded", &self.excluded).finish_non_exhaustive()
    }
}

impl SpatialQuery<'_> {
    /// The world that it looks at.
    pub fn physics(&self) -> &Physics {
        &self.physics
    }

    /// The first collider that a ray hits. From inside a solid one, that is hit at distance 0.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Option<SpatialHit>, QueryError> {
        let ray = RayCast::new(to_rvec3(origin), path(direction, max_distance));
        self.first(
            filter,
            |bodies| self.physics.cast_ray(&ray, bodies),
            |bodies| self.physics.cast_ray_all(&ray, bodies),
        )
    }

    /// Every place where a ray enters a collider, nearest first.
    pub fn cast_ray_all(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Vec<SpatialHit>, QueryError> {
        let ray = RayCast::new(to_rvec3(origin), path(direction, max_distance));
        self.all(filter, |bodies| self.physics.cast_ray_all(&ray, bodies))
    }

    /// The first collider that a moving shape hits.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        start: impl Into<Isometry3d>,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Option<SpatialHit>, QueryError> {
        let cast = ShapeCast::new(shape, pose(start), path(direction, max_distance));
        self.first(
            filter,
            |bodies| self.physics.cast_shape(&cast, bodies),
            |bodies| self.physics.cast_shape_all(&cast, bodies),
        )
    }

    /// Every part and triangle that a moving shape meets, nearest first.
    pub fn cast_shape_all(
        &self,
        shape: &Shape,
        start: impl Into<Isometry3d>,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Vec<SpatialHit>, QueryError> {
        let cast = ShapeCast::new(shape, pose(start), path(direction, max_distance));
        self.all(filter, |bodies| self.physics.cast_shape_all(&cast, bodies))
    }

    /// Each collider that a shape overlaps, once, deepest first.
    pub fn overlap_shape(
        &self,
        shape: &Shape,
        at: impl Into<Isometry3d>,
        filter: &SpatialFilter,
    ) -> Result<Vec<SpatialHit>, QueryError> {
        let at = pose(at);
        self.all(filter, |bodies| self.physics.overlap_shape(shape, at, bodies)).map(once_each)
    }

    /// Each collider that holds a point, once.
    pub fn collide_point(
        &self,
        point: Vec3,
        filter: &SpatialFilter,
    ) -> Result<Vec<SpatialHit>, QueryError> {
        self.all(filter, |bodies| self.physics.collide_point(to_rvec3(point), bodies))
            .map(once_each)
    }

    /// The nearest point on any collider within `max_distance`, which is at most 2 km. If the filter
    /// turns down the nearest collider of a body, it passes over that whole body.
    pub fn closest_point(
        &self,
        point: Vec3,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Result<Option<SpatialHit>, QueryError> {
        let mut passed_over = Vec::new();
        loop {
            let found = self.with_bodies(filter, |bodies| {
                let rest = bodies.exclude_bodies(&passed_over);
                self.physics.closest_point(to_rvec3(point), max_distance, &rest)
            })?;
            match found.map(|hit| self.in_entities(hit)) {
                Some(hit) if !filter.accepts(hit.entity) => passed_over.push(hit.body_id),
                found => return Ok(found),
            }
        }
    }

    fn with_bodies<R>(&self, filter: &SpatialFilter, query: impl FnOnce(&QueryFilter) -> R) -> R {
        let physics = &*self.physics;
        let included = |body: Body| !filter.excluded.contains(&physics.entity_of(body.id()));
        match filter.excluded {
            [] => query(&filter.bodies),
            _ => query(&filter.bodies.predicate(&included)),
        }
    }

    /// The world filters bodies, so a collider that is turned down takes a second look.
    fn first(
        &self,
        filter: &SpatialFilter,
        first: impl FnOnce(&QueryFilter) -> Result<Option<Hit>, QueryError>,
        all: impl FnOnce(&QueryFilter) -> Result<Vec<Hit>, QueryError>,
    ) -> Result<Option<SpatialHit>, QueryError> {
        match self.with_bodies(filter, first)?.map(|hit| self.in_entities(hit)) {
            Some(hit) if !filter.accepts(hit.entity) => {
                Ok(self.all(filter, all)?.into_iter().next())
            }
            found => Ok(found),
        }
    }

    fn all(
        &self,
        filter: &SpatialFilter,
        all: impl FnOnce(&QueryFilter) -> Result<Vec<Hit>, QueryError>,
    ) -> Result<Vec<SpatialHit>, QueryError> {
        let hits = self.with_bodies(filter, all)?.into_iter().map(|hit| self.in_entities(hit));
        Ok(hits.filter(|hit| filter.accepts(hit.entity)).collect())
    }

    fn in_entities(&self, hit: Hit) -> SpatialHit {
        SpatialHit {
            entity: self.physics.collider_of(hit.body, hit.sub_shape),
            body: self.physics.entity_of(hit.body),
            body_id: hit.body,
            point: to_vec3(hit.point),
            normal: hit.normal,
            distance: hit.distance,
            depth: hit.depth,
            surface: hit.surface,
        }
    }
}

fn path(direction: Dir3, max_distance: f32) -> Vec3 {
    direction * max_distance.clamp(0.0, MAX_DISTANCE)
}

fn pose(isometry: impl Into<Isometry3d>) -> Pose {
    let Isometry3d { translation, rotation } = isometry.into();
    Pose::new(to_rvec3(translation.into()), rotation)
}

fn once_each(mut hits: Vec<SpatialHit>) -> Vec<SpatialHit> {
    let mut seen = bevy::platform::collections::HashSet::new();
    hits.retain(|hit| seen.insert((hit.entity, hit.body_id)));
    hits
}
