//! Colliders from meshes and cooked files.

use crate::support::*;
use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use std::path::Path;

fn add_mesh(game: &mut Game, mesh: impl Into<Mesh>) -> Handle<Mesh> {
    game.world_mut().resource_mut::<Assets<Mesh>>().add(mesh)
}

/// Loading happens on other threads.
fn wait_for(game: &mut Game, mut done: impl FnMut(&mut Game) -> bool) {
    for _ in 0..5000 {
        game.update();
        if done(game) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    panic!("it never happened");
}

fn in_folder(folder: &Path) -> Game {
    Game::with(default(), AssetPlugin { file_path: folder.to_str().unwrap().into(), ..default() })
}

#[test]
fn a_ring_keeps_its_hole_unless_it_is_a_hull() {
    let mut kinds = vec![(MeshCollider::Trimesh, true), (MeshCollider::ConvexHull, false)];
    kinds.extend(cfg!(feature = "decomposition").then_some((MeshCollider::Decomposition, true)));
    for (kind, has_hole) in kinds {
        let mut game = Game::empty();
        let ring = add_mesh(
            &mut game,
            Torus::new(1.0, 2.0).mesh().major_resolution(12).minor_resolution(4),
        );
        let both = [0.0, 10.0]
            .map(|x| game.spawn((Collider::from_mesh(ring.clone(), kind), at(x, 0.0, 0.0))));
        game.run(1);
        near(game.top(1.5, 0.0).unwrap().point.y, 0.5, 0.1);
        assert_eq!(game.top(0.0, 0.0).is_none(), has_hole, "{kind:?}");
        assert!(game.body(both[0]).shape().is_same(game.body(both[1]).shape()));
    }
}

#[test]
fn a_body_waits_for_its_mesh_and_follows_its_changes() {
    let mut game = Game::weightless();
    let handle = game.world().resource::<Assets<Mesh>>().reserve_handle();
    let body = game
        .spawn((RigidBody::Dynamic, Collider::from_mesh(handle.clone(), MeshCollider::ConvexHull)));
    game.run(5);
    assert_eq!(game.physics().body_of(body), None);
    for height in [2.0, 4.0] {
        let mesh = Cuboid::new(1.0, height, 1.0).into();
        game.world_mut().resource_mut::<Assets<Mesh>>().insert(&handle, mesh).unwrap();
        game.run(2);
        near(game.top(0.0, 0.0).unwrap().point.y, height / 2.0, 1e-3);
    }
}

#[test]
fn strips_face_the_right_way_and_lines_are_refused() {
    let corners = vec![[-5.0f32, 0.0, -5.0], [-5.0, 0.0, 5.0], [5.0, 0.0, -5.0], [5.0, 0.0, 5.0]];
    let mesh = |topology| {
        Mesh::new(topology, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.clone())
    };
    let mut game = Game::empty();
    let strip = add_mesh(&mut game, mesh(PrimitiveTopology::TriangleStrip));
    game.spawn(Collider::from_mesh(strip, MeshCollider::Trimesh));
    let riders = [-3.0, 3.0].map(|side| game.spawn(crate_at(side, 1.0, side)));
    game.run(60);
    riders.into_iter().for_each(|rider| near(game.place(rider).y, 0.5, SLOP));

    let lines = add_mesh(&mut game, mesh(PrimitiveTopology::LineList));
    game.spawn(Collider::from_mesh(lines, MeshCollider::Trimesh));
    assert!(matches!(&game.faults_in(3)[..], [one] if one.cause.contains("LineList")));
}

#[test]
fn a_cooked_file_loads_and_reloads() {
    let folder = tempfile::tempdir().unwrap();
    let cook = |radius| {
        let bytes = Shape::new_sphere(radius).unwrap().save_binary_state().unwrap();
        std::fs::write(folder.path().join("rock.shape"), bytes).unwrap();
    };
    let reaches = |height: f32| {
        move |game: &mut Game| {
            game.top(0.0, 0.0).is_some_and(|hit| (hit.point.y - height).abs() < 1e-2)
        }
    };
    cook(1.0);
    let mut game = in_folder(folder.path());
    let server = game.world().resource::<AssetServer>().clone();
    game.spawn((
        Collider::cooked(server.load("rock.shape")),
        Transform::from_scale(Vec3::splat(2.0)),
    ));
    wait_for(&mut game, reaches(2.0));

    cook(3.0);
    server.reload("rock.shape");
    wait_for(&mut game, reaches(6.0));
    game.run(1);
}

#[test]
fn a_damaged_or_missing_file_is_a_fault_of_its_entity() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("damaged.shape"), b"FJSHAPE\0 and no more").unwrap();
    for name in ["damaged.shape", "missing.shape"] {
        let mut game = in_folder(folder.path());
        let handle = game.world().resource::<AssetServer>().load(name);
        let (entity, mut faults) = (game.spawn(Collider::cooked(handle)), Vec::new());
        wait_for(&mut game, |game| {
            faults = game.take::<PhysicsFault>();
            !faults.is_empty()
        });
        assert!(
            matches!(&faults[..], [one] if one.entity == Some(entity) && one.cause.contains(name)),
            "{faults:?}"
        );
        game.run(5);
    }
}
