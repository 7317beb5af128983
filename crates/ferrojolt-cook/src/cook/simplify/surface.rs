//! Welded triangles that can be edited. They need not be closed, manifold or wound alike.

use super::gauge::Gauge;
use super::offsets::Offsets;
use crate::Dropped;
use crate::cook::mesh::Face;
use crate::weld::Welder;
use ferrojolt::glam::DVec3;

const NONE: u32 = u32::MAX;
/// A vertex with more triangles stays, so that no edit costs more than a constant.
pub(super) const MAX_VALENCE: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub corners: [u32; 3],
    /// Of the front, and of a triangle that lies against its back in a one-sided mesh.
    pub materials: (u16, Option<u16>),
    pub offsets: Offsets,
    pub thin: bool,
}

impl Triangle {
    /// The corners that follow `vertex`, which is one of them.
    pub fn after(&self, vertex: u32) -> [u32; 2] {
        match self.corners {
            [a, b, c] if a == vertex => [b, c],
            [a, b, c] if b == vertex => [c, a],
            [a, b, _] => [a, b],
        }
    }

    /// Takes the place of a triangle with the same corners. Returns whether that adds a side.
    pub fn absorb(&mut self, twin: &Self, one_sided: bool) -> bool {
        self.offsets = self.offsets.union(twin.offsets);
        let is_turned = self.after(twin.corners[0]) != twin.after(twin.corners[0]);
        let back = if is_turned { Some(twin.materials.0) } else { twin.materials.1 };
        let adds = one_sided && self.materials.1.is_none() && back.is_some();
        if adds {
            self.materials.1 = back;
        }
        adds
    }
}

#[derive(Clone, Copy)]
struct Vertex {
    position: DVec3,
    /// The first of its corners, each numbered as 3 × triangle + place.
    corner: u32,
    valence: u32,
}

pub(super) struct Surface<'a> {
    pub gauge: &'a Gauge,
    pub one_sided: bool,
    vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    /// By corner: the one before and after it at its vertex.
    links: Vec<[u32; 2]>,
}

impl<'a> Surface<'a> {
    pub fn new(
        faces: impl Iterator<Item = Face>,
        gauge: &'a Gauge,
        one_sided: bool,
        dropped: &mut Dropped,
    ) -> Self {
        let (mut welder, mut materials) = (Welder::default(), Vec::new());
        for face in faces {
            match face.cross() == DVec3::ZERO {
                true => dropped.degenerate += 1,
                false => {
                    welder.add(face.corners);
                    materials.push(face.material);
                }
            }
        }
        let vertex = |position| Vertex { position, corner: NONE, valence: 0 };
        let (positions, corners) = welder.finish();
        let mut listed: Vec<_> = corners.into_iter().zip(materials).collect();
        let vertices = positions.into_iter().map(vertex).collect();
        let (triangles, links) =
            (Vec::with_capacity(listed.len()), vec![[NONE; 2]; 3 * listed.len()]);
        let mut surface = Self { gauge, one_sided, vertices, triangles, links };

        let key = |&([a, b, c], _): &([u32; 3], u16)| (a.min(b).min(c), a.max(b).max(c), a ^ b ^ c);
        listed.sort_by_key(key);
        for twins in listed.chunk_by(|a, b| key(a) == key(b)) {
            let mut first = Self::source_triangle(twins[0]);
            for &twin in &twins[1..] {
                dropped.duplicate +=
                    u64::from(!first.absorb(&Self::source_triangle(twin), one_sided));
            }
            surface.triangles.push(first);
            surface.insert(surface.triangles.len() as u32 - 1, first);
        }
        surface
    }

    fn source_triangle((corners, material): ([u32; 3], u16)) -> Triangle {
        Triangle { corners, materials: (material, None), offsets: Offsets::default(), thin: false }
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    pub fn position(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].position
    }

    pub fn positions(&self, corners: [u32; 3]) -> [DVec3; 3] {
        corners.map(|corner| self.position(corner))
    }

    pub fn cross(&self, corners: [u32; 3]) -> DVec3 {
        let [a, b, c] = self.positions(corners);
        (b - a).cross(c - a)
    }

    pub fn is_thin(&self, corners: [u32; 3]) -> bool {
        !self.gauge.allows(self.positions(corners))
    }

    pub fn valence(&self, vertex: u32) -> usize {
        self.vertices[vertex as usize].valence as usize
    }

    pub fn around(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let some = |corner: u32| (corner != NONE).then_some(corner);
        let first = some(self.vertices[vertex as usize].corner);
        std::iter::successors(first, move |&corner| some(self.links[corner as usize][1]))
            .map(|corner| corner / 3)
    }

    /// The triangles on an edge, unless both ends have too many to search.
    pub fn along(&self, a: u32, b: u32) -> Option<impl Iterator<Item = u32>> {
        let (from, to) = if self.valence(a) <= self.valence(b) { (a, b) } else { (b, a) };
        (self.valence(from) <= 8 * MAX_VALENCE)
            .then(|| self.around(from).filter(move |&at| self[at].corners.contains(&to)))
    }

    /// The triangle with these corners, if there is one and they can be searched.
    pub fn find(&self, [a, b, c]: [u32; 3]) -> Option<Option<u32>> {
        Some(self.along(a, b)?.find(|&at| self[at].corners.contains(&c)))
    }

    /// Fills the place of one that was removed.
    pub fn insert(&mut self, at: u32, triangle: Triangle) {
        self[at] = Triangle { thin: self.is_thin(triangle.corners), ..triangle };
        for (vertex, corner) in triangle.corners.into_iter().zip(3 * at..) {
            let vertex = &mut self.vertices[vertex as usize];
            self.links[corner as usize] = [NONE, vertex.corner];
            if vertex.corner != NONE {
                self.links[vertex.corner as usize][0] = corner;
            }
            (vertex.corner, vertex.valence) = (corner, vertex.valence + 1);
        }
    }

    pub fn remove(&mut self, at: u32) -> Triangle {
        let triangle = self[at];
        for (vertex, corner) in triangle.corners.into_iter().zip(3 * at..) {
            let vertex = &mut self.vertices[vertex as usize];
            let [before, after] = self.links[corner as usize];
            match before {
                NONE => vertex.corner = after,
                _ => self.links[before as usize][1] = after,
            }
            if after != NONE {
                self.links[after as usize][0] = before;
            }
            vertex.valence -= 1;
        }
        self[at] = Triangle { corners: [NONE; 3], thin: false, ..triangle };
        triangle
    }

    pub fn remaining(&self) -> impl Iterator<Item = &Triangle> {
        self.triangles.iter().filter(|triangle| triangle.corners[0] != NONE)
    }
}

impl std::ops::Index<u32> for Surface<'_> {
    type Output = Triangle;

    fn index(&self, at: u32) -> &Triangle {
        &self.triangles[at as usize]
    }
}

impl std::ops::IndexMut<u32> for Surface<'_> {
    fn index_mut(&mut self, at: u32) -> &mut Triangle {
        &mut self.triangles[at as usize]
    }
}
