//! Creates, updates or removes the body of one entity.

use super::gather::{Gathered, Gatherer};
use super::ground::note_start;
use crate::body::{
    AngularVelocity, LinearVelocity, RigidBody, RigidBodyDisabled, Sensor, Sleeping,
};
use crate::changes::{Change, Stale};
use crate::collider::Assembly;
use crate::cooking::ShapeCache;
use crate::directory::{Home, Link, Role};
use crate::faults::PhysicsFault;
use crate::frame::{Frame, MAX_ANCESTORS};
use crate::hierarchy::{carrier, is_body, is_live, track};
use crate::physics::Physics;
use crate::registry::Registry;
use crate::sleep::show_sleep;
use bevy::prelude::*;
use ferrojolt::math::Pose;
use ferrojolt::{BodyError, BodyId, BodySettings, MotionType};
use std::sync::Arc;

pub(super) struct Syncer<'a> {
    pub world: &'a mut World,
    pub physics: &'a mut Physics,
    pub cache: &'a mut ShapeCache,
    pub registry: &'a Registry,
}

/// What an entity's components ask for.
struct Wish {
    entity: Entity,
    role: Role,
    kind: RigidBody,
    pose: Pose,
}

impl Syncer<'_> {
    pub fn sync(&mut self, entity: Entity, mut stale: Stale) {
        if !is_body(self.world, entity) || !is_live(self.world, entity) {
            return self.remove(entity);
        }
        // A collider that a joint names may have left it.
        if let Some(id) = self.physics.directory.link(entity).and_then(Link::body)
            && stale.contains(Stale::SHAPE)
        {
            self.physics.check_joints_of(id);
        }
        if let Err(fault) = self.bring_up_to_date(entity, &mut stale) {
            self.physics.hold(entity);
            self.physics.faults.raise(fault);
            stale |= Stale::SETTINGS;
        }
        let Physics { directory, faults, inbox, .. } = &mut *self.physics;
        let left_out = directory.link(entity).map_or(&[][..], |link| &link.assembly.faults);
        left_out.iter().for_each(|fault| faults.raise(fault.clone()));
        if !stale.is_empty() || !left_out.is_empty() {
            inbox.push(entity, Change::Body(stale));
        }
    }

    /// Clears from `stale` what it has done.
    fn bring_up_to_date(&mut self, entity: Entity, stale: &mut Stale) -> Result<(), PhysicsFault> {
        let refused = |cause: BodyError| PhysicsFault::new(entity, cause);
        let frame = Frame::in_world(entity, self.world).ok_or_else(|| {
            PhysicsFault::new(entity, format_args!("it has more than {MAX_ANCESTORS} ancestors"))
        })?;
        let own = self.world.entity(entity);
        let kind = own.get().copied().unwrap_or(RigidBody::Static);
        let wish = Wish { entity, role: self.registry.role_of(own), kind, pose: frame.pose() };
        if kind == RigidBody::Animated && matches!(wish.role, Role::Character(_)) {
            return Err(PhysicsFault::new(
                entity,
                "RigidBody is Animated, must be Kinematic for a character",
            ));
        }

        let old = self.physics.directory.links().get(&entity).cloned();
        let id = old.as_deref().and_then(Link::body).filter(|&id| self.physics.contains_body(id));
        let keeps = old.as_deref().zip(id).filter(|(old, _)| old.role.is_like(&wish.role));
        let moved = stale.intersects(Stale::POSE) && old.is_some();
        if let Some((old, id)) = old.as_deref().zip(id) {
            self.place(old, id, &wish, *stale).map_err(refused)?;
            stale.remove(Stale::POSE);
        }

        let fits =
            keeps.is_some_and(|(old, _)| old.kind == kind && old.assembly.has_scale(frame.scale()));
        let (assembly, unfinished) = match &old {
            Some(old) if fits && !stale.contains(Stale::SHAPE) => {
                (old.assembly.clone(), Stale::empty())
            }
            _ => {
                *stale |= Stale::SHAPE;
                let Some(gathered) = self.gather(&wish, &frame, old.as_deref(), stale)? else {
                    return Ok(());
                };
                gathered
            }
        };
        let unchanged = old.as_deref().filter(|old| {
            fits && Arc::ptr_eq(&old.assembly, &assembly)
                && !stale.contains(Stale::SETTINGS)
                && !(moved && old.settings.sensor)
        });
        let new = match unchanged {
            Some(old) => Plan { settings: old.settings, carrier: old.carrier, assembly },
            None => self.plan(&wish, assembly, old.as_deref(), moved),
        };
        *stale = unfinished
            | match keeps {
                Some((old, id)) => self.update(old, id, wish, new, *stale).map_err(refused)?,
                None if old
                    .as_ref()
                    .is_some_and(|old| !moved && new.is_streamed_as(old, &wish)) =>
                {
                    Stale::empty()
                }
                None => self.create(wish, new)?,
            };
        Ok(())
    }

    /// Also returns what is left to do. `None` while the body waits for an asset or a collider.
    fn gather(
        &mut self,
        wish: &Wish,
        frame: &Frame,
        old: Option<&Link>,
        stale: &mut Stale,
    ) -> Result<Option<(Arc<Assembly>, Stale)>, PhysicsFault> {
        track(self.world, &mut self.physics.seen, wish.entity);
        let is_dynamic = wish.kind == RigidBody::Dynamic;
        let gatherer = Gatherer {
            world: self.world,
            registry: self.registry,
            cache: self.cache,
            seen: &mut self.physics.seen,
            body: wish.entity,
            is_dynamic,
            old: old.map(|old| &old.assembly),
        };
        // The scale in the world trembles as ancestors turn, which must not move its colliders.
        let same = old.map(|old| &old.assembly).filter(|old| old.has_scale(frame.scale()));
        let Gathered { assembly, awaited, may_mend } =
            gatherer.gather(same.map_or(frame.scale(), |old| old.scale))?;
        let falls = is_dynamic || matches!(wish.role, Role::Character(_));
        self.physics.loading |= !awaited.is_empty();
        if !falls && self.world.get::<Sensor>(wish.entity).is_none() {
            let pose = frame.pose();
            awaited.iter().for_each(|&at| {
                self.physics.await_ground(frame.translation() + pose.rotation * at)
            });
        }
        let is_bare =
            assembly.pieces.is_empty() && assembly.faults.is_empty() && awaited.is_empty();
        if is_bare && matches!(wish.role, Role::Character(_)) {
            // Unlike other bodies, it cannot go without a shape.
            self.remove(wish.entity);
            *stale = Stale::empty();
            return Ok(None);
        }
        let waits = !awaited.is_empty() && (falls || assembly.pieces.is_empty());
        Ok((!waits).then(|| (assembly, Stale::SHAPE.only_if(may_mend || !awaited.is_empty()))))
    }

    /// What the user did not write keeps its exact value.
    fn place(
        &mut self,
        old: &Link,
        id: BodyId,
        wish: &Wish,
        stale: Stale,
    ) -> Result<(), BodyError> {
        if !stale.intersects(Stale::POSE) {
            return Ok(());
        }
        if stale.contains(Stale::TRANSLATION) {
            self.physics.starts.remove(&wish.entity);
        }
        let (mut body, mut pose) = (self.physics.body_mut(id)?, wish.pose);
        let is_enabled =
            old.settings.enabled && self.world.get::<RigidBodyDisabled>(wish.entity).is_none();
        if [old.kind, wish.kind] == [RigidBody::Animated; 2] && !old.held && is_enabled {
            return body.move_to(pose);
        }
        if !stale.contains(Stale::TRANSLATION) {
            pose.position = body.position();
        }
        if !stale.contains(Stale::ROTATION) {
            pose.rotation = body.rotation();
        }
        body.set_pose(pose)
    }

    fn plan(&self, wish: &Wish, assembly: Arc<Assembly>, old: Option<&Link>, moved: bool) -> Plan {
        let world = &*self.world;
        let colliders =
            assembly.pieces.iter().filter_map(|piece| world.get_entity(piece.entity).ok());
        let mut settings = self.registry.describe(world.entity(wish.entity), wish.kind, colliders);
        if assembly.has_densities && settings.mass.is_none() {
            // Its parts have taken the body's.
            settings = settings.density(BodySettings::new_dynamic().density);
        }
        let carrier = settings.sensor.then(|| carrier(world, wish.entity)).flatten();
        // What stands still has no business with the level around it. A character has contacts of its own.
        let detects = match (wish.kind, &wish.role) {
            (_, Role::Character(_) | Role::Streamed) => false,
            (RigidBody::Static, _) => {
                let is_carried =
                    carrier.is_some_and(|at| world.get(at) != Some(&RigidBody::Static));
                settings.sensor
                    && (is_carried || moved || old.is_some_and(|old| old.settings.detect_all))
            }
            _ => settings.sensor || settings.motion_type == MotionType::Kinematic,
        };
        Plan { settings: settings.detect_all(detects), assembly, carrier }
    }

    /// Returns what is still stale.
    fn update(
        &mut self,
        old: &Link,
        id: BodyId,
        wish: Wish,
        new: Plan,
        mut stale: Stale,
    ) -> Result<Stale, BodyError> {
        let Plan { settings, mut assembly, carrier } = new;
        let (mut left, reshaped) = (Stale::empty(), !assembly.shape.is_same(&old.assembly.shape));
        let resettled = old.held || settings != old.settings || old.kind != wish.kind;
        if reshaped {
            if !wish.role.reshape(self.physics, id, &assembly.shape, &settings)? {
                (assembly, left) = (old.assembly.clone(), Stale::SHAPE);
            }
        } else if resettled {
            self.physics.body_mut(id)?.set_settings(&settings)?;
        }
        if resettled || carrier != old.carrier || !Arc::ptr_eq(&assembly, &old.assembly) {
            // From here on a refusal must hold it again.
            let link =
                Link { kind: wish.kind, settings, assembly, carrier, held: false, ..old.clone() };
            self.physics.directory_mut().set_link(wish.entity, link);
            self.physics.seen.edited.push(id);
        }
        if wish.role != old.role {
            wish.role.apply(self.physics, id)?;
            let link = Link {
                role: wish.role.clone(),
                ..Link::clone(&self.physics.directory.links()[&wish.entity])
            };
            self.physics.directory_mut().set_link(wish.entity, link);
        }

        let own = self.world.entity(wish.entity);
        if settings.enabled && !old.settings.enabled && own.contains::<ChildOf>() {
            // It has followed its ancestors only roughly.
            self.physics.body_mut(id)?.set_pose(wish.pose)?;
        }
        stale |= Stale::VELOCITIES.only_if(old.held || old.kind != wish.kind);
        if stale.intersects(Stale::VELOCITIES) {
            let [linear, angular] = velocities(own, wish.kind);
            let kicks = self.physics.seen.kicks.get(&wish.entity);
            let written = |side, velocity: Vec3, at: usize| {
                stale.contains(side).then(|| kicks.map_or(velocity, |kicks| velocity + kicks[at]))
            };
            let both = [
                written(Stale::LINEAR_VELOCITY, linear, 0),
                written(Stale::ANGULAR_VELOCITY, angular, 1),
            ];
            wish.role.throw(self.physics, id, both)?;
            self.physics.seen.edited.push(id);
        }
        let asleep = own.contains::<Sleeping>();
        if old.kind != RigidBody::Static && own.get() == Some(&RigidBody::Static) {
            self.world
                .entity_mut(wish.entity)
                .insert((LinearVelocity::default(), AngularVelocity::default()));
            if let Some(seen) = self.physics.seen.get_mut(wish.entity) {
                (seen.linear, seen.angular) = default();
            }
        }
        if self
            .physics
            .seen
            .get_mut(wish.entity)
            .is_some_and(|seen| std::mem::replace(&mut seen.asleep, asleep) != asleep)
        {
            let mut body = self.physics.body_mut(id)?;
            match asleep {
                true => body.sleep(),
                false => body.wake(),
            }
            self.physics.seen.edited.push(id);
        }
        Ok(left)
    }

    /// Returns what is still stale. If it is refused and the entity has no body yet, a static one stands in.
    fn create(
        &mut self,
        wish: Wish,
        Plan { settings, assembly, carrier }: Plan,
    ) -> Result<Stale, PhysicsFault> {
        let Wish { entity, role, kind, pose } = wish;
        let (own, is_first) =
            (self.world.entity(entity), self.physics.directory.link(entity).is_none());
        let falls = is_first
            && (kind == RigidBody::Dynamic || matches!(role, Role::Character(_)))
            && settings.enabled
            && settings.gravity_scale > 0.0;
        if falls && self.physics.lacks_ground(pose.position) {
            return Ok(Stale::BUILD);
        }
        let [linear, angular] = velocities(own, kind);
        // One that the plugin inserted tells of an earlier body.
        let asleep = own.contains::<Sleeping>()
            && self.physics.seen.get(entity).is_some_and(|seen| !seen.asleep);
        let start =
            settings.pose(pose).asleep(asleep).linear_velocity(linear).angular_velocity(angular);
        let (home, role, outcome) = match role.create(self.physics, &assembly.shape, &start) {
            Ok(home) => (home, role, Ok(Stale::empty())),
            Err(cause) => {
                let fault = PhysicsFault::new(entity, cause);
                match is_first.then(|| self.physics.create_body(&assembly.shape, &stand_in(&start)))
                {
                    Some(Ok(id)) => (Home::Body(id), Role::Plain, Err(fault)),
                    _ => return Err(fault),
                }
            }
        };
        self.remove(entity);
        if let (Ok(own), Some(seen)) =
            (self.world.get_entity(entity), self.physics.seen.get_mut(entity))
        {
            let [linear, angular] = velocities(own, RigidBody::Dynamic);
            (seen.linear, seen.angular, seen.asleep) = (linear, angular, asleep);
        }
        match home {
            Home::Object(id) => _ = self.physics.level.entities.insert(id, entity),
            Home::Body(id) => self.physics.seen.edited.push(id),
        }
        self.physics
            .directory_mut()
            .set_link(entity, Link { home, role, kind, settings, assembly, carrier, held: false });
        if falls {
            note_start(self.physics, entity, pose, [linear, angular]);
        }
        outcome
    }

    fn remove(&mut self, entity: Entity) {
        self.physics.remove_body_of(entity);
        if self.physics.seen.get_mut(entity).is_some_and(|seen| std::mem::take(&mut seen.asleep)) {
            show_sleep(self.world, &self.physics.inbox, entity, false);
        }
    }
}

/// What a body is to be made of.
struct Plan {
    settings: BodySettings,
    assembly: Arc<Assembly>,
    carrier: Option<Entity>,
}

impl Plan {
    /// The streamer cannot change an object, so any difference takes a new one.
    fn is_streamed_as(&self, old: &Link, wish: &Wish) -> bool {
        old.body().is_none()
            && !old.held
            && old.role == wish.role
            && old.settings == self.settings
            && Arc::ptr_eq(&old.assembly, &self.assembly)
    }
}

fn velocities(own: EntityRef, kind: RigidBody) -> [Vec3; 2] {
    let both = own.get::<LinearVelocity>().zip(own.get::<AngularVelocity>());
    let simulated = matches!(kind, RigidBody::Dynamic | RigidBody::Kinematic);
    both.filter(|_| simulated).map(|(linear, angular)| [linear.0, angular.0]).unwrap_or_default()
}

/// A static body with those of the settings that cannot be invalid.
fn stand_in(wanted: &BodySettings) -> BodySettings {
    BodySettings::new_static()
        .pose(wanted.pose)
        .layer(wanted.layer)
        .collides_with(wanted.collides_with)
        .collision_group(wanted.collision_group)
        .sensor(wanted.sensor)
        .enabled(wanted.enabled)
}
