//! A character walks up stairs and down again, or across a floor of tiles and back.
//!
//! `cargo run --release --example character -- model.obj`. The model is stairs that rise towards -Z,
//! or a floor tile. Without one it makes a staircase.

#[path = "shared/check.rs"]
mod check;
#[path = "shared/model.rs"]
mod model;

use check::{DT, Outcome, expect};
use ferrojolt::prelude::{math::*, *};

const SPEED: f32 = 2.0;

fn main() -> Outcome {
    let (vertices, triangles) = model::from_arguments()?;
    let (level, _) = Shape::new_mesh(&vertices, &triangles)?;
    let Aabb { min, max } = level.bounds();
    let (middle, size) = (min.midpoint(max), max - min);

    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(&Shape::new_plane(Vec3::Y, -min.y, 100.0)?, &BodySettings::new_static())?;
    let is_tile = size.y < 0.3;
    for row in 0..if is_tile { 5u8 } else { 1 } {
        world.create_body(
            &level,
            &BodySettings::new_static().position(to_rvec3(Vec3::NEG_Z * size.z * f32::from(row))),
        )?;
    }
    let (from, to) =
        if is_tile { (middle.z, middle.z - 4.0 * size.z) } else { (max.z + 1.0, min.z + 0.3) };
    let height_at = |world: &PhysicsWorld, z: f32| -> Result<f32, Box<dyn std::error::Error>> {
        let down = RayCast::new(
            to_rvec3(Vec3::new(middle.x, max.y + 1.0, z)),
            Vec3::NEG_Y * (size.y + 2.0),
        );
        Ok(to_vec3(world.cast_ray(&down, &QueryFilter::new())?.ok_or("no ground")?.point).y)
    };
    let (low, high) = (height_at(&world, from)?, height_at(&world, to)?);

    let start =
        BodySettings::new_kinematic().position(to_rvec3(Vec3::new(middle.x, low + 0.02, from)));
    let settings = CharacterSettings::default().step_height(0.6).snap_distance(0.7);
    let player =
        world.create_character(&Shape::new_standing_capsule(1.8, 0.3)?, &start, &settings)?;
    world.character_mut(player)?.update(DT, Vec3::ZERO)?;

    for (leg, goal, height) in [("there", to, high), ("back", from, low)] {
        let (mut ticks, mut airborne, mut jolt) = (0.0, 0.0, 0f32);
        let position =
            |world: &PhysicsWorld| world.character(player).map(|player| to_vec3(player.position()));
        while (goal - position(&world)?.z).abs() > SPEED * DT && ticks < 1200.0 {
            world.step(DT)?;
            let towards = Vec3::Z * (goal - position(&world)?.z).signum();
            let mut player = world.character_mut(player)?;
            player.update(DT, towards * SPEED)?;
            ticks += 1.0;
            airborne += f32::from(player.ground_state() == GroundState::InAir);
            jolt = jolt.max(player.linear_velocity().y.abs() * DT);
        }
        println!("{leg}: at {:.2}", position(&world)?);
        expect("  seconds taken", ticks * DT, 0.0..=2.0 * (to - from).abs() / SPEED)?;
        expect("  height above the ground, in m", position(&world)?.y - height, 0.0..=0.05)?;
        expect("  share of the way in the air", airborne / ticks, 0.0..=0.0)?;
        expect(
            "  largest change of height in a step, in m",
            jolt,
            0.0..=if is_tile { 0.02 } else { 0.6 },
        )?;
    }
    Ok(())
}
