//! Joints between entities.

use crate::Physics;
use crate::directory::{Directory, Home};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use ferrojolt::{BodyError, BodyId, JointSettings};

/// A joint between two bodies, on an entity of its own or on either of them.
///
/// It is made once both bodies exist, and goes when one does. Its settings are then replaced by the
/// same ones in the bodies' own frames, so that a later [`change`](Self::change) keeps the anchors.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ferrojolt::{ferrojolt::math::RVec3, prelude::*};
/// fn hang_door(mut commands: Commands) {
///     let panel = (RigidBody::Dynamic, Collider::cuboid(1.0, 2.0, 0.1));
///     let door = commands.spawn((panel, Transform::from_xyz(0.5, 1.0, 0.0))).id();
///     commands.spawn(Joint::to_world(door, JointSettings::hinge(RVec3::ZERO, Vec3::Y)));
/// }
///
/// fn open_door(mut hinge: Single<&mut Joint>) {
///     hinge.change(|settings| settings.motor(Motor::velocity(1.0)));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(opaque, Component, Clone, Debug)]
#[non_exhaustive]
pub struct Joint {
    /// A body or one of its colliders, or `None` for the world.
    #[entities]
    pub first: Option<Entity>,
    /// A body or one of its colliders.
    #[entities]
    pub second: Entity,
    /// Its kind, anchors, limits and motors.
    pub settings: JointSettings,
}

impl Joint {
    /// Joins two bodies.
    pub fn new(first: Entity, second: Entity, settings: JointSettings) -> Self {
        Self { first: Some(first), second, settings }
    }

    /// Joins a body to the world.
    pub fn to_world(body: Entity, settings: JointSettings) -> Self {
        Self { first: None, second: body, settings }
    }

    /// Changes its settings by their builders.
    pub fn change(&mut self, change: impl FnOnce(JointSettings) -> JointSettings) {
        self.settings = change(self.settings.clone());
    }
}

/// A joint bore more than its break force or torque, and is now disabled. A message, and triggered for
/// the joint.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JointBroken {
    /// The entity that has the [`Joint`].
    #[event_target]
    pub joint: Entity,
}

/// Returns whether to try again in the next tick.
pub(crate) fn sync_joint(physics: &mut Physics, world: &mut World, entity: Entity) -> bool {
    let enabled = world.get::<Disabled>(entity).is_none();
    let Some(joint) = world.get::<Joint>(entity).filter(|_| enabled) else {
        remove(physics, entity);
        return false;
    };
    let Some(bodies) = bodies_of(&physics.directory, joint) else {
        remove(physics, entity);
        return joint
            .first
            .into_iter()
            .chain([joint.second])
            .all(|end| world.get_entity(end).is_ok());
    };
    match make(physics, entity, bodies, &joint.settings) {
        Ok(settings) => {
            if let Some(mut joint) = world.get_mut::<Joint>(entity) {
                joint.bypass_change_detection().settings = settings;
            }
            false
        }
        Err(cause) => {
            physics.report(entity, cause);
            true
        }
    }
}

fn bodies_of(directory: &Directory, joint: &Joint) -> Option<(Option<BodyId>, BodyId)> {
    let body = |end| match directory.links.get(&directory.owner(end)?)?.home {
        Home::Body(id) => Some(id),
        Home::Object(_) => None,
    };
    let first = match joint.first {
        Some(end) => Some(body(end)?),
        None => None,
    };
    Some((first, body(joint.second)?))
}

fn make(
    physics: &mut Physics,
    entity: Entity,
    bodies: (Option<BodyId>, BodyId),
    settings: &JointSettings,
) -> Result<JointSettings, BodyError> {
    let suits =
        |joint: ferrojolt::Joint| joint.bodies() == bodies && joint.kind() == settings.kind();
    let id = match physics.joint_of(entity).filter(|&id| physics.joint(id).is_ok_and(suits)) {
        Some(id) => physics.joint_mut(id)?.change(|_| settings.clone()).map(|()| id)?,
        None => {
            let id = physics.create_joint(bodies.0, bodies.1, settings)?;
            remove(physics, entity);
            physics.directory.joints.insert(entity, id);
            physics.directory.joint_entities.insert(id, entity);
            id
        }
    };
    Ok(physics.joint(id)?.settings())
}

fn remove(physics: &mut Physics, entity: Entity) {
    if let Some(id) = physics.directory.joints.remove(&entity) {
        physics.directory.joint_entities.remove(&id);
        // It may have gone with one of its bodies.
        _ = physics.remove_joint(id);
    }
}
