//! What the plugin adds to a bare step. `docs/benchmarks.md` has the figures and the method.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ferrojolt::ferrojolt::math::to_rvec3;
use bevy_ferrojolt::ferrojolt::{BodySettings, PhysicsWorld};
use bevy_ferrojolt::prelude::*;
use std::time::Instant;

const BOXES: u16 = 10_000;
const STEPS: u16 = 5;
const SETTLING_ROUNDS: usize = 10;

#[derive(Clone, Copy)]
struct Scene {
    name: &'static str,
    layers: u16,
    /// Of the lowest layer above the ground, in metres. Up there is no gravity.
    height: f32,
    velocity: Vec3,
    sleeps: bool,
}

const STACKED: Scene = Scene {
    name: "awake, in stacks of four",
    layers: 4,
    height: 0.0,
    velocity: Vec3::ZERO,
    sleeps: false,
};
const SCENES: [Scene; 4] = [
    STACKED,
    Scene { name: "sliding apart on the ground", layers: 1, velocity: Vec3::X, ..STACKED },
    Scene {
        name: "flying, with no contacts",
        layers: 1,
        height: 50.0,
        velocity: Vec3::X,
        ..STACKED
    },
    Scene { name: "asleep", sleeps: true, ..STACKED },
];

impl Scene {
    fn places(self) -> impl Iterator<Item = Vec3> {
        (0..BOXES).map(move |number| {
            let (column, layer) = (number / self.layers, number % self.layers);
            let cell = Vec3::from([column % 100, layer, column / 100].map(f32::from));
            cell * Vec3::new(2.0, 1.0, 2.0) + Vec3::Y * (0.5 + self.height)
        })
    }

    fn gravity_scale(self) -> f32 {
        f32::from(self.height == 0.0)
    }

    fn friction(self) -> f32 {
        if self.velocity == Vec3::ZERO { 0.5 } else { 0.0 }
    }

    fn bare(self) -> Result<PhysicsWorld> {
        let mut world = PhysicsWorld::new(WorldSettings::default())?;
        world.create_body(
            &Shape::new_plane(Vec3::Y, 0.0, 1000.0)?,
            &BodySettings::new_static().friction(0.5),
        )?;
        let cube = Shape::new_box(Vec3::splat(0.5))?;
        let body = BodySettings::new_dynamic()
            .friction(self.friction())
            .linear_damping(0.0)
            .gravity_scale(self.gravity_scale())
            .linear_velocity(self.velocity)
            .allow_sleeping(self.sleeps);
        for place in self.places() {
            world.create_body(&cube, &body.position(to_rvec3(place)))?;
        }
        Ok(world)
    }

    /// Without Bevy's own work on transforms.
    fn app(self) -> App {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, FerrojoltPlugin::default()))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.world_mut().spawn(Collider::half_space(Dir3::Y));
        for place in self.places() {
            let body =
                (RigidBody::Dynamic, Friction(self.friction()), GravityScale(self.gravity_scale()));
            let start = (Transform::from_translation(place), LinearVelocity(self.velocity));
            let mut entity = app.world_mut().spawn((body, Collider::cuboid(1.0, 1.0, 1.0), start));
            if !self.sleeps {
                entity.insert(SleepingDisabled);
            }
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
    let rounds = std::env::var("ROUNDS").map_or(Ok(61), |rounds| rounds.parse::<usize>())?.max(1);
    println!("| 10,000 boxes | bare step, ms | app update, ms | ratio |\n|---|---|---|---|");
    for scene in SCENES {
        let (mut bare, mut app) = (scene.bare()?, scene.app());
        let round = |_| {
            [milliseconds_each(|| _ = bare.step(1.0 / 64.0)), milliseconds_each(|| app.update())]
        };
        let times: Vec<[f32; 2]> = (0..SETTLING_ROUNDS + rounds).map(round).collect();
        for world in [&bare, &**app.world().resource::<Physics>()] {
            let mut awake = Vec::new();
            world.read_active_bodies(&mut awake);
            assert_eq!(awake.len(), if scene.sleeps { 0 } else { usize::from(BOXES) });
        }
        let [bare, app] = [0, 1].map(|side| {
            times[SETTLING_ROUNDS..].iter().map(|own| own[side]).fold(f32::INFINITY, f32::min)
        });
        let ratio = if scene.sleeps { String::new() } else { format!("{:.2}", app / bare) };
        println!("| {} | {bare:.2} | {app:.2} | {ratio} |", scene.name);
    }
    Ok(())
}
