//! Schedules, pausing and interpolation.

use crate::support::*;
use std::time::Duration;

fn glider(game: &mut Game) -> Entity {
    game.spawn((crate_at(0.0, 0.0, 0.0), GravityScale(0.0), LinearVelocity(Vec3::X)))
}

fn frames_of(game: &mut Game, seconds: f32) {
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
}

#[test]
fn it_steps_in_the_chosen_schedule_by_that_ones_time() {
    let mut game = Game::with(FerrojoltPlugin::new(PostUpdate).interpolate_all(true), default());
    let entity = glider(&mut game);
    frames_of(&mut game, 0.005);
    for frame in 1..=10u8 {
        game.run(1);
        near(game.place(entity).x, 0.005 * f32::from(frame), 1e-6);
    }
}

#[test]
fn systems_can_be_put_between_the_sets() {
    #[derive(Resource, Default)]
    struct Trace(Vec<(usize, f32)>);
    let note = || {
        |physics: Res<Physics>, body: Single<&Transform>, mut trace: ResMut<Trace>| {
            trace.0.push((physics.body_count(), (body.translation.x / DT).round()));
        }
    };
    let mut game = Game::empty();
    glider(&mut game);
    use PhysicsSystems::{Prepare, Step, Writeback};
    let systems =
        (note().before(Prepare), note().after(Step).before(Writeback), note().after(Writeback));
    game.init_resource::<Trace>().add_systems(FixedPostUpdate, systems);
    game.run(1);
    assert_eq!(game.world().resource::<Trace>().0, [(0, 0.0), (1, 0.0), (1, 1.0)]);
}

#[test]
fn a_pause_stops_time_but_not_edits_and_lets_single_steps_through() {
    let mut game = Game::empty();
    let entity = glider(&mut game);
    game.world_mut().resource_mut::<PhysicsClock>().pause();
    game.edit(entity).insert((Mass(1.0), ExternalForce::new(Vec3::Y)));
    game.run(10);
    assert_eq!((game.place(entity), game.top(0.0, 0.0).unwrap().entity), (Vec3::ZERO, entity));

    game.world_mut().resource_mut::<PhysicsClock>().step_once();
    game.run(10);
    near(game.place(entity).x, DT, 1e-6);
    near(game.velocity(entity).y, DT, 1e-6);
    assert!(game.world().resource::<PhysicsClock>().is_paused());
    game.world_mut().resource_mut::<PhysicsClock>().unpause();
    game.run(10);
    near(game.place(entity).x, 11.0 * DT, 1e-6);
}

#[test]
fn interpolation_moves_evenly_and_leaves_the_simulation_alone() {
    let mut game = Game::empty();
    let [smooth, plain] = [0.0, 5.0].map(|z| {
        game.spawn((crate_at(0.0, 0.0, z), LinearVelocity(Vec3::X), AngularVelocity(Vec3::Y)))
    });
    game.edit(smooth).insert(TransformInterpolation);
    let same_in_fixed_schedules = move |transforms: Query<&Transform>| {
        let [a, b] = transforms.get_many([smooth, plain]).unwrap();
        assert_eq!((a.translation.xy(), a.rotation), (b.translation.xy(), b.rotation));
    };
    game.add_systems(FixedUpdate, same_in_fixed_schedules);
    frames_of(&mut game, 0.007);
    game.run(5);
    for _ in 0..100 {
        let before = game.place(smooth).x;
        game.run(1);
        near(game.place(smooth).x - before, 0.007, 1e-5);
    }
    assert_eq!(game.body(smooth).position().xy(), game.body(plain).position().xy());
}

#[test]
fn an_interpolated_body_can_be_turned_and_teleported_and_rests_when_paused() {
    let mut game = Game::with(FerrojoltPlugin::default().interpolate_all(true), default());
    let entity = glider(&mut game);
    frames_of(&mut game, 0.007);
    for _ in 0..100 {
        game.get_mut::<Transform>(entity).rotate_y(0.01);
        game.run(1);
    }
    // Turning it in each frame must not set it back to where it is shown.
    let simulated = game.world().resource::<Time<Fixed>>().elapsed_secs();
    near(to_vec3(game.body(entity).position()).x, simulated, 1e-4);
    near(game.get::<Transform>(entity).rotation.to_scaled_axis().y, 1.0, 1e-3);

    game.get_mut::<Transform>(entity).translation.x = 100.0;
    for _ in 0..5 {
        game.run(1);
        near(game.place(entity).x, 100.0, 3.0 * DT);
    }
    game.world_mut().resource_mut::<PhysicsClock>().pause();
    game.run(5);
    near(game.place(entity), to_vec3(game.body(entity).position()), 1e-6);
}

#[test]
fn nothing_is_missed_at_a_low_tick_rate() {
    let mut game = Game::empty();
    let [gone, changed] =
        [0.0, 5.0].map(|x| game.spawn((unit_cube(), at(x, 0.0, 0.0), Friction(0.1))));
    game.run(1);
    frames_of(&mut game, DT / 50.0);
    game.edit(gone).despawn();
    game.edit(changed).remove::<Friction>();
    game.run(60);
    assert_eq!((game.physics().body_count(), game.body(changed).friction()), (1, 0.5));
}

#[test]
fn a_spawn_is_seen_after_startup_or_at_once_on_request() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, FerrojoltPlugin::default()));
    app.add_systems(Startup, |mut commands: Commands| _ = commands.spawn(unit_cube()));
    app.update();
    assert_eq!(app.world().resource::<Physics>().body_count(), 1);

    let spawn = |mut commands: Commands| {
        commands.spawn(unit_cube());
        commands.run_schedule(PhysicsSync);
    };
    app.world_mut().run_system_once(spawn).unwrap();
    assert_eq!(app.world().resource::<Physics>().body_count(), 2);
}

#[test]
fn a_platform_carries_its_cargo_smoothly_wherever_and_however_often_it_is_moved() {
    let slide = || {
        |time: Res<Time>, mut all: Query<(&RigidBody, &mut Transform)>| {
            let platforms = all.iter_mut().filter(|(kind, _)| **kind == RigidBody::Animated);
            platforms.for_each(|(_, mut own)| own.translation.x += 4.0 * time.delta_secs());
        }
    };
    for (rate, unevenness, in_update) in [
        (30.0, 0.0, true),
        (45.0, 0.0, true),
        (144.0, 0.0, true),
        (50.0, 0.5, true),
        (144.0, 0.0, false),
    ] {
        let mut game = Game::with(FerrojoltPlugin::default().interpolate_all(true), default());
        let platform =
            game.spawn((RigidBody::Animated, Collider::cuboid(20.0, 1.0, 9.0), Friction(1.0)));
        let cargo =
            game.spawn((crate_at(0.0, 1.0, 0.0), Friction(1.0), LinearVelocity(Vec3::X * 4.0)));
        match in_update {
            true => game.add_systems(Update, slide()),
            false => game.add_systems(FixedUpdate, slide()),
        };
        let (mut rng, mut time, mut lead) = (fastrand::Rng::with_seed(1), 0.0, None);
        while time < 1.2 {
            let (frame, before) =
                ((1.0 + unevenness * (2.0 * rng.f32() - 1.0)) / rate, game.place(platform).x);
            frames_of(&mut game, frame);
            game.run(1);
            time += frame;
            if time > 0.4 {
                let now = game.place(platform).x - game.place(cargo).x;
                near(now, *lead.get_or_insert(now), 0.01);
                near((game.place(platform).x - before) / frame, 4.0, 0.1);
            }
        }
        near(
            game.get::<Transform>(platform).translation.x,
            4.0 * time,
            if in_update { 1e-3 } else { 0.1 },
        );
    }
}
