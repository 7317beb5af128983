//! Finds the bodies that each change concerns, through the hierarchy.

use crate::body::{AngularVelocity, LinearVelocity, RigidBody, Sensor};
use crate::changes::{Change, Stale};
use crate::collider::Collider;
use crate::cooking::ShapeCache;
use crate::directory::{Directory, Role};
use crate::frame::MAX_ANCESTORS;
use crate::hierarchy::{is_body, is_live, owner};
use crate::physics::Physics;
use crate::registry::Registry;
use crate::seen::{Record, Seen};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;

#[derive(Default)]
pub(super) struct Work {
    stale: EntityHashMap<Stale>,
    pub attached: EntityHashSet,
    /// Of the entities that have been despawned.
    gone: EntityHashMap<Record>,
}

/// The order decides ids in the world, so it must not follow from entities or hash maps.
impl Work {
    fn order(&self, seen: &Seen, entity: Entity) -> u64 {
        self.gone.get(&entity).map_or_else(|| seen.order(entity), |own| own.order)
    }

    pub fn attachments(&self, seen: &Seen) -> Vec<Entity> {
        let mut all: Vec<Entity> = self.attached.iter().copied().collect();
        all.sort_by_cached_key(|&entity| self.order(seen, entity));
        all
    }

    /// Those that go make room first. What may fall comes last, when its ground is known.
    pub fn bodies(
        &self,
        world: &World,
        physics: &Physics,
        registry: &Registry,
    ) -> Vec<(Entity, Stale)> {
        let mut all: Vec<_> = self.stale.iter().map(|(&entity, &stale)| (entity, stale)).collect();
        all.sort_by_cached_key(|&(entity, _)| {
            let stays = is_body(world, entity) && is_live(world, entity);
            let falls = stays && physics.directory.link(entity).is_none() && {
                let own = world.entity(entity);
                own.get() == Some(&RigidBody::Dynamic)
                    || matches!(registry.role_of(own), Role::Character(_))
            };
            (stays, falls, self.order(&physics.seen, entity))
        });
        all
    }
}

struct Tracer<'a> {
    world: &'a World,
    directory: &'a Directory,
    seen: &'a mut Seen,
    work: Work,
    /// Each entity is walked once for each kind of change, however many of its ancestors changed.
    restructured: EntityHashSet,
    reparented: EntityHashSet,
    carried: EntityHashSet,
}

pub(super) fn trace(
    world: &World,
    physics: &mut Physics,
    cache: &mut ShapeCache,
    changes: Vec<(Entity, Change)>,
) -> Work {
    let mut tracer = Tracer {
        world,
        directory: &physics.directory,
        seen: &mut physics.seen,
        work: default(),
        restructured: default(),
        reparented: default(),
        carried: default(),
    };
    changes.iter().for_each(|&(entity, change)| tracer.count(entity, change));
    tracer.seen.displaced.clear();
    for (entity, change) in changes {
        if change == Change::Collider && world.get::<Collider>(entity).is_none() {
            cache.forget(entity);
        }
        tracer.follow(entity, change);
    }
    tracer.work
}

impl Tracer<'_> {
    fn count(&mut self, entity: Entity, change: Change) {
        match (change, self.world.get_entity(entity)) {
            // The colliders of a body keep their order.
            (Change::Arrived, Ok(own)) if self.directory.owner(entity).is_none() => {
                self.seen.track(own);
                self.seen.arrivals += 1;
                let order = self.seen.arrivals;
                self.seen.get_mut(entity).into_iter().for_each(|own| own.order = order);
            }
            (_, Err(_)) => self.work.gone.extend(self.seen.remove(entity).map(|own| (entity, own))),
            _ => {}
        }
    }

    fn follow(&mut self, entity: Entity, change: Change) {
        if matches!(change, Change::Attachment | Change::Anything) {
            self.work.attached.insert(entity);
        }
        match change {
            Change::Arrived | Change::Despawned | Change::Attachment => {}
            Change::Body(stale) => match self.directory.owner(entity).or(owner(self.world, entity))
            {
                Some(_) => self.mark_owners(entity, stale),
                // The settings of a pack are those of its tiles.
                None => _ = self.work.attached.insert(entity),
            },
            Change::Sleep => self.mark_owners(entity, Stale::empty()),
            Change::Moved(stale) => self.moved(entity, stale),
            // A sensor gathers the colliders below it only while it has one itself.
            Change::Collider if self.world.get::<Sensor>(entity).is_none() => self.regroup(entity),
            Change::Collider | Change::Structure => {
                self.work.attached.insert(entity);
                self.restructure(entity, false);
            }
            Change::Parent => self.compare_parent(entity),
            Change::Anything => {
                self.compare_parent(entity);
                self.compare_motion(entity);
                self.restructure(entity, false);
            }
        }
    }

    fn compare_parent(&mut self, entity: Entity) {
        let parent = self.world.get(entity).map(ChildOf::parent);
        let Some(own) = self.seen.get_mut(entity).filter(|own| own.parent != parent) else {
            return;
        };
        let old = std::mem::replace(&mut own.parent, parent);
        crate::hierarchy::track(self.world, self.seen, entity);
        self.restructure(entity, true);

        // The body that it has left keeps a list of those below it.
        self.nearest_body(old).into_iter().for_each(|body| self.mark(body, Stale::SHAPE));
    }

    /// At an entity or above it, also by way of those that have been despawned.
    fn nearest_body(&self, from: Option<Entity>) -> Option<Entity> {
        let above = |at: &Entity| match self.work.gone.get(at) {
            Some(record) => record.parent,
            None => self.world.get(*at).map(ChildOf::parent),
        };
        std::iter::successors(from, above).take(MAX_ANCESTORS).find(|&at| is_body(self.world, at))
    }

    fn compare_motion(&mut self, entity: Entity) {
        let (Ok(own), Some(seen)) = (self.world.get_entity(entity), self.seen.get_mut(entity))
        else {
            return;
        };
        let velocities = own.get::<LinearVelocity>().zip(own.get::<AngularVelocity>());
        let thrown =
            velocities.and_then(|(linear, angular)| seen.see_velocities(linear.0, angular.0));
        if let Some(stale) = own.get().and_then(|transform| seen.see_transform(transform)) {
            self.moved(entity, stale);
        }
        thrown.into_iter().for_each(|stale| self.mark_owners(entity, stale));
    }

    fn mark(&mut self, body: Entity, stale: Stale) {
        *self.work.stale.entry(body).or_default() |= stale;
    }

    /// The body that it belonged to, and the one that it belongs to now.
    fn mark_owners(&mut self, entity: Entity, stale: Stale) {
        for body in [self.directory.owner(entity), owner(self.world, entity)].into_iter().flatten()
        {
            // A child's velocities, left from when it was a body, throw nothing.
            self.mark(body, if body == entity { stale } else { stale & Stale::BUILD });
        }
    }

    fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.world.get::<Children>(entity).into_iter().flatten().copied()
    }

    /// It may have become, left or joined a body. The body above keeps a list of those below it.
    fn regroup(&mut self, entity: Entity) {
        self.mark_owners(entity, Stale::BUILD);
        if let Some(above) = self.nearest_body(self.world.get(entity).map(ChildOf::parent)) {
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
            if self.seen.get(entity).is_some() || self.directory.owner(entity).is_some() {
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
            if let Some(link) = self.directory.link(entity) {
                // Its colliders move with it, and a new scale is noticed when it is placed.
                pending.extend(link.assembly.nested.iter().map(|&body| (body, Stale::POSE)));
                self.mark(entity, stale);
                // That list is old while a fault or an asset keeps it from being gathered.
                if self.work.stale[&entity].contains(Stale::SHAPE) {
                    pending.extend(self.children(entity).map(|child| (child, Stale::POSE)));
                }
            } else {
                self.mark_owners(entity, Stale::SHAPE);
                pending.extend(self.children(entity).map(|child| (child, Stale::POSE)));
            }
        }
    }
}
