//! Cooks a mesh, saves and restores it, drops bodies on it and prints where they rest.

use ferrojolt::prelude::{math::*, *};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // An asset pipeline does this once: a shallow funnel with a flat bottom, as bytes.
    let ring = |half: f32, y: f32| {
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
            .map(|(x, z)| Vec3::new(x * half, y, z * half))
    };
    let vertices = [ring(3.0, 0.0), ring(8.0, 2.0)].concat();
    let mut triangles = vec![[0, 1, 2], [0, 2, 3]];
    for (corner, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        triangles.extend([[corner, corner + 4, next + 4], [corner, next + 4, next]]);
    }
    let (funnel, dropped) = Shape::new_mesh(&vertices, &triangles)?;
    let bytes = funnel.save_binary_state()?;
    println!("cooked {} triangles into {} bytes", triangles.len() - dropped.count(), bytes.len());

    // The game does this. The bytes may come from anywhere.
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(&Shape::restore_binary_state(&bytes)?, &BodySettings::new_static())?;

    let mut bodies = Vec::new();
    for (name, shape, x) in [
        ("box", Shape::new_box(Vec3::splat(0.5))?, -2.0),
        ("cylinder", Shape::new_cylinder(0.25, 0.5)?, 0.0),
        ("ball", Shape::new_sphere(0.4)?, 5.0),
    ] {
        let settings =
            BodySettings::new_dynamic().position(RVec3::new(x, 5.0, x / 3.0)).angular_damping(2.0);
        bodies.push((name, world.create_body(&shape, &settings)?));
    }

    let mut awake = Vec::new();
    for tick in 1..=3600 {
        world.step(1.0 / 60.0)?;
        world.read_active_bodies(&mut awake);
        if awake.is_empty() {
            println!("all asleep after {:.1} s", f64::from(tick) / 60.0);
            for (name, id) in bodies {
                let position = world.body(id)?.position();
                println!("the {name} rests at {position:.2}");
                assert!((0.2..0.6).contains(&position.y), "it is not on the bottom");
            }
            return Ok(());
        }
    }
    Err("the bodies did not come to rest".into())
}
