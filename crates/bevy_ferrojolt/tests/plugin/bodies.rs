//! Each component of a body, added, changed and removed.

use crate::support::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy_ferrojolt::ferrojolt::{self, Body, MotionType};

#[test]
fn a_body_a_collider_and_a_transform_are_enough() {
    let (mut game, _) = Game::floored();
    let ball = game.spawn((RigidBody::Dynamic, Collider::sphere(0.5), at(0.0, 10.0, 0.0)));
    game.run(60);
    near(game.place(ball).y, 10.0 - G / 2.0 * (1.0 + DT), 1e-3);
    near(game.velocity(ball), Vec3::NEG_Y * G, 1e-3);
    game.run(120);
    near(game.place(ball).y, 0.5, SLOP);
}

#[test]
fn each_primitive_has_its_full_size() {
    let colliders = [
        Collider::from(Cuboid::new(1.0, 3.0, 1.0)),
        Collider::from(Sphere::new(1.5)),
        Collider::from(Capsule3d::new(0.5, 2.0)),
        Collider::capsule(1.5, 0.0),
        Collider::from(Cylinder::new(0.5, 3.0)),
        Collider::from(Cone::new(0.5, 3.0)),
        Collider::convex_hull([Vec3::Y * 1.5, Vec3::X, Vec3::Z, -Vec3::ONE]),
        Collider::from(Shape::new_sphere(1.5).unwrap()),
    ];
    for collider in colliders {
        let mut game = Game::empty();
        let entity = game.spawn((collider, BodyBounds::default()));
        game.run(1);
        near(game.get::<BodyBounds>(entity).max.y, 1.5, 1e-4);
    }
    let mut game = Game::empty();
    game.spawn((Collider::half_space(Dir3::Y), at(0.0, 2.0, 0.0).with_scale(v(2.0, 3.0, 4.0))));
    game.run(1);
    near(game.top(500.0, 0.0).unwrap().point.y, 2.0, 1e-3);
}

#[test]
fn equal_primitives_share_a_shape_and_others_do_not() {
    let mut game = Game::empty();
    let colliders = [
        Collider::cone(1.0, 2.0),
        Collider::cone(1.0, 2.0),
        Collider::cylinder(1.0, 2.0),
        Collider::cone(1.0, 3.0),
    ];
    let [first, rest @ ..] = colliders.map(|collider| game.spawn(collider));
    game.run(1);
    assert_eq!(
        rest.map(|other| game.body(other).shape().is_same(game.body(first).shape())),
        [true, false, false]
    );
}

#[test]
fn each_setting_takes_effect_in_the_next_tick_and_goes_with_its_component() {
    #[track_caller]
    fn check<C: Component>(component: C, holds: impl Fn(Body) -> bool) {
        let mut game = Game::weightless();
        let entity = game.spawn(crate_at(0.0, 0.0, 0.0));
        game.run(1);
        assert!(!holds(game.body(entity)), "before");
        game.edit(entity).insert(component);
        game.run(1);
        assert!(holds(game.body(entity)), "with it");
        game.edit(entity).remove::<C>();
        game.run(1);
        assert!(!holds(game.body(entity)), "after");
    }
    check(Mass(3.0), |body| body.mass() == 3.0);
    check(Density(20.0), |body| (body.mass() - 20.0).abs() < 1e-3);
    check(Inertia(Mat3::IDENTITY * 7.0), |body| {
        (body.mass_properties().inertia.x_axis.x - 7.0).abs() < 1e-3
    });
    check(CenterOfMassOffset(Vec3::X), |body| to_vec3(body.center_of_mass()) == Vec3::X);
    check(Friction(0.9), |body| body.friction() == 0.9);
    check(Restitution(0.9), |body| body.restitution() == 0.9);
    check(RollingResistance(0.1), |body| body.rolling_resistance() == 0.1);
    check(FrictionCombine(CombineRule::Minimum), |body| {
        body.friction_rule() == Some(ferrojolt::CombineRule::Minimum)
    });
    check(RestitutionCombine(CombineRule::Average), |body| {
        body.restitution_rule() == Some(ferrojolt::CombineRule::Average)
    });
    check(LinearDamping(0.9), |body| body.linear_damping() == 0.9);
    check(AngularDamping(0.9), |body| body.angular_damping() == 0.9);
    check(GravityScale(0.9), |body| body.gravity_scale() == 0.9);
    check(MaxLinearSpeed(0.9), |body| body.max_linear_speed() == 0.9);
    check(MaxAngularSpeed(0.9), |body| body.max_angular_speed() == 0.9);
    check(SurfaceVelocity::new(Vec3::X).angular(Vec3::Y), |body| {
        (body.surface_velocity(), body.surface_angular_velocity()) == (Vec3::X, Vec3::Y)
    });
    check(LockedAxes::PLANE_XY, |body| body.locked_axes() == ferrojolt::LockedAxes::PLANE_XY);
    check(LockedAxes::PLANE_XZ, |body| body.locked_axes() == ferrojolt::LockedAxes::PLANE_XZ);
    check(FreezeRotation, |body| body.freeze_rotation());
    check(CollisionLayers::new(2, 4), |body| (body.layer(), body.collides_with()) == (2, 4));
    check(CollisionGroup(9), |body| body.collision_group() == 9);
    check(UserData(9), |body| body.user_data() == 9);
    check(Sensor, |body| body.sensor());
    check(ContinuousCollision, |body| body.continuous_collision());
    check(RigidBodyDisabled, |body| !body.enabled());
    check(SleepingDisabled, |body| !body.allow_sleeping());
    check(ContactHookEnabled, |body| body.contact_hook());
    check(ColliderDisabled, |body| body.shape().volume() == 0.0);
}

#[test]
fn a_value_that_is_changed_in_place_takes_effect() {
    let mut game = Game::empty();
    let entity = game.spawn((crate_at(0.0, 0.0, 0.0), GravityScale(0.0)));
    game.run(60);
    game.get_mut::<GravityScale>(entity).0 = 2.0;
    game.run(1);
    near(game.velocity(entity).y, -2.0 * G * DT, 1e-4);

    game.get_mut::<LinearVelocity>(entity).0 = Vec3::X;
    game.get_mut::<AngularVelocity>(entity).0 = Vec3::Y;
    *game.get_mut::<RigidBody>(entity) = RigidBody::Kinematic;
    game.get_mut::<Transform>(entity).translation = Vec3::Z;
    game.run(60);
    near(game.place(entity), v(1.0, 0.0, 1.0), 1e-4);
    near(game.get::<Transform>(entity).rotation.to_scaled_axis(), Vec3::Y, 1e-3);

    *game.get_mut::<Collider>(entity) = Collider::sphere(3.0);
    *game.get_mut::<RigidBody>(entity) = RigidBody::Static;
    game.run(1);
    assert_eq!(game.body(entity).motion_type(), MotionType::Static);
    near(game.top(1.0, 1.0).unwrap().point.y, 3.0, 1e-3);
}

#[test]
fn a_force_lasts_and_an_impulse_strikes_once() {
    let mut game = Game::weightless();
    let body = (Mass(2.0), Inertia(Mat3::IDENTITY * 4.0), AngularDamping(0.0));
    let pushed =
        game.spawn((crate_at(0.0, 0.0, 0.0), body, ExternalForce::new(Vec3::X).torque(Vec3::Y)));
    let strike = ExternalImpulse::new(Vec3::X).angular_impulse(Vec3::Y);
    let struck = game.spawn((crate_at(0.0, 5.0, 0.0), body, strike));
    game.run(120);
    for (entity, seconds) in [(pushed, 2.0), (struck, 1.0)] {
        near(game.velocity(entity), Vec3::X * seconds / 2.0, 1e-4);
        near(game.get::<AngularVelocity>(entity).0, Vec3::Y * seconds / 4.0, 1e-4);
    }
    assert_eq!(game.get::<ExternalImpulse>(struck), default());
}

#[test]
fn a_body_floats_by_its_density() {
    let mut game = Game::empty();
    let water = Buoyancy::new(Vec3::Y * 3.0);
    let raft = game.spawn((
        crate_at(0.0, 3.0, 0.0),
        Density(250.0),
        LockedAxes::ROTATION,
        LinearDamping(3.0),
        water,
    ));
    game.run(300);
    near(game.place(raft).y, 3.25, 0.01);
}

#[test]
fn sleep_is_shown_and_can_be_forced_and_ended() {
    let (mut game, _) = Game::floored();
    let entity = game.spawn((crate_at(0.0, 0.5, 0.0), SleepTimer::default()));
    game.run(20);
    assert!(!game.has::<Sleeping>(entity));
    near(game.get::<SleepTimer>(entity).0, 20.0 * DT, 3.0 * DT);
    game.run(40);
    assert!(game.has::<Sleeping>(entity) && !game.body(entity).is_active());

    game.edit(entity).remove::<Sleeping>();
    game.run(2);
    assert!(game.body(entity).is_active() && game.get::<SleepTimer>(entity).0 < 3.0 * DT);
    game.run(60);
    game.edit(entity).insert(LinearVelocity(Vec3::Y * 5.0));
    game.run(10);
    assert!(!game.has::<Sleeping>(entity));

    let in_air = game.place(entity);
    game.edit(entity).insert(Sleeping);
    let born_asleep = game.spawn((crate_at(5.0, 5.0, 0.0), Sleeping));
    game.run(30);
    near(game.place(entity), in_air, 1e-6);
    assert!(game.place(born_asleep).y == 5.0 && game.has::<Sleeping>(born_asleep));
}

#[test]
fn a_sleeping_body_leaves_its_components_unchanged() {
    let (mut game, _) = Game::floored();
    let entity = game.spawn((crate_at(0.0, 0.5, 0.0), Support::default(), TransformInterpolation));
    game.run(90);
    let ticks = |game: &Game| {
        let own = game.world().entity(entity);
        let transform = own.get_ref::<Transform>().unwrap().last_changed();
        (
            transform,
            own.get_ref::<LinearVelocity>().unwrap().last_changed(),
            own.get_ref::<Support>().unwrap().last_changed(),
        )
    };
    let before = ticks(&game);
    game.run(10);
    assert_eq!(ticks(&game), before);
}

#[test]
fn support_and_block_normals_are_written_back() {
    let (mut game, _) = Game::floored();
    game.spawn((Collider::cuboid(1.0, 9.0, 9.0), at(3.0, 0.0, 0.0)));
    let entity =
        game.spawn((crate_at(0.0, 1.0, 0.0), Support::default(), FreezeRotation, Mass(1.0)));
    game.run(2);
    assert!(!game.get::<Support>(entity).supported);
    game.run(60);
    let support = game.get::<Support>(entity);
    assert!(support.supported);
    near(support.block_normal, Vec3::Y, 1e-3);

    game.edit(entity).insert(ExternalForce::new(Vec3::X * 10.0));
    game.run(120);
    near(game.get::<Support>(entity).normal, Vec3::Y, 1e-3);
    near(game.get::<Support>(entity).block_normal, Vec3::NEG_X, 1e-3);
}

#[test]
fn an_animated_platform_carries_and_a_static_one_does_not() {
    for (kind, carried) in [(RigidBody::Animated, true), (RigidBody::Static, false)] {
        let mut game = Game::empty();
        let platform = game.spawn((kind, Collider::cuboid(9.0, 1.0, 9.0)));
        let rider = game.spawn(crate_at(0.0, 1.0, 0.0));
        for _ in 0..120 {
            game.get_mut::<Transform>(platform).translation.x += DT;
            game.run(1);
        }
        near(to_vec3(game.body(platform).position()).x, 2.0, 1e-3);
        near(game.velocity(rider).x, if carried { 1.0 } else { 0.0 }, 0.01);
    }
}

#[test]
fn removing_despawning_and_disabling_clean_up_and_wake_what_rested_there() {
    let ways: [fn(EntityWorldMut); 3] = [
        |floor| floor.despawn(),
        |mut floor| _ = floor.remove::<Collider>(),
        |mut floor| _ = floor.insert(Disabled),
    ];
    for way in ways {
        let (mut game, floor) = Game::floored();
        let entity = game.spawn(crate_at(0.0, 0.5, 0.0));
        game.run(90);
        way(game.edit(floor));
        game.run(30);
        assert!(game.place(entity).y < -0.5);
        assert_eq!((game.physics().body_count(), game.physics().body_of(floor)), (1, None));
    }

    let mut game = Game::empty();
    let entity = game.spawn(crate_at(0.0, 0.0, 0.0));
    let brief = game.spawn(crate_at(5.0, 0.0, 0.0));
    game.edit(brief).despawn();
    game.run(1);
    game.edit(entity).insert(Disabled);
    game.run(5);
    game.edit(entity).remove::<Disabled>();
    game.run(1);
    near(game.velocity(entity).y, -2.0 * G * DT, 1e-4);
    // Its collider alone is a static body.
    game.edit(entity).remove::<RigidBody>();
    game.run(1);
    assert_eq!(
        (game.physics().body_count(), game.body(entity).motion_type()),
        (1, MotionType::Static)
    );
}

#[test]
fn what_is_done_to_the_world_itself_reaches_the_components() {
    let mut game = Game::weightless();
    let entity = game.spawn((crate_at(0.0, 0.0, 0.0), Mass(2.0)));
    game.run(1);
    let (id, mut physics) = (game.body(entity).id(), game.world_mut().resource_mut::<Physics>());
    physics.body_mut(id).unwrap().add_impulse(Vec3::X * 4.0).unwrap();
    let own = ferrojolt::BodySettings::new_static().position(to_rvec3(v(0.0, 0.0, 9.0)));
    physics.create_body(&Shape::new_sphere(1.0).unwrap(), &own).unwrap();
    game.run(60);
    near(game.place(entity), Vec3::X * 2.0, 1e-4);
    let anonymous = game.top(0.0, 9.0).unwrap().entity;
    assert!(game.has::<Name>(anonymous));
}

#[test]
fn components_can_be_read_and_changed_by_reflection() {
    let mut game = Game::weightless();
    let entity = game.spawn((RigidBody::Dynamic, Collider::sphere(1.0)));
    game.run(1);
    let registry = game.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let ours =
        registry.iter().filter(|kind| kind.type_info().type_path().starts_with("bevy_ferrojolt"));
    assert!(ours.filter(|kind| kind.data::<ReflectComponent>().is_some()).count() >= 63);

    let reflect =
        registry.get_with_short_type_path("Collider").unwrap().data::<ReflectComponent>().unwrap();
    *reflect.reflect_mut(game.edit(entity)).unwrap().path_mut::<f32>("radius").unwrap() = 2.0;
    game.run(1);
    near(game.top(0.0, 0.0).unwrap().point.y, 2.0, 1e-3);
}

#[test]
fn a_sleeper_falls_once_it_is_picked_up_and_dropped_or_cloned() {
    let ways: [fn(&mut Game, Entity) -> Entity; 3] = [
        |game, item| {
            game.edit(item).remove::<RigidBody>();
            game.run(1);
            game.edit(item).insert(RigidBody::Dynamic).id()
        },
        |game, item| {
            game.edit(item).remove::<(RigidBody, Collider)>();
            game.run(1);
            game.edit(item).insert((RigidBody::Dynamic, unit_cube())).id()
        },
        |game, item| game.edit(item).clone_and_spawn(),
    ];
    for way in ways {
        let (mut game, _) = Game::floored();
        let item = game.spawn(crate_at(0.0, 0.5, 0.0));
        game.run(50);
        assert!(game.has::<Sleeping>(item));
        let item = way(&mut game, item);
        game.edit(item).insert(at(5.0, 3.0, 0.0));
        game.run(20);
        assert!(game.place(item).y < 2.5 && !game.has::<Sleeping>(item));
    }
}

#[test]
fn what_changes_while_an_entity_is_disabled_holds_afterwards() {
    let mut game = Game::weightless();
    let body = game.spawn(crate_at(0.0, 0.0, 0.0));
    let part = game.spawn((ChildOf(body), unit_cube(), at(5.0, 0.0, 0.0)));
    game.run(1);
    for (entity, x) in [(body, 0.0), (part, 5.0)] {
        game.edit(entity).insert(Disabled);
        game.run(1);
        *game.get_mut::<Collider>(entity) = Collider::sphere(2.0);
        game.run(2);
        game.edit(entity).remove::<Disabled>();
        game.run(1);
        near(game.top(x, 0.0).unwrap().point.y, 2.0, 1e-3);
    }
}

#[test]
fn a_bullet_flies_at_800_metres_a_second_and_stops_at_a_thin_wall() {
    let mut game = Game::weightless();
    game.spawn((Collider::cuboid(0.02, 9.0, 9.0), at(100.0, 0.0, 0.0)));
    let bullet =
        game.spawn((RigidBody::Dynamic, Collider::sphere(0.01), LinearVelocity(Vec3::X * 800.0)));
    game.run(6);
    near(game.place(bullet).x, 80.0, 1e-2);
    game.run(6);
    near(game.place(bullet).x, 99.98, 0.02);
}

#[test]
fn a_dynamic_mesh_gets_a_hull_and_falls_even_if_it_is_flat() {
    let (mut game, _) = Game::floored();
    let [cube, sheet] = [Mesh::from(Cuboid::default()), Plane3d::default().into()]
        .map(|mesh| add_mesh(&mut game, mesh));
    let [cube, sheet] = [(cube, 0.0), (sheet, 3.0)].map(|(mesh, x)| {
        game.spawn((
            RigidBody::Dynamic,
            Collider::from_mesh(mesh, MeshCollider::Trimesh),
            at(x, 2.0, 0.0),
        ))
    });
    loaded(&mut game);
    game.run(60);
    near(game.place(cube).y, 0.5, SLOP);
    near(game.place(sheet).y, 0.0, SLOP);
    near(game.body(cube).mass(), 1000.0, 1.0);
    game.edit(cube).insert(RigidBody::Static);
    game.run(1);
    assert_eq!(game.body(cube).shape().kind(), ferrojolt::ShapeKind::Mesh);
}

#[test]
fn a_compound_and_a_height_field_have_their_shapes() {
    let mut game = Game::empty();
    let ramp: Vec<f32> = (0..25u8).map(|sample| f32::from(sample % 5)).collect();
    game.spawn(Collider::height_field(ramp, v(8.0, 0.5, 20.0)));
    let parts = [
        (Vec3::Y, Quat::IDENTITY, Collider::sphere(1.0)),
        (
            Vec3::X * 3.0,
            Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
            Collider::cuboid(8.0, 1.0, 1.0),
        ),
    ];
    game.spawn((Collider::compound(parts), at(20.0, 0.0, 0.0)));
    let wrong = game.spawn(Collider::height_field([0.0; 10], Vec3::ONE));
    assert!(game.faults_in(1).iter().map(|fault| fault.entity).eq([Some(wrong)]));
    for (x, z, height) in [(-3.0, 9.0, 0.25), (3.0, -9.0, 1.75), (20.0, 0.0, 2.0), (23.0, 0.0, 4.0)]
    {
        near(game.top(x, z).unwrap().point.y, height, 0.01);
    }
}

#[test]
fn a_body_is_pushed_at_a_point_and_in_its_own_frame_and_tells_its_mass() {
    let mut game = Game::weightless();
    let turned = at(5.0, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2))
        .with_scale(Vec3::splat(2.0));
    let body = game.spawn((
        RigidBody::Dynamic,
        unit_cube(),
        turned,
        Mass(6.0),
        AngularDamping(0.0),
        ComputedMass::default(),
    ));
    game.run(1);
    let mass = game.get::<ComputedMass>(body);
    near(v(mass.mass, mass.inertia.y_axis.y, mass.center_of_mass.length()), v(6.0, 4.0, 0.0), 1e-4);

    // Its own -Z is the world's -X, and its own +X the world's -Z.
    let pushes: [fn(Forces) -> Result<(), ferrojolt::BodyError>; 4] = [
        |mut own| own.add_local_impulse_at(Vec3::NEG_Z * 6.0, Vec3::X * 0.5),
        |mut own| own.add_impulse_at(Vec3::NEG_X * 6.0, v(5.0, 0.0, -1.0)),
        |mut own| own.add_local_force_at(Vec3::NEG_Z * 6.0 / DT, Vec3::X * 0.5),
        |mut own| {
            own.add_local_impulse(Vec3::NEG_Z * 6.0)
                .and_then(|()| own.add_local_torque(Vec3::Y * 6.0 / DT))
        },
    ];
    for push in pushes {
        push(game.world_mut().resource_mut::<Physics>().forces(body).unwrap()).unwrap();
        game.run(1);
        near(game.velocity(body), Vec3::NEG_X, 1e-4);
        near(game.get::<AngularVelocity>(body).0, Vec3::Y * 1.5, 1e-3);
        game.edit(body).insert((turned, LinearVelocity::default(), AngularVelocity::default()));
        game.world_mut().run_schedule(PhysicsSync);
    }
}

#[test]
fn an_impulse_adds_to_a_velocity_that_is_written_in_the_same_tick_and_only_once() {
    let mut game = Game::weightless();
    let ball =
        game.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Mass(1.0), AngularDamping(0.0)));
    game.run(2);
    game.get_mut::<LinearVelocity>(ball).x = 3.0;
    game.get_mut::<AngularVelocity>(ball).x = 1.0;
    let mut physics = game.world_mut().resource_mut::<Physics>();
    physics.forces(ball).unwrap().add_impulse(v(1.0, 5.0, 0.0)).unwrap();
    physics.forces(ball).unwrap().add_angular_impulse(Vec3::Z * 0.2).unwrap();
    game.run(1);
    near(game.velocity(ball), v(4.0, 5.0, 0.0), 1e-4);
    near(game.get::<AngularVelocity>(ball).0, v(1.0, 0.0, 2.0), 1e-3);

    game.get_mut::<LinearVelocity>(ball).x = 0.0;
    game.run(1);
    near(game.velocity(ball), v(0.0, 5.0, 0.0), 1e-4);
}
