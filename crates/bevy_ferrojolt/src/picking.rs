//! A back end for Bevy's picking.

use crate::macros::builders;
use crate::physics::Physics;
use crate::query::{SpatialFilter, SpatialQuery};
use bevy::camera::Camera;
use bevy::picking::backend::prelude::*;
use bevy::prelude::*;

/// Lets pointers hit colliders. Events such as `Pointer<Click>` reach a collider's entity, and bubble up to
/// its body. `Pickable` has its usual effect; [`PhysicsPicking`] chooses the colliders.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsPickingPlugin;

/// Which colliders [`PhysicsPickingPlugin`] finds.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhysicsPicking {
    /// Only those whose layer has one of these bits. Default: all.
    pub layers: u32,
    /// Sensors too. Default: `false`.
    pub include_sensors: bool,
}

impl PhysicsPicking {
    builders! { layers: u32, include_sensors: bool }
}

impl Default for PhysicsPicking {
    fn default() -> Self {
        Self { layers: u32::MAX, include_sensors: false }
    }
}

impl Plugin for PhysicsPickingPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<PhysicsPicking>().register_type::<PhysicsPicking>().add_systems(
            PreUpdate,
            pick.in_set(PickingSystems::Backend).run_if(resource_exists::<Physics>),
        );
    }
}

fn pick(
    query: SpatialQuery,
    settings: Res<PhysicsPicking>,
    rays: Res<RayMap>,
    cameras: Query<&Camera>,
    pickables: Query<&Pickable>,
    mut output: MessageWriter<PointerHits>,
) {
    let filter =
        SpatialFilter::default().layers(settings.layers).include_sensors(settings.include_sensors);
    for (id, ray) in rays.iter() {
        let (Ok(camera), Ok(hits)) = (
            cameras.get(id.camera),
            query.cast_ray_all(ray.origin, ray.direction, f32::INFINITY, &filter),
        ) else {
            continue;
        };
        let mut picks: Vec<(Entity, HitData)> = Vec::new();
        for hit in hits {
            let own =
                pickables.get(hit.entity).or(pickables.get(hit.body)).cloned().unwrap_or_default();
            if own != Pickable::IGNORE && picks.iter().all(|&(known, _)| known != hit.entity) {
                picks.push((
                    hit.entity,
                    HitData::new(id.camera, hit.distance, Some(hit.point), Some(hit.normal)),
                ));
            }
            if own.should_block_lower {
                break;
            }
        }
        if !picks.is_empty() {
            output.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}
