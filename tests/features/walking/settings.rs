//! Each setting means what it says.

use super::*;

#[derive(Debug)]
struct Approach {
    figure: Figure,
    build: Build,
    speed: f32,
    rate: f32,
    slant: f32,
    /// Whether what it meets is within its setting.
    within: bool,
}

impl Approach {
    fn draw(rng: &mut Rng) -> Self {
        Self {
            figure: any(rng, &FIGURES),
            build: any(rng, &BUILDS),
            speed: any(rng, &[0.2, 1.5, 4.0, 10.0]),
            rate: any(rng, &RATES),
            slant: any(rng, &[0.0, 20.0, 45.0, 70.0]),
            within: rng.bool(),
        }
    }

    /// Starts clear of x = 0 and walks until it would be `beyond` that. Returns whether it kept to the ground.
    fn walk(
        &self,
        world: PhysicsWorld,
        settings: CharacterSettings,
        beyond: f32,
    ) -> (Walker, bool) {
        let start = self.figure.size().1 + 0.05;
        let mut walker = Walker::new(world, self.figure, settings, v(-start, 0.0, 0.0), self.rate);
        let (velocity, mut grounded) = (heading(self.slant) * self.speed, true);
        for _ in 0..walker.ticks((start + beyond) / velocity.x) {
            walker.walk(velocity);
            grounded &= walker.me().is_on_ground();
        }
        (walker, grounded)
    }
}

#[test]
fn it_takes_a_ledge_as_high_as_its_step_and_none_a_centimetre_higher() {
    let draw = |rng: &mut Rng| {
        (Approach::draw(rng), any(rng, &[0.4, 0.4, 0.0, 0.05, 0.15, 0.25, 0.6, 1.0]))
    };
    sweep(120, draw, |(case, step)| {
        let (mut world, height) = (floored().0, step + if case.within { 0.0 } else { 0.01 });
        case.build.add(&mut world, &[Block::between(v(0.0, -0.5, -20.0), v(5.0, height, 20.0))]);
        let (walker, grounded) =
            case.walk(world, CharacterSettings::default().step_height(*step), 0.3);
        let (feet, expected) = (walker.feet(), if case.within { height } else { 0.0 });
        ensure!(
            grounded && (feet.y - expected).abs() < 1e-3 && (feet.x > 0.0) == case.within,
            "at {feet}, {grounded}"
        );
        Ok(())
    });
}

#[test]
fn it_steps_over_a_rail_as_high_as_its_step_and_no_higher() {
    let draw = |rng: &mut Rng| (Approach::draw(rng), any(rng, &[0.005, 0.03, 0.1]));
    sweep(40, draw, |(case, width)| {
        let (mut world, height) = (floored().0, if case.within { 0.39 } else { 0.42 });
        case.build.add(&mut world, &[Block::between(v(0.0, 0.0, -20.0), v(*width, height, 20.0))]);
        let (walker, grounded) = case.walk(world, CharacterSettings::default(), 0.9);
        let feet = walker.feet();
        ensure!(
            grounded && feet.y.abs() < 1e-3 && (feet.x > 0.0) == case.within,
            "at {feet}, {grounded}"
        );
        Ok(())
    });
}

#[test]
fn it_follows_a_drop_as_deep_as_its_snap_distance_and_falls_down_a_deeper_one() {
    let draw = |rng: &mut Rng| (Approach::draw(rng), any(rng, &[0.5, 0.5, 0.2, 0.3, 1.0]));
    sweep(50, draw, |(case, snap)| {
        // A round foot rolls down a lower ledge without a drop.
        let snap = (0.5 * case.figure.size().1).max(*snap);
        let (mut world, depth) = (empty_world(), snap + if case.within { 0.0 } else { 0.03 });
        let top = Block::between(v(-5.0, -2.0, -20.0), v(0.0, 0.0, 20.0));
        case.build
            .add(&mut world, &[top, Block::between(v(0.0, -2.0, -20.0), v(9.0, -depth, 20.0))]);
        let (walker, grounded) =
            case.walk(world, CharacterSettings::default().snap_distance(snap), 0.9);
        ensure!(grounded == case.within, "grounded is {grounded}, at {}", walker.feet());
        Ok(())
    });
}

#[test]
fn it_climbs_a_slope_a_degree_under_its_limit_and_none_a_degree_over() {
    let draw = |rng: &mut Rng| (Approach::draw(rng), any(rng, &[50.0, 50.0, 20.0, 35.0, 65.0f32]));
    sweep(50, draw, |(case, limit)| {
        let (mut world, slope) =
            (floored().0, (limit + if case.within { -1.0 } else { 1.0 }).to_radians());
        // Of strips, whose seams must not serve as steps.
        let strip = |index: u8| {
            let from = 0.3 * f32::from(index);
            Block::between(v(from, -0.3, -20.0), v(from + 0.3, 0.0, 20.0))
                .turned(Quat::from_rotation_z(slope))
        };
        case.build.add(&mut world, &(0..20).map(strip).collect::<Vec<_>>());
        let (mut walker, grounded) =
            case.walk(world, CharacterSettings::default().max_slope(limit.to_radians()), 1.0);
        let feet = walker.feet();
        ensure!(
            grounded && if case.within { feet.x > 0.99 } else { feet.y < 1e-3 },
            "at {feet}, {grounded}"
        );

        walker
            .me_mut()
            .body_mut()
            .set_position(at(1.5, (1.5 + case.figure.size().1) * slope.tan() + 0.05, 0.0))
            .unwrap();
        for _ in 0..walker.ticks(2.5) {
            walker.walk(Vec3::ZERO);
        }
        let (feet, state) = (walker.feet(), walker.me().ground_state());
        let rests = if case.within { (feet.x - 1.5).abs() < 1e-3 } else { feet.y < 1e-3 };
        ensure!(rests && state == GroundState::OnGround, "dropped on it, is {state:?} at {feet}");
        Ok(())
    });
}

#[test]
fn it_keeps_its_padding_to_floor_wall_and_ceiling() {
    let draw = |rng: &mut Rng| {
        (any(rng, &[0.0, 0.005, 0.02, 0.1, 0.3]), any(rng, &BUILDS), any(rng, &RATES))
    };
    sweep(30, draw, |&(padding, build, rate)| {
        let mut world = floored().0;
        let wall = Block::between(v(1.0, 0.0, -3.0), v(2.0, 3.0, 3.0));
        build.add(&mut world, &[wall, Block::between(v(-3.0, 2.6, -3.0), v(2.0, 3.0, 3.0))]);
        let mut walker = Walker::new(
            world,
            PERSON,
            CharacterSettings::default().padding(padding),
            Vec3::ZERO,
            rate,
        );
        walker.me_mut().jump(8.0).unwrap();
        let mut highest = 0f32;
        for _ in 0..walker.ticks(1.0) {
            walker.walk(Vec3::X * 3.0);
            highest = highest.max(to_vec3(walker.me().position()).y);
        }
        let end = to_vec3(walker.me().position());
        // It keeps a millimetre at least.
        let gaps = [end.y, 1.0 - 0.3 - end.x, 2.6 - 1.8 - highest];
        ensure!(gaps.iter().all(|gap| (gap - padding).abs() < 1.3e-3), "gaps of {gaps:?}");
        Ok(())
    });
}

#[test]
fn it_pushes_with_its_strength_at_any_rate_however_many_parts_it_touches() {
    let draw = |rng: &mut Rng| {
        (any(rng, &[0.0, 100.0, 500.0, 2000.0]), any(rng, &FIGURES), any(rng, &RATES), rng.bool())
    };
    sweep(24, draw, |&(strength, figure, rate, split)| {
        let (mut world, half) = (floored().0, block(0.5, 1.5, 0.5));
        let halves = [-0.5, 0.5].map(|z| CompoundChild::new(&half, Vec3::Z * z));
        let shape =
            if split { Shape::new_compound(&halves).unwrap() } else { block(0.5, 1.5, 1.0) };
        let load = world
            .create_body(
                &shape,
                &dynamic(1.5, 1.6, 0.0).mass(2000.0).gravity_scale(0.0).freeze_rotation(true),
            )
            .unwrap();
        let mut walker = Walker::new(
            world,
            figure,
            CharacterSettings::default().strength(strength),
            Vec3::ZERO,
            rate,
        );
        let mut speed_after = |seconds| {
            (0..walker.ticks(seconds)).for_each(|_| walker.tick(Vec3::X * 3.0));
            velocity(&walker.world, load).x
        };
        let force = -2000.0 * (speed_after(0.5) - speed_after(1.0));
        // One tick in 30, for rounding the number of ticks.
        ensure!((force - strength).abs() <= 0.04 * strength, "pushes with {force} N");
        Ok(())
    });
}

#[test]
fn it_stands_on_light_debris_and_is_not_thrown_off() {
    let draw = |rng: &mut Rng| {
        (any(rng, &[0.1, 0.5, 5.0]), between(rng, 0.0, 0.2), any(rng, &RATES), rng.bool())
    };
    sweep(24, draw, |&(mass, aside, rate, round)| {
        let mut world = floored().0;
        let shape = if round { ball(0.1) } else { block(0.12, 0.1, 0.06) };
        world.create_body(&shape, &dynamic(aside, 0.1, 0.0).mass(mass)).unwrap();
        let mut walker =
            Walker::new(world, PERSON, CharacterSettings::default(), v(0.0, 0.25, 0.0), rate);
        (0..walker.ticks(1.0)).for_each(|_| walker.tick(Vec3::ZERO));
        let feet = walker.feet();
        // A ball may still roll under it, at a few centimetres a second.
        ensure!(
            walker.me().is_on_ground() && feet.y > 0.05 && feet.with_y(0.0).length() < 0.1,
            "at {feet}"
        );
        Ok(())
    });
}

#[test]
fn jumping_against_a_steep_slope_or_a_ledge_gets_it_no_higher_than_a_jump() {
    let draw = |rng: &mut Rng| (Approach::draw(rng), any(rng, &[52.0, 70.0, 88.0, 90.0f32]));
    sweep(24, draw, |(case, slope)| {
        // A jump of 0.82 m, with the part of a round foot that can stand on an edge.
        let reach = 16.0 / (2.0 * G) + case.figure.size().1 * (1.0 - 50f32.to_radians().cos());
        let (mut world, length) = (floored().0, if *slope < 90.0 { 6.0 } else { reach + 0.02 });
        let face = Block::between(v(0.0, -1.0, -40.0), v(length, 0.0, 40.0));
        case.build.add(&mut world, &[face.turned(Quat::from_rotation_z(slope.to_radians()))]);
        let (mut walker, _) = case.walk(world, CharacterSettings::default(), 0.0);
        let mut landings = 0;
        for _ in 0..walker.ticks(2.5) {
            landings += u32::from(walker.me_mut().jump(4.0).unwrap());
            walker.walk(heading(case.slant) * case.speed);
            ensure!(walker.feet().y < 16.0 / (2.0 * G) + 0.01, "got to {}", walker.feet());
        }
        ensure!(landings >= 2, "hangs at {}", walker.feet());
        Ok(())
    });
}

#[test]
fn shelves_over_a_steep_kerb_are_no_ladder() {
    let draw = |rng: &mut Rng| {
        (between(rng, 0.15, 0.25), between(rng, 0.02, 0.08), any(rng, &[0.5, 1.5, 6.0]))
    };
    sweep(40, draw, |&(inset, overhang, speed)| {
        let (mut world, _) = floored();
        let profile = [(0.0, 0.0), (0.25, 0.38), (2.0, 0.38), (2.0, 0.0)];
        let corners = profile.map(|(x, y)| [v(x, y, -2.0), v(x, y, 2.0)]);
        let kerb = Shape::new_convex_hull(corners.as_flattened()).unwrap();
        world.create_body(&kerb, &fixed(0.0, 0.0, 0.0)).unwrap();
        // Each is a step above the last, but the upper one bars the way to the lower.
        for (edge, top) in [(inset, 0.76), (inset - overhang, 1.14)] {
            world.create_body(&block(1.0, 0.03, 2.0), &fixed(edge + 1.0, top - 0.03, 0.0)).unwrap();
        }
        let settings = CharacterSettings::default().step_height(0.4);
        let mut walker = Walker::new(world, PERSON, settings, v(-0.6, 0.0, 0.0), 60.0);
        for _ in 0..120 {
            walker.walk(Vec3::X * speed);
            let height = walker.me().position().y;
            ensure!(height < 0.4, "it is {height} m up");
        }
        Ok(())
    });
}
