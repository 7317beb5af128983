//! The size and time of deltas, and what props add to rollback. It fails if either passes its bound.

#[path = "reference/props.rs"]
mod props;
#[path = "reference/traffic.rs"]
mod traffic;

use ferrojolt::prelude::*;
use std::time::Instant;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// How many ticks older a base is.
const AGES: [usize; 2] = [1, 6];

fn main() -> Outcome {
    let (small, independent) = (deltas()?, rollback()?);
    match small && independent {
        true => Ok(()),
        false => Err("a figure is past its bound".into()),
    }
}

/// Lowers `best` to the microseconds that `work` takes.
fn timed<T>(best: &mut f64, work: impl FnOnce() -> T) -> T {
    let (start, result) = (Instant::now(), work());
    *best = best.min(start.elapsed().as_secs_f64() * 1e6);
    result
}

fn deltas() -> Outcome<bool> {
    println!(
        "bytes for each awake body, mean and most, after {AGES:?} ticks; µs for each to write and to read"
    );
    let mut is_small = true;
    for (number, (name, fill)) in
        traffic::SCENES.into_iter().chain(traffic::DEAR_SCENES).enumerate()
    {
        if number == traffic::SCENES.len() {
            println!("the same for bodies that have no bound");
        }
        let mut world = traffic::scene(fill, 5)?;
        let (mut history, mut sizes) = (vec![(0, world.snapshot())], AGES.map(|_| Vec::new()));
        let (mut times, mut bodies) = ([0.0; 2], 0.0);
        for tick in 1..=240 {
            let (awake, new) = (traffic::tick(&mut world)?, world.snapshot());
            for (age, sizes) in AGES.into_iter().zip(&mut sizes).filter(|(age, _)| *age <= tick) {
                let ((awake_then, base), mut best) = (&history[tick - age], [f64::INFINITY; 2]);
                let (moved, mut delta) = (awake.max(*awake_then), Vec::new());
                for _ in 0..2 {
                    delta = timed(&mut best[0], || new.delta_from(base));
                    timed(&mut best[1], || Snapshot::from_delta(base, &delta))?;
                }
                is_small &= number >= traffic::SCENES.len()
                    || delta.len() <= traffic::MOST_BYTES * moved + 256;
                if moved > 0 {
                    sizes.push(delta.len() as f64 / moved as f64);
                    (times, bodies) =
                        ([0, 1].map(|at| times[at] + best[at]), bodies + moved as f64);
                }
            }
            history.push((awake, new));
        }
        let mean_and_most = |sizes: Vec<f64>| {
            [sizes.iter().sum::<f64>() / sizes.len() as f64, sizes.into_iter().fold(0.0, f64::max)]
        };
        let (sizes, times) = (sizes.map(mean_and_most), times.map(|time| time / bodies));
        println!("  {name:<40}{:>4} bodies: {sizes:3.0?} {times:.1?}", world.body_count());
    }
    Ok(is_small)
}

fn rollback() -> Outcome<bool> {
    println!("µs for a snapshot, a hash, a delta, reading that, and a restore");
    let mut scenes = Vec::new();
    for (name, count, prop) in [
        ("no props", 0, BodySettings::new_static()),
        ("20,000 static props", 20_000, BodySettings::new_static()),
        ("20,000 sleeping props", 20_000, BodySettings::new_dynamic().asleep(true)),
    ] {
        scenes.push((name, props::level(count, prop)?, [f64::INFINITY; 5]));
    }
    for _ in 0..200 {
        for (_, world, best) in &mut scenes {
            let base = world.snapshot();
            props::tick(world)?;
            let new = timed(&mut best[0], || world.snapshot());
            timed(&mut best[1], || world.state_hash());
            let delta = timed(&mut best[2], || new.delta_from(&base));
            let received = timed(&mut best[3], || Snapshot::from_delta(&base, &delta))?;
            props::tick(world)?;
            timed(&mut best[4], || world.restore(&received))?;
        }
    }
    scenes.iter().for_each(|(name, _, best)| println!("  {name:<24}{best:6.1?}"));
    let without = scenes[0].2;
    Ok(scenes
        .iter()
        .all(|(.., best)| best.iter().zip(without).all(|(with, without)| *with <= 2.0 * without)))
}
