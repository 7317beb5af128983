//! Checks a folder of real models against the table in its `README.md`, whose rows read
//! ``| `a.obj`, `a.glb` | triangles | min x, y, z | max x, y, z |``. If there is a `chair.obj`, it is
//! also decomposed and stood on a floor.
//!
//! `cargo run -p ferrojolt-cli --example check_models -- FOLDER`

use ferrojolt::prelude::{math::*, *};
use ferrojolt_cli::{CookOptions, ShapeType, cook_file};
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let Some(folder) = std::env::args_os().nth(1).map(PathBuf::from) else {
        println!("usage: check_models FOLDER");
        return Ok(());
    };
    let table = std::fs::read_to_string(folder.join("README.md"))?;
    let mut checked = 0;
    for row in table.lines().filter(|line| line.starts_with("| `")) {
        let [_, names, triangles, min, max, _] = row.split('|').collect::<Vec<_>>()[..] else {
            return Err(format!("the row {row:?} must have four cells").into());
        };
        let triangles: u64 = triangles.trim().replace(',', "").parse()?;
        let numbers =
            min.split(',').chain(max.split(',')).map(|number| Ok(number.trim().parse()?));
        let bounds = numbers.collect::<Result<Vec<f64>>>()?;
        for name in names.split('`').skip(1).step_by(2) {
            let report = cook_file(folder.join(name), &CookOptions::default())?.report;
            let found = [report.bounds.min, report.bounds.max].concat();
            // The table has three decimals.
            let agrees = found.iter().zip(&bounds).all(|(a, b)| (a - b).abs() <= 0.00051);
            if report.source_triangles != triangles || !agrees {
                return Err(format!(
                    "{name} has {} triangles in {found:?}",
                    report.source_triangles
                )
                .into());
            }
            checked += 1;
        }
    }
    if checked == 0 {
        return Err("the table has no rows".into());
    }
    println!("{checked} models have the triangles and bounds of the table");
    let chair = folder.join("chair.obj");
    if chair.exists() { check_chair(&chair) } else { Ok(()) }
}

fn check_chair(path: &Path) -> Result<()> {
    let cooked = cook_file(path, &CookOptions::default().shape(ShapeType::Decomposition))?;
    let mesh = cook_file(path, &CookOptions::default())?.shape;
    // Wherever a ray passes low through the middle of the model, it must pass through the hulls too.
    let mut free = 0;
    for (along, across) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
        for (height, side) in
            [0.02, 0.05, 0.08].into_iter().flat_map(|y| [(y, -0.08), (y, 0.0), (y, 0.08)])
        {
            let ray = RayCast::new(to_rvec3(Vec3::Y * height + across * side - along), along * 2.0);
            if mesh.cast_ray(Pose::IDENTITY, &ray)?.is_none() {
                free += 1;
                if cooked.shape.cast_ray(Pose::IDENTITY, &ray)?.is_some() {
                    return Err(format!("the hulls block {ray:?} between the legs").into());
                }
            }
        }
    }

    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 10.0)?, &BodySettings::new_static())?;
    let id =
        world.create_body(&cooked.shape, &BodySettings::new_dynamic().position(RVec3::Y * 0.2))?;
    (0..180).try_for_each(|_| world.step(1.0 / 60.0).map(drop))?;
    let chair = world.body(id)?;
    let (height, tilt) =
        (chair.position().y, (chair.rotation() * Vec3::Y).angle_between(Vec3::Y).to_degrees());
    println!(
        "the chair has {} hulls, lets {free} rays pass, and rests at {height:.3} m, tilted {tilt:.1}°",
        cooked.report.parts
    );
    if free == 0 || chair.is_active() || height.abs() > 0.021 || tilt > 2.0 {
        return Err("the chair must have room between its legs, and stand".into());
    }
    Ok(())
}
