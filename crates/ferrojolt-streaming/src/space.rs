//! Positions and boxes in the level's frame, which is `f64` in every build.

use ferrojolt::glam::DVec3;
use ferrojolt::math::{Aabb, RVec3, Real, Vec3};

pub(crate) fn widen(position: RVec3) -> DVec3 {
    DVec3::from_array(position.to_array().map(f64::from))
}

pub(crate) fn narrow(position: DVec3) -> RVec3 {
    RVec3::from_array(position.to_array().map(|coordinate| coordinate as Real))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Region {
    pub min: DVec3,
    pub max: DVec3,
}

impl Region {
    pub fn of(bounds: Aabb) -> Self {
        Self { min: widen(bounds.min), max: widen(bounds.max) }
    }

    pub fn to_aabb(self) -> Aabb {
        Aabb::new(narrow(self.min), narrow(self.max))
    }

    pub fn moved(self, by: DVec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn swept(self, path: DVec3) -> Self {
        Self { min: self.min + path.min(DVec3::ZERO), max: self.max + path.max(DVec3::ZERO) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Rounded outwards to multiples of `step`.
    pub fn snapped(self, step: f64) -> Self {
        Self { min: (self.min / step).floor() * step, max: (self.max / step).ceil() * step }
    }

    /// Whether the corners are in order and within `limit` of the origin. NaN is not.
    pub fn is_within(self, limit: f64) -> bool {
        let limit = DVec3::splat(limit);
        (self.min.cmpge(-limit) & self.min.cmple(self.max) & self.max.cmple(limit)).all()
    }
}

/// A box in half the memory of a [`Region`], rounded outwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    min: Vec3,
    max: Vec3,
}

impl Extent {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn around(region: Region) -> Self {
        let down = |exact: f64| match exact as f32 {
            near if f64::from(near) > exact => near.next_down(),
            near => near,
        };
        Self {
            min: region.min.to_array().map(down).into(),
            max: region.max.to_array().map(|exact| -down(-exact)).into(),
        }
    }

    pub fn region(self) -> Region {
        Region { min: self.min.as_dvec3(), max: self.max.as_dvec3() }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}
