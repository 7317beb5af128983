//! Meshes of several kinds. The tests and `compare/` use them too.

use fastrand::Rng;
use glam::{Quat, Vec3};
use std::f32::consts::{PI, TAU};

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
