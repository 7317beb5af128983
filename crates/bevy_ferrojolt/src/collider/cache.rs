//! Lets equal colliders share one shape, which saves memory and makes a step faster.

use super::{Collider, MeshCollider};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use ferrojolt::{Shape, ShapeError};
use std::mem::{Discriminant, discriminant};

/// Past this many sizes the cache starts again, so that ever new ones do not fill memory.
const MAX_PRIMITIVES: usize = 1024;

#[derive(Resource, Default)]
pub(crate) struct ShapeCache {
    /// What has been made of each mesh, or why that failed.
    pub(super) meshes: HashMap<AssetId<Mesh>, HashMap<MeshCollider, Result<Shape, String>>>,
    primitives: HashMap<(Discriminant<Collider>, [u32; 3]), Shape>,
}

impl ShapeCache {
    /// As [`Collider::shape`].
    pub(super) fn shape_of(&mut self, collider: &Collider) -> Option<Result<Shape, ShapeError>> {
        let numbers = match *collider {
            Collider::Cuboid { size } => size.to_array(),
            Collider::Sphere { radius } => [radius; 3],
            Collider::Capsule { radius, length: height }
            | Collider::Cylinder { radius, height }
            | Collider::Cone { radius, height } => [radius, height, 0.0],
            _ => return collider.shape(),
        };
        let key = (discriminant(collider), numbers.map(f32::to_bits));
        if let Some(shape) = self.primitives.get(&key) {
            return Some(Ok(shape.clone()));
        }
        if self.primitives.len() == MAX_PRIMITIVES {
            self.primitives.clear();
        }
        Some(collider.shape()?.inspect(|shape| _ = self.primitives.insert(key, shape.clone())))
    }
}
