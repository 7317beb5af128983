//! Reporting each fault once.

use bevy::ecs::entity::MapEntities;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use std::fmt::Display;

/// A component is invalid or cannot be done, or the world is in trouble. It is also logged as an error.
///
/// It is sent once, and again only after its source has been valid. Until then an entity's body is held
/// still. A body that is not dynamic only goes without a child collider that is at fault.
#[derive(Message, Reflect, MapEntities, Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PhysicsFault {
    /// The entity that has the component. `None` for a fault of the world, such as invalid
    /// [`Gravity`](crate::Gravity) or a step that ran out of room for contacts.
    #[entities]
    pub entity: Option<Entity>,
    /// The field, the value and the rule.
    pub cause: String,
}

impl PhysicsFault {
    pub(crate) fn new(entity: Entity, cause: impl Display) -> Self {
        Self { entity: Some(entity), cause: cause.to_string() }
    }
}

/// The part of the world that a fault without an entity comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trouble {
    Gravity,
    Step,
    Streaming,
}

type Source = (Option<Entity>, Option<Trouble>);

/// Whatever failed is raised again in each tick, so a fault that is not is over.
#[derive(Debug, Default)]
pub(crate) struct Faults {
    last_step: HashSet<Source>,
    this_step: HashSet<Source>,
    unsent: Vec<PhysicsFault>,
}

impl Faults {
    pub fn raise(&mut self, fault: PhysicsFault) {
        self.raise_from((fault.entity, None), fault);
    }

    pub fn raise_for_world(&mut self, trouble: Trouble, cause: impl Display) {
        let fault = PhysicsFault { entity: None, cause: cause.to_string() };
        self.raise_from((None, Some(trouble)), fault);
    }

    fn raise_from(&mut self, source: Source, fault: PhysicsFault) {
        if self.this_step.insert(source) && !self.last_step.contains(&source) {
            self.unsent.push(fault);
        }
    }

    pub fn take_unsent(&mut self) -> Vec<PhysicsFault> {
        std::mem::take(&mut self.unsent)
    }

    pub fn end_step(&mut self) {
        self.last_step = std::mem::take(&mut self.this_step);
    }
}
