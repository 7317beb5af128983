//! Queries from far away, and on huge shapes, against the same query from nearby or a plane's closed form.

use crate::support::*;
use fastrand::Rng;
use ferrojolt::glam::DVec3;

/// The worst of many errors, and how many were too large.
#[derive(Debug, Default)]
struct Errors {
    tried: u32,
    wrong: u32,
    metres: f32,
    degrees: f32,
}

impl Errors {
    /// Allows 3°, and `tolerance` metres. A miss is wrong.
    fn add(&mut self, found: Option<(f32, Vec3)>, (distance, normal): (f32, Vec3), tolerance: f32) {
        self.tried += 1;
        let Some(found) = found else { return self.wrong += 1 };
        let (metres, degrees) =
            ((found.0 - distance).abs(), found.1.angle_between(normal).to_degrees());
        self.wrong += u32::from(!(metres <= tolerance && degrees <= 3.0));
        (self.metres, self.degrees) = (self.metres.max(metres), self.degrees.max(degrees));
    }

    #[track_caller]
    fn check(&self, case: &str) {
        assert!(self.wrong == 0 && self.tried > 0, "{case}: {self:?}");
    }
}

/// Each kind at `size`, alone and in a compound that reaches a kilometre beyond it.
fn targets(size: f32) -> Outcome<Vec<(String, Shape)>> {
    let mut all = Vec::new();
    let mut kinds = every_kind()?;
    kinds.push(("cone", Shape::new_tapered_cylinder(0.5, 0.0, 0.5)?));
    for (name, shape) in kinds.into_iter().filter(|(name, _)| !["empty", "plane"].contains(name)) {
        let (shape, speck) = (Shape::new_scaled(&shape, Vec3::splat(size))?, ball(1e-3));
        let parts = [(&shape, 0.0), (&speck, 1100.0), (&speck, -1100.0)];
        let parts = parts.map(|(part, at)| CompoundChild::new(part, Vec3::splat(at)));
        all.push((format!("{name} of {size} m in a compound"), Shape::new_compound(&parts)?));
        all.push((format!("{name} of {size} m"), shape));
    }
    Ok(all)
}

/// `ask` casts from a point along a path, and gives the distance and the normal.
fn compare_far_with_near(
    (size, count): (f32, u32),
    ask: impl Fn(&PhysicsWorld, Vec3, Vec3) -> Option<(f32, Vec3)>,
) -> Outcome {
    let rng = &mut Rng::with_seed(41);
    for (name, shape) in targets(size)? {
        let (mut world, mut errors) = (space(), Errors::default());
        world.create_body(&shape, &fixed(0.0, 0.0, 0.0).rotation(turn(rng)))?;
        for round in 0..count {
            let (aim, way) = (in_cube(rng, 0.4 * size), direction(rng));
            let near_by = |aside| ask(&world, aim + aside - way * 4.0 * size, way * 8.0 * size);
            let Some((distance, normal)) = near_by(Vec3::ZERO) else { continue };
            // A far start is rounded by 0.1 mm, so edges and grazing hits have no one answer.
            let (across, up) = way.any_orthonormal_pair();
            let alike = |(other, its_normal): (f32, Vec3)| {
                (other - distance).abs() < 3e-3 && its_normal.angle_between(normal) < 0.04
            };
            if ![across, -across, up, -up]
                .iter()
                .all(|&aside| near_by(aside * 6e-4).is_some_and(alike))
            {
                continue;
            }
            let length = [1050.0, 2000.0, 100_000.0][round as usize % 3];
            let far = ask(&world, aim - way * 1000.0, way * length);
            errors.add(far, (distance + 1000.0 - 4.0 * size, normal), 5e-3);
        }
        errors.check(&name);
    }
    Ok(())
}

#[test]
fn rays_from_far_away_hit_what_near_ones_hit() -> Outcome {
    for size in [0.08, 0.6, 10.0] {
        compare_far_with_near((size, 60), |world, from, path| {
            let hit = world.cast_ray(&ray(from, path), &ANY).unwrap();
            let all = world.cast_ray_all(&ray(from, path), &ANY).unwrap();
            assert_eq!(hit.is_some(), !all.is_empty());
            hit.map(|hit| (hit.distance, hit.normal))
        })?;
    }
    Ok(())
}

#[test]
fn casts_from_far_away_hit_what_near_ones_hit() -> Outcome {
    for size in [0.6, 4.0] {
        let sharp = Shape::new_box_with_convex_radius(v(0.3, 0.2, 0.1) * size, 0.0)?;
        let (capsule, drum) = (
            Shape::new_capsule(0.2 * size, 0.1 * size)?,
            Shape::new_cylinder(0.2 * size, 0.3 * size)?,
        );
        for probe in [ball(0.2 * size), cube(0.3 * size), sharp, capsule, drum] {
            compare_far_with_near((size, 12), |world, from, path| {
                let cast =
                    ShapeCast::new(&probe, (to_rvec3(from), Quat::from_rotation_x(0.3)), path);
                world.cast_shape(&cast, &ANY).unwrap().map(|hit| (hit.distance, hit.normal))
            })?;
        }
    }
    Ok(())
}

#[test]
fn a_ray_meets_a_far_ball_where_geometry_says() -> Outcome {
    let rng = &mut Rng::with_seed(42);
    for (center, range) in
        [(Vec3::ZERO, 1000.0), (v(3000.0, 200.0, -2500.0), 1000.0), (Vec3::ZERO, 20_000.0)]
    {
        let (mut world, mut errors) = (space(), Errors::default());
        world.create_body(&ball(0.3), &fixed(center.x, center.y, center.z))?;
        for _ in 0..1000 {
            let way = direction(rng);
            let aside = direction(rng).reject_from(way).normalize() * between(rng, 0.0, 0.21);
            let (from, path) = (center + aside - way * range, way * 2.0 * range);
            let (start, unit) = (from.as_dvec3() - center.as_dvec3(), path.as_dvec3().normalize());
            let distance = -start.dot(unit) - (0.09 - start.cross(unit).length_squared()).sqrt();
            let expected = (distance as f32, ((start + unit * distance) / 0.3).as_vec3());
            let hit = world.cast_ray(&ray(from, path), &ANY)?;
            errors.add(hit.map(|hit| (hit.distance, hit.normal)), expected, 1e-6 * range);
        }
        errors.check(&format!("from {range} m at {center}"));
    }
    Ok(())
}

/// Level ground at y = 0, whose inner edges run along the axes and a diagonal.
fn huge_floors(cell: f32) -> Outcome<[(&'static str, Shape); 3]> {
    let settings =
        HeightFieldSettings::default().offset(v(-cell, 0.0, -cell)).scale(v(cell, 1.0, cell));
    Ok([
        ("mesh", flat_mesh(2, cell)),
        ("height field", Shape::new_height_field(3, &[0.0; 9], &settings)?),
        (
            "box",
            Shape::new_rotated_translated(
                &block(cell, 5.0, cell),
                Vec3::NEG_Y * 5.0,
                Quat::IDENTITY,
            )?,
        ),
    ])
}

#[test]
fn huge_flat_ground_has_one_normal_across_its_inner_edges() -> Outcome {
    let rng = &mut Rng::with_seed(43);
    for cell in [2.0, 300.0, 1000.0] {
        for (name, floor) in huge_floors(cell)? {
            let (mut world, tilt) =
                (space(), if name == "height field" { Quat::IDENTITY } else { turn(rng) });
            world.create_body(&floor, &fixed(0.0, 0.0, 0.0).rotation(tilt))?;
            let up = tilt * Vec3::Y;
            for size in [0.02, 0.5] {
                let half = v(1.0, 0.6, 0.8) * size;
                // Each is a box, rounded by a radius.
                let rounded = (0.05f32).min(half.y);
                let probes = [
                    (Shape::new_box_with_convex_radius(half, rounded)?, half - rounded, rounded),
                    (Shape::new_box_with_convex_radius(half, 0.0)?, half, 0.0),
                    (ball(size), Vec3::ZERO, size),
                    (Shape::new_capsule(size, size / 2.0)?, Vec3::Y * size, size / 2.0),
                ];
                for (number, (probe, core, radius)) in probes.into_iter().enumerate() {
                    let mut errors: [Errors; 4] = Default::default();
                    for round in 0..60 {
                        let along = [Vec3::X, Vec3::Z, v(1.0, 0.0, 1.0)][rng.usize(..3)];
                        let aside = in_cube(rng, size).with_y(0.0) * rng.f32().powi(3);
                        let spot = tilt * (along * between(rng, -0.4, 0.4) * cell + aside);
                        let rotation = if round % 2 == 0 { tilt } else { turn(rng) };
                        let reach = (rotation.inverse() * up).abs().dot(core) + radius;
                        let (touching, tolerance) = (spot + up * reach, 1e-3 + 1e-6 * cell);

                        let level = direction(rng).reject_from(up) * between(rng, 0.0, 3.0).powi(2);
                        let way = (level - up).normalize() * between(rng, 0.1, 20.0);
                        let cast =
                            ShapeCast::new(&probe, (to_rvec3(touching - way), rotation), 2.0 * way);
                        let hit = world.cast_shape(&cast, &ANY)?;
                        let height = |fraction: f32| (1.0 - 2.0 * fraction) * way.dot(up);
                        errors[0].add(
                            hit.map(|hit| (height(hit.fraction), hit.normal)),
                            (0.0, up),
                            tolerance,
                        );

                        // Deeper than its radius, a rounded box counts as a sharp one.
                        let depth = between(rng, 0.1, 0.9)
                            * if radius > 0.0 { radius } else { half.y / 2.0 };
                        let sunk = (to_rvec3(touching - up * depth), rotation);
                        let hits = world.overlap_shape(&probe, sunk, &ANY)?;
                        errors[1].add(
                            hits.first().map(|hit| (hit.depth, hit.normal)),
                            (depth, up),
                            tolerance,
                        );

                        let hit = world.closest_point(to_rvec3(spot + up * size), 2.0, &ANY)?;
                        errors[2].add(
                            hit.map(|hit| (hit.distance, hit.normal)),
                            (size, up),
                            tolerance,
                        );

                        let hit = world.cast_ray(&ray(spot - way, 2.0 * way), &ANY)?;
                        errors[3].add(
                            hit.map(|hit| (height(hit.fraction), hit.normal)),
                            (0.0, up),
                            tolerance,
                        );
                    }
                    for (errors, query) in errors.iter().zip(["cast", "overlap", "distance", "ray"])
                    {
                        errors.check(&format!(
                            "{query} of probe {number} of {size} m on a {name} of {cell} m"
                        ));
                    }
                }
            }
        }
    }
    Ok(())
}

#[test]
fn no_ray_passes_between_triangles() -> Outcome {
    let rng = &mut Rng::with_seed(44);
    let (vertices, triangles) = grid(8, 0.5, |_, _| between(rng, 0.0, 0.05));
    let heights: Vec<f32> = vertices.iter().map(|vertex| vertex.y).collect();
    let settings =
        HeightFieldSettings::default().offset(v(-2.0, 0.0, -2.0)).scale(v(0.5, 1.0, 0.5));
    for shape in [
        Shape::new_mesh(&vertices, &triangles)?.0,
        Shape::new_height_field(9, &heights, &settings)?,
    ] {
        let inner =
            |corners: &[Vec3; 3]| corners.iter().all(|corner| corner.abs().max_element() < 1.9);
        let inner: Vec<_> = shape.triangles().filter(inner).collect();
        let mut world = space();
        world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
        for range in [2.0, 1000.0] {
            let mut lost = 0;
            for round in 0..2000 {
                let [a, b, _] = inner[rng.usize(..inner.len())];
                let aim = if round % 4 == 0 { a } else { a.lerp(b, rng.f32()) };
                let way = (direction(rng) * 0.7 - Vec3::Y).normalize() * range;
                let ray = ray(aim - way, 2.0 * way);
                lost += u32::from(
                    world.cast_ray(&ray, &ANY)?.is_none()
                        || world.cast_ray_all(&ray, &ANY)?.is_empty(),
                );
            }
            assert_eq!(lost, 0, "{:?} from {range} m", shape.kind());
        }
    }
    Ok(())
}

/// The samples at the foot of a cliff are rounded by the cliff's height, and the level block before it reaches them.
#[test]
fn rays_meet_every_triangle_beside_a_cliff() -> Outcome {
    let rng = &mut Rng::with_seed(45);
    let heights: Vec<f32> = (0..256).map(|at| if at % 16 > 8 { 100.0 } else { 0.0 }).collect();
    for bits in [4, 8, 16] {
        let field = Shape::new_height_field(
            16,
            &heights,
            &HeightFieldSettings::default().bits_per_sample(bits),
        )?;
        let mut lost = 0;
        for [a, b, c] in field.triangles() {
            let (aim, normal) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize());
            let way = (direction(rng) * 0.5 - normal) * 0.01;
            lost +=
                u32::from(field.cast_ray(Pose::IDENTITY, &ray(aim - way, 2.0 * way))?.is_none());
        }
        assert_eq!(lost, 0, "with {bits} bits");
    }
    Ok(())
}

#[test]
fn a_box_in_a_very_thin_triangle_reports_how_deep_it_is() -> Outcome {
    let (rng, half) = (&mut Rng::with_seed(46), v(0.4, 0.3, 0.2));
    for (length, width) in [(2.0, 0.002), (6.0, 0.02), (40.0, 0.02), (200.0, 0.02)] {
        let (brick, mut errors) =
            (Shape::new_box_with_convex_radius(half, 0.0)?, Errors::default());
        for _ in 0..300 {
            let (tilt, rotation) = (turn(rng), turn(rng));
            let corners = [
                v(-0.5, 0.0, 0.0) * length,
                v(0.5, 0.0, 0.0) * length,
                v(between(rng, -0.5, 0.5) * length, 0.0, -width),
            ];
            let [a, b, c] = corners.map(|corner| tilt * corner);
            let center = a.lerp(b, between(rng, 0.3, 0.7)) + in_cube(rng, 0.25);
            // Polytopes part along a face's normal or across an edge of each.
            let (own, edges) = (
                Vec3::AXES.map(|axis| (rotation * axis).as_dvec3()),
                [b - a, c - b, a - c].map(|edge| edge.as_dvec3()),
            );
            let across = own.iter().flat_map(|axis| edges.map(|edge| axis.cross(edge)));
            let axes =
                across.chain(own).chain([edges[0].cross(edges[1])]).flat_map(|axis| [axis, -axis]);
            let core = half.as_dvec3().to_array();
            let depth_along = |axis: DVec3| {
                let reach: f64 =
                    own.iter().zip(core).map(|(own, half)| own.dot(axis).abs() * half).sum();
                let nearest = [a, b, c].map(|corner| (corner - center).as_dvec3().dot(axis));
                reach - nearest.into_iter().fold(f64::INFINITY, f64::min)
            };
            let depth =
                axes.map(|axis| depth_along(axis.normalize())).fold(f64::INFINITY, f64::min) as f32;
            if depth > 0.0 {
                let contact = Shape::new_triangle(a, b, c)?.contact(
                    Pose::IDENTITY,
                    &brick,
                    (to_rvec3(center), rotation),
                )?;
                errors.add(contact.map(|contact| (contact.depth, Vec3::Y)), (depth, Vec3::Y), 3e-3);
            }
        }
        errors.check(&format!("{length} by {width} m"));
    }
    Ok(())
}
