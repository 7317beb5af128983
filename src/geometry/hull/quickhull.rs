//! Quickhull on a grid, where "above a face" is decided exactly, so no cloud can tangle the surface.

use super::{MAX_CORNERS, MAX_FACES, span};
use crate::error::ConvexHullError;
use glam::{DMat3, DVec3, Vec3};
use std::array::from_fn;

/// Cells along each side. A face's normal then fits an `f64` exactly.
const GRID: f64 = (1 << 24) as f64;
/// A point fewer cells than this above the hull is on it.
const MIN_HEIGHT: f64 = 8.0;
const NONE: u32 = u32::MAX;

/// A face of the hull. Edge `e` runs from corner `e` to the next, and borders `neighbours[e]`.
pub(super) struct Triangle {
    pub corners: [u32; 3],
    pub neighbours: [u32; 3],
    /// Taken from the grid, so it supports the hull however thin the triangle is.
    pub normal: DVec3,
}

struct Facet {
    corners: [u32; 3],
    neighbours: [u32; 3],
    normal: DVec3,
    /// The first of the points above this facet, which `Builder::next_outside` links.
    outside: u32,
    farthest: u32,
}

/// Of a facet that points are being handed to.
struct Plane {
    facet: u32,
    unit_normal: DVec3,
    distance: f64,
}

struct Builder {
    points: Vec<DVec3>,
    next_outside: Vec<u32>,
    facets: Vec<Facet>,
    /// By facet: the height of its farthest point, 0 if it has none, or -1 if the facet is gone.
    heights: Vec<f64>,
    unused: Vec<u32>,
}

/// Refuses a cloud that is no more than `min_thickness` across.
pub(super) fn triangulate(
    points: &[Vec3],
    min_thickness: f64,
) -> Result<Vec<Triangle>, ConvexHullError> {
    let mut points: Vec<DVec3> = points.iter().map(|point| point.as_dvec3()).collect();
    let (simplex, axes) = find_simplex(&points, min_thickness)?;

    // Stretched to fill the grid, a needle or a slab is as easy as a ball.
    let spans = axes.map(|axis| span(points.iter().map(|point| point.dot(axis))));
    let [x, y, z] = [0, 1, 2].map(|i| axes[i] * (GRID / (spans[i].1 - spans[i].0)));
    let (to_grid, origin) = (DMat3::from_cols(x, y, z).transpose(), points[simplex[0] as usize]);
    for point in &mut points {
        *point = (to_grid * (*point - origin)).as_ivec3().as_dvec3();
    }

    let mut builder = Builder::new(points, simplex);
    builder.grow();
    Ok(builder.finish(to_grid.transpose()))
}

/// Four points far apart, and a right-handed frame whose third axis points from three to the fourth.
fn find_simplex(
    points: &[DVec3],
    min_thickness: f64,
) -> Result<([u32; 4], [DVec3; 3]), ConvexHullError> {
    fn farthest(points: &[DVec3], distance: impl Fn(DVec3) -> f64) -> (usize, f64) {
        let distances = points.iter().map(|&point| distance(point)).enumerate();
        distances.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }
    let (a, _) = farthest(points, |point| point.distance_squared(points[0]));
    let (b, _) = farthest(points, |point| point.distance_squared(points[a]));
    let along = (points[b] - points[a]).normalize_or_zero();
    let (c, width_squared) =
        farthest(points, |point| along.cross(point - points[a]).length_squared());
    if width_squared.sqrt() <= min_thickness {
        return Err(ConvexHullError::Degenerate);
    }
    let normal = along.cross(points[c] - points[a]).normalize();
    let (d, thickness) = farthest(points, |point| normal.dot(point - points[a]).abs());
    if thickness <= min_thickness {
        return Err(ConvexHullError::Coplanar);
    }
    let (simplex, along, normal) = match normal.dot(points[d] - points[a]) > 0.0 {
        true => ([a, b, c, d], along, normal),
        false => ([b, a, c, d], -along, -normal),
    };
    Ok((simplex.map(|index| index as u32), [along, normal.cross(along), normal]))
}

impl Builder {
    fn new(points: Vec<DVec3>, [a, b, c, d]: [u32; 4]) -> Self {
        let count = points.len();
        let mut builder = Self {
            points,
            next_outside: vec![NONE; count],
            facets: Vec::with_capacity(128),
            heights: Vec::with_capacity(128),
            unused: Vec::new(),
        };
        let first = [
            builder.add_facet([a, c, b], [3, 2, 1]),
            builder.add_facet([a, b, d], [0, 2, 3]),
            builder.add_facet([b, c, d], [0, 3, 1]),
            builder.add_facet([c, a, d], [0, 1, 2]),
        ];
        let planes = first.map(|facet| builder.plane_of(facet));
        (0..count as u32).for_each(|point| builder.assign(point, &planes));
        builder
    }

    fn add_facet(&mut self, corners: [u32; 3], neighbours: [u32; 3]) -> u32 {
        let point = |at: usize| self.points[corners[at] as usize];
        let (a, b, c) = (point(0), point(1), point(2));
        let normal = (b - a).cross(c - a);
        let facet = Facet { corners, neighbours, normal, outside: NONE, farthest: NONE };
        if let Some(index) = self.unused.pop() {
            (self.facets[index as usize], self.heights[index as usize]) = (facet, 0.0);
            return index;
        }
        self.facets.push(facet);
        self.heights.push(0.0);
        self.facets.len() as u32 - 1
    }

    fn offset(&self, facet: &Facet, point: u32) -> DVec3 {
        self.points[point as usize] - self.points[facet.corners[0] as usize]
    }

    fn plane_of(&self, facet: u32) -> Plane {
        let Facet { normal, corners, .. } = self.facets[facet as usize];
        let unit_normal = normal * normal.length_recip();
        Plane { facet, unit_normal, distance: unit_normal.dot(self.points[corners[0] as usize]) }
    }

    /// Hands the point to one of `planes` that it is above, if any.
    #[inline]
    fn assign(&mut self, point: u32, planes: &[Plane]) {
        let place = self.points[point as usize];
        let height_above =
            |plane: &Plane| (plane.facet as usize, plane.unit_normal.dot(place) - plane.distance);
        let mut above = planes.iter().map(height_above).filter(|&(_, height)| height > MIN_HEIGHT);
        // Where corners may be left out, a point must be judged by how far it stands out at most.
        let chosen = match self.points.len() > MAX_CORNERS {
            true => above.reduce(|a, b| if b.1 > a.1 { b } else { a }),
            false => above.next(),
        };
        if let Some((index, height)) = chosen {
            let facet = &mut self.facets[index];
            self.next_outside[point as usize] = std::mem::replace(&mut facet.outside, point);
            if height > self.heights[index] {
                (self.heights[index], facet.farthest) = (height, point);
            }
        }
    }

    fn sees(&self, eye: u32, facet: &Facet) -> bool {
        let (normal, offset) = (facet.normal.to_array(), self.offset(facet, eye).to_array());
        let products = (0..3).map(|i| i128::from(normal[i] as i64) * i128::from(offset[i] as i64));
        products.sum::<i128>() > 0
    }

    /// The first with the farthest point above it, if any has one.
    fn highest_facet(&self) -> Option<usize> {
        let higher = |a: f64, b: &f64| if *b > a { *b } else { a };
        // Four at a time, so that the compiler uses vectors.
        let (fours, rest) = self.heights.as_chunks::<4>();
        let most =
            fours.iter().fold([0.0; 4], |most, four| from_fn(|at| higher(most[at], &four[at])));
        let most = most.iter().chain(rest).fold(0.0, higher);
        self.heights.iter().position(|&height| height == most).filter(|_| most > 0.0)
    }

    /// Adds the farthest point first, so that a hull cut off at the corner limit is a good one.
    fn grow(&mut self) {
        let [mut seen, mut added, mut orphans] = [(); 3].map(|()| Vec::with_capacity(32));
        let (mut horizon, mut planes) = (Vec::with_capacity(32), Vec::with_capacity(32));
        while self.facets.len() - self.unused.len() < MAX_FACES {
            let Some(start) = self.highest_facet() else { return };
            let eye = self.facets[start].farthest;
            self.remove_seen(eye, start as u32, &mut seen, &mut horizon);
            orphans.clear();
            orphans.extend(seen.iter().map(|&facet| self.facets[facet as usize].outside));
            self.unused.extend(&seen);
            self.close_horizon(eye, &horizon, &mut added);
            planes.clear();
            planes.extend(added.iter().map(|&facet| self.plane_of(facet)));
            for mut point in orphans.iter().copied() {
                while point != NONE {
                    let next = self.next_outside[point as usize];
                    self.assign(point, &planes);
                    point = next;
                }
            }
        }
    }

    /// Lists the facets that `eye` is above, and their outer edges as (from, to, facet beyond).
    fn remove_seen(
        &mut self,
        eye: u32,
        start: u32,
        seen: &mut Vec<u32>,
        horizon: &mut Vec<[u32; 3]>,
    ) {
        seen.clear();
        horizon.clear();
        seen.push(start);
        self.heights[start as usize] = -1.0;
        let mut done = 0;
        while let Some(&index) = seen.get(done) {
            done += 1;
            let Facet { corners, neighbours, .. } = self.facets[index as usize];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.heights[neighbour as usize] < 0.0 {
                    continue;
                }
                if self.sees(eye, &self.facets[neighbour as usize]) {
                    self.heights[neighbour as usize] = -1.0;
                    seen.push(neighbour);
                } else {
                    horizon.push([corners[edge], corners[(edge + 1) % 3], neighbour]);
                }
            }
        }
    }

    fn close_horizon(&mut self, eye: u32, horizon: &[[u32; 3]], added: &mut Vec<u32>) {
        added.clear();
        for &[from, to, beyond] in horizon {
            let index = self.add_facet([from, to, eye], [beyond, NONE, NONE]);
            added.push(index);
            let beyond = &mut self.facets[beyond as usize];
            for edge in (0..3).filter(|&edge| beyond.corners[edge] == to) {
                beyond.neighbours[edge] = index;
            }
        }
        for (&index, [_, to, _]) in added.iter().zip(horizon) {
            if let Some(next) = horizon.iter().position(|[from, ..]| from == to) {
                self.facets[index as usize].neighbours[1] = added[next];
                self.facets[added[next] as usize].neighbours[2] = index;
            }
        }
    }

    fn finish(self, normal_from_grid: DMat3) -> Vec<Triangle> {
        let live = || (0..self.facets.len()).filter(|&index| self.heights[index] >= 0.0);
        let mut renumbered = vec![NONE; self.facets.len()];
        live().zip(0..).for_each(|(index, number)| renumbered[index] = number);
        let triangle = |facet: &Facet| Triangle {
            corners: facet.corners,
            neighbours: facet.neighbours.map(|index| renumbered[index as usize]),
            normal: (normal_from_grid * facet.normal).normalize(),
        };
        let mut triangles = Vec::with_capacity(self.facets.len());
        triangles.extend(live().map(|index| triangle(&self.facets[index])));
        triangles
    }
}
