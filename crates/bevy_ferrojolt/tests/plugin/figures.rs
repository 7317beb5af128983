//! Ragdolls and cloth.

use crate::support::*;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};

/// A name, a parent, where the bone starts, and the middle and the size of the box that is its skin.
const BONES: [(&str, usize, [f32; 3], [f32; 3], [f32; 3]); 8] = [
    ("hips", 0, [0.0, 0.9, 0.0], [0.0, 1.0, 0.0], [0.36, 0.2, 0.2]),
    ("chest", 0, [0.0, 1.1, 0.0], [0.0, 1.35, 0.02], [0.4, 0.5, 0.2]),
    ("arm", 1, [0.2, 1.5, 0.0], [0.45, 1.5, 0.0], [0.5, 0.1, 0.1]),
    ("hand", 2, [0.7, 1.5, 0.0], [0.75, 1.5, 0.0], [0.1, 0.05, 0.1]),
    ("thigh.l", 0, [0.1, 0.9, 0.0], [0.1, 0.68, 0.0], [0.15, 0.44, 0.15]),
    ("shin.l", 4, [0.1, 0.46, 0.0], [0.1, 0.23, 0.0], [0.1, 0.46, 0.1]),
    ("thigh.r", 0, [-0.1, 0.9, 0.0], [-0.1, 0.68, 0.0], [0.15, 0.44, 0.15]),
    ("shin.r", 6, [-0.1, 0.46, 0.0], [-0.1, 0.23, 0.0], [0.1, 0.46, 0.1]),
];

/// Modelled in centimetres and scaled down, as exports often are. Returns the root and the bones.
pub fn figure(game: &mut Game, ragdoll: Ragdoll) -> (Entity, Vec<Entity>) {
    game.init_asset::<SkinnedMeshInverseBindposes>();
    let root = game.spawn((ragdoll, Transform::from_scale(Vec3::splat(0.01))));
    let (mut joints, mut bind_poses, mut skin) = (Vec::new(), Vec::new(), None::<Mesh>);
    for (number, &(name, parent, start, middle, size)) in BONES.iter().enumerate() {
        let [start, middle, size] = [start, middle, size].map(|own| Vec3::from(own) * 100.0);
        let (above, origin) = if number == 0 {
            (root, Vec3::ZERO)
        } else {
            (joints[parent], Vec3::from(BONES[parent].2) * 100.0)
        };
        joints.push(game.spawn((
            Name::new(name),
            ChildOf(above),
            Transform::from_translation(start - origin),
        )));
        bind_poses.push(Mat4::from_translation(-start));
        let limb = Mesh::from(Cuboid::from_size(size))
            .translated_by(middle)
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(vec![[0, number as u16, 0, 0]; 24]),
            )
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_WEIGHT,
                vec![[0.25f32, 0.75, 0.0, 0.0]; 24],
            );
        match &mut skin {
            Some(skin) => skin.merge(&limb).unwrap(),
            None => skin = Some(limb),
        }
    }
    let mesh = add_mesh(game, skin.unwrap());
    let inverse_bindposes =
        game.world_mut().resource_mut::<Assets<SkinnedMeshInverseBindposes>>().add(bind_poses);
    game.spawn((
        ChildOf(root),
        Mesh3d(mesh),
        SkinnedMesh { inverse_bindposes, joints: joints.clone() },
    ));
    (root, joints)
}

#[test]
fn a_ragdoll_follows_its_bones_and_then_they_follow_it() {
    let (mut game, _) = Game::floored();
    let (root, bones) = figure(&mut game, Ragdoll::default());
    for _ in 0..20 {
        game.get_mut::<Transform>(root).translation.z += 3.0 * DT;
        game.run(1);
    }
    let parts = game.world().get::<RagdollParts>(root).unwrap().to_vec();
    assert_eq!(parts.len(), 7, "the hand is part of the arm");
    let shot = game.top(0.72, 1.0).unwrap().entity;
    assert_eq!(game.get::<RagdollBone>(shot).bone, bones[2]);

    game.get_mut::<Ragdoll>(root).limp = true;
    for _ in 0..120 {
        // An animation plays on.
        game.get_mut::<Transform>(bones[0]).translation = Vec3::Y * 90.0;
        game.run(1);
    }
    near(parts.iter().map(|&part| game.body(part).mass()).sum(), 70.0, 1e-2);
    assert!(game.place(bones[0]).z > 1.5, "it keeps its momentum");
    for (number, &(name, parent, start, ..)) in BONES.iter().enumerate() {
        let place = game.place(bones[number]);
        assert!((-0.03..0.6).contains(&place.y), "{name} is at {place}");
        near(
            place.distance(game.place(bones[parent])),
            Vec3::from(start).distance(BONES[parent].2.into()),
            0.01,
        );
    }
    game.edit(root).remove::<Ragdoll>();
    game.run(1);
    assert_eq!((game.physics().body_count(), game.physics().joint_ids().count()), (1, 0));
}

#[test]
fn a_ragdoll_has_the_same_parts_in_any_pose() {
    for turn in [0.0, 0.4, 0.8, 1.5] {
        let mut game = Game::empty();
        let (root, bones) = figure(&mut game, Ragdoll::default());
        game.get_mut::<Transform>(root).rotation = Quat::from_rotation_x(turn);
        for bone in [1, 4, 6] {
            game.get_mut::<Transform>(bones[bone]).rotate_x(if bone == 1 { turn } else { -turn });
        }
        game.run(1);
        assert_eq!(game.physics().body_count(), 7, "bent by {turn}");
    }
}

#[test]
fn a_ragdoll_takes_the_bones_that_are_named() {
    let mut game = Game::empty();
    let (root, _) = figure(&mut game, Ragdoll::default().bones(vec!["tail".into()]));
    assert!(
        matches!(&game.faults_in(3)[..], [one] if one.entity == Some(root) && one.cause.contains("tail"))
    );
    game.get_mut::<Ragdoll>(root).bones = vec!["chest".into(), "hand".into()];
    game.run(2);
    assert_eq!(game.physics().body_count(), 3);
    game.get_mut::<Ragdoll>(root).bones.pop();
    game.run(2);
    assert_eq!((game.physics().body_count(), game.physics().joint_ids().count()), (2, 1));
    game.edit(root).despawn();
    game.run(1);
    assert_eq!(game.physics().body_count(), 0);
}

#[test]
#[cfg(feature = "gltf")]
fn a_ragdoll_waits_for_its_scene_and_is_at_fault_without_a_skin() {
    use bevy::world_serialization::WorldSerializationPlugin;
    let mut game = Game::of("".as_ref(), |app| _ = app.add_plugins(WorldSerializationPlugin));
    let scene = game.world().resource::<Assets<WorldAsset>>().reserve_handle();
    let root = game.spawn(Ragdoll::default());
    game.spawn((ChildOf(root), WorldAssetRoot(scene.clone())));
    game.run(3);
    assert!(game.physics().is_loading());

    let mut scenes = game.world_mut().resource_mut::<Assets<WorldAsset>>();
    scenes.insert(&scene, WorldAsset::new(World::new())).unwrap();
    let faults = game.faults_in(5);
    assert!(
        matches!(&faults[..], [one] if one.entity == Some(root) && one.cause.contains("skinned"))
    );
    assert!(!game.physics().is_loading());
}

#[test]
fn a_ragdoll_has_no_parts_while_its_entity_is_disabled() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut game = Game::empty();
    let (root, _) = figure(&mut game, Ragdoll::default());
    for _ in 0..2 {
        game.run(2);
        assert_eq!(game.physics().body_count(), 7);
        game.edit(root).insert_recursive::<Children>(Disabled);
        game.run(1);
        assert_eq!(game.physics().body_count(), 0);
        game.edit(root).remove_recursive::<Children, Disabled>();
    }
}

#[test]
fn cloth_hangs_from_its_entity_and_leaves_the_shared_mesh_alone() {
    let mut game = Game::empty();
    // Its triangles share no vertices.
    let sheet = Plane3d::default().mesh().subdivisions(3).build().with_duplicated_vertices();
    let cloth = Cloth::default()
        .pin_where(&sheet, |at| at.x < -0.49)
        .settings(SoftBodySettings::default().linear_damping(5.0));
    let mesh = add_mesh(&mut game, sheet);
    let flag =
        game.spawn((Mesh3d(mesh.clone()), cloth, at(0.0, 5.0, 0.0).with_scale(Vec3::splat(2.0))));
    let lowest = |game: &Game, mesh: &Handle<Mesh>| {
        let mesh = game.world().resource::<Assets<Mesh>>().get(mesh).unwrap();
        let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
        Vec3::from(*positions.iter().min_by(|a, b| a[1].total_cmp(&b[1])).unwrap()).with_z(0.0)
    };
    for _ in 0..2 {
        game.run(240);
        near(lowest(&game, &game.get::<Mesh3d>(flag)), v(-0.5, -1.0, 0.0), 0.05);
        game.get_mut::<Transform>(flag).translation.y += 1.0;
    }
    assert_eq!(lowest(&game, &mesh).y, 0.0);

    game.get_mut::<Cloth>(flag).force = Vec3::X * G;
    game.run(240);
    near(
        lowest(&game, &game.get::<Mesh3d>(flag)),
        v(-0.5, 0.0, 0.0) + v(1.0, -1.0, 0.0).normalize(),
        0.1,
    );
    game.get_mut::<Cloth>(flag).pins.push(999);
    assert!(matches!(&game.faults_in(3)[..], [one] if one.cause.contains("a pin is 999")));
    game.edit(flag).remove::<Cloth>();
    game.run(1);
    assert_eq!((game.get::<Mesh3d>(flag).0, game.physics().soft_body_ids().count()), (mesh, 0));
}
