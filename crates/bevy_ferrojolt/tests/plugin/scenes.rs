//! Colliders for glTF files, through Bevy's own loader.

use crate::support::*;
use bevy::gltf::GltfPlugin;
use bevy::world_serialization::WorldSerializationPlugin;

/// Loads a file whose one mesh is a unit cube. `nodes` are all in its scene, and `more` is at its top level.
fn load(
    nodes: &[String],
    more: &str,
    colliders: SceneColliders,
) -> (Game, Entity, tempfile::TempDir) {
    let cube = Mesh::from(Cuboid::default()).with_duplicated_vertices();
    let corners = cube.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().get_bytes();
    let (roots, nodes) = ((0..nodes.len()).collect::<Vec<_>>(), nodes.join(","));
    let json = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "scenes": [{{ "nodes": {roots:?} }}], "nodes": [{nodes}], {more}
            "meshes": [{{ "name": "Cube", "primitives": [{{ "attributes": {{ "POSITION": 0 }} }}] }}],
            "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3", "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5] }}],
            "bufferViews": [{{ "buffer": 0, "byteLength": 432 }}], "buffers": [{{ "uri": "cube.bin", "byteLength": 432 }}] }}"#
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cube.bin"), corners).unwrap();
    std::fs::write(folder.path().join("level.gltf"), json).unwrap();
    let mut game = Game::of(folder.path(), |app| {
        app.add_plugins((WorldSerializationPlugin, GltfPlugin::default())).init_asset::<Image>();
        // `DefaultPlugins` would register these.
        use bevy::camera::{primitives::Aabb, visibility::*};
        macro_rules! register {
            ($($kind:ty),*) => { $(app.register_type::<$kind>();)* };
        }
        register!(
            Transform,
            GlobalTransform,
            TransformTreeChanged,
            ChildOf,
            Children,
            Name,
            Mesh3d,
            Aabb,
            Visibility,
            InheritedVisibility,
            ViewVisibility
        );
        register!(
            bevy::gltf::GltfMeshName,
            bevy::gltf::GltfSceneName,
            bevy::gltf::GltfMaterialName
        );
    });
    let scene = game.world().resource::<AssetServer>().load("level.gltf#Scene0");
    let root = game.spawn((WorldAssetRoot(scene), colliders));
    (game, root, folder)
}

fn node(name: &str, x: f32, more: &str) -> String {
    format!(r#"{{ "name": "{name}", "translation": [{x}, 0, 0], "mesh": 0 {more} }}"#)
}

fn drawn(game: &mut Game) -> usize {
    game.world_mut().query::<&Mesh3d>().iter(game.world()).count()
}

#[test]
fn a_level_follows_rules_and_names_and_things_wait_for_it() {
    let names = ["Floor", "Crate.001", "grass", "Tree", "UBX_Tree_01", "Water", "Guide-noimp"];
    let nodes: Vec<_> = names
        .iter()
        .zip(0u8..)
        .map(|(name, place)| node(name, 2.0 * f32::from(place), ""))
        .collect();
    let colliders = SceneColliders::default()
        .rule(SceneRule::new("crate*").body(RigidBody::Dynamic))
        .rule(SceneRule::new("Grass").skip(true))
        .rule(SceneRule::new("Water").sensor(true).collider(MeshCollider::ConvexHull));
    let (mut game, _, _folder) = load(&nodes, "", colliders);
    let rider = game.spawn(crate_at(0.0, 1.0, 0.0));
    loaded(&mut game);
    game.run(30);
    near(game.place(rider).y, 1.0, SLOP);
    let fallen = game.top(2.0, 0.0).unwrap();
    assert!(fallen.point.y < -0.5 && game.get::<Name>(fallen.body).as_str() == "Crate.001");
    assert_eq!(
        [4.0, 6.0, 8.0, 10.0, 12.0].map(|x| game.top(x, 0.0).is_some()),
        [false, false, true, false, false]
    );
    assert_eq!((game.physics().body_count(), drawn(&mut game)), (5, 6));
}

const AUTHORED: &str = r#""extensionsUsed": ["KHR_physics_rigid_bodies", "KHR_implicit_shapes"], "extensions": {
    "KHR_implicit_shapes": { "shapes": [{ "type": "sphere", "sphere": { "radius": 0.75 } }] },
    "KHR_physics_rigid_bodies": { "physicsMaterials": [{ "dynamicFriction": 0.125, "restitution": 0.25 }] } },"#;

fn physics(json: &str) -> String {
    format!(r#", "extensions": {{ "KHR_physics_rigid_bodies": {json} }}"#)
}

#[test]
fn authored_colliders_replace_the_meshes() {
    let nodes = [
        node(
            "Ball",
            0.0,
            &physics(r#"{ "collider": { "geometry": { "shape": 0 }, "physicsMaterial": 0 } }"#),
        ),
        node("Decoration", 2.0, ""),
        node(
            "Hull",
            4.0,
            &physics(r#"{ "collider": { "geometry": { "node": 1, "convexHull": true } } }"#),
        ),
        node("Door", 6.0, &physics(r#"{ "trigger": { "geometry": { "shape": 0 } } }"#)),
    ];
    let (mut game, _, _folder) = load(&nodes, AUTHORED, default());
    loaded(&mut game);
    game.run(1);
    assert_eq!(
        [0.0, 2.0, 4.0, 6.0].map(|x| game.top(x, 0.0).map(|hit| (hit.point.y * 100.0).round())),
        [Some(75.0), None, Some(50.0), None]
    );
    let ball = game.top(0.0, 0.0).unwrap().entity;
    assert_eq!((game.body(ball).friction(), game.body(ball).restitution()), (0.125, 0.25));
    assert_eq!(game.physics().body_count(), 3);
}

#[test]
fn a_bad_collider_or_pattern_is_a_fault_of_the_scene() {
    let bad_shape =
        [node("Ball", 0.0, &physics(r#"{ "collider": { "geometry": { "shape": 7 } } }"#))];
    let bad_rule = SceneColliders::default().rule(SceneRule::new("[a"));
    for (colliders, text) in [(default(), "shape"), (bad_rule, "[a")] {
        let (mut game, root, _folder) = load(&bad_shape, AUTHORED, colliders);
        loaded(&mut game);
        assert!(
            matches!(&game.faults_in(3)[..], [one] if one.entity == Some(root) && one.cause.contains(text))
        );
    }
}
