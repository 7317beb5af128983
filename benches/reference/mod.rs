//! Meshes of several kinds, and what Jolt's own builder makes of them. The tests use this too.

#[path = "../../src/ffi/jolt_mesh_builder.rs"]
pub mod jolt_mesh_builder;

use fastrand::Rng;
use ferrojolt::prelude::{math::*, *};
use std::f32::consts::{PI, TAU};

pub const DEFAULT_EDGE_ANGLE: f32 = PI / 36.0;

#[derive(Clone, Default)]
pub struct Model {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn hills(x: u32, z: u32) -> f32 {
    4.0 * (x as f32 * 0.05).sin() * (z as f32 * 0.07).cos()
        + 0.3 * (x as f32 * 0.9 + z as f32 * 1.3).sin()
}

impl Model {
    /// Hills on a grid of `side` by `side` vertices, row by row.
    pub fn terrain(side: u32, spacing: f32) -> Self {
        let mut model = Self::default();
        let vertex = |x, z| Vec3::new(x as f32, hills(x, z), z as f32) * spacing;
        model.add_sheet(side, vertex, || false);
        model
    }

    /// Hills whose cells differ in size, shape and diagonal, with all lists in random order.
    pub fn irregular(side: u32, spacing: f32) -> Self {
        let (mut model, mut rng, mut coin) =
            (Self::default(), Rng::with_seed(4), Rng::with_seed(5));
        let mut uneven = |at: u32| {
            let at = at as f32 + 0.6 * rng.f32();
            at + 14.0 * (at * 0.05).sin()
        };
        let vertex = |x, z| Vec3::new(uneven(x), hills(x, z), uneven(z)) * spacing;
        model.add_sheet(side, vertex, || coin.bool());
        model.shuffled()
    }

    /// Heaps of rocks of many sizes and resolutions on a coarse floor, in random order.
    pub fn clustered(triangles: usize) -> Self {
        let (mut model, mut rng) = (Self::default(), Rng::with_seed(6));
        let width = (triangles as f32).sqrt().min(1000.0) * 0.7;
        model.add_sheet(8, |x, z| Vec3::new(x as f32, 0.0, z as f32) * width / 7.0, || false);
        let point = |rng: &mut Rng| Vec3::new(rng.f32(), 0.1 * rng.f32(), rng.f32());
        let heaps: Vec<_> = (0..12).map(|_| point(&mut rng) * width * 0.8).collect();
        while model.triangles.len() < triangles {
            let center = heaps[rng.usize(..12)] + point(&mut rng) * rng.f32() * width * 0.2;
            let (side, radius) = (rng.u32(4..40), 0.5 * 10f32.powf(rng.f32()));
            let turn = Quat::from_rotation_x(rng.f32() * TAU);
            let vertex = |x: u32, z: u32| {
                let (around, down) = (x as f32 / side as f32, (z + 1) as f32 / (side + 1) as f32);
                let on_ball =
                    Quat::from_rotation_y(-around * TAU) * Quat::from_rotation_z(-down * PI);
                center
                    + turn * on_ball * Vec3::NEG_Y * radius * (1.0 + 0.1 * rng.f32() / side as f32)
            };
            model.add_sheet(side, vertex, || false);
        }
        model.shuffled()
    }

    fn add_sheet(
        &mut self,
        side: u32,
        mut vertex: impl FnMut(u32, u32) -> Vec3,
        mut other_diagonal: impl FnMut() -> bool,
    ) {
        let first = self.vertices.len() as u32;
        self.vertices.extend((0..side * side).map(|n| vertex(n % side, n / side)));
        for cell in (0..side * (side - 1)).filter(|n| n % side < side - 1) {
            let mut corners = [0, side, side + 1, 1].map(|step| first + cell + step);
            corners.rotate_left(other_diagonal().into());
            let [a, b, c, d] = corners;
            self.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }

    fn shuffled(mut self) -> Self {
        let (mut rng, old) = (Rng::with_seed(7), self.vertices.clone());
        let mut places: Vec<u32> = (0..old.len() as u32).collect();
        rng.shuffle(&mut places);
        places.iter().zip(old).for_each(|(&place, vertex)| self.vertices[place as usize] = vertex);
        for triangle in &mut self.triangles {
            *triangle = triangle.map(|corner| places[corner as usize]);
            triangle.rotate_left(rng.usize(..3));
        }
        rng.shuffle(&mut self.triangles);
        self
    }

    /// A random point of a random triangle.
    pub fn point(&self, rng: &mut Rng) -> Vec3 {
        let triangle = self.triangles[rng.usize(..self.triangles.len())];
        let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize]);
        a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt())
    }
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

/// Where the body of a saved mesh's last record starts. See `docs/shape-cooking.md`.
fn last_body(file: &[u8]) -> usize {
    let (mut at, mut body) = (FileHead::SIZE + 4, 0);
    while at < file.len() {
        at += 4;
        (0..2).for_each(|_| at += 4 + 4 * word(file, at));
        (body, at) = (at + 4, at + 4 + word(file, at));
    }
    body
}

/// The tree in a saved mesh.
pub fn tree_in(file: &[u8]) -> &[u8] {
    let user_data = last_body(file) + 4;
    &file[user_data + 4 + 4 * word(file, user_data) + 4..]
}

/// A saved mesh, restored with another tree in place of its own.
pub fn with_tree(file: &[u8], tree: &[u8]) -> Result<Shape, ShapeError> {
    let (body, head) = (last_body(file), FileHead::read(file)?);
    let mut new = file[..file.len() - tree_in(file).len() - 4].to_vec();
    new.extend((tree.len() as u32).to_le_bytes());
    new.extend(tree);
    let size = (new.len() - body) as u32;
    new[body - 4..body].copy_from_slice(&size.to_le_bytes());
    Shape::restore_binary_state(&FileHead::wrap(
        head.magic,
        head.format_version,
        &new[FileHead::SIZE..],
    ))
}
