//! Any stair that a building code allows is walked up and down, on the ground and at full speed.

use super::*;

const STEPS: u8 = 5;
const SPEEDS: [f32; 7] = [0.1, 0.5, 1.0, 1.5, 3.0, 6.0, 10.0];

#[derive(Clone, Copy, Debug)]
struct Gait {
    figure: Figure,
    speed: f32,
    rate: f32,
    /// How far it goes between stops, in metres.
    rests_after: f32,
}

impl Gait {
    fn draw(rng: &mut Rng) -> Self {
        let (figure, speed, rate) = (any(rng, &FIGURES), any(rng, &SPEEDS), any(rng, &RATES));
        Self { figure, speed, rate, rests_after: between(rng, 0.1, 2.0) }
    }

    /// Walks until `steer` gives no direction. Each move must make good `share` of its way along the second.
    fn follow(self, walker: &mut Walker, steer: impl Fn(Vec3) -> Option<(Vec3, Vec3)>) -> Finding {
        let (mut since_rest, mut lost, mut way) = (0.0, 0.0, 0.0);
        while let Some((direction, free)) = steer(walker.feet()) {
            let (from, stride) = (walker.feet(), self.speed * walker.dt);
            walker.walk(direction * self.speed);
            let (to, state) = (walker.feet(), walker.me().ground_state());
            ensure!(state == GroundState::OnGround, "{state:?} at {to}, from {from}");
            // A slow move is lengthened by half a millimetre as it mounts a step.
            ensure!(
                (to - from).with_y(0.0).length() < 1.01 * stride + 1e-3,
                "sped from {from} to {to}"
            );
            way += stride * direction.dot(free);
            lost += stride * direction.dot(free) - (to - from).dot(free);
            ensure!(lost.abs() < 0.01 + 0.02 * way, "lost {lost} m of {way} by {to}");
            since_rest += stride;
            if since_rest > self.rests_after {
                since_rest = 0.0;
                for _ in 0..4 {
                    walker.walk(Vec3::ZERO);
                    let (rest, state) = (walker.feet(), walker.me().ground_state());
                    // Where an edge touches its side, 0.01 mm further out is some tenths of a millimetre lower.
                    let stays = state == GroundState::OnGround && rest.distance(to) < 3e-3;
                    ensure!(stays, "{state:?} at {rest}, after a stop at {to}");
                }
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Closed,
    Nosed,
    Open,
}

#[derive(Debug)]
struct Flight {
    rise: f32,
    going: f32,
    style: Style,
    build: Build,
    /// How the stairs lie in the world, and how it walks across them, in degrees.
    bearing: f32,
    slant: f32,
    wall: bool,
    ceiling: bool,
    gait: Gait,
}

impl Flight {
    fn draw(rng: &mut Rng) -> Self {
        // Public, domestic, garden, steep utility and ship's stairs.
        let kinds = [
            (0.18, 0.28),
            (0.15, 0.3),
            (0.22, 0.22),
            (0.1, 0.45),
            (0.24, 0.19),
            (0.24, 0.15),
            (0.28, 0.11),
        ];
        let (rise, going) = any(rng, &kinds);
        Self {
            rise: rise * between(rng, 0.95, 1.05),
            going: going * between(rng, 0.95, 1.05),
            style: any(rng, &[Style::Closed, Style::Nosed, Style::Open]),
            build: any(rng, &BUILDS),
            bearing: any(rng, &[0.0, 90.0, 33.0, 200.0]),
            slant: any(rng, &[0.0, 0.0, 10.0, 30.0, 45.0, 60.0, 80.0]),
            wall: rng.u8(..3) == 0,
            ceiling: rng.u8(..3) == 0,
            gait: Gait::draw(rng),
        }
    }

    /// They rise along +X from the origin.
    fn blocks(&self) -> Vec<Block> {
        let &Self { rise, going, style, .. } = self;
        let ((height, radius), mut blocks) = (self.gait.figure.size(), Vec::new());
        for step in 0..STEPS {
            let (front, top) = (going * f32::from(step), rise * f32::from(step + 1));
            let back = front + if step + 1 == STEPS { 4.0 } else { going };
            if style != Style::Open {
                blocks.push(Block::between(v(front, 0.0, -30.0), v(back, top, 30.0)));
            }
            if style != Style::Closed {
                blocks.push(Block::between(v(front - 0.03, top - 0.04, -30.0), v(back, top, 30.0)));
            }
        }
        if self.wall {
            let panel =
                |x: f32| Block::between(v(x, 0.0, radius + 0.05), v(x + 1.0, 5.0, radius + 0.3));
            blocks.extend([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 3.5].map(panel));
        }
        if self.ceiling {
            // It follows the nosings, 5 cm above where a cylinder's head would pass.
            let pitch = rise.atan2(going);
            let above = rise + height + 2.0 * PADDING + (2.0 * radius + 0.03) * pitch.tan() + 0.05;
            let slab = Block::between(v(-0.5, 0.0, -30.0), v(5.0, 0.2, 30.0))
                .turned(Quat::from_rotation_z(pitch));
            blocks.push(Block { center: slab.center + Vec3::Y * above, ..slab });
        }
        blocks
    }

    fn climb(&self) -> Finding {
        let (mut world, turn) = (floored().0, Quat::from_rotation_y(self.bearing.to_radians()));
        self.build.add(
            &mut world,
            &self.blocks().iter().map(|each| each.turned(turn)).collect::<Vec<_>>(),
        );
        let margin = self.gait.figure.size().1 + 0.05;
        let (bottom, top) = (-margin, self.going * f32::from(STEPS - 1) + 0.02);
        let start = turn * v(bottom, 0.0, 0.0);
        let mut walker = Walker::new(
            world,
            self.gait.figure,
            CharacterSettings::default(),
            start,
            self.gait.rate,
        );
        // Or a creep at a slant would take a minute.
        let slant = if self.gait.speed < 0.5 { self.slant.min(60.0) } else { self.slant };
        for (sign, end, height) in [(1.0, top, self.rise * f32::from(STEPS)), (-1.0, bottom, 0.0)] {
            let direction = turn * (heading(slant) * v(sign, 1.0, 1.0));
            let (along, free) =
                (turn * Vec3::X, if self.wall { turn * Vec3::X * sign } else { direction });
            self.gait.follow(&mut walker, |feet| {
                (sign * (end - feet.dot(along)) > 0.0).then_some((direction, free))
            })?;
            ensure!(
                (walker.feet().y - height).abs() < 1e-3,
                "ends at {}, not {height} m up",
                walker.feet()
            );
        }
        Ok(())
    }
}

#[test]
fn it_walks_up_and_down_any_straight_stair() {
    sweep(90, Flight::draw, Flight::climb);
}

#[test]
fn it_climbs_an_ordinary_staircase_at_every_speed_and_rate() {
    for (speed, rate) in SPEEDS.into_iter().flat_map(|speed| RATES.map(|rate| (speed, rate))) {
        let gait = Gait { figure: PERSON, speed, rate, rests_after: 9.0 };
        let (style, build) = (Style::Closed, Build::Boxes);
        let (bearing, slant, wall, ceiling) = (0.0, 0.0, false, false);
        let flight =
            Flight { rise: 0.18, going: 0.28, style, build, bearing, slant, wall, ceiling, gait };
        assert_eq!(flight.climb(), Ok(()), "{flight:?}");
    }
}

#[derive(Debug)]
struct Spiral {
    rise: f32,
    /// Of one tread, in degrees. Winders take a corner in three.
    angle: f32,
    open: bool,
    /// From the post to its padding, in metres.
    clearance: f32,
    build: Build,
    gait: Gait,
}

impl Spiral {
    const POST: f32 = 0.08;

    fn draw(rng: &mut Rng) -> Self {
        let (rise, angle) = (between(rng, 0.17, 0.24), any(rng, &[22.5, 27.0, 30.0]));
        let (open, clearance) = (rng.bool(), any(rng, &[0.01, 0.15, 0.4]));
        Self { rise, angle, open, clearance, build: any(rng, &BUILDS), gait: Gait::draw(rng) }
    }

    fn climb(&self) -> Finding {
        let (mut world, radius) = (floored().0, self.gait.figure.size().1);
        let line = Self::POST + radius + self.clearance;
        let tread = |step: u8| {
            let top = self.rise * f32::from(step + 1);
            let front = self.angle * f32::from(step) - if self.open { 3.0 } else { 0.0 };
            let back =
                self.angle * f32::from(step) + if step + 1 == STEPS { 70.0 } else { self.angle };
            let corner = |sign: Vec3| {
                let out = if sign.x > 0.0 { 2.0 * (line + radius) } else { Self::POST / 2.0 };
                let height = if sign.y > 0.0 {
                    top
                } else if self.open {
                    top - 0.04
                } else {
                    0.0
                };
                heading(if sign.z > 0.0 { back } else { front }) * out + Vec3::Y * height
            };
            box_corners(Vec3::ONE).into_iter().map(corner).collect()
        };
        self.build.add_solids(&mut world, &(0..STEPS).map(tread).collect::<Vec<_>>());
        world
            .create_body(&Shape::new_cylinder(3.0, Self::POST).unwrap(), &fixed(0.0, 3.0, 0.0))
            .unwrap();

        let (bottom, top) = (-80.0, self.angle * f32::from(STEPS - 1) + 5.0);
        let settings = CharacterSettings::default();
        let mut walker =
            Walker::new(world, self.gait.figure, settings, heading(bottom) * line, self.gait.rate);
        // A longer stride would cut through the post, or overshoot the landing.
        let gait = Gait { speed: self.gait.speed.min(0.2 * line * self.gait.rate), ..self.gait };
        let ahead = (gait.speed / gait.rate / line).to_degrees();
        for (sign, end, height) in [(1.0, top, self.rise * f32::from(STEPS)), (-1.0, bottom, 0.0)] {
            gait.follow(&mut walker, |feet| {
                let angle = feet.z.atan2(feet.x).to_degrees();
                let direction =
                    (heading(angle + sign * ahead) * line - feet).with_y(0.0).normalize();
                (sign * (end - angle) > 0.0).then_some((direction, direction))
            })?;
            ensure!(
                (walker.feet().y - height).abs() < 1e-3,
                "ends at {}, not {height} m up",
                walker.feet()
            );
        }
        Ok(())
    }
}

#[test]
fn it_walks_up_and_down_spirals_and_winders() {
    sweep(36, Spiral::draw, Spiral::climb);
}

#[test]
fn it_takes_a_step_under_a_ceiling_that_leaves_just_its_height() {
    let draw =
        |rng: &mut Rng| (Gait::draw(rng), any(rng, &BUILDS), between(rng, 0.05, 0.39), rng.bool());
    sweep(40, draw, |&(gait, build, rise, fits)| {
        let (mut world, (height, radius)) = (floored().0, gait.figure.size());
        let ceiling = rise + height + 2.0 * PADDING + if fits { 0.005 } else { -0.03 };
        let step = Block::between(v(0.0, 0.0, -2.0), v(3.0, rise, 2.0));
        build.add(
            &mut world,
            &[step, Block::between(v(-3.0, ceiling, -2.0), v(3.0, ceiling + 0.2, 2.0))],
        );
        let start = v(-radius - 0.02, 0.0, 0.0);
        let mut walker =
            Walker::new(world, gait.figure, CharacterSettings::default(), start, gait.rate);
        let found = gait.follow(&mut walker, |feet| (feet.x < 0.1).then_some((Vec3::X, Vec3::X)));
        let head = walker.feet().y + height + 2.0 * PADDING;
        ensure!(head < ceiling + 1e-3 && walker.me().is_on_ground(), "ends at {}", walker.feet());
        if fits { found } else { found.err().map(drop).ok_or("it got through".into()) }
    });
}

#[test]
fn a_mouse_and_a_giant_climb_stairs_of_their_size_also_far_from_the_origin() {
    let draw = |rng: &mut Rng| {
        let (scale, far) =
            any(rng, &[(0.02, 0.0), (0.1, 0.0), (0.3, 50.0), (1.0, 1000.0), (6.0, 3000.0)]);
        (
            scale,
            far,
            any(rng, &BUILDS),
            any(rng, &[0.5, 1.5, 6.0]),
            any(rng, &RATES),
            between(rng, 0.0, 60.0),
        )
    };
    sweep(20, draw, |&(scale, far, build, speed, rate, slant)| {
        let (mut world, corner) = (empty_world(), v(far, 0.0, -far));
        let step = |index: u8| {
            let (front, top) = (
                if index == 0 { -3.0 } else { 0.28 * f32::from(index - 1) },
                0.18 * f32::from(index),
            );
            Block::between(v(front, -1.0, -2.0) * scale, v(4.0, top, 9.0) * scale)
        };
        build.add(&mut world, &(0..=STEPS).map(step).collect::<Vec<_>>());
        for id in world.body_ids().collect::<Vec<_>>() {
            let mut body = world.body_mut(id).unwrap();
            body.set_position(body.position() + to_rvec3(corner)).unwrap();
        }
        let settings =
            CharacterSettings::default().step_height(0.4 * scale).snap_distance(0.5 * scale);
        let settings = settings.padding((PADDING * scale).max(1e-3));
        let figure = Figure::Capsule(1.8 * scale, 0.3 * scale);
        let mut walker = Walker::new(world, figure, settings, corner - Vec3::X * 0.5 * scale, rate);
        for (sign, height) in [(1.0, 0.18 * f32::from(STEPS)), (-1.0, 0.0)] {
            let velocity = heading(slant) * v(sign, 1.0, 1.0) * speed * scale;
            for _ in 0..walker.ticks(2.0 * scale / velocity.x.abs()) {
                walker.walk(velocity);
                ensure!(walker.me().is_on_ground(), "in the air at {}", walker.feet() - corner);
            }
            ensure!(
                (walker.feet().y / scale - height).abs() < 0.01,
                "ends at {}",
                walker.feet() - corner
            );
        }
        Ok(())
    });
}
