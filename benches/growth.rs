//! How time and memory grow with ten times the triangles or bodies. See `docs/benchmarks.md`.
//!
//! Each run is a process of its own, so that the peak of its memory is its own. Linux only.

#[allow(dead_code, reason = "the other benchmark uses the rest")]
#[path = "reference/models.rs"]
mod models;

use ferrojolt::prelude::{math::*, *};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let arguments: Vec<String> = env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    match arguments.as_slice() {
        [job, side] if job == "mesh" => mesh(side.parse()?)?,
        [job, count] if job == "bodies" => bodies(count.parse()?)?,
        [job, count] if job == "joints" => joints(count.parse()?)?,
        [job, cells] if job == "floor" => fine_floor(cells.parse()?)?,
        _ => {
            compare("1 M and 10 M triangles", "mesh", ["709", "2237"])?;
            compare("2,048 and 20,000 triangles under a body", "floor", ["32", "100"])?;
            compare("16,000 and 160,000 joints", "joints", ["16000", "160000"])?;
            return compare("10,000 and 100,000 bodies", "bodies", ["10000", "100000"]);
        }
    }
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    println!("peak of memory, MB: {}", peak.ok_or("no peak")?.trim().parse::<f64>()? * 1024e-6);
    Ok(())
}

fn compare(title: &str, job: &str, sizes: [&str; 2]) -> Outcome {
    let rounds = env::var("ROUNDS").map_or(Ok(9), |rounds| rounds.parse())?;
    let mut rows: Vec<(String, [f64; 2])> = Vec::new();
    for (column, size) in sizes.iter().enumerate().cycle().take(2 * rounds) {
        let run = Command::new(env::current_exe()?).args([job, size]).output()?;
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
        let output = String::from_utf8(run.stdout)?;
        for (row, (name, figure)) in output.lines().filter_map(|l| l.split_once(": ")).enumerate() {
            if row == rows.len() {
                rows.push((name.into(), [f64::INFINITY; 2]));
            }
            rows[row].1[column] = rows[row].1[column].min(figure.parse()?);
        }
    }
    println!("{title}");
    for (name, [small, large]) in rows {
        println!("  {name:<40}{small:>10.2}{large:>10.2}{:>8.1} times", large / small);
    }
    Ok(())
}

fn timed<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!("{name}, ms: {}", start.elapsed().as_secs_f64() * 1e3);
    result
}

fn mesh(side: u32) -> Outcome {
    let model = models::Model::terrain(side, 0.5);
    let (shape, _) = timed("cook", || Shape::new_mesh(&model.vertices, &model.triangles))?;
    let bytes = timed("save", || shape.save_binary_state())?;
    let restored = timed("restore", || Shape::restore_binary_state(&bytes))?;
    assert_eq!(restored.bounds(), shape.bounds());
    Ok(())
}

/// Boxes on a floor, of which one in a hundred stays awake.
fn bodies(count: u32) -> Outcome {
    let settings = WorldSettings::default().max_bodies(count + 1).worker_threads(1);
    let (mut world, brick) = (PhysicsWorld::new(settings)?, Shape::new_box(Vec3::splat(0.5))?);
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 1000.0)?, &BodySettings::new_static())?;
    let side = count.isqrt();
    let placed = |number: u32| {
        let position = Vec3::new((number % side) as f32 * 2.0, 0.5, (number / side) as f32 * 2.0);
        let awake = number.is_multiple_of(100);
        let settings = BodySettings::new_dynamic().allow_sleeping(!awake).asleep(!awake);
        (&brick, settings.position(to_rvec3(position)))
    };
    timed("create and optimise", || {
        world.create_bodies((0..count).map(placed)).map(|_| world.optimize_broad_phase())
    })?;
    let mut poses = Vec::new();
    timed("300 steps, with their poses", || {
        (0..300)
            .try_for_each(|_| world.step(1.0 / 60.0).map(|_| world.read_moved_poses(&mut poses)))
    })?;
    assert_eq!(poses.len() as u32, count / 100);
    Ok(())
}

/// A box and then a character, on a floor of which they cover nearly all triangles.
fn fine_floor(cells: u32) -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default().max_bodies(4).worker_threads(0))?;
    let (spacing, samples) = (2.0 / cells as f32, vec![0.0; (cells as usize + 1).pow(2)]);
    let grid = HeightFieldSettings::default().scale(Vec3::new(spacing, 1.0, spacing));
    let floor = Shape::new_height_field(cells + 1, &samples, &grid)?;
    world.create_body(&floor, &BodySettings::new_static().friction(0.0))?;
    let (brick, above) = (Shape::new_box(Vec3::new(1.0, 0.5, 1.0))?, RVec3::new(1.0, 0.5, 1.0));
    let start = BodySettings::new_dynamic().position(above);
    let id = world.create_body(&brick, &start)?;
    timed("10 steps", || -> Outcome {
        for shift in [0.0, 0.01].repeat(5) {
            // It is moved, or the step would reuse its contacts.
            world.body_mut(id)?.set_pose(above + RVec3::X * shift)?;
            assert!(world.step(1.0 / 60.0)?.is_complete());
        }
        Ok(())
    })?;
    assert!(world.body(id)?.position().y > 0.47);
    world.remove_body(id)?;
    let start = BodySettings::new_kinematic().position(above);
    let id = world.create_character(&brick, &start, &CharacterSettings::default())?;
    let mut character = world.character_mut(id)?;
    timed("a character's update", || character.update(1.0 / 60.0, Vec3::X * 0.1).map(drop))?;
    assert!(character.is_on_ground());
    Ok(())
}

/// One long chain.
fn joints(count: u32) -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default().max_bodies(count + 1))?;
    let link = Shape::new_sphere(0.1)?;
    let place =
        |number: u32| to_rvec3(Vec3::new((number % 400) as f32, 0.0, (number / 400) as f32));
    let placed = |number| (&link, BodySettings::new_dynamic().position(place(number)));
    let links = world.create_bodies((0..=count).map(placed))?;
    world.optimize_broad_phase();
    timed("create", || {
        links.windows(2).zip(0..).try_for_each(|(pair, number)| {
            world.create_joint(pair[0], pair[1], &JointSettings::point(place(number))).map(drop)
        })
    })?;
    Ok(())
}
