//! Steps of the worlds that most games have. It uses only what release 0.1.0 had, so a copy of this
//! file measures that too.
//!
//! `cargo bench --bench everyday -- cars` runs one scene, and its peak of memory is then its own.

use ferrojolt::prelude::{math::*, *};
use std::time::Instant;
use std::{env, fs};

type Outcome<T = ()> = Result<T, ferrojolt::Error>;
type Build = fn(&mut PhysicsWorld) -> Outcome;

const DT: f32 = 1.0 / 60.0;
const STEPS: usize = 300;
/// Each stretch of so many steps keeps its best time.
const STRETCH: usize = 10;

fn main() -> Outcome {
    let wanted: Vec<String> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let rounds = env::var("ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(9);
    let scenes: [(&str, Build); 9] = [
        ("ten-bodies", ten_bodies),
        ("one-ragdoll", |world| ragdolls(world, 1)),
        ("ragdolls", |world| ragdolls(world, 60)),
        ("cars", cars),
        ("characters", characters),
        ("flags", flags),
        ("net", net),
        ("asleep", asleep),
        ("ten-among-sleepers", |world| asleep(world).and_then(|()| ten_bodies(world))),
    ];
    for (name, build) in scenes {
        if !wanted.is_empty() && !wanted.iter().any(|wanted| wanted == name) {
            continue;
        }
        let mut best = [f64::INFINITY; STEPS / STRETCH];
        for _ in 0..rounds {
            let mut world = PhysicsWorld::new(WorldSettings::default().worker_threads(1))?;
            let floor = Shape::new_box(Vec3::new(400.0, 1.0, 400.0))?;
            world.create_body(&floor, &BodySettings::new_static().position(RVec3::NEG_Y))?;
            build(&mut world)?;
            let walkers: Vec<_> = world.character_ids().collect();
            for best in &mut best {
                let start = Instant::now();
                for _ in 0..STRETCH {
                    for &walker in &walkers {
                        world.character_mut(walker)?.update(DT, Vec3::X * 2.0)?;
                    }
                    assert!(world.step(DT)?.is_complete());
                }
                *best = best.min(start.elapsed().as_secs_f64());
            }
        }
        let step = 1e6 * best.iter().sum::<f64>() / STEPS as f64;
        println!("{name:<20}{step:>10.2} µs a step{}", peak().unwrap_or_default());
    }
    Ok(())
}

/// On Linux.
fn peak() -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map(String::from)
}

/// In layers of `side` by `side`.
fn cell(number: u16, side: u16) -> Vec3 {
    Vec3::from([number % side, number / side / side, number / side % side].map(f32::from))
}

/// Crates and balls fall onto each other, and stay awake.
fn ten_bodies(world: &mut PhysicsWorld) -> Outcome {
    let shapes = [Shape::new_box(Vec3::splat(0.4))?, Shape::new_sphere(0.4)?];
    for (number, shape) in (0..10).zip(shapes.iter().cycle()) {
        let position = 1.1 * cell(number, 2) + Vec3::new(0.03 * f32::from(number) - 20.0, 0.5, 0.0);
        let settings = BodySettings::new_dynamic().allow_sleeping(false);
        world.create_body(shape, &settings.position(to_rvec3(position)))?;
    }
    Ok(())
}

/// They go limp, some above others, and stay awake.
fn ragdolls(world: &mut PhysicsWorld, count: u16) -> Outcome {
    world.set_simulation(world.simulation().allow_sleeping(false))?;
    let skeleton = RagdollSettings::humanoid(1.8, 75.0)?;
    for number in 0..count {
        let layer = cell(number, 5).y;
        let position = 2.0 * cell(number, 5) + Vec3::new(0.1 * layer, 0.1, 0.15 * layer);
        world.create_ragdoll(&skeleton, to_rvec3(position))?;
    }
    Ok(())
}

/// A hundred drive in circles.
fn cars(world: &mut PhysicsWorld) -> Outcome {
    let chassis = Shape::new_box(Vec3::new(0.9, 0.3, 2.0))?;
    let settings = VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35);
    for number in 0..100 {
        let position = to_rvec3(20.0 * cell(number, 10) + Vec3::Y);
        let body = BodySettings::new_dynamic().position(position).mass(1500.0);
        let car = world.create_vehicle(&chassis, &body, &settings)?;
        world.vehicle_mut(car)?.set_input(VehicleInput::default().throttle(0.4).steer(0.5))?;
    }
    Ok(())
}

/// A hundred walk past pillars.
fn characters(world: &mut PhysicsWorld) -> Outcome {
    let (person, pillar) = (Shape::new_standing_capsule(1.8, 0.3)?, Shape::new_cylinder(2.0, 0.4)?);
    for number in 0..100 {
        let place = 3.0 * cell(number, 10);
        let start = BodySettings::new_kinematic().position(to_rvec3(place));
        world.create_character(&person, &start, &CharacterSettings::default())?;
        let beside = to_rvec3(place + Vec3::new(1.5, 2.0, 0.5));
        world.create_body(&pillar, &BodySettings::new_static().position(beside))?;
    }
    Ok(())
}

/// Ten of 400 vertices swing down from one edge, and half of them meet a crate.
fn flags(world: &mut PhysicsWorld) -> Outcome {
    world.set_simulation(world.simulation().allow_sleeping(false))?;
    let cloth = SoftBodyMesh::grid(20, 20, 0.1)?.with_pins(&Vec::from_iter(0..20))?;
    for number in 0..10 {
        let place = 5.0 * cell(number, 10);
        world.create_soft_body(&cloth, to_rvec3(place + 2.5 * Vec3::Y), &Default::default())?;
        if number % 2 == 0 {
            let below = BodySettings::new_static().position(to_rvec3(place + 0.5 * Vec3::ONE));
            world.create_body(&Shape::new_box(Vec3::splat(0.5))?, &below)?;
        }
    }
    Ok(())
}

/// 2,500 balls on ball joints, which hang from two edges.
fn net(world: &mut PhysicsWorld) -> Outcome {
    let (ball, mut knots) = (Shape::new_sphere(0.3)?, Vec::new());
    for number in 0..2500 {
        let place = cell(number, 50) + 100.0 * Vec3::Y;
        let settings = BodySettings::new_dynamic().allow_sleeping(false).position(to_rvec3(place));
        let knot = world.create_body(&ball, &settings)?;
        for (way, back, is_inner) in [(Vec3::X, 1, number % 50 > 0), (Vec3::Z, 50, number >= 50)] {
            let before = is_inner.then(|| knots[knots.len() - back]);
            world.create_joint(before, knot, &JointSettings::point(to_rvec3(place - 0.5 * way)))?;
        }
        knots.push(knot);
    }
    Ok(())
}

/// 10,000 crates.
fn asleep(world: &mut PhysicsWorld) -> Outcome {
    let shape = Shape::new_box(Vec3::splat(0.5))?;
    let at = |number| to_rvec3(2.0 * cell(number, 100) + 0.5 * Vec3::Y);
    let settings = |number| BodySettings::new_dynamic().position(at(number)).asleep(true);
    world.create_bodies((0..10_000).map(|number| (&shape, settings(number))))?;
    world.optimize_broad_phase();
    Ok(())
}
