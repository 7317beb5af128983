//! The colliders that a glTF holds.

use crate::gltf::Gltf;
use crate::shapes::leaves;
use crate::*;
use serde_json::{Value, json};
use std::f32::consts::{FRAC_1_SQRT_2, PI};

fn khr(body: Value) -> Value {
    json!({"KHR_physics_rigid_bodies": body})
}

fn scene(nodes: Value, shapes: Value) -> Gltf {
    let materials = json!({"physicsMaterials": [{"name": "ice", "dynamicFriction": 0.02}, {"restitution": 0.9}]});
    let lists = json!({
        "KHR_implicit_shapes": {"shapes": shapes}, "KHR_physics_rigid_bodies": materials,
        "OMI_physics_shape": {"shapes": shapes}, "OMI_physics_body": materials,
    });
    Gltf::cube().with("scenes", json!([])).with("nodes", nodes).with("extensions", lists)
}

#[test]
fn primitives_have_their_exact_kind_and_volume_in_both_dialects() -> Result {
    use ShapeKind::*;
    let ball = 4.0 / 3.0 * PI;
    let round =
        |height, bottom, top| json!({"height": height, "radiusBottom": bottom, "radiusTop": top});
    for (name, sizes, scale, kind, volume) in [
        ("box", json!({"size": [1, 2, 3]}), [-2.0, 1.0, 3.0], Box, 36.0),
        ("sphere", json!({"radius": 1}), [2.0; 3], Sphere, 8.0 * ball),
        ("capsule", round(2, 1, 1), [1.0; 3], Capsule, 2.0 * PI + ball),
        ("capsule", json!({"height": 4, "radius": 1}), [1.0; 3], Capsule, 2.0 * PI + ball),
        ("cylinder", round(2, 1, 1), [2.0, 3.0, 2.0], Cylinder, 24.0 * PI),
        ("cylinder", round(3, 1, 0), [1.0; 3], TaperedCylinder, PI),
        ("sphere", json!({"radius": 1}), [1.0, 2.0, 3.0], ConvexHull, 6.0 * ball),
    ] {
        let omi = json!({"OMI_physics_body": {"collider": {"shape": 0, "physicsMaterial": -1}}});
        for extensions in [khr(json!({"collider": {"geometry": {"shape": 0}}})), omi] {
            let nodes = json!([{"mesh": 0}, {"scale": scale, "extensions": extensions}]);
            let cooked = scene(nodes, json!([{"type": name, name: sizes}])).cook()?;
            // A hull of 20 points around lies up to 1.2% inside, along each axis.
            let tolerance = if kind == ConvexHull { 0.05 } else { 1e-5 };
            assert_eq!(leaves(&cooked.shape), [kind]);
            assert!(
                (cooked.shape.volume() / volume - 1.0).abs() < tolerance,
                "{name}: {}",
                cooked.shape.volume()
            );
            assert_eq!((cooked.report.dropped.visual_only, cooked.report.warnings.len()), (12, 0));
        }
    }
    Ok(())
}

#[test]
fn a_collider_follows_its_parents_and_the_options() -> Result {
    let nodes = json!([
        {"translation": [5, 0, 0], "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2], "children": [1]},
        {"translation": [0, 1, 0], "extensions": khr(json!({"collider": {"geometry": {"shape": 0}}}))},
    ]);
    let file = scene(nodes, json!([{"type": "box", "box": {"size": [2, 4, 6]}}])).glb();
    assert_bounds(&cook("a.glb", &file)?, [2.0, -1.0, -3.0], [6.0, 1.0, 3.0]);
    let moved =
        options().scale(2.0).up(ferrojolt_cli::UpAxis::Z).origin(ferrojolt_cli::Origin::Center);
    assert_bounds(&cook_with("a.glb", &file, &moved)?, [-4.0, -6.0, -2.0], [4.0, 6.0, 2.0]);
    let field = cook_with("a.glb", &file, &options().shape(ShapeType::HeightField).spacing(1.0))?;
    assert!(height_at(&field.shape, 4.2, 0.3).is_some_and(|it| (it - 1.0).abs() < 1e-3));
    let pack = ferrojolt_cli::cook_pack(Folder::new()?.write("a.glb", &file)?, 64.0, &options())?;
    assert_eq!(pack.report.parts, 1);
    Ok(())
}

#[test]
fn meshes_hulls_and_planes_carry_their_physics_materials() -> Result {
    let at = |x: i32, geometry: Value, material: u32| json!({"translation": [x, 0, 0], "extensions": khr(json!({"collider": {"geometry": geometry, "physicsMaterial": material}}))});
    let nodes = json!([
        at(0, json!({"node": 3, "convexHull": true}), 0), at(10, json!({"node": 3}), 1), at(20, json!({"shape": 0}), 0),
        {"mesh": 0, "children": [4]}, {"mesh": 0, "translation": [3, 0, 0]},
    ]);
    let plane = json!([{"type": "plane", "plane": {"sizeX": 2, "sizeZ": 4}}]);
    let cooked = scene(nodes, plane).with("scenes", json!([{"nodes": [0, 1, 2]}])).cook()?;
    assert_bounds(&cooked, [0.0, 0.0, -2.0], [21.0, 1.0, 2.0]);
    let found = [2.0, 12.0, 13.4, 20.2].map(|x| material_at(&cooked.shape, x, 0.5));
    assert_eq!(
        found.each_ref().map(Option::as_deref),
        [Some("ice"), None, Some("physics_material_1"), Some("ice")]
    );
    let ice = cooked.report.material_properties["ice"];
    assert_eq!((ice.static_friction, ice.dynamic_friction, ice.restitution), (0.6, 0.02, 0.0));
    let grip = |x| {
        let down = RayCast::new(to_rvec3(Vec3::new(x, 5.0, 0.5)), Vec3::NEG_Y * 9.0);
        let material = cooked.shape.cast_ray(Pose::IDENTITY, &down).ok()??.surface.material?;
        material.friction().zip(material.restitution())
    };
    assert_eq!([2.0, 12.0, 13.4].map(grip), [Some((0.02, 0.0)), None, Some((0.6, 0.9))]);
    Ok(())
}

#[test]
fn a_trigger_is_never_solid_and_what_is_left_out_is_said() -> Result {
    let (cube, geometry) = (json!([{"type": "box"}]), json!({"geometry": {"shape": 0}}));
    let water = json!({"name": "Water", "mesh": 0, "translation": [0, 5, 0], "extensions": khr(json!({"trigger": geometry}))});
    let door = json!({"name": "Door", "extensions": khr(json!({"collider": geometry, "motion": {}, "joint": {}}))});
    let file = scene(json!([water, door]), cube.clone()).glb();
    let solid = cook("a.glb", &file)?;
    assert_bounds(&solid, [-0.5; 3], [0.5; 3]);
    for expected in
        ["triggers, such as \"Water\"", "joints are left out, as of node \"Door\"", "motion"]
    {
        assert_warned(&solid, expected);
    }
    assert_bounds(
        &cook_with("a.glb", &file, &options().triggers(true))?,
        [-0.5, 4.5, -0.5],
        [0.5, 5.5, 0.5],
    );
    assert_bounds(
        &cook_with("a.glb", &file, &options().ignore_colliders(true))?,
        [0.0, 5.0, 0.0],
        [1.0, 6.0, 1.0],
    );

    // Without a solid collider, the other meshes still collide.
    assert_bounds(&scene(json!([water, {"mesh": 0}]), cube.clone()).cook()?, [0.0; 3], [1.0; 3]);
    assert_refused("a.glb", scene(json!([water]), cube).glb(), "--triggers");
    Ok(())
}

#[test]
fn a_broken_collider_gets_its_cause() {
    let node = |geometry| json!([{"extensions": khr(json!({"collider": {"geometry": geometry}}))}]);
    for (geometry, shape, expected) in [
        (json!({"shape": 1}), json!({"type": "box"}), "shape 1 is out of range"),
        (json!({"shape": 0}), json!({"type": "torus"}), "shape 0: the type \"torus\" is unknown"),
        (
            json!({"shape": 0}),
            json!({"type": "sphere", "sphere": {"radius": -1}}),
            "its radius is -1",
        ),
        (json!({"node": 0}), json!({"type": "box"}), "has no triangles"),
    ] {
        assert_refused("a.glb", scene(node(geometry), json!([shape])).glb(), expected);
    }
}
