//! Rolls the parts of ragdolls back, since a game that does not spawn them need not know of them.

use super::component::{RagdollBone, RagdollPartOf, RagdollParts};
use crate::body::{AngularVelocity, CollisionLayers, LinearVelocity, Mass};
use crate::directory::PartLink;
use crate::joint::Joint;
use crate::physics::Physics;
use crate::registry::Registry;
use crate::remains::Remains;
use crate::sleep::show_sleep;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

/// Where a part leaves its components. A restore may have dropped its link by the time it is despawned.
#[derive(Component)]
pub(crate) struct Grave(Remains);

pub(crate) fn link_parts(
    ragdolls: Query<(Entity, &RagdollParts)>,
    parts: Query<(Entity, &RagdollBone, Option<&Joint>, Has<Grave>)>,
    mut physics: ResMut<Physics>,
    mut commands: Commands,
) {
    for (root, all) in &ragdolls {
        for (place, (part, own, joint, has_grave)) in parts.iter_many(&**all).enumerate() {
            let old = physics.directory.parts.get(&part);
            let link = PartLink {
                root,
                place,
                bone: own.bone,
                above: joint.and_then(|joint| joint.first),
                mode: own.mode,
                remains: old.map(|old| old.remains.clone()).unwrap_or_default(),
            };
            if !has_grave {
                commands.entity(part).try_insert(Grave(link.remains.clone()));
            }
            if old != Some(&link) {
                physics.directory_mut().parts.insert(part, link);
            }
        }
    }
}

pub(super) fn keep_remains(on: On<Remove, RagdollBone>, mut world: DeferredWorld) {
    let own = world.entity(on.entity);
    if let Some((Grave(remains), registry)) = own.get().zip(world.get_resource::<Registry>()) {
        remains.keep(registry.copies.iter().filter_map(|copy| copy(own)).collect());
    }
    if let Some(mut physics) = world.get_resource_mut::<Physics>() {
        physics.directory_mut().parts.remove(&on.entity);
    }
}

/// Makes the parts those of the snapshot. It leaves alone what the game has rolled back itself.
pub(super) fn revive(world: &mut World) {
    let physics = world.resource::<Physics>();
    let mut later = physics.rewound.as_ref().map_or_else(Vec::new, |own| own.parts.clone());
    later.retain(|part| !physics.directory.parts.contains_key(part));
    later.into_iter().for_each(|part| _ = world.try_despawn(part));

    let exists = |entity| world.get_entity(entity).is_ok();
    let links = world.resource::<Physics>().directory.parts.iter();
    let (mut parts, orphans): (Vec<_>, Vec<_>) = links
        .map(|(&part, link)| (link.root, link.place, part))
        .partition(|&(root, ..)| exists(root));
    parts.sort_unstable();
    let lost: Vec<Entity> =
        parts.iter().map(|&(.., part)| part).filter(|&part| !exists(part)).collect();
    let new: EntityHashMap<Entity> =
        lost.into_iter().map(|old| (old, world.spawn_empty().id())).collect();
    let mut physics = world.resource_mut::<Physics>();
    orphans.iter().for_each(|(.., part)| _ = physics.directory_mut().parts.remove(part));
    physics.map_entities(&new);

    for ragdoll in parts.chunk_by(|a, b| a.0 == b.0) {
        let all: Vec<Entity> =
            ragdoll.iter().map(|(.., part)| *new.get(part).unwrap_or(part)).collect();
        let mut root = world.entity_mut(ragdoll[0].0);
        if root.get::<RagdollParts>().is_none_or(|now| **now != all) {
            root.detach_all_related::<RagdollPartOf>().add_related::<RagdollPartOf>(&all);
        }
        all.into_iter().for_each(|part| _ = put_back(world, part));
    }
}

/// Undoes a despawn or a change of mode. `None` if there is nothing to go back to.
fn put_back(world: &mut World, part: Entity) -> Option<()> {
    let physics = world.resource::<Physics>();
    let link = physics.directory.parts.get(&part)?.clone();
    let mode = world.get::<RagdollBone>(part).map(|own| own.mode);
    if mode == Some(link.mode) {
        return Some(());
    }
    let (seen, inbox) = (*physics.seen.get(part)?, physics.inbox.clone());
    let body = physics.directory.link(part).map(|body| (body.kind, body.settings));

    let known = inbox.lock().len();
    let mut own = world.get_entity_mut(part).ok()?;
    if mode.is_none() {
        link.remains.insert_into(&mut own);
        if let Some(mut joint) = own.get_mut::<Joint>() {
            (joint.first, joint.second) = (link.above, part);
        }
    }
    let bone = RagdollBone { bone: link.bone, mode: link.mode, ..*own.get()? };
    own.insert((bone, link.mode.settings(bone.share), seen.transform))
        .insert((LinearVelocity(seen.linear), AngularVelocity(seen.angular)));
    // The game may have overridden what the mode sets.
    if let Some((kind, settings)) = body {
        own.insert((kind, CollisionLayers::new(settings.layer, settings.collides_with)));
        settings.mass.into_iter().for_each(|mass| _ = own.insert(Mass(mass)));
    }
    show_sleep(world, &inbox, part, seen.asleep);
    // It has not arrived anew.
    inbox.lock().extract_if(known.., |(entity, _)| *entity == part).for_each(drop);
    Some(())
}
