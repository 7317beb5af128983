//! The shapes of authored primitives.

use super::convex::{MIN_HALF_EXTENT, paint, thick_hull};
use super::piece::{Palette, Piece};
use crate::collider::{Placed, Primitive};
use crate::error::Result;
use ferrojolt::Shape;
use ferrojolt::glam::{DMat3, DQuat, DVec3};
use std::f64::consts::{PI, TAU};

pub(super) fn cook(placed: &Placed, palette: &Palette) -> Result<Piece> {
    let piece = match placed.scaled() {
        Some(primitive) => {
            // Each is its own mirror image along Z.
            let axes = placed.transform.matrix3;
            let y = axes.y_axis.normalize();
            let x = axes.x_axis.reject_from_normalized(y).normalize();
            let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).as_quat();
            Piece { shape: exact(primitive)?, position: placed.transform.translation, rotation }
        }
        None => thick_hull(&outline(placed))?,
    };
    paint(piece, placed.material, palette)
}

pub(crate) fn exact(primitive: Primitive) -> Result<Shape> {
    let size = |size: f64| size.max(MIN_HALF_EXTENT) as f32;
    Ok(match primitive {
        Primitive::Box { half_extent } => Shape::new_box(half_extent.to_array().map(size).into())?,
        Primitive::Capsule { half_height, radii } => match radii.map(size) {
            [radius, _] if half_height == 0.0 => Shape::new_sphere(radius)?,
            [bottom, top] if bottom == top => Shape::new_capsule(size(half_height), top)?,
            [bottom, top] => Shape::new_tapered_capsule(size(half_height), top, bottom)?,
        },
        Primitive::Cylinder { half_height, radii: [bottom, top] } if size(bottom) == size(top) => {
            Shape::new_cylinder(size(half_height), size(top))?
        }
        Primitive::Cylinder { half_height, radii: [bottom, top] } => {
            Shape::new_tapered_cylinder(size(half_height), top as f32, bottom as f32)?
        }
    })
}

/// Points on a primitive that is stretched or sheared, no more than one hull holds.
fn outline(placed: &Placed) -> Vec<DVec3> {
    const AROUND: u32 = 20;
    // A ring just above the equator and one just below it find both ends of a capsule's side.
    let latitudes = [1e-6, 0.1, 0.2, 0.3, 0.4, 0.5].into_iter().flat_map(|it| [it * PI, -it * PI]);
    let directions = latitudes.flat_map(|latitude: f64| {
        (0..AROUND).map(move |step| {
            let (sin, cos) = (f64::from(step) * TAU / f64::from(AROUND)).sin_cos();
            DVec3::new(cos * latitude.cos(), latitude.sin(), sin * latitude.cos())
        })
    });
    directions.map(|it| placed.transform.transform_point3(placed.primitive.support(it))).collect()
}
