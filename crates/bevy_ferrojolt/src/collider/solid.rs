//! Convex stand-ins for the shapes that a dynamic body cannot have.

use bevy::prelude::*;
use ferrojolt::{CompoundChild, Shape, ShapeDimensions, ShapeError, ShapeKind};

/// Half the thickness that a flat mesh is given, in metres.
const HALF_THICKNESS: f32 = 0.005;
/// A large mesh has more corners than a hull takes, so each time there are so many, only their hull is kept.
const MOST_CORNERS: usize = 1 << 20;

pub(crate) fn has_triangles(shape: &Shape) -> bool {
    matches!(shape.kind(), ShapeKind::Mesh | ShapeKind::HeightField)
        || shape.children().any(|child| has_triangles(child.shape))
}

/// The same with a hull for each mesh and height field.
pub(crate) fn solid(shape: &Shape) -> Result<Shape, ShapeError> {
    if !has_triangles(shape) {
        return Ok(shape.clone());
    }
    let inner = shape.children().map(|child| solid(child.shape)).collect::<Result<Vec<_>, _>>()?;
    match (shape.dimensions(), &inner[..]) {
        (_, []) => hull(shape),
        (ShapeDimensions::Part { settings, .. }, [inner]) => Shape::new_part(inner, &settings),
        (ShapeDimensions::Scaled { scale, .. }, [inner]) => super::scale::scaled(inner, scale),
        (ShapeDimensions::OffsetCenterOfMass { offset, .. }, [inner]) => {
            Shape::new_offset_center_of_mass(inner, offset)
        }
        _ => {
            let children = shape.children().zip(&inner).map(|(child, shape)| CompoundChild {
                rotation: child.rotation,
                user_data: child.user_data,
                ..CompoundChild::new(shape, child.position)
            });
            Shape::new_compound(&children.collect::<Vec<_>>())
        }
    }
}

fn hull(shape: &Shape) -> Result<Shape, ShapeError> {
    let mut corners = Vec::new();
    for triangle in shape.triangles() {
        if corners.len() >= MOST_CORNERS {
            corners = around(&corners)?.triangles().flatten().collect();
        }
        corners.extend(triangle);
    }
    around(&corners)
}

/// Of triangles, which may all lie in one plane.
fn around(corners: &[Vec3]) -> Result<Shape, ShapeError> {
    Shape::new_convex_hull(corners).or_else(|_| {
        let normal = corners
            .as_chunks()
            .0
            .iter()
            .find_map(|&[a, b, c]| (b - a).cross(c - a).try_normalize());
        let out = normal.unwrap_or(Vec3::Y) * HALF_THICKNESS;
        Shape::new_convex_hull(
            &corners.iter().flat_map(|&at| [at + out, at - out]).collect::<Vec<_>>(),
        )
    })
}
