//! Some of a model's surface, and the hull around it.

use super::hull::Hull;
use super::space::Space;
use crate::cook::mesh::Face;
use crate::error::Result;
use crate::weld::Welder;
use ferrojolt::glam::DVec3;

/// A triangle, a part of one, or with three equal corners a point inside the model.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub face: Face,
    /// Whether it has no solid behind it.
    pub is_sheet: bool,
}

impl Patch {
    pub fn with(self, corners: [DVec3; 3]) -> Self {
        Self { face: Face { corners, ..self.face }, ..self }
    }

    pub fn area(&self) -> f64 {
        self.face.cross().length() / 2.0
    }
}

#[derive(Clone)]
pub(super) struct Part {
    pub patches: Vec<Patch>,
    pub hull: Hull,
    pub concavity: f64,
}

/// What makes a part convex enough.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub space: &'a Space,
    pub max_concavity: f64,
}

impl Judge<'_> {
    pub fn accepts(&self, part: &Part) -> bool {
        part.concavity <= self.max_concavity
    }

    fn part(&self, patches: Vec<Patch>, points: &[DVec3]) -> Result<Part> {
        let hull = Hull::around(points)?;
        Ok(Part { patches, concavity: self.space.concavity(&hull), hull })
    }

    /// One part, or one for each of up to `max_islands` islands if that leaves more room free.
    pub fn parts(&self, patches: Vec<Patch>, max_islands: usize) -> Result<Vec<Part>> {
        if patches.is_empty() {
            return Ok(Vec::new());
        }
        let (points, triangles) = weld(patches.iter().map(|patch| patch.face));
        let whole = self.part(patches, &points)?;
        if self.accepts(&whole) || max_islands < 2 {
            return Ok(vec![whole]);
        }
        let (island_of, count) = islands(points.len(), &triangles);
        if !(2..=max_islands).contains(&count) || count == points.len() {
            return Ok(vec![whole]);
        }
        let mut groups = vec![(Vec::new(), Vec::new()); count];
        for (patch, [corner, ..]) in whole.patches.iter().zip(triangles) {
            groups[island_of[corner as usize]].0.push(*patch);
        }
        points.iter().zip(island_of).for_each(|(point, island)| groups[island].1.push(*point));
        let parts = groups.into_iter().map(|(patches, points)| self.part(patches, &points));
        let parts = parts.collect::<Result<Vec<Part>>>()?;
        let sum: f64 = parts.iter().map(|part| part.concavity).sum();
        Ok(if sum < whole.concavity { parts } else { vec![whole] })
    }
}

pub(super) fn weld(faces: impl Iterator<Item = Face>) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let mut welder = Welder::default();
    faces.for_each(|face| welder.add(face.corners));
    welder.finish()
}

/// The island of each vertex, and how many there are.
pub(super) fn islands(vertices: usize, triangles: &[[u32; 3]]) -> (Vec<usize>, usize) {
    let mut parents: Vec<usize> = (0..vertices).collect();
    for triangle in triangles {
        let roots = triangle.map(|corner| {
            let mut at = corner as usize;
            while parents[at] != at {
                parents[at] = parents[parents[at]];
                at = parents[at];
            }
            at
        });
        roots.iter().for_each(|&root| parents[root] = roots[0].min(roots[1]).min(roots[2]));
    }
    // A parent comes before its children, so it has its number by then.
    let mut count = 0;
    for at in 0..vertices {
        let is_root = parents[at] == at;
        parents[at] = if is_root { count } else { parents[parents[at]] };
        count += usize::from(is_root);
    }
    (parents, count)
}
