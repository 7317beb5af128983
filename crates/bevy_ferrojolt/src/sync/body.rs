//! Creates, updates or removes the body of one entity.

use super::settings::{describe, what_it_touches};
use super::trace::{carrier, is_body, track};
use super::{Change, Pending, Stale};
use crate::collider::{Assembly, ShapeCache};
use crate::directory::{Home, Link, Role};
use crate::frame::{Frame, MAX_ANCESTORS};
use crate::prelude::*;
use crate::streaming::remove_object;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use ferrojolt::math::Pose;
use ferrojolt::{BodyError, BodyId, BodySettings};

pub(super) struct Syncer<'a> {
    pub world: &'a mut World,
    pub physics: &'a mut Physics,
    pub cache: &'a mut ShapeCache,
    /// What is to be tried again in the next tick.
    pub later: &'a mut Pending,
    /// The joints that went with a body.
    pub joints: &'a mut Vec<Entity>,
}

/// What an entity's components ask for.
#[derive(Clone, Copy)]
struct Wish {
    entity: Entity,
    role: Role,
    kind: RigidBody,
    pose: Pose,
}

impl Syncer<'_> {
    pub fn sync(&mut self, entity: Entity, mut stale: Stale) {
        if !is_body(self.world, entity) || self.world.get::<Disabled>(entity).is_some() {
            return self.remove(entity);
        }
        if let Err(fault) = self.bring_up_to_date(entity, &mut stale) {
            self.physics.hold(entity);
            self.physics.faults.raise(fault);
            stale |= Stale::SETTINGS;
        }
        if stale != Stale::NOTHING {
            self.later.changes.push((entity, Change::Body(stale)));
        }
        self.physics.directory.index(entity);
    }

    /// Clears from `stale` what it has done.
    fn bring_up_to_date(&mut self, entity: Entity, stale: &mut Stale) -> Result<(), PhysicsFault> {
        let refused = |cause: BodyError| PhysicsFault::new(entity, cause);
        let frame = Frame::in_world(entity, self.world).ok_or_else(|| {
            PhysicsFault::new(entity, format_args!("it has more than {MAX_ANCESTORS} ancestors"))
        })?;
        let wish = wish_of(self.world.entity(entity), frame.pose());

        let link = self.physics.directory.links.get(&entity);
        let id = link.and_then(|link| match link.home {
            Home::Body(id) => Some(id).filter(|&id| self.physics.contains_body(id)),
            Home::Object(_) => None,
        });
        let keeps = id.filter(|_| link.is_some_and(|link| link.role == wish.role));
        *stale |=
            Stale::SHAPE.only_if(!link.is_some_and(|link| link.assembly.has_scale(frame.scale())));
        if let Some(id) = id {
            self.place(id, wish, *stale).map_err(refused)?;
            stale.0 &= !Stale::POSE.0;
        }

        let directory = &mut self.physics.directory;
        let old = directory.links.get(&entity).map(|link| &link.assembly);
        let assembly = match stale.any_of(Stale::SHAPE) || keeps.is_none() {
            false => None,
            true => {
                track(self.world, entity);
                let sources = (&mut directory.parts, &mut *self.cache);
                let gathered = Assembly::gather(self.world, (entity, frame.scale()), old, sources)?;
                *stale |= Stale::SHAPE;
                let Some(assembly) = gathered else { return Ok(()) };
                Some(assembly)
            }
        };
        match (keeps, assembly) {
            (Some(id), assembly) => {
                *stale = self.update(id, wish, assembly, *stale).map_err(refused)?
            }
            (None, Some(assembly)) => {
                self.create(wish, assembly)?;
                *stale = Stale::NOTHING;
            }
            (None, None) => {}
        }
        Ok(())
    }

    /// What the user did not write keeps its exact value.
    fn place(&mut self, id: BodyId, wish: Wish, stale: Stale) -> Result<(), BodyError> {
        if !stale.any_of(Stale::POSE) {
            return Ok(());
        }
        let link = &self.physics.directory.links[&wish.entity];
        let travels = [link.kind, wish.kind] == [RigidBody::Animated; 2] && !link.held;
        let (mut body, mut pose) = (self.physics.body_mut(id)?, wish.pose);
        if travels {
            return body.move_to(pose);
        }
        if !stale.any_of(Stale::TRANSLATION) {
            pose.position = body.position();
        }
        if !stale.any_of(Stale::ROTATION) {
            pose.rotation = body.rotation();
        }
        body.set_pose(pose)
    }

    fn settings(&self, wish: Wish, assembly: &Assembly) -> BodySettings {
        let listens = |collider| self.world.get::<CollisionEventsEnabled>(collider).is_some();
        describe(self.world.entity(wish.entity), wish.kind, assembly.colliders().any(listens))
    }

    /// Returns what is still stale.
    fn update(
        &mut self,
        id: BodyId,
        wish: Wish,
        assembly: Option<Assembly>,
        mut stale: Stale,
    ) -> Result<Stale, BodyError> {
        let link = &self.physics.directory.links[&wish.entity];
        let (held, was_asleep) = (link.held, link.asleep);
        let mut assembly = assembly;
        let reshaped = assembly.as_ref().filter(|new| !new.shape.is_same(&link.assembly.shape));
        let mut left = Stale::NOTHING;
        if held || reshaped.is_some() || stale.any_of(Stale::SETTINGS) {
            let settings = self.settings(wish, assembly.as_ref().unwrap_or(&link.assembly));
            match reshaped.map(|new| &new.shape) {
                None => self.physics.body_mut(id)?.set_settings(&settings)?,
                Some(shape) if wish.role == Role::Character => {
                    self.physics.body_mut(id)?.set_settings(&settings)?;
                    if !self.physics.character_mut(id)?.try_set_shape(shape)? {
                        (assembly, left) = (None, Stale::SHAPE);
                    }
                }
                Some(shape) => self.physics.body_mut(id)?.reconfigure(shape, &settings)?,
            }
        }
        let carrier = self.carrier_of_sensor(wish.entity);
        if let Some(link) = self.physics.directory.links.get_mut(&wish.entity) {
            // From here on a refusal must hold it again.
            (link.held, link.carrier) = (false, carrier);
            stale |= Stale::VELOCITIES.only_if(held || link.kind != wish.kind);
            link.kind = wish.kind;
            link.assembly = assembly.unwrap_or_else(|| link.assembly.clone());
        }

        let entity = self.world.entity(wish.entity);
        if stale.any_of(Stale::SETTINGS) {
            update_role(self.physics, id, entity, wish.role)?;
        }
        if stale.any_of(Stale::VELOCITIES) {
            throw(self.physics, id, entity, wish, stale)?;
        }
        let asleep = entity.contains::<Sleeping>();
        if stale.any_of(Stale::SLEEP) && asleep != was_asleep {
            let mut body = self.physics.body_mut(id)?;
            if asleep {
                body.sleep()
            } else {
                body.wake()
            }
            self.physics.directory.links.entry(wish.entity).and_modify(|link| link.asleep = asleep);
            self.later.sleep_requests.push(id);
        }
        Ok(left)
    }

    fn carrier_of_sensor(&self, entity: Entity) -> Option<Entity> {
        self.world.get::<Sensor>(entity).and_then(|_| carrier(self.world, entity))
    }

    /// If that is refused and the entity has no body yet, a static one stands in.
    fn create(&mut self, wish: Wish, assembly: Assembly) -> Result<(), PhysicsFault> {
        let entity = self.world.entity(wish.entity);
        let (linear, angular) = velocities(entity, wish.kind);
        let asleep = entity.contains::<Sleeping>();
        let settings = self.settings(wish, &assembly).pose(wish.pose).asleep(asleep);
        let settings = settings.linear_velocity(linear).angular_velocity(angular);
        let (home, role, outcome) =
            match make(self.physics, entity, wish, &assembly.shape, &settings) {
                Ok(home) => (home, wish.role, Ok(())),
                Err(cause) => {
                    let (fault, still) =
                        (PhysicsFault::new(wish.entity, cause), what_it_touches(entity));
                    if self.physics.directory.links.contains_key(&wish.entity) {
                        return Err(fault);
                    }
                    match self.physics.create_body(&assembly.shape, &still.pose(wish.pose)) {
                        Ok(id) => (Home::Body(id), Role::Plain, Err(fault)),
                        Err(_) => return Err(fault),
                    }
                }
            };
        self.remove(wish.entity);
        match home {
            Home::Object(id) => _ = self.physics.directory.object_entities.insert(id, wish.entity),
            Home::Body(id) => self.later.sleep_requests.extend(asleep.then_some(id)),
        }
        let carrier = self.carrier_of_sensor(wish.entity);
        let link = Link { home, role, kind: wish.kind, assembly, carrier, held: false, asleep };
        self.physics.directory.links.insert(wish.entity, link);
        outcome
    }

    fn remove(&mut self, entity: Entity) {
        match self.physics.directory.links.remove(&entity).map(|link| link.home) {
            None => {}
            Some(Home::Object(id)) => remove_object(self.physics, id),
            Some(Home::Body(id)) => {
                let joints = self.physics.joints_of(id).into_iter().flatten();
                self.joints
                    .extend(joints.filter_map(|id| self.physics.directory.joint_entities.get(&id)));
                // The user may have removed it from the world already.
                _ = self.physics.remove_body(id);
            }
        }
    }
}

fn wish_of(entity: EntityRef, pose: Pose) -> Wish {
    let role = [
        (entity.contains::<CharacterController>(), Role::Character),
        (entity.contains::<Vehicle>(), Role::Vehicle),
        (entity.contains::<Streamed>(), Role::Streamed),
    ];
    let role = role.into_iter().find(|&(has, _)| has).map_or(Role::Plain, |(_, role)| role);
    Wish {
        entity: entity.id(),
        role,
        kind: entity.get().copied().unwrap_or(RigidBody::Static),
        pose,
    }
}

fn velocities(entity: EntityRef, kind: RigidBody) -> (Vec3, Vec3) {
    let own = entity.get::<LinearVelocity>().zip(entity.get::<AngularVelocity>());
    let simulated = matches!(kind, RigidBody::Dynamic | RigidBody::Kinematic);
    own.filter(|_| simulated).map(|(linear, angular)| (linear.0, angular.0)).unwrap_or_default()
}

fn make(
    physics: &mut Physics,
    entity: EntityRef,
    wish: Wish,
    shape: &Shape,
    settings: &BodySettings,
) -> Result<Home, Box<dyn std::error::Error>> {
    Ok(Home::Body(match (entity.get::<CharacterController>(), entity.get::<Vehicle>()) {
        (Some(character), _) => physics.create_character(shape, settings, &character.settings())?,
        (_, Some(vehicle)) => physics.create_vehicle(shape, settings, vehicle)?,
        _ if wish.role == Role::Plain => physics.create_body(shape, settings)?,
        _ if wish.kind != RigidBody::Static => {
            return Err(
                format!("RigidBody is {:?}, must be Static to be Streamed", wish.kind).into()
            );
        }
        _ => {
            return Ok(Home::Object(physics.streamer_mut()?.0.insert(shape, wish.pose, settings)?));
        }
    }))
}

fn update_role(
    physics: &mut Physics,
    id: BodyId,
    entity: EntityRef,
    role: Role,
) -> Result<(), BodyError> {
    match (role, entity.get::<CharacterController>(), entity.get::<Vehicle>()) {
        (Role::Character, Some(own), _) => physics.character_mut(id)?.set_settings(&own.settings()),
        (Role::Vehicle, _, Some(own)) if physics.vehicle(id)?.settings() != &own.0 => {
            physics.vehicle_mut(id)?.set_settings(own)
        }
        _ => Ok(()),
    }
}

fn throw(
    physics: &mut Physics,
    id: BodyId,
    entity: EntityRef,
    wish: Wish,
    stale: Stale,
) -> Result<(), BodyError> {
    let (mut linear, mut angular) = velocities(entity, wish.kind);
    if wish.role == Role::Character {
        let thrown = stale.any_of(Stale::LINEAR_VELOCITY);
        return if thrown { physics.character_mut(id)?.launch(linear) } else { Ok(()) };
    }
    let mut body = physics.body_mut(id)?;
    if !stale.any_of(Stale::LINEAR_VELOCITY) {
        linear = body.linear_velocity();
    }
    if !stale.any_of(Stale::ANGULAR_VELOCITY) {
        angular = body.angular_velocity();
    }
    body.set_velocities(linear, angular)
}
