//! A guard looks around a yard: a shot, a line of sight, a sweep, a blast and the nearest cover.

use ferrojolt::prelude::{math::*, *};

const SCENERY: u32 = 1;
const PEOPLE: u32 = 2;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    let standing =
        |x, z, layer| BodySettings::new_static().position(RVec3::new(x, 1.0, z)).layer(layer);
    let (person, glass) = (Shape::new_capsule(0.6, 0.4)?, PhysicsMaterial::with_name(0, "glass")?);
    let guard = world.create_body(&person, &standing(0.0, 0.0, PEOPLE))?;
    let thief = world.create_body(&person, &standing(10.0, 0.0, PEOPLE).user_data(42))?;
    let pane = Shape::new_box_with_material(Vec3::new(0.1, 1.0, 2.0), 0.0, &glass)?;
    let window = world.create_body(&pane, &standing(5.0, 0.0, SCENERY))?;
    let wall = world
        .create_body(&Shape::new_box(Vec3::new(4.0, 1.0, 0.5))?, &standing(0.0, 3.5, SCENERY))?;

    let (eyes, ahead) = (world.body(guard)?.position(), Vec3::X * 20.0);
    let others = QueryFilter::new().exclude_body(guard);
    let shot = world.cast_ray(&RayCast::new(eyes, ahead), &others)?.ok_or("the shot missed")?;
    let material = shot.surface.material.ok_or("the window has no material")?;
    println!(
        "a shot hits {} after {:.2} m, with normal {}",
        material.name(),
        shot.distance,
        shot.normal
    );
    assert!(shot.body == window && (shot.distance - 4.9).abs() < 1e-3);

    let opaque = |body: Body| !body.shape().materials().contains(&glass);
    let seen = world.cast_ray(&RayCast::new(eyes, ahead), &others.predicate(&opaque))?;
    println!("through it the guard sees entity {:?}", seen.as_ref().map(|hit| hit.user_data));
    assert_eq!(seen.map(|hit| hit.body), Some(thief));

    let walk =
        world.cast_shape(&ShapeCast::new(&person, eyes, ahead), &others)?.ok_or("no obstacle")?;
    println!("the guard can walk {:.2} m", walk.distance);
    assert!((walk.distance - 4.5).abs() < 1e-3);

    let people = QueryFilter::new().layers(PEOPLE);
    let caught =
        world.overlap_shape(&Shape::new_sphere(3.0)?, RVec3::new(8.0, 1.0, 0.0), &people)?;
    println!("a blast behind the window catches {} of the 2 people", caught.len());
    assert!(caught.iter().map(|hit| hit.body).eq([thief]));

    let cover = world.closest_point(eyes, 50.0, &others.layers(SCENERY))?.ok_or("no cover")?;
    println!("the nearest cover is {:.2} m away, at {:.2}", cover.distance, cover.point);
    assert!(cover.body == wall && (cover.distance - 3.0).abs() < 1e-3);

    let around = |degree: u16| Quat::from_rotation_y(f32::from(degree).to_radians()) * ahead;
    let fan: Vec<RayCast> = (0..360).map(|degree| RayCast::new(eyes, around(degree))).collect();
    let mut hits = Vec::new();
    world.cast_rays(&fan, &others, &mut hits)?;
    let blocked = hits.iter().flatten().count();
    println!("{blocked} of 360 directions are blocked");
    // The window spans 22° to each side, and the wall 53°.
    assert_eq!(blocked, 45 + 107);
    Ok(())
}
