//! With `cross-platform-deterministic`, every CPU and system gives these very hashes. A change to the
//! step changes them; `.ci/heavy` then shows that the new ones hold elsewhere too.
//!
//! The scenes use no sine or power, whose results differ between systems.

use crate::rollback::{fair, play};
use crate::support::*;
use fastrand::Rng;
use ferrojolt::{CombineRule, Solver};

/// For each solver, those of `fair`, `yard` and `shore`.
const SINGLE: [[u64; 3]; 2] = [
    [0x24d90727aca5eaec, 0xba338ed32aa5d359, 0x3b872c83642c8d3a],
    [0x5777057f31d5d6db, 0xbc13b9c0ee7ea93c, 0xf04828f8c96b7101],
];
const DOUBLE: [[u64; 3]; 2] = [
    [0x949379d275a25393, 0x9d458098016d6657, 0xa5ba39495fb687e4],
    [0xec46579a3325dabd, 0xc2e6a704b6aa4795, 0x739513b936a22a1d],
];

/// What `fair` lacks: stacks, a heap on a mesh, a net, heavy loads, and the rarer settings of a body.
fn yard(threads: u32) -> Outcome<PhysicsWorld> {
    let (mut world, rng) =
        (PhysicsWorld::new(small().worker_threads(threads))?, &mut Rng::with_seed(1));
    let (vertices, triangles) =
        grid(24, 1.0, |x, z| if x > 0.0 { 0.02 * (x * x + z * z) } else { 0.0 });
    world.create_body(&Shape::new_mesh(&vertices, &triangles)?.0, &fixed(0.0, 0.0, 0.0))?;
    for (row, place) in (0..6u8).flat_map(|row| (row..6).map(move |place| (row, place))) {
        let (y, z) = (0.25 + 0.5 * f32::from(row), 0.5 * f32::from(place) - 0.25 * f32::from(row));
        let mass = if row == 5 { 100.0 } else { 1.0 };
        world.create_body(&cube(0.25), &dynamic(-6.0, y, z).mass(mass).report_contacts(true))?;
    }
    let rock = Shape::new_convex_hull(&[(); 14].map(|()| in_cube(rng, 0.3)))?;
    let halves = [-0.2, 0.2].map(|x| CompoundChild::new(&rock, Vec3::X * x));
    let shapes = [
        Shape::new_compound(&halves)?,
        rock.clone(),
        ball(0.2),
        block(0.4, 0.05, 0.2),
        Shape::new_capsule(0.3, 0.1)?,
        Shape::new_cylinder(0.2, 0.2)?,
    ];
    for (number, shape) in (0..120u8).zip(shapes.iter().cycle()) {
        let at = in_cube(rng, 1.0) + v(5.0, 3.0 + 0.15 * f32::from(number), 0.0);
        let body = dynamic(at.x, at.y, at.z).angular_velocity(in_cube(rng, 9.0));
        let body = match number % 7 {
            0 => body.restitution(0.7).restitution_rule(Some(CombineRule::Average)),
            1 => body.rolling_resistance(0.1).friction_rule(Some(CombineRule::Maximum)),
            2 => body.locked_axes(LockedAxes::PLANE_XY),
            3 => body.surface_velocity(Vec3::Z).contact_hook(true),
            _ => body,
        };
        world.create_body(shape, &body)?;
    }
    let mut knots = Vec::new();
    for number in 0..64u8 {
        let place =
            v(f32::from(number % 8), 10.0, f32::from(number / 8)) * 0.5 - v(10.0, 0.0, 10.0);
        let knot = world.create_body(&ball(0.1), &dynamic(place.x, place.y, place.z))?;
        let pin = |way: Vec3| JointSettings::point(to_rvec3(place - 0.25 * way));
        let before = |back: usize, has_one: bool| has_one.then(|| knots[knots.len() - back]);
        world.create_joint(before(1, number % 8 > 0), knot, &pin(Vec3::X))?;
        world.create_joint(before(8, number >= 8), knot, &pin(Vec3::Z))?;
        knots.push(knot);
    }
    let bullet = dynamic(-60.0, 1.0, 1.2).linear_velocity(Vec3::X * 150.0).mass(0.05);
    world.create_body(&ball(0.02), &bullet.continuous_collision(true))?;
    world.create_body(&cube(1.0), &fixed(5.0, 3.0, 0.0).sensor(true))?;
    Ok(world)
}

/// Terrain with materials under a two-sided roof, parts, an ignored pair and a probe that detects all.
fn shore(threads: u32) -> Outcome<PhysicsWorld> {
    let (mut world, rng) =
        (PhysicsWorld::new(small().worker_threads(threads))?, &mut Rng::with_seed(2));
    let (grips, stripes) = ([0.05, 0.9].map(rough), [0, 1].repeat(128));
    let heights: Vec<f32> = (0..17 * 17).map(|_| 0.4 * rng.f32()).collect();
    let terrain = HeightFieldSettings::default().materials(&grips, &stripes);
    world
        .create_body(&Shape::new_height_field(17, &heights, &terrain)?, &fixed(-8.0, 0.0, -8.0))?;
    let (vertices, triangles) = grid(4, 4.0, |_, _| 4.0);
    let both_sides = MeshSettings::default().two_sided(true);
    let roof = Shape::new_mesh_with_settings(&vertices, &triangles, &both_sides)?.0;
    world.create_body(&roof, &fixed(0.0, 0.0, 0.0))?;
    let mallet = assembly(&[
        (&cube(0.2), Vec3::ZERO, own().density(Some(8000.0)).restitution(Some(0.5))),
        (&block(0.4, 0.05, 0.05), Vec3::X * 0.6, own().friction(Some(1.0)).report_contacts(true)),
        (&ball(0.3), Vec3::X, own().sensor(true)),
    ]);
    let mut thrown = Vec::new();
    for shape in [mallet, cube(0.2), ball(0.3)].iter().cycle().take(30) {
        let at = in_cube(rng, 1.0) * v(4.0, 0.5, 4.0) + Vec3::Y * 2.0;
        let body = dynamic(at.x, at.y, at.z).linear_velocity(in_cube(rng, 2.0) + Vec3::Y * 7.0);
        thrown.push(world.create_body(shape, &body)?);
    }
    world.set_pair_ignored(thrown[0], thrown[1], true)?;
    let probe = kinematic(-6.0, 0.5, 0.0).linear_velocity(Vec3::X * 4.0);
    world.create_body(&cube(0.5), &probe.detect_all(true).report_contacts(true))?;
    Ok(world)
}

fn hashes(solver: Solver, threads: u32) -> Outcome<[u64; 3]> {
    let mut worlds = [fair(threads)?, yard(threads)?, shore(threads)?];
    for world in &mut worlds {
        world.set_simulation(world.simulation().solver(solver))?;
    }
    play(&mut worlds[0], Rng::with_seed(1), 120);
    for _ in 0..150 {
        worlds[1].step_with_hook(DT, |pending| _ = pending.set_friction(0.9))?;
        for id in worlds[2].body_ids().skip(2).take(30).collect::<Vec<_>>() {
            worlds[2].body_mut(id)?.apply_buoyancy(DT, &Fluid::new(at(0.0, 0.3, 0.0)))?;
        }
        worlds[2].step(DT)?;
    }
    Ok(worlds.map(|world| world.state_hash()))
}

#[test]
fn scenes_with_every_feature_end_alike_on_any_threads_and_any_platform() -> Outcome {
    let found = [hashes(Solver::Substepping, 0)?, hashes(Solver::Jolt, 0)?];
    for threads in [3, 15] {
        assert_eq!(hashes(Solver::Substepping, threads)?, found[0]);
    }
    if cfg!(feature = "cross-platform-deterministic") {
        let pinned = if cfg!(feature = "double-precision") { DOUBLE } else { SINGLE };
        assert_eq!(found, pinned, "{found:#018x?}");
    }
    Ok(())
}
