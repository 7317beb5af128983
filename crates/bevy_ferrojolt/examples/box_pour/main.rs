//! Boxes and balls pour onto static boxes, held in a plane, and are despawned when they fall away.
//!
//! `cargo run -p bevy_ferrojolt --example box_pour` runs headless and checks the outcome.
//! With `--features example-window` it opens a window.

#[cfg(feature = "example-window")]
mod window;

use bevy::prelude::*;
use bevy::time::common_conditions::on_timer;
use bevy_ferrojolt::prelude::*;
use std::time::Duration;

const SIZE: f32 = 0.3;
const FLOOR_TOP: f32 = -2.0;
const ABYSS: f32 = -20.0;

#[derive(Resource)]
struct Tap {
    rng: fastrand::Rng,
    poured: usize,
    lost: usize,
}

fn scene(app: &mut App) {
    app.add_plugins(FerrojoltPlugin::default().interpolate_all(true))
        .insert_resource(Tap { rng: fastrand::Rng::with_seed(1), poured: 0, lost: 0 })
        .add_systems(Startup, spawn_level)
        .add_systems(
            FixedUpdate,
            (pour.run_if(on_timer(Duration::from_millis(100))), despawn_fallen),
        );
}

fn spawn_level(mut commands: Commands) {
    commands
        .spawn((Collider::cuboid(10.0, 2.0, 1.0), Transform::from_xyz(0.0, FLOOR_TOP - 1.0, 0.0)));
    for (x, y, angle) in [(-0.6, 1.2, -0.4), (1.6, -0.2, 0.3)] {
        let ramp = Transform::from_xyz(x, y, 0.0).with_rotation(Quat::from_rotation_z(angle));
        commands.spawn((Collider::cuboid(2.5, 0.2, 1.0), ramp));
    }
}

fn pour(mut commands: Commands, mut tap: ResMut<Tap>) {
    tap.poured += 1;
    let collider = match tap.poured % 2 {
        0 => Collider::cuboid(SIZE, SIZE, SIZE),
        _ => Collider::sphere(SIZE / 2.0),
    };
    let mut scatter = || Vec3::new(tap.rng.f32() - 0.5, tap.rng.f32() - 0.5, 0.0);
    commands.spawn((
        (RigidBody::Dynamic, collider, LockedAxes::PLANE_XY, Friction(0.2)),
        Transform::from_translation(Vec3::new(-0.8, 3.2, 0.0) + scatter()),
        LinearVelocity(scatter()),
    ));
}

fn despawn_fallen(
    mut commands: Commands,
    bodies: Query<(Entity, &Transform), With<RigidBody>>,
    mut tap: ResMut<Tap>,
) {
    for (entity, _) in bodies.iter().filter(|(_, transform)| transform.translation.y < ABYSS) {
        commands.entity(entity).despawn();
        tap.lost += 1;
    }
}

#[cfg(feature = "example-window")]
fn main() -> AppExit {
    App::new().add_plugins((window::plugin, scene)).run()
}

#[cfg(not(feature = "example-window"))]
fn main() -> Result<(), String> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, scene))
        .insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1));
    (0..64 * 40).for_each(|_| app.update());

    let world = app.world_mut();
    world.run_schedule(PhysicsSync);
    let mut bodies = world.query_filtered::<&Transform, With<RigidBody>>();
    let places: Vec<Vec3> = bodies.iter(world).map(|transform| transform.translation).collect();
    let over_floor = || places.iter().filter(|at| at.x.abs() < 4.8);
    let Tap { poured, lost, .. } = *world.resource();
    println!("poured {poured}: {} are over the floor, and {lost} fell away", over_floor().count());
    let checks = [
        ("all stay in the plane", places.iter().all(|at| at.z.abs() < 1e-4)),
        (
            "none sinks into the floor",
            over_floor().all(|at| at.y > FLOOR_TOP + SIZE / 4.0 || at.y < FLOOR_TOP - 2.0),
        ),
        ("they pile up", over_floor().count() > 50),
        ("some fall away", lost > 10),
        ("those leave the world", world.resource::<Physics>().body_count() == 3 + poured - lost),
    ];
    checks
        .iter()
        .find(|(_, holds)| !holds)
        .map_or(Ok(()), |(what, _)| Err(format!("not true: {what}")))
}

#[cfg(not(feature = "example-window"))]
#[test]
fn the_outcome_is_right() -> Result<(), String> {
    main()
}
