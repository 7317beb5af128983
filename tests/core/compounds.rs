//! Compounds, and the shapes that wrap one other shape.

use crate::support::*;
use fastrand::Rng;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

fn row(shape: &Shape, count: u32) -> Result<Shape, ShapeError> {
    let child = |user_data| CompoundChild { user_data, ..CompoundChild::new(shape, Vec3::ZERO) };
    Shape::new_compound(&(0..count).map(child).collect::<Vec<_>>())
}

#[test]
fn a_compound_has_the_mass_of_its_children() -> Outcome {
    let (light, heavy) = (cube(0.5), block(0.5, 1.5, 0.5));
    let turned = Quat::from_rotation_x(FRAC_PI_2);
    let compound = Shape::new_compound(&[
        CompoundChild::new(&light, Vec3::X * 4.0),
        CompoundChild { rotation: turned, ..CompoundChild::new(&heavy, Vec3::ZERO) },
    ])?;
    let properties = compound.mass_properties();
    near(properties.mass, 4000.0, 1e-2);
    near(properties.center_of_mass, Vec3::X, 1e-6);
    let own = Vec3::splat(1000.0 / 6.0) + v(2500.0, 2500.0, 500.0);
    near(properties.inertia, Mat3::from_diagonal(own + v(0.0, 12_000.0, 12_000.0)), 0.02);
    let children: Vec<_> = compound.children().collect();
    assert!(children[1].shape.is_same(&heavy) && children[1].rotation == turned);
    assert_eq!((children.len(), children[0].position), (2, Vec3::X * 4.0));
    Ok(())
}

#[test]
fn hits_lead_back_to_the_child_and_its_user_data() -> Outcome {
    let marble = ball(0.4);
    for count in [1, 2, 3, 4, 5, 17, 300] {
        let child = |n: u32| CompoundChild {
            user_data: 1000 + n,
            ..CompoundChild::new(&marble, Vec3::X * n as f32)
        };
        let inner = Shape::new_compound(&(0..count).map(child).collect::<Vec<_>>())?;
        let outer = Shape::new_compound(&[
            CompoundChild::new(&marble, Vec3::Z * 5.0),
            CompoundChild { user_data: 9, ..CompoundChild::new(&inner, Vec3::ZERO) },
        ])?;
        let scaled = Shape::new_scaled(&inner, Vec3::ONE)?;
        let offset = Shape::new_offset_center_of_mass(&inner, Vec3::Y)?;
        for index in 0..count {
            let hit = |shape| from_above(shape, index as f32, 0.0, 2.0).unwrap();
            let (id, user_data) = (hit(&inner).sub_shape, 1000 + index);
            assert_eq!(inner.compound_sub_shape(id), Some(CompoundSubShape { index, user_data }));
            let root = outer.compound_sub_shape(hit(&outer).sub_shape);
            assert_eq!(root, Some(CompoundSubShape { index: 1, user_data: 9 }));
            for shape in [&outer, &scaled, &offset] {
                assert_eq!(hit(shape).surface.user_data, Some(user_data));
                assert_eq!(shape.collide_point(Vec3::X * index as f32)?, [hit(shape).sub_shape]);
            }
            assert!(
                [&scaled, &offset, &marble]
                    .iter()
                    .all(|shape| shape.compound_sub_shape(id).is_none())
            );
        }
    }
    let ids = row(&marble, 9)?.collide_point(Vec3::ZERO)?;
    assert!(ids.len() == 9 && ids.is_sorted());
    Ok(())
}

#[test]
fn an_id_from_another_shape_gives_nothing_or_a_real_part() -> Outcome {
    let rng = &mut Rng::with_seed(16);
    for (_, shape) in every_kind()? {
        for id in (0..2000).map(|_| SubShapeId::from_bits(rng.u32(..))) {
            let child = shape.compound_sub_shape(id);
            assert!(
                child.is_none_or(|child| child.index < 3 && child.user_data == child.index + 1)
            );
            let material = shape.surface(id).and_then(|surface| surface.material);
            assert!(material.is_none_or(|material| [7, 8].contains(&material.user_data())));
        }
    }
    Ok(())
}

#[test]
fn children_must_lie_in_range() {
    let marble = ball(1.0);
    let child = |x| CompoundChild::new(&marble, Vec3::X * x);
    invalid(Shape::new_compound(&[]), "children.len()");
    for bad in NOT_FINITE.into_iter().chain([2000.1]) {
        invalid(Shape::new_compound(&[child(0.0), child(bad)]), "children[1].position.x");
        invalid(
            Shape::new_rotated_translated(&marble, Vec3::X * bad, Quat::IDENTITY),
            "position.x",
        );
        invalid(Shape::new_offset_center_of_mass(&marble, Vec3::X * bad), "offset.x");
    }
    let unturnable = CompoundChild { rotation: Quat::from_xyzw(0.0, 0.0, 0.0, 0.0), ..child(0.0) };
    invalid(Shape::new_compound(&[unturnable]), "children[0].rotation");
    assert!(Shape::new_compound(&[child(-1999.0), child(1999.0)]).is_ok());
    invalid(Shape::new_compound(&[child(-2000.0), child(2000.0)]), "bounds");
    invalid(Shape::new_offset_center_of_mass(&marble, Vec3::X * 1999.5), "bounds");
}

#[test]
fn sub_shape_ids_and_shared_children_are_counted() -> Outcome {
    // Each level takes two bits, while the number of shapes grows by only two.
    let marble = ball(0.1);
    let deepen = |inner: Shape, _| {
        Shape::new_compound(
            &[&inner, &marble, &marble].map(|shape| CompoundChild::new(shape, Vec3::ZERO)),
        )
    };
    let full = (0..16).try_fold(marble.clone(), deepen)?;
    assert_eq!(full.collide_point(Vec3::ZERO)?.len(), 33);
    assert!(matches!(deepen(full, 0), Err(ShapeError::Rejected(_))));
    invalid((0..16).try_fold(row(&marble, 1)?, deepen), "a compound of one child");

    let thousand = row(&marble, 1023)?;
    assert_eq!(row(&thousand, 1024)?.children().len(), 1024);
    let Err(ShapeError::TooManySubShapes { count, limit, .. }) = row(&thousand, 1025) else {
        panic!()
    };
    assert_eq!((count, limit), (1025 * 1024, 1 << 20));
    Ok(())
}

#[test]
fn endless_nesting_is_refused_at_the_stated_depth() -> Outcome {
    type Wrap = fn(&Shape) -> Result<Shape, ShapeError>;
    let wrappers: [Wrap; 4] = [
        |inner| Shape::new_scaled(inner, Vec3::ONE),
        |inner| Shape::new_offset_center_of_mass(inner, Vec3::ZERO),
        |inner| Shape::new_rotated_translated(inner, Vec3::ZERO, Quat::from_rotation_y(FRAC_PI_2)),
        |inner| row(inner, 1),
    ];
    for wrap in wrappers {
        let deepest = (0..limits::MAX_SHAPE_DEPTH).try_fold(cube(0.5), |inner, _| wrap(&inner))?;
        refused(wrap(&deepest), "the depth of nesting is 65, must be from 0 to 64");
        let (mut world, _) = floored();
        let restored = Shape::restore_binary_state(&deepest.save_binary_state()?)?;
        let id = world.create_body(&restored, &dynamic(0.0, 1.0, 0.0))?;
        run(&mut world, 60);
        near(place(&world, id).y, 0.5, SLOP);
    }
    Ok(())
}

#[test]
fn a_scale_must_suit_the_shape() -> Outcome {
    let (uniform, round, any) = (Vec3::splat(-2.0), v(2.0, -3.0, 2.0), v(1.0, 2.0, 3.0));
    let turned =
        |angle| Shape::new_rotated_translated(&cube(1.0), Vec3::X, Quat::from_rotation_z(angle));
    let lying = Shape::new_rotated_translated(
        &Shape::new_cylinder(1.0, 1.0)?,
        Vec3::ZERO,
        Quat::from_rotation_z(FRAC_PI_2),
    )?;
    assert!(Shape::new_scaled(&lying, v(3.0, 2.0, 2.0)).is_ok());
    for (shape, allowed) in [
        (Shape::new_plane(Vec3::Y, 0.0, 1.0)?, 0),
        (ball(1.0), 1),
        (Shape::new_capsule(1.0, 1.0)?, 1),
        (Shape::new_tapered_capsule(1.0, 1.0, 0.5)?, 1),
        (row(&ball(1.0), 2)?, 1),
        (row(&turned(FRAC_PI_4)?, 2)?, 1),
        (lying, 1),
        (Shape::new_cylinder(1.0, 1.0)?, 2),
        (Shape::new_tapered_cylinder(1.0, 1.0, 0.5)?, 2),
        (row(&turned(FRAC_PI_2)?, 2)?, 3),
        (cube(1.0), 3),
        (cube_mesh(), 3),
        (flat_field(4), 3),
    ] {
        for (number, scale) in [uniform, round, any].into_iter().enumerate() {
            match Shape::new_scaled(&shape, scale) {
                Ok(scaled) if number < allowed => {
                    near(scaled.volume(), shape.volume() * scale.element_product().abs(), 1e-3);
                    near(scaled.center_of_mass(), shape.center_of_mass() * scale, 1e-5);
                }
                result => invalid(result, "scale"),
            }
            assert_eq!(
                Shape::new_scaled(&shape, scale).is_ok(),
                number < allowed,
                "{shape:?} {scale}"
            );
        }
    }
    for bad in NOT_FINITE.into_iter().chain([0.0, 0.9e-6, -0.9e-6]) {
        invalid(Shape::new_scaled(&cube(1.0), v(1.0, bad, 1.0)), "scale.y");
    }
    invalid(Shape::new_scaled(&cube(1.0), Vec3::splat(2001.0)), "bounds");
    let far = Shape::new_rotated_translated(&cube(1.0), Vec3::X * 1500.0, Quat::IDENTITY)?;
    invalid(Shape::new_scaled(&far, Vec3::splat(2.0)), "centre of mass");
    Ok(())
}

fn random_tree(rng: &mut Rng, leaves: &[(&str, Shape)], depth: u32) -> Outcome<Shape> {
    if depth == 0 {
        return Ok(leaves[rng.usize(..leaves.len())].1.clone());
    }
    let inner = random_tree(rng, leaves, depth - 1)?;
    let quarter = Quat::from_axis_angle(Vec3::AXES[rng.usize(..3)], FRAC_PI_2 * rng.u8(..4) as f32);
    let (position, rotation) = (in_cube(rng, 2.0), if rng.bool() { quarter } else { turn(rng) });
    Ok(match rng.u8(..4) {
        0 => Shape::new_rotated_translated(&inner, position, rotation)?,
        1 => Shape::new_offset_center_of_mass(&inner, in_cube(rng, 0.5))?,
        2 => {
            let scales = [
                (in_cube(rng, 0.5) + 1.0) * position.signum(),
                position.signum() * 1.5,
                Vec3::splat(-0.7),
            ];
            scales
                .iter()
                .find_map(|&scale| Shape::new_scaled(&inner, scale).ok())
                .ok_or("no scale")?
        }
        _ => Shape::new_compound(&[
            CompoundChild { shape: &inner, position, rotation, user_data: 0 },
            CompoundChild::new(&random_tree(rng, leaves, depth - 1)?, -position),
        ])?,
    })
}

/// The triangles and the centre of mass come from our own transforms, the hits and the body from Jolt's.
#[test]
fn jolt_places_the_parts_of_random_hierarchies_where_we_do() -> Outcome {
    let (rng, mut leaves) = (&mut Rng::with_seed(17), every_kind()?);
    leaves.retain(|(name, _)| !["plane", "empty"].contains(name));
    for round in 0..300 {
        println!("round {round}");
        let (shape, mut world) = (random_tree(rng, &leaves, 1 + round % 4)?, empty_world());
        let id = world.create_body(&shape, &fixed(0.0, 0.0, 0.0))?;
        near(to_vec3(world.body(id)?.center_of_mass()), shape.center_of_mass(), 1e-4);
        let (triangles, bounds): (Vec<_>, _) = (shape.triangles().collect(), shape.bounds());
        for _ in 0..10 {
            let corner = triangles[rng.usize(..triangles.len())][0];
            near(corner.clamp(bounds.min, bounds.max), corner, 1e-4);
            // Wider than a convex radius can round a corner.
            assert!(!world.overlap_shape(&ball(0.12), to_rvec3(corner), &ANY)?.is_empty());
        }
    }
    Ok(())
}

#[test]
fn an_offset_moves_the_centre_of_mass_and_not_the_surface() -> Outcome {
    let (plain, offset) = (ball(0.5), v(0.0, -0.3, 0.0));
    let weighted = Shape::new_offset_center_of_mass(&plain, offset)?;
    let (before, after) = (plain.mass_properties(), weighted.mass_properties());
    assert_eq!(
        (weighted.bounds(), after.mass, after.center_of_mass),
        (plain.bounds(), before.mass, offset)
    );
    near(
        after.inertia,
        before.inertia + Mat3::from_diagonal(v(0.09, 0.0, 0.09) * before.mass),
        1e-3,
    );

    // So it rights itself.
    let (mut world, _) = floored();
    let lying = dynamic(0.0, 0.5, 0.0).rotation(Quat::from_rotation_z(1.5)).angular_damping(3.0);
    let id = world.create_body(&weighted, &lying)?;
    run(&mut world, 600);
    near(world.body(id)?.rotation() * Vec3::Y, Vec3::Y, 0.05);
    Ok(())
}

#[test]
fn a_mutable_compound_publishes_shapes_that_never_change() -> Outcome {
    let (brick, mut tower) = (cube(0.5), MutableCompound::new()?);
    assert_eq!(tower.to_shape()?.kind(), ShapeKind::Empty);
    for level in 0..3 {
        let child = CompoundChild {
            user_data: 10 + level,
            ..CompoundChild::new(&brick, Vec3::Y * level as f32)
        };
        assert_eq!(tower.add_shape(&child)?, level);
    }
    let (first, (mut world, _)) = (tower.to_shape()?, floored());
    let (saved, id) =
        (first.save_binary_state()?, world.create_body(&first, &dynamic(0.0, 0.5, 0.0))?);
    run(&mut world, 60);

    invalid(tower.remove_shape(3), "index");
    invalid(tower.modify_shape(3, Vec3::ZERO, Quat::IDENTITY, None), "index");
    invalid(tower.modify_shape(0, Vec3::NAN, Quat::IDENTITY, None), "position.x");
    assert_eq!(tower.to_shape()?.save_binary_state()?, saved);
    tower.remove_shape(0)?;
    tower.modify_shape(1, Vec3::Y * 1.75, Quat::IDENTITY, Some(&cube(0.25)))?;
    assert_eq!(tower.children().map(|child| child.user_data).collect::<Vec<_>>(), [11, 12]);
    assert_eq!(first.save_binary_state()?, saved);

    world.body_mut(id)?.set_shape(&tower.to_shape()?)?;
    near(place(&world, id).y, 0.5, SLOP);
    assert_eq!(world.body(id)?.mass(), 1125.0);
    run(&mut world, 90);
    near(place(&world, id).y, -0.5, SLOP);
    Ok(())
}

#[test]
fn memory_counts_a_shared_child_once() -> Outcome {
    let mesh = flat_mesh(64, 1.0);
    let cooked = mesh.save_binary_state()?.len();
    assert!((cooked..cooked + 2000).contains(&mesh.memory_usage()));
    assert!(
        (mesh.memory_usage()..mesh.memory_usage() + 4000).contains(&row(&mesh, 10)?.memory_usage())
    );
    Ok(())
}
