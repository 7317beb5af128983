//! Which body an entity belongs to.

use crate::body::{RigidBody, Sensor};
use crate::collider::Collider;
use crate::frame::MAX_ANCESTORS;
use crate::seen::Seen;
use bevy::ecs::entity_disabling::DefaultQueryFilters;
use bevy::prelude::*;

pub(crate) fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent = |&at: &Entity| world.get(at).map(ChildOf::parent);
    std::iter::successors(parent(&entity), parent).take(MAX_ANCESTORS)
}

/// The nearest `RigidBody` above an entity.
pub(crate) fn carrier(world: &World, entity: Entity) -> Option<Entity> {
    ancestors(world, entity).find(|&at| world.get::<RigidBody>(at).is_some())
}

/// The entity whose body this one is, or its collider is part of.
pub(crate) fn owner(world: &World, entity: Entity) -> Option<Entity> {
    let has_collider = |at| world.get::<Collider>(at).is_some();
    let gathers = |&at: &Entity| {
        world.get::<RigidBody>(at).is_some()
            || (has_collider(at) && world.get::<Sensor>(at).is_some())
    };
    match entity {
        _ if gathers(&entity) => Some(entity),
        _ if has_collider(entity) => ancestors(world, entity).find(gathers).or(Some(entity)),
        _ => None,
    }
}

pub(crate) fn is_body(world: &World, entity: Entity) -> bool {
    owner(world, entity) == Some(entity)
}

/// Whether it exists and has no disabling component.
pub(crate) fn is_live(world: &World, entity: Entity) -> bool {
    let disabling = || world.resource::<DefaultQueryFilters>().disabling_ids();
    world.get_entity(entity).is_ok_and(|own| !disabling().any(|id| own.contains_id(id)))
}

/// Has changes to an entity and its ancestors noticed.
pub(crate) fn track(world: &World, seen: &mut Seen, entity: Entity) {
    for at in std::iter::once(entity).chain(ancestors(world, entity)) {
        world.get_entity(at).into_iter().for_each(|own| _ = seen.track(own));
    }
}
