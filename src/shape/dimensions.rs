//! Reading back what a shape was made from.

use super::{Definition, Shape};
use crate::desc::part::PartSettings;
use crate::geometry::height_field::Grid;
use crate::geometry::primitive::{Primitive, Taper};
use glam::{Quat, Vec3};

/// A shape's kind with its dimensions, from [`Shape::dimensions`]. Each field is the argument or setting of
/// that name that the constructor took.
///
/// ```
/// # use ferrojolt::prelude::*;
/// use ferrojolt::ShapeDimensions;
/// let barrel = Shape::new_cylinder(0.5, 0.3)?;
/// assert!(matches!(barrel.dimensions(), ShapeDimensions::Cylinder { radius: 0.3, .. }));
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the constructors document the fields")]
pub enum ShapeDimensions<'a> {
    /// [`Shape::new_sphere`]
    #[non_exhaustive]
    Sphere { radius: f32 },
    /// [`Shape::new_box`]
    #[non_exhaustive]
    Box { half_extent: Vec3, convex_radius: f32 },
    /// [`Shape::new_capsule`]. The height is that of its cylinder.
    #[non_exhaustive]
    Capsule { half_height: f32, radius: f32 },
    /// [`Shape::new_cylinder`]
    #[non_exhaustive]
    Cylinder { half_height: f32, radius: f32, convex_radius: f32 },
    /// [`Shape::new_tapered_capsule`]
    #[non_exhaustive]
    TaperedCapsule { half_height: f32, top_radius: f32, bottom_radius: f32 },
    /// [`Shape::new_tapered_cylinder`]
    #[non_exhaustive]
    TaperedCylinder { half_height: f32, top_radius: f32, bottom_radius: f32, convex_radius: f32 },
    /// [`Shape::new_triangle`]
    #[non_exhaustive]
    Triangle { corners: [Vec3; 3] },
    /// [`Shape::new_plane`]
    #[non_exhaustive]
    Plane { normal: Vec3, constant: f32, half_extent: f32 },
    /// [`Shape::new_empty`]
    Empty,
    /// [`Shape::new_convex_hull`], with the points that it kept.
    #[non_exhaustive]
    ConvexHull { corners: &'a [Vec3], convex_radius: f32 },
    /// [`Shape::new_mesh`]. [`Shape::triangles`] has the rest.
    #[non_exhaustive]
    Mesh { max_convex_extent: f32, two_sided: bool, user_data: &'a [u32] },
    /// [`Shape::new_height_field`]. [`Shape::height_field_position`] has the heights.
    #[non_exhaustive]
    HeightField {
        sample_count: u32,
        offset: Vec3,
        scale: Vec3,
        block_size: u32,
        bits_per_sample: u32,
        active_edge_angle: f32,
        material_indices: &'a [u8],
    },
    /// [`Shape::new_compound`]. This and those below have [`Shape::children`].
    Compound,
    /// [`Shape::new_rotated_translated`]
    #[non_exhaustive]
    RotatedTranslated { position: Vec3, rotation: Quat },
    /// [`Shape::new_scaled`]
    #[non_exhaustive]
    Scaled { scale: Vec3 },
    /// [`Shape::new_offset_center_of_mass`]
    #[non_exhaustive]
    OffsetCenterOfMass { offset: Vec3 },
    /// [`Shape::new_part`]
    #[non_exhaustive]
    Part { settings: PartSettings },
}

impl Shape {
    /// Its kind, with the values that it was made from.
    pub fn dimensions(&self) -> ShapeDimensions<'_> {
        use ShapeDimensions::*;
        match &self.0.definition {
            Definition::Primitive(primitive) => of_primitive(**primitive),
            Definition::Hull(hull) => {
                ConvexHull { corners: &hull.corners, convex_radius: hull.convex_radius }
            }
            Definition::Mesh(mesh) => Mesh {
                max_convex_extent: mesh.max_convex_extent,
                two_sided: mesh.two_sided,
                user_data: &mesh.user_data,
            },
            Definition::HeightField(own) => {
                let Grid { offset, scale, sample_count, block_size, .. } = own.grid;
                HeightField {
                    sample_count,
                    offset,
                    scale,
                    block_size,
                    bits_per_sample: own.grid.bits_per_sample,
                    active_edge_angle: own.grid.active_edge_angle,
                    material_indices: &own.material_indices,
                }
            }
            Definition::Compound => Compound,
            Definition::RotatedTranslated => {
                let placement = self.0.children[0].placement;
                RotatedTranslated { position: placement.position, rotation: placement.rotation }
            }
            &Definition::Scaled { scale, .. } => Scaled { scale },
            &Definition::OffsetCenterOfMass { offset } => OffsetCenterOfMass { offset },
            Definition::Part(settings) => Part { settings: **settings },
        }
    }
}

fn of_primitive(primitive: Primitive) -> ShapeDimensions<'static> {
    use ShapeDimensions::*;
    match primitive {
        Primitive::Sphere { radius } => Sphere { radius },
        Primitive::Box { half_extent, convex_radius } => Box { half_extent, convex_radius },
        Primitive::Capsule { half_height, radius } => Capsule { half_height, radius },
        Primitive::Cylinder { half_height, radius, convex_radius } => {
            Cylinder { half_height, radius, convex_radius }
        }
        Primitive::TaperedCapsule(Taper { half_height, top_radius, bottom_radius }) => {
            TaperedCapsule { half_height, top_radius, bottom_radius }
        }
        Primitive::TaperedCylinder { taper, convex_radius } => {
            let Taper { half_height, top_radius, bottom_radius } = taper;
            TaperedCylinder { half_height, top_radius, bottom_radius, convex_radius }
        }
        Primitive::Triangle { corners } => Triangle { corners },
        Primitive::Plane { normal, constant, half_extent } => {
            Plane { normal, constant, half_extent }
        }
        Primitive::Empty => Empty,
    }
}
