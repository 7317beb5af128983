//! Sends 50 balls at up to 300 m/s across 10,000 streamed tiles, and fails if one passes through the ground.

mod scene;

use scene::{Race, Result, resident_memory, write_level};
use std::time::Duration;

const STEPS: u32 = 300;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("hills.pack");
    write_level(&path, 100)?;
    println!("10000 tiles, 6.4 km a side, {:.1} MB on disk", path.metadata()?.len() as f64 / 1e6);

    let mut race = Race::new(&path, 50)?;
    for lap in 1..=6 {
        let time = (0..STEPS).map(|_| race.step()).sum::<Result<Duration>>()? / STEPS;
        let stats = race.level.stats();
        println!(
            "{:2} s: {time:.0?} a step, {} resident, {} tiles in the world and {} in memory",
            lap * STEPS / 60,
            resident_memory(),
            stats.in_world,
            stats.in_memory,
        );
    }
    let stats = race.level.stats();
    println!("{} loads, {} of them before their prefetch had ended", stats.loads, stats.stalls);
    println!("no ball passed through the ground, which they touched {} times", race.touches);
    Ok(())
}

#[test]
fn no_ball_passes_through_the_ground() -> Result<()> {
    main()
}
