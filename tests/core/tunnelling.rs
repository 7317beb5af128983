//! Nothing passes through the level at default settings, and what hits it bounces as it should.

use crate::levels::*;
use crate::support::*;
use fastrand::Rng;

#[test]
fn a_rain_of_crates_stays_on_a_mesh() -> Outcome {
    for (size, heights) in [(0.3, 20.0..60.0), (0.2, 3.0..11.0)] {
        let (rng, mut world, wood) = (&mut Rng::with_seed(1), empty_world(), cube(size / 2.0));
        world.create_body(&flat_mesh(100, 2.0), &fixed(0.0, 0.0, 0.0))?;
        let ids = world.create_bodies((0..100u8).map(|number| {
            let [x, z] = [number % 10, number / 10].map(|cell| f32::from(cell) * 1.5 + rng.f32());
            let start = at(x, between(rng, heights.start, heights.end), z);
            (&wood, BodySettings::new_dynamic().position(start).rotation(turn(rng)))
        }))?;
        run(&mut world, 330);
        assert_eq!(ids.iter().filter(|&&id| place(&world, id).y < 0.4 * size).count(), 0);
    }
    Ok(())
}

#[test]
fn nothing_that_is_thrown_at_a_thin_floor_passes_or_gains_energy() -> Outcome {
    sweep(1500, |rng| {
        let (size, rate) = (spread(rng, 0.01, 10.0), RATES[rng.usize(..4)]);
        let Thing { name, shape, .. } = thing(rng, size)?;
        let (speed, tile) = (spread(rng, 1.0, 2000.0), size * spread(rng, 0.5, 10.0));
        let floor =
            Floor::new(Make::ALL[rng.usize(..9)], tile, size * spread(rng, 0.01, 1.0) + 0.002);
        let mut world = floor.world(rng.f32())?;
        let way = (Vec3::NEG_Y + direction(rng) * rng.f32() * 0.9).normalize();
        let start =
            in_cube(rng, tile).with_y(0.0) + way / way.y * (size + rng.f32() * speed / rate);
        let spin = direction(rng) * (rng.f32().powi(4) * speed / size).min(1000.0);
        let settings =
            dynamic(start.x, start.y, start.z).rotation(turn(rng)).angular_velocity(spin);
        let settings =
            settings.linear_velocity(way * speed * 0.999).restitution(rng.f32().powi(2) * 0.8);
        let id = world.create_body(&shape, &settings.mass(1.0))?;
        let most =
            (speed.powi(2) + (spin.length() * size).powi(2) + 2.0 * G * start.y).sqrt() + 0.5;
        for step in 0..24 {
            let before = center(&world, id);
            let report = world.step(1.0 / rate)?;
            let now = center(&world, id);
            // Once it has been near the rim, it may have gone round.
            let room = floor.half_width() - size;
            let is_outside = |place: Vec3| place.x.abs().max(place.z.abs()) > room;
            let low = before.lerp(now, ((before.y - size) / (before.y - now.y)).clamp(0.0, 1.0));
            if now.y < size && (is_outside(low) || is_outside(now) && now.y > -2.0 * size) {
                break;
            }
            if now.y < -0.3 * size || velocity(&world, id).length() > most || !report.is_complete()
            {
                let (make, found) = (floor.make, velocity(&world, id));
                return Ok(Some(format!(
                    "{name} {size} m, {speed} m/s, {rate} Hz, {make:?} {tile} m, step {step}: {now} {found}"
                )));
            }
        }
        Ok(None)
    })
}

#[test]
fn a_ball_or_a_flat_crate_bounces_to_the_square_of_its_restitution() -> Outcome {
    sweep(250, |rng| {
        let (size, rate) = (spread(rng, 0.01, 10.0), RATES[rng.usize(..4)]);
        let floor = Floor::new(Make::ALL[rng.usize(..9)], size * spread(rng, 0.5, 5.0), size);
        let (mut world, restitution) = (floor.world(0.5)?, between(rng, 0.4, 1.0));
        let (drop, is_ball) = (spread(rng, 3.0, 40.0), rng.bool());
        let shape = if is_ball { ball(size / 2.0) } else { cube(size / 2.0) };
        // The last tenth of a second of the fall.
        let speed = (2.0 * G * drop).sqrt() - G * 0.1 * rng.f32();
        let start = in_cube(rng, floor.tile).with_y(size / 2.0 + drop - speed * speed / (2.0 * G));
        let falling = Vec3::NEG_Y * (speed - G / rate / 2.0);
        let settings = dynamic(start.x, start.y, start.z).linear_velocity(falling);
        let id = world.create_body(&shape, &settings.restitution(restitution))?;
        for _ in 0..(0.1 * rate) as u32 + 4 {
            world.step(1.0 / rate)?;
        }
        // A step's velocity is that of its middle.
        let rising = velocity(&world, id) - Vec3::Y * G / rate / 2.0;
        let peak = place(&world, id).y - size / 2.0 + rising.y.powi(2) / (2.0 * G);
        let (expected, spin) = (restitution.powi(2) * drop, world.body(id)?.angular_velocity());
        let astray = rising.with_y(0.0).length() + spin.length() * size / 2.0;
        // One that is too slow to be swept turns round where a step leaves it.
        let allowed = 0.02 * expected + 0.4 * size.min(1.0) + 0.02;
        Ok(((peak - expected).abs() > allowed || astray > 0.02 * speed).then(|| {
            let make = floor.make;
            format!("ball {is_ball} {size} m from {drop} m, {rate} Hz, {make:?}: {peak}, not {expected}; astray {astray}")
        }))
    })
}

#[test]
fn a_glancing_hit_costs_no_time() -> Outcome {
    sweep(60, |rng| {
        let (rate, thrown) = (RATES[rng.usize(..4)], v(60.0, -spread(rng, 20.0, 100.0), 10.0));
        let mut world = Floor::new(Make::ALL[rng.usize(..9)], 2.0, 0.1).world(0.0)?;
        world.set_simulation(world.simulation().gravity(Vec3::ZERO))?;
        let (restitution, above) = (rng.f32(), between(rng, 0.1, 0.6));
        let start =
            dynamic(0.0, 0.05 + above, 0.0).linear_velocity(thrown).restitution(restitution);
        let id = world.create_body(&ball(0.05), &start)?;
        for _ in 0..(rate / 10.0) as u32 {
            world.step(1.0 / rate)?;
        }
        let expected = (thrown / 10.0).with_y(0.05 + restitution * (-thrown.y / 10.0 - above));
        let found = place(&world, id);
        // It may turn round at either end of a step, if that leaves it within 2.5 cm of the floor.
        Ok((found.distance(expected) > 0.05).then(|| format!("{rate} Hz: {found}, not {expected}")))
    })
}

#[test]
fn a_fast_kinematic_wall_pushes_what_lies_in_its_way() -> Outcome {
    sweep(300, |rng| {
        let (size, rate, speed) =
            (spread(rng, 0.01, 2.0), RATES[rng.usize(..4)], spread(rng, 3.0, 300.0));
        let Thing { name, shape, .. } = thing(rng, size)?;
        let (mut world, is_mesh, asleep) = (space(), rng.bool(), rng.bool());
        let wall = if is_mesh { flat_mesh(4, 100.0) } else { block(200.0, 0.005, 200.0) };
        let start = kinematic(0.0, -size - rng.f32() * speed / rate, 0.0).mass(1.0);
        let wall = world.create_body(&wall, &start.linear_velocity(Vec3::Y * speed))?;
        let id = world
            .create_body(&shape, &dynamic(0.0, 0.0, 0.0).rotation(turn(rng)).asleep(asleep))?;
        for _ in 0..(size / speed * rate).min(100.0) as u32 + 8 {
            world.step(1.0 / rate)?;
        }
        let ahead = center(&world, id).y - place(&world, wall).y;
        let is_found = !world
            .bodies_near_sphere(to_rvec3(center(&world, id)), 0.001, &ANY.exclude_body(wall))?
            .is_empty();
        Ok((ahead < 0.0 || !is_found).then(|| {
            format!(
                "{name} {size} m, {speed} m/s, {rate} Hz, mesh {is_mesh}, asleep {asleep}: {ahead}"
            )
        }))
    })
}

#[test]
fn a_bat_meets_the_ball() -> Outcome {
    sweep(400, |rng| {
        let (length, rate, spin) =
            (spread(rng, 0.3, 4.0), RATES[rng.usize(..4)], spread(rng, 15.0, 90.0));
        let (radius, thick) = (length * spread(rng, 0.01, 0.06), length * spread(rng, 0.005, 0.03));
        let (mut world, kind) = (space(), rng.usize(..3));
        // It turns about Z, at its middle or at a hinge at its end.
        let bat = if rng.bool() {
            block(thick, length / 2.0, thick)
        } else {
            Shape::new_capsule(length / 2.0, thick)?
        };
        let moving = |settings: BodySettings| {
            settings.angular_velocity(Vec3::Z * spin).continuous_collision(true)
        };
        let reach = length
            * match kind {
                0 => world.create_body(&bat, &moving(kinematic(0.0, 0.0, 0.0))).map(|_| 0.5)?,
                1 => world
                    .create_body(&bat, &moving(dynamic(0.0, 0.0, 0.0)).mass(50.0))
                    .map(|_| 0.5)?,
                _ => {
                    let held = Shape::new_rotated_translated(
                        &bat,
                        Vec3::Y * length / 2.0,
                        Quat::IDENTITY,
                    )?;
                    let held = Shape::new_offset_center_of_mass(&held, Vec3::NEG_Y * length / 2.0)?;
                    let id =
                        world.create_body(&held, &moving(dynamic(0.0, 0.0, 0.0)).mass(50.0))?;
                    world.create_joint(None, id, &JointSettings::hinge(RVec3::ZERO, Vec3::Z))?;
                    1.0
                }
            };
        let (angle, arm) = (between(rng, 0.7, 2.4), reach * between(rng, 0.5, 0.95));
        let (spot, way) =
            [Vec3::Y * arm, Vec3::NEG_X].map(|it| Quat::from_rotation_z(angle) * it).into();
        // A pitch comes to that spot as the bat does.
        let pitch = if rng.bool() { 0.0 } else { spread(rng, 5.0, 45.0) };
        let start: Vec3 = spot + way * pitch * angle / spin;
        let thrown = dynamic(start.x, start.y, start.z).linear_velocity(-way * pitch).mass(0.1);
        let target = if rng.bool() { ball(radius) } else { cube(radius) };
        let id = world.create_body(
            &target,
            &thrown.continuous_collision(kind > 0).asleep(pitch == 0.0 && rng.bool()),
        )?;
        // Without a bounce it leaves with the speed of the bat there. A corner that is hit first gives less.
        let mut share = 0.0;
        for _ in 0..(angle / spin * rate) as u32 + 3 {
            world.step(1.0 / rate)?;
            share = f32::max(share, velocity(&world, id).dot(way) / (spin * arm));
        }
        // What slides out along the bat is flung off its tip.
        Ok((share < 0.5 || velocity(&world, id).length() > 2.0 * spin * reach).then(|| {
            format!("kind {kind}, {length} by {thick} m, {spin} rad/s, {rate} Hz, {radius} m at {pitch} m/s: {share}")
        }))
    })
}

#[test]
fn a_rifle_bullet_flies_at_its_speed_and_stops_at_a_sheet() -> Outcome {
    for (speed, continuous) in [(900.0, true), (900.0, false), (1800.0, false)] {
        let mut world = space();
        let upright =
            fixed(1000.0, 0.0, 0.0).rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
        world.create_body(&flat_mesh(2, 1.0), &upright)?;
        let shot = dynamic(0.0, 0.0, 0.0).linear_velocity(Vec3::X * speed).mass(0.01);
        let id = world.create_body(&ball(0.004), &shot.continuous_collision(continuous))?;
        run(&mut world, 30);
        near(place(&world, id).x, speed / 2.0, 0.01);
        run(&mut world, 40);
        near(place(&world, id).x, 999.996, 0.003);
    }
    Ok(())
}

#[test]
fn a_sensor_sees_one_entry_and_one_exit_of_what_passes_and_none_of_what_is_stopped() -> Outcome {
    sweep(500, |rng| {
        let (size, rate, speed) =
            (spread(rng, 0.01, 2.0), RATES[rng.usize(..4)], spread(rng, 10.0, 900.0));
        let Thing { name, shape, .. } = thing(rng, size)?;
        let (mut world, half) = (space(), v(3.0 * size, spread(rng, 0.001, 0.3), 3.0 * size));
        let gate = match rng.u32(..3) {
            0 => Shape::new_box(half)?,
            1 => Shape::new_cylinder(half.y, half.x)?,
            _ => flat_mesh(3, 2.0 * size),
        };
        let (kind, far) = (rng.u32(..6), 2.0 * (size + half.y) + 2.0 * rng.f32() * speed / rate);
        let (mut sensor, mut body) =
            (fixed(0.0, 0.0, 0.0), dynamic(0.0, far, 0.0).linear_velocity(Vec3::NEG_Y * speed));
        match kind {
            0 => body = body.continuous_collision(true),
            1 => body = body.motion_type(MotionType::Kinematic),
            2 => {
                sensor = kinematic(0.0, 0.0, 0.0).mass(1.0).linear_velocity(Vec3::Y * speed);
                body = body.linear_velocity(Vec3::ZERO).asleep(rng.bool());
            }
            3 => {
                let lid = fixed(0.0, half.y + size * 0.9, 0.0);
                world.create_body(&block(50.0, 0.001, 50.0), &lid)?;
            }
            _ => {}
        }
        let sensor = world.create_body(&gate, &sensor.sensor(true))?;
        let body = world.create_body(&shape, &body.rotation(turn(rng)).freeze_rotation(true))?;
        let mut seen = Vec::new();
        for _ in 0..(2.0 * far / speed * rate) as u32 + 3 {
            world.step(1.0 / rate)?;
            seen.extend_from_slice(world.events());
        }
        let passage = [
            PhysicsEvent::SensorEntered { sensor, body },
            PhysicsEvent::SensorLeft { sensor, body },
        ];
        let expected = if kind == 3 { &[][..] } else { &passage };
        Ok((seen != expected).then(|| {
            format!(
                "kind {kind}, {name} {size} m, {speed} m/s, {rate} Hz, {:?} {half}: {} events",
                gate.kind(),
                seen.len()
            )
        }))
    })
}

#[test]
fn a_plank_that_spins_past_a_crate_is_not_shoved() -> Outcome {
    // Its tip is under the crate as the step begins, and ends it beside the crate and higher.
    let mut world = space();
    world.create_body(&cube(0.25), &dynamic(0.63, 0.275, 0.0))?;
    let start = dynamic(0.0, 0.0, 0.0).linear_velocity(v(-40.0, 32.0, 0.0));
    let id =
        world.create_body(&block(0.5, 0.02, 0.1), &start.angular_velocity(Vec3::NEG_Z * 90.0))?;
    run(&mut world, 1);
    near(place(&world, id), velocity(&world, id) * DT, 0.005);
    Ok(())
}

#[test]
fn only_a_body_that_moves_far_for_its_size_is_swept() -> Outcome {
    sweep(200, |rng| {
        let (size, rate) = (spread(rng, 0.01, 8.0), RATES[rng.usize(..4)]);
        let (Thing { name, shape, .. }, mut world) = (thing(rng, size)?, space());
        world.create_body(&flat_mesh(4, size), &fixed(0.0, -50.0, 0.0))?;
        let id =
            world.create_body(&shape, &dynamic(0.0, 0.0, 0.0).continuous_collision(rng.bool()))?;
        let (way, thickness) = (direction(rng), size / 20.0);
        let mut swept = Vec::new();
        for travel in [0.0, thickness / 20.0, size, thickness / 20.0] {
            world.body_mut(id)?.set_linear_velocity(travel * rate * way)?;
            world.step(1.0 / rate)?;
            swept.push(world.stats().swept_bodies);
        }
        Ok((swept != [0, 0, 1, 0]).then(|| format!("{name} of {size} m at {rate} Hz: {swept:?}")))
    })
}

#[test]
fn nothing_in_a_pile_that_settles_is_swept() -> Outcome {
    let (mut world, _) = floored();
    for number in 0..125u8 {
        let [x, y, z] = [1, 5, 25].map(|row| f32::from(number / row % 5) * 0.51);
        world.create_body(&cube(0.25), &dynamic(x, y + 0.26, z))?;
    }
    for step in 0..60 {
        world.step(DT)?;
        assert_eq!(world.stats().swept_bodies, 0, "step {step}");
    }
    Ok(())
}
