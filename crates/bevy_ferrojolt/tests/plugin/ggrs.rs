//! Sessions of the real `bevy_ggrs`.

use crate::arena::*;
use crate::figures::figure;
use crate::support::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers};

type Config = GgrsConfig<u8>;

const TICKS: u32 = 70;

/// Each tick is played `1 + check_distance` times.
pub fn session(check_distance: usize) -> Game {
    let inputs = |mut commands: Commands, players: Res<LocalPlayers>| {
        commands.insert_resource(LocalInputs::<Config>(
            players.0.iter().map(|&player| (player, 0)).collect(),
        ));
    };
    let builder = SessionBuilder::<Config>::new()
        .with_num_players(1)
        .unwrap()
        .with_check_distance(check_distance);
    let mut app = App::new();
    let physics = FerrojoltPlugin::new(GgrsSchedule)
        .world_settings(WorldSettings::default().max_bodies(1000).worker_threads(1));
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), GgrsPlugin::<Config>::default()))
        .add_plugins((physics, FerrojoltGgrsPlugin))
        .init_asset::<Mesh>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(std::time::Duration::from_secs_f64(
            1.0 / 60.0,
        )))
        .insert_resource(Session::SyncTest(builder.start_synctest_session().unwrap()))
        .add_systems(ReadInputs, inputs)
        .add_observer(|mismatch: On<SyncTestMismatch>| panic!("{:?}", mismatch.event()));
    Game(app)
}

/// A bullet dies by each way of despawning in turn.
fn arena(check_distance: usize, menu_entities: usize) -> (Match, Vec<(Tag, Transform)>, u64) {
    let expire = |mut commands: Commands, state: Res<Match>, bullets: Query<(Entity, &Bullet)>| {
        for (entity, _) in bullets.iter().filter(|(_, bullet)| bullet.dies_at == state.tick) {
            match state.tick % 2 {
                0 => commands.entity(entity).despawn(),
                _ => commands.entity(entity).despawn_rollback(),
            }
        }
    };
    let mut game = session(check_distance);
    game.register_required_components::<Tag, Rollback>()
        .rollback_component_with_copy::<Tag>()
        .rollback_component_with_copy::<Bullet>()
        .rollback_component_with_copy::<Transform>()
        .rollback_resource_with_clone::<Match>()
        .add_systems(
            GgrsSchedule,
            (keep_score::<0>, play, expire).chain().before(PhysicsSystems::Prepare),
        )
        .add_systems(GgrsSchedule, keep_score::<1>.after(PhysicsSystems::Writeback));
    let menu: Vec<Entity> = (0..menu_entities).map(|_| game.spawn(())).collect();
    menu.into_iter().for_each(|entity| game.edit(entity).despawn());
    spawn_arena(game.world_mut());
    while game.world().resource::<Match>().tick < TICKS {
        game.update();
    }
    outcome(game.world_mut())
}

#[test]
fn a_sync_test_passes_and_ends_as_a_straight_run_does() {
    let straight = arena(0, 0);
    assert!(straight.0.is_eventful(0), "{:?}", straight.0);
    assert_eq!(arena(4, 300), straight);
}

#[test]
fn a_ragdoll_that_walks_falls_on_a_crate_rises_and_goes_is_rolled_back() {
    /// After each tick the world's hash, its number of bodies, and the `Transform` of a bone.
    #[derive(Resource, Clone, Debug, Default, PartialEq)]
    struct Story(Vec<(u64, usize, Option<Transform>)>);

    let [straight, replayed] = [0, 4].map(|check_distance| {
        let mut game = session(check_distance);
        game.spawn((Collider::cuboid(20.0, 2.0, 20.0), at(0.0, -1.0, 0.0)));
        let load = game.spawn((crate_at(0.0, 0.5, 1.3), Mass(2.0), Rollback));
        let (root, bones) = figure(&mut game, Ragdoll::default());
        game.edit(root).insert_recursive::<Children>(Rollback);
        let arm = bones[2];
        let play =
            move |mut commands: Commands, story: Res<Story>, mut all: Query<&mut Transform>| {
                let limp = Ragdoll::default().limp(true);
                match story.0.len() {
                    0..12 => {
                        all.get_mut(root).unwrap().translation.z += 3.0 * DT;
                        all.get_mut(arm).unwrap().rotate_y(0.05);
                    }
                    12 | 42 | 54 => _ = commands.entity(root).insert(limp),
                    36 => _ = commands.entity(root).insert(limp.limp(false)),
                    48 => _ = commands.entity(root).remove::<Ragdoll>(),
                    62 => commands.entity(root).despawn_rollback(),
                    _ => {}
                }
            };
        let note = move |mut story: ResMut<Story>,
                         physics: Res<Physics>,
                         all: Query<&Transform>| {
            story.0.push((physics.state_hash(), physics.body_count(), all.get(arm).ok().copied()))
        };
        game.init_resource::<Story>()
            .rollback_resource_with_clone::<Story>()
            .add_systems(GgrsSchedule, play.before(PhysicsSystems::Prepare))
            .add_systems(GgrsSchedule, note.after(PhysicsSystems::Writeback));
        while game.world().resource::<Story>().0.len() < TICKS as usize {
            game.update();
        }
        assert!(game.get::<Transform>(load).translation.z > 1.35, "it has struck the crate");
        game.world().resource::<Story>().clone()
    });
    assert_eq!([5, 47, 50, 60, 65].map(|tick| straight.0[tick].1), [9, 9, 2, 9, 2]);
    for (tick, (straight, replayed)) in straight.0.iter().zip(&replayed.0).enumerate() {
        assert_eq!(straight, replayed, "tick {tick}");
    }
}
