//! What default cloth holds, and what holds it.

use crate::support::*;

/// A level square of 2 m around the origin, pinned along its rim or along two sides.
fn hammock(world: &mut PhysicsWorld, weave: f32, whole_rim: bool) -> Outcome<SoftBodyId> {
    let side = (2.0 / weave).round() as u32 + 1;
    let on_edge = |at: u32| at.is_multiple_of(side - 1);
    let pins: Vec<u32> = (0..side * side)
        .filter(|at| on_edge(at % side) || (whole_rim && on_edge(at / side)))
        .collect();
    let mesh = SoftBodyMesh::grid(side, side, weave)?.with_pins(&pins)?;
    Ok(world.create_soft_body(&mesh, at(-1.0, 0.0, -1.0), &SoftBodySettings::default())?)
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

/// Fails if one of the bodies gets below the hammock without having gone over its rim.
fn assert_held(world: &mut PhysicsWorld, ids: &[BodyId], rate: f32, case: &str) -> Outcome {
    for _ in 0..(1.5 * rate) as u32 {
        assert!(world.step(1.0 / rate)?.is_complete());
        for at in ids.iter().map(|&id| place(world, id)) {
            if at.x.abs().max(at.z.abs()) > 0.95 {
                return Ok(());
            }
            assert!(at.y > -0.6, "{case} at {rate} Hz is at {at}");
        }
    }
    Ok(())
}

#[test]
fn a_hammock_holds_ordinary_things() -> Outcome {
    let tilted = Quat::from_rotation_x(0.4) * Quat::from_rotation_z(0.7);
    for (rate, weave, whole_rim, drop) in [
        (60.0, 0.1, false, 0.0),
        (30.0, 0.1, true, 2.0),
        (60.0, 0.25, false, 2.0),
        (240.0, 0.25, true, 0.5),
    ] {
        for (name, shape, mass) in things()? {
            let mut world = empty_world();
            hammock(&mut world, weave, whole_rim)?;
            let start =
                at(0.13, 0.0, 0.07) + to_rvec3(Vec3::Y * (drop + shape.bounds().max.length()));
            let start = BodySettings::new_dynamic().position(start).rotation(tilted).mass(mass);
            let id = world.create_body(&shape, &start)?;
            assert_held(&mut world, &[id], rate, &format!("a {name} on a weave of {weave} m"))?;
        }
    }
    Ok(())
}

#[test]
fn a_ball_and_a_ragdoll_come_to_rest_in_a_hammock() -> Outcome {
    for is_ball in [true, false] {
        let mut world = empty_world();
        hammock(&mut world, 0.1, true)?;
        if is_ball {
            world.create_body(&ball(0.3), &dynamic(0.0, 0.3, 0.0).mass(5.0))?;
        } else {
            let lying = Pose::new(at(0.0, 0.3, -0.9), Quat::from_rotation_x(1.5));
            world.create_ragdoll(&RagdollSettings::humanoid(1.8, 75.0)?, lying)?;
        }
        run(&mut world, 240);
        for id in world.body_ids() {
            assert!(place(&world, id).y > -0.3, "{}", place(&world, id));
            near(velocity(&world, id), Vec3::ZERO, 0.2);
        }
    }
    Ok(())
}
