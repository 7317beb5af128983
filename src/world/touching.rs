//! Which pairs of bodies touch, and the events that follow from changes in that.
//!
//! Jolt reports only the contacts of awake bodies, and per pair of parts. So we keep the pairs here,
//! and end one only when Jolt has looked at it and found nothing.

use super::ledger::Ledger;
use super::pair_table::{Key, PairTable};
use crate::event::{Contact, PhysicsEvent};
use crate::ffi::{self, RawContact};
use crate::id::BodyId;
use crate::math::{RVec3, Vec3};

/// Jolt also reports bodies that are merely close. They touch once the gap, in metres, is below this.
const TOUCHING_GAP: f32 = 1e-3;

/// Which events a pair sends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// None: it is kept for a body's support.
    Silent,
    Reported,
    FirstIsSensor,
    SecondIsSensor,
    /// Each detects the other.
    BothAreSensors,
}

#[derive(Clone)]
pub(crate) struct Pair {
    pub bodies: [BodyId; 2],
    pub kind: Kind,
    /// Empty for a sensor.
    pub contacts: Vec<Contact>,
}

impl Pair {
    pub fn key(&self) -> Key {
        self.bodies.map(|id| id.slot)
    }

    /// Each sensor that sends events, with the body that is in it.
    fn sensings(&self) -> impl Iterator<Item = (BodyId, BodyId)> {
        let ([first, second], both) = (self.bodies, self.kind == Kind::BothAreSensors);
        let sides =
            [(Kind::FirstIsSensor, (first, second)), (Kind::SecondIsSensor, (second, first))];
        sides.into_iter().filter(move |side| both || side.0 == self.kind).map(|side| side.1)
    }

    pub fn is_overlap(&self) -> bool {
        !matches!(self.kind, Kind::Silent | Kind::Reported)
    }

    fn tell_of_touching(&self, is_new: bool, events: &mut Vec<PhysicsEvent>) {
        if self.kind == Kind::Reported {
            let hardest = self.contacts.iter().max_by(|a, b| a.by_hardness(b));
            events.extend(hardest.map(|&hardest| match is_new {
                true => PhysicsEvent::ContactBegan(hardest),
                false => PhysicsEvent::ContactPersisted(hardest),
            }));
        } else if is_new {
            let entered = |(sensor, body)| PhysicsEvent::SensorEntered { sensor, body };
            events.extend(self.sensings().map(entered));
        }
    }

    fn tell_of_end(&self, events: &mut Vec<PhysicsEvent>) {
        events.extend(
            self.sensings().map(|(sensor, body)| PhysicsEvent::SensorLeft { sensor, body }),
        );
        events.extend(
            (self.kind == Kind::Reported).then_some(PhysicsEvent::ContactEnded(self.bodies)),
        );
    }
}

pub(crate) type Touching = PairTable<Pair>;

/// Buffers that a step reuses.
#[derive(Default)]
pub(crate) struct Scratch {
    pub contacts: Vec<RawContact>,
    /// Each contact's bodies and parts, and its place in `contacts`.
    order: Vec<(Key, [u32; 2], u32)>,
    /// The pairs that Jolt looks at in this step.
    examined: Vec<Key>,
}

impl Touching {
    pub fn shift(&mut self, offset: RVec3) {
        self.for_each_mut(|pair| {
            for contact in &mut pair.contacts {
                let points = &mut contact.points[..usize::from(contact.point_count)];
                points.iter_mut().for_each(|point| *point += offset);
            }
        });
    }

    pub fn restore(&mut self, saved: &[Pair]) {
        self.clear();
        for pair @ &Pair { bodies, kind, ref contacts } in saved {
            let own = self.add(pair.key(), || Pair { bodies, kind, contacts: Vec::new() });
            (own.bodies, own.kind) = (bodies, kind);
            own.contacts.clone_from(contacts);
        }
        self.commit();
    }
}

impl Scratch {
    pub fn before_step(&mut self, ledger: &Ledger, raw: &ffi::World) {
        self.contacts.clear();
        list_examined(&ledger.touching, ledger, raw, &mut self.examined);
    }

    /// Adds all ends to `events`, and then all else, each in the order of the slots.
    pub fn after_step(
        &mut self,
        ledger: &mut Ledger,
        collision_step_time: f32,
        events: &mut Vec<PhysicsEvent>,
    ) {
        let Self { contacts, order, examined } = self;
        order.clear();
        order.extend(
            contacts
                .iter()
                .zip(0..)
                .filter(|(contact, _)| contact.for_bodies)
                .map(|(contact, place)| (contact.bodies, contact.sub_shapes, place)),
        );
        order.sort_unstable();
        let by_pair = || order.chunk_by(|a, b| a.0 == b.0);

        for &key in examined.iter() {
            let found = order.binary_search_by_key(&key, |entry| entry.0).is_ok();
            let Some(pair) = ledger.touching.get(key) else { continue };
            if !found || (pair.bodies, pair.kind) != identify(ledger, key) {
                pair.tell_of_end(events);
                ledger.touching.remove(key);
            }
        }
        ledger.touching.commit();
        for entries in by_pair() {
            let key = entries[0].0;
            let (bodies, kind) = identify(ledger, key);
            let is_close =
                |entry: &(_, _, u32)| touches(&contacts[entry.2 as usize], collision_step_time);
            let (pair, is_new) = match ledger.touching.get_mut(key) {
                Some(pair) => (pair, false),
                None if entries.iter().any(is_close) => {
                    let new = || Pair { bodies, kind, contacts: Vec::with_capacity(1) };
                    let pair = ledger.touching.add(key, new);
                    (pair.bodies, pair.kind) = (bodies, kind);
                    (pair, true)
                }
                None => continue,
            };
            pair.contacts.clear();
            // Several collision steps report a patch several times.
            for reports in entries
                .chunk_by(|a, b| a.1 == b.1)
                .filter(|_| matches!(kind, Kind::Silent | Kind::Reported))
            {
                let mut reports = reports.iter().map(|entry| &contacts[entry.2 as usize]);
                let impulse = reports.clone().map(|report| report.impulse).sum();
                pair.contacts.extend(
                    reports
                        .next_back()
                        .map(|last| Contact { impulse, ..Contact::from_raw(last, bodies) }),
                );
            }
            pair.tell_of_touching(is_new, events);
        }
        ledger.touching.commit();
    }
}

/// Replaces the contents of `examined` with the keys of `touching` that the coming step looks at, sorted.
pub(crate) fn list_examined<T>(
    touching: &PairTable<T>,
    ledger: &Ledger,
    raw: &ffi::World,
    examined: &mut Vec<Key>,
) {
    examined.clear();
    if touching.iter().len() == 0 {
        return;
    }
    let keys_of = |&slot: &u32| touching.of_slot(slot).map(|(key, _)| key);
    examined.extend(ledger.disturbed.members().iter().flat_map(keys_of));
    raw.active_bodies(|active| {
        if active.len() < touching.iter().len() {
            examined.extend(active.iter().flat_map(keys_of));
        } else {
            let awake = |&slot: &u32| ledger.get(slot).is_some() && raw.is_active(slot);
            examined
                .extend(touching.iter().map(|(key, _)| key).filter(|key| key.iter().any(awake)));
        }
    });
    examined.sort_unstable();
    examined.dedup();
}

/// For two slots that Jolt has just reported, and so are live.
fn identify(ledger: &Ledger, key: Key) -> ([BodyId; 2], Kind) {
    let [first, second] = key.map(|slot| &ledger.record(slot).build.properties);
    let kind = if first.sensor && second.sensor && second.detect_all {
        if first.detect_all { Kind::BothAreSensors } else { Kind::SecondIsSensor }
    } else if first.sensor {
        Kind::FirstIsSensor
    } else if second.sensor {
        Kind::SecondIsSensor
    } else if first.report_contacts || second.report_contacts {
        Kind::Reported
    } else {
        Kind::Silent
    };
    (key.map(|slot| ledger.id(slot)), kind)
}

pub(crate) fn touches(contact: &RawContact, delta_time: f32) -> bool {
    let approach = -Vec3::from(contact.relative_velocity).dot(contact.normal.into());
    contact.sensor || contact.depth + approach.max(0.0) * delta_time > -TOUCHING_GAP
}
