//! Reading settings and shapes back, as an editor's inspector does.

use crate::support::*;
use ferrojolt::ShapeDimensions;

#[test]
fn a_shape_can_be_made_again_from_its_dimensions() -> Outcome {
    use ShapeDimensions::*;
    let part = ("part", Shape::new_part(&ball(1.0), &own().layer(Some(4)))?);
    for (name, shape) in every_kind()?.into_iter().chain([part]) {
        let children: Vec<_> = shape.children().collect();
        let made = match shape.dimensions() {
            Sphere { radius, .. } => Shape::new_sphere(radius),
            Box { half_extent, convex_radius, .. } => {
                Shape::new_box_with_material(half_extent, convex_radius, &shape.materials()[0])
            }
            Capsule { half_height, radius, .. } => Shape::new_capsule(half_height, radius),
            Cylinder { half_height, radius, convex_radius, .. } => {
                Shape::new_cylinder_with_convex_radius(half_height, radius, convex_radius)
            }
            TaperedCapsule { half_height, top_radius, bottom_radius, .. } => {
                Shape::new_tapered_capsule(half_height, top_radius, bottom_radius)
            }
            TaperedCylinder {
                half_height,
                top_radius: top,
                bottom_radius: bottom,
                convex_radius,
                ..
            } => Shape::new_tapered_cylinder_with_convex_radius(
                half_height,
                top,
                bottom,
                convex_radius,
            ),
            Triangle { corners: [a, b, c], .. } => Shape::new_triangle(a, b, c),
            Plane { normal, constant, half_extent, .. } => {
                Shape::new_plane(normal, constant, half_extent)
            }
            Empty => Shape::new_empty(),
            Compound => Shape::new_compound(&children),
            RotatedTranslated { position, rotation, .. } => {
                Shape::new_rotated_translated(children[0].shape, position, rotation)
            }
            Scaled { scale, .. } => Shape::new_scaled(children[0].shape, scale),
            OffsetCenterOfMass { offset, .. } => {
                Shape::new_offset_center_of_mass(children[0].shape, offset)
            }
            Part { settings, .. } => Shape::new_part(children[0].shape, &settings),
            ConvexHull { corners, convex_radius: 0.03, .. } => {
                near(Shape::new_convex_hull(corners)?.volume(), shape.volume(), 1e-6);
                continue;
            }
            Mesh { two_sided: false, max_convex_extent: 300.0, user_data: [100, ..], .. } => {
                continue;
            }
            HeightField {
                sample_count: 5,
                block_size: 2,
                bits_per_sample: 8,
                offset,
                scale,
                ..
            } => {
                assert_eq!((offset, scale), (v(-1.0, 0.0, -1.0), v(0.5, 1.0, 0.5)));
                continue;
            }
            other => panic!("{name} has {other:?}"),
        }?;
        assert_eq!(made.save_binary_state()?, shape.save_binary_state()?, "{name}");
    }
    Ok(())
}

/// Sets each with its builder, and reads it from the field of that name.
macro_rules! read_back {
    ($start:expr; $($field:ident = $value:expr),* $(,)?) => {{
        let settings = $start$(.$field($value))*;
        $(assert_eq!(Some(settings.$field), Some($value.into()), stringify!($field));)*
        settings
    }};
}

#[test]
fn settings_are_read_as_fields_before_and_after_they_are_used() -> Outcome {
    let settings = WorldSettings::default().max_bodies(100).worker_threads(0).gravity(Vec3::X);
    let mut world = PhysicsWorld::new(settings)?;
    for settings in [settings, world.settings()] {
        let sizes = settings.capacity();
        assert_eq!((sizes.max_bodies, sizes.max_body_pairs, sizes.worker_threads), (100, 8192, 0));
        assert_eq!(settings.simulation.gravity, Vec3::X);
    }

    let body = read_back!(BodySettings::new_dynamic();
        pose = Pose::from(at(1.0, 2.0, 3.0)),
        linear_velocity = Vec3::X,
        angular_velocity = Vec3::Y,
        user_data = 7u64,
        mass = 3f32,
        friction = 0.5f32,
        locked_axes = LockedAxes::TRANSLATION_Z,
        detect_all = true,
    );
    let id = world.create_body(&ball(0.5), &body)?;
    assert_eq!(world.body(id)?.settings(), body);

    let motor = read_back!(Motor::position(0.5, Spring::frequency(4.0, 0.7)); max_force = 90f32);
    let hinge = JointSettings::hinge(at(1.0, 2.0, 4.0), Vec3::Y).limits(-1.0..=1.0).motor(motor);
    let hinge = read_back!(hinge; break_force = 5f32, collide = false, user_data = 8u64);
    let joint = world.create_joint(None, id, &hinge)?;
    for (settings, anchor) in
        [(hinge, at(1.0, 2.0, 4.0)), (world.joint(joint)?.settings(), RVec3::Z)]
    {
        let axis = settings.axis(JointAxis::AngularX);
        assert_eq!((axis.limits, settings.frames[1].position), (Some([-1.0, 1.0]), anchor));
        let Motor { position, spring, .. } = axis.motor.unwrap();
        assert_eq!((position, spring.strength, spring.by_frequency), (Some(0.5), 4.0, true));
    }

    read_back!(Fluid::new(RVec3::ZERO); density = 800f32, flow = Vec3::X);
    read_back!(MeshSettings::default(); two_sided = true, max_convex_extent = 9f32);
    read_back!(HeightFieldSettings::default(); block_size = 4u32, scale = Vec3::ONE);
    read_back!(QueryFilter::new(); layers = 6u32, margin = 0.5f32, exclude_body = id);
    read_back!(DebugDrawSettings::default(); joints = true, shapes = false);
    read_back!(JointPath::through(&[Vec3::ZERO, Vec3::X], false); rotation = PathRotation::Yaw);
    assert_eq!(VehicleCurve::new(&[[0.0, 1.0], [2.0, 3.0]]).points(), [[0.0, 1.0], [2.0, 3.0]]);

    let (bone, vertex) = ((Vec3::X, Quat::IDENTITY), SkinnedVertex::new(1, 0, 0.5));
    let mesh = SoftBodyMesh::grid(2, 2, 1.0)?.with_pins(&[3, 0])?.with_skin(&[bone], &[vertex])?;
    assert_eq!(
        (mesh.pins(), mesh.skinned(), mesh.tetrahedra().len()),
        (&[0, 3][..], &[vertex][..], 0)
    );
    assert!(mesh.bind_poses().eq([bone]));
    let ragdoll = world
        .create_ragdoll(&RagdollSettings::humanoid(1.8, 75.0)?.blend_time(2.0), RVec3::ZERO)?;
    assert_eq!(world.ragdoll(ragdoll)?.blend_time(), 2.0);
    Ok(())
}

#[test]
#[cfg(feature = "mint")]
fn poses_and_vectors_come_from_mint_and_go_back() -> Outcome {
    use ferrojolt::mint::{Point3, Quaternion, Vector3};
    let place = Point3::<Real> { x: 1.0, y: 2.0, z: 3.0 };
    let turn = Quaternion { v: Vector3 { x: 0.0, y: 0.6, z: 0.0 }, s: 0.8 };
    let speed = Vector3 { x: 4.0, y: 5.0, z: 6.0 };
    let mut world = space();
    let settings = BodySettings::new_dynamic().pose((place, turn)).linear_velocity(speed.into());
    let id = world.create_body(&ball(0.5), &settings)?;
    let body = world.body(id)?;
    assert_eq!(body.rotation(), Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    assert_eq!((body.pose().into(), body.linear_velocity().into()), ((place, turn), speed));
    Ok(())
}
