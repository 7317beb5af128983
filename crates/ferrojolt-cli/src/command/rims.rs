//! Finds where a surface ends.

use ferrojolt::glam::Vec3;
use ferrojolt::{Shape, ShapeKind};

/// The edges of a mesh or a height field that have a triangle on one side only.
pub fn of(shape: &Shape) -> Vec<[Vec3; 2]> {
    if !matches!(shape.kind(), ShapeKind::Mesh | ShapeKind::HeightField) {
        return Vec::new();
    }
    let mut triangles: Vec<[[u32; 3]; 3]> = (shape.triangles())
        .map(|corners| corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits)))
        .collect();
    // The two sides of a sheet are one triangle, and do not close each other.
    triangles.iter_mut().for_each(|corners| corners.sort_unstable());
    triangles.sort_unstable();
    triangles.dedup();
    let mut edges: Vec<_> =
        triangles.into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [a, c]]).collect();
    edges.sort_unstable();
    let single = edges.chunk_by(|a, b| a == b).filter(|same| same.len() == 1);
    single.map(|edge| edge[0].map(|end| end.map(f32::from_bits).into())).collect()
}
