//! Stairs that are not made of still boxes, and characters that are not capsules.

use super::*;

const STEPS: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Make {
    Plain,
    RoundNosings,
    Logs,
    LeaningRisers,
    SlopingTreads,
    Grating,
    HeightField,
    /// Dynamic ones.
    Crates,
    Escalator,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Usual(Figure),
    Ball,
    Pear,
    Prism,
    /// Legs, and a wider chest.
    Puppet,
}

impl Form {
    fn shape(self) -> Shape {
        let lifted = |shape: Shape, height: f32| {
            Shape::new_rotated_translated(&shape, Vec3::Y * height, Quat::IDENTITY).unwrap()
        };
        match self {
            Self::Usual(figure) => figure.shape(),
            Self::Ball => lifted(ball(0.4), 0.4),
            Self::Pear => lifted(Shape::new_tapered_capsule(0.5, 0.2, 0.35).unwrap(), 0.85),
            Self::Prism => {
                let corner =
                    |i: u8| heading(45.0 * f32::from(i)) * 0.3 + Vec3::Y * f32::from(i / 8);
                Shape::new_convex_hull(&(0..16).map(corner).collect::<Vec<_>>()).unwrap()
            }
            Self::Puppet => {
                let (legs, chest) = (Shape::new_capsule(0.35, 0.2).unwrap(), ball(0.3));
                let parts = [(&legs, 0.55), (&chest, 1.4)];
                let parts = parts.map(|(shape, y)| CompoundChild::new(shape, Vec3::Y * y));
                Shape::new_compound(&parts).unwrap()
            }
        }
    }
}

#[derive(Debug)]
struct Climb {
    make: Make,
    build: Build,
    form: Form,
    rise: f32,
    going: f32,
    speed: f32,
    rate: f32,
    slant: f32,
    /// With `move_and_slide`.
    own_gravity: bool,
}

impl Climb {
    fn draw(rng: &mut Rng) -> Self {
        use {Form::*, Make::*};
        let (rise, going) = any(rng, &[(0.18, 0.28), (0.1, 0.35), (0.22, 0.22), (0.24, 0.19)]);
        let makes = [
            Plain,
            RoundNosings,
            Logs,
            LeaningRisers,
            SlopingTreads,
            Grating,
            HeightField,
            Crates,
            Escalator,
        ];
        let usual = Usual(any(rng, &FIGURES));
        Self {
            make: any(rng, &makes),
            build: any(rng, &BUILDS),
            form: any(rng, &[usual, usual, usual, Ball, Pear, Prism, Puppet]),
            rise,
            going,
            speed: any(rng, &[0.7, 1.5, 4.0, 8.0]),
            rate: any(rng, &RATES),
            slant: any(rng, &[0.0, 0.0, 20.0, 45.0, 65.0]),
            own_gravity: rng.u8(..4) == 0,
        }
    }

    /// They rise along +X from the origin, to a landing.
    fn build(&self, world: &mut PhysicsWorld) {
        let &Self { rise, going, make, build, .. } = self;
        let slab =
            |x: [f32; 2], y: [f32; 2]| Block::between(v(x[0], y[0], -2.0), v(x[1], y[1], 9.0));
        let (length, height) = (going * f32::from(STEPS), rise * f32::from(STEPS));
        build.add(world, &[slab([length, length + 4.0], [0.0, height])]);
        if make == Make::HeightField {
            let sample = |i: u32| ((i % 64) as f32 * 0.04 / going).ceil().min(STEPS.into()) * rise;
            let grid = HeightFieldSettings::default().scale(v(0.04, 1.0, 0.2)).bits_per_sample(8);
            let field =
                Shape::new_height_field(64, &(0..64 * 64).map(sample).collect::<Vec<_>>(), &grid);
            world.create_body(&field.unwrap(), &fixed(0.0, 0.0, -2.0)).unwrap();
            return;
        }
        if make == Make::Escalator {
            for index in -12..=i16::from(STEPS) {
                let (front, top) = (going * f32::from(index), rise * f32::from(index + 1));
                let Block { center, half, .. } = slab([front, front + going], [top - 0.4, top]);
                let body = kinematic(center.x, center.y, center.z).user_data(1);
                let velocity = v(going, rise, 0.0).normalize() * 0.3;
                world
                    .create_body(&Shape::new_box(half).unwrap(), &body.linear_velocity(velocity))
                    .unwrap();
            }
            return;
        }
        for index in 0..STEPS {
            let (front, top) = (going * f32::from(index), rise * f32::from(index + 1));
            let step = slab([front, front + going], [0.0, top]);
            let mut bar = |radius: f32, x: f32| {
                let body =
                    fixed(x, top - radius, 3.5).rotation(Quat::from_rotation_x(90f32.to_radians()));
                world.create_body(&Shape::new_cylinder(5.5, radius).unwrap(), &body).unwrap();
            };
            let bent = |shift: fn(Vec3) -> Vec3| {
                let corners = step.corners().into_iter();
                corners.map(|corner| corner + shift((corner - step.center).signum())).collect()
            };
            match make {
                Make::RoundNosings => {
                    bar(0.02, front);
                    build.add(world, &[step]);
                }
                Make::Logs => bar(0.6 * going, front + 0.6 * going),
                Make::LeaningRisers => build.add_solids(
                    world,
                    &[bent(|sign| Vec3::X * 0.1 * sign.min(Vec3::ZERO).x * -sign.y.min(0.0))],
                ),
                Make::SlopingTreads => build.add_solids(
                    world,
                    &[bent(|sign| Vec3::Y * 0.015 * sign.x.min(0.0) * sign.y.max(0.0))],
                ),
                Make::Grating => {
                    let slat = |i: u8| front + going * f32::from(i) / 7.0;
                    let slats = (0..7).map(|i| slab([slat(i), slat(i) + 0.005], [top - 0.03, top]));
                    build.add(world, &slats.collect::<Vec<_>>());
                }
                Make::Crates => {
                    let body = dynamic(step.center.x, step.center.y, step.center.z).friction(0.8);
                    world.create_body(&Shape::new_box(step.half).unwrap(), &body).unwrap();
                }
                _ => build.add(world, &[step]),
            }
        }
    }

    /// An escalator's steps go round.
    fn recycle(&self, world: &mut PhysicsWorld) {
        for id in world.body_ids().collect::<Vec<_>>() {
            let mut body = world.body_mut(id).unwrap();
            if body.user_data() == 1 && to_vec3(body.bounds().max).y > self.rise * f32::from(STEPS)
            {
                let mut velocity = body.linear_velocity();
                velocity.y = 0.0;
                body.set_linear_velocity(velocity).unwrap();
                let sunk = to_vec3(body.bounds().max).y - self.rise * f32::from(STEPS);
                body.set_position(body.position() - to_rvec3(Vec3::Y * sunk)).unwrap();
            }
        }
    }

    fn check(&self) -> Finding {
        let mut world = floored().0;
        self.build(&mut world);
        let body = kinematic(-1.0, PADDING, 0.0);
        let id = world.create_character(&self.form.shape(), &body, &CharacterSettings::default());
        let mut walker = Walker { world, id: id.unwrap(), dt: 1.0 / self.rate };
        self.recycle(&mut walker.world);
        walker.walk(Vec3::ZERO);
        let moves = self.make == Make::Escalator;
        let length = self.going * f32::from(STEPS) + 1.2;
        for (sign, height) in [(1.0, self.rise * f32::from(STEPS)), (-1.0, 0.0)] {
            let velocity = heading(self.slant) * v(sign, 1.0, sign) * self.speed;
            let (from, ticks) = (walker.feet(), walker.ticks(length / velocity.x.abs()));
            for _ in 0..ticks {
                if moves || self.make == Make::Crates {
                    walker.world.step(walker.dt).unwrap();
                    self.recycle(&mut walker.world);
                }
                let dt = walker.dt;
                if self.own_gravity {
                    walker.me_mut().move_and_slide(dt, velocity - Vec3::Y * G * dt).unwrap();
                } else {
                    walker.walk(velocity);
                }
                ensure!(walker.me().is_on_ground(), "in the air at {}", walker.feet());
            }
            let (to, seconds) = (walker.feet(), ticks as f32 * walker.dt);
            let error = ((to - from).with_y(0.0) - velocity * seconds).length();
            let carried = if moves { 0.3 * seconds } else { 0.0 };
            ensure!(error < 0.05 + carried, "is {error} m off at {to}");
            ensure!((to.y - height).abs() < 0.01 || moves && sign < 0.0, "ends at {to}");
        }
        Ok(())
    }
}

#[test]
fn any_shape_walks_up_and_down_stairs_of_any_make() {
    sweep(60, Climb::draw, Climb::check);
}

#[test]
fn it_lands_and_stays_on_stairs_of_any_make() {
    let draw = |rng: &mut Rng| (Climb::draw(rng), rng.f32());
    sweep(60, draw, |(case, share)| {
        if matches!(case.make, Make::Escalator | Make::Crates) {
            return Ok(());
        }
        let mut world = floored().0;
        case.build(&mut world);
        let body = kinematic(case.going * (2.0 + 2.0 * share), 2.0, 0.0);
        let id = world.create_character(&case.form.shape(), &body, &CharacterSettings::default());
        let mut walker = Walker { world, id: id.unwrap(), dt: 1.0 / case.rate };
        let from = walker.feet();
        (0..walker.ticks(1.0)).for_each(|_| walker.walk(Vec3::ZERO));
        let (to, state) = (walker.feet(), walker.me().ground_state());
        ensure!(
            state == GroundState::OnGround && from.x - to.x < case.going,
            "{state:?} at {to}, from {from}"
        );
        Ok(())
    });
}

#[test]
fn it_crosses_grooves_between_tiles() {
    let draw = |rng: &mut Rng| {
        let gait = (any(rng, &[0.3, 2.0, 6.0]), any(rng, &RATES), between(rng, 0.0, 80.0));
        (gait, any(rng, &BUILDS), any(rng, &[0.02, 0.08, 0.15]), any(rng, &[0.0, 0.0, 0.3f32]))
    };
    sweep(30, draw, |&((speed, rate, course), build, width, slope)| {
        let (mut world, tilt) = (empty_world(), Quat::from_rotation_z(slope));
        let tile = |i: u8| {
            let front = f32::from(i) - 0.5;
            Block::between(v(front, -0.1, -1.0), v(front + 1.0 - width, 0.0, 9.0)).turned(tilt)
        };
        build.add(&mut world, &[0, 1, 2].map(tile));
        let mut walker =
            Walker::new(world, PERSON, CharacterSettings::default(), Vec3::Y * 0.1, rate);
        let (velocity, height) = (heading(course) * speed, (tilt.inverse() * walker.feet()).y);
        // As far as its round foot fits into the groove.
        let dip = 0.3 - (0.09 - width * width / 4.0f32).sqrt();
        for _ in 0..walker.ticks(1.0 / velocity.x) {
            walker.walk(velocity);
            let feet = tilt.inverse() * walker.feet();
            ensure!(
                walker.me().is_on_ground() && (feet.y - height).abs() < dip + 5e-4,
                "dips to {feet}"
            );
        }
        Ok(())
    });
}

#[test]
fn it_takes_one_step_at_a_time_from_the_side_of_a_flight() {
    let draw = |rng: &mut Rng| {
        let gait = (between(rng, 1.0, 5.0), between(rng, 0.1, 0.8), any(rng, &RATES[1..]));
        (gait, any(rng, &BUILDS), between(rng, 0.3, 0.39), rng.f32())
    };
    sweep(40, draw, |&((speed, lean, rate), build, rise, start)| {
        let mut world = empty_world();
        let step = |number: u8| {
            let back = 0.5 * f32::from(number);
            Block::between(v(-2.0, -1.0, back), v(0.0, rise * f32::from(4 - number), back + 0.5))
        };
        build.add(&mut world, &[0, 1, 2, 3].map(step));
        build.add(&mut world, &[Block::between(v(-9.0, -1.0, -9.0), v(9.0, 0.0, 9.0))]);
        let mut walker =
            Walker::new(world, PERSON, CharacterSettings::default(), v(0.33, 0.0, start), rate);
        for _ in 0..walker.ticks(2.0 / speed) {
            let ground = |walker: &Walker| walker.me().ground().map(|ground| ground.point.y);
            let before = ground(&walker);
            walker.walk(v(-lean, 0.0, 1.0).normalize() * speed);
            let step = ground(&walker).zip(before).map_or(0.0, |(now, before)| now - before);
            ensure!(step < 0.41, "steps up by {step} to {}", walker.feet());
        }
        Ok(())
    });
}
