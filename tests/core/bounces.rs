//! Bounces that pass through other bodies.

use crate::support::*;
use fastrand::Rng;

const GRAVITY: f32 = 9.81;

fn energy(world: &PhysicsWorld, ids: &[BodyId]) -> f32 {
    let of = |&id| {
        let body = world.body(id).unwrap();
        let (mass, spin) =
            (body.mass_properties(), body.rotation().inverse() * body.angular_velocity());
        let per_kilo = 0.5 * velocity(world, id).length_squared() + GRAVITY * place(world, id).y;
        mass.mass * per_kilo + 0.5 * spin.dot(mass.inertia * spin)
    };
    ids.iter().map(of).sum()
}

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
        let start = energy(&world, &both);
        for _ in 0..rate {
            world.step(1.0 / f32::from(rate))?;
            let now = energy(&world, &both);
            assert!(now < 1.1 * start, "seed {seed}: from {start} J to {now}");
        }
    }
    Ok(())
}

#[test]
fn a_box_bounces_on_a_loose_one_as_on_the_floor() -> Outcome {
    for (rate, mass, restitution) in [60u8, 120, 240].into_iter().flat_map(|rate| {
        [(0.2, 0.5), (5.0, 0.5), (0.2, 0.9), (5.0, 0.9)].map(|(mass, e)| (rate, mass, e))
    }) {
        let (mut world, _) = floored();
        world.create_body(&block(0.6, 0.25, 0.6), &dynamic(0.0, 0.25, 0.0).mass(5.0))?;
        let dropped = dynamic(0.0, 1.75, 0.0).mass(mass).restitution(restitution);
        let upper = world.create_body(&cube(0.25), &dropped)?;
        let mut height = 0f32;
        for _ in 0..rate {
            world.step(1.0 / f32::from(rate))?;
            if velocity(&world, upper).y > 0.0 {
                height = height.max(place(&world, upper).y - 0.75);
            }
        }
        near(height, restitution * restitution, 0.03);
    }
    Ok(())
}
