//! Finds what may move in the coming step, and how far.

use crate::sleepers::{Sleepers, bodies_in, is_sleeper};
use crate::space::{Extent, Region, widen};
use crate::{Holder, StreamSettings};
use ferrojolt::glam::DVec3;
use ferrojolt::limits::MAX_SPEED;
use ferrojolt::{Body, BodyId, PhysicsWorld, QueryError, SoftBody};
use std::collections::HashSet;

/// Reaches are rounded outwards to this many metres, so a slow mover seldom searches the tree.
const GRAIN: f64 = 2.0;
/// Covers the rounding of bounds, in metres.
const TOUCH_SLACK: f64 = 0.05;
/// What a force may bring a slow body to within one step, in m/s.
const SUDDEN_SPEED: f32 = 500.0;

/// The most that is expected of something in the coming step. What it strikes gets twice its speed at most.
fn top_speed(speed: f32, limit: f32) -> f32 {
    (3.0 * speed).max(SUDDEN_SPEED).min(limit)
}

/// Where a holder needs the level, in the level's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reach {
    /// What must be in the world.
    pub load: Extent,
    /// What should be in memory. It includes `load`.
    pub prefetch: Extent,
}

impl Reach {
    pub fn new(region: Region, velocity: DVec3, settings: &StreamSettings) -> Self {
        let load = region.swept(velocity * f64::from(settings.look_ahead));
        let prefetch = load
            .grown(settings.prefetch_margin.into())
            .swept(velocity * f64::from(settings.prefetch_ahead));
        let [load, prefetch] = [load, prefetch].map(|region| Extent::around(region.snapped(GRAIN)));
        Self { load, prefetch }
    }
}

/// One look at a world, before a step.
pub(crate) struct Survey<'a> {
    world: &'a PhysicsWorld,
    settings: &'a StreamSettings,
    /// Where the world's origin is in the level.
    origin: DVec3,
    delta_time: f64,
    /// How much of the step passes before it last looks for contacts.
    time_to_last_contacts: f64,
    contact_distance: f64,
    /// Bodies that are still to be looked at.
    pending: Vec<BodyId>,
    /// Sleepers that count as awake.
    roused: HashSet<BodyId>,
    sleepers: Sleepers,
    reaches: Vec<(Holder, Reach)>,
}

impl<'a> Survey<'a> {
    /// The reach of all that is awake, and of every sleeper that the step could wake.
    ///
    /// Jolt wakes a sleeper in the middle of a step when an awake body touches it, rolls on it or is
    /// joined to it, and then that sleeper's neighbours in turn. All of them move in the same step.
    pub fn reaches(
        world: &'a PhysicsWorld,
        settings: &'a StreamSettings,
        origin: DVec3,
        delta_time: f32,
    ) -> Result<Vec<(Holder, Reach)>, QueryError> {
        let (simulation, delta_time) = (world.simulation(), f64::from(delta_time));
        let mut survey = Self {
            world,
            settings,
            origin,
            delta_time,
            time_to_last_contacts: delta_time - delta_time / f64::from(simulation.collision_steps),
            contact_distance: contact_distance(world),
            pending: Vec::new(),
            roused: HashSet::new(),
            sleepers: Sleepers::default(),
            reaches: Vec::new(),
        };
        world.read_active_bodies(&mut survey.pending);
        survey.reaches.reserve(survey.pending.len());
        world.character_ids().for_each(|id| survey.rouse(id));

        // These wake when something comes near, and no search for bodies finds them that far out.
        let vehicles = world.vehicle_ids().filter_map(|id| world.body(id).ok());
        let mut parked: Vec<Body> = vehicles.filter(|body| !body.is_active()).collect();
        let soft_bodies = world.soft_body_ids().filter_map(|id| world.soft_body(id).ok());
        let mut soft_bodies: Vec<SoftBody> = soft_bodies.collect();
        loop {
            while let Some(id) = survey.pending.pop() {
                world.body(id).map_or(Ok(()), |body| survey.add_body(body))?;
            }
            let stirs = |body: &mut Body| survey.may_be_touched(survey.bounds(*body));
            let vehicles: Vec<Body> = parked.extract_if(.., stirs).collect();
            let stirs = |soft: &mut SoftBody| {
                soft.is_active() || survey.may_be_touched(Region::of(soft.bounds()))
            };
            let cloths: Vec<SoftBody> = soft_bodies.extract_if(.., stirs).collect();

            vehicles.iter().for_each(|body| survey.rouse(body.id()));
            cloths.iter().try_for_each(|soft| survey.add_soft_body(soft))?;
            if survey.pending.is_empty() {
                return Ok(survey.reaches);
            }
        }
    }

    /// With a vehicle's wheels, and what a character feels for.
    fn bounds(&self, body: Body) -> Region {
        let mut bounds = Region::of(body.bounds());
        if let Ok(vehicle) = self.world.vehicle(body.id()) {
            let pose = body.pose();
            for wheel in &vehicle.settings().wheels {
                let top = widen(pose.transform_point(wheel.position));
                let down =
                    (pose.rotation * wheel.suspension_direction * wheel.max_length).as_dvec3();
                let tyre = Region { min: top, max: top }
                    .swept(down)
                    .grown((wheel.radius + wheel.width).into());
                bounds = Region { min: bounds.min.min(tyre.min), max: bounds.max.max(tyre.max) };
            }
        } else if let Ok(character) = self.world.character(body.id()) {
            // It may take its stride between the update and the step, and push what it meets.
            let speed = top_speed(character.linear_velocity().length(), body.max_linear_speed());
            let (settings, stride) = (character.settings(), f64::from(speed) * self.delta_time);
            bounds =
                bounds.grown(stride + f64::from(settings.step_height + settings.snap_distance));
        }
        bounds
    }

    fn add_body(&mut self, body: Body) -> Result<(), QueryError> {
        let (id, world, bounds) = (body.id(), self.world, self.bounds(body));
        for joint in
            world.joints_of(id).into_iter().flatten().filter_map(|joint| world.joint(joint).ok())
        {
            let (first, second) = joint.bodies();
            let others =
                first.into_iter().chain([second]).filter_map(|other| world.body(other).ok());
            others
                .filter(|&other| joint.enabled() && is_sleeper(other))
                .for_each(|other| self.rouse(other.id()));
        }
        let spin = f64::from(body.max_angular_speed());
        let swing = bounds.min.distance(bounds.max) * (spin * self.time_to_last_contacts).min(1.0);
        let velocity =
            world.character(id).map_or_else(|_| body.linear_velocity(), |it| it.linear_velocity());
        self.add(
            Holder::Body(id),
            bounds.grown(swing),
            velocity.as_dvec3(),
            top_speed(velocity.length(), body.max_linear_speed()),
        )
    }

    fn add_soft_body(&mut self, soft: &SoftBody) -> Result<(), QueryError> {
        let mut velocities = Vec::new();
        soft.read_velocities(&mut velocities);
        let mean =
            velocities.iter().map(|it| it.as_dvec3()).sum::<DVec3>() / velocities.len() as f64;
        let fastest = velocities.iter().map(|it| it.length()).fold(0.0, f32::max);
        let top = top_speed(fastest, MAX_SPEED);
        self.add(Holder::SoftBody(soft.id()), Region::of(soft.bounds()), mean, top)
    }

    /// A force or a blow can change the velocity within the step, so this goes by the top speed.
    fn add(
        &mut self,
        holder: Holder,
        bounds: Region,
        velocity: DVec3,
        top_speed: f32,
    ) -> Result<(), QueryError> {
        let after = |time: f64| bounds.grown(self.contact_distance + f64::from(top_speed) * time);
        let region = after(self.delta_time).grown(self.settings.margin.into()).moved(self.origin);
        let touched = after(self.time_to_last_contacts);
        self.reaches.push((holder, Reach::new(region, velocity, self.settings)));
        self.sleepers.take(self.world, touched)?.into_iter().for_each(|id| self.rouse(id));
        Ok(())
    }

    fn rouse(&mut self, id: BodyId) {
        let asleep = self.world.body(id).is_ok_and(|body| body.enabled() && !body.is_active());
        if asleep && self.roused.insert(id) {
            self.pending.push(id);
        }
    }

    fn may_be_touched(&self, bounds: Region) -> bool {
        let reach = self.contact_distance + f64::from(MAX_SPEED) * self.time_to_last_contacts;
        let awake = |body: Body| body.is_active() || self.roused.contains(&body.id());
        !bodies_in(self.world, bounds.grown(reach), &awake).is_ok_and(|bodies| bodies.is_empty())
    }
}

/// The sleepers that could touch something in `region` of the world.
pub(crate) fn sleepers_on(world: &PhysicsWorld, region: Region) -> Result<Vec<BodyId>, QueryError> {
    bodies_in(world, region.grown(contact_distance(world)), &is_sleeper)
}

fn contact_distance(world: &PhysicsWorld) -> f64 {
    f64::from(world.simulation().speculative_distance) + TOUCH_SLACK
}
