//! Takes the results of a step into components.

use crate::directory::{Directory, Home};
use crate::frame::{Frame, MAX_ANCESTORS};
use crate::interpolation::{Blend, InFixedLoop};
use crate::prelude::*;
use crate::sync::{Pending, Seen};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use ferrojolt::math::{Pose, to_vec3};
use ferrojolt::{BodyError, BodyId, MovedBody, PhysicsEvent, PhysicsWorld};

/// A body follows its ancestors once it is this far off, in metres or radians. Moving it wakes what it
/// touches, so a carrier that only trembles must be left to fall asleep.
const FOLLOWING_SLACK: f32 = 1e-3;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Moving {
    entity: Entity,
    transform: &'static mut Transform,
    seen: &'static mut Seen,
    linear: &'static mut LinearVelocity,
    angular: &'static mut AngularVelocity,
    blend: Option<(&'static mut Blend, &'static TransformInterpolation)>,
    has_parent: Has<ChildOf>,
}

impl MovingItem<'_, '_> {
    fn set_velocities(&mut self, linear: Vec3, angular: Vec3) {
        self.linear.set_if_neq(LinearVelocity(linear));
        self.angular.set_if_neq(AngularVelocity(angular));
        let seen = self.seen.bypass_change_detection();
        (seen.linear, seen.angular) = (linear, angular);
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
        let seen = &mut self.seen.bypass_change_detection().transform;
        (seen.translation, seen.rotation) = (translation, rotation);
    }
}

/// Finds an entity's place in the list of moved bodies, since going through a query in its own order is
/// several times faster than looking each entity up in it.
#[derive(Default)]
pub(crate) struct Moved {
    bodies: Vec<MovedBody>,
    /// By the entity's index: its place in `bodies`.
    places: Vec<Option<u32>>,
}

impl Moved {
    fn refill(&mut self, world: &PhysicsWorld, directory: &Directory) {
        world.read_moved_bodies(&mut self.bodies);
        self.places.clear();
        for (body, place) in self.bodies.iter().zip(0..) {
            let Some(slot) = directory.slot(body.id).filter(|slot| !slot.held) else { continue };
            let index = slot.entity.index_u32() as usize;
            self.places.resize(self.places.len().max(index + 1), None);
            self.places[index] = Some(place);
        }
    }

    fn of(&self, entity: Entity) -> Option<&MovedBody> {
        Some(&self.bodies[(*self.places.get(entity.index_u32() as usize)?)? as usize])
    }
}

pub(crate) fn write_motion(
    mut physics: ResMut<Physics>,
    mut bodies: Query<Moving, With<RigidBody>>,
    others: Query<&Transform, Without<RigidBody>>,
    parents: Query<&ChildOf>,
    in_fixed_loop: Res<InFixedLoop>,
    mut moved: Local<Moved>,
    (ticks, mut pending): (SystemChangeTick, ResMut<Pending>),
) {
    pending.written_at = Some(ticks.this_run());
    let Physics { world, directory, .. } = &mut *physics;
    moved.refill(world, directory);
    if moved.places.is_empty() {
        return;
    }
    let mut nested = EntityHashSet::new();
    bodies.iter_mut().for_each(|mut own| {
        let Some(body) = moved.of(own.entity) else { return };
        let Some(slot) = directory.slot(body.id).filter(|slot| slot.entity == own.entity) else {
            return;
        };
        let character = slot.is_character.then(|| world.character(body.id).ok()).flatten();
        let linear = character.map_or(body.linear_velocity, |own| own.linear_velocity());
        own.set_velocities(linear, body.angular_velocity);
        if !slot.simulated {
            return;
        }
        if own.has_parent {
            nested.insert(own.entity);
        } else {
            own.set_pose((to_vec3(body.pose.position), body.pose.rotation), in_fixed_loop.0);
        }
        if slot.has_nested {
            add_nested(directory, own.entity, &mut nested);
        }
    });

    // Parents first, since their children are written in their new frames.
    let mut nested: Vec<Entity> = nested.into_iter().collect();
    let depth = |entity| parents.iter_ancestors(entity).take(MAX_ANCESTORS).count();
    nested.sort_by_cached_key(|&entity| (depth(entity), entity));
    for entity in nested {
        let Some(link) = directory.links.get(&entity).filter(|link| !link.held) else { continue };
        let (Home::Body(id), Ok(parent)) = (link.home, parents.get(entity)) else { continue };
        let transform =
            |at| bodies.get(at).map(|own| *own.transform).or(others.get(at).copied()).ok();
        let look_up = |at| (transform(at), parents.get(at).ok().map(ChildOf::parent));
        let Some(frame) = Frame::of(parent.parent(), look_up) else { continue };
        if !link.is_simulated() {
            let pose = frame.child(&transform(entity).unwrap_or_default()).pose();
            // A pose that is refused is past the world's limit, where the body then stays behind.
            _ = follow(world, id, link.kind, pose);
        } else if let (Ok(body), Ok(mut own)) = (world.body(id), bodies.get_mut(entity)) {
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
