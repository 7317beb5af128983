//! Levels that are loaded only where something moves.

use crate::body::{builders, markers};
use crate::faults::Trouble;
use crate::frame::Frame;
use crate::step::delta_time;
use crate::sync::describe;
use crate::{Physics, PhysicsFault, RigidBody};
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use ferrojolt::math::RVec3;
use ferrojolt::{BodyId, BodySettings, PhysicsWorld, SoftBodyId};
use ferrojolt_streaming::{Holder, ObjectId, Pack, PackError, PointId, StreamError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

markers! {
    /// Keeps a static body in the world only while an awake body, a character or a [`StreamingFocus`] is
    /// near. Elsewhere queries do not find it.
    Streamed;
}

/// A level that `ferrojolt cook --tile` made, whose tiles are read as they are needed.
///
/// The tiles lie where they were cooked, whatever the entity's `Transform`. They take its
/// [`Friction`](crate::Friction), layers and the like, and answer as this entity. Changing those makes
/// their bodies anew, which wakes what sleeps on them.
///
/// A file that cannot be opened is a [`PhysicsFault`], and is tried until it can. A damaged tile is one
/// too, and the bodies, characters and soft bodies near it are held where they are. Once the file is
/// mended, insert this component again, which opens it anew.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(Component, Debug, PartialEq)]
pub struct StreamedPack {
    path: PathBuf,
}

impl StreamedPack {
    /// The pack at `path` in the file system. It is no asset path: a relative one starts at the working
    /// directory, as in `"assets/level.pack"`.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// The file, if it is read from one.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.path)
    }
}

/// Keeps the level loaded around an entity that is no body, such as a camera.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct StreamingFocus {
    /// In metres.
    pub radius: f32,
}

impl StreamingFocus {
    /// Keeps `radius` metres loaded.
    pub fn new(radius: f32) -> Self {
        Self { radius }
    }

    builders! { radius: f32 }
}

pub(crate) fn remove_object(physics: &mut Physics, id: ObjectId) {
    physics.directory.object_entities.remove(&id);
    // The user may have removed it from the streamer already.
    _ = physics.streamer_mut().and_then(|(streamer, world)| streamer.remove(world, id));
}

/// What has become of a [`StreamedPack`].
#[derive(Debug, Default)]
pub(crate) struct Level {
    /// Whether the component has been written since.
    pub outdated: bool,
    pack: Option<Pack>,
    /// The length and time of a file that was refused, and why. An index is too large to read each tick.
    refused: Option<((u64, Option<SystemTime>), String)>,
    /// Those that the tiles have.
    settings: Option<BodySettings>,
    tiles: Vec<ObjectId>,
}

impl Level {
    fn open(&mut self, path: &Path) -> Result<Pack, String> {
        if let Some(pack) = &self.pack {
            return Ok(pack.clone());
        }
        let file = path.metadata().map_err(|cause| cause.to_string())?;
        let stamp = (file.len(), file.modified().ok());
        if let Some((_, cause)) = self.refused.as_ref().filter(|(known, _)| *known == stamp) {
            return Err(cause.clone());
        }
        match Pack::open(path) {
            Ok(pack) => Ok(self.pack.insert(pack).clone()),
            Err(PackError::Io(cause)) => Err(cause.to_string()),
            Err(cause) => Err(self.refused.insert((stamp, cause.to_string())).1.clone()),
        }
    }

    /// If the settings are refused, the tiles keep those that they have.
    fn update(
        &mut self,
        physics: &mut Physics,
        entity: EntityRef,
        path: &Path,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let settings = describe(entity, RigidBody::Static, false);
        if self.settings != Some(settings) {
            let pack = self.open(path)?;
            let tiles = physics.streamer_mut()?.0.insert_pack(&pack, &settings)?;
            self.remove_tiles(physics);
            physics.directory.object_entities.extend(tiles.iter().map(|&id| (id, entity.id())));
            (self.tiles, self.settings) = (tiles, Some(settings));
        }
        Ok(())
    }

    fn remove_tiles(&mut self, physics: &mut Physics) {
        self.tiles.drain(..).for_each(|id| remove_object(physics, id));
    }
}

/// Returns whether to try again in the next tick.
pub(crate) fn sync_pack(physics: &mut Physics, world: &World, entity: Entity) -> bool {
    let mut level = physics.directory.packs.remove(&entity).unwrap_or_default();
    let own = world.get_entity(entity).ok().filter(|own| !own.contains::<Disabled>());
    let wanted = own.and_then(|own| Some((own, own.get::<StreamedPack>()?)));
    if level.outdated || wanted.is_none() {
        std::mem::take(&mut level).remove_tiles(physics);
    }
    let Some((own, StreamedPack { path })) = wanted else { return false };
    let outcome = level.update(physics, own, path);
    physics.directory.packs.insert(entity, level);
    if let Err(cause) = &outcome {
        physics.report(entity, format_args!("{}: {cause}", path.display()));
    }
    outcome.is_err()
}

/// What is near missing ground in this tick.
#[derive(Resource, Default)]
pub(crate) struct Stranded {
    pub bodies: HashSet<BodyId>,
    /// With the positions and velocities of their vertices before the step.
    soft_bodies: Vec<(SoftBodyId, Vec<RVec3>, Vec<Vec3>)>,
}

impl Stranded {
    fn add(&mut self, world: &mut PhysicsWorld, holder: Holder) {
        match holder {
            Holder::Body(id) => {
                self.bodies.insert(id);
                world.body_mut(id).into_iter().for_each(|mut body| body.sleep());
            }
            Holder::SoftBody(id) if self.soft_bodies.iter().all(|(known, ..)| *known != id) => {
                let Ok(soft) = world.soft_body(id) else { return };
                let (mut positions, mut velocities) = (Vec::new(), Vec::new());
                soft.read_positions(&mut positions);
                soft.read_velocities(&mut velocities);
                self.soft_bodies.push((id, positions, velocities));
            }
            _ => {}
        }
    }
}

/// A soft body cannot be put to sleep, so its step is undone.
pub(crate) fn hold_soft_bodies(mut physics: ResMut<Physics>, mut stranded: ResMut<Stranded>) {
    for (id, positions, velocities) in stranded.soft_bodies.drain(..) {
        if let Ok(mut soft) = physics.soft_body_mut(id)
            && soft.is_active()
        {
            // These were read from it, so they are refused only past the world's limits.
            _ = soft.set_positions(&(0..).zip(positions).collect::<Vec<_>>());
            _ = soft.set_velocities(&(0..).zip(velocities).collect::<Vec<_>>());
        }
    }
}

pub(crate) fn stream_level(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    focuses: Query<(Entity, &StreamingFocus)>,
    frames: Query<(Option<&Transform>, Option<&ChildOf>)>,
    mut stranded: ResMut<Stranded>,
    mut points: Local<EntityHashMap<PointId>>,
) {
    stranded.bodies.clear();
    let Physics { world, directory, faults, .. } = &mut *physics;
    let Some(streamer) = &mut directory.streamer else { return };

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
        if let Err(cause) = outcome {
            faults.raise(PhysicsFault::new(entity, cause));
        }
    }

    match streamer.update(world, delta_time(&time)) {
        Ok(()) => {}
        Err(StreamError::Missing(gaps)) => {
            for gap in gaps {
                gap.holders.into_iter().for_each(|holder| stranded.add(world, holder));
                match directory.object_entities.get(&gap.object) {
                    Some(&level) => faults.raise(PhysicsFault::new(level, gap.cause)),
                    None => faults.raise_for_world(Trouble::Streaming, gap.cause),
                }
            }
        }
        Err(cause) => faults.raise_for_world(Trouble::Streaming, cause),
    }
}
