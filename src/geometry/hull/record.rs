//! Derives Jolt's `ConvexHullShape` record from a checked hull.

use super::{Hull, MAX_CORNERS};
use crate::check::Checked;
use crate::geometry::begin_record;
use crate::geometry::solid::{DEFAULT_DENSITY, Solid};
use crate::stored::Put;
use glam::{DMat4, DVec3, Vec3, Vec4};
use std::array::from_fn;

const SUBTYPE: u8 = 6;
/// The largest convex radius, and how far it may pull a corner in, in metres.
const MAX_ROUNDING: f64 = 0.05;
/// How far the rounded hull may stand out of the true one, in metres.
const MAX_BULGE: f32 = 0.001;
/// Planes that are more alike than these have no intersection to rely on.
const MIN_TRIPLE_PRODUCT: f64 = 0.05;
const COS_ONE_DEGREE: f64 = 0.999_847_695;

/// The one to three faces whose planes Jolt moves inwards and intersects, to shrink a corner.
#[derive(Clone, Copy)]
struct Planes {
    count: u32,
    faces: [u32; 3],
    /// How the corner moves when the planes move out by 1.
    shift: DVec3,
}

impl Checked<Hull> {
    /// With the hull's [`solid`](Hull::solid), which that needs too.
    pub fn jolt_record(&self) -> (Vec<u8>, Solid) {
        let solid = self.solid();
        let center = solid.center.as_vec3().as_dvec3();
        let local = |point: DVec3| (point - center).as_vec3();
        let spans = self.spans();
        let depths = || {
            self.faces
                .iter()
                .zip(&spans)
                .map(|(face, span)| span.1 - face.normal.as_dvec3().dot(center))
        };
        let planes = self.planes_by_corner();
        let convex_radius = (spans.iter().map(|(back, front)| 0.5 * (front - back)))
            .chain(
                planes.iter().map(|planes| MAX_ROUNDING / (planes.shift.length() - 1.0).max(0.0)),
            )
            .chain([self.radius_without_bulge(center, &planes, depths())])
            .fold(f64::from(self.convex_radius).min(MAX_ROUNDING), f64::min);

        let mut record = begin_record(SUBTYPE, Default::default());
        record.reserve(128 + 32 * self.corners.len() + 20 * self.faces.len() + self.indices.len());
        let inertia = DMat4::from_mat3(solid.inertia() / f64::from(DEFAULT_DENSITY));
        record.put(DEFAULT_DENSITY).put(center.as_vec3()).put(inertia.as_mat4().to_cols_array());
        let bounds = self.bounds();
        record.put(local(bounds.min)).put(local(bounds.max)).put(self.corners.len() as u32);
        for (corner, planes) in self.corners.iter().zip(planes) {
            let corner = local(corner.as_dvec3());
            record.put(corner).put(corner.z).put(planes.count).put(planes.faces);
        }
        let mut end = 0;
        record.put_list(self.faces.iter().map(|face| {
            end += face.corner_count;
            [end - face.corner_count, face.corner_count]
        }));
        let plane =
            |(face, depth): (&super::Face, f64)| face.normal.extend(-depth as f32).to_array();
        record.put_list(self.faces.iter().zip(depths()).map(plane)).put_bytes(&self.indices);
        let inner_radius = depths().fold(f64::INFINITY, f64::min).max(0.0);
        record.put([convex_radius, solid.volume, inner_radius].map(|value| value as f32));
        (record, solid)
    }

    /// The largest radius with which no rounded corner stands out. A corner whose planes are nearly
    /// alike moves far to the side, and so through others.
    fn radius_without_bulge(
        &self,
        center: DVec3,
        planes: &[Planes],
        depths: impl Iterator<Item = f64>,
    ) -> f64 {
        let by_fours = |of: &dyn Fn(usize) -> DVec3, first: usize| {
            let four: [Vec3; 4] =
                from_fn(|lane| of((first + lane).min(planes.len() - 1)).as_vec3());
            from_fn::<_, 3, _>(|axis| Vec4::from(four.map(|own| own[axis])))
        };
        let (place, shift) =
            (|at: usize| self.corners[at].as_dvec3() - center, |at: usize| planes[at].shift);
        let corners: Vec<_> = (0..planes.len())
            .step_by(4)
            .map(|at| [by_fours(&place, at), by_fours(&shift, at)])
            .collect();
        let mut most = Vec4::ZERO;
        for (face, depth) in self.faces.iter().zip(depths) {
            let height =
                |[x, y, z]: [Vec4; 3]| x * face.normal.x + y * face.normal.y + z * face.normal.z;
            for &[place, shift] in &corners {
                let room = (depth as f32 - height(place)).max(Vec4::ZERO) + MAX_BULGE;
                most = most.max((1.0 - height(shift)) / room);
            }
        }
        1.0 / f64::from(most.max_element()).max(1.0)
    }

    fn planes_by_corner(&self) -> Vec<Planes> {
        // The faces at each corner, dealt out by counting.
        let mut places = [0u32; MAX_CORNERS];
        self.indices.iter().for_each(|&corner| places[usize::from(corner)] += 1);
        let places = &mut places[..self.corners.len()];
        places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
        let mut meetings = vec![(0u8, 0u32); self.indices.len()];
        for ((_, polygon), face) in self.polygons().zip(0..) {
            for &corner in polygon {
                let place = &mut places[usize::from(corner)];
                meetings[*place as usize] = (corner, face);
                *place += 1;
            }
        }
        let normal = |face: u32| self.faces[face as usize].normal.as_dvec3();
        let choose = |meeting: &[(u8, u32)]| {
            let best = |score: &dyn Fn(DVec3) -> f64| {
                let scored = meeting.iter().map(|&(_, face)| (face, score(normal(face))));
                scored.fold((0, f64::NEG_INFINITY), |a, b| if b.1 > a.1 { b } else { a })
            };
            let (second, _) = best(&|other| -other.dot(normal(meeting[0].1)));
            let (first, unlike) = best(&|other| -other.dot(normal(second)));
            let (a, b) = (normal(first), normal(second));
            let (third, volume) = best(&|other| a.cross(b).dot(other).abs());
            let (count, faces, shift) = if volume > MIN_TRIPLE_PRODUCT {
                let c = normal(third);
                let shift = (a.cross(b) + b.cross(c) + c.cross(a)) / a.cross(b).dot(c);
                (3, [first, second, third], shift)
            } else if -unlike < COS_ONE_DEGREE {
                (2, [first, second, u32::MAX], 2.0 * (a + b) / (a + b).length_squared())
            } else {
                (1, [first, u32::MAX, u32::MAX], a)
            };
            Planes { count, faces, shift }
        };
        meetings.chunk_by(|a, b| a.0 == b.0).map(choose).collect()
    }
}
