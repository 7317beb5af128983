//! What is invalid is reported once and held still, and the game goes on.

use crate::support::*;

type Edit = fn(&mut EntityWorldMut);

const SPOILT: [(Edit, Edit, &str); 10] = [
    (|own| _ = own.insert(Mass(0.0)), |own| _ = own.insert(Mass(1.0)), "mass is 0"),
    (|own| _ = own.insert(Mass(-2.0)), |own| _ = own.remove::<Mass>(), "mass is -2"),
    (
        |own| _ = own.insert(Friction(f32::NAN)),
        |own| _ = own.remove::<Friction>(),
        "friction is NaN",
    ),
    (|own| _ = own.insert(at(f32::NAN, 0.0, 0.0)), |own| _ = own.insert(at(0.0, 0.0, 0.0)), "NaN"),
    (
        |own| _ = own.insert(Transform::from_scale(Vec3::ZERO)),
        |own| _ = own.insert(at(0.0, 0.0, 0.0)),
        "scale",
    ),
    (
        |own| _ = own.insert(Collider::sphere(-1.0)),
        |own| _ = own.insert(unit_cube()),
        "radius is -1",
    ),
    (
        |own| _ = own.insert(Collider::half_space(Dir3::Y)),
        |own| _ = own.insert(unit_cube()),
        "Dynamic",
    ),
    (
        |own| _ = own.insert(LinearVelocity(Vec3::NAN)),
        |own| _ = own.insert(LinearVelocity(Vec3::ZERO)),
        "NaN",
    ),
    (
        |own| _ = own.insert(ExternalForce::new(Vec3::INFINITY)),
        |own| _ = own.remove::<ExternalForce>(),
        "force.x is inf",
    ),
    (|own| _ = own.insert(Streamed), |own| _ = own.remove::<Streamed>(), "must be Static"),
];

#[test]
fn an_invalid_component_is_reported_once_and_its_body_held_until_it_is_mended() {
    for (spoil, mend, text) in SPOILT {
        for ticks_before in [0, 10] {
            let mut game = Game::empty();
            let [entity, bystander] = [0.0, 5000.0].map(|x| game.spawn(crate_at(x, 0.0, 0.0)));
            game.run(ticks_before);
            let body_place =
                |game: &Game| game.physics().body_of(entity).map(|_| game.body(entity).position());

            for _ in 0..2 {
                spoil(&mut game.edit(entity));
                let faults = game.faults_in(1);
                assert!(
                    matches!(&faults[..], [one] if one.entity == Some(entity) && one.cause.contains(text)),
                    "{text}: {faults:?}"
                );
                let (held_at, speed) = (body_place(&game), game.velocity(bystander).y);
                game.run(15);
                spoil(&mut game.edit(entity));
                game.run(15);
                assert_eq!(body_place(&game), held_at, "{text}");
                near(game.velocity(bystander).y - speed, -G / 2.0, 1e-3);

                mend(&mut game.edit(entity));
                game.run(1);
                let start = game.place(entity).y;
                game.run(30);
                assert!(
                    game.place(entity).y < start - 1.0 && !game.physics().is_held(entity),
                    "{text}"
                );
            }
            assert_eq!(game.physics().body_count(), 2);
        }
    }
}

#[test]
fn a_held_body_still_carries_others_and_lets_them_sleep() {
    let mut game = Game::empty();
    game.spawn((crate_at(0.0, 0.0, 0.0), Mass(0.0)));
    let rider = game.spawn(crate_at(0.0, 1.0, 0.0));
    assert_eq!(game.faults_in(90).len(), 1);
    near(game.place(rider).y, 1.0, SLOP);
    assert!(game.has::<Sleeping>(rider));
}

#[test]
fn a_bad_child_collider_is_named_itself() {
    let mut game = Game::empty();
    let body = game.spawn(crate_at(0.0, 0.0, 0.0));
    game.run(1);
    let child = game.spawn((ChildOf(body), unit_cube(), at(0.0, f32::NAN, 0.0)));
    assert!(game.faults_in(5).iter().map(|fault| fault.entity).eq([Some(child)]));
    assert!(game.physics().is_held(body));
    game.edit(child).despawn();
    game.run(1);
    assert!(!game.physics().is_held(body));
}

#[test]
fn a_body_that_finds_the_world_full_gets_in_when_there_is_room() {
    let mut game = Game::empty();
    let all: Vec<Entity> =
        (0..1001u16).map(|x| game.spawn((unit_cube(), at(f32::from(x), 0.0, 0.0)))).collect();
    let faults = game.faults_in(3);
    assert!(matches!(&faults[..], [one] if one.cause.contains("max_bodies")), "{faults:?}");
    game.edit(*all.iter().find(|&&entity| Some(entity) != faults[0].entity).unwrap()).despawn();
    game.run(2);
    assert!(game.physics().body_of(faults[0].entity.unwrap()).is_some());
}

#[test]
fn bad_gravity_and_endless_ancestors_are_reported() {
    let mut game = Game::empty();
    game.insert_resource(Gravity(Vec3::NAN));
    assert!(matches!(&game.faults_in(3)[..], [one] if one.cause.contains("gravity")));

    let root = game.spawn(Transform::IDENTITY);
    let deep = (0..257).fold(root, |parent, _| game.spawn((ChildOf(parent), Transform::IDENTITY)));
    game.edit(deep).insert(unit_cube());
    assert!(matches!(&game.faults_in(3)[..], [one] if one.cause.contains("256 ancestors")));
}

#[test]
fn a_lasting_overflow_hides_no_other_fault_of_the_world() {
    let small = WorldSettings::default().max_contact_constraints(4);
    let mut game = Game::in_world(small, default(), default());
    game.insert_resource(Gravity(Vec3::ZERO));
    for _ in 0..30 {
        game.spawn((crate_at(0.0, 0.0, 0.0), LockedAxes::TRANSLATION, SleepingDisabled));
    }
    let faults = game.faults_in(3);
    assert!(matches!(&faults[..], [one] if one.entity.is_none()), "{faults:?}");
    game.insert_resource(Gravity(Vec3::NAN));
    let faults = game.faults_in(3);
    assert!(
        matches!(&faults[..], [one] if one.entity.is_none() && one.cause.contains("gravity")),
        "{faults:?}"
    );
}

#[test]
fn a_world_that_cannot_be_made_ends_the_app_with_an_error() {
    let physics = FerrojoltPlugin::default().world_settings(WorldSettings::default().max_bodies(0));
    let mut app = App::new();
    assert!(app.add_plugins((physics, MinimalPlugins)).run().is_error());
}

/// Random edits to a random hierarchy must leave the world as it would be if built afresh.
#[test]
fn any_edits_leave_the_world_true_to_the_components() {
    for seed in 0..20 {
        let (rng, mut game) = (&mut fastrand::Rng::with_seed(seed), Game::weightless());
        let mut all: Vec<Entity> = Vec::new();
        for _ in 0..60 {
            for _ in 0..rng.usize(1..5) {
                all.retain(|&entity| game.world().get_entity(entity).is_ok());
                if all.len() < 10 {
                    all.push(game.spawn((at(0.0, 0.0, 0.0), CollisionLayers::new(1, 0))));
                }
                let (later, kinds) = (
                    rng.usize(..all.len()),
                    [RigidBody::Dynamic, RigidBody::Kinematic, RigidBody::Static],
                );
                let (mut own, mut number) = (game.edit(all[later]), || rng.f32() * 4.0 - 2.0);
                let moved =
                    at(number(), number(), number()).with_rotation(Quat::from_rotation_y(number()));
                match rng.u8(..12) {
                    0 | 1 => _ = own.insert(Collider::sphere(0.1 + rng.f32())),
                    2 => _ = own.remove::<Collider>(),
                    3 => _ = own.insert(kinds[rng.usize(..3)]),
                    4 => _ = own.remove::<RigidBody>(),
                    5 | 6 if later > 0 => _ = own.insert(ChildOf(all[rng.usize(..later)])),
                    7 => _ = own.remove::<ChildOf>(),
                    8 if rng.u8(..4) == 0 => own.despawn(),
                    9 if own.contains::<Sensor>() => _ = own.remove::<Sensor>(),
                    9 => _ = own.insert(Sensor),
                    _ => _ = own.insert(moved.with_scale(Vec3::splat(0.7 + 0.6 * rng.f32()))),
                }
            }
            game.run(1);
            all.retain(|&entity| game.world().get_entity(entity).is_ok());
            check_world(&game, &all, seed);
        }
    }
}

fn check_world(game: &Game, all: &[Entity], seed: u64) {
    let parent = |&entity: &Entity| game.world().get(entity).map(ChildOf::parent);
    let gathers = |&at: &Entity| {
        game.has::<RigidBody>(at) || (game.has::<Sensor>(at) && game.has::<Collider>(at))
    };
    let owner =
        |entity| std::iter::successors(Some(entity), parent).find(gathers).unwrap_or(entity);
    let physical =
        || all.iter().copied().filter(|&at| game.has::<RigidBody>(at) || game.has::<Collider>(at));
    assert_eq!(
        game.physics().body_count(),
        physical().filter(|&at| owner(at) == at).count(),
        "seed {seed}"
    );
    for entity in physical() {
        assert_eq!(game.physics().entity_of(game.body(entity).id()), owner(entity), "seed {seed}");
        let Some(&Collider::Sphere { radius, .. }) = game.world().get(entity) else { continue };
        let (shape, pose) = game.physics().collider_shape(entity).unwrap();
        near(to_vec3(pose.position), game.place(entity), 2e-3);
        near(shape.bounds().max.x / game.get::<GlobalTransform>(entity).scale().x, radius, 1e-3);
    }
    for body in physical().filter(|&at| owner(at) == at) {
        let parts = physical()
            .filter(|&at| owner(at) == body)
            .filter_map(|at| game.physics().collider_shape(at));
        let volume: f32 = parts.map(|(shape, _)| shape.volume()).sum();
        near(game.body(body).shape().volume(), volume, 1e-3 * volume);
    }
}

#[test]
fn a_level_goes_without_a_bad_child_until_that_is_mended() {
    let mut game = Game::empty();
    let level = game.spawn(RigidBody::Static);
    let floor = game.spawn((ChildOf(level), unit_cube()));
    let flat = Collider::convex_hull([Vec3::ZERO, Vec3::X, Vec3::Z, v(1.0, 0.0, 1.0)]);
    let decal = game.spawn((ChildOf(level), flat, at(5.0, 0.0, 0.0)));
    assert!(game.faults_in(5).iter().map(|fault| fault.entity).eq([Some(decal)]));
    assert_eq!((game.top(0.0, 0.0).unwrap().entity, game.physics().is_held(level)), (floor, false));
    game.edit(decal).insert(unit_cube());
    game.run(1);
    assert_eq!(game.top(5.0, 0.0).unwrap().entity, decal);
}
