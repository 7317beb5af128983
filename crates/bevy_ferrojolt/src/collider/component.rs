//! The component that gives an entity a shape.

use super::mesh::MeshCollider;
use super::precooked::{Numbers, Precooked};
use super::{scale, solid};
use crate::macros::markers;
use bevy::asset::UntypedAssetId;
use bevy::prelude::*;
use bytemuck::{bytes_of, cast_slice};
use ferrojolt::{CompoundChild, HeightFieldSettings, MeshSettings, Shape, ShapeError};

/// How far a half space reaches from its origin, in metres. Tilted, it still fits the limit on shapes.
const HALF_SPACE_REACH: f32 = 1000.0;

/// The shape of an entity, scaled by its `Transform` and those of its ancestors. Sizes are full lengths.
///
/// It is part of the nearest [`RigidBody`](crate::RigidBody) on the entity or above it, whose settings it
/// has, but for a friction, restitution, density, mass or layers of its own. Without one it is a static
/// body itself.
///
/// On a dynamic body, a convex hull stands in for each mesh and height field.
///
/// [`convex_hull`](Self::convex_hull), [`trimesh`](Self::trimesh) and [`height_field`](Self::height_field)
/// cook on the thread that calls them, and clones share the result. Assets, colliders from a save game and
/// those hulls are cooked on the task pool. A replay cannot wait, so a tick cooks what is edited within it, and the
/// hull of a mesh that was given by value once its body turns dynamic.
///
/// A round shape under a scale that would not keep it round becomes a convex hull.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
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
    ConvexHull {
        points: Vec<Vec3>,
        #[doc(hidden)]
        #[reflect(ignore, clone)]
        #[cfg_attr(feature = "serialize", serde(skip))]
        cooked: Precooked,
    },
    /// See [`trimesh`](Self::trimesh).
    #[non_exhaustive]
    Trimesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        #[doc(hidden)]
        #[reflect(ignore, clone)]
        #[cfg_attr(feature = "serialize", serde(skip))]
        cooked: Precooked,
    },
    /// See [`height_field`](Self::height_field).
    #[non_exhaustive]
    HeightField {
        heights: Vec<f32>,
        scale: Vec3,
        #[doc(hidden)]
        #[reflect(ignore, clone)]
        #[cfg_attr(feature = "serialize", serde(skip))]
        cooked: Precooked,
    },
    /// See [`compound`](Self::compound).
    #[non_exhaustive]
    Compound { parts: Vec<(Vec3, Quat, Collider)> },
    /// See [`from_mesh`](Self::from_mesh).
    #[non_exhaustive]
    #[cfg_attr(feature = "serialize", serde(skip))]
    FromMesh { mesh: Handle<Mesh>, kind: MeshCollider },
    /// See [`cooked`](Self::cooked).
    #[cfg_attr(feature = "serialize", serde(skip))]
    Cooked(Handle<CookedShape>),
    /// Any shape of [`ferrojolt`], such as a tapered capsule. Make it with `Collider::from(shape)`.
    Shape(SharedShape),
}

impl Default for Collider {
    /// A cube of 1 m.
    fn default() -> Self {
        Self::cuboid(1.0, 1.0, 1.0)
    }
}

// A handle is not, by which Bevy keeps it out of `bsn!`'s plain templates.
impl Unpin for Collider {}

/// A [`Shape`] that reflection can copy and save, and not look into. It equals only its clones.
#[derive(Reflect, Clone, Debug, Deref, serde::Serialize, serde::Deserialize)]
#[reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedShape(pub Shape);

impl PartialEq for SharedShape {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_same(&other.0)
    }
}

/// A `.shape` file, as `ferrojolt cook` or [`Shape::save_binary_state`] writes it. Any file is safe to load.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct CookedShape(pub Shape);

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
        Self::ConvexHull { points: points.into(), cooked: default() }.precooked()
    }

    /// Triangles, which collide from both sides.
    pub fn trimesh(vertices: impl Into<Vec<Vec3>>, triangles: impl Into<Vec<[u32; 3]>>) -> Self {
        Self::Trimesh { vertices: vertices.into(), triangles: triangles.into(), cooked: default() }
            .precooked()
    }

    /// Terrain around the origin, from a square of heights in rows along X. It is `scale.x` by `scale.z`
    /// metres, and `scale.y` is the factor on the heights.
    pub fn height_field(heights: impl Into<Vec<f32>>, scale: Vec3) -> Self {
        Self::HeightField { heights: heights.into(), scale, cooked: default() }.precooked()
    }

    /// Several shapes as one collider, each with its translation and rotation. None may come from an asset.
    pub fn compound(parts: impl Into<Vec<(Vec3, Quat, Collider)>>) -> Self {
        Self::Compound { parts: parts.into() }
    }

    /// A shape cooked from a `Mesh` on the task pool, once that has loaded and again when it changes. All
    /// colliders of one mesh share it. The mesh must keep its data in the main world, as it does by default.
    pub fn from_mesh(mesh: Handle<Mesh>, kind: MeshCollider) -> Self {
        Self::FromMesh { mesh, kind }
    }

    /// A `.shape` file, once it has loaded, and again when it is reloaded.
    pub fn cooked(shape: Handle<CookedShape>) -> Self {
        Self::Cooked(shape)
    }

    /// Its shape without any scale, as for a [query](crate::SpatialQuery). `None` if it comes from an asset.
    pub fn shape(&self) -> Option<Result<Shape, ShapeError>> {
        if let Some(shape) = self.numbers().and_then(|(numbers, cooked)| cooked.of(numbers)) {
            return Some(Ok(shape));
        }
        Some(match *self {
            Self::Cuboid { size } => Shape::new_box(size / 2.0),
            Self::Sphere { radius } | Self::Capsule { radius, length: 0.0 } => {
                Shape::new_sphere(radius)
            }
            Self::Capsule { radius, length } => Shape::new_capsule(length / 2.0, radius),
            Self::Cylinder { radius, height } => Shape::new_cylinder(height / 2.0, radius),
            Self::Cone { radius, height } => Shape::new_tapered_cylinder(height / 2.0, 0.0, radius),
            Self::HalfSpace { normal } => Shape::new_plane(*normal, 0.0, HALF_SPACE_REACH),
            Self::ConvexHull { ref points, .. } => Shape::new_convex_hull(points),
            Self::Trimesh { ref vertices, ref triangles, .. } => {
                let settings = MeshSettings::default().two_sided(true);
                Shape::new_mesh_with_settings(vertices, triangles, &settings)
                    .map(|(shape, _dropped)| shape)
            }
            Self::HeightField { ref heights, scale, .. } => {
                let side = heights.len().isqrt() as u32;
                let cell = scale.xz() / (side.max(2) - 1) as f32;
                let settings = HeightFieldSettings::default().offset(scale.with_y(0.0) / -2.0);
                Shape::new_height_field(
                    side,
                    heights,
                    &settings.scale(Vec3::new(cell.x, scale.y, cell.y)),
                )
            }
            Self::Compound { ref parts } => {
                let shapes = parts
                    .iter()
                    .map(|(.., part)| part.shape())
                    .collect::<Option<Result<Vec<_>, _>>>()?;
                shapes.and_then(|shapes| {
                    let children =
                        parts.iter().zip(&shapes).map(|(&(position, rotation, _), shape)| {
                            CompoundChild { rotation, ..CompoundChild::new(shape, position) }
                        });
                    Shape::new_compound(&children.collect::<Vec<_>>())
                })
            }
            Self::Shape(ref shape) => Ok(shape.0.clone()),
            Self::FromMesh { .. } | Self::Cooked(_) => return None,
        })
    }

    /// One that is refused stays uncooked, and is reported with its entity.
    fn precooked(mut self) -> Self {
        let shape = self.shape().and_then(Result::ok);
        let made =
            self.numbers().zip(shape).map(|((numbers, _), shape)| Precooked::new(numbers, shape));
        if let Self::ConvexHull { cooked, .. }
        | Self::Trimesh { cooked, .. }
        | Self::HeightField { cooked, .. } = &mut self
        {
            *cooked = made.unwrap_or_default();
        }
        self
    }

    fn numbers(&self) -> Option<(Numbers<'_>, &Precooked)> {
        Some(match self {
            Self::ConvexHull { points, cooked } => ([cast_slice(points), &[]], cooked),
            Self::Trimesh { vertices, triangles, cooked } => {
                ([cast_slice(vertices), cast_slice(triangles)], cooked)
            }
            Self::HeightField { heights, scale, cooked } => {
                ([cast_slice(heights), bytes_of(scale)], cooked)
            }
            _ => return None,
        })
    }

    /// Whether its shape, or the hull that stands in for that, may take long to make.
    pub(crate) fn is_costly(&self) -> bool {
        match self {
            Self::Compound { parts } => parts.iter().any(|(.., part)| part.is_costly()),
            Self::Shape(shape) => solid::has_triangles(shape),
            _ => self.numbers().is_some(),
        }
    }

    pub(crate) fn asset(&self) -> Option<UntypedAssetId> {
        match self {
            Self::FromMesh { mesh, .. } => Some(mesh.id().untyped()),
            Self::Cooked(shape) => Some(shape.id().untyped()),
            _ => None,
        }
    }

    /// The same collider with a scale in its own numbers, where that is exact and better than wrapping it.
    pub(crate) fn resized(&self, scale: Vec3) -> Option<Self> {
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
