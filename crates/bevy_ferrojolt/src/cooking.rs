//! Turns colliders into shapes, and lets equal ones share a shape, which also makes a step faster.
//!
//! Nothing here is rolled back, so what it gives must follow from its arguments alone.

use crate::changes::{Change, Stale};
use crate::collider::mesh::Triangles;
use crate::collider::{Collider, ColliderDisabled, CookedShape, MeshCollider, scale, solid};
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{PhysicsSync, Stage, SyncStage};
use crate::stand_ins::{Job, Outcome, StandIns};
use crate::written::Written;
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, LoadState, UntypedAssetId};
use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use ferrojolt::{Shape, ShapeError};
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

/// Past this many sizes the cache starts again, so that ever new ones do not fill memory.
const MAX_PRIMITIVES: usize = 1024;

pub(crate) enum Loaded {
    Ready(Arc<Collider>, Shape),
    Waiting,
    Failed(String),
}

/// A collider as it was last read.
struct Made {
    written: Tick,
    source: Arc<Collider>,
    /// `None` if it comes from an asset.
    shape: Option<Outcome>,
}

#[derive(Resource, Default)]
pub(crate) struct ShapeCache {
    made: EntityHashMap<Made>,
    meshes: HashMap<AssetId<Mesh>, HashMap<MeshCollider, Job>>,
    /// The meshes that have a job that is wanted.
    wanted: HashSet<AssetId<Mesh>>,
    primitives: HashMap<(Discriminant<Collider>, [u32; 3]), Shape>,
    stand_ins: StandIns,
}

impl ShapeCache {
    pub fn forget(&mut self, entity: Entity) {
        self.made.remove(&entity);
    }

    /// If it `is_solid`, an asset comes with hulls for its meshes.
    pub fn load(
        &mut self,
        world: &World,
        entity: Entity,
        collider: &Ref<Collider>,
        is_solid: bool,
    ) -> Loaded {
        let written = collider.last_changed();
        let known = self
            .made
            .remove(&entity)
            .filter(|made| made.written == written || *made.source == **collider);
        let Made { source, shape, .. } = known.unwrap_or_else(|| {
            let shape =
                self.shape_of(collider).map(|shape| shape.map_err(|cause| cause.to_string()));
            Made { written, source: Arc::new(Collider::clone(collider)), shape }
        });
        self.made.insert(entity, Made { written, source: source.clone(), shape: shape.clone() });
        let outcome = shape.or_else(|| self.of_asset(world, &source, is_solid));
        let state = || Some(world.get_resource::<AssetServer>()?.load_state(source.asset()?));
        match outcome {
            Some(Ok(shape)) => Loaded::Ready(source, shape),
            Some(Err(cause)) => Loaded::Failed(cause),
            None => match state() {
                Some(LoadState::Failed(cause)) => Loaded::Failed(cause.to_string()),
                _ => Loaded::Waiting,
            },
        }
    }

    /// `None` until it is there.
    fn of_asset(&mut self, world: &World, collider: &Collider, is_solid: bool) -> Option<Outcome> {
        let (source, outcome) = match *collider {
            Collider::Cooked(ref handle) => {
                let shape = world.get_resource::<Assets<CookedShape>>()?.get(handle)?;
                ((handle.id().untyped(), None), Ok(shape.0.clone()))
            }
            Collider::FromMesh { ref mesh, kind } => {
                ((mesh.id().untyped(), Some(kind)), self.cooked(mesh.id(), kind)?)
            }
            _ => {
                let rule = "a part of a compound must not come from an asset; make it a child";
                return Some(Err(rule.into()));
            }
        };
        match outcome {
            Ok(shape) if is_solid => self.stand_ins.of_asset(source, &shape),
            outcome => Some(outcome),
        }
    }

    /// A collider's shape at a scale. If it `is_solid`, hulls stand in for its meshes.
    pub fn fitted(
        &mut self,
        source: &Collider,
        unscaled: &Shape,
        scale: Vec3,
        is_solid: bool,
    ) -> Outcome {
        let shape = match is_solid && solid::has_triangles(unscaled) {
            true => self.stand_ins.now(unscaled)?,
            false => unscaled.clone(),
        };
        if scale::is_same(Vec3::ONE, scale) {
            return Ok(shape);
        }
        let resized = source.resized(scale).and_then(|own| self.shape_of(&own));
        resized
            .unwrap_or_else(|| scale::scaled(&shape, scale))
            .map_err(|cause| format!("at a scale of {scale}: {cause}"))
    }

    /// As [`Collider::shape`].
    pub fn shape_of(&mut self, collider: &Collider) -> Option<Result<Shape, ShapeError>> {
        let numbers = match *collider {
            Collider::Cuboid { size } => size.to_array(),
            Collider::Sphere { radius } => [radius; 3],
            Collider::Capsule { radius, length: height }
            | Collider::Cylinder { radius, height }
            | Collider::Cone { radius, height } => [radius, height, 0.0],
            _ => return collider.shape(),
        };
        let key = (discriminant(collider), numbers.map(f32::to_bits));
        if let Some(shape) = self.primitives.get(&key) {
            return Some(Ok(shape.clone()));
        }
        if self.primitives.len() == MAX_PRIMITIVES {
            self.primitives.clear();
        }
        Some(collider.shape()?.inspect(|shape| _ = self.primitives.insert(key, shape.clone())))
    }

    /// `None` until it is done.
    fn cooked(&mut self, mesh: AssetId<Mesh>, kind: MeshCollider) -> Option<Outcome> {
        let job = self.meshes.entry(mesh).or_default().entry(kind).or_insert(Job::Wanted);
        match job {
            Job::Wanted => {
                self.wanted.insert(mesh);
                None
            }
            Job::Running(_) => job.poll().map(|outcome| {
                outcome.inspect(|shape| self.stand_ins.foresee((mesh.untyped(), Some(kind)), shape))
            }),
            Job::Done(outcome) => Some(outcome.clone()),
        }
    }
}

#[derive(TypePath)]
struct CookedShapeLoader;

impl AssetLoader for CookedShapeLoader {
    type Asset = CookedShape;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<CookedShape> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(CookedShape(Shape::restore_binary_state(&bytes)?))
    }

    fn extensions(&self) -> &[&str] {
        &["shape"]
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ShapeCache>()
        .arrives::<Collider>()
        .watch_value::<Collider>(Change::Collider)
        .watch_presence::<ColliderDisabled>(Change::Body(Stale::BUILD))
        .add_systems(First, start_cooking)
        .add_systems(PhysicsSync, note_stand_ins.in_set(SyncStage::Loading))
        .add_systems(PostStartup, start_cooking.before(Stage::Sync));
}

/// Does nothing until there is an `AssetServer`, and nothing a second time.
pub(crate) fn add_assets(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<AssetServer>() && !world.contains_resource::<Assets<CookedShape>>()
    {
        app.init_asset::<CookedShape>()
            .register_asset_loader(CookedShapeLoader)
            .add_systems(Last, watch_assets);
    }
}

fn note_stand_ins(mut cache: ResMut<ShapeCache>, mut physics: ResMut<Physics>) {
    physics.bypass_change_detection().loading |= cache.stand_ins.is_busy();
}

fn start_cooking(
    mut cache: ResMut<ShapeCache>,
    meshes: Option<Res<Assets<Mesh>>>,
    colliders: Written<Collider>,
) {
    cache.stand_ins.start_jobs();
    let Some(assets) = meshes else { return };
    colliders.for_each(|_, collider| {
        if let Collider::FromMesh { mesh, kind } = collider {
            cache.cooked(mesh.id(), *kind);
        }
    });
    let ShapeCache { meshes, wanted, .. } = &mut *cache;
    for id in wanted.drain() {
        let (Some(mesh), Some(jobs)) = (assets.get(id), meshes.get_mut(&id)) else { continue };
        for (&kind, job) in jobs.iter_mut().filter(|(_, job)| matches!(job, Job::Wanted)) {
            let triangles = Triangles::of(mesh).map_err(|cause| cause.to_string());
            *job = Job::start(move || {
                let shape =
                    triangles.and_then(|own| own.cook(kind).map_err(|cause| cause.to_string()));
                shape.map_err(|cause| format!("its Mesh: {cause}"))
            });
        }
    }
}

/// Runs in every frame, so that it misses no message at a low tick rate.
fn watch_assets(
    mut cooked: MessageReader<AssetEvent<CookedShape>>,
    mut meshes: Option<MessageReader<AssetEvent<Mesh>>>,
    mut cache: ResMut<ShapeCache>,
    shapes: Res<Assets<CookedShape>>,
    colliders: Query<(Entity, &Collider)>,
    physics: Res<Physics>,
) {
    let mut modified: HashSet<UntypedAssetId> = HashSet::new();
    for event in cooked.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                shapes
                    .get(id)
                    .inspect(|shape| cache.stand_ins.foresee((id.untyped(), None), shape));
                modified.extend(event.is_modified(id).then_some(id.untyped()));
            }
            AssetEvent::Removed { id } => cache.stand_ins.forget(id.untyped()),
            _ => {}
        }
    }
    for event in meshes.iter_mut().flat_map(|events| events.read()) {
        match *event {
            AssetEvent::Modified { id } => {
                let Some(jobs) = cache.meshes.get_mut(&id) else { continue };
                jobs.values_mut().for_each(|job| *job = Job::Wanted);
                cache.wanted.insert(id);
                modified.insert(id.untyped());
            }
            AssetEvent::Removed { id } => {
                cache.meshes.remove(&id);
                cache.stand_ins.forget(id.untyped());
            }
            _ => {}
        }
    }
    if !modified.is_empty() {
        let uses = |collider: &Collider| collider.asset().is_some_and(|id| modified.contains(&id));
        let users = colliders.iter().filter(|(_, collider)| uses(collider));
        physics.inbox.lock().extend(users.map(|(entity, _)| (entity, Change::Collider)));
    }
}
