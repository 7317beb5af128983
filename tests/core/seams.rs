//! A flat surface is flat, whatever it is made of. Real edges still stop things.

use crate::levels::*;
use crate::support::*;
use std::f32::consts::TAU;

#[test]
fn what_slides_or_rolls_over_seams_neither_hops_nor_slows() -> Outcome {
    sweep(600, |rng| {
        let (size, rate) = (spread(rng, 0.01, 10.0), RATES[rng.usize(..4)]);
        let Thing { name, shape, height, rolls } = thing(rng, size)?;
        let tile = size * spread(rng, 0.25, 6.0);
        let mut floor = Floor::new(Make::ALL[rng.usize(..9)], tile, tile * spread(rng, 0.05, 1.0));
        floor.turn = if rng.bool() { turn(rng) } else { Quat::IDENTITY };
        let room = floor.half_width() - 0.75 * size;
        let speed = spread(rng, 0.3, 40.0).min(room * rate / 3.0);
        // Rolling, it has friction. It starts where a landing leaves it: on the floor, or a little in it.
        let (rolls, sunk) = (rolls && rng.bool(), (0.05 * height).min(0.02) * rng.f32().round());
        let heading = if rng.bool() { rng.f32() * TAU } else { 0.0 };
        let way = floor.turn * Quat::from_rotation_y(heading);
        let start = way * v(-0.9 * room, height - sunk, room * between(rng, -0.3, 0.3));
        let yaw = if rolls || rng.bool() { 0.0 } else { rng.f32() * TAU };
        let spin = if rolls { Vec3::NEG_Z * speed / (height - sunk / 2.0) } else { Vec3::ZERO };
        if spin.length() > limits::MAX_ANGULAR_SPEED {
            return Ok(None);
        }
        let settings =
            dynamic(start.x, start.y, start.z).rotation(way * Quat::from_rotation_y(yaw));
        let settings = settings.linear_velocity(way * Vec3::X * speed).angular_velocity(way * spin);
        let mut world = floor.world(if rolls { 0.5 } else { 0.0 })?;
        let id = world.create_body(&shape, &settings.continuous_collision(rng.u32(..4) == 0))?;

        let (steps, mut hop, mut dip) =
            ((1.8 * room / speed * rate).min(50.0).floor(), 0.0f32, 0.0f32);
        for _ in 0..steps as u32 {
            world.step(1.0 / rate)?;
            let above = (way.inverse() * place(&world, id)).y - height;
            (hop, dip) = (hop.max(above), dip.max(-above - sunk));
        }
        let lost = (way.inverse() * velocity(&world, id) / speed - Vec3::X).length();
        let late = 1.0 - (way.inverse() * (place(&world, id) - start)).x * rate / (speed * steps);
        let most = (0.05 * size).min(0.005);
        Ok((hop > most || dip > most || lost > 0.02 || late > 0.02).then(|| {
            let make = floor.make;
            format!("{name} {size} m, {speed} m/s, {rate} Hz, {make:?} {tile} m, sunk {sunk}, rolls {rolls}: hop {hop}, dip {dip}, lost {lost}, late {late}")
        }))
    })
}

#[test]
fn a_crate_that_lands_flat_on_seams_slides_on() -> Outcome {
    sweep(300, |rng| {
        let (size, rate) = (spread(rng, 0.02, 5.0), RATES[rng.usize(..4)]);
        let floor = Floor::new(Make::ALL[rng.usize(..9)], size * spread(rng, 0.5, 3.0), size);
        let room = floor.half_width() - size;
        let (forward, down) = (room * rate / 20.0 * rng.f32(), spread(rng, 1.0, 60.0));
        let mut world = floor.world(0.0)?;
        let start =
            dynamic(-room * rng.f32(), size / 2.0 + rng.f32() * down / rate, room * rng.f32());
        let id =
            world.create_body(&cube(size / 2.0), &start.linear_velocity(v(forward, -down, 0.0)))?;
        for _ in 0..16 {
            world.step(1.0 / rate)?;
        }
        // Nothing but the floor's push acts on it, and that is straight up.
        let error = (velocity(&world, id) - Vec3::X * forward).length();
        Ok((error > 0.02 * forward.hypot(down)).then(|| {
            format!(
                "{size} m, {forward} and {down} m/s, {rate} Hz, {floor:?}: {}",
                velocity(&world, id)
            )
        }))
    })
}

#[test]
fn a_real_step_stops_what_slides_into_it() -> Outcome {
    sweep(300, |rng| {
        let (size, rate) = (spread(rng, 0.02, 5.0), RATES[rng.usize(..4)]);
        let floor = Floor::new(Make::ALL[rng.usize(..9)], size * spread(rng, 0.5, 3.0), size);
        let (mut world, rise) = (floor.world(0.0)?, size * spread(rng, 0.12, 2.0));
        // It stands on the floor, or reaches down into it.
        let half = v(size, rise * rng.u32(1..3) as f32 / 2.0, 2.0 * size);
        let step =
            if rng.bool() { Shape::new_box(half)? } else { Shape::new_scaled(&cube_mesh(), half)? };
        world.create_body(&step, &fixed(size, rise - half.y, 0.0).friction(0.0))?;
        let speed = spread(rng, 0.5, 40.0);
        let start = dynamic(-size * between(rng, 0.6, 1.5), size / 2.0, 0.0).freeze_rotation(true);
        let id = world.create_body(&cube(size / 2.0), &start.linear_velocity(Vec3::X * speed))?;
        for _ in 0..(size / speed * rate).min(200.0) as u32 + 20 {
            world.step(1.0 / rate)?;
        }
        let end = place(&world, id) / size;
        Ok((end.x > -0.45 || (end.y - 0.5).abs() > 0.03)
            .then(|| format!("{size} m at {speed} m/s, {rate} Hz, rise {rise}, {floor:?}: {end}")))
    })
}

#[test]
fn a_crate_slides_along_a_wall_of_blocks_and_over_a_raft_of_planks() -> Outcome {
    sweep(40, |rng| {
        let (speed, brick) = (spread(rng, 1.0, 20.0), block(0.5, 0.5, 0.5));
        let places = (0..40u8).map(|x| v(x.into(), 0.0, 0.0));
        let start = dynamic(rng.f32(), 0.0, 0.0).friction(0.0).linear_velocity(Vec3::X * speed);
        let (mut world, _) = floored();
        let id = if rng.bool() {
            world.set_simulation(world.simulation().gravity(v(0.0, -G, -3.0)))?;
            world.create_bodies(places.map(|at| (&brick, fixed(at.x, 0.5, -0.5))))?;
            world.create_body(&cube(0.4), &start.position(at(rng.f32(), 0.39, 0.39)))?
        } else {
            let planks: Vec<_> = places.map(|at| CompoundChild::new(&brick, at)).collect();
            world.create_body(&Shape::new_compound(&planks)?, &dynamic(0.0, 0.5, 0.0))?;
            world.create_body(&cube(0.4), &start.position(at(rng.f32(), 1.39, 0.0)))?
        };
        run(&mut world, 90);
        let error = (velocity(&world, id) - Vec3::X * speed).length();
        Ok((error > 0.02 * speed).then(|| format!("{speed} m/s: {}", velocity(&world, id))))
    })
}

#[test]
fn a_hook_hangs_on_a_rim_and_a_marble_drops_into_a_gap() -> Outcome {
    let half = v(1.0, 0.5, 1.0);
    for table in [Shape::new_box(half)?, Shape::new_scaled(&cube_mesh(), half)?] {
        let mut world = empty_world();
        for x in [-1.0, 1.15] {
            world.create_body(&table, &fixed(x, -0.5, 0.0).friction(1.0))?;
        }
        let (arm, lip) = (block(0.15, 0.02, 0.1), block(0.02, 0.05, 0.1));
        let parts = [(&arm, v(-0.11, 0.02, 0.0)), (&lip, v(0.02, -0.05, 0.0))];
        let hook = Shape::new_compound(&parts.map(|(shape, at)| CompoundChild::new(shape, at)))?;
        let hook =
            world.create_body(&hook, &dynamic(0.0, 0.0, 0.5).linear_velocity(Vec3::NEG_X))?;
        let marble = dynamic(-0.2, 0.03, -0.5).linear_velocity(Vec3::X * 0.5);
        let marble = world.create_body(&ball(0.03), &marble)?;
        run(&mut world, 120);
        near(place(&world, hook), v(0.0, 0.0, 0.5), 0.003);
        assert!(place(&world, marble).y < -1.0);
    }
    Ok(())
}

#[test]
fn a_ball_rolls_through_a_bowl_of_facets_without_leaving_it_or_gaining() -> Outcome {
    sweep(12, |rng| {
        let (radius, cell) = (spread(rng, 0.05, 0.6), spread(rng, 0.1, 0.4));
        let height = |x: f32, z: f32| (x * x + z * z) / 20.0;
        let (vertices, triangles) = grid((9.0 / cell) as u32, cell, height);
        let mut world = empty_world();
        world.create_body(&Shape::new_mesh(&vertices, &triangles)?.0, &fixed(0.0, 0.0, 0.0))?;
        let start =
            v(4.0, height(4.0, 0.3), 0.3) + v(-0.4, 1.0, -0.03).normalize() * (radius + 0.003);
        let id =
            world.create_body(&ball(radius), &dynamic(start.x, start.y, start.z).friction(1.0))?;
        let mut far = v(0.0, 0.0, 0.0);
        for _ in 0..260 {
            run(&mut world, 1);
            far = if place(&world, id).x < far.x { place(&world, id) } else { far };
        }
        // Each of some sixty facets takes a share of the square of its angle, which comes to a few percent.
        let kept = (far.y - radius) / (start.y - radius);
        Ok((!(0.9..1.01).contains(&kept)).then(|| format!("{radius} m on {cell} m: {kept}")))
    })
}
