//! The track of a path joint.

use crate::check::{self, Check, Verdict};
use crate::desc::settings::Nested;
use crate::limits::rules;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::Vec3;
use std::sync::Arc;

/// A point that a [`JointPath`] passes through.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// In the path's frame.
    pub position: Vec3,
    /// The direction there. About as long as the way to the next point gives an even curve.
    pub tangent: Vec3,
    /// Which way is up there, of unit length.
    pub normal: Vec3,
}

impl PathPoint {
    /// A point with these three.
    pub const fn new(position: Vec3, tangent: Vec3, normal: Vec3) -> Self {
        Self { position, tangent, normal }
    }
}

impl Check for PathPoint {
    fn check(self) -> Verdict<Self> {
        rules::COORDINATE.check_each("position", self.position)?;
        rules::COORDINATE.check_each("tangent", self.tangent)?;
        Ok(Self { normal: check::unit_vector("normal", self.normal)?, ..self })
    }
}

/// How a body on a path may turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum PathRotation {
    /// In any way, like a bead.
    #[default]
    Free,
    /// Its X axis follows the path, and it may roll about that, like a gondola.
    Roll,
    /// Its Y axis follows the path's normal, and it may turn about that.
    Yaw,
    /// Its X axis follows the path and its Y axis the normal, like a roller coaster.
    Follow,
}

/// A smooth curve for [`JointSettings::path`](crate::JointSettings::path). A place on it is a number:
/// 0 at the first point, 1 at the second, and so on.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(
    feature = "bevy_reflect",
    reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize)
)]
#[non_exhaustive]
pub struct JointPath {
    /// What it passes through.
    pub points: Arc<[PathPoint]>,
    /// Whether the last point leads back to the first.
    pub looping: bool,
    /// See [`rotation`](Self::rotation()).
    pub rotation: PathRotation,
}

impl JointPath {
    /// A Hermite spline through 2 to 1,024 points. If `looping`, the last leads back to the first.
    pub fn new(points: &[PathPoint], looping: bool) -> Self {
        Self { points: points.into(), looping, rotation: PathRotation::Free }
    }

    /// A curve through `positions` that finds its own tangents, with +Y for up.
    pub fn through(positions: &[Vec3], looping: bool) -> Self {
        let count = positions.len();
        let point = |at: usize| {
            let (before, after, steps) = match looping {
                true => ((at + count - 1) % count, (at + 1) % count, 2),
                false => (
                    at.saturating_sub(1),
                    (at + 1).min(count - 1),
                    1 + u8::from(at > 0 && at + 1 < count),
                ),
            };
            let tangent = (positions[after] - positions[before]) / f32::from(steps);
            PathPoint { position: positions[at], tangent, normal: Vec3::Y }
        };
        Self::new(&(0..count).map(point).collect::<Vec<_>>(), looping)
    }

    /// How the body may turn. Default: freely.
    #[must_use]
    pub fn rotation(self, rotation: PathRotation) -> Self {
        Self { rotation, ..self }
    }

    /// The place at which the path ends, or is back at its start.
    pub fn end(&self) -> f32 {
        self.points.len().saturating_sub((!self.looping).into()) as f32
    }

    /// Where a place on the path is, in the path's frame.
    pub(crate) fn position(&self, place: f32) -> Vec3 {
        let segment = (place as usize).min(self.end() as usize - 1);
        let (from, to, t) = (
            self.points[segment],
            self.points[(segment + 1) % self.points.len()],
            place - segment as f32,
        );
        let chord = to.position - from.position;
        let (square, cube) = (
            3.0 * chord - 2.0 * from.tangent - to.tangent,
            from.tangent + to.tangent - 2.0 * chord,
        );
        from.position + t * (from.tangent + t * (square + t * cube))
    }
}

impl Check for JointPath {
    fn check(self) -> Verdict<Self> {
        rules::PATH_POINTS.check("points.len()", self.points.len())?;
        let mut points = self.points.to_vec();
        Nested.check_all("points", &mut points)?;
        for at in 0..self.end() as usize {
            let gap = points[at].position.distance(points[(at + 1) % points.len()].position);
            check::require(
                gap >= 1e-4,
                format_args!("the way from points[{at}] to the next"),
                gap,
                "at least 0.1 mm",
            )?;
        }
        Ok(if *self.points == *points { self } else { Self { points: points.into(), ..self } })
    }
}
