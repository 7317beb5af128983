//! Convex hulls of ordinary and awkward clouds.

use crate::support::*;
use fastrand::Rng;
use std::collections::HashSet;
use std::f32::consts::TAU;

fn corner_count(hull: &Shape) -> usize {
    let corners = hull.triangles().flatten().map(|corner| corner.to_array().map(f32::to_bits));
    corners.collect::<HashSet<_>>().len()
}

/// Checks a hull against its cloud, which may stick out by `allowance` where corners were left out.
#[track_caller]
fn check(cloud: &[Vec3], allowance: f32, rng: &mut Rng) -> Outcome<Shape> {
    let hull = Shape::new_convex_hull(cloud)?;
    let reach = cloud.iter().map(|point| point.abs().element_sum()).fold(0.0, f32::max);
    // Points within a few roundings of a face count as on it.
    let rounding = 32.0 * f32::EPSILON * reach;
    let corners: Vec<Vec3> = hull.triangles().flatten().collect();
    assert!(corner_count(&hull) <= 256 && corners.iter().all(|corner| cloud.contains(corner)));
    for _ in 0..40 {
        let along = direction(rng);
        let front = |points: &[Vec3]| points.iter().map(|p| p.dot(along)).fold(f32::MIN, f32::max);
        near(front(&corners), front(cloud), allowance + rounding);
    }
    near(enclosed_volume(&hull) / hull.volume(), 1.0, 1e-4);
    assert!(holds(&hull, hull.center_of_mass()));
    let bytes = hull.save_binary_state()?;
    assert_eq!(Shape::restore_binary_state(&bytes)?.save_binary_state()?, bytes);

    // Jolt's own support function must find the same extent, less what the convex radius rounds off.
    let (wall, top) = (block(2000.0, 100.0, 2000.0), hull.bounds().max.y);
    let contact = hull.contact(Pose::IDENTITY, &wall, at(0.0, top + 99.9, 0.0))?;
    near(contact.ok_or("no contact")?.depth, 0.07, 0.031 + rounding);
    Ok(hull)
}

#[test]
fn clouds_without_a_volume_are_refused_by_cause() {
    let cause = |points: &[Vec3]| match Shape::new_convex_hull(points) {
        Err(ShapeError::ConvexHull(cause)) => cause,
        other => panic!("{other:?}"),
    };
    assert_eq!(cause(&[]), ConvexHullError::TooFewPoints);
    assert_eq!(cause(&Vec3::AXES), ConvexHullError::TooFewPoints);
    assert_eq!(cause(&[Vec3::ONE; 9]), ConvexHullError::Degenerate);
    assert_eq!(cause(&box_corners(Vec3::splat(1e-7))), ConvexHullError::Degenerate);
    assert_eq!(cause(&box_corners(v(1.0, 1e-7, 1e-7))), ConvexHullError::Degenerate);
    assert_eq!(cause(&box_corners(v(1.0, 0.0, 1.0))), ConvexHullError::Coplanar);
    assert_eq!(cause(&box_corners(v(1.0, 1e-6, 1.0))), ConvexHullError::Coplanar);

    // What counts as flat grows with length, and with distance from the origin.
    let slab = box_corners(v(1.0, 1e-3, 1.0));
    near(Shape::new_convex_hull(&slab).unwrap().volume(), 8e-3, 1e-8);
    assert_eq!(cause(&box_corners(v(1000.0, 1e-3, 1000.0))), ConvexHullError::Coplanar);
    let far: Vec<Vec3> = slab.iter().map(|point| point + v(1500.0, 0.0, 0.0)).collect();
    assert_eq!(cause(&far), ConvexHullError::Coplanar);
}

#[test]
fn points_and_bounds_must_be_in_range() {
    for bad in NOT_FINITE.into_iter().chain([2000.1]) {
        let mut cloud = box_corners(Vec3::ONE);
        cloud[5].y = bad;
        invalid(Shape::new_convex_hull(&cloud), "points[5].y");
    }
    // The centre of mass is near the base, and the tip 3 km from it.
    let spike =
        [v(1999.0, 0.0, 0.0), v(-1999.0, 9.0, 0.0), v(-1999.0, -9.0, 9.0), v(-1999.0, -9.0, -9.0)];
    invalid(Shape::new_convex_hull(&spike), "bounds");
}

/// Every triple of points with all others behind it is a face.
#[test]
fn the_volume_matches_a_search_of_all_triples() -> Outcome {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..100 {
        let cloud: Vec<Vec3> = (0..rng.usize(5..16)).map(|_| in_cube(rng, 1.0)).collect();
        let points: Vec<_> = cloud.iter().map(|point| point.as_dvec3()).collect();
        let mut volume = 0.0;
        for (i, &a) in points.iter().enumerate() {
            for (&b, &c) in points[..i].iter().flat_map(|b| points[..i].iter().map(move |c| (b, c)))
            {
                let normal = (b - a).cross(c - a);
                if points.iter().all(|&point| normal.dot(point - a) <= 1e-12) {
                    volume += normal.dot(a) / 6.0;
                }
            }
        }
        near(check(&cloud, 0.0, rng)?.volume(), volume as f32, 1e-5);
    }
    Ok(())
}

#[test]
fn a_turned_lattice_becomes_a_box_of_eight_corners() -> Outcome {
    let rng = &mut Rng::with_seed(5);
    for round in 0..60 {
        let rotation = if round == 0 { Quat::IDENTITY } else { turn(rng) };
        let offset = in_cube(rng, [0.0, 10.0, 1000.0][round % 3]);
        let lattice =
            (0..216u8).map(|n| Vec3::from_array([n % 6, n / 6 % 6, n / 36].map(f32::from)));
        let mut cloud: Vec<Vec3> = lattice.map(|point| rotation * (point - 2.5) + offset).collect();
        cloud.extend_from_within(..50);
        rng.shuffle(&mut cloud);
        let hull = check(&cloud, 0.0, rng)?;
        near(hull.volume(), 125.0, 0.05);
        near(hull.center_of_mass(), offset, 1e-3);
        assert_eq!(corner_count(&hull), 8, "round {round}");
    }
    Ok(())
}

#[test]
fn dense_round_clouds_keep_their_256_best_corners() -> Outcome {
    let rng = &mut Rng::with_seed(6);
    for (count, radius) in [(300, 1.0), (5000, 0.2), (20_000, 1.0), (3000, 500.0)] {
        let cloud: Vec<Vec3> = (0..count).map(|_| direction(rng) * radius).collect();
        // 256 points spread evenly leave 0.8% of the radius uncovered, and a greedy choice twice that.
        let hull = check(&cloud, 0.04 * radius, rng)?;
        assert!(corner_count(&hull) > 240);
        near(hull.volume() / ball(radius).volume(), 0.97, 0.02);
    }
    Ok(())
}

#[test]
fn cones_domes_slabs_and_needles_are_built_wherever_they_lie() -> Outcome {
    let rng = &mut Rng::with_seed(7);
    for round in 0..240 {
        let (count, height) = (rng.usize(20..600), 10f32.powf(between(rng, -2.5, 0.0)));
        let noise = [0.0, 1e-7, 1e-6, 1e-5][rng.usize(..4)];
        let (rotation, offset) = (turn(rng), in_cube(rng, [0.0, 1.0, 30.0][round / 6 % 3]));
        let mut point = |number: usize| {
            let (sine, cosine) = (TAU * number as f32 / count as f32).sin_cos();
            let (radius, side) = (rng.f32(), (number % 2) as f32);
            let own = match round % 6 {
                0 => v(cosine * radius, height * (1.0 - radius), sine * radius),
                1 => v(cosine * radius, height * (1.0 - radius * radius), sine * radius),
                2 => v(cosine, height * side, sine),
                3 => in_cube(rng, 1.0).with_y(height * side),
                4 => direction(rng) * v(height, 1.0, height),
                _ if number == 0 => Vec3::Y * height,
                _ => v(cosine, 0.0, sine),
            };
            rotation * own + offset + in_cube(rng, noise)
        };
        let cloud: Vec<Vec3> = (0..count).map(&mut point).collect();
        println!("round {round}: {count} points, {height} m high, noise {noise}, at {offset}");
        check(&cloud, if count > 256 { 0.03 } else { 0.0 }, rng)?;
    }
    Ok(())
}

#[test]
fn hulls_come_to_rest_on_the_floor() -> Outcome {
    let (rng, (mut world, _)) = (&mut Rng::with_seed(8), floored());
    for number in 0..24u8 {
        let (size, offset) = (in_cube(rng, 0.4) + 0.5, in_cube(rng, 1.0));
        let cloud: Vec<Vec3> =
            (0..rng.usize(6..400)).map(|_| in_cube(rng, 1.0) * size + offset).collect();
        let start =
            dynamic(f32::from(number % 5) * 8.0 - 16.0, 4.0, f32::from(number / 5) * 8.0 - 16.0);
        world.create_body(
            &Shape::new_convex_hull(&cloud)?,
            &start.rotation(turn(rng)).friction(1.0),
        )?;
    }
    run(&mut world, 600);
    for body in world.body_ids().skip(1).map(|id| world.body(id).unwrap()) {
        let corners = body.shape().triangles().flatten();
        let heights = corners.map(|corner| to_vec3(body.pose().transform_point(corner)).y);
        // A rounded corner sinks in by up to 5 cm.
        near(heights.fold(f32::MAX, f32::min), -0.035, 0.036);
        assert!(!body.is_active(), "{body:?}");
    }
    Ok(())
}

fn sharp(cloud: &[Vec3]) -> Outcome<Shape> {
    Ok(Shape::new_convex_hull_with_convex_radius(cloud, 0.0)?)
}

/// The height of the lowest corner of a body.
fn lowest(world: &PhysicsWorld, id: BodyId, shape: &Shape) -> f32 {
    let pose = world.body(id).unwrap().pose();
    let heights = shape.triangles().flatten().map(|corner| to_vec3(pose.transform_point(corner)).y);
    heights.fold(f32::MAX, f32::min)
}

#[test]
fn a_hull_is_pushed_out_of_the_floor_by_its_deepest_corner() -> Outcome {
    let rng = &mut Rng::with_seed(51);
    let triangle = Shape::new_triangle(v(-90.0, 0.0, -40.0), Vec3::Z * 90.0, v(90.0, 0.0, -40.0))?;
    for floor in [block(50.0, 1.0, 50.0), triangle, Shape::new_plane(Vec3::Y, 0.0, 50.0)?] {
        let mut world = empty_world();
        world.create_body(&floor, &fixed(0.0, -floor.bounds().max.y, 0.0))?;
        let mut bodies = Vec::new();
        for number in 0..100u8 {
            let cloud: Vec<_> = (0..rng.usize(6..30)).map(|_| in_cube(rng, 1.0)).collect();
            let stretch = v(between(rng, 0.3, 1.5), if rng.bool() { 1.0 } else { -1.0 }, 1.0);
            let hull = sharp(&cloud)?;
            let hull = if number % 2 == 0 { hull } else { Shape::new_scaled(&hull, stretch)? };
            let [x, z] = [number % 10, number / 10].map(|cell| 5.0 * f32::from(cell) - 22.0);
            let rotation = turn(rng);
            let start = dynamic(x, 0.0, z).rotation(rotation).freeze_rotation(true);
            let id = world.create_body(&hull, &start)?;
            let sunk = at(x, -lowest(&world, id, &hull) - 0.2, z);
            world.body_mut(id)?.set_pose((sunk, rotation))?;
            bodies.push((id, hull));
        }
        run(&mut world, 40);
        bodies.iter().for_each(|(id, hull)| near(lowest(&world, *id, hull), 0.0, SLOP + 1e-3));
    }
    Ok(())
}

#[test]
fn a_keel_that_lies_across_a_rail_is_pushed_out_of_it() -> Outcome {
    // The faces along the keel are steep, and the flatter ones at its ends lie beside the rail.
    let mut cloud = vec![v(-0.3, 0.0, 0.0), v(0.3, 0.0, 0.0)];
    cloud.extend(box_corners(v(1.5, 0.0, 0.2)).iter().map(|corner| corner.with_y(0.4)));
    let (boat, rail) = (sharp(&cloud)?, Shape::new_box_with_convex_radius(v(0.5, 0.5, 2.0), 0.0)?);
    for along in [-0.7, -0.5, 0.0, 0.5, 0.7] {
        let mut world = empty_world();
        world.create_body(&rail, &fixed(along, -0.5, 0.0))?;
        let id = world.create_body(&boat, &dynamic(0.0, -0.08, 0.0).freeze_rotation(true))?;
        run(&mut world, 40);
        near(place(&world, id).y, 0.0, SLOP + 1e-3);
    }
    Ok(())
}

#[test]
fn a_face_of_many_corners_stands_on_those_that_matter() -> Outcome {
    // A slab with one finely rounded end and two square corners at the other.
    for count in [15, 16, 23, 31, 48, 64, 100, 125u8] {
        let arc = (0..count).map(|step| TAU / 2.0 * f32::from(step) / f32::from(count - 1));
        let mut outline: Vec<_> = arc.map(|angle| v(angle.sin(), 0.0, angle.cos()) / 2.0).collect();
        outline.extend([v(-2.0, 0.0, -0.5), v(-2.0, 0.0, 0.5)]);
        let cloud: Vec<_> = outline.iter().flat_map(|&foot| [foot, foot.with_y(0.3)]).collect();
        for mirror in [1.0, -1.0] {
            let slab = Shape::new_scaled(&sharp(&cloud)?, v(mirror, 1.0, 1.0))?;
            let (mut world, _) = floored();
            let id = world.create_body(&slab, &dynamic(0.0, 0.0, 0.0))?;
            run(&mut world, 60);
            near(lowest(&world, id, &slab), 0.0, 2e-3);
            assert!(!awake(&world, id), "{count} corners");
        }
    }
    Ok(())
}

#[test]
fn a_hull_with_slivers_comes_to_rest_on_its_true_corners() -> Outcome {
    let rng = &mut fastrand::Rng::with_seed(9);
    // A seat with a back, whose corners are bevelled.
    let corners = [box_corners(v(0.25, 0.15, 0.25)), box_corners(v(0.22, 0.2, 0.03))];
    let corners = corners.into_iter().zip([Vec3::ZERO, v(0.0, 0.5, 0.22)]);
    let corners: Vec<_> =
        corners.flat_map(|(all, middle)| all.into_iter().map(move |at| at + middle)).collect();
    for round in 0..30 {
        let points: Vec<_> =
            corners.repeat(6).into_iter().map(|at| at + 0.015 * direction(rng)).collect();
        let mut world = empty_world();
        world.create_body(&flat_mesh(2, 8.0), &fixed(3.0, 0.0, 1.0).friction(0.6))?;
        let start = dynamic(0.0, 1.0, 0.0).rotation(turn(rng));
        let id = world.create_body(&Shape::new_convex_hull(&points)?, &start)?;
        run(&mut world, 480);
        let height = |&at: &Vec3| (world.body(id).unwrap().rotation() * at + place(&world, id)).y;
        let lowest = points.iter().map(height).fold(f32::MAX, f32::min);
        assert!(!awake(&world, id) && lowest.abs() < 0.002, "round {round}: at {lowest}");
    }
    Ok(())
}
