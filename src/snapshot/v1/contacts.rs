//! The records of the pairs that touch, and of the contacts that the solver starts from.

use super::record::{Field, Record, codes, fields, record};
use super::stream::{Input, Output};
use super::values::{Id, Place, Vector};
use crate::check::{self, Check, Checked, Rule, Verdict, require};
use crate::event;
use crate::ffi::{CachedManifold, CachedPair, CachedPoint, ContactCache, PairContacts};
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
    BothAreSensors = 4,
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

/// Refuses what a file could not hold.
pub(super) fn check_contact(live: &event::Contact) -> Verdict {
    let stored = Contact::freeze(live, &mut Output::file(Vec::new()));
    stored.thaw(live.bodies, &mut Input::of_rows(&[], 0)).map(drop)
}

fields!(pub(super) Pair { bodies: [Id; 2], kind: PairKind, contacts: Vec<Contact> });

impl Record<touching::Pair> for Pair {
    fn freeze(
        touching::Pair { bodies, kind, contacts }: &touching::Pair,
        out: &mut Output,
    ) -> Self {
        let contacts = if out.is_bare { &[] } else { &contacts[..] };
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

record!(SolverPair for CachedPair {
    bodies: [u32; 2],
    offset: Vector,
    rotation: Vector,
    manifold_count: u32,
});

fields!(SolverManifold { key: [u32; 4], point_count: u16, normal: Vector, friction: Vector });

record!(SolverPoint for CachedPoint { on_first: Vector, on_second: Vector, impulse: f32 });

/// A `list` of bytes, in which each pair is followed by its manifolds, and each of those by its points.
pub(super) fn write_cache(cache: &Checked<ContactCache>, out: &mut Output) {
    f32::store(&cache.delta_time, out);
    let start = out.bytes.put(0u32).len();
    out.bytes.put(cache.pairs.len() as u32);
    for contacts @ PairContacts { head: pair, .. } in cache.by_pair() {
        SolverPair::store(pair, out);
        for (head, points) in contacts.manifolds() {
            let CachedManifold { sub_shapes, point_count, normal, friction } = head;
            SolverManifold {
                key: [pair.bodies[0], sub_shapes[0], pair.bodies[1], sub_shapes[1]],
                point_count: *point_count as u16,
                normal: Record::freeze(normal, out),
                friction: Record::freeze(friction, out),
            }
            .write(&mut out.bytes);
            points.iter().for_each(|point| SolverPoint::store(point, out));
        }
    }
    let length = (out.bytes.len() - start) as u32;
    out.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

pub(super) fn read_cache(delta_time: f32, input: &mut Input) -> Verdict<Checked<ContactCache>> {
    let mut cache = ContactCache { delta_time, ..ContactCache::default() };
    for _ in 0..input.reader.get::<u32>("the cached pairs")? {
        let pair = SolverPair::load(input, "a cached pair")?;
        for _ in 0..pair.manifold_count {
            let SolverManifold { key, point_count, normal, friction } =
                Field::read(&mut input.reader, "a manifold")?;
            let is_own = [key[0], key[2]] == pair.bodies;
            require(is_own, "a manifold's key", format_args!("{key:?}"), "its pair's")?;
            let (sub_shapes, point_count) = ([key[1], key[3]], point_count.into());
            cache.manifolds.push(CachedManifold { sub_shapes, point_count, normal, friction });
            for _ in 0..point_count {
                cache.points.push(SolverPoint::load(input, "a cached point")?);
            }
        }
        cache.pairs.push(pair);
    }
    cache.checked()
}
