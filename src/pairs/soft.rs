//! Which rigid bodies the soft ones touch, and the events that follow from changes in that.

use crate::event::{PhysicsEvent, SoftContact};
use crate::ffi::{self, RawContact};
use crate::id::{BodyId, SoftBodyId};
use crate::math::narrow;
use crate::world::ledger::Ledger;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SoftTouch {
    pub soft_body: SoftBodyId,
    pub body: BodyId,
}

#[derive(Default)]
pub(crate) struct SoftTouches {
    /// Sorted.
    pub touching: Vec<SoftTouch>,
    /// Within a step: for each of those, whether it ends unless it is found again.
    in_doubt: Vec<bool>,
    /// With the place of each contact in the step's list.
    found: Vec<(SoftTouch, usize)>,
}

impl SoftTouches {
    pub fn before_step(&mut self, ledger: &Ledger, raw: &ffi::World) {
        self.in_doubt.clear();
        self.in_doubt.extend(self.touching.iter().map(|&SoftTouch { soft_body, body }| {
            let sleeps = ledger.soft_bodies.find(soft_body).is_ok_and(|slot| {
                ledger.soft_bodies.record(slot).settings.report_contacts
                    && !raw.soft_body_summary(slot).1
            });
            !sleeps || ledger.find(body).is_err()
        }));
    }

    /// Jolt's slots for soft bodies begin at `first_soft_slot`.
    pub fn after_step(
        &mut self,
        ledger: &Ledger,
        contacts: &[RawContact],
        first_soft_slot: u32,
        events: &mut Vec<PhysicsEvent>,
    ) {
        let Self { touching, in_doubt, found } = self;
        found.clear();
        found.extend(contacts.iter().enumerate().filter_map(|(place, contact)| {
            let soft_body = ledger.soft_bodies.id(contact.bodies[1].checked_sub(first_soft_slot)?);
            Some((SoftTouch { soft_body, body: ledger.id(contact.bodies[0]) }, place))
        }));
        found.sort_unstable();
        found.dedup_by_key(|entry| entry.0);

        let mut in_doubt = in_doubt.iter();
        let ended = touching.extract_if(.., |touch| {
            in_doubt.next() == Some(&true) && found.binary_search_by_key(touch, |e| e.0).is_err()
        });
        events.extend(ended.map(|SoftTouch { soft_body, body }| PhysicsEvent::SoftContactEnded {
            soft_body,
            body,
        }));

        found.retain(|(touch, _)| touching.binary_search(touch).is_err());
        for &(touch @ SoftTouch { soft_body, body }, place) in found.iter() {
            let (point, normal) =
                (narrow(contacts[place].points[0]), contacts[place].normal.into());
            let contact = SoftContact { soft_body, body, point, normal };
            events.push(PhysicsEvent::SoftContactBegan(contact));
            touching.push(touch);
        }
        touching.sort_unstable();
    }
}
