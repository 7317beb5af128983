//! The records of the pairs that touch, and of the contacts that the solver starts from.

use super::record::{Record, codes, fields};
use super::stream::{Input, Output};
use super::values::{Id, Place, Vector};
use crate::check::{self, Check, Checked, Rule, Verdict};
use crate::desc::contact_cache::ContactCache;
use crate::event;
use crate::id::BodyId;
use crate::math::{RVec3, Vec3};
use crate::stored::Put;
use crate::world::touching;

const FINITE: Rule<f32> = Rule::from(f32::MIN, f32::MAX, "");

codes!(pub(super) PairKind for touching::Kind {
    Silent = 0,
    Reported = 1,
    FirstIsSensor = 2,
    SecondIsSensor = 3,
});

fields!(pub(super) Contact {
    sub_shapes: [u32; 2],
    normal: Vector,
    relative_velocity: Vector,
    depth: f32,
    impulse: f32,
    points: Vec<Place>,
});

impl Contact {
    fn freeze(live: &event::Contact, out: &mut Output) -> Self {
        // Its bodies are those of its pair.
        let event::Contact {
            bodies: _,
            sub_shapes,
            normal,
            depth,
            impulse,
            relative_velocity,
            points,
            point_count,
        } = live;
        let points = points[..usize::from(*point_count)].iter();
        Self {
            sub_shapes: Record::freeze(sub_shapes, out),
            normal: Record::freeze(normal, out),
            relative_velocity: Record::freeze(relative_velocity, out),
            depth: Record::freeze(depth, out),
            impulse: Record::freeze(impulse, out),
            points: points.map(|point| Record::freeze(point, out)).collect(),
        }
    }

    fn thaw(self, bodies: [BodyId; 2], input: &mut Input) -> Verdict<event::Contact> {
        let (normal, mut points) = (Vec3::from(self.normal), [RVec3::ZERO; 4]);
        check::unit_vector("normal", normal)?;
        FINITE.check_each("relative_velocity", self.relative_velocity)?;
        let count = Rule::from(1, points.len(), "").check("points.len()", self.points.len())?;
        for (point, stored) in points.iter_mut().zip(self.points) {
            *point = stored.thaw(input)?;
        }
        Ok(event::Contact {
            bodies,
            sub_shapes: self.sub_shapes.thaw(input)?,
            normal,
            depth: FINITE.check("depth", self.depth)?,
            impulse: FINITE.check("impulse", self.impulse)?,
            relative_velocity: self.relative_velocity.into(),
            points,
            point_count: count as u8,
        })
    }
}

fields!(pub(super) Pair { bodies: [Id; 2], kind: PairKind, contacts: Vec<Contact> });

impl Record<touching::Pair> for Pair {
    fn freeze(
        touching::Pair { bodies, kind, contacts }: &touching::Pair,
        out: &mut Output,
    ) -> Self {
        Self {
            bodies: Record::freeze(bodies, out),
            kind: Record::freeze(kind, out),
            contacts: contacts.iter().map(|contact| Contact::freeze(contact, out)).collect(),
        }
    }

    fn thaw(self, input: &mut Input) -> Verdict<touching::Pair> {
        let (bodies, kind) = (self.bodies.thaw(input)?, self.kind.thaw(input)?);
        let contacts = self.contacts.into_iter().map(|contact| contact.thaw(bodies, input));
        Ok(touching::Pair { bodies, kind, contacts: contacts.collect::<Verdict<_>>()? })
    }
}

pub(super) fn write_cache(cache: &Checked<ContactCache>, out: &mut Output) {
    out.bytes.put(cache.delta_time).put_bytes(&cache.record);
}

pub(super) fn read_cache(delta_time: f32, input: &mut Input) -> Verdict<Checked<ContactCache>> {
    let cache = ContactCache::new(delta_time, input.reader.0.to_vec()).checked()?;
    input.reader.take("the contact cache", cache.record.len() as u64).map(|_| cache)
}
