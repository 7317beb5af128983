#![doc = include_str!("../README.md")]
// Bevy's queries are long types by nature.
#![allow(clippy::type_complexity)]

mod animated;
mod body;
mod casters;
mod changes;
mod character;
mod cloth;
mod collider;
#[cfg(feature = "ggrs")]
mod columns;
mod contacts;
mod cooking;
#[cfg(feature = "gizmos")]
mod debug;
mod diagnostics;
mod directory;
mod events;
mod faults;
mod forces;
mod frame;
#[cfg(feature = "ggrs")]
mod ggrs;
mod hierarchy;
mod interpolation;
mod joint;
mod macros;
mod physics;
#[cfg(feature = "picking")]
mod picking;
mod plugin;
mod query;
mod ragdoll;
mod registry;
mod remains;
mod reports;
mod rollback;
#[cfg(feature = "gltf")]
mod scene;
mod schedule;
mod seen;
mod settings;
mod sleep;
mod stand_ins;
mod step;
mod streaming;
mod sync;
mod task_pool;
mod touches;
mod vehicle;
mod writeback;
mod written;

pub use ferrojolt;
pub use ferrojolt_streaming;
pub use prelude::*;

/// All of this crate, and the types of [`ferrojolt`] that its components hold.
pub mod prelude {
    pub use crate::body::*;
    pub use crate::casters::{CastHit, RayCaster, RayHits, ShapeCaster, ShapeHits};
    pub use crate::character::{
        CharacterContact, CharacterController, CharacterInput, CharacterState,
    };
    pub use crate::cloth::Cloth;
    pub use crate::collider::{
        Collider, ColliderDisabled, CookedShape, IslandShape, MeshCollider, SharedShape,
    };
    pub use crate::contacts::{CollidingEntities, ContactPatch, Contacts};
    #[cfg(feature = "gizmos")]
    pub use crate::debug::{PhysicsDebugPlugin, PhysicsGizmos};
    pub use crate::diagnostics::PhysicsDiagnosticsPlugin;
    pub use crate::events::{
        CollisionEnd, CollisionEventsEnabled, CollisionStart, SensorEnter, SensorExit,
    };
    pub use crate::faults::PhysicsFault;
    pub use crate::forces::{Buoyancy, ExternalForce, ExternalImpulse, Forces};
    #[cfg(feature = "ggrs")]
    pub use crate::ggrs::FerrojoltGgrsPlugin;
    pub use crate::interpolation::TransformInterpolation;
    pub use crate::joint::{Joint, JointBroken, JointForce};
    pub use crate::physics::Physics;
    pub use crate::physics_layers;
    #[cfg(feature = "picking")]
    pub use crate::picking::{PhysicsPicking, PhysicsPickingPlugin};
    pub use crate::plugin::FerrojoltPlugin;
    pub use crate::query::{SpatialFilter, SpatialHit, SpatialQuery};
    pub use crate::ragdoll::{Ragdoll, RagdollBone, RagdollPartOf, RagdollParts};
    pub use crate::reports::{BodyBounds, ComputedMass, SleepTimer, Support};
    #[cfg(feature = "gltf")]
    pub use crate::scene::{SceneColliders, SceneRule};
    pub use crate::schedule::{PhysicsClock, PhysicsSync, PhysicsSystems, physics_runs};
    pub use crate::step::{ContactHook, Gravity};
    pub use crate::streaming::{CookedPack, Streamed, StreamedPack, StreamingFocus};
    pub use crate::vehicle::{Vehicle, VehicleControls, VehicleState, Wheel};
    #[doc(no_inline)]
    pub use ferrojolt::{
        JointSettings, Motor, Shape, SoftBodySettings, Spring, VehicleSettings, WorldSettings,
    };
}
