//! A seeded bot walks, jumps, crouches, throws things and drives through a small level. The run fails if
//! anything sticks, shakes, falls through or gains speed from nowhere.
//!
//! `cargo run --release --example playtest -- [FOLDER] [--seconds 3600] [--seed 1] [--rate 60]`. The folder
//! holds the models of KayKit's Dungeon Remastered that `models.rs` names. Without one it makes its own.

#[path = "shared/playtest/mod.rs"]
mod playtest;

use playtest::{Models, Outcome, Playtest};

fn main() -> Outcome {
    let mut run = Playtest { seed: 1, seconds: 120.0, rate: 60.0 };
    let (mut arguments, mut folder) = (std::env::args().skip(1), None);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
        match argument.as_str() {
            "--seconds" => run.seconds = value()?.parse()?,
            "--seed" => run.seed = value()?.parse()?,
            "--rate" => run.rate = value()?.parse()?,
            option if option.starts_with("--") => return Err(format!("unknown {option}").into()),
            _ => folder = Some(argument),
        }
    }
    let models = folder.map_or_else(|| Ok(Models::generate()), |it| Models::read(it.as_ref()))?;
    let report = run.play(&models)?;
    print!("{report}");
    match report.faults.len() {
        0 => Ok(()),
        count => Err(format!("{count} faults").into()),
    }
}
