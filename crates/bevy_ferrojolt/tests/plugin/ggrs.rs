//! Sessions of the real `bevy_ggrs`.

use crate::arena::*;
use crate::support::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers};

type Config = GgrsConfig<u8>;

const TICKS: u32 = 70;

/// Each tick is played `1 + check_distance` times. A bullet dies by each way of despawning in turn.
fn session(check_distance: usize, menu_entities: usize) -> (Match, Vec<(Tag, Transform)>, u64) {
    let inputs = |mut commands: Commands, players: Res<LocalPlayers>| {
        commands.insert_resource(LocalInputs::<Config>(
            players.0.iter().map(|&player| (player, 0)).collect(),
        ));
    };
    let expire = |mut commands: Commands, state: Res<Match>, bullets: Query<(Entity, &Bullet)>| {
        for (entity, _) in bullets.iter().filter(|(_, bullet)| bullet.dies_at == state.tick) {
            match state.tick % 2 {
                0 => commands.entity(entity).despawn(),
                _ => commands.entity(entity).despawn_rollback(),
            }
        }
    };
    let mut app = App::new();
    let physics = FerrojoltPlugin::new(GgrsSchedule)
        .world_settings(WorldSettings::default().max_bodies(1000).worker_threads(1));
    app.add_plugins((
        MinimalPlugins,
        GgrsPlugin::<Config>::default(),
        physics,
        FerrojoltGgrsPlugin,
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(std::time::Duration::from_secs_f64(
        1.0 / 60.0,
    )))
    .register_required_components::<Tag, Rollback>()
    .rollback_component_with_copy::<Tag>()
    .rollback_component_with_copy::<Bullet>()
    .rollback_component_with_copy::<Transform>()
    .rollback_resource_with_clone::<Match>()
    .add_systems(ReadInputs, inputs)
    .add_systems(
        GgrsSchedule,
        (keep_score::<0>, play, expire).chain().before(PhysicsSystems::Prepare),
    )
    .add_systems(GgrsSchedule, keep_score::<1>.after(PhysicsSystems::Writeback))
    .add_observer(|mismatch: On<SyncTestMismatch>| panic!("{:?}", mismatch.event()));
    let menu: Vec<Entity> =
        (0..menu_entities).map(|_| app.world_mut().spawn_empty().id()).collect();
    menu.into_iter().for_each(|entity| _ = app.world_mut().despawn(entity));
    spawn_arena(app.world_mut());
    let builder = SessionBuilder::<Config>::new()
        .with_num_players(1)
        .unwrap()
        .with_check_distance(check_distance);
    app.insert_resource(Session::SyncTest(builder.start_synctest_session().unwrap()));
    while app.world().resource::<Match>().tick < TICKS {
        app.update();
    }
    outcome(app.world_mut())
}

#[test]
fn a_sync_test_passes_and_ends_as_a_straight_run_does() {
    let straight = session(0, 0);
    assert!(
        straight.0.score[0].iter().all(|&count| count > 0) && straight.0.slept > 0,
        "{:?}",
        straight.0
    );
    assert_eq!(session(4, 300), straight);
}
