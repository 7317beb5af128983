//! Jolt's own mesh builder, which the cooker is compared with.
//!
//! This is no part of the library: `benches/reference/mod.rs` includes it, for tests and benchmarks.
#![allow(unsafe_code)]

#[allow(dead_code, clippy::all, clippy::undocumented_unsafe_blocks)]
#[path = "bindings.rs"]
mod sys;

use ferrojolt::prelude::{math::Vec3, *};

/// Builds the tree and lends it to `read`. Each triangle is its corners, its material and its tag.
///
/// Jolt refuses degenerate triangles, keeps duplicates, and does not bound the tree's depth.
pub fn build<R>(
    vertices: &[Vec3],
    triangles: impl Iterator<Item = ([u32; 3], u8, u32)>,
    active_edge_angle: f32,
    store_tags: bool,
    read: impl FnOnce(&[u8]) -> R,
) -> R {
    Shape::new_sphere(1.0).expect("making a shape starts Jolt");
    assert!(vertices.iter().all(|vertex| vertex.abs().cmple(Vec3::splat(1e6)).all()));
    let triangle = |(corners, material, tag): ([u32; 3], u8, u32)| {
        assert!(corners.iter().all(|&corner| (corner as usize) < vertices.len()));
        sys::FjMeshTriangle { corners, material: material.into(), tag }
    };
    let triangles: Vec<_> = triangles.map(triangle).collect();
    let desc = sys::FjMeshDesc {
        vertices: vertices.as_ptr().cast(),
        vertex_count: vertices.len(),
        triangles: triangles.as_ptr(),
        triangle_count: triangles.len(),
        active_edge_cos: libm::cosf(active_edge_angle),
        store_tags,
    };
    let mut error = sys::FjMessage::default();
    // SAFETY: Jolt has started, a `Vec3` is three floats, the vertices and indices were checked, and
    // both arrays outlive the call.
    let shape = unsafe { sys::fj_shape_new_mesh(&desc, &mut error) };
    assert!(!shape.is_null(), "{}", String::from_utf8_lossy(&error.text));
    // SAFETY: `shape` is a mesh, which owns its tree until it is released below.
    let result = read(unsafe {
        let tree = sys::fj_shape_buffer(shape);
        std::slice::from_raw_parts(tree.data, tree.size)
    });
    // SAFETY: this is the only reference, and `read` cannot have kept the bytes.
    unsafe { sys::fj_shape_release(shape) };
    result
}
