//! Colliders from meshes and cooked files.

use crate::support::*;
use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;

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

#[test]
fn a_crate_stays_inside_a_room_unless_that_is_one_sided() {
    for (kind, stays) in [(MeshCollider::Trimesh, true), (MeshCollider::OneSidedTrimesh, false)] {
        let mut game = Game::empty();
        let room = add_mesh(&mut game, Cuboid::from_length(4.0));
        game.spawn(Collider::from_mesh(room, kind));
        let inside = game.spawn(crate_at(0.0, 0.0, 0.0));
        loaded(&mut game);
        game.run(70);
        assert_eq!(game.place(inside).y > -1.6, stays, "{kind:?}");
    }
}

#[test]
fn things_wait_above_ground_that_is_loading_while_the_rest_plays_on() {
    let mut game = Game::empty();
    let handle = game.world().resource::<Assets<Mesh>>().reserve_handle();
    game.spawn(Collider::from_mesh(handle.clone(), MeshCollider::Trimesh));
    game.spawn((Collider::cuboid(4.0, 1.0, 4.0), at(50.0, 0.0, 0.0)));
    // A net far below is not the ground that they were meant for.
    game.spawn((Collider::cuboid(4.0, 1.0, 4.0), at(0.0, -30.0, 0.0)));
    let [over_net, over_nothing, elsewhere] =
        [0.0, 4.0, 50.0].map(|x| game.spawn(crate_at(x, 2.0, 0.0)));
    let walker =
        game.spawn((CharacterController::default(), Collider::sphere(0.5), at(-4.0, 2.0, 0.0)));
    game.run(45);
    assert!(game.physics().is_loading());
    assert_eq!([over_net, over_nothing, walker].map(|entity| game.place(entity).y), [2.0; 3]);
    near(game.place(elsewhere).y, 1.0, SLOP);

    game.world_mut()
        .resource_mut::<Assets<Mesh>>()
        .insert(&handle, Cuboid::new(20.0, 1.0, 20.0).into())
        .unwrap();
    loaded(&mut game);
    game.run(45);
    [over_net, over_nothing, walker]
        .into_iter()
        .for_each(|entity| near(game.place(entity).y, 1.0, SLOP));
}

#[test]
fn what_falls_through_an_upper_floor_that_is_loading_starts_again() {
    let (mut game, _) = Game::floored();
    let handle = game.world().resource::<Assets<Mesh>>().reserve_handle();
    game.spawn(Collider::from_mesh(handle.clone(), MeshCollider::Trimesh));
    let [upstairs, downstairs, outside, fetched] =
        [(0.0, 4.0), (2.0, 1.0), (20.0, 4.0), (4.0, 4.0)]
            .map(|(x, y)| game.spawn(crate_at(x, y, 0.0)));
    let walker =
        game.spawn((CharacterController::default(), Collider::sphere(0.5), at(-4.0, 4.0, 0.0)));
    let sheet = add_mesh(&mut game, Plane3d::default());
    let rug = game.spawn((Mesh3d(sheet), Cloth::default(), at(-2.0, 3.2, 0.0)));
    game.run(70);
    near(game.place(outside).y, 0.5, SLOP);
    game.get_mut::<Transform>(fetched).translation.z = 2.0;

    let storey = Mesh::from(Cuboid::new(12.0, 0.2, 12.0)).translated_by(Vec3::Y * 2.9);
    game.world_mut().resource_mut::<Assets<Mesh>>().insert(&handle, storey).unwrap();
    for _ in 0..45 {
        game.run(1);
        [downstairs, outside, fetched]
            .into_iter()
            .for_each(|own| near(game.place(own).y, 0.5, SLOP));
    }
    [upstairs, walker].into_iter().for_each(|own| near(game.place(own).y, 3.5, SLOP));
    let mut corners = Vec::new();
    let rug = game.physics().soft_body_of(rug).unwrap();
    game.physics().soft_body(rug).unwrap().read_positions(&mut corners);
    corners.into_iter().for_each(|corner| near(to_vec3(corner).y, 3.0, 0.05));
}

fn cooked_cube(game: &mut Game) -> Collider {
    let corners: Vec<Vec3> = Shape::new_box(Vec3::ONE).unwrap().triangles().flatten().collect();
    let triangles: Vec<_> =
        (0..corners.len() as u32 / 3).map(|at| [0, 1, 2].map(|to| 3 * at + to)).collect();
    let shape = Collider::trimesh(corners, triangles).shape().unwrap().unwrap();
    Collider::cooked(game.world_mut().resource_mut::<Assets<CookedShape>>().add(CookedShape(shape)))
}

#[test]
fn a_loaded_mesh_is_dynamic_from_the_first_tick() {
    let mut game = Game::empty();
    let (file, mesh) = (cooked_cube(&mut game), add_mesh(&mut game, Cuboid::default()));
    let prop = game.spawn((Collider::from_mesh(mesh, MeshCollider::Trimesh), at(5.0, 0.0, 0.0)));
    game.run(1);
    loaded(&mut game);
    game.edit(prop).insert(RigidBody::Dynamic);
    let shot = game.spawn((RigidBody::Dynamic, file));
    game.world_mut().run_schedule(PhysicsSync);
    for own in [prop, shot] {
        assert_eq!(game.body(own).shape().kind(), bevy_ferrojolt::ferrojolt::ShapeKind::ConvexHull);
    }
}

#[test]
fn a_loaded_mesh_as_large_as_a_level_is_dynamic_from_the_first_tick() {
    let (side, mut game) = (500, Game::weightless());
    let ridge = |at: usize| f32::from(at % side == side / 2);
    let heights = Vec::from_iter((0..side * side).map(ridge));
    let field = Collider::height_field(heights, Vec3::new(100.0, 2.0, 100.0));
    let corners = Vec::from_iter(field.shape().unwrap().unwrap().triangles().flatten());
    let triangles =
        Vec::from_iter((0..corners.len() as u32 / 3).map(|at| [0, 1, 2].map(|to| 3 * at + to)));
    let shape = CookedShape(Shape::new_mesh(&corners, &triangles).unwrap().0);
    let file = Collider::cooked(game.world_mut().resource_mut::<Assets<CookedShape>>().add(shape));
    game.run(2);
    loaded(&mut game);
    let roof = game.spawn((RigidBody::Dynamic, file));
    game.world_mut().run_schedule(PhysicsSync);
    near(game.body(roof).shape().volume(), 100.0 * 100.0 * 2.0 / 2.0, 100.0);
}

#[test]
fn no_mesh_is_cooked_within_a_tick() {
    let mut game = Game::empty();
    let mesh = add_mesh(&mut game, Cuboid::default());
    let rock = game.spawn(Collider::from_mesh(mesh, MeshCollider::ConvexHull));
    (0..3).for_each(|_| game.world_mut().run_schedule(PhysicsSync));
    assert_eq!(game.physics().body_of(rock), None);
    loaded(&mut game);
    assert!(game.physics().body_of(rock).is_some());

    // Nor is the hull that stands in for one, once the mesh itself is there.
    let mesh = |game: &mut Game| {
        Collider::from_mesh(add_mesh(game, Cuboid::default()), MeshCollider::Trimesh)
    };
    for make in [mesh, cooked_cube] {
        let collider = make(&mut game);
        let [wall, rock] = [(RigidBody::Static, -5.0), (RigidBody::Dynamic, 5.0)]
            .map(|(kind, x)| game.spawn((kind, collider.clone(), at(x, 0.0, 0.0))));
        game.world_mut().run_schedule(First);
        (0..3).for_each(|_| game.world_mut().run_schedule(PhysicsSync));
        assert_eq!(game.physics().body_of(rock), None);
        assert!(game.physics().body_of(wall).is_some() && game.physics().is_loading());
        loaded(&mut game);
        assert!(game.body(rock).mass() > 999.0);
    }
}

#[test]
fn a_collider_is_cooked_by_its_constructor_and_again_once_its_numbers_change() {
    let corners = [v(-1.0, 1.0, -1.0), v(-1.0, 1.0, 2.0), v(2.0, 1.0, -1.0), Vec3::ZERO];
    for collider in [
        Collider::convex_hull(corners),
        Collider::trimesh(corners, [[0, 1, 2]]),
        Collider::height_field([1.0; 16], v(3.0, 1.0, 3.0)),
    ] {
        let mut game = Game::empty();
        let shape = collider.shape().unwrap().unwrap();
        let [first, second] = [0.0, 9.0].map(|x| game.spawn((collider.clone(), at(x, 0.0, 0.0))));
        game.run(1);
        for entity in [first, second] {
            assert!(game.physics().collider_shape(entity).unwrap().0.is_same(&shape));
        }
        match &mut *game.get_mut::<Collider>(first) {
            Collider::ConvexHull { points: all, .. } | Collider::Trimesh { vertices: all, .. } => {
                all.iter_mut().for_each(|at| at.y *= 2.0)
            }
            Collider::HeightField { scale, .. } => scale.y = 2.0,
            _ => unreachable!(),
        }
        game.run(1);
        for (x, height) in [(0.0, 2.0), (9.0, 1.0)] {
            near(game.top(x, 0.0).unwrap().point.y, height, 1e-3);
        }
    }
}
