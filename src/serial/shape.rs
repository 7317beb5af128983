//! Shapes and materials. Simple shapes are written as their dimensions, and the others cooked.

use super::by_way_of;
use crate::desc::part::Grip;
use crate::limits::rules;
use crate::shape::Mobility;
use crate::{CompoundChild, PartSettings, PhysicsMaterial, Shape, ShapeDimensions, ShapeError};
use glam::{Quat, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use std::cell::Cell;

/// A larger or deeper shape is cooked, which keeps what it shares, and stays within what parsers nest.
const MOST_CHILDREN: u32 = 256;
const MOST_LEVELS: u32 = 16;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Material {
    user_data: u64,
    name: String,
    friction: Option<f32>,
    restitution: Option<f32>,
}

by_way_of!(
    PhysicsMaterial,
    Material,
    |own| Material {
        user_data: own.user_data(),
        name: own.name().into(),
        friction: own.friction(),
        restitution: own.restitution(),
    },
    |Material { user_data, name, friction, restitution }| {
        Ok(PhysicsMaterial::with_name(user_data, &name)?
            .with_grip(Grip { friction, restitution })?)
    }
);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Child {
    shape: Shape,
    #[serde(default)]
    position: Vec3,
    #[serde(default)]
    rotation: Quat,
    #[serde(default)]
    user_data: u32,
}

/// A new variant goes last, since some formats go by their order.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", deny_unknown_fields)]
enum Written {
    Cooked(serde_bytes::ByteBuf),
    Sphere {
        radius: f32,
    },
    Box {
        half_extent: Vec3,
        convex_radius: Option<f32>,
    },
    Capsule {
        half_height: f32,
        radius: f32,
    },
    Cylinder {
        half_height: f32,
        radius: f32,
        convex_radius: Option<f32>,
    },
    Triangle {
        corners: [Vec3; 3],
    },
    Plane {
        normal: Vec3,
        constant: f32,
        half_extent: f32,
    },
    Empty,
    TaperedCapsule {
        half_height: f32,
        top_radius: f32,
        bottom_radius: f32,
    },
    TaperedCylinder {
        half_height: f32,
        top_radius: f32,
        bottom_radius: f32,
        convex_radius: Option<f32>,
    },
    WithMaterial {
        shape: Bare,
        material: PhysicsMaterial,
    },
    Compound(Vec<Child>),
    RotatedTranslated {
        shape: Shape,
        position: Vec3,
        rotation: Quat,
    },
    Scaled {
        shape: Shape,
        scale: Vec3,
    },
    OffsetCenterOfMass {
        shape: Shape,
        offset: Vec3,
    },
    Part {
        shape: Shape,
        settings: PartSettings,
    },
}

/// A shape that is written without its material.
#[derive(Deserialize)]
#[serde(transparent)]
struct Bare(Shape);

impl Serialize for Bare {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        by_dimensions(&self.0).expect("only a primitive is bare").serialize(out)
    }
}

fn by_dimensions(shape: &Shape) -> Option<Written> {
    use ShapeDimensions as D;
    let facts = shape.facts();
    let is_simple = facts.nesting.expanded <= MOST_CHILDREN && facts.nesting.depth <= MOST_LEVELS;
    if !is_simple || (facts.nesting.expanded > 1 && facts.mobility != Mobility::Dynamic) {
        return None;
    }
    let inner = || shape.children().next().map(|child| child.shape.clone());
    Some(match shape.dimensions() {
        D::Sphere { radius } => Written::Sphere { radius },
        D::Box { half_extent, convex_radius } => {
            Written::Box { half_extent, convex_radius: Some(convex_radius) }
        }
        D::Capsule { half_height, radius } => Written::Capsule { half_height, radius },
        D::Cylinder { half_height, radius, convex_radius } => {
            Written::Cylinder { half_height, radius, convex_radius: Some(convex_radius) }
        }
        D::TaperedCapsule { half_height, top_radius, bottom_radius } => {
            Written::TaperedCapsule { half_height, top_radius, bottom_radius }
        }
        D::TaperedCylinder { half_height, top_radius, bottom_radius, convex_radius } => {
            let convex_radius = Some(convex_radius);
            Written::TaperedCylinder { half_height, top_radius, bottom_radius, convex_radius }
        }
        D::Triangle { corners } => Written::Triangle { corners },
        D::Plane { normal, constant, half_extent } => {
            Written::Plane { normal, constant, half_extent }
        }
        D::Empty => Written::Empty,
        D::ConvexHull { .. } | D::Mesh { .. } | D::HeightField { .. } => return None,
        D::Compound => {
            let own = |CompoundChild { shape, position, rotation, user_data }| Child {
                shape: shape.clone(),
                position,
                rotation,
                user_data,
            };
            Written::Compound(shape.children().map(own).collect())
        }
        D::RotatedTranslated { position, rotation } => {
            Written::RotatedTranslated { shape: inner()?, position, rotation }
        }
        D::Scaled { scale } => Written::Scaled { shape: inner()?, scale },
        D::OffsetCenterOfMass { offset } => Written::OffsetCenterOfMass { shape: inner()?, offset },
        D::Part { settings } => Written::Part { shape: inner()?, settings },
    })
}

impl Written {
    fn of(shape: &Shape) -> Result<Self, ShapeError> {
        Ok(match (by_dimensions(shape), shape.materials().first()) {
            (None, _) => Self::Cooked(shape.save_binary_state()?.into()),
            (Some(written), None) => written,
            (Some(_), Some(material)) => {
                Self::WithMaterial { shape: Bare(shape.clone()), material: material.clone() }
            }
        })
    }

    fn build(self) -> Result<Shape, ShapeError> {
        match self {
            Self::Cooked(bytes) => Shape::restore_binary_state(&bytes),
            Self::Sphere { radius } => Shape::new_sphere(radius),
            Self::Box { half_extent, convex_radius } => match convex_radius {
                Some(rounding) => Shape::new_box_with_convex_radius(half_extent, rounding),
                None => Shape::new_box(half_extent),
            },
            Self::Capsule { half_height, radius } => Shape::new_capsule(half_height, radius),
            Self::Cylinder { half_height, radius, convex_radius } => match convex_radius {
                Some(rounding) => {
                    Shape::new_cylinder_with_convex_radius(half_height, radius, rounding)
                }
                None => Shape::new_cylinder(half_height, radius),
            },
            Self::Triangle { corners: [a, b, c] } => Shape::new_triangle(a, b, c),
            Self::Plane { normal, constant, half_extent } => {
                Shape::new_plane(normal, constant, half_extent)
            }
            Self::Empty => Shape::new_empty(),
            Self::TaperedCapsule { half_height, top_radius, bottom_radius } => {
                Shape::new_tapered_capsule(half_height, top_radius, bottom_radius)
            }
            Self::TaperedCylinder {
                half_height,
                top_radius: top,
                bottom_radius: bottom,
                convex_radius,
            } => match convex_radius {
                Some(rounding) => Shape::new_tapered_cylinder_with_convex_radius(
                    half_height,
                    top,
                    bottom,
                    rounding,
                ),
                None => Shape::new_tapered_cylinder(half_height, top, bottom),
            },
            Self::WithMaterial { shape, material } => shape.0.with_material(&material),
            Self::Compound(children) => {
                let each =
                    children.iter().map(|&Child { ref shape, position, rotation, user_data }| {
                        CompoundChild { shape, position, rotation, user_data }
                    });
                Shape::new_compound(&each.collect::<Vec<_>>())
            }
            Self::RotatedTranslated { shape, position, rotation } => {
                Shape::new_rotated_translated(&shape, position, rotation)
            }
            Self::Scaled { shape, scale } => Shape::new_scaled(&shape, scale),
            Self::OffsetCenterOfMass { shape, offset } => {
                Shape::new_offset_center_of_mass(&shape, offset)
            }
            Self::Part { shape, settings } => Shape::new_part(&shape, &settings),
        }
    }
}

impl Serialize for Shape {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Written::of(self).map_err(ser::Error::custom)?.serialize(out)
    }
}

/// One shape that this thread is in the middle of reading. Not every format limits its own recursion.
struct Level(u32);

thread_local!(static LEVELS: Cell<u32> = const { Cell::new(0) });

impl Level {
    fn enter() -> Self {
        Self(LEVELS.replace(LEVELS.get() + 1))
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        LEVELS.set(self.0);
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let level = Level::enter();
        rules::DEPTH.check("the depth of nesting", level.0).map_err(de::Error::custom)?;
        Written::deserialize(input)?.build().map_err(de::Error::custom)
    }
}
