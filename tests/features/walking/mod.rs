//! Characters on seeded stairs, ledges, walls, slopes and moving ground, at many sizes, speeds and rates.

mod odd_stairs;
mod riding;
mod settings;
mod stairs;
mod steering;
mod tight_spots;

use crate::support::*;
use fastrand::Rng;
use ferrojolt::{Character, CharacterMut};
use std::fmt::Debug;

const RATES: [f32; 4] = [30.0, 60.0, 120.0, 240.0];
const PADDING: f32 = 0.02;

type Finding = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)*));
        }
    };
}
use ensure;

/// Draws a case from each seed, and lists those that fail. `WALKING_CASES` multiplies their number.
#[track_caller]
fn sweep<Case: Debug>(
    cases: u64,
    draw: impl Fn(&mut Rng) -> Case,
    check: impl Fn(&Case) -> Finding,
) {
    let cases = cases * std::env::var("WALKING_CASES").map_or(1, |factor| factor.parse().unwrap());
    let failures: Vec<_> = (0..cases)
        .filter_map(|seed| {
            let case = draw(&mut Rng::with_seed(seed));
            check(&case).err().map(|finding| format!("seed {seed}: {finding}\n    {case:?}"))
        })
        .collect();
    let first = failures[..failures.len().min(8)].join("\n");
    assert!(failures.is_empty(), "{} of {cases} fail\n{first}", failures.len());
}

fn any<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}

/// Level, at an angle from +X towards +Z.
fn heading(degrees: f32) -> Vec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    v(cos, 0.0, sin)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Figure {
    Capsule(f32, f32),
    Cylinder(f32, f32),
    Box(f32, f32),
}

const PERSON: Figure = Figure::Capsule(1.8, 0.3);
const FIGURES: [Figure; 9] = [
    PERSON,
    PERSON,
    Figure::Capsule(1.0, 0.3),
    Figure::Capsule(1.1, 0.15),
    Figure::Capsule(1.7, 0.22),
    Figure::Capsule(2.0, 0.45),
    Figure::Capsule(2.6, 0.7),
    Figure::Cylinder(1.8, 0.3),
    Figure::Box(1.8, 0.25),
];

impl Figure {
    fn shape(self) -> Shape {
        let (centered, height) = match self {
            Self::Capsule(height, radius) => {
                return Shape::new_standing_capsule(height, radius).unwrap();
            }
            Self::Cylinder(height, radius) => {
                (Shape::new_cylinder(height / 2.0, radius).unwrap(), height)
            }
            Self::Box(height, half) => (block(half, height / 2.0, half), height),
        };
        Shape::new_rotated_translated(&centered, Vec3::Y * height / 2.0, Quat::IDENTITY).unwrap()
    }

    /// Its height, and the radius of a circle that holds it and its padding.
    fn size(self) -> (f32, f32) {
        match self {
            Self::Capsule(height, radius) | Self::Cylinder(height, radius) => {
                (height, radius + PADDING)
            }
            Self::Box(height, half) => (height, half * 2f32.sqrt() + PADDING),
        }
    }
}

/// What a level's blocks are made into.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Build {
    Boxes,
    Compound,
    Hulls,
    Meshes,
    Mesh,
}

const BUILDS: [Build; 5] =
    [Build::Boxes, Build::Compound, Build::Hulls, Build::Meshes, Build::Mesh];

#[derive(Clone, Copy)]
struct Block {
    center: Vec3,
    half: Vec3,
    rotation: Quat,
}

impl Block {
    fn between(min: Vec3, max: Vec3) -> Self {
        Self { center: min.midpoint(max), half: (max - min) / 2.0, rotation: Quat::IDENTITY }
    }

    /// About the origin.
    fn turned(self, turn: Quat) -> Self {
        Self { center: turn * self.center, rotation: turn * self.rotation, ..self }
    }

    fn corners(self) -> Vec<Vec3> {
        box_corners(self.half)
            .into_iter()
            .map(|corner| self.center + self.rotation * corner)
            .collect()
    }
}

/// Each solid is eight corners, in the order of `box_corners`.
fn mesh_of(solids: &[Vec<Vec3>]) -> Shape {
    let quads =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles: Vec<_> = (0..solids.len() as u32)
        .flat_map(|solid| quads.map(|quad| quad.map(|corner| 8 * solid + corner)))
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
        .collect();
    Shape::new_mesh(&solids.concat(), &triangles).unwrap().0
}

impl Build {
    fn add(self, world: &mut PhysicsWorld, blocks: &[Block]) {
        let boxes: Vec<_> = blocks.iter().map(|each| Shape::new_box(each.half).unwrap()).collect();
        let children = blocks.iter().zip(&boxes).map(|(each, shape)| CompoundChild {
            rotation: each.rotation,
            ..CompoundChild::new(shape, each.center)
        });
        match self {
            Self::Boxes => {
                children.for_each(|CompoundChild { shape, position, rotation, .. }| {
                    let settings = BodySettings::new_static().pose((to_rvec3(position), rotation));
                    world.create_body(shape, &settings).unwrap();
                })
            }
            Self::Compound => {
                let compound = Shape::new_compound(&children.collect::<Vec<_>>()).unwrap();
                world.create_body(&compound, &BodySettings::new_static()).unwrap();
            }
            _ => self
                .add_solids(world, &blocks.iter().map(|each| each.corners()).collect::<Vec<_>>()),
        }
    }

    /// What is no box becomes a hull.
    fn add_solids(self, world: &mut PhysicsWorld, solids: &[Vec<Vec3>]) {
        let hulls = || solids.iter().map(|corners| Shape::new_convex_hull(corners).unwrap());
        let shapes = match self {
            Self::Boxes | Self::Hulls => hulls().collect(),
            Self::Compound => {
                let hulls: Vec<_> = hulls().collect();
                let children: Vec<_> =
                    hulls.iter().map(|hull| CompoundChild::new(hull, Vec3::ZERO)).collect();
                vec![Shape::new_compound(&children).unwrap()]
            }
            Self::Meshes => solids.chunks(1).map(mesh_of).collect(),
            Self::Mesh => vec![mesh_of(solids)],
        };
        world
            .create_bodies(shapes.iter().map(|shape| (shape, BodySettings::new_static())))
            .unwrap();
    }
}

struct Walker {
    world: PhysicsWorld,
    id: BodyId,
    dt: f32,
}

impl Walker {
    /// Lets it drop to the ground from `place`.
    fn new(
        mut world: PhysicsWorld,
        figure: Figure,
        settings: CharacterSettings,
        place: Vec3,
        rate: f32,
    ) -> Self {
        let body = kinematic(place.x, place.y + settings.padding, place.z);
        let id = world.create_character(&figure.shape(), &body, &settings).unwrap();
        let mut walker = Self { world, id, dt: 1.0 / rate };
        for _ in 0..walker.ticks(2.0) {
            walker.walk(Vec3::ZERO);
            if walker.me().is_on_ground() {
                break;
            }
        }
        walker
    }

    fn ticks(&self, seconds: f32) -> u32 {
        (seconds / self.dt).ceil() as u32
    }

    fn me(&self) -> Character<'_> {
        self.world.character(self.id).unwrap()
    }

    fn me_mut(&mut self) -> CharacterMut<'_> {
        self.world.character_mut(self.id).unwrap()
    }

    fn feet(&self) -> Vec3 {
        to_vec3(self.me().position()) - Vec3::Y * self.me().settings().padding
    }

    /// A move without a step, for a world in which nothing else moves.
    fn walk(&mut self, velocity: Vec3) {
        let dt = self.dt;
        self.me_mut().update(dt, velocity).unwrap();
    }

    fn tick(&mut self, velocity: Vec3) {
        self.world.step(self.dt).unwrap();
        self.walk(velocity);
    }
}
