//! Soft bodies on static and kinematic ones.

use crate::soft_bodies::{globe, vertices};
use crate::support::*;

fn cloth() -> SoftBodyMesh {
    SoftBodyMesh::grid(6, 6, 0.1).unwrap()
}

fn throw(world: &mut PhysicsWorld, id: SoftBodyId, velocity: Vec3) -> Outcome {
    let all: Vec<_> = (0..vertices(world, id).len() as u32).map(|at| (at, velocity)).collect();
    Ok(world.soft_body_mut(id)?.set_velocities(&all)?)
}

fn mean_velocity(world: &PhysicsWorld, id: SoftBodyId) -> Vec3 {
    let mut velocities = Vec::new();
    world.soft_body(id).unwrap().read_velocities(&mut velocities);
    velocities.iter().sum::<Vec3>() / velocities.len() as f32
}

fn run_for(world: &mut PhysicsWorld, seconds: f32, rate: f32) {
    for _ in 0..(seconds * rate).round() as u32 {
        assert!(world.step(1.0 / rate).unwrap().is_complete());
    }
}

#[test]
fn fast_cloth_is_stopped_by_thin_ground() -> Outcome {
    let bumps = |x: f32, z: f32| 0.3 * (x * 1.3).sin() * (z * 0.9).cos();
    let (corners, triangles) = grid(40, 1.0, bumps);
    let heights: Vec<f32> = corners.iter().map(|corner| corner.y).collect();
    let centered = HeightFieldSettings::default().offset(v(-20.0, 0.0, -20.0));
    let grounds = [
        block(20.0, 0.005, 20.0),
        Shape::new_mesh(&corners, &triangles)?.0,
        Shape::new_height_field(41, &heights, &centered)?,
    ];
    let (points, faces) = globe();
    for (ground, mesh) in grounds.iter().flat_map(|ground| {
        [cloth(), SoftBodyMesh::solid(&points, &faces).unwrap()].map(|mesh| (ground, mesh))
    }) {
        for (rate, speed) in [(30.0, 15.0), (30.0, 200.0), (60.0, 60.0), (240.0, 400.0)] {
            let mut world = empty_world();
            world.create_body(ground, &fixed(0.0, 0.0, 0.0))?;
            // The nearest surface is not the one in its way.
            world.create_body(&block(0.1, 2.0, 2.0), &fixed(-0.7, 2.0, 0.0))?;
            let id = world.create_soft_body(&mesh, at(0.0, 2.0, 0.0), &Default::default())?;
            throw(&mut world, id, v(0.05, -1.0, 0.02) * speed)?;
            run_for(&mut world, 0.3, rate);
            for vertex in vertices(&world, id) {
                let below = from_above(ground, vertex.x, vertex.z, 5.0).ok_or("it slid off")?;
                let height = vertex.y - to_vec3(below.point).y;
                assert!(height > -0.01, "{height} m on {ground:?}, {speed} m/s at {rate} Hz");
            }
        }
    }
    Ok(())
}

#[test]
fn cloth_hangs_over_a_rail_that_is_thinner_than_its_weave() -> Outcome {
    for rail in [block(0.01, 0.01, 1.0), block(0.005, 0.5, 1.0)] {
        let mut world = empty_world();
        world.create_body(&rail, &fixed(0.25, -rail.bounds().max.y, 0.0).friction(1.0))?;
        let id = world.create_soft_body(&cloth(), at(0.0, 1.0, 0.0), &Default::default())?;
        run(&mut world, 90);
        assert!(vertices(&world, id)[2].y > -0.06, "{}", vertices(&world, id)[2]);
    }
    Ok(())
}

#[test]
fn cloth_is_carried_by_what_moves_under_it() -> Outcome {
    for rate in [30.0, 60.0, 240.0] {
        let (slide, creep, lift) = (Vec3::X, Vec3::Z * 0.01, v(0.5, 3.0, 0.0));
        for (ground, expected) in [
            (fixed(0.0, -0.02, 0.0).surface_velocity(slide), slide),
            (fixed(0.0, -0.02, 0.0).surface_velocity(creep), creep),
            (kinematic(0.0, -0.02, 0.0).linear_velocity(slide), slide),
            (kinematic(0.0, -0.02, 0.0).linear_velocity(lift), lift),
            (dynamic(0.0, -0.02, 0.0).linear_velocity(slide).gravity_scale(0.0).mass(1e6), slide),
        ] {
            let mut world = empty_world();
            world.create_body(&block(9.0, 0.01, 9.0), &ground)?;
            let id = world.create_soft_body(&cloth(), RVec3::ZERO, &Default::default())?;
            run_for(&mut world, 1.0, rate);
            let before = vertices(&world, id)[14];
            run_for(&mut world, 1.0, rate);
            near(vertices(&world, id)[14] - before, expected, 0.02 * expected.length());
        }
    }
    Ok(())
}

#[test]
fn cloth_slides_and_bounces_as_the_ground_says() -> Outcome {
    let undamped = SoftBodySettings::default().linear_damping(0.0).friction(1.0);
    for (ground, rate) in [(block(9.0, 0.01, 9.0), 30.0), (flat_mesh(20, 1.0), 240.0)] {
        let start = fixed(0.0, -ground.bounds().max.y, 0.0);
        for friction in [0.0f32, 0.09, 0.36] {
            let mut world = empty_world();
            world.create_body(&ground, &start.friction(friction))?;
            let id = world.create_soft_body(&cloth(), at(0.0, 0.01, 0.0), &undamped)?;
            throw(&mut world, id, Vec3::X * 4.0)?;
            run_for(&mut world, 0.5, rate);
            // Frictions combine by their geometric mean.
            near(mean_velocity(&world, id).x, 4.0 - friction.sqrt() * G * 0.5, 0.05);
        }
        let mut world = space();
        world.create_body(&ground, &start.restitution(0.6))?;
        let id = world.create_soft_body(&cloth(), at(0.0, 0.5, 0.0), &undamped)?;
        throw(&mut world, id, Vec3::NEG_Y * 5.0)?;
        run_for(&mut world, 0.5, rate);
        near(mean_velocity(&world, id), Vec3::Y * 3.0, 0.05);
    }
    Ok(())
}

#[test]
fn a_hook_decides_for_cloth_as_for_bodies() -> Outcome {
    for ledge in [block(2.0, 0.01, 2.0), flat_mesh(4, 1.0)] {
        let mut world = empty_world();
        world.create_body(&ledge, &fixed(0.0, 0.0, 0.0).contact_hook(true))?;
        let id = world.create_soft_body(&cloth(), at(0.0, -0.3, 0.0), &Default::default())?;
        throw(&mut world, id, Vec3::Y * 4.0)?;
        for _ in 0..90 {
            world.step_with_hook(DT, |pending| {
                assert_eq!(pending.soft_body(), Some(id));
                if pending.contact().normal.y < 0.7 {
                    pending.reject();
                } else {
                    pending.set_surface_velocity(Vec3::X * 0.5).unwrap();
                }
            })?;
        }
        near(vertices(&world, id)[14].y, ledge.bounds().max.y + 0.01, 0.003);
        near(mean_velocity(&world, id), Vec3::X * 0.5, 0.02);
    }
    Ok(())
}
