//! Dice, marbles and billiard balls at default settings.

use crate::levels::*;
use crate::support::*;

#[test]
fn a_ball_that_is_sent_off_rolls_on_at_five_sevenths() -> Outcome {
    sweep(60, |rng| {
        let (radius, speed, rate) =
            (spread(rng, 0.005, 0.3), spread(rng, 0.5, 10.0), RATES[rng.usize(..4)]);
        let mut world = Floor::new(Make::ALL[rng.usize(..9)], 4.0, 0.2).world(1.0)?;
        let start = dynamic(-5.0, radius, 1.0).linear_velocity(Vec3::X * speed).friction(0.5);
        let id = world.create_body(&ball(radius), &start)?;
        for _ in 0..rate as u32 {
            world.step(1.0 / rate)?;
        }
        let share = velocity(&world, id).x / speed;
        Ok(((share - 5.0 / 7.0).abs() > 0.01)
            .then(|| format!("{radius} m, {speed} m/s, {rate} Hz: {share}")))
    })
}

#[test]
fn small_things_rest_on_the_floor_and_on_each_other() -> Outcome {
    sweep(100, |rng| {
        let (size, rate) = (spread(rng, 0.01, 0.1), RATES[rng.usize(..4)]);
        let floor = Floor::new(Make::ALL[rng.usize(..9)], spread(rng, 0.2, 2.0), 0.1);
        let (mut world, corners) = (floor.world(0.5)?, box_corners(Vec3::splat(size / 2.0)));
        let die = if rng.bool() { cube(size / 2.0) } else { Shape::new_convex_hull(&corners)? };
        let placed = |place: Vec3| BodySettings::new_dynamic().position(to_rvec3(place));
        let thrown = world.create_body(&die, &placed(v(0.3, 0.3, 0.3)).rotation(turn(rng)))?;
        // Each overhangs the one below by up to a fifth.
        let places = [0.5, 1.5, 2.5].map(|y| in_cube(rng, 0.1).with_y(y) * size);
        let stack = world.create_bodies(places.map(|place| (&die, placed(place))))?;
        for _ in 0..3 * rate as u32 {
            world.step(1.0 / rate)?;
        }
        let sunk = 0.5 - place(&world, thrown).y / size;
        let moved = place(&world, stack[2]).distance(places[2]) / size;
        let on_floor = place(&world, thrown).abs().max_element() < floor.half_width() - size;
        Ok((on_floor && sunk.abs() > 0.03 || moved > 0.1 || awake(&world, stack[2]))
            .then(|| format!("{size} m, {rate} Hz, {:?}: sunk {sunk}, moved {moved}", floor.make)))
    })
}

#[test]
fn whatever_rolls_slowly_along_a_groove_keeps_its_speed() -> Outcome {
    use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};
    let (radius, speed) = (0.05, 0.02);
    let across = Quat::from_rotation_x(FRAC_PI_2);
    let (ball, rod) = (ball(radius), Shape::new_capsule(0.1, radius)?);
    let ends = [-0.1, 0.1].map(|z| CompoundChild::new(&ball, Vec3::Z * z));
    for (shape, half_length) in [
        (Shape::new_scaled(&Shape::new_sphere(1.0)?, Vec3::splat(radius))?, 0.0),
        (Shape::new_rotated_translated(&rod, Vec3::ZERO, across)?, 0.1),
        (Shape::new_compound(&ends)?, 0.1),
    ] {
        let mut world = empty_world();
        for z in [-SQRT_2, SQRT_2] {
            let side = fixed(0.0, 0.0, z).rotation(Quat::from_rotation_x(FRAC_PI_4));
            world.create_body(&block(5.0, 1.0, 1.0), &side.friction(1.0))?;
        }
        let start = dynamic(0.0, half_length + radius * SQRT_2, 0.0).allow_sleeping(false);
        let spin = Vec3::NEG_Z * speed * SQRT_2 / radius;
        let id = world
            .create_body(&shape, &start.linear_velocity(Vec3::X * speed).angular_velocity(spin))?;
        run(&mut world, 300);
        near(velocity(&world, id).x, speed, 0.05 * speed);
    }
    Ok(())
}
