//! Joins a hull's triangles into polygons, so that a body rests on a whole face.

use super::quickhull::Triangle;
use super::{Face, Hull};
use glam::{DVec3, Vec3};
use std::ops::Range;

struct Merger<'a> {
    points: Vec<DVec3>,
    triangles: &'a [Triangle],
    /// Each triangle's corners, as indices into `points`.
    corners: Vec<[u8; 3]>,
    tolerance: f64,
    /// By triangle: the one whose face it has joined.
    seeds: Vec<Option<usize>>,
}

pub(super) fn merge(
    cloud: &[Vec3],
    triangles: &[Triangle],
    tolerance: f64,
    convex_radius: f32,
) -> Hull {
    let mut is_used = vec![false; cloud.len()];
    for triangle in triangles {
        triangle.corners.iter().for_each(|&corner| is_used[corner as usize] = true);
    }
    let (mut points, mut local) =
        (Vec::with_capacity(triangles.len() / 2 + 2), vec![0; cloud.len()]);
    for index in (0..cloud.len()).filter(|&index| is_used[index]) {
        local[index] = points.len() as u8;
        points.push(cloud[index].as_dvec3());
    }
    let local = |corner: u32| local[corner as usize];
    let mut merger = Merger {
        points,
        triangles,
        corners: triangles.iter().map(|triangle| triangle.corners.map(local)).collect(),
        tolerance,
        seeds: vec![None; triangles.len()],
    };

    // A large triangle has the most reliable plane.
    let key = |triangle| u128::from(!merger.size(triangle).to_bits()) << 64 | triangle as u128;
    let mut order: Vec<u128> = (0..triangles.len()).map(key).collect();
    order.sort_unstable();
    let mut outlines = Vec::with_capacity(3 * triangles.len());
    let (mut polygons, mut region) = (Vec::with_capacity(triangles.len()), Vec::new());
    for seed in order.into_iter().map(|key| key as u32 as usize) {
        if merger.seeds[seed].is_none() {
            let start = outlines.len();
            merger.add_face(seed, &mut region, &mut outlines);
            polygons.push((triangles[seed].normal.as_vec3(), start..outlines.len()));
        }
    }
    merger.into_hull(&outlines, polygons, convex_radius)
}

impl Merger<'_> {
    fn point(&self, corner: u8) -> DVec3 {
        self.points[usize::from(corner)]
    }

    fn size(&self, triangle: usize) -> f64 {
        let [a, b, c] = self.corners[triangle];
        let (a, b, c) = (self.point(a), self.point(b), self.point(c));
        (b - a).cross(c - a).length_squared()
    }

    /// Appends the outline of all free triangles in the plane of `seed`, or of `seed` alone if those
    /// make no convex polygon.
    fn add_face(&mut self, seed: usize, region: &mut Vec<usize>, outlines: &mut Vec<u8>) {
        let (normal, origin) = (self.triangles[seed].normal, self.point(self.corners[seed][0]));
        region.clear();
        region.push(seed);
        self.seeds[seed] = Some(seed);
        let mut done = 0;
        while let Some(&member) = region.get(done) {
            done += 1;
            for next in self.triangles[member].neighbours.map(|index| index as usize) {
                let in_plane =
                    |&corner: &u8| normal.dot(origin - self.point(corner)) <= self.tolerance;
                if self.seeds[next].is_none()
                    && self.triangles[next].normal.dot(normal) > 0.0
                    && self.corners[next].iter().all(in_plane)
                {
                    self.seeds[next] = Some(seed);
                    region.push(next);
                }
            }
        }
        let merged = (region.len() > 1).then(|| self.outline(seed, region)).flatten();
        match merged {
            Some(outline) => outlines.extend(outline),
            None => {
                region[1..].iter().for_each(|&member| self.seeds[member] = None);
                outlines.extend(self.corners[seed]);
            }
        }
    }

    fn outline(&self, seed: usize, region: &[usize]) -> Option<Vec<u8>> {
        let mut following = [None; 256];
        let (mut edge_count, mut first) = (0, 0);
        for &member in region {
            for (edge, &beyond) in self.triangles[member].neighbours.iter().enumerate() {
                if self.seeds[beyond as usize] != Some(seed) {
                    first = self.corners[member][edge];
                    following[usize::from(first)] = Some(self.corners[member][(edge + 1) % 3]);
                    edge_count += 1;
                }
            }
        }
        let mut outline = vec![first];
        loop {
            let next = following[usize::from(outline[outline.len() - 1])].take()?;
            if next == first {
                break;
            }
            outline.push(next);
        }
        let normal = self.triangles[seed].normal;
        let convex = (0..outline.len()).all(|at| {
            let (chord, offset) = self.bend(&outline, at);
            normal.dot(offset.cross(chord)) >= -self.tolerance * chord.length()
        });
        (outline.len() == edge_count && convex).then_some(outline)
    }

    /// From the corner before `at`: the way to the corner after it, and the way to `at`.
    fn bend(&self, outline: &[u8], at: usize) -> (DVec3, DVec3) {
        let corner = |step: usize| self.point(outline[(at + step) % outline.len()]);
        let before = corner(outline.len() - 1);
        (corner(1) - before, corner(0) - before)
    }

    /// Marks the corners that only lie along a straight edge between two faces.
    fn needless_corners(&self, outlines: &[u8], polygons: &[(Vec3, Range<usize>)]) -> Vec<bool> {
        let mut face_counts = vec![0u16; self.points.len()];
        outlines.iter().for_each(|&corner| face_counts[usize::from(corner)] += 1);
        let mut needless: Vec<bool> = face_counts.iter().map(|&count| count <= 2).collect();
        for outline in polygons.iter().map(|(_, range)| &outlines[range.clone()]) {
            // With three true corners the face stays a polygon, whichever others go.
            let sharp =
                outline.iter().filter(|&&corner| face_counts[usize::from(corner)] > 2).count();
            for (at, &corner) in outline.iter().enumerate() {
                needless[usize::from(corner)] = needless[usize::from(corner)] && sharp >= 3 && {
                    let (chord, offset) = self.bend(outline, at);
                    offset.cross(chord).length() <= self.tolerance * chord.length()
                };
            }
        }
        needless
    }

    fn into_hull(
        self,
        outlines: &[u8],
        polygons: Vec<(Vec3, Range<usize>)>,
        convex_radius: f32,
    ) -> Hull {
        let needless = self.needless_corners(outlines, &polygons);
        let mut hull = Hull {
            corners: Vec::with_capacity(self.points.len()),
            faces: Vec::with_capacity(polygons.len()),
            indices: Vec::with_capacity(outlines.len()),
            convex_radius,
        };
        let mut renumbered = vec![0; self.points.len()];
        for corner in (0..self.points.len()).filter(|&corner| !needless[corner]) {
            renumbered[corner] = hull.corners.len() as u8;
            hull.corners.push(self.points[corner].as_vec3());
        }
        for (normal, range) in polygons {
            let start = hull.indices.len();
            let kept = outlines[range].iter().map(|&c| usize::from(c)).filter(|&c| !needless[c]);
            hull.indices.extend(kept.map(|corner| renumbered[corner]));
            hull.faces.push(Face { normal, corner_count: (hull.indices.len() - start) as u16 });
        }
        hull
    }
}
