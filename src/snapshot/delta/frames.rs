//! Where a body was or will be, to guess other numbers from.
//!
//! Both ends must guess the same bits on any CPU, so this is plain `f64` arithmetic.

use crate::ffi::RawMotion;
use crate::shape::Shape;
use glam::{DQuat, DVec3, DVec4, Vec3, Vec4};

/// A centre of mass and a rotation.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub center: DVec3,
    pub rotation: DQuat,
}

pub(super) fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

pub(super) fn rounded(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().into()
}

/// A guess may start from any numbers, which glam would assert against.
fn unit(rotation: DVec4) -> DQuat {
    rotation.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// Half the size of the box around a shape.
pub(super) fn extent(shape: &Shape) -> DVec3 {
    wide(rounded(shape.facts().bounds.size() / 2.0))
}

impl Frame {
    pub fn of(motion: &RawMotion) -> Self {
        Self {
            center: motion.center_of_mass.into(),
            rotation: unit(Vec4::from(motion.rotation).as_dvec4()),
        }
    }

    /// After `time` seconds at the velocities of `motion`.
    pub fn advanced(self, motion: &RawMotion, time: f64) -> Self {
        let turn = wide(motion.angular_velocity) * time;
        let (sine, cosine) = libm::sincos(turn.length() / 2.0);
        let turn = unit((turn.normalize_or_zero() * sine).extend(cosine));
        Self {
            center: self.center + wide(motion.linear_velocity) * time,
            rotation: (turn * self.rotation).normalize(),
        }
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { center: rotation * -self.center, rotation }
    }

    pub fn point(self, local: DVec3) -> DVec3 {
        self.center + self.rotation * local
    }

    /// `inner`, which is given in this frame.
    pub fn around(self, inner: Self) -> Self {
        Self { center: self.point(inner.center), rotation: self.rotation * inner.rotation }
    }

    /// As the solver keeps one body in the frame of another: the rotation lacks its w, which is positive.
    pub fn packed(self) -> [f32; 6] {
        let sign = if self.rotation.w < 0.0 { -1.0 } else { 1.0 };
        let ([x, y, z], [a, b, c]) = (rounded(self.center), rounded(self.rotation.xyz() * sign));
        [x, y, z, a, b, c]
    }

    pub fn unpacked([x, y, z, a, b, c]: [f32; 6]) -> Self {
        let axis = wide([a, b, c]);
        let rotation = unit(axis.extend((1.0 - axis.length_squared()).max(0.0).sqrt()));
        Self { center: wide([x, y, z]), rotation }
    }
}

/// The size of the part of a unit vector that the others leave.
pub(super) fn rest_of_unit(others: impl IntoIterator<Item = f32>) -> f32 {
    let taken: f64 = others.into_iter().map(|part| f64::from(part) * f64::from(part)).sum();
    (1.0 - taken).max(0.0).sqrt() as f32
}
