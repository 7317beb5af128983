//! Finds what may move in the coming step, and how far.

use crate::space::{Extent, Region, widen};
use crate::{Holder, StreamSettings};
use ferrojolt::glam::DVec3;
use ferrojolt::limits::MAX_POSITION;
use ferrojolt::math::RVec3;
use ferrojolt::{Body, BodyId, MotionType, PhysicsWorld, QueryError, QueryFilter};
use std::collections::HashSet;

/// Reaches are rounded outwards to this many metres, so a slow mover seldom searches the tree.
const GRAIN: f64 = 2.0;
/// Covers the rounding of bounds, in metres.
const TOUCH_SLACK: f64 = 0.05;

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
    sleepers: HashSet<BodyId>,
    reaches: Vec<(Holder, Reach)>,
}

impl<'a> Survey<'a> {
    /// The reach of all that is awake, and of every sleeper that the step could wake.
    ///
    /// Jolt wakes a sleeper in the middle of a step when an awake body touches it, and then the
    /// sleeper's neighbours in turn. All of them move in that same step, so they count as awake.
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
            sleepers: HashSet::new(),
            reaches: Vec::new(),
        };
        world.active_bodies(&mut survey.pending);
        survey.reaches.reserve(survey.pending.len());
        while let Some(id) = survey.pending.pop() {
            if let Ok(body) = world.body(id) {
                survey.add_body(body)?;
            }
        }
        Ok(survey.reaches)
    }

    fn add_body(&mut self, body: Body) -> Result<(), QueryError> {
        let bounds = Region::of(body.bounds());
        // A force or a blow can change the velocity within the step, so only the top speed is sure.
        let (speed, spin) =
            (f64::from(body.max_linear_speed()), f64::from(body.max_angular_speed()));
        let swing = bounds.min.distance(bounds.max) * (spin * self.time_to_last_contacts).min(1.0);
        let touch = bounds.grown(self.contact_distance + swing);

        let velocity = body.linear_velocity().as_dvec3();
        self.add(Holder::Body(body.id()), touch.grown(speed * self.delta_time), velocity);
        self.rouse(touch.grown(speed * self.time_to_last_contacts))
    }

    fn add(&mut self, holder: Holder, region: Region, velocity: DVec3) {
        let region = region.grown(self.settings.margin.into()).moved(self.origin);
        self.reaches.push((holder, Reach::new(region, velocity, self.settings)));
    }

    /// Counts the sleepers in `region` as awake.
    fn rouse(&mut self, region: Region) -> Result<(), QueryError> {
        let found = sleepers_in(self.world, region)?;
        self.pending.extend(found.into_iter().filter(|&id| self.sleepers.insert(id)));
        Ok(())
    }
}

/// The sleepers that could touch something in `region` of the world.
pub(crate) fn sleepers_on(world: &PhysicsWorld, region: Region) -> Result<Vec<BodyId>, QueryError> {
    sleepers_in(world, region.grown(contact_distance(world)))
}

fn contact_distance(world: &PhysicsWorld) -> f64 {
    f64::from(world.simulation().speculative_distance) + TOUCH_SLACK
}

fn sleepers_in(world: &PhysicsWorld, region: Region) -> Result<Vec<BodyId>, QueryError> {
    let limit = widen(RVec3::splat(MAX_POSITION));
    let [min, max] = [region.min, region.max].map(|corner| corner.clamp(-limit, limit));
    let asleep = |body: Body| body.motion_type() == MotionType::Dynamic && !body.is_active();
    world.overlap_box(Region { min, max }.to_aabb(), &QueryFilter::new().predicate(&asleep))
}
