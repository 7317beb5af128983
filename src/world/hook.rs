//! Changing a contact before the solver sees it.

use super::ledger::Ledger;
use crate::check::{Check, Checked};
use crate::desc::action::ContactChanges;
use crate::error::InvalidValue;
use crate::event::Contact;
use crate::ffi::{RawContact, RawResponse};
use crate::id::{BodyId, SoftBodyId};
use crate::shape::Surface;
use glam::Vec3;
use std::fmt;

/// A contact that a [hook](crate::PhysicsWorld::step_with_hook) may reject or change, for this step.
///
/// The first body is one that has [`contact_hook`](crate::BodySettings::contact_hook).
pub struct PendingContact<'a> {
    contact: Contact,
    soft_body: Option<SoftBodyId>,
    wheel: Option<(BodyId, usize)>,
    ledger: &'a Ledger,
    defaults: &'a RawResponse,
    /// -1 if Jolt has the bodies the other way round.
    sign: f32,
    pub(super) changes: Option<Checked<ContactChanges>>,
}

impl<'a> PendingContact<'a> {
    /// Jolt's slots for soft bodies begin at `first_soft_slot`. Only the second body can be soft.
    pub(super) fn new(
        ledger: &'a Ledger,
        first_soft_slot: u32,
        raw: &RawContact,
        defaults: &'a RawResponse,
    ) -> Self {
        let [first, second] = raw.bodies;
        let soft_body = second.checked_sub(first_soft_slot).map(|slot| ledger.soft_bodies.id(slot));
        let slots = [first, if soft_body.is_some() { first } else { second }];
        let contact = Contact::from_raw(raw, slots.map(|slot| ledger.id(slot)));
        let (contact, sign) = match ledger.record(first).build.properties.contact_hook {
            true => (contact, 1.0),
            false => (contact.seen_from(contact.bodies[1]), -1.0),
        };
        let wheel = raw.wheel.checked_sub(1).map(|index| (ledger.id(first), index as usize));
        Self { contact, soft_body, wheel, ledger, defaults, sign, changes: None }
    }

    /// Where and how the bodies touch. With a [soft body](Self::soft_body), it names the rigid one twice.
    pub fn contact(&self) -> &Contact {
        &self.contact
    }

    /// The soft body that stands in the second body's place, if a point of one makes the contact. It
    /// has no [`BodyId`], so [`Contact::bodies`] then names the first body twice.
    pub fn soft_body(&self) -> Option<SoftBodyId> {
        self.soft_body
    }

    /// The vehicle and the index of its wheel, if a wheel makes the contact.
    pub fn wheel(&self) -> Option<(BodyId, usize)> {
        self.wheel
    }

    /// The user data of the two bodies.
    pub fn user_data(&self) -> [u64; 2] {
        let [first, second] = self.contact.bodies.map(|id| self.ledger.record(id.slot).user_data);
        let soft = self.soft_body.map(|id| self.ledger.soft_bodies.record(id.slot));
        [first, soft.map_or(second, |soft| soft.settings.user_data)]
    }

    /// The material and user data of each body's shape where they touch.
    pub fn surfaces(&self) -> [Surface; 2] {
        let surface = |id: BodyId, part| self.ledger.record(id.slot).build.shape.surface(part);
        [0, 1].map(|side| match (side, self.soft_body) {
            (1, Some(_)) => Surface::default(),
            _ => surface(self.contact.bodies[side], self.contact.sub_shapes[side])
                .unwrap_or_default(),
        })
    }

    fn changes(&self) -> ContactChanges {
        self.changes.map(|changes| *changes).unwrap_or_default()
    }

    fn change(&mut self, changes: ContactChanges) -> Result<(), InvalidValue> {
        self.changes = Some(changes.checked()?);
        Ok(())
    }

    /// Lets the bodies pass through each other here. They do not count as touching.
    pub fn reject(&mut self) {
        self.changes = ContactChanges { rejected: true, ..self.changes() }.checked().ok();
    }

    /// Lets the bodies pass through each other here, and reports that as a contact without an impulse.
    /// For a wheel or a soft body it is [`reject`](Self::reject).
    pub fn report_only(&mut self) {
        let changes = ContactChanges { inverse_mass_scales: Some([0.0; 2]), ..self.changes() };
        self.changes = changes.checked().ok();
    }

    /// Scales the inverse of each body's mass and inertia in this contact. With 0.5 a body acts twice as
    /// heavy, and with 0 it is not moved at all. Wheels and soft bodies keep their masses.
    pub fn set_inverse_mass_scales(&mut self, first: f32, second: f32) -> Result<(), InvalidValue> {
        let scales = if self.sign > 0.0 { [first, second] } else { [second, first] };
        self.change(ContactChanges { inverse_mass_scales: Some(scales), ..self.changes() })
    }

    /// Scales the grip of the [wheel](Self::wheel) along and across its way, on top of the contact's
    /// friction: for a drift, or a flat tyre. It does nothing to other contacts.
    pub fn set_wheel_grip(&mut self, along: f32, across: f32) -> Result<(), InvalidValue> {
        self.change(ContactChanges { wheel_grips: Some([along, across]), ..self.changes() })
    }

    /// At first, the two surfaces' frictions as their [rules](crate::CombineRule) combine them.
    pub fn friction(&self) -> f32 {
        self.changes().friction.unwrap_or(self.defaults.friction)
    }

    /// Changes the friction of this contact.
    pub fn set_friction(&mut self, friction: f32) -> Result<(), InvalidValue> {
        self.change(ContactChanges { friction: Some(friction), ..self.changes() })
    }

    /// At first, the two surfaces' restitutions as their [rules](crate::CombineRule) combine them.
    pub fn restitution(&self) -> f32 {
        self.changes().restitution.unwrap_or(self.defaults.restitution)
    }

    /// Changes the restitution of this contact.
    pub fn set_restitution(&mut self, restitution: f32) -> Result<(), InvalidValue> {
        self.change(ContactChanges { restitution: Some(restitution), ..self.changes() })
    }

    /// Makes the first body's surface run like a belt, which friction then drags the second along
    /// with. This replaces the bodies' own [`surface_velocity`](crate::BodySettings::surface_velocity).
    pub fn set_surface_velocity(&mut self, velocity: Vec3) -> Result<(), InvalidValue> {
        crate::limits::rules::SPEED.check_length("surface_velocity", velocity)?;
        self.change(ContactChanges {
            surface_velocity: Some(-self.sign * velocity),
            ..self.changes()
        })
    }
}

impl fmt::Debug for PendingContact<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingContact").field("contact", &self.contact).finish_non_exhaustive()
    }
}
