//! Crowds, presses, bad spawn points and ground that gives way.

use super::*;

#[test]
fn a_crowd_gathers_without_overlap_or_climbing_rests_and_parts_again() {
    let draw = |rng: &mut Rng| {
        (
            any(rng, &FIGURES),
            any(rng, &RATES[..3]),
            any(rng, &[2.0, 6.0]),
            any(rng, &[0.0, 0.0, 0.5]),
            rng.u64(..),
        )
    };
    sweep(6, draw, |&(figure, rate, speed, spin, seed)| {
        let (mut world, rng, dt) = (empty_world(), &mut Rng::with_seed(seed), 1.0 / rate);
        let floor = kinematic(0.0, -1.0, 0.0).angular_velocity(Vec3::Y * spin);
        world.create_body(&block(30.0, 1.0, 30.0), &floor).unwrap();
        let mut join = |i: u8| {
            let place = heading(30.0 * f32::from(i)) * figure.size().1 * between(rng, 5.0, 7.0);
            let body = kinematic(place.x, PADDING, place.z);
            world.create_character(&figure.shape(), &body, &CharacterSettings::default()).unwrap()
        };
        let crowd: Vec<_> = (0..12).map(&mut join).collect();
        for (sign, seconds) in [(-1.0, 1.5), (0.0, 0.3), (1.0, 0.5)] {
            for tick in 0..(seconds * rate) as u32 {
                world.step(dt).unwrap();
                for &id in &crowd {
                    let from = place(&world, id);
                    let walk = from.with_y(0.0).normalize_or_zero() * sign * speed;
                    let mut me = world.character_mut(id).unwrap();
                    me.update(dt, walk).unwrap();
                    let (to, own) =
                        (to_vec3(me.position()), me.linear_velocity() - Vec3::Y.cross(from) * spin);
                    ensure!(me.is_on_ground() && (to.y - PADDING).abs() < 1e-3, "climbs to {to}");
                    ensure!(
                        tick < 3 || own.length() < walk.length() + 0.1,
                        "goes at {own} for {walk}"
                    );
                }
                for &id in &crowd {
                    let body = world.body(id).unwrap();
                    let inside =
                        world.overlap_shape(body.shape(), body.pose(), &ANY.exclude_body(id));
                    ensure!(inside.unwrap().is_empty(), "overlaps at {}", body.position());
                }
            }
        }
        let nearest = crowd.iter().map(|&id| place(&world, id).length()).fold(f32::MAX, f32::min);
        ensure!(nearest > 0.25 * speed, "one stays at {nearest} m");
        Ok(())
    });
}

#[test]
fn characters_made_in_one_place_walk_apart_on_the_floor() {
    let draw = |rng: &mut Rng| {
        (any(rng, &FIGURES), rng.u8(2..6), any(rng, &[0.0, 0.01, 0.2]), rng.u64(..))
    };
    sweep(16, draw, |&(figure, count, scatter, seed)| {
        let (mut world, rng) = (floored().0, &mut Rng::with_seed(seed));
        let join = |_| {
            let place = in_cube(rng, scatter);
            let body = kinematic(place.x, PADDING, place.z);
            world.create_character(&figure.shape(), &body, &CharacterSettings::default()).unwrap()
        };
        let crowd: Vec<_> = (0..count).map(join).collect();
        for tick in 0..90 {
            run(&mut world, 1);
            for (number, &id) in (0u8..).zip(&crowd) {
                let walk =
                    if tick < 30 { Vec3::ZERO } else { heading(72.0 * f32::from(number)) * 3.0 };
                world.character_mut(id).unwrap().update(DT, walk).unwrap();
            }
        }
        for &id in &crowd {
            let (body, at) = (world.body(id).unwrap(), place(&world, id));
            let inside =
                world.overlap_shape(body.shape(), body.pose(), &ANY.exclude_body(id)).unwrap();
            ensure!(
                inside.is_empty() && (at.y - PADDING).abs() < 1e-3,
                "at {at}, in {} others",
                inside.len()
            );
        }
        Ok(())
    });
}

#[test]
fn made_partly_inside_the_floor_it_comes_out_on_top() {
    let draw =
        |rng: &mut Rng| (any(rng, &FIGURES), rng.u8(..5), any(rng, &[0.0, 0.02, 0.1, 0.3, 0.45]));
    sweep(40, draw, |&(figure, kind, share)| {
        let mut world = empty_world();
        let (floor, at) = match kind {
            0 => (block(50.0, 1.0, 50.0), v(0.0, -1.0, 0.0)),
            1 => (block(50.0, 0.05, 50.0), v(0.0, -0.05, 0.0)),
            2 => (flat_mesh(24, 0.25), v(0.1, 0.0, 0.03)),
            3 => (flat_mesh(2, 50.0), Vec3::ZERO),
            _ => (flat_field(12), v(-5.3, 0.0, -5.5)),
        };
        world.create_body(&floor, &fixed(at.x, at.y, at.z)).unwrap();
        let sunk = Vec3::NEG_Y * (share * figure.size().0 + PADDING);
        let mut walker = Walker::new(world, figure, CharacterSettings::default(), sunk, 60.0);
        (0..20).for_each(|_| walker.walk(Vec3::ZERO));
        let feet = walker.feet();
        ensure!(
            walker.me().is_on_ground() && feet.y.abs() < 1e-3 && feet.length() < 0.5,
            "at {feet}"
        );
        Ok(())
    });
}

#[test]
fn a_press_does_not_push_it_through_the_level() {
    let draw = |rng: &mut Rng| {
        (
            any(rng, &FIGURES),
            any(rng, &BUILDS),
            any(rng, &RATES),
            any(rng, &[0.5, 3.0, 10.0]),
            rng.bool(),
        )
    };
    sweep(40, draw, |&(figure, build, rate, speed, from_above)| {
        let (mut world, (height, radius)) = (empty_world(), figure.size());
        let floor = Block::between(v(-9.0, -0.05, -9.0), v(9.0, 0.0, 9.0));
        build.add(
            &mut world,
            &[floor, Block::between(v(radius + 0.1, 0.0, -9.0), v(radius + 0.15, 9.0, 9.0))],
        );
        let (start, way) = if from_above {
            (v(0.0, height + 2.2, 0.0), Vec3::NEG_Y * (height + 0.1))
        } else {
            (v(-radius - 2.2, 2.0, 0.0), Vec3::X * (2.0 * radius + 0.2))
        };
        let press = world.create_body(&cube(2.0), &kinematic(start.x, start.y, start.z)).unwrap();
        let mut walker = Walker::new(world, figure, CharacterSettings::default(), Vec3::ZERO, rate);
        let ticks = walker.ticks(way.length() / speed);
        for tick in (0..=ticks).chain((0..ticks).rev()).chain([0; 5]) {
            let target = to_rvec3(start + way * tick as f32 / ticks as f32);
            walker.world.body_mut(press).unwrap().move_to(target).unwrap();
            walker.tick(Vec3::ZERO);
            let feet = walker.feet();
            ensure!(
                feet.y > -0.03 && feet.x < 0.15 + radius - 0.7 * (radius - PADDING),
                "is pressed to {feet}"
            );
        }
        Ok(())
    });
}

#[test]
fn a_box_that_turns_against_a_wall_is_eased_off_it() {
    let draw = |rng: &mut Rng| (any(rng, &BUILDS), any(rng, &RATES), any(rng, &[2.0, 20.0]));
    sweep(12, draw, |&(build, rate, spin)| {
        let mut world = floored().0;
        let wall = Block::between(v(0.4, 0.0, -3.0), v(0.45, 3.0, 3.0));
        build.add(&mut world, &[wall, wall.turned(Quat::from_rotation_y(1.6))]);
        let mut walker = Walker::new(
            world,
            Figure::Box(1.8, 0.25),
            CharacterSettings::default(),
            Vec3::ZERO,
            rate,
        );
        for tick in 0..walker.ticks(1.0) {
            let turn = Quat::from_rotation_y(spin * tick as f32 / rate);
            walker.me_mut().body_mut().set_rotation(turn).unwrap();
            walker.walk(v(2.0, 0.0, -2.0));
            let (feet, reach) = (walker.feet(), to_vec3(walker.me().bounds().max).x);
            ensure!(
                walker.me().is_on_ground() && feet.y.abs() < 1e-3 && reach < 0.401,
                "at {feet}"
            );
        }
        Ok(())
    });
}

#[test]
fn turning_it_in_every_frame_changes_nothing_of_a_ride_or_a_jump() {
    let track = |turns: bool| {
        let mut world = empty_world();
        let lift = kinematic(0.0, -0.1, 0.0).linear_velocity(v(3.0, 4.0, 0.0));
        world.create_body(&block(3.0, 0.1, 3.0), &lift).unwrap();
        let mut walker = Walker::new(world, PERSON, CharacterSettings::default(), Vec3::ZERO, 60.0);
        let tick = |tick: u8| {
            walker.world.step(DT).unwrap();
            let mut me = walker.me_mut();
            if turns {
                me.body_mut().set_rotation(Quat::from_rotation_y(0.1 * f32::from(tick))).unwrap();
            }
            let jumps = tick == 20 && me.jump(3.0).unwrap();
            walker.walk(Vec3::Z);
            (walker.feet(), jumps)
        };
        (0..80).map(tick).collect::<Vec<_>>()
    };
    for (turned, plain) in track(true).into_iter().zip(track(false)) {
        assert_eq!(turned.1, plain.1);
        near(turned.0, plain.0, 1e-3);
    }
}

#[test]
fn it_crosses_a_hanging_bridge_and_rests_on_it() {
    let draw = |rng: &mut Rng| {
        (any(rng, &[3.0, 10.0, 30.0]), any(rng, &RATES[..3]), any(rng, &[1.5, 4.0]))
    };
    sweep(6, draw, |&(mass, rate, speed)| {
        let (mut world, mut last) = (empty_world(), None);
        let bank = |x: f32| Block::between(v(x, -1.0, -2.0), v(x + 2.0, 0.0, 2.0));
        Build::Boxes.add(&mut world, &[bank(-2.0), bank(4.0)]);
        let pin = |i: u8| {
            v(0.5 * f32::from(i), -0.03 - 0.3 * (f32::from(i) * 22.5).to_radians().sin(), 0.0)
        };
        let hinge = |i: u8| JointSettings::hinge(to_rvec3(pin(i)), Vec3::Z);
        for i in 0..8 {
            let (middle, along) = (pin(i).midpoint(pin(i + 1)), (pin(i + 1) - pin(i)).normalize());
            let body = BodySettings::new_dynamic().mass(mass);
            let body = body.pose((to_rvec3(middle), Quat::from_rotation_arc(Vec3::X, along)));
            let plank = world.create_body(&block(0.22, 0.03, 0.6), &body).unwrap();
            world.create_joint(last.replace(plank), plank, &hinge(i)).unwrap();
        }
        world.create_joint(None, last.unwrap(), &hinge(8)).unwrap();
        let mut walker =
            Walker::new(world, PERSON, CharacterSettings::default(), v(-0.5, 0.0, 0.0), rate);
        for (walk, seconds) in [(speed, 2.3 / speed), (0.0, 3.0), (speed, 3.2 / speed)] {
            for _ in 0..walker.ticks(seconds) {
                walker.tick(Vec3::X * walk);
                ensure!(walker.me().is_on_ground(), "in the air at {}", walker.feet());
            }
            let sway = walker.me().linear_velocity();
            ensure!(walk > 0.0 || sway.length() < 0.3, "sways at {sway}");
        }
        ensure!(walker.feet().distance(v(5.0, 0.0, 0.0)) < 0.4, "ends at {}", walker.feet());
        Ok(())
    });
}

#[test]
fn it_rides_a_deck_that_rolls_and_turns_at_any_rate_of_its_own() {
    let draw = |rng: &mut Rng| {
        (any(rng, &FIGURES), any(rng, &RATES), any(rng, &[1, 1, 2, 3u8]), rng.bool())
    };
    sweep(16, draw, |&(figure, rate, moves, mesh)| {
        let mut world = empty_world();
        let deck = if mesh {
            flat_mesh(12, 1.0)
        } else {
            Shape::new_rotated_translated(&block(6.0, 0.1, 6.0), v(0.0, -0.1, 0.0), Quat::IDENTITY)
                .unwrap()
        };
        let ship = world.create_body(&deck, &kinematic(0.0, 0.0, 0.0).mass(1.0)).unwrap();
        let start = v(3.0, 0.0, 2.0);
        let mut walker = Walker::new(
            world,
            figure,
            CharacterSettings::default(),
            start,
            rate * f32::from(moves),
        );
        let (roll, ticks) = (
            |time: f32| {
                Quat::from_rotation_y(time) * Quat::from_rotation_x(0.3 * (3.0 * time).sin())
            },
            (2.094 * rate).round(),
        );
        for tick in 1..=ticks as u32 {
            let time = 2.094 * tick as f32 / ticks;
            let pose = Pose::new(at(8.0 * time, (3.0 * time).sin(), 0.0), roll(time));
            walker.world.body_mut(ship).unwrap().move_to(pose).unwrap();
            walker.world.step(1.0 / rate).unwrap();
            for _ in 0..moves {
                walker.walk(Vec3::ZERO);
                ensure!(walker.me().is_on_ground(), "in the air at {}", walker.feet());
            }
        }
        let on_deck = roll(2.094).inverse() * (walker.feet() - place(&walker.world, ship));
        ensure!(on_deck.distance(start) < 0.05, "slips to {on_deck}");
        Ok(())
    });
}
