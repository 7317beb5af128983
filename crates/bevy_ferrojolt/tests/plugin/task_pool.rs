//! Steps on Bevy's threads. `compare/bevy` runs this file too, as only its Bevy has any.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;
use bevy::time::TimeUpdateStrategy;
use bevy_ferrojolt::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const TICKS: usize = 40;

fn pile(use_task_pool: bool) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, FerrojoltPlugin::default().use_task_pool(use_task_pool)))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.world_mut().spawn(Collider::half_space(Dir3::Y));
    for number in 0..600u16 {
        let cell = Vec3::from([number % 10, number / 100, number / 10 % 10].map(f32::from));
        let place = cell * 1.1 + Vec3::new(0.2 * cell.y, 0.5, 0.0);
        let body = (RigidBody::Dynamic, Collider::default(), ContactHookEnabled, SleepingDisabled);
        app.world_mut().spawn((body, Transform::from_translation(place)));
    }
    app.update();
    app
}

fn hash(app: &App) -> u64 {
    app.world().resource::<Physics>().state_hash()
}

#[test]
fn a_pile_ends_alike_on_bevys_threads() {
    let [mut own, mut shared] = [false, true].map(pile);
    let helped = Arc::new(AtomicBool::new(false));
    let noted = helped.clone();
    shared.insert_resource(ContactHook::new(move |_, _| {
        let is_bevys = std::thread::current().name().is_some_and(|own| own.contains("Pool"));
        noted.fetch_or(is_bevys, Ordering::Relaxed);
    }));
    own.insert_resource(ContactHook::new(|_, _| {}));
    let has_threads = bevy::tasks::cfg::multi_threaded!();
    // A step waits for no helper, so on a busy machine many may pass without one.
    for tick in 0..100 * TICKS {
        own.update();
        shared.update();
        assert_eq!(hash(&own), hash(&shared), "tick {tick}");
        if tick >= TICKS && helped.load(Ordering::Relaxed) == has_threads {
            return;
        }
    }
    panic!("no thread of Bevy's has helped");
}

#[test]
fn systems_on_all_of_bevys_threads_step_at_once() {
    let step = |mut physics: ResMut<Physics>| {
        (0..TICKS).for_each(|_| assert!(physics.step(1.0 / 60.0).unwrap().is_complete()))
    };
    let [mut own, mut shared] = [false, true].map(pile);
    for app in [&mut own, &mut shared] {
        app.add_systems(Update, step).world_mut().run_schedule(Update);
    }
    assert_eq!(hash(&shared), hash(&own));

    // No thread is left to help.
    let pool = ComputeTaskPool::get();
    let mut apps: Vec<App> = (0..=pool.thread_num()).map(|_| pile(true)).collect();
    pool.scope(|scope| {
        for world in apps.iter_mut().map(App::world_mut) {
            scope.spawn(async move { world.run_system_once(step).unwrap() });
        }
    });
    apps.iter().for_each(|app| assert_eq!(hash(app), hash(&own)));
}
