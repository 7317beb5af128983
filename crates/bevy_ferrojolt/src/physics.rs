//! The resource that holds the world.

use crate::directory::{Directory, Home};
use crate::faults::{Faults, PhysicsFault};
use bevy::prelude::*;
use ferrojolt::math::Pose;
use ferrojolt::{
    BodyError, BodyId, BodyMut, JointId, LockedAxes, MotionType, PhysicsWorld, Shape, SubShapeId,
};
use ferrojolt_streaming::{StreamError, StreamSettings, Streamer};
use std::fmt::Display;

/// The [`PhysicsWorld`], which this dereferences to, and the way between its ids and entities.
///
/// Use it for what components do not cover: ragdolls, soft bodies, a force at a point, solver
/// settings. A pose or velocity that you set here reaches the components after the next step. Any other
/// property lasts until one of the body's components changes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ferrojolt::{ferrojolt::math::to_rvec3, prelude::*};
/// fn flick(mut physics: ResMut<Physics>, die: Single<(Entity, &Transform), With<RigidBody>>) -> Result {
///     let (entity, transform) = *die;
///     if let Some(id) = physics.body_of(entity) {
///         let corner = to_rvec3(transform.transform_point(Vec3::splat(0.5)));
///         physics.body_mut(id)?.add_impulse_at(Vec3::Y, corner)?;
///     }
///     Ok(())
/// }
/// ```
#[derive(Resource, Debug, Deref, DerefMut)]
pub struct Physics {
    #[deref]
    pub(crate) world: PhysicsWorld,
    pub(crate) directory: Directory,
    pub(crate) faults: Faults,
    /// Held since they were last synchronised, for an input that was refused.
    pub(crate) newly_held: Vec<Entity>,
    stream_settings: StreamSettings,
}

impl Physics {
    pub(crate) fn new(world: PhysicsWorld, anonymous: Entity, streaming: StreamSettings) -> Self {
        Self {
            world,
            directory: Directory::new(anonymous),
            faults: default(),
            newly_held: Vec::new(),
            stream_settings: streaming,
        }
    }

    /// The body that an entity is, or that its collider is part of. `None` until it has been
    /// [synchronised](crate::PhysicsSync), and while it is streamed out.
    pub fn body_of(&self, entity: Entity) -> Option<BodyId> {
        self.directory.body_of(entity)
    }

    /// The entity of a body. All bodies that you made in the world yourself share one, which has no
    /// components but a `Name`.
    pub fn entity_of(&self, body: BodyId) -> Entity {
        self.directory.entity_of(body)
    }

    /// The entity whose collider is this part of a body.
    pub fn collider_of(&self, body: BodyId, sub_shape: SubShapeId) -> Entity {
        self.directory.collider_of(body, sub_shape)
    }

    /// The joint that an entity's [`Joint`](crate::Joint) made.
    pub fn joint_of(&self, entity: Entity) -> Option<JointId> {
        self.directory.joints.get(&entity).copied().filter(|&id| self.world.joint(id).is_ok())
    }

    /// The scaled shape of an entity's collider, and where that is in the world.
    pub fn collider_shape(&self, entity: Entity) -> Option<(&Shape, Pose)> {
        let piece = self.directory.parts.get(&entity)?.piece.as_ref()?;
        let pose = self.world.body(self.body_of(entity)?).ok()?.pose();
        let position = pose.transform_point(piece.translation);
        Some((&piece.shape, Pose::new(position, pose.rotation * piece.rotation)))
    }

    /// The scale of a body's entity in the world, which its shape has.
    pub fn scale_of(&self, entity: Entity) -> Option<Vec3> {
        Some(self.directory.links.get(&entity)?.assembly.scale)
    }

    /// Whether an entity's body is held still, because of a [`PhysicsFault`].
    pub fn is_held(&self, entity: Entity) -> bool {
        self.directory.links.get(&entity).is_some_and(|link| link.held)
    }

    /// The streamer, once anything has been streamed.
    pub fn streamer(&self) -> Option<&Streamer> {
        self.directory.streamer.as_ref()
    }

    /// The streamer and the world that it serves, for [`Streamer::load_region`] and the like. It is
    /// made when first needed.
    pub fn streamer_mut(&mut self) -> Result<(&mut Streamer, &mut PhysicsWorld), StreamError> {
        let streamer = match self.directory.streamer.take() {
            Some(streamer) => streamer,
            None => Streamer::new(self.stream_settings)?,
        };
        Ok((self.directory.streamer.insert(streamer), &mut self.world))
    }

    /// Runs `act` on an entity's own body unless that is held, and holds it if `act` is refused.
    pub(crate) fn act_on(
        &mut self,
        entity: Entity,
        act: impl FnOnce(&mut PhysicsWorld, BodyId) -> Result<(), BodyError>,
    ) {
        let link = self.directory.links.get(&entity).filter(|link| !link.held);
        if let Some(Home::Body(id)) = link.map(|link| link.home)
            && self.world.contains_body(id)
            && let Err(cause) = act(&mut self.world, id)
        {
            self.hold(entity);
            self.newly_held.push(entity);
            self.report(entity, cause);
        }
    }

    pub(crate) fn report(&mut self, entity: Entity, cause: impl Display) {
        self.faults.raise(PhysicsFault::new(entity, cause));
    }

    pub(crate) fn hold(&mut self, entity: Entity) {
        let Some(link) = self.directory.links.get_mut(&entity) else { return };
        if !std::mem::replace(&mut link.held, true)
            && let Home::Body(id) = link.home
        {
            // This fails only if the user has removed the body, which is then still enough.
            _ = self.world.body_mut(id).and_then(stop);
        }
        self.directory.index(entity);
    }
}

fn stop(mut body: BodyMut) -> Result<(), BodyError> {
    body.set_velocities(Vec3::ZERO, Vec3::ZERO)?;
    if body.motion_type() != MotionType::Dynamic {
        return Ok(());
    }
    // A vehicle can be neither static nor locked.
    body.set_locked_axes(LockedAxes::ALL).or_else(|_| {
        let still = body.settings().max_linear_speed(0.0).max_angular_speed(0.0);
        body.set_settings(&still)
    })
}
