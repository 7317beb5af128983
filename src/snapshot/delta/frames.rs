//! Where a body was or will be, to guess other numbers from.
//!
//! Both ends must guess the same bits on any CPU, so this is plain `f64` arithmetic.

use crate::ffi::{CachedPair, RawMotion};
use crate::shape::Shape;
use glam::{DQuat, DVec3, DVec4, Vec3, Vec4};

/// In m/s. What is slower moves as much by the solver's corrections.
const LEAST_TELLING_SPEED: f64 = 0.05;

/// A centre of mass and a rotation.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub center: DVec3,
    pub rotation: DQuat,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Velocities {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Velocities {
    pub fn of(motion: &RawMotion) -> Self {
        Self { linear: wide(motion.linear_velocity), angular: wide(motion.angular_velocity) }
    }

    pub fn turned(self, turn: DQuat) -> Self {
        Self { linear: turn * self.linear, angular: turn * self.angular }
    }

    /// That of the point at `arm` from the centre of mass.
    pub fn at(self, arm: DVec3) -> DVec3 {
        self.linear + self.angular.cross(arm)
    }

    fn blend([was, is]: [Self; 2], share: f64) -> Self {
        Self {
            linear: was.linear + (is.linear - was.linear) * share,
            angular: was.angular + (is.angular - was.angular) * share,
        }
    }
}

/// The time from the base to the snapshot. The guesses take velocities to change evenly over it.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// The length of the last collision step.
    pub step: f32,
    /// Negative if the base is the later one.
    pub steps: i32,
}

impl Span {
    /// The number of steps that fits a body's travel, unless that is too slow to tell.
    pub fn steps_of(motions: [&RawMotion; 2], step: f32) -> Option<i32> {
        let [was, is] = motions.map(|motion| wide(motion.linear_velocity));
        let [from, to] = motions.map(|motion| DVec3::from(motion.center_of_mass));
        let (mean, travel) = ((was + is) / 2.0, (to - from) / f64::from(step) - (is - was) / 2.0);
        let steps = (travel.dot(mean) / mean.length_squared()).round() as i32;
        (mean.length() > LEAST_TELLING_SPEED && steps != 0).then_some(steps)
    }

    pub fn time(self) -> f32 {
        self.step * self.steps as f32
    }

    /// What a value that went from one to the other was before the last step.
    pub fn before_last(self, [was, is]: [f64; 2]) -> f64 {
        was + (is - was) * self.share_before_last()
    }

    pub fn velocities_before_last(self, ends: [Velocities; 2]) -> Velocities {
        Velocities::blend(ends, self.share_before_last())
    }

    /// A step moves a body by the velocities that it ends with.
    pub fn mean_velocities(self, ends: [Velocities; 2]) -> Velocities {
        Velocities::blend(ends, 1.0 - self.share_before_last() / 2.0)
    }

    fn share_before_last(self) -> f64 {
        1.0 - 1.0 / f64::from(self.steps)
    }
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

/// By the length of `turn`, about it.
pub(super) fn turn_by(turn: DVec3) -> DQuat {
    let (sine, cosine) = libm::sincos(turn.length() / 2.0);
    unit((turn.normalize_or_zero() * sine).extend(cosine))
}

pub(super) fn longest_axis(vector: DVec3) -> usize {
    let size =
        |&axis: &usize| if vector[axis].is_finite() { vector[axis].abs().to_bits() } else { 0 };
    (0..3).max_by_key(size).unwrap_or(0)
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

    /// Where a body was before a step of this length.
    pub fn earlier(motion: &RawMotion, step: f32) -> Self {
        let now = Self::of(motion);
        if motion.active { now.advanced(Velocities::of(motion), -step) } else { now }
    }

    /// The second body of a pair in the frame of the first, when their contacts were found.
    pub fn relative(pair: &CachedPair) -> Self {
        let rest = (1.0 - wide(pair.rotation).length_squared()).max(0.0).sqrt();
        Self { center: wide(pair.offset), rotation: unit(wide(pair.rotation).extend(rest)) }
    }

    pub fn advanced(self, velocities: Velocities, time: f32) -> Self {
        Self {
            // The step rounds its travel to a float too.
            center: self.center + (velocities.linear.as_vec3() * time).as_dvec3(),
            rotation: (turn_by(velocities.angular * f64::from(time)) * self.rotation).normalize(),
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
}

/// The size of the part of a unit vector that the others leave.
pub(super) fn rest_of_unit(others: impl IntoIterator<Item = f32>) -> f32 {
    let taken: f64 = others.into_iter().map(|part| f64::from(part) * f64::from(part)).sum();
    (1.0 - taken).max(0.0).sqrt() as f32
}
