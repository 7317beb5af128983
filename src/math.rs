//! Vectors, rotations, poses and boxes. Units are metres, kilograms, seconds and radians.

use glam::DVec3;
pub use glam::{Mat3, Quat, Vec3};

/// A world coordinate: `f32`, or `f64` with the `double-precision` feature.
#[cfg(not(feature = "double-precision"))]
pub type Real = f32;
/// A world coordinate: `f32`, or `f64` with the `double-precision` feature.
#[cfg(feature = "double-precision")]
pub type Real = f64;

/// A position in the world: `Vec3`, or `DVec3` with the `double-precision` feature.
#[cfg(not(feature = "double-precision"))]
pub type RVec3 = Vec3;
/// A position in the world: `Vec3`, or `DVec3` with the `double-precision` feature.
#[cfg(feature = "double-precision")]
pub type RVec3 = DVec3;

/// Converts a vector to a world position, in either precision.
#[inline]
pub fn to_rvec3(vector: Vec3) -> RVec3 {
    RVec3::from_array(vector.to_array().map(Real::from))
}

/// Converts a world position to a vector, in either precision. Far from the origin this rounds.
#[inline]
pub fn to_vec3(position: RVec3) -> Vec3 {
    widen(position).as_vec3()
}

#[inline]
pub(crate) fn widen(position: RVec3) -> DVec3 {
    DVec3::from_array(position.to_array().map(f64::from))
}

#[inline]
pub(crate) fn narrow(position: impl Into<[f64; 3]>) -> RVec3 {
    RVec3::from_array(position.into().map(|coordinate| coordinate as Real))
}

/// A position and a rotation.
///
/// Wherever a pose is asked for, a position alone or a `(position, rotation)` pair will do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub struct Pose {
    /// Where the shape's origin is.
    pub position: RVec3,
    /// How the shape is turned about its origin.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, not turned.
    pub const IDENTITY: Self = Self::new(RVec3::ZERO, Quat::IDENTITY);

    /// A pose from its parts.
    pub const fn new(position: RVec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// Takes a point from the posed frame into the world.
    pub fn transform_point(&self, point: Vec3) -> RVec3 {
        narrow(self.transform_wide(point.as_dvec3()))
    }

    /// Takes a point from the world into the posed frame.
    pub fn inverse_transform_point(&self, point: RVec3) -> Vec3 {
        (self.rotation.as_dquat().conjugate() * (widen(point) - widen(self.position))).as_vec3()
    }

    // glam's `f64` types use no SIMD, so they round alike on every CPU.
    pub(crate) fn transform_wide(&self, point: DVec3) -> DVec3 {
        widen(self.position) + self.rotation.as_dquat() * point
    }
}

impl From<RVec3> for Pose {
    fn from(position: RVec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }
}

impl From<(RVec3, Quat)> for Pose {
    fn from((position, rotation): (RVec3, Quat)) -> Self {
        Self::new(position, rotation)
    }
}

#[cfg(feature = "mint")]
macro_rules! mint_poses {
    ($($position:ident),*) => {$(
        impl From<(mint::$position<Real>, mint::Quaternion<f32>)> for Pose {
            fn from((position, rotation): (mint::$position<Real>, mint::Quaternion<f32>)) -> Self {
                Self::new(position.into(), rotation.into())
            }
        }

        impl From<Pose> for (mint::$position<Real>, mint::Quaternion<f32>) {
            fn from(pose: Pose) -> Self {
                (pose.position.into(), pose.rotation.into())
            }
        }
    )*};
}
#[cfg(feature = "mint")]
mint_poses!(Point3, Vector3);

/// An axis-aligned box: `Aabb` in the world, `Aabb<Vec3>` in a shape's own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Aabb<V = RVec3> {
    /// The corner with the lowest coordinates.
    pub min: V,
    /// The corner with the highest coordinates.
    pub max: V,
}

impl<V> Aabb<V> {
    /// A box from its corners.
    pub const fn new(min: V, max: V) -> Self {
        Self { min, max }
    }
}
