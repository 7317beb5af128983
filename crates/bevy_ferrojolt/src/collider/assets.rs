//! Shapes from assets: cooked files, and Bevy's meshes.

use super::{Collider, MeshCollider, ShapeCache};
use crate::sync::{Change, Pending};
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext, LoadState, UntypedAssetId};
use bevy::mesh::PrimitiveTopology;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use ferrojolt::Shape;
use ferrojolt_cook::{CookOptions, Model, ShapeType, cook_model};

/// A `.shape` file, as `ferrojolt cook` or [`Shape::save_binary_state`] writes it. Any file is safe to load.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct CookedShape(pub Shape);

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

pub(crate) fn install_assets(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<AssetServer>() && !world.contains_resource::<Assets<CookedShape>>()
    {
        app.init_asset::<CookedShape>()
            .register_asset_loader(CookedShapeLoader)
            .add_systems(Last, watch_assets);
    }
}

/// Runs in every frame, so that it misses no message at a low tick rate.
fn watch_assets(
    mut cooked: MessageReader<AssetEvent<CookedShape>>,
    meshes: Option<MessageReader<AssetEvent<Mesh>>>,
    mut cache: ResMut<ShapeCache>,
    colliders: Query<(Entity, &Collider)>,
    mut pending: ResMut<Pending>,
) {
    let mut modified: HashSet<UntypedAssetId> = HashSet::new();
    for event in cooked.read() {
        if let AssetEvent::Modified { id } = *event {
            modified.insert(id.untyped());
        }
    }
    for event in
        meshes.into_iter().flat_map(|mut events| events.read().copied().collect::<Vec<_>>())
    {
        match event {
            AssetEvent::Modified { id } if cache.meshes.remove(&id).is_some() => {
                _ = modified.insert(id.untyped())
            }
            AssetEvent::Removed { id } => _ = cache.meshes.remove(&id),
            _ => {}
        }
    }
    if !modified.is_empty() {
        let uses = |collider: &Collider| collider.asset().is_some_and(|id| modified.contains(&id));
        let users = colliders.iter().filter(|(_, collider)| uses(collider));
        pending.changes.extend(users.map(|(entity, _)| (entity, Change::Collider)));
    }
}

impl Collider {
    fn asset(&self) -> Option<UntypedAssetId> {
        match self {
            Self::FromMesh { mesh, .. } => Some(mesh.id().untyped()),
            Self::Cooked(shape) => Some(shape.id().untyped()),
            _ => None,
        }
    }

    /// `None` while its asset is not there.
    pub(super) fn load(
        &self,
        world: &World,
        cache: &mut ShapeCache,
    ) -> Option<Result<Shape, String>> {
        match self {
            Self::Cooked(handle) => {
                Some(Ok(world.get_resource::<Assets<CookedShape>>()?.get(handle)?.0.clone()))
            }
            Self::FromMesh { mesh: handle, kind } => {
                let mesh = world.get_resource::<Assets<Mesh>>()?.get(handle)?;
                let shapes = cache.meshes.entry(handle.id()).or_default();
                let cook = || cook(mesh, *kind).map_err(|cause| format!("its Mesh: {cause}"));
                Some(shapes.entry(*kind).or_insert_with(cook).clone())
            }
            _ => Some(cache.shape_of(self)?.map_err(|cause| cause.to_string())),
        }
    }

    /// Why its asset will not come, if that is known.
    pub(super) fn load_failure(&self, world: &World) -> Option<String> {
        match world.get_resource::<AssetServer>()?.load_state(self.asset()?) {
            LoadState::Failed(cause) => Some(cause.to_string()),
            _ => None,
        }
    }
}

fn cook(mesh: &Mesh, kind: MeshCollider) -> Result<Shape, Box<dyn std::error::Error>> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3();
    let positions: Vec<Vec3> =
        positions.ok_or("its positions must be Float32x3")?.iter().map(|&at| at.into()).collect();
    let indices: Vec<u32> = match mesh.try_indices_option()? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let triangles: Vec<[u32; 3]> = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => strips(&indices, positions.len()),
        other => return Err(format!("its topology is {other:?}, must be of triangles").into()),
    };
    let shape = match kind {
        MeshCollider::Trimesh | MeshCollider::TwoSidedTrimesh => ShapeType::Mesh,
        MeshCollider::ConvexHull => ShapeType::ConvexHull,
        MeshCollider::Decomposition => ShapeType::Decomposition,
    };
    let options =
        CookOptions::default().shape(shape).one_sided(kind != MeshCollider::TwoSidedTrimesh);
    Ok(cook_model(Model::new(&positions, &triangles)?, &options)?.shape)
}

/// The highest index of either width starts a new strip.
fn strips(indices: &[u32], vertex_count: usize) -> Vec<[u32; 3]> {
    let restarts = |&index: &u32| index == u32::MAX || (index == 0xffff && vertex_count <= 0xffff);
    let triangles = indices.split(restarts).flat_map(|strip| strip.windows(3).enumerate());
    triangles.map(|(at, own)| [own[at % 2], own[1 - at % 2], own[2]]).collect()
}
