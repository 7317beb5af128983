//! What the player does: tours that must succeed, and aimless play that gets into every corner.

use super::game::{Controls, Game};
use super::level::{BELT, HALF_WIDTH, HIGH_DECK, LIFT, LOW_DECK, TURNTABLE};
use super::{Outcome, between, driver, heading};
use fastrand::Rng;
use ferrojolt::prelude::math::*;
use std::f32::consts::TAU;

#[derive(Clone, Copy, Debug)]
enum Leg {
    /// To this place, without leaving the ground.
    Walk([f32; 3]),
    Crawl([f32; 3]),
    /// Over an edge, and down to this place.
    Drop([f32; 3]),
    /// Until the lift arrives at this height.
    AwaitLift(f32),
}

use Leg::{AwaitLift, Crawl, Drop, Walk};

/// Each begins at a place on the floor.
const TOURS: [(&str, [f32; 3], &[Leg]); 4] = [
    (
        "tours of the steep stairs",
        [-8.0, 0.0, 0.0],
        &[Walk([-7.5, HIGH_DECK, -6.0]), Walk([-8.5, HIGH_DECK, -5.0]), Walk([-8.0, 0.0, 0.0])],
    ),
    (
        "tours of the stairs and the ramp",
        [6.0, 0.0, -1.0],
        &[
            Walk([6.0, LOW_DECK, -6.0]),
            Walk([9.0, LOW_DECK, -5.0]),
            Walk([11.0, 0.0, 1.0]),
            Walk([10.0, LOW_DECK, -6.0]),
            Walk([6.0, LOW_DECK, -5.0]),
            Walk([6.0, 0.0, -1.0]),
        ],
    ),
    (
        "crawls under the deck",
        [2.5, 0.0, -6.0],
        &[Crawl([8.0, 0.0, -8.0]), Crawl([2.5, 0.0, -10.0])],
    ),
    (
        "rides on the lift",
        [0.0, 0.0, LIFT.z],
        &[
            AwaitLift(LIFT.y),
            Walk([LIFT.x, LIFT.y, LIFT.z]),
            AwaitLift(HIGH_DECK),
            Walk([-5.0, HIGH_DECK, LIFT.z]),
            Drop([-5.0, 0.0, -1.5]),
        ],
    ),
];

#[derive(Clone, Copy)]
enum Pastime {
    Tour(usize),
    /// Goes there first.
    Roam(Vec3),
    Explore,
    Drive,
}

pub struct Bot {
    pub game: Game,
    rng: Rng,
    /// It does everything once, in a random order, before it does anything again.
    plans: Vec<Pastime>,
}

impl Bot {
    pub fn new(game: Game, rng: Rng) -> Self {
        Self { game, rng, plans: Vec::new() }
    }

    pub fn play_on(&mut self) -> Outcome {
        let Some(pastime) = self.plans.pop() else {
            let (hummocks, furniture) =
                (Vec3::Z * 6.0, Vec3::new(self.between(-9.0, 9.0), 0.0, 11.0));
            self.plans.extend((0..TOURS.len()).map(Pastime::Tour));
            self.plans.extend([TURNTABLE, BELT, hummocks, furniture].map(Pastime::Roam));
            self.plans.extend([Pastime::Explore, Pastime::Explore, Pastime::Drive]);
            // Not `shuffle`, which differs on 32-bit targets.
            for last in 1..self.plans.len() {
                self.plans.swap(last, self.rng.u32(..=last as u32) as usize);
            }
            return Ok(());
        };
        match pastime {
            Pastime::Tour(index) => self.tour(index),
            Pastime::Roam(place) => self.roam(place),
            Pastime::Explore => {
                // A prop, the car, or the decks and walls.
                let level = &self.game.level;
                let prop = level.props[self.rng.u32(..level.props.len() as u32) as usize].id;
                let [prop, car] = [level.world.body(prop)?, level.world.body(level.car)?]
                    .map(|body| to_vec3(body.center_of_mass()));
                let deck = Vec3::new(self.between(-12.0, 12.0), 0.0, -3.0);
                let wall = self.direction() * (HALF_WIDTH - 1.0);
                let place = [prop, prop, car, deck, deck, wall][self.rng.u32(..6) as usize];
                self.roam(place)
            }
            Pastime::Drive => driver::drive(&mut self.game, &mut self.rng),
        }
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        between(&mut self.rng, low, high)
    }

    fn direction(&mut self) -> Vec3 {
        heading(self.between(0.0, TAU))
    }

    fn hold(&mut self, controls: Controls, seconds: f32) -> Outcome {
        (0..self.game.ticks(seconds)).try_for_each(|_| self.game.tick(controls).map(drop))
    }

    /// The velocity towards `goal` as seen from above, or none if it is there.
    fn steer(&self, goal: Vec3, speed: f32) -> Outcome<Option<Vec3>> {
        let way = (goal - self.game.feet()?).with_y(0.0);
        Ok((way.length() > 0.1).then(|| (way / self.game.delta_time).clamp_length_max(speed)))
    }

    /// Runs towards `goal`, and round or over what is in the way. Returns whether it got there.
    fn travel(&mut self, goal: Vec3) -> Outcome<bool> {
        for _ in 0..12 {
            let from = self.game.feet()?;
            for _ in 0..self.game.ticks(1.0) {
                let Some(walk) = self.steer(goal, 6.0)? else { return Ok(true) };
                self.game.tick(Controls { walk, ..Controls::default() })?;
            }
            if self.game.feet()?.distance(from) < 2.0 {
                self.get_away()?;
            }
        }
        Ok(false)
    }

    /// Wherever it has got into, there is a way out.
    fn get_away(&mut self) -> Outcome {
        let from = self.game.feet()?;
        for attempt in 0..32 {
            let walk = self.direction() * 4.0;
            self.hold(Controls { walk, jump: attempt % 2 == 1, crouch: attempt % 4 > 1 }, 0.6)?;
            if self.game.feet()?.distance(from) > 1.0 {
                return Ok(());
            }
        }
        self.game.report.fault(format_args!("the player is trapped at {from}"));
        self.game.spawn((1..6u8).map(|height| Vec3::Y * f32::from(height)))
    }

    fn roam(&mut self, place: Vec3) -> Outcome {
        self.travel(place)?;
        for _ in 0..8 {
            let home = (place - self.game.feet()?).with_y(0.0) / 3.0;
            let direction = (self.direction() + home).normalize_or_zero();
            let walk = direction * [0.0, 0.0, 0.3, 1.5, 3.0, 5.0, 8.0][self.rng.u32(..7) as usize];
            let controls = Controls { walk, jump: false, crouch: self.rng.u32(..5) == 0 };
            let jump = self.rng.u32(..3) == 0;
            self.game.tick(Controls { jump, ..controls })?;
            let seconds = self.between(0.1, 1.2);
            self.hold(controls, seconds)?;
            if self.rng.u32(..4) == 0 {
                self.throw()?;
            }
        }
        Ok(())
    }

    fn throw(&mut self) -> Outcome {
        let props = &self.game.level.props;
        let prop = props[self.rng.u32(..props.len() as u32) as usize];
        let aim = (self.direction() + Vec3::Y * self.between(-1.5, 1.0)).normalize();
        let velocity = aim * [2.0, 6.0, 12.0, 30.0][self.rng.u32(..4) as usize];
        let turn = Quat::from_axis_angle(self.direction(), self.between(0.0, TAU));
        let spin = self.direction() * self.between(0.0, 10.0);
        self.game.throw(prop, turn, velocity, spin)
    }

    fn tour(&mut self, index: usize) -> Outcome {
        let (name, start, legs) = TOURS[index];
        if !self.travel(start.into())? {
            return Ok(());
        }
        self.hold(Controls::default(), 1.0)?;
        if self.game.feet()?.distance(start.into()) > 0.15 {
            return Ok(());
        }
        let speed = self.between(1.5, 6.0);
        for &leg in legs {
            if !self.follow(leg, speed)? {
                return Ok(());
            }
        }
        self.game.report.count(name, 1.0);
        Ok(())
    }

    /// Returns whether it arrived. Only a loose thing in the way excuses a failure.
    fn follow(&mut self, leg: Leg, speed: f32) -> Outcome<bool> {
        let goal = match leg {
            Walk(goal) | Crawl(goal) | Drop(goal) => Vec3::from(goal),
            AwaitLift(height) => {
                for arrived in [false, true] {
                    while ((self.game.level.lift_height()? - height).abs() < 1e-3) != arrived {
                        self.game.tick(Controls::default())?;
                    }
                }
                return Ok(true);
            }
        };
        let (crouch, drops) = (matches!(leg, Crawl(_)), matches!(leg, Drop(_)));
        let seconds = (goal - self.game.feet()?).with_y(0.0).length() / speed;
        for _ in 0..self.game.ticks(1.05 * seconds + if drops { 1.0 } else { 0.05 }) {
            let walk = self.steer(goal, speed)?.unwrap_or_default();
            if self.game.tick(Controls { walk, jump: false, crouch })? {
                return Ok(false);
            }
            if !drops && !self.game.level.world.character(self.game.player)?.is_on_ground() {
                break;
            }
            if self.game.feet()?.distance(goal) < 0.15 {
                return Ok(true);
            }
        }
        let feet = self.game.feet()?;
        self.game.report.fault(format_args!("{leg:?} at {speed} m/s fails at {feet}"));
        Ok(false)
    }
}
