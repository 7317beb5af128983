//! Back faces, margins and filters on parts.

use crate::support::*;

/// For a ray and a ball of 0.1 m: the distances of the first hit, and of the first of all hits.
fn casts(world: &PhysicsWorld, from: Vec3, path: Vec3, filter: &QueryFilter) -> [Option<f32>; 2] {
    let (probe, ray) = (ball(0.1), ray(from, path));
    let cast = ShapeCast::new(&probe, to_rvec3(from), path);
    let firsts = [world.cast_ray(&ray, filter), world.cast_shape(&cast, filter)];
    let anys = [world.cast_ray_any(&ray, filter), world.cast_shape_any(&cast, filter)];
    let alls = [world.cast_ray_all(&ray, filter), world.cast_shape_all(&cast, filter)];
    let distances = firsts.map(|hit| hit.unwrap().map(|hit| hit.distance));
    assert_eq!(alls.map(|hits| hits.unwrap().first().map(|hit| hit.distance)), distances);
    assert_eq!(anys.map(|hit| hit.unwrap().is_some()), distances.map(|hit| hit.is_some()));
    distances
}

#[track_caller]
fn assert_casts(found: [Option<f32>; 2], of_ray: Option<f32>) {
    assert_eq!(found.map(|hit| hit.is_some()), [of_ray.is_some(); 2], "{found:?}");
    if let ([Some(ray), Some(ball)], Some(expected)) = (found, of_ray) {
        near(ray, expected, 1e-3);
        near(ball, expected - 0.1, 1e-3);
    }
}

#[test]
fn without_back_faces_triangles_are_hit_only_from_the_front() -> Outcome {
    let (vertices, triangles) = grid(4, 1.0, |_, _| 0.0);
    let settings = MeshSettings::default().two_sided(true);
    let two_sided = Shape::new_mesh_with_settings(&vertices, &triangles, &settings)?.0;
    let triangle = Shape::new_triangle(Vec3::ZERO, Vec3::Z * 4.0, Vec3::X * 4.0)?;
    for shape in [flat_mesh(4, 1.0), flat_field(5), triangle, two_sided] {
        let mut world = space();
        world.create_body(&shape, &BodySettings::new_static())?;
        for (filter, side) in
            [ANY, ANY.back_faces(false)].into_iter().flat_map(|f| [(f, 1.0), (f, -1.0)])
        {
            let is_hit = side > 0.0 || filter.back_faces || shape.is_two_sided();
            let found = casts(&world, v(1.3, side, 1.6), Vec3::Y * -2.0 * side, &filter);
            assert_casts(found, is_hit.then_some(1.0));
            let overlaps = world.overlap_shape(&cube(0.1), at(1.3, 0.05 * side, 1.6), &filter)?;
            assert_eq!(!overlaps.is_empty(), is_hit, "{shape:?}");
        }
    }
    Ok(())
}

#[test]
fn a_margin_grows_what_is_cast_or_overlapped() -> Outcome {
    let slab = Shape::new_rotated_translated(&block(4.0, 1.0, 4.0), Vec3::NEG_Y, Quat::IDENTITY)?;
    let plane = Shape::new_plane(Vec3::Y, 0.0, 10.0)?;
    for shape in [slab, flat_mesh(8, 1.0), flat_field(5), plane] {
        let mut world = space();
        world.create_body(&shape, &BodySettings::new_static())?;
        let (wide, from) = (ANY.margin(0.25), v(1.3, 1.0, 1.6));
        // These stop short of the surface's own bounds.
        assert_casts(casts(&world, from, Vec3::NEG_Y * 0.8, &ANY), None);
        assert_casts(casts(&world, from, Vec3::NEG_Y * 0.8, &wide), Some(0.75));
        let probe = cube(0.1);
        let hit =
            world.cast_shape(&ShapeCast::new(&probe, to_rvec3(from), Vec3::NEG_Y * 0.7), &wide)?;
        near(hit.unwrap().distance, 0.65, 1e-3);

        let hit = &world.overlap_shape(&probe, at(1.3, 0.3, 1.6), &wide)?[0];
        near(hit.distance, 0.2, 1e-3);
        near(hit.normal, Vec3::Y, 1e-3);
        assert_eq!(hit.depth, 0.0);
        assert_eq!(world.overlap_shape(&probe, at(1.3, 0.4, 1.6), &wide)?, []);
        for margin in [-1.0, f32::NAN] {
            refused(world.cast_ray(&ray(from, Vec3::Y), &ANY.margin(margin)), "margin is");
        }
    }
    Ok(())
}

#[test]
fn queries_look_on_behind_the_parts_that_a_filter_leaves_out() -> Outcome {
    let pane = block(1.0, 0.05, 1.0);
    let panes = assembly(&[
        (&pane, Vec3::Y * 3.0, own().sensor(true)),
        (&pane, Vec3::Y * 2.0, own().layer(Some(0))),
        (&pane, Vec3::Y * 1.0, own().layer(Some(2)).user_data(7)),
        (&pane, Vec3::ZERO, own()),
    ]);
    let mut world = space();
    world.create_body(&panes, &fixed(0.0, -0.05, 0.0))?;
    let not_seven = |body: Body, part| body.shape().part_at(part).user_data != 7;
    for (filter, top) in [
        (ANY, Some(1.0)),
        (ANY.include_sensors(true), Some(3.0)),
        (ANY.include_layerless(true).layers(0), Some(2.0)),
        (ANY.layers(1), Some(0.0)),
        (ANY.layers(2), Some(1.0)),
        (ANY.layers(4), None),
        (ANY.part_predicate(&not_seven), Some(0.0)),
    ] {
        assert_casts(
            casts(&world, Vec3::Y * 5.0, Vec3::NEG_Y * 6.0, &filter),
            top.map(|y| 5.0 - y),
        );
        let nearest = world.closest_point(at(0.0, 5.0, 0.0), 10.0, &filter)?;
        assert_eq!(nearest.map(|hit| to_vec3(hit.point).y.round()), top);
        for y in [0.0, 1.0, 2.0, 3.0].into_iter().filter(|&y| Some(y) >= top) {
            let inside = at(0.0, y - 0.05, 0.0);
            let expected = usize::from(Some(y) == top);
            assert_eq!(world.collide_point(inside, &filter)?.len(), expected);
            assert_eq!(world.overlap_shape(&ball(0.1), inside, &filter)?.len(), expected);
        }
    }
    Ok(())
}

#[test]
#[cfg_attr(panic = "abort", ignore = "needs unwinding")]
fn a_filter_on_parts_can_pass_through_one_material_of_a_mesh() -> Outcome {
    let corners = [1.0, 0.0].map(|y| [v(-2.0, y, -2.0), v(0.0, y, 2.0), v(2.0, y, -2.0)]);
    let materials = [material(1), material(2)];
    let settings = MeshSettings::default().materials(&materials, &[0, 1]);
    let (mesh, _) =
        Shape::new_mesh_with_settings(corners.as_flattened(), &[[0, 1, 2], [3, 4, 5]], &settings)?;
    let mut world = space();
    world.create_body(&mesh, &BodySettings::new_static())?;
    let opaque =
        |body: Body, part| body.shape().surface(part).unwrap().material != Some(material(1));
    assert_casts(
        casts(&world, Vec3::Y * 2.0, Vec3::NEG_Y * 3.0, &ANY.part_predicate(&opaque)),
        Some(2.0),
    );

    let (failing, down) =
        (|_: Body, _| panic!("of the filter"), ray(Vec3::Y * 2.0, Vec3::NEG_Y * 3.0));
    let query =
        std::panic::AssertUnwindSafe(|| world.cast_ray(&down, &ANY.part_predicate(&failing)));
    assert!(std::panic::catch_unwind(query).is_err());
    Ok(())
}
