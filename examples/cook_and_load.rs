//! Cooks an OBJ model, restores it from a file, and rolls a ball off its top.
//!
//! `cargo run --release --example cook_and_load -- model.obj`. Without a model it makes a staircase.

#[path = "shared/model.rs"]
mod model;

use ferrojolt::prelude::{math::*, *};
use std::error::Error;
use std::{env, fs, process};

fn main() {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        process::exit(1);
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let (vertices, triangles) = model::from_arguments()?;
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
        dropped.count(),
        bytes.len()
    );
    if kept + dropped.count() != triangles.len() {
        return Err("triangles went missing".into());
    }
    roll_a_ball(&level)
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
