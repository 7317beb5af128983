//! A world as meshes and their instances.

use crate::{Outcome, tint_of};
use ferrojolt::ShapeDimensions;
use ferrojolt::prelude::{math::*, *};
use std::collections::HashMap;
use wasm_bindgen::JsError;

/// Of a whole scene. A small file can repeat a mesh a million times.
const MOST_TRIANGLES: usize = 2_000_000;
const MOST_MESHES: usize = 5000;

/// Tints outside the palette.
const LEVEL: f32 = -1.0;
const TYRE: f32 = -2.0;
const PROP: f32 = -3.0;
/// A static body under this many metres across stands out from the ground.
const LARGEST_PROP: f32 = 15.0;

/// The kinds of mesh. The page makes smooth ones for all but the first.
const TRIANGLES: f32 = 0.0;
const BOX: f32 = 1.0;
const SPHERE: f32 = 2.0;
const CAPSULE: f32 = 3.0;
const WHEEL: f32 = 4.0;

enum Mesh {
    Primitive([f32; 4]),
    Triangles(Shape),
}

impl Mesh {
    fn of(shape: &Shape) -> Self {
        Self::Primitive(match shape.dimensions() {
            ShapeDimensions::Box { half_extent: half, .. } => [BOX, half.x, half.y, half.z],
            ShapeDimensions::Sphere { radius, .. } => [SPHERE, radius, 0.0, 0.0],
            ShapeDimensions::Capsule { half_height, radius, .. } => {
                [CAPSULE, radius, half_height, 0.0]
            }
            _ => return Self::Triangles(shape.clone()),
        })
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Primitive(own), Self::Primitive(other)) => own == other,
            (Self::Triangles(own), Self::Triangles(other)) => own.is_same(other),
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Drawing {
    meshes: Vec<Mesh>,
    mesh_of_body: HashMap<BodyId, usize>,
    triangles: usize,
}

impl Drawing {
    /// After a rewind, an id may come to name another body.
    pub fn forget_bodies(&mut self) {
        self.mesh_of_body.clear();
    }

    fn number(&mut self, mesh: Mesh) -> Outcome<usize> {
        if let Some(number) = self.meshes.iter().rposition(|known| known.is_same(&mesh)) {
            return Ok(number);
        }
        if self.meshes.len() == MOST_MESHES {
            return Err(JsError::new(&format!(
                "this page draws at most {MOST_MESHES} different shapes"
            )));
        }
        self.meshes.push(mesh);
        Ok(self.meshes.len() - 1)
    }

    pub fn instances(&mut self, world: &PhysicsWorld) -> Outcome<Vec<f32>> {
        let mut numbers = Vec::new();
        let mut put = |mesh: usize, tint: f32, pose: Pose| {
            numbers.extend([mesh as f32, tint]);
            numbers.extend(pose.position.to_array().into_iter().chain(pose.rotation.to_array()));
        };
        for (place, id) in world.body_ids().enumerate() {
            let body = world.body(id)?;
            let known = self.mesh_of_body.get(&id).copied();
            let mesh = known.map_or_else(|| self.number(Mesh::of(body.shape())), Ok)?;
            self.mesh_of_body.insert(id, mesh);
            let Aabb { min, max } = body.shape().bounds();
            let plain = match body.motion_type() {
                MotionType::Static if min.distance(max) < LARGEST_PROP => PROP,
                MotionType::Static => LEVEL,
                _ => (0.618 * place as f32).fract(),
            };
            put(mesh, tint_of(&body).unwrap_or(plain), body.pose());
        }
        for id in world.vehicle_ids() {
            let vehicle = world.vehicle(id)?;
            let settings = vehicle.settings();
            let to_axle =
                Quat::from_rotation_arc(Vec3::Y, settings.up.cross(settings.forward).normalize());
            for (wheel, size) in vehicle.wheels().zip(&settings.wheels) {
                let mesh = self.number(Mesh::Primitive([WHEEL, size.radius, size.width, 0.0]))?;
                put(mesh, TYRE, Pose::new(wheel.pose.position, wheel.pose.rotation * to_axle));
            }
        }
        Ok(numbers)
    }

    pub fn mesh(&mut self, number: usize) -> Outcome<Vec<f32>> {
        let shape = match &self.meshes[number] {
            Mesh::Primitive(numbers) => return Ok(numbers.into()),
            Mesh::Triangles(shape) => shape,
        };
        let mut numbers = vec![TRIANGLES];
        for corners in shape.triangles() {
            self.triangles += 1;
            if self.triangles > MOST_TRIANGLES {
                return Err(JsError::new(&format!(
                    "this page draws at most {MOST_TRIANGLES} triangles"
                )));
            }
            numbers.extend(corners.iter().flat_map(Vec3::to_array));
        }
        Ok(numbers)
    }
}

pub fn cloth_vertices(world: &PhysicsWorld) -> Outcome<Vec<f32>> {
    let (mut numbers, mut positions) = (Vec::new(), Vec::new());
    for id in world.soft_body_ids() {
        world.soft_body(id)?.read_positions(&mut positions);
        numbers.extend(positions.iter().flat_map(Vec3::to_array));
    }
    Ok(numbers)
}

pub fn cloth_triangles(world: &PhysicsWorld) -> Outcome<Vec<u32>> {
    let (mut corners, mut first) = (Vec::new(), 0);
    for id in world.soft_body_ids() {
        let mesh = world.soft_body(id)?.mesh();
        corners.extend(mesh.triangles().as_flattened().iter().map(|corner| first + corner));
        first += mesh.vertices().len() as u32;
    }
    Ok(corners)
}
