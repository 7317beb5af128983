//! Takes the results of a step into components.

use crate::directory::{Directory, Home};
use crate::frame::{Frame, MAX_ANCESTORS};
use crate::interpolation::{Blend, InFixedLoop};
use crate::prelude::*;
use crate::sync::{Pending, Seen};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use ferrojolt::math::{Pose, to_vec3};
use ferrojolt::{BodyError, BodyId, PhysicsEvent, PhysicsWorld};

/// A body follows its ancestors once it is this far off, in metres or radians. Moving it wakes what it
/// touches, so a carrier that only trembles must be left to fall asleep.
const FOLLOWING_SLACK: f32 = 1e-3;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Moving {
    transform: &'static mut Transform,
    seen: Option<&'static mut Seen>,
    velocities: Option<(&'static mut LinearVelocity, &'static mut AngularVelocity)>,
    blend: Option<(&'static mut Blend, &'static TransformInterpolation)>,
    has_parent: Has<ChildOf>,
}

impl MovingItem<'_, '_> {
    fn set_velocities(&mut self, linear: Vec3, angular: Vec3) {
        if let (Some((own_linear, own_angular)), Some(seen)) =
            (&mut self.velocities, &mut self.seen)
        {
            own_linear.set_if_neq(LinearVelocity(linear));
            own_angular.set_if_neq(AngularVelocity(angular));
            (seen.linear, seen.angular) = (linear, angular);
        }
    }

    fn set_pose(&mut self, (translation, rotation): (Vec3, Quat), blends: bool) {
        let before = (self.transform.translation, self.transform.rotation);
        if before == (translation, rotation) {
            return;
        }
        if let (Some((blend, _)), true) = (&mut self.blend, blends) {
            blend.0 = Some([before, (translation, rotation)]);
        }
        (self.transform.translation, self.transform.rotation) = (translation, rotation);
        if let Some(seen) = &mut self.seen {
            (seen.transform.translation, seen.transform.rotation) = (translation, rotation);
        }
    }
}

pub(crate) fn write_motion(
    mut physics: ResMut<Physics>,
    mut bodies: Query<Moving>,
    parents: Query<&ChildOf>,
    in_fixed_loop: Res<InFixedLoop>,
    mut poses: Local<Vec<(BodyId, Pose)>>,
) {
    let Physics { world, directory, .. } = &mut *physics;
    let mut nested = EntityHashSet::new();
    world.moved_poses(&mut poses);
    for &(id, pose) in &*poses {
        let Some(slot) = directory.slot(id).filter(|slot| !slot.held) else { continue };
        let (Ok(mut entity), Ok(body)) = (bodies.get_mut(slot.entity), world.body(id)) else {
            continue;
        };
        let character = slot.is_character.then(|| world.character(id).ok()).flatten();
        let linear = character.map_or_else(|| body.linear_velocity(), |own| own.linear_velocity());
        entity.set_velocities(linear, body.angular_velocity());
        if !slot.simulated {
            continue;
        }
        if entity.has_parent {
            nested.insert(slot.entity);
        } else {
            entity.set_pose((to_vec3(pose.position), pose.rotation), in_fixed_loop.0);
        }
        if slot.has_nested {
            add_nested(directory, slot.entity, &mut nested);
        }
    }

    // Parents first, since their children are written in their new frames.
    let mut nested: Vec<Entity> = nested.into_iter().collect();
    let depth = |entity| parents.iter_ancestors(entity).take(MAX_ANCESTORS).count();
    nested.sort_by_cached_key(|&entity| (depth(entity), entity));
    for entity in nested {
        let Some(link) = directory.links.get(&entity).filter(|link| !link.held) else { continue };
        let (Home::Body(id), Ok(parent)) = (link.home, parents.get(entity)) else { continue };
        let look_up = |at| {
            (
                bodies.get(at).ok().map(|own| *own.transform),
                parents.get(at).ok().map(ChildOf::parent),
            )
        };
        let (Some(frame), Ok(mut own)) =
            (Frame::of(parent.parent(), look_up), bodies.get_mut(entity))
        else {
            continue;
        };
        if !link.is_simulated() {
            // A pose that is refused is past the world's limit, where the body then stays behind.
            _ = follow(world, id, link.kind, frame.child(&own.transform).pose());
        } else if let Ok(body) = world.body(id) {
            own.set_pose(frame.local(body.pose()), in_fixed_loop.0);
        }
    }
}

fn add_nested(directory: &Directory, root: Entity, found: &mut EntityHashSet) {
    let mut pending = vec![root];
    while let Some(entity) = pending.pop() {
        let below = directory.links.get(&entity).into_iter().flat_map(|link| &link.assembly.nested);
        pending.extend(below.filter(|&&body| found.insert(body)));
    }
}

fn follow(
    world: &mut PhysicsWorld,
    id: BodyId,
    kind: RigidBody,
    pose: Pose,
) -> Result<(), BodyError> {
    let mut body = world.body_mut(id)?;
    let turn = (body.rotation().inverse() * pose.rotation).xyz().length() * 2.0;
    match kind {
        _ if to_vec3(body.position() - pose.position).length().max(turn) < FOLLOWING_SLACK => {
            Ok(())
        }
        RigidBody::Animated => body.move_to(pose),
        _ => body.set_pose(pose),
    }
}

pub(crate) fn write_sleep(
    mut physics: ResMut<Physics>,
    mut pending: ResMut<Pending>,
    mut commands: Commands,
) {
    let Physics { world, directory, .. } = &mut *physics;
    let toggled = world.events().iter().filter_map(|event| match *event {
        PhysicsEvent::Slept(id) | PhysicsEvent::Woke(id) => Some(id),
        _ => None,
    });
    // A request that the same step undid sends no event.
    for id in toggled.chain(pending.sleep_requests.drain(..)) {
        let (Some(slot), Ok(body)) = (directory.slot(id), world.body(id)) else { continue };
        let Some(link) = directory.links.get_mut(&slot.entity) else { continue };
        let asleep = link.kind != RigidBody::Static && body.enabled() && !body.is_active();
        if std::mem::replace(&mut link.asleep, asleep) != asleep
            && let Ok(mut entity) = commands.get_entity(slot.entity)
        {
            match asleep {
                true => entity.try_insert(Sleeping),
                false => entity.try_remove::<Sleeping>(),
            };
        }
    }
}

/// The components that a body has only to be told something.
pub(crate) fn write_reports(
    physics: Res<Physics>,
    mut supports: Query<(Entity, &mut Support)>,
    mut timers: Query<(Entity, &mut SleepTimer)>,
    mut boxes: Query<(Entity, &mut BodyBounds)>,
) {
    let body = |entity| physics.body(physics.body_of(entity)?).ok();
    for (entity, mut own) in &mut supports {
        let support = body(entity).and_then(|body| body.support());
        own.set_if_neq(support.map_or_else(default, |support| Support {
            supported: true,
            normal: support.normal,
            block_normal: support.block_normal,
        }));
    }
    for (entity, mut own) in &mut timers {
        own.set_if_neq(SleepTimer(body(entity).map_or(0.0, |body| body.sleep_timer())));
    }
    for (entity, mut own) in &mut boxes {
        if let Some(bounds) = body(entity).map(|body| body.bounds()) {
            own.set_if_neq(BodyBounds { min: to_vec3(bounds.min), max: to_vec3(bounds.max) });
        }
    }
}
