//! One tick of a game.

use super::kit::Kit;
use super::{actions, meetings, queries, refusals};
use crate::dice::Dice;
use crate::{Tally, trace};
use ferrojolt::prelude::{math::*, *};
use ferrojolt::{CharacterContact, Ground, JointImpulse, Support, WheelState};
use std::sync::atomic::{AtomicU64, Ordering};

pub type Done<T = ()> = Result<T, ferrojolt::Error>;

/// Half the width of the arena, in metres.
pub const ARENA: f32 = 5.0;

/// What a body is to the game, kept as its user data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Bone,
    /// The first body. It marks the middle of the floor, wherever the origin is.
    Marker,
    Scenery,
    Prop,
    Character,
    Vehicle,
    Trailer,
    Deck,
    Link,
    Platform,
    Belt,
    Sensor,
    Ledge,
    Bullet,
}

impl Role {
    pub fn of(body: &Body) -> Self {
        use Role::*;
        let all = [
            Bone, Marker, Scenery, Prop, Character, Vehicle, Trailer, Deck, Link, Platform, Belt,
            Sensor, Ledge, Bullet,
        ];
        all[body.user_data() as usize]
    }
}

/// Something that a tick found out. A replay must find the same.
#[derive(Debug, PartialEq)]
pub enum Answer {
    Event(PhysicsEvent),
    Hits(Vec<Hit>),
    Bodies(Vec<BodyId>),
    Id(u128),
    Refusal(String),
    Walk(Vec<CharacterContact>, Option<Ground>),
    Wheel(WheelState),
    Joint(f32, JointImpulse),
    Touching(Vec<Contact>, Option<Support>),
    Fits(bool),
    /// The step left out contacts, so threads decide what follows.
    Overflow,
}

enum Phase {
    Act,
    Animate,
    Step,
    Walk,
    Ask,
}

/// What is fixed for a whole game.
pub struct Rules {
    pub seed: u64,
    pub kit: Kit,
    pub max_bodies: u32,
    /// How many threads ask the same queries at once, beside the game's own.
    pub query_threads: u32,
    /// Whether things are placed and sized on a grid, as in a level editor, so that distances tie.
    on_grid: bool,
    delta_time: f32,
    /// Of each tick. Those after the step leave changes that a snapshot must carry to the next.
    phases: [Phase; 5],
}

impl Rules {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed, 0.0);
        let on_grid = dice.one_in(3);
        let kit = Kit::new(&mut dice, on_grid).expect("the sizes are ordinary");
        let delta_time = 1.0 / dice.any([30.0, 30.0, 50.0, 60.0, 60.0, 120.0]);
        let mut phases = [Phase::Act, Phase::Animate, Phase::Step, Phase::Walk, Phase::Ask];
        dice.shuffle(&mut phases);
        Self { seed, kit, max_bodies: 0, query_threads: 0, on_grid, delta_time, phases }
    }

    /// The same for the same `purpose`.
    pub fn dice(&self, purpose: u64) -> Dice {
        Dice::new(
            self.seed.rotate_left(32) ^ (purpose + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15),
            0.0,
        )
    }

    pub fn world(&self, workers: u32) -> PhysicsWorld {
        let settings = WorldSettings::default().max_bodies(self.max_bodies).worker_threads(workers);
        // Without a block of its own, each temporary array has AddressSanitizer's guards.
        let settings = if self.dice(2).bool() { settings.temp_allocator_size(0) } else { settings };
        PhysicsWorld::new(settings).expect("the settings are ordinary")
    }

    pub fn set_up(&self, world: &mut PhysicsWorld, build: fn(&mut Game) -> Done) {
        let mut dice = self.dice(3);
        let center = to_rvec3(dice.any([Vec3::ZERO, Vec3::ZERO, Vec3::new(300.0, 20.0, -1000.0)]));
        let marker = BodySettings::new_static().position(center).user_data(Role::Marker as u64);
        world.create_body(&self.kit.nothing, &marker).expect("the world is empty");
        world.set_simulation(actions::simulation(&mut dice)).expect("the settings are ordinary");
        build(&mut self.game(world, dice, None)).expect("the values are ordinary");
    }

    /// With a `tally`, it also counts what met, and checks that refusals change nothing.
    pub fn play(
        &self,
        world: &mut PhysicsWorld,
        tick: usize,
        tally: Option<&mut Tally>,
    ) -> Vec<Answer> {
        trace!("tick {tick}");
        let mut game = self.game(world, self.dice(4 + tick as u64), tally);
        game.tick(tick).expect("the values are ordinary");
        game.answers
    }

    fn game<'a>(
        &'a self,
        world: &'a mut PhysicsWorld,
        dice: Dice,
        tally: Option<&'a mut Tally>,
    ) -> Game<'a> {
        Game { rules: self, world, dice, answers: Vec::new(), tally }
    }
}

pub struct Game<'a> {
    pub rules: &'a Rules,
    pub world: &'a mut PhysicsWorld,
    pub dice: Dice,
    pub answers: Vec<Answer>,
    pub tally: Option<&'a mut Tally>,
}

impl Game<'_> {
    fn tick(&mut self, tick: usize) -> Done {
        let stutter = if self.dice.one_in(30) { self.dice.any([0.0, 0.2, 0.5, 2.0]) } else { 1.0 };
        let (delta_time, time) =
            (self.rules.delta_time * stutter, self.rules.delta_time * tick as f32);
        self.rules.phases.iter().try_for_each(|phase| match phase {
            Phase::Act => {
                self.act();
                Ok(())
            }
            Phase::Animate => self.animate(time, delta_time),
            Phase::Step => self.step(delta_time),
            Phase::Walk => self.walk(tick, delta_time),
            Phase::Ask => queries::ask(self),
        })
    }

    fn act(&mut self) {
        for _ in 0..self.dice.any([0, 0, 0, 1, 1, 2]) {
            let (name, action) = *self.dice.pick(actions::ACTIONS);
            self.attempt(name, action);
        }
        if self.dice.one_in(8) {
            let (name, call) = *self.dice.pick(refusals::CALLS);
            assert!(!self.attempt(name, call), "{name} was not refused");
        }
    }

    /// Returns whether the call was accepted.
    fn attempt(&mut self, name: &str, call: fn(&mut Game) -> Done) -> bool {
        trace!("    {name}");
        let state = |world: &PhysicsWorld| (world.state_hash(), world.events().to_vec());
        let before = self.tally.is_some().then(|| state(self.world));
        let Err(error) = call(self) else {
            self.note(name);
            return true;
        };
        let unchanged = before.is_none_or(|before| before == state(self.world));
        assert!(unchanged, "{name} changed the world, and returned: {error}");
        self.note("calls refused");
        self.answers.push(Answer::Refusal(error.to_string()));
        false
    }

    fn animate(&mut self, time: f32, delta_time: f32) -> Done {
        let center = self.center();
        let orbit = |index: u32, height: f32| {
            let turn = Quat::from_rotation_y(0.7 * time + index as f32);
            Pose::new(center + to_rvec3(turn * Vec3::new(2.5, height, 0.0)), turn)
        };
        for id in self.all(Role::Platform) {
            let mut body = self.world.body_mut(id)?;
            if body.motion_type() == MotionType::Kinematic && id.index() % 3 != 0 {
                let (here, there) =
                    (body.position(), orbit(id.index(), 0.4 + 0.3 * (2.0 * time).sin()));
                let way = to_vec3(there.position - here).clamp_length_max(3.0 * delta_time);
                body.move_to((here + to_rvec3(way), body.rotation().lerp(there.rotation, 0.03)))?;
            }
        }
        let mut pose = Vec::new();
        for id in Vec::from_iter(self.world.ragdoll_ids()) {
            let mut ragdoll = self.world.ragdoll_mut(id)?;
            if ragdoll.mode() == RagdollMode::Animated {
                ragdoll.read_pose(&mut pose);
                let stride = to_rvec3(Quat::from_rotation_y(time) * Vec3::X * 2.0 * delta_time);
                pose.iter_mut().for_each(|bone| bone.position += stride);
                ragdoll.animate(delta_time, &pose)?;
            }
        }
        for id in Vec::from_iter(self.world.soft_body_ids()) {
            let mut body = self.world.soft_body_mut(id)?;
            if body.mesh().vertices() == self.rules.kit.cape.vertices() && !self.dice.one_in(4) {
                body.skin(&[orbit(id.index(), 0.8)])?;
            }
        }
        Ok(())
    }

    fn step(&mut self, delta_time: f32) -> Done {
        let sleepers = self.tally.is_some().then(|| meetings::sleepers(self.world));
        let (hooked, rejected) = (AtomicU64::new(0), AtomicU64::new(0));
        let report = self.world.step_with_hook(delta_time, |pending| {
            hooked.fetch_add(1, Ordering::Relaxed);
            let contact = *pending.contact();
            let changed = match contact.bodies[0].index() % 4 {
                0 => pending.set_surface_velocity(Vec3::X * 2.0),
                1 => pending.set_restitution(0.8).and(pending.set_friction(0.0)),
                _ if contact.normal.y < 0.7 => {
                    rejected.fetch_add(1, Ordering::Relaxed);
                    return pending.reject();
                }
                _ => Ok(()),
            };
            changed.expect("the values are ordinary");
        })?;
        self.answers.extend((!report.is_complete()).then_some(Answer::Overflow));
        self.answers.extend(self.world.events().iter().copied().map(Answer::Event));
        for id in self.world.vehicle_ids() {
            self.answers.extend(self.world.vehicle(id)?.wheels().map(Answer::Wheel));
        }
        if let Some((tally, sleepers)) = self.tally.as_deref_mut().zip(sleepers) {
            tally.add("contacts hooked", hooked.into_inner());
            tally.add("contacts rejected", rejected.into_inner());
            meetings::count_step(self.world, &sleepers, tally)?;
        }
        Ok(())
    }

    /// Each character heads for some body, and picks another now and then.
    fn walk(&mut self, tick: usize, delta_time: f32) -> Done {
        let goals = self.pieces();
        for id in Vec::from_iter(self.world.character_ids()) {
            let mut will = self.rules.dice(u64::from(id.index() + 1) << 32 | (tick / 25) as u64);
            let goal = self.world.body(*will.pick(&goals))?.position();
            let mut character = self.world.character_mut(id)?;
            let heading = to_vec3(goal - character.position()).with_y(0.0).normalize_or(Vec3::X);
            let velocity = heading * will.any([0.0, 0.3, 1.5, 3.0, 3.0, 7.0]);
            let touched = match will.one_in(10) {
                true => character.move_and_slide(delta_time, velocity),
                false => character.update(delta_time, velocity),
            }?;
            let ground = character.ground();
            if let Some(tally) = &mut self.tally {
                for contact in &touched {
                    meetings::count(tally, "character touches", &self.world.body(contact.body)?);
                }
            }
            self.answers.push(Answer::Walk(touched, ground));
        }
        Ok(())
    }

    pub fn note(&mut self, what: &str) {
        if let Some(tally) = &mut self.tally {
            tally.note(what);
        }
    }

    pub fn marker(&self) -> BodyId {
        self.world.body_ids().next().expect("the marker stays")
    }

    pub fn center(&self) -> RVec3 {
        self.world.body(self.marker()).expect("it was listed").position()
    }

    fn with_role(&self, wanted: impl Fn(Role) -> bool) -> Vec<BodyId> {
        let has_it = |&id: &BodyId| self.world.body(id).is_ok_and(|body| wanted(Role::of(&body)));
        self.world.body_ids().filter(has_it).collect()
    }

    pub fn all(&self, role: Role) -> Vec<BodyId> {
        self.with_role(|own| own == role)
    }

    /// All but the marker and the scenery.
    fn pieces(&self) -> Vec<BodyId> {
        self.with_role(|role| !matches!(role, Role::Marker | Role::Scenery))
    }

    /// One of `ids`, or an id of nothing, which the call that gets it refuses.
    pub fn one_of(&mut self, ids: Vec<BodyId>) -> BodyId {
        self.dice.choice(ids).unwrap_or(BodyId::from_bits(0))
    }

    /// Mostly a piece, and now and then scenery.
    pub fn any_body(&mut self) -> BodyId {
        let ids = if self.dice.one_in(12) { self.all(Role::Scenery) } else { self.pieces() };
        self.one_of(ids)
    }

    /// `height` above the floor.
    pub fn spot(&mut self, height: f32) -> RVec3 {
        let offset = self.dice.in_cube() * (ARENA - 1.5);
        let offset = if self.rules.on_grid { (offset * 2.0).round() * 0.5 } else { offset };
        self.center() + to_rvec3(offset.with_y(height))
    }

    pub fn heading(&mut self) -> Quat {
        let quarters = self.dice.between(0.0, 4.0);
        let quarters = if self.rules.on_grid { quarters.floor() } else { quarters };
        Quat::from_rotation_y(quarters * std::f32::consts::FRAC_PI_2)
    }

    /// On some body, or else on the floor.
    pub fn target(&mut self) -> RVec3 {
        let (id, spot) = (self.any_body(), self.spot(0.0));
        self.world.body(id).map_or(spot, |body| body.position())
    }

    /// Settings for a body of `role`, with the usual switches set at random.
    pub fn body(
        &mut self,
        role: Role,
        motion_type: MotionType,
        pose: impl Into<Pose>,
    ) -> BodySettings {
        let dice = &mut self.dice;
        BodySettings::new(motion_type)
            .pose(pose)
            .user_data(role as u64)
            .friction(dice.any([0.2, 0.6, 1.0]))
            .restitution(dice.any([0.0, 0.0, 0.0, 0.4]))
            .report_contacts(dice.bool())
            .report_support(dice.one_in(4))
            .report_sleep(dice.bool())
    }
}
