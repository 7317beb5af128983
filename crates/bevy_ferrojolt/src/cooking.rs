//! Turns colliders into shapes, and lets equal ones share a shape, which also makes a step faster.
//!
//! Nothing here is rolled back, so what it gives must follow from its arguments alone.

use crate::body::RigidBody;
use crate::changes::{Change, Stale};
use crate::collider::mesh::Triangles;
use crate::collider::{Collider, ColliderDisabled, CookedShape, MeshCollider, scale};
use crate::frame::MAX_ANCESTORS;
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{PhysicsSync, Stage, SyncStage};
use crate::stand_ins::{Job, Outcome, Recent, StandIns};
use crate::written::Written;
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, LoadState, UntypedAssetId};
use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, ParallelSlice, TaskPool};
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
    /// With hulls for its meshes, once a dynamic body has had it.
    solid: Option<Outcome>,
}

impl Made {
    fn new(collider: &Ref<Collider>, shape: Option<Result<Shape, ShapeError>>) -> Self {
        Self {
            written: collider.last_changed(),
            source: Arc::new(Collider::clone(collider)),
            shape: shape.map(|shape| shape.map_err(|cause| cause.to_string())),
            solid: None,
        }
    }

    fn is_of(&self, collider: &Ref<Collider>) -> bool {
        self.written == collider.last_changed() || *self.source == **collider
    }

    fn outcome(&mut self, is_solid: bool, recent: &mut Recent) -> Option<Outcome> {
        Some(match self.shape.as_ref()? {
            Ok(shape) if is_solid => {
                self.solid.get_or_insert_with(|| recent.stand_in(shape)).clone()
            }
            outcome => outcome.clone(),
        })
    }
}

#[derive(Resource, Default)]
pub(crate) struct ShapeCache {
    made: EntityHashMap<Made>,
    meshes: HashMap<AssetId<Mesh>, HashMap<MeshCollider, Job>>,
    /// The meshes that have a job that is wanted.
    wanted: HashSet<AssetId<Mesh>>,
    primitives: HashMap<(Discriminant<Collider>, [u32; 3]), Shape>,
    stand_ins: StandIns,
    recent: Recent,
}

impl ShapeCache {
    pub fn forget(&mut self, entity: Entity) {
        self.made.remove(&entity);
    }

    /// If it `is_solid`, hulls stand in for its meshes.
    pub fn load(
        &mut self,
        world: &World,
        entity: Entity,
        collider: &Ref<Collider>,
        is_solid: bool,
    ) -> Loaded {
        let known = self.made.remove(&entity).filter(|made| made.is_of(collider));
        let mut made = known.unwrap_or_else(|| Made::new(collider, self.shape_of(collider)));
        let (source, shape) = (made.source.clone(), made.outcome(is_solid, &mut self.recent));
        self.made.insert(entity, Made { written: collider.last_changed(), ..made });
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

    /// A collider's shape at a scale.
    pub fn fitted(&mut self, source: &Collider, unscaled: &Shape, scale: Vec3) -> Outcome {
        if scale::is_same(Vec3::ONE, scale) {
            return Ok(unscaled.clone());
        }
        let resized = source.resized(scale).and_then(|own| self.shape_of(&own));
        resized
            .unwrap_or_else(|| scale::scaled(unscaled, scale))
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
        .add_systems(First, (start_cooking, cook_values).chain())
        .add_systems(PhysicsSync, note_stand_ins.in_set(SyncStage::Loading))
        .add_systems(PostStartup, (start_cooking, cook_values).chain().before(Stage::Sync));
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

/// Waits for them, since a collider that is given by value is there in the next tick, for each peer.
fn cook_values(
    mut cache: ResMut<ShapeCache>,
    written: Written<Collider>,
    colliders: Query<Ref<Collider>>,
    (kinds, parents): (Query<&RigidBody>, Query<&ChildOf>),
) {
    let mut due = Vec::new();
    written.for_each(|entity, collider| {
        let is_new =
            |own: &Ref<Collider>| !cache.made.get(&entity).is_some_and(|made| made.is_of(own));
        if collider.is_costly()
            && let Some(own) = colliders.get(entity).ok().filter(is_new)
        {
            let above = parents.iter_ancestors(entity).take(MAX_ANCESTORS);
            let kind = [entity].into_iter().chain(above).find_map(|at| kinds.get(at).ok());
            due.push((entity, own, kind == Some(&RigidBody::Dynamic)));
        }
    });
    if due.is_empty() {
        return;
    }
    let made =
        due.par_splat_map(ComputeTaskPool::get_or_init(TaskPool::default), None, |_, some| {
            let mut recent = Recent::default();
            let cook = |(entity, collider, is_solid): &(Entity, Ref<Collider>, bool)| {
                let mut made = Made::new(collider, collider.shape());
                made.outcome(*is_solid, &mut recent);
                (*entity, made)
            };
            some.iter().map(cook).collect::<Vec<_>>()
        });
    cache.made.extend(made.into_iter().flatten());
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

#[cfg(all(test, feature = "serialize"))]
mod tests {
    use super::*;
    use crate::FerrojoltPlugin;
    use ferrojolt::ShapeKind;

    #[test]
    fn a_loaded_collider_and_its_stand_in_are_made_before_the_tick() {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, FerrojoltPlugin::default()));
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
        let text = ron::to_string(&Collider::trimesh(corners, [[0, 1, 2], [0, 3, 1]])).unwrap();
        let world = app.world_mut();
        let parts = [RigidBody::Static, RigidBody::Dynamic].map(|kind| {
            let body = world.spawn(kind).id();
            world.spawn((ron::from_str::<Collider>(&text).unwrap(), ChildOf(body))).id()
        });
        world.run_schedule(First);
        let shapes = parts.map(|part| {
            let Made { shape, solid, .. } = &world.resource::<ShapeCache>().made[&part];
            solid.clone().or(shape.clone()).unwrap().unwrap()
        });
        assert_eq!(shapes.each_ref().map(Shape::kind), [ShapeKind::Mesh, ShapeKind::ConvexHull]);
        world.run_schedule(PhysicsSync);
        for (part, shape) in parts.into_iter().zip(shapes) {
            assert!(world.resource::<Physics>().collider_shape(part).unwrap().0.is_same(&shape));
        }
    }
}
