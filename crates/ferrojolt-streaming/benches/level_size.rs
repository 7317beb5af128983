//! Step time and memory by the size of the level and the number of movers.
//!
//! Each run is a process of its own, so that its resident memory is its own. Runs alternate, and
//! the best time counts.

#[path = "../examples/open_world/scene.rs"]
mod scene;

use scene::{Race, Result, resident_memory, write_level};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// Tiles along a side, and movers.
const CASES: [(u32, u32); 5] = [(100, 50), (318, 50), (100, 5), (100, 200), (100, 800)];
const ROUNDS: u32 = 9;
const WARM_UP: u32 = 150;
const STEPS: u32 = 600;
const MOST_SLOWDOWN: f64 = 1.2;
const MOST_GROWTH_FOR_EACH_MOVER: f64 = 1.6;

/// That of this thread, where the system tells it. Unlike the clock, it leaves out other processes.
fn cpu_time() -> Option<Duration> {
    let text = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    text.split_whitespace().next()?.parse().ok().map(Duration::from_nanos)
}

fn run(path: &Path, movers: u32) -> Result<()> {
    let mut race = Race::new(path, movers)?;
    (0..WARM_UP).try_for_each(|_| race.step().map(drop))?;
    let before = cpu_time();
    let elapsed = (0..STEPS).map(|_| race.step()).sum::<Result<Duration>>()?;
    let time = cpu_time().zip(before).map_or(elapsed, |(after, before)| after - before) / STEPS;
    let stats = race.level.stats();
    println!(
        "{} {} resident, {:.2} MB of shapes, {} tiles in the world, {} touches",
        time.as_secs_f64(),
        resident_memory(),
        stats.shape_bytes as f64 / 1e6,
        stats.in_world,
        race.touches,
    );
    Ok(())
}

fn main() -> Result<()> {
    if let [_, flag, path, movers] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--run"
    {
        return run(path.as_ref(), movers.parse()?);
    }
    let folder = tempfile::tempdir()?;
    let path = |side: u32| folder.path().join(format!("{side}.pack"));
    CASES[..2].iter().try_for_each(|&(side, _)| write_level(&path(side), side))?;

    let mut best = CASES.map(|_| (f64::INFINITY, String::new()));
    for _ in 0..ROUNDS {
        for (&(side, movers), best) in CASES.iter().zip(&mut best) {
            let mut child = Command::new(std::env::current_exe()?);
            let output = child.arg("--run").arg(path(side)).arg(movers.to_string()).output()?;
            let line = String::from_utf8(output.stdout)?;
            let (time, rest) =
                line.trim().split_once(' ').ok_or(String::from_utf8(output.stderr)?)?;
            *best = (best.0.min(time.parse()?), rest.into());
        }
    }
    for ((side, movers), (time, rest)) in CASES.iter().zip(&best) {
        let size = path(*side).metadata()?.len() as f64 / 1e6;
        println!(
            "{:6} tiles ({size:3.0} MB), {movers:3} movers: {:5.0} µs a step, {rest}",
            side * side,
            time * 1e6
        );
    }
    let slowdown = best[1].0 / best[0].0;
    println!("ten times the level costs {slowdown:.2} times the step time");
    if slowdown > MOST_SLOWDOWN {
        return Err(format!("that is more than {MOST_SLOWDOWN}").into());
    }
    let growth = best[4].0 / best[0].0 / 16.0;
    println!("among sixteen times the movers, each costs {growth:.2} times as much");
    if growth > MOST_GROWTH_FOR_EACH_MOVER {
        return Err(format!("that is more than {MOST_GROWTH_FOR_EACH_MOVER}").into());
    }
    Ok(())
}
