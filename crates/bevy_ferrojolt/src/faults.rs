//! Reporting each invalid entity once.

use crate::Physics;
use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use std::fmt::Display;

/// A component is invalid, or cannot be done. It is also logged as an error.
///
/// It is sent once, and again only after the entity has been valid. Until then the body is held still.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhysicsFault {
    /// The entity that has the component.
    pub entity: Entity,
    /// The field, the value and the rule.
    pub cause: String,
}

impl PhysicsFault {
    pub(crate) fn new(entity: Entity, cause: impl Display) -> Self {
        Self { entity, cause: cause.to_string() }
    }
}

/// Whatever failed is tried again in each tick, so a fault that is not raised again is over.
#[derive(Debug, Default)]
pub(crate) struct Faults {
    last_step: EntityHashSet,
    this_step: EntityHashSet,
    unsent: Vec<PhysicsFault>,
}

impl Faults {
    pub fn raise(&mut self, fault: PhysicsFault) {
        if self.this_step.insert(fault.entity) && !self.last_step.contains(&fault.entity) {
            self.unsent.push(fault);
        }
    }

    pub fn end_step(&mut self) {
        self.last_step = std::mem::take(&mut self.this_step);
    }
}

pub(crate) fn send_faults(
    mut physics: ResMut<Physics>,
    names: Query<&Name>,
    mut messages: MessageWriter<PhysicsFault>,
) {
    for fault in physics.bypass_change_detection().faults.unsent.drain(..) {
        let name = names.get(fault.entity).map(|name| format!(" ({:?})", name.as_str()));
        error!("entity {}{}: {}", fault.entity, name.unwrap_or_default(), fault.cause);
        messages.write(fault);
    }
}
