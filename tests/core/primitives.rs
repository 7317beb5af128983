//! Shapes that a few numbers describe, and what every shape knows about itself.

use crate::support::*;
use fastrand::Rng;
use std::f32::consts::PI;

const MAX: f32 = limits::MAX_SHAPE_EXTENT;

#[test]
fn every_size_must_be_finite_positive_and_in_range() -> Outcome {
    type Make = fn(f32) -> Result<Shape, ShapeError>;
    let sizes: [(&str, Make); 13] = [
        ("radius", Shape::new_sphere),
        ("half_extent.x", |size| Shape::new_box(v(size, 1.0, 1.0))),
        ("half_extent.z", |size| Shape::new_box(v(1.0, 1.0, size))),
        ("half_height_of_cylinder", |size| Shape::new_capsule(size, 1.0)),
        ("radius", |size| Shape::new_capsule(1.0, size)),
        ("half_height", |size| Shape::new_cylinder(size, 1.0)),
        ("radius", |size| Shape::new_cylinder(1.0, size)),
        ("half_height", |size| Shape::new_tapered_capsule(size, 1.0, 0.5)),
        ("top_radius", |size| Shape::new_tapered_capsule(1.0, size, 0.5)),
        ("bottom_radius", |size| Shape::new_tapered_capsule(1.0, 0.5, size)),
        ("half_height", |size| Shape::new_tapered_cylinder(size, 1.0, 0.5)),
        ("half_extent", |size| Shape::new_plane(Vec3::Y, 0.0, size)),
        ("radius", |size| Shape::new_sphere_with_material(size, &material(1))),
    ];
    for (field, make) in sizes {
        make(1.0)?;
        for size in [0.0, -1.0, MAX.next_up()].into_iter().chain(NOT_FINITE) {
            invalid(make(size), field);
        }
    }
    assert_eq!((MAX, limits::MAX_EXPANDED_SUB_SHAPES), (2000.0, 1 << 20));
    assert_eq!(Shape::new_box(Vec3::splat(MAX))?.bounds().max, Vec3::splat(MAX));
    assert_eq!(Shape::new_sphere(MAX)?.bounds().max, Vec3::splat(MAX));
    assert_eq!(Shape::new_cylinder(MAX, MAX)?.bounds().max, Vec3::splat(MAX));
    assert_eq!(Shape::new_capsule(1500.0, 500.0)?.bounds().max.y, MAX);
    invalid(Shape::new_capsule(1500.0, 501.0), "half_height_of_cylinder + radius");
    Ok(())
}

#[test]
fn a_refusal_names_the_field_the_value_and_the_rule() {
    let Err(ShapeError::InvalidValue(error)) = Shape::new_box(v(1.0, -1.0, 1.0)) else { panic!() };
    let parts = (error.field(), error.value(), error.rule());
    assert_eq!(parts, ("half_extent.y", "-1", "above 0 and at most 2000 m"));
    let general = ferrojolt::Error::from(ShapeError::from(error));
    assert_eq!(general.to_string(), "half_extent.y is -1, must be above 0 and at most 2000 m");
}

#[test]
fn a_convex_radius_must_be_finite_and_not_negative() -> Outcome {
    let makers: [fn(f32) -> Result<Shape, ShapeError>; 7] = [
        |radius| Shape::new_box_with_convex_radius(Vec3::ONE, radius),
        |radius| Shape::new_box_with_material(Vec3::ONE, radius, &material(1)),
        |radius| Shape::new_cylinder_with_convex_radius(1.0, 1.0, radius),
        |radius| Shape::new_cylinder_with_material(1.0, 1.0, radius, &material(1)),
        |radius| Shape::new_tapered_cylinder_with_convex_radius(1.0, 0.5, 1.0, radius),
        |radius| Shape::new_convex_hull_with_convex_radius(&box_corners(Vec3::ONE), radius),
        |radius| {
            Shape::new_convex_hull_with_material(&box_corners(Vec3::ONE), radius, &material(1))
        },
    ];
    for make in makers {
        for radius in [0.0, 0.05, 1000.0] {
            near(to_vec3(from_above(&make(radius)?, 0.1, 0.1, 4.0).unwrap().point).y, 1.0, 1e-3);
        }
        NOT_FINITE.into_iter().chain([-0.01]).for_each(|bad| invalid(make(bad), "convex_radius"));
    }
    Ok(())
}

#[test]
fn a_convex_radius_rounds_edges_for_casts_by_at_most_five_centimetres_and_not_for_rays() -> Outcome
{
    let diagonal = v(1.0, 1.0, 0.0).normalize();
    for (asked, used) in [(0.0, 0.0), (0.03, 0.03), (0.05, 0.05), (0.5, 0.05)] {
        for shape in [
            Shape::new_box_with_convex_radius(Vec3::ONE, asked)?,
            Shape::new_cylinder_with_convex_radius(1.0, 1.0, asked)?,
            Shape::new_convex_hull_with_convex_radius(&box_corners(Vec3::ONE), asked)?,
        ] {
            let mut world = empty_world();
            world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
            let (probe, edge) = (ball(0.1), 2f32.sqrt());
            let cast = ShapeCast::new(&probe, to_rvec3(3.0 * diagonal), -3.0 * diagonal);
            let reach = 3.0 - 0.1 - world.cast_shape(&cast, &ANY)?.unwrap().distance;
            near(reach, edge - used * (edge - 1.0), 1e-3);
            let hit = world.cast_ray(&ray(v(0.995, 3.0, 0.0), Vec3::NEG_Y * 3.0), &ANY)?.unwrap();
            near(hit.distance, 2.0, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn tapered_shapes_must_taper_and_no_more() -> Outcome {
    invalid(Shape::new_tapered_capsule(0.5, 2.0, 1.0), "difference");
    invalid(Shape::new_tapered_capsule(0.5, 0.25, 3.0), "difference");
    assert_eq!(Shape::new_tapered_capsule(0.5, 1.999, 1.0)?.kind(), ShapeKind::TaperedCapsule);
    invalid(Shape::new_tapered_capsule(1500.0, 501.0, 1.0), "half_height + the larger radius");
    near(Shape::new_tapered_capsule(1.0, 0.5, 0.5)?.volume(), PI * (0.5 + 1.0 / 6.0), 1e-5);

    refused(Shape::new_tapered_cylinder(1.0, 0.5, 0.5), "use new_cylinder");
    for radius in NOT_FINITE.into_iter().chain([-0.1, MAX.next_up()]) {
        invalid(Shape::new_tapered_cylinder(1.0, radius, 0.5), "top_radius");
        invalid(Shape::new_tapered_cylinder(1.0, 0.5, radius), "bottom_radius");
    }
    let least = 2f32.powi(-63);
    assert!(Shape::new_tapered_cylinder(1.0, 0.0, least)?.center_of_mass().is_finite());
    invalid(Shape::new_tapered_cylinder(1.0, 0.0, least.next_down()), "the larger radius");
    Ok(())
}

#[test]
fn volumes_centres_and_inertias_match_the_textbook() -> Outcome {
    let (r, h) = (0.5f32, 1.5f32);
    let (tube, caps) = (PI * r * r * h, 4.0 / 3.0 * PI * r.powi(3));
    let tube_across = (3.0 * r * r + h * h) / 12.0;
    let capsule_across =
        tube * tube_across + caps * (0.4 * r * r + h * h / 4.0 + 3.0 * h * r / 8.0);
    let upright = |across: f32, along: f32| v(across, along, across);
    // The last column is the inertia over the mass.
    let cases = [
        (ball(r), caps, 0.0, Vec3::splat(0.4 * r * r)),
        (block(0.5, 1.0, 1.5), 6.0, 0.0, v(13.0, 10.0, 5.0) / 12.0),
        (Shape::new_cylinder(h / 2.0, r)?, tube, 0.0, upright(tube_across, r * r / 2.0)),
        (
            Shape::new_capsule(h / 2.0, r)?,
            tube + caps,
            0.0,
            upright(capsule_across, (tube / 2.0 + 0.4 * caps) * r * r) / (tube + caps),
        ),
        (
            Shape::new_tapered_cylinder(h / 2.0, 0.0, r)?,
            tube / 3.0,
            -h / 4.0,
            upright(0.15 * r * r + 0.0375 * h * h, 0.3 * r * r),
        ),
        (
            Shape::new_convex_hull(&box_corners(v(0.5, 1.0, 1.5)))?,
            6.0,
            0.0,
            v(13.0, 10.0, 5.0) / 12.0,
        ),
    ];
    for (shape, volume, center, inertia) in cases {
        let properties = shape.mass_properties();
        near(shape.volume(), volume, 1e-5);
        near(properties.mass, 1000.0 * volume, 1e-2);
        near(shape.center_of_mass(), Vec3::Y * center, 1e-6);
        near(properties.inertia * properties.mass.recip(), Mat3::from_diagonal(inertia), 1e-5);
    }
    // Its ends are at 1.25 and -1.75.
    near(Shape::new_tapered_capsule(1.0, 0.25, 0.75)?.center_of_mass(), Vec3::Y * -0.25, 1e-6);
    Ok(())
}

/// Jolt's point query is an independent definition of each solid.
#[test]
fn volume_and_inertia_match_a_count_of_the_points_inside() -> Outcome {
    const POINTS: usize = 60_000;
    let rng = &mut Rng::with_seed(1);
    for (name, shape) in solids()? {
        let (Aabb { min, max }, properties) = (shape.bounds(), shape.mass_properties());
        let (mut count, mut inertia) = (0.0, Mat3::ZERO);
        for _ in 0..POINTS {
            let point = min.midpoint(max) + (max - min) * in_cube(rng, 0.5);
            let (parts, arm) =
                (shape.collide_point(point)?.len() as f32, point - properties.center_of_mass);
            let outer = Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            count += parts;
            inertia += (Mat3::IDENTITY * arm.length_squared() - outer) * parts;
        }
        println!("{name}");
        // At least 10,000 points fall inside, so the count is within 1% or so.
        near(count / POINTS as f32 * (max - min).element_product() / shape.volume(), 1.0, 0.025);
        let expected = inertia * count.recip();
        near(
            properties.inertia * properties.mass.recip(),
            expected,
            0.04 * expected.gap(Mat3::ZERO),
        );
    }
    Ok(())
}

#[test]
fn triangles_face_outwards_and_lie_on_the_surface_within_the_bounds() -> Outcome {
    for (name, shape) in every_kind()? {
        println!("{name}");
        let Aabb { min, max } = shape.bounds();
        for corner in shape.triangles().flatten() {
            near(corner.clamp(min, max), corner, 1e-5);
        }
        if shape.volume() > 0.0 {
            // Flat facets cut a little off round shapes.
            near(enclosed_volume(&shape) / shape.volume(), 0.95, 0.0501);
        } else {
            assert_eq!(shape.triangles().count() == 0, shape.kind() == ShapeKind::Empty);
            for [a, b, c] in shape.triangles() {
                let (normal, middle) = ((b - a).cross(c - a).normalize(), (a + b + c) / 3.0);
                assert!(normal.y > 0.5);
                let hit = from_above(&shape, middle.x, middle.z, 2.0).unwrap();
                near(to_vec3(hit.point), middle, 1e-4);
                near(hit.normal, normal, 1e-4);
            }
        }
    }
    Ok(())
}

#[test]
fn bounds_and_centres_of_mass_agree_with_those_of_bodies() -> Outcome {
    let (rng, mut world) = (&mut Rng::with_seed(2), empty_world());
    for (name, shape) in every_kind()? {
        println!("{name}");
        let unturned = shape.bounds_at(Pose::IDENTITY)?;
        near(to_vec3(unturned.min), shape.bounds().min, 1e-5);
        near(to_vec3(unturned.max), shape.bounds().max, 1e-5);

        let pose = Pose::new(to_rvec3(in_cube(rng, 5.0)), turn(rng));
        let id = world.create_body(&shape, &BodySettings::new_static().pose(pose))?;
        let (body, posed) = (world.body(id)?, shape.bounds_at(pose)?);
        near(to_vec3(body.position() - pose.position), Vec3::ZERO, 1e-5);
        near(pose.inverse_transform_point(body.center_of_mass()), shape.center_of_mass(), 1e-5);
        near(to_vec3(body.bounds().min), to_vec3(posed.min), 1e-5);
        near(to_vec3(body.bounds().max), to_vec3(posed.max), 1e-5);
        for corner in shape.triangles().flatten().map(|corner| pose.transform_point(corner)) {
            near(to_vec3(corner.clamp(posed.min, posed.max)), to_vec3(corner), 1e-5);
        }
    }
    Ok(())
}

#[test]
fn each_constructor_gives_its_kind() -> Outcome {
    for (name, shape) in every_kind()? {
        assert_eq!(format!("{:?}", shape.kind()).to_lowercase(), name.replace('_', ""));
        assert!(format!("{shape:?}").contains(&format!("{:?}", shape.kind())));
    }
    Ok(())
}

#[test]
fn a_hit_reports_the_material() -> Outcome {
    let ice = PhysicsMaterial::with_name(u64::MAX, "ice")?;
    for shape in [
        Shape::new_box_with_material(Vec3::ONE, 0.05, &ice)?,
        Shape::new_sphere_with_material(1.0, &ice)?,
        Shape::new_capsule_with_material(1.0, 0.5, &ice)?,
        Shape::new_cylinder_with_material(1.0, 0.5, 0.05, &ice)?,
        Shape::new_convex_hull_with_material(&box_corners(Vec3::ONE), 0.05, &ice)?,
        Shape::new_plane_with_material(Vec3::Y, 0.0, 5.0, &ice)?,
        Shape::new_tapered_capsule(1.0, 0.5, 0.25)?.with_material(&ice)?,
    ] {
        let found = from_above(&shape, 0.0, 0.0, 5.0).unwrap().surface.material.unwrap();
        assert_eq!((found.user_data(), found.name()), (u64::MAX, "ice"));
    }
    assert_eq!(from_above(&ball(1.0), 0.0, 0.0, 5.0).unwrap().surface.material, None);
    invalid(cube_mesh().with_material(&ice), "kind");
    Ok(())
}

#[test]
fn convex_shapes_hold_what_is_inside_them() -> Outcome {
    assert_eq!(cube(1.0).collide_point(Vec3::ONE)?, [SubShapeId::ROOT]);
    assert!(!holds(&cube(1.0), v(1.0, 1f32.next_up(), 1.0)));
    assert!(holds(&ball(2.0), Vec3::X * 2.0) && !holds(&ball(2.0), Vec3::X * 2.0001));
    for (shape, on_surface, outwards) in [
        (Shape::new_capsule(1.0, 0.5)?, v(0.0, 1.5, 0.0), Vec3::Y),
        (Shape::new_cylinder(1.0, 0.5)?, v(0.5, 1.0, 0.0), v(1.0, 1.0, 0.0)),
        (Shape::new_tapered_cylinder(1.0, 0.0, 1.0)?, v(0.5, 0.0, 0.0), Vec3::X),
        (Shape::new_tapered_capsule(1.0, 0.25, 0.5)?, v(0.0, -1.5, 0.0), Vec3::NEG_Y),
        (Shape::new_convex_hull(&box_corners(Vec3::ONE))?, Vec3::ONE, Vec3::ONE),
    ] {
        assert!(holds(&shape, on_surface - 3e-4 * outwards), "{shape:?}");
        assert!(!holds(&shape, on_surface + 3e-4 * outwards), "{shape:?}");
    }
    for bad in NOT_FINITE.into_iter().chain([MAX.next_up()]) {
        assert!(matches!(ball(1.0).collide_point(Vec3::Z * bad), Err(QueryError::InvalidValue(_))));
    }
    Ok(())
}

#[test]
fn a_plane_is_solid_behind_and_ends_at_its_half_extent() -> Outcome {
    let plane = Shape::new_plane(Vec3::Y, -1.0, 10.0)?;
    assert_eq!(plane.bounds(), Aabb::new(v(-10.0, -9.0, -10.0), v(10.0, 1.0, 10.0)));
    assert!(holds(&plane, v(500.0, 0.99, 0.0)) && !holds(&plane, Vec3::Y));
    for start in [Vec3::Y, Vec3::ZERO] {
        assert_eq!(plane.cast_ray(Pose::IDENTITY, &ray(start, Vec3::Y))?.unwrap().fraction, 0.0);
    }
    let part = |shape| CompoundChild::new(shape, Vec3::ZERO);
    let marble = ball(0.1);
    let compound = Shape::new_compound(&[part(&plane), part(&marble)])?;
    assert!(holds(&compound, v(5.0, 0.0, 0.0)) && !holds(&compound, v(500.0, 0.0, 0.0)));

    let mut world = empty_world();
    world.create_body(&compound, &fixed(0.0, 0.0, 0.0))?;
    let on = world.create_body(&ball(0.5), &dynamic(5.0, 2.0, 0.0))?;
    let beyond = world.create_body(&ball(0.5), &dynamic(12.0, 2.0, 0.0))?;
    run(&mut world, 90);
    near(place(&world, on).y, 1.5, SLOP);
    assert!(place(&world, beyond).y < -5.0);
    let cast = ShapeCast::new(&marble, at(-5.0, 3.0, 0.0), Vec3::NEG_Y * 5.0);
    near(world.cast_shape(&cast, &ANY)?.unwrap().distance, 1.9, 1e-4);
    refused(world.overlap_shape(&plane, Pose::IDENTITY, &ANY), "shape is Plane");
    Ok(())
}

#[test]
fn a_plane_needs_a_unit_normal_and_bounds_in_range() -> Outcome {
    for normal in [Vec3::ZERO, Vec3::Y * 1.1, Vec3::NAN] {
        invalid(Shape::new_plane(normal, 0.0, 1.0), "normal");
    }
    let typed = Shape::new_plane(v(0.707, 0.707, 0.0), 0.0, 5.0)?;
    near(from_above(&typed, 0.0, 0.0, 1.0).unwrap().normal, v(1.0, 1.0, 0.0).normalize(), 1e-6);
    for constant in NOT_FINITE.into_iter().chain([MAX.next_up()]) {
        invalid(Shape::new_plane(Vec3::Y, constant, 1.0), "constant");
    }
    assert_eq!(Shape::new_plane(Vec3::Y, -1.0, MAX)?.bounds().min.y, 1.0 - MAX);
    invalid(Shape::new_plane(Vec3::Y, 1.0, MAX), "bounds");

    let rng = &mut Rng::with_seed(3);
    for normal in (0..50).map(|_| direction(rng)).chain([Vec3::NEG_Y, Vec3::X]) {
        let plane = Shape::new_plane(normal, 2.0, 7.0)?;
        near(to_vec3(plane.bounds_at(Pose::IDENTITY)?.min), plane.bounds().min, 1e-4);
        near(to_vec3(plane.bounds_at(Pose::IDENTITY)?.max), plane.bounds().max, 1e-4);
    }
    Ok(())
}

#[test]
fn a_triangle_needs_an_area_and_nothing_touches_the_empty_shape() -> Outcome {
    invalid(Shape::new_triangle(Vec3::ZERO, Vec3::X, Vec3::X * 2.0), "area");
    invalid(Shape::new_triangle(Vec3::ZERO, Vec3::NAN, Vec3::X), "b.x");
    let (mut world, _) = floored();
    let triangle = Shape::new_triangle(Vec3::ZERO, Vec3::X, Vec3::Z)?;
    refused(world.create_body(&triangle, &dynamic(0.0, 1.0, 0.0)), "mass is not given");
    let shard = world.create_body(&triangle, &dynamic(0.0, 1.0, 0.0).mass(1.0))?;
    let ghost = world.create_body(&Shape::new_empty()?, &dynamic(3.0, 1.0, 0.0))?;
    run(&mut world, 90);
    near(place(&world, shard).y, 0.0, SLOP);
    assert!(place(&world, ghost).y < -5.0);
    Ok(())
}

#[test]
fn shapes_and_worlds_cross_threads_and_drop_in_any_order() -> Outcome {
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    let (shape, mut worlds) = (shareable(cube(0.5)), [floored().0, floored().0].map(shareable));
    let ids = worlds.each_mut().map(|world| world.create_body(&shape, &dynamic(0.0, 1.0, 0.0)));
    let (snapshot, [first, mut second]) = (shareable(worlds[0].snapshot()), worlds);
    drop((shape, first));
    run(&mut second, 60);
    let [first_id, second_id] = ids.map(Result::unwrap);
    near(place(&second, second_id).y, 0.5, SLOP);
    second.restore(&snapshot)?;
    let kept = second.body(first_id)?.shape().clone();
    drop((snapshot, second));
    assert!(holds(&kept, Vec3::ZERO));
    Ok(())
}

#[test]
fn balls_and_capsules_overlap_as_their_axes_say() -> Outcome {
    let rng = &mut fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let [(first, a, a_half), (second, b, b_half)] = [(); 2].map(|()| {
            let half = if rng.u8(..4) == 0 { 0.0 } else { between(rng, 0.05, 1.0) };
            let shape = if half > 0.0 { Shape::new_capsule(half, 0.3).unwrap() } else { ball(0.3) };
            (shape, Pose::new(to_rvec3(in_cube(rng, 0.5)), turn(rng)), half)
        });
        let along = |pose: Pose, half: f32, at: u8| {
            to_vec3(pose.position) + pose.rotation * Vec3::Y * half * (f32::from(at) / 30.0 - 1.0)
        };
        let pairs = (0..=60).flat_map(|i| (0..=60).map(move |j| (i, j)));
        let distances = pairs.map(|(i, j)| along(a, a_half, i).distance(along(b, b_half, j)));
        let mut world = empty_world();
        world.create_body(&first, &BodySettings::new_static().pose(a))?;
        let depth = world.overlap_shape(&second, b, &ANY)?.first().map_or(0.0, |hit| hit.depth);
        // The samples are up to 3.3 cm apart.
        near(depth, (0.6 - distances.fold(f32::MAX, f32::min)).max(0.0), 0.024);
    }
    Ok(())
}
