//! Hulls, primitives, decomposition, frames and naming conventions.

use crate::*;
use ferrojolt_cli::{Origin, UpAxis};
use std::f32::consts::PI;

fn askew() -> Affine3A {
    Affine3A::from_rotation_translation(
        Quat::from_scaled_axis(Vec3::new(0.4, -0.9, 0.6)),
        Vec3::new(3.0, 4.0, 5.0),
    )
}

pub fn leaves(shape: &Shape) -> Vec<ShapeKind> {
    match shape.children().len() {
        0 => vec![shape.kind()],
        _ => shape.children().flat_map(|child| leaves(child.shape)).collect(),
    }
}

#[test]
fn scale_and_up_turn_a_model_without_mirroring_it() -> Result {
    let part = obj_box("part", [0.0; 3], [1000.0, 2000.0, 3000.0]);
    for (up, min, max) in [
        (UpAxis::Z, [0.0, 0.0, -2.0], [1.0, 3.0, 0.0]),
        (UpAxis::X, [-2.0, 0.0, 0.0], [0.0, 1.0, 3.0]),
    ] {
        let cooked = cook_with("a.obj", &part, &options().scale(0.001).up(up))?;
        assert_bounds(&cooked, min, max);
        assert!((enclosed(&cooked.shape) - 6.0).abs() < 1e-3 && cooked.report.hints.is_empty());
    }
    assert_refused("a.obj", part, "if in millimetres, --scale 0.001");
    assert!(
        cook("a.obj", obj_box("chair", [0.0; 3], [45.0, 90.0, 45.0]))?.report.hints[0]
            .contains("--scale 0.01")
    );
    assert!(cook("a.obj", obj_box("house", [0.0; 3], [12.0, 6.0, 9.0]))?.report.hints.is_empty());
    Ok(())
}

#[test]
fn survey_coordinates_keep_their_centimetres() -> Result {
    let survey = "v 5400000.01 310 0\nv 5400000.01 310 2\nv 5400002.03 310 0\nf 1 2 3";
    assert_refused("a.obj", survey, "--origin center");
    let cooked =
        cook_with("a.obj", survey, &options().origin(Origin::At(DVec3::new(5.4e6, 300.0, 0.0))))?;
    assert_bounds(&cooked, [0.01, 10.0, 0.0], [2.03, 10.0, 2.0]);
    assert_bounds(
        &cook_with("a.obj", survey, &options().origin(Origin::Center))?,
        [-1.01, 0.0, -1.0],
        [1.01, 0.0, 1.0],
    );
    Ok(())
}

#[test]
fn a_hull_and_a_box_fit_a_turned_box_and_keep_its_material() -> Result {
    let text = format!(
        "usemtl oak\n{}",
        obj_cube("a", askew() * Affine3A::from_scale(Vec3::new(1.0, 2.0, 4.0)))
    );
    let middle = askew().transform_point3(Vec3::new(0.5, 1.0, 2.0));
    for (shape, kind) in
        [(ShapeType::ConvexHull, ShapeKind::ConvexHull), (ShapeType::Box, ShapeKind::Box)]
    {
        let shape = cook_with("a.obj", &text, &options().shape(shape))?.shape;
        assert!(
            (shape.volume() - 8.0).abs() < 1e-3 && shape.center_of_mass().abs_diff_eq(middle, 1e-4)
        );
        assert_eq!(
            (leaves(&shape), material_at(&shape, middle.x, middle.z)),
            (vec![kind], Some("oak".into()))
        );
    }
    Ok(())
}

#[test]
fn round_primitives_are_recovered_from_their_turned_surfaces() -> Result {
    let ball = 4.0 / 3.0 * PI * 0.125;
    for (shape, original, volume) in [
        (ShapeType::Sphere, Shape::new_sphere(0.5)?, ball),
        (ShapeType::Capsule, Shape::new_capsule(1.0, 0.5)?, ball + PI * 0.5),
        (ShapeType::Cylinder, Shape::new_cylinder(1.0, 0.5)?, PI * 0.5),
        (ShapeType::Cylinder, Shape::new_cylinder(0.1, 2.0)?, PI * 0.8),
    ] {
        let points: Vec<Vec3> =
            original.triangles().flatten().map(|at| askew().transform_point3(at)).collect();
        let triangles: Vec<[u32; 3]> =
            (0..points.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]).collect();
        let model = ferrojolt_cli::Model::new(&points, &triangles)?;
        let fitted = ferrojolt_cli::cook_model(model, &options().shape(shape))?.shape;
        assert!((fitted.volume() / volume - 1.0).abs() < 0.01, "{shape:?}: {}", fitted.volume());
        let middle = fitted.center_of_mass();
        for point in points {
            assert!(
                !fitted.collide_point(point.lerp(middle, 0.001))?.is_empty(),
                "{shape:?} leaves out {point}"
            );
        }
    }
    Ok(())
}

#[cfg(feature = "decomposition")]
#[test]
fn a_decomposed_chair_has_room_between_its_legs_and_stands() -> Result {
    let legs = [[0.0, 0.0], [0.42, 0.0], [0.0, 0.42], [0.42, 0.42]]
        .map(|[x, z]| obj_box("leg", [x, 0.0, z], [0.08, 0.45, 0.08]));
    let text = format!(
        "usemtl steel\n{}usemtl oak\n{}{}",
        legs.concat(),
        obj_box("seat", [0.0, 0.45, 0.0], [0.5, 0.08, 0.5]),
        obj_box("back", [0.0, 0.53, 0.0], [0.5, 0.5, 0.08])
    );
    let decompose = options().shape(ShapeType::Decomposition).resolution(40);
    let chair = cook_with("chair.obj", &text, &decompose)?.shape;
    assert_eq!(
        cook_with("chair.obj", &text, &decompose)?.shape.save_binary_state()?,
        chair.save_binary_state()?
    );
    assert!(cook_with("chair.obj", &text, &decompose.max_hulls(5))?.report.parts <= 5);
    for (from, along) in
        [(Vec3::new(-1.0, 0.2, 0.25), Vec3::X), (Vec3::new(0.25, 0.2, -1.0), Vec3::Z)]
    {
        assert!(
            chair.cast_ray(Pose::IDENTITY, &RayCast::new(to_rvec3(from), along * 3.0))?.is_none()
        );
    }
    assert_eq!(material_at(&chair, 0.25, 0.3).as_deref(), Some("oak"));

    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 10.0)?, &BodySettings::new_static())?;
    let id = world.create_body(&chair, &BodySettings::new_dynamic().position(RVec3::Y * 0.2))?;
    (0..180).try_for_each(|_| world.step(1.0 / 60.0).map(drop))?;
    let body = world.body(id)?;
    // The penetration slop is 0.02 m.
    assert!(
        !body.is_active()
            && body.position().y.abs() < 0.021
            && (body.rotation() * Vec3::Y).y > 0.998
    );
    Ok(())
}

#[cfg(feature = "decomposition")]
#[test]
fn flat_and_convex_models_decompose_too() -> Result {
    let decompose = options().shape(ShapeType::Decomposition).resolution(16);
    let sheet =
        cook_with("a.obj", "v 0 0 0\nv 0 0 2\nv 3 0 2\nv 3 0 0\nf 1 2 3 4", &decompose)?.shape;
    assert!(height_at(&sheet, 1.0, 1.0).is_some_and(|height| height.abs() < 0.002));
    let block = cook_with("a.obj", obj_box("a", [0.0; 3], [1.0, 2.0, 3.0]), &decompose)?.shape;
    assert!((block.volume() - 6.0).abs() < 0.01, "{}", block.volume());
    Ok(())
}

#[cfg(feature = "decomposition")]
#[test]
fn a_decomposition_of_too_many_large_triangles_is_refused_at_once() {
    let text = format!("v 0 0 0\nv 1 1 0\nv 0 1 1\n{}", "f 1 2 3\n".repeat(5000));
    let error = cook_with("a.obj", text, &options().shape(ShapeType::Decomposition)).unwrap_err();
    assert!(error.to_string().contains("the number of voxels"), "{error}");
}

/// The kinds that a row of unit cubes with these names becomes, and how many cubes were left out.
fn named(names: &[&str], options: &CookOptions) -> Result<(Vec<ShapeKind>, u64)> {
    let text: String = names
        .iter()
        .zip(0u8..)
        .map(|(name, x)| obj_box(name, [2.0 * f32::from(x), 0.0, 0.0], [1.0; 3]))
        .collect();
    let cooked = cook_with("a.obj", text, options)?;
    Ok((leaves(&cooked.shape), cooked.report.dropped.visual_only / 12))
}

#[test]
fn godot_names_pick_the_collision() -> Result {
    use ShapeKind::{ConvexHull, Mesh};
    for (names, kinds, left_out) in [
        (&["Wall-col.001", "Poster", "Floor$COLONLY"][..], &[Mesh][..], 1),
        (&["Rock", "Rock_convcolonly", "Pot-ConvCol2"], &[ConvexHull, ConvexHull], 1),
        (&["Wall-column", "Protocol", "col"], &[Mesh], 0),
        (&["Wall", "Guide-noimp"], &[Mesh], 1),
    ] {
        assert_eq!(named(names, &options())?, (kinds.into(), left_out), "{names:?}");
        assert_eq!(named(names, &options().ignore_names(true))?, (vec![Mesh], 0));
    }
    assert_refused("a.obj", obj_box("Guide-noimp", [0.0; 3], [1.0; 3]), "--ignore-names");
    Ok(())
}

#[test]
fn unreal_pieces_replace_only_their_own_mesh() -> Result {
    use ShapeKind::{Box, Capsule, ConvexHull, Mesh, Sphere};
    for (names, kinds, left_out) in [
        (
            &["Tree", "UCX_Tree", "UBX_Tree_01", "USP_Tree_02", "UCP_Tree_03.001"][..],
            &[ConvexHull, Box, Sphere, Capsule][..],
            1,
        ),
        (&["Tree_01", "UCX_Tree_01_02", "Tree"], &[Mesh, ConvexHull], 1),
        (&["Tree_01", "UCX_Tree_01", "Tree"], &[Mesh, ConvexHull], 1),
        (&["Rock", "UCX_Tree"], &[Mesh, ConvexHull], 0),
    ] {
        assert_eq!(named(names, &options())?, (kinds.into(), left_out), "{names:?}");
    }
    Ok(())
}

#[test]
fn an_obj_group_that_is_taken_up_again_is_one_piece() -> Result {
    let group = |name, x| obj_box(name, [x, 0.0, 0.0], [1.0; 3]).replacen('o', "g", 1);
    let cooked = cook(
        "a.obj",
        [group("a-convcol", 0.0), group("a", 9.0), group("a-convcol", 2.0)].concat(),
    )?;
    assert!(cooked.report.parts == 1 && (cooked.shape.volume() - 3.0).abs() < 1e-4);
    Ok(())
}

#[test]
fn a_ball_rests_on_a_floor_that_faces_down_unless_it_is_one_sided() -> Result {
    let floor = "v -5 0 -5\nv 5 0 -5\nv 5 0 5\nv -5 0 5\nf 1 2 3 4\n".to_string();
    let inside_out = obj_box("slab", [-5.0, 0.0, -5.0], [10.0, -1.0, 10.0]);
    for (text, one_sided) in [(&floor, false), (&inside_out, false), (&floor, true)] {
        let cooked = cook_with("a.obj", text, &options().one_sided(one_sided))?;
        let shape = Shape::restore_binary_state(&cooked.shape.save_binary_state()?)?;
        let mut world = PhysicsWorld::new(WorldSettings::default())?;
        world.create_body(&shape, &BodySettings::new_static())?;
        let settings = BodySettings::new_dynamic().position(to_rvec3(Vec3::new(1.0, 1.0, 0.3)));
        let ball = world.create_body(&Shape::new_sphere(0.25)?, &settings)?;
        for _ in 0..90 {
            assert!(world.step(1.0 / 60.0)?.is_complete());
        }
        // A resting body may sink in by the penetration slop of 2 cm.
        let height = to_vec3(world.body(ball)?.position()).y;
        assert_eq!((height - 0.25).abs() < 0.021, !one_sided, "{height}");
    }
    Ok(())
}
