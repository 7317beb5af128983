//! Triangle meshes.

use crate::support::*;
use fastrand::Rng;

const CORNER: [Vec3; 3] = [Vec3::ZERO, Vec3::Z, Vec3::X];

/// Whether both triangles of a strip 1 m long are kept.
fn keeps_strip(width: f32, pose: (Vec3, Quat), settings: MeshSettings) -> bool {
    let corners = [Vec3::ZERO, Vec3::Z * width, v(1.0, 0.0, width), Vec3::X];
    let vertices = corners.map(|corner| pose.0 + pose.1 * corner);
    let triangles = [[0, 1, 2], [0, 2, 3]];
    let kept = match Shape::new_mesh_with_settings(&vertices, &triangles, &settings) {
        Ok((_, dropped)) => dropped.is_empty(),
        Err(error) => {
            assert_eq!(error, ShapeError::Mesh(MeshError::NoTriangles));
            false
        }
    };
    let size = vertices.into_iter().fold(Vec3::MIN, Vec3::max)
        - vertices.into_iter().fold(Vec3::MAX, Vec3::min);
    let foretold =
        |corners: [u32; 3]| settings.keeps(corners.map(|at| vertices[at as usize]), size);
    assert_eq!(triangles.into_iter().all(foretold), kept);
    kept
}

#[test]
fn bad_lists_are_refused_by_name() {
    invalid(Shape::new_mesh(&[], &[[0, 1, 2]]), "vertices.len()");
    invalid(Shape::new_mesh(&CORNER, &[]), "triangles.len()");
    let beyond = Shape::new_mesh(&CORNER, &[[0, 1, 2], [0, 3, 2]]);
    refused(beyond, "triangles[1][1] is 3, must be below 3");
    for bad in NOT_FINITE.into_iter().chain([-2000.1]) {
        let unused = [&CORNER[..], &[v(0.0, 0.0, bad)]].concat();
        invalid(Shape::new_mesh(&unused, &[[0, 1, 2]]), "vertices[3].z");
    }
    let (default, materials) = (MeshSettings::default(), [material(1), material(2)]);
    for (settings, field) in [
        (default.max_convex_extent(f32::NAN), "max_convex_extent"),
        (default.active_edge_angle(-1.0), "active_edge_angle"),
        (default.user_data(&[1, 2]), "user_data.len()"),
        (default.materials(&materials, &[]), "material_indices.len()"),
        (default.materials(&materials, &[2]), "material_indices[0]"),
        (default.materials(&[], &[0]), "material_indices[0]"),
    ] {
        invalid(Shape::new_mesh_with_settings(&CORNER, &[[0, 1, 2]], &settings), field);
    }
}

#[test]
fn every_triangle_is_kept_or_listed() -> Outcome {
    let vertices = [&CORNER[..], &[Vec3::X * 2.0, Vec3::Z * 1e-7]].concat();
    let triangles = [[0, 1, 2], [0, 0, 1], [0, 2, 3], [1, 2, 0], [0, 2, 1], [0, 4, 2]];
    let (mesh, dropped) = Shape::new_mesh(&vertices, &triangles)?;
    assert_eq!((dropped.indices(), dropped.duplicates()), (&[1, 2, 5][..], &[3][..]));
    assert_eq!((mesh.triangles().count(), dropped.count()), (2, 4));
    let none_left = Shape::new_mesh(&vertices, &triangles[1..3]).unwrap_err();
    assert_eq!(none_left, ShapeError::Mesh(MeshError::NoTriangles));
    Ok(())
}

#[test]
fn a_strip_is_kept_from_the_documented_widths() {
    let (rng, default) = (&mut Rng::with_seed(9), MeshSettings::default());
    let straight = (Vec3::ZERO, Quat::IDENTITY);
    assert!(keeps_strip(0.15e-3, straight, default) && !keeps_strip(0.13e-3, straight, default));
    let turns: Vec<_> = (0..500).map(|_| (Vec3::ZERO, turn(rng))).collect();
    assert!(turns.iter().all(|&pose| keeps_strip(0.26e-3, pose, default)));
    assert!(!turns.iter().all(|&pose| keeps_strip(0.23e-3, pose, default)));
    // The margin follows the convex shapes that it meets, and its distance from the origin.
    assert!(keeps_strip(0.02e-3, straight, default.max_convex_extent(10.0)));
    assert!(!keeps_strip(0.5e-3, (Vec3::Z * 1500.0, Quat::IDENTITY), default));
}

#[test]
fn slivers_that_are_kept_have_true_normals() -> Outcome {
    let (rng, mut kept) = (&mut Rng::with_seed(10), 0);
    let probes = [ball(0.3), cube(0.3), Shape::new_capsule(0.3, 0.1)?, cube(300.0)];
    for _ in 0..400 {
        let (start, rotation) = (in_cube(rng, 20.0), turn(rng));
        let (length, width) = (between(rng, 0.01, 30.0), 10f32.powf(between(rng, -6.0, -2.5)));
        let corners = [Vec3::ZERO, v(length * rng.f32(), 0.0, width), Vec3::X * length];
        let vertices = corners.map(|corner| start + rotation * corner);
        let settings = MeshSettings::default().max_convex_extent([0.0, 300.0][rng.usize(..2)]);
        let Ok((mesh, _)) = Shape::new_mesh_with_settings(&vertices, &[[0, 1, 2]], &settings)
        else {
            continue;
        };
        kept += 1;
        let (middle, up) = (vertices.iter().sum::<Vec3>() / 3.0, rotation * Vec3::Y);
        if let Some(hit) = mesh.cast_ray(Pose::IDENTITY, &ray(middle + up, -2.0 * up))? {
            assert!(hit.normal.is_normalized() && hit.normal.dot(up) > 0.8, "{hit:?}");
        }
        let mut world = empty_world();
        world.create_body(&mesh, &fixed(0.0, 0.0, 0.0))?;
        for probe in &probes {
            let pose = Pose::new(to_rvec3(middle + up * 0.9 * probe.bounds().max.x), rotation);
            for hit in world.overlap_shape(probe, pose, &ANY)? {
                assert!(hit.normal.is_normalized() && hit.depth.is_finite(), "{hit:?}");
            }
            world.create_body(
                probe,
                &BodySettings::new_dynamic().pose(pose).mass(1.0).collision_group(1),
            )?;
        }
        run(&mut world, 3);
        assert_all_finite(&world);
    }
    assert!(kept > 80, "{kept}");
    Ok(())
}

#[test]
fn rays_find_the_callers_own_triangle_with_its_material_and_user_data() -> Outcome {
    let rng = &mut Rng::with_seed(11);
    for count in [1, 3, 4, 5, 8, 9, 33, 700] {
        let mut vertices = Vec::new();
        for _ in 0..count {
            let middle = in_cube(rng, 4.0);
            vertices.extend([(); 3].map(|()| middle + in_cube(rng, 1.0)));
        }
        let mut triangles: Vec<[u32; 3]> =
            (0..count).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
        // A dropped triangle must not shift the indices of the others.
        triangles.insert(0, [0, 0, 1]);
        let materials: Vec<_> = (0..32).map(material).collect();
        let (indices, user_data): (Vec<u8>, Vec<u32>) =
            triangles.iter().map(|_| (rng.u8(..32), rng.u32(..))).unzip();
        let settings =
            MeshSettings::default().materials(&materials, &indices).user_data(&user_data);
        let (built, _) = Shape::new_mesh_with_settings(&vertices, &triangles, &settings)?;
        let mesh = Shape::restore_binary_state(&built.save_binary_state()?)?;

        let corners = |triangle: &[u32; 3]| triangle.map(|corner| vertices[corner as usize]);
        for _ in 0..200 {
            let target =
                corners(&triangles[rng.usize(1..triangles.len())]).iter().sum::<Vec3>() / 3.0;
            let origin = direction(rng) * 12.0;
            let path = (target - origin) * 1.5;
            let mut crossings: Vec<_> = (1..triangles.len())
                .filter_map(|n| Some((crossing(corners(&triangles[n]), origin, path)?, n)))
                .filter(|((_, inside), _)| *inside > -1e-3)
                .collect();
            crossings.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
            let ((fraction, inside), number) = crossings[0];
            let [a, b, c] = corners(&triangles[number]);
            // Along a grazing ray, the rounding of the vertices is magnified.
            if inside > 1e-3 && (b - a).cross(c - a).normalize().dot(path.normalize()).abs() > 0.05
            {
                let hit = mesh.cast_ray(Pose::IDENTITY, &ray(origin, path))?.unwrap();
                near(hit.fraction, fraction, 1e-4);
                assert!(hit.normal.dot(path) < 0.0);
                assert_eq!(hit.surface.triangle, Some(number as u32));
                assert_eq!(hit.surface.user_data, Some(user_data[number]));
                assert_eq!(hit.surface.material.unwrap().user_data(), u64::from(indices[number]));
            }
        }
    }
    Ok(())
}

#[test]
fn a_mesh_holds_points_by_the_parity_of_a_ray_upwards() -> Outcome {
    let (rng, closed) = (&mut Rng::with_seed(12), cube_mesh());
    near(enclosed_volume(&closed), 8.0, 1e-4);
    assert_eq!(closed.volume(), 0.0);
    for point in (0..500).map(|_| in_cube(rng, 1.5)) {
        assert_eq!(holds(&closed, point), point.abs().max_element() < 1.0, "{point}");
    }
    // This ray meets both halves of the top face, on their shared edge.
    assert!(!holds(&closed, Vec3::ZERO));
    let (roof, _) = Shape::new_mesh(&[Vec3::ZERO, Vec3::Z, v(1.0, 1.0, 0.0)], &[[0, 1, 2]])?;
    assert!(holds(&roof, v(0.5, 0.1, 0.1)) && !holds(&roof, v(0.5, -0.1, 0.1)));
    Ok(())
}

#[test]
fn bodies_meet_the_front_of_a_triangle_and_rays_both_sides() -> Outcome {
    let (mesh, mut world) = (flat_mesh(2, 5.0), space());
    world.create_body(&mesh, &fixed(0.0, 0.0, 0.0))?;
    let down =
        world.create_body(&ball(0.5), &dynamic(1.0, 2.0, 2.0).linear_velocity(Vec3::Y * -4.0))?;
    let up =
        world.create_body(&ball(0.5), &dynamic(3.0, -2.0, 1.0).linear_velocity(Vec3::Y * 4.0))?;
    for side in [Vec3::Y, Vec3::NEG_Y] {
        let hit = world.cast_ray(&ray(side + v(-1.0, 0.0, 2.0), -2.0 * side), &ANY)?.unwrap();
        assert_eq!((hit.distance, hit.normal), (1.0, side));
    }
    run(&mut world, 34);
    near(place(&world, down).y, 0.5, SLOP);
    assert!(place(&world, up).y > 0.2);
    Ok(())
}

#[test]
fn each_shape_allows_only_the_motion_that_jolt_can_simulate() -> Outcome {
    let (mut world, plane) = (empty_world(), Shape::new_plane(Vec3::Y, 0.0, 5.0)?);
    for (bare, may_be_kinematic) in [(cube_mesh(), true), (flat_field(4), false), (plane, false)] {
        let solid = cube(1.0);
        let mut shapes = vec![
            Shape::new_offset_center_of_mass(&bare, Vec3::Y)?,
            Shape::new_rotated_translated(&bare, Vec3::Y, Quat::IDENTITY)?,
            Shape::new_compound(&[&solid, &bare].map(|shape| CompoundChild::new(shape, Vec3::X)))?,
        ];
        shapes.extend(Shape::new_scaled(&bare, Vec3::splat(2.0)).into_iter().chain([bare]));
        for shape in shapes {
            world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
            refused(
                world.create_body(&shape, &dynamic(0.0, 0.0, 0.0).mass(1.0)),
                "motion_type is Dynamic",
            );
            let moved = world.create_body(&shape, &kinematic(0.0, 0.0, 0.0).mass(1.0).sensor(true));
            assert_eq!(moved.is_ok(), may_be_kinematic, "{shape:?}");
        }
    }
    refused(world.create_body(&cube_mesh(), &kinematic(0.0, 0.0, 0.0)), "mass is not given");
    run(&mut world, 2);
    Ok(())
}

#[test]
fn a_scale_that_thins_triangles_is_refused_with_its_numbers() -> Outcome {
    let thin = |shape: &Shape, scale: Vec3| match Shape::new_scaled(shape, scale) {
        Err(ShapeError::ThinTriangles(cause)) => (cause.scale, cause.max_convex_extent),
        other => panic!("{other:?}"),
    };
    let (flat, tiny) = (v(1.0, 1.0, 1e-4), Vec3::splat(5e-4));
    let nested = Shape::new_compound(&[CompoundChild::new(&cube_mesh(), Vec3::X)])?;
    assert_eq!(thin(&flat_mesh(2, 1.0), flat), (flat, 300.0));
    assert_eq!(thin(&flat_field(4), tiny), (tiny, 300.0));
    assert_eq!(thin(&nested, tiny / 2.0), (tiny / 2.0, 300.0));
    let halved = Shape::new_scaled(&flat_mesh(2, 1.0), v(1.0, 1.0, 0.01))?;
    assert_eq!(thin(&halved, v(1.0, 1.0, 0.01)).1, 300.0);

    // A mesh keeps its own extent, through a file too.
    let settings = MeshSettings::default().max_convex_extent(10.0);
    let (fine, _) = Shape::new_mesh_with_settings(&CORNER, &[[0, 1, 2]], &settings)?;
    let fine = Shape::restore_binary_state(&fine.save_binary_state()?)?;
    near(Shape::new_scaled(&fine, flat)?.bounds().max.z, 1e-4, 1e-9);
    assert_eq!(thin(&fine, v(1.0, 1.0, 2e-6)).1, 10.0);
    Ok(())
}

#[test]
fn a_mirrored_mesh_keeps_its_outside() -> Outcome {
    let mirrored = Shape::new_scaled(&cube_mesh(), v(-2.0, 1.0, 2.0))?;
    near(enclosed_volume(&mirrored), 32.0, 1e-3);
    let mut world = empty_world();
    world.create_body(&mirrored, &fixed(0.0, 0.0, 0.0))?;
    let id = world.create_body(&cube(0.5), &dynamic(0.3, 2.0, 0.0))?;
    run(&mut world, 90);
    near(place(&world, id).y, 1.5, SLOP);
    Ok(())
}

#[test]
fn a_box_sliding_over_a_fine_flat_mesh_keeps_its_speed_and_height() -> Outcome {
    let field =
        HeightFieldSettings::default().offset(v(-8.0, 0.0, -8.0)).scale(v(0.125, 1.0, 0.125));
    for ground in [flat_mesh(128, 0.125), Shape::new_height_field(129, &[0.0; 129 * 129], &field)?]
    {
        let (mut world, speed) = (empty_world(), v(5.0, 0.0, 2.0));
        world.create_body(&ground, &fixed(0.0, 0.0, 0.0).friction(0.0))?;
        let start = dynamic(-6.0, 0.5, -3.0).linear_velocity(speed);
        let id = world.create_body(&cube(0.5), &start)?;
        for _ in 0..120 {
            run(&mut world, 1);
            near(velocity(&world, id), speed, 0.02);
            near(place(&world, id).y, 0.5, 2e-3);
        }
    }
    Ok(())
}

#[test]
fn a_mesh_takes_triangles_whose_centres_converge_on_a_point() -> Outcome {
    // Each triangle's box is 2 m wide along two axes, and flat along the one that it is moved on.
    let mut vertices = Vec::new();
    for k in 0..150 {
        for axis in 0..3 {
            let [along, u, w] = [0, 1, 2].map(|next| Vec3::AXES[(axis + next) % 3]);
            let center = along * -1900.0 * 0.45f32.powi(k);
            (0..3).for_each(|_| vertices.extend([center + u, center + w, center - u - w]));
        }
    }
    let triangles: Vec<_> =
        (0..vertices.len() as u32 / 3).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    let (mesh, dropped) = Shape::new_mesh(&vertices, &triangles)?;
    let mut world = empty_world();
    world.create_body(
        &Shape::restore_binary_state(&mesh.save_binary_state()?)?,
        &fixed(0.0, 0.0, 0.0),
    )?;
    let hits = world.overlap_shape(&cube(1999.0), Pose::IDENTITY, &ANY)?;
    assert_eq!(hits.len() + dropped.count(), triangles.len());
    Ok(())
}

#[test]
fn a_wide_body_slides_over_hundreds_of_triangles_whose_corners_nearly_meet() -> Outcome {
    let rng = &mut Rng::with_seed(61);
    // No two triangles share a corner, so the mesh takes each edge for a rim.
    let (vertices, triangles) = grid(60, 0.2, |_, _| 0.0);
    let loose = triangles.iter().flatten().map(|&at| vertices[at as usize] + in_cube(rng, 2e-5));
    let own: Vec<_> = (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    let (floor, _) = Shape::new_mesh(&loose.collect::<Vec<_>>(), &own)?;
    let plate = Shape::new_box_with_convex_radius(v(1.45, 0.2, 1.45), 0.0)?;
    let mut world = empty_world();
    world.create_body(&floor, &fixed(0.0, 0.0, 0.0).friction(0.0))?;
    let start = dynamic(-4.0, 0.19, 0.0).linear_velocity(Vec3::X * 7.0);
    let id = world.create_body(&plate, &start)?;
    run(&mut world, 40);
    near(velocity(&world, id), Vec3::X * 7.0, 0.02);
    Ok(())
}
