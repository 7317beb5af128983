//! Cuts parts along planes until each is convex enough.

use super::hull::{ON_PLANE, Plane};
use super::part::{Judge, Part, Patch};
use crate::error::Result;
use ferrojolt::glam::DVec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Planes are tried on this many of a part's largest patches, and as many of the rest.
const SAMPLE: usize = 400;
/// The planes of a part's own faces that are tried.
const FACE_PLANES: usize = 12;
/// The islands that a side of a cut may fall into while planes are tried.
const TRIED_ISLANDS: usize = 12;

/// What to prefer among cuts that free about the same room, as the first cuts of a hollow all do.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// For cuts along large faces, which take a box apart wall by wall.
    along_faces: f64,
    /// For even halves, which suit what is round.
    even: f64,
}

pub(super) const STYLES: [Style; 2] =
    [Style { along_faces: 2.0, even: 0.0 }, Style { along_faces: 0.2, even: 0.3 }];

/// What lies below a plane, above it, in it as a sheet, and in it as the face of a solid.
fn divide(patches: &[Patch], plane: Plane) -> [Vec<Patch>; 4] {
    let mut sides: [Vec<Patch>; 4] = Default::default();
    for &patch in patches {
        let heights = DVec3::from(patch.face.corners.map(|corner| plane.height(corner)));
        match (heights.min_element() < 0.0, heights.max_element() > 0.0) {
            (false, false) if patch.area() == 0.0 => sides[0].push(patch),
            (false, false) => sides[3 - usize::from(patch.is_sheet)].push(patch),
            (true, true) => plane.clip(patch.face.corners, |corners, is_above| {
                sides[usize::from(is_above)].push(patch.with(corners));
            }),
            (_, is_above) => sides[usize::from(is_above)].push(patch),
        }
    }
    sides
}

pub(super) struct Cutter<'a> {
    pub judge: Judge<'a>,
    pub style: Style,
    pub max_parts: usize,
}

impl Cutter<'_> {
    /// Cuts the worst part first. A face in a cutting plane would spoil the hull of one side, and that
    /// of the other mostly holds it anyway. So those of each cut go `aside`, if that is given.
    pub fn cut(
        &self,
        mut parts: Vec<Part>,
        mut aside: Option<&mut Vec<Vec<Patch>>>,
    ) -> Result<Vec<Part>> {
        let mut done = Vec::new();
        while let room @ 1.. = self.max_parts.saturating_sub(parts.len() + done.len())
            && let Some(worst) =
                (0..parts.len()).max_by(|&a, &b| parts[a].concavity.total_cmp(&parts[b].concavity))
            && !self.judge.accepts(&parts[worst])
        {
            let part = parts.swap_remove(worst);
            let Some(plane) = self.best_plane(&part)? else {
                done.push(part);
                continue;
            };
            let [below, above, mut sheets, faces] = divide(&part.patches, plane);
            match &mut aside {
                Some(aside) => aside.push(faces),
                None => sheets.extend(faces),
            }
            for side in [below, above, sheets] {
                parts.extend(self.judge.parts(side, room / 2)?);
            }
        }
        done.extend(parts);
        Ok(done)
    }

    fn best_plane(&self, part: &Part) -> Result<Option<Plane>> {
        let sample = sample(&part.patches);
        let area = sample.iter().map(Patch::area).sum::<f64>().max(1e-9);
        let max_islands = if sample.len() == part.patches.len() { TRIED_ISLANDS } else { 1 };
        let score = |&plane: &Plane| -> Result<(f64, Plane)> {
            let [below, above, sheets, faces] = divide(&sample, plane);
            let along = sheets.iter().chain(&faces).map(Patch::area).sum::<f64>() / area;
            let sides = [below, above, sheets];
            if sides.iter().filter(|side| !side.is_empty()).count() < 2 {
                return Ok((f64::INFINITY, plane));
            }
            let (mut sum, mut worst) = (0.0, 0f64);
            for side in sides {
                for piece in self.judge.parts(side, max_islands)? {
                    // A piece that is not done will be at least two.
                    let hulls = if self.judge.accepts(&piece) { 1.0 } else { 2.0 };
                    sum += piece.concavity + hulls * self.judge.max_concavity;
                    worst = worst.max(piece.concavity);
                }
            }
            let Style { along_faces, even } = self.style;
            Ok(((sum + even * worst) / part.concavity - along_faces * along, plane))
        };
        let best = |planes: &[Plane], known: Option<(f64, Plane)>| -> Result<_> {
            let scores = planes.par_iter().map(score).collect::<Result<Vec<_>>>()?;
            let valid = scores.into_iter().filter(|(score, _)| score.is_finite());
            Ok(known.into_iter().chain(valid).min_by(|a, b| a.0.total_cmp(&b.0)))
        };
        let mut found = best(&candidates(part, &sample), None)?;
        for share in [1.0 / 8.0, 1.0 / 16.0, 1.0 / 32.0] {
            let Some((_, plane)) = found else { break };
            let [low, high] = part.hull.span(plane.normal);
            let step = (high - low) * share;
            let moved = [-step, step].map(|by| Plane { offset: plane.offset + by, ..plane });
            found = best(&moved.map(|plane| snap(plane, &sample, step / 2.0)), found)?;
        }
        Ok(found.map(|(_, plane)| plane))
    }
}

/// The largest come first.
fn sample(patches: &[Patch]) -> Vec<Patch> {
    let mut by_area: Vec<(f64, usize)> = patches.iter().map(Patch::area).zip(0..).collect();
    let larger = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if patches.len() > 2 * SAMPLE {
        by_area.select_nth_unstable_by(SAMPLE, larger);
        by_area.truncate(SAMPLE);
        // Steps of the golden ratio fall in line with no pattern of the mesh.
        let spread =
            (0..SAMPLE).map(|at| (at as f64 * 0.618_033_988_75).fract() * patches.len() as f64);
        by_area.extend(spread.map(|at| (patches[at as usize].area(), at as usize)));
    }
    by_area.sort_unstable_by(larger);
    by_area.dedup();
    by_area.into_iter().map(|(_, at)| patches[at]).collect()
}

fn corners(patches: &[Patch]) -> impl Iterator<Item = DVec3> {
    patches.iter().flat_map(|patch| patch.face.corners)
}

/// Moves a plane onto the nearest vertex within `reach`, where the shape changes.
fn snap(plane: Plane, patches: &[Patch], reach: f64) -> Plane {
    let heights = corners(patches).map(|corner| corner.dot(plane.normal) - plane.offset);
    let nearest = heights.filter(|by| by.abs() < reach).min_by(|a, b| a.abs().total_cmp(&b.abs()));
    Plane { offset: plane.offset + nearest.unwrap_or(0.0), ..plane }
}

fn candidates(part: &Part, sample: &[Patch]) -> Vec<Plane> {
    let mut planes = face_planes(part, sample);

    // The world's axes, those of the largest face, and the longest way through the part.
    let ([a, b, c], [from, to]) = (sample[0].face.corners, part.hull.ends());
    let normal = sample[0].face.cross();
    let mut edges = [b - a, c - b, a - c];
    edges.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let mut directions = DVec3::AXES.to_vec();
    for direction in [normal, edges[1], normal.cross(edges[1]), to - from] {
        let is_new = |new: &DVec3| directions.iter().all(|old| old.dot(*new).abs() < 0.999);
        directions.extend(direction.try_normalize().filter(is_new));
    }

    let walls = part.hull.planes();
    let depth = |point| walls.iter().map(|wall| -wall.height(point)).fold(f64::MAX, f64::min);
    let depths = corners(sample).map(|point| (depth(point), point));
    let (_, deepest) = depths.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, a));
    for normal in directions {
        let [low, high] = part.hull.span(normal);
        for share in [0.5, 0.25, 0.75] {
            let plane = Plane { normal, offset: low + (high - low) * share };
            planes.push(snap(plane, sample, (high - low) / 16.0));
        }
        planes.push(Plane::through(deepest, normal));
    }
    planes
}

/// The planes with the most area in them, of those that could divide the part.
fn face_planes(part: &Part, sample: &[Patch]) -> Vec<Plane> {
    let mut areas = BTreeMap::new();
    for patch in sample {
        let Some(normal) = patch.face.cross().try_normalize() else { continue };
        // Either winding gives the same plane. No usual normal is square to this direction.
        let normal = normal * normal.dot(DVec3::new(0.31, 0.83, 0.47)).signum();
        let plane = Plane::through(patch.face.corners[0], normal);
        let key = (normal * 256.0).extend(plane.offset * 8.0).round().as_i64vec4().to_array();
        let (area, _, has_sheet) = areas.entry(key).or_insert((0.0, plane, false));
        *area += patch.area();
        *has_sheet |= patch.is_sheet;
    }
    let mut planes: Vec<(f64, Plane, bool)> = areas.into_values().collect();
    planes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let divides = |&(_, plane, has_sheet): &(f64, Plane, bool)| {
        let [low, high] = part.hull.span(plane.normal);
        has_sheet || (low + ON_PLANE < plane.offset && plane.offset < high - ON_PLANE)
    };
    planes.into_iter().filter(divides).map(|(_, plane, _)| plane).take(FACE_PLANES).collect()
}
