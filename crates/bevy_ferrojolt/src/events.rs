//! The world's events, in entities.

use crate::body::markers;
use crate::{Joint, JointBroken, Physics};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use ferrojolt::math::to_vec3;
use ferrojolt::{BodyId, Contact, PhysicsEvent};

markers! {
    /// On a body or one of its colliders, has it send [`CollisionStart`] and [`CollisionEnd`].
    CollisionEventsEnabled;
}

/// Add it to a body to be told which bodies touch it, and which overlap it as or in a sensor.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Deref)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct CollidingEntities(EntityHashSet);

/// Two bodies began to touch, and one has [`CollisionEventsEnabled`].
///
/// It is one message for the pair, and is triggered once for each side that asked, with that side
/// first. If several of their colliders touch, it names those that hit hardest.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionStart {
    /// The target for observers: `collider1` if that has [`CollisionEventsEnabled`], or else `body1`.
    pub entity: Entity,
    /// The collider of the first body.
    pub collider1: Entity,
    /// The collider of the second body.
    pub collider2: Entity,
    /// The first body.
    pub body1: Entity,
    /// The second body.
    pub body2: Entity,
    /// The middle of the patch where they touch.
    pub point: Vec3,
    /// From the first body towards the second.
    pub normal: Vec3,
    /// What stops the approach and makes the bounce, in N·s.
    pub impulse: f32,
}

/// The end of a [`CollisionStart`], with its entities. Each start gets one, also if an entity is
/// despawned. Falling asleep is no end.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollisionEnd {
    /// The target for observers.
    pub entity: Entity,
    /// The collider of the first body.
    pub collider1: Entity,
    /// The collider of the second body.
    pub collider2: Entity,
    /// The first body.
    pub body1: Entity,
    /// The second body.
    pub body2: Entity,
}

/// A body began to overlap a [`Sensor`](crate::Sensor). A message, and triggered for the sensor.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SensorEnter {
    /// The sensor.
    #[event_target]
    pub sensor: Entity,
    /// The body. It is never the one that carries the sensor.
    pub body: Entity,
}

/// The end of a [`SensorEnter`]. Either entity may be gone.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SensorExit {
    /// The sensor.
    #[event_target]
    pub sensor: Entity,
    /// The body.
    pub body: Entity,
}

pub(crate) fn install(app: &mut App) {
    app.add_message::<CollisionStart>()
        .add_message::<CollisionEnd>()
        .add_message::<SensorEnter>()
        .add_message::<SensorExit>()
        .add_message::<JointBroken>();
}

/// The ends that are owed, kept since a removed body no longer has an entity.
#[derive(Default)]
pub(crate) struct Owed {
    collisions: HashMap<[BodyId; 2], [Option<CollisionEnd>; 2]>,
    sensors: HashMap<[BodyId; 2], SensorExit>,
}

#[derive(SystemParam)]
pub(crate) struct Post<'w, 's> {
    commands: Commands<'w, 's>,
    starts: MessageWriter<'w, CollisionStart>,
    ends: MessageWriter<'w, CollisionEnd>,
    enters: MessageWriter<'w, SensorEnter>,
    exits: MessageWriter<'w, SensorExit>,
    breaks: MessageWriter<'w, JointBroken>,
}

pub(crate) fn send_events(
    physics: Res<Physics>,
    mut post: Post,
    mut owed: Local<Owed>,
    listeners: Query<(), With<CollisionEventsEnabled>>,
    mut touching: Query<&mut CollidingEntities>,
    mut joints: Query<&mut Joint>,
) {
    let in_order = |[a, b]: [BodyId; 2]| [a.min(b), a.max(b)];
    let mut changed = Vec::new();
    for event in physics.events() {
        match *event {
            PhysicsEvent::ContactBegan(contact) => {
                let sides = contact.bodies.map(|body| {
                    start(&physics, contact.seen_from(body), |entity| listeners.contains(entity))
                });
                post.starts.write_batch(sides.into_iter().flatten().take(1));
                sides.into_iter().flatten().for_each(|side| post.commands.trigger(side));
                owed.collisions.insert(in_order(contact.bodies), sides.map(|side| side.map(end)));
                changed.extend(contact.bodies);
            }
            PhysicsEvent::ContactEnded(bodies) => {
                let sides = owed.collisions.remove(&in_order(bodies)).unwrap_or_default();
                post.ends.write_batch(sides.into_iter().flatten().take(1));
                sides.into_iter().flatten().for_each(|side| post.commands.trigger(side));
                changed.extend(bodies);
            }
            PhysicsEvent::SensorEntered { sensor, body } => {
                let ids = [sensor, body];
                let [sensor, body] = ids.map(|id| physics.entity_of(id));
                if !carries(&physics, body, sensor) {
                    post.enters.write(SensorEnter { sensor, body });
                    post.commands.trigger(SensorEnter { sensor, body });
                    owed.sensors.insert(ids, SensorExit { sensor, body });
                    changed.extend(ids);
                }
            }
            PhysicsEvent::SensorLeft { sensor, body } => {
                if let Some(exit) = owed.sensors.remove(&[sensor, body]) {
                    post.exits.write(exit);
                    post.commands.trigger(exit);
                    changed.extend([sensor, body]);
                }
            }
            PhysicsEvent::JointBroken(id) => {
                let Some(&joint) = physics.directory.joint_entities.get(&id) else { continue };
                if let Ok(mut own) = joints.get_mut(joint) {
                    own.change(|settings| settings.enabled(false));
                }
                post.breaks.write(JointBroken { joint });
                post.commands.trigger(JointBroken { joint });
            }
            _ => {}
        }
    }

    changed.sort_unstable();
    changed.dedup();
    for body in changed.into_iter().filter_map(|id| physics.body(id).ok()) {
        let entity = physics.entity_of(body.id());
        let Ok(mut own) = touching.get_mut(entity) else { continue };
        let others = body.contacts().map(|contact| contact.bodies[1]).chain(body.overlaps());
        let apart = |&other: &Entity| {
            !carries(&physics, other, entity) && !carries(&physics, entity, other)
        };
        own.0 = others.map(|id| physics.entity_of(id)).filter(apart).collect();
    }
}

fn carries(physics: &Physics, body: Entity, sensor: Entity) -> bool {
    physics.directory.links.get(&sensor).is_some_and(|link| link.carrier == Some(body))
}

/// The event for the contact's first side, if that listens.
fn start(
    physics: &Physics,
    contact: Contact,
    listens: impl Fn(Entity) -> bool,
) -> Option<CollisionStart> {
    let [body1, body2] = contact.bodies.map(|id| physics.entity_of(id));
    let [collider1, collider2] =
        [0, 1].map(|side| physics.collider_of(contact.bodies[side], contact.sub_shapes[side]));
    let entity = [collider1, body1].into_iter().find(|&entity| listens(entity))?;
    let points = contact.points();
    let point = points.iter().map(|&point| to_vec3(point)).sum::<Vec3>() / points.len() as f32;
    let Contact { normal, impulse, .. } = contact;
    Some(CollisionStart { entity, collider1, collider2, body1, body2, point, normal, impulse })
}

fn end(
    CollisionStart { entity, collider1, collider2, body1, body2, .. }: CollisionStart,
) -> CollisionEnd {
    CollisionEnd { entity, collider1, collider2, body1, body2 }
}
