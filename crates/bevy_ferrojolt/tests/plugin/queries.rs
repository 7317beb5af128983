//! `SpatialQuery`, and gizmos.

use crate::support::*;

#[test]
fn queries_answer_in_entities_and_filter_by_collider() {
    let mut game = Game::empty();
    let tower = game.spawn(RigidBody::Static);
    let [low, high] =
        [0.0, 2.0].map(|y| game.spawn((ChildOf(tower), unit_cube(), at(0.0, y, 0.0))));
    let zone = game.spawn((unit_cube(), at(0.0, 4.0, 0.0), Sensor));
    let base = game.spawn((unit_cube(), at(0.0, -2.0, 0.0), CollisionLayers::new(2, 2)));
    game.run(1);
    game.query(move |query| {
        let (above, all, ball) =
            (Vec3::Y * 10.0, SpatialFilter::default(), Shape::new_sphere(0.25).unwrap());
        let first = |filter: SpatialFilter| {
            let ray = query.cast_ray(above, Dir3::NEG_Y, 20.0, &filter).unwrap().unwrap();
            let sweep =
                query.cast_shape(&ball, above, Dir3::NEG_Y, 20.0, &filter).unwrap().unwrap();
            near(ray.distance - sweep.distance, 0.25, 1e-3);
            assert_eq!(ray.entity, sweep.entity);
            (ray.entity, ray.distance.round())
        };
        assert_eq!(first(all), (high, 8.0));
        assert_eq!(first(all.include_sensors(true)).0, zone);
        assert_eq!(first(all.layers(2)).0, base);
        assert_eq!(first(all.exclude(&[high])).0, low);
        assert_eq!(first(all.exclude(&[tower])).0, base);
        assert_eq!(first(all.predicate(&|entity| entity != high)).0, low);

        let entities =
            |hits: Vec<SpatialHit>| hits.iter().map(|hit| hit.entity).collect::<Vec<_>>();
        assert_eq!(
            entities(query.cast_ray_all(above, Dir3::NEG_Y, 20.0, &all).unwrap()),
            [high, low, base]
        );
        assert_eq!(
            entities(query.cast_shape_all(&ball, above, Dir3::NEG_Y, 10.0, &all).unwrap()),
            [high, low]
        );
        let big = Shape::new_sphere(0.8).unwrap();
        assert_eq!(entities(query.overlap_shape(&big, Vec3::Y * 0.9, &all).unwrap()), [low, high]);
        assert_eq!(entities(query.collide_point(Vec3::Y * 2.0, &all).unwrap()), [high]);
        let closest = query.closest_point(v(3.0, 2.0, 0.0), 9.0, &all).unwrap().unwrap();
        assert_eq!(closest.entity, high);
        near(closest.point, v(0.5, 2.0, 0.0), 0.01);
        assert_eq!(
            query
                .closest_point(Vec3::Y * 3.0, 9.0, &all.exclude(&[high, low]))
                .unwrap()
                .unwrap()
                .entity,
            base
        );
        assert!(query.cast_ray(Vec3::NAN, Dir3::Y, 1.0, &all).is_err());
    });
}

#[cfg(feature = "gizmos")]
#[test]
fn the_debug_plugin_draws_a_box_where_it_is() {
    use bevy::gizmos::{GizmoAsset, GizmoPlugin};
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), bevy::mesh::MeshPlugin, GizmoPlugin))
        .add_plugins((FerrojoltPlugin::default(), PhysicsDebugPlugin::default()));
    app.world_mut().spawn((unit_cube(), at(5.0, 0.0, 0.0)));
    let drawn = |app: &mut App| -> Vec<Vec3> {
        (0..3).for_each(|_| app.update());
        let gizmos = app.world().resource::<Assets<GizmoAsset>>().iter();
        gizmos.flat_map(|(_, gizmo)| gizmo.buffer().list_positions.clone()).collect()
    };
    let corners = drawn(&mut app);
    assert!(
        corners.len() >= 24
            && corners.iter().all(|&corner| (corner - Vec3::X * 5.0).abs() == Vec3::splat(0.5))
    );

    let mut store = app.world_mut().resource_mut::<GizmoConfigStore>();
    store.config_mut::<PhysicsGizmos>().1.region = Some([-Vec3::ONE, Vec3::ONE]);
    assert_eq!(drawn(&mut app), []);
}

#[test]
fn casters_follow_their_entity_and_pass_through_its_body() {
    let (mut game, floor) = Game::floored();
    let roof = game.spawn((Collider::cuboid(9.0, 1.0, 9.0), at(0.0, 3.0, 0.0)));
    let drone = game.spawn((
        RigidBody::Kinematic,
        unit_cube(),
        at(0.0, 8.0, 0.0),
        LinearVelocity(Vec3::NEG_Y),
    ));
    let looking_down = at(0.0, 2.0, 0.0).looking_to(Dir3::NEG_Y, Dir3::X);
    let ball = ShapeCaster::new(Collider::sphere(0.25), Vec3::ZERO, Dir3::NEG_Z);
    let eye = game.spawn((ChildOf(drone), looking_down, RayCaster::default().max_hits(5), ball));
    game.run(60);
    assert!(game.get::<RayHits>(eye).iter().map(|hit| hit.entity).eq([roof, floor]));
    near(game.get::<RayHits>(eye)[0].distance, 5.5, 1e-3);
    let [hit] = game.get::<ShapeHits>(eye)[..] else { panic!() };
    near(hit.distance, 5.25, 1e-3);

    game.edit(eye).insert((
        RayCaster::default().ignore_self(false),
        ShapeCaster::default().shape(Collider::sphere(-1.0)),
    ));
    assert!(
        matches!(&game.faults_in(3)[..], [one] if one.entity == Some(eye) && one.cause.contains("radius is -1"))
    );
    assert!(
        game.get::<RayHits>(eye).iter().map(|hit| hit.entity).eq([drone])
            && game.get::<ShapeHits>(eye).is_empty()
    );
}

#[cfg(feature = "picking")]
#[test]
fn a_pointer_hits_colliders_as_far_as_they_let_it() {
    use bevy::picking::backend::prelude::*;
    use bevy::picking::backend::ray::RayId;
    let mut game = Game::of("".as_ref(), |app| {
        app.add_plugins(PhysicsPickingPlugin)
            .init_resource::<RayMap>()
            .add_message::<PointerHits>();
    });
    game.record::<PointerHits>();
    let camera = game.spawn(Camera::default());
    let [ghost, glass, wall, _behind] =
        [2.0, 4.0, 6.0, 8.0].map(|x| game.spawn((unit_cube(), at(x, 0.0, 0.0))));
    game.edit(ghost).insert(Pickable::IGNORE);
    game.edit(glass).insert(Pickable { should_block_lower: false, is_hoverable: true });
    game.run(1);
    game.world_mut()
        .resource_mut::<RayMap>()
        .map
        .insert(RayId::new(camera, PointerId::Mouse), Ray3d::new(Vec3::ZERO, Dir3::X));
    game.run(1);
    let [ref hits] = game.take::<PointerHits>()[..] else { panic!() };
    assert!(hits.picks.iter().map(|pick| pick.0).eq([glass, wall]));
    near(hits.picks[1].1.depth, 5.5, 1e-3);
}

#[test]
fn diagnostics_have_the_steps_time_and_counts() {
    let mut game = Game::of("".as_ref(), |app| _ = app.add_plugins(PhysicsDiagnosticsPlugin));
    game.spawn(unit_cube());
    game.spawn(crate_at(0.0, 1.0, 0.0));
    game.run(3);
    let value = |path| {
        game.world()
            .resource::<bevy::diagnostic::DiagnosticsStore>()
            .get(&path)
            .unwrap()
            .value()
            .unwrap()
    };
    use PhysicsDiagnosticsPlugin as Paths;
    assert_eq!([Paths::BODIES, Paths::AWAKE_BODIES, Paths::CONTACTS].map(value), [2.0, 1.0, 1.0]);
    assert!(
        value(Paths::STEP_TIME) >= value(Paths::SOLVER_TIME) && value(Paths::SOLVER_TIME) > 0.0
    );
}
