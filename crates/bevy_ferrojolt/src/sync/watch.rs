//! Notes each change to a component that the world depends on.

use super::{Change, Pending, Seen, Stale};
use crate::interpolation::Blend;
use crate::prelude::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Watchers;

pub(super) fn install(app: &mut App) {
    macro_rules! watch {
        ($how:ident, $change:expr; $($component:ty),*) => { $($how::<$component>(app, $change);)* };
    }
    let settings = Change::Body(Stale::SETTINGS);
    watch! {
        watch_value, settings;
        Mass, Density, Inertia, Friction, Restitution, LinearDamping, AngularDamping, GravityScale,
        MaxLinearSpeed, MaxAngularSpeed, SurfaceVelocity, LockedAxes, CollisionLayers, CollisionGroup,
        UserData, CharacterController, Vehicle
    }
    watch! {
        watch_presence, settings;
        FreezeRotation, ContinuousCollision, RigidBodyDisabled, SleepingDisabled,
        ContactHookEnabled, CollisionEventsEnabled, CollidingEntities, Support, Streamed
    }
    watch!(watch_presence, Change::Body(Stale::SLEEP); Sleeping);
    watch!(watch_value, Change::Body(Stale::SHAPE); CenterOfMassOffset);
    watch!(watch_presence, Change::Body(Stale::SHAPE); ColliderDisabled);
    watch!(watch_value, Change::Collider; Collider);
    watch!(watch_value, Change::Structure; RigidBody);
    watch!(watch_presence, Change::Structure; Sensor, Disabled);
    watch!(watch_value, Change::Joint; Joint);
    watch!(watch_presence, Change::Joint; Disabled);
    watch!(watch_value, Change::Pack; StreamedPack);
    app.add_systems(PhysicsSync, (find_moved, find_thrown, find_reparented).in_set(Watchers))
        .add_observer(note_orphan);
}

fn watch_value<C: Component>(app: &mut App, change: Change) {
    let find = move |changed: Query<Entity, Changed<C>>, mut pending: ResMut<Pending>| {
        pending.changes.extend(changed.iter().map(|entity| (entity, change)));
    };
    app.add_systems(PhysicsSync, find.in_set(Watchers));
    watch_removal::<C>(app, change);
}

fn watch_presence<C: Component>(app: &mut App, change: Change) {
    app.add_observer(move |add: On<Add, C>, mut pending: ResMut<Pending>| {
        pending.changes.push((add.entity, change));
    });
    watch_removal::<C>(app, change);
}

fn watch_removal<C: Component>(app: &mut App, change: Change) {
    app.add_observer(move |remove: On<Remove, C>, mut pending: ResMut<Pending>| {
        pending.changes.push((remove.entity, change));
    });
}

fn find_moved(
    mut changed: Query<(Entity, Ref<Transform>, &mut Seen, Option<&mut Blend>), Changed<Transform>>,
    mut pending: ResMut<Pending>,
) {
    for (entity, now, mut seen, blend) in &mut changed {
        if Some(now.last_changed()) != pending.written_at && *now != seen.transform {
            let before = std::mem::replace(&mut seen.transform, *now);
            let stale = Stale::TRANSLATION.only_if(now.translation != before.translation)
                | Stale::ROTATION.only_if(now.rotation != before.rotation);
            pending.changes.push((entity, Change::Moved(stale)));
            blend.into_iter().for_each(|mut blend| blend.0 = None);
        }
    }
}

fn find_thrown(
    mut changed: Query<
        (Entity, Ref<LinearVelocity>, Ref<AngularVelocity>, &mut Seen),
        Or<(Changed<LinearVelocity>, Changed<AngularVelocity>)>,
    >,
    mut pending: ResMut<Pending>,
) {
    for (entity, linear, angular, mut seen) in &mut changed {
        let is_ours = |changed: bool, at| !changed || Some(at) == pending.written_at;
        if is_ours(linear.is_changed(), linear.last_changed())
            && is_ours(angular.is_changed(), angular.last_changed())
        {
            continue;
        }
        let stale = Stale::LINEAR_VELOCITY.only_if(linear.0 != seen.linear)
            | Stale::ANGULAR_VELOCITY.only_if(angular.0 != seen.angular);
        if stale != Stale::NOTHING {
            (seen.linear, seen.angular) = (linear.0, angular.0);
            pending.changes.push((entity, Change::Body(stale)));
        }
    }
}

fn find_reparented(
    changed: Query<Entity, (Changed<ChildOf>, With<Seen>)>,
    mut pending: ResMut<Pending>,
) {
    pending.changes.extend(changed.iter().map(|entity| (entity, Change::Parent)));
}

fn note_orphan(
    remove: On<Remove, ChildOf>,
    tracked: Query<(), With<Seen>>,
    mut pending: ResMut<Pending>,
) {
    if tracked.contains(remove.entity) {
        pending.changes.push((remove.entity, Change::Parent));
    }
}
