//! A level, a bot that plays it, and a referee that judges each step.

mod bot;
mod driver;
mod game;
mod level;
mod models;
#[path = "../obj.rs"]
mod obj;
mod referee;

pub use models::Models;

use fastrand::Rng;
use ferrojolt::prelude::math::Vec3;
use std::collections::BTreeMap;
use std::fmt;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, Debug)]
pub struct Playtest {
    pub seed: u64,
    /// Of game time. The bot finishes what it has begun.
    pub seconds: f64,
    /// Steps a second.
    pub rate: f32,
}

impl Playtest {
    pub fn play(self, models: &Models) -> Outcome<Report> {
        let mut rng = Rng::with_seed(self.seed);
        let level = level::Level::build(models, &mut rng)?;
        let mut bot = bot::Bot::new(game::Game::new(level, 1.0 / self.rate)?, rng);
        while bot.game.report.seconds < self.seconds {
            bot.play_on()?;
        }
        Ok(bot.game.report)
    }
}

#[derive(Default)]
pub struct Report {
    pub seconds: f64,
    /// How much the bot did of each thing.
    pub totals: BTreeMap<&'static str, f64>,
    pub faults: Vec<String>,
}

impl Report {
    fn count(&mut self, what: &'static str, amount: f32) {
        *self.totals.entry(what).or_default() += f64::from(amount);
    }

    fn fault(&mut self, what: impl fmt::Display) {
        self.faults.push(format!("at {:.3} s: {what}", self.seconds));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "seconds played: {:.0}", self.seconds)?;
        self.totals.iter().try_for_each(|(what, amount)| writeln!(out, "{what}: {amount:.0}"))?;
        self.faults.iter().try_for_each(|fault| writeln!(out, "FAULT {fault}"))
    }
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// Level, at an angle from +X towards +Z.
fn heading(angle: f32) -> Vec3 {
    Vec3::new(angle.cos(), 0.0, angle.sin())
}
