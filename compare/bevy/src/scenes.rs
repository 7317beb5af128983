//! What each engine simulates.

use bevy::prelude::*;

pub const FRICTION: f32 = 0.5;

/// All lie within a ball of 0.9 m. The cube's side is 1 m.
#[derive(Clone, Copy)]
pub enum Form {
    Cube,
    Ball,
    Capsule,
    Hull,
}

pub const RADIUS: f32 = 0.4;
pub const CAPSULE_LENGTH: f32 = 0.6;

pub fn hull() -> Vec<Vec3> {
    let mut rng = fastrand::Rng::with_seed(2);
    (0..16).map(|_| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize() * 0.55).collect()
}

pub enum Ground {
    /// A box of this size, with its top at y = 0.
    Slab(Vec3),
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
}

pub struct Scene {
    pub name: &'static str,
    pub ground: Ground,
    pub bodies: Vec<(Form, Vec3)>,
    /// Whether a body that began at the first place may end at the second.
    pub is_sound: fn(Vec3, Vec3) -> bool,
}

pub fn all() -> [Scene; 3] {
    let stands = |from: Vec3, to: Vec3| from.distance(to) < 0.5;
    let slab = || Ground::Slab(Vec3::new(200.0, 2.0, 200.0));
    let columns = grid(20).flat_map(|at| {
        (0..5u8).map(move |level| (Form::Cube, at * 2.0 + Vec3::Y * (0.5 + f32::from(level))))
    });
    let layer = |level: u8| {
        grid(15 - level).map(move |at| (Form::Cube, at * 1.05 + Vec3::Y * (0.5 + f32::from(level))))
    };
    [
        Scene {
            name: "2,000 boxes in stacks of five",
            ground: slab(),
            bodies: columns.collect(),
            is_sound: stands,
        },
        Scene {
            name: "a pyramid of 1,240 boxes",
            ground: slab(),
            bodies: (0..15).flat_map(layer).collect(),
            is_sound: stands,
        },
        mixed(),
    ]
}

/// The points of a square around the origin, 1 m apart.
fn grid(side: u8) -> impl Iterator<Item = Vec3> {
    let line = move || (0..side).map(move |at| f32::from(at) - f32::from(side - 1) / 2.0);
    line().flat_map(move |z| line().map(move |x| Vec3::new(x, 0.0, z)))
}

fn bowl(at: Vec3) -> f32 {
    0.01 * at.xz().length_squared() + 0.2 * at.x.sin() * at.z.cos()
}

fn mixed() -> Scene {
    let vertices = grid(101).map(|at| at * 0.8).map(|at| at.with_y(bowl(at))).collect();
    let cells = (0..100).flat_map(|z| (0..100).map(move |x| z * 101 + x));
    let triangles =
        cells.flat_map(|at| [[at, at + 101, at + 1], [at + 1, at + 101, at + 102]]).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let places = (0..5u8).flat_map(|level| {
        grid(20).map(move |at| at * 1.6 + Vec3::Y * (6.5 + 1.6 * f32::from(level)))
    });
    let bodies = places.map(|at| {
        let form = [Form::Cube, Form::Ball, Form::Capsule, Form::Hull][rng.usize(..4)];
        (form, at + Vec3::new(rng.f32(), 0.0, rng.f32()) * 0.3)
    });
    Scene {
        name: "2,000 mixed bodies on 20,000 triangles",
        ground: Ground::Mesh(vertices, triangles),
        bodies: bodies.collect(),
        is_sound: |_, to| (0.0..8.0).contains(&(to.y - bowl(to))),
    }
}
