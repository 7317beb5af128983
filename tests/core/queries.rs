//! Queries, on a field of spheres whose answers can be worked out one by one.

use crate::support::*;
use fastrand::Rng;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Barrier;
use std::thread;

/// Answers that are this close to going the other way, in metres, are not compared.
const GRAZING: f32 = 0.01;

struct Marble {
    id: BodyId,
    center: Vec3,
    radius: f32,
}

impl Marble {
    fn gap(&self, point: Vec3) -> f32 {
        self.center.distance(point) - self.radius
    }

    /// How far a sphere travels before it touches this one, and by how much it is sure to or not to.
    fn entry(&self, origin: Vec3, path: Vec3, radius: f32) -> (Option<f32>, f32) {
        let (length, reach) = (path.length(), self.radius + radius);
        let along = (self.center - origin).dot(path / length);
        let aside = (origin + path / length * along).distance(self.center);
        let nearest = self.gap(origin + path / length * along.clamp(0.0, length)) - radius;
        let distance = (along - (reach * reach - aside * aside).sqrt()).max(0.0);
        let on_its_way_out = radius > 0.0 && along < 0.0;
        ((nearest < 0.0 && !on_its_way_out).then_some(distance), nearest.abs())
    }
}

fn marbles(rng: &mut Rng) -> Outcome<(PhysicsWorld, Vec<Marble>)> {
    let (mut world, mut marbles) = (PhysicsWorld::new(small().worker_threads(2))?, Vec::new());
    for number in 0..300 {
        let (center, radius) = (in_cube(rng, 15.0), between(rng, 0.3, 1.5));
        let motion =
            [MotionType::Static, MotionType::Kinematic, MotionType::Dynamic][rng.usize(..3)];
        let settings = BodySettings::new(motion).position(to_rvec3(center)).user_data(number);
        let id = world
            .create_body(&Shape::new_sphere_with_material(radius, &material(number))?, &settings)?;
        marbles.push(Marble { id, center, radius });
    }
    Ok((world, marbles))
}

/// Compares the three forms of a cast with every marble. Returns how many hits it compared.
#[track_caller]
fn compare_cast(
    marbles: &[Marble],
    (origin, path, radius): (Vec3, Vec3, f32),
    first: Option<Hit>,
    any: Option<Hit>,
    all: &[Hit],
) -> usize {
    assert!(all.is_sorted_by_key(|hit| hit.distance));
    assert_eq!(first.map(|hit| hit.distance), all.first().map(|hit| hit.distance));
    assert_eq!(any.is_some_and(|any| all.iter().any(|hit| hit.body == any.body)), !all.is_empty());
    for (marble, number) in marbles.iter().zip(0..) {
        let (expected, certainty) = marble.entry(origin, path, radius);
        let found = all.iter().find(|hit| hit.body == marble.id);
        assert!(certainty < GRAZING || found.is_some() == expected.is_some());
        if let Some((hit, distance)) = found.zip(expected).filter(|_| certainty > GRAZING) {
            near(hit.distance, distance, 2e-3);
            near(hit.fraction * path.length(), hit.distance, 1e-5);
            assert_eq!(
                (hit.user_data, hit.surface.material.clone()),
                (number, Some(material(number)))
            );
            if distance > 0.0 {
                let normal = (origin + path.normalize() * distance - marble.center).normalize();
                near(hit.normal, normal, 0.02);
                near(to_vec3(hit.point), marble.center + normal * marble.radius, 0.02);
            }
        }
    }
    all.len()
}

#[test]
fn rays_and_shape_casts_match_brute_force() -> Outcome {
    let (rng, mut compared) = (&mut Rng::with_seed(24), 0);
    let (world, marbles) = marbles(rng)?;
    for _ in 0..300 {
        let (origin, path, radius) =
            (in_cube(rng, 15.0), in_cube(rng, 20.0), between(rng, 0.1, 1.0));
        let (line, probe) = (ray(origin, path), ball(radius));
        let (first, any) = (world.cast_ray(&line, &ANY)?, world.cast_ray_any(&line, &ANY)?);
        compared += compare_cast(
            &marbles,
            (origin, path, 0.0),
            first,
            any,
            &world.cast_ray_all(&line, &ANY)?,
        );
        let cast = ShapeCast::new(&probe, to_rvec3(origin), path);
        let (first, any) = (world.cast_shape(&cast, &ANY)?, world.cast_shape_any(&cast, &ANY)?);
        compared += compare_cast(
            &marbles,
            (origin, path, radius),
            first,
            any,
            &world.cast_shape_all(&cast, &ANY)?,
        );
    }
    assert!(compared > 300);
    Ok(())
}

#[test]
fn overlaps_containment_and_closest_points_match_brute_force() -> Outcome {
    let rng = &mut Rng::with_seed(25);
    let (world, marbles) = marbles(rng)?;
    let those = |test: &dyn Fn(&Marble) -> bool| -> Vec<BodyId> {
        marbles.iter().filter(|marble| test(marble)).map(|marble| marble.id).collect()
    };
    let bodies = |hits: &[Hit]| {
        let mut ids: Vec<BodyId> = hits.iter().map(|hit| hit.body).collect();
        ids.sort();
        ids
    };
    for _ in 0..500 {
        let (point, radius) = (in_cube(rng, 18.0), between(rng, 0.1, 4.0));
        let position = to_rvec3(point);
        assert_eq!(
            bodies(&world.collide_point(position, &ANY)?),
            those(&|marble| marble.gap(point) < 0.0)
        );

        let hits = world.overlap_shape(&ball(radius), position, &ANY)?;
        assert_eq!(bodies(&hits), those(&|marble| marble.gap(point) < radius));
        assert!(hits.is_sorted_by_key(|hit| -hit.depth));
        for (hit, marble) in hits.iter().map(|hit| (hit, &marbles[hit.user_data as usize])) {
            near(hit.depth, radius - marble.gap(point), 1e-4);
            near(hit.normal, (point - marble.center).normalize(), 1e-4);
            near(to_vec3(hit.point), marble.center + hit.normal * marble.radius, 1e-4);
        }

        let nearest = marbles.iter().min_by(|a, b| a.gap(point).total_cmp(&b.gap(point))).unwrap();
        let found = world.closest_point(position, radius, &ANY)?;
        assert_eq!(
            found.as_ref().map(|hit| hit.body),
            (nearest.gap(point) < radius).then_some(nearest.id)
        );
        if let Some(hit) = found {
            near(hit.distance - hit.depth, nearest.gap(point), 1e-4);
            near(
                to_vec3(hit.point),
                nearest.center + (point - nearest.center).normalize() * nearest.radius,
                1e-4,
            );
        }

        let beyond_box =
            |marble: &Marble| ((point - marble.center).abs() - marble.radius).max(Vec3::ZERO);
        let region = Aabb::new(to_rvec3(point - radius), to_rvec3(point + radius));
        assert_eq!(
            world.bodies_near_box(region, &ANY)?,
            those(&|marble| beyond_box(marble).max_element() < radius)
        );
        assert_eq!(
            world.bodies_near_sphere(position, radius, &ANY)?,
            those(&|marble| beyond_box(marble).length() < radius)
        );
    }
    Ok(())
}

#[test]
fn the_closest_point_on_a_box_or_a_mesh_is_the_clamped_point() -> Outcome {
    let rng = &mut Rng::with_seed(26);
    for shape in [Shape::new_box_with_convex_radius(Vec3::ONE, 0.0)?, cube_mesh()] {
        let (mut world, pose) = (empty_world(), Pose::new(at(3.0, 4.0, 5.0), turn(rng)));
        world.create_body(&shape, &BodySettings::new_static().pose(pose))?;
        for point in (0..200).map(|_| direction(rng) * between(rng, 2.0, 30.0)) {
            let hit = world.closest_point(pose.transform_point(point), 100.0, &ANY)?.unwrap();
            let expected = point.clamp(Vec3::NEG_ONE, Vec3::ONE);
            near(hit.distance, expected.distance(point), 1e-3);
            near(pose.inverse_transform_point(hit.point), expected, 0.02);
            let alone = shape.closest_point(pose, pose.transform_point(point), 100.0)?.unwrap();
            near(alone.distance, expected.distance(point), 1e-3);
            near(pose.inverse_transform_point(alone.point), expected, 0.02);
        }
    }
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn batches_and_other_threads_get_the_answers_of_single_rays() -> Outcome {
    let rng = &mut Rng::with_seed(27);
    let (world, _) = marbles(rng)?;
    let mut rays: Vec<_> = (0..2000).map(|_| ray(in_cube(rng, 15.0), in_cube(rng, 20.0))).collect();
    let even = |body: Body| body.user_data().is_multiple_of(2);
    let filter = ANY.predicate(&even);
    let expected =
        rays.iter().map(|ray| world.cast_ray(ray, &filter)).collect::<Result<Vec<_>, _>>()?;
    assert!(expected.iter().flatten().count() > 200);
    thread::scope(|scope| {
        for count in [0, 1, 64, 65, 2000, 2000, 2000] {
            let (world, rays, expected) = (&world, &rays, &expected);
            scope.spawn(move || {
                let mut hits = vec![None; 3];
                world.cast_rays(&rays[..count], &filter, &mut hits).unwrap();
                assert_eq!(hits, expected[..count]);
            });
        }
    });
    rays[7].direction.z = f32::NAN;
    let mut untouched = vec![None];
    refused(world.cast_rays(&rays, &ANY, &mut untouched), "rays[7].direction.z");
    assert_eq!(untouched, [None]);
    Ok(())
}

// The first query after a creation may rebuild the broad phase, and queries take no lock.
#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn threads_that_race_to_the_first_query_all_find_the_new_bodies() -> Outcome {
    let (mut world, marble) = (PhysicsWorld::new(WorldSettings::default())?, ball(0.4));
    for (layer, count) in (0u8..).zip([1100u16, 1, 1200, 70, 2500]) {
        let center = |n: u16| Vec3::new((n % 50).into(), layer.into(), (n / 50).into());
        let mut expected = Vec::new();
        for place in (0..count).map(center) {
            let id = world.create_body(&marble, &fixed(place.x, place.y, place.z))?;
            expected.push((ray(place + Vec3::Y, Vec3::NEG_Y), id));
        }
        let start = Barrier::new(4);
        let cast_all = || {
            start.wait();
            for (down, id) in &expected {
                assert_eq!(world.cast_ray(down, &ANY).unwrap().map(|hit| hit.body), Some(*id));
            }
        };
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(cast_all)));
    }
    Ok(())
}

#[test]
fn every_query_obeys_every_part_of_the_filter() -> Outcome {
    let (mut world, marble, here) = (empty_world(), ball(1.0), fixed(0.0, 0.0, 0.0));
    let all = [
        here,
        here.layer(2),
        here.layer(6).user_data(5),
        here.sensor(true),
        here.layer(0),
        here.enabled(false),
    ];
    let ids = world.create_bodies(all.map(|settings| (&marble, settings)))?;
    let marked = |body: Body| body.user_data() == 5;
    for (filter, expected) in [
        (ANY, &ids[..3]),
        (ANY.layers(2), &ids[1..3]),
        (ANY.layers(8), &[]),
        (ANY.include_sensors(true), &ids[..4]),
        (ANY.exclude_body(ids[0]), &ids[1..3]),
        (ANY.exclude_bodies(&ids[1..]).include_sensors(true), &ids[..1]),
        (ANY.predicate(&marked), &ids[2..3]),
    ] {
        let line = ray(Vec3::X * 5.0, Vec3::NEG_X * 5.0);
        let cast = ShapeCast::new(&marble, line.origin, line.direction);
        for hits in [
            world.cast_ray_all(&line, &filter)?,
            world.cast_shape_all(&cast, &filter)?,
            world.overlap_shape(&marble, RVec3::X, &filter)?,
            world.collide_point(RVec3::ZERO, &filter)?,
        ] {
            assert_eq!(hits.iter().map(|hit| hit.body).collect::<Vec<_>>(), expected);
        }
        // A tie goes to the lowest id.
        for hit in [
            world.cast_ray(&line, &filter)?,
            world.cast_shape(&cast, &filter)?,
            world.closest_point(line.origin, 9.0, &filter)?,
        ] {
            assert_eq!(hit.map(|hit| hit.body), expected.first().copied());
        }
        assert_eq!(world.bodies_near_sphere(RVec3::ZERO, 0.0, &filter)?, expected);
        assert_eq!(world.bodies_near_box(Aabb::new(RVec3::ZERO, RVec3::ONE), &filter)?, expected);
    }
    Ok(())
}

#[test]
#[cfg_attr(panic = "abort", ignore = "needs unwinding")]
fn a_panic_in_a_filter_reaches_the_caller_and_leaves_the_world_usable() -> Outcome {
    let (world, marbles) = marbles(&mut Rng::with_seed(28))?;
    let (rays, mut hits) = (vec![ray(marbles[0].center, Vec3::X); 500], Vec::new());
    let broken = |_: Body| panic!("in a filter");
    let filter = ANY.predicate(&broken);
    let single = catch_unwind(AssertUnwindSafe(|| world.cast_ray(&rays[0], &filter).map(drop)));
    let batch = catch_unwind(AssertUnwindSafe(|| world.cast_rays(&rays, &filter, &mut hits)));
    for caught in [single, batch] {
        assert_eq!(caught.unwrap_err().downcast_ref(), Some(&"in a filter"));
    }
    world.cast_rays(&rays, &ANY, &mut hits)?;
    assert_eq!(hits.iter().flatten().count(), 500);
    Ok(())
}

#[test]
fn bad_queries_are_refused_and_empty_paths_answered() -> Outcome {
    let ((world, floor), marble) = (floored(), ball(1.0));
    for bad in NOT_FINITE.into_iter().chain([1e20]).map(|value| v(value, 0.0, 0.0)) {
        refused(world.cast_ray(&ray(bad, Vec3::X), &ANY), "origin.x");
        refused(world.cast_ray_all(&ray(Vec3::X, bad), &ANY), "direction.x");
        refused(world.cast_shape(&ShapeCast::new(&marble, RVec3::X, bad), &ANY), "direction.x");
        refused(world.overlap_shape(&marble, to_rvec3(bad), &ANY), "position.x");
        refused(world.collide_point(to_rvec3(bad), &ANY), "point.x");
        refused(world.closest_point(RVec3::X, bad.x, &ANY), "max_distance");
        refused(world.bodies_near_sphere(RVec3::X, bad.x, &ANY), "radius");
        refused(marble.bounds_at(to_rvec3(bad)), "position.x");
    }
    refused(world.bodies_near_box(Aabb::new(RVec3::ONE, RVec3::ZERO), &ANY), "bounds.min");
    refused(
        world.cast_shape(&ShapeCast::new(&cube_mesh(), RVec3::X, Vec3::X), &ANY),
        "shape is Mesh",
    );
    refused(cube_mesh().contact(RVec3::X, &flat_field(4), RVec3::X), "free of meshes");

    assert_eq!(world.cast_ray(&ray(Vec3::Y, Vec3::ZERO), &ANY)?, None);
    let inside = world.cast_ray(&ray(Vec3::NEG_Y, Vec3::ZERO), &ANY)?.unwrap();
    assert!(inside.body == floor && inside.distance == 0.0 && inside.normal.is_normalized());
    let stuck =
        world.cast_shape(&ShapeCast::new(&marble, at(0.0, 0.75, 0.0), Vec3::ZERO), &ANY)?.unwrap();
    near(stuck.normal * stuck.depth, Vec3::Y * 0.25, 1e-4);
    Ok(())
}

#[test]
fn two_boxes_part_along_the_axis_of_least_overlap() -> Outcome {
    let rng = &mut Rng::with_seed(29);
    for _ in 0..500 {
        let halves = [(); 2].map(|()| in_cube(rng, 0.4) + 0.7);
        let [a, b] = halves.map(|half| Shape::new_box_with_convex_radius(half, 0.0).unwrap());
        let (frame, offset) =
            (Pose::new(to_rvec3(in_cube(rng, 9.0)), turn(rng)), in_cube(rng, 1.8));
        let overlap = halves[0] + halves[1] - offset.abs();
        let contact = a.contact(frame, &b, (frame.transform_point(offset), frame.rotation))?;
        assert_eq!(contact.is_some(), overlap.min_element() > 0.0);
        if let Some(contact) = contact {
            let normal = (frame.rotation.inverse() * contact.normal).round();
            near(contact.depth, overlap.min_element(), 1e-3);
            near(overlap.dot(normal.abs()), overlap.min_element(), 1e-3);
            assert!(normal.dot(offset) > -1e-3);
            near(
                to_vec3(contact.points[0] - contact.points[1]),
                contact.normal * contact.depth,
                1e-3,
            );
        }
    }
    Ok(())
}

#[test]
fn a_contact_reads_the_same_from_either_shape() -> Outcome {
    let (marble, above) = (ball(0.5), at(1.2, 0.3, 1.6));
    for ground in [flat_mesh(1, 9.0), flat_field(4), Shape::new_plane(Vec3::Y, 0.0, 9.0)?] {
        let up = ground.contact(RVec3::ZERO, &marble, above)?.unwrap();
        let down = marble.contact(above, &ground, RVec3::ZERO)?.unwrap();
        near(up.normal * up.depth, Vec3::Y * 0.2, 1e-5);
        near(to_vec3(up.points[0]), v(1.2, 0.0, 1.6), 1e-5);
        assert_eq!(
            (down.normal, down.points, down.sub_shapes[1]),
            (-up.normal, [up.points[1], up.points[0]], up.sub_shapes[0])
        );
        assert_eq!(ground.contact(RVec3::ZERO, &marble, above + RVec3::Y)?, None);
    }
    Ok(())
}

#[test]
fn a_posed_shape_has_the_bounds_and_hits_of_its_turned_self() -> Outcome {
    let (plank, pose) =
        (block(2.0, 1.0, 0.5), Pose::new(at(10.0, 0.0, 0.0), Quat::from_rotation_z(0.5)));
    let (sine, cosine) = 0.5f32.sin_cos();
    near(
        to_vec3(plank.bounds_at(pose)?.max),
        v(10.0 + 2.0 * cosine + sine, 2.0 * sine + cosine, 0.5),
        1e-5,
    );
    let hit = plank.cast_ray(pose, &ray(v(10.0, 5.0, 0.0), Vec3::NEG_Y * 10.0))?.unwrap();
    near(hit.distance, 5.0 - 1.0 / cosine, 1e-5);
    near(hit.normal, v(-sine, cosine, 0.0), 1e-5);
    Ok(())
}

#[test]
fn a_body_in_no_layer_is_found_only_on_request() -> Outcome {
    let mut world = empty_world();
    let id = world.create_body(&ball(1.0), &BodySettings::new_static().layer(0))?;
    let down = ray(Vec3::Y * 5.0, Vec3::NEG_Y * 10.0);
    assert_eq!(world.cast_ray(&down, &ANY)?, None);
    assert_eq!(world.cast_ray(&down, &ANY.include_layerless(true))?.map(|hit| hit.body), Some(id));
    Ok(())
}
