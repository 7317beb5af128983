//! A mesh as the caller gave it.

use crate::check::{self, Check, Verdict};
use crate::limits::rules;
use glam::Vec3;

#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub vertices: &'a [Vec3],
    pub triangles: &'a [[u32; 3]],
    /// One per triangle, or none.
    pub material_indices: &'a [u8],
    pub material_count: usize,
    pub max_convex_extent: f32,
    pub active_edge_angle: f32,
    pub keep_triangle_indices: bool,
    pub two_sided: bool,
}

impl Source<'_> {
    #[inline]
    pub(super) fn corners(&self, &[a, b, c]: &[u32; 3]) -> [Vec3; 3] {
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }
}

impl Check for Source<'_> {
    fn check(self) -> Verdict<Self> {
        rules::MESH_VERTICES.check("vertices.len()", self.vertices.len())?;
        rules::MESH_TRIANGLES.check("triangles.len()", self.triangles.len())?;
        rules::MESH_MATERIALS.check("materials.len()", self.material_count)?;
        rules::SIZE_OR_ZERO.check("max_convex_extent", self.max_convex_extent)?;
        rules::EDGE_ANGLE.check("active_edge_angle", self.active_edge_angle)?;
        for (number, &vertex) in self.vertices.iter().enumerate() {
            rules::COORDINATE.check_each(format_args!("vertices[{number}]"), vertex)?;
        }
        for (number, &corner) in self.triangles.as_flattened().iter().enumerate() {
            let field = format_args!("triangles[{}][{}]", number / 3, number % 3);
            check::index(field, corner as usize, self.vertices.len(), "vertices")?;
        }
        let (indices, count) = (self.material_indices, self.material_count);
        crate::geometry::check_material_indices(
            indices,
            count,
            self.triangles.len(),
            "one per triangle",
        )?;
        Ok(self)
    }
}
