//! Whether a scale suits every shape that it reaches. Jolt only asserts this.

use super::mesh::DEFAULT_MAX_CONVEX_EXTENT;
use super::{Child, Definition, Shape};
use crate::check::{self, Verdict, require, show_all};
use crate::error::{ShapeError, ThinTriangles};
use crate::geometry::primitive::Primitive;
use crate::geometry::thinness::{Margin, Thinnest};
use crate::limits::{MAX_SCANNED_TRIANGLES, rules};
use glam::{DVec3, Vec3};
use std::collections::HashSet;
use std::sync::OnceLock;

/// How far components may differ, relative to the largest, and still count as equal.
const TOLERANCE: f64 = 1e-4;

/// Looking through a compound of fewer shapes is quicker than remembering it.
const LARGE_COMPOUND: u32 = 16;

/// Returns how many triangles it had to look at one by one.
pub(super) fn check(shape: &Shape, scale: Vec3) -> Result<u64, ShapeError> {
    let mut walk = Walk { asked: scale, visited: HashSet::new(), scanned_triangles: 0 };
    walk.visit(shape, scale.as_dvec3())?;
    Ok(walk.scanned_triangles)
}

struct Walk {
    asked: Vec3,
    /// Meshes, height fields and large compounds, each with a scale that it has passed.
    visited: HashSet<(usize, [u64; 3])>,
    scanned_triangles: u64,
}

impl Walk {
    fn visit(&mut self, shape: &Shape, mut scale: DVec3) -> Result<(), ShapeError> {
        match &shape.0.definition {
            Definition::Primitive(primitive) => self.check_primitive(primitive, scale)?,
            Definition::Mesh(mesh) => {
                let triangles = || shape.tree(mesh).triangles(None);
                self.check_triangles(
                    shape,
                    scale,
                    mesh.max_convex_extent,
                    &mesh.thinnest,
                    triangles,
                )?;
            }
            Definition::HeightField(own) => {
                let triangles = || shape.field(own).triangles(None);
                self.check_triangles(
                    shape,
                    scale,
                    DEFAULT_MAX_CONVEX_EXTENT,
                    &own.thinnest,
                    triangles,
                )?;
            }
            Definition::Scaled { scale: inner, .. } => {
                scale *= inner.as_dvec3();
                check::rounded(
                    &rules::SCALE,
                    "the magnitude of the product of nested scales",
                    scale.abs(),
                )?;
            }
            Definition::Compound
                if shape.facts().nesting.expanded >= LARGE_COMPOUND
                    && !self.is_new(shape, scale) =>
            {
                return Ok(());
            }
            _ => {}
        }
        shape
            .0
            .children
            .iter()
            .try_for_each(|child| self.visit(&child.shape, self.along_axes(child, scale)?))
    }

    fn is_new(&mut self, shape: &Shape, scale: DVec3) -> bool {
        self.visited.insert((shape.address(), scale.abs().to_array().map(f64::to_bits)))
    }

    fn require(&self, holds: bool, rule: &str) -> Verdict {
        if holds { Ok(()) } else { require(false, "scale", show_all(self.asked.to_array()), rule) }
    }

    fn check_primitive(&self, primitive: &Primitive, scale: DVec3) -> Result<(), ShapeError> {
        let size = scale.abs();
        let equal = |a: f64, b: f64| (a - b).abs() <= TOLERANCE * a.max(b);
        match *primitive {
            Primitive::Sphere { .. } | Primitive::Capsule { .. } | Primitive::TaperedCapsule(_) => {
                self.require(
                    equal(size.min_element(), size.max_element()),
                    "uniform for a sphere or capsule",
                )?;
            }
            Primitive::Cylinder { .. } | Primitive::TaperedCylinder { .. } => {
                self.require(equal(size.x, size.z), "uniform across the axis of a cylinder")?;
            }
            Primitive::Plane { .. } => {
                self.require(false, "applied to no plane; give the plane its size")?
            }
            Primitive::Triangle { corners } => {
                let thick = Margin::new(0.0, DVec3::ZERO)
                    .allows(corners.map(|corner| corner.as_dvec3() * scale));
                self.require(thick, "one that leaves a triangle its area")?;
            }
            Primitive::Box { .. } | Primitive::Empty => {}
        }
        Ok(())
    }

    /// The scale in a child's frame: for each of its axes, the component that the axis lies along.
    fn along_axes(&self, child: &Child, scale: DVec3) -> Verdict<DVec3> {
        if scale == DVec3::splat(scale.x) {
            return Ok(scale);
        }
        let (mut own, rotation) = (scale, child.rotation());
        for axis in 0..3 {
            let direction = rotation.col(axis).abs();
            own[axis] = scale[direction.max_position()];
            let shear = (direction * (scale - own[axis]).abs()).max_element();
            self.require(
                shear <= TOLERANCE * scale.abs().max_element(),
                "one that shears no turned child",
            )?;
        }
        Ok(own)
    }

    fn check_triangles<I: Iterator<Item = [DVec3; 3]>>(
        &mut self,
        shape: &Shape,
        scale: DVec3,
        max_convex_extent: f32,
        thinnest: &OnceLock<Thinnest>,
        triangles: impl Fn() -> I,
    ) -> Result<(), ShapeError> {
        let margin = Margin::new(max_convex_extent, DVec3::ZERO);
        if thinnest.get_or_init(|| Thinnest::of(triangles())).surely_allows(margin, scale)
            || !self.is_new(shape, scale)
        {
            return Ok(());
        }
        let counted = |corners: [DVec3; 3]| {
            self.scanned_triangles += 1;
            margin.allows(corners.map(|corner| corner * scale))
        };
        if !triangles().all(counted) {
            return Err(ThinTriangles { scale: self.asked, max_convex_extent }.into());
        }
        check_scanned(self.scanned_triangles).map_err(Into::into)
    }
}

pub(super) fn check_scanned(triangles: u64) -> Verdict {
    let rule = check::Rule::from(0, MAX_SCANNED_TRIANGLES, "");
    rule.check("the number of nearly thin triangles in scaled shapes", triangles).map(drop)
}
