//! The hulls, excess volume and time of decomposing each model of a folder.
//!
//! `cargo bench -p ferrojolt-cli --bench decomposition -- MODELS [RIVAL...]`. A rival is a folder with
//! `NAME.obj` for each model, as `coacd_hulls.py` writes them, or with `NAME.shape`. Without arguments
//! the models are those in `FERROJOLT_MESHES`.

use ferrojolt::prelude::{math::*, *};
use ferrojolt_cli::{CookOptions, ShapeType, cook_file};
use std::path::{Path, PathBuf};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SAMPLES: usize = 50_000;
/// A free point lies in a hollow if it is this share of the model's longest side from the surface.
const HOLLOW: f32 = 0.03;

/// Random points in a model's bounds, sorted without the help of voxels.
#[derive(Default)]
struct Samples {
    solid: Vec<Vec3>,
    /// A ray leads out from each.
    free: Vec<Vec3>,
    /// The free ones in the model's hull that are far from the surface.
    hollow: Vec<Vec3>,
}

impl Samples {
    fn of(model: &Path) -> Result<Self> {
        let mesh = cook_file(model, &CookOptions::default())?.shape;
        let hull = cook_file(model, &CookOptions::default().shape(ShapeType::ConvexHull))?.shape;
        let (min, size) = (mesh.bounds().min, mesh.bounds().max - mesh.bounds().min);
        let (mut samples, mut rng) = (Self::default(), fastrand::Rng::with_seed(1));
        let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
        let rays: Vec<Vec3> =
            (0..64).map(|_| (random() - 0.5).normalize() * size.length()).collect();
        for point in (0..SAMPLES).map(|_| min + random() * size) {
            let escapes = |&ray: &Vec3| {
                matches!(
                    mesh.cast_ray(Pose::IDENTITY, &RayCast::new(to_rvec3(point), ray)),
                    Ok(None)
                )
            };
            // Under an odd number of faces, a way out downwards is only a base that was left open.
            let is_covered = holds(&mesh, point);
            if !rays.iter().filter(|ray| !is_covered || ray.y > 0.0).any(escapes) {
                samples.solid.push(point);
                continue;
            }
            samples.free.push(point);
            let near = HOLLOW * size.max_element();
            if holds(&hull, point)
                && mesh.closest_point(Pose::IDENTITY, to_rvec3(point), near)?.is_none()
            {
                samples.hollow.push(point);
            }
        }
        Ok(samples)
    }

    fn judge(&self, hulls: &Shape) -> String {
        let held = |points: &[Vec3]| points.iter().filter(|&&at| holds(hulls, at)).count() as f64;
        let percent = |part: f64, of: &[Vec3]| 100.0 * part / of.len().max(1) as f64;
        format!(
            "{:3} hulls, excess {:5.1}%, missing {:4.1}%, hollows filled {:4.1}%",
            hulls.children().len().max(1),
            percent(held(&self.free), &self.solid),
            percent(self.solid.len() as f64 - held(&self.solid), &self.solid),
            percent(held(&self.hollow), &self.hollow),
        )
    }
}

fn holds(shape: &Shape, point: Vec3) -> bool {
    shape.collide_point(point).is_ok_and(|parts| !parts.is_empty())
}

fn main() -> Result<()> {
    let given = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let mut folders: Vec<PathBuf> = given.map(PathBuf::from).collect();
    if folders.is_empty() {
        folders.extend(std::env::var_os("FERROJOLT_MESHES").map(PathBuf::from));
    }
    let Some((models, rivals)) = folders.split_first() else {
        println!("name a folder of models");
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let mut paths =
        std::fs::read_dir(models)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "obj" || end == "glb"));
    paths.sort();
    for path in paths {
        let (name, samples) = (path.file_name().unwrap_or_default(), Samples::of(&path)?);
        let start = Instant::now();
        let hulls =
            cook_file(&path, &CookOptions::default().shape(ShapeType::Decomposition))?.shape;
        let seconds = start.elapsed().as_secs_f64();
        println!(
            "{}\n  {}  in {seconds:.2} s on one thread",
            name.display(),
            samples.judge(&hulls)
        );
        for rival in rivals {
            let file = |extension| rival.join(name).with_added_extension(extension);
            let hulls = match std::fs::read(file("shape")) {
                Ok(bytes) => Shape::restore_binary_state(&bytes)?,
                Err(_) => cook_file(file("obj"), &CookOptions::default())?.shape,
            };
            println!("  {}  {}", samples.judge(&hulls), rival.display());
        }
    }
    Ok(())
}
