//! Where a model is open.

use super::part::islands;
use super::space::MARGIN;
use ferrojolt::glam::DVec3;

/// A hole in the base reaches no higher than this share of the model's height.
const BASE: f64 = 0.05;

pub(super) struct Borders {
    /// For each triangle, whether its island has a border.
    pub is_open: Vec<bool>,
    /// The top of the holes that the model stands on. Artists leave out the faces on the floor, and
    /// scanners cannot see them, so those holes lead to no hollow.
    pub base: Option<f64>,
}

impl Borders {
    pub fn of(points: &[DVec3], triangles: &[[u32; 3]], height: f64) -> Self {
        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let mut sides: Vec<[u32; 3]> = sides.map(|[a, b, c]| [a.min(b), a.max(b), c]).collect();
        sides.sort_unstable();
        // The back of a double-sided sheet does not close it.
        sides.dedup();
        let lone = sides.chunk_by(|a, b| a[..2] == b[..2]).filter(|edge| edge.len() == 1);
        let edges: Vec<[usize; 2]> =
            lone.map(|edge| [0, 1].map(|at| edge[0][at] as usize)).collect();

        let (island_of, count) = islands(points.len(), triangles);
        let mut is_open = vec![false; count];
        edges.iter().for_each(|edge| is_open[island_of[edge[0]]] = true);
        let is_open = triangles.iter().map(|&[a, ..]| is_open[island_of[a as usize]]).collect();

        let heights = edges.iter().map(|edge| edge.map(|end| points[end].y));
        let low = heights.filter(|&[a, b]| a.max(b) - MARGIN <= BASE * height);
        Self { is_open, base: low.map(|[a, b]| a.max(b)).reduce(f64::max) }
    }
}
