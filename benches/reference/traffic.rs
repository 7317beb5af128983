//! Scenes whose deltas are measured, from the cheapest motion to the dearest.

use fastrand::Rng;
use ferrojolt::Error;
use ferrojolt::prelude::{math::*, *};

const DT: f32 = 1.0 / 60.0;

/// The most bytes for each body that moved, beyond 256.
pub const MOST_BYTES: usize = 200;

/// Adds things to a world that has a floor, as many as a small level has if the number is 1.
type Fill = fn(&mut PhysicsWorld, &mut Rng, u16) -> Result<(), Error>;

pub const SCENES: [(&str, Fill); 12] = [
    ("characters that walk", |world, _, size| {
        let shape = Shape::new_standing_capsule(1.8, 0.3)?;
        for number in 0..8 * size {
            let start = BodySettings::new_kinematic().position(spot(number, 3.0));
            world.create_character(&shape, &start, &CharacterSettings::default())?;
        }
        Ok(())
    }),
    ("cars that turn", |world, rng, size| drive(world, rng, size, &car())),
    ("ragdolls that fall", |world, rng, size| {
        let person = RagdollSettings::humanoid(1.8, 75.0)?;
        for number in 0..size {
            world.create_ragdoll(&person, (spot(number, 3.0) + RVec3::Y * 2.0, any_turn(rng)))?;
        }
        Ok(())
    }),
    ("stacks of crates", |world, _, size| {
        let shape = Shape::new_box(Vec3::splat(0.5))?;
        let place = |number: u16| spot(number / 5, 2.0).with_y(0.5 + Real::from(number % 5));
        world.create_bodies(
            (0..20 * size).map(|number| (&shape, awake().position(place(number)))),
        )?;
        Ok(())
    }),
    ("a pyramid of crates", |world, _, size| {
        let (shape, side) = (Shape::new_box(Vec3::splat(0.5))?, 3 + size);
        for level in 0..side {
            for number in 0..(side - level).pow(2) {
                let [x, z] = [number % (side - level), number / (side - level)].map(Real::from);
                let place = RVec3::new(1.1 * x, 0.5, 1.1 * z)
                    + RVec3::new(0.55, 1.0, 0.55) * Real::from(level);
                world.create_body(&shape, &awake().position(place))?;
            }
        }
        Ok(())
    }),
    ("a tight block of crates", |world, _, size| block(world, size, awake())),
    ("a tight block that reports contacts", |world, _, size| {
        block(world, size, awake().report_contacts(true))
    }),
    ("crates that tumble down rough ground", |world, rng, size| {
        let heights = Vec::from_iter(
            (0..64 * 64u16).map(|at| 0.25 * f32::from(64 - at % 64) + 0.1 * rng.f32()),
        );
        let grid = HeightFieldSettings::default()
            .scale(Vec3::new(0.5, 1.0, 0.5))
            .offset(Vec3::new(-2.0, 0.0, -2.0));
        world.create_body(
            &Shape::new_height_field(64, &heights, &grid)?,
            &BodySettings::new_static(),
        )?;
        let shape = Shape::new_box(Vec3::splat(0.5))?;
        for number in 0..12 * size {
            let place = spot(number, 2.0) + RVec3::Y * 16.5;
            world.create_body(&shape, &awake().pose((place, any_turn(rng))))?;
        }
        Ok(())
    }),
    ("a heap of balls", |world, rng, size| {
        heap(world, rng, size, &[Shape::new_sphere(0.5)?], awake())
    }),
    ("a heap of crates", |world, rng, size| {
        heap(world, rng, size, &[Shape::new_box(Vec3::new(0.5, 0.3, 0.4))?], awake())
    }),
    ("a heap of crates that report contacts", |world, rng, size| {
        let shape = Shape::new_box(Vec3::new(0.5, 0.3, 0.4))?;
        heap(world, rng, size, &[shape], awake().report_contacts(true))
    }),
    ("a heap of rocks, capsules and barrels", |world, rng, size| {
        let corners = Vec::from_iter((0..14).map(|_| any_turn(rng) * Vec3::X * 0.55));
        let rock = Shape::new_convex_hull(&corners)?;
        let shapes = [rock, Shape::new_capsule(0.3, 0.25)?, Shape::new_cylinder(0.4, 0.3)?];
        heap(world, rng, size, &shapes, awake())
    }),
];

/// Bodies with so many wheels or contacts that they can pass [`MOST_BYTES`].
pub const DEAR_SCENES: [(&str, Fill); 3] = [
    ("cars that turn on rough ground", |world, rng, size| {
        rough_ground(world, rng, 2.0)?;
        drive(world, rng, size, &car())
    }),
    ("tanks with ten wheels", |world, rng, size| {
        drive(world, rng, size, &VehicleSettings::tank(Vec3::new(0.8, -0.1, 1.8), 0.35))
    }),
    ("slabs that slide over fine, rough ground", |world, rng, size| {
        rough_ground(world, rng, 0.5)?;
        let slab = Shape::new_box(Vec3::new(2.0, 0.1, 2.0))?;
        for number in 0..4 * size {
            let start = awake().position(spot(number, 6.0) + RVec3::Y * 0.3).friction(0.0);
            world.create_body(&slab, &start.linear_velocity(Vec3::X * 2.0))?;
        }
        Ok(())
    }),
];

fn car() -> VehicleSettings {
    VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35)
}

fn drive(
    world: &mut PhysicsWorld,
    rng: &mut Rng,
    size: u16,
    settings: &VehicleSettings,
) -> Result<(), Error> {
    let chassis = Shape::new_box(Vec3::new(0.9, 0.3, 2.0))?;
    for number in 0..4 * size {
        let start = BodySettings::new_dynamic().position(spot(number, 12.0) + RVec3::Y);
        let car = world.create_vehicle(&chassis, &start.mass(1500.0), settings)?;
        let input = VehicleInput::default().throttle(0.5).steer(rng.f32() - 0.5);
        world.vehicle_mut(car)?.set_input(input)?;
    }
    Ok(())
}

/// Just above the floor, with bumps of up to 5 cm.
fn rough_ground(world: &mut PhysicsWorld, rng: &mut Rng, cell: f32) -> Result<(), Error> {
    let heights = Vec::from_iter((0..128 * 128).map(|_| 0.05 + 0.05 * rng.f32()));
    let grid = HeightFieldSettings::default()
        .scale(Vec3::new(cell, 1.0, cell))
        .offset(Vec3::new(-32.0, 0.0, -32.0) * cell);
    let ground = BodySettings::new_static().friction(1.0);
    world.create_body(&Shape::new_height_field(128, &heights, &grid)?, &ground)?;
    Ok(())
}

fn block(world: &mut PhysicsWorld, size: u16, settings: BodySettings) -> Result<(), Error> {
    let (shape, side) = (Shape::new_box(Vec3::splat(0.5))?, 2 + size);
    let place =
        |number: u16| [number % side, number / side / side, number / side % side].map(Real::from);
    let start = |number| settings.position(RVec3::from(place(number)) + RVec3::Y * 0.5);
    world.create_bodies((0..4 * side * side).map(|number| (&shape, start(number))))?;
    Ok(())
}

fn awake() -> BodySettings {
    BodySettings::new_dynamic().allow_sleeping(false).friction(0.6)
}

fn spot(number: u16, spacing: Real) -> RVec3 {
    RVec3::new(Real::from(number % 6), 0.0, Real::from(number / 6)) * spacing
}

fn any_turn(rng: &mut Rng) -> Quat {
    Quat::from_array([(); 4].map(|()| rng.f32() - 0.5)).normalize()
}

/// Poured into a bin, so that they tumble over each other and come to rest in layers.
fn heap(
    world: &mut PhysicsWorld,
    rng: &mut Rng,
    size: u16,
    shapes: &[Shape],
    settings: BodySettings,
) -> Result<(), Error> {
    let side = 2 + size;
    let (wall, middle) = (Shape::new_box(Vec3::new(20.0, 20.0, 0.5))?, Real::from(side - 1) * 0.6);
    for quarter in 0..4u8 {
        let turn = Quat::from_rotation_y(f32::from(quarter) * std::f32::consts::FRAC_PI_2);
        let place = RVec3::new(middle, 0.0, middle) + to_rvec3(turn * Vec3::Z) * (middle + 1.3);
        world.create_body(&wall, &BodySettings::new_static().pose((place, turn)))?;
    }
    for (number, shape) in (0..5 * side * side).zip(shapes.iter().cycle()) {
        let [x, z, y] = [number % side, number / side % side, number / side / side].map(Real::from);
        let place = RVec3::new(x, y + 0.7, z) * 1.2 + to_rvec3(any_turn(rng) * Vec3::X * 0.1);
        world.create_body(shape, &settings.pose((place, any_turn(rng))))?;
    }
    Ok(())
}

pub fn scene(fill: Fill, size: u16) -> Result<PhysicsWorld, Error> {
    let mut world = PhysicsWorld::new(WorldSettings::default().max_bodies(1024).worker_threads(0))?;
    let floor = BodySettings::new_static().position(RVec3::NEG_Y).friction(1.0);
    world.create_body(&Shape::new_box(Vec3::new(200.0, 1.0, 200.0))?, &floor)?;
    fill(&mut world, &mut Rng::with_seed(1), size)?;
    Ok(world)
}

/// Returns how many bodies are awake.
pub fn tick(world: &mut PhysicsWorld) -> Result<usize, Error> {
    world.step(DT)?;
    for id in Vec::from_iter(world.character_ids()) {
        let mut character = world.character_mut(id)?;
        let ahead = to_vec3(character.position()).cross(Vec3::Y) + Vec3::X;
        character.update(DT, ahead.normalize() * 4.0)?;
    }
    let mut awake = Vec::new();
    world.read_active_bodies(&mut awake);
    Ok(awake.len())
}
