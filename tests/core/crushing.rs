//! What the solver cannot hold is still not pushed through the level.

use crate::levels::*;
use crate::support::*;

/// Steps the world, and returns a body that gets that far below the floor without having left it by the rim.
fn first_lost(
    world: &mut PhysicsWorld,
    floor: &Floor,
    mut bodies: Vec<(BodyId, f32)>,
    rate: f32,
    seconds: f32,
) -> Outcome<Option<BodyId>> {
    for _ in 0..(seconds * rate) as u32 {
        world.step(1.0 / rate)?;
        bodies.retain(|&(id, size)| {
            center(world, id).with_y(0.0).abs().max_element() < floor.half_width() - 2.0 * size
        });
        if let Some(&(id, _)) = bodies.iter().find(|&&(id, size)| center(world, id).y < -size) {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

#[test]
fn what_a_heavy_body_lands_on_stays_above_the_floor() -> Outcome {
    sweep(150, |rng| {
        let (size, rate, speed) =
            (spread(rng, 0.01, 1.0), RATES[rng.usize(..4)], spread(rng, 1.0, 40.0));
        let Thing { name, shape, height, .. } = thing(rng, size)?;
        let half = size * spread(rng, 0.5, 10.0);
        let floor = Floor::new(Make::ALL[rng.usize(..9)], half * spread(rng, 2.0, 10.0), 0.01);
        let mut world = floor.world(0.5)?;
        let id = world.create_body(&shape, &dynamic(0.0, height, 0.0))?;
        let above = in_cube(rng, half / 2.0).with_y(size + 1.8 * half + rng.f32() * speed / rate);
        let falling = dynamic(above.x, above.y, above.z).linear_velocity(Vec3::NEG_Y * speed);
        world.create_body(
            &cube(half),
            &if rng.bool() { falling.rotation(turn(rng)) } else { falling },
        )?;
        let lost = first_lost(&mut world, &floor, vec![(id, size)], rate, 1.0)?;
        Ok(lost.map(|_| {
            format!("{name} {size} m under {half} m at {speed} m/s, {rate} Hz, {floor:?}")
        }))
    })
}

#[test]
fn the_legs_of_a_table_are_not_pressed_through_the_floor() -> Outcome {
    // In the last, the blow spins the table, and its way back must still end where it began.
    sweep_over((0..100).chain([2958]), |rng| {
        let (size, rate) = (spread(rng, 0.1, 2.0), RATES[rng.usize(..3)]);
        let (top, leg) = (block(size / 2.0, size / 40.0, size / 2.0), cube(size / 20.0));
        let feet = box_corners(v(0.45, 0.05, 0.45) * size).into_iter().filter(|at| at.y > 0.0);
        let feet: Vec<Vec3> = feet.collect();
        let legs = feet.iter().map(|&at| CompoundChild::new(&leg, at));
        let parts: Vec<_> = legs.chain([CompoundChild::new(&top, Vec3::Y * size / 8.0)]).collect();
        let floor = Floor::new(Make::ALL[rng.usize(..9)], 3.0 * size, 0.002);
        let mut world = floor.world(0.5)?;
        let table =
            world.create_body(&Shape::new_compound(&parts)?, &dynamic(0.0, 0.0, 0.0).mass(1.0))?;
        let above = in_cube(rng, size / 4.0).with_y(size * between(rng, 0.7, 1.0));
        let falling = dynamic(above.x, above.y, above.z).mass(spread(rng, 1e3, 1e5));
        world.create_body(
            &cube(size / 2.0),
            &falling.linear_velocity(Vec3::NEG_Y * spread(rng, 2.0, 30.0)),
        )?;
        for step in 0..(rate / 2.0) as u32 {
            world.step(1.0 / rate)?;
            let body = world.body(table)?;
            let height = |&at: &Vec3| (to_vec3(body.position()) + body.rotation() * at).y;
            if let Some(y) = feet.iter().map(height).find(|&y| y < -0.002) {
                return Ok(Some(format!(
                    "{size} m, {rate} Hz, {floor:?}: a leg is at {y} in step {step}"
                )));
            }
        }
        Ok(None)
    })
}

#[test]
fn a_ragdoll_or_a_car_that_is_flung_at_a_thin_floor_stays_above_it() -> Outcome {
    sweep(60, |rng| {
        let (rate, speed) = (RATES[rng.usize(..4)], spread(rng, 5.0, 100.0));
        let floor = Floor::new(Make::ALL[rng.usize(..9)], spread(rng, 4.0, 10.0), 0.01);
        let mut world = floor.world(0.5)?;
        let tiles = world.body_ids().count();
        let pose = Pose::new(at(0.0, 3.0 + rng.f32(), 0.0), turn(rng));
        if rng.u32(..3) < 2 {
            world.create_ragdoll(&RagdollSettings::humanoid(1.8, 75.0)?, pose)?;
        } else {
            let (body, wheels) = (
                BodySettings::new_dynamic().pose(pose),
                VehicleSettings::car(v(0.8, -0.1, 1.4), 0.35),
            );
            world.create_vehicle(&block(0.9, 0.3, 2.0), &body.mass(1500.0), &wheels)?;
        }
        let bodies: Vec<_> = world.body_ids().skip(tiles).map(|id| (id, 0.3)).collect();
        for &(id, _) in &bodies {
            world.body_mut(id)?.set_linear_velocity(Vec3::NEG_Y * speed)?;
        }
        let lost = first_lost(&mut world, &floor, bodies, rate, 1.0)?;
        Ok(lost.map(|id| format!("{id} at {speed} m/s, {rate} Hz, {floor:?}")))
    })
}

#[test]
fn a_heap_of_large_and_small_things_loses_none() -> Outcome {
    sweep(8, |rng| {
        let (rate, size) = (RATES[rng.usize(..2)], spread(rng, 0.02, 0.5));
        let floor = Floor::new(Make::ALL[rng.usize(..9)], 10.0, 0.01);
        let (mut world, mut bodies) = (floor.world(0.5)?, Vec::new());
        for number in 0..60u8 {
            let own_size = size * spread(rng, 0.3, 3.0);
            let shape = thing(rng, own_size)?.shape;
            let start = in_cube(rng, size).with_y(5.0 + f32::from(number) * size * 4.0);
            let start = dynamic(start.x, start.y, start.z).rotation(turn(rng));
            bodies.push((world.create_body(&shape, &start)?, own_size));
        }
        let lost = first_lost(&mut world, &floor, bodies, rate, 5.0)?;
        Ok(lost.map(|id| format!("{id} of things of {size} m, {rate} Hz, {floor:?}")))
    })
}

#[test]
fn a_ring_slides_down_its_post_and_a_weighted_crate_lies_flat() -> Outcome {
    let (mut world, _) = floored();
    world.create_body(&Shape::new_cylinder(0.5, 0.08)?, &fixed(0.0, 0.5, 0.0))?;
    let bar = block(0.12, 0.01, 0.01);
    let sides = [v(0.0, 0.0, 0.11), v(0.0, 0.0, -0.11)].map(|at| CompoundChild::new(&bar, at));
    let end = block(0.01, 0.01, 0.12);
    let ends = [v(0.11, 0.0, 0.0), v(-0.11, 0.0, 0.0)].map(|at| CompoundChild::new(&end, at));
    let ring = Shape::new_compound(&[sides, ends].concat())?;
    let ring = world.create_body(&ring, &dynamic(0.015, 1.015, 0.0))?;
    let weighted = Shape::new_offset_center_of_mass(&cube(0.3), Vec3::NEG_Y * 0.3)?;
    let weighted = world.create_body(&weighted, &dynamic(3.0, 0.5, 0.0))?;
    run(&mut world, 120);
    near(place(&world, ring).y, 0.01, 0.002);
    near(place(&world, weighted).y, 0.29, 0.0101);
    Ok(())
}
