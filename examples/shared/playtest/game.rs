//! The game's loop, and what a player can do in it.

use super::level::{Level, MOVING, Prop};
use super::referee::{PlayerReferee, PropReferee};
use super::{Outcome, Report};
use ferrojolt::prelude::{math::*, *};

pub const RADIUS: f32 = 0.3;
pub const JUMP_SPEED: f32 = 4.5;
const STANDING_HEIGHT: f32 = 1.8;
const CROUCHING_HEIGHT: f32 = 1.1;

#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// In m/s.
    pub walk: Vec3,
    pub jump: bool,
    pub crouch: bool,
}

pub struct Game {
    pub level: Level,
    pub player: BodyId,
    pub delta_time: f32,
    pub report: Report,
    crouches: bool,
    standing: Shape,
    crouching: Shape,
    player_referee: PlayerReferee,
    prop_referee: PropReferee,
}

impl Game {
    pub fn new(mut level: Level, delta_time: f32) -> Outcome<Self> {
        let standing = Shape::new_standing_capsule(STANDING_HEIGHT, RADIUS)?;
        let body = BodySettings::new_kinematic().layer(MOVING).position(RVec3::Y * 0.1);
        let player =
            level.world.create_character(&standing, &body, &CharacterSettings::default())?;
        level.world.vehicle_mut(level.car)?.set_input(super::driver::parked())?;
        Ok(Self {
            player_referee: PlayerReferee::default(),
            prop_referee: PropReferee::new(&level),
            level,
            player,
            delta_time,
            report: Report::default(),
            crouches: false,
            standing,
            crouching: Shape::new_standing_capsule(CROUCHING_HEIGHT, RADIUS)?,
        })
    }

    pub fn ticks(&self, seconds: f32) -> u32 {
        (seconds / self.delta_time).ceil() as u32
    }

    pub fn feet(&self) -> Outcome<Vec3> {
        Ok(to_vec3(self.level.world.character(self.player)?.position()))
    }

    /// A step of the world, without a move of the player.
    pub fn step(&mut self) -> Outcome {
        self.report.seconds += f64::from(self.delta_time);
        self.level.run_lift(self.report.seconds)?;
        if !self.level.world.step(self.delta_time)?.is_complete() {
            self.report.fault("the step ran out of room");
        }
        self.prop_referee.judge(&mut self.level, self.player, self.delta_time, &mut self.report)
    }

    /// A step and a move. Returns whether the player touched a loose thing.
    pub fn tick(&mut self, controls: Controls) -> Outcome<bool> {
        self.step()?;
        self.player_referee.look_round(&self.level, self.player)?;
        let mut player = self.level.world.character_mut(self.player)?;
        let shape = if controls.crouch { &self.crouching } else { &self.standing };
        if controls.crouch != self.crouches && player.try_set_shape(shape)? {
            self.crouches = controls.crouch;
            self.report.count("crouches", f32::from(controls.crouch));
        }
        let jump = controls.jump && player.jump(JUMP_SPEED)?;
        let from = player.position();
        let touched = player.update(self.delta_time, controls.walk)?;
        self.report.count("jumps", f32::from(jump));
        self.report.count("metres walked", to_vec3(player.position() - from).with_y(0.0).length());

        let (level, done) = (&self.level, Controls { jump, ..controls });
        let player = level.world.character(self.player)?;
        self.player_referee.judge(level, player, done, self.delta_time, &mut self.report)?;
        let is_loose = |id| id == level.car || level.props.iter().any(|prop| prop.id == id);
        Ok(touched.iter().any(|contact| is_loose(contact.body)))
    }

    /// Throws a prop from in front of the player's chest, if there is room for it.
    pub fn throw(&mut self, prop: Prop, turn: Quat, velocity: Vec3, spin: Vec3) -> Outcome {
        let world = &mut self.level.world;
        let (chest, body) = (world.body(self.player)?.center_of_mass(), world.body(prop.id)?);
        let reach = velocity.with_y(0.0).normalize();
        let offset = reach - turn * body.shape().center_of_mass();
        let hand = Pose::new(chest + to_rvec3(offset), turn);
        let others = QueryFilter::new().exclude_body(self.player);
        if world.cast_ray(&RayCast::new(chest, reach), &others)?.is_none()
            && world.overlap_shape(body.shape(), hand, &QueryFilter::new())?.is_empty()
        {
            let mut body = world.body_mut(prop.id)?;
            body.set_pose(hand)?;
            body.set_velocities(velocity, spin)?;
            self.prop_referee.forget(prop.id);
            self.report.count("throws", 1.0);
        }
        Ok(())
    }

    /// Takes the player out of the world, into the car.
    pub fn get_in(&mut self) -> Outcome {
        Ok(self.level.world.body_mut(self.player)?.set_enabled(false)?)
    }

    /// Puts the player at the first of `places` that is free.
    pub fn spawn(&mut self, places: impl IntoIterator<Item = Vec3>) -> Outcome {
        let world = &mut self.level.world;
        let others = QueryFilter::new().exclude_body(self.player);
        for place in places.into_iter().map(to_rvec3) {
            if world.overlap_shape(&self.standing, place, &others)?.is_empty() {
                let mut player = world.character_mut(self.player)?;
                player.body_mut().set_position(place)?;
                player.body_mut().set_enabled(true)?;
                player.launch(Vec3::ZERO)?;
                self.player_referee = PlayerReferee::default();
                return Ok(());
            }
        }
        Err("there is no room for the player".into())
    }

    pub fn tow_car(&mut self, to: Pose) -> Outcome {
        let mut car = self.level.world.body_mut(self.level.car)?;
        car.set_pose(to)?;
        car.set_velocities(Vec3::ZERO, Vec3::ZERO)?;
        self.prop_referee.forget(self.level.car);
        Ok(())
    }
}
