//! Hinges and ball joints without motors, which are solved eight at a time. Jolt's solver takes them
//! one by one, through other code.

use crate::support::*;
use fastrand::Rng;
use ferrojolt::Solver;

fn limb(rng: &mut Rng, anchor: RVec3) -> JointSettings {
    let (axis, least, most) = (direction(rng), between(rng, -1.0, -0.1), between(rng, 0.1, 1.0));
    let friction = if rng.bool() { between(rng, 0.0, 3.0) } else { 0.0 };
    match rng.u8(..5) {
        0 => JointSettings::hinge(anchor, axis).friction(friction),
        1 => JointSettings::hinge(anchor, axis).limits(least..=most).friction(friction),
        2 => JointSettings::cone(anchor, axis, most),
        3 => JointSettings::swing_twist(anchor, axis, most, least..=most).friction(friction),
        _ => JointSettings::swing_twist(anchor, axis, most, least..=most)
            .limits_on(JointAxis::AngularZ, least..=-least),
    }
}

/// Cubes, since only our solver has gyroscopic forces. Returns the free end of each joint.
fn pairs(solver: Solver, seeds: std::ops::Range<u8>) -> Outcome<(PhysicsWorld, Vec<BodyId>)> {
    let (mut world, mut ends) = (empty_world(), Vec::new());
    world.set_simulation(world.simulation().solver(solver).allow_sleeping(false))?;
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed.into());
        let [first, second] = [(); 2].map(|()| {
            let place = 0.3 * direction(rng);
            let body = dynamic(place.x, place.y, place.z).rotation(turn(rng)).collides_with(0);
            let body = body.mass(between(rng, 2.0, 20.0)).angular_velocity(in_cube(rng, 3.0));
            world.create_body(&cube(0.2), &body).unwrap()
        });
        world.create_joint(rng.bool().then_some(first), second, &limb(rng, RVec3::ZERO))?;
        ends.push(second);
    }
    Ok((world, ends))
}

#[test]
fn limbs_swing_to_their_limits_as_with_jolts_solver() -> Outcome {
    let [ours, jolts] = [Solver::Substepping, Solver::Jolt].map(|solver| {
        let (mut world, ends) = pairs(solver, 0..200).unwrap();
        (0..120).for_each(|_| _ = world.step(1.0 / 240.0).unwrap());
        let pose = |&id| (place(&world, id), world.body(id).unwrap().rotation());
        ends.iter().map(pose).collect::<Vec<_>>()
    });
    for (seed, (ours, jolts)) in ours.into_iter().zip(jolts).enumerate() {
        let off = [ours.0.distance(jolts.0), ours.1.angle_between(jolts.1)];
        assert!(off[0] < 0.005 && off[1] < 0.02, "seed {seed}: {off:?}");
    }
    Ok(())
}

#[test]
fn a_limb_gets_the_same_bits_whatever_shares_its_batch() -> Outcome {
    let (mut crowd, ends) = pairs(Solver::Substepping, 0..40)?;
    run(&mut crowd, 60);
    for (seed, end) in (0..).zip(ends) {
        let (mut alone, own) = pairs(Solver::Substepping, seed..seed + 1)?;
        run(&mut alone, 60);
        assert_eq!(alone.body(own[0])?.pose(), crowd.body(end)?.pose(), "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_hub_with_more_limbs_than_colours_keeps_its_momentum_and_its_limbs() -> Outcome {
    let (mut world, rng) = (space(), &mut Rng::with_seed(1));
    let free = |body: BodySettings| body.collides_with(0).linear_damping(0.0);
    let hub = world.create_body(&ball(1.0), &free(dynamic(0.0, 0.0, 0.0).mass(50.0)))?;
    let (mut limbs, mut momentum) = (Vec::new(), Vec3::ZERO);
    for _ in 0..50 {
        let (out, thrown) = (direction(rng), in_cube(rng, 2.0));
        let body = dynamic(0.0, 0.0, 0.0).position(to_rvec3(1.3 * out)).linear_velocity(thrown);
        let id = world.create_body(&cube(0.2), &free(body.mass(1.0)))?;
        limbs.push((id, world.create_joint(hub, id, &limb(rng, to_rvec3(out)))?));
        momentum += thrown;
    }
    run(&mut world, 120);
    let of_limbs: Vec3 = limbs.iter().map(|&(id, _)| velocity(&world, id)).sum();
    near(of_limbs + 50.0 * velocity(&world, hub), momentum, 1e-2);
    for (_, joint) in limbs {
        for axis in [JointAxis::X, JointAxis::Y, JointAxis::Z] {
            near(world.joint(joint)?.position_on(axis), 0.0, 1e-3);
        }
    }
    Ok(())
}
