//! A whole Bevy frame with one tick, on three physics plugins. `docs/benchmarks.md` has the figures.
//!
//! `ROUNDS` sets how often each scene is played.

mod engines;
mod scenes;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use engines::Engine;
use scenes::Scene;
use std::time::Instant;

const STRETCHES: usize = 30;
const TICKS_PER_STRETCH: usize = 10;

struct Run {
    app: App,
    bodies: Vec<Entity>,
}

impl Run {
    fn new(engine: Engine, scene: &Scene) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin))
            .insert_resource(Time::<Fixed>::from_hz(60.0))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        let bodies = engine(&mut app, scene);
        app.finish();
        app.cleanup();
        // These make the bodies.
        (0..2).for_each(|_| app.update());
        Self { app, bodies }
    }

    fn stretch(&mut self) -> f64 {
        let start = Instant::now();
        (0..TICKS_PER_STRETCH).for_each(|_| self.app.update());
        start.elapsed().as_secs_f64()
    }

    /// How many bodies have ended where they should not.
    fn strays(&self, scene: &Scene) -> usize {
        let place = |&entity| {
            self.app
                .world()
                .get::<GlobalTransform>(entity)
                .map_or(Vec3::NAN, GlobalTransform::translation)
        };
        scene
            .bodies
            .iter()
            .zip(self.bodies.iter().map(place))
            .filter(|&(&(_, from), to)| !(scene.is_sound)(from, to))
            .count()
    }
}

fn main() -> Result {
    let rounds = std::env::var("ROUNDS").map_or(Ok(5), |rounds| rounds.parse::<usize>())?.max(1);
    let names = engines::ALL.map(|(name, _)| name).join(" | ");
    println!("| ms a frame | {names} | ours over the faster |\n|---|---|---|---|---|");
    for scene in scenes::all() {
        // The engines take turns, and each stretch keeps its best time, since few runs escape all disturbance.
        let (mut best, mut strays) = ([[f64::INFINITY; 3]; STRETCHES], [0; 3]);
        for _ in 0..rounds {
            let mut runs = engines::ALL.map(|(_, engine)| Run::new(engine, &scene));
            for times in &mut best {
                runs.iter_mut().zip(times).for_each(|(run, time)| *time = time.min(run.stretch()));
            }
            strays = runs.map(|run| run.strays(&scene));
        }
        let ticks = (STRETCHES * TICKS_PER_STRETCH) as f64;
        let times = [0, 1, 2]
            .map(|engine| best.iter().map(|times| times[engine]).sum::<f64>() * 1e3 / ticks);
        let cells = [0, 1, 2].map(|engine| match strays[engine] {
            0 => format!("{:.2}", times[engine]),
            count => format!("{:.2} ({count} astray)", times[engine]),
        });
        println!(
            "| {} | {} | {:.2} |",
            scene.name,
            cells.join(" | "),
            times[0] / times[1].min(times[2])
        );
    }
    Ok(())
}
