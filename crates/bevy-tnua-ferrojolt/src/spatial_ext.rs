//! Questions about one collider, as Tnua's radar asks them.

use crate::sensors::body_of;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_ferrojolt::ferrojolt::limits::{MAX_CAST_COMPONENT, MAX_SHAPE_EXTENT};
use bevy_ferrojolt::ferrojolt::math::{Pose, to_rvec3, to_vec3};
use bevy_ferrojolt::ferrojolt::{MotionType, RayCast};
use bevy_ferrojolt::{Physics, Shape};
use bevy_tnua_physics_integration_layer::math::{AdjustPrecision, AsF32, Float, Vector3};
use bevy_tnua_physics_integration_layer::spatial_ext::{TnuaPointProjectionResult, TnuaSpatialExt};

/// The system parameter to give to `TnuaRadarLens`.
#[derive(SystemParam, Debug)]
pub struct TnuaSpatialExtFerrojolt<'w> {
    physics: Res<'w, Physics>,
}

impl TnuaSpatialExt for TnuaSpatialExtFerrojolt<'_> {
    type ColliderData<'a>
        = (Shape, Pose)
    where
        Self: 'a;

    fn fetch_collider_data(&self, entity: Entity) -> Option<Self::ColliderData<'_>> {
        self.physics.collider_shape(entity).map(|(shape, pose)| (shape.clone(), pose))
    }

    fn project_point(
        &self,
        point: Vector3,
        solid: bool,
        &(ref shape, pose): &(Shape, Pose),
    ) -> TnuaPointProjectionResult {
        let position = to_rvec3(point.f32());
        let local = pose.inverse_transform_point(position);
        let inside = shape.collide_point(local).is_ok_and(|parts| !parts.is_empty());
        let on_surface = || {
            // Past the reach of a query, the nearest point of its bounds will do.
            let on_bounds =
                || pose.transform_point(local.max(shape.bounds().min).min(shape.bounds().max));
            let hit = shape.closest_point(pose, position, MAX_SHAPE_EXTENT).ok().flatten();
            to_vec3(hit.map_or_else(on_bounds, |hit| hit.point)).adjust_precision()
        };
        match (inside, solid) {
            (true, true) => TnuaPointProjectionResult::Inside(point),
            (true, false) => TnuaPointProjectionResult::Inside(on_surface()),
            (false, _) => TnuaPointProjectionResult::Outside(on_surface()),
        }
    }

    fn cast_ray(
        &self,
        origin: Vector3,
        direction: Vector3,
        max_time_of_impact: Float,
        &(ref shape, pose): &(Shape, Pose),
    ) -> Option<(Float, Vector3)> {
        let (origin, (direction, speed)) =
            (to_rvec3(origin.f32()), Dir3::new_and_length(direction.f32()).ok()?);
        // The time may be infinite, and the ray need only reach past the collider.
        let bounds = shape.bounds_at(pose).ok()?;
        let past =
            to_vec3((bounds.min - origin).abs().max((bounds.max - origin).abs())).length() + 1.0;
        let reach = (max_time_of_impact.f32() * speed).clamp(0.0, past.min(MAX_CAST_COMPONENT));
        let hit = shape.cast_ray(pose, &RayCast::new(origin, direction * reach)).ok()??;
        Some(((hit.distance / speed).adjust_precision(), hit.normal.adjust_precision()))
    }

    fn can_interact(&self, entity1: Entity, entity2: Entity) -> bool {
        body_of(&self.physics, entity1).zip(body_of(&self.physics, entity2)).is_some_and(
            |(a, b)| {
                [a, b].iter().any(|body| body.motion_type() == MotionType::Dynamic)
                    && a.can_collide_with(b.id())
            },
        )
    }
}
