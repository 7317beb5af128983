//! Constructors for convex hulls.

use super::{Definition, Facts, PhysicsMaterial, Shape, default_convex_radius};
use crate::check::{Check, Checked};
use crate::error::ShapeError;
use crate::ffi::ShapeRef;
use crate::geometry::hull::Hull;
use crate::limits::rules;
use glam::Vec3;

impl Shape {
    /// The smallest convex shape that holds all `points`.
    ///
    /// It keeps at most 256 corners. Of a rounder cloud it keeps those that stand out most.
    ///
    /// # Errors
    /// [`ShapeError::ConvexHull`] for fewer than four points, or points close to a line or a plane.
    /// "Close" is 0.01 mm, or about 0.01 mm for each metre that the points reach from the origin.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let wedge = Shape::new_convex_hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z])?;
    /// assert!((wedge.volume() - 1.0 / 6.0).abs() < 1e-6);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn new_convex_hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        let low = points.iter().copied().fold(Vec3::MAX, Vec3::min);
        let high = points.iter().copied().fold(Vec3::MIN, Vec3::max);
        let convex_radius = default_convex_radius((high - low).min_element() / 2.0);
        Self::new_convex_hull_with_convex_radius(points, convex_radius)
    }

    /// [`new_convex_hull`](Self::new_convex_hull) with a [convex radius](Self#convex-radius) of
    /// your own.
    pub fn new_convex_hull_with_convex_radius(
        points: &[Vec3],
        convex_radius: f32,
    ) -> Result<Self, ShapeError> {
        Self::from_hull(hull_around(points, convex_radius)?, None)
    }

    /// [`new_convex_hull_with_convex_radius`](Self::new_convex_hull_with_convex_radius) with a material.
    pub fn new_convex_hull_with_material(
        points: &[Vec3],
        convex_radius: f32,
        material: &PhysicsMaterial,
    ) -> Result<Self, ShapeError> {
        Self::from_hull(hull_around(points, convex_radius)?, Some(material))
    }

    pub(super) fn from_hull(
        hull: Checked<Hull>,
        material: Option<&PhysicsMaterial>,
    ) -> Result<Self, ShapeError> {
        let (raw, solid) = ShapeRef::hull(&hull);
        let facts = Facts::convex(hull.bounds(), solid);
        Ok(Self::leaf(raw?, Definition::Hull(hull), material.cloned().as_slice(), facts))
    }
}

fn hull_around(points: &[Vec3], convex_radius: f32) -> Result<Checked<Hull>, ShapeError> {
    rules::CONVEX_RADIUS.check("convex_radius", convex_radius)?;
    rules::HULL_POINTS.check("points.len()", points.len())?;
    for (number, &point) in points.iter().enumerate() {
        rules::COORDINATE.check_each(format_args!("points[{number}]"), point)?;
    }
    Ok(Hull::around(points, convex_radius)?.checked()?)
}
