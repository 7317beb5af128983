//! Shapes from Bevy's meshes.

use bevy::ecs::VariantDefaults;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use ferrojolt::Shape;
use ferrojolt_cook::{CookOptions, Model, ShapeType, cook_model};

/// What to make of a `Mesh`.
#[derive(Reflect, VariantDefaults, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default, Debug, PartialEq)]
#[non_exhaustive]
pub enum MeshCollider {
    /// Its triangles, welded. They collide from both sides. A dynamic body gets their hull.
    #[default]
    Trimesh,
    /// One convex hull around it.
    ConvexHull,
    /// Several hulls, which leave its hollows free. This can take seconds, so consider cooking it
    /// beforehand. It needs the feature `decomposition`.
    Decomposition,
    /// Like [`Trimesh`](Self::Trimesh), but bodies pass through its triangles from behind.
    OneSidedTrimesh,
    /// A shape around each set of triangles that hang together.
    Islands(IslandShape),
}

/// The shapes of [`MeshCollider::Islands`].
#[derive(Reflect, VariantDefaults, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default, Debug, PartialEq)]
#[non_exhaustive]
pub enum IslandShape {
    /// Convex hulls.
    #[default]
    ConvexHull,
    /// Boxes, turned to fit.
    Cuboid,
    /// Balls.
    Sphere,
    /// Capsules, turned to fit.
    Capsule,
}

/// A copy of what collision needs of a mesh.
pub(crate) struct Triangles {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Triangles {
    pub fn of(mesh: &Mesh) -> Result<Self, Box<dyn std::error::Error>> {
        let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3();
        let positions: Vec<Vec3> = positions
            .ok_or("its positions must be Float32x3")?
            .iter()
            .map(|&at| at.into())
            .collect();
        let indices: Vec<u32> = match mesh.try_indices_option()? {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        let triangles: Vec<[u32; 3]> = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
            PrimitiveTopology::TriangleStrip => strips(&indices, positions.len()),
            other => return Err(format!("its topology is {other:?}, must be of triangles").into()),
        };
        Ok(Self { positions, triangles })
    }

    pub fn cook(&self, kind: MeshCollider) -> Result<Shape, ferrojolt_cook::Error> {
        let (model, options) =
            (Model::new(&self.positions, &self.triangles)?, CookOptions::default());
        let (model, options) = match kind {
            MeshCollider::Trimesh => (model, options.shape(ShapeType::Mesh)),
            MeshCollider::OneSidedTrimesh => {
                (model, options.shape(ShapeType::Mesh).one_sided(true))
            }
            MeshCollider::ConvexHull => (model, options.shape(ShapeType::ConvexHull)),
            MeshCollider::Decomposition => (model, options.shape(ShapeType::Decomposition)),
            MeshCollider::Islands(shape) => {
                let name = match shape {
                    IslandShape::ConvexHull => "UCX_mesh",
                    IslandShape::Cuboid => "UBX_mesh",
                    IslandShape::Sphere => "USP_mesh",
                    IslandShape::Capsule => "UCP_mesh",
                };
                (model.with_name(name)?, options)
            }
        };
        Ok(cook_model(model, &options)?.shape)
    }
}

/// The highest index of either width starts a new strip.
fn strips(indices: &[u32], vertex_count: usize) -> Vec<[u32; 3]> {
    let restarts = |&index: &u32| index == u32::MAX || (index == 0xffff && vertex_count <= 0xffff);
    let triangles = indices.split(restarts).flat_map(|strip| strip.windows(3).enumerate());
    triangles.map(|(at, own)| [own[at % 2], own[1 - at % 2], own[2]]).collect()
}
