//! What a shape knows about itself.

use super::{Child, CompoundChild, Definition, PhysicsMaterial, Shape};
use crate::desc::body::Properties;
use crate::desc::inertia::MassProperties;
use crate::error::InvalidValue;
use crate::geometry::bounds::Bounds;
use crate::geometry::primitive::Primitive;
use crate::id::SubShapeId;
use crate::math::Aabb;
use glam::{DAffine3, DVec3, Vec3};
use std::collections::HashSet;

/// Which constructor made a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ShapeKind {
    /// [`Shape::new_sphere`]
    Sphere,
    /// [`Shape::new_box`]
    Box,
    /// [`Shape::new_capsule`]
    Capsule,
    /// [`Shape::new_cylinder`]
    Cylinder,
    /// [`Shape::new_tapered_capsule`]
    TaperedCapsule,
    /// [`Shape::new_tapered_cylinder`]
    TaperedCylinder,
    /// [`Shape::new_triangle`]
    Triangle,
    /// [`Shape::new_plane`]
    Plane,
    /// [`Shape::new_empty`]
    Empty,
    /// [`Shape::new_convex_hull`]
    ConvexHull,
    /// [`Shape::new_mesh`]
    Mesh,
    /// [`Shape::new_height_field`]
    HeightField,
    /// [`Shape::new_compound`] or [`MutableCompound::to_shape`](crate::MutableCompound::to_shape)
    Compound,
    /// [`Shape::new_rotated_translated`]
    RotatedTranslated,
    /// [`Shape::new_scaled`]
    Scaled,
    /// [`Shape::new_offset_center_of_mass`]
    OffsetCenterOfMass,
    /// [`Shape::new_part`]
    Part,
}

/// What you attached to the part of a shape that was hit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The material of the convex shape, triangle or cell, if it was given one.
    pub material: Option<PhysicsMaterial>,
    /// That of the mesh triangle if it has any, or else that of the innermost compound child.
    pub user_data: Option<u32>,
    /// The triangle's index in the list that its mesh was made from, if the mesh
    /// [keeps them](crate::MeshSettings::keep_triangle_indices).
    pub triangle: Option<u32>,
    /// The cell of a height field, as the x and y of its first sample.
    pub cell: Option<[u32; 2]>,
}

type Triangles<'a> = Box<dyn Iterator<Item = [DVec3; 3]> + 'a>;

impl Shape {
    /// Which constructor made it.
    pub fn kind(&self) -> ShapeKind {
        match &self.0.definition {
            Definition::Primitive(primitive) => match **primitive {
                Primitive::Sphere { .. } => ShapeKind::Sphere,
                Primitive::Box { .. } => ShapeKind::Box,
                Primitive::Capsule { .. } => ShapeKind::Capsule,
                Primitive::Cylinder { .. } => ShapeKind::Cylinder,
                Primitive::TaperedCapsule(_) => ShapeKind::TaperedCapsule,
                Primitive::TaperedCylinder { .. } => ShapeKind::TaperedCylinder,
                Primitive::Triangle { .. } => ShapeKind::Triangle,
                Primitive::Plane { .. } => ShapeKind::Plane,
                Primitive::Empty => ShapeKind::Empty,
            },
            Definition::Hull(_) => ShapeKind::ConvexHull,
            Definition::Mesh(_) => ShapeKind::Mesh,
            Definition::HeightField(_) => ShapeKind::HeightField,
            Definition::Compound => ShapeKind::Compound,
            Definition::RotatedTranslated => ShapeKind::RotatedTranslated,
            Definition::Scaled { .. } => ShapeKind::Scaled,
            Definition::OffsetCenterOfMass { .. } => ShapeKind::OffsetCenterOfMass,
            Definition::Part(_) => ShapeKind::Part,
        }
    }

    pub(super) fn wrong_kind(&self, rule: &str) -> InvalidValue {
        InvalidValue::new("the shape's kind", format_args!("{:?}", self.kind()), rule)
    }

    /// A box that holds the shape, in its own frame. It may be loose around turned children.
    pub fn bounds(&self) -> Aabb<Vec3> {
        Aabb::new(self.facts().bounds.min.as_vec3(), self.facts().bounds.max.as_vec3())
    }

    /// In m³. Meshes, height fields, planes, triangles and sensor parts have none. Overlapping children count twice.
    pub fn volume(&self) -> f32 {
        self.facts().solid.volume as f32
    }

    /// In the shape's own frame.
    pub fn center_of_mass(&self) -> Vec3 {
        self.facts().solid.center.as_vec3()
    }

    /// Mass and inertia at the default density, 1,000 kg/m³, but for parts that have their own.
    pub fn mass_properties(&self) -> MassProperties {
        MassProperties::of(&Properties::DEFAULT, &self.facts().solid, self.facts().bounds)
    }

    /// The bytes that the shape and its children take, counting a shared child once.
    pub fn memory_usage(&self) -> usize {
        let (mut pending, mut seen, mut total) = (vec![self], HashSet::new(), 0);
        while let Some(shape) = pending.pop() {
            let tables = match &shape.0.definition {
                Definition::Hull(hull) => {
                    size_of_val(&*hull.corners) + size_of_val(&*hull.faces) + hull.indices.len()
                }
                Definition::Mesh(mesh) => size_of_val(&*mesh.user_data),
                Definition::HeightField(own) => own.material_indices.len(),
                _ => size_of_val(&*shape.0.children),
            };
            total += size_of_val(&*shape.0) + tables + shape.raw().memory();
            pending.extend(
                shape
                    .children()
                    .map(|child| child.shape)
                    .filter(|child| seen.insert(child.address())),
            );
        }
        total
    }

    /// The children of a compound, or the one shape that a part or a scaled, rotated or offset shape wraps.
    pub fn children(&self) -> impl ExactSizeIterator<Item = CompoundChild<'_>> {
        self.0.children.iter().map(Child::view)
    }

    /// The scale of a [scaled](Self::new_scaled) shape, and 1 for any other.
    pub fn scale(&self) -> Vec3 {
        match self.0.definition {
            Definition::Scaled { scale, .. } => scale,
            _ => Vec3::ONE,
        }
    }

    /// The materials that this shape was given, without those of its children.
    pub fn materials(&self) -> &[PhysicsMaterial] {
        &self.0.materials
    }

    /// What is attached to the part that `id` leads to. An id from another shape gives `None` or an
    /// arbitrary answer.
    pub fn surface(&self, mut id: SubShapeId) -> Option<Surface> {
        let (mut shape, mut surface) = (self, Surface::default());
        while !shape.0.children.is_empty() {
            let (_, child, rest) = shape.step_into(id)?;
            if let Definition::Compound = shape.0.definition {
                surface.user_data = Some(child.user_data);
            }
            (shape, id) = (&child.shape, rest);
        }
        let material = match &shape.0.definition {
            Definition::Mesh(mesh) => {
                let label = shape.tree(mesh).label(id)?;
                let own = label.tag.and_then(|tag| mesh.user_data.get(tag as usize));
                (surface.triangle, surface.user_data) =
                    (label.tag, own.copied().or(surface.user_data));
                label.material
            }
            Definition::HeightField(own) => {
                let [x, y] = *surface.cell.insert(shape.field(own).cell(id)?);
                let cell = (y * (own.grid.sample_count - 1) + x) as usize;
                own.material_indices.get(cell).map_or(0, |&index| index.into())
            }
            _ => 0,
        };
        Some(Surface { material: shape.0.materials.get(material).cloned(), ..surface })
    }

    /// The triangle of a mesh or height field that `id` leads to, in this shape's frame and either winding.
    pub(crate) fn triangle(&self, id: SubShapeId) -> Option<[DVec3; 3]> {
        match &self.0.definition {
            Definition::Mesh(mesh) => self.tree(mesh).triangle(id),
            Definition::HeightField(own) => self.field(own).triangle(id),
            _ if self.0.children.is_empty() => None,
            _ => {
                let (_, child, rest) = self.step_into(id)?;
                let placed =
                    |corner| child.rotation() * corner + child.placement.position.as_dvec3();
                Some(
                    child
                        .shape
                        .triangle(rest)?
                        .map(|corner| placed(corner) * self.scale().as_dvec3()),
                )
            }
        }
    }

    /// The whole surface as triangles, for drawing: in the shape's own frame, counter-clockwise from
    /// outside, and in no particular order. Round shapes are approximated.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles_in(DAffine3::IDENTITY, None)
            .map(|corners| corners.map(|corner| corner.as_vec3()))
    }

    /// After `transform`. With a `region`, some or all of those outside it are left out.
    pub(crate) fn triangles_in(
        &self,
        transform: DAffine3,
        region: Option<Bounds>,
    ) -> Triangles<'_> {
        let through = |bounds: Bounds, by: DAffine3| bounds.transformed(by.matrix3, by.translation);
        if region.is_some_and(|region| !region.overlaps(through(self.facts().bounds, transform))) {
            return Box::new(std::iter::empty());
        }
        let local_region = region.map(|region| through(region, transform.inverse()));
        let local: Triangles = match &self.0.definition {
            Definition::Primitive(primitive) => match primitive.plane_corners() {
                Some([a, b, c, d]) => Box::new([[a, b, c], [a, c, d]].into_iter()),
                None => Box::new(self.raw().primitive_triangles().into_iter()),
            },
            Definition::Hull(hull) => Box::new(hull.triangles()),
            Definition::Mesh(mesh) => Box::new(self.tree(mesh).triangles(local_region)),
            Definition::HeightField(own) => Box::new(self.field(own).triangles(local_region)),
            _ => {
                let scaled = transform * DAffine3::from_scale(self.scale().as_dvec3());
                return Box::new(self.0.children.iter().flat_map(move |child| {
                    let placed = DAffine3::from_mat3_translation(
                        child.rotation(),
                        child.placement.position.as_dvec3(),
                    );
                    child.shape.triangles_in(scaled * placed, region)
                }));
            }
        };
        let mirrored = transform.matrix3.determinant() < 0.0;
        Box::new(local.map(move |[a, b, c]| {
            if mirrored { [a, c, b] } else { [a, b, c] }
                .map(|corner| transform.transform_point3(corner))
        }))
    }
}

#[test]
fn a_hit_lies_on_the_triangle_of_its_id() -> Result<(), crate::Error> {
    use crate::{HeightFieldSettings, QueryFilter, RayCast, math::*};
    let mut rng = fastrand::Rng::with_seed(1);
    let heights = Vec::from_iter((0..81).map(|_| rng.f32()));
    let field = Shape::new_height_field(9, &heights, &HeightFieldSettings::default())?;
    let corners = Vec::from_iter(field.triangles().flatten());
    let indices =
        Vec::from_iter((0..128).map(|number| [0, 1, 2].map(|corner| 3 * number + corner)));
    let mesh = Shape::new_mesh(&corners, &indices)?.0;
    let turned = Shape::new_rotated_translated(&mesh, Vec3::NEG_X, Quat::from_rotation_z(0.1))?;
    let nested = Shape::new_scaled(&turned, Vec3::splat(2.0))?;
    for shape in [field, mesh, nested] {
        let mut world = crate::PhysicsWorld::new(Default::default())?;
        world.create_body(&shape, &crate::BodySettings::new_static())?;
        for _ in 0..100 {
            let above = Vec3::new(8.0 * rng.f32(), 9.0, 8.0 * rng.f32());
            let ray = RayCast::new(to_rvec3(above), Vec3::NEG_Y * 20.0);
            let hit = world.cast_ray(&ray, &QueryFilter::new())?.unwrap();
            let point = to_vec3(hit.point).as_dvec3();
            let [a, b, c] = shape.triangle(hit.sub_shape).unwrap().map(|corner| corner - point);
            // Only a point within a triangle cuts it into parts that add up to it.
            let parts = a.cross(b).length() + b.cross(c).length() + c.cross(a).length();
            assert!((parts - (b - a).cross(c - a).length()).abs() < 1e-3, "{shape:?} at {point}");
            shape.triangle(SubShapeId::from_bits(rng.u32(..)));
        }
    }
    Ok(())
}
