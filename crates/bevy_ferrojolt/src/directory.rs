//! Which entity stands for which body, collider and joint.

use crate::RigidBody;
use crate::collider::{Assembly, Part};
use crate::streaming::Level;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use ferrojolt::{BodyId, JointId, SubShapeId};
use ferrojolt_streaming::{ObjectId, Streamer};

/// What a body was created as. Another role takes another body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Plain,
    Character,
    Vehicle,
    Streamed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Home {
    Body(BodyId),
    /// It has a body only while the streamer keeps it loaded.
    Object(ObjectId),
}

#[derive(Debug)]
pub(crate) struct Link {
    pub home: Home,
    pub role: Role,
    pub kind: RigidBody,
    pub assembly: Assembly,
    /// For a sensor that follows a body, that body.
    pub carrier: Option<Entity>,
    pub held: bool,
    /// Whether its entity was last known to have `Sleeping`.
    pub asleep: bool,
}

impl Link {
    /// Whether the simulation decides where it is, and not its `Transform`.
    pub fn is_simulated(&self) -> bool {
        matches!(self.kind, RigidBody::Dynamic | RigidBody::Kinematic)
    }
}

/// What writing a moved body back needs of its link, without a look in a hash map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    id: BodyId,
    pub entity: Entity,
    pub simulated: bool,
    pub held: bool,
    pub is_character: bool,
    pub has_nested: bool,
}

#[derive(Debug)]
pub(crate) struct Directory {
    pub links: EntityHashMap<Link>,
    pub parts: EntityHashMap<Part>,
    pub joints: EntityHashMap<JointId>,
    pub joint_entities: HashMap<JointId, Entity>,
    pub packs: EntityHashMap<Level>,
    pub object_entities: HashMap<ObjectId, Entity>,
    pub streamer: Option<Streamer>,
    /// Stands for the bodies that were made without an entity.
    pub anonymous: Entity,
    /// By `BodyId::index`.
    slots: Vec<Option<Slot>>,
}

impl Directory {
    pub fn new(anonymous: Entity) -> Self {
        Self {
            links: default(),
            parts: default(),
            joints: default(),
            joint_entities: default(),
            packs: default(),
            object_entities: default(),
            streamer: None,
            anonymous,
            slots: Vec::new(),
        }
    }

    /// Call it after each change to a link.
    pub fn index(&mut self, entity: Entity) {
        let Some(link @ &Link { home: Home::Body(id), held, .. }) = self.links.get(&entity) else {
            return;
        };
        let at = id.index() as usize;
        if self.slots.len() <= at {
            self.slots.resize(at + 1, None);
        }
        self.slots[at] = Some(Slot {
            id,
            entity,
            held,
            simulated: link.is_simulated(),
            is_character: link.role == Role::Character,
            has_nested: !link.assembly.nested.is_empty(),
        });
    }

    /// The slot of a removed body lingers, and no living id matches it.
    pub fn slot(&self, id: BodyId) -> Option<Slot> {
        self.slots.get(id.index() as usize)?.filter(|slot| slot.id == id)
    }

    /// The entity itself if it is a body, or else the body that its collider is part of.
    pub fn owner(&self, entity: Entity) -> Option<Entity> {
        let own = self.links.contains_key(&entity).then_some(entity);
        own.or_else(|| Some(self.parts.get(&entity)?.owner))
    }

    pub fn body_of(&self, entity: Entity) -> Option<BodyId> {
        match self.links.get(&self.owner(entity)?)?.home {
            Home::Body(id) => Some(id),
            Home::Object(id) => self.streamer.as_ref()?.body(id),
        }
    }

    pub fn entity_of(&self, body: BodyId) -> Entity {
        let streamed = || self.object_entities.get(&self.streamer.as_ref()?.object(body)?).copied();
        self.slot(body).map(|slot| slot.entity).or_else(streamed).unwrap_or(self.anonymous)
    }

    pub fn collider_of(&self, body: BodyId, sub_shape: SubShapeId) -> Entity {
        let entity = self.entity_of(body);
        self.links.get(&entity).and_then(|link| link.assembly.collider(sub_shape)).unwrap_or(entity)
    }
}
