//! Fits a box, a sphere, a capsule or a cylinder around points.

use super::convex::MIN_HALF_EXTENT;
use super::piece::Piece;
use crate::error::Result;
use crate::{Bounds, ShapeType};
use ferrojolt::Shape;
use ferrojolt::glam::{DMat3, DQuat, DVec3, Vec3Swizzles};

/// A later frame must save this share of the volume, so that rounding never turns a shape that fits.
const WORTHWHILE: f64 = 0.001;

/// Tries each pair of `directions` and the points' main axis, and keeps the smallest shape.
pub(super) fn primitive(
    shape: ShapeType,
    points: &[DVec3],
    directions: &[[DVec3; 2]],
) -> Result<Piece> {
    let main = main_axis(points);
    let frames = (directions.iter().copied().chain([[main, main.any_orthogonal_vector()]]))
        .filter_map(|[up, side]| {
            let up = up.try_normalize()?;
            let side = side.reject_from_normalized(up).try_normalize()?;
            Some([side, up, side.cross(up)])
        })
        // Capsules and cylinders lie along Y, which may be any axis of the frame.
        .flat_map(|[x, y, z]| [(x, y, z), (y, z, x), (z, x, y)])
        .map(|(x, y, z)| DMat3::from_cols(x, y, z));
    let mut best: Option<Piece> = None;
    let mut refusal = None;
    for frame in frames {
        match (in_frame(shape, points, frame), &best) {
            (Ok(piece), Some(best))
                if f64::from(piece.shape.volume() / best.shape.volume()) > 1.0 - WORTHWHILE => {}
            (Ok(piece), _) => best = Some(piece),
            (Err(error), _) => refusal = refusal.or(Some(error)),
        }
    }
    best.ok_or_else(|| refusal.expect("the world's own frame is always tried"))
}

fn in_frame(shape: ShapeType, points: &[DVec3], frame: DMat3) -> Result<Piece> {
    let inverse = frame.transpose();
    let bounds = Bounds::of(points.iter().map(|&point| inverse * point));
    let (mut center, half) =
        (bounds.center(), (bounds.size() / 2.0).max(DVec3::splat(MIN_HALF_EXTENT)));
    let local = points.iter().map(move |&point| inverse * point - bounds.center());
    let farthest =
        |distance: fn(DVec3) -> f64| local.clone().map(distance).fold(MIN_HALF_EXTENT, f64::max);

    let mut rotation = DQuat::from_mat3(&frame).as_quat();
    let shape = match shape {
        ShapeType::Sphere => {
            rotation = Default::default();
            Shape::new_sphere(farthest(DVec3::length) as f32)?
        }
        ShapeType::Cylinder => {
            Shape::new_cylinder(half.y as f32, farthest(|at| at.xz().length()) as f32)?
        }
        ShapeType::Capsule => {
            // Each cap moves in until it touches a point.
            let radius = farthest(|at| at.xz().length());
            let (bottom, top) =
                local.fold((f64::INFINITY, f64::NEG_INFINITY), |(bottom, top), at| {
                    let dome = (radius * radius - at.xz().length_squared()).max(0.0).sqrt();
                    (bottom.min(at.y + dome), top.max(at.y - dome))
                });
            center.y += bottom.midpoint(top);
            Shape::new_capsule(((top - bottom) / 2.0).max(MIN_HALF_EXTENT) as f32, radius as f32)?
        }
        _ => Shape::new_box(half.as_vec3())?,
    };
    Ok(Piece { shape, position: frame * center, rotation })
}

/// The direction in which the points spread most: the main eigenvector of their covariance.
fn main_axis(points: &[DVec3]) -> DVec3 {
    let mean = points.iter().sum::<DVec3>() / points.len() as f64;
    let outer = |at: DVec3| DMat3::from_cols(at * at.x, at * at.y, at * at.z);
    let mut power: DMat3 = points.iter().map(|point| outer(point - mean)).sum();
    // Squaring leaves only that direction in the columns.
    for _ in 0..12 {
        power = power / (power.x_axis.x + power.y_axis.y + power.z_axis.z);
        power *= power;
    }
    let diagonal = DVec3::new(power.x_axis.x, power.y_axis.y, power.z_axis.z);
    power.col(diagonal.max_position()).normalize_or(DVec3::Y)
}
