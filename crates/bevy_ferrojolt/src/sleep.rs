//! Keeps `Sleeping` true to the world.

use crate::body::{RigidBody, Sleeping};
use crate::changes::{Change, Inbox};
use crate::physics::Physics;
use crate::schedule::{AddStage, Stage};
use bevy::prelude::*;
use ferrojolt::PhysicsEvent;

pub(crate) fn plugin(app: &mut App) {
    app.add_stage(Stage::Sleep, write_sleep);
}

/// Inserts or removes it without that counting as the user's wish.
pub(crate) fn show_sleep(world: &mut World, inbox: &Inbox, entity: Entity, asleep: bool) {
    let Ok(mut own) = world.get_entity_mut(entity) else { return };
    let start = inbox.lock().len();
    match asleep {
        true => own.insert_if_new(Sleeping),
        false => own.remove::<Sleeping>(),
    };
    let mut changes = inbox.lock();
    if let Some(at) = changes.iter().skip(start).position(|&note| note == (entity, Change::Sleep)) {
        changes.remove(start + at);
    }
}

fn write_sleep(world: &mut World) {
    let physics = world.resource_mut::<Physics>().into_inner();
    let toggled = physics.world.events().iter().filter_map(|event| match *event {
        PhysicsEvent::Slept(id) | PhysicsEvent::Woke(id) => Some(id),
        _ => None,
    });
    let mut changed = Vec::new();
    for id in toggled.chain(std::mem::take(&mut physics.seen.edited)) {
        let (Some(slot), Ok(body)) = (physics.directory.slot(id), physics.world.body(id)) else {
            continue;
        };
        let (Some(link), Some(seen)) =
            (physics.directory.link(slot.entity), physics.seen.get_mut(slot.entity))
        else {
            continue;
        };
        let asleep = link.kind != RigidBody::Static && body.enabled() && !body.is_active();
        if std::mem::replace(&mut seen.asleep, asleep) != asleep {
            changed.push((slot.entity, asleep));
        }
    }
    let inbox = physics.inbox.clone();
    changed.into_iter().for_each(|(entity, asleep)| show_sleep(world, &inbox, entity, asleep));
}
