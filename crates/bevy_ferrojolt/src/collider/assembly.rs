//! A body's shape, from the colliders on its entity and below.

use super::{Collider, ColliderDisabled, ShapeCache, scale};
use crate::frame::{Frame, MAX_ANCESTORS};
use crate::sync::{is_body, track};
use crate::{CenterOfMassOffset, PhysicsFault};
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use ferrojolt::{CompoundChild, Shape, ShapeError, SubShapeId};

/// A collider that moves by less than this within its body, in metres or radians, has not moved.
const ROUNDING: f32 = 1e-5;

/// What has been made of one entity's collider. It is dropped when that changes.
#[derive(Debug)]
pub(crate) struct Part {
    pub owner: Entity,
    unscaled: Result<Shape, String>,
    /// For the scale last asked for.
    scaled: Option<(Vec3, Result<Shape, String>)>,
    /// `None` while the collider is not in its body.
    pub piece: Option<Piece>,
}

/// A scaled shape in the frame of its body.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    entity: Entity,
    pub shape: Shape,
    pub translation: Vec3,
    pub rotation: Quat,
}

impl Piece {
    fn is_same(&self, other: &Self) -> bool {
        self.entity == other.entity
            && self.shape.is_same(&other.shape)
            && self.translation.abs_diff_eq(other.translation, ROUNDING)
            && self.rotation.abs_diff_eq(other.rotation, ROUNDING)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Assembly {
    pub shape: Shape,
    /// The shape before its centre of mass was moved. Its sub-shape ids are the same.
    plain: Shape,
    pieces: Vec<Piece>,
    pub scale: Vec3,
    center_offset: Vec3,
    /// The nearest bodies below its entity.
    pub nested: Vec<Entity>,
}

impl Assembly {
    pub fn colliders(&self) -> impl Iterator<Item = Entity> {
        self.pieces.iter().map(|piece| piece.entity)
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

    /// `None` while an asset is loading. If nothing differs from `old`, it has that one's shape.
    pub fn gather(
        world: &mut World,
        (body, scale): (Entity, Vec3),
        old: Option<&Self>,
        (parts, cache): (&mut EntityHashMap<Part>, &mut ShapeCache),
    ) -> Result<Option<Self>, PhysicsFault> {
        let (mut pieces, mut nested, mut loading) = (Vec::new(), Vec::new(), false);
        let mut pending = vec![(body, Frame::WORLD.child(&Transform::from_scale(scale)), 0)];
        let mut tracked = Vec::new();
        while let Some((entity, frame, depth)) = pending.pop() {
            let Ok(own) = world.get_entity(entity) else { continue };
            if entity != body && is_body(world, entity) {
                nested.push(entity);
                continue;
            }
            if let Some(collider) = own.get::<Collider>() {
                tracked.push(entity);
                let enabled = !own.contains::<ColliderDisabled>() && !own.contains::<Disabled>();
                let fault = |cause| PhysicsFault::new(entity, cause);
                match part_of(world, (body, entity), collider, parts, cache).map_err(fault)? {
                    Some(part) if enabled => {
                        pieces.push(part.place(entity, collider, &frame, cache).map_err(fault)?)
                    }
                    Some(part) => part.piece = None,
                    None => loading |= enabled,
                }
            }
            let children = own.get::<Children>().filter(|_| depth < MAX_ANCESTORS);
            for &child in children.into_iter().flatten().rev() {
                let transform = world.get(child).copied().unwrap_or_default();
                pending.push((child, frame.child(&transform), depth + 1));
            }
        }
        tracked.into_iter().for_each(|entity| track(world, entity));
        if loading {
            return Ok(None);
        }

        let center_offset = world.get::<CenterOfMassOffset>(body).map_or(Vec3::ZERO, |own| own.0);
        let unchanged = old.filter(|old| {
            old.center_offset == center_offset
                && old.pieces.len() == pieces.len()
                && old.pieces.iter().zip(&pieces).all(|(old, new)| old.is_same(new))
        });
        if let Some(old) = unchanged {
            return Ok(Some(Self { scale, nested, ..old.clone() }));
        }
        let fault = |cause| PhysicsFault::new(body, cause);
        let plain = combine(&pieces).map_err(fault)?;
        let shape = match center_offset == Vec3::ZERO {
            true => plain.clone(),
            false => Shape::new_offset_center_of_mass(&plain, center_offset).map_err(fault)?,
        };
        Ok(Some(Self { shape, plain, pieces, scale, center_offset, nested }))
    }
}

fn part_of<'a>(
    world: &World,
    (owner, entity): (Entity, Entity),
    collider: &Collider,
    parts: &'a mut EntityHashMap<Part>,
    cache: &mut ShapeCache,
) -> Result<Option<&'a mut Part>, String> {
    if !parts.contains_key(&entity) {
        let Some(unscaled) = collider.load(world, cache) else {
            return collider.load_failure(world).map_or(Ok(None), Err);
        };
        parts.insert(entity, Part { owner, unscaled, scaled: None, piece: None });
    }
    let Some(part) = parts.get_mut(&entity) else { return Ok(None) };
    part.owner = owner;
    Ok(Some(part))
}

impl Part {
    fn place(
        &mut self,
        entity: Entity,
        collider: &Collider,
        frame: &Frame,
        cache: &mut ShapeCache,
    ) -> Result<Piece, String> {
        let (unscaled, scale) = (self.unscaled.as_ref().map_err(String::clone)?, frame.scale());
        let known = self.scaled.take().filter(|&(known, _)| scale::is_same(known, scale));
        let (_, shape) = self.scaled.insert(known.unwrap_or_else(|| {
            let shape = match collider.resized(scale) {
                _ if scale::is_same(Vec3::ONE, scale) => Ok(unscaled.clone()),
                resized => resized
                    .and_then(|own| cache.shape_of(&own))
                    .unwrap_or_else(|| scale::scaled(unscaled, scale)),
            };
            (scale, shape.map_err(|cause| format!("at a scale of {scale}: {cause}")))
        }));
        let (translation, rotation) = (frame.translation(), frame.rotation);
        if !translation.is_finite() {
            return Err(format!("its translation in its body is {translation}, must be finite"));
        }
        Ok(self
            .piece
            .insert(Piece { entity, shape: shape.clone()?, translation, rotation })
            .clone())
    }
}

fn combine(pieces: &[Piece]) -> Result<Shape, ShapeError> {
    match pieces {
        [] => Shape::new_empty(),
        [only] if (only.translation, only.rotation) == (Vec3::ZERO, Quat::IDENTITY) => {
            Ok(only.shape.clone())
        }
        [only] => Shape::new_rotated_translated(&only.shape, only.translation, only.rotation),
        _ => {
            let children = pieces.iter().map(|piece| CompoundChild {
                rotation: piece.rotation,
                ..CompoundChild::new(&piece.shape, piece.translation)
            });
            Shape::new_compound(&children.collect::<Vec<_>>())
        }
    }
}
