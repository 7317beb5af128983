//! Axis-aligned boxes in `f64`.

use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const NOTHING: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn around(center: DVec3, half_extent: DVec3) -> Self {
        Self { min: center - half_extent, max: center + half_extent }
    }

    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points
            .into_iter()
            .fold(Self::NOTHING, |all, point| all.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn center(self) -> DVec3 {
        0.5 * (self.min + self.max)
    }

    /// The largest magnitude of each coordinate.
    pub fn reach(self) -> DVec3 {
        self.min.abs().max(self.max.abs())
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The box around this one after `matrix` and then `offset`.
    pub fn transformed(self, matrix: DMat3, offset: DVec3) -> Self {
        Self::around(matrix * self.center() + offset, matrix.abs() * (0.5 * self.size()))
    }
}
