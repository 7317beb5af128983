//! The scenes of the menu.

use crate::{DT, Outcome, tint, tinted};
use fastrand::Rng;
use ferrojolt::prelude::{math::*, *};
use std::f32::consts::{FRAC_PI_2, TAU};
use wasm_bindgen::JsError;

#[derive(Clone, Copy)]
pub struct Controls {
    /// Forward and to the right, each from -1 to 1.
    ahead: f32,
    right: f32,
    /// The same in the world, as the camera sees it.
    walk: Vec3,
    jumps: bool,
}

impl Controls {
    pub fn read(numbers: &[f32]) -> Option<Self> {
        let &[ahead, right, x, z, jumps] = numbers else { return None };
        Some(Self { ahead, right, walk: Vec3::new(x, 0.0, z), jumps: jumps > 0.0 })
    }
}

/// Runs before each step. It keeps no state, so that a rewind takes it along.
type Script = Box<dyn Fn(&mut PhysicsWorld, u32, Option<Controls>) -> Outcome>;

pub struct Scene {
    pub world: PhysicsWorld,
    pub script: Script,
    pub centre: Vec3,
    pub radius: f32,
    /// What the camera follows.
    pub player: Option<BodyId>,
}

impl Scene {
    pub fn new(world: PhysicsWorld, centre: Vec3, radius: f32) -> Self {
        Self { world, script: Box::new(|_, _, _| Ok(())), centre, radius, player: None }
    }

    fn script(
        self,
        script: impl Fn(&mut PhysicsWorld, u32, Option<Controls>) -> Outcome + 'static,
    ) -> Self {
        Self { script: Box::new(script), ..self }
    }
}

pub fn named(name: &str) -> Outcome<Scene> {
    match name {
        "pyramid" => pyramid(),
        "pour" => pour(),
        "character" => character(),
        "car" => car(),
        "ragdolls" => ragdolls(),
        "joints" => joints(),
        "cloth" => cloth(),
        _ => Err(JsError::new(&format!("there is no scene {name}"))),
    }
}

pub fn empty_world() -> Outcome<PhysicsWorld> {
    Ok(PhysicsWorld::new(WorldSettings::default())?)
}

/// `top` is the middle of its upper face.
pub fn add_floor(world: &mut PhysicsWorld, top: Vec3, half: f32) -> Outcome {
    add_block(world, top - Vec3::Y, v(half, 1.0, half))
}

fn add_block(world: &mut PhysicsWorld, centre: Vec3, half: Vec3) -> Outcome {
    world.create_body(
        &Shape::new_box(half)?,
        &BodySettings::new_static().position(centre).friction(0.7),
    )?;
    Ok(())
}

fn on_a_floor() -> Outcome<PhysicsWorld> {
    let mut world = empty_world()?;
    add_floor(&mut world, Vec3::ZERO, 200.0)?;
    Ok(world)
}

fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// Square layers of cubes that are `size` across, around `base`.
fn add_pyramid(
    world: &mut PhysicsWorld,
    base: Vec3,
    layers: u8,
    size: f32,
    density: f32,
) -> Outcome {
    let cube = Shape::new_box(Vec3::splat(0.5 * size))?;
    for layer in 0..layers {
        let (side, height) = (layers - layer, f32::from(layer));
        for number in 0..side * side {
            let [x, z] =
                [number % side, number / side].map(|at| f32::from(at) - 0.5 * f32::from(side - 1));
            let place = base + size * v(1.04 * x, 0.5 + height, 1.04 * z);
            world.create_body(
                &cube,
                &tinted(place, 0.9 * height / f32::from(layers)).density(density),
            )?;
        }
    }
    Ok(())
}

fn pyramid() -> Outcome<Scene> {
    let mut world = on_a_floor()?;
    add_pyramid(&mut world, Vec3::ZERO, 13, 1.0, 150.0)?;
    Ok(Scene::new(world, v(0.0, 4.5, 0.0), 15.0))
}

fn pour() -> Outcome<Scene> {
    const ROUNDS: u32 = 150;
    const TICKS_PER_ROUND: u32 = 8;
    let mut world = on_a_floor()?;
    for out in [-5.0, 5.0] {
        add_block(&mut world, v(out, 0.75, 0.0), v(0.2, 0.75, 5.2))?;
        add_block(&mut world, v(0.0, 0.75, out), v(4.8, 0.75, 0.2))?;
    }
    let boxes = [Shape::new_box(Vec3::splat(0.25))?, Shape::new_box(v(0.32, 0.16, 0.2))?];
    Ok(Scene::new(world, v(0.0, 3.0, 0.0), 10.0).script(move |world, tick, _| {
        let round = tick / TICKS_PER_ROUND;
        if tick % TICKS_PER_ROUND != 0 || round >= ROUNDS {
            return Ok(());
        }
        let mut rng = Rng::with_seed(round.into());
        for place in 0..8u8 {
            let around = Quat::from_rotation_y(TAU * f32::from(place) / 8.0 + 0.15 * round as f32);
            let start =
                tinted(around * v(1.3, 9.0, 0.0), 0.45 + 0.45 * (0.09 * round as f32).sin())
                    .rotation(Quat::from_scaled_axis(v(rng.f32(), rng.f32(), rng.f32()) * 3.0))
                    .linear_velocity(Vec3::NEG_Y * 6.0);
            world.create_body(&boxes[rng.usize(0..2)], &start)?;
        }
        Ok(())
    }))
}

fn character() -> Outcome<Scene> {
    let mut world = on_a_floor()?;
    for step in 1..=10u8 {
        let (half, x) = (0.1 * f32::from(step), 0.4 * f32::from(step) - 4.2);
        add_block(&mut world, v(x, half, 0.0), v(0.2, half, 1.5))?;
    }
    add_block(&mut world, v(1.5, 1.0, 0.0), v(1.5, 1.0, 1.5))?;
    add_block(&mut world, v(1.5, 2.0, -9.5), v(1.5, 2.0, 1.5))?;
    add_pyramid(&mut world, v(1.5, 2.0, 0.0), 3, 0.4, 40.0)?;
    add_pyramid(&mut world, v(-3.0, 0.0, 4.5), 4, 0.5, 40.0)?;
    // Each goes to and fro between two places: up beside the landing, and across to the tower.
    let ways = [[v(4.1, 0.0, 0.0), v(4.1, 1.9, 0.0)], [v(1.5, 1.9, -2.6), v(1.5, 3.9, -6.9)]];
    let deck = Shape::new_box(v(1.0, 0.1, 1.0))?;
    let lift = |[start, _]: [Vec3; 2]| {
        (&deck, BodySettings::new_kinematic().position(start).user_data(tint(0.3)))
    };
    let lifts = world.create_bodies(ways.map(lift))?;
    let start = BodySettings::new_kinematic().position(v(-6.5, 0.05, 0.0)).user_data(tint(0.85));
    let figure = Shape::new_standing_capsule(1.8, 0.35)?;
    let player = world.create_character(&figure, &start, &CharacterSettings::default())?;

    let scene = Scene { player: Some(player), ..Scene::new(world, Vec3::ZERO, 7.0) };
    Ok(scene.script(move |world, tick, controls| {
        let time = tick as f32 * DT;
        let along = (0.5 - 0.7 * (0.8 * time).cos()).clamp(0.0, 1.0);
        for (&lift, [start, end]) in lifts.iter().zip(ways) {
            world.body_mut(lift)?.move_to(start.lerp(end, along))?;
        }
        let mut player = world.character_mut(player)?;
        if controls.is_some_and(|controls| controls.jumps) {
            player.jump(5.5)?;
        }
        // Left alone, it climbs the stairs and waits on the lift.
        let idle = Vec3::X * (4.1 - player.position().x).clamp(0.0, 0.55);
        player.update(DT, 4.5 * controls.map_or(idle, |controls| controls.walk))?;
        Ok(())
    }))
}

fn car() -> Outcome<Scene> {
    const SIDE: u32 = 128;
    const SPACING: f32 = 2.0;
    let half = 0.5 * SPACING * (SIDE - 1) as f32;
    let height = |x: f32, z: f32| {
        let out = x.hypot(z);
        let hills = 2.2 * (0.09 * x).sin() * (0.11 * z).cos() + 0.5 * (0.23 * x + 0.19 * z).sin();
        hills * ((out - 22.0) / 18.0).clamp(0.0, 1.0) + 0.012 * (out - 80.0).max(0.0).powi(2)
    };
    let along = |sample: u32| sample as f32 * SPACING - half;
    let heights =
        Vec::from_iter((0..SIDE * SIDE).map(|at| height(along(at % SIDE), along(at / SIDE))));
    let layout =
        HeightFieldSettings::default().offset(v(-half, 0.0, -half)).scale(v(SPACING, 1.0, SPACING));
    let mut world = empty_world()?;
    let terrain = Shape::new_height_field(SIDE, &heights, &layout)?;
    world.create_body(&terrain, &BodySettings::new_static().friction(1.0))?;
    for base in [v(0.0, 0.0, -4.0), v(9.0, 0.0, -12.0), v(-9.0, 0.0, -12.0)] {
        add_pyramid(&mut world, base, 4, 0.7, 30.0)?;
    }

    let (hull, cabin) = (Shape::new_box(v(0.8, 0.25, 2.0))?, cabin()?);
    let parts =
        [CompoundChild::new(&hull, Vec3::ZERO), CompoundChild::new(&cabin, v(0.0, 0.25, -0.3))];
    let chassis =
        Shape::new_offset_center_of_mass(&Shape::new_compound(&parts)?, Vec3::NEG_Y * 0.5)?;
    let start =
        tinted(v(0.0, 1.0, 14.0), 0.85).rotation(Quat::from_rotation_y(0.5 * TAU)).mass(1300.0);
    let car =
        world.create_vehicle(&chassis, &start, &VehicleSettings::car(v(0.92, 0.05, 1.35), 0.42))?;

    let scene = Scene { player: Some(car), ..Scene::new(world, Vec3::ZERO, 8.0) };
    Ok(scene.script(move |world, _, controls| {
        let mut car = world.vehicle_mut(car)?;
        // Left alone, it turns back whenever it is far out.
        let steer = if car.body().position().length() > 30.0 { 0.25 } else { 0.0 };
        let idle = (if car.speed() < 11.0 { 0.8 } else { 0.0 }, steer, false);
        let (ahead, steer, skids) =
            controls.map_or(idle, |keys| (keys.ahead, 0.7 * keys.right, keys.jumps));
        let brakes = ahead * car.speed() < -1.0;
        let input = VehicleInput::default().steer(steer).hand_brake(skids.into());
        Ok(car.set_input(if brakes { input.brake(1.0) } else { input.throttle(ahead) })?)
    }))
}

fn cabin() -> Outcome<Shape> {
    let side = [v(0.75, 0.0, 1.2), v(0.75, 0.0, -1.3), v(0.6, 0.5, 0.5), v(0.6, 0.5, -0.9)];
    Ok(Shape::new_convex_hull(
        side.map(|corner| [corner, corner.with_x(-corner.x)]).as_flattened(),
    )?)
}

fn ragdolls() -> Outcome<Scene> {
    let mut world = on_a_floor()?;
    for step in 1..=6u8 {
        let half = 3.6 - 0.55 * f32::from(step);
        add_block(&mut world, v(0.0, 0.45 * f32::from(step) - 0.225, 0.0), v(half, 0.225, half))?;
    }
    let person = RagdollSettings::humanoid(1.8, 75.0)?;
    Ok(Scene::new(world, v(0.0, 2.0, 0.0), 5.5).script(move |world, tick, _| {
        if tick % 20 != 0 || tick >= 800 {
            return Ok(());
        }
        let mut rng = Rng::with_seed(tick.into());
        let around = Quat::from_rotation_y(0.12 * tick as f32);
        let pose =
            (around * v(0.9, 5.5, 0.0), around * Quat::from_rotation_x(3.0 * rng.f32() - 1.5));
        let (ragdoll, colour) = (world.create_ragdoll(&person, pose)?, tint(0.9 * rng.f32()));
        world.ragdoll_mut(ragdoll)?.go_limp()?;
        for bone in world.ragdoll(ragdoll)?.bodies().to_vec() {
            world.body_mut(bone)?.set_user_data(colour)?;
        }
        Ok(())
    }))
}

fn joints() -> Outcome<Scene> {
    let mut world = on_a_floor()?;

    // A bridge of hinged planks, with a load.
    let (plank, mut last) = (Shape::new_box(v(0.22, 0.06, 1.2))?, None);
    let arch = |at: f32| v(0.5 * at - 6.0, 2.0 + 0.006 * (at - 12.0).powi(2), -4.0);
    for number in 0..24u8 {
        let at = f32::from(number);
        let slope = Quat::from_rotation_z((arch(at + 1.0) - arch(at)).truncate().to_angle());
        let next =
            world.create_body(&plank, &tinted(arch(at + 0.5), 0.3 * at / 24.0).rotation(slope))?;
        world.create_joint(
            last.replace(next),
            next,
            &JointSettings::hinge(arch(at), Vec3::Z).collide(false),
        )?;
        if number == 23 {
            world.create_joint(None, next, &JointSettings::hinge(arch(24.0), Vec3::Z))?;
        }
    }
    for x in [-6.8, 6.8] {
        add_block(&mut world, v(x, 1.45, -4.0), v(0.7, 1.45, 1.4))?;
    }
    add_pyramid(&mut world, v(0.0, 2.6, -4.0), 3, 0.5, 200.0)?;

    // A wrecking ball on a chain.
    add_block(&mut world, v(-3.0, 3.6, 0.0), v(0.15, 3.6, 0.15))?;
    add_block(&mut world, v(-3.0, 7.35, 1.5), v(0.15, 0.15, 1.65))?;
    let (link, mut last) = (Shape::new_capsule(0.15, 0.09)?, None);
    let chain = |at: f32| v(-3.0 - 0.45 * at, 7.1, 3.0);
    for at in (0..12u8).map(f32::from) {
        let level =
            tinted(chain(at + 0.5), 0.45).rotation(Quat::from_rotation_z(FRAC_PI_2)).mass(15.0);
        let next = world.create_body(&link, &level)?;
        world.create_joint(
            last.replace(next),
            next,
            &JointSettings::point(chain(at)).collide(false),
        )?;
    }
    let ball =
        world.create_body(&Shape::new_sphere(0.7)?, &tinted(chain(13.5), 0.9).mass(300.0))?;
    world.create_joint(last, ball, &JointSettings::point(chain(12.0)).collide(false))?;
    add_pyramid(&mut world, v(-1.5, 0.0, 3.0), 5, 0.5, 60.0)?;

    // A motor that sweeps the floor.
    let hub = v(4.5, 0.35, 3.0);
    let paddle = world.create_body(&Shape::new_box(v(2.4, 0.25, 0.12))?, &tinted(hub, 0.7))?;
    let motor = Motor::velocity(1.5).max_force(2e4);
    world.create_joint(None, paddle, &JointSettings::hinge(hub, Vec3::Y).motor(motor))?;
    Ok(Scene::new(world, v(-0.5, 2.5, 0.0), 10.0))
}

fn cloth() -> Outcome<Scene> {
    const SIDE: u32 = 28;
    let mut world = on_a_floor()?;
    let fabric =
        SoftBodySettings::default().mass(1.5).friction(0.6).vertex_radius(0.03).linear_damping(0.6);

    let globe =
        BodySettings::new_static().position(v(1.8, 1.0, 0.5)).friction(0.8).user_data(tint(0.1));
    world.create_body(&Shape::new_sphere(1.0)?, &globe)?;
    world.create_soft_body(&SoftBodyMesh::grid(SIDE, SIDE, 0.13)?, v(0.05, 3.2, -1.25), &fabric)?;

    add_block(&mut world, v(-4.0, 2.5, -1.5), v(0.05, 2.5, 0.05))?;
    let on_pole = Vec::from_iter((0..16).map(|row| row * 24));
    let flag = SoftBodyMesh::grid(24, 16, 0.13)?.with_pins(&on_pole)?;
    let flag = world.create_soft_body(
        &flag,
        (v(-3.9, 4.9, -1.5), Quat::from_rotation_x(FRAC_PI_2)),
        &fabric,
    )?;
    add_pyramid(&mut world, v(-2.0, 0.0, 1.8), 3, 0.45, 20.0)?;

    Ok(Scene::new(world, v(-0.5, 2.0, 0.0), 5.5).script(move |world, tick, _| {
        let time = tick as f32 * DT;
        let wind = v(26.0 + 8.0 * (1.3 * time).sin(), 6.0, 16.0 * (3.1 * time).sin());
        Ok(world.soft_body_mut(flag)?.add_force(wind)?)
    }))
}
