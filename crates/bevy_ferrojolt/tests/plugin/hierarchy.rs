//! Parents, child colliders and scale.

use crate::support::*;
use bevy::ecs::entity_disabling::Disabled;
use std::f32::consts::{FRAC_PI_2, PI};

#[test]
fn a_parented_body_falls_in_the_world_and_is_written_in_its_parents_frame() {
    for scale in [Vec3::splat(2.0), v(-2.0, 2.0, 2.0)] {
        let (mut game, _) = Game::floored();
        let top = game.spawn(at(10.0, 5.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2)));
        let parent = game.spawn((ChildOf(top), at(1.0, 0.0, 0.0).with_scale(scale)));
        let tilted = at(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(0.3));
        let body = game.spawn((ChildOf(parent), RigidBody::Dynamic, unit_cube(), tilted));
        game.run(1);
        near(game.place(body), v(8.0, 6.0, 0.0), 0.01);
        // Bevy and the world agree on how it is turned.
        let up = game.get::<GlobalTransform>(body).affine().transform_vector3(Vec3::Y) / 2.0;
        near(game.body(body).rotation() * Vec3::Y, up, 1e-4);
        game.run(240);
        near(game.place(body).y, 1.0, SLOP);
        near(game.place(body), to_vec3(game.body(body).position()), 1e-4);
        let up = game.get::<GlobalTransform>(body).affine().transform_vector3(Vec3::Y) / 2.0;
        near(game.body(body).rotation() * Vec3::Y, up, 1e-4);
    }
}

#[test]
fn moving_an_ancestor_or_changing_parents_teleports_what_is_below() {
    let mut game = Game::weightless();
    let (root, other) = (game.spawn(at(0.0, 0.0, 0.0)), game.spawn(at(0.0, 0.0, 20.0)));
    let group = game.spawn((ChildOf(root), at(0.0, 1.0, 0.0)));
    let below = [
        game.spawn((ChildOf(group), crate_at(2.0, 0.0, 0.0))),
        game.spawn((ChildOf(group), unit_cube())),
    ];
    let check = |game: &mut Game, expected: Vec3| {
        game.run(1);
        near(to_vec3(game.body(below[0]).position()), expected + Vec3::X * 2.0, 1e-5);
        near(to_vec3(game.body(below[1]).position()), expected, 1e-5);
    };
    check(&mut game, Vec3::Y);
    game.get_mut::<Transform>(root).translation.x = 7.0;
    check(&mut game, v(7.0, 1.0, 0.0));
    game.edit(group).insert(ChildOf(other));
    check(&mut game, v(0.0, 1.0, 20.0));
    game.get_mut::<Transform>(other).translation.z = 30.0;
    check(&mut game, v(0.0, 1.0, 30.0));
    game.edit(group).remove::<ChildOf>();
    check(&mut game, Vec3::Y);
}

#[test]
fn child_colliders_form_one_body_and_can_come_move_and_go() {
    let mut game = Game::weightless();
    let body = game.spawn(crate_at(0.0, 0.0, 0.0));
    let arm = game.spawn((ChildOf(body), at(2.0, 0.0, 0.0)));
    let hand = game.spawn((ChildOf(arm), unit_cube(), at(2.0, 0.0, 0.0)));
    let check = |game: &mut Game, mass: f32, center: f32| {
        game.run(1);
        near(game.body(body).mass(), mass, 0.1);
        near(to_vec3(game.body(body).center_of_mass()).x, center, 1e-4);
        near(game.place(body), Vec3::ZERO, 1e-4);
    };
    check(&mut game, 2000.0, 2.0);
    assert_eq!(game.physics().body_count(), 1);
    assert_eq!(game.top(4.0, 0.0).map(|hit| (hit.entity, hit.body)), Some((hand, body)));
    assert_eq!(game.top(0.0, 0.0).map(|hit| hit.entity), Some(body));

    game.get_mut::<Transform>(arm).translation.x = 4.0;
    check(&mut game, 2000.0, 3.0);
    game.edit(hand).insert(ColliderDisabled);
    check(&mut game, 1000.0, 0.0);
    game.edit(hand).remove::<ColliderDisabled>().insert(Collider::cuboid(1.0, 2.0, 1.0));
    check(&mut game, 3000.0, 4.0);
    game.edit(arm).insert(RigidBody::Dynamic);
    check(&mut game, 1000.0, 0.0);
    assert_eq!(game.top(6.0, 0.0).map(|hit| (hit.entity, hit.body)), Some((hand, arm)));
    game.edit(arm).remove::<RigidBody>();
    check(&mut game, 3000.0, 4.0);
    game.edit(arm).despawn();
    check(&mut game, 1000.0, 0.0);
    assert_eq!(game.physics().body_count(), 1);
}

#[test]
fn a_collider_changes_bodies_with_its_parent() {
    let mut game = Game::weightless();
    let [first, second] = [0.0, 10.0].map(|x| game.spawn(crate_at(x, 0.0, 0.0)));
    let hat = game.spawn((ChildOf(first), unit_cube(), at(0.0, 3.0, 0.0)));
    game.run(1);
    game.edit(hat).insert(ChildOf(second));
    game.run(1);
    assert_eq!([0.0, 10.0].map(|x| game.top(x, 0.0).unwrap().entity), [first, hat]);
    game.edit(hat).remove::<ChildOf>();
    game.run(1);
    assert_eq!([0.0, 10.0].map(|x| game.top(x, 0.0).unwrap().body), [hat, second]);
}

#[test]
fn scale_is_inherited_at_once_and_outlasts_a_new_collider() {
    let mut game = Game::weightless();
    let parent = game.spawn(Transform::from_scale(v(1.0, 2.0, 1.0)));
    let body = game.spawn((
        ChildOf(parent),
        RigidBody::Dynamic,
        unit_cube(),
        Transform::from_scale(Vec3::splat(3.0)),
    ));
    game.spawn((
        ChildOf(body),
        unit_cube(),
        at(2.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2)),
    ));
    let heights = |game: &mut Game| {
        game.run(1);
        v(game.top(0.0, 0.0).unwrap().point.y, game.top(6.0, 0.0).unwrap().point.y, 0.0)
    };
    near(heights(&mut game), v(3.0, 9.0, 0.0), 1e-3);
    game.edit(body).insert(Collider::cylinder(0.5, 2.0));
    near(heights(&mut game), v(6.0, 9.0, 0.0), 1e-3);
    game.get_mut::<Transform>(parent).scale.y = 1.0;
    near(heights(&mut game), v(3.0, 4.5, 0.0), 1e-3);
    game.get_mut::<Transform>(body).scale.y = 1.0;
    near(heights(&mut game), v(1.0, 1.5, 0.0), 1e-3);
}

#[test]
fn a_stretched_sphere_is_close_to_an_ellipsoid_also_in_a_compound() {
    let ball = Shape::new_sphere(1.0).unwrap();
    let moved =
        Shape::new_rotated_translated(&ball, Vec3::ZERO, Quat::from_rotation_x(0.7)).unwrap();
    for shape in [ball, moved] {
        let mut game = Game::empty();
        let entity = game.spawn((Collider::from(shape), Transform::from_scale(v(1.0, 3.0, 2.0))));
        game.run(1);
        near(game.top(0.0, 0.0).unwrap().point.y, 3.0, 0.1);
        near(game.body(entity).shape().volume() / (4.0 / 3.0 * PI * 6.0), 1.0, 0.04);
    }
}

#[test]
fn turning_does_not_rebuild_a_scaled_shape() {
    let mut game = Game::weightless();
    let parent = game.spawn(Transform::from_scale(Vec3::splat(1.7)));
    let body = game.spawn((
        ChildOf(parent),
        RigidBody::Dynamic,
        Collider::sphere(0.3),
        AngularVelocity(v(1.0, 2.0, 3.0)),
    ));
    game.spawn((ChildOf(body), unit_cube(), at(0.3, 0.7, 0.1)));
    game.run(1);
    let shape = game.body(body).shape().clone();
    for _ in 0..200 {
        game.get_mut::<Transform>(parent).rotate_y(0.1);
        game.run(1);
    }
    assert!(game.body(body).shape().is_same(&shape));
}

#[test]
fn below_a_moving_body_dynamic_ones_stay_and_sensors_follow() {
    let mut game = Game::weightless();
    let carrier =
        game.spawn((crate_at(0.0, 0.0, 0.0), LinearVelocity(Vec3::X), AngularVelocity(Vec3::Y)));
    let free = game.spawn((ChildOf(carrier), crate_at(0.0, 5.0, 0.0)));
    let deeper = game.spawn((ChildOf(free), crate_at(3.0, 0.0, 0.0), LinearVelocity(Vec3::Z)));
    let sensor = game.spawn((ChildOf(carrier), unit_cube(), Sensor, at(0.0, 0.0, 2.0)));
    game.run(120);
    assert!(game.has::<Sleeping>(free));
    near(game.place(free), Vec3::Y * 5.0, 1e-4);
    near(game.place(deeper), v(3.0, 5.0, 2.0), 1e-3);
    assert_eq!(game.get::<Transform>(sensor), at(0.0, 0.0, 2.0));
    near(to_vec3(game.body(sensor).position()), game.place(sensor), 1e-4);
    near(game.body(carrier).mass(), 1000.0, 0.1);
}

#[test]
fn a_body_that_carries_a_sensor_falls_asleep() {
    let (mut game, _) = Game::floored();
    let body = game.spawn((crate_at(0.0, 1.0, 0.0), children![(Collider::sphere(2.0), Sensor)]));
    game.run(120);
    assert!(game.has::<Sleeping>(body));
}

#[test]
fn a_child_collider_has_its_own_density_mass_friction_and_layers() {
    let mut game = Game::empty();
    let body =
        game.spawn((RigidBody::Dynamic, GravityScale(0.0), Density(2.0), at(0.0, 20.0, 0.0)));
    let [light, heavy] = [(0.0, 1.0), (2.0, 9.0)].map(|(x, density)| {
        game.spawn((ChildOf(body), unit_cube(), at(x, 0.0, 0.0), Density(density)))
    });
    let weighs = |game: &mut Game, mass: f32, center: f32| {
        game.run(1);
        near(game.body(body).mass(), mass, 1e-3);
        near(to_vec3(game.body(body).center_of_mass()).x, center, 1e-4);
    };
    weighs(&mut game, 10.0, 1.8);
    game.edit(light).remove::<Density>();
    game.edit(heavy).insert(Mass(6.0));
    weighs(&mut game, 8.0, 1.5);

    let level = game.spawn(RigidBody::Static);
    let lane = |z| (ChildOf(level), Collider::cuboid(40.0, 1.0, 3.0), at(0.0, -0.5, z));
    game.spawn((lane(5.0), Friction(0.0)));
    game.spawn(lane(10.0));
    game.spawn((lane(15.0), CollisionLayers::NONE));
    let [ice, stone, air] = [5.0, 10.0, 15.0]
        .map(|z| game.spawn((crate_at(0.0, 0.5, z), LinearVelocity(Vec3::X * 2.0))));
    game.run(40);
    near(game.velocity(ice), Vec3::X * 2.0, 1e-2);
    near(game.velocity(stone), Vec3::ZERO, 1e-2);
    assert!(game.place(air).y < -1.0);
}

#[test]
fn a_disabled_item_follows_the_hand_and_drops_from_there() {
    let mut game = Game::weightless();
    let item = game.spawn(crate_at(0.0, 9.0, 0.0));
    let player = game.spawn((crate_at(0.0, 0.0, 0.0), LinearVelocity(Vec3::X * 6.0)));
    let hand = game.spawn((ChildOf(player), at(0.0, 2.0, 0.0)));
    game.run(1);
    game.edit(item).insert((RigidBodyDisabled, ChildOf(hand), Transform::IDENTITY));
    game.run(59);
    near(game.place(item), v(6.0, 2.0, 0.0), 1e-3);
    game.edit(item).remove::<RigidBodyDisabled>();
    game.run(30);
    near(game.place(item), v(6.0, 2.0, 0.0), 1e-3);
}

#[test]
fn a_joint_goes_with_the_collider_that_it_names() {
    let mut game = Game::empty();
    let crane = game.spawn((RigidBody::Static, unit_cube()));
    let hook = game.spawn((ChildOf(crane), unit_cube(), at(5.0, 0.0, 0.0)));
    let load = game.spawn(crate_at(5.0, -2.0, 0.0));
    let joint = game.spawn(Joint::new(hook, load, JointSettings::point(to_rvec3(Vec3::X * 5.0))));
    let holder = |game: &mut Game| {
        game.run(1);
        let physics = game.physics();
        Some(
            physics.entity_of(physics.joint(physics.joint_of(joint)?).unwrap().bodies().0.unwrap()),
        )
    };
    assert_eq!(holder(&mut game), Some(crane));
    game.edit(hook).insert(Disabled);
    assert_eq!(holder(&mut game), None);
    game.edit(hook).remove::<Disabled>();
    assert_eq!(holder(&mut game), Some(crane));
    game.edit(hook).remove::<ChildOf>();
    assert_eq!(holder(&mut game), Some(hook));
}

#[test]
fn a_disabled_parent_still_places_its_children() {
    let mut game = Game::weightless();
    let parent = game.spawn((at(0.0, 5.0, 0.0), Disabled));
    let child = game.spawn((crate_at(1.0, 0.0, 0.0), LinearVelocity(Vec3::Z), ChildOf(parent)));
    game.run(30);
    game.get_mut::<Transform>(parent).translation.y = 9.0;
    game.run(30);
    near(to_vec3(game.body(child).position()), v(1.0, 9.0, 1.0), 1e-4);
    near(game.get::<Transform>(child).translation, v(1.0, 0.0, 1.0), 1e-4);
}

#[test]
fn a_parent_leaves_alone_the_body_that_it_has_let_go() {
    let (mut game, _) = Game::floored();
    let hand = game.spawn((RigidBody::Static, unit_cube(), at(0.0, 0.0, 9.0)));
    let item = game.spawn((crate_at(3.0, 0.5, 0.0), ChildOf(hand)));
    game.run(1);
    game.edit(item).remove::<ChildOf>();
    game.run(1);
    game.get_mut::<Transform>(hand).translation.y = 5.0;
    let id = game.body(item).id();
    let mut physics = game.world_mut().resource_mut::<Physics>();
    physics.body_mut(id).unwrap().set_position(to_rvec3(v(7.0, 0.5, 0.0))).unwrap();
    game.run(1);
    near(game.place(item), v(7.0, 0.5, 0.0), SLOP);
}

#[test]
fn a_sleeper_keeps_its_place_below_a_disabled_body_that_is_carried() {
    let mut game = Game::weightless();
    let truck = game.spawn((crate_at(0.0, 0.0, 0.0), LinearVelocity(Vec3::X)));
    let rack = game.spawn((crate_at(0.0, 3.0, 0.0), ChildOf(truck), Disabled));
    let item = game.spawn((crate_at(0.0, 3.0, 0.0), ChildOf(rack), Sleeping));
    game.run(60);
    near(game.get::<Transform>(item).translation, v(-1.0, 3.0, 0.0), 1e-4);
}
