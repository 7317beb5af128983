//! What is stepped. Nothing sleeps, and every body has a friction of 0.2 and a density of 1,000.

use crate::models::{Model, hills};
use fastrand::Rng;
use glam::{Quat, Vec3};
use std::f32::consts::TAU;

pub const STEPS: usize = 300;
/// The limits of every joint, in radians to either side.
pub const SWING: f32 = 0.9;
pub const TWIST: f32 = 0.5;

#[derive(Clone, Copy)]
pub enum Primitive {
    /// Half extents, and the convex radius.
    Box(Vec3, f32),
    Ball(f32),
    /// Half the length of the cylinder, and the radius.
    Capsule(f32, f32),
}

pub enum Shape {
    Primitive(Primitive),
    Hull(Vec<Vec3>),
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
}

#[derive(Clone, Copy)]
pub struct Body {
    pub shape: usize,
    pub moves: bool,
    pub position: Vec3,
    pub rotation: Quat,
}

impl Body {
    pub const GROUND: Self =
        Self { shape: 0, moves: false, position: Vec3::ZERO, rotation: Quat::IDENTITY };

    pub fn moving(shape: usize, position: Vec3) -> Self {
        Self { shape, moves: true, position, ..Self::GROUND }
    }
}

/// A ball and socket, given in the world.
pub struct Joint {
    pub bodies: [usize; 2],
    pub anchor: Vec3,
    /// Of its limits, if it has any.
    pub axis: Option<Vec3>,
}

pub struct Scene {
    pub shapes: Vec<Shape>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    /// Whether a body that started at the first place may end at the second.
    may_end: fn(Vec3, Vec3) -> bool,
    /// Bodies whose sinking is the scene's error, each with the height that it would have if all were rigid.
    gauges: Vec<(usize, f32)>,
}

impl Scene {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "pyramid" => Some(Self::pyramid()),
            "walls" => Some(Self::walls()),
            "pour" => Some(Self::pour()),
            "net" => Some(Self::net()),
            "mixed" => Some(Self::mixed()),
            "ragdolls" => Some(Self::ragdolls()),
            _ => None,
        }
    }

    /// Panics unless the bodies have come to about where they should. Returns the error in mm.
    pub fn judge(&self, ends: &[Vec3]) -> Option<f32> {
        assert_eq!(ends.len(), self.bodies.len());
        for (body, &end) in self.bodies.iter().zip(ends).filter(|(body, _)| body.moves) {
            assert!(
                (self.may_end)(body.position, end),
                "a body went from {} to {end}",
                body.position
            );
        }
        for joint in &self.joints {
            let [first, second] = joint.bodies.map(|body| ends[body]);
            let [one, other] =
                joint.bodies.map(|body| self.bodies[body].position.distance(joint.anchor));
            assert!(
                first.distance(second) < 0.3 + 1.5 * (one + other),
                "a joint came apart at {first}"
            );
        }
        let errors = self.gauges.iter().map(|&(body, height)| 1e3 * (height - ends[body].y).abs());
        errors.reduce(f32::max)
    }

    fn on_floor(may_end: fn(Vec3, Vec3) -> bool) -> Self {
        Self {
            shapes: vec![Shape::Primitive(Primitive::Box(Vec3::new(50.0, 1.0, 50.0), 0.0))],
            bodies: vec![Body { position: Vec3::NEG_Y, ..Body::GROUND }],
            joints: Vec::new(),
            may_end,
            gauges: Vec::new(),
        }
    }

    /// Fifteen square layers of 2 m boxes, each of which falls 0.5 m onto the one below.
    fn pyramid() -> Self {
        let mut scene = Self::on_floor(|start, end| {
            end.distance(start.with_y(1.0 + (start.y - 1.0) * 0.8)) < 0.7
        });
        scene.shapes.push(Shape::Primitive(Primitive::Box(Vec3::ONE, 0.0)));
        for (side, layer) in (1..=15u8).rev().zip(0u8..) {
            for number in 0..side * side {
                let [x, z] =
                    [number % side, number / side].map(|at| f32::from(2 * at) - f32::from(side));
                scene.bodies.push(Body::moving(1, Vec3::new(x, 1.0 + 2.5 * f32::from(layer), z)));
            }
        }
        scene.gauges.push((scene.bodies.len() - 1, 29.0));
        scene
    }

    /// 48 triangular walls of 55 boxes of a metre.
    fn walls() -> Self {
        let mut scene = Self::on_floor(|start, end| end.distance(start) < 0.3);
        scene.shapes.push(Shape::Primitive(Primitive::Box(Vec3::splat(0.5), 0.05)));
        for wall in 0..48u8 {
            let corner = Vec3::new(14.0 * f32::from(wall % 6), 0.5, 6.0 * f32::from(wall / 6));
            for (row, place) in (0..10u8).flat_map(|row| (row..10).map(move |place| (row, place))) {
                let [row, place] = [row, place].map(f32::from);
                let offset = Vec3::new(place - 0.5 * row - 40.0, row, -24.0);
                scene.bodies.push(Body::moving(1, corner + offset));
            }
            scene.gauges.push((scene.bodies.len() - 1, 9.5));
        }
        scene
    }

    /// 1,500 hulls of eight kinds fall into a bin of 12 by 12 m.
    fn pour() -> Self {
        let mut scene = Self::on_floor(|_, end| end.abs().max_element() < 12.0 && end.y > 0.0);
        scene.shapes.push(Shape::Primitive(Primitive::Box(Vec3::new(7.0, 15.0, 0.5), 0.0)));
        for side in 0..4u8 {
            let rotation = Quat::from_rotation_y(f32::from(side) * TAU / 4.0);
            let position = rotation * Vec3::new(0.0, 15.0, 6.5);
            scene.bodies.push(Body { shape: 1, position, rotation, ..Body::GROUND });
        }
        let mut rng = Rng::with_seed(5);
        scene.shapes.extend((0..8).map(|_| Shape::Hull(on_sphere(&mut rng, 16, 0.5))));
        for number in 0..1500u16 {
            let cell = Vec3::from([number % 10, number / 100, number / 10 % 10].map(f32::from));
            let position = 1.1 * cell + Vec3::new(-5.0, 1.0, -5.0) + 0.08 * in_unit_cube(&mut rng);
            scene.bodies.push(Body::moving(rng.usize(2..10), position));
        }
        scene
    }

    /// 50 by 50 balls, a metre apart, with a joint between neighbours. Those at the rim are fixed.
    fn net() -> Self {
        const SIDE: usize = 50;
        let mut scene = Self {
            shapes: vec![Shape::Primitive(Primitive::Ball(0.3))],
            bodies: Vec::new(),
            joints: Vec::new(),
            may_end: |start, end| end.distance(start) < 20.0,
            gauges: vec![(SIDE * SIDE / 2 + SIDE / 2, 0.0)],
        };
        for number in 0..SIDE * SIDE {
            let cell = [number % SIDE, number / SIDE];
            let position = Vec3::new(cell[0] as f32, 0.0, cell[1] as f32);
            let moves = cell.iter().all(|at| (1..SIDE - 1).contains(at));
            scene.bodies.push(Body { moves, ..Body::moving(0, position) });
            for (_, back) in cell.into_iter().zip([1, SIDE]).filter(|&(at, _)| at > 0) {
                let other = scene.bodies[number - back];
                if moves || other.moves {
                    let anchor = position.midpoint(other.position);
                    scene.joints.push(Joint {
                        bodies: [number - back, number],
                        anchor,
                        axis: None,
                    });
                }
            }
        }
        scene
    }

    /// Boxes, balls, capsules and hulls rain onto a hilly bowl of 20,000 triangles.
    fn mixed() -> Self {
        fn ground(x: f32, z: f32) -> f32 {
            0.5 * hills(x as u32, z as u32) + 0.004 * ((x - 50.0).powi(2) + (z - 50.0).powi(2))
        }
        let Model { mut vertices, triangles } = Model::terrain(101, 1.0);
        vertices.iter_mut().for_each(|vertex| vertex.y = ground(vertex.x, vertex.z));
        let mut rng = Rng::with_seed(1);
        let shapes = vec![
            Shape::Mesh(vertices, triangles),
            Shape::Primitive(Primitive::Box(Vec3::new(0.5, 0.4, 0.3), 0.05)),
            Shape::Primitive(Primitive::Ball(0.5)),
            Shape::Primitive(Primitive::Capsule(0.4, 0.3)),
            Shape::Hull(on_sphere(&mut rng, 24, 0.6)),
        ];
        let falling = (0..2000u16).map(|number| {
            let [x, y, z] = [number % 20, number / 400, number / 20 % 20].map(f32::from);
            let (x, z) = (31.0 + 2.0 * x + 0.3 * rng.f32(), 31.0 + 2.0 * z + 0.3 * rng.f32());
            Body::moving(rng.usize(1..5), Vec3::new(x, ground(x, z) + 2.0 + 1.8 * y, z))
        });
        Self {
            shapes,
            bodies: [Body::GROUND].into_iter().chain(falling).collect(),
            joints: Vec::new(),
            gauges: Vec::new(),
            may_end: |_, end| (-0.6..4.5).contains(&(end.y - ground(end.x, end.z))),
        }
    }

    /// 160 figures of eleven capsules fall flat onto each other, in sixteen heaps that touch.
    fn ragdolls() -> Self {
        let mut scene = Self::on_floor(|_, end| (0.0..2.0).contains(&end.y));
        // Each bone's parent, joint, direction, length and radius.
        let mut bones = vec![
            (0, Vec3::new(-0.2, 0.0, 0.0), Vec3::X, 0.4, 0.09),
            (0, Vec3::Z * 0.1, Vec3::Z, 0.45, 0.13),
            (1, Vec3::Z * 0.56, Vec3::Z, 0.28, 0.1),
        ];
        for out in [Vec3::X, Vec3::NEG_X] {
            let (next, shoulder, hip) = (bones.len(), out * 0.16 + Vec3::Z * 0.45, out * 0.11);
            bones.extend([
                (1, shoulder, out, 0.3, 0.06),
                (next, shoulder + out * 0.3, out, 0.36, 0.05),
                (0, hip - Vec3::Z * 0.1, Vec3::NEG_Z, 0.42, 0.08),
                (next + 2, hip - Vec3::Z * 0.52, Vec3::NEG_Z, 0.44, 0.065),
            ]);
        }
        // The capsules stop short of the joints, so that no engine needs a filter.
        scene.shapes.extend(bones.iter().map(|&(.., length, radius)| {
            Shape::Primitive(Primitive::Capsule(0.5 * length - radius - 0.025, radius))
        }));
        let mut rng = Rng::with_seed(2);
        for number in 0..160u8 {
            let cell = Vec3::from([number % 4, number / 16, number / 4 % 4].map(f32::from));
            let origin = cell * Vec3::new(2.0, 0.4, 2.0) + Vec3::Y * 0.5;
            let (turn, first) = (Quat::from_rotation_y(rng.f32() * TAU), scene.bodies.len());
            for (bone, &(parent, joint, direction, length, _)) in bones.iter().enumerate() {
                let (anchor, axis) = (origin + turn * joint, turn * direction);
                scene.bodies.push(Body {
                    rotation: Quat::from_rotation_arc(Vec3::Y, axis),
                    ..Body::moving(1 + bone, anchor + axis * 0.5 * length)
                });
                if bone > 0 {
                    scene.joints.push(Joint {
                        bodies: [first + parent, first + bone],
                        anchor,
                        axis: Some(axis),
                    });
                }
            }
        }
        scene
    }
}

fn on_sphere(rng: &mut Rng, count: usize, radius: f32) -> Vec<Vec3> {
    (0..count).map(|_| (in_unit_cube(rng) - 0.5).normalize() * radius).collect()
}

pub fn in_unit_cube(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}
