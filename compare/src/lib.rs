//! The work that each engine is given. `docs/benchmarks.md` has the method and the figures.

#[allow(dead_code, reason = "the benchmarks use the rest")]
#[path = "../../benches/reference/models.rs"]
mod models;
pub mod scenes;
pub mod work;

pub use glam::{Quat, Vec3};
use scenes::{Body, Joint, Primitive};

pub const STEP: f32 = 1.0 / 60.0;
/// Room in every world, for pairs and for contacts.
pub const MAX_CONTACTS: u32 = 65_536;
pub const TEMPORARY_BYTES: u32 = 64 << 20;

/// A world on two threads. An engine that lacks a call for many things at once keeps the default.
pub trait Engine: Sized + Sync {
    type Vector: From<[f32; 3]>;
    type Ray: Sync;
    type Shape;
    type Id: Copy;

    fn primitive(primitive: Primitive) -> Self::Shape;
    fn mesh(vertices: &[Self::Vector], triangles: &[[u32; 3]]) -> Self::Shape;
    fn hull(points: &[Self::Vector]) -> Self::Shape;
    fn save(shape: &Self::Shape) -> Vec<u8>;
    fn restore(bytes: &[u8]) -> Self::Shape;
    fn ray(origin: Vec3, path: Vec3) -> Self::Ray;

    fn new(max_bodies: u32) -> Self;
    fn add(&mut self, shape: &Self::Shape, body: &Body) -> Self::Id;
    fn join(&mut self, bodies: [Self::Id; 2], joint: &Joint);
    fn optimize(&mut self);
    fn step(&mut self);
    fn pose(&self, id: Self::Id) -> (Vec3, Quat);
    /// Lists every body with its pose, and returns how many there were.
    fn read_poses(&mut self) -> usize;
    fn hits(&self, ray: &Self::Ray) -> bool;

    fn prepare_to_step(&mut self) {
        self.optimize();
    }

    fn add_all(&mut self, shape: &Self::Shape, bodies: &[Body]) -> Vec<Self::Id> {
        bodies.iter().map(|body| self.add(shape, body)).collect()
    }

    /// On both threads.
    fn count_hits(&mut self, rays: &[Self::Ray]) -> usize {
        let count = |rays: &[Self::Ray]| rays.iter().filter(|ray| self.hits(ray)).count();
        let (first, second) = rays.split_at(rays.len() / 2);
        std::thread::scope(|scope| {
            let other = scope.spawn(|| count(first));
            count(second) + other.join().expect("no panic")
        })
    }
}
