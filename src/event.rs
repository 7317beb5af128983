//! What happened in a step.

use crate::ffi::RawContact;
use crate::id::{BodyId, JointId, SubShapeId};
use crate::math::{RVec3, Vec3, narrow};

/// Something that happened in the last step. See [`PhysicsWorld::events`](crate::PhysicsWorld::events).
///
/// Contact and sensor events are per pair of bodies, however many of their parts touch. Each begin
/// gets exactly one end, in the step after a body is removed at the latest. Falling asleep ends nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PhysicsEvent {
    /// Two bodies began to touch, and one has [`report_contacts`](crate::BodySettings::report_contacts).
    /// If they touch in several places, this is the hardest hit.
    ContactBegan(Contact),
    /// They still touch, and at least one is awake.
    ContactPersisted(Contact),
    /// They touch no longer. Either may be gone.
    ContactEnded([BodyId; 2]),
    /// A body began to overlap a [`sensor`](crate::BodySettings::sensor).
    SensorEntered {
        /// The sensor.
        sensor: BodyId,
        /// The body that entered.
        body: BodyId,
    },
    /// A body overlaps a sensor no longer. Either may be gone.
    SensorLeft {
        /// The sensor.
        sensor: BodyId,
        /// The body that left.
        body: BodyId,
    },
    /// A body with [`report_sleep`](crate::BodySettings::report_sleep) fell asleep.
    Slept(BodyId),
    /// A body with [`report_sleep`](crate::BodySettings::report_sleep) woke.
    Woke(BodyId),
    /// A joint bore more than its [`break_force`](crate::JointSettings::break_force) or torque, and is
    /// now disabled. Remove it, or enable it to mend it.
    JointBroken(JointId),
}

/// A patch where two bodies touch, as it was at the start of the step that found it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The two bodies. [`seen_from`](Self::seen_from) puts the one you care about first.
    pub bodies: [BodyId; 2],
    /// The part of each body's shape, for [`Shape::surface`](crate::Shape::surface).
    pub sub_shapes: [SubShapeId; 2],
    /// Of unit length, from the first body towards the second.
    pub normal: Vec3,
    /// How deep they overlap, in metres. Negative for bodies that meet during the step.
    pub depth: f32,
    /// The impulse along the normal that stops the approach and makes the bounce, in N·s.
    ///
    /// It is estimated for these two bodies alone, before the solver runs: right for an impact, while
    /// a body at rest reports its own weight times the step and not what is stacked on it.
    pub impulse: f32,
    /// The velocity of the second body at the patch, as seen from the first, before the impact.
    pub relative_velocity: Vec3,
    pub(crate) points: [RVec3; 4],
    pub(crate) point_count: u8,
}

impl Contact {
    pub(crate) fn from_raw(raw: &RawContact, bodies: [BodyId; 2]) -> Self {
        Self {
            bodies,
            sub_shapes: raw.sub_shapes.map(SubShapeId::from_bits),
            normal: raw.normal.into(),
            depth: raw.depth,
            impulse: raw.impulse,
            relative_velocity: raw.relative_velocity.into(),
            points: raw.points.map(narrow),
            point_count: raw.point_count as u8,
        }
    }

    /// The one to four corners of the patch, halfway between the two surfaces.
    pub fn points(&self) -> &[RVec3] {
        &self.points[..usize::from(self.point_count)]
    }

    /// The same contact with `body` first, and the normal pointing away from it.
    #[must_use]
    pub fn seen_from(mut self, body: BodyId) -> Self {
        if self.bodies[1] == body && self.bodies[0] != body {
            self.bodies.reverse();
            self.sub_shapes.reverse();
            (self.normal, self.relative_velocity) = (-self.normal, -self.relative_velocity);
        }
        self
    }
}

/// How the surfaces that a body touches act on it. See [`support`](crate::BodyView::support).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Support {
    /// The contact normal that points most along +Y: what the body stands on. It points into the body.
    pub normal: Vec3,
    /// The most horizontal contact normal: what blocks the body. On level ground alone it is +Y.
    pub block_normal: Vec3,
}
