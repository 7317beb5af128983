//! How firm the step is, and what it gives beside positions. Jolt's own solver is the reference.

use crate::support::*;
use fastrand::Rng;
use ferrojolt::{CombineRule, Solver};
use std::collections::BTreeSet;

fn awake_world(solver: Solver, threads: u32) -> Outcome<PhysicsWorld> {
    let simulation = SimulationSettings::default().solver(solver).allow_sleeping(false);
    let mut world =
        PhysicsWorld::new(small().max_bodies(2048).worker_threads(threads).simulation(simulation))?;
    world.create_body(&block(50.0, 1.0, 50.0), &fixed(0.0, -1.0, 0.0))?;
    Ok(world)
}

fn run_for(world: &mut PhysicsWorld, seconds: f32, rate: f32) {
    for _ in 0..(seconds * rate).round() as u32 {
        assert!(world.step(1.0 / rate).unwrap().is_complete());
    }
}

fn fastest(world: &PhysicsWorld) -> f32 {
    world.body_ids().map(|id| velocity(world, id).length()).fold(0.0, f32::max)
}

/// Returns the box on top.
fn pyramid(world: &mut PhysicsWorld, layers: u8, size: f32, gap: f32) -> Outcome<BodyId> {
    let (shape, mut top) = (cube(size / 2.0), None);
    for (layer, side) in (0u8..).zip((1..=layers).rev()) {
        for number in 0..side * side {
            let [x, z] =
                [number % side, number / side].map(|at| f32::from(at) - f32::from(side) / 2.0);
            let y = size / 2.0 + f32::from(layer) * (size + gap);
            top = Some(world.create_body(&shape, &dynamic(x * size, y, z * size))?);
        }
    }
    Ok(top.unwrap())
}

#[test]
fn a_pyramid_keeps_its_height_and_comes_to_rest() -> Outcome {
    for (layers, size, gap, rate) in
        [(9, 2.0, 0.5, 60.0), (7, 0.5, 0.0, 60.0), (6, 0.1, 0.002, 120.0), (6, 1.0, 0.1, 30.0)]
    {
        let mut world = awake_world(Solver::Substepping, 1)?;
        let top = pyramid(&mut world, layers, size, gap)?;
        run_for(&mut world, 4.0, rate);
        near(place(&world, top).y, size * (f32::from(layers) - 0.5), 0.002);
        assert!(fastest(&world) < 0.005, "{layers} layers of {size} m: {}", fastest(&world));
    }
    Ok(())
}

#[test]
fn a_tower_of_twenty_boxes_stands() -> Outcome {
    for size in [0.2, 1.0, 3.0] {
        let (mut world, mut rng) = (awake_world(Solver::Substepping, 0)?, Rng::with_seed(1));
        let boxes = (0..20u8).map(|floor| {
            let off = in_cube(&mut rng, 0.01 * size);
            let settings = dynamic(off.x, size * (f32::from(floor) + 0.5), off.z).friction(0.6);
            world.create_body(&cube(size / 2.0), &settings)
        });
        let top = boxes.last().unwrap()?;
        let start = place(&world, top);
        run_for(&mut world, 10.0, 60.0);
        near(place(&world, top), start, 0.05 * size);
        near(place(&world, top).y, start.y, 0.004);
    }
    Ok(())
}

#[test]
fn a_heavy_box_rests_on_a_light_one_without_sinking_or_shaking() -> Outcome {
    for (ratio, half, lights) in
        [(100.0, 0.5, 1u8), (100.0, 0.15, 1), (20.0, 0.25, 2), (300.0, 0.5, 1)]
    {
        for (rate, drop) in [(60.0, 0.0), (60.0, 0.1), (30.0, 0.0), (144.0, 0.01)] {
            let mut world = awake_world(Solver::Substepping, 0)?;
            let height = |floor: u8| half * f32::from(2 * floor + 1);
            for floor in 0..lights {
                world.create_body(&cube(half), &dynamic(0.0, height(floor), 0.0).mass(1.0))?;
            }
            let rest = v(0.05 * half, height(lights), 0.0);
            let heavy =
                world.create_body(&cube(half), &dynamic(rest.x, rest.y + drop, 0.0).mass(ratio))?;
            run_for(&mut world, 2.0, rate);
            for _ in 0..60 {
                run_for(&mut world, 1.0 / rate, rate);
                let (sunk, speed) = (rest.y - place(&world, heavy).y, fastest(&world));
                assert!(
                    sunk.abs() < 0.002 && speed < 0.005,
                    "{ratio} {half} {rate} {drop}: {sunk} m, {speed} m/s"
                );
            }
            near(place(&world, heavy), rest, 0.01 + drop);
        }
    }
    Ok(())
}

#[test]
fn a_heavy_load_hardly_stretches_a_light_chain() -> Outcome {
    type Join = fn(RVec3) -> JointSettings;
    let kinds: [Join; 2] = [JointSettings::point, |anchor| JointSettings::hinge(anchor, Vec3::Z)];
    for (kind, join) in kinds.into_iter().enumerate() {
        for (link, way) in
            [(0.2, Vec3::NEG_Y), (0.5, Vec3::NEG_Y), (0.5, Vec3::X), (0.25, v(0.6, -0.8, 0.0))]
        {
            let mut world = empty_world();
            let mut chain =
                vec![world.create_body(&ball(0.01), &fixed(0.0, 0.0, 0.0).collides_with(0))?];
            let along = Quat::from_rotation_arc(Vec3::Y, way);
            for number in 0..=10u8 {
                let start = way * link * f32::from(number);
                let (shape, mass) = match number {
                    10 => (ball(link / 2.0), 100.0),
                    _ => (Shape::new_capsule(0.35 * link, 0.1 * link)?, 1.0),
                };
                let settings = dynamic(0.0, 0.0, 0.0).position(to_rvec3(start + way * link / 2.0));
                chain.push(world.create_body(&shape, &settings.rotation(along).mass(mass))?);
                let [.., last, next] = chain[..] else { unreachable!() };
                world.create_joint(last, next, &join(to_rvec3(start)))?;
            }
            for step in 0..300 {
                run(&mut world, 1);
                let length: f32 = chain
                    .windows(2)
                    .map(|pair| place(&world, pair[0]).distance(place(&world, pair[1])))
                    .sum();
                assert!(
                    length < 1.05 * 10.5 * link,
                    "kind {kind}, {link} m along {way}, step {step}: {length} m"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_beam_of_welded_pieces_holds_itself_out() -> Outcome {
    for (pieces, length) in [(4u8, 0.2), (10, 0.5), (6, 2.0)] {
        let (mut world, mut last) = (empty_world(), None);
        for start in (0..pieces).map(|number| length * f32::from(number)) {
            let shape = block(0.48 * length, 0.2 * length, 0.2 * length);
            let piece = world.create_body(&shape, &dynamic(start + length / 2.0, 0.0, 0.0))?;
            world.create_joint(
                last.replace(piece),
                piece,
                &JointSettings::fixed(at(start, 0.0, 0.0)),
            )?;
        }
        run(&mut world, 300);
        for _ in 0..120 {
            run(&mut world, 1);
            near(place(&world, last.unwrap()).y, 0.0, 0.08 * length * f32::from(pieces));
        }
    }
    Ok(())
}

#[test]
fn a_sleeper_that_a_joint_wakes_meets_the_floor_in_that_step() -> Outcome {
    let (mut world, _) = floored();
    let [first, second] =
        [0.0, 2.0].map(|x| world.create_body(&cube(0.5), &dynamic(x, 0.5, 0.0)).unwrap());
    world.create_joint(first, second, &JointSettings::fixed(at(1.0, 0.5, 0.0)))?;
    run(&mut world, 90);
    assert!(!awake(&world, second));
    world.body_mut(first)?.wake();
    run(&mut world, 1);
    assert!(awake(&world, second));
    assert_eq!(world.stats().contacts, 2);
    Ok(())
}

/// The sum of the impulses that the last step's events report.
fn reported(world: &PhysicsWorld) -> f32 {
    let impulse = |event: &PhysicsEvent| match event {
        PhysicsEvent::ContactBegan(contact) | PhysicsEvent::ContactPersisted(contact) => {
            contact.impulse
        }
        _ => 0.0,
    };
    world.events().iter().map(impulse).sum()
}

#[test]
fn a_contacts_impulse_is_the_momentum_that_it_took() -> Outcome {
    let plank = block(1.0, 0.05, 0.2);
    for solver in [Solver::Substepping, Solver::Jolt] {
        for (shape, half_height, restitution, speed) in [
            (&plank, 0.05, 0.0, 5.0),
            (&plank, 0.05, 0.0, 1.5),
            (&cube(0.15), 0.15, 0.5, 30.0),
            (&ball(0.5), 0.5, 1.0, 0.5),
            (&ball(0.5), 0.5, 1.0, 3.0),
        ] {
            for gap in [0.0, 0.004, 0.011, 0.019, 0.05, 0.11] {
                let simulation = SimulationSettings::default().solver(solver).gravity(Vec3::ZERO);
                let mut world = PhysicsWorld::new(small().simulation(simulation))?;
                // 55% of the plank is over the ledge.
                world.create_body(&block(1.0, 1.0, 1.0), &fixed(-0.9, -1.0, 0.0))?;
                let falling =
                    dynamic(0.0, half_height + gap, 0.0).linear_velocity(Vec3::NEG_Y * speed);
                let settings = falling.mass(100.0).restitution(restitution).report_contacts(true);
                let body = world.create_body(shape, &settings)?;
                let mut hardest = 0.0f32;
                for _ in 0..20 {
                    let before = velocity(&world, body).y;
                    run(&mut world, 1);
                    let taken = 100.0 * (velocity(&world, body).y - before);
                    assert!(
                        (reported(&world) - taken).abs() < speed,
                        "{solver:?} at {speed} m/s from {gap}: {} for {taken}",
                        reported(&world)
                    );
                    hardest = hardest.max(taken);
                }
                let whole = 100.0 * speed * (1.0 + if speed > 1.0 { restitution } else { 0.0 });
                assert!(
                    solver == Solver::Jolt || (hardest - whole).abs() < 0.03 * whole,
                    "at {speed} m/s from {gap}: {hardest} for {whole}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_pressure_plate_feels_all_that_stands_on_it() -> Outcome {
    for (solver, collision_steps) in
        [(Solver::Substepping, 1), (Solver::Substepping, 3), (Solver::Jolt, 1), (Solver::Jolt, 2)]
    {
        let mut world = awake_world(solver, 0)?;
        world.set_simulation(world.simulation().collision_steps(collision_steps))?;
        world.create_body(&block(1.0, 0.05, 1.0), &fixed(0.0, 0.05, 0.0).report_contacts(true))?;
        for (floor, mass) in [(0.0, 30.0), (1.0, 20.0), (2.0, 25.0)] {
            world.create_body(&cube(0.25), &dynamic(0.0, 0.35 + 0.5 * floor, 0.0).mass(mass))?;
        }
        run(&mut world, 120);
        near(reported(&world) / DT, 75.0 * G, 0.5);
    }
    Ok(())
}

#[test]
fn a_tumbling_body_keeps_its_angular_momentum_and_gains_no_energy() -> Outcome {
    let mut rng = Rng::with_seed(2);
    for case in 0..40 {
        let (half, spin) = match case {
            0 => (v(1.0, 0.1, 0.5), v(3.0, 3.0, 0.0)),
            // A spear, a plank and a sheet.
            1 => (v(0.005, 1.0, 0.006), v(6.0, 4.0, 1.0)),
            2 => (v(0.1, 0.01, 2.0), v(4.0, 2.0, 2.0)),
            3 => (v(0.5, 0.002, 0.7), v(2.0, 4.0, 2.0)),
            _ => (
                Vec3::splat(0.55) + in_cube(&mut rng, 0.5),
                direction(&mut rng) * between(&mut rng, 0.5, 5.0),
            ),
        };
        let mut world = space();
        let body = world
            .create_body(&Shape::new_box(half)?, &dynamic(0.0, 0.0, 0.0).angular_velocity(spin))?;
        let squares = half * half;
        let moments = Vec3::splat(squares.element_sum()) - squares;
        let measure = |world: &PhysicsWorld| {
            let body = world.body(body).unwrap();
            let momentum =
                body.rotation() * (moments * (body.rotation().inverse() * body.angular_velocity()));
            (momentum, momentum.dot(body.angular_velocity()))
        };
        let (momentum, energy) = measure(&world);
        for _ in 0..600 {
            run(&mut world, 1);
            let (now, energy_now) = measure(&world);
            assert!(
                now.angle_between(momentum) < 10f32.to_radians(),
                "case {case}: {now} for {momentum}"
            );
            assert!(
                (0.99..1.0002).contains(&(energy_now / energy)),
                "case {case}: {energy_now} for {energy}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_spin_too_small_to_square_does_not_feel_the_rolling_resistance_of_another_lane() -> Outcome {
    let spin_beside = |resistance| -> Outcome<Vec3> {
        let (mut world, _) = floored();
        let start = dynamic(0.0, 0.5, 0.0).friction(0.0).angular_velocity(Vec3::X * 1e-27);
        let own = world.create_body(&ball(0.5), &start)?;
        world.create_body(&ball(0.5), &dynamic(9.0, 0.5, 0.0).rolling_resistance(resistance))?;
        run(&mut world, 3);
        Ok(world.body(own)?.angular_velocity())
    };
    assert_eq!(spin_beside(0.1)?, spin_beside(0.0)?);
    Ok(())
}

#[test]
fn a_puck_spins_for_as_long_as_it_slides() -> Outcome {
    for (half, speed, spin) in [(0.5, 10.0, 2.0), (0.5, 4.0, 12.0), (0.04, 6.0, 40.0)] {
        for shape in [block(half, 0.2 * half, half), Shape::new_cylinder(0.2 * half, half)?] {
            let (mut world, _) = floored();
            let start = dynamic(0.0, 0.2 * half, 0.0).linear_damping(0.0).angular_damping(0.0);
            let start = start.linear_velocity(Vec3::X * speed).angular_velocity(Vec3::Y * spin);
            let puck = world.create_body(&shape, &start)?;
            let [mut sliding, mut spinning] = [0.0f32; 2];
            for _ in 0..600 {
                world.step(DT)?;
                sliding += f32::from(world.body(puck)?.linear_velocity().length() > 0.01 * speed);
                spinning += f32::from(world.body(puck)?.angular_velocity().y > 0.01 * spin);
            }
            assert!((spinning / sliding - 1.0).abs() < 0.2, "{half}: {spinning} and {sliding}");
        }
    }
    Ok(())
}

#[test]
fn rolling_resistance_stops_a_ball_where_its_force_says() -> Outcome {
    for (radius, resistance, rate) in [(0.03, 0.02, 120.0), (0.11, 0.1, 60.0), (1.0, 0.2, 30.0)] {
        let (mut world, _) = floored();
        let rolling = dynamic(0.0, radius, 0.0).linear_velocity(Vec3::X).angular_velocity(v(
            0.0,
            2.0,
            -1.0 / radius,
        ));
        let body = world
            .create_body(&ball(radius), &rolling.friction(1.0).rolling_resistance(resistance))?;
        run_for(&mut world, 12.0, rate);
        // A solid ball has two fifths more to stop than its mass.
        let way = 1.4 / (2.0 * resistance * G);
        near(place(&world, body).x, way, 0.06 * way);
        assert!(!awake(&world, body));
    }
    for (gradient, rolls) in [(0.08, false), (0.12, true)] {
        let mut world = awake_world(Solver::Substepping, 0)?;
        world.set_simulation(world.simulation().gravity(v(gradient, -1.0, 0.0) * G))?;
        let body = world.create_body(
            &ball(0.2),
            &dynamic(0.0, 0.2, 0.0).friction(1.0).rolling_resistance(0.1),
        )?;
        run(&mut world, 300);
        assert!(
            if rolls { place(&world, body).x > 1.0 } else { place(&world, body).x < 0.005 },
            "{}",
            place(&world, body)
        );
    }
    Ok(())
}

#[test]
fn friction_and_restitution_combine_by_the_higher_rule() -> Outcome {
    use CombineRule::*;
    for (rules, friction, restitution) in [
        ([None, None], 0.4, 0.8),
        ([Some(GeometricMean), None], 0.4, 0.4),
        ([None, Some(Average)], 0.5, 0.5),
        ([Some(Minimum), Some(Average)], 0.2, 0.2),
        ([Some(Minimum), Some(Product)], 0.16, 0.16),
        ([Some(Maximum), Some(Product)], 0.8, 0.8),
    ] {
        let mut world = empty_world();
        let surface = |settings: BodySettings, value, rule| {
            settings.friction(value).restitution(value).friction_rule(rule).restitution_rule(rule)
        };
        world
            .create_body(&block(50.0, 1.0, 50.0), &surface(fixed(0.0, -1.0, 0.0), 0.2, rules[0]))?;
        let sliding = dynamic(0.0, 0.1, 0.0).linear_velocity(Vec3::X * 10.0);
        let slider = world.create_body(&block(0.5, 0.1, 0.5), &surface(sliding, 0.8, rules[1]))?;
        // The faster is swept.
        let balls = [4.0, 60.0].map(|speed| {
            let thrown = dynamic(0.0, 0.6, speed / 4.0 + 2.0).linear_velocity(Vec3::NEG_Y * speed);
            (
                world
                    .create_body(&ball(0.5), &surface(thrown.gravity_scale(0.0), 0.8, rules[1]))
                    .unwrap(),
                speed,
            )
        });
        world.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes())?)?;
        run(&mut world, 30);
        near(velocity(&world, slider).x, 10.0 - friction * G / 2.0, 0.02);
        balls
            .into_iter()
            .for_each(|(id, speed)| near(velocity(&world, id).y / speed, restitution, 0.01));
    }
    Ok(())
}

/// Some of all sizes, with kinematic and locked ones among them.
fn crowd(world: &mut PhysicsWorld, count: u16) -> Outcome<Vec<BodyId>> {
    let (shapes, mut rng) = (solids()?, Rng::with_seed(3));
    let paddle = kinematic(0.0, 0.3, 0.0).angular_velocity(Vec3::Y);
    let mut ids = vec![world.create_body(&block(4.0, 0.3, 0.2), &paddle)?];
    for number in 0..count {
        let cell = Vec3::from([number % 6, number / 36, number / 6 % 6].map(f32::from));
        let position = to_rvec3(2.0 * cell + v(-5.0, 2.0, -5.0));
        let locked = if number % 9 == 0 { LockedAxes::PLANE_XY } else { LockedAxes::NONE };
        let settings = BodySettings::new_dynamic().position(position).rotation(turn(&mut rng));
        let settings = settings.locked_axes(locked).linear_velocity(in_cube(&mut rng, 3.0));
        ids.push(
            world
                .create_body(&shapes[rng.usize(..shapes.len())].1, &settings.contact_hook(true))?,
        );
    }
    Ok(ids)
}

#[test]
fn both_solvers_find_the_same_contacts_in_a_tumbling_crowd() -> Outcome {
    let mut ours = awake_world(Solver::Substepping, 1)?;
    let (ids, mut rng) = (crowd(&mut ours, 144)?, Rng::with_seed(4));
    let pairs_within = |world: &mut PhysicsWorld, gap: f32, delta_time: f32| {
        let found = std::sync::Mutex::new(BTreeSet::new());
        let note = |pending: &mut PendingContact| {
            let contact = pending.contact();
            found.lock().unwrap().extend((contact.depth > -gap).then_some(contact.bodies));
        };
        world.step_with_hook(delta_time, note).unwrap();
        found.into_inner().unwrap()
    };
    let mut compared = 0;
    for step in 0..240 {
        if step % 7 == 0 {
            let moved = to_rvec3(in_cube(&mut rng, 4.0) + Vec3::Y * 7.0);
            ours.body_mut(ids[rng.usize(1..ids.len())])?.set_position(moved)?;
        }
        // Jolt searches its tree anew in each step. So short a one leaves no room for a sweep.
        let mut jolts = PhysicsWorld::new(ours.settings())?;
        jolts.restore(&ours.snapshot())?;
        jolts.set_simulation(jolts.simulation().solver(Solver::Jolt))?;
        let touching = pairs_within(&mut jolts, 0.005, 1.0e-4);
        let near = pairs_within(&mut ours, 1.0, DT);
        assert!(touching.is_subset(&near), "step {step}: {:?}", touching.difference(&near));
        compared += touching.len();
    }
    assert!(compared > 20_000, "{compared}");
    Ok(())
}

#[test]
fn an_island_moves_alike_whatever_shares_its_lanes_and_on_any_threads() -> Outcome {
    let ends = [(0, false), (0, true), (3, true)].map(|(threads, has_company)| -> Outcome<_> {
        let mut world = awake_world(Solver::Substepping, threads)?;
        let ids = crowd(&mut world, 72)?;
        for number in (0..400u16).filter(|_| has_company) {
            let cell = Vec3::from([number % 10, number / 100, number / 10 % 10].map(f32::from));
            let position = to_rvec3(cell * v(1.0, 1.1, 1.0) + v(30.0, 0.5, 30.0));
            world.create_body(
                &cube(0.5),
                &BodySettings::new_dynamic().position(position).restitution(0.3),
            )?;
        }
        run(&mut world, 150);
        Ok(ids.iter().map(|&id| (place(&world, id), velocity(&world, id))).collect::<Vec<_>>())
    });
    let [alone, in_company, shared] = ends.map(Result::unwrap);
    assert!(alone == in_company && alone == shared);
    Ok(())
}

#[test]
fn a_raft_carries_more_crates_than_there_are_colours() -> Outcome {
    for solver in [Solver::Substepping, Solver::Jolt] {
        let mut world = awake_world(solver, 1)?;
        let raft = dynamic(0.0, 0.25, 0.0).mass(1000.0).friction(1.0).report_contacts(true);
        let raft = world.create_body(&block(7.0, 0.25, 7.0), &raft)?;
        let floor = world.body_ids().next().unwrap();
        world.body_mut(floor)?.set_friction(0.0)?;
        for number in 0..144u8 {
            let [x, z] = [number % 12, number / 12].map(|at| f32::from(at) - 5.5);
            let sliding = dynamic(x, 0.75, z).mass(10.0).friction(1.0).linear_velocity(Vec3::X);
            world.create_body(&cube(0.25), &sliding)?;
        }
        run(&mut world, 120);
        near(velocity(&world, raft), Vec3::X * 1440.0 / 2440.0, 0.002);
        near(reported(&world) / DT, (2440.0 + 1440.0) * G, 20.0);
    }
    Ok(())
}

#[test]
fn what_touches_nothing_flies_alike_with_both_solvers() -> Outcome {
    let ends = [Solver::Substepping, Solver::Jolt].map(|solver| -> Outcome<_> {
        let mut world = awake_world(solver, 0)?;
        let thrown = BodySettings::new_dynamic()
            .position(at(0.0, 20.0, 0.0))
            .linear_velocity(v(3.0, 9.0, 1.0));
        let body = world.create_body(&cube(0.5), &thrown.angular_velocity(v(1.0, 2.0, 3.0)))?;
        for _ in 0..100 {
            world.body_mut(body)?.add_force(v(500.0, 0.0, -300.0))?;
            run(&mut world, 1);
        }
        Ok((place(&world, body), world.body(body)?.rotation()))
    });
    let [(ours, our_turn), (jolts, jolts_turn)] = ends.map(Result::unwrap);
    near(ours, jolts, 1.0e-5);
    assert!(our_turn.abs_diff_eq(jolts_turn, 1.0e-5));
    Ok(())
}

#[test]
fn a_stack_does_not_notice_a_change_of_solver() -> Outcome {
    let mut world = awake_world(Solver::Jolt, 0)?;
    pyramid(&mut world, 5, 1.0, 0.0)?;
    run(&mut world, 200);
    for solver in [Solver::Substepping, Solver::Jolt, Solver::Substepping] {
        world.set_simulation(world.simulation().solver(solver))?;
        let mut copy =
            PhysicsWorld::new(world.settings().simulation(SimulationSettings::default()))?;
        copy.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes())?)?;
        for _ in 0..20 {
            run(&mut world, 1);
            run(&mut copy, 1);
            assert!(fastest(&world) < 0.01, "{solver:?}: {}", fastest(&world));
        }
        assert_eq!(copy.state_hash(), world.state_hash());
    }
    Ok(())
}
