//! Plain descriptions of what crosses into Jolt, each with the check that it must pass first.

pub(crate) mod action;
pub(crate) mod body;
pub(crate) mod character;
pub(crate) mod inertia;
pub(crate) mod joint;
pub(crate) mod part;
mod settings;
pub(crate) mod soft_body;
pub(crate) mod vehicle;
pub(crate) mod world;

use crate::check::{self, Check, Verdict};
use crate::limits::rules;
use crate::math::{Aabb, Pose, Quat, RVec3, Vec3};

pub(crate) use settings::builders;

impl Check for Pose {
    #[inline]
    fn check(self) -> Verdict<Self> {
        rules::POSITION.check_each("position", self.position)?;
        Ok(Self { rotation: check::unit_rotation("rotation", self.rotation)?, ..self })
    }
}

impl Check for Aabb {
    fn check(self) -> Verdict<Self> {
        rules::POSITION.check_each("bounds.min", self.min)?;
        rules::POSITION.check_each("bounds.max", self.max)?;
        let rule = format_args!("at most bounds.max, {}, on each axis", self.max);
        check::require(self.min.cmple(self.max).all(), "bounds.min", self.min, rule)?;
        Ok(self)
    }
}

/// A position in the world, with the name that a refusal gives it.
#[derive(Clone, Copy)]
pub(crate) struct Point(pub &'static str, pub RVec3);

impl Check for Point {
    fn check(self) -> Verdict<Self> {
        rules::POSITION.check_each(self.0, self.1).map(|()| self)
    }
}

/// A vector in a shape's frame, with the name that a refusal gives it.
#[derive(Clone, Copy)]
pub(crate) struct Offset(pub &'static str, pub Vec3);

impl Check for Offset {
    fn check(self) -> Verdict<Self> {
        rules::COORDINATE.check_each(self.0, self.1).map(|()| self)
    }
}

/// Where a shape sits in another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Check for Placement {
    fn check(self) -> Verdict<Self> {
        rules::COORDINATE.check_each("position", self.position)?;
        Ok(Self { rotation: check::unit_rotation("rotation", self.rotation)?, ..self })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scale(pub Vec3);

impl Check for Scale {
    fn check(self) -> Verdict<Self> {
        rules::SCALE.check_each("the magnitude of scale", self.0.abs()).map(|()| self)
    }
}

/// A straight path, for a ray or a shape.
#[derive(Clone, Copy)]
pub(crate) struct Direction(pub Vec3);

impl Check for Direction {
    #[inline]
    fn check(self) -> Verdict<Self> {
        rules::CAST.check_each("direction", self.0).map(|()| self)
    }
}

/// How far a query looks, with the name that a refusal gives it.
#[derive(Clone, Copy)]
pub(crate) struct Reach(pub &'static str, pub f32);

impl Check for Reach {
    fn check(self) -> Verdict<Self> {
        rules::SIZE_OR_ZERO.check(self.0, self.1).map(|_| self)
    }
}
