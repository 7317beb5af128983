//! The contacts that bodies report. Each is one of the solver's manifolds, as seen in the world.

use super::coder::{Coder, cost};
use super::frames::{Frame, Span, Velocities, rounded, turn_by, wide};
use crate::check::Verdict;
use crate::desc::body::MotionType;
use crate::event::Contact;
use crate::ffi::{CachedManifold, CachedPoint, PairContacts};
use crate::id::{BodyId, SubShapeId};
use crate::math::{RVec3, Vec3, narrow, widen};
use crate::snapshot::Snapshot;
use crate::snapshot::v1::outline::mixed;
use crate::world::touching::Pair;
use glam::DVec3;
use std::collections::HashMap;

const CONTEXT: u32 = 0x5400;
/// What a new contact counts for.
const CONTACT_SIZE: usize = 192;

/// A body at the start of the last step, which is when its contacts were found.
#[derive(Clone, Copy, Default)]
struct Side {
    /// As the base has it, a step back, and by its contacts so far.
    frames: [Frame; 3],
    /// The points that one body has found are all floats away from its centre, and so from each other.
    anchor: DVec3,
    velocities: Velocities,
    is_active: bool,
}

impl Side {
    fn new(slot: u32, [base, new]: [&Snapshot; 2], span: Span) -> Option<Self> {
        let (body, before) = (new.ledger.bodies.get(slot)?, base.ledger.bodies.get(slot));
        let motions = [before.as_ref().unwrap_or(&body), &body].map(|body| body.motion.raw());
        let mut velocities = span.velocities_before_last(motions.map(Velocities::of));
        let (properties, is_active) = (&body.record.build.properties, motions[1].active);
        if is_active && properties.motion_type == MotionType::Dynamic {
            let fall = new.ledger.simulation.gravity * properties.gravity_scale * span.step;
            velocities.linear += fall.as_dvec3();
        }
        let (in_base, earlier) = (Frame::of(motions[0]), Frame::earlier(motions[1], span.step));
        let (frames, anchor) = ([in_base, earlier, earlier], in_base.center);
        Some(Self { frames, anchor, velocities, is_active })
    }
}

/// A guess at the geometry of a contact.
#[derive(Default)]
struct Sight {
    normal: [f32; 3],
    depth: f32,
    points: [DVec3; 4],
}

impl Sight {
    fn of(contact: &Contact) -> Self {
        let mut points = [DVec3::ZERO; 4];
        points.iter_mut().zip(contact.points()).for_each(|(point, own)| *point = widen(*own));
        Self { normal: contact.normal.into(), depth: contact.depth, points }
    }

    fn from(frames: [Frame; 2], manifold: &CachedManifold, cached: &[CachedPoint]) -> Self {
        let normal = (frames[1].rotation * wide(manifold.normal)).normalize_or_zero();
        let mut sight = Self { normal: rounded(normal), depth: f32::MIN, ..Self::default() };
        for (point, cached) in sight.points.iter_mut().zip(cached) {
            let first = frames[0].point(wide(cached.on_first));
            let second = frames[1].point(wide(cached.on_second));
            *point = (first + second) / 2.0;
            let depth = (first - second).dot(normal) as f32;
            sight.depth = if depth > sight.depth { depth } else { sight.depth };
        }
        sight
    }
}

/// What is known of a pair when its contacts are coded.
struct Meeting {
    bodies: [BodyId; 2],
    sides: [Side; 2],
    /// The second in the frame of the first, as the solver has it.
    relative: Frame,
}

impl Meeting {
    /// Where both may have been.
    fn placings(&self) -> [[Frame; 2]; 5] {
        let [first, second] = self.sides.map(|side| side.frames);
        [
            [first[0], second[0]],
            [first[1], second[1]],
            [first[2], second[2]],
            [first[2], first[2].around(self.relative)],
            [second[2].around(self.relative.inverse()), second[2]],
        ]
    }

    /// Moves the second body to where it gives this normal and first point. The first body has had all its
    /// turns as the second, since pairs come in order.
    fn learn(&mut self, manifold: &CachedManifold, cached: &[CachedPoint], found: [DVec3; 2]) {
        let ([first, mut second], [normal, point]) = (self.sides.map(|side| side.frames[2]), found);
        let turn = turn_by((second.rotation * wide(manifold.normal)).cross(normal));
        second.rotation = (turn * second.rotation).normalize();
        second.center += (point - Sight::from([first, second], manifold, cached).points[0]) * 2.0;
        self.sides[1].frames[2] = second;
    }
}

fn bits(contact: &Contact) -> impl PartialEq + use<> {
    let Contact { sub_shapes, normal, depth, impulse, relative_velocity, point_count, .. } =
        *contact;
    let vectors = [normal, relative_velocity].map(|vector| vector.to_array().map(f32::to_bits));
    let points = Sight::of(contact).points.map(|point| point.to_array().map(f64::to_bits));
    (sub_shapes, vectors, [depth, impulse].map(f32::to_bits), point_count, points)
}

fn blank(bodies: [BodyId; 2]) -> Contact {
    Contact {
        bodies,
        sub_shapes: [SubShapeId::ROOT; 2],
        normal: Vec3::Y,
        depth: 0.0,
        impulse: 0.0,
        relative_velocity: Vec3::ZERO,
        points: [RVec3::ZERO; 4],
        point_count: 1,
    }
}

impl Coder<'_> {
    /// The contacts of each touching pair of `new`, in which a reader has none.
    pub fn touching(
        &mut self,
        base: &Snapshot,
        new: &Snapshot,
        span: Span,
    ) -> Verdict<Vec<Vec<Contact>>> {
        let (olds, owns) = (&base.ledger.touching, &new.ledger.touching);
        let in_base = |own: &Pair| {
            let place = olds.binary_search_by_key(&own.key(), Pair::key).ok();
            let contacts = place.into_iter().flat_map(|place| &olds[place].contacts);
            Vec::from_iter(contacts.map(|old| Contact { bodies: own.bodies, ..*old }))
        };
        let mut all = Vec::from_iter(owns.iter().map(in_base));
        let changed = self.changed(CONTEXT, owns.len(), |at| {
            all[at].iter().map(bits).ne(owns[at].contacts.iter().map(bits))
        });
        let solved = new.contacts.by_pair().take_while(|_| !changed.is_empty());
        let solved = HashMap::<_, _>::from_iter(solved.map(|pair| (pair.head.bodies, pair)));
        let mut known = HashMap::new();
        for at in changed {
            let (pair, solved) = (&owns[at], solved.get(&owns[at].key()));
            let sides = pair.key().map(|slot| {
                let known = known.get(&slot).copied();
                known.or_else(|| Side::new(slot, [base, new], span)).unwrap_or_default()
            });
            let relative = solved.map_or(Frame::default(), |pair| Frame::relative(pair.head));
            let mut meeting = Meeting { bodies: pair.bodies, sides, relative };
            all[at] = self.reported(&mut meeting, solved, &all[at], &pair.contacts)?;
            known.extend(pair.key().into_iter().zip(meeting.sides));
        }
        Ok(all)
    }

    fn reported(
        &mut self,
        meeting: &mut Meeting,
        solved: Option<&PairContacts>,
        base: &[Contact],
        own: &[Contact],
    ) -> Verdict<Vec<Contact>> {
        let manifold_count = solved.map_or(0, |pair| pair.head.manifold_count);
        let count = self.word(CONTEXT + 1, manifold_count, own.len() as u32) as usize;
        self.grow(count.saturating_sub(base.len()).saturating_mul(CONTACT_SIZE))?;
        let mut manifolds = solved.into_iter().flat_map(|pair| pair.manifolds());
        let blank = blank(meeting.bodies);
        Ok(Vec::from_iter((0..count).map(|number| {
            let own = own.get(number).unwrap_or(&blank);
            self.contact(meeting, manifolds.next(), base.get(number).unwrap_or(&blank), own)
        })))
    }

    fn contact(
        &mut self,
        meeting: &mut Meeting,
        manifold: Option<(&CachedManifold, &[CachedPoint])>,
        base: &Contact,
        own: &Contact,
    ) -> Contact {
        let context = |field: u32| mixed(CONTEXT + 2 + u32::from(manifold.is_some()), field);
        let (parts, count) = manifold.map_or(
            (base.sub_shapes.map(SubShapeId::to_bits), base.point_count.into()),
            |(manifold, _)| (manifold.sub_shapes, manifold.point_count),
        );
        let sub_shapes = [0, 1].map(|side| {
            SubShapeId::from_bits(self.word(
                context(0),
                parts[side],
                own.sub_shapes[side].to_bits(),
            ))
        });
        let last_point = u32::from(own.point_count) - 1;
        let count = 1 + self.bits.symbol(mixed(context(1), count), 2, last_point) as usize;

        let seen =
            |frames| manifold.map(|(manifold, points)| Sight::from(frames, manifold, points));
        let sights = meeting.placings().into_iter().filter_map(seen);
        let sights = Vec::from_iter([Sight::of(base)].into_iter().chain(sights));
        let given = Sight::of(own);
        let normals = Vec::from_iter(sights.iter().map(|sight| sight.normal));
        let normal = self.unit(context(2), &normals, given.normal);
        let depths = Vec::from_iter(sights.iter().map(|sight| [sight.depth]));
        let [depth] = self.floats(context(3), &depths, [given.depth]);

        let way = self.choice(context(4), sights.len(), |way| {
            let pairs = sights[way].points.into_iter().zip(given.points).take(count);
            pairs.map(|(guess, own)| cost(rounded(guess), rounded(own))).sum()
        });
        let anchor = &mut meeting.sides[usize::from(meeting.sides[1].is_active)].anchor;
        let (mut points, mut error) = ([DVec3::ZERO; 4], DVec3::ZERO);
        for (number, guess) in sights[way].points.into_iter().enumerate().take(count) {
            let guesses = [guess + error, guess].map(Into::into);
            let (guesses, context) = match number {
                0 => (&guesses[..1], context(5)),
                _ => (&guesses[..], context(6)),
            };
            let own = given.points[number].into();
            points[number] = self.doubles(context, (*anchor).into(), guesses, own).into();
            (*anchor, error) = (points[number], points[number] - guess);
        }
        if let Some((manifold, cached)) = manifold.filter(|_| meeting.sides[1].is_active) {
            meeting.learn(manifold, cached, [wide(normal), points[0]]);
        }

        let middle = points.iter().sum::<DVec3>() / count as f64;
        let [first, second] =
            meeting.sides.map(|side| side.velocities.at(middle - side.frames[1].center));
        let guesses = [base.relative_velocity.into(), rounded(second - first)];
        let relative_velocity = self.floats(context(7), &guesses, own.relative_velocity.into());
        let pushes = manifold.into_iter().flat_map(|(_, points)| points);
        let pushed = pushes.fold(0.0, |sum, point| sum + point.impulse);
        let [impulse] = self.floats(context(8), &[[base.impulse], [pushed]], [own.impulse]);
        Contact {
            bodies: meeting.bodies,
            sub_shapes,
            normal: normal.into(),
            depth,
            impulse,
            relative_velocity: relative_velocity.into(),
            points: points.map(narrow),
            point_count: count as u8,
        }
    }
}
