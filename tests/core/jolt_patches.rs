//! Faults of Jolt that the patches in `jolt/patches/safety` mend.

use crate::support::*;
use fastrand::Rng;
use std::f32::consts::FRAC_PI_2;

/// Points on three axes whose distances shrink geometrically, so that each split peels off one.
fn converging(first: f32, count: i32) -> Vec<Vec3> {
    (0..count).flat_map(|k| Vec3::AXES.map(|axis| axis * first * 0.45f32.powi(k))).collect()
}

#[test]
fn the_broad_phase_takes_bodies_that_converge_on_a_point() -> Outcome {
    let (points, speck) = (converging(4000.0, 300), ball(1e-30));
    for in_bulk in [false, true] {
        let mut world = PhysicsWorld::new(small().max_bodies(1000))?;
        let mut starts = points.iter().map(|point| (&speck, fixed(point.x, point.y, point.z)));
        match in_bulk {
            true => drop(world.create_bodies(starts)?),
            false => {
                starts.try_for_each(|(shape, start)| world.create_body(shape, &start).map(drop))?
            }
        }
        world.optimize_broad_phase();
        run(&mut world, 1);
        let within = points.iter().filter(|point| point.length() <= 1.0).count();
        assert_eq!(world.bodies_near_sphere(RVec3::ZERO, 1.0, &ANY)?.len(), within);
    }
    Ok(())
}

#[test]
fn a_compound_takes_children_that_converge_on_a_point() -> Outcome {
    // A walk takes the highest branch first, so the others wait on its stack while it goes deep.
    let (nothing, marble) = (Shape::new_empty()?, ball(1e-30));
    let points = converging(-1900.0, 120).repeat(2);
    let mut children: Vec<_> =
        points.iter().map(|&point| CompoundChild::new(&marble, point)).collect();
    // All the mass, so that the centre is at the origin, where the small distances survive rounding.
    children.push(CompoundChild::new(&nothing, Vec3::ZERO));
    let mut world = empty_world();
    world.create_body(&Shape::new_compound(&children)?, &fixed(0.0, 0.0, 0.0))?;
    let within = points.iter().filter(|point| point.length() <= 1.0).count();
    assert_eq!(world.overlap_shape(&ball(1.0), Pose::IDENTITY, &ANY)?.len(), within);
    Ok(())
}

#[test]
fn no_ray_passes_between_the_leaves_of_a_mesh() -> Outcome {
    // Boxes hold these coordinates exactly, and the vertices are rounded by up to 0.5 mm.
    let (mesh, rng) = (flat_mesh(60, 32.0), &mut Rng::with_seed(23));
    for _ in 0..2000 {
        let beside_a_line = 32.0 * rng.i32(-29..30) as f32 + between(rng, -5e-4, 5e-4);
        let along = between(rng, -900.0, 900.0);
        for (x, z) in [(beside_a_line, along), (along, beside_a_line)] {
            assert!(from_above(&mesh, x, z, 1.0).is_some(), "({x}, {z})");
        }
    }
    Ok(())
}

#[test]
fn a_triangle_that_rounding_flattens_makes_no_contact() -> Outcome {
    let settings = MeshSettings::default().max_convex_extent(0.0);
    let corners = [Vec3::ZERO, Vec3::Z * 1e-5, Vec3::X];
    let (sliver, _) = Shape::new_mesh_with_settings(&corners, &[[0, 1, 2]], &settings)?;
    // Seen from 1.5 km away, its corners round to a line. From nearby they do not.
    for (size, has_normal) in [(1.0, true), (1500.0, false)] {
        for shape in [ball(size), cube(size)] {
            let (mut world, touching) = (space(), at(0.5, 0.0, size - 0.1));
            world.create_body(&sliver, &fixed(0.0, 0.0, 0.0).report_contacts(true))?;
            assert_eq!(world.overlap_shape(&shape, touching, &ANY)?.len(), usize::from(has_normal));
            world.create_body(&shape, &BodySettings::new_dynamic().position(touching).mass(1.0))?;
            run(&mut world, 1);
            assert_eq!(world.events().len(), usize::from(has_normal));
            run(&mut world, 4);
            assert_all_finite(&world);
        }
    }
    Ok(())
}

#[test]
fn stacked_bodies_with_locked_rotation_axes_stay_finite_as_they_fall_asleep() -> Outcome {
    let rng = &mut Rng::with_seed(21);
    let (x, y, z) = (LockedAxes::ROTATION_X, LockedAxes::ROTATION_Y, LockedAxes::ROTATION_Z);
    for axes in [x, y, z, x | y, y | z, x | z, LockedAxes::PLANE_XY] {
        // The normal's part along the free axis is this tilt, and its square is denormal.
        for tilt in [0.0, 1e-22, 1e-21, 1e-20, 1e-19, 1e-18, 1e-3] {
            let ((mut world, _), shape) = (floored(), cube(0.5));
            let mut level = |height: u8| {
                let rotation = Quat::from_scaled_axis(direction(rng) * tilt);
                let rotation =
                    if tilt < 1e-6 { Quat::from_xyzw(tilt, 0.0, tilt, 1.0) } else { rotation };
                (
                    &shape,
                    dynamic(0.0, 0.5 + f32::from(height), 0.0)
                        .rotation(rotation)
                        .mass(1.0)
                        .locked_axes(axes),
                )
            };
            let ids = world.create_bodies((0..3).map(&mut level))?;
            run(&mut world, 120);
            assert_all_finite(&world);
            near(place(&world, ids[2]), v(0.0, 2.5, 0.0), 3.0 * SLOP);
            assert!(!awake(&world, ids[2]));
        }
    }
    Ok(())
}

#[test]
fn a_velocity_too_large_to_square_is_held_to_the_top_speed() -> Outcome {
    let mut world = space();
    let id = world
        .create_body(&ball(1e-3), &dynamic(0.0, 0.0, 0.0).mass(1e-6).max_angular_speed(10.0))?;
    let mut body = world.body_mut(id)?;
    body.add_impulse(Vec3::X * limits::MAX_FORCE)?;
    body.add_angular_impulse(Vec3::Y * limits::MAX_FORCE)?;
    near(body.linear_velocity(), Vec3::X * limits::MAX_SPEED, 1e-3);
    near(body.angular_velocity(), Vec3::Y * 10.0, 1e-5);
    Ok(())
}

#[test]
fn a_scale_reaches_a_nearly_aligned_child_along_its_axes() -> Outcome {
    // Jolt would mix the long axis into the thin one: 0.8% for a turn that is off by 0.1 mrad.
    let turned = Quat::from_rotation_z(FRAC_PI_2 + 9e-5);
    let child = Shape::new_rotated_translated(
        &Shape::new_box_with_convex_radius(v(1000.0, 1.0, 1.0), 0.0)?,
        Vec3::ZERO,
        turned,
    )?;
    let scaled = Shape::new_scaled(&child, v(1000.0, 1e-3, 1.0))?;
    near(scaled.contact(Pose::IDENTITY, &ball(0.5), at(0.0, 1.4, 0.0))?.unwrap().depth, 0.1, 1e-3);
    Ok(())
}

#[test]
fn a_tiny_scale_is_not_taken_for_a_uniform_one() -> Outcome {
    let child =
        Shape::new_rotated_translated(&cube(1000.0), Vec3::ZERO, Quat::from_rotation_z(FRAC_PI_2))?;
    let scaled = Shape::new_scaled(&child, v(1e-5, 6e-5, 1e-5))?;
    near(to_vec3(scaled.bounds_at(Pose::IDENTITY)?.max), v(0.01, 0.06, 0.01), 1e-6);
    Ok(())
}

#[test]
fn a_new_body_does_not_inherit_the_impulses_of_its_slot() -> Outcome {
    let light = dynamic(0.0, 0.5, 0.0).mass(1e-3);
    let (mut world, _) = floored();
    world.set_simulation(world.simulation().velocity_iterations(2))?;
    let heavy = world.create_body(&cube(0.5), &light.mass(1e6))?;
    run(&mut world, 10);
    let pose = world.body(heavy)?.pose();
    world.remove_body(heavy)?;
    let id = world.create_body(&cube(0.5), &light.pose(pose))?;
    assert_eq!(id.index(), heavy.index());
    run(&mut world, 1);
    assert!(velocity(&world, id).length() < G * DT);
    Ok(())
}

#[test]
fn a_cylinder_cast_that_starts_touching_a_capsule_is_not_deep() -> Outcome {
    let (rng, mut hits) = (&mut Rng::with_seed(22), 0);
    for _ in 0..300 {
        let [radius, half_height, capsule_radius] = [(); 3].map(|()| between(rng, 0.2, 4.0));
        let cylinder = Shape::new_cylinder(half_height, radius)?;
        let mut world = empty_world();
        world.create_body(
            &Shape::new_capsule(between(rng, 0.5, 8.0), capsule_radius)?,
            &fixed(0.0, 0.0, 0.0),
        )?;
        for _ in 0..100 {
            // One cast finds where they touch, and the next starts there.
            let (start, rotation) =
                (direction(rng) * 20.0, if rng.bool() { turn(rng) } else { Quat::IDENTITY });
            let approach = ShapeCast::new(&cylinder, (to_rvec3(start), rotation), -start);
            let touching = start * (1.0 - world.cast_shape(&approach, &ANY)?.unwrap().fraction);
            let cast = ShapeCast::new(
                &cylinder,
                (to_rvec3(touching), rotation),
                direction(rng) * rng.f32(),
            );
            if let Some(hit) = world.cast_shape(&cast, &ANY)? {
                assert!(hit.depth < 1e-3, "{hit:?}");
                hits += 1;
            }
        }
    }
    assert!(hits > 10_000);
    Ok(())
}

#[test]
fn slots_are_filled_in_any_order() -> Outcome {
    let (rng, marble, mut world) = (&mut Rng::with_seed(23), ball(0.4), empty_world());
    let mut ids = world.create_bodies((0..500u16).map(|x| (&marble, fixed(x.into(), 0.0, 0.0))))?;
    let full = world.snapshot();
    rng.shuffle(&mut ids);
    world.remove_bodies(&ids[..400])?;
    let sparse = world.snapshot();
    let mut copy = empty_world();
    for (snapshot, count) in [(&sparse, 100), (&full, 500), (&sparse, 100)] {
        copy.restore(snapshot)?;
        let found = copy.bodies_near_sphere(RVec3::ZERO, 600.0, &ANY)?;
        assert_eq!(found.len(), count);
        assert!(found.iter().all(|&id| place(&copy, id).x == id.index() as f32));
    }
    Ok(())
}
