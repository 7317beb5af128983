//! Safe bindings for [Jolt Physics](https://github.com/jrouwe/JoltPhysics). No safe call and no file
//! can crash the game.
//!
//! ```
//! use ferrojolt::prelude::{math::*, *};
//!
//! let mut world = PhysicsWorld::new(WorldSettings::default())?;
//! let floor = Shape::new_box(Vec3::new(10.0, 0.5, 10.0))?;
//! world.create_body(&floor, &BodySettings::new_static().position(RVec3::new(0.0, -0.5, 0.0)))?;
//!
//! let dropped = BodySettings::new_dynamic().position(RVec3::new(0.0, 4.0, 0.0));
//! let ball = world.create_body(&Shape::new_sphere(0.5)?, &dropped)?;
//! for _ in 0..120 {
//!     world.step(1.0 / 60.0)?;
//! }
//!
//! let down = RayCast::new(RVec3::new(0.0, 10.0, 0.0), Vec3::new(0.0, -20.0, 0.0));
//! let hit = world.cast_ray(&down, &QueryFilter::new())?.expect("the ball lies there");
//! assert_eq!(hit.body, ball);
//! # Ok::<(), ferrojolt::Error>(())
//! ```
//!
//! | to | start at |
//! |---|---|
//! | make, cook and load collision shapes | [`Shape`] |
//! | simulate | [`PhysicsWorld`], [`BodySettings`], [`BodyView`] |
//! | cast rays and shapes, find overlaps | [`PhysicsWorld::cast_ray`], [`QueryFilter`] |
//! | react to contacts and sensors | [`PhysicsEvent`], [`PhysicsWorld::step_with_hook`] |
//! | join bodies | [`JointSettings`] |
//! | walk, drive | [`CharacterView`], [`VehicleView`] |
//! | make ragdolls, cloth and jelly | [`RagdollView`], [`SoftBodyView`] |
//! | roll back, save a game | [`Snapshot`] |
//! | play over a network | [`Snapshot::delta_from`], [`BodyState`] |
//! | see what the physics sees | [`PhysicsWorld::debug_draw`] |
//!
//! Units are metres, kilograms, seconds and radians, and vectors are those of [`glam`]. Every value
//! is checked against its [`limits`]. A refusal names the field, the value and the rule, and changes
//! nothing.
//!
//! # Features
//!
//! | feature | effect |
//! |---|---|
//! | `avx2` (default) | Compiles Jolt for AVX2 on x86-64. An older CPU gets an `InitFailed` error. |
//! | `double-precision` | World positions, [`math::RVec3`], are `f64`. |
//! | `cross-platform-deterministic` | The same calls give the same bits on every CPU. A little slower. |
//! | `serde` | Settings, shapes and ids can be serialised, and are checked when read. |
//! | `mint` | Vectors, rotations and poses convert to and from the types of `mint`, and so of other maths crates. |
//! | `tracing` | Each step and each of its phases is a span. |
//! | `bevy_reflect` | The settings of joints, vehicles and soft bodies implement `Reflect`. |
//! | `asserts` | Turns on Jolt's own assertions, which no safe call trips. |
//!
//! Leave the choice of the first three to the final program. A library should turn off the default features, and compiles in
//! either precision if it uses [`math::RVec3`] and [`math::to_rvec3`].

mod attachments;
mod body;
mod character;
mod check;
mod debug_draw;
mod desc;
mod error;
mod event;
mod ffi;
mod geometry;
mod id;
mod joint;
pub mod limits;
pub mod math;
mod pairs;
mod query;
mod ragdoll;
mod scheduler;
#[cfg(feature = "serde")]
mod serial;
mod shape;
mod snapshot;
mod soft_body;
mod state;
mod stored;
#[doc(hidden)]
pub mod streamed;
mod vehicle;
mod view;
mod world;

pub use body::{Body, BodyMut, BodySettings, BodyView, MovedBody};
pub use character::{Character, CharacterMut, CharacterView, PendingCharacterContact};
pub use debug_draw::{DebugDrawSettings, DebugItem, DebugRenderer};
pub use desc::action::Fluid;
pub use desc::body::{CombineRule, LockedAxes, MotionType, Properties as BodyProperties};
pub use desc::character::{CharacterContact, CharacterSettings, Ground, GroundState};
pub use desc::inertia::MassProperties;
pub use desc::joint::{
    AxisSettings, JointAxis, JointKind, JointOptions, JointPath, Motor, PathPoint, PathRotation,
    Spring,
};
pub use desc::part::PartSettings;
pub use desc::soft_body::{SkinnedVertex, SoftBodyMesh, SoftBodySettings};
pub use desc::vehicle::{
    AntiRollBar, Differential, EngineSettings, GearboxSettings, LeanSettings, TrackSettings,
    VehicleCurve, VehicleInput, VehicleKind, VehicleSettings, WheelSettings, WheelTester,
};
pub use desc::world::{Capacity as WorldCapacity, SimulationSettings, Solver};
pub use error::{
    BinaryStateError, BodyError, ConvexHullError, Error, InvalidValue, MeshError, QueryError,
    ShapeError, ThinTriangles, WorldError,
};
pub use event::{Contact, PartId, PhysicsEvent, SoftContact, Support};
pub use ffi::Task;
pub use glam;
pub use id::{BodyId, JointId, RagdollId, SoftBodyId, SubShapeId};
pub use joint::{Joint, JointImpulse, JointMut, JointSettings, JointView};
#[cfg(feature = "mint")]
pub use mint;
pub use query::{Hit, QueryFilter, RayCast, ShapeCast, ShapeContact, ShapeHit, SoftHit};
pub use ragdoll::{
    AnimationBone, Bone, Ragdoll, RagdollMut, RagdollSettings, RagdollView, SkeletonMap,
};
pub use scheduler::{Rayon, Scheduler, ThreadPool};
pub use shape::{
    CompoundChild, CompoundSubShape, DroppedTriangles, HeightFieldSettings, MeshSettings,
    MutableCompound, PhysicsMaterial, Shape, ShapeDimensions, ShapeKind, Surface,
};
pub use snapshot::{Difference, Snapshot};
pub use soft_body::{SoftBody, SoftBodyMut, SoftBodyView};
pub use state::{BodyState, CharacterState, RagdollState, VehicleState};
pub use stored::FileHead;
pub use vehicle::{Vehicle, VehicleMut, VehicleView, WheelContact, WheelState};
pub use world::ledger::RagdollMode;
pub use world::{PendingContact, PhysicsWorld, StepReport, StepTimes, WorldSettings, WorldStats};

/// The main types and errors. The vector types are in [`math`](prelude::math), so that this can be
/// imported beside an engine's own prelude.
///
/// It gains no names in later releases, as one might clash with yours.
/// [`Error`] and the types that you only get back are at the crate's root.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        AntiRollBar, BinaryStateError, Body, BodyError, BodyId, BodyMut, BodySettings, Bone,
        CharacterSettings, CompoundChild, CompoundSubShape, Contact, ConvexHullError,
        DebugDrawSettings, DebugItem, DebugRenderer, Differential, DroppedTriangles,
        EngineSettings, Fluid, GearboxSettings, GroundState, HeightFieldSettings, Hit,
        InvalidValue, JointAxis, JointId, JointKind, JointPath, JointSettings, LeanSettings,
        LockedAxes, MassProperties, MeshError, MeshSettings, MotionType, Motor, MutableCompound,
        PathPoint, PathRotation, PendingContact, PhysicsEvent, PhysicsMaterial, PhysicsWorld,
        QueryError, QueryFilter, RagdollId, RagdollMode, RagdollSettings, RayCast, Shape,
        ShapeCast, ShapeContact, ShapeError, ShapeHit, ShapeKind, SimulationSettings,
        SkinnedVertex, Snapshot, SoftBodyId, SoftBodyMesh, SoftBodySettings, Spring, StepReport,
        SubShapeId, TrackSettings, VehicleCurve, VehicleInput, VehicleKind, VehicleSettings,
        WheelSettings, WheelTester, WorldError, WorldSettings,
    };

    /// The vector types.
    pub mod math {
        #[doc(no_inline)]
        pub use crate::math::{Aabb, Mat3, Pose, Quat, RVec3, Real, Vec3, to_rvec3, to_vec3};
    }
}
