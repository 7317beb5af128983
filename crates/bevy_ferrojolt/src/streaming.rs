//! Levels that are loaded only where something moves.

use crate::body::RigidBody;
use crate::directory::Role;
use crate::faults::{PhysicsFault, Trouble};
use crate::frame::{Frame, Frames};
use crate::macros::{builders, markers};
use crate::physics::Physics;
use crate::registry::{Register, Registry};
use crate::schedule::{AddStage, Stage, delta_time};
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, LoadState};
use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashMap;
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
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct StreamedPack {
    path: PathBuf,
    #[cfg_attr(
        feature = "serialize",
        serde(
            skip_deserializing,
            skip_serializing_if = "Option::is_none",
            serialize_with = "refuse_handle"
        )
    )]
    asset: Option<Handle<CookedPack>>,
}

impl Unpin for StreamedPack {}

#[cfg(feature = "serialize")]
fn refuse_handle<S: serde::Serializer>(
    _: &Option<Handle<CookedPack>>,
    _: S,
) -> Result<S::Ok, S::Error> {
    Err(serde::ser::Error::custom("a StreamedPack from an asset can only be saved by reflection"))
}

/// A `.pack` file as an asset. Its bytes stay in memory, and its tiles are unpacked as they are needed.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct CookedPack(pub Pack);

#[derive(TypePath)]
struct CookedPackLoader;

impl AssetLoader for CookedPackLoader {
    type Asset = CookedPack;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<CookedPack> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(CookedPack(Pack::from_reader(std::io::Cursor::new(bytes))?))
    }

    fn extensions(&self) -> &[&str] {
        &["pack"]
    }
}

impl StreamedPack {
    /// The pack at `path` in the file system. It is no asset path: a relative one starts at the working
    /// directory, as in `"assets/level.pack"`.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), asset: None }
    }

    /// A pack from any source of assets, once it has loaded, and again when it is reloaded.
    pub fn from_asset(pack: Handle<CookedPack>) -> Self {
        Self { path: PathBuf::new(), asset: Some(pack) }
    }

    /// The file, if it is read from one.
    pub fn path(&self) -> Option<&Path> {
        self.asset.is_none().then_some(&self.path)
    }
}

/// Keeps the level loaded around an entity that is no body, such as a camera.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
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

pub(crate) fn plugin(app: &mut App) {
    app.role::<Streamed>(|own| own.contains::<Streamed>().then_some(Role::Streamed))
        .ground::<StreamedPack>(sync_pack)
        .component::<StreamingFocus>()
        .init_resource::<Stranded>()
        .init_resource::<Packs>()
        .add_stage(Stage::Stream, stream_level)
        .add_stage(Stage::Hold, hold_soft_bodies);
}

/// Does nothing until there is an `AssetServer`, and nothing a second time.
pub(crate) fn add_assets(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<AssetServer>() && !world.contains_resource::<Assets<CookedPack>>()
    {
        app.init_asset::<CookedPack>()
            .register_asset_loader(CookedPackLoader)
            .add_systems(Last, watch_packs);
    }
}

fn watch_packs(
    mut events: MessageReader<AssetEvent<CookedPack>>,
    mut packs: Query<&mut StreamedPack>,
) {
    for event in events.read() {
        let is_reloaded =
            |own: &Mut<StreamedPack>| own.asset.as_ref().is_some_and(|own| event.is_modified(own));
        packs.iter_mut().filter(is_reloaded).for_each(|mut own| own.set_changed());
    }
}

#[derive(Resource, Default)]
struct Packs(EntityHashMap<Tiles>);

/// What has become of a [`StreamedPack`].
#[derive(Debug, Default)]
struct Tiles {
    /// When the component was written. Each time, it is opened anew.
    written: Option<Tick>,
    pack: Option<Pack>,
    /// The length and time of a file that was refused, and why. An index is too large to read each tick.
    refused: Option<((u64, Option<SystemTime>), String)>,
    /// Those that the tiles have.
    settings: Option<BodySettings>,
    tiles: Vec<ObjectId>,
}

impl Tiles {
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

    /// `None` while it is loading.
    fn find(&mut self, world: &World, source: &StreamedPack) -> Result<Option<Pack>, String> {
        let Some(handle) = &source.asset else {
            return self
                .open(&source.path)
                .map(Some)
                .map_err(|cause| format!("{}: {cause}", source.path.display()));
        };
        let pack = world.get_resource::<Assets<CookedPack>>().and_then(|all| all.get(handle));
        match world.get_resource::<AssetServer>().map(|server| server.load_state(handle)) {
            Some(LoadState::Failed(cause)) if pack.is_none() => Err(cause.to_string()),
            _ => Ok(pack.map(|pack| pack.0.clone())),
        }
    }

    /// If the settings are refused, the tiles keep those that they have.
    fn insert(
        &mut self,
        physics: &mut Physics,
        entity: Entity,
        pack: &Pack,
        settings: BodySettings,
    ) -> Result<(), StreamError> {
        let tiles = physics.streamer_mut()?.0.insert_pack(pack, &settings)?;
        self.remove(physics);
        physics.level.entities.extend(tiles.iter().map(|&id| (id, entity)));
        (self.tiles, self.settings) = (tiles, Some(settings));
        Ok(())
    }

    fn remove(&mut self, physics: &mut Physics) {
        self.tiles.drain(..).for_each(|id| physics.remove_object(id));
    }
}

fn sync_pack(
    world: &mut World,
    physics: &mut Physics,
    registry: &Registry,
    entity: Entity,
    is_live: bool,
) -> bool {
    let mut tiles = world.resource_mut::<Packs>().0.remove(&entity).unwrap_or_default();
    let source = world
        .get_entity(entity)
        .ok()
        .filter(|_| is_live)
        .and_then(|own| own.get_ref::<StreamedPack>());
    let written = source.as_ref().map(|source| source.last_changed());
    if tiles.written != written {
        std::mem::replace(&mut tiles, Tiles { written, ..default() }).remove(physics);
    }
    let Some(source) = source else { return false };
    let settings = registry.describe(world.entity(entity), RigidBody::Static, std::iter::empty());
    if tiles.settings != Some(settings) {
        match tiles.find(world, &source) {
            Ok(Some(pack)) => {
                tiles
                    .insert(physics, entity, &pack, settings)
                    .unwrap_or_else(|cause| physics.report(entity, cause));
            }
            Ok(None) => physics.await_ground(Vec3::ZERO),
            Err(cause) => physics.report(entity, cause),
        }
    }
    let again = tiles.settings != Some(settings);
    world.resource_mut::<Packs>().0.insert(entity, tiles);
    again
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
fn hold_soft_bodies(mut physics: ResMut<Physics>, mut stranded: ResMut<Stranded>) {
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

fn stream_level(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    focuses: Query<(Entity, &StreamingFocus)>,
    frames: Frames,
    mut stranded: ResMut<Stranded>,
    mut points: Local<EntityHashMap<PointId>>,
) {
    stranded.bodies.clear();
    let Physics { world, level, faults, .. } = &mut *physics;
    let Some(streamer) = &mut level.streamer else { return };

    points
        .retain(|&entity, &mut id| focuses.contains(entity) || streamer.remove_point(id).is_err());
    for (entity, focus) in &focuses {
        let Some(position) = Frame::in_query(entity, &frames).map(|frame| frame.pose().position)
        else {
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
                match level.entities.get(&gap.object) {
                    Some(&level) => faults.raise(PhysicsFault::new(level, gap.cause)),
                    None => faults.raise_for_world(Trouble::Streaming, gap.cause),
                }
            }
        }
        Err(cause) => faults.raise_for_world(Trouble::Streaming, cause),
    }
}
