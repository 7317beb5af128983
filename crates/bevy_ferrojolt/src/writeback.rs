//! Takes the poses and velocities of a step into components.

use crate::body::{AngularVelocity, LinearVelocity, RigidBody};
use crate::directory::{Directory, Home, Slot};
use crate::frame::{Frame, MAX_ANCESTORS};
use crate::interpolation::{InFixedLoop, TransformInterpolation};
use crate::physics::Physics;
use crate::schedule::{AddStage, Stage};
use crate::seen::{Place, Seen};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use ferrojolt::math::{Pose, to_vec3};
use ferrojolt::{BodyError, BodyId, MovedBody, PhysicsWorld};

/// A body follows its ancestors once it is this far off, in metres or radians. Moving it wakes what it
/// touches, so a carrier that only trembles must be left to fall asleep.
const FOLLOWING_SLACK: f32 = 1e-3;

pub(crate) fn plugin(app: &mut App) {
    app.add_stage(Stage::Motion, write_motion);
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Moving {
    entity: Entity,
    transform: &'static mut Transform,
    linear: &'static mut LinearVelocity,
    angular: &'static mut AngularVelocity,
    interpolates: Has<TransformInterpolation>,
    has_parent: Has<ChildOf>,
}

impl MovingItem<'_, '_> {
    #[inline(always)]
    fn write(
        &mut self,
        seen: &mut Seen,
        velocities: Option<[Vec3; 2]>,
        place: Option<Place>,
        in_fixed_loop: bool,
    ) {
        let Some(record) = seen.get_mut(self.entity) else { return };
        if let Some([linear, angular]) = velocities {
            self.linear.set_if_neq(LinearVelocity(linear));
            self.angular.set_if_neq(AngularVelocity(angular));
            (record.linear, record.angular) = (linear, angular);
        }
        let before = (self.transform.translation, self.transform.rotation);
        let Some(place) = place.filter(|&place| place != before) else { return };
        let transform = &mut *self.transform;
        (transform.translation, transform.rotation) = place;
        (record.transform.translation, record.transform.rotation) = place;
        if self.interpolates && in_fixed_loop {
            record.blends = true;
            seen.blends.push((self.entity, [before, place]));
        }
    }
}

/// Finds an entity's place in the list of moved bodies, since going through a query in its own order is
/// several times faster than looking each entity up in it.
#[derive(Default)]
struct Moved {
    bodies: Vec<MovedBody>,
    /// By the entity's index: its place in `bodies`.
    places: Vec<u32>,
}

impl Moved {
    fn refill(
        &mut self,
        world: &PhysicsWorld,
        directory: &Directory,
        earlier: &mut Vec<MovedBody>,
    ) {
        world.read_moved_bodies(&mut self.bodies);
        self.bodies.splice(..0, earlier.drain(..));
        self.places.clear();
        for (body, place) in self.bodies.iter().zip(0..) {
            let Some(slot) = directory.slot(body.id).filter(|slot| !slot.is_still) else {
                continue;
            };
            let index = slot.entity.index_u32() as usize;
            if self.places.len() <= index {
                self.places.resize((index + 1).next_power_of_two(), u32::MAX);
            }
            self.places[index] = place;
        }
    }

    #[inline]
    fn of(&self, entity: Entity) -> Option<&MovedBody> {
        self.bodies.get(*self.places.get(entity.index_u32() as usize)? as usize)
    }
}

struct Writer<'a> {
    children: Query<'a, 'a, &'static Children, Allow<Disabled>>,
    directory: &'a Directory,
    seen: &'a mut Seen,
    in_fixed_loop: bool,
    /// Their places are yet to be written.
    nested: EntityHashSet,
}

impl Writer<'_> {
    #[inline(always)]
    fn take(&mut self, own: &mut MovingItem, slot: &Slot, pose: Pose, velocities: [Vec3; 2]) {
        let place =
            (slot.simulated && !own.has_parent).then(|| (to_vec3(pose.position), pose.rotation));
        own.write(self.seen, Some(velocities), place, self.in_fixed_loop);
        if slot.simulated && own.has_parent {
            self.nested.insert(own.entity);
        }
        if slot.simulated && slot.has_nested {
            self.add_nested(own.entity);
        }
    }

    fn add_nested(&mut self, root: Entity) {
        let mut pending = vec![root];
        while let Some(entity) = pending.pop() {
            // One that has no body just now, as while it is disabled, has no list of those below it.
            let below: &[Entity] = match self.directory.link(entity) {
                Some(link) => &link.assembly.nested,
                None => self.children.get(entity).map_or(&[], |all| all),
            };
            pending.extend(below.iter().filter(|&&body| self.nested.insert(body)));
        }
    }
}

fn write_motion(
    mut physics: ResMut<Physics>,
    mut bodies: Query<Moving, (With<RigidBody>, Allow<Disabled>)>,
    others: Query<&Transform, (Without<RigidBody>, Allow<Disabled>)>,
    (parents, children): (
        Query<&ChildOf, Allow<Disabled>>,
        Query<&'static Children, Allow<Disabled>>,
    ),
    in_fixed_loop: Res<InFixedLoop>,
    mut moved: Local<Moved>,
    now: SystemChangeTick,
) {
    let Physics { world, directory, seen, ticks, unwritten, .. } = &mut *physics;
    let (directory, in_fixed_loop) = (&**directory, in_fixed_loop.0);
    ticks.stepped = Some(now.this_run());
    seen.kicks.clear();
    moved.refill(world, directory, unwritten);
    let edited = std::mem::take(&mut seen.edited);
    let mut writer = Writer {
        children: children.as_readonly(),
        directory,
        seen,
        in_fixed_loop,
        nested: default(),
    };
    if !moved.places.is_empty() {
        for mut own in &mut bodies {
            let Some(body) = moved.of(own.entity) else { continue };
            let Some(slot) = directory.slot(body.id).filter(|slot| slot.entity == own.entity)
            else {
                continue;
            };
            writer.take(&mut own, slot, body.pose, [body.linear_velocity, body.angular_velocity]);
        }
    }
    for &id in &edited {
        if let Some(slot) =
            directory.slot(id).filter(|slot| !slot.is_still && moved.of(slot.entity).is_none())
            && let (Ok(body), Ok(mut own)) = (world.body(id), bodies.get_mut(slot.entity))
        {
            let linear =
                world.character(id).map_or(body.linear_velocity(), |own| own.linear_velocity());
            writer.take(&mut own, slot, body.pose(), [linear, body.angular_velocity()]);
        }
    }
    let nested = writer.nested;
    seen.edited = edited;

    // Parents first, since their children are written in their new frames.
    let mut nested: Vec<Entity> = nested.into_iter().collect();
    let depth = |entity| parents.iter_ancestors(entity).take(MAX_ANCESTORS).count();
    nested.sort_by_cached_key(|&entity| (depth(entity), seen.order(entity)));
    for entity in nested {
        let Some(link) = directory.link(entity).filter(|link| !link.held) else { continue };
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
            own.write(seen, None, Some(frame.local(body.pose())), in_fixed_loop);
        }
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
        RigidBody::Animated if body.enabled() => body.move_to(pose),
        _ => body.set_pose(pose),
    }
}
