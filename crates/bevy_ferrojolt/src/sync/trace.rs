//! Finds the bodies that each change concerns, through the hierarchy.

use super::{Change, Seen, Stale};
use crate::directory::Directory;
use crate::frame::MAX_ANCESTORS;
use crate::{Collider, RigidBody, Sensor, StreamedPack};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;

pub(super) struct Work {
    pub bodies: Vec<(Entity, Stale)>,
    pub joints: Vec<Entity>,
    pub packs: Vec<Entity>,
}

fn ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent = |&at: &Entity| world.get(at).map(ChildOf::parent);
    std::iter::successors(parent(&entity), parent).take(MAX_ANCESTORS)
}

/// The nearest `RigidBody` above an entity.
pub(super) fn carrier(world: &World, entity: Entity) -> Option<Entity> {
    ancestors(world, entity).find(|&at| world.get::<RigidBody>(at).is_some())
}

/// The entity whose body this one is, or its collider is part of.
fn owner(world: &World, entity: Entity) -> Option<Entity> {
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

/// Has changes to the ancestors of an entity noticed.
pub(crate) fn track(world: &mut World, entity: Entity) {
    let untracked: Vec<Entity> =
        ancestors(world, entity).filter(|&at| world.get::<Seen>(at).is_none()).collect();
    for ancestor in untracked {
        if let Ok(mut own) = world.get_entity_mut(ancestor) {
            own.insert(Seen { transform: own.get().copied().unwrap_or_default(), ..default() });
        }
    }
}

/// The order decides the ids of bodies, so it must not be that of a hash map.
pub(super) fn in_order(mut entities: Vec<Entity>) -> impl Iterator<Item = Entity> {
    entities.sort_unstable_by_key(|entity| (entity.index_u32(), *entity));
    entities.dedup();
    entities.into_iter()
}

struct Tracer<'a> {
    world: &'a World,
    directory: &'a mut Directory,
    stale: EntityHashMap<Stale>,
    /// Each entity is walked once for each kind of change, however many of its ancestors changed.
    restructured: EntityHashSet,
    reparented: EntityHashSet,
    carried: EntityHashSet,
}

pub(super) fn trace(
    world: &World,
    directory: &mut Directory,
    changes: Vec<(Entity, Change)>,
) -> Work {
    let (mut joints, mut packs) = (Vec::new(), Vec::new());
    let mut tracer = Tracer {
        world,
        directory,
        stale: default(),
        restructured: default(),
        reparented: default(),
        carried: default(),
    };
    for (entity, change) in changes {
        match change {
            Change::Joint => joints.push(entity),
            Change::Pack => {
                tracer.directory.packs.entry(entity).and_modify(|level| level.outdated = true);
                packs.push(entity);
            }
            Change::PackRetry => packs.push(entity),
            Change::Body(_) | Change::Structure if world.get::<StreamedPack>(entity).is_some() => {
                packs.push(entity);
            }
            _ => {}
        }
        match change {
            Change::Body(stale) => tracer.mark_owners(entity, stale),
            Change::Moved(stale) => tracer.moved(entity, stale),
            Change::Collider => {
                // A sensor gathers the colliders below it only while it has one itself.
                match world.get::<Sensor>(entity) {
                    Some(_) => tracer.restructure(entity, false),
                    None => tracer.regroup(entity),
                }
                tracer.directory.parts.remove(&entity);
            }
            Change::Structure => tracer.restructure(entity, false),
            Change::Parent => tracer.restructure(entity, true),
            Change::Joint | Change::Pack | Change::PackRetry => {}
        }
    }
    let stale = tracer.stale;
    let bodies = in_order(stale.keys().copied().collect()).map(|entity| (entity, stale[&entity]));
    Work { bodies: bodies.collect(), joints, packs }
}

impl Tracer<'_> {
    fn mark(&mut self, body: Entity, stale: Stale) {
        *self.stale.entry(body).or_default() |= stale;
    }

    /// The body that it belonged to, and the one that it belongs to now.
    fn mark_owners(&mut self, entity: Entity, stale: Stale) {
        let owners = [self.directory.owner(entity), owner(self.world, entity)];
        owners.into_iter().flatten().for_each(|body| self.mark(body, stale));
    }

    fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.world.get::<Children>(entity).into_iter().flatten().copied()
    }

    /// It may have become, left or joined a body. The body above keeps a list of those below it.
    fn regroup(&mut self, entity: Entity) {
        self.mark_owners(entity, Stale::SHAPE | Stale::SETTINGS);
        let world = self.world;
        if let Some(above) = ancestors(world, entity).find(|&at| is_body(world, at)) {
            self.mark(above, Stale::SHAPE);
        }
    }

    fn restructure(&mut self, root: Entity, moves: bool) {
        let mut pending = vec![root];
        while let Some(entity) = pending.pop() {
            let walked = if moves { &mut self.reparented } else { &mut self.restructured };
            if !walked.insert(entity) {
                continue;
            }
            if self.world.get::<Seen>(entity).is_some() || self.directory.owner(entity).is_some() {
                self.regroup(entity);
            }
            if moves && is_body(self.world, entity) {
                self.mark(entity, Stale::POSE);
            }
            pending.extend(self.children(entity));
        }
    }

    fn moved(&mut self, root: Entity, own: Stale) {
        let mut pending = vec![(root, own)];
        while let Some((entity, stale)) = pending.pop() {
            if entity != root && !self.carried.insert(entity) {
                continue;
            }
            if let Some(link) = self.directory.links.get(&entity) {
                // Its colliders move with it, and a new scale is noticed when it is placed.
                pending.extend(link.assembly.nested.iter().map(|&body| (body, Stale::POSE)));
                self.mark(entity, stale);
            } else {
                self.mark_owners(entity, Stale::SHAPE);
                pending.extend(self.children(entity).map(|child| (child, Stale::POSE)));
            }
        }
    }
}
