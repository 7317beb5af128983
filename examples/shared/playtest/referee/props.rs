//! The rules for loose things in a step.

use super::super::level::{Level, MACHINE_SPEED, Prop, road_pose};
use super::super::{Outcome, Report};
use super::{GRAVITY, are_near, is_outside, is_parted};
use ferrojolt::prelude::{math::*, *};

/// In seconds. What is left alone and stays in one place for so long must have come to rest.
const TIME_TO_SETTLE: f32 = 15.0;

pub struct PropReferee(Vec<Watch>);

struct Watch {
    prop: Prop,
    last: Option<Motion>,
    /// The place that it has stayed near, awake, and for how many seconds.
    anchor: RVec3,
    restless: f32,
    /// Its last centre outside the scenery.
    free: Option<RVec3>,
}

#[derive(Clone, Copy)]
struct Motion {
    center: RVec3,
    rotation: Quat,
    linear: Vec3,
    angular: Vec3,
    bounds: Aabb,
}

impl Motion {
    fn of(body: Body) -> Self {
        Self {
            center: body.center_of_mass(),
            rotation: body.rotation(),
            linear: body.linear_velocity(),
            angular: body.angular_velocity(),
            bounds: body.bounds(),
        }
    }

    fn kinetic_energy(&self, mass: MassProperties) -> f32 {
        let spin = self.rotation.inverse() * self.angular;
        0.5 * (mass.mass * self.linear.length_squared() + spin.dot(mass.inertia * spin))
    }
}

/// What a step did to a body that is awake.
struct Change {
    watch: usize,
    /// All that it passed over.
    bounds: Aabb,
    /// In joules, beyond what gravity can have added.
    gain: f32,
    before: Motion,
    after: Motion,
}

impl PropReferee {
    pub fn new(level: &Level) -> Self {
        let props = level.props.iter().copied().chain([Prop { id: level.car, name: "car" }]);
        let watch =
            |prop| Watch { prop, last: None, anchor: RVec3::ZERO, restless: 0.0, free: None };
        Self(props.map(watch).collect())
    }

    /// The game has moved this body.
    pub fn forget(&mut self, id: BodyId) {
        for watch in self.0.iter_mut().filter(|watch| watch.prop.id == id) {
            (watch.last, watch.free) = (None, None);
        }
    }

    pub fn judge(
        &mut self,
        level: &mut Level,
        player: BodyId,
        delta_time: f32,
        report: &mut Report,
    ) -> Outcome {
        let mut changes = Vec::new();
        // What can give a body energy.
        let mut sources = Vec::new();
        for id in level.machines.into_iter().chain([player, level.car]) {
            let body = level.world.body(id)?;
            if id != level.car || body.is_active() {
                sources.push(body.bounds());
            }
        }
        for (index, watch) in self.0.iter_mut().enumerate() {
            let body = level.world.body(watch.prop.id)?;
            if !body.is_active() && watch.last.is_some_and(|last| last.linear == Vec3::ZERO) {
                watch.restless = 0.0;
                continue;
            }
            let after = Motion::of(body);
            let Some(before) = watch.last.replace(after) else {
                let reach = to_rvec3(after.linear.abs() * delta_time);
                sources.push(Aabb::new(after.bounds.min - reach, after.bounds.max + reach));
                continue;
            };
            changes.push(Change::new(index, body, before, after, delta_time));
            if watch.has_passed_through(&level.world, body)? {
                report.fault(format_args!(
                    "a {} passes through the level {}",
                    watch.prop.name,
                    changes[changes.len() - 1]
                ));
                let mut body = level.world.body_mut(watch.prop.id)?;
                body.set_pose(road_pose(index as f32).position + RVec3::Y * 2.0)?;
                body.set_velocities(Vec3::ZERO, Vec3::ZERO)?;
                (watch.last, watch.free) = (None, None);
            }
        }

        while let Some(first) = changes.pop() {
            let group = gather(first, &mut changes);
            let is_driven = group
                .iter()
                .any(|change| sources.iter().any(|&source| are_near(source, change.bounds, 0.7)));
            self.judge_group(&group, is_driven, level.world.body(level.car)?, delta_time, report);
        }
        Ok(())
    }

    /// Bodies that may have touched each other share their energy.
    fn judge_group(
        &mut self,
        group: &[Change],
        is_driven: bool,
        car: Body,
        delta_time: f32,
        report: &mut Report,
    ) {
        let gain: f32 = group.iter().map(|change| change.gain).sum();
        // A blow sends a body off at up to twice the speed of what struck it, which may be a player's sprint.
        let fastest = group.iter().map(Change::top_speed_before).fold(0.0, f32::max);
        let limit = 2.0 * (fastest + car.linear_velocity().length() + 8.0 + MACHINE_SPEED);
        for change in group {
            let watch = &mut self.0[change.watch];
            let name = watch.prop.name;
            if change.after.linear.length() > limit || !is_driven && gain > 0.0 && change.gain > 0.0
            {
                report.fault(format_args!("a {name} gains {:.3} J {change}", change.gain));
            }
            watch.restless += delta_time;
            if is_driven || to_vec3(change.after.center - watch.anchor).length() > 0.02 {
                (watch.anchor, watch.restless) = (change.after.center, 0.0);
            } else if watch.restless > TIME_TO_SETTLE && change.is_abrupt() {
                report.fault(format_args!("a {name} shakes {change}"));
                watch.restless = -10.0 * TIME_TO_SETTLE;
            }
        }
    }
}

impl Watch {
    fn has_passed_through(&mut self, world: &PhysicsWorld, body: Body) -> Outcome<bool> {
        let center = body.center_of_mass();
        let Some(free) = self.free.filter(|_| !is_outside(center)) else {
            return Ok(self.free.replace(center).is_some());
        };
        if !is_parted(world, free, center)? {
            self.free = Some(center);
            return Ok(false);
        }
        // It may dip in and come back, or cut a corner.
        let size = body.shape().bounds();
        if to_vec3(center - free).length() < (size.max - size.min).length() {
            return Ok(false);
        }
        self.free = Some(center);
        let (middle, reach) = (free.midpoint(center), to_vec3(center - free).length());
        for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let corner = middle + to_rvec3(way * reach / 2.0);
            if !is_parted(world, free, corner)? && !is_parted(world, corner, center)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Change {
    fn new(watch: usize, body: Body, before: Motion, after: Motion, delta_time: f32) -> Self {
        let mass = body.mass_properties();
        let energy = after.kinetic_energy(mass);
        let fall = GRAVITY * delta_time;
        let allowed = mass.mass * (fall * (before.linear.length() + fall) + 0.5 * 0.3f32.powi(2));
        let reach = to_rvec3(before.linear.abs() * delta_time);
        let bounds = Aabb::new(before.bounds.min - reach, before.bounds.max + reach);
        Self {
            watch,
            bounds,
            gain: energy - 1.02 * before.kinetic_energy(mass) - allowed,
            before,
            after,
        }
    }

    fn top_speed_before(&self) -> f32 {
        let Motion { linear, angular, bounds, .. } = self.before;
        linear.length() + angular.length() * to_vec3(bounds.max - bounds.min).length() / 2.0
    }

    /// A ball that spins on the spot, or rocks in a groove, is not.
    fn is_abrupt(&self) -> bool {
        let Self { before, after, .. } = self;
        before.linear.distance(after.linear) > 0.05 || before.angular.distance(after.angular) > 0.5
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { before, after, .. } = self;
        write!(out, "from {} and {}, ", before.center, before.rotation)?;
        write!(out, "at {} m/s and {} rad/s, ", before.linear, before.angular)?;
        write!(out, "to {} at {:.2} m/s and {:.1} rad/s", after.center, after.linear, after.angular)
    }
}

/// Takes out of `rest` all that is near `first`, or near those.
fn gather(first: Change, rest: &mut Vec<Change>) -> Vec<Change> {
    let (mut group, mut done) = (vec![first], 0);
    while let Some(bounds) = group.get(done).map(|change| change.bounds) {
        group.extend(rest.extract_if(.., |other| are_near(bounds, other.bounds, 0.1)));
        done += 1;
    }
    group
}
