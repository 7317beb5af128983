//! The shapes of entities.

mod assembly;
mod assets;
mod cache;
mod scale;

pub(crate) use assembly::{Assembly, Part};
pub use assets::CookedShape;
pub(crate) use assets::install_assets;
pub(crate) use cache::ShapeCache;

use crate::body::markers;
use crate::sync::Seen;
use bevy::prelude::*;
use ferrojolt::{Shape, ShapeError};

/// How far a half space reaches from its origin, in metres. Tilted, it still fits the limit on shapes.
const HALF_SPACE_REACH: f32 = 1000.0;

/// The shape of an entity, scaled by its `Transform` and those of its ancestors. Sizes are full lengths.
///
/// It is part of the nearest [`RigidBody`](crate::RigidBody) on the entity or above it, whose friction,
/// layers and other settings it has. Without one it is a static body of its own.
///
/// A round shape under a scale that would not keep it round becomes a convex hull.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Debug)]
#[require(Transform, Seen)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of the constructors")]
pub enum Collider {
    /// See [`cuboid`](Self::cuboid).
    #[non_exhaustive]
    Cuboid { size: Vec3 },
    /// See [`sphere`](Self::sphere).
    #[non_exhaustive]
    Sphere { radius: f32 },
    /// See [`capsule`](Self::capsule).
    #[non_exhaustive]
    Capsule { radius: f32, length: f32 },
    /// See [`cylinder`](Self::cylinder).
    #[non_exhaustive]
    Cylinder { radius: f32, height: f32 },
    /// See [`cone`](Self::cone).
    #[non_exhaustive]
    Cone { radius: f32, height: f32 },
    /// See [`half_space`](Self::half_space).
    #[non_exhaustive]
    HalfSpace { normal: Dir3 },
    /// See [`convex_hull`](Self::convex_hull).
    #[non_exhaustive]
    ConvexHull { points: Vec<Vec3> },
    /// See [`trimesh`](Self::trimesh).
    #[non_exhaustive]
    Trimesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    /// See [`from_mesh`](Self::from_mesh).
    #[non_exhaustive]
    FromMesh { mesh: Handle<Mesh>, kind: MeshCollider },
    /// See [`cooked`](Self::cooked).
    Cooked(Handle<CookedShape>),
    /// Any shape of [`ferrojolt`], such as a height field. Make it with `Collider::from(shape)`.
    Shape(SharedShape),
}

/// What to make of a `Mesh`.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MeshCollider {
    /// Its triangles, welded. For bodies that are not dynamic.
    Trimesh,
    /// One convex hull around it.
    ConvexHull,
    /// Several hulls, which leave its hollows free. This can take seconds, so consider cooking it
    /// beforehand. It needs the feature `decomposition`.
    Decomposition,
    /// Like [`Trimesh`](Self::Trimesh), but bodies also meet its triangles from behind.
    TwoSidedTrimesh,
}

/// A [`Shape`] that reflection can copy, and not look into.
#[derive(Reflect, Clone, Debug, Deref)]
#[reflect(opaque, Clone, Debug)]
pub struct SharedShape(pub Shape);

markers! {
    /// Leaves this entity's collider out of its body.
    ColliderDisabled;
}

impl Collider {
    /// A box of this size.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::Cuboid { size: Vec3::new(x, y, z) }
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// An upright capsule, `length` between the centres of its ends.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::Capsule { radius, length }
    }

    /// An upright cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::Cylinder { radius, height }
    }

    /// A cone that points up, with its origin at half its height.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::Cone { radius, height }
    }

    /// Solid ground behind the plane through the origin, out to 1 km. For static bodies.
    pub fn half_space(normal: Dir3) -> Self {
        Self::HalfSpace { normal }
    }

    /// The smallest convex shape that holds the points.
    pub fn convex_hull(points: impl Into<Vec<Vec3>>) -> Self {
        Self::ConvexHull { points: points.into() }
    }

    /// Triangles, counter-clockwise from the front. For bodies that are not dynamic.
    pub fn trimesh(vertices: impl Into<Vec<Vec3>>, triangles: impl Into<Vec<[u32; 3]>>) -> Self {
        Self::Trimesh { vertices: vertices.into(), triangles: triangles.into() }
    }

    /// A shape made from a `Mesh` once that has loaded, and again when it changes. All colliders of one
    /// mesh share it. The mesh must keep its data in the main world, as it does by default.
    pub fn from_mesh(mesh: Handle<Mesh>, kind: MeshCollider) -> Self {
        Self::FromMesh { mesh, kind }
    }

    /// A `.shape` file, once it has loaded, and again when it is reloaded.
    pub fn cooked(shape: Handle<CookedShape>) -> Self {
        Self::Cooked(shape)
    }

    /// Its shape without any scale, as for a [query](crate::SpatialQuery). `None` if it comes from an asset.
    pub fn shape(&self) -> Option<Result<Shape, ShapeError>> {
        Some(match *self {
            Self::Cuboid { size } => Shape::new_box(size / 2.0),
            Self::Sphere { radius } | Self::Capsule { radius, length: 0.0 } => {
                Shape::new_sphere(radius)
            }
            Self::Capsule { radius, length } => Shape::new_capsule(length / 2.0, radius),
            Self::Cylinder { radius, height } => Shape::new_cylinder(height / 2.0, radius),
            Self::Cone { radius, height } => Shape::new_tapered_cylinder(height / 2.0, 0.0, radius),
            Self::HalfSpace { normal } => Shape::new_plane(*normal, 0.0, HALF_SPACE_REACH),
            Self::ConvexHull { ref points } => Shape::new_convex_hull(points),
            Self::Trimesh { ref vertices, ref triangles } => {
                Shape::new_mesh(vertices, triangles).map(|(shape, _dropped)| shape)
            }
            Self::Shape(ref shape) => Ok(shape.0.clone()),
            Self::FromMesh { .. } | Self::Cooked(_) => return None,
        })
    }

    /// The same collider with a scale in its own numbers, where that is exact and better than wrapping it.
    fn resized(&self, scale: Vec3) -> Option<Self> {
        match *self {
            Self::Cuboid { size } => Some(Self::Cuboid { size: size * scale.abs() }),
            Self::Sphere { radius } if scale::is_same(scale.abs(), Vec3::splat(scale.x.abs())) => {
                Some(Self::sphere(radius * scale.x.abs()))
            }
            Self::HalfSpace { normal } => Dir3::new(*normal / scale).ok().map(Self::half_space),
            _ => None,
        }
    }
}

impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self::Shape(SharedShape(shape))
    }
}

impl From<Cuboid> for Collider {
    fn from(cuboid: Cuboid) -> Self {
        Self::Cuboid { size: cuboid.size() }
    }
}

impl From<Sphere> for Collider {
    fn from(sphere: Sphere) -> Self {
        Self::sphere(sphere.radius)
    }
}

impl From<Capsule3d> for Collider {
    fn from(capsule: Capsule3d) -> Self {
        Self::capsule(capsule.radius, 2.0 * capsule.half_length)
    }
}

impl From<Cylinder> for Collider {
    fn from(cylinder: Cylinder) -> Self {
        Self::cylinder(cylinder.radius, 2.0 * cylinder.half_height)
    }
}

impl From<Cone> for Collider {
    fn from(cone: Cone) -> Self {
        Self::cone(cone.radius, cone.height)
    }
}
