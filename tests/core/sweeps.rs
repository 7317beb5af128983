//! Continuous collision: what a fast body meets on its way, and what comes of it.

use crate::support::*;
use fastrand::Rng;
use std::f32::consts::FRAC_PI_2;
use std::sync::Mutex;

const RATES: [f32; 4] = [30.0, 60.0, 120.0, 240.0];
const PANE: u64 = 1;

fn shot(from: Vec3, velocity: Vec3) -> BodySettings {
    let moving = dynamic(from.x, from.y, from.z).linear_velocity(velocity);
    moving.continuous_collision(true).report_contacts(true)
}

fn began(world: &PhysicsWorld) -> Vec<Contact> {
    let begin = |event: &PhysicsEvent| match event {
        PhysicsEvent::ContactBegan(contact) => Some(*contact),
        _ => None,
    };
    world.events().iter().filter_map(begin).collect()
}

fn reject_panes(pending: &mut PendingContact) {
    let is_glass = |surface: &ferrojolt::Surface| surface.material == Some(material(PANE));
    if pending.user_data().contains(&PANE) || pending.surfaces().iter().any(is_glass) {
        pending.reject();
    }
}

#[track_caller]
fn assert_none(failures: &[String], tries: usize) {
    let first = &failures[..failures.len().min(12)];
    assert!(failures.is_empty(), "{} of {tries} failed: {first:#?}", failures.len());
}

/// Shapes that reach 0.5 m up, mostly far from their centre of mass.
fn lopsided() -> Outcome<Vec<(&'static str, Shape)>> {
    let (head, handle) = (block(0.1, 0.1, 0.2), block(0.03, 0.4, 0.03));
    let hammer = Shape::new_compound(&[
        CompoundChild::new(&head, v(0.0, -0.4, 0.0)),
        CompoundChild::new(&handle, v(0.0, 0.1, 0.0)),
    ])?;
    let mut spike = box_corners(v(0.2, 0.05, 0.2));
    spike.iter_mut().for_each(|corner| corner.y -= 0.45);
    spike.push(Vec3::Y * 0.5);
    let low = |shape: &Shape, offset| Shape::new_offset_center_of_mass(shape, offset);
    let lying = low(&block(0.5, 0.1, 0.1), Vec3::NEG_X * 0.4)?;
    let upright = Quat::from_rotation_z(FRAC_PI_2);
    Ok(vec![
        ("low box", low(&cube(0.5), Vec3::NEG_Y * 0.4)?),
        ("spike", Shape::new_convex_hull(&spike)?),
        ("cone", Shape::new_tapered_cylinder(0.5, 0.0, 0.3)?),
        ("turned", Shape::new_rotated_translated(&lying, Vec3::ZERO, upright)?),
        ("scaled", Shape::new_scaled(&low(&ball(0.25), Vec3::NEG_Y * 0.2)?, Vec3::splat(2.0))?),
        ("hammer", hammer),
    ])
}

/// Thin squares of 40 m that face -X.
fn walls() -> Outcome<Vec<(&'static str, Shape, BodySettings)>> {
    let (slab, half) = (block(0.01, 20.0, 20.0), block(0.01, 20.0, 10.0));
    let halves = [-10.0, 10.0].map(|z| CompoundChild::new(&half, Vec3::Z * z));
    let upright = BodySettings::new_static().rotation(Quat::from_rotation_z(FRAC_PI_2));
    Ok(vec![
        ("box", slab.clone(), BodySettings::new_static()),
        ("mesh", flat_mesh(8, 5.0), upright),
        ("compound", Shape::new_compound(&halves)?, BodySettings::new_static()),
        ("dynamic", slab, BodySettings::new_dynamic().mass(1e7)),
    ])
}

#[test]
fn a_lopsided_body_meets_the_edge_of_a_wall() -> Outcome {
    let (rng, mut failures, mut tries) = (&mut Rng::with_seed(1), Vec::new(), 0);
    for (name, shape) in lopsided()? {
        for (wall_name, wall, settings) in walls()? {
            for (rate, overlap) in RATES.into_iter().flat_map(|rate| [(rate, 0.3), (rate, -0.05)]) {
                let (mut world, speed) = (space(), between(rng, 100.0, 500.0));
                world.create_body(&wall, &settings.position(at(0.0, 20.5 - overlap, 0.0)))?;
                let start = Vec3::NEG_X * (1.0 + rng.f32() * speed / rate);
                let id = world.create_body(&shape, &shot(start, Vec3::X * speed))?;
                let mut events = 0;
                for _ in 0..6 {
                    world.step(1.0 / rate)?;
                    events += began(&world).len();
                }
                let slowed = velocity(&world, id).x < speed - 1.0;
                if [slowed, events > 0] != [overlap > 0.0; 2] {
                    failures.push(format!("{name}, {wall_name}, {rate} Hz, overlap {overlap}"));
                }
                tries += 1;
            }
        }
    }
    assert_none(&failures, tries);
    Ok(())
}

#[test]
fn a_body_that_tumbles_from_the_blow_stays_before_the_wall() -> Outcome {
    let (rng, mut failures, mut tries) = (&mut Rng::with_seed(2), Vec::new(), 0);
    let mut shapes = lopsided()?;
    shapes.retain(|(name, _)| *name == "hammer");
    shapes.extend([("rod", Shape::new_capsule(0.5, 0.02)?), ("tile", block(0.3, 0.01, 0.3))]);
    for (name, shape) in shapes {
        for (wall_name, wall, settings) in walls()? {
            for rate in RATES.repeat(10) {
                let (mut world, speed) = (space(), between(rng, 50.0, 500.0));
                world.create_body(&wall, &settings)?;
                let start = Vec3::NEG_X * (1.0 + rng.f32() * speed / rate);
                let id =
                    world.create_body(&shape, &shot(start, Vec3::X * speed).rotation(turn(rng)))?;
                let center =
                    |world: &PhysicsWorld| to_vec3(world.body(id).unwrap().center_of_mass());
                for _ in 0..20 {
                    world.step(1.0 / rate)?;
                    if center(&world).x > 0.3 && center(&world).abs().max_element() < 19.0 {
                        failures.push(format!("{name}, {wall_name}, {rate} Hz, {speed} m/s"));
                        break;
                    }
                }
                tries += 1;
            }
        }
    }
    assert_none(&failures, tries);
    Ok(())
}

#[test]
fn a_bullet_meets_a_wall_that_moves() -> Outcome {
    let (rng, mut failures, tries) = (&mut Rng::with_seed(3), Vec::new(), 600);
    let (plate, bullet) = (block(0.01, 1.0, 1.0), ball(0.01));
    let heavy = dynamic(0.0, 0.0, 0.0).mass(1e4);
    let kinds = [kinematic(0.0, 0.0, 0.0), heavy, heavy.continuous_collision(true)];
    for number in 0..tries {
        let (mut world, rate) = (space(), RATES[rng.usize(..4)]);
        let (drift, speed) = (in_cube(rng, 80.0), between(rng, 150.0, 350.0));
        let start = Vec3::NEG_X * (0.1 + 2.0 * rng.f32() * speed / rate);
        let mut bodies = [
            (&plate, kinds[number % 3].linear_velocity(drift)),
            (&bullet, shot(start, drift + Vec3::X * speed).friction(0.0)),
        ];
        bodies.rotate_left(number % 2);
        let mut ids = world.create_bodies(bodies)?;
        ids.rotate_left(number % 2);
        let mut events = 0;
        for _ in 0..5 {
            world.step(1.0 / rate)?;
            events += began(&world).len();
        }
        let gap = place(&world, ids[0]).x - place(&world, ids[1]).x;
        if !(0.01..0.03).contains(&gap)
            || (velocity(&world, ids[1]) - drift).length() > 0.1
            || events != 1
        {
            failures.push(format!("{number}: {drift} at {rate} Hz, gap {gap}, {events} events"));
        }
    }
    assert_none(&failures, tries);
    Ok(())
}

#[test]
fn bullets_whose_paths_cross_meet_only_if_they_are_there_together() -> Outcome {
    for (lag, meet) in [(0.0, true), (0.5, false)] {
        let mut world = space();
        let starts = [(Vec3::X, 2.0), (Vec3::Z, 2.0 + lag)];
        let shots =
            starts.map(|(way, far)| shot(-way * far, way * 300.0).friction(0.0).restitution(1.0));
        let ids = shots.map(|shot| world.create_body(&ball(0.05), &shot).unwrap());
        run(&mut world, 1);
        // Equal balls that meet at a right angle trade their velocities.
        let ways = if meet { [Vec3::Z, Vec3::X] } else { [Vec3::X, Vec3::Z] };
        for (id, way) in ids.into_iter().zip(ways) {
            near(velocity(&world, id), way * 300.0, 0.5);
            near(world.body(id)?.angular_velocity(), Vec3::ZERO, 0.5);
        }
        assert_eq!(began(&world).len(), usize::from(meet));
    }
    Ok(())
}

#[test]
fn a_bullet_meets_a_plate_where_that_was_stopped() -> Outcome {
    // Had the plate flown on, the bullet would have met it behind the post, or not in this step.
    for behind in [1.0, 2.5] {
        let mut world = space();
        let posts = [-0.9, 0.9].map(|y| fixed(0.6, y, 0.0));
        let post = block(0.1, 0.1, 2.0);
        world.create_bodies(posts.map(|settings| (&post, settings)))?;
        let plate = shot(Vec3::ZERO, Vec3::X * 120.0).mass(1e3).freeze_rotation(true);
        let plate = world.create_body(&block(0.01, 1.0, 1.0), &plate)?;
        let bullet =
            world.create_body(&ball(0.01), &shot(Vec3::NEG_X * behind, Vec3::X * 240.0))?;
        run(&mut world, 1);
        near(place(&world, plate).x, 0.49, 0.005);
        near(place(&world, bullet).x, 0.47, 0.01);
        near(velocity(&world, bullet), Vec3::ZERO, 0.1);
    }
    Ok(())
}

/// Pellets of 2 cm that all reach a row of sleeping crates in the first step.
fn volley(pellets: u32, crates: u32, threads: u32) -> Outcome<(PhysicsWorld, Vec<BodyId>)> {
    let mut world =
        PhysicsWorld::new(small().max_bodies(2500).gravity(Vec3::ZERO).worker_threads(threads))?;
    let (pellet, wood) = (ball(0.01), cube(1.0));
    let ids =
        world.create_bodies((0..crates).map(|z| (&wood, dynamic(3.0, 0.0, 3.0 * z as f32))))?;
    ids.iter().for_each(|&id| world.body_mut(id).unwrap().sleep());
    world.create_bodies((0..pellets).map(|number| {
        let (target, spot) = (number % crates, number / crates);
        let [y, z] = [spot % 36, spot / 36].map(|cell| 0.05 * cell as f32 - 0.875);
        (&pellet, shot(v(-0.001 * number as f32, y, z + 3.0 * target as f32), Vec3::X * 300.0))
    }))?;
    Ok((world, ids))
}

#[test]
fn a_volley_wakes_its_targets_alike_on_any_threads_and_after_a_restore() -> Outcome {
    for (pellets, crates) in [(72, 1), (1000, 1), (900, 300)] {
        let (mut world, ids) = volley(pellets, crates, 0)?;
        let momentum = |world: &PhysicsWorld| {
            let bodies = world.body_ids().map(|id| world.body(id).unwrap());
            bodies.map(|body| body.mass() * body.linear_velocity().x).sum::<f32>()
        };
        let (before, bytes) = (momentum(&world), world.snapshot().to_bytes());
        run(&mut world, 1);
        assert!(ids.iter().all(|&id| awake(&world, id)));
        assert_eq!(began(&world).len(), pellets as usize);
        near(momentum(&world), before, 1e-3 * before);
        assert!(world.body_ids().all(|id| velocity(&world, id).x < 1.0));
        run(&mut world, 2);
        for threads in [1, 5] {
            let (mut other, _) = volley(pellets, crates, threads)?;
            run(&mut other, 3);
            assert_eq!(other.state_hash(), world.state_hash());
            other.restore(&Snapshot::from_bytes(&bytes)?)?;
            run(&mut other, 3);
            assert_eq!(other.state_hash(), world.state_hash());
        }
    }
    Ok(())
}

#[test]
fn a_swarm_stays_in_its_room_and_replays_from_any_tick() -> Outcome {
    let rng = &mut Rng::with_seed(4);
    let settings = |threads| small().gravity(Vec3::ZERO).worker_threads(threads);
    let (mut world, mut copy) = (PhysicsWorld::new(settings(0))?, PhysicsWorld::new(settings(3))?);
    for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let side = Shape::new_box(Vec3::splat(4.0) - axis.abs() * 3.98)?;
        world.create_body(&side, &BodySettings::new_static().position(to_rvec3(axis * 3.0)))?;
    }
    let (marble, mut ids) = (ball(0.1), Vec::new());
    for number in 0..200 {
        let start =
            v((number % 6) as f32, (number / 6 % 6) as f32, (number / 36) as f32) * 0.8 - 2.0;
        let settings = shot(start, direction(rng) * between(rng, 0.0, 400.0)).restitution(0.8);
        ids.push(
            world.create_body(&marble, &settings.user_data(PANE).contact_hook(number % 4 == 0))?,
        );
    }
    let hook = |pending: &mut PendingContact| {
        if pending.user_data()[1] == PANE && pending.contact().normal.y > 0.0 {
            pending.reject();
        }
    };
    for _ in 0..30 {
        copy.restore(&Snapshot::from_bytes(&world.snapshot().to_bytes())?)?;
        world.step_with_hook(DT, hook)?;
        let (hash, events) = (world.state_hash(), world.events().len());
        copy.step_with_hook(DT, hook)?;
        assert_eq!((copy.state_hash(), copy.events().len()), (hash, events));
    }
    assert_eq!(ids.iter().filter(|&&id| place(&world, id).abs().max_element() > 3.0).count(), 0);
    Ok(())
}

#[test]
fn a_bullet_passes_rejected_panes_and_stops_at_the_wall() -> Outcome {
    let (slab, sheet) = (block(0.01, 2.0, 2.0), flat_mesh(4, 1.0));
    let upright = Quat::from_rotation_z(FRAC_PI_2);
    let panes = [
        (&slab, BodySettings::new_static()),
        (&sheet, BodySettings::new_static().rotation(upright)),
        (&slab, BodySettings::new_static().sensor(true)),
        (&slab, BodySettings::new_dynamic()),
        (
            &slab,
            BodySettings::new_dynamic().continuous_collision(true).linear_velocity(Vec3::Y * 9.0),
        ),
    ];
    for (kind, (pane, settings)) in panes.into_iter().enumerate() {
        for (count, hooked_bullet) in [(1, false), (1, true), (7, false), (7, true)] {
            let mut world = space();
            let wall = world.create_body(&slab, &fixed(2.5, 0.0, 0.0))?;
            let bullet = shot(Vec3::ZERO, Vec3::X * 200.0).contact_hook(hooked_bullet);
            let bullet = world.create_body(&ball(0.02), &bullet)?;
            // The last stands behind the wall.
            for x in (0..count).map(|number| 2.0 - 0.2 * number as f32).chain([3.0]) {
                let settings = settings.position(at(x, 0.0, 0.0)).user_data(PANE);
                world.create_body(pane, &settings.contact_hook(!hooked_bullet))?;
            }
            let seen = Mutex::new(Vec::new());
            world.step_with_hook(DT, |pending| {
                seen.lock().unwrap().push(to_vec3(pending.contact().points()[0]).x);
                reject_panes(pending);
            })?;
            println!("kind {kind}, {count} panes, {seen:?}");
            near(place(&world, bullet).x, 2.47, 0.006);
            near(velocity(&world, bullet), Vec3::ZERO, 0.01);
            assert_eq!(
                began(&world).iter().map(|hit| hit.bodies).collect::<Vec<_>>(),
                [[wall, bullet]]
            );
            let seen = seen.into_inner()?;
            // A pane that is swept itself looks for the bullet before that is stopped.
            assert!(kind == 4 || seen.iter().all(|&x| x < 2.5));
            assert!(kind == 2 || seen.len() >= count);
            assert!(world.body_ids().all(|id| velocity(&world, id).x.abs() < 0.01));
        }
    }
    Ok(())
}

#[test]
fn a_bullet_passes_the_rejected_parts_of_a_body_and_stops_at_the_next() -> Outcome {
    let glass = Shape::new_box_with_material(v(0.01, 2.0, 2.0), 0.0, &material(PANE))?;
    let brick = block(0.01, 2.0, 2.0);
    let parts = [(&glass, 1.0), (&brick, 2.5), (&glass, 2.0), (&glass, 3.0)];
    let house = Shape::new_compound(&parts.map(|(part, x)| CompoundChild::new(part, Vec3::X * x)))?;
    for rate in RATES {
        let mut world = space();
        world.create_body(&house, &fixed(0.0, 0.0, 0.0).contact_hook(true))?;
        let bullet = world.create_body(&cube(0.02), &shot(Vec3::ZERO, Vec3::X * 200.0))?;
        let mut hits = Vec::new();
        for _ in 0..5 {
            world.step_with_hook(1.0 / rate, reject_panes)?;
            hits.extend(began(&world));
        }
        near(place(&world, bullet).x, 2.47, 0.006);
        assert_eq!(hits.len(), 1);
        near(to_vec3(hits[0].points()[0]).x, 2.49, 1e-3);
    }
    Ok(())
}

#[test]
fn a_shot_rises_through_one_way_ledges_and_lands_on_the_highest() -> Outcome {
    let mut world = space();
    world.create_body(&block(2.0, 0.01, 2.0), &fixed(0.0, 3.0, 0.0))?;
    for y in [1.0, 2.0] {
        world.create_body(&block(2.0, 0.01, 2.0), &fixed(0.0, y, 0.0).contact_hook(true))?;
    }
    let id = world.create_body(&ball(0.05), &shot(Vec3::ZERO, Vec3::Y * 300.0).restitution(0.5))?;
    // It bounces between 2.06 and 2.94, at half the speed each time.
    for expected in [2.135, 2.7175] {
        world.step_with_hook(DT, |pending| {
            if pending.contact().normal.y < 0.7 {
                pending.reject();
            }
        })?;
        near(place(&world, id).y, expected, 0.015);
    }
    Ok(())
}

#[test]
fn the_hit_behind_a_pane_takes_the_friction_bounce_and_belt_of_the_hook() -> Outcome {
    // Friction takes up to its share of the normal change of 300 m/s, and at most all the slip.
    let cases = [(0.0, 0.0, 30.0), (0.05, 0.0, 15.0), (1.0, 0.0, 0.0), (1.0, -8.0, -8.0)];
    for ((friction, belt, expected), wall_first) in
        cases.into_iter().flat_map(|case| [(case, false), (case, true)])
    {
        let (mut world, slab, bullet) = (space(), block(0.01, 2.0, 2.0), ball(0.02));
        let mut bodies = [
            (&bullet, shot(Vec3::ZERO, v(200.0, 30.0, 0.0)).freeze_rotation(true)),
            (&slab, fixed(2.5, 0.0, 0.0).contact_hook(true)),
            (&slab, fixed(2.0, 0.0, 0.0).contact_hook(true).user_data(PANE)),
        ];
        bodies.swap(0, wall_first.into());
        let id = world.create_bodies(bodies)?[usize::from(wall_first)];
        world.step_with_hook(DT, |pending| {
            reject_panes(pending);
            pending.set_friction(friction).unwrap();
            pending.set_restitution(0.5).unwrap();
            pending.set_surface_velocity(Vec3::Y * belt).unwrap();
        })?;
        near(velocity(&world, id), v(-100.0, expected, 0.0), 0.1);
    }
    Ok(())
}

#[test]
fn a_slanting_hit_reports_its_place_speed_and_impulse() -> Outcome {
    let mut world = space();
    let wall = world.create_body(&block(0.01, 5.0, 5.0), &fixed(2.06, 0.0, 0.0))?;
    let spinning = shot(Vec3::ZERO, v(200.0, 200.0, 0.0)).angular_velocity(Vec3::Z * 20.0);
    let id = world.create_body(&ball(0.05), &spinning.mass(0.5))?;
    run(&mut world, 1);
    let hit = began(&world)[0].seen_from(wall);
    assert_eq!(hit.bodies, [wall, id]);
    near(to_vec3(hit.points()[0]), v(2.05, 2.0, 0.0), 1e-3);
    near(hit.relative_velocity, v(200.0, 201.0, 0.0), 0.1);
    near(hit.impulse, 0.5 * 200.0, 0.1);
    Ok(())
}

#[test]
fn a_continuous_body_slides_and_rides_without_losing_time() -> Outcome {
    let shapes = [cube(0.25), ball(0.25), Shape::new_tapered_cylinder(0.25, 0.0, 0.5)?];
    for (number, shape) in shapes.iter().enumerate() {
        for (slop, train) in [(0.02, 0.0), (0.0, 0.0), (0.02, 40.0)] {
            let simulation = SimulationSettings::default().penetration_slop(slop);
            let mut world = PhysicsWorld::new(small().simulation(simulation))?;
            let moving = v(40.0, 0.0, 9.0);
            let ground = kinematic(0.0, -1.0, 0.0).linear_velocity(moving * train / 40.0);
            world.create_body(&block(50.0, 1.0, 50.0), &ground)?;
            let id = world.create_body(shape, &shot(Vec3::Y * 0.25, moving).friction(0.0))?;
            run(&mut world, 60);
            println!("shape {number}, slop {slop}, train {train}");
            near(place(&world, id), moving + Vec3::Y * 0.25, 0.05);
        }
    }
    Ok(())
}

#[test]
fn a_slow_cone_tumbles_alike_with_and_without_continuous_collision() -> Outcome {
    let cone = Shape::new_tapered_cylinder(0.3, 0.0, 0.3)?;
    let [discrete, continuous] = [false, true].map(|continuous| {
        let (mut world, _) = floored();
        let tossed = shot(Vec3::Y * 0.5, Vec3::X * 2.0).rotation(Quat::from_rotation_x(2.0));
        let id = world.create_body(&cone, &tossed.continuous_collision(continuous)).unwrap();
        run(&mut world, 120);
        place(&world, id)
    });
    near(continuous, discrete, 1e-3);
    Ok(())
}
