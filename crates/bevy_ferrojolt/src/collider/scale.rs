//! Any shape at any scale.

use bevy::math::Affine3A;
use bevy::prelude::*;
use ferrojolt::math::{RVec3, to_rvec3, to_vec3};
use ferrojolt::{CompoundChild, MeshSettings, Shape, ShapeError, ShapeKind};

/// A scale that changes by less than this share is the same. Rounding alone must not rebuild a shape.
const TOLERANCE: f32 = 1e-4;

pub(crate) fn is_same(a: Vec3, b: Vec3) -> bool {
    (a - b).abs().cmple(a.abs() * TOLERANCE).all()
}

/// Where Jolt cannot scale the shape, it is rebuilt from its stretched triangles.
pub(crate) fn scaled(shape: &Shape, scale: Vec3) -> Result<Shape, ShapeError> {
    match Shape::new_scaled(shape, scale) {
        Err(refusal @ ShapeError::InvalidValue(_)) => {
            stretched(shape, Affine3A::from_scale(scale)).map_err(|_| refusal)
        }
        outcome => outcome,
    }
}

fn stretched(shape: &Shape, stretch: Affine3A) -> Result<Shape, ShapeError> {
    let corners = || -> Vec<Vec3> {
        shape.triangles().flatten().map(|corner| stretch.transform_point3(corner)).collect()
    };
    if let (ferrojolt::ShapeDimensions::Part { settings, .. }, Some(inner)) =
        (shape.dimensions(), shape.children().next())
    {
        return Shape::new_part(&stretched(inner.shape, stretch)?, &settings);
    }
    match shape.kind() {
        ShapeKind::Empty => Ok(shape.clone()),
        ShapeKind::Mesh | ShapeKind::HeightField | ShapeKind::Triangle | ShapeKind::Plane => {
            let corners = corners();
            let order = if stretch.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            let firsts = (0..corners.len() as u32).step_by(3);
            let triangles: Vec<_> =
                firsts.map(|first| order.map(|corner| first + corner)).collect();
            let (corners, triangles) = welded(&corners, &triangles);
            let settings = MeshSettings::default().two_sided(shape.is_two_sided());
            Ok(Shape::new_mesh_with_settings(&corners, &triangles, &settings)?.0)
        }
        _ if shape.children().len() == 0 => {
            let more = round_surface(shape).map(|point| stretch.transform_point3(point));
            let hull =
                Shape::new_convex_hull(&corners().into_iter().chain(more).collect::<Vec<_>>())?;
            shape
                .materials()
                .first()
                .map_or(Ok(hull.clone()), |material| hull.with_material(material))
        }
        _ => {
            let each = |child: CompoundChild| {
                let own = Affine3A::from_scale_rotation_translation(
                    shape.scale(),
                    child.rotation,
                    child.position,
                );
                Ok((stretched(child.shape, stretch * own)?, child.user_data))
            };
            let parts = shape.children().map(each).collect::<Result<Vec<_>, ShapeError>>()?;
            let children = parts.iter().map(|(shape, user_data)| CompoundChild {
                user_data: *user_data,
                ..CompoundChild::new(shape, Vec3::ZERO)
            });
            Shape::new_compound(&children.collect::<Vec<_>>())
        }
    }
}

/// Points spread over a ball or the ends of a capsule, whose triangles are too coarse to roll on.
fn round_surface(shape: &Shape) -> impl Iterator<Item = Vec3> {
    use ShapeKind::{Capsule, Sphere, TaperedCapsule};
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let count: u16 =
        if matches!(shape.kind(), Sphere | Capsule | TaperedCapsule) { 256 } else { 0 };
    let reach = 2.0 * (shape.bounds().max - shape.bounds().min).max_element();
    (0..count).filter_map(move |at| {
        let height = (2.0 * f32::from(at) + 1.0) / f32::from(count) - 1.0;
        let around =
            Vec2::from_angle(GOLDEN_ANGLE * f32::from(at)) * (1.0 - height * height).sqrt();
        let from = to_rvec3(Vec3::new(around.x, height, around.y) * reach);
        Some(to_vec3(shape.closest_point(RVec3::ZERO, from, reach).ok()??.point))
    })
}

/// Jolt knows an inner edge by its shared vertices.
fn welded(corners: &[Vec3], triangles: &[[u32; 3]]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (mut vertices, mut known) = (Vec::new(), bevy::platform::collections::HashMap::new());
    let mut index = |corner: u32| {
        let corner = corners[corner as usize];
        *known.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
            vertices.push(corner);
            vertices.len() as u32 - 1
        })
    };
    let triangles = triangles.iter().map(|triangle| triangle.map(&mut index)).collect();
    (vertices, triangles)
}
