//! The pieces of a result, their materials and their frame.

use crate::Report;
use crate::error::Result;
use crate::model::NO_MATERIAL;
use crate::{Bounds, CookOptions, Origin};
use ferrojolt::glam::{DVec3, Quat, Vec3};
use ferrojolt::{CompoundChild, PhysicsMaterial, Shape};

pub(super) fn origin_of(bounds: Bounds, options: &CookOptions) -> DVec3 {
    match options.origin {
        Origin::At(origin) => origin,
        Origin::Center => bounds.center(),
    }
}

/// A shape, and where it lies in the result.
#[derive(Clone)]
pub(super) struct Piece {
    pub shape: Shape,
    pub position: DVec3,
    pub rotation: Quat,
}

impl Piece {
    pub fn new(shape: Shape, position: DVec3) -> Self {
        Self { shape, position, rotation: Quat::IDENTITY }
    }
}

/// One shape of all pieces, with its origin at `origin`. A child's user data is its number.
pub(super) fn assemble(pieces: &[Piece], origin: DVec3) -> Result<Shape> {
    let children: Vec<CompoundChild> = (pieces.iter().zip(0..))
        .map(|(Piece { shape, position, rotation }, user_data)| CompoundChild {
            shape,
            position: (position - origin).as_vec3(),
            rotation: *rotation,
            user_data,
        })
        .collect();
    Ok(match children[..] {
        [only] if (only.position, only.rotation) == (Vec3::ZERO, Quat::IDENTITY) => {
            only.shape.clone()
        }
        [only] => Shape::new_rotated_translated(only.shape, only.position, only.rotation)?,
        _ => Shape::new_compound(&children)?,
    })
}

/// The materials of an input, each made once, so that a file stores it once.
pub(super) struct Palette {
    pub named: Vec<PhysicsMaterial>,
    /// For triangles without a material among others with one.
    unnamed: PhysicsMaterial,
}

impl Palette {
    pub fn new(report: &Report) -> Result<Self> {
        let named = (0..).zip(&report.materials).map(|(number, name)| {
            let material = PhysicsMaterial::with_name(number, name)?;
            let Some(own) = report.material_properties.get(name) else { return Ok(material) };
            let material = material.with_friction(own.dynamic_friction as f32)?;
            Ok(material.with_restitution(own.restitution as f32)?)
        });
        Ok(Self { named: named.collect::<Result<_>>()?, unnamed: PhysicsMaterial::new(u64::MAX)? })
    }

    pub fn get(&self, number: u16) -> Option<&PhysicsMaterial> {
        self.named.get(usize::from(number))
    }

    /// The list for a shape that uses `numbers`, which are distinct.
    pub fn list(&self, numbers: &[u16]) -> Vec<PhysicsMaterial> {
        let numbers = if numbers == [NO_MATERIAL] { &[] } else { numbers };
        numbers.iter().map(|&number| self.get(number).unwrap_or(&self.unnamed).clone()).collect()
    }
}
