//! Meshes that bodies meet from behind.

use crate::support::*;
use fastrand::Rng;

fn two_sided(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Shape {
    let settings = MeshSettings::default().two_sided(true);
    Shape::new_mesh_with_settings(vertices, triangles, &settings).unwrap().0
}

fn reversed(triangles: &[[u32; 3]], mut which: impl FnMut() -> bool) -> Vec<[u32; 3]> {
    triangles.iter().map(|&[a, b, c]| if which() { [a, c, b] } else { [a, b, c] }).collect()
}

/// Level floors at y = 0, in every winding and wrapping.
fn floors() -> Outcome<Vec<Shape>> {
    let ((vertices, triangles), mut rng) = (grid(8, 1.0, |_, _| 0.0), Rng::with_seed(1));
    let up = two_sided(&vertices, &triangles);
    let down = two_sided(&vertices, &reversed(&triangles, || true));
    let aside = cube(0.5);
    let parts = [CompoundChild::new(&aside, Vec3::X * 9.0), CompoundChild::new(&down, Vec3::ZERO)];
    Ok(vec![
        two_sided(&vertices, &reversed(&triangles, || rng.bool())),
        Shape::new_compound(&parts)?,
        Shape::new_scaled(&up, v(1.5, -2.0, 0.75))?,
        Shape::new_scaled(&down, v(-1.0, 1.0, 2.0))?,
        Shape::restore_binary_state(&down.save_binary_state()?)?,
        up,
        down,
    ])
}

#[test]
fn bodies_rest_on_either_side_of_a_two_sided_mesh() -> Outcome {
    for floor in floors()? {
        for shape in [ball(0.2), cube(0.2), Shape::new_cylinder(0.2, 0.3)?] {
            for (up, speed) in [(1.0, 0.0), (-1.0, 0.0), (1.0, 90.0), (-1.0, 90.0)] {
                let mut world = PhysicsWorld::new(small().gravity(Vec3::NEG_Y * G * up))?;
                world.create_body(&floor, &fixed(0.0, 0.0, 0.0))?;
                let start = dynamic(0.3, up, 0.1).linear_velocity(Vec3::NEG_Y * up * speed);
                let id = world.create_body(&shape, &start.continuous_collision(speed > 0.0))?;
                run(&mut world, if speed > 0.0 { 3 } else { 90 });
                let height = place(&world, id).y * up;
                let highest = if speed > 0.0 { 1.0 } else { 0.21 };
                assert!((0.15..highest).contains(&height), "{shape:?} at {height} on {floor:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_fast_body_leaves_a_two_sided_floor_freely_and_is_stopped_by_its_rim() -> Outcome {
    for floor in floors()?.into_iter().skip(5) {
        for shape in [ball(0.1), cube(0.1)] {
            let shoot = |from: Vec3, speed: Vec3| -> Outcome<Vec3> {
                let mut world = space();
                world.create_body(&floor, &fixed(0.0, 0.0, 0.0))?;
                let start = dynamic(from.x, from.y, from.z).linear_velocity(speed);
                let id = world.create_body(&shape, &start.continuous_collision(true))?;
                run(&mut world, 1);
                Ok(place(&world, id) - from)
            };
            let away = v(60.0, 3.0, 0.0);
            near(shoot(v(0.3, 0.099, 0.2), away)?, away * DT, 0.01);
            assert!(shoot(v(-4.5, 0.001, 0.2), away.with_y(0.1))?.x < 0.45);
        }
    }
    Ok(())
}

/// The track has a valley and a ridge. From its back, each must be what it is from the front of a plain mesh.
#[test]
fn edges_are_as_smooth_from_behind_as_from_the_front() -> Outcome {
    let (vertices, triangles) = grid(24, 0.5, |x, _| 0.2 * x.clamp(0.0, 2.0));
    let slide = |track: &Shape, shape: &Shape| -> Outcome<Vec3> {
        let mut world = empty_world();
        world.create_body(track, &fixed(0.0, 0.0, 0.0).friction(0.0))?;
        let start = dynamic(-2.0, 0.19, 0.1).linear_velocity(Vec3::X * 4.0).friction(0.0);
        let id = world.create_body(shape, &start)?;
        run(&mut world, 90);
        Ok(place(&world, id))
    };
    let mut rng = Rng::with_seed(2);
    let mut doubled = triangles.clone();
    doubled.extend(reversed(&triangles, || true));
    for shape in [ball(0.2), block(0.4, 0.2, 0.4)] {
        let expected = slide(&Shape::new_mesh(&vertices, &triangles)?.0, &shape)?;
        assert!(expected.x > 1.0, "it climbs the ramp");
        for wound in
            [reversed(&triangles, || true), reversed(&triangles, || rng.bool()), doubled.clone()]
        {
            // The triangles come in another order, which changes the solver's rounding and its manifolds.
            near(slide(&two_sided(&vertices, &wound), &shape)?, expected, 0.1);
        }
    }
    Ok(())
}

#[test]
fn wheels_and_cloth_lie_on_the_back_of_a_two_sided_mesh() -> Outcome {
    for floor in floors()? {
        for tester in [WheelTester::Ray, WheelTester::Sphere, WheelTester::Cylinder] {
            let mut world = empty_world();
            world.create_body(&floor, &fixed(0.0, 0.0, 0.0))?;
            let car = VehicleSettings::car(v(0.8, -0.1, 1.4), 0.35).tester(tester);
            let start = dynamic(0.0, 1.0, 0.0).mass(1500.0);
            let id = world.create_vehicle(&block(0.9, 0.3, 2.0), &start, &car)?;
            run(&mut world, 60);
            for wheel in world.vehicle(id)?.wheels() {
                near(wheel.contact.ok_or("a wheel is in the air")?.normal, Vec3::Y, 1e-3);
            }
        }
        for up in [1.0, -1.0] {
            let mut world = PhysicsWorld::new(small().gravity(Vec3::NEG_Y * G * up))?;
            world.create_body(&floor, &fixed(0.0, 0.0, 0.0))?;
            let cloth = SoftBodyMesh::grid(5, 5, 0.2)?;
            let id =
                world.create_soft_body(&cloth, at(0.1, up, 0.1), &SoftBodySettings::default())?;
            run(&mut world, 60);
            let Aabb { min, max } = world.soft_body(id)?.bounds();
            [min, max].into_iter().for_each(|corner| near(to_vec3(corner).y, 0.01 * up, 2e-3));
        }
    }
    Ok(())
}

#[test]
fn a_mesh_keeps_its_sides_and_its_labels_in_files_and_in_the_hash() -> Outcome {
    let (vertices, triangles) = grid(2, 1.0, |_, _| 0.0);
    let user_data: Vec<u32> = (100..108).collect();
    let make = |two_sided| {
        let settings = MeshSettings::default().user_data(&user_data).two_sided(two_sided);
        Shape::new_mesh_with_settings(&vertices, &triangles, &settings).unwrap().0
    };
    let stored = golden("two_sided_mesh.shape", || Ok(make(true).save_binary_state()?))?;
    let (plain, stored) = (make(false), Shape::restore_binary_state(&stored)?);
    assert!(stored.is_two_sided() && !plain.is_two_sided());
    let surface = |mesh| from_above(mesh, 0.8, 0.3, 1.0).unwrap().surface;
    assert_eq!(surface(&stored), surface(&plain));

    let mut hashes = Vec::new();
    for mesh in [plain, stored] {
        let mut world = PhysicsWorld::new(small().gravity(Vec3::Y * G))?;
        world.create_body(&mesh, &fixed(0.0, 0.0, 0.0))?;
        let id = world.create_body(&ball(0.2), &dynamic(0.0, -0.5, 0.0))?;
        hashes.push(world.state_hash());
        world.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes())?)?;
        run(&mut world, 60);
        assert_eq!(place(&world, id).y < 0.0, mesh.is_two_sided());
    }
    assert_ne!(hashes[0], hashes[1]);
    Ok(())
}
