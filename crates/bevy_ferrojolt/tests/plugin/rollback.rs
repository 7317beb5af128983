//! Snapshots and restores by hand.

use crate::arena::*;
use crate::figures::figure;
use crate::support::*;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::mesh::skinning::SkinnedMesh;
use bevy_ferrojolt::ferrojolt::Snapshot;

fn expire(mut commands: Commands, state: Res<Match>, bullets: Query<(Entity, &Bullet)>) {
    let due = bullets.iter().filter(|(_, bullet)| bullet.dies_at == state.tick);
    due.for_each(|(entity, _)| commands.entity(entity).despawn());
}

fn arena(menu_entities: usize) -> Game {
    let mut game = Game::empty();
    let menu: Vec<Entity> = (0..menu_entities).map(|_| game.spawn(())).collect();
    menu.into_iter().for_each(|entity| game.edit(entity).despawn());
    spawn_arena(game.world_mut());
    game.add_systems(FixedUpdate, (play, expire).chain()).add_systems(FixedLast, keep_score::<1>);
    game
}

/// With whether the component was there.
type Undo = (bool, Box<dyn Fn(&mut EntityWorldMut, &mut EntityHashMap<Entity>)>);

/// A game's own rollback: it writes back every component, changed or not.
pub struct Saved(Match, Vec<(Entity, Vec<Undo>)>, Snapshot);

pub fn save(game: &mut Game) -> Saved {
    fn undo<C: Component + Clone>(own: EntityRef) -> Undo {
        let saved = own.get::<C>().cloned();
        (
            saved.is_some(),
            Box::new(move |own, map| match saved.clone() {
                Some(mut saved) => {
                    C::map_entities(&mut saved, map);
                    own.insert(saved);
                }
                None => _ = own.remove::<C>(),
            }),
        )
    }
    macro_rules! undos {
        ($own:expr, $($kind:ty),*) => { vec![$(undo::<$kind>($own)),*] };
    }
    let each = |own: EntityRef| {
        let undos = undos!(
            own,
            Tag,
            Bullet,
            RigidBody,
            Collider,
            Transform,
            LinearVelocity,
            AngularVelocity,
            Mass,
            Friction,
            Joint,
            ExternalImpulse,
            RigidBodyDisabled,
            CollisionEventsEnabled,
            CharacterInput,
            VehicleControls,
            Sensor,
            Sleeping,
            ColliderDisabled,
            CollidingEntities,
            CollisionLayers,
            CharacterController,
            Vehicle,
            ExternalForce,
            LockedAxes,
            Disabled,
            Density,
            TransformInterpolation,
            Cloth,
            Ragdoll,
            Name,
            Mesh3d,
            SkinnedMesh,
            ChildOf
        );
        (own.id(), undos)
    };
    let world = game.world_mut();
    let entities = world
        .query_filtered::<EntityRef, (With<Tag>, Allow<Disabled>)>()
        .iter(world)
        .map(each)
        .collect();
    Saved(world.resource::<Match>().clone(), entities, game.physics().snapshot())
}

pub fn load(game: &mut Game, Saved(state, entities, snapshot): &Saved) {
    let world = game.world_mut();
    let all: Vec<Entity> =
        world.query_filtered::<Entity, (With<Tag>, Allow<Disabled>)>().iter(world).collect();
    all.into_iter()
        .filter(|now| entities.iter().all(|(then, _)| then != now))
        .for_each(|entity| _ = world.try_despawn(entity));
    let gone: Vec<Entity> = entities
        .iter()
        .map(|&(entity, _)| entity)
        .filter(|&entity| world.get_entity(entity).is_err())
        .collect();
    let mut respawned: EntityHashMap<Entity> =
        gone.into_iter().map(|entity| (entity, world.spawn_empty().id())).collect();
    for (entity, undos) in entities.iter().rev() {
        let mut own = world.entity_mut(*respawned.get(entity).unwrap_or(entity));
        // Removals come last, since a component brings those along that it requires.
        for is_there in [true, false] {
            let due = undos.iter().filter(|(had, _)| *had == is_there);
            due.for_each(|(_, undo)| undo(&mut own, &mut respawned));
        }
    }
    world.insert_resource(state.clone());
    world.resource_mut::<Physics>().restore_mapped(snapshot, &respawned).unwrap();
}

#[test]
fn rolling_components_back_and_restoring_replays_exactly_whatever_the_entities() {
    let (mut straight, mut game) = (arena(0), arena(300));
    for round in 0..10 {
        let saved = save(&mut game);
        game.run(9 + round % 3);
        load(&mut game, &saved);
        game.run(7);
        straight.run(7);
        assert_eq!(
            game.physics().snapshot().diff(&straight.physics().snapshot()),
            [],
            "round {round}"
        );
        assert_eq!(outcome(game.world_mut()), outcome(straight.world_mut()), "round {round}");
    }
    let state = straight.world().resource::<Match>();
    assert!(state.is_eventful(1), "{state:?}");
}

#[test]
fn a_snapshot_may_fall_between_a_despawn_and_its_tick_while_entity_ids_are_reused() {
    let fire = |mut commands: Commands, mut state: ResMut<Match>| {
        state.tick += 1;
        for number in 0..50 {
            let place = at(2.0 * number as f32, 2.0 * state.tick as f32, 0.0);
            let bullet = Bullet { dies_at: state.tick + number % 4 };
            commands.spawn((
                Tag(50 * state.tick + number),
                bullet,
                RigidBody::Dynamic,
                unit_cube(),
                place,
            ));
        }
    };
    let [mut straight, mut game] = [(); 2].map(|()| {
        let mut game = Game::empty();
        game.init_resource::<Match>().add_systems(FixedUpdate, fire).add_systems(FixedLast, expire);
        game
    });
    for round in 0..20 {
        let saved = save(&mut game);
        game.run(1 + round % 5);
        load(&mut game, &saved);
        game.run(2);
        straight.run(2);
        assert_eq!(game.physics().state_hash(), straight.physics().state_hash(), "round {round}");
    }
}

/// A figure that walks, falls, is shot, rises, loses a limb, changes its bones and goes.
fn puppet_show() -> Game {
    let play = |mut commands: Commands,
                mut state: ResMut<Match>,
                mut all: Query<(Entity, &Tag, &mut Transform)>,
                parts: Query<&RagdollParts>| {
        state.tick += 1;
        let Some((root, _, mut place)) = all.iter_mut().find(|(_, tag, _)| tag.0 == 0) else {
            return;
        };
        let (limp, part) =
            (Ragdoll::default().limp(true), |at: usize| parts.get(root).unwrap()[at]);
        match state.tick {
            3 => _ = commands.entity(root).insert(Ragdoll::default()),
            4 => _ = commands.entity(part(1)).insert(Friction(1.5)),
            ..12 => place.translation.z += 3.0 * DT,
            12 | 39 | 50 => _ = commands.entity(root).insert(limp),
            13 => _ = commands.entity(part(1)).insert(Mass(40.0)),
            30 => _ = commands.entity(part(2)).insert(ExternalImpulse::new(Vec3::Y * 20.0)),
            36 => _ = commands.entity(root).insert(limp.limp(false)),
            43 => commands.entity(part(6)).despawn(),
            47 => _ = commands.entity(root).remove::<Ragdoll>(),
            55 => _ = commands.entity(root).insert(limp.bones(vec!["chest".into(), "arm".into()])),
            60 => _ = commands.entity(root).remove::<Ragdoll>().insert(limp),
            66 => commands.entity(root).despawn(),
            _ => {}
        }
    };
    let aim = |query: SpatialQuery,
               parts: Query<&RagdollBone>,
               tags: Query<&Tag>,
               mut state: ResMut<Match>| {
        let hits = (0..10u8).filter_map(|step| {
            let from = v(0.1, 5.0, 0.2 * f32::from(step));
            query.cast_ray(from, Dir3::NEG_Y, 9.0, &default()).unwrap()
        });
        let bones = hits.filter_map(|hit| tags.get(parts.get(hit.entity).ok()?.bone).ok());
        let (tick, bones) = (state.tick, bones.copied().collect::<Vec<_>>());
        state.touched.extend((!bones.is_empty()).then_some((tick, bones)));
    };
    let (mut game, _) = Game::floored();
    game.spawn((Tag(99), crate_at(0.0, 0.5, 1.3), Mass(2.0)));
    let (root, bones) = figure(&mut game, Ragdoll::default());
    let skin = game.world().get::<Children>(root).unwrap()[1];
    game.edit(root).remove::<Ragdoll>();
    for (entity, tag) in [root, skin].into_iter().chain(bones).zip(0..) {
        game.edit(entity).insert(Tag(tag));
    }
    game.run(1);
    game.init_resource::<Match>().add_systems(FixedUpdate, (aim, play).chain());
    game
}

#[test]
fn the_parts_of_a_ragdoll_go_back_with_a_game_that_rolls_back_only_its_own_entities() {
    let play = |game: &mut Game| {
        game.run(1);
        let parts = game.world_mut().query::<&RagdollBone>().iter(game.world()).count();
        (parts, outcome(game.world_mut()))
    };
    let mut game = puppet_show();
    let straight: Vec<_> = (0..72).map(|_| play(&mut game)).collect();
    assert_eq!([1, 3, 44, 48, 52, 57, 62, 68].map(|at| straight[at].0), [0, 7, 6, 0, 7, 3, 7, 0]);
    assert!(game.world().resource::<Match>().touched.len() > 40);

    // A peer that is late makes a game go back over the same ticks again, with new snapshots or the old.
    for (distance, saves_again) in [(1, true), (3, true), (6, false)] {
        let (mut game, mut history) = (puppet_show(), Vec::new());
        for now in 0..straight.len() {
            history.push(save(&mut game));
            assert_eq!(play(&mut game), straight[now], "tick {now}");
            let from = (now + 1).saturating_sub(distance);
            // The game knows no new ids for the entities of its old snapshots.
            if !saves_again && now > 64 {
                break;
            }
            load(&mut game, &history[from]);
            for tick in from..=now {
                if saves_again {
                    history[tick] = save(&mut game);
                }
                assert_eq!(play(&mut game), straight[tick], "tick {tick}, from {now} to {from}");
            }
        }
    }
}

fn restore(game: &mut Game, snapshot: &Snapshot) {
    game.world_mut().resource_mut::<Physics>().restore(snapshot).unwrap();
}

#[test]
fn after_a_restore_bodies_and_entities_match() {
    for as_bytes in [false, true] {
        let (mut game, floor) = Game::floored();
        let bullets = [0.0, 3.0, 6.0].map(|x| game.spawn(crate_at(x, 0.5, 0.0)));
        game.run(2);
        let snapshot = game.physics().snapshot();
        let snapshot =
            if as_bytes { Snapshot::from_bytes(&snapshot.to_bytes()).unwrap() } else { snapshot };
        let late = game.spawn(crate_at(9.0, 0.5, 0.0));
        game.run(1);
        game.edit(bullets[0]).despawn();
        game.run(1);
        game.edit(bullets[1]).despawn();
        restore(&mut game, &snapshot);
        assert_eq!(game.top(0.0, 0.0).unwrap().entity, floor);
        game.run(1);
        assert_eq!(
            [0.0, 3.0, 6.0, 9.0].map(|x| game.top(x, 0.0).unwrap().entity),
            [floor, floor, bullets[2], late]
        );
        assert_eq!(game.physics().body_count(), 3);
    }
}

#[test]
fn a_restore_alone_moves_entities_back_and_sends_the_same_ends() {
    for as_bytes in [false, true] {
        let (mut game, floor) = Game::floored();
        game.record::<CollisionStart>();
        game.record::<CollisionEnd>();
        let ball = game.spawn((
            crate_at(0.0, 0.5, 0.0),
            CollisionEventsEnabled,
            CollidingEntities::default(),
            TransformInterpolation,
        ));
        game.run(60);
        let snapshot = game.physics().snapshot();
        let snapshot =
            if as_bytes { Snapshot::from_bytes(&snapshot.to_bytes()).unwrap() } else { snapshot };
        game.take::<CollisionStart>();
        let ends = [(); 2].map(|()| {
            game.run(2);
            assert!(
                game.has::<Sleeping>(ball)
                    && game.get::<CollidingEntities>(ball).iter().eq([&floor])
            );
            near(game.place(ball).y, 0.5, SLOP);
            game.edit(ball).insert(LinearVelocity(Vec3::Y * 5.0));
            game.run(20);
            assert_eq!(
                (game.take::<CollisionStart>().len(), game.take::<CollisionEnd>().len()),
                (0, 1)
            );
            let place = game.place(ball);
            restore(&mut game, &snapshot);
            place
        });
        assert_eq!(ends[0], ends[1]);
    }
}

#[test]
fn an_edit_after_a_restore_counts_even_if_it_repeats_the_last_value() {
    let mut game = Game::empty();
    let lift = game.spawn((RigidBody::Kinematic, unit_cube()));
    game.run(1);
    let snapshot = game.physics().snapshot();
    for _ in 0..2 {
        game.get_mut::<LinearVelocity>(lift).0 = Vec3::Y;
        game.run(30);
        near(game.place(lift).y, 0.5, 1e-5);
        restore(&mut game, &snapshot);
    }
}

#[test]
fn any_disabling_component_counts() {
    #[derive(Component)]
    struct Pooled;
    let mut game = Game::of("".as_ref(), |app| app.register_disabling_component::<Pooled>());
    let body = game.spawn(crate_at(0.0, 0.0, 0.0));
    let part = game.spawn((ChildOf(body), unit_cube(), at(3.0, 0.0, 0.0)));
    game.run(1);
    for entity in [part, body] {
        game.edit(entity).insert(Pooled);
        game.run(1);
        assert_eq!(game.top(3.0, 0.0), None);
        game.edit(entity).remove::<Pooled>();
        game.run(1);
        assert_eq!(game.top(3.0, 0.0).unwrap().entity, part);
    }
}

#[test]
fn each_edit_in_a_crowd_counts_however_a_disabling_component_is_stored() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Pooled;
    let sparse = Game::of("".as_ref(), |app| app.register_disabling_component::<Pooled>());
    for mut game in [Game::of("".as_ref(), |_| {}), sparse] {
        let floating =
            |number: u8| (crate_at(3.0 * f32::from(number), 0.0, 0.0), GravityScale(0.0));
        let crowd: Vec<_> = (0..200).map(|number| game.spawn(floating(number))).collect();
        game.run(2);
        let (moved, thrown, dropped) = ([0, 63, 128], [64, 127, 199], [1, 129, 198]);
        for ((moved, thrown), dropped) in moved.into_iter().zip(thrown).zip(dropped) {
            game.get_mut::<Transform>(crowd[moved]).translation.z = 5.0;
            game.get_mut::<LinearVelocity>(crowd[thrown]).0 = Vec3::Z;
            game.get_mut::<GravityScale>(crowd[dropped]).0 = 1.0;
        }
        game.run(10);
        let physics = game.world().resource::<Physics>();
        for (number, &entity) in crowd.iter().enumerate() {
            let place = physics.body(physics.body_of(entity).unwrap()).unwrap().position();
            assert_eq!(
                [place.z == 5.0, place.z > 0.0 && place.z < 1.0, place.y < 0.0],
                [moved, thrown, dropped].map(|edited| edited.contains(&number))
            );
        }
    }
}

#[test]
fn a_restore_writes_nothing_into_what_rests() {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::splat(0.3)];
    let [mut straight, mut game] = [(); 2].map(|()| Game::empty());
    let mut all = Vec::new();
    for game in [&mut straight, &mut game] {
        all = (0..30u8)
            .map(|number| {
                let along = f32::from(number);
                let place = at(3.1 * along, 0.7, 0.0).with_rotation(Quat::from_rotation_y(along));
                let body = (
                    Tag(number.into()),
                    Collider::convex_hull(corners),
                    place,
                    LinearVelocity(Vec3::Y),
                );
                match number % 3 {
                    0 => game.spawn((body, RigidBody::Dynamic, Sleeping)),
                    1 => game.spawn((body, RigidBody::Static)),
                    _ => game.spawn((body, RigidBody::Animated, RigidBodyDisabled)),
                }
            })
            .collect();
        game.init_resource::<Match>();
        game.run(2);
    }
    let saved = save(&mut game);
    all.iter().for_each(|&own| game.get_mut::<Transform>(own).translation.y += 1.0);
    game.run(2);
    load(&mut game, &saved);
    [&mut straight, &mut game].into_iter().for_each(|own| own.run(1));
    let motion = |game: &Game, own| (game.get::<Transform>(own), game.velocity(own));
    all.into_iter().for_each(|own| assert_eq!(motion(&game, own), motion(&straight, own)));
}
