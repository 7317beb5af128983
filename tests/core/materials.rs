//! Friction and restitution of materials and parts, against Coulomb's law.

use crate::support::*;

const ICE: f32 = 0.04;
const RUBBER: f32 = 0.8;
const SPEED: f32 = 3.0;

/// Ground for x from -2 to 18 that is ice below z = 0, and rubber above.
fn half_frozen() -> Outcome<Vec<(&'static str, Shape)>> {
    let materials = [rough(ICE), rough(RUBBER)];
    let (mut vertices, triangles) = grid(20, 1.0, |_, _| 0.0);
    vertices.iter_mut().for_each(|vertex| vertex.x += 8.0);
    let side = |corners: &[u32; 3]| u8::from(corners.iter().any(|&c| vertices[c as usize].z > 0.0));
    let indices: Vec<u8> = triangles.iter().map(side).collect();
    let settings = MeshSettings::default().materials(&materials, &indices);
    let (mesh, _) = Shape::new_mesh_with_settings(&vertices, &triangles, &settings)?;

    // Its side is padded, so its cells are not numbered as Jolt's are.
    let cells: Vec<u8> = (0..400).map(|cell| u8::from(cell / 20 >= 10)).collect();
    let settings = HeightFieldSettings::default().offset(v(-2.0, 0.0, -10.0)).block_size(4);
    let field = Shape::new_height_field(21, &[0.0; 441], &settings.materials(&materials, &cells))?;

    let cells: Vec<u8> = (0..400).map(|cell| u8::from(cell % 20 < 10)).collect();
    let settings =
        HeightFieldSettings::default().offset(v(-5.0, 0.0, -2.0)).scale(v(0.5, 1.0, 1.0));
    let turned = Shape::new_height_field(21, &[0.0; 441], &settings.materials(&materials, &cells))?;
    let turned = Shape::new_scaled(&turned, v(2.0, 1.0, 1.0))?;

    let slab = block(10.0, 0.5, 5.0);
    let places = [v(8.0, -0.5, -5.0), v(8.0, -0.5, 5.0)];
    let parts = assembly(&[
        (&slab, places[0], own().friction(Some(ICE))),
        (&slab, places[1], own().friction(Some(RUBBER))),
    ]);
    let slabs = [slab.with_material(&materials[0])?, slab.with_material(&materials[1])?];
    let children = [0, 1].map(|side| CompoundChild::new(&slabs[side], places[side]));
    let cooked = Shape::restore_binary_state(&mesh.save_binary_state()?)?;
    Ok(vec![
        ("scaled mesh", Shape::new_scaled(&mesh, v(1.5, 1.0, 1.0))?),
        (
            "turned field",
            Shape::new_rotated_translated(
                &turned,
                Vec3::ZERO,
                Quat::from_rotation_y(std::f32::consts::FRAC_PI_2),
            )?,
        ),
        ("mesh", mesh),
        ("cooked mesh", cooked),
        ("edited field", field.with_heights(0, 0, 1, &[0.0])?),
        ("field", field),
        ("parts", parts),
        ("children", Shape::new_compound(&children)?),
    ])
}

/// How far a shape with its bottom 0.25 m below its origin slides. Its friction of 1 leaves the root of the other.
fn slide(ground: &Shape, shape: &Shape, z: f32) -> Outcome<f32> {
    let mut world = empty_world();
    world.create_body(ground, &BodySettings::new_static().friction(1.0))?;
    let settings = dynamic(0.0, 0.25, z).friction(1.0).linear_velocity(Vec3::X * SPEED);
    let id = world.create_body(shape, &settings)?;
    for _ in 0..200 {
        if velocity(&world, id).x > 0.0 {
            run(&mut world, 1);
        }
    }
    Ok(place(&world, id).x)
}

fn stopping_distance(share_on_ice: f32) -> f32 {
    let friction = share_on_ice * ICE.sqrt() + (1.0 - share_on_ice) * RUBBER.sqrt();
    SPEED * SPEED / (2.0 * friction * G) - SPEED * DT / 2.0
}

#[test]
fn a_crate_that_straddles_ice_and_rubber_slides_as_the_shares_of_its_weight_say() -> Outcome {
    for (name, ground) in half_frozen()? {
        for share in [1.2, 0.95, 0.5, 0.05, -0.2] {
            let found = slide(&ground, &block(0.5, 0.25, 0.5), 0.5 - share)?;
            let expected = stopping_distance(share.clamp(0.0, 1.0));
            assert!(
                (found / expected - 1.0).abs() < 0.04,
                "{name}, {share}: {found}, not {expected}"
            );
        }
    }
    Ok(())
}

#[test]
fn the_shares_hold_on_hundreds_of_triangles_and_for_a_stripe_between_the_corners() -> Outcome {
    let (materials, side) = ([rough(ICE), rough(RUBBER)], 80);
    // Cells of 5 cm, of which one row is rubber.
    let cells: Vec<u8> = (0..side * side).map(|cell| u8::from(cell / side == 14)).collect();
    let settings =
        HeightFieldSettings::default().offset(v(-0.6, 0.0, -0.7)).scale(v(0.05, 1.0, 0.05));
    let field =
        Shape::new_height_field(81, &[0.0; 81 * 81], &settings.materials(&materials, &cells))?;
    let expected = stopping_distance(0.95);
    near(slide(&field, &block(0.5, 0.25, 0.5), 0.0)?, expected, 0.04 * expected);
    Ok(())
}

#[test]
fn a_crate_with_a_strip_of_rubber_slides_as_the_shares_of_its_weight_say() -> Outcome {
    let shape = assembly(&[
        (&block(0.5, 0.25, 0.45), v(0.0, 0.0, -0.05), own().friction(Some(ICE))),
        (&block(0.5, 0.25, 0.05), v(0.0, 0.0, 0.45), own().friction(Some(RUBBER))),
    ]);
    let expected = stopping_distance(0.9);
    near(slide(&Shape::new_plane(Vec3::Y, 0.0, 50.0)?, &shape, 0.0)?, expected, 0.05 * expected);
    Ok(())
}

#[test]
fn a_sled_turns_towards_the_runner_that_grips() -> Outcome {
    let runner = block(0.1, 0.05, 0.01);
    let sled = assembly(&[
        (&runner, v(0.0, 0.0, -0.4), own().friction(Some(0.0))),
        (&runner, v(0.0, 0.0, 0.4), own().friction(Some(RUBBER))),
    ]);
    let (mut world, _) = floored();
    let id = world.create_body(&sled, &dynamic(0.0, 0.05, 0.0).linear_velocity(Vec3::X * SPEED))?;
    run(&mut world, 3);
    // Half its weight is on that runner, give or take where across the runners it acts.
    let braking = 0.5 * (RUBBER * 0.2).sqrt() * G * 3.0 * DT;
    near(velocity(&world, id).x, SPEED - braking, 0.1 * braking);
    assert!(world.body(id)?.angular_velocity().y < -0.1);
    Ok(())
}

#[test]
fn the_innermost_restitution_holds_for_slow_and_for_swept_bodies() -> Outcome {
    let pad = block(1.0, 0.1, 1.0);
    let springy = pad.with_material(&material(0).with_restitution(0.9)?)?;
    let floor = assembly(&[
        (&pad, v(0.0, 0.0, 0.0), own()),
        (&pad, v(2.0, 0.0, 0.0), own().restitution(Some(0.5))),
        (&springy, v(4.0, 0.0, 0.0), own().restitution(Some(0.5))),
        (&pad, v(6.0, 0.0, 0.0), own().restitution(Some(0.0))),
    ]);
    for speed in [2.0, 200.0] {
        for (x, expected) in [(0.0, 0.25), (2.0, 0.5), (4.0, 0.9), (6.0, 0.0)] {
            let mut world = space();
            world.create_body(&floor, &BodySettings::new_static().restitution(0.25))?;
            let thrown = dynamic(x, 1.0, 0.0).linear_velocity(Vec3::NEG_Y * speed);
            let id = world.create_body(&ball(0.25), &thrown)?;
            run(&mut world, 40);
            near(velocity(&world, id).y / speed, expected, 0.02);
        }
    }
    Ok(())
}

#[test]
fn grips_are_checked_compared_and_hashed() -> Outcome {
    refused(material(0).with_friction(-1.0), "friction is -1, must be from 0");
    refused(material(0).with_restitution(f32::NAN), "restitution is NaN");
    assert!(rough(0.5) == rough(0.5) && rough(0.5) != rough(0.25) && rough(0.0) != material(0));
    assert_eq!(rough(0.5).with_friction(None)?, material(0));
    let hash = |material| -> Outcome<u64> {
        let mut world = space();
        world.create_body(&cube(1.0).with_material(&material)?, &BodySettings::new_static())?;
        Ok(world.state_hash())
    };
    assert_ne!(hash(rough(0.5))?, hash(rough(0.25))?);
    Ok(())
}
