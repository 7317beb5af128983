//! Triangle meshes.

use super::{Definition, Facts, Mobility, PhysicsMaterial, Shape};
use crate::check::{self, Check};
use crate::desc::builders;
use crate::error::{MeshError, ShapeError};
use crate::ffi::ShapeRef;
use crate::geometry::mesh::{CookError, Cooked, GRID_STEPS, Source, Tree, cook};
use crate::geometry::thinness::{Margin, Thinnest};
use crate::limits::rules;
use glam::Vec3;
use std::sync::OnceLock;

pub(super) const DEFAULT_MAX_CONVEX_EXTENT: f32 = 300.0;
/// Five degrees.
pub(super) const DEFAULT_ACTIVE_EDGE_ANGLE: f32 = std::f32::consts::PI / 36.0;

pub(super) struct Mesh {
    pub max_convex_extent: f32,
    /// By the caller's triangle index, which each stored triangle then has as its tag.
    pub user_data: Vec<u32>,
    pub two_sided: bool,
    pub thinnest: OnceLock<Thinnest>,
}

/// How [`Shape::new_mesh_with_settings`] builds a mesh.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// let corners = [Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::new(1.0, 0.0, 1.0)];
/// let materials = [PhysicsMaterial::with_name(0, "grass")?, PhysicsMaterial::with_name(1, "mud")?];
/// let settings = MeshSettings::default().materials(&materials, &[0, 1]).keep_triangle_indices(true);
/// let (mesh, _) = Shape::new_mesh_with_settings(&corners, &[[0, 1, 2], [2, 1, 3]], &settings)?;
///
/// let ray = RayCast::new(RVec3::new(0.9, 1.0, 0.9), Vec3::NEG_Y * 2.0);
/// let surface = mesh.cast_ray(Pose::IDENTITY, &ray)?.unwrap().surface;
/// assert_eq!(surface.triangle, Some(1));
/// assert_eq!(surface.material.unwrap().name(), "mud");
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeshSettings<'a> {
    /// See [`max_convex_extent`](Self::max_convex_extent()).
    pub max_convex_extent: f32,
    /// See [`active_edge_angle`](Self::active_edge_angle()).
    pub active_edge_angle: f32,
    /// See [`keep_triangle_indices`](Self::keep_triangle_indices()).
    pub keep_triangle_indices: bool,
    /// See [`two_sided`](Self::two_sided()).
    pub two_sided: bool,
    /// See [`user_data`](Self::user_data()).
    pub user_data: Option<&'a [u32]>,
    /// See [`materials`](Self::materials()).
    pub materials: &'a [PhysicsMaterial],
    /// See [`materials`](Self::materials()).
    pub material_indices: &'a [u8],
}

impl Default for MeshSettings<'_> {
    fn default() -> Self {
        Self {
            max_convex_extent: DEFAULT_MAX_CONVEX_EXTENT,
            active_edge_angle: DEFAULT_ACTIVE_EDGE_ANGLE,
            keep_triangle_indices: false,
            two_sided: false,
            user_data: None,
            materials: &[],
            material_indices: &[],
        }
    }
}

impl<'a> MeshSettings<'a> {
    builders! {
        /// How far from its centre the largest convex shape that will touch the mesh reaches, in
        /// metres. Triangles are rounded in that shape's frame, so a lower value keeps thinner ones.
        /// Default: 300.
        max_convex_extent: f32,
        /// Bodies slide over a ridge that bends by less than this, in radians, as if it were flat.
        /// Default: 5°.
        active_edge_angle: f32,
        /// Whether hits report which of your triangles they are on, as
        /// [`Surface::triangle`](crate::Surface::triangle). It costs four bytes a triangle.
        /// Default: only with `user_data` or `two_sided`.
        keep_triangle_indices: bool,
        /// Whether bodies, wheels and soft bodies also meet the backs of its triangles, as queries and
        /// characters always do. The winding then does not matter. It keeps the triangles' indices,
        /// which costs four bytes each. Default: `false`.
        two_sided: bool,
        /// A number for each triangle, which hits report as
        /// [`Surface::user_data`](crate::Surface::user_data).
        user_data: &'a [u32],
    }

    /// Up to 32 materials, and for each triangle an index into them. One material needs no indices.
    #[must_use]
    pub fn materials(self, materials: &'a [PhysicsMaterial], material_indices: &'a [u8]) -> Self {
        Self { materials, material_indices, ..self }
    }

    /// Whether `triangle` is thick enough to be kept in a mesh whose bounds are `mesh_size` across.
    #[doc(hidden)]
    #[inline]
    pub fn keeps(&self, triangle: [Vec3; 3], mesh_size: Vec3) -> bool {
        Margin::new(self.max_convex_extent, mesh_size.as_dvec3() / GRID_STEPS)
            .allows(triangle.map(Vec3::as_dvec3))
    }
}

/// The triangles that a mesh left out, by their indices in the list that it was given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DroppedTriangles {
    thin: Vec<u32>,
    duplicates: Vec<u32>,
}

impl DroppedTriangles {
    /// Those that are degenerate, or too small or thin to collide with. Ascending.
    pub fn indices(&self) -> &[u32] {
        &self.thin
    }

    /// Those with the same corners and winding as an earlier one, which leave no gap. Ascending.
    /// In a two-sided mesh the winding may differ.
    pub fn duplicates(&self) -> &[u32] {
        &self.duplicates
    }

    /// How many were left out, for either reason.
    pub fn count(&self) -> usize {
        self.thin.len() + self.duplicates.len()
    }

    /// Whether all were kept, so that both lists are empty.
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }
}

impl Shape {
    /// A mesh of `triangles`, each three indices into `vertices`, counter-clockwise from the front.
    ///
    /// Bodies collide with the front of a triangle, unless the mesh is
    /// [two-sided](MeshSettings::two_sided), and queries with both sides. A mesh has no volume: it is
    /// for static bodies, or kinematic ones with a [`mass`](crate::BodySettings::mass).
    /// Triangles must share their vertices for bodies to slide smoothly from one to the next.
    ///
    /// Triangles that are too thin to collide with are left out, and listed. Near the origin, a strip
    /// 1 m long is kept from a width of 0.15 mm along the axes, and 0.26 mm at any angle.
    ///
    /// A large mesh is cooked on several threads: those of the `rayon` pool that you call this from, or
    /// else up to one for each core, which end with the call. If none can be started, the calling
    /// thread does the work. The result is always the same.
    ///
    /// # Errors
    /// [`ShapeError::Mesh`] if no triangle is left. [`ShapeError::InvalidValue`] for an index out of
    /// range, or a vertex out of range, whether or not it is used.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let (mesh, dropped) = Shape::new_mesh(&[Vec3::ZERO, Vec3::Z, Vec3::X], &[[2, 2, 1], [0, 1, 2]])?;
    /// assert_eq!(dropped.indices(), [0]);
    /// assert_eq!(mesh.triangles().count(), 1);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn new_mesh(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
    ) -> Result<(Self, DroppedTriangles), ShapeError> {
        Self::new_mesh_with_settings(vertices, triangles, &MeshSettings::default())
    }

    /// [`new_mesh`](Self::new_mesh) with materials, user data or other settings.
    pub fn new_mesh_with_settings(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        settings: &MeshSettings<'_>,
    ) -> Result<(Self, DroppedTriangles), ShapeError> {
        let source = Source {
            vertices,
            triangles,
            material_indices: settings.material_indices,
            material_count: settings.materials.len(),
            max_convex_extent: settings.max_convex_extent,
            active_edge_angle: settings.active_edge_angle,
            keep_triangle_indices: settings.keep_triangle_indices || settings.user_data.is_some(),
            two_sided: settings.two_sided,
        };
        let source = source.checked()?;
        if let Some(user_data) = settings.user_data {
            check::length("user_data", user_data.len(), triangles.len(), "one per triangle")?;
        }
        let Cooked { tree, thin, duplicates } = cook(&source).map_err(|cause| match cause {
            CookError::NoTriangles => MeshError::NoTriangles.into(),
            CookError::TooLarge => {
                ShapeError::Rejected("the mesh's nodes and leaves take more than 1 GiB".into())
            }
        })?;
        let user_data = settings.user_data.unwrap_or_default().to_vec();
        let MeshSettings { max_convex_extent, two_sided, materials, .. } = *settings;
        let mesh = Self::from_tree(&tree, max_convex_extent, user_data, two_sided, materials)?;
        Ok((mesh, DroppedTriangles { thin, duplicates }))
    }

    /// Whether it is a mesh that was made [two-sided](MeshSettings::two_sided). It is `false` for a
    /// shape that wraps one, so ask the [children](Self::children).
    pub fn is_two_sided(&self) -> bool {
        matches!(self.0.definition, Definition::Mesh(Mesh { two_sided: true, .. }))
    }

    /// Built and restored meshes both come through here, so whatever is built can be restored.
    pub(super) fn from_tree(
        bytes: &[u8],
        max_convex_extent: f32,
        user_data: Vec<u32>,
        two_sided: bool,
        materials: &[PhysicsMaterial],
    ) -> Result<Self, ShapeError> {
        rules::SIZE_OR_ZERO.check("max_convex_extent", max_convex_extent)?;
        let tree = Tree {
            bytes,
            material_count: materials.len(),
            user_data_count: user_data.len(),
            two_sided,
        }
        .checked()?;
        let facts = Facts::surface(tree.bounds(), Mobility::Kinematic, tree.id_bits());
        let mesh = Mesh { max_convex_extent, user_data, two_sided, thinnest: OnceLock::new() };
        Ok(Self::leaf(ShapeRef::mesh(&tree)?, Definition::Mesh(mesh), materials, facts))
    }

    pub(super) fn tree(&self, mesh: &Mesh) -> Tree<'_> {
        let (material_count, user_data_count) = (self.0.materials.len(), mesh.user_data.len());
        Tree {
            bytes: self.raw().buffer(),
            material_count,
            user_data_count,
            two_sided: mesh.two_sided,
        }
    }
}
