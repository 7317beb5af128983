//! How far a triangle lies from the part of the source that it stands for.

use ferrojolt::glam::{DVec3, Vec3};

/// A box around the vectors from the points of a triangle to their points of the source. Unlike a
/// distance, it lets a move outwards make up for one inwards.
#[derive(Clone, Copy, Default)]
pub(super) struct Offsets {
    min: Vec3,
    max: Vec3,
}

impl Offsets {
    pub const NONE: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn shifted(self, by: DVec3) -> Self {
        Self { min: self.min + by.as_vec3(), max: self.max + by.as_vec3() }
    }

    /// After one corner has moved back by `by`, and so every point by a share of that.
    pub fn stretched(self, by: DVec3) -> Self {
        self.union(self.shifted(by))
    }

    pub fn distance(self) -> f64 {
        self.max.max(-self.min).length().into()
    }
}
