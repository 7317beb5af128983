//! The time, triangles and error of merging and simplifying a generated scan, at two sizes.
//!
//! `cargo bench -p ferrojolt-cli --bench simplifying -- [MILLIONS OF TRIANGLES, default 1]` compares
//! that size with a tenth of it, on one thread. Runs alternate, and the best of `ROUNDS` (default 3) counts.

use ferrojolt::glam::Vec3;
use ferrojolt_cli::{CookOptions, Model, Report, ShapeType, cook_model};
use std::f32::consts::TAU;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A lumpy ring whose vertices are about `spacing` apart, with a tenth of that as noise.
fn scan(triangles: f32, spacing: f32) -> Result<Model> {
    let rows = (triangles / 6.0).sqrt().round() as u32;
    let (columns, radius) = (3 * rows, spacing * rows as f32 / TAU);
    let mut rng = fastrand::Rng::with_seed(1);
    let vertex = |at: u32| {
        let u = TAU * (at % columns) as f32 / columns as f32;
        let v = TAU * (at / columns) as f32 / rows as f32;
        let tube = radius * (1.0 + 0.1 * (7.0 * u).sin() * (3.0 * v).cos());
        let tube = tube + 0.1 * spacing * rng.f32();
        let out = 3.0 * radius + tube * v.cos();
        Vec3::new(out * u.cos(), tube * v.sin(), out * u.sin())
    };
    let cell = |at: u32| {
        let corner = |x, y| (at + x) % columns + (at / columns + y) % rows * columns;
        [[corner(0, 0), corner(0, 1), corner(1, 0)], [corner(1, 0), corner(0, 1), corner(1, 1)]]
    };
    let positions: Vec<Vec3> = (0..rows * columns).map(vertex).collect();
    Ok(Model::new(&positions, &(0..rows * columns).flat_map(cell).collect::<Vec<_>>())?)
}

fn main() -> Result<()> {
    let millions = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1.0);
    let rounds: u32 = std::env::var("ROUNDS").map_or(Ok(3), |rounds| rounds.parse())?;
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let plain = CookOptions::default();
    for (name, spacing, options) in [
        ("a vertex each 1 mm, merged", 0.001, plain.clone()),
        ("a vertex each 0.3 mm, merged", 0.0003, plain.clone()),
        ("a vertex each 10 mm, simplified to 10 mm", 0.01, plain.clone().simplify(0.01)),
        ("a vertex each 10 mm, decomposed", 0.01, plain.shape(ShapeType::Decomposition)),
    ] {
        let models = [scan(millions * 1e5, spacing)?, scan(millions * 1e6, spacing)?];
        let mut best = [(); 2].map(|()| (f64::INFINITY, Report::default()));
        for _ in 0..rounds {
            for (model, best) in models.clone().into_iter().zip(&mut best) {
                let start = Instant::now();
                let report = cook_model(model, &options)?.report;
                *best = (best.0.min(start.elapsed().as_secs_f64()), report);
            }
        }
        println!("{name}: {:.1} times the time", best[1].0 / best[0].0);
        for (seconds, report) in best {
            let result = match report.merged_triangles.zip(report.surface_error) {
                Some((merged, error)) => format!("{merged} within {:.2} mm", error * 1000.0),
                None => format!("{} parts", report.parts),
            };
            let Report { source_triangles, dropped_triangles, .. } = report;
            println!(
                "  {source_triangles} into {result}, {dropped_triangles} dropped, {seconds:.2} s"
            );
        }
    }
    Ok(())
}
