//! Advancing the world, and what acts on it meanwhile.

use crate::faults::Trouble;
use crate::{Buoyancy, ExternalForce, ExternalImpulse, Physics};
use bevy::prelude::*;
use ferrojolt::math::to_rvec3;
use ferrojolt::{Fluid, PendingContact};
use std::fmt;

/// The shortest step that the world takes, in seconds.
const MIN_DELTA_TIME: f32 = 1e-6;

/// In m/s². It starts as that of the world's settings: 9.81 along -Y.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[reflect(Resource, Debug, PartialEq)]
pub struct Gravity(pub Vec3);

/// Pauses physics while the rest of the game goes on. For slow motion, use `Time<Virtual>`.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Resource, Default, Debug, PartialEq)]
pub struct PhysicsClock {
    paused: bool,
    single_steps: u32,
}

impl PhysicsClock {
    /// Stops stepping. Spawns and edits still reach the world.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Steps in every tick again.
    pub fn unpause(&mut self) {
        *self = default();
    }

    /// Whether it is paused, single steps or not.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses, and lets one more step through.
    pub fn step_once(&mut self) {
        *self = Self { paused: true, single_steps: self.single_steps.saturating_add(1) };
    }
}

/// A run condition: whether the world steps in this tick.
pub fn physics_runs(clock: Res<PhysicsClock>, time: Res<Time>) -> bool {
    (!clock.paused || clock.single_steps > 0) && time.delta_secs() >= MIN_DELTA_TIME
}

pub(crate) fn delta_time(time: &Time) -> f32 {
    time.delta_secs().min(ferrojolt::limits::MAX_DELTA_TIME)
}

/// Insert it to reject or change the contacts of bodies that have
/// [`ContactHookEnabled`](crate::ContactHookEnabled).
///
/// ```
/// # use bevy_ferrojolt::prelude::*;
/// // Platforms that hold only what comes from above.
/// let hook = ContactHook::new(|contact, [_platform, _other]| {
///     if contact.contact().normal.y < 0.7 || contact.contact().relative_velocity.y > 0.1 {
///         contact.reject();
///     }
/// });
/// ```
#[derive(Resource)]
pub struct ContactHook(Box<dyn Fn(&mut PendingContact<'_>, [Entity; 2]) + Send + Sync>);

impl ContactHook {
    /// `hook` also gets the entities of the two colliders. It runs on several threads at once.
    pub fn new(
        hook: impl Fn(&mut PendingContact<'_>, [Entity; 2]) + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(hook))
    }
}

impl fmt::Debug for ContactHook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ContactHook").finish_non_exhaustive()
    }
}

pub(crate) fn apply_gravity(
    gravity: Res<Gravity>,
    mut physics: ResMut<Physics>,
    mut refused: Local<bool>,
) {
    if gravity.is_changed() {
        let outcome = physics.set_gravity(gravity.0);
        if let (Err(cause), false) = (&outcome, *refused) {
            physics.faults.raise_for_world(Trouble::Gravity, cause);
        }
        *refused = outcome.is_err();
    }
}

pub(crate) fn push_bodies(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    forces: Query<(Entity, &ExternalForce)>,
    mut impulses: Query<(Entity, &mut ExternalImpulse)>,
    floating: Query<(Entity, &Buoyancy)>,
) {
    for (entity, push) in forces.iter().filter(|(_, push)| **push != default()) {
        physics.act_on(entity, |world, id| {
            let mut body = world.body_mut(id)?;
            body.add_force(push.force).and_then(|()| body.add_torque(push.torque))
        });
    }
    for (entity, mut push) in impulses.iter_mut().filter(|(_, push)| **push != default()) {
        physics.act_on(entity, |world, id| {
            let (push, mut body) = (std::mem::take(&mut *push), world.body_mut(id)?);
            body.add_impulse(push.impulse)?;
            body.add_angular_impulse(push.angular_impulse)
        });
    }
    for (entity, water) in &floating {
        let fluid = Fluid::new(to_rvec3(water.surface_point))
            .surface_normal(water.surface_normal)
            .density(water.density)
            .flow(water.flow)
            .linear_drag(water.linear_drag)
            .angular_drag(water.angular_drag);
        physics.act_on(entity, |world, id| {
            world.body_mut(id)?.apply_buoyancy(delta_time(&time), &fluid).map(drop)
        });
    }
}

pub(crate) fn step_world(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    hook: Option<Res<ContactHook>>,
) {
    let Physics { world, directory, faults, .. } = &mut *physics;
    let report = match hook {
        None => world.step(delta_time(&time)),
        Some(hook) => world.step_with_hook(delta_time(&time), |pending| {
            let contact = pending.contact();
            let collider =
                |side: usize| directory.collider_of(contact.bodies[side], contact.sub_shapes[side]);
            let colliders = [0, 1].map(collider);
            hook.0(pending, colliders);
        }),
    };
    match report {
        Ok(report) if report.is_complete() => {}
        Ok(report) => faults.raise_for_world(Trouble::Step, report),
        Err(cause) => faults.raise_for_world(Trouble::Step, cause),
    }
}

pub(crate) fn end_step(mut physics: ResMut<Physics>, mut clock: ResMut<PhysicsClock>) {
    physics.faults.end_step();
    if clock.single_steps > 0 {
        clock.single_steps -= 1;
    }
}
