//! A closed hall. A road runs round two decks, with stairs, a ramp and a lift, and a yard of obstacles.

use super::obj::Mesh;
use super::{Models, Outcome, between, heading};
use fastrand::Rng;
use ferrojolt::prelude::{math::*, *};
use std::f32::consts::{FRAC_PI_2, TAU};

/// From the middle of the hall to the middle of its walls, and from its floor to its ceiling.
pub const HALF_WIDTH: f32 = 24.0;
pub const HEIGHT: f32 = 8.0;

/// The layers of what stands still, and of what moves.
pub const SCENERY: u32 = 1;
pub const MOVING: u32 = 2;

pub const HIGH_DECK: f32 = 3.0;
/// Only a crouching player fits under it.
pub const LOW_DECK: f32 = 1.6;
/// Of the lift's floor at its lowest.
pub const LIFT: Vec3 = Vec3::new(-2.49, 0.05, -9.5);
pub const TURNTABLE: Vec3 = Vec3::new(-7.0, 0.15, 6.0);
pub const BELT: Vec3 = Vec3::new(8.0, 0.1, 6.0);
/// Of the fastest point of the lift, the turntable and the belt, in m/s.
pub const MACHINE_SPEED: f32 = 2.0;

const LIFT_HALF_SIZE: Vec3 = Vec3::new(1.5, 2.0, 1.5);

pub struct Level {
    pub world: PhysicsWorld,
    /// Things to throw, push and stand on.
    pub props: Vec<Prop>,
    pub car: BodyId,
    pub lift: BodyId,
    /// The lift, the turntable and the belt.
    pub machines: [BodyId; 3],
}

#[derive(Clone, Copy)]
pub struct Prop {
    pub id: BodyId,
    pub name: &'static str,
}

impl Level {
    pub fn build(models: &Models, rng: &mut Rng) -> Outcome<Self> {
        let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(0))?;
        add_hall(&mut world, models)?;
        add_decks(&mut world, models)?;
        add_obstacles(&mut world, models, rng)?;
        let props = add_props(&mut world, models, rng)?;

        let moving = BodySettings::new_kinematic().layer(MOVING).friction(0.8);
        let lift = moving.position(lift_position(0.0));
        let lift = world.create_body(&Shape::new_box(LIFT_HALF_SIZE)?, &lift)?;
        let turning = moving.position(to_rvec3(TURNTABLE - Vec3::Y * 0.5));
        let turning = turning.angular_velocity(Vec3::Y * 0.6);
        let turntable = world.create_body(&Shape::new_cylinder(0.5, 3.0)?, &turning)?;
        let running = scenery(BELT - Vec3::Y * 0.5).surface_velocity(Vec3::X * 1.5);
        let belt = world.create_body(&Shape::new_box(Vec3::new(3.0, 0.5, 1.0))?, &running)?;

        let chassis = Shape::new_box(Vec3::new(0.9, 0.3, 2.0))?;
        let car = world.create_vehicle(
            &Shape::new_offset_center_of_mass(&chassis, Vec3::NEG_Y * 0.3)?,
            &BodySettings::new_dynamic().layer(MOVING).pose(road_pose(0.0)).mass(1500.0),
            &VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35),
        )?;
        Ok(Self { world, props, car, lift, machines: [lift, turntable, belt] })
    }

    /// The lift waits for three seconds at each end, and starts and stops at once.
    pub fn run_lift(&mut self, seconds: f64) -> Outcome {
        let phase = (seconds % 10.0) as f32;
        let share = ((phase - 3.0) / 2.0).clamp(0.0, 1.0) - ((phase - 8.0) / 2.0).clamp(0.0, 1.0);
        Ok(self.world.body_mut(self.lift)?.move_to(lift_position(share))?)
    }

    pub fn lift_height(&self) -> Outcome<f32> {
        Ok(to_vec3(self.world.body(self.lift)?.position()).y + LIFT_HALF_SIZE.y)
    }
}

fn lift_position(share: f32) -> RVec3 {
    to_rvec3(LIFT + Vec3::Y * (share * (HIGH_DECK - LIFT.y) - LIFT_HALF_SIZE.y))
}

/// The middle of the road, which is a square with round corners.
pub fn road(angle: f32) -> Vec3 {
    let direction = heading(angle);
    direction * 19.0 / direction.powf(4.0).element_sum().powf(0.25)
}

/// Where a car is set down on the road.
pub fn road_pose(angle: f32) -> Pose {
    let ahead = road(angle + 0.01) - road(angle);
    Pose::new(to_rvec3(road(angle) + Vec3::Y), Quat::from_rotation_y(ahead.x.atan2(ahead.z)))
}

fn scenery(position: Vec3) -> BodySettings {
    BodySettings::new_static().layer(SCENERY).friction(1.0).position(to_rvec3(position))
}

fn mesh((vertices, triangles): &Mesh, scale: f32) -> Outcome<Shape> {
    Ok(Shape::new_scaled(&Shape::new_mesh(vertices, triangles)?.0, Vec3::splat(scale))?)
}

/// Lays a tile with the middle of its top at `top`.
fn lay(world: &mut PhysicsWorld, tile: &Shape, top: Vec3, turn: Quat) -> Outcome {
    world.create_body(tile, &scenery(top - turn * Vec3::Y * 0.05).rotation(turn))?;
    Ok(())
}

fn add_hall(world: &mut PhysicsWorld, models: &Models) -> Outcome {
    let (tile, wall) = (mesh(&models.tile, 1.0)?, mesh(&models.wall, 1.0)?);
    let places = || (0..12u8).map(|i| 4.0 * f32::from(i) + 2.0 - HALF_WIDTH);
    for x in places() {
        for z in places() {
            lay(world, &tile, Vec3::new(x, 0.0, z), Quat::IDENTITY)?;
        }
        for (side, y) in (0..4u8).flat_map(|side| [(side, -0.05), (side, 3.95)]) {
            let turn = Quat::from_rotation_y(FRAC_PI_2 * f32::from(side));
            world
                .create_body(&wall, &scenery(turn * Vec3::new(x, y, HALF_WIDTH)).rotation(turn))?;
        }
    }
    let ceiling = Shape::new_box(Vec3::new(HALF_WIDTH, 0.2, HALF_WIDTH))?;
    world.create_body(&ceiling, &scenery(Vec3::Y * HEIGHT))?;
    Ok(())
}

fn add_decks(world: &mut PhysicsWorld, models: &Models) -> Outcome {
    // A tile may have no underside.
    let (vertices, triangles) = &models.tile;
    let both_sides = MeshSettings::default().two_sided(true);
    let (tile, _) = Shape::new_mesh_with_settings(vertices, triangles, &both_sides)?;
    for (middle, height, stairs) in [(-8.0, HIGH_DECK, -8.0), (8.0, LOW_DECK, 6.0)] {
        for [x, z] in [[-2.0, -10.0], [-2.0, -6.0], [2.0, -10.0], [2.0, -6.0]] {
            lay(world, &tile, Vec3::new(middle + x, height, z), Quat::IDENTITY)?;
        }
        let flight = mesh(&models.stairs, height / 4.0)?;
        world.create_body(&flight, &scenery(Vec3::new(stairs, 0.0, -4.0)))?;
    }
    let slope = Quat::from_rotation_x((LOW_DECK / 4.0).asin());
    lay(world, &tile, Vec3::new(10.0, LOW_DECK, -4.0) + slope * Vec3::Z * 2.0, slope)?;

    // It keeps things from being crushed between the lift and the deck.
    let shaft = Vec3::new(0.15, HIGH_DECK / 2.0 - 0.01, 2.0);
    world.create_body(&Shape::new_box(shaft)?, &scenery(Vec3::new(-4.15, shaft.y, LIFT.z)))?;

    // A hump across the road.
    for (side, x) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0f32)] {
        let slope = Quat::from_rotation_z(-0.1 * x);
        let ridge = Vec3::new(0.0, 4.0 * 0.1f32.sin(), 19.0 + 2.0 * side);
        lay(world, &tile, ridge + slope * Vec3::X * 2.0 * x, slope)?;
    }
    Ok(())
}

fn add_obstacles(world: &mut PhysicsWorld, models: &Models, rng: &mut Rng) -> Outcome {
    let furniture = [mesh(&models.barrel, 0.5)?, mesh(&models.chair, 0.9)?];
    for (i, shape) in (0..14u8).zip(furniture.iter().cycle()) {
        let place = Vec3::new(1.6 * f32::from(i) - 10.4, 0.0, between(rng, 10.0, 12.0));
        let turn = Quat::from_rotation_y(between(rng, 0.0, TAU));
        world.create_body(shape, &scenery(place).rotation(turn))?;
    }
    // Hummocks, some too steep to stand on, whose rim is under the floor.
    let height = |i| {
        let is_rim = [i % 12, i / 12].iter().any(|line| [0, 11].contains(line));
        if is_rim { -0.1 } else { between(rng, 0.0, 0.8) }
    };
    let heights: Vec<_> = (0..12 * 12).map(height).collect();
    let grid = HeightFieldSettings::default().scale(Vec3::new(0.5, 1.0, 0.5));
    let hummocks = Shape::new_height_field(12, &heights, &grid)?;
    world.create_body(&hummocks, &scenery(Vec3::new(-2.5, 0.0, 3.0)))?;
    Ok(())
}

fn add_props(world: &mut PhysicsWorld, models: &Models, rng: &mut Rng) -> Outcome<Vec<Prop>> {
    let hull = |(vertices, _): &Mesh, scale: f32| {
        Shape::new_convex_hull(&vertices.iter().map(|&point| point * scale).collect::<Vec<_>>())
    };
    let kinds = [
        ("crate", Shape::new_box(Vec3::splat(0.25))?, 15.0),
        ("brick", Shape::new_box(Vec3::new(0.1, 0.03, 0.05))?, 2.0),
        ("plank", Shape::new_box(Vec3::new(0.5, 0.02, 0.1))?, 4.0),
        ("ball", Shape::new_sphere(0.11)?, 0.45),
        ("can", Shape::new_cylinder(0.06, 0.035)?, 0.4),
        ("barrel", hull(&models.barrel, 0.35)?, 25.0),
        ("chair", hull(&models.chair, 0.7)?, 6.0),
    ];
    let mut props = Vec::new();
    for (i, (name, shape, mass)) in (0..21u8).zip(kinds.iter().cycle()) {
        let place = Vec3::new(1.2 * f32::from(i) - 12.0, 0.5, between(rng, 1.0, 2.0));
        let settings = BodySettings::new_dynamic().layer(MOVING).position(to_rvec3(place));
        let bounce = if *name == "ball" { 0.6 } else { 0.0 };
        let id = world.create_body(shape, &settings.mass(*mass).restitution(bounce))?;
        props.push(Prop { id, name });
    }
    Ok(props)
}
