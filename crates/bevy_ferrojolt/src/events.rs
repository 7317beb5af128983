//! The world's events, in entities.

use crate::macros::markers;
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{AddStage, AfterRestore, Stage, delta_time};
use crate::touches::{Touch, Touches};
use bevy::ecs::entity::{EntityHashSet, MapEntities};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use ferrojolt::math::to_vec3;
use ferrojolt::{Body, BodyId, Contact, MotionType, PhysicsEvent};
use std::sync::Arc;

/// The world also lists colliders that are merely close. They touch once the gap, in metres, is below this.
const TOUCHING_GAP: f32 = 1e-3;

markers! {
    /// On a body or one of its colliders, has that send [`CollisionStart`] and [`CollisionEnd`].
    CollisionEventsEnabled;
}

/// Two colliders began to touch, and one of them or its body has [`CollisionEventsEnabled`].
///
/// It is one message for the pair, and is triggered once for each side that asked, with that side
/// first. Kinematic bodies send it for static and kinematic ones too, which do not stop them.
#[derive(Message, EntityEvent, Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CollisionStart {
    /// The target for observers: `collider1` if that has [`CollisionEventsEnabled`], or else `body1`.
    #[entities]
    pub entity: Entity,
    /// The collider of the first body.
    #[entities]
    pub collider1: Entity,
    /// The collider of the second body.
    #[entities]
    pub collider2: Entity,
    /// The first body.
    #[entities]
    pub body1: Entity,
    /// The second body.
    #[entities]
    pub body2: Entity,
    /// The middle of the patch where they touch.
    pub point: Vec3,
    /// From the first body towards the second.
    pub normal: Vec3,
    /// The momentum that passed along the normal in the tick, in N·s.
    pub impulse: f32,
}

/// The end of a [`CollisionStart`], with its entities. Each start gets one, also if an entity is
/// despawned. Falling asleep is no end.
#[derive(Message, EntityEvent, Reflect, MapEntities, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CollisionEnd {
    /// The target for observers.
    #[entities]
    pub entity: Entity,
    /// The collider of the first body.
    #[entities]
    pub collider1: Entity,
    /// The collider of the second body.
    #[entities]
    pub collider2: Entity,
    /// The first body.
    #[entities]
    pub body1: Entity,
    /// The second body.
    #[entities]
    pub body2: Entity,
}

/// A body began to overlap a [`Sensor`](crate::Sensor). A message, and triggered for the sensor.
///
/// A sensor that moves, or is moved, also finds static bodies and other sensors.
#[derive(Message, EntityEvent, Reflect, MapEntities, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SensorEnter {
    /// The sensor.
    #[event_target]
    #[entities]
    pub sensor: Entity,
    /// The body. It is never the one that carries the sensor.
    #[entities]
    pub body: Entity,
}

/// The end of a [`SensorEnter`]. Either entity may be gone.
#[derive(Message, EntityEvent, Reflect, MapEntities, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SensorExit {
    /// The sensor.
    #[event_target]
    #[entities]
    pub sensor: Entity,
    /// The body.
    #[entities]
    pub body: Entity,
}

pub(crate) fn plugin(app: &mut App) {
    app.collider_marker::<CollisionEventsEnabled>(|body| body.report_contacts(true))
        .add_message::<CollisionStart>()
        .add_message::<CollisionEnd>()
        .add_message::<SensorEnter>()
        .add_message::<SensorExit>()
        .init_resource::<Outdated>()
        .add_stage(Stage::Events, send_events)
        .add_systems(AfterRestore, find_touches);
}

/// The entities whose `CollidingEntities` may have changed.
#[derive(Resource, Default)]
pub(crate) struct Outdated(pub EntityHashSet);

#[derive(SystemParam)]
pub(crate) struct Post<'w, 's> {
    commands: Commands<'w, 's>,
    starts: MessageWriter<'w, CollisionStart>,
    ends: MessageWriter<'w, CollisionEnd>,
    enters: MessageWriter<'w, SensorEnter>,
    exits: MessageWriter<'w, SensorExit>,
    outdated: ResMut<'w, Outdated>,
}

impl Post<'_, '_> {
    fn start(&mut self, touch: &Touch, contact: Contact) {
        let points = contact.points();
        let point = points.iter().map(|&point| to_vec3(point)).sum::<Vec3>() / points.len() as f32;
        for (place, (side, CollisionEnd { entity, collider1, collider2, body1, body2 })) in
            sides(touch).enumerate()
        {
            let Contact { normal, impulse, .. } = contact.seen_from(contact.bodies[side]);
            let start = CollisionStart {
                entity,
                collider1,
                collider2,
                body1,
                body2,
                point,
                normal,
                impulse,
            };
            self.starts.write_batch((place == 0).then_some(start));
            self.commands.trigger(start);
        }
        self.outdated.0.extend(touch.colliders.into_iter().chain(touch.bodies));
    }

    fn end(&mut self, touch: &Touch) {
        self.ends.write_batch(sides(touch).map(|(_, end)| end).take(1));
        sides(touch).for_each(|(_, end)| self.commands.trigger(end));
        self.outdated.0.extend(touch.colliders.into_iter().chain(touch.bodies));
    }
}

/// The end of a touch as each side that is told sees it.
fn sides(
    &Touch { colliders, bodies, told }: &Touch,
) -> impl Iterator<Item = (usize, CollisionEnd)> {
    [[0, 1], [1, 0]].into_iter().filter_map(move |[own, other]| {
        let (collider1, collider2) = (colliders[own], colliders[other]);
        Some((
            own,
            CollisionEnd {
                entity: told[own]?,
                collider1,
                collider2,
                body1: bodies[own],
                body2: bodies[other],
            },
        ))
    })
}

type Listeners<'w, 's> = Query<'w, 's, (), With<CollisionEventsEnabled>>;

fn touch_of(physics: &Physics, contact: &Contact, listeners: &Listeners) -> Touch {
    let bodies = contact.bodies.map(|id| physics.entity_of(id));
    let colliders =
        [0, 1].map(|side| physics.directory.collider_of(bodies[side], contact.sub_shapes[side]));
    let told = [0, 1]
        .map(|side| [colliders[side], bodies[side]].into_iter().find(|&at| listeners.contains(at)));
    Touch { colliders, bodies, told }
}

fn in_order([a, b]: [BodyId; 2]) -> [BodyId; 2] {
    [a.min(b), a.max(b)]
}

pub(crate) fn is_touching(contact: &Contact, delta_time: f32) -> bool {
    let approach = -contact.relative_velocity.dot(contact.normal);
    contact.depth + approach.max(0.0) * delta_time > -TOUCHING_GAP
}

/// Fills `found` with all contacts of two bodies, the hardest first. One of them is `hardest`.
fn contacts_of(physics: &Physics, hardest: Contact, found: &mut Vec<Contact>) {
    let [first, second] = in_order(hardest.bodies);
    let pieces = |id| {
        physics.directory.link(physics.entity_of(id)).map_or(1, |link| link.assembly.pieces.len())
    };
    found.clear();
    found.push(hardest.seen_from(first));
    if let (true, Ok(a), Ok(b)) =
        (pieces(first) > 1 || pieces(second) > 1, physics.body(first), physics.body(second))
    {
        // The list of a level is long.
        let size = |body: &Body| (body.motion_type() == MotionType::Static, pieces(body.id()));
        let (own, other) = if size(&a) <= size(&b) { (a, second) } else { (b, first) };
        found.extend(
            own.contacts()
                .filter(|contact| contact.bodies[1] == other)
                .map(|contact| contact.seen_from(first)),
        );
        found[1..].sort_by(|a, b| b.impulse.total_cmp(&a.impulse));
    }
}

/// Each way in which one of two bodies senses the other. A sensor ignores its carrier, and what else that
/// carries.
fn sensings(
    physics: &Physics,
    sensor: BodyId,
    body: BodyId,
) -> impl Iterator<Item = ([BodyId; 2], [Entity; 2])> + use<> {
    let [own, other] = [sensor, body].map(|id| physics.entity_of(id));
    let carrier = |entity| physics.directory.link(entity).and_then(|link| link.carrier);
    let is_kin = carrier(own) == Some(other)
        || carrier(other) == Some(own)
        || (carrier(own).is_some() && carrier(own) == carrier(other));
    let ways = if is_kin {
        0
    } else {
        1 + usize::from(physics.body(body).is_ok_and(|body| body.sensor()))
    };
    [([sensor, body], [own, other]), ([body, sensor], [other, own])].into_iter().take(ways)
}

pub(crate) fn send_events(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    mut post: Post,
    listeners: Listeners,
    mut found: Local<Vec<Contact>>,
) {
    let mut touches = std::mem::take(&mut physics.touches);
    for event in physics.events() {
        match *event {
            PhysicsEvent::ContactBegan(hardest) | PhysicsEvent::ContactPersisted(hardest) => {
                let (key, is_new) =
                    (in_order(hardest.bodies), matches!(event, PhysicsEvent::ContactBegan(_)));
                contacts_of(&physics, hardest, &mut found);
                let known = touches.contacts.get(&key).map_or(&[][..], Vec::as_slice);
                let colliders = |own: &Contact| {
                    [0, 1].map(|side| physics.collider_of(own.bodies[side], own.sub_shapes[side]))
                };
                let lasts =
                    |touch: &Touch| found.iter().any(|own| colliders(own) == touch.colliders);
                let is_known = |list: &[Touch], own: &Contact| {
                    list.iter().any(|touch| touch.colliders == colliders(own))
                };
                let begins = |&(place, own): &(usize, &Contact)| {
                    (is_new && place == 0) || is_touching(own, delta_time(&time))
                };
                let begun = || found.iter().enumerate().filter(begins).map(|(_, own)| own);
                if known.iter().all(lasts) && begun().all(|own| is_known(known, own)) {
                    continue;
                }
                let list = Arc::make_mut(&mut touches).contacts.entry(key).or_default();
                list.extract_if(.., |touch| !lasts(touch)).for_each(|touch| post.end(&touch));
                for contact in begun() {
                    if !is_known(list, contact) {
                        let touch = touch_of(&physics, contact, &listeners);
                        post.start(&touch, *contact);
                        list.push(touch);
                    }
                }
            }
            PhysicsEvent::ContactEnded(bodies) => {
                let list = Arc::make_mut(&mut touches).contacts.remove(&in_order(bodies));
                list.iter().flatten().for_each(|touch| post.end(touch));
            }
            PhysicsEvent::SensorEntered { sensor, body } => {
                for (key, [sensor, body]) in sensings(&physics, sensor, body) {
                    if Arc::make_mut(&mut touches).overlaps.insert(key, [sensor, body]).is_none() {
                        post.enters.write(SensorEnter { sensor, body });
                        post.commands.trigger(SensorEnter { sensor, body });
                        post.outdated.0.extend([sensor, body]);
                    }
                }
            }
            PhysicsEvent::SensorLeft { sensor, body } => {
                for key in [[sensor, body], [body, sensor]] {
                    let Some([sensor, body]) = Arc::make_mut(&mut touches).overlaps.remove(&key)
                    else {
                        continue;
                    };
                    post.exits.write(SensorExit { sensor, body });
                    post.commands.trigger(SensorExit { sensor, body });
                    post.outdated.0.extend(members(&physics, body).chain([sensor, body]));
                }
            }
            _ => {}
        }
    }
    physics.touches = touches;
}

/// The colliders of a body that are not on its own entity.
pub(crate) fn members(physics: &Physics, body: Entity) -> impl Iterator<Item = Entity> {
    let all = physics.directory.link(body).into_iter().flat_map(|link| &link.assembly.members);
    all.copied().filter(move |&member| member != body)
}

/// After a restore: no events come for what touches already.
pub(crate) fn find_touches(mut physics: ResMut<Physics>, listeners: Listeners) {
    if !physics.rewound.as_ref().is_some_and(|own| own.is_bare) {
        return;
    }
    let mut touches = Touches::default();
    for body in physics.body_ids().filter_map(|id| physics.body(id).ok()) {
        let is_reported = |contact: &Contact| {
            contact.bodies.iter().any(|&id| physics.body(id).is_ok_and(|own| own.report_contacts()))
        };
        for contact in body
            .contacts()
            .filter(|contact| contact.bodies[0] < contact.bodies[1])
            .filter(is_reported)
        {
            let (list, touch) = (
                touches.contacts.entry(contact.bodies).or_default(),
                touch_of(&physics, &contact, &listeners),
            );
            if list.iter().all(|known| known.colliders != touch.colliders) {
                list.push(touch);
            }
        }
        let sensed = body.overlaps().filter(|_| body.sensor());
        touches.overlaps.extend(sensed.flat_map(|other| sensings(&physics, body.id(), other)));
    }
    physics.touches = Arc::new(touches);
}
