//! Checks a mesh as the caller gave it, and finds the triangles to drop.

use super::GRID_STEPS;
use crate::check::{self, Check, Checked, Verdict};
use crate::geometry::bounds::Bounds;
use crate::geometry::thinness::Margin;
use crate::limits::rules;
use glam::{DVec3, Vec3};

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

/// The caller's triangles by fate, each list ascending.
pub(crate) struct Split<'a> {
    source: Checked<Source<'a>>,
    kept: Vec<u32>,
    pub thin: Vec<u32>,
    pub duplicates: Vec<u32>,
}

impl<'a> Split<'a> {
    pub fn of(source: Checked<Source<'a>>) -> Self {
        let corners = |triangle: &[u32; 3]| -> [DVec3; 3] {
            triangle.map(|corner| source.vertices[corner as usize].as_dvec3())
        };
        // Dropping triangles can only shrink the bounds, and so the step.
        let bounds = Bounds::of(source.triangles.iter().flat_map(corners));
        let margin = Margin::new(source.max_convex_extent, bounds.size() / GRID_STEPS);

        let (mut thin, mut cycles) = (Vec::new(), Vec::with_capacity(source.triangles.len()));
        for (triangle @ &[a, b, c], number) in source.triangles.iter().zip(0..) {
            match margin.allows(corners(triangle)) {
                true => cycles.push(([a, b, c].min([b, c, a]).min([c, a, b]), number)),
                false => thin.push(number),
            }
        }
        cycles.sort_unstable();
        let repeats = cycles.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        let mut duplicates: Vec<u32> = repeats.map(|pair| pair[1].1).collect();
        duplicates.sort_unstable();

        let dropped = |number: &u32| {
            [&thin, &duplicates].iter().any(|list| list.binary_search(number).is_ok())
        };
        let kept = (0..source.triangles.len() as u32).filter(|number| !dropped(number)).collect();
        Self { source, kept, thin, duplicates }
    }

    pub fn source(&self) -> &Source<'a> {
        &self.source
    }

    pub fn kept(&self) -> &[u32] {
        &self.kept
    }
}
