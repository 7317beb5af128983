//! What a character knows of itself and its surroundings.

use bevy::log::error_once;
use bevy::prelude::*;
use bevy_ferrojolt::ferrojolt::Body;
use bevy_ferrojolt::ferrojolt::math::{to_rvec3, to_vec3};
use bevy_ferrojolt::{Collider, Physics, Shape, SpatialFilter, SpatialHit, SpatialQuery};
use bevy_tnua_physics_integration_layer::data_for_backends::*;
use bevy_tnua_physics_integration_layer::math::{AdjustPrecision, AsF32};

/// A shape that starts out overlapping something stands on it only if that faces the cast this much,
/// about 45°. Otherwise it is a wall that the character leans on.
const COS_FACING_AT_START: f32 = 0.7;
/// A surface that faces the cast less than this is only grazed.
const COS_GRAZING: f32 = 0.01;

/// Makes a proximity sensor cast this shape and not a ray, so that a character can stand on a ledge.
///
/// Put it on the character, or on one sensor's entity, which then takes precedence. It must be convex,
/// and not come from an asset. It is not scaled.
#[derive(Component, Clone, Debug)]
pub struct TnuaFerrojoltSensorShape(pub Collider);

pub(crate) fn body_of(physics: &Physics, entity: Entity) -> Option<Body<'_>> {
    physics.body(physics.body_of(entity)?).ok()
}

pub(crate) fn world_gravity(physics: &Physics, body: Body) -> Vec3 {
    physics.gravity() * body.gravity_scale()
}

pub(crate) fn track_bodies(
    physics: Res<Physics>,
    mut trackers: Query<(
        Entity,
        &mut TnuaRigidBodyTracker,
        Option<&TnuaGravity>,
        Option<&TnuaToggle>,
    )>,
) {
    for (entity, mut tracker, gravity, toggle) in &mut trackers {
        let Some(body) =
            body_of(&physics, entity).filter(|_| toggle != Some(&TnuaToggle::Disabled))
        else {
            continue;
        };
        *tracker = TnuaRigidBodyTracker {
            translation: to_vec3(body.position()).adjust_precision(),
            rotation: body.rotation().adjust_precision(),
            velocity: body.linear_velocity().adjust_precision(),
            angvel: body.angular_velocity().adjust_precision(),
            gravity: gravity.map_or(world_gravity(&physics, body).adjust_precision(), |own| own.0),
        };
    }
}

/// Sensors and bodies that collide with nothing can be ghost platforms, and ladders.
fn all_but(owner: &[Entity]) -> SpatialFilter<'_> {
    SpatialFilter::default().include_sensors(true).include_layerless(true).exclude(owner)
}

pub(crate) fn cast_sensors(
    query: SpatialQuery,
    mut sensors: Query<(
        Entity,
        &TnuaSensorOf,
        &mut TnuaProximitySensor,
        Option<&mut TnuaGhostSensor>,
    )>,
    toggles: Query<&TnuaToggle>,
    shapes: Query<&TnuaFerrojoltSensorShape>,
    ghost_platforms: Query<(), With<TnuaGhostPlatform>>,
    not_platforms: Query<(), With<TnuaNotPlatform>>,
) {
    let physics = query.physics();
    for (entity, &TnuaSensorOf(owner), mut sensor, mut ghosts) in &mut sensors {
        if toggles.get(owner) == Ok(&TnuaToggle::Disabled) {
            continue;
        }
        sensor.output = None;
        ghosts.iter_mut().for_each(|ghosts| ghosts.0.clear());
        let Some(body) = body_of(physics, owner) else { continue };
        let shape = shapes.get(entity).or_else(|_| shapes.get(owner)).ok();
        let hits = cast(&query, body, &sensor, shape).unwrap_or_else(|cause| {
            error_once!("a Tnua sensor of entity {owner}: {cause}");
            Vec::new()
        });

        for hit in hits
            .iter()
            .filter(|hit| ![hit.entity, hit.body].iter().any(|&at| not_platforms.contains(at)))
        {
            let output = || output(physics, hit, sensor.cast_direction);
            // A ghost is usually on a layer that the character does not collide with.
            if [hit.entity, hit.body].iter().any(|&at| ghost_platforms.contains(at)) {
                let is_new = |ghosts: &&mut Mut<TnuaGhostSensor>| {
                    ghosts.iter().all(|seen| seen.entity != hit.entity)
                };
                ghosts.iter_mut().filter(is_new).for_each(|ghosts| ghosts.0.push(output()));
            } else if body.can_collide_with(hit.body_id) {
                sensor.output = Some(output());
                break;
            }
        }
    }
}

/// All that the sensor meets, nearest first.
fn cast(
    query: &SpatialQuery,
    body: Body,
    sensor: &TnuaProximitySensor,
    shape: Option<&TnuaFerrojoltSensorShape>,
) -> Result<Vec<SpatialHit>> {
    let owner = [query.physics().entity_of(body.id())];
    let scale = query.physics().scale_of(owner[0]).unwrap_or(Vec3::ONE);
    let origin = to_vec3(body.pose().transform_point(sensor.cast_origin.f32() * scale));
    let (direction, range, filter) =
        (sensor.cast_direction, sensor.cast_range.f32(), all_but(&owner));
    let Some(TnuaFerrojoltSensorShape(collider)) = shape else {
        return Ok(query.cast_ray_all(origin, direction, range, &filter)?);
    };
    let shape = collider.shape().ok_or("its shape must not come from an asset")??;

    // The shape turns with the character about the cast, and does not tilt with it.
    let rotation = body.rotation();
    let twist = rotation.xyz().project_onto_normalized(*direction).extend(rotation.w);
    let twist = twist.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    let start = Isometry3d::new(origin, twist * sensor.cast_shape_rotation.f32());
    let mut hits = query.cast_shape_all(&shape, start, direction, range, &filter)?;
    hits.retain(|hit| {
        -hit.normal.dot(*direction)
            > if hit.distance > 0.0 { COS_GRAZING } else { COS_FACING_AT_START }
    });
    Ok(hits)
}

fn output(physics: &Physics, hit: &SpatialHit, direction: Dir3) -> TnuaProximitySensorOutput {
    let point = to_rvec3(hit.point);
    let (linear, angular) = physics.body(hit.body_id).map_or(default(), |ground| {
        let belt = ground.surface_angular_velocity();
        let along =
            ground.surface_velocity() + belt.cross(to_vec3(point - ground.center_of_mass()));
        (ground.velocity_at(point) + along, ground.angular_velocity() + belt)
    });
    TnuaProximitySensorOutput {
        entity: hit.entity,
        proximity: hit.distance.adjust_precision(),
        normal: Dir3::new(hit.normal).unwrap_or(-direction),
        entity_linvel: linear.adjust_precision(),
        entity_angvel: angular.adjust_precision(),
    }
}

pub(crate) fn sweep_radars(
    query: SpatialQuery,
    mut radars: Query<(Entity, &mut TnuaObstacleRadar, Option<&TnuaGravity>)>,
) {
    for (owner, mut radar, gravity) in &mut radars {
        let Some(body) = body_of(query.physics(), owner) else { continue };
        let gravity = gravity.map_or(world_gravity(query.physics(), body), |own| own.0.f32());
        let (position, up) = (to_vec3(body.position()), Dir3::new(-gravity).unwrap_or(Dir3::Y));
        radar.pre_marking_update(owner, position.adjust_precision(), up);

        let sweep = || -> Result<_> {
            let reach = Shape::new_cylinder_with_convex_radius(
                radar.height.f32() / 2.0,
                radar.radius.f32(),
                0.0,
            )?;
            let at = Isometry3d::new(position, Quat::from_rotation_arc(Vec3::Y, *up));
            Ok(query.overlap_shape(&reach, at, &all_but(&[owner]))?)
        };
        match sweep() {
            Ok(hits) => hits.into_iter().for_each(|hit| radar.mark_seen(hit.entity)),
            Err(cause) => error_once!("the TnuaObstacleRadar of entity {owner}: {cause}"),
        }
    }
}
