//! Advancing the world.

use crate::faults::{PhysicsFault, Trouble};
use crate::physics::Physics;
use crate::schedule::{AddStage, PhysicsClock, PhysicsSync, Stage, SyncStage, delta_time};
use bevy::prelude::*;
use ferrojolt::PendingContact;
use std::fmt;

/// In m/s². It starts as that of the world's settings: 9.81 along -Y.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Resource, Default, Debug, PartialEq)]
pub struct Gravity(pub Vec3);

impl Default for Gravity {
    fn default() -> Self {
        Self(ferrojolt::SimulationSettings::default().gravity)
    }
}

/// Insert it to reject or change the contacts of bodies that have
/// [`ContactHookEnabled`](crate::ContactHookEnabled).
///
/// ```
/// # use bevy_ferrojolt::prelude::*;
/// // Platforms that hold only what comes from above.
/// let hook = ContactHook::new(|contact, [_platform, _other]| {
///     if contact.contact().normal.y < 0.7 || contact.contact().relative_velocity.y > 0.1 {
///         contact.reject();
///     }
/// });
/// ```
#[derive(Resource)]
pub struct ContactHook(Box<dyn Fn(&mut PendingContact<'_>, [Entity; 2]) + Send + Sync>);

impl ContactHook {
    /// `hook` also gets the entities of the two colliders, of which the second may be a `Cloth`. It runs on
    /// several threads at once.
    pub fn new(
        hook: impl Fn(&mut PendingContact<'_>, [Entity; 2]) + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(hook))
    }
}

impl fmt::Debug for ContactHook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ContactHook").finish_non_exhaustive()
    }
}

pub(crate) fn plugin(app: &mut App) {
    if !app.world().contains_resource::<Gravity>() {
        app.insert_resource(Gravity(app.world().resource::<Physics>().gravity()));
    }
    app.register_type::<Gravity>()
        .add_message::<PhysicsFault>()
        .add_systems(
            PhysicsSync,
            (apply_gravity.in_set(SyncStage::Watch), send_faults.in_set(SyncStage::Faults)),
        )
        .add_stage(Stage::World, step_world)
        .add_stage(Stage::End, (send_faults, end_step).chain());
}

fn apply_gravity(gravity: Res<Gravity>, mut physics: ResMut<Physics>) {
    if gravity.0 != physics.directory.gravity {
        match physics.set_gravity(gravity.0) {
            Ok(()) => physics.directory_mut().gravity = gravity.0,
            Err(cause) => physics.faults.raise_for_world(Trouble::Gravity, cause),
        }
    }
}

fn step_world(mut physics: ResMut<Physics>, time: Res<Time>, hook: Option<Res<ContactHook>>) {
    let Physics { world, directory, level, faults, .. } = &mut *physics;
    let report = match hook {
        None => world.step(delta_time(&time)),
        Some(hook) => world.step_with_hook(delta_time(&time), |pending| {
            let contact = pending.contact();
            let mut colliders = [0, 1].map(|side| {
                let entity = directory.entity_of(level, contact.bodies[side]);
                directory.collider_of(entity, contact.sub_shapes[side])
            });
            if let Some(id) = pending.soft_body() {
                let cloth = directory.cloths.iter().find(|(_, link)| link.id == id);
                colliders[1] = cloth.map_or(Entity::PLACEHOLDER, |(&entity, _)| entity);
            }
            hook.0(pending, colliders);
        }),
    };
    match report {
        Ok(report) if report.is_complete() => {}
        Ok(report) => faults.raise_for_world(Trouble::Step, report),
        Err(cause) => faults.raise_for_world(Trouble::Step, cause),
    }
}

fn send_faults(
    mut physics: ResMut<Physics>,
    names: Query<&Name>,
    mut messages: MessageWriter<PhysicsFault>,
) {
    for fault in physics.bypass_change_detection().faults.take_unsent() {
        match fault.entity {
            Some(entity) => {
                let name = names.get(entity).map(|name| format!(" ({:?})", name.as_str()));
                error!("entity {entity}{}: {}", name.unwrap_or_default(), fault.cause);
            }
            None => error!("{}", fault.cause),
        }
        messages.write(fault);
    }
}

fn end_step(mut physics: ResMut<Physics>, mut clock: ResMut<PhysicsClock>) {
    physics.faults.end_step();
    if clock.is_paused() {
        clock.count_step();
    }
}
