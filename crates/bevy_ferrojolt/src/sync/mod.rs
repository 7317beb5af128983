//! Takes what changed in the components into the world.
//!
//! Observers and change filters note each change (`watch`). Each is traced to the bodies that it
//! concerns (`trace`), and each of those is brought up to date once (`body`).

mod body;
mod settings;
mod trace;
mod watch;

pub(crate) use settings::describe;
pub(crate) use trace::{is_body, track};

use crate::collider::ShapeCache;
use crate::{Physics, PhysicsSync, faults, joint, step, streaming};
use bevy::ecs::change_detection::Tick;
use bevy::prelude::*;
use ferrojolt::BodyId;
use std::ops::{BitOr, BitOrAssign};

/// What the plugin last read or wrote. A component that differs from it was written by the user.
/// Bodies, colliders and their ancestors have it.
#[derive(Component, Clone, Default)]
pub(crate) struct Seen {
    pub transform: Transform,
    pub linear: Vec3,
    pub angular: Vec3,
}

/// Which sides of a body are out of date.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stale(u8);

impl Stale {
    const NOTHING: Self = Self(0);
    const TRANSLATION: Self = Self(1);
    const ROTATION: Self = Self(2);
    const POSE: Self = Self(1 | 2);
    const SHAPE: Self = Self(4);
    const SETTINGS: Self = Self(8);
    const LINEAR_VELOCITY: Self = Self(16);
    const ANGULAR_VELOCITY: Self = Self(32);
    const VELOCITIES: Self = Self(16 | 32);
    const SLEEP: Self = Self(64);

    fn any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::NOTHING }
    }
}

impl BitOr for Stale {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Stale {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    /// A component of the body that the entity is, or is part of.
    Body(Stale),
    /// Its `Transform`, which also moves all below it.
    Moved(Stale),
    Collider,
    /// Something that decides which body the colliders on it and below it belong to.
    Structure,
    Parent,
    Joint,
    /// Its `StreamedPack`, whose file is then opened anew.
    Pack,
    /// Its pack failed in the last tick.
    PackRetry,
}

/// Unlike messages, these wait for the next tick however long that takes.
#[derive(Resource, Default)]
pub(crate) struct Pending {
    pub changes: Vec<(Entity, Change)>,
    /// Bodies that were put to sleep or woken through `Sleeping` since the last step.
    pub sleep_requests: Vec<BodyId>,
    /// When motion was last written back. What has not changed since need not be compared with `Seen`.
    pub written_at: Option<Tick>,
}

pub(crate) fn install(app: &mut App) {
    let apply = (step::apply_gravity, apply_changes, faults::send_faults).chain();
    app.init_resource::<Pending>()
        .init_resource::<ShapeCache>()
        .add_systems(PhysicsSync, apply.after(watch::Watchers));
    watch::install(app);
}

fn apply_changes(world: &mut World) {
    let mut changes = std::mem::take(&mut world.resource_mut::<Pending>().changes);
    let held = world.resource_mut::<Physics>().bypass_change_detection().newly_held.split_off(0);
    changes.extend(held.into_iter().map(|entity| (entity, Change::Body(Stale::SETTINGS))));
    if changes.is_empty() {
        return;
    }
    let mut later = Pending::default();
    world.resource_scope(|world, mut physics: Mut<Physics>| {
        world.resource_scope(|world, mut cache: Mut<ShapeCache>| {
            let mut work = trace::trace(world, &mut physics.directory, changes);
            let (physics, cache) = (&mut *physics, &mut *cache);
            let mut syncer =
                body::Syncer { world, physics, cache, later: &mut later, joints: &mut work.joints };
            work.bodies.into_iter().for_each(|(entity, stale)| syncer.sync(entity, stale));
            for entity in trace::in_order(work.joints) {
                if joint::sync_joint(physics, world, entity) {
                    later.changes.push((entity, Change::Joint));
                }
            }
            for entity in trace::in_order(work.packs) {
                if streaming::sync_pack(physics, world, entity) {
                    later.changes.push((entity, Change::PackRetry));
                }
            }
        });
    });
    let mut pending = world.resource_mut::<Pending>();
    pending.changes.append(&mut later.changes);
    pending.sleep_requests.append(&mut later.sleep_requests);
}
