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
