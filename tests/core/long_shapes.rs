//! Small shapes against the edges and faces of long ones, placed so that the answer is known.

use crate::support::*;
use fastrand::Rng;

/// Lengths and widths, in metres.
const SIZES: [(f32, f32); 6] =
    [(2.0, 0.02), (40.0, 0.02), (200.0, 0.02), (200.0, 0.5), (200.0, 200.0), (1000.0, 0.5)];

/// A point of a long shape, and a normal of a plane through it that has all of the shape behind it.
struct Spot {
    shape: Shape,
    point: Vec3,
    normal: Vec3,
    /// Along the length of the shape.
    along: Vec3,
}

/// On a triangle, a mesh of it or a beam, at any angle.
fn spot(rng: &mut Rng, length: f32, width: f32) -> Outcome<Spot> {
    let (rotation, share) = (turn(rng), between(rng, 0.2, 0.8));
    let (half, lean) = (length / 2.0, between(rng, 0.0, 1.5));
    let kind = rng.u8(..3);
    if kind == 0 {
        let beam = Shape::new_box_with_convex_radius(v(half, width / 2.0, width / 2.0), 0.0)?;
        return Ok(Spot {
            shape: Shape::new_rotated_translated(&beam, Vec3::ZERO, rotation)?,
            point: rotation * v(length * share - half, width / 2.0, width / 2.0),
            normal: rotation * v(0.0, lean.cos(), lean.sin()),
            along: rotation * Vec3::X,
        });
    }
    let apex = if rng.bool() { half } else { between(rng, -half, half) };
    let corners = [v(-half, 0.0, 0.0), v(half, 0.0, 0.0), v(apex, 0.0, -width)];
    let [a, b, c] = corners.map(|corner| rotation * corner);
    let shape = match kind {
        1 => Shape::new_triangle(a, b, c)?,
        _ => Shape::new_mesh(&[a, b, c], &[[0, 1, 2]])?.0,
    };
    // A mesh rounds its corners, and may start from another.
    let stored = shape.triangles().next().ok_or("no triangle")?;
    let [a, b, c] = [a, b, c].map(|corner| {
        stored.into_iter().find(|stored| stored.distance(corner) < 0.005).unwrap().as_dvec3()
    });
    let (along, up) = ((b - a).normalize(), (b - a).cross(c - a).normalize());
    let (on_edge, lean) = (a.lerp(b, share.into()), f64::from(lean));
    let (point, normal) = match rng.bool() {
        true => (on_edge, up * lean.cos() + along.cross(up) * lean.sin()),
        false => (on_edge.lerp(c, 0.3), up),
    };
    Ok(Spot { shape, point: point.as_vec3(), normal: normal.as_vec3(), along: along.as_vec3() })
}

/// A ball or a capsule, and the pose in which it touches `spot`.
fn touching(rng: &mut Rng, spot: &Spot, radius: f32) -> Outcome<(Shape, Vec3, Quat)> {
    let center = spot.point + spot.normal * radius;
    Ok(match rng.u8(..3) {
        0 => (ball(radius), center, Quat::IDENTITY),
        kind => {
            // Half of them lie nearly along the edge, which makes for the thinnest simplices.
            let nearly_along = spot.along + direction(rng) * 10f32.powf(between(rng, -5.0, -1.0));
            let axis = if kind == 1 { nearly_along.normalize() } else { direction(rng) };
            let axis = axis * axis.dot(spot.normal).signum();
            let rotation = Quat::from_rotation_arc(Vec3::Y, axis).normalize();
            let capsule = Shape::new_capsule(2.0 * radius, radius)?;
            (capsule, center + rotation * Vec3::Y * 2.0 * radius, rotation)
        }
    })
}

/// A millimetre, and what floats resolve at the far end.
fn tolerance(length: f32) -> f32 {
    1e-3 + 1e-6 * length
}

#[test]
fn a_contact_with_a_long_shape_has_its_true_depth_and_place() -> Outcome {
    let rng = &mut Rng::with_seed(31);
    for (length, width) in SIZES {
        for round in 0..1000 {
            let (spot, radius) = (spot(rng, length, width)?, between(rng, 0.03, 0.4));
            let (probe, center, rotation) = touching(rng, &spot, radius)?;
            let depth = between(rng, 0.2, 0.8) * radius;
            let pose = (to_rvec3(center - spot.normal * depth), rotation);
            let contact = spot.shape.contact(Pose::IDENTITY, &probe, pose)?;
            let contact = contact.ok_or(format!("none at {length} by {width} m, round {round}"))?;
            near(contact.depth, depth, tolerance(length));
            near(contact.normal * radius, spot.normal * radius, 10.0 * tolerance(length));
            near(to_vec3(contact.points[0]), spot.point, 4.0 * radius + tolerance(length));
        }
    }
    Ok(())
}

#[test]
fn a_cast_stops_where_it_touches_a_long_shape() -> Outcome {
    let (rng, mut world) = (&mut Rng::with_seed(32), empty_world());
    let id = world.create_body(&cube(1.0), &fixed(0.0, 0.0, 0.0))?;
    for (length, width) in SIZES {
        for round in 0..1000 {
            let (spot, radius) = (spot(rng, length, width)?, between(rng, 0.02, 0.4));
            world.body_mut(id)?.set_shape(&spot.shape)?;
            let (probe, center, rotation) = touching(rng, &spot, radius)?;
            let way = (direction(rng) * 0.5 - spot.normal) * between(rng, 0.05, 5.0);
            let cast = ShapeCast::new(&probe, (to_rvec3(center - way), rotation), 2.0 * way);
            let hit = world.cast_shape(&cast, &ANY)?;
            let hit = hit.ok_or(format!("none at {length} by {width} m, round {round}"))?;
            near((2.0 * hit.fraction - 1.0) * way.dot(spot.normal), 0.0, tolerance(length));
            near(to_vec3(hit.point), spot.point, 4.0 * radius + tolerance(length));
        }
    }
    Ok(())
}

#[test]
fn a_small_body_touches_the_front_of_a_long_shape() -> Outcome {
    let (rng, mut world) = (&mut Rng::with_seed(35), space());
    for (length, width) in SIZES {
        for round in 0..100 {
            let spot = spot(rng, length, width)?;
            let probe = if rng.bool() { ball(0.03) } else { Shape::new_capsule(1e-4, 0.03)? };
            let center = to_rvec3(spot.point + spot.normal * 0.025);
            let start = BodySettings::new_dynamic().position(center).report_contacts(true);
            let ids =
                world.create_bodies([(&spot.shape, fixed(0.0, 0.0, 0.0)), (&probe, start)])?;
            run(&mut world, 1);
            let began = |event| matches!(event, &PhysicsEvent::ContactBegan(_));
            assert!(world.events().iter().any(began), "{length} by {width} m, round {round}");
            world.remove_bodies(&ids)?;
        }
    }
    Ok(())
}

#[test]
fn a_cast_between_sharp_boxes_reports_a_point_on_both() -> Outcome {
    let (rng, mut world) = (&mut Rng::with_seed(33), empty_world());
    let (beam, brick) = (v(5.0, 0.05, 0.05), v(0.4, 0.3, 0.2));
    let sharp = |half| Shape::new_box_with_convex_radius(half, 0.0);
    world.create_body(&sharp(beam)?, &fixed(0.0, 0.0, 0.0))?;
    let probe = sharp(brick)?;
    for _ in 0..10_000 {
        let (target, rotation) = (Vec3::X * between(rng, -4.0, 4.0), turn(rng));
        let way = direction(rng).with_x(0.0).normalize() * 2.0;
        let cast = ShapeCast::new(&probe, (to_rvec3(target - way), rotation), way);
        let hit = world.cast_shape(&cast, &ANY)?.ok_or("no hit")?;
        let (point, center) = (to_vec3(hit.point), target - way * (1.0 - hit.fraction));
        assert!(hit.normal.dot(way) < 0.0);
        near((point.abs() - beam).max_element(), 0.0, 5e-3);
        near(((rotation.inverse() * (point - center)).abs() - brick).max_element(), 0.0, 5e-3);
    }
    Ok(())
}

#[test]
fn sharp_boxes_that_overlap_by_a_hair_are_not_pulled_into_each_other() -> Outcome {
    let (rng, mut world) = (&mut Rng::with_seed(36), space());
    let sharp = |half| Shape::new_box_with_convex_radius(half, 0.0);
    let (tile, brick) = (sharp(v(0.04, 0.003, 0.04))?, sharp(Vec3::splat(0.06))?);
    for round in 0..6000 {
        let (frame, yaw) = (turn(rng), Quat::from_rotation_y(0.1 * rng.f32()));
        // Over a sliver at the tile's rim.
        let height = 0.063 - between(rng, 1e-4, 1.2e-4);
        let place = frame * v(between(rng, 0.095, 0.105), height, between(rng, -0.1, 0.1));
        let start = dynamic(place.x, place.y, place.z).rotation(frame * yaw).report_contacts(true);
        let ground = fixed(0.0, 0.0, 0.0).rotation(frame);
        let ids = world.create_bodies([(&tile, ground), (&brick, start)])?;
        run(&mut world, 1);
        for contact in world.body(ids[1])?.contacts() {
            assert!(contact.normal.dot(frame * Vec3::Y) < 0.5, "round {round}: {contact:?}");
        }
        world.remove_bodies(&ids)?;
    }
    Ok(())
}

#[test]
fn a_sharp_box_in_the_ground_reports_how_deep_it_is() -> Outcome {
    let (rng, half) = (&mut Rng::with_seed(34), v(0.4, 0.3, 0.2));
    let brick = Shape::new_box_with_convex_radius(half, 0.0)?;
    let mut world = space();
    let ground = Shape::new_triangle(v(-4.0, 0.0, -3.0), v(0.0, 0.0, 5.0), v(4.0, 0.0, -3.0))?;
    world.create_body(&ground, &fixed(0.0, 0.0, 0.0))?;
    for _ in 0..500 {
        let (rotation, depth) = (turn(rng), between(rng, 0.005, 0.05));
        let reach = (rotation.inverse() * Vec3::Y).abs().dot(half);
        let start = dynamic(rng.f32(), reach - depth, rng.f32()).rotation(rotation);
        let id = world.create_body(&brick, &start.report_contacts(true))?;
        run(&mut world, 1);
        let began = world.events().iter().find_map(|event| match event {
            PhysicsEvent::ContactBegan(contact) => Some(contact.depth),
            _ => None,
        });
        near(began.ok_or("no contact")?, depth, 1e-3);
        world.remove_body(id)?;
    }
    Ok(())
}
