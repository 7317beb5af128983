//! Debug drawing.

use crate::support::*;

#[derive(Default)]
struct Drawing {
    lines: Vec<([Vec3; 2], DebugItem)>,
    triangles: Vec<([Vec3; 3], DebugItem)>,
}

impl DebugRenderer for Drawing {
    fn line(&mut self, from: RVec3, to: RVec3, item: DebugItem) {
        self.lines.push(([from, to].map(to_vec3), item));
    }

    fn triangle(&mut self, corners: [RVec3; 3], item: DebugItem) {
        self.triangles.push((corners.map(to_vec3), item));
    }
}

fn draw(world: &PhysicsWorld, settings: DebugDrawSettings) -> Drawing {
    let mut drawing = Drawing::default();
    world.debug_draw(&settings, &mut drawing).unwrap();
    drawing
}

#[test]
fn a_shape_is_drawn_where_it_is_and_as_its_state() -> Outcome {
    let pose = Pose::new(at(3.0, 4.0, 5.0), Quat::from_rotation_x(0.7));
    let moving = BodySettings::new_dynamic().pose(pose);
    for (settings, expected) in [
        (moving, DebugItem::Dynamic),
        (moving.asleep(true), DebugItem::Asleep),
        (moving.motion_type(MotionType::Kinematic), DebugItem::Kinematic),
        (moving.motion_type(MotionType::Static), DebugItem::Static),
        (moving.sensor(true), DebugItem::Sensor),
    ] {
        let mut world = empty_world();
        world.create_body(&block(1.0, 2.0, 3.0), &settings)?;
        world.create_body(&cube(1.0), &settings.enabled(false))?;
        let Drawing { lines, triangles } = draw(&world, DebugDrawSettings::default());
        assert_eq!((lines.len(), triangles.len()), (0, 12));
        for (corners, item) in triangles {
            assert_eq!(item, expected);
            near(pose.inverse_transform_point(to_rvec3(corners[0])).abs(), v(1.0, 2.0, 3.0), 1e-5);
        }
    }
    Ok(())
}

#[test]
fn bounds_contacts_and_velocities_are_drawn_on_request() -> Outcome {
    let ((mut world, floor), nothing) = (floored(), DebugDrawSettings::default().shapes(false));
    let lying = dynamic(2.0, 0.5, 0.0).rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let id = world.create_body(&cube(0.5), &lying)?;
    run(&mut world, 2);
    let contacts = draw(&world, nothing.contacts(true)).lines;
    assert_eq!(contacts.len(), 4);
    for ([from, to], item) in contacts {
        near((from - Vec3::X * 2.0).abs(), v(0.5, 0.0, 0.5), 1e-3);
        near(to - from, Vec3::Y * 0.2, 1e-4);
        assert_eq!(item, DebugItem::Contact);
    }

    world.remove_body(floor)?;
    world.body_mut(id)?.set_velocities(Vec3::X * 3.0, Vec3::Z * 2.0)?;
    let center = place(&world, id);
    let arrows = [
        ([center, center + Vec3::X * 3.0], DebugItem::LinearVelocity),
        ([center, center + Vec3::Z * 2.0], DebugItem::AngularVelocity),
    ];
    assert_eq!(draw(&world, nothing.velocities(true).contacts(true)).lines, arrows);
    let edges = draw(&world, nothing.bounds(true)).lines;
    assert_eq!(edges.len(), 12);
    edges
        .iter()
        .flat_map(|(ends, _)| ends)
        .for_each(|&end| near((end - center).abs(), Vec3::splat(0.5), 1e-3));
    Ok(())
}

#[test]
fn a_region_gets_the_triangles_in_it_and_none_that_are_clear_of_it() -> Outcome {
    let (rng, mut world) = (&mut fastrand::Rng::with_seed(34), empty_world());
    let large = [flat_mesh(20, 0.3), Shape::new_scaled(&flat_field(21), v(-0.3, 1.0, 0.2))?];
    for shape in every_kind()?.into_iter().map(|(_, shape)| shape).chain(large) {
        world.create_body(
            &shape,
            &BodySettings::new_static().pose(Pose::new(to_rvec3(in_cube(rng, 2.0)), turn(rng))),
        )?;
    }
    let all = draw(&world, DebugDrawSettings::default()).triangles;
    for min in (0..30).map(|_| in_cube(rng, 3.0)) {
        let (max, mut expected) = (min + 1.5, all.clone());
        expected.retain(|([a, b, c], _)| {
            a.min(*b).min(*c).cmple(max).all() && a.max(*b).max(*c).cmpge(min).all()
        });
        let region = Aabb::new(to_rvec3(min), to_rvec3(max));
        let found = draw(&world, DebugDrawSettings::default().region(region)).triangles;
        // A triangle whose box alone touches the region may be left out with the rest of its part.
        let inside = |corner: &Vec3| corner.clamp(min, max) == *corner;
        assert!(found.iter().all(|triangle| expected.contains(triangle)));
        assert!(
            expected
                .iter()
                .filter(|(corners, _)| corners.iter().any(inside))
                .all(|triangle| found.contains(triangle))
        );
    }
    let inverted = DebugDrawSettings::default().region(Aabb::new(RVec3::ONE, RVec3::ZERO));
    refused(world.debug_draw(&inverted, &mut Drawing::default()), "bounds.min");
    Ok(())
}
