//! Cooks an OBJ model, restores it from a file, and rolls a ball off its top.
//!
//! `cargo run --release --example cook_and_load -- model.obj`. Without a model it makes a staircase.

use ferrojolt::prelude::{math::*, *};
use std::error::Error;
use std::path::Path;
use std::{env, fs, process};

type Mesh = (Vec<Vec3>, Vec<[u32; 3]>);

fn main() {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        process::exit(1);
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let (vertices, triangles) = match env::args_os().nth(1) {
        Some(path) => {
            read_obj(path.as_ref()).map_err(|cause| format!("{}: {cause}", path.display()))?
        }
        None => staircase(),
    };
    let (cooked, dropped) = Shape::new_mesh(&vertices, &triangles)?;
    let file = env::temp_dir().join(format!("cook_and_load_{}.shape", process::id()));
    fs::write(&file, cooked.save_binary_state()?)?;
    let bytes = fs::read(&file)?;
    fs::remove_file(&file)?;

    let level = Shape::restore_binary_state(&bytes)?;
    let kept = level.triangles().count();
    println!(
        "{} triangles: {kept} kept, {} dropped; {} bytes cooked",
        triangles.len(),
        dropped.len(),
        bytes.len()
    );
    if kept + dropped.len() != triangles.len() {
        return Err("triangles went missing".into());
    }
    roll_a_ball(&level)
}

fn read_obj(path: &Path) -> Result<Mesh, Box<dyn Error>> {
    let bytes = fs::read(path)?;
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let (models, _) =
        tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))?;
    let (mut vertices, mut triangles) = Mesh::default();
    for mesh in models.into_iter().map(|model| model.mesh) {
        let first = vertices.len() as u32;
        vertices.extend(mesh.positions.chunks_exact(3).map(Vec3::from_slice));
        triangles.extend(
            mesh.indices
                .as_chunks()
                .0
                .iter()
                .map(|corners: &[u32; 3]| corners.map(|corner| first + corner)),
        );
    }
    Ok((vertices, triangles))
}

/// Eight steps that go down along +Z.
fn staircase() -> Mesh {
    let edge = |number: u32| {
        [-2.0, 2.0]
            .map(|x| Vec3::new(x, 4.0 - (number / 2) as f32 / 2.0, number.div_ceil(2) as f32 / 2.0))
    };
    let quad = |first: u32| [[first, first + 2, first + 3], [first, first + 3, first + 1]];
    ((0..=16).flat_map(edge).collect(), (0..16).flat_map(|number| quad(2 * number)).collect())
}

fn roll_a_ball(level: &Shape) -> Result<(), Box<dyn Error>> {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(level, &BodySettings::new_static())?;
    let Aabb { min, max } = level.bounds();
    world.create_body(&Shape::new_plane(Vec3::Y, -min.y, 500.0)?, &BodySettings::new_static())?;

    // Start near the middle of whichever side is highest, and roll away from it.
    let (middle, size) = (min.midpoint(max).with_y(max.y + 1.0), max - min);
    let mut sides = Vec::new();
    for outwards in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        let ray =
            RayCast::new(to_rvec3(middle + 0.3 * size * outwards), Vec3::NEG_Y * (size.y + 2.0));
        sides.extend(world.cast_ray(&ray, &QueryFilter::new())?.map(|hit| (hit.point, outwards)));
    }
    let rise = |&(point, outwards): &(RVec3, Vec3)| {
        sides.iter().find(|other| other.1 == -outwards).map_or(0.0, |other| point.y - other.0.y)
    };
    let &(top, outwards) =
        sides.iter().max_by(|a, b| rise(a).total_cmp(&rise(b))).ok_or("nothing to stand on")?;

    let radius = size.max_element() / 20.0;
    let start = BodySettings::new_dynamic()
        .position(top + to_rvec3(Vec3::Y * radius))
        .linear_velocity(-1.5 * outwards);
    let ball = world.create_body(&Shape::new_sphere(radius)?, &start.report_contacts(true))?;
    println!("a ball starts at {:.2}", world.body(ball)?.position());
    let mut landings = 0;
    for tick in 1..=600 {
        world.step(1.0 / 60.0)?;
        landings += world
            .events()
            .iter()
            .filter(|event| matches!(event, PhysicsEvent::ContactBegan(_)))
            .count();
        let position = world.body(ball)?.position();
        if to_vec3(position).y < min.y + 1.1 * radius {
            println!(
                "after {:.1} s and {landings} landings it is on the ground at {position:.2}",
                f64::from(tick) / 60.0
            );
            return Ok(());
        }
    }
    Err(format!("the ball did not get down; it is at {:.2}", world.body(ball)?.position()).into())
}
