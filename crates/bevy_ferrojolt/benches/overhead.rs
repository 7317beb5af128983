//! What the plugin adds to a bare step. `docs/benchmarks.md` has the figures and the method.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ferrojolt::ferrojolt::math::to_rvec3;
use bevy_ferrojolt::ferrojolt::{BodySettings, PhysicsWorld};
use bevy_ferrojolt::prelude::*;
use std::time::Instant;

const SIDE: u16 = 100;
const STEPS: u16 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scene {
    Sliding,
    Flying,
    Asleep,
}

impl Scene {
    fn boxes(self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let height = if self == Self::Flying { 50.0 } else { 0.5 };
        let velocity = if self == Self::Asleep { Vec3::ZERO } else { Vec3::X };
        let place = move |at: u16| {
            Vec3::new(f32::from(at % SIDE) * 2.0, height, f32::from(at / SIDE) * 2.0)
        };
        (0..SIDE * SIDE).map(move |at| (place(at), velocity))
    }

    fn gravity_scale(self) -> f32 {
        if self == Self::Flying { 0.0 } else { 1.0 }
    }

    fn bare(self) -> Result<PhysicsWorld> {
        let mut world = PhysicsWorld::new(WorldSettings::default())?;
        world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 1000.0)?, &BodySettings::new_static())?;
        let cube = Shape::new_box(Vec3::splat(0.5))?;
        let body = BodySettings::new_dynamic()
            .friction(0.0)
            .linear_damping(0.0)
            .gravity_scale(self.gravity_scale());
        for (at, velocity) in self.boxes() {
            world.create_body(&cube, &body.position(to_rvec3(at)).linear_velocity(velocity))?;
        }
        Ok(world)
    }

    /// The plugin's schedule is all that runs, without Bevy's own work on transforms.
    fn app(self) -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, FerrojoltPlugin::default()))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.world_mut().spawn(Collider::half_space(Dir3::Y));
        for (at, velocity) in self.boxes() {
            let body = (RigidBody::Dynamic, Friction(0.0), GravityScale(self.gravity_scale()));
            let start = (Transform::from_translation(at), LinearVelocity(velocity));
            app.world_mut().spawn((body, Collider::cuboid(1.0, 1.0, 1.0), start));
        }
        app
    }
}

fn milliseconds_each(mut step: impl FnMut()) -> f32 {
    let start = Instant::now();
    (0..STEPS).for_each(|_| step());
    start.elapsed().as_secs_f32() * 1e3 / f32::from(STEPS)
}

fn main() -> Result {
    let rounds = std::env::var("ROUNDS").map_or(Ok(30), |rounds| rounds.parse::<u32>())?;
    println!("| 10,000 boxes | bare step, ms | app update, ms | ratio |\n|---|---|---|---|");
    for scene in [Scene::Sliding, Scene::Flying, Scene::Asleep] {
        let (mut bare, mut app, mut best) = (scene.bare()?, scene.app(), [f32::MAX; 2]);
        // The first five rounds let the boxes settle.
        for round in 0..5 + rounds {
            let times = [
                milliseconds_each(|| _ = bare.step(1.0 / 64.0)),
                milliseconds_each(|| app.update()),
            ];
            if round >= 5 {
                best = [0, 1].map(|side| best[side].min(times[side]));
            }
        }
        for world in [&bare, &**app.world().resource::<Physics>()] {
            let mut awake = Vec::new();
            world.active_bodies(&mut awake);
            assert_eq!(
                awake.len(),
                if scene == Scene::Asleep { 0 } else { usize::from(SIDE * SIDE) }
            );
        }
        println!("| {scene:?} | {:.3} | {:.3} | {:.2} |", best[0], best[1], best[1] / best[0]);
    }
    Ok(())
}
