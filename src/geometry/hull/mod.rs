//! Convex hulls. We store corners, faces and normals, and derive the rest of Jolt's record.

mod faces;
mod quickhull;
mod record;

use super::bounds::Bounds;
use super::solid::{Solid, outer};
use crate::check::{self, Check, Number, Rule, Verdict};
use crate::error::ConvexHullError;
use crate::limits::rules;
use glam::{DMat3, DVec3, Vec3};
use std::array::from_fn;

/// Jolt's support function has room for this many.
const MAX_CORNERS: usize = 256;
/// By Euler's formula.
const MAX_FACES: usize = 2 * MAX_CORNERS - 4;

#[derive(Clone, Debug)]
pub(crate) struct Hull {
    pub corners: Vec<Vec3>,
    pub faces: Vec<Face>,
    /// The corners of each face in turn, counter-clockwise from outside.
    pub indices: Vec<u8>,
    /// As asked for. The record holds what fits.
    pub convex_radius: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub normal: Vec3,
    pub corner_count: u16,
}

impl Hull {
    /// `points` must be finite.
    pub fn around(points: &[Vec3], convex_radius: f32) -> Result<Self, ConvexHullError> {
        if points.len() < 4 {
            return Err(ConvexHullError::TooFewPoints);
        }
        let tolerance = coplanar_distance(points);
        let triangles = quickhull::triangulate(points, (32.0 * tolerance).max(1e-5))?;
        Ok(faces::merge(points, &triangles, tolerance, convex_radius))
    }

    /// Each face with its corners' indices.
    pub fn polygons(&self) -> impl Iterator<Item = (Face, &[u8])> {
        let mut rest = self.indices.as_slice();
        self.faces
            .iter()
            .map_while(move |&face| Some((face, rest.split_off(..usize::from(face.corner_count))?)))
    }

    fn corner(&self, index: u8) -> DVec3 {
        self.corners[usize::from(index)].as_dvec3()
    }

    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.polygons().flat_map(move |(_, polygon)| {
            let first = self.corner(polygon[0]);
            polygon[1..]
                .windows(2)
                .map(move |edge| [first, self.corner(edge[0]), self.corner(edge[1])])
        })
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners.iter().map(|corner| corner.as_dvec3()))
    }

    /// Sums the tetrahedra between each triangle and the middle.
    pub fn solid(&self) -> Solid {
        let middle = self.bounds().center();
        let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        self.triangles().for_each(|[a, b, c]| {
            let (a, b, c) = (a - middle, b - middle, c - middle);
            let (part, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += part;
            first += sum * (part / 4.0);
            second += (outer(a) + outer(b) + outer(c) + outer(sum)) * (part / 20.0);
        });
        let solid = Solid::from_integrals(volume, first, second);
        Solid { center: solid.center + middle, ..solid }
    }

    /// For each face, the least and the greatest `normal · corner`.
    fn spans(&self) -> Vec<(f64, f64)> {
        const LANES: usize = 4;
        let corners: Vec<_> = self.corners.iter().map(|corner| corner.as_dvec3()).collect();
        let mut spans = Vec::with_capacity(self.faces.len() + LANES);
        // Side by side, so that the compiler uses vectors.
        for faces in self.faces.chunks(LANES) {
            let normal = |lane: usize| faces[lane.min(faces.len() - 1)].normal.as_dvec3();
            let [x, y, z]: [[f64; LANES]; 3] = from_fn(|axis| from_fn(|lane| normal(lane)[axis]));
            let (mut least, mut most) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
            for corner in &corners {
                for lane in 0..LANES {
                    let height = corner.x * x[lane] + corner.y * y[lane] + corner.z * z[lane];
                    least[lane] = if height < least[lane] { height } else { least[lane] };
                    most[lane] = if height > most[lane] { height } else { most[lane] };
                }
            }
            spans.extend(least.into_iter().zip(most).take(faces.len()));
        }
        spans
    }

    /// Every edge must be walked once in each direction, and every corner must be on one.
    fn check_closed(&self) -> Verdict {
        let mut edges = [[0u64; MAX_CORNERS / 64]; MAX_CORNERS];
        let mut all = self.polygons().flat_map(|(_, polygon)| ring(polygon));
        let once = all.all(|(from, to)| {
            let (word, bit) = (&mut edges[usize::from(from)][usize::from(to / 64)], 1 << (to % 64));
            from != to && std::mem::replace(word, *word | bit) & bit == 0
        });
        let mut all = self.polygons().flat_map(|(_, polygon)| ring(polygon));
        let paired = all.all(|(from, to)| {
            edges[usize::from(to)][usize::from(from / 64)] & 1 << (from % 64) != 0
        });
        let used =
            edges[..self.corners.len()].iter().all(|from| from.iter().any(|&word| word != 0));
        let sphere = self.corners.len() + self.faces.len() == self.indices.len() / 2 + 2;
        let rule = "one closed surface through all corners";
        check::require(
            once && paired && used && sphere,
            "the set of faces",
            "open or tangled",
            rule,
        )
    }
}

impl Check for Hull {
    fn check(mut self) -> Verdict<Self> {
        rules::CONVEX_RADIUS.check("convex_radius", self.convex_radius)?;
        Rule::from(4, MAX_CORNERS, "").check("the number of corners", self.corners.len())?;
        Rule::from(4, MAX_FACES, "").check("the number of faces", self.faces.len())?;
        for (number, &corner) in self.corners.iter().enumerate() {
            rules::COORDINATE.check_each(format_args!("corners[{number}]"), corner)?;
        }
        let mut index_count = 0;
        for (number, face) in self.faces.iter_mut().enumerate() {
            face.normal = check::unit_vector(format_args!("faces[{number}].normal"), face.normal)?;
            let field = format_args!("faces[{number}].corner_count");
            index_count += Rule::from(3, MAX_CORNERS, "").check(field, face.corner_count.into())?;
        }
        check::length("indices", self.indices.len(), index_count, "the faces' corners in all")?;
        for &index in &self.indices {
            check::index("a corner index", index.into(), self.corners.len(), "corners")?;
        }
        self.check_closed()?;

        let solid = self.solid();
        check::require(solid.volume > 0.0, "the volume", solid.volume.show(), "above 0")?;
        let off_plane = Rule::from(0.0, 8.0 * coplanar_distance(&self.corners), "m");
        for (number, ((face, polygon), (_, front))) in self.polygons().zip(self.spans()).enumerate()
        {
            let normal = face.normal.as_dvec3();
            let (lowest, _) = span(polygon.iter().map(|&index| self.corner(index).dot(normal)));
            off_plane
                .check(format_args!("the depth of faces[{number}] in the hull"), front - lowest)?;
            let depth = front - solid.center.dot(normal);
            let field = format_args!("the depth of the centre of mass behind faces[{number}]");
            if depth <= 1e-7 {
                return Err(crate::InvalidValue::new(field, depth.show(), "above 1e-7 m"));
            }
        }
        super::check_bounds(self.bounds(), solid.center)?;
        Ok(self)
    }
}

/// How far rounding can put a point off a plane through three others.
fn coplanar_distance(points: &[Vec3]) -> f64 {
    let reach = points.iter().fold(Vec3::ZERO, |reach, point| reach.max(point.abs()));
    3.0 * f64::from(f32::EPSILON) * reach.as_dvec3().element_sum()
}

fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), value| {
        (if value < least { value } else { least }, if value > most { value } else { most })
    })
}

/// Each item with the next, and the last with the first.
fn ring<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    (0..items.len()).map(|at| (items[at], items[if at + 1 < items.len() { at + 1 } else { 0 }]))
}
