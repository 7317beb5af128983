//! Notes changes to what is no setting: poses, velocities, parents and disabling components.

use crate::body::{AngularVelocity, LinearVelocity};
use crate::changes::Change;
use crate::physics::Physics;
use crate::schedule::{PhysicsSync, SyncStage};
use crate::written::Written;
use bevy::ecs::entity_disabling::DefaultQueryFilters;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    let orphans = note::<Remove>(app.world(), Change::Parent)
        .with_component(app.world_mut().register_component::<ChildOf>());
    // It may have lost its body and its collider just before.
    let despawns = note::<Despawn>(app.world(), Change::Despawned)
        .with_component(app.world_mut().register_component::<Transform>());
    app.world_mut().spawn(orphans);
    app.world_mut().spawn(despawns);
    app.add_systems(
        PhysicsSync,
        (watch_disabling, find_moved, find_thrown, find_reparented).in_set(SyncStage::Watch),
    );
}

/// For components that any entity may have.
fn note<E: EntityEvent>(world: &World, change: Change) -> Observer {
    let inbox = world.resource::<Physics>().inbox.clone();
    Observer::new(move |on: On<E>, physics: Option<Res<Physics>>| {
        let entity = on.event().event_target();
        if physics.is_none_or(|physics| physics.seen.get(entity).is_some()) {
            inbox.push(entity, change);
        }
    })
}

/// Another plugin may register one at any time.
fn watch_disabling(world: &mut World, mut known: Local<usize>) {
    let new: Vec<_> =
        world.resource::<DefaultQueryFilters>().disabling_ids().skip(*known).collect();
    if new.is_empty() {
        return;
    }
    *known += new.len();
    for id in new {
        for observer in
            [note::<Add>(world, Change::Anything), note::<Remove>(world, Change::Anything)]
        {
            world.spawn(observer.with_component(id));
        }
    }
    let physics = world.resource::<Physics>();
    physics.inbox.lock().extend(physics.seen.iter().map(|own| (own.entity, Change::Anything)));
}

fn find_moved(transforms: Written<Transform>, mut physics: ResMut<Physics>, now: SystemChangeTick) {
    let Physics { seen, inbox, ticks, .. } = physics.bypass_change_detection();
    ticks.looked = now.this_run();
    transforms.for_each_but(ticks.stepped, |entity, transform| {
        if let Some(stale) = seen.get_mut(entity).and_then(|own| own.see_transform(transform)) {
            inbox.push(entity, Change::Moved(stale));
        }
    });
}

fn find_thrown(
    linear: Written<LinearVelocity, With<AngularVelocity>>,
    angular: Written<AngularVelocity, With<LinearVelocity>>,
    mut physics: ResMut<Physics>,
) {
    let Physics { seen, inbox, ticks, .. } = physics.bypass_change_detection();
    let mut see = |entity, linear: Option<Vec3>, angular: Option<Vec3>| {
        if let Some(own) = seen.get_mut(entity)
            && let Some(stale) =
                own.see_velocities(linear.unwrap_or(own.linear), angular.unwrap_or(own.angular))
        {
            inbox.push(entity, Change::Body(stale));
        }
    };
    linear.for_each_but(ticks.stepped, |entity, own| see(entity, Some(own.0), None));
    angular.for_each_but(ticks.stepped, |entity, own| see(entity, None, Some(own.0)));
}

fn find_reparented(parents: Written<ChildOf>, physics: Res<Physics>) {
    parents.for_each(|entity, _| {
        if physics.seen.get(entity).is_some() {
            physics.inbox.push(entity, Change::Parent);
        }
    });
}
