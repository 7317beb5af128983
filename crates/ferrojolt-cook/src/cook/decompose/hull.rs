//! Convex hulls and planes, in voxels.

use crate::Bounds;
use crate::cook::convex::thick_hull;
use crate::error::Result;
use crate::weld::Welder;
use ferrojolt::glam::DVec3;

/// A point that is this near to a plane lies on it. Files round their coordinates.
pub(super) const ON_PLANE: f64 = 0.02;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn height(&self, point: DVec3) -> f64 {
        let height = self.normal.dot(point) - self.offset;
        if height.abs() <= ON_PLANE { 0.0 } else { height }
    }

    /// Gives `emit` the parts of a triangle that crosses it, and whether each lies above.
    pub fn clip(&self, corners: [DVec3; 3], mut emit: impl FnMut([DVec3; 3], bool)) {
        let heights = corners.map(|corner| self.height(corner));
        for sign in [-1.0, 1.0] {
            let (mut polygon, mut count) = ([DVec3::ZERO; 4], 0);
            let mut push = |point| {
                polygon[count] = point;
                count += 1;
            };
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                if heights[from] * sign >= 0.0 {
                    push(corners[from]);
                }
                if heights[from] * heights[to] < 0.0 {
                    // Always from below, so that the neighbour across the edge finds the same point.
                    let (a, b) = if heights[from] < 0.0 { (from, to) } else { (to, from) };
                    push(corners[a].lerp(corners[b], heights[a] / (heights[a] - heights[b])));
                }
            }
            (2..count).for_each(|at| emit([polygon[0], polygon[at - 1], polygon[at]], sign > 0.0));
        }
    }
}

#[derive(Clone)]
pub(super) struct Hull {
    pub corners: Vec<DVec3>,
    pub triangles: Vec<[DVec3; 3]>,
    pub bounds: [DVec3; 2],
    pub volume: f64,
}

impl Hull {
    pub fn around(points: &[DVec3]) -> Result<Self> {
        let piece = thick_hull(points)?;
        let place = |corners: [_; 3]| corners.map(|at| DVec3::from(at) + piece.position);
        let triangles: Vec<[DVec3; 3]> = piece.shape.triangles().map(place).collect();
        let corners = Welder::distinct(triangles.as_flattened().iter().copied());
        let bounds = Bounds::of(corners.iter().copied()).corners();
        Ok(Self { corners, triangles, bounds, volume: piece.shape.volume().into() })
    }

    /// Each touches the hull, however rounding has tilted its triangle.
    pub fn planes(&self) -> Vec<Plane> {
        let normals = self.triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).try_normalize());
        let touching = |normal| Plane { normal, offset: self.span(normal)[1] };
        normals
            .flatten()
            .chain(DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]))
            .map(touching)
            .collect()
    }

    pub fn span(&self, direction: DVec3) -> [f64; 2] {
        let heights = self.corners.iter().map(|corner| corner.dot(direction));
        heights.fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)])
    }

    /// Two corners that are about as far apart as any.
    pub fn ends(&self) -> [DVec3; 2] {
        let farthest = |from: DVec3| {
            let farther = |a: DVec3, b: &DVec3| {
                if from.distance_squared(*b) > from.distance_squared(a) { *b } else { a }
            };
            self.corners.iter().fold(from, farther)
        };
        let first = farthest(self.corners[0]);
        [first, farthest(first)]
    }
}
