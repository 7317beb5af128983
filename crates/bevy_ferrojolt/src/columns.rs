//! Saves and loads one component of all entities that `bevy_ggrs` rolls back.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use bevy_ggrs::RollbackId;

pub(crate) type Save = fn(&mut World) -> Box<dyn Column>;

pub(crate) trait Column: Send + Sync {
    /// `respawned` has the new id of each entity that has one.
    fn load(&self, world: &mut World, respawned: &mut EntityHashMap<Entity>);
    /// Removes the component where it was not. Loading one column may insert what another's requires.
    fn prune(&self, world: &mut World, respawned: &mut EntityHashMap<Entity>);
}

pub(crate) fn save<C: Component<Mutability = Mutable> + Clone + PartialEq>(
    world: &mut World,
) -> Box<dyn Column> {
    let mut all = world.query_filtered::<(Entity, &C), With<RollbackId>>();
    Box::new(all.iter(world).map(|(entity, own)| (entity, own.clone())).collect::<Vec<_>>())
}

impl<C: Component<Mutability = Mutable> + Clone + PartialEq> Column for Vec<(Entity, C)> {
    fn load(&self, world: &mut World, respawned: &mut EntityHashMap<Entity>) {
        for (entity, saved) in self {
            let (entity, mut saved) = (respawned.get_mapped(*entity), saved.clone());
            C::map_entities(&mut saved, respawned);
            let Ok(mut own) = world.get_entity_mut(entity) else { continue };
            match own.get_mut::<C>() {
                Some(mut own) => _ = own.set_if_neq(saved),
                None => _ = own.insert(saved),
            }
        }
    }

    fn prune(&self, world: &mut World, respawned: &mut EntityHashMap<Entity>) {
        let mut holders = world.query_filtered::<Entity, (With<C>, With<RollbackId>)>();
        let mut surplus: EntityHashSet = holders.iter(world).collect();
        self.iter().for_each(|&(entity, _)| _ = surplus.remove(&respawned.get_mapped(entity)));
        for entity in surplus {
            world.get_entity_mut(entity).iter_mut().for_each(|own| _ = own.remove::<C>());
        }
    }
}
