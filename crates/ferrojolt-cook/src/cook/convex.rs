//! One convex shape around some faces.

use super::fit;
use super::mesh::Face;
use super::piece::{Palette, Piece};
use crate::error::Result;
use crate::model::NO_MATERIAL;
use crate::weld::Welder;
use crate::{Bounds, ShapeType};
use ferrojolt::glam::{DMat3, DVec3, Vec3};
use ferrojolt::limits::MAX_HULL_POINTS;
use ferrojolt::{Shape, ShapeError};
use std::collections::BTreeMap;

/// The least half thickness of a shape around something flat, in metres.
pub(super) const MIN_HALF_EXTENT: f64 = 0.001;

pub(super) struct Solid {
    points: Vec<DVec3>,
    /// Pairs of directions that a primitive may lie along. The first is preferred.
    directions: Vec<[DVec3; 2]>,
    material: u16,
}

impl Solid {
    pub fn of_points(points: Vec<DVec3>) -> Self {
        Self { points, directions: vec![[DVec3::Y, DVec3::X]], material: NO_MATERIAL }
    }

    /// `axes` are those of the node. In a format without nodes they say nothing, so the largest
    /// face, which is a side if this is a box, suggests others.
    pub fn of(faces: impl Iterator<Item = Face> + Clone, axes: DMat3) -> Self {
        let points = Welder::distinct(faces.clone().flat_map(|face| face.corners));
        let mut directions = vec![[axes.y_axis, axes.x_axis], [DVec3::Y, DVec3::X]];
        let area = |face: &Face| face.cross().length_squared();
        if let Some(face @ Face { corners: [a, b, c], .. }) =
            faces.clone().max_by(|a, b| area(a).total_cmp(&area(b)))
        {
            directions.extend([b - a, c - b, a - c].map(|edge| [face.cross(), edge]));
        }
        Self { points, directions, material: main_material(faces) }
    }

    pub fn cook(&self, shape: ShapeType, palette: &Palette) -> Result<Piece> {
        let piece = match shape {
            ShapeType::ConvexHull => Piece::new(hull(&self.points, DVec3::ZERO)?, DVec3::ZERO),
            _ => fit::primitive(shape, &self.points, &self.directions)?,
        };
        paint(piece, self.material, palette)
    }

    /// A marked part may be flat, and far from the origin.
    pub fn cook_named(&self, shape: ShapeType, palette: &Palette) -> Result<Piece> {
        match shape {
            ShapeType::ConvexHull => paint(thick_hull(&self.points)?, self.material, palette),
            _ => self.cook(shape, palette),
        }
    }
}

/// The material that covers the most.
pub(super) fn main_material(faces: impl Iterator<Item = Face>) -> u16 {
    let mut areas = BTreeMap::new();
    faces.for_each(|face| *areas.entry(face.material).or_insert(0.0) += face.cross().length());
    areas
        .into_iter()
        .max_by(|a, b| f64::total_cmp(&a.1, &b.1))
        .map_or(NO_MATERIAL, |(material, _)| material)
}

pub(super) fn paint(mut piece: Piece, material: u16, palette: &Palette) -> Result<Piece> {
    if let Some(material) = palette.get(material) {
        piece.shape = piece.shape.with_material(material)?;
    }
    Ok(piece)
}

fn hull(points: &[DVec3], origin: DVec3) -> std::result::Result<Shape, ShapeError> {
    let local = |point: &DVec3| (point - origin).as_vec3();
    let shares = points.len().div_ceil(MAX_HULL_POINTS);
    if shares <= 1 {
        return Shape::new_convex_hull(&points.iter().map(local).collect::<Vec<Vec3>>());
    }
    // Too many for one call: take the hull of the hulls of even shares.
    let mut corners = Vec::new();
    for share in 0..shares {
        let some: Vec<Vec3> = points[share..].iter().step_by(shares).map(local).collect();
        corners.extend(Shape::new_convex_hull(&some)?.triangles().flatten());
    }
    Shape::new_convex_hull(&corners)
}

/// A hull about its own middle. Points on a plane or a line get a little thickness.
pub(super) fn thick_hull(points: &[DVec3]) -> Result<Piece> {
    let bounds = Bounds::of(points.iter().copied());
    let shape = match hull(points, bounds.center()) {
        Err(ShapeError::ConvexHull(_)) => {
            // The hull builder's tolerance grows with the size.
            let half = MIN_HALF_EXTENT.max(1e-4 * bounds.size().max_element());
            let offsets = DVec3::AXES.into_iter().flat_map(|axis| [axis * half, axis * -half]);
            let thick: Vec<DVec3> =
                offsets.flat_map(|by| points.iter().map(move |point| point + by)).collect();
            hull(&thick, bounds.center())?
        }
        other => other?,
    };
    Ok(Piece::new(shape, bounds.center()))
}
