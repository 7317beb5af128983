//! Joints between entities.

use crate::directory::{Directory, JointLink};
use crate::physics::Physics;
use crate::registry::{Register, Registry};
use crate::schedule::{AddStage, Stage, delta_time};
use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use ferrojolt::{BodyError, BodyId, JointSettings, PhysicsEvent};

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
#[derive(Component, Reflect, MapEntities, FromTemplate, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// A body or one of its colliders, or `None` for the world.
    #[entities]
    #[template(built_in)]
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
#[derive(Message, EntityEvent, Reflect, MapEntities, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct JointBroken {
    /// The entity that has the [`Joint`].
    #[event_target]
    #[entities]
    pub joint: Entity,
}

/// Add it beside a [`Joint`] to be told what that bore in the last step.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointForce {
    /// In newtons.
    pub force: f32,
    /// In N·m.
    pub torque: f32,
}

pub(crate) fn plugin(app: &mut App) {
    app.attachment::<Joint>(sync_joint)
        .component::<JointForce>()
        .add_message::<JointBroken>()
        .register_type::<JointBroken>()
        .add_stage(Stage::Strain, write_strain);
}

fn sync_joint(
    world: &mut World,
    physics: &mut Physics,
    _: &Registry,
    entity: Entity,
    is_live: bool,
) -> bool {
    let Some(joint) = world.get::<Joint>(entity).filter(|_| is_live) else {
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
    let body = |end| directory.link(directory.owner(end)?)?.body();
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
    let old =
        physics.directory.joints.get(&entity).filter(|old| physics.joint(old.id).is_ok_and(suits));
    let id = match old.cloned() {
        Some(old) if old.settings == *settings => return Ok(settings.clone()),
        Some(old) => physics.joint_mut(old.id)?.change(|_| settings.clone()).map(|()| old.id)?,
        None => {
            let id = physics.create_joint(bodies.0, bodies.1, settings)?;
            remove(physics, entity);
            id
        }
    };
    let settings = physics.joint(id)?.settings();
    physics.directory_mut().set_joint(entity, JointLink { id, settings: settings.clone() });
    Ok(settings)
}

fn remove(physics: &mut Physics, entity: Entity) {
    if let Some(id) = physics.directory.joints.get(&entity).map(|link| link.id) {
        let directory = physics.directory_mut();
        directory.joints.remove(&entity);
        directory.joint_entities.remove(&id);
        // It may have gone with one of its bodies.
        _ = physics.remove_joint(id);
    }
}

fn write_strain(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    mut forces: Query<(Entity, &mut JointForce)>,
    mut joints: Query<&mut Joint>,
    mut breaks: MessageWriter<JointBroken>,
    mut commands: Commands,
) {
    let rate = physics.simulation().collision_steps as f32 / delta_time(&time);
    for (entity, mut own) in &mut forces {
        let impulse =
            physics.joint_of(entity).and_then(|id| Some(physics.joint(id).ok()?.impulse()));
        own.set_if_neq(impulse.map_or_else(default, |own| JointForce {
            force: own.linear * rate,
            torque: own.angular * rate,
        }));
    }
    let broken = physics.events().iter().filter_map(|event| match *event {
        PhysicsEvent::JointBroken(id) => Some((id, *physics.directory.joint_entities.get(&id)?)),
        _ => None,
    });
    for (id, joint) in broken.collect::<Vec<_>>() {
        if let Ok(mut own) = joints.get_mut(joint) {
            own.change(|settings| settings.enabled(false));
        }
        // So that enabling it again is a change, even within this tick.
        let settings = physics.directory.joints[&joint].settings.clone().enabled(false);
        physics.directory_mut().set_joint(joint, JointLink { id, settings });
        breaks.write(JointBroken { joint });
        commands.trigger(JointBroken { joint });
    }
}
