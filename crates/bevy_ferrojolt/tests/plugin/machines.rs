//! Joints, characters, vehicles and streaming.

use crate::support::*;
use bevy::math::DVec3;
use bevy_ferrojolt::ferrojolt::{SoftBodyMesh, SoftBodySettings};
use bevy_ferrojolt::ferrojolt_streaming::PackWriter;

#[test]
fn a_joint_holds_changes_in_place_and_goes_with_its_entity() {
    let mut game = Game::empty();
    let door = game.spawn(crate_at(2.0, 0.0, 0.0));
    let hinge =
        game.spawn(Joint::to_world(door, JointSettings::hinge(to_rvec3(Vec3::ZERO), Vec3::Y)));
    for speed in [1.0, -0.5] {
        game.get_mut::<Joint>(hinge).change(|joint| joint.motor(Motor::velocity(speed)));
        game.run(60);
    }
    near(game.place(door), Quat::from_rotation_y(0.5) * Vec3::X * 2.0, 0.03);
    near(
        game.physics().joint(game.physics().joint_of(hinge).unwrap()).unwrap().position(),
        0.5,
        0.01,
    );

    game.edit(hinge).despawn();
    game.run(30);
    assert!(game.place(door).y < -1.0 && game.physics().joint_ids().count() == 0);
}

#[test]
fn a_joint_waits_for_its_bodies_and_comes_back_with_them() {
    let mut game = Game::empty();
    let [hook, lamp] = [0.0, -2.0].map(|y| game.spawn(at(0.0, y, 0.0)));
    let rod = JointSettings::distance(to_rvec3(Vec3::ZERO), to_rvec3(Vec3::Y * -2.0));
    let joint = game.spawn(Joint::new(hook, lamp, rod));
    game.run(2);
    for _ in 0..2 {
        game.edit(hook).insert(RigidBody::Static);
        game.edit(lamp).insert(crate_at(0.0, -2.0, 0.0));
        game.run(60);
        near(game.place(lamp).y, -2.0, 0.01);
        game.edit(hook).remove::<RigidBody>();
        game.run(1);
        assert_eq!(game.physics().joint_of(joint), None);
    }
}

#[test]
fn a_joint_breaks_with_an_event_and_a_bad_one_is_a_fault() {
    let mut game = Game::empty();
    game.record::<JointBroken>();
    let load = game.spawn((crate_at(0.0, 0.0, 0.0), Mass(5.0)));
    let joint = game.spawn(Joint::to_world(
        load,
        JointSettings::fixed(to_rvec3(Vec3::ZERO)).break_force(100.0),
    ));
    game.edit(joint).observe(|on: On<JointBroken>, mut commands: Commands| {
        _ = commands.entity(on.joint).insert(Name::new("broken"))
    });
    game.run(20);
    game.edit(load).insert(Mass(20.0));
    game.run(30);
    assert!(game.take::<JointBroken>().iter().map(|broken| broken.joint).eq([joint]));
    assert!(game.has::<Name>(joint) && game.place(load).y < -0.5);

    game.get_mut::<Joint>(joint).change(|joint| joint.break_force(-1.0));
    assert!(
        matches!(&game.faults_in(3)[..], [one] if one.entity == Some(joint) && one.cause.contains("break_force"))
    );
}

fn person(height: f32) -> Collider {
    Shape::new_standing_capsule(height, 0.3).unwrap().into()
}

#[test]
fn a_character_walks_up_a_step_jumps_and_is_thrown() {
    let (mut game, floor) = Game::floored();
    let step = game.spawn((Collider::cuboid(20.0, 0.6, 20.0), at(12.0, 0.0, 0.0)));
    let me = game.spawn((CharacterController::default(), person(1.8), at(0.0, 0.5, 0.0)));
    game.run(60);
    assert_eq!(game.get::<CharacterState>(me).ground, Some(floor));

    game.get_mut::<CharacterInput>(me).walk = Vec3::X * 2.0;
    for _ in 0..120 {
        game.get_mut::<Transform>(me).rotate_y(0.01);
        game.run(1);
    }
    near(game.place(me), v(4.0, 0.32, 0.0), 0.15);
    near(game.velocity(me), Vec3::X * 2.0, 0.01);
    assert!(
        game.get::<CharacterState>(me).on_ground
            && game.get::<CharacterState>(me).ground == Some(step)
    );

    let throws: [fn(EntityWorldMut); 2] = [
        |mut me| _ = me.insert(CharacterInput::default().jump(5.0)),
        |mut me| _ = me.insert(LinearVelocity(Vec3::Y * 5.0)),
    ];
    for throw in throws {
        throw(game.edit(me));
        game.run(30);
        near(game.place(me).y - 0.32, 25.0 / (2.0 * G), 0.06);
        game.run(60);
        near(game.place(me).y, 0.32, 1e-3);
    }
}

#[test]
fn a_character_is_told_what_it_touched() {
    let (mut game, floor) = Game::floored();
    let house = game.spawn((RigidBody::Static, at(2.0, 0.0, 0.0)));
    let wall = game.spawn((ChildOf(house), Collider::cuboid(1.0, 8.0, 8.0)));
    let walk = CharacterInput::default().walk(Vec3::X * 2.0);
    let me = game.spawn((CharacterController::default().padding(0.05), person(1.8), walk));
    game.run(90);
    near(game.place(me).x, 1.5 - 0.3 - 0.05, 0.01);
    let contacts = game.get::<CharacterState>(me).contacts;
    for (entity, body, normal) in [(floor, floor, Vec3::Y), (wall, house, Vec3::NEG_X)] {
        let contact = contacts.iter().find(|contact| contact.entity == entity).unwrap();
        assert_eq!(contact.body, body);
        near(contact.normal, normal, 1e-3);
    }
}

#[test]
fn a_character_stands_up_once_there_is_room() {
    let (mut game, _) = Game::floored();
    game.spawn((Collider::cuboid(2.0, 1.0, 2.0), at(0.0, 1.7, 0.0)));
    let me = game.spawn((CharacterController::default(), person(1.0), BodyBounds::default()));
    game.run(10);
    game.edit(me).insert(person(1.8));
    game.run(10);
    near(game.get::<BodyBounds>(me).max.y, 1.02, 0.01);
    game.get_mut::<CharacterInput>(me).walk = Vec3::X * 2.0;
    game.run(60);
    near(game.get::<BodyBounds>(me).max.y, 1.82, 0.01);
}

#[test]
fn a_car_drives_with_its_wheels_on_the_ground_and_is_held_by_bad_controls() {
    let (mut game, floor) = Game::floored();
    game.edit(floor).insert(Friction(1.0));
    let chassis =
        (Collider::cuboid(1.8, 0.6, 4.0), Mass(1500.0), CenterOfMassOffset(Vec3::Y * -0.3));
    let car = game.spawn((
        Vehicle(VehicleSettings::car(v(0.8, -0.1, 1.4), 0.35)),
        chassis,
        at(0.0, 1.0, 0.0),
    ));
    let wheels = [0, 3].map(|index| game.spawn((ChildOf(car), Wheel(index))));
    game.get_mut::<VehicleControls>(car).throttle = 1.0;
    game.run(180);
    let state = game.get::<VehicleState>(car);
    assert!(state.speed > 10.0 && state.gear >= 1 && game.place(car).z > 10.0, "{state:?}");
    for (wheel, corner) in wheels.into_iter().zip([v(0.8, 0.0, 1.4), v(-0.8, 0.0, -1.4)]) {
        near(game.place(wheel), (game.place(car) + corner).with_y(0.35), 0.05);
    }

    game.get_mut::<VehicleControls>(car).steer = 7.0;
    assert!(
        matches!(&game.faults_in(1)[..], [one] if one.entity == Some(car) && one.cause.contains("steer is 7"))
    );
    let held_at = game.body(car).position();
    game.run(20);
    assert_eq!(game.body(car).position(), held_at);
    *game.get_mut::<VehicleControls>(car) = VehicleControls::default().brake(1.0);
    game.get_mut::<Vehicle>(car).wheels.iter_mut().for_each(|wheel| wheel.radius = 0.5);
    game.run(300);
    near(game.place(wheels[0]).y, 0.5, 0.01);
    near(game.get::<VehicleState>(car).speed, 0.0, 0.01);
}

#[test]
fn streamed_colliders_are_there_only_near_a_body_or_a_focus() {
    let mut game = Game::empty();
    let tile = |x: u8| {
        (Collider::cuboid(100.0, 2.0, 100.0), at(f32::from(x) * 100.0, -1.0, 0.0), Streamed)
    };
    let tiles: Vec<Entity> = (0..30).map(|x| game.spawn(tile(x))).collect();
    let ball = game.spawn((crate_at(500.0, 3.0, 0.0), SleepingDisabled));
    game.run(90);
    near(game.place(ball).y, 0.5, SLOP);
    assert_eq!((game.physics().body_count(), game.top(2000.0, 0.0)), (2, None));

    let camera = game.spawn((StreamingFocus::new(10.0), at(2000.0, 0.0, 0.0)));
    game.run(1);
    assert_eq!(game.top(2000.0, 0.0).unwrap().entity, tiles[20]);
    game.get_mut::<Transform>(tiles[20]).translation.y = 1.0;
    game.run(1);
    near(game.top(2000.0, 0.0).unwrap().point.y, 2.0, 1e-3);

    game.edit(camera).despawn();
    game.edit(tiles[5]).despawn();
    game.run(400);
    assert!(game.place(ball).y < -10.0 && game.top(2000.0, 0.0).is_none());
}

/// Slabs up to y = 0 around x = 0 and x = 1,000. The second is damaged unless it is `whole`.
fn two_slabs(whole: bool) -> Vec<u8> {
    let slab = Shape::new_box(v(50.0, 1.0, 50.0)).unwrap();
    let mut writer = PackWriter::new(std::io::Cursor::new(Vec::new()), 2).unwrap();
    [0.0, 1000.0].into_iter().for_each(|x| writer.add(&slab, DVec3::new(x, -1.0, 0.0)).unwrap());
    let mut bytes = writer.finish().unwrap().into_inner();
    *bytes.last_mut().unwrap() ^= u8::from(!whole);
    bytes
}

#[test]
fn a_pack_carries_a_body_and_a_damaged_tile_is_a_fault() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.pack");
    std::fs::write(&path, two_slabs(false)).unwrap();

    let mut game = Game::empty();
    let level = game.spawn((StreamedPack::from_file(path), Friction(0.9)));
    let safe = game.spawn((crate_at(0.0, 1.0, 0.0), SleepingDisabled));
    game.run(60);
    near(game.place(safe).y, 0.5, SLOP);
    let hit = game.top(1.0, 0.0).unwrap();
    assert_eq!((hit.entity, game.physics().body(hit.body_id).unwrap().friction()), (level, 0.9));

    let stranded = game.spawn(crate_at(1000.0, 1.0, 0.0));
    assert!(game.faults_in(120).iter().map(|fault| fault.entity).eq([Some(level)]));
    assert!(game.place(stranded).y > 0.4);

    game.edit(level).insert(StreamedPack::from_file(folder.path().join("missing.pack")));
    assert!(matches!(&game.faults_in(60)[..], [one] if one.cause.contains("missing.pack")));
    assert!(game.place(safe).y < -1.0);
}

#[test]
fn a_character_and_a_soft_body_wait_over_a_damaged_tile_until_it_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut game) = (folder.path().join("level.pack"), Game::empty());
    std::fs::write(&path, two_slabs(false)).unwrap();
    let level = game.spawn(StreamedPack::from_file(&path));
    let me = game.spawn((CharacterController::default(), person(1.8), at(1000.0, 1.0, 0.0)));
    let mesh = SoftBodyMesh::grid(3, 3, 0.5).unwrap();
    let place = to_rvec3(v(1010.0, 1.0, 0.0));
    let mut physics = game.world_mut().resource_mut::<Physics>();
    let cloth = physics.create_soft_body(&mesh, place, &SoftBodySettings::default()).unwrap();
    let heights = |game: &Game| {
        [game.place(me).y, to_vec3(game.physics().soft_body(cloth).unwrap().bounds().min).y]
    };
    assert!(game.faults_in(120).iter().map(|fault| fault.entity).eq([Some(level)]));
    heights(&game).into_iter().for_each(|height| near(height, 1.0, 1e-3));

    std::fs::write(&path, two_slabs(true)).unwrap();
    game.edit(level).insert(StreamedPack::from_file(&path));
    game.run(120);
    heights(&game).into_iter().for_each(|height| near(height, 0.0, 0.05));
}

#[test]
fn a_pack_is_tried_until_it_opens_and_stays_open_through_edits() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut game) = (folder.path().join("level.pack"), Game::empty());
    let level = game.spawn(StreamedPack::from_file(&path));
    assert_eq!(game.get::<StreamedPack>(level).path(), Some(&*path));
    assert!(game.faults_in(3).iter().map(|fault| fault.entity).eq([Some(level)]));
    std::fs::write(&path, "half written").unwrap();
    game.run(3);
    assert!(game.physics().streamer().is_none());
    std::fs::write(&path, two_slabs(true)).unwrap();
    let sleeper = game.spawn(crate_at(0.0, 0.5, 0.0));
    game.run(90);
    assert_eq!(game.physics().streamer().unwrap().stats().objects, 2);

    std::fs::remove_file(&path).unwrap();
    game.edit(level).insert(Friction::default());
    game.run(2);
    assert!(game.has::<Sleeping>(sleeper), "nothing changed");
    game.edit(level).insert(Friction(f32::NAN));
    assert!(matches!(&game.faults_in(3)[..], [one] if one.cause.contains("friction is NaN")));
    assert_eq!(game.physics().streamer().unwrap().stats().objects, 2);
    game.edit(level).insert(Friction(0.9));
    game.run(2);
    let ground = game.top(1.0, 0.0).unwrap().body_id;
    assert_eq!(game.physics().body(ground).unwrap().friction(), 0.9);
    near(game.place(sleeper).y, 0.5, SLOP);
}

#[test]
fn an_invalid_streamed_collider_is_a_fault_before_anything_is_near() {
    let mut game = Game::empty();
    let rock = game.spawn((unit_cube(), Streamed, Friction(f32::NAN)));
    assert!(game.faults_in(3).iter().map(|fault| fault.entity).eq([Some(rock)]));
}

#[test]
fn a_pack_loads_as_an_asset_and_things_wait_for_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level.pack"), two_slabs(true)).unwrap();
    let mut game = in_folder(folder.path());
    let server = game.world().resource::<AssetServer>().clone();
    let level = game.spawn(StreamedPack::from_asset(server.load("level.pack")));
    let load = game.spawn(crate_at(1000.0, 0.6, 0.0));
    loaded(&mut game);
    game.run(30);
    near(game.place(load).y, 0.5, SLOP);
    assert_eq!(game.top(1002.0, 0.0).unwrap().entity, level);

    game.edit(level).insert(StreamedPack::from_asset(server.load("missing.pack")));
    wait_for(&mut game, |game| {
        game.take::<PhysicsFault>().iter().any(|fault| fault.cause.contains("missing.pack"))
    });
}

#[test]
fn what_falls_through_a_pack_that_is_loading_starts_again() {
    let mut game = Game::empty();
    let handle = game.world().resource::<Assets<CookedPack>>().reserve_handle();
    game.spawn(StreamedPack::from_asset(handle.clone()));
    game.spawn((Collider::cuboid(4.0, 1.0, 4.0), at(0.0, -0.5, 0.0)));
    let load = game.spawn(crate_at(0.0, 21.0, 0.0));
    game.run(200);
    near(game.place(load).y, 0.5, SLOP);

    let mut writer = PackWriter::new(std::io::Cursor::new(Vec::new()), 1).unwrap();
    writer.add(&Shape::new_box(Vec3::ONE).unwrap(), DVec3::Y * 19.0).unwrap();
    let pack = bevy_ferrojolt::ferrojolt_streaming::Pack::from_reader(writer.finish().unwrap());
    let mut packs = game.world_mut().resource_mut::<Assets<CookedPack>>();
    packs.insert(&handle, CookedPack(pack.unwrap())).unwrap();
    game.run(45);
    near(game.place(load).y, 20.5, SLOP);
}

#[test]
fn a_joint_tells_the_weight_that_it_bears() {
    let mut game = Game::empty();
    let load = game.spawn((crate_at(2.0, 0.0, 0.0), Mass(5.0)));
    let joint = game.spawn((
        Joint::to_world(load, JointSettings::fixed(to_rvec3(Vec3::ZERO))),
        JointForce::default(),
    ));
    game.run(20);
    let borne = game.get::<JointForce>(joint);
    near(borne.force, 5.0 * G, 0.5);
    near(borne.torque, 10.0 * G, 1.0);
}

#[test]
fn nothing_meets_a_character_or_a_car_whose_collider_is_disabled() {
    let (mut game, floor) = Game::floored();
    let walker = game.spawn((CharacterController::default(), unit_cube(), at(0.0, 0.6, 0.0)));
    let car = Vehicle(VehicleSettings::car(v(0.8, -0.1, 1.4), 0.35));
    let car = game.spawn((car, Collider::cuboid(1.8, 0.6, 4.0), Mass(1000.0), at(5.0, 0.8, 0.0)));
    let tops = |game: &mut Game| {
        game.run(5);
        [0.0, 5.0].map(|x| game.top(x, 0.0).unwrap().entity)
    };
    assert_eq!(tops(&mut game), [walker, car]);
    [walker, car].into_iter().for_each(|own| _ = game.edit(own).insert(ColliderDisabled));
    assert_eq!(tops(&mut game), [floor; 2]);
    [walker, car].into_iter().for_each(|own| _ = game.edit(own).remove::<ColliderDisabled>());
    assert_eq!(tops(&mut game), [walker, car]);
    near(game.place(walker).y, 0.52, 0.01);
}

#[test]
fn an_animated_character_is_at_fault() {
    let mut game = Game::empty();
    let walker = game.spawn((CharacterController::default(), RigidBody::Animated, unit_cube()));
    assert!(matches!(&game.faults_in(3)[..], [one] if one.cause.contains("must be Kinematic")));
    game.edit(walker).insert(RigidBody::Kinematic);
    game.run(30);
    assert!(game.place(walker).y < -1.0);
}
