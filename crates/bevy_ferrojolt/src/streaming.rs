//! Levels that are loaded only where something moves.

use crate::Physics;
use crate::body::markers;
use crate::frame::Frame;
use crate::step::delta_time;
use crate::sync::describe;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use ferrojolt_streaming::{Holder, ObjectId, Pack, PointId, StreamError};
use std::path::PathBuf;

markers! {
    /// Keeps a static body in the world only while an awake body, a character or a [`StreamingFocus`] is
    /// near. Elsewhere queries do not find it.
    Streamed;
}

/// A level that `ferrojolt cook --tile` made, whose tiles are read from this file as they are needed.
///
/// The tiles lie where they were cooked, whatever the entity's `Transform`. They take its
/// [`Friction`](crate::Friction), layers and the like, and answer as this entity. If a tile is damaged,
/// that is a [`PhysicsFault`](crate::PhysicsFault), and the bodies near it are put to sleep.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct StreamedPack(pub PathBuf);

/// Keeps the level loaded around an entity that is no body, such as a camera.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
pub struct StreamingFocus {
    /// In metres.
    pub radius: f32,
}

pub(crate) fn remove_object(physics: &mut Physics, id: ObjectId) {
    physics.directory.object_entities.remove(&id);
    // The user may have removed it from the streamer already.
    _ = physics.streamer().and_then(|(streamer, world)| streamer.remove(world, id));
}

pub(crate) fn sync_pack(physics: &mut Physics, world: &World, entity: Entity) {
    let old = physics.directory.packs.remove(&entity).unwrap_or_default();
    old.into_iter().for_each(|id| remove_object(physics, id));
    let Some(own) = world.get_entity(entity).ok().filter(|own| !own.contains::<Disabled>()) else {
        return;
    };
    let Some(StreamedPack(path)) = own.get() else { return };
    let mut insert = || -> Result<_, Box<dyn std::error::Error>> {
        let settings = describe(own, crate::RigidBody::Static, false);
        Ok(physics.streamer()?.0.insert_pack(&Pack::open(path)?, &settings)?)
    };
    match insert() {
        Ok(ids) => {
            physics.directory.object_entities.extend(ids.iter().map(|&id| (id, entity)));
            physics.directory.packs.insert(entity, ids);
        }
        Err(cause) => physics.report(entity, format_args!("{}: {cause}", path.display())),
    }
}

pub(crate) fn stream_level(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    focuses: Query<(Entity, &StreamingFocus)>,
    frames: Query<(Option<&Transform>, Option<&ChildOf>)>,
    mut points: Local<EntityHashMap<PointId>>,
) {
    let Physics { world, directory, .. } = &mut *physics;
    let Some(streamer) = &mut directory.streamer else { return };
    let mut faults = Vec::new();

    points
        .retain(|&entity, &mut id| focuses.contains(entity) || streamer.remove_point(id).is_err());
    let look_up = |at| {
        let (transform, parent) = frames.get(at).unwrap_or_default();
        (transform.copied(), parent.map(ChildOf::parent))
    };
    for (entity, focus) in &focuses {
        let Some(position) = Frame::of(entity, look_up).map(|frame| frame.pose().position) else {
            continue;
        };
        let outcome = match points.get(&entity) {
            Some(&id) => streamer.move_point(id, position, focus.radius),
            None => {
                streamer.add_point(position, focus.radius).map(|id| _ = points.insert(entity, id))
            }
        };
        faults.extend(outcome.err().map(|cause| (entity, cause.to_string())));
    }

    match streamer.update(world, delta_time(&time)) {
        Ok(()) => {}
        Err(StreamError::Missing(gaps)) => {
            for gap in gaps {
                for holder in gap.holders {
                    if let Holder::Body(id) = holder
                        && let Ok(mut body) = world.body_mut(id)
                    {
                        body.sleep();
                    }
                }
                let level = directory.object_entities.get(&gap.object).copied();
                faults.push((level.unwrap_or(directory.anonymous), gap.cause));
            }
        }
        Err(cause) => faults.push((directory.anonymous, cause.to_string())),
    }
    faults.into_iter().for_each(|(entity, cause)| physics.report(entity, cause));
}
