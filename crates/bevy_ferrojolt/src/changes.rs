//! Notes of what may have changed in the components.
//!
//! A note only says where to look. The world changes if the values there differ from those that it has,
//! so a rollback, which writes every component, changes nothing by that.

use bevy::ecs::entity::EntityHashSet;
use bevy::platform::sync::{Arc, Mutex, MutexGuard, PoisonError};
use bevy::prelude::*;

bitflags::bitflags! {
    /// Which sides of a body may be out of date.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Stale: u16 {
        const TRANSLATION = 1;
        const ROTATION = 1 << 1;
        const SHAPE = 1 << 2;
        const SETTINGS = 1 << 3;
        const LINEAR_VELOCITY = 1 << 4;
        const ANGULAR_VELOCITY = 1 << 5;
        const POSE = Self::TRANSLATION.bits() | Self::ROTATION.bits();
        const VELOCITIES = Self::LINEAR_VELOCITY.bits() | Self::ANGULAR_VELOCITY.bits();
        const BUILD = Self::SHAPE.bits() | Self::SETTINGS.bits();
    }
}

impl Stale {
    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    /// It got a component that puts something into the world. The order of these decides the ids there.
    Arrived,
    Despawned,
    /// A component of the body that the entity is, or is part of.
    Body(Stale),
    /// Its `Transform`, which also moves all below it.
    Moved(Stale),
    /// Its `Sleeping`, by the user's hand.
    Sleep,
    Collider,
    /// Something that decides which body the colliders on it and below it belong to.
    Structure,
    Parent,
    /// Its joint, cloth or pack.
    Attachment,
    /// Change detection cannot tell, as after a restore or while it was disabled.
    Anything,
}

/// The entities that have a change of this kind.
pub(crate) fn entities_with(changes: &[(Entity, Change)], kind: Change) -> EntityHashSet {
    changes.iter().filter(|(_, change)| *change == kind).map(|&(entity, _)| entity).collect()
}

/// Unlike messages, these wait for the next tick however long that takes. Observers hold a clone, so they
/// work while `Physics` is out of the world.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inbox(Arc<Mutex<Vec<(Entity, Change)>>>);

impl Inbox {
    pub fn lock(&self) -> MutexGuard<'_, Vec<(Entity, Change)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn push(&self, entity: Entity, change: Change) {
        self.lock().push((entity, change));
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
