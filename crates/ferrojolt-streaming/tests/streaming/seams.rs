//! Tiles are separate bodies that come and go, and still make one flat floor.

use crate::*;
use ferrojolt_streaming::Pack;

/// A slab, a mesh and a height field, each with the height of its origin if its top is at 0.
fn tiles() -> Result<[(Shape, f64); 3]> {
    let half = SLAB / 2.0;
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
    let corners = corners.map(|[x, z]| Vec3::new(x, 0.0, z) * half);
    let grid = HeightFieldSettings::default().offset(corners[0]);
    Ok([
        (slab()?, -0.5),
        (Shape::new_mesh(&corners, &[[0, 1, 2], [0, 2, 3]])?.0, 0.0),
        (Shape::new_height_field(11, &[0.0; 121], &grid)?, 0.0),
    ])
}

/// Twelve by twelve of these in turn, the first around the origin.
fn floor(tiles: &[(Shape, f64)]) -> Result<Pack> {
    let mut writer = PackWriter::new(Cursor::new(Vec::new()), 144)?;
    for number in 0..144u8 {
        let [x, z] = [number % 12, number / 12];
        let (shape, height) = &tiles[usize::from(x + z) % tiles.len()];
        let origin = DVec3::new(x.into(), 0.0, z.into()) * f64::from(SLAB);
        writer.add(shape, origin.with_y(*height))?;
    }
    Ok(Pack::from_reader(writer.finish()?)?)
}

/// Returns the highest hop in metres, and the share by which the velocity has changed.
fn slide(floor: &Pack, half: f32, from: Vec3, velocity: Vec3, yaw: f32) -> Result<[f32; 2]> {
    let tight = StreamSettings::default().margin(0.0).look_ahead(0.0).unload_delay(0.0);
    let mut game = Game::new(tight)?;
    game.level.insert_pack(floor, &BodySettings::new_static().friction(0.0))?;
    let start = BodySettings::new_dynamic()
        .pose((to_rvec3(from.with_y(half)), Quat::from_rotation_y(yaw)))
        .friction(0.0)
        .linear_damping(0.0)
        .linear_velocity(velocity);
    let id = game.world.create_body(&Shape::new_box(Vec3::splat(half))?, &start)?;
    let (seconds, mut hop) = ((9.0 * SLAB / velocity.length()).min(12.0), 0.0f32);
    for _ in 0..(seconds / DT) as u32 {
        assert!(game.level.step(&mut game.world, DT)?.is_complete());
        hop = hop.max((to_vec3(game.world.body(id)?.position()).y - half).abs());
    }
    Ok([hop, game.world.body(id)?.linear_velocity().distance(velocity) / velocity.length()])
}

#[test]
fn a_box_slides_across_the_borders_of_tiles_without_hopping_or_slowing() -> Result {
    let (tiles, mut rng) = (tiles()?, fastrand::Rng::with_seed(1));
    for (kind, tiles) in tiles.chunks(1).chain([&tiles[..]]).enumerate() {
        let floor = floor(tiles)?;
        // Square to the borders, along one, through the corners, and at a slant.
        for (z, heading) in [(0.0, 0.0), (5.0, 0.0), (0.0, 45.0), (2.0, 20.0f32)] {
            for (half, speed) in [(0.05, 2.0), (0.5, 2.0), (0.1, 30.0), (0.5, 10.0), (2.0, 60.0)] {
                let velocity = Quat::from_rotation_y(-heading.to_radians()) * Vec3::X * speed;
                let yaw = if rng.bool() { 0.0 } else { rng.f32() };
                let [hop, lost] = slide(&floor, half, Vec3::Z * z, velocity, yaw)?;
                assert!(
                    hop < 0.005 && lost < 0.02,
                    "floor {kind}, {half} m, from {z} at {velocity}: hop {hop}, lost {lost}"
                );
            }
        }
    }
    Ok(())
}

/// So the test above would notice a box that catches.
#[test]
fn a_tile_that_is_a_step_higher_does_catch_a_box() -> Result {
    let floor = floor(&[(slab()?, -0.5), (slab()?, -0.45)])?;
    let [hop, lost] = slide(&floor, 0.5, Vec3::ZERO, Vec3::X * 10.0, 0.0)?;
    assert!(hop > 0.005 && lost > 0.02, "hop {hop}, lost {lost}");
    Ok(())
}
