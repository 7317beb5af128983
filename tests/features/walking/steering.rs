//! A character goes where it is steered.

use super::*;

/// Walks for `length` metres, on the ground, and checks each move against `expected` as seen from above.
fn keeps_to(walker: &mut Walker, velocity: Vec3, expected: Vec3, length: f32) -> Finding {
    for _ in 0..walker.ticks(length / expected.length()) {
        let from = walker.feet();
        walker.walk(velocity);
        let error = ((walker.feet() - from).with_y(0.0) - expected * walker.dt).length();
        // 2% is about a degree. The rest is what it may graze a wall by.
        let on_course = error < 0.02 * velocity.length() * walker.dt + 3e-4;
        ensure!(on_course && walker.me().is_on_ground(), "from {from} to {}", walker.feet());
    }
    Ok(())
}

#[test]
fn it_crosses_a_slope_straight_and_at_its_speed() {
    let draw = |rng: &mut Rng| {
        let gait = (any(rng, &FIGURES), any(rng, &[0.3, 2.0, 8.0]), any(rng, &RATES));
        (gait, between(rng, 0.0, 48.0), between(rng, 0.0, 360.0), rng.u8(..5))
    };
    sweep(50, draw, |&((figure, speed, rate), slope, course, kind)| {
        let (mut world, tilt) = (empty_world(), Quat::from_rotation_z(slope.to_radians()));
        let (shape, center) = match kind {
            0 => (block(200.0, 1.0, 200.0), Vec3::NEG_Y),
            1 => (flat_mesh(24, 0.3), Vec3::ZERO),
            2 => (flat_mesh(2, 300.0), Vec3::ZERO),
            3 => (flat_field(12), v(-5.5, 0.0, -5.5)),
            _ => (Shape::new_plane(Vec3::Y, 0.0, 100.0).unwrap(), Vec3::ZERO),
        };
        world
            .create_body(&shape, &BodySettings::new_static().pose((to_rvec3(tilt * center), tilt)))
            .unwrap();
        let mut walker = Walker::new(world, figure, CharacterSettings::default(), Vec3::Y, rate);
        ensure!(walker.feet().with_y(0.0).length() < 1e-4, "lands at {}", walker.feet());
        keeps_to(&mut walker, heading(course) * speed, heading(course) * speed, 1.2)
    });
}

#[test]
fn it_slides_along_a_wall_of_flush_pieces_and_over_flush_tiles() {
    let draw = |rng: &mut Rng| {
        let gait = (any(rng, &FIGURES), any(rng, &[1.0, 3.0, 8.0]), any(rng, &RATES));
        (
            gait,
            any(rng, &BUILDS),
            any(rng, &[2.0, 5.0, 15.0, 45.0, 85.0, 89.9]),
            between(rng, 0.0, 6.3),
        )
    };
    sweep(50, draw, |&((figure, speed, rate), build, from_head_on, bearing)| {
        let (mut world, turn, mut blocks) =
            (empty_world(), Quat::from_rotation_y(bearing), Vec::new());
        for z in (0..12u8).map(|index| 0.25 * f32::from(index) - 1.0) {
            let piece = |x: [f32; 2], y: [f32; 2]| {
                Block::between(v(x[0], y[0], z), v(x[1], y[1], z + 0.25)).turned(turn)
            };
            blocks.extend([[0.0, 0.3], [0.3, 1.0], [1.0, 3.0]].map(|y| piece([0.0, 0.4], y)));
            blocks.extend([[-2.0, -0.3], [-0.3, 0.0]].map(|x| piece(x, [-0.3, 0.0])));
        }
        build.add(&mut world, &blocks);
        let start = turn * v(-figure.size().1 - 0.01, 0.0, 0.0);
        let mut walker = Walker::new(world, figure, CharacterSettings::default(), start, rate);
        (0..walker.ticks(0.2)).for_each(|_| walker.walk(turn * Vec3::X));
        let velocity = heading(from_head_on) * speed;
        keeps_to(&mut walker, turn * velocity, turn * Vec3::Z * velocity.z, 0.55)?;
        let end = turn.inverse() * walker.feet();
        ensure!(end.z > 0.53 && end.y.abs() < 5e-4, "ends at {end}");
        Ok(())
    });
}

#[test]
fn it_rests_in_any_corner_and_walks_out_again() {
    let draw = |rng: &mut Rng| {
        let gait = (any(rng, &FIGURES[..7]), any(rng, &[1.0, 3.0, 8.0]), any(rng, &RATES));
        (
            gait,
            any(rng, &BUILDS),
            any(rng, &[20.0, 45.0, 90.0, 135.0f32]),
            any(rng, &[0.0, 0.0, 0.3, -0.3]),
        )
    };
    sweep(60, draw, |&((figure, speed, rate), build, opening, lean)| {
        let (mut world, half) = (floored().0, opening / 2.0);
        // They meet at the origin, and open towards -X.
        let wall = |side: f32| {
            let upright = Block::between(v(-12.0, -1.0, side.min(0.0)), v(2.0, 4.0, side.max(0.0)));
            upright
                .turned(Quat::from_rotation_x(side * lean))
                .turned(Quat::from_rotation_y(side * half.to_radians()))
        };
        build.add(&mut world, &[wall(-1.0), wall(1.0)]);
        let (height, radius) = figure.size();
        let start =
            v(-(radius + 0.05 - lean.min(0.0) * height * 1.2) / half.to_radians().sin(), 0.0, 0.0);
        let mut walker = Walker::new(world, figure, CharacterSettings::default(), start, rate);
        let inwards = heading(0.3 * (90.0 - half)) * speed;
        (0..walker.ticks(3.0 / speed)).for_each(|_| walker.walk(inwards));
        let corner = walker.feet();
        for _ in 0..20 {
            walker.walk(inwards);
            ensure!(
                walker.feet().distance(corner) < 1e-4 && corner.y < 1e-3,
                "from {corner} to {}",
                walker.feet()
            );
        }
        let outwards = heading(180.0 + 0.9 * half) * speed;
        keeps_to(&mut walker, outwards, outwards, 0.5)
    });
}

#[test]
fn it_walks_up_and_down_a_gentle_groove_between_steep_slopes() {
    let draw =
        |rng: &mut Rng| (any(rng, &BUILDS), any(rng, &RATES), any(rng, &[-0.3, 0.0, 0.3f32]));
    sweep(12, draw, |&(build, rate, pitch)| {
        let (mut world, slab) =
            (empty_world(), Block::between(v(-5.0, -0.2, -5.0), v(5.0, 0.0, 5.0)));
        let side =
            |angle: f32| slab.turned(Quat::from_rotation_x(pitch) * Quat::from_rotation_z(angle));
        build.add(&mut world, &[side(1.0), side(-1.1)]);
        let mut walker =
            Walker::new(world, PERSON, CharacterSettings::default(), v(0.1, 1.0, 0.0), rate);
        let start = walker.feet();
        for _ in 0..walker.ticks(1.0) {
            walker.walk(Vec3::Z * 2.0);
            ensure!(walker.me().is_on_ground(), "slips at {}", walker.feet());
        }
        // Uphill it slides along the groove, which leaves cos² of its way.
        let way = walker.feet() - start;
        ensure!(way.x.abs() < 1e-3 && (1.8..2.1).contains(&way.z), "goes by {way}");
        Ok(())
    });
}

#[test]
fn it_crosses_rolling_terrain_straight() {
    let draw = |rng: &mut Rng| {
        (any(rng, &FIGURES), any(rng, &[1.0, 8.0]), any(rng, &RATES), between(rng, 0.0, 360.0))
    };
    let (vertices, triangles) =
        grid(32, 0.3, |x, z| 0.25 * (2.0 * x).sin() + 0.15 * (3.0 * z + x).cos());
    let terrain = Shape::new_mesh(&vertices, &triangles).unwrap().0;
    sweep(24, draw, |&(figure, speed, rate, course)| {
        let mut world = empty_world();
        world.create_body(&terrain, &BodySettings::new_static()).unwrap();
        let mut walker = Walker::new(world, figure, CharacterSettings::default(), Vec3::Y, rate);
        keeps_to(&mut walker, heading(course) * speed, heading(course) * speed, 3.0)
    });
}

#[test]
fn in_rubble_it_stays_outside_gains_no_speed_and_rests_when_it_stops() {
    let draw =
        |rng: &mut Rng| (any(rng, &FIGURES), any(rng, &BUILDS), any(rng, &RATES[..3]), rng.u64(..));
    sweep(12, draw, |&(figure, build, rate, seed)| {
        let (mut world, rng) = (floored().0, &mut Rng::with_seed(seed));
        let mut stone = || Block {
            center: in_cube(rng, 3.0) * v(1.0, 0.15, 1.0),
            half: in_cube(rng, 0.6).abs() + 0.02,
            rotation: turn(rng),
        };
        build.add(&mut world, &[(); 40].map(|()| stone()));
        let mut walker =
            Walker::new(world, figure, CharacterSettings::default(), Vec3::Y * 2.0, rate);
        for _ in 0..8 {
            let goal = in_cube(rng, 3.0);
            let velocity = (goal - walker.feet()).with_y(0.0).normalize() * between(rng, 0.5, 6.0);
            for (velocity, seconds) in [(velocity, 0.6), (Vec3::ZERO, 0.1)] {
                let mut stood = 0;
                for _ in 0..walker.ticks(seconds) {
                    let from = walker.feet();
                    walker.walk(velocity);
                    let (to, body) = (walker.feet(), walker.me().body());
                    let inside = walker.world.overlap_shape(
                        body.shape(),
                        body.pose(),
                        &ANY.exclude_body(walker.id),
                    );
                    ensure!(inside.unwrap().is_empty(), "inside a stone at {to}");
                    stood = if walker.me().is_on_ground() { stood + 1 } else { 0 };
                    // It may slip off a stone by as much again, and by a twentieth of its radius.
                    let most = if velocity == Vec3::ZERO {
                        1e-3
                    } else {
                        2.0 * velocity.length() * walker.dt + 0.04
                    };
                    ensure!(
                        stood < 3 || (to - from).with_y(0.0).length() < most,
                        "from {from} to {to} at {velocity}"
                    );
                }
            }
        }
        for _ in 0..walker.ticks(1.5) {
            walker.walk(Vec3::ZERO);
        }
        ensure!(
            walker.me().is_on_ground(),
            "is {:?} at {}",
            walker.me().ground_state(),
            walker.feet()
        );
        Ok(())
    });
}
