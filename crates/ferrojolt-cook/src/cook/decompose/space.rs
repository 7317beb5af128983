//! Which voxels around a model are free, and how much of that room a hull takes.
//!
//! What is free is found from outside, so winding, overlaps and cracks in the model do not matter.

use super::border::Borders;
use super::hull::{Hull, ON_PLANE};
use crate::Bounds;
use crate::cook::distance::nearest_on_triangle;
use ferrojolt::glam::{DVec2, DVec3, USizeVec3, Vec3};
use std::collections::VecDeque;

/// Voxels between the model and the border of the grid. Their centres are whole numbers.
pub(super) const MARGIN: f64 = 2.0;
/// A surface that passes between two neighbours is this near to one of them.
const WALL: f32 = 0.501;
/// Room that is no farther than this from the surface may be filled: grooves, dents and corners.
const SHALLOW: f32 = 1.0;

/// What a free voxel counts. It rises steeply where a dent becomes a hollow.
fn weight(distance: f32) -> f32 {
    let depth = (distance - SHALLOW).max(0.0);
    depth + 4.0 * (depth - 0.5).clamp(0.0, 1.0)
}

#[derive(Clone, Copy, PartialEq)]
enum Voxel {
    Free,
    Wall,
    Inner,
}

pub(super) struct Space {
    size: USizeVec3,
    voxels: Vec<Voxel>,
    /// For each axis, the sum of the free voxels' weights up to each voxel of its column.
    sums: [Vec<f32>; 3],
    /// The voxels of an open base that have solid above them.
    pub sealed: usize,
}

impl Space {
    pub fn around(
        triangles: impl Iterator<Item = [DVec3; 3]>,
        borders: &Borders,
        extent: DVec3,
    ) -> Self {
        let size = (extent + 2.0 * MARGIN + 1.0).ceil().as_usizevec3();
        let mut space = Self { size, voxels: Vec::new(), sums: Default::default(), sealed: 0 };
        let distances = space.distances(triangles);
        let kind = |&distance: &f32| if distance <= WALL { Voxel::Wall } else { Voxel::Inner };
        space.voxels = distances.iter().map(kind).collect();
        let plugs = space.plug(&borders.plugs);
        space.flood_around(borders.base);
        space.unplug(plugs);
        let depth = |(&voxel, distance): (&Voxel, &f32)| match voxel {
            Voxel::Free => weight(*distance),
            _ => 0.0,
        };
        space.sums = [0, 1, 2].map(|axis| {
            let mut sums: Vec<f32> = space.voxels.iter().zip(&distances).map(depth).collect();
            for (before, at) in space.steps(axis) {
                sums[at] += sums[before];
            }
            sums
        });
        space
    }

    fn strides(&self) -> USizeVec3 {
        USizeVec3::new(1, self.size.x, self.size.x * self.size.y)
    }

    fn index(&self, point: DVec3) -> usize {
        (point + 0.5).as_usizevec3().min(self.size - 1).dot(self.strides())
    }

    fn center(&self, index: usize) -> DVec3 {
        (USizeVec3::splat(index) / self.strides() % self.size).as_dvec3()
    }

    /// All pairs of neighbours along `axis`, ascending.
    fn steps(&self, axis: usize) -> impl DoubleEndedIterator<Item = (usize, usize)> + use<> {
        let stride = self.strides()[axis];
        let block = stride * self.size[axis];
        (0..self.size.element_product() / block).flat_map(move |at| {
            (at * block + stride..(at + 1) * block).map(move |at| (at - stride, at))
        })
    }

    /// Gives `visit` the voxels that a triangle may pass through, each with the shortest way to it.
    fn near(&self, corners @ [a, b, c]: [DVec3; 3], mut visit: impl FnMut(usize, Vec3)) {
        const NEAR: f64 = 0.9;
        let [min, max] = Bounds::of(corners).corners();
        let [first, last] = [min + (1.0 - NEAR), max + NEAR].map(|at| at.as_usizevec3());
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for z in first.z..=last.z {
            for y in first.y..=last.y {
                for x in first.x..=last.x {
                    let voxel = USizeVec3::new(x, y, z);
                    let center = voxel.as_dvec3();
                    if normal.dot(center - a).abs() <= NEAR {
                        let way = nearest_on_triangle(corners, center) - center;
                        visit(voxel.dot(self.strides()), way.as_vec3());
                    }
                }
            }
        }
    }

    /// Exact near the surface. Farther out, each voxel takes over its neighbours' nearest points.
    fn distances(&self, triangles: impl Iterator<Item = [DVec3; 3]>) -> Vec<f32> {
        let mut ways = vec![Vec3::splat(1e6); self.size.element_product()];
        let offer = |best: &mut Vec3, way: Vec3| {
            if way.length_squared() < best.length_squared() {
                *best = way;
            }
        };
        triangles.for_each(|corners| self.near(corners, |at, way| offer(&mut ways[at], way)));
        for axis in [0, 1, 2, 0, 1] {
            for (before, at) in self.steps(axis) {
                let way = ways[before] - Vec3::AXES[axis];
                offer(&mut ways[at], way);
            }
            for (before, at) in self.steps(axis).rev() {
                let way = ways[at] + Vec3::AXES[axis];
                offer(&mut ways[before], way);
            }
        }
        ways.into_iter().map(Vec3::length).collect()
    }

    /// Returns the voxels that became walls.
    fn plug(&mut self, triangles: &[[DVec3; 3]]) -> Vec<usize> {
        let (mut voxels, mut plugs) = (std::mem::take(&mut self.voxels), Vec::new());
        for &corners in triangles {
            self.near(corners, |at, way| {
                if way.length() <= WALL && voxels[at] == Voxel::Inner {
                    voxels[at] = Voxel::Wall;
                    plugs.push(at);
                }
            });
        }
        self.voxels = voxels;
        plugs
    }

    /// Frees the plugs that keep nothing in, as in a sieve.
    fn unplug(&mut self, mut plugs: Vec<usize>) {
        let strides = self.strides().to_array();
        let touches = |at: usize, kind| {
            strides.iter().any(|by| self.voxels[at + by] == kind || self.voxels[at - by] == kind)
        };
        plugs.retain(|&at| touches(at, Voxel::Free) && !touches(at, Voxel::Inner));
        self.flood(plugs);
    }

    /// An open base is closed by a layer of voxels. Those with room above them close nothing.
    fn flood_around(&mut self, base: Option<f64>) {
        let (strides, mut layer) = (self.strides(), Vec::new());
        if let Some(base) = base {
            let y = (base + ON_PLANE) as usize;
            let row = |z| (1..self.size.x - 1).map(move |x| USizeVec3::new(x, y, z).dot(strides));
            layer.extend(
                (1..self.size.z - 1).flat_map(row).filter(|&at| self.voxels[at] == Voxel::Inner),
            );
        }
        layer.iter().for_each(|&at| self.voxels[at] = Voxel::Wall);
        self.flood(vec![0]);
        self.sealed = layer.len();
        layer.retain(|&at| self.voxels[at + strides.y] == Voxel::Free);
        self.sealed -= layer.len();
        self.flood(layer);
    }

    /// A step past the border lands on another border, which is free as well.
    fn flood(&mut self, from: Vec<usize>) {
        from.iter().for_each(|&at| self.voxels[at] = Voxel::Free);
        let (mut front, strides) = (VecDeque::from(from), self.strides().to_array());
        while let Some(at) = front.pop_front() {
            for next in strides.into_iter().flat_map(|by| [at + by, at.wrapping_sub(by)]) {
                if let Some(voxel @ Voxel::Inner) = self.voxels.get_mut(next) {
                    *voxel = Voxel::Free;
                    front.push_back(next);
                }
            }
        }
    }

    /// Whether there is room on both sides of a triangle.
    pub fn is_free_around(&self, [a, b, c]: [DVec3; 3]) -> bool {
        let (middle, normal) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize_or_zero());
        [1.5, -1.5].iter().all(|&by| self.voxels[self.index(middle + normal * by)] == Voxel::Free)
    }

    /// Gives `visit` an axis, and the first and last voxel of each column along it through `hull`.
    /// The axis is the one that shows most of the hull, so a flat one has columns too.
    fn columns(&self, hull: &Hull, mut visit: impl FnMut(usize, usize, usize)) {
        let areas = hull.triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).abs());
        let axis = areas.sum::<DVec3>().max_position();
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let flat = |point: DVec3| DVec2::new(point[u], point[v]);
        let range = |min: DVec2, max: DVec2| [min.ceil(), max + 1.0].map(|at| at.as_usizevec2());
        let [first, end] = range(flat(hull.bounds[0]), flat(hull.bounds[1]));
        let count = end - first;
        let mut spans = vec![[f64::MAX, f64::MIN]; count.element_product()];
        for corners in &hull.triangles {
            let [a, b, c] = corners.map(flat);
            let area = (b - a).perp_dot(c - a);
            if area.abs() < 1e-9 {
                continue;
            }
            let ([from, to], scale) = (range(a.min(b).min(c), a.max(b).max(c)), 1.0 / area);
            let [base, rise_b, rise_c] =
                [corners[0], corners[1] - corners[0], corners[2] - corners[0]]
                    .map(|point| point[axis]);
            for y in from.y..to.y {
                for x in from.x..to.x {
                    let way = DVec2::new(x as f64, y as f64) - a;
                    let (s, t) = (way.perp_dot(c - a) * scale, (b - a).perp_dot(way) * scale);
                    if s >= -1e-9 && t >= -1e-9 && s + t <= 1.0 + 1e-9 {
                        let height = base + s * rise_b + t * rise_c;
                        let [low, high] = &mut spans[(y - first.y) * count.x + x - first.x];
                        (*low, *high) = (low.min(height), high.max(height));
                    }
                }
            }
        }
        let strides = self.strides();
        for (row, y) in spans.chunks(count.x.max(1)).zip(first.y..) {
            for (span, x) in row.iter().zip(first.x..).filter(|([low, high], _)| low <= high) {
                let [low, high] = span.map(|at| (at + 0.5) as usize * strides[axis]);
                let base = x * strides[u] + y * strides[v];
                visit(axis, base + low, base + high);
            }
        }
    }

    /// The free voxels in `hull`, each counted by its weight.
    pub fn concavity(&self, hull: &Hull) -> f64 {
        let strides = self.strides();
        let column = |axis: usize, first: usize, last: usize| {
            f64::from(self.sums[axis][last] - self.sums[axis][first - strides[axis]])
        };
        let mut sum = 0.0;
        self.columns(hull, |axis, first, last| sum += column(axis, first, last));
        // A needle can pass between the columns.
        let [from, to] = hull.ends();
        let steps = from.distance(to).ceil();
        let along =
            (0..steps as u32).map(|step| self.index(from.lerp(to, f64::from(step) / steps)));
        sum.max(along.map(|at| column(0, at, at)).sum())
    }

    /// The volume of `hull`, were it at least a voxel thick.
    pub fn volume(&self, hull: &Hull) -> f64 {
        let mut columns = 0.0;
        self.columns(hull, |_, _, _| columns += 1.0);
        hull.volume.max(columns)
    }

    /// Some of the voxels inside the model that none of `hulls` holds, and how many there are.
    pub fn inner_outside<'a>(&self, hulls: impl Iterator<Item = &'a Hull>) -> (Vec<DVec3>, usize) {
        let mut left: Vec<bool> = self.voxels.iter().map(|&voxel| voxel == Voxel::Inner).collect();
        for hull in hulls {
            self.columns(hull, |axis, first, last| {
                (first..=last).step_by(self.strides()[axis]).for_each(|at| left[at] = false);
            });
        }
        // A lattice of so many shows the shape of a core at any resolution.
        const MOST: usize = 1 << 16;
        let count = left.iter().filter(|&&is_left| is_left).count();
        let step = (1usize..).find(|step| step.pow(3) * MOST >= count).unwrap_or(1);
        let centers = (0..left.len()).filter(|&at| left[at]).map(|at| self.center(at));
        (centers.filter(|center| center % step as f64 == DVec3::ZERO).collect(), count)
    }
}
