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
//! | simulate | [`PhysicsWorld`], [`BodySettings`], [`BodyHandle`] |
//! | cast rays and shapes, find overlaps | [`PhysicsWorld::cast_ray`], [`QueryFilter`] |
//! | react to contacts and sensors | [`PhysicsEvent`], [`PhysicsWorld::step_with_hook`] |
//! | join bodies | [`JointSettings`] |
//! | walk, drive | [`CharacterHandle`], [`VehicleHandle`] |
//! | make ragdolls, cloth and jelly | [`RagdollHandle`], [`SoftBodyHandle`] |
//! | roll back, save a game | [`Snapshot`] |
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
//! | `asserts` | Turns on Jolt's own assertions, which no safe call trips. |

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
mod handle;
mod id;
mod joint;
pub mod limits;
pub mod math;
mod query;
mod ragdoll;
mod shape;
mod snapshot;
mod soft_body;
mod stored;
mod vehicle;
mod world;

pub use error::Error;
pub use glam;

macro_rules! export {
    ($($module:ident $(:: $inner:ident)* { $($name:ident),* })*) => {
        $(pub use crate::$module $(:: $inner)*::{$($name),*};)*

        /// The main types and errors. The vector types are in [`math`](prelude::math), so that this
        /// can be imported beside an engine's own prelude.
        pub mod prelude {
            #[doc(no_inline)]
            pub use crate::{$($($name,)*)*};

            /// The vector types.
            pub mod math {
                #[doc(no_inline)]
                pub use crate::math::{Aabb, Mat3, Pose, Quat, RVec3, Real, Vec3, to_rvec3, to_vec3};
            }
        }
    };
}

export! {
    body { Body, BodyHandle, BodyMut, BodySettings, MovedBody }
    character { Character, CharacterHandle, CharacterMut }
    debug_draw { DebugDrawSettings, DebugItem, DebugRenderer }
    desc::action { Fluid }
    desc::body { LockedAxes, MotionType }
    desc::character { CharacterSettings, Ground, GroundState }
    desc::inertia { MassProperties }
    desc::joint { JointAxis, JointKind, JointPath, Motor, PathPoint, PathRotation, Spring }
    desc::soft_body { SkinnedVertex, SoftBodyMesh, SoftBodySettings }
    desc::vehicle { AntiRollBar, Differential, EngineSettings, GearboxSettings, LeanSettings, TrackSettings }
    desc::vehicle { VehicleCurve, VehicleInput, VehicleKind, VehicleSettings, WheelSettings, WheelTester }
    desc::world { SimulationSettings }
    error { BinaryStateError, BodyError, ConvexHullError, InvalidValue, MeshError, QueryError, ShapeError, ThinTriangles, WorldError }
    event { Contact, PhysicsEvent, Support }
    id { BodyId, JointId, RagdollId, SoftBodyId, SubShapeId }
    joint { Joint, JointHandle, JointImpulse, JointMut, JointSettings }
    query { Hit, QueryFilter, RayCast, ShapeCast, ShapeContact, ShapeHit }
    ragdoll { Bone, Ragdoll, RagdollHandle, RagdollMut, RagdollSettings }
    shape { CompoundChild, CompoundSubShape, DroppedTriangles, HeightFieldSettings, MeshSettings, MutableCompound }
    shape { PhysicsMaterial, Shape, ShapeKind, Surface }
    snapshot { Snapshot }
    soft_body { SoftBody, SoftBodyHandle, SoftBodyMut }
    stored { FileHead }
    vehicle { Vehicle, VehicleHandle, VehicleMut, WheelContact, WheelState }
    world::ledger { RagdollMode }
    world { PendingContact, PhysicsWorld, StepReport, WorldSettings }
}
