//! Which entity stands for which body, collider, joint and cloth, and what each was made from.

use crate::body::{CollisionLayers, Mass, RigidBody};
use crate::collider::Assembly;
use crate::remains::Remains;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use ferrojolt::math::Pose;
use ferrojolt::{
    BodyId, BodySettings, CharacterSettings, JointId, JointSettings, SoftBodyId, SoftBodySettings,
    SubShapeId, VehicleSettings,
};
use ferrojolt_streaming::{ObjectId, StreamSettings, Streamer};
use std::sync::Arc;

/// What a body was created as. Another variant takes another body.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    Plain,
    Character(CharacterSettings),
    Vehicle(Box<VehicleSettings>),
    Streamed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Home {
    Body(BodyId),
    /// It has a body only while the streamer keeps it loaded.
    Object(ObjectId),
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub home: Home,
    pub role: Role,
    pub kind: RigidBody,
    /// Without a pose and velocities.
    pub settings: BodySettings,
    pub assembly: Arc<Assembly>,
    /// For a sensor that follows a body, that body.
    pub carrier: Option<Entity>,
    pub held: bool,
}

impl Link {
    /// Whether the simulation decides where it is, and not its `Transform`.
    pub fn is_simulated(&self) -> bool {
        matches!(self.kind, RigidBody::Dynamic | RigidBody::Kinematic) && self.settings.enabled
    }

    pub fn body(&self) -> Option<BodyId> {
        match self.home {
            Home::Body(id) => Some(id),
            Home::Object(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct JointLink {
    pub id: JointId,
    pub settings: JointSettings,
}

#[derive(Clone, Debug)]
pub(crate) struct ClothLink {
    pub id: SoftBodyId,
    pub mesh: AssetId<Mesh>,
    pub pins: Vec<u32>,
    pub settings: SoftBodySettings,
    /// Where its pins were last put.
    pub pose: Pose,
}

/// What a part takes from its `Ragdoll`.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PartMode {
    pub limp: bool,
    pub mass: f32,
    pub layers: CollisionLayers,
    /// A hash of their names.
    pub bones: u64,
}

impl PartMode {
    pub fn settings(self, share: f32) -> (RigidBody, CollisionLayers, Mass) {
        let (kind, layers) = match self.limp {
            true => (RigidBody::Dynamic, self.layers),
            false => (RigidBody::Animated, CollisionLayers::new(self.layers.layer, 0)),
        };
        (kind, layers, Mass(self.mass * share))
    }
}

/// Of a part of a ragdoll.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PartLink {
    pub root: Entity,
    /// Among the parts of that.
    pub place: usize,
    pub bone: Entity,
    /// The other end of its joint.
    pub above: Option<Entity>,
    pub mode: PartMode,
    pub remains: Remains,
}

/// What writing a moved body back needs of its link, without a look in a hash map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    id: BodyId,
    pub entity: Entity,
    pub simulated: bool,
    /// It is static or held, and so has nothing to write.
    pub is_still: bool,
    pub has_nested: bool,
}

/// A snapshot shares it, and each entry that is the same in both has not changed since.
#[derive(Clone, Debug)]
pub(crate) struct Directory {
    links: EntityHashMap<Arc<Link>>,
    /// The body of each collider that is not one itself.
    owners: EntityHashMap<Entity>,
    /// By `BodyId::index`.
    slots: Vec<Option<Slot>>,
    pub joints: EntityHashMap<Arc<JointLink>>,
    pub joint_entities: HashMap<JointId, Entity>,
    pub cloths: EntityHashMap<Arc<ClothLink>>,
    pub parts: EntityHashMap<PartLink>,
    /// That of the resource, when it was last applied.
    pub gravity: Vec3,
    /// Stands for the bodies that were made without an entity.
    pub anonymous: Entity,
}

/// The streamer's side, which a restore leaves as it is.
#[derive(Debug)]
pub(crate) struct Level {
    pub settings: StreamSettings,
    pub streamer: Option<Streamer>,
    pub entities: HashMap<ObjectId, Entity>,
}

impl Directory {
    pub fn new(anonymous: Entity, gravity: Vec3) -> Self {
        Self {
            links: default(),
            owners: default(),
            slots: Vec::new(),
            joints: default(),
            joint_entities: default(),
            cloths: default(),
            parts: default(),
            gravity,
            anonymous,
        }
    }

    pub fn links(&self) -> &EntityHashMap<Arc<Link>> {
        &self.links
    }

    pub fn link(&self, entity: Entity) -> Option<&Link> {
        self.links.get(&entity).map(|link| &**link)
    }

    pub fn set_link(&mut self, entity: Entity, link: impl Into<Arc<Link>>) {
        let link = link.into();
        if !self.link(entity).is_some_and(|old| Arc::ptr_eq(&old.assembly, &link.assembly)) {
            self.remove_link(entity);
            let others = link.assembly.members.iter().filter(|&&member| member != entity);
            self.owners.extend(others.map(|&member| (member, entity)));
        }
        if let Home::Body(id) = link.home {
            let at = id.index() as usize;
            self.slots.resize(self.slots.len().max(at + 1), None);
            let (simulated, has_nested) = (link.is_simulated(), !link.assembly.nested.is_empty());
            let is_still = link.held || link.kind == RigidBody::Static;
            self.slots[at] = Some(Slot { id, entity, is_still, simulated, has_nested });
        }
        self.links.insert(entity, link);
    }

    pub fn remove_link(&mut self, entity: Entity) -> Option<Arc<Link>> {
        let link = self.links.remove(&entity)?;
        for member in &link.assembly.members {
            if self.owners.get(member) == Some(&entity) {
                self.owners.remove(member);
            }
        }
        Some(link)
    }

    pub fn set_joint(&mut self, entity: Entity, link: impl Into<Arc<JointLink>>) {
        let link = link.into();
        self.joint_entities.insert(link.id, entity);
        self.joints.insert(entity, link);
    }

    /// The slot of a removed body lingers, and no living id matches it.
    #[inline]
    pub fn slot(&self, id: BodyId) -> Option<&Slot> {
        self.slots.get(id.index() as usize)?.as_ref().filter(|slot| slot.id == id)
    }

    /// The entity itself if it is a body, or else the body that its collider is part of.
    pub fn owner(&self, entity: Entity) -> Option<Entity> {
        self.links
            .contains_key(&entity)
            .then_some(entity)
            .or_else(|| self.owners.get(&entity).copied())
    }

    pub fn entity_of(&self, level: &Level, body: BodyId) -> Entity {
        let streamed = || level.entities.get(&level.streamer.as_ref()?.object(body)?).copied();
        self.slot(body).map(|slot| slot.entity).or_else(streamed).unwrap_or(self.anonymous)
    }

    pub fn collider_of(&self, body: Entity, sub_shape: SubShapeId) -> Entity {
        self.link(body).and_then(|link| link.assembly.collider(sub_shape)).unwrap_or(body)
    }

    /// The same for other entities. An entry that names none of those stays shared.
    pub fn mapped(&self, map: &impl Fn(Entity) -> Entity) -> Self {
        let mut mapped = Self::new(self.anonymous, self.gravity);
        for (&entity, link) in &self.links {
            let (assembly, carrier) = (link.assembly.mapped(map), link.carrier.map(map));
            let link = match assembly {
                None if carrier == link.carrier => link.clone(),
                _ => {
                    let assembly = assembly.map_or(link.assembly.clone(), Arc::new);
                    Arc::new(Link { assembly, carrier, ..Link::clone(link) })
                }
            };
            mapped.set_link(map(entity), link);
        }
        self.joints.iter().for_each(|(&entity, link)| mapped.set_joint(map(entity), link.clone()));
        mapped.cloths.extend(self.cloths.iter().map(|(&entity, link)| (map(entity), link.clone())));
        mapped.parts.extend(self.parts.iter().map(|(&part, link)| {
            let (root, bone, above) = (map(link.root), map(link.bone), link.above.map(map));
            (map(part), PartLink { root, bone, above, ..link.clone() })
        }));
        mapped
    }
}
