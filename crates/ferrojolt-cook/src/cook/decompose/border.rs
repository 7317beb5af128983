//! Where a model is open.

use super::part::islands;
use super::space::MARGIN;
use crate::Bounds;
use ferrojolt::glam::DVec3;

/// A hole in the base reaches no higher than this share of the model's height.
const BASE: f64 = 0.05;
/// A flaw is no wider than this share of the shortest side of its island. The mouth of a pipe is.
const FLAW: f64 = 1.0 / 3.0;

pub(super) struct Borders {
    /// For each triangle, whether its island has a border.
    pub is_open: Vec<bool>,
    /// The top of the holes that the model stands on. Artists leave out the faces on the floor, and
    /// scanners cannot see them, so those holes lead to no hollow.
    pub base: Option<f64>,
    /// Triangles over the small holes that are flaws.
    pub plugs: Vec<[DVec3; 3]>,
}

impl Borders {
    pub fn of(points: &[DVec3], triangles: &[[u32; 3]], height: f64) -> Self {
        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let mut sides: Vec<[u32; 3]> = sides.map(|[a, b, c]| [a.min(b), a.max(b), c]).collect();
        sides.sort_unstable();
        // The back of a double-sided sheet does not close it.
        sides.dedup();
        let lone = sides.chunk_by(|a, b| a[..2] == b[..2]).filter(|edge| edge.len() == 1);
        let mut edges: Vec<[u32; 3]> = lone.map(|edge| [0, 1, 1].map(|at| edge[0][at])).collect();
        let ends = |edge: &[u32; 3]| [edge[0], edge[1]].map(|end| points[end as usize]);

        let (island_of, count) = islands(points.len(), triangles);
        let island = |corners: &[u32; 3]| island_of[corners[0] as usize];
        let mut is_open = vec![false; count];
        edges.iter().for_each(|edge| is_open[island(edge)] = true);
        let is_open = triangles.iter().map(|triangle| is_open[island(triangle)]).collect();

        let is_low = |height_of_point: f64| height_of_point - MARGIN <= BASE * height;
        let tops = edges.iter().map(ends).map(|[a, b]| a.y.max(b.y));
        let base = tops.filter(|&top| is_low(top)).reduce(f64::max);

        let mut extents = vec![[DVec3::MAX, DVec3::MIN]; count];
        for (point, &island) in points.iter().zip(&island_of) {
            let [min, max] = &mut extents[island];
            (*min, *max) = (point.min(*min), point.max(*max));
        }
        let (hole_of, _) = islands(points.len(), &edges);
        let hole = |edge: &[u32; 3]| hole_of[edge[0] as usize];
        edges.sort_by_key(hole);
        let mut plugs = Vec::new();
        for rim in edges.chunk_by(|a, b| hole(a) == hole(b)) {
            let (bounds, [min, max]) =
                (Bounds::of(rim.iter().flat_map(ends)), extents[island(&rim[0])]);
            // One that rises from the floor is a door.
            let is_door =
                is_low(bounds.min[1]) && bounds.size().y > bounds.size().max_element() / 2.0;
            if bounds.size().max_element() <= FLAW * (max - min).min_element() && !is_door {
                plugs.extend(rim.iter().map(ends).map(|[a, b]| [a, b, bounds.center()]));
            }
        }
        Self { is_open, base, plugs }
    }
}
