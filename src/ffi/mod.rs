//! The only `unsafe` code: owning handles over the `joltc` shim, and the callbacks it calls.
//!
//! Whatever these functions hand to Jolt arrives as a [`Checked`](crate::check::Checked) value.
#![allow(unsafe_code)]

#[allow(dead_code, missing_debug_implementations, clippy::all, clippy::undocumented_unsafe_blocks)]
mod bindings;
mod body;
mod callback;
mod character;
mod contacts;
mod helpers;
mod joint;
mod poses;
mod query;
mod shape;
mod soft_body;
mod spans;
mod state;
mod vehicle;
mod warm_start;
#[cfg(target_family = "wasm")]
mod wasm;
mod world;

use bindings as sys;
pub(crate) use body::{BodyConfig, NewBody};
pub(crate) use character::{Arrival, Passage};
pub(crate) use contacts::{ContactCache, ContactRoom, PairContacts};
pub use helpers::Task;
pub(crate) use joint::JointState;
pub(crate) use query::{Mode, Probe, Ray, Target};
pub(crate) use shape::ShapeRef;
pub(crate) use soft_body::SoftBodyState;
pub(crate) use state::{Motion, Placed};
pub(crate) use sys::{
    FJ_SHIM_VERSION as SHIM_VERSION, FjBodyMotion as RawMotion, FjBodyState as RawBodyState,
    FjCachedManifold as CachedManifold, FjCachedPair as CachedPair, FjCachedPoint as CachedPoint,
    FjContact as RawContact, FjContactResponse as RawResponse, FjHit as RawHit,
    FjSkinTarget as RawSkinTarget, FjSoftBodyState as RawSoftBody, FjSoftVertex as RawSoftVertex,
    FjVehicleState as RawDrivetrain, FjWheelState as RawWheel,
};
pub(crate) use vehicle::RunningGear;
pub(crate) use world::{Overflow, Step, World};

use crate::check::{Verdict, require};
use crate::math::{Pose, Quat, Vec3, narrow, widen};
use std::sync::OnceLock;

/// Starts Jolt, once. Returns `false`, with none of Jolt run, on a CPU that it was not compiled for.
fn start() -> bool {
    static STARTED: OnceLock<bool> = OnceLock::new();
    *STARTED.get_or_init(|| {
        let supported = cpu_is_supported();
        if supported {
            // SAFETY: the lock makes this the first and only call, and the CPU can run it.
            unsafe { sys::fj_init() };
        }
        supported
    })
}

/// The extensions that `build/compiler.rs` turns on.
#[cfg(all(feature = "avx2", target_arch = "x86_64", not(target_vendor = "apple")))]
fn cpu_is_supported() -> bool {
    macro_rules! all_detected {
        ($($name:tt),*) => { $(is_x86_feature_detected!($name))&&* };
    }
    all_detected!("sse4.1", "sse4.2", "popcnt", "avx", "avx2", "bmi1", "lzcnt", "f16c", "fma")
}

#[cfg(not(all(feature = "avx2", target_arch = "x86_64", not(target_vendor = "apple"))))]
fn cpu_is_supported() -> bool {
    true
}

/// For a stored direction that Jolt made, and so must get back bit for bit.
fn check_direction(direction: [f32; 3]) -> Verdict {
    let unit = (Vec3::from(direction).length_squared() - 1.0).abs() <= 1e-5;
    require(unit, "a direction", Vec3::from(direction), "of unit length")
}

impl From<Pose> for sys::FjPose {
    fn from(pose: Pose) -> Self {
        Self { position: widen(pose.position).into(), rotation: pose.rotation.into() }
    }
}

impl From<sys::FjPose> for Pose {
    #[inline]
    fn from(pose: sys::FjPose) -> Self {
        Self::new(narrow(pose.position), Quat::from_array(pose.rotation))
    }
}

impl From<&[u8]> for sys::FjBytes {
    fn from(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr(), size: bytes.len() }
    }
}
