//! Shapes that wrap one other shape.

use super::{Child, CompoundChild, Definition, Facts, Shape, scale};
use crate::check::{self, Check};
use crate::desc::{Offset, Scale};
use crate::error::ShapeError;
use crate::limits::rules;
use glam::{DMat3, DVec3, Quat, Vec3};

impl Shape {
    /// `shape`, turned about its origin and then moved.
    pub fn new_rotated_translated(
        shape: &Shape,
        position: Vec3,
        rotation: Quat,
    ) -> Result<Self, ShapeError> {
        let (children, facts) =
            wrap(&CompoundChild { rotation, ..CompoundChild::new(shape, position) })?;
        let facts = facts.within_extent()?;
        let raw = shape.raw().rotated_translated(&children[0].placement)?;
        Ok(Self::parent(raw, Definition::RotatedTranslated, children, facts))
    }

    /// `shape`, stretched along its axes. A negative component mirrors it, and mass follows volume.
    ///
    /// Spheres and capsules take only a uniform scale, cylinders one that is uniform in X and Z, and
    /// planes none. A turned child takes only a scale that does not shear it.
    ///
    /// # Errors
    /// [`ShapeError::ThinTriangles`] if a mesh or height field in it would get triangles that
    /// [`new_mesh`](Self::new_mesh) would drop.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// let plank = Shape::new_scaled(&Shape::new_box(Vec3::splat(0.5))?, Vec3::new(4.0, 0.5, 1.0))?;
    /// assert_eq!(plank.volume(), 2.0);
    /// assert!(Shape::new_scaled(&Shape::new_sphere(1.0)?, Vec3::new(1.0, 2.0, 1.0)).is_err());
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn new_scaled(shape: &Shape, scale: Vec3) -> Result<Self, ShapeError> {
        let checked = Scale(scale).checked()?;
        let (children, mut facts) = wrap(&CompoundChild::new(shape, Vec3::ZERO))?;
        let matrix = DMat3::from_diagonal(scale.as_dvec3());
        facts.bounds = facts.bounds.transformed(matrix, DVec3::ZERO);
        facts.solid = facts.solid.transformed(matrix, matrix.determinant().abs(), DVec3::ZERO);
        check::rounded(&rules::COORDINATE, "the centre of mass", facts.solid.center)?;
        let facts = facts.within_extent()?;
        let scanned_triangles = scale::check(shape, scale)?;
        Ok(Self::parent(
            shape.raw().scaled(&checked)?,
            Definition::Scaled { scale, scanned_triangles },
            children,
            facts,
        ))
    }

    /// `shape` with its centre of mass moved by `offset`. Its surface stays where it is, and its
    /// inertia is that about the new centre. A low centre of mass keeps a car on its wheels.
    pub fn new_offset_center_of_mass(shape: &Shape, offset: Vec3) -> Result<Self, ShapeError> {
        let checked = Offset("offset", offset).checked()?;
        let (children, mut facts) = wrap(&CompoundChild::new(shape, Vec3::ZERO))?;
        facts.solid = facts.solid.about(facts.solid.center + offset.as_dvec3());
        let facts = facts.within_extent()?;
        let raw = shape.raw().offset_center_of_mass(&checked)?;
        Ok(Self::parent(raw, Definition::OffsetCenterOfMass { offset }, children, facts))
    }
}

pub(super) fn wrap(child: &CompoundChild) -> Result<(Vec<Child>, Facts), ShapeError> {
    let children = vec![Child::new(child)?];
    let mut facts = Facts::around(&children, None)?;
    // Unlike a compound, a wrapper passes on the centre of a child that has no mass.
    facts.solid = children[0].solid();
    Ok((children, facts))
}
