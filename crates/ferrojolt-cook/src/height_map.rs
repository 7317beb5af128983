//! Heights on a grid, as a file or a sampled model gives them.

use crate::Report;
use ferrojolt::glam::{DVec2, DVec3};

/// Columns run along +X and rows along +Z.
pub(crate) struct HeightMap {
    pub columns: usize,
    pub rows: usize,
    /// Row by row. NaN is a hole.
    pub samples: Vec<f32>,
    /// Empty, or by sample an index into the report's materials.
    pub material_of: Vec<u16>,
    /// Where a first sample of 0 lies.
    pub start: DVec3,
    /// Along X and Z.
    pub spacing: DVec2,
    /// Metres per unit of a sample.
    pub unit: f64,
    pub report: Report,
}

impl HeightMap {
    pub fn position(&self, column: usize, row: usize) -> Option<DVec3> {
        let sample = f64::from(self.samples[row * self.columns + column]);
        let flat = self.spacing * DVec2::new(column as f64, row as f64);
        (!sample.is_nan()).then(|| self.start + DVec3::new(flat.x, sample * self.unit, flat.y))
    }

    /// The two triangles of a cell as columns and rows, cut and wound as Jolt does.
    pub fn cell(column: usize, row: usize) -> [[[usize; 2]; 3]; 2] {
        let (first, opposite) = ([column, row], [column + 1, row + 1]);
        [[first, [column, row + 1], opposite], [first, opposite, [column + 1, row]]]
    }
}
