//! Every call gives on moving ground what it gives on still ground.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Drive {
    Velocity,
    Target,
    Dynamic,
    Belt,
}

#[derive(Clone, Copy, Debug)]
enum Act {
    Jump,
    DoubleJump,
    HitCeiling,
    ClimbToWall,
    Crouch,
    Fly,
    MeetAnother,
}

#[derive(Clone, Copy, Debug)]
struct Trip {
    drive: Drive,
    velocity: Vec3,
    rate: f32,
    mesh: bool,
    act: Act,
}

impl Trip {
    fn draw(rng: &mut Rng) -> Self {
        use Act::*;
        let drive = any(rng, &[Drive::Velocity, Drive::Target, Drive::Dynamic, Drive::Belt]);
        let level = [Vec3::X, Vec3::NEG_X, Vec3::Z];
        let any_way = [Vec3::Y, Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::NEG_X, v(0.6, 0.6, -0.5)];
        let (direction, act) = match drive {
            // Its walls and steps stay behind.
            Drive::Belt => {
                (any(rng, &level), any(rng, &[Jump, DoubleJump, HitCeiling, Crouch, Fly]))
            }
            _ => (
                any(rng, &any_way),
                any(rng, &[Jump, DoubleJump, HitCeiling, ClimbToWall, Crouch, Fly, MeetAnother]),
            ),
        };
        let velocity = direction * any(rng, &[0.5, 4.0, 10.0, 25.0]);
        Self {
            drive,
            velocity,
            rate: any(rng, &RATES),
            mesh: drive != Drive::Dynamic && rng.bool(),
            act,
        }
    }

    fn cabin(self) -> Shape {
        let size = if self.drive == Drive::Belt { 60.0 } else { 3.0 };
        let mut blocks = vec![
            Block::between(v(-size, -0.05, -size), v(size, 0.0, size)),
            Block::between(v(-size, 2.9, -size), v(size, 3.0, size)),
        ];
        if self.drive != Drive::Belt {
            blocks.push(Block::between(v(1.5, 0.0, -3.0), v(2.5, 0.25, 3.0)));
            blocks.push(Block::between(v(2.5, 0.0, -3.0), v(2.55, 3.0, 3.0)));
        }
        if self.mesh {
            return mesh_of(&blocks.iter().map(|each| each.corners()).collect::<Vec<_>>());
        }
        let boxes: Vec<_> = blocks.iter().map(|each| Shape::new_box(each.half).unwrap()).collect();
        let children =
            blocks.iter().zip(&boxes).map(|(each, shape)| CompoundChild::new(shape, each.center));
        Shape::new_compound(&children.collect::<Vec<_>>()).unwrap()
    }

    /// For each tick its place and velocity as seen from the ground, whether it stands, and what a call returned.
    fn play(self) -> Vec<(Vec3, Vec3, bool, bool)> {
        let (mut world, dt) = (empty_world(), 1.0 / self.rate);
        let body = match self.drive {
            Drive::Dynamic => dynamic(0.0, 0.0, 0.0).mass(1e8).gravity_scale(0.0),
            Drive::Belt => fixed(0.0, 0.0, 0.0).surface_velocity(self.velocity),
            _ => kinematic(0.0, 0.0, 0.0).mass(1.0),
        };
        let cabin = world.create_body(&self.cabin(), &body).unwrap();
        let settings = CharacterSettings::default();
        let mut walker = Walker::new(world, PERSON, settings, Vec3::ZERO, self.rate);
        let other = matches!(self.act, Act::MeetAnother).then(|| {
            let other = walker
                .world
                .create_character(&PERSON.shape(), &kinematic(0.8, PADDING, 0.0), &settings)
                .unwrap();
            walker.world.character_mut(other).unwrap().update(dt, Vec3::ZERO).unwrap();
            other
        });
        let (standing, crouched, mut track) =
            (PERSON.shape(), Figure::Capsule(1.0, 0.3).shape(), Vec::new());
        let quarter = walker.ticks(0.25);
        for tick in 0..5 * quarter {
            let travelled = self.velocity * dt * (tick + 1) as f32;
            let mut body = walker.world.body_mut(cabin).unwrap();
            match self.drive {
                Drive::Target => body.move_to(to_rvec3(travelled)).unwrap(),
                Drive::Velocity | Drive::Dynamic => {
                    body.set_linear_velocity(self.velocity).unwrap()
                }
                Drive::Belt => {}
            }
            walker.world.step(dt).unwrap();
            let mut me = walker.me_mut();
            let answer = match self.act {
                Act::Jump | Act::DoubleJump if tick == 0 => me.jump(3.0).unwrap(),
                Act::DoubleJump if tick == quarter => me.launch(v(0.0, 2.5, 1.0)).is_ok(),
                Act::HitCeiling if tick == 0 => me.jump(7.0).unwrap(),
                Act::Crouch if tick == quarter / 2 => me.jump(3.0).unwrap(),
                Act::Crouch => {
                    me.try_set_shape(if tick % 2 == 0 { &crouched } else { &standing }).unwrap()
                }
                _ => false,
            };
            match self.act {
                Act::Fly => {
                    me.move_and_slide(dt, v(0.5, if tick < 2 * quarter { 1.0 } else { -1.1 }, 0.0))
                }
                Act::ClimbToWall => me.update(dt, v(3.0, 0.0, 0.5)),
                _ => me.update(dt, Vec3::X * 0.5),
            }
            .unwrap();
            if let Some(other) = other {
                walker.world.character_mut(other).unwrap().update(dt, Vec3::ZERO).unwrap();
            }
            let origin =
                if self.drive == Drive::Belt { travelled } else { place(&walker.world, cabin) };
            let me = walker.me();
            track.push((
                walker.feet() - origin,
                me.linear_velocity() - self.velocity,
                me.is_on_ground(),
                answer,
            ));
        }
        track
    }
}

#[test]
fn it_acts_in_a_moving_cabin_and_on_a_belt_as_it_does_at_rest() {
    sweep(80, Trip::draw, |&trip| {
        let still = Trip { velocity: Vec3::ZERO, ..trip }.play();
        for (tick, (found, expected)) in trip.play().into_iter().zip(still).enumerate() {
            // Rounding adds up over 300 moves, 30 m from the origin, and a step's edge magnifies it.
            let alike = found.0.distance(expected.0) < 5e-3
                && found.1.distance(expected.1) < 5e-3 * trip.rate;
            ensure!(
                alike && (found.2, found.3) == (expected.2, expected.3),
                "tick {tick}: {found:?}, not {expected:?}"
            );
        }
        Ok(())
    });
}

fn on_platform(figure: Figure, start: Vec3, rate: f32) -> (Walker, BodyId) {
    let mut world = empty_world();
    let platform = world.create_body(&block(9.0, 0.1, 9.0), &kinematic(0.0, -0.1, 0.0)).unwrap();
    (Walker::new(world, figure, CharacterSettings::default(), start, rate), platform)
}

#[test]
fn one_jump_on_a_rising_lift_is_one_hop() -> Outcome {
    for rate in RATES {
        let (mut walker, lift) = on_platform(PERSON, Vec3::ZERO, rate);
        walker.world.body_mut(lift)?.set_linear_velocity(Vec3::Y * 4.0)?;
        walker.tick(Vec3::ZERO);
        walker.me_mut().jump(3.0)?;
        let (mut hops, mut highest) = (0, 0f32);
        for _ in 0..walker.ticks(3.0) {
            let stood = walker.me().is_on_ground();
            walker.tick(Vec3::ZERO);
            hops += u32::from(stood && !walker.me().is_on_ground());
            highest = highest.max(walker.feet().y - place(&walker.world, lift).y - 0.1);
        }
        assert_eq!(hops, 1);
        // Gravity acts before each move, which takes v·dt/2 off v²/2g.
        near(highest, 9.0 / (2.0 * G) - 1.5 / rate, 3e-3);
    }
    Ok(())
}

#[test]
fn it_stays_on_a_lift_that_starts_stops_and_turns_back_at_once() -> Outcome {
    for rate in RATES {
        let (mut walker, lift) = on_platform(PERSON, Vec3::ZERO, rate);
        for speed in [20.0, 0.0, -20.0, 20.0, -3.0, 0.0] {
            walker.world.body_mut(lift)?.set_linear_velocity(Vec3::Y * speed)?;
            for _ in 0..5 {
                walker.tick(Vec3::X);
                assert!(walker.me().is_on_ground());
                near(walker.feet().y, place(&walker.world, lift).y + 0.1, 1e-3);
                near(walker.me().linear_velocity(), v(1.0, speed, 0.0), 0.01);
            }
        }
    }
    Ok(())
}

#[test]
fn it_goes_round_with_a_turntable_and_with_a_surface_that_turns() -> Outcome {
    for (index, figure) in FIGURES.into_iter().enumerate() {
        for belt in [false, true] {
            let (mut walker, table) = on_platform(figure, Vec3::X * 3.0, RATES[index % 4]);
            let (mut table, spin) = (walker.world.body_mut(table)?, Vec3::Y * 2.0);
            if belt {
                table.set_surface_angular_velocity(spin)
            } else {
                table.set_angular_velocity(spin)
            }?;
            let ticks = walker.ticks(1.0);
            (0..ticks).for_each(|_| walker.tick(Vec3::ZERO));
            let turn = spin * ticks as f32 * walker.dt;
            near(walker.feet(), Quat::from_scaled_axis(turn) * Vec3::X * 3.0, 2e-3);
            near(walker.me().body().rotation().to_scaled_axis(), turn, 1e-3);
        }
    }
    Ok(())
}

#[test]
fn a_thin_wall_pushes_it_ahead_at_any_speed() -> Outcome {
    for (speed, rate) in [(0.2, 240.0), (2.0, 60.0), (15.0, 30.0)] {
        for height in [0.15, 1.0] {
            let mut world = floored().0;
            let wall = kinematic(-0.4, height, 0.0).linear_velocity(Vec3::X * speed);
            let wall = world.create_body(&block(0.02, height, 2.0), &wall)?;
            let mut walker =
                Walker::new(world, PERSON, CharacterSettings::default(), Vec3::ZERO, rate);
            (0..walker.ticks(1.0)).for_each(|_| walker.tick(Vec3::ZERO));
            // The lower one touches just below its widest.
            near(walker.feet(), Vec3::X * (place(&walker.world, wall).x + 0.32 + PADDING), 2e-3);
        }
    }
    Ok(())
}

#[test]
fn a_drift_is_restored_with_the_world_and_ends_with_a_teleport_and_a_launch() -> Outcome {
    let (mut walker, platform) = on_platform(PERSON, Vec3::ZERO, 60.0);
    walker.world.body_mut(platform)?.set_linear_velocity(v(3.0, 2.0, 0.0))?;
    walker.me_mut().jump(5.0)?;
    walker.tick(Vec3::ZERO);
    let snapshot = Snapshot::from_bytes(&walker.world.snapshot().to_bytes())?;
    let ends = [(); 2].map(|()| {
        walker.world.restore(&snapshot).unwrap();
        (0..10).for_each(|_| walker.tick(Vec3::ZERO));
        near(walker.me().linear_velocity().x, 3.0, 1e-3);
        walker.world.state_hash()
    });
    assert_eq!(ends[0], ends[1]);
    walker.me_mut().body_mut().set_position(at(0.0, 30.0, 0.0))?;
    walker.me_mut().launch(Vec3::ZERO)?;
    walker.tick(Vec3::ZERO);
    near(walker.me().linear_velocity(), Vec3::NEG_Y * G * DT, 1e-3);
    Ok(())
}

#[test]
fn a_crate_that_is_picked_up_and_thrown_does_not_throw_who_stood_on_it() -> Outcome {
    for jumps in [false, true] {
        let mut world = floored().0;
        let stool = world.create_body(&cube(0.25), &dynamic(0.0, 0.25, 0.0).mass(15.0))?;
        let mut walker =
            Walker::new(world, PERSON, CharacterSettings::default(), Vec3::Y * 0.5, 60.0);
        (0..30).for_each(|_| walker.tick(Vec3::ZERO));
        walker.world.body_mut(stool)?.set_position(at(1.0, 1.4, 0.0))?;
        walker.world.body_mut(stool)?.set_linear_velocity(Vec3::X * 8.0)?;
        if jumps {
            walker.me_mut().jump(3.0)?;
        }
        (0..60).for_each(|_| walker.tick(Vec3::ZERO));
        near(walker.feet().with_y(0.0), Vec3::ZERO, 0.01);
    }
    Ok(())
}

#[test]
fn it_pushes_a_crate_on_a_moving_platform_as_on_a_still_one() {
    let pushed = |velocity: Vec3, rate: f32| {
        let (mut walker, platform) = on_platform(PERSON, Vec3::ZERO, rate);
        walker.world.body_mut(platform).unwrap().set_linear_velocity(velocity).unwrap();
        walker.tick(Vec3::ZERO);
        let start = walker.feet() + v(1.0, 0.5, 0.0);
        let load = dynamic(start.x, start.y, start.z).mass(150.0).linear_velocity(velocity);
        let load = walker.world.create_body(&cube(0.5), &load).unwrap();
        (0..walker.ticks(1.5)).for_each(|_| walker.tick(Vec3::X));
        place(&walker.world, load) - place(&walker.world, platform)
    };
    for rate in RATES {
        for velocity in [Vec3::X * 8.0, Vec3::X * -8.0, Vec3::Z * 8.0, Vec3::Y * 4.0] {
            // The crate may be reached a tick sooner or later.
            near(pushed(velocity, rate), pushed(Vec3::ZERO, rate), 0.01 + 1.0 / rate);
        }
    }
}

#[test]
fn a_can_that_is_thrown_from_under_it_goes_alone() -> Outcome {
    let mut world = floored().0;
    let can = world.create_body(&cube(0.05), &dynamic(0.0, 0.05, 0.0).mass(0.4))?;
    let mut walker = Walker::new(world, PERSON, CharacterSettings::default(), Vec3::Y * 0.2, 60.0);
    walker.tick(Vec3::ZERO);
    assert_eq!(walker.me().ground().map(|ground| ground.body), Some(can));
    walker.world.body_mut(can)?.set_position(at(1.0, 1.0, 0.0))?;
    walker.world.body_mut(can)?.set_linear_velocity(Vec3::X * 10.0)?;
    (0..30).for_each(|_| walker.tick(Vec3::ZERO));
    near(walker.feet(), Vec3::ZERO, 0.01);
    Ok(())
}
