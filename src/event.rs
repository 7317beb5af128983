//! What happened in a step.

use crate::ffi::RawContact;
use crate::id::{BodyId, JointId, SoftBodyId, SubShapeId};
use crate::math::{RVec3, Vec3, narrow};

/// Something that happened in the last step. See [`PhysicsWorld::events`](crate::PhysicsWorld::events).
///
/// Contact and sensor events are per pair of bodies, and those with `Part` in their name per pair of parts. Each begin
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
    /// Two parts began to touch, and one has [`report_contacts`](crate::PartSettings::report_contacts).
    PartContactBegan {
        /// In the order of the contact's bodies.
        parts: [PartId; 2],
        /// The hardest hit between them.
        contact: Contact,
    },
    /// They still touch, and at least one is awake.
    PartContactPersisted {
        /// In the order of the contact's bodies.
        parts: [PartId; 2],
        /// The hardest hit between them.
        contact: Contact,
    },
    /// They touch no longer. Either may be gone.
    PartContactEnded([PartId; 2]),
    /// A part began to overlap a [sensor part](crate::PartSettings::sensor). It is also sent for a sensor
    /// body, if either side is a sensor part or [reports its contacts](crate::PartSettings::report_contacts).
    PartEntered {
        /// The sensor.
        sensor: PartId,
        /// The part that entered.
        part: PartId,
    },
    /// It overlaps that sensor no longer. Either may be gone.
    PartLeft {
        /// The sensor.
        sensor: PartId,
        /// The part that left.
        part: PartId,
    },
    /// A soft body with [`report_contacts`](crate::SoftBodySettings::report_contacts) began to touch a
    /// rigid one.
    SoftContactBegan(SoftContact),
    /// They touch no longer. Either may be gone.
    SoftContactEnded {
        /// The soft body.
        soft_body: SoftBodyId,
        /// The rigid body.
        body: BodyId,
    },
}

/// Names a part of a body in events.
///
/// All that has the same [`user_data`](crate::PartSettings::user_data) in one body is one part, and stays that
/// when the body gets another shape. Without user data, each convex shape, mesh and height field is a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct PartId {
    /// The body.
    pub body: BodyId,
    /// That of the part, or 0.
    pub user_data: u64,
    /// Without user data, the path to that shape. With it, [`SubShapeId::ROOT`].
    pub sub_shape: SubShapeId,
}

/// Where a soft body has met a rigid one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftContact {
    /// The soft body.
    pub soft_body: SoftBodyId,
    /// The rigid body.
    pub body: BodyId,
    /// On the rigid body, where the soft one is nearest.
    pub point: RVec3,
    /// Of unit length, out of the rigid body.
    pub normal: Vec3,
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
    /// The momentum that passed along the normal in the step, in N·s. At rest that is the step times
    /// the weight of the body and of all that stands on it.
    ///
    /// A hook runs before the solver, and sees an estimate for these two bodies alone.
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

    pub(crate) fn by_hardness(&self, other: &Self) -> std::cmp::Ordering {
        self.impulse.total_cmp(&other.impulse).then(self.depth.total_cmp(&other.depth))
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
