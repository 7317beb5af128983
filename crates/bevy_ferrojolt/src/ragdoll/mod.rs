//! Ragdolls for skinned characters, as ordinary bodies and joints.

mod component;
mod parts;
mod revival;
mod skin;

pub use component::{Ragdoll, RagdollBone, RagdollPartOf, RagdollParts};
#[cfg(feature = "ggrs")]
pub(crate) use revival::link_parts;

use crate::animated::ShowAnimated;
use crate::registry::Register;
use crate::schedule::{AddStage, PhysicsSync, PhysicsSystems, Revive, Stage, SyncStage};
use bevy::app::AnimationSystems;
use bevy::prelude::*;
use parts::{build, configure, pose};

/// All happens within ticks, so that it is replayed. Posing once more in each frame keeps up with animation.
pub(crate) fn plugin(app: &mut App) {
    let in_frame =
        pose.after(AnimationSystems).after(PhysicsSystems::Writeback).before(ShowAnimated);
    app.arrives::<Ragdoll>()
        .component::<Ragdoll>()
        .component::<RagdollBone>()
        .register_type::<RagdollPartOf>()
        .register_type::<RagdollParts>()
        .add_systems(
            PhysicsSync,
            (pose, configure, build, revival::link_parts).chain().in_set(SyncStage::Ragdolls),
        )
        .add_stage(Stage::Bones, pose)
        .add_systems(PostUpdate, in_frame.run_if(any_with_component::<RagdollParts>))
        .add_systems(Revive, revival::revive)
        .add_observer(revival::keep_remains)
        .add_observer(|on: On<Remove, Ragdoll>, mut commands: Commands| {
            commands.entity(on.entity).queue_silenced(|mut own: EntityWorldMut| {
                _ = own.despawn_related::<RagdollParts>()
            });
        });
}
