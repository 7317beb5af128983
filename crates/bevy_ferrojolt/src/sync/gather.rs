//! A body's shape, from the colliders on its entity and below.

use crate::body::{CenterOfMassOffset, Density, Sensor};
use crate::collider::{Assembly, Collider, ColliderDisabled, Piece, scale};
use crate::cooking::{Loaded, ShapeCache};
use crate::faults::PhysicsFault;
use crate::frame::{Frame, MAX_ANCESTORS};
use crate::hierarchy::{is_body, is_live, track};
use crate::registry::Registry;
use crate::seen::Seen;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use ferrojolt::{PartSettings, Shape};
use std::sync::Arc;

pub(super) struct Gatherer<'a> {
    pub world: &'a World,
    pub registry: &'a Registry,
    pub cache: &'a mut ShapeCache,
    pub seen: &'a mut Seen,
    pub body: Entity,
    pub is_dynamic: bool,
    pub old: Option<&'a Arc<Assembly>>,
}

pub(super) struct Gathered {
    /// The old one, if nothing differs.
    pub assembly: Arc<Assembly>,
    /// Where in the body each collider is that is still loading.
    pub awaited: Vec<Vec3>,
    /// An asset has failed, and may yet be reloaded.
    pub may_mend: bool,
}

impl Gatherer<'_> {
    pub fn gather(mut self, scale: Vec3) -> Result<Gathered, PhysicsFault> {
        let (world, body) = (self.world, self.body);
        let (members, nested) = self.walk(scale);
        let old = self.old.into_iter().flat_map(|old| &old.pieces);
        let old: EntityHashMap<&Piece> = old.map(|piece| (piece.entity, piece)).collect();
        let (mut pieces, mut faults, mut awaited, mut may_mend) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        for &(entity, ref frame) in &members {
            let own = world.entity(entity);
            if own.contains::<ColliderDisabled>() {
                continue;
            }
            let Some(collider) = own.get_ref::<Collider>() else { continue };
            let old = old.get(&entity).copied();
            let piece = match self.cache.load(world, entity, &collider, self.is_dynamic) {
                Loaded::Ready(source, shape) => self.piece(own, frame, (source, shape), old),
                // It keeps its last shape until the next is there.
                Loaded::Waiting => {
                    let old = old.filter(|old| old.is_solid == self.is_dynamic);
                    awaited.extend(old.is_none().then(|| frame.translation()));
                    may_mend = true;
                    let Some(old) = old else { continue };
                    self.piece(own, frame, (old.source.clone(), old.unscaled.clone()), Some(old))
                }
                Loaded::Failed(cause) => {
                    may_mend |= collider.asset().is_some();
                    Err(cause)
                }
            };
            match piece.map_err(|cause| PhysicsFault::new(entity, cause)) {
                Ok(piece) => pieces.push(piece),
                // Without a part, a dynamic body would have another mass and stand otherwise.
                Err(fault) if self.is_dynamic || entity == body => return Err(fault),
                Err(fault) => faults.push(fault),
            }
        }
        if pieces.iter().any(|piece| piece.settings.density.is_some()) {
            let density = world.get::<Density>(body).map(|own| own.0);
            pieces
                .iter_mut()
                .for_each(|piece| piece.settings.density = piece.settings.density.or(density));
        }

        let center_offset = world.get::<CenterOfMassOffset>(body).map_or(Vec3::ZERO, |own| own.0);
        let members: Vec<Entity> = members.into_iter().map(|(entity, _)| entity).collect();
        let assembly = match self.old.filter(|old| old.is_made_of(&pieces, center_offset)) {
            Some(old)
                if old.has_scale(scale)
                    && (&old.members, &old.nested, &old.faults) == (&members, &nested, &faults) =>
            {
                old.clone()
            }
            Some(old) => {
                Arc::new(Assembly { scale, members, nested, faults, ..Assembly::clone(old) })
            }
            None => {
                let made = Assembly::new(pieces, center_offset)
                    .map_err(|cause| PhysicsFault::new(body, cause))?;
                Arc::new(Assembly { scale, members, nested, faults, ..made })
            }
        };
        Ok(Gathered { assembly, awaited, may_mend })
    }

    /// The colliders with their frames in the body, and the nearest bodies below. Both are in the order of
    /// spawning, since a rollback changes that of `Children`.
    fn walk(&mut self, scale: Vec3) -> (Vec<(Entity, Frame)>, Vec<Entity>) {
        let (world, mut members, mut nested) = (self.world, Vec::new(), Vec::new());
        let mut pending = vec![(self.body, Frame::WORLD.child(&Transform::from_scale(scale)), 0)];
        while let Some((entity, frame, depth)) = pending.pop() {
            let Ok(own) = world.get_entity(entity) else { continue };
            if entity != self.body && is_body(world, entity) {
                nested.push(entity);
                continue;
            }
            if own.contains::<Collider>() {
                track(world, self.seen, entity);
                // To `bevy_ggrs`, one peer's disabled entity is another's despawned one.
                members.extend(is_live(world, entity).then_some((entity, frame)));
            }
            for &child in
                own.get::<Children>().filter(|_| depth < MAX_ANCESTORS).into_iter().flatten()
            {
                let transform = world.get(child).copied().unwrap_or_default();
                pending.push((child, frame.child(&transform), depth + 1));
            }
        }
        members.sort_by_key(|&(entity, _)| self.seen.order(entity));
        nested.sort_by_key(|&entity| self.seen.order(entity));
        (members, nested)
    }

    fn piece(
        &mut self,
        own: EntityRef,
        frame: &Frame,
        (source, unscaled): (Arc<Collider>, Shape),
        old: Option<&Piece>,
    ) -> Result<Piece, String> {
        let (translation, rotation, is_solid) =
            (frame.translation(), frame.rotation, self.is_dynamic);
        if !translation.is_finite() {
            return Err(format!("its translation in its body is {translation}, must be finite"));
        }
        let same = old.filter(|old| {
            let is_same = match source.asset() {
                Some(_) => old.unscaled.is_same(&unscaled),
                None => Arc::ptr_eq(&old.source, &source) || old.source == source,
            };
            is_same && old.is_solid == is_solid && scale::is_same(old.scale, frame.scale())
        });
        let (scale, shape) = match same {
            Some(old) => (old.scale, old.shape.clone()),
            None => (frame.scale(), self.cache.fitted(&source, &unscaled, frame.scale())?),
        };
        let mut settings = PartSettings::default();
        if own.id() != self.body {
            settings = self.registry.describe_part(own, &shape);
            settings.density = settings.density.filter(|_| self.is_dynamic);
            if settings != default() {
                // So that a refusal names this collider, and not its body.
                Shape::new_part(&shape, &settings).map_err(|cause| cause.to_string())?;
            }
        }
        // Only a part that reports keeps apart its contacts with colliders that lie flush.
        let body = self.world.entity(self.body);
        settings.report_contacts = !body.contains::<Sensor>()
            && [own, body].into_iter().any(|at| self.registry.listens(at));
        Ok(Piece {
            entity: own.id(),
            source,
            unscaled,
            is_solid,
            scale,
            shape,
            translation,
            rotation,
            settings,
        })
    }
}
