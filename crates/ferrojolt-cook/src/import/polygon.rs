//! Cuts polygons into triangles.

use crate::error::{Result, bail};
use crate::limits::{MAX_POLYGON_CORNERS, MAX_TRIANGLES, at_most};
use earcut::Earcut;
use ferrojolt::glam::{DVec2, DVec3};
use std::ops::Range;

/// Faces whose vertices may not have been read yet.
#[derive(Default)]
pub(super) struct Polygons {
    corners: Vec<u32>,
    /// Where each polygon ends in `corners`.
    ends: Vec<u32>,
}

impl Polygons {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn triangle_count(&self) -> usize {
        self.corners.len() - 2 * self.len()
    }

    fn start(&self, polygon: usize) -> usize {
        polygon.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    pub fn add_corner(&mut self, vertex: u32) -> Result<()> {
        self.corners.push(vertex);
        at_most(
            "a face's corners",
            self.corners.len() - self.start(self.len()),
            MAX_POLYGON_CORNERS,
        )
    }

    pub fn close(&mut self) -> Result<()> {
        let count = self.corners.len() - self.start(self.len());
        if count < 3 {
            bail!("a face has {count} corners, must have at least 3");
        }
        self.ends.push(self.corners.len() as u32);
        at_most("triangles", self.triangle_count(), MAX_TRIANGLES)
    }

    /// A polygon of n corners gives n - 2 triangles, wound as it is.
    pub fn triangulate(
        &self,
        polygons: Range<usize>,
        positions: &[DVec3],
        out: &mut Vec<[u32; 3]>,
    ) -> Result<()> {
        let (mut earcut, mut flat, mut ears) = (Earcut::new(), Vec::new(), Vec::<u32>::new());
        for polygon in polygons {
            let corners = &self.corners[self.start(polygon)..self.ends[polygon] as usize];
            if corners.len() == 3 || !project(corners, positions, &mut flat) || is_convex(&flat) {
                out.extend(corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]));
                continue;
            }
            if is_scribble(&flat) {
                let (count, at) = (corners.len(), positions[corners[0] as usize]);
                bail!(
                    "the face of {count} corners from {at} crosses itself too often to have an inside"
                );
            }
            // Seen along its normal the polygon runs counter-clockwise, as earcut's triangles do.
            earcut.earcut(flat.iter().map(DVec2::to_array), &[], &mut ears);
            let end = out.len() + corners.len() - 2;
            out.extend(ears.as_chunks().0.iter().map(|ear| ear.map(|at| corners[at as usize])));
            // Earcut leaves out those without area.
            out.resize(end, [corners[0]; 3]);
        }
        Ok(())
    }
}

/// Flattens a polygon along its Newell normal, if it has one.
fn project(corners: &[u32], positions: &[DVec3], flat: &mut Vec<DVec2>) -> bool {
    let at = |corner: u32| positions[corner as usize] - positions[corners[0] as usize];
    let normal: DVec3 = corners.windows(2).map(|pair| at(pair[0]).cross(at(pair[1]))).sum();
    // Dropping an axis rounds nothing, so corners on one line stay on it.
    let axis = normal.abs().max_position();
    let [u, v] = if normal[axis] > 0.0 { [1, 2] } else { [2, 1] }.map(|next| (axis + next) % 3);
    flat.clear();
    flat.extend(corners.iter().map(|&corner| DVec2::new(at(corner)[u], at(corner)[v])));
    normal != DVec3::ZERO
}

/// Whether far more pairs of edges meet than the corners, and bridges to holes, account for.
/// Earcut would take time with the cube of the corners.
fn is_scribble(flat: &[DVec2]) -> bool {
    const HARMLESS_CORNERS: usize = 64;
    const MEETINGS_PER_CORNER: usize = 4;
    if flat.len() <= HARMLESS_CORNERS {
        return false;
    }
    let edges = flat.iter().zip(flat.iter().cycle().skip(1)).filter(|(from, to)| from != to);
    let mut edges: Vec<[DVec2; 2]> =
        edges.map(|(&a, &b)| if a.x <= b.x { [a, b] } else { [b, a] }).collect();
    edges.sort_unstable_by(|a, b| a[0].x.total_cmp(&b[0].x));
    let straddles = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
        a.y.min(b.y) <= c.y.max(d.y) && (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) <= 0.0
    };
    let mut meetings = edges.iter().enumerate().flat_map(|(at, &edge)| {
        let beside = edges[at + 1..].iter().take_while(move |other| other[0].x <= edge[1].x);
        beside.filter(move |&&other| straddles(edge, other) && straddles(other, edge))
    });
    meetings.nth(MEETINGS_PER_CORNER * flat.len()).is_some()
}

fn is_convex(flat: &[DVec2]) -> bool {
    let at = |corner: usize| flat[corner % flat.len()];
    (0..flat.len()).all(|i| (at(i + 1) - at(i)).perp_dot(at(i + 2) - at(i + 1)) > 0.0)
}
