//! The resource that holds the world.

use crate::changes::{Change, Inbox, Stale};
use crate::directory::{Directory, Home, Level, Link};
use crate::faults::{Faults, PhysicsFault};
use crate::seen::Seen;
use crate::touches::Touches;
use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use ferrojolt::math::{Pose, RVec3, to_vec3};
use ferrojolt::{
    Body, BodyError, BodyId, BodyMut, JointId, LockedAxes, MotionType, MovedBody, PhysicsWorld,
    QueryFilter, RayCast, Shape, SoftBodyId, SubShapeId,
};
use ferrojolt_streaming::{ObjectId, StreamError, StreamSettings, Streamer};
use std::fmt::Display;
use std::sync::Arc;

/// How far below a new body ground is looked for, in metres.
pub(crate) const GROUND_REACH: f32 = 1e4;

/// The [`PhysicsWorld`], which this dereferences to, and the way between its ids and entities.
///
/// Use it for what components do not cover: solver settings, a soft body with a skin,
/// rollback. A pose or velocity that you set here reaches the components after the next step. Any other
/// property lasts until one of the body's settings changes.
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
    pub(crate) directory: Arc<Directory>,
    pub(crate) touches: Arc<Touches>,
    pub(crate) seen: Seen,
    pub(crate) inbox: Inbox,
    pub(crate) level: Level,
    pub(crate) faults: Faults,
    /// The origin of each piece of ground that is still loading.
    pub(crate) awaited: Vec<Vec3>,
    /// Of the bodies that have set off meanwhile.
    pub(crate) starts: EntityHashMap<Start>,
    /// Whether anything waits for an asset, ground or not.
    pub(crate) loading: bool,
    /// Set by a restore, until the components have caught up with it.
    pub(crate) rewound: Option<Rewound>,
    /// What a snapshot that knew no entities has moved, until that is written back.
    pub(crate) unwritten: Vec<MovedBody>,
    pub(crate) ticks: OwnTicks,
}

#[derive(Debug)]
pub(crate) struct Start {
    pub pose: Pose,
    pub velocities: [Vec3; 2],
    /// To the ground below, in metres.
    pub drop: f32,
}

#[derive(Debug)]
pub(crate) struct Rewound {
    /// What the components hold unless the user has rolled them back.
    pub before: Seen,
    /// The snapshot did not know the entities.
    pub is_bare: bool,
    /// The parts that ragdolls had before.
    pub parts: Vec<Entity>,
}

/// When the plugin last looked at poses and velocities, and last wrote them in each way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OwnTicks {
    pub looked: Tick,
    pub stepped: Option<Tick>,
    pub shown: Option<Tick>,
}

impl Physics {
    pub(crate) fn new(world: PhysicsWorld, anonymous: Entity, streaming: StreamSettings) -> Self {
        Self {
            directory: Arc::new(Directory::new(anonymous, world.gravity())),
            world,
            touches: default(),
            seen: default(),
            inbox: default(),
            level: Level { settings: streaming, streamer: None, entities: default() },
            faults: default(),
            awaited: Vec::new(),
            starts: default(),
            loading: false,
            rewound: None,
            unwritten: Vec::new(),
            ticks: default(),
        }
    }

    /// The body that an entity is, or that its collider is part of. `None` until it has been
    /// [synchronised](crate::PhysicsSync), and while it waits for an asset or is streamed out.
    pub fn body_of(&self, entity: Entity) -> Option<BodyId> {
        match self.directory.link(self.directory.owner(entity)?)?.home {
            Home::Body(id) => Some(id),
            Home::Object(id) => self.streamer()?.body(id),
        }
    }

    /// The entity of a body. All bodies that you made in the world yourself share one, which has no
    /// components but a `Name`.
    pub fn entity_of(&self, body: BodyId) -> Entity {
        self.directory.entity_of(&self.level, body)
    }

    /// The entity whose collider is this part of a body.
    pub fn collider_of(&self, body: BodyId, sub_shape: SubShapeId) -> Entity {
        self.directory.collider_of(self.entity_of(body), sub_shape)
    }

    /// The joint that an entity's [`Joint`](crate::Joint) made.
    pub fn joint_of(&self, entity: Entity) -> Option<JointId> {
        Some(self.directory.joints.get(&entity)?.id).filter(|&id| self.world.joint(id).is_ok())
    }

    /// The soft body that an entity's [`Cloth`](crate::Cloth) made.
    pub fn soft_body_of(&self, entity: Entity) -> Option<SoftBodyId> {
        Some(self.directory.cloths.get(&entity)?.id).filter(|&id| self.world.soft_body(id).is_ok())
    }

    /// The scaled shape of an entity's collider, and where that is in the world.
    pub fn collider_shape(&self, entity: Entity) -> Option<(&Shape, Pose)> {
        let piece = self.directory.link(self.directory.owner(entity)?)?.assembly.piece(entity)?;
        let pose = self.world.body(self.body_of(entity)?).ok()?.pose();
        let position = pose.transform_point(piece.translation);
        Some((&piece.shape, Pose::new(position, pose.rotation * piece.rotation)))
    }

    /// The scale of a body's entity in the world, which its shape has.
    pub fn scale_of(&self, entity: Entity) -> Option<Vec3> {
        Some(self.directory.link(entity)?.assembly.scale)
    }

    /// Whether an entity's body is held still, because of a [`PhysicsFault`].
    pub fn is_held(&self, entity: Entity) -> bool {
        self.directory.link(entity).is_some_and(|link| link.held)
    }

    /// Whether anything was waiting for an asset, or for one to be cooked, at the last
    /// [`PhysicsSync`](crate::PhysicsSync). Peers should start a game in lockstep only once this is over.
    pub fn is_loading(&self) -> bool {
        self.loading
    }

    /// The streamer, once anything has been streamed.
    pub fn streamer(&self) -> Option<&Streamer> {
        self.level.streamer.as_ref()
    }

    /// The streamer and the world that it serves, for [`Streamer::load_region`] and the like. It is
    /// made when first needed.
    pub fn streamer_mut(&mut self) -> Result<(&mut Streamer, &mut PhysicsWorld), StreamError> {
        let streamer = match self.level.streamer.take() {
            Some(streamer) => streamer,
            None => Streamer::new(self.level.settings)?,
        };
        Ok((self.level.streamer.insert(streamer), &mut self.world))
    }

    pub(crate) fn directory_mut(&mut self) -> &mut Directory {
        Arc::make_mut(&mut self.directory)
    }

    pub(crate) fn remove_object(&mut self, id: ObjectId) {
        self.level.entities.remove(&id);
        // The user may have removed it from the streamer already.
        _ = self.streamer_mut().and_then(|(streamer, world)| streamer.remove(world, id));
    }

    /// Takes an entity's body out of the world, and has the joints that go with it made again if they can be.
    pub(crate) fn remove_body_of(&mut self, entity: Entity) {
        let Some(home) = self.directory.link(entity).map(|link| link.home) else { return };
        self.directory_mut().remove_link(entity);
        self.starts.remove(&entity);
        match home {
            Home::Object(id) => self.remove_object(id),
            Home::Body(id) => {
                self.check_joints_of(id);
                // The user may have removed it from the world already.
                _ = self.world.remove_body(id);
            }
        }
    }

    pub(crate) fn check_joints_of(&self, body: BodyId) {
        let joints = self.world.joints_of(body).into_iter().flatten();
        let entities = joints.filter_map(|id| self.directory.joint_entities.get(&id));
        self.inbox.lock().extend(entities.map(|&joint| (joint, Change::Attachment)));
    }

    /// Notes that ground at `origin` is still to come.
    pub(crate) fn await_ground(&mut self, origin: Vec3) {
        self.awaited.push(origin);
        self.loading = true;
    }

    /// Whether something new at `position` is likely to need ground that is still to come. How far that
    /// reaches is unknown, so it counts unless other ground is below, and no lower than its origin.
    pub(crate) fn lacks_ground(&self, position: RVec3) -> bool {
        let Some(down) = self.gravity().try_normalize().filter(|_| !self.awaited.is_empty()) else {
            return false;
        };
        let is_ground = |body: Body| body.motion_type() != MotionType::Dynamic;
        let ray = RayCast::new(position, down * GROUND_REACH);
        match self.world.cast_ray(&ray, &QueryFilter::new().predicate(&is_ground)) {
            Ok(Some(hit)) => {
                let between = 0.0..hit.distance - 0.01;
                self.awaited
                    .iter()
                    .any(|&origin| between.contains(&(origin - to_vec3(position)).dot(down)))
            }
            Ok(None) => true,
            Err(_) => false,
        }
    }

    /// Runs `act` on an entity's own body unless that is held, and holds it if `act` is refused.
    pub(crate) fn act_on(
        &mut self,
        entity: Entity,
        act: impl FnOnce(&mut PhysicsWorld, BodyId) -> Result<(), BodyError>,
    ) {
        if let Some(id) = self.directory.link(entity).filter(|link| !link.held).and_then(Link::body)
            && self.world.contains_body(id)
            && let Err(cause) = act(&mut self.world, id)
        {
            self.hold(entity);
            self.inbox.push(entity, Change::Body(Stale::SETTINGS));
            self.report(entity, cause);
        }
    }

    pub(crate) fn report(&mut self, entity: Entity, cause: impl Display) {
        self.faults.raise(PhysicsFault::new(entity, cause));
    }

    pub(crate) fn hold(&mut self, entity: Entity) {
        let Some(link) = self.directory.link(entity).filter(|link| !link.held).cloned() else {
            return;
        };
        if let Home::Body(id) = link.home {
            // This fails only if the user has removed the body, which is then still enough.
            _ = self.world.body_mut(id).and_then(stop);
        }
        self.directory_mut().set_link(entity, Link { held: true, ..link });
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
