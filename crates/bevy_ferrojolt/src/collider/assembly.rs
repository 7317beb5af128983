//! A body's shape, and the colliders that it is made of.

use super::component::Collider;
use super::scale;
use crate::faults::PhysicsFault;
use bevy::prelude::*;
use ferrojolt::{CompoundChild, PartSettings, Shape, ShapeError, SubShapeId};
use std::sync::Arc;

/// A collider that moves by less than this within its body, in metres or radians, has not moved.
const ROUNDING: f32 = 1e-5;

/// A scaled shape in the frame of its body.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub entity: Entity,
    pub source: Arc<Collider>,
    pub unscaled: Shape,
    /// Whether hulls stand in for its meshes.
    pub is_solid: bool,
    pub scale: Vec3,
    pub shape: Shape,
    pub translation: Vec3,
    pub rotation: Quat,
    pub settings: PartSettings,
}

impl Piece {
    fn is_same(&self, other: &Self) -> bool {
        (self.entity, self.settings, self.is_solid)
            == (other.entity, other.settings, other.is_solid)
            && self.shape.is_same(&other.shape)
            && self.translation.abs_diff_eq(other.translation, ROUNDING)
            && self.rotation.abs_diff_eq(other.rotation, ROUNDING)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Assembly {
    pub shape: Shape,
    /// The shape before its centre of mass was moved. Its sub-shape ids are the same.
    pub plain: Shape,
    pub pieces: Vec<Piece>,
    pub center_offset: Vec3,
    pub has_densities: bool,
    pub scale: Vec3,
    /// Its colliders, with those that have `ColliderDisabled`, are loading or are at fault.
    pub members: Vec<Entity>,
    /// The nearest bodies below its entity.
    pub nested: Vec<Entity>,
    pub faults: Vec<PhysicsFault>,
}

impl Assembly {
    pub fn new(pieces: Vec<Piece>, center_offset: Vec3) -> Result<Self, ShapeError> {
        let plain = combine(&pieces)?;
        let shape = match center_offset == Vec3::ZERO {
            true => plain.clone(),
            false => Shape::new_offset_center_of_mass(&plain, center_offset)?,
        };
        let has_densities = pieces.iter().any(|piece| piece.settings.density.is_some());
        let (members, nested, faults) = default();
        Ok(Self {
            shape,
            plain,
            pieces,
            center_offset,
            has_densities,
            scale: Vec3::ONE,
            members,
            nested,
            faults,
        })
    }

    pub fn is_made_of(&self, pieces: &[Piece], center_offset: Vec3) -> bool {
        self.center_offset == center_offset
            && self.pieces.len() == pieces.len()
            && self.pieces.iter().zip(pieces).all(|(old, new)| old.is_same(new))
    }

    pub fn piece(&self, collider: Entity) -> Option<&Piece> {
        self.pieces.iter().find(|piece| piece.entity == collider)
    }

    pub fn collider(&self, sub_shape: SubShapeId) -> Option<Entity> {
        let index = match self.pieces.len() {
            0 | 1 => 0,
            _ => self.plain.compound_sub_shape(sub_shape)?.index as usize,
        };
        Some(self.pieces.get(index)?.entity)
    }

    pub fn has_scale(&self, scale: Vec3) -> bool {
        scale::is_same(self.scale, scale)
    }

    /// `None` if that changes nothing.
    pub fn mapped(&self, map: &impl Fn(Entity) -> Entity) -> Option<Self> {
        self.members.iter().chain(&self.nested).find(|&&entity| map(entity) != entity)?;
        let mut mapped = self.clone();
        let pieces = mapped.pieces.iter_mut().map(|piece| &mut piece.entity);
        let faults = mapped.faults.iter_mut().flat_map(|fault| &mut fault.entity);
        let all = pieces.chain(faults).chain(&mut mapped.members).chain(&mut mapped.nested);
        all.for_each(|entity| *entity = map(*entity));
        Some(mapped)
    }
}

fn combine(pieces: &[Piece]) -> Result<Shape, ShapeError> {
    let part = |piece: &Piece| match piece.settings == default() {
        true => Ok(piece.shape.clone()),
        false => Shape::new_part(&piece.shape, &piece.settings),
    };
    match pieces {
        [] => Shape::new_empty(),
        [only] if (only.translation, only.rotation) == (Vec3::ZERO, Quat::IDENTITY) => part(only),
        [only] => Shape::new_rotated_translated(&part(only)?, only.translation, only.rotation),
        _ => {
            let parts = pieces.iter().map(part).collect::<Result<Vec<_>, _>>()?;
            let children = pieces.iter().zip(&parts).map(|(piece, part)| CompoundChild {
                rotation: piece.rotation,
                ..CompoundChild::new(part, piece.translation)
            });
            Shape::new_compound(&children.collect::<Vec<_>>())
        }
    }
}
