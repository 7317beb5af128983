//! Bounces that pass through other bodies.

use crate::support::*;
use fastrand::Rng;

#[test]
fn a_crate_that_lands_on_a_bouncy_ball_gains_no_energy() -> Outcome {
    for seed in 0..240 {
        let rng = &mut Rng::with_seed(seed);
        let rate = [30u8, 60, 120][seed as usize % 3];
        let (mut world, _) = floored();
        let bouncy = dynamic(0.0, 0.11, 0.0).mass(0.45).restitution(between(rng, 0.3, 1.0));
        let light = world.create_body(&ball(0.11), &bouncy)?;
        // A joint takes the ball to another part of the solver.
        let pivot = at(0.0, 0.11, 0.5);
        match seed % 4 {
            0 => _ = world.create_joint(None, light, &JointSettings::point(pivot))?,
            1 => _ = world.create_joint(None, light, &JointSettings::hinge(pivot, Vec3::X))?,
            _ => {}
        }
        let thrown = dynamic(between(rng, -0.2, 0.2), between(rng, 0.7, 1.0), 0.0)
            .rotation(turn(rng))
            .mass(between(rng, 1.0, 30.0))
            .linear_velocity(Vec3::NEG_Y * between(rng, 0.0, 6.0))
            .angular_velocity(in_cube(rng, 10.0));
        let both = [light, world.create_body(&cube(0.25), &thrown)?];
        let both_have = |world: &PhysicsWorld| energy(world, both[0]) + energy(world, both[1]);
        let start = both_have(&world);
        for _ in 0..rate {
            world.step(1.0 / f32::from(rate))?;
            let now = both_have(&world);
            assert!(now < 1.1 * start, "seed {seed}: from {start} J to {now}");
        }
    }
    Ok(())
}

#[test]
fn a_box_bounces_on_loose_ones_as_on_the_floor() -> Outcome {
    let masses = [0.2, 5.0, 15.0, 50.0, 150.0, 500.0];
    for (rate, layers) in [(30u8, 1u8), (60, 1), (60, 2), (120, 1), (240, 1)] {
        for (mass, restitution) in masses.iter().flat_map(|&m| [0.0, 0.5, 0.9].map(|e| (m, e))) {
            // A drop of a metre, in the same world onto boxes and onto the floor.
            let (mut world, _) = floored();
            for layer in 0..layers {
                let lying = dynamic(0.0, 0.25 + 0.5 * f32::from(layer), 0.0).mass(5.0);
                world.create_body(&block(0.6, 0.25, 0.6), &lying)?;
            }
            let rests = [0.25 + 0.5 * f32::from(layers), 0.25];
            let boxes = [0, 1].map(|which| {
                let dropped = dynamic(3.0 * which as f32, rests[which] + 1.0, 0.0);
                world
                    .create_body(&cube(0.25), &dropped.mass(mass).restitution(restitution))
                    .unwrap()
            });
            let mut heights = [0f32; 2];
            for _ in 0..rate {
                world.step(1.0 / f32::from(rate))?;
                for which in [0, 1].into_iter().filter(|&at| velocity(&world, boxes[at]).y > 0.0) {
                    let height = place(&world, boxes[which]).y - rests[which];
                    heights[which] = heights[which].max(height);
                }
            }
            let case =
                format!("{mass} kg on {layers} at {rate} Hz with {restitution}: {heights:?}");
            let most = if rate == 30 { 0.12 } else { 0.04 };
            assert!((heights[0] - restitution * restitution).abs() < most, "{case}");
            assert!(restitution > 0.0 || heights[0] < 0.005, "{case}");
        }
    }
    Ok(())
}

#[test]
fn a_plank_that_is_rammed_into_a_wedge_is_not_shot_out() -> Outcome {
    let mut shot = Vec::new();
    for seed in 0..400 {
        let (rng, (mut world, _)) = (&mut Rng::with_seed(seed), floored());
        for side in [-1.0, 1.0] {
            let lean = Quat::from_rotation_x(between(rng, -0.3, 0.3));
            let wall = fixed(0.0, 0.0, 0.4 * side).friction(between(rng, 0.2, 1.0));
            let wall = wall.rotation(Quat::from_rotation_y(side * between(rng, 0.1, 0.4)) * lean);
            world.create_body(&block(1.5, 0.5, 0.05), &wall)?;
        }
        let thrown = dynamic(-2.2, 0.02, between(rng, -0.05, 0.05))
            .rotation(Quat::from_rotation_y(between(rng, -1.0, 1.0)))
            .linear_velocity(Vec3::X * between(rng, 3.0, 15.0));
        let plank = world.create_body(&block(0.5, 0.02, 0.1), &thrown.mass(4.0))?;
        let mut least = energy(&world, plank);
        for _ in 0..60 {
            run(&mut world, 1);
            least = least.min(energy(&world, plank));
            if energy(&world, plank) > 1.02 * least + 0.3 {
                shot.push(seed);
                break;
            }
        }
    }
    assert!(shot.is_empty(), "{shot:?}");
    Ok(())
}
