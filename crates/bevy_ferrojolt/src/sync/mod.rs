//! Takes what changed in the components into the world.
//!
//! Observers and change filters note each change (`watch`). Each is traced to the bodies that it
//! concerns (`trace`), and each of those is brought up to date once (`body`).

mod body;
mod gather;
mod ground;
mod role;
mod trace;
mod watch;

use crate::body::Sleeping;
use crate::changes::{Change, entities_with};
use crate::cooking::ShapeCache;
use crate::hierarchy::is_live;
use crate::physics::Physics;
use crate::registry::{Attachment, Registry};
use crate::schedule::{AddStage, PhysicsSync, Stage, SyncStage};
use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(watch::plugin)
        .add_systems(
            PhysicsSync,
            (forget_loading.in_set(SyncStage::Begin), apply_changes.in_set(SyncStage::Apply)),
        )
        .add_systems(PhysicsSync, ground::put_back.in_set(SyncStage::Loading))
        .add_stage(Stage::Sync, run)
        .add_systems(PostStartup, run.in_set(Stage::Sync));
}

fn run(world: &mut World) {
    world.run_schedule(PhysicsSync);
}

/// Whatever still waits says so again.
fn forget_loading(mut physics: ResMut<Physics>) {
    let physics = physics.bypass_change_detection();
    physics.awaited.clear();
    physics.loading = false;
}

fn apply_changes(world: &mut World) {
    let changes = std::mem::take(&mut *world.resource::<Physics>().inbox.lock());
    if changes.is_empty() {
        return;
    }
    world.resource_scope(|world, physics: Mut<Physics>| {
        world.resource_scope(|world, cache: Mut<ShapeCache>| {
            world.resource_scope(|world, registry: Mut<Registry>| {
                apply(world, physics.into_inner(), cache.into_inner(), &registry, changes);
            });
        });
    });
}

fn apply(
    world: &mut World,
    physics: &mut Physics,
    cache: &mut ShapeCache,
    registry: &Registry,
    changes: Vec<(Entity, Change)>,
) {
    let sleepers = entities_with(&changes, Change::Sleep);
    let mut work = trace::trace(world, physics, cache, changes);
    let mut again =
        attach(world, physics, registry, &registry.grounds, &work.attachments(&physics.seen));
    let bodies = work.bodies(world, physics, registry);
    let mut syncer = body::Syncer { world, physics, cache, registry };
    bodies.into_iter().for_each(|(entity, stale)| syncer.sync(entity, stale));

    // Until a body has taken it, a restore must know that a `Sleeping` is the user's.
    let is_untaken = |&entity: &Entity| {
        world.get::<Sleeping>(entity).is_some()
            != physics.seen.get(entity).is_some_and(|own| own.asleep)
    };
    sleepers
        .into_iter()
        .filter(is_untaken)
        .for_each(|entity| physics.inbox.push(entity, Change::Sleep));

    // Joints that went with a body are made again in the same tick.
    let mut inbox = physics.inbox.lock();
    work.attached.extend(
        inbox.extract_if(.., |(_, change)| *change == Change::Attachment).map(|(entity, _)| entity),
    );
    drop(inbox);
    again.extend(attach(
        world,
        physics,
        registry,
        &registry.attachments,
        &work.attachments(&physics.seen),
    ));
    physics.inbox.lock().extend(again.into_iter().map(|entity| (entity, Change::Attachment)));
}

/// Returns those to try again.
fn attach(
    world: &mut World,
    physics: &mut Physics,
    registry: &Registry,
    kinds: &[Attachment],
    entities: &[Entity],
) -> Vec<Entity> {
    let each = entities.iter().flat_map(|&entity| kinds.iter().map(move |sync| (entity, sync)));
    let unfinished = each.filter(|&(entity, sync)| {
        let is_live = is_live(world, entity);
        sync(world, physics, registry, entity, is_live)
    });
    unfinished.map(|(entity, _)| entity).collect()
}
