//! The components of a ragdoll and its parts.

use crate::body::CollisionLayers;
use crate::directory::PartMode;
use crate::macros::builders;
use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use twox_hash::XxHash3_64;

/// Gives the skinned meshes on or below an entity a body for each large bone, shaped like its skin.
///
/// The parts are entities of their own, listed in [`RagdollParts`]. Each has a [`RagdollBone`], and all but
/// one a [`Joint`](crate::Joint), which you may change. They are made once the meshes are there, in the pose that the
/// bones then have, and again when `bones` changes. They are despawned with this component, and while its entity
/// is disabled. An entity that has no skinned mesh and awaits no scene is a [fault](crate::PhysicsFault).
///
/// While it lives, the parts follow the bones and stop nothing, but queries find them. Once it is `limp`
/// they fall on from their motion, and the bones follow them whatever animation plays. Disable the
/// character's own collider then.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ferrojolt::prelude::*;
/// fn die(mut commands: Commands, player: Single<Entity, With<CharacterController>>) {
///     commands.entity(*player).insert((Ragdoll::default().limp(true), ColliderDisabled));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Ragdoll {
    /// Default: `false`.
    pub limp: bool,
    /// Of all parts together, in kilograms. Default: 70.
    pub mass: f32,
    /// Those of the parts.
    pub layers: CollisionLayers,
    /// The `Name`s of the bones that get a part. If there are none, the bones are chosen by size.
    pub bones: Vec<String>,
}

impl Default for Ragdoll {
    fn default() -> Self {
        Self { limp: false, mass: 70.0, layers: default(), bones: Vec::new() }
    }
}

impl Ragdoll {
    builders! { limp: bool, mass: f32, layers: CollisionLayers, bones: Vec<String> }

    pub(super) fn mode(&self) -> PartMode {
        let hash = |seed, name: &String| XxHash3_64::oneshot_with_seed(seed, name.as_bytes());
        PartMode {
            limp: self.limp,
            mass: self.mass,
            layers: self.layers,
            bones: self.bones.iter().fold(0, hash),
        }
    }
}

/// On a part of a [`Ragdoll`], the entity that has that.
#[derive(Component, Reflect, MapEntities, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Debug, PartialEq)]
#[relationship(relationship_target = RagdollParts)]
pub struct RagdollPartOf(#[entities] pub Entity);

/// The parts of a [`Ragdoll`], parents first.
#[derive(Component, Reflect, MapEntities, Debug, Default, PartialEq, Eq, Deref)]
#[reflect(Component, Default, Debug, PartialEq)]
#[relationship_target(relationship = RagdollPartOf, linked_spawn)]
pub struct RagdollParts(#[entities] Vec<Entity>);

/// On a part of a [`Ragdoll`], what it stands for.
#[derive(Component, Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollBone {
    /// The bone of the skinned mesh.
    #[entities]
    pub bone: Entity,
    /// Its share of the mass.
    pub share: f32,
    /// As it was last applied. Unlike change detection, this is rolled back.
    pub(super) mode: PartMode,
}
