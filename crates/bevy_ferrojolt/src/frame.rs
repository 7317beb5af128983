//! Where an entity is, from its `Transform` and those of its ancestors. `GlobalTransform` is a frame late.

use bevy::ecs::entity_disabling::Disabled;
use bevy::math::Affine3A;
use bevy::prelude::*;
use ferrojolt::math::{Pose, to_rvec3, to_vec3};

/// How many ancestors an entity may have. This also ends a walk round a cycle.
pub(crate) const MAX_ANCESTORS: usize = 256;

pub(crate) type Frames<'w, 's> =
    Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>), Allow<Disabled>>;

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub affine: Affine3A,
    /// Kept apart, since a sheared or mirrored matrix has no rotation of its own.
    pub rotation: Quat,
    /// -1 for each mirrored axis.
    signs: Vec3,
}

impl Frame {
    pub const WORLD: Self =
        Self { affine: Affine3A::IDENTITY, rotation: Quat::IDENTITY, signs: Vec3::ONE };

    /// `look_up` gives an entity's transform and parent. `None` if it has too many ancestors.
    pub fn of(
        entity: Entity,
        look_up: impl Fn(Entity) -> (Option<Transform>, Option<Entity>),
    ) -> Option<Self> {
        let (own, mut parent) = look_up(entity);
        let mut ancestors = Vec::new();
        while let Some(ancestor) = parent {
            if ancestors.len() == MAX_ANCESTORS {
                return None;
            }
            let (transform, next) = look_up(ancestor);
            ancestors.push(transform);
            parent = next;
        }
        let chain = ancestors.into_iter().rev().chain([own]).flatten();
        Some(chain.fold(Self::WORLD, |frame, transform| frame.child(&transform)))
    }

    pub fn in_world(entity: Entity, world: &World) -> Option<Self> {
        Self::of(entity, |at| (world.get(at).copied(), world.get(at).map(ChildOf::parent)))
    }

    pub fn in_query(entity: Entity, frames: &Frames) -> Option<Self> {
        Self::of(entity, |at| {
            let (transform, parent) = frames.get(at).unwrap_or_default();
            (transform.copied(), parent.map(ChildOf::parent))
        })
    }

    pub fn child(&self, transform: &Transform) -> Self {
        Self {
            affine: self.affine * transform.compute_affine(),
            rotation: self.rotation * self.mirror(transform.rotation),
            signs: self.signs * transform.scale.signum(),
        }
    }

    /// A rotation as it looks through this frame's mirrors.
    fn mirror(&self, rotation: Quat) -> Quat {
        let axis = rotation.xyz() * self.signs * self.signs.element_product();
        Quat::from_vec4(axis.extend(rotation.w))
    }

    pub fn translation(&self) -> Vec3 {
        self.affine.translation.into()
    }

    pub fn pose(&self) -> Pose {
        Pose::new(to_rvec3(self.translation()), self.rotation)
    }

    /// Shear is lost.
    pub fn scale(&self) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| self.affine.matrix3.col(axis).length())) * self.signs
    }

    /// The translation and rotation that put a child of this frame at `pose`.
    pub fn local(&self, pose: Pose) -> (Vec3, Quat) {
        let translation = self.affine.inverse().transform_point3(to_vec3(pose.position));
        (translation, self.mirror(self.rotation.normalize().inverse() * pose.rotation))
    }
}
