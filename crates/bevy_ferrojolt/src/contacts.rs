//! Components that list what an entity touches.

use crate::events::{Outdated, find_touches, is_touching, members, send_events};
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{AddStage, AfterRestore, Stage, delta_time};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet, MapEntities};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use ferrojolt::Body;
use ferrojolt::math::to_vec3;

/// Add it to a body or a collider to be told which colliders touch it, and which sensors it is in. On a
/// sensor it lists the bodies in that.
#[derive(Component, Reflect, MapEntities, Clone, Debug, Default, PartialEq, Deref)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct CollidingEntities(#[entities] pub(crate) EntityHashSet);

/// Add it to a body or a collider to be told after each step where it touches others, also while it sleeps.
#[derive(Component, Reflect, MapEntities, Clone, Debug, Default, PartialEq, Deref)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct Contacts(#[entities] Vec<ContactPatch>);

/// One of [`Contacts`].
#[derive(Reflect, MapEntities, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPatch {
    /// The collider on this side.
    #[entities]
    pub collider: Entity,
    /// The other collider.
    #[entities]
    pub other: Entity,
    /// The body of the other.
    #[entities]
    pub other_body: Entity,
    /// One to four corners of the patch.
    pub points: Vec<Vec3>,
    /// Towards the other.
    pub normal: Vec3,
    /// How far they overlap, in metres.
    pub depth: f32,
    /// The momentum that passed along the normal in the tick, in N·s, with the weight of what is stacked on them.
    pub impulse: f32,
}

pub(crate) fn plugin(app: &mut App) {
    app.collider_marker::<CollidingEntities>(|body| body.report_contacts(true))
        .collider_marker::<Contacts>(|body| body.report_contacts(true))
        .add_stage(Stage::Events, list_contacts.before_ignore_deferred(send_events))
        .add_stage(Stage::Events, list_colliding.after_ignore_deferred(send_events))
        .add_systems(AfterRestore, (outdate_all, list_colliding).chain().after(find_touches));
}

fn outdate_all(
    lists: Query<Entity, (With<CollidingEntities>, Allow<Disabled>)>,
    mut outdated: ResMut<Outdated>,
) {
    outdated.0.extend(&lists);
}

fn list_colliding(
    physics: Res<Physics>,
    mut outdated: ResMut<Outdated>,
    mut lists: Query<(Entity, &mut CollidingEntities)>,
    mut commands: Commands,
) {
    // No query finds what is disabled, which touches nothing.
    let hidden: Vec<Entity> =
        outdated.0.iter().copied().filter(|&own| !lists.contains(own)).collect();
    if !hidden.is_empty() {
        commands.queue(move |world: &mut World| {
            for entity in hidden {
                world
                    .get_mut::<CollidingEntities>(entity)
                    .into_iter()
                    .for_each(|mut own| own.0.clear());
            }
        });
    }
    let overlaps = || physics.touches.overlaps.values().copied();
    // The world tells only that a body is in a sensor, and not with which colliders.
    let sensed = overlaps().flat_map(|[_, body]| members(&physics, body));
    let written = lists
        .iter_mut()
        .filter(|(_, list)| list.is_changed())
        .map(|(entity, _)| entity)
        .collect::<Vec<_>>();
    let due =
        outdated.0.drain().chain(written).chain(sensed).filter(|&entity| lists.contains(entity));
    let mut found: EntityHashMap<EntityHashSet> = due.map(|entity| (entity, default())).collect();
    if found.is_empty() {
        return;
    }
    for touch in physics.touches.contacts.values().flatten() {
        for [own, other] in [[0, 1], [1, 0]] {
            for entity in [touch.colliders[own], touch.bodies[own]] {
                found.entry(entity).and_modify(|list| _ = list.insert(touch.colliders[other]));
            }
        }
    }
    for [sensor, body] in overlaps() {
        found.entry(sensor).and_modify(|list| _ = list.insert(body));
        for entity in members(&physics, body).chain([body]) {
            let Some(list) = found.get_mut(&entity) else { continue };
            list.extend((entity == body || is_in(&physics, entity, sensor)).then_some(sensor));
        }
    }
    for (entity, list) in found {
        lists
            .get_mut(entity)
            .into_iter()
            .for_each(|(_, mut own)| _ = own.set_if_neq(CollidingEntities(list.clone())));
    }
}

fn is_in(physics: &Physics, collider: Entity, sensor: Entity) -> bool {
    let sensor = physics.body_of(sensor).and_then(|id| physics.body(id).ok());
    let both = physics.collider_shape(collider).zip(sensor);
    both.is_some_and(|((shape, pose), sensor)| {
        matches!(shape.contact(pose, sensor.shape(), sensor.pose()), Ok(Some(_)))
    })
}

fn list_contacts(
    physics: Res<Physics>,
    time: Res<Time>,
    mut lists: Query<(Entity, &mut Contacts)>,
) {
    for (entity, mut own) in &mut lists {
        let body = physics.body_of(entity).and_then(|id| physics.body(id).ok());
        let all = body
            .iter()
            .flat_map(Body::contacts)
            .filter(|contact| is_touching(contact, delta_time(&time)));
        let patches = all.map(|contact| ContactPatch {
            collider: physics.collider_of(contact.bodies[0], contact.sub_shapes[0]),
            other: physics.collider_of(contact.bodies[1], contact.sub_shapes[1]),
            other_body: physics.entity_of(contact.bodies[1]),
            points: contact.points().iter().map(|&point| to_vec3(point)).collect(),
            normal: contact.normal,
            depth: contact.depth,
            impulse: contact.impulse,
        });
        let is_body = physics.directory.link(entity).is_some();
        own.set_if_neq(Contacts(
            patches.filter(|patch| is_body || patch.collider == entity).collect(),
        ));
    }
}
