//! Which pairs of parts touch, and the events that follow from changes in that.

use crate::body::Body;
use crate::event::{Contact, PartId, PhysicsEvent};
use crate::ffi::{self, RawContact};
use crate::id::SubShapeId;
use crate::world::ledger::Ledger;
use crate::world::pair_table::{Key, PairTable};
use crate::world::touching::{list_examined, touches};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PartTouch {
    /// That of the lower slot first.
    pub parts: [PartId; 2],
    /// At most one. Two sensors in each other are two touches.
    pub sensors: [bool; 2],
}

impl PartTouch {
    fn of(contact: &RawContact, ledger: &Ledger) -> impl Iterator<Item = Self> {
        let [first, second] = [0, 1].map(|side| {
            let (slot, id) = (contact.bodies[side], contact.sub_shapes[side]);
            let build = &ledger.record(slot).build;
            let (own, leaf) = build.shape.locate_part(SubShapeId::from_bits(id));
            let sub_shape = if own.user_data == 0 { leaf } else { SubShapeId::ROOT };
            let part = PartId { body: ledger.id(slot), user_data: own.user_data, sub_shape };
            (part, own.sensor || build.properties.sensor)
        });
        let parts = [first.0, second.0];
        let ways = [[first.1, second.1 && !first.1], [false, true]];
        ways.into_iter()
            .take(1 + usize::from(first.1 && second.1))
            .map(move |sensors| Self { parts, sensors })
    }

    pub fn key(&self) -> Key {
        self.parts.map(|part| part.body.slot)
    }

    /// The sensor, and the part that is in it.
    fn sensing(self) -> Option<(PartId, PartId)> {
        let side = self.sensors.iter().position(|&is_sensor| is_sensor)?;
        Some((self.parts[side], self.parts[1 - side]))
    }

    fn end(self) -> PhysicsEvent {
        match self.sensing() {
            Some((sensor, part)) => PhysicsEvent::PartLeft { sensor, part },
            None => PhysicsEvent::PartContactEnded(self.parts),
        }
    }
}

#[derive(Default)]
pub(crate) struct PartTouches {
    /// Each list is sorted, and none is empty.
    by_bodies: PairTable<Vec<PartTouch>>,
    /// Within a step: the pairs of bodies that Jolt looks at, and what it found, with each
    /// contact's sub-shapes and its place in the list.
    examined: Vec<Key>,
    found: Vec<(Key, PartTouch, [u32; 2], usize)>,
}

impl PartTouches {
    pub fn save(&self) -> Vec<PartTouch> {
        self.by_bodies.iter().flat_map(|(_, list)| list).copied().collect()
    }

    pub fn restore(&mut self, saved: &[PartTouch]) {
        self.by_bodies.clear();
        for list in saved.chunk_by(|a, b| a.key() == b.key()) {
            list.clone_into(self.by_bodies.add(list[0].key(), Vec::new));
        }
        self.by_bodies.commit();
    }

    pub fn before_step(&mut self, ledger: &Ledger, raw: &ffi::World) {
        list_examined(&self.by_bodies, ledger, raw, &mut self.examined);
    }

    pub fn after_step(
        &mut self,
        ledger: &Ledger,
        contacts: &[RawContact],
        collision_step_time: f32,
        events: &mut Vec<PhysicsEvent>,
    ) {
        let Self { by_bodies, examined, found } = self;
        let own = contacts.iter().enumerate().filter(|(_, contact)| contact.for_parts);
        found.clear();
        found.extend(own.flat_map(|(place, contact)| {
            PartTouch::of(contact, ledger)
                .map(move |touch| (contact.bodies, touch, contact.sub_shapes, place))
        }));
        found.sort_unstable();

        for &key in examined.iter() {
            let Some(list) = by_bodies.get_mut(key) else { continue };
            let is_gone = |touch: &mut PartTouch| {
                found.binary_search_by_key(&(key, *touch), |entry| (entry.0, entry.1)).is_err()
            };
            events.extend(list.extract_if(.., is_gone).map(PartTouch::end));
            if list.is_empty() {
                by_bodies.remove(key);
            }
        }
        by_bodies.commit();

        let is_close = |entry: &(_, _, _, usize)| touches(&contacts[entry.3], collision_step_time);
        for entries in found.chunk_by(|a, b| a.0 == b.0) {
            let list = match by_bodies.get_mut(entries[0].0) {
                Some(list) => list,
                None if entries.iter().any(is_close) => {
                    let list = by_bodies.add(entries[0].0, Vec::new);
                    list.clear();
                    list
                }
                None => continue,
            };
            for reports in entries.chunk_by(|a, b| a.1 == b.1) {
                let touch @ PartTouch { parts, .. } = reports[0].1;
                let place = list.binary_search(&touch);
                match place {
                    Err(at) if reports.iter().any(is_close) => list.insert(at, touch),
                    Err(_) => continue,
                    Ok(_) => {}
                }
                if let Some((sensor, part)) = touch.sensing() {
                    events.extend(
                        place.is_err().then_some(PhysicsEvent::PartEntered { sensor, part }),
                    );
                    continue;
                }
                let bodies = parts.map(|part| part.body);
                let each =
                    reports.iter().map(|entry| Contact::from_raw(&contacts[entry.3], bodies));
                events.extend(each.max_by(Contact::by_hardness).map(|contact| match place {
                    Ok(_) => PhysicsEvent::PartContactPersisted { parts, contact },
                    Err(_) => PhysicsEvent::PartContactBegan { parts, contact },
                }));
            }
        }
        by_bodies.commit();
    }
}

impl<'w> Body<'w> {
    /// Each part of it that touches or overlaps a part of another body as of the last step, and then
    /// that part. Only those are known that send [events of parts](PhysicsEvent::PartContactBegan).
    pub fn touching_parts(&self) -> impl Iterator<Item = [PartId; 2]> + use<'w> {
        let (world, id) = (self.world(), self.id());
        let all = world.pairs.parts.by_bodies.of_slot(id.slot).flat_map(|(_, list)| list);
        // The same two may touch and overlap, and those lie side by side.
        let mut last = None;
        all.map(|touch| touch.parts)
            .filter(move |&parts| last.replace(parts) != Some(parts))
            .filter(|parts| parts.iter().all(|part| world.contains_body(part.body)))
            .map(move |[a, b]| if a.body == id { [a, b] } else { [b, a] })
    }
}
