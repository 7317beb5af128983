//! Messages and observers.

use crate::support::*;

#[derive(Resource, Default)]
struct Observed(Vec<(&'static str, Entity, Entity)>);

fn listening() -> (Game, Entity) {
    let (mut game, floor) = Game::floored();
    game.record::<CollisionStart>();
    game.record::<CollisionEnd>();
    game.record::<SensorEnter>();
    game.record::<SensorExit>();
    game.init_resource::<Observed>();
    (game, floor)
}

fn observed(game: &mut Game) -> Vec<(&'static str, Entity, Entity)> {
    std::mem::take(&mut game.world_mut().resource_mut::<Observed>().0)
}

#[test]
fn a_collision_reaches_systems_once_and_the_observers_of_each_side() {
    let (mut game, floor) = listening();
    let ball =
        game.spawn((RigidBody::Dynamic, Collider::sphere(0.5), at(3.0, 2.5, 0.0), Mass(2.0)));
    game.spawn(crate_at(-5.0, 0.4, 0.0));
    game.edit(ball).insert((CollisionEventsEnabled, CollidingEntities::default()));
    for side in [ball, floor] {
        game.edit(side)
            .observe(|on: On<CollisionStart>, mut log: ResMut<Observed>| {
                log.0.push(("start", on.entity, on.body2))
            })
            .observe(|on: On<CollisionEnd>, mut log: ResMut<Observed>| {
                log.0.push(("end", on.entity, on.body2))
            });
    }
    game.run(180);
    let [start] = game.take::<CollisionStart>()[..] else { panic!() };
    assert_eq!([start.collider1, start.collider2], [ball, floor]);
    near(start.point, v(3.0, 0.0, 0.0), 0.06);
    near(start.normal, Vec3::NEG_Y, 1e-3);
    near(start.impulse, 2.0 * (2.0 * G * 2.0).sqrt(), 0.5);
    assert_eq!(observed(&mut game), [("start", ball, floor)]);
    assert!(game.has::<Sleeping>(ball) && game.take::<CollisionEnd>().is_empty());
    assert!(game.get::<CollidingEntities>(ball).iter().eq([&floor]));

    game.edit(ball).insert(LinearVelocity(Vec3::Y * 3.0));
    game.run(10);
    assert_eq!(
        (game.take::<CollisionEnd>().len(), observed(&mut game)),
        (1, vec![("end", ball, floor)])
    );
    assert!(game.get::<CollidingEntities>(ball).is_empty());

    game.edit(floor).insert(CollisionEventsEnabled);
    game.run(90);
    let with_ball = |&(_, first, second): &(&str, Entity, Entity)| first == ball || second == ball;
    assert_eq!(observed(&mut game).into_iter().filter(with_ball).count(), 2);
    assert_eq!(
        game.take::<CollisionStart>()
            .iter()
            .filter(|start| [start.body1, start.body2].contains(&ball))
            .count(),
        1
    );
}

#[test]
fn events_name_child_colliders_and_end_on_a_despawn() {
    let (mut game, floor) = listening();
    let body = game.spawn(crate_at(0.0, 3.0, 0.0));
    let foot = game.spawn((ChildOf(body), unit_cube(), at(0.0, -2.0, 0.0), CollisionEventsEnabled));
    game.run(90);
    let [start] = game.take::<CollisionStart>()[..] else { panic!() };
    assert_eq!(
        [start.entity, start.collider1, start.body1, start.body2],
        [foot, foot, body, floor]
    );

    game.edit(body).despawn();
    game.spawn(crate_at(20.0, 9.0, 0.0));
    game.run(1);
    let [end] = game.take::<CollisionEnd>()[..] else { panic!() };
    assert_eq!([end.collider1, end.body1, end.body2], [foot, body, floor]);
}

#[test]
fn a_sensor_tells_what_passes_through_it_but_not_of_its_carrier() {
    let (mut game, _) = listening();
    let carrier = game.spawn((crate_at(0.0, 0.5, 0.0), CollidingEntities::default()));
    let zone = (Collider::cuboid(6.0, 1.0, 1.0), Sensor, CollidingEntities::default());
    let sensor = game.spawn((ChildOf(carrier), zone, at(0.0, 0.8, 0.0)));
    game.edit(sensor)
        .observe(|on: On<SensorEnter>, mut log: ResMut<Observed>| {
            log.0.push(("enter", on.sensor, on.body))
        })
        .observe(|on: On<SensorExit>, mut log: ResMut<Observed>| {
            log.0.push(("exit", on.sensor, on.body))
        });
    let ball = game.spawn((RigidBody::Dynamic, Collider::sphere(0.2), at(2.0, 3.0, 0.0)));
    game.run(35);
    assert!(game.get::<CollidingEntities>(sensor).iter().eq([&ball]));
    game.run(60);
    assert_eq!(observed(&mut game), [("enter", sensor, ball), ("exit", sensor, ball)]);
    assert_eq!((game.take::<SensorEnter>().len(), game.take::<SensorExit>().len()), (1, 1));
    assert!(!game.get::<CollidingEntities>(carrier).contains(&sensor));
    near(game.place(ball).y, 0.2, SLOP);
}

#[test]
fn a_hook_makes_a_platform_one_way() {
    let mut game = Game::empty();
    let platform =
        game.spawn((Collider::cuboid(5.0, 0.2, 5.0), at(0.0, 2.0, 0.0), ContactHookEnabled));
    let jumper = game.spawn((crate_at(0.0, 0.0, 0.0), LinearVelocity(Vec3::Y * 9.0)));
    game.insert_resource(ContactHook::new(move |contact, colliders| {
        assert_eq!(colliders, [platform, jumper]);
        if contact.contact().relative_velocity.y > 0.1 {
            contact.reject();
        }
    }));
    game.run(180);
    near(game.place(jumper).y, 2.6, SLOP);
}

#[test]
fn sliding_from_floor_onto_lava_of_one_level_is_told_for_each_collider() {
    let (mut game, _) = listening();
    let level = game.spawn((RigidBody::Static, Friction(0.0), at(0.0, 5.0, 0.0)));
    let tile = |x| {
        (
            ChildOf(level),
            Collider::cuboid(4.0, 1.0, 4.0),
            at(x, -0.5, 0.0),
            CollidingEntities::default(),
        )
    };
    let [floor, lava] = [-2.0, 2.0].map(|x| game.spawn(tile(x)));
    let listens = (CollisionEventsEnabled, CollidingEntities::default(), Contacts::default());
    let sled = game.spawn((crate_at(-2.0, 5.5, 0.0), LinearVelocity(Vec3::X * 4.0), listens));
    let stages = [
        (15, vec![floor], vec![], vec![floor]),
        (15, vec![lava], vec![], vec![floor, lava]),
        (15, vec![], vec![floor], vec![lava]),
    ];
    for (ticks, started, ended, touching) in stages {
        game.run(ticks);
        assert_eq!(
            game.take::<CollisionStart>().iter().map(|own| own.collider2).collect::<Vec<_>>(),
            started
        );
        assert_eq!(
            game.take::<CollisionEnd>().iter().map(|own| own.collider2).collect::<Vec<_>>(),
            ended
        );
        assert_eq!(*game.get::<CollidingEntities>(sled), touching.iter().copied().collect());
        for tile in [floor, lava] {
            assert_eq!(
                game.get::<CollidingEntities>(tile).contains(&sled),
                touching.contains(&tile)
            );
            assert_eq!(
                game.get::<Contacts>(sled).iter().any(|patch| patch.other == tile),
                touching.contains(&tile)
            );
        }
    }
    let [ref patch] = game.get::<Contacts>(sled)[..] else { panic!() };
    assert_eq!((patch.other_body, patch.points.len()), (level, 4));
    near(patch.normal, Vec3::NEG_Y, 1e-3);
    near(game.velocity(sled), Vec3::X * 4.0, 1e-2);
}

#[test]
fn what_moves_without_being_dynamic_meets_what_stands() {
    let (mut game, _) = listening();
    let chest = game.spawn((unit_cube(), at(2.0, 5.0, 0.0)));
    let zone = game.spawn((unit_cube(), Sensor, at(5.0, 5.0, 0.0)));
    let enemy = game.spawn((RigidBody::Kinematic, unit_cube(), at(8.0, 5.0, 0.0)));
    game.spawn((Collider::cuboid(4.0, 4.0, 4.0), Sensor, at(0.0, 0.0, 20.0)));
    let flying = (RigidBody::Kinematic, at(0.0, 5.0, 0.0), LinearVelocity(Vec3::X * 20.0));
    for way in 0..3 {
        let ball = (Collider::sphere(0.3), Sensor);
        let carrier = game.spawn(flying);
        let probe = match way {
            0 => game.edit(carrier).insert(ball).id(),
            1 => game.spawn((ball, ChildOf(carrier))),
            _ => game.spawn((ball, at(0.0, 5.0, 0.0))),
        };
        for _ in 0..32 {
            if way == 2 {
                game.get_mut::<Transform>(probe).translation.x += 20.0 * DT;
            }
            game.run(1);
        }
        let mut met: Vec<_> = game
            .take::<SensorEnter>()
            .iter()
            .map(|own| [own.sensor, own.body])
            .filter(|pair| pair.contains(&probe))
            .collect();
        let mut expected = [[probe, chest], [probe, zone], [zone, probe], [probe, enemy]];
        met.sort();
        expected.sort();
        assert_eq!(met, expected, "way {way}");
        assert_eq!(
            game.take::<SensorExit>()
                .iter()
                .filter(|own| [own.sensor, own.body].contains(&probe))
                .count(),
            4
        );
        [probe, carrier].into_iter().for_each(|entity| _ = game.world_mut().try_despawn(entity));
    }

    let rocket = game.spawn((flying, Collider::sphere(0.3), CollisionEventsEnabled));
    game.run(32);
    assert!(
        game.take::<CollisionStart>()
            .iter()
            .map(|own| [own.body1, own.body2])
            .eq([[rocket, chest], [rocket, enemy]])
    );
    assert_eq!(game.take::<CollisionEnd>().len(), 2);
}

#[test]
fn colliding_entities_is_right_when_added_late_or_cloned() {
    for listens in [false, true] {
        let (mut game, floor) = listening();
        let zone = game.spawn((unit_cube(), Sensor, at(0.0, 2.7, 0.0)));
        let body = game.spawn(crate_at(0.0, 0.5, 0.0));
        let hat = game.spawn((ChildOf(body), unit_cube(), at(0.0, 1.5, 0.0)));
        if listens {
            game.edit(body).insert(CollisionEventsEnabled);
        }
        game.run(60);
        [body, hat, zone]
            .into_iter()
            .for_each(|entity| _ = game.edit(entity).insert(CollidingEntities::default()));
        game.run(1);
        for (entity, touching) in [(body, vec![floor, zone]), (hat, vec![zone]), (zone, vec![body])]
        {
            assert_eq!(*game.get::<CollidingEntities>(entity), touching.into_iter().collect());
        }
        let clone = game.edit(body).clone_and_spawn();
        game.edit(clone).insert(at(9.0, 9.0, 0.0));
        game.run(1);
        assert!(game.get::<CollidingEntities>(clone).is_empty());
    }
}

#[test]
fn what_comes_back_from_a_pool_touches_nothing() {
    #[derive(Component)]
    struct Pooled;
    let mut game = Game::of("".as_ref(), |app| app.register_disabling_component::<Pooled>());
    let floor = game.spawn((unit_cube(), at(0.0, -0.5, 0.0)));
    let shot = game.spawn((crate_at(0.0, 0.5, 0.0), CollidingEntities::default()));
    game.run(3);
    assert!(game.get::<CollidingEntities>(shot).contains(&floor));
    game.edit(shot).insert(Pooled);
    game.run(3);
    game.edit(shot).remove::<Pooled>().insert(at(0.0, 9.0, 0.0));
    game.run(1);
    assert!(game.get::<CollidingEntities>(shot).is_empty());
}
