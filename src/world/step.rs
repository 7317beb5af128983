//! Advancing time.

use super::ledger::Drive;
use super::{PendingContact, PhysicsWorld};
use crate::check::Check;
use crate::desc::body::Velocities;
use crate::desc::world::DeltaTime;
use crate::error::{TOO_MUCH_WORK, WorldError};
use crate::event::PhysicsEvent;
use crate::ffi::{self, Overflow, RawContact, RawResponse};
use crate::math::Pose;
use glam::{DVec3, Quat};
use std::fmt;
use std::time::Instant;

/// Whether a step had room for all its contacts. The step has happened either way.
///
/// Without room, some contacts were left out, so bodies may sink into each other, and the result
/// depends on thread timing. It displays as advice on which [`WorldSettings`](crate::WorldSettings)
/// to raise.
///
/// Contacts are also left out, alike on any threads, where shapes have so many parts on each other
/// that testing them would take seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepReport(Overflow);

impl StepReport {
    /// Whether no contact was left out.
    pub fn is_complete(&self) -> bool {
        self.0 == Overflow::default()
    }

    fn settings_to_raise(&self) -> &'static [&'static str] {
        const BOTH: [&str; 2] = ["max_body_pairs", "max_contact_constraints"];
        &BOTH[usize::from(!self.0.body_pairs)..1 + usize::from(self.0.constraints)]
    }
}

impl fmt::Display for StepReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.settings_to_raise() {
            [] if self.0.work => write!(f, "the step left out contacts")?,
            [] => write!(f, "the step is complete")?,
            names => write!(f, "the step left out contacts; raise {}", names.join(" and "))?,
        }
        if self.0.work {
            write!(f, "; {TOO_MUCH_WORK}")?;
        }
        Ok(())
    }
}

type UserHook<'a> = &'a (dyn Fn(&mut PendingContact) + Sync);

impl PhysicsWorld {
    /// Advances the world by `delta_time` seconds, on its threads and the calling one.
    ///
    /// A fixed step of 1/60 s is best. For a longer one, raise
    /// [`collision_steps`](crate::SimulationSettings::collision_steps). A step of 0, as in a paused
    /// game, only clears the events.
    pub fn step(&mut self, delta_time: f32) -> Result<StepReport, WorldError> {
        self.advance(delta_time, None)
    }

    /// [`step`](Self::step), with `hook` deciding on each contact of a body that has
    /// [`contact_hook`](crate::BodySettings::contact_hook).
    ///
    /// The hook runs on several threads at once, in no fixed order. If it panics, the step finishes
    /// without it, and the panic then resumes here.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// let ledge = Shape::new_box(Vec3::new(2.0, 0.1, 2.0))?;
    /// world.create_body(&ledge, &BodySettings::new_static().contact_hook(true))?;
    ///
    /// // One way: it holds only what lies or falls on top of it.
    /// world.step_with_hook(1.0 / 60.0, |pending| {
    ///     let contact = pending.contact();
    ///     if contact.normal.y < 0.7 || contact.relative_velocity.y > 0.1 {
    ///         pending.reject();
    ///     }
    /// })?;
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn step_with_hook(
        &mut self,
        delta_time: f32,
        hook: impl Fn(&mut PendingContact<'_>) + Sync,
    ) -> Result<StepReport, WorldError> {
        self.advance(delta_time, Some(&hook))
    }

    /// What happened in the last step, in an order that does not depend on threads: ends first, then
    /// begins and lasting contacts, the same for parts and for soft bodies, then sleep, then broken joints.
    ///
    /// Only bodies that ask for events cause any, and the others cost nothing.
    pub fn events(&self) -> &[PhysicsEvent] {
        &self.events
    }

    fn advance(
        &mut self,
        delta_time: f32,
        hook: Option<UserHook>,
    ) -> Result<StepReport, WorldError> {
        if delta_time == 0.0 {
            self.events.clear();
            return Ok(StepReport(Overflow::default()));
        }
        let checked_time = DeltaTime(delta_time).checked()?;
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("step").entered();
        // A browser gives its time only through an import.
        let start = (!cfg!(target_family = "wasm")).then(Instant::now);
        self.events.clear();
        self.drive_kinematic_bodies(delta_time);
        self.scratch.before_step(&self.ledger, &self.raw);
        self.pairs_before_step();
        self.start_drifting_characters();

        let (ledger, first_soft_slot) = (&self.ledger, self.raw.capacity().max_bodies);
        let call_hook = |contact: &RawContact, defaults: &RawResponse| {
            let mut pending = PendingContact::new(ledger, first_soft_slot, contact, defaults);
            hook?(&mut pending);
            pending.changes
        };
        let (changed, stale_count) = ledger.disturbed.stale_first();
        let (overflow, panic) = self.raw.step(ffi::Step {
            delta_time: checked_time,
            changed: &changed,
            stale_count,
            hook: hook.and(Some(&call_hook)),
            contacts: &mut self.scratch.contacts,
            toggled: &mut |slots| {
                slots
                    .iter()
                    .filter(|&&slot| ledger.get(slot).is_some())
                    .for_each(|&slot| self.toggled.insert(slot));
            },
        });

        self.put_back_drifting_characters();
        self.ledger.disturbed.clear();
        let collision_step_time = delta_time / self.ledger.simulation.collision_steps as f32;
        self.scratch.after_step(&mut self.ledger, collision_step_time, &mut self.events);
        self.pairs_after_step(collision_step_time);
        self.review_sleep();
        self.attachments_after_step(collision_step_time);
        let report = StepReport(overflow);
        if !report.is_complete() {
            self.distrust_cached_contacts();
        }
        self.step_time = start.map(|start| start.elapsed()).unwrap_or_default();
        panic.resume();
        Ok(report)
    }

    /// Jolt caches a pair that it had no room for as not touching, and would leave it out silently.
    fn distrust_cached_contacts(&mut self) {
        let mut awake = Vec::new();
        self.read_active_bodies(&mut awake);
        awake.into_iter().for_each(|id| self.ledger.disturbed.insert(id.slot));
    }

    fn review_sleep(&mut self) {
        std::mem::swap(&mut self.moved, &mut self.teleported);
        self.teleported.clear();
        self.toggled.sort();
        for &slot in self.toggled.members() {
            self.moved.insert(slot);
            let (id, active) = (self.ledger.id(slot), self.raw.is_active(slot));
            let record = self.ledger.bodies.record_mut(slot);
            if std::mem::replace(&mut record.was_active, active) != active
                && record.build.properties.report_sleep
            {
                self.events.push(if active {
                    PhysicsEvent::Woke(id)
                } else {
                    PhysicsEvent::Slept(id)
                });
            }
        }
        self.toggled.clear();
    }

    fn drive_kinematic_bodies(&mut self, delta_time: f32) {
        for place in (0..self.ledger.driven.members().len()).rev() {
            let slot = self.ledger.driven.members()[place];
            let (velocities, drive) = match self.ledger.drive(slot) {
                Drive::Towards(target) => self.velocities_towards(slot, target, delta_time),
                _ => (Velocities::default(), Drive::Free),
            };
            if let Ok(velocities) = velocities.checked() {
                self.raw.set_velocities(slot, &velocities);
                self.raw.set_active(slot, true);
            }
            self.ledger.set_drive(slot, drive);
        }
    }

    fn velocities_towards(&self, slot: u32, target: Pose, delta_time: f32) -> (Velocities, Drive) {
        let (state, build) = (self.raw.state(slot), &self.ledger.record(slot).build);
        let path = target.transform_wide(build.shape.facts().solid.center)
            - DVec3::from(state.center_of_mass);
        let turn = target.rotation.as_dquat()
            * Quat::from_array(state.pose.rotation).as_dquat().conjugate();
        let (axis, sine) = turn.xyz().normalize_and_length();
        let angle = 2.0 * libm::atan2(sine, turn.w.abs()) * turn.w.signum();

        let wanted = [path, axis * angle].map(|change| change / f64::from(delta_time));
        let limits =
            [build.properties.max_linear_speed, build.properties.max_angular_speed].map(f64::from);
        let [linear, angular] = [0, 1].map(|part| wanted[part].clamp_length_max(limits[part]));
        let drive =
            if [linear, angular] == wanted { Drive::Arrived } else { Drive::Towards(target) };
        (Velocities { linear: linear.as_vec3(), angular: angular.as_vec3() }, drive)
    }
}
