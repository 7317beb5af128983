//! Follows the events, as a game would: each begin has exactly one end.

use super::{Answer, Program, world};
use ferrojolt::PartId;
use ferrojolt::prelude::*;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Pair {
    Contact([BodyId; 2]),
    Overlap { sensor: BodyId, body: BodyId },
    Parts([PartId; 2]),
    PartOverlap([PartId; 2]),
    Soft(SoftBodyId, BodyId),
}

/// What has begun and not ended.
#[derive(Clone, Debug, Default)]
pub struct Touching(BTreeSet<Pair>);

impl Touching {
    fn allows(&mut self, event: PhysicsEvent) -> bool {
        let open = &mut self.0;
        match event {
            PhysicsEvent::ContactBegan(contact) => open.insert(Pair::Contact(contact.bodies)),
            PhysicsEvent::ContactPersisted(contact) => {
                open.contains(&Pair::Contact(contact.bodies))
            }
            PhysicsEvent::ContactEnded(bodies) => open.remove(&Pair::Contact(bodies)),
            PhysicsEvent::SensorEntered { sensor, body } => {
                open.insert(Pair::Overlap { sensor, body })
            }
            PhysicsEvent::SensorLeft { sensor, body } => {
                open.remove(&Pair::Overlap { sensor, body })
            }
            PhysicsEvent::PartContactBegan { parts, .. } => open.insert(Pair::Parts(parts)),
            PhysicsEvent::PartContactPersisted { parts, .. } => open.contains(&Pair::Parts(parts)),
            PhysicsEvent::PartContactEnded(parts) => open.remove(&Pair::Parts(parts)),
            PhysicsEvent::PartEntered { sensor, part } => {
                open.insert(Pair::PartOverlap([sensor, part]))
            }
            PhysicsEvent::PartLeft { sensor, part } => {
                open.remove(&Pair::PartOverlap([sensor, part]))
            }
            PhysicsEvent::SoftContactBegan(contact) => {
                open.insert(Pair::Soft(contact.soft_body, contact.body))
            }
            PhysicsEvent::SoftContactEnded { soft_body, body } => {
                open.remove(&Pair::Soft(soft_body, body))
            }
            _ => true,
        }
    }
}

/// Call it after each step.
pub fn read(program: &mut Program) {
    for &event in program.world.events() {
        if let Some(touching) = &mut program.game.touching {
            assert!(touching.allows(event), "{event:?} is out of turn");
        }
        program.answers.push(Answer::Event(event));
        program.tally.note("events");
    }
}

/// Empties the world, after which nothing may be left open.
pub fn end_all(program: &mut Program) {
    let ids: Vec<BodyId> = program.world.body_ids().collect();
    program.world.remove_bodies(&ids).expect("they were just listed");
    let report = program.world.step(1.0 / 60.0).expect("the step is valid");
    world::after_step(program, report);
    let open = program.game.touching.take().unwrap_or_default();
    assert!(open.0.is_empty(), "{open:?} never ended");
}
