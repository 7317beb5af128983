//! The real Tnua controller, in a headless app.

#[path = "../examples/obstacle_course/rig.rs"]
mod rig;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_ferrojolt::prelude::*;
use bevy_tnua::radar_lens::{TnuaBlipSpatialRelation, TnuaRadarLens};
use bevy_tnua::spatial_ext::{TnuaPointProjectionResult, TnuaSpatialExt};
use bevy_tnua::*;
use bevy_tnua_ferrojolt::prelude::*;
use rig::*;

const IDLE: Pad = Pad { stick: Vec3::ZERO, jump: false };

#[track_caller]
fn near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "found {found}, expected {expected} ± {tolerance}"
    );
}

struct Scene {
    app: App,
    me: Entity,
}

impl Scene {
    fn without_floor() -> Self {
        let mut app = app(FerrojoltPlugin::default(), TnuaFerrojoltPlugin::default());
        let me = spawn_character(&mut app, Vec3::Y * 2.0);
        Self { app, me }
    }

    fn new() -> Self {
        let mut scene = Self::without_floor();
        scene.spawn(slab(Vec3::ZERO, 100.0));
        scene
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn insert(&mut self, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(self.me).insert(bundle);
    }

    fn hold(&mut self, pad: Pad, steps: usize) -> Vec<Vec3> {
        hold(&mut self.app, self.me, pad, steps)
    }

    fn rest(&mut self) -> Vec3 {
        self.hold(IDLE, 150)[149]
    }

    fn sensor(&self) -> EntityRef<'_> {
        let entities = self.app.world().get::<TnuaSensorsEntities<Moves>>(self.me).unwrap();
        self.app.world().entity(entities.ground.unwrap())
    }

    fn ground(&self) -> Option<TnuaProximitySensorOutput> {
        self.sensor().get::<TnuaProximitySensor>().unwrap().output.clone()
    }
}

#[test]
fn it_floats_walks_and_jumps_as_configured_in_either_schedule() {
    for physics in [FerrojoltPlugin::default(), FerrojoltPlugin::new(FixedUpdate)] {
        let mut app = app(physics, TnuaFerrojoltPlugin::new(FixedUpdate));
        let me = spawn_character(&mut app, Vec3::Y * 2.0);
        let mut scene = Scene { app, me };
        scene.spawn(slab(Vec3::ZERO, 100.0));
        near(scene.rest().y, FLOAT_HEIGHT, 1e-3);

        let path = scene.hold(Pad { stick: Vec3::X, jump: false }, 120);
        near(path[119].x - path[59].x, SPEED, 0.01);
        scene.rest();

        let path = scene.hold(Pad { jump: true, ..IDLE }, 90);
        near(path.iter().map(|at| at.y).fold(0.0, f32::max), FLOAT_HEIGHT + JUMP_HEIGHT, 0.05);
        near(scene.rest().y, FLOAT_HEIGHT, 1e-3);
    }
}

#[test]
fn its_height_does_not_depend_on_mass_gravity_scale_or_its_child_colliders() {
    let mut scene = Scene::new();
    scene.insert((Mass(0.05), GravityScale(3.0)));
    scene.spawn((ChildOf(scene.me), Collider::sphere(0.1), Transform::from_xyz(0.0, -1.1, 0.0)));
    near(scene.rest().y, FLOAT_HEIGHT, 1e-3);
    // The user's force is added to the motor's, and not lost.
    scene.insert(ExternalForce::new(Vec3::NEG_Y * 2.0));
    assert!(scene.rest().y < FLOAT_HEIGHT - 0.01);
}

#[test]
fn its_motor_rights_it_whatever_its_inertia() {
    for mass in [0.1, 1000.0] {
        let mut scene = Scene::new();
        scene.insert((
            Mass(mass),
            Transform::from_xyz(0.0, 1.5, 0.0).with_rotation(Quat::from_rotation_x(0.5)),
        ));
        scene.rest();
        near(scene.app.world().get::<Transform>(scene.me).unwrap().up().y, 1.0, 1e-4);
    }
}

#[test]
fn it_rides_a_platform_a_belt_and_a_turntable() {
    let drift = Vec3::new(2.0, 0.5, 0.0);
    let mut scene = Scene::without_floor();
    scene.spawn((slab(Vec3::ZERO, 6.0), RigidBody::Kinematic, LinearVelocity(drift)));
    let (before, after) = (scene.rest(), scene.rest());
    near((after - before).distance(drift * 2.5), 0.0, 0.01);

    let mut scene = Scene::without_floor();
    scene.spawn((slab(Vec3::ZERO, 100.0), SurfaceVelocity::new(Vec3::X)));
    let (before, after) = (scene.rest(), scene.rest());
    near(after.x - before.x, 2.5, 0.01);

    let mut scene = Scene::without_floor();
    let middle = Vec3::X * -2.0;
    scene.spawn((slab(middle, 6.0), RigidBody::Kinematic, AngularVelocity(Vec3::Y * 0.4)));
    let [before, after] = [scene.rest(), scene.rest()].map(|at| (at - middle).with_y(0.0));
    near(before.angle_between(after), 1.0, 0.02);
    near(after.length(), 2.0, 0.1);
}

#[test]
fn it_passes_up_through_ghost_platforms_and_lists_them_nearest_first() {
    let mut scene = Scene::new();
    let ghost = |height| (slab(Vec3::Y * height, 4.0), TnuaGhostPlatform, CollisionLayers::NONE);
    let [low, middle, high] = [0.7, 1.0, 1.8].map(|height| scene.spawn(ghost(height)));
    scene.insert(Transform::from_xyz(0.0, FLOAT_HEIGHT, 0.0));
    near(scene.rest().y, FLOAT_HEIGHT, 1e-3);
    let ghosts = scene.sensor().get::<TnuaGhostSensor>().unwrap();
    assert!(ghosts.iter().map(|ghost| ghost.entity).eq([middle, low]));
    near(ghosts.0[1].proximity, 0.8, 1e-3);

    scene.hold(Pad { jump: true, ..IDLE }, 50);
    near(scene.rest().y, 1.8 + FLOAT_HEIGHT, 1e-3);
    assert_eq!(scene.ground().unwrap().entity, high);
}

#[test]
fn it_ignores_sensors_other_layers_and_what_is_no_platform() {
    let mut scene = Scene::new();
    scene.insert(CollisionLayers::new(1, 1));
    let step = || slab(Vec3::Y * 0.4, 4.0);
    scene.spawn((step(), Sensor));
    scene.spawn((step(), CollisionLayers::new(2, 1)));
    scene.spawn((step(), CollisionLayers::new(1, 2)));
    scene.spawn((step(), TnuaNotPlatform));
    scene.spawn((RigidBody::Static, TnuaNotPlatform, children![step()]));
    near(scene.rest().y, FLOAT_HEIGHT, 1e-3);

    let body = scene.spawn(RigidBody::Static);
    scene.spawn((ChildOf(body), slab(Vec3::Y * 0.5, 4.0), TnuaNotPlatform));
    let child = scene.spawn((ChildOf(body), step()));
    near(scene.rest().y, FLOAT_HEIGHT + 0.4, 1e-3);
    assert_eq!(scene.ground().unwrap().entity, child);
}

#[test]
fn a_sensor_shape_stands_on_a_ledge_that_a_ray_misses_and_not_on_a_wall() {
    let ledge = || slab(Vec3::X * 2.2, 4.0);
    let mut scene = Scene::without_floor();
    scene.spawn(ledge());
    assert!(scene.rest().y < -5.0);

    let mut scene = Scene::without_floor();
    scene.spawn(ledge());
    scene.spawn((Collider::cuboid(4.0, 10.0, 1.0), Transform::from_xyz(0.0, 0.0, 0.95)));
    scene.insert(TnuaFerrojoltSensorShape(Collider::cylinder(0.5, 0.2)));
    // The shape's travel is measured, and it reaches 0.1 m below its origin.
    near(scene.rest().y, FLOAT_HEIGHT + 0.1, 2e-3);

    let sensor = scene.sensor().id();
    scene
        .app
        .world_mut()
        .entity_mut(sensor)
        .insert(TnuaFerrojoltSensorShape(Collider::cuboid(0.8, 0.6, 0.2)));
    near(scene.rest().y, FLOAT_HEIGHT + 0.3, 2e-3);
}

#[test]
fn it_follows_its_own_gravity_also_with_its_motor_off() {
    let mut scene = Scene::new();
    scene.spawn((Collider::cuboid(1.0, 20.0, 20.0), Transform::from_xyz(5.5, 0.0, 0.0)));
    scene.insert(TnuaGravity(Vec3::X * 20.0));
    scene.rest();
    let at = scene.rest();
    near(at.x, 5.0 - FLOAT_HEIGHT, 1e-3);
    near(at.y, 2.0, 0.05);

    let mut scene = Scene::without_floor();
    scene.rest();
    scene.insert((TnuaGravity(Vec3::X * 2.0), TnuaToggle::Disabled, LinearVelocity(Vec3::ZERO)));
    scene.hold(IDLE, 61);
    near(
        scene.app.world().get::<LinearVelocity>(scene.me).unwrap().distance(Vec3::X * 2.0),
        0.0,
        0.2,
    );
}

#[test]
fn the_toggle_stops_one_character_and_not_the_next() {
    for toggle in [TnuaToggle::SenseOnly, TnuaToggle::Disabled] {
        let mut scene = Scene::new();
        let other = spawn_character(&mut scene.app, Vec3::new(5.0, 2.0, 0.0));
        scene.insert(LockedAxes::ROTATION);
        scene.rest();
        scene.insert(toggle);
        // The capsule drops to the floor.
        near(scene.rest().y, 0.9, 0.03);
        near(position(&scene.app, other).y, FLOAT_HEIGHT, 1e-3);

        let known = if toggle == TnuaToggle::SenseOnly { 0.9 } else { FLOAT_HEIGHT };
        near(scene.ground().unwrap().proximity, known, 0.03);
        near(
            scene.app.world().get::<TnuaRigidBodyTracker>(scene.me).unwrap().translation.y,
            known,
            0.03,
        );
    }
}

#[test]
fn a_pause_changes_nothing_about_a_jump() {
    let jump = |pause: usize| {
        let mut scene = Scene::new();
        let pad = Pad { jump: true, ..IDLE };
        scene.rest();
        scene.hold(pad, 1);
        scene.app.world_mut().resource_mut::<PhysicsClock>().pause();
        scene.hold(pad, pause);
        scene.app.world_mut().resource_mut::<PhysicsClock>().unpause();
        scene.hold(pad, 60)
    };
    assert_eq!(jump(30), jump(0));
}

#[test]
fn its_sensors_outlive_it() {
    let mut scene = Scene::new();
    scene.rest();
    scene.app.world_mut().entity_mut(scene.me).remove::<(RigidBody, Collider)>();
    scene.hold(IDLE, 3);
    assert!(scene.ground().is_none());
    scene.app.world_mut().despawn(scene.me);
    scene.app.update();
}

#[test]
fn the_radar_finds_a_wall_a_ladder_and_a_ceiling() {
    let mut scene = Scene::new();
    let block = |x, y| (Collider::cuboid(1.0, 1.0, 1.0), Transform::from_xyz(x, y, 0.0));
    let wall = scene.spawn((
        Collider::cuboid(0.5, 5.0, 5.0),
        Transform::from_xyz(2.0, 1.0, 0.0).with_scale(Vec3::splat(2.0)),
    ));
    let ladder = scene.spawn((block(-1.5, 1.5), Sensor));
    let ceiling = scene.spawn(block(0.0, 3.1));
    scene.spawn(block(-3.0, 1.5));
    scene.insert((TnuaObstacleRadar::new(2.0, 2.6), Transform::from_xyz(0.0, FLOAT_HEIGHT, 0.0)));
    scene.rest();

    let look = move |radar: Single<&TnuaObstacleRadar>, ext: TnuaSpatialExtFerrojolt| {
        let lens = TnuaRadarLens::new(&radar, &ext);
        let blip = |entity| lens.iter_blips().find(|blip| blip.entity() == entity).unwrap();
        assert_eq!(radar.iter_blips().count(), 3);
        near(blip(wall).closest_point().get().distance(Vec3::new(1.5, 1.5, 0.0)), 0.0, 0.01);
        near(blip(wall).normal_from_closest_point().x, -1.0, 1e-3);
        assert!(matches!(blip(wall).spatial_relation(0.5), TnuaBlipSpatialRelation::Aeside(_)));
        assert!(matches!(blip(ceiling).spatial_relation(0.5), TnuaBlipSpatialRelation::Above));
        assert!(blip(wall).is_interactable() && !blip(ladder).is_interactable());
    };
    scene.app.world_mut().run_system_once(look).unwrap();
}

#[test]
fn the_spatial_ext_answers_for_one_collider() {
    let mut scene = Scene::new();
    let body = scene.spawn((
        RigidBody::Static,
        Transform::from_xyz(10.0, 5.0, 0.0).with_scale(Vec3::splat(2.0)),
    ));
    let ball =
        scene.spawn((ChildOf(body), Collider::sphere(0.5), Transform::from_xyz(1.0, 0.0, 0.0)));
    scene.spawn((ChildOf(body), Collider::sphere(0.5)));
    let corners = [Vec3::new(-9.0, 9.0, -9.0), Vec3::new(0.0, 9.0, 9.0), Vec3::new(9.0, 9.0, -9.0)];
    let (mesh, me) = (scene.spawn(Collider::trimesh(corners, [[0, 1, 2]])), scene.me);
    scene.rest();

    let ask = move |ext: TnuaSpatialExtFerrojolt| {
        use TnuaPointProjectionResult::{Inside, Outside};
        let (data, at) = (ext.fetch_collider_data(ball).unwrap(), |x| Vec3::new(x, 5.0, 0.0));
        let is = |found: Vec3, expected: Vec3| found.distance(expected) < 1e-3;
        assert!(
            matches!(ext.project_point(at(0.0), false, &data), Outside(point) if is(point, at(11.0)))
        );
        assert!(
            matches!(ext.project_point(at(12.5), true, &data), Inside(point) if point == at(12.5))
        );
        assert!(
            matches!(ext.project_point(at(12.5), false, &data), Inside(point) if is(point, at(13.0)))
        );
        let (time, normal) = ext.cast_ray(at(0.0), Vec3::X * 2.0, f32::INFINITY, &data).unwrap();
        assert!(is(normal, Vec3::NEG_X) && (time - 5.5).abs() < 1e-3);
        assert_eq!(ext.cast_ray(at(0.0), Vec3::X * 2.0, 5.0, &data), None);

        let data = ext.fetch_collider_data(mesh).unwrap();
        assert!(is(
            ext.project_point(Vec3::ONE, false, &data).outside().unwrap(),
            Vec3::new(1.0, 9.0, 1.0)
        ));
        assert!(ext.fetch_collider_data(body).is_none());
        assert!(ext.can_interact(me, ball) && !ext.can_interact(mesh, ball));
        assert!(!ext.can_interact(me, Entity::PLACEHOLDER));
    };
    scene.app.world_mut().run_system_once(ask).unwrap();
}
