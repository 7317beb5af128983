//! What default cloth holds, and what holds it.

use crate::support::*;

/// A level square of 2 m around the origin, pinned along its rim or along two sides.
fn hammock(world: &mut PhysicsWorld, weave: f32, whole_rim: bool) -> Outcome<SoftBodyId> {
    let side = (2.0 / weave).round() as u32 + 1;
    let on_edge = |at: u32| at.is_multiple_of(side - 1);
    let pins: Vec<u32> =
        (0..side * side).filter(|at| on_edge(at % side) || (whole_rim && on_edge(at / side))).collect();
    let mesh = SoftBodyMesh::grid(side, side, weave)?.with_pins(&pins)?;
    Ok(world.create_soft_body(&mesh, at(-1.0, 0.0, -1.0), &SoftBodySettings::default().tethered(std::env::var("LOOSE").is_err()))?)
}

fn things() -> Outcome<Vec<(&'static str, Shape, f32)>> {
    let shard = [v(0.0, -0.3, 0.0), v(0.2, 0.1, 0.0), v(-0.1, 0.1, 0.2), v(-0.1, 0.15, -0.2)];
    Ok(vec![
        ("ball", ball(0.3), 5.0),
        ("heavy ball", ball(0.2), 80.0),
        ("marble", ball(0.01), 0.1),
        ("shot", ball(0.04), 7.0),
        ("die", cube(0.015), 0.1),
        ("crate", cube(0.25), 80.0),
        ("tray", block(0.3, 0.01, 0.3), 2.0),
        ("rod", Shape::new_capsule(0.3, 0.02)?, 3.0),
        ("log", Shape::new_capsule(0.3, 0.15)?, 40.0),
        ("shard", Shape::new_convex_hull(&shard)?, 20.0),
        ("can", Shape::new_cylinder(0.06, 0.035)?, 0.4),
    ])
}

#[test]
fn explore() -> Outcome {
    let get = |name: &str, default: &str| -> Vec<f32> { std::env::var(name).unwrap_or(default.into()).split(',').map(|n| n.parse().unwrap()).collect() };
    for rim in get("RIM", "1") { for rate in get("RATE", "60") { for weave in get("WEAVE", "0.1") { for height in get("DROP", "2") {
        println!("rim {rim} rate {rate} weave {weave} drop {height}");
        let mut all = things()?; all.push(("ragdoll", ball(0.1), 0.0));
        for (name, shape, mass) in all {
            if std::env::var("ONLY").is_ok_and(|only| only != name) { continue }
            let clock = std::time::Instant::now();
            let mut world = empty_world();
            let cloth = hammock(&mut world, weave, rim > 0.0)?;
            if height > 0.0 { run(&mut world, 100); } if std::env::var("TRACE").is_ok() { run(&mut world, 300); let mut vs = Vec::new(); world.soft_body(cloth)?.read_velocities(&mut vs); println!("alone {} {:?}", vs.iter().map(|v| v.length()).fold(0.0, f32::max), world.soft_body(cloth)?.bounds()); }
            let start = BodySettings::new_dynamic().position(at(0.13, height + shape.bounds().max.length() * 0.7, 0.07)).rotation(Quat::from_rotation_x(0.4) * Quat::from_rotation_z(0.7));
            let ids = if mass > 0.0 { vec![world.create_body(&shape, &start.mass(mass))?] } else {
                world.create_ragdoll(&RagdollSettings::humanoid(1.8, 75.0)?, Pose::new(at(0.0, height + 0.3, -0.9), Quat::from_rotation_x(1.5)))?;
                world.body_ids().collect()
            };
            let (mut low, mut rebound, mut slept) = (9.0f32, -9.0f32, 0.0);
            let mut landed = false;
            for step in 0..(get("SECS", "5")[0] * rate) as usize {
                assert!(world.step(1.0 / rate)?.is_complete());
                let y = place(&world, ids[0]).y;
                low = ids.iter().map(|&id| place(&world, id).y).fold(low, f32::min);
                landed |= step > 3 && velocity(&world, ids[0]).y > 0.0;
                if landed { rebound = rebound.max(y) }
                if slept == 0.0 && !awake(&world, ids[0]) && !world.soft_body(cloth)?.is_active() { slept = step as f32 / rate }
                if std::env::var("TRACE").is_ok() { let mut vs = Vec::new(); world.soft_body(cloth)?.read_velocities(&mut vs); println!("{step} {:.3} {:.3} {:.3}", place(&world, ids[0]), velocity(&world, ids[0]), vs.iter().map(|v| v.length()).fold(0.0, f32::max)); }
                if y < -3.0 { break }
            }
            let end = place(&world, ids[0]);
            if std::env::var("BAD").is_err() || low < -0.9 {
            println!("  {name:10} low {low:.2} rebound {rebound:.2} end {end:.2} speed {:.2} slept {slept:.1} {:?} {}", velocity(&world, ids[0]).length(), clock.elapsed().as_millis(), if end.y < -1.5 {"LOST"} else {""}); }
        }
    }}}}
    Ok(())
}
