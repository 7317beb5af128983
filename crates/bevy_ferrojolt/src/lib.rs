#![doc = include_str!("../README.md")]
// Bevy's queries are long types by nature.
#![allow(clippy::type_complexity)]

mod body;
mod character;
mod collider;
#[cfg(feature = "gizmos")]
mod debug;
mod directory;
mod events;
mod faults;
mod frame;
mod interpolation;
mod joint;
mod physics;
mod plugin;
mod query;
mod step;
mod streaming;
mod sync;
mod vehicle;
mod writeback;

pub use ferrojolt;
pub use ferrojolt_streaming;
pub use prelude::*;

/// All of this crate, and the types of [`ferrojolt`] that its components hold.
pub mod prelude {
    pub use crate::body::{
        AngularDamping, AngularVelocity, BodyBounds, Buoyancy, CenterOfMassOffset, CollisionGroup,
        CollisionLayers, ContactHookEnabled, ContinuousCollision, Density, ExternalForce,
        ExternalImpulse, FreezeRotation, Friction, GravityScale, Inertia, LinearDamping,
        LinearVelocity, LockedAxes, Mass, MaxAngularSpeed, MaxLinearSpeed, Restitution, RigidBody,
        RigidBodyDisabled, Sensor, SleepTimer, Sleeping, SleepingDisabled, Support,
        SurfaceVelocity, UserData,
    };
    pub use crate::character::{
        CharacterContact, CharacterController, CharacterInput, CharacterState,
    };
    pub use crate::collider::{Collider, ColliderDisabled, CookedShape, MeshCollider, SharedShape};
    #[cfg(feature = "gizmos")]
    pub use crate::debug::{PhysicsDebugPlugin, PhysicsGizmos};
    pub use crate::events::{
        CollidingEntities, CollisionEnd, CollisionEventsEnabled, CollisionStart, SensorEnter,
        SensorExit,
    };
    pub use crate::faults::PhysicsFault;
    pub use crate::interpolation::TransformInterpolation;
    pub use crate::joint::{Joint, JointBroken};
    pub use crate::physics::Physics;
    pub use crate::plugin::{FerrojoltPlugin, PhysicsSync, PhysicsSystems};
    pub use crate::query::{SpatialFilter, SpatialHit, SpatialQuery};
    pub use crate::step::{ContactHook, Gravity, PhysicsClock, physics_runs};
    pub use crate::streaming::{Streamed, StreamedPack, StreamingFocus};
    pub use crate::vehicle::{Vehicle, VehicleControls, VehicleState, Wheel};
    #[doc(no_inline)]
    pub use ferrojolt::{JointSettings, Motor, Shape, Spring, VehicleSettings, WorldSettings};
}
