//! What the plugin last read or wrote. A component that differs from that was written by the user.

use crate::changes::Stale;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use ferrojolt::BodyId;
use std::cmp::Ordering;

/// A translation and a rotation in the frame of a parent.
pub(crate) type Place = (Vec3, Quat);

/// Bodies, colliders, joints and their ancestors each have one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Record {
    pub entity: Entity,
    /// Its place in the order of spawning. Peers agree on that, and not on entities.
    pub order: u64,
    pub parent: Option<Entity>,
    pub transform: Transform,
    pub linear: Vec3,
    pub angular: Vec3,
    pub asleep: bool,
    /// Whether its entry in `blends` still holds.
    pub blends: bool,
}

impl Record {
    /// `None` if nothing differs, the scale included.
    pub fn see_transform(&mut self, now: &Transform) -> Option<Stale> {
        let before = std::mem::replace(&mut self.transform, *now);
        self.blends &= before == *now;
        (before != *now).then(|| {
            Stale::TRANSLATION.only_if(now.translation != before.translation)
                | Stale::ROTATION.only_if(now.rotation != before.rotation)
        })
    }

    pub fn see_velocities(&mut self, linear: Vec3, angular: Vec3) -> Option<Stale> {
        let stale = Stale::LINEAR_VELOCITY.only_if(linear != self.linear)
            | Stale::ANGULAR_VELOCITY.only_if(angular != self.angular);
        (self.linear, self.angular) = (linear, angular);
        (!stale.is_empty()).then_some(stale)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Seen {
    /// By the entity's index.
    records: Vec<Option<Record>>,
    /// Of despawned entities whose index another has taken, until the next changes are traced.
    pub displaced: EntityHashMap<Record>,
    pub arrivals: u64,
    /// Where each interpolated body that the last step moved was before it and after.
    pub blends: Vec<(Entity, [Place; 2])>,
    /// What `Forces` has added to each body's two velocities since they were written back.
    pub kicks: EntityHashMap<[Vec3; 2]>,
    /// Bodies that may differ from their components, though they have neither moved nor sent an event. A restore
    /// makes any body count as moved, which must then write nothing new.
    pub edited: Vec<BodyId>,
}

impl Seen {
    pub fn get(&self, entity: Entity) -> Option<&Record> {
        let at_index = self.records.get(entity.index_u32() as usize)?.as_ref();
        at_index.filter(|own| own.entity == entity).or_else(|| self.displaced.get(&entity))
    }

    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut Record> {
        self.records
            .get_mut(entity.index_u32() as usize)?
            .as_mut()
            .filter(|own| own.entity == entity)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().flatten().chain(self.displaced.values())
    }

    pub fn order(&self, entity: Entity) -> u64 {
        self.get(entity).map_or(0, |own| own.order)
    }

    pub fn insert(&mut self, record: Record) {
        let at = record.entity.index_u32() as usize;
        self.records.resize(self.records.len().max(at + 1), None);
        let own = self.records[at].get_or_insert(record);
        let dead = match record.entity.generation().cmp_approx(&own.entity.generation()) {
            Ordering::Equal => return *own = record,
            Ordering::Less => record,
            Ordering::Greater => std::mem::replace(own, record),
        };
        self.displaced.insert(dead.entity, dead);
    }

    pub fn remove(&mut self, entity: Entity) -> Option<Record> {
        let at_index = self.records.get_mut(entity.index_u32() as usize)?;
        at_index.take_if(|own| own.entity == entity).or_else(|| self.displaced.remove(&entity))
    }

    /// Has changes to an entity noticed from now on. Returns whether that is new.
    pub fn track(&mut self, own: EntityRef) -> bool {
        let is_new = self.get(own.id()).is_none();
        if is_new {
            self.insert(Record {
                entity: own.id(),
                order: 0,
                parent: own.get().map(ChildOf::parent),
                transform: own.get().copied().unwrap_or_default(),
                linear: Vec3::ZERO,
                angular: Vec3::ZERO,
                asleep: false,
                blends: false,
            });
        }
        is_new
    }

    pub fn map_entities(&mut self, map: &impl Fn(Entity) -> Entity) {
        let all: Vec<Record> = self.iter().copied().collect();
        self.records.clear();
        self.displaced.clear();
        for own in all {
            self.insert(Record { entity: map(own.entity), parent: own.parent.map(map), ..own });
        }
        self.blends.iter_mut().for_each(|(entity, _)| *entity = map(*entity));
        self.kicks = self.kicks.drain().map(|(entity, kicks)| (map(entity), kicks)).collect();
    }
}
