//! Bodies: making, finding and removing them.

mod change;
mod properties;
mod settings;
mod view;

pub use settings::BodySettings;
pub use view::{Body, BodyMut, BodyView};

use crate::check::{Check, Checked, Verdict, require};
use crate::desc::body::{MotionType, Velocities};
use crate::error::BodyError;
use crate::ffi::NewBody;
use crate::id::BodyId;
use crate::math::{Pose, Vec3};
use crate::shape::Shape;
use crate::world::PhysicsWorld;
use crate::world::ledger::{Build, Record};
use std::sync::Arc;

/// One of [`PhysicsWorld::read_moved_bodies`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MovedBody {
    /// The body.
    pub id: BodyId,
    /// Its position and rotation.
    pub pose: Pose,
    /// Of its centre of mass, in m/s. For a character, that of its last move.
    pub linear_velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
}

/// How a new body starts out.
struct Start {
    pose: Checked<Pose>,
    velocities: Checked<Velocities>,
    active: bool,
}

/// How many of the bodies before it a new one is compared with, to share the build of one.
const LOOK_BACK: usize = 8;
/// Bodies go to the shim in runs of this many, whose descriptions stay in the cache.
const RUN: usize = 128;

fn plan<'a>(
    shape: &Shape,
    settings: &BodySettings,
    latest_first: impl Iterator<Item = &'a Record>,
) -> Verdict<(Record, Start)> {
    let (pose, velocities) = (settings.pose.checked()?, settings.velocities().checked()?);
    let mut recent = latest_first.take(LOOK_BACK).map(|record| &record.build);
    let build = match recent.find(|build| build.is_of(shape, &settings.properties)) {
        Some(build) => Arc::clone(build),
        None => Arc::new(Build::new(shape, settings.properties)?),
    };
    let active = !settings.asleep
        && build.properties.enabled
        && build.properties.motion_type != MotionType::Static;
    Ok((
        Record { build, user_data: settings.user_data, was_active: active },
        Start { pose, velocities, active },
    ))
}

impl BodySettings {
    /// Finds what [`create_body`](PhysicsWorld::create_body) would refuse in these settings for `shape`,
    /// without a world.
    pub fn check(&self, shape: &Shape) -> Result<(), BodyError> {
        Ok(self.check_for(shape)?)
    }

    pub(crate) fn check_for(&self, shape: &Shape) -> Verdict {
        plan(shape, self, std::iter::empty()).map(drop)
    }
}

impl PhysicsWorld {
    /// Adds a body.
    ///
    /// # Errors
    /// [`BodyError::WorldFull`], or [`BodyError::InvalidValue`] for a setting out of range or a shape
    /// that cannot move as asked: planes and height fields are static, and meshes are never dynamic.
    pub fn create_body(
        &mut self,
        shape: &Shape,
        settings: &BodySettings,
    ) -> Result<BodyId, BodyError> {
        let last = self.ledger.records.iter().rev().take(LOOK_BACK).flatten();
        let (record, start) = plan(shape, settings, last)?;
        self.check_room(1)?;
        self.reserve_for_more(1);
        let id = self.ledger.add_body(record);
        self.raw.add_bodies(&[new_body(self.ledger.record(id.slot), id, &start)]);
        self.introduce(id);
        Ok(id)
    }

    /// Adds all of the bodies or none. The ids are in the order given.
    ///
    /// ```
    /// # use ferrojolt::prelude::{math::*, *};
    /// # let mut world = PhysicsWorld::new(WorldSettings::default())?;
    /// let post = Shape::new_cylinder(1.0, 0.1)?;
    /// let at = |x: u8| BodySettings::new_static().position(RVec3::X * Real::from(x));
    /// let fence = world.create_bodies((0..100).map(|x| (&post, at(x))))?;
    /// world.remove_bodies(&fence[40..60])?;
    /// assert_eq!(world.body_count(), 80);
    /// # Ok::<(), ferrojolt::Error>(())
    /// ```
    pub fn create_bodies<'a>(
        &mut self,
        bodies: impl IntoIterator<Item = (&'a Shape, BodySettings)>,
    ) -> Result<Vec<BodyId>, BodyError> {
        let (mut records, mut starts) = (Vec::new(), Vec::new());
        for (number, (shape, settings)) in bodies.into_iter().enumerate() {
            let (record, start) = plan(shape, &settings, records.iter().rev())
                .map_err(|error| error.within(format_args!("bodies[{number}]")))?;
            self.check_room(number + 1)?;
            records.push(record);
            starts.push(start);
        }
        self.reserve_for_more(records.len());
        let ids: Vec<BodyId> =
            records.into_iter().map(|record| self.ledger.add_body(record)).collect();
        for (ids, starts) in ids.chunks(RUN).zip(starts.chunks(RUN)) {
            let each = ids
                .iter()
                .zip(starts)
                .map(|(&id, start)| new_body(self.ledger.record(id.slot), id, start));
            self.raw.add_bodies(&each.collect::<Vec<_>>());
        }
        ids.iter().for_each(|&id| self.introduce(id));
        Ok(ids)
    }

    fn check_room(&self, added: usize) -> Result<(), BodyError> {
        let (count, max_bodies) = (self.ledger.len() + added, self.sizes.body_limit());
        if count <= max_bodies as usize {
            Ok(())
        } else {
            Err(BodyError::WorldFull { count, max_bodies })
        }
    }

    /// A sensor that can move is always awake, so that it finds the bodies that are not.
    fn introduce(&mut self, id: BodyId) {
        if self.ledger.record(id.slot).build.properties.sensor {
            self.raw.set_active(id.slot, true);
        }
    }

    /// Removes a body with its joints and the character or vehicle that it is, and wakes whatever
    /// rested on it or hung from it. Its contacts end in the next step's events.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), BodyError> {
        let slots = [self.ledger.find(id)?];
        self.raw.wake_around(&slots);
        self.remove_slots(&slots);
        Ok(())
    }

    /// Removes all of the bodies or, if an id is stale or given twice, none.
    pub fn remove_bodies(&mut self, ids: &[BodyId]) -> Result<(), BodyError> {
        let slots = self.distinct_slots(ids)?;
        self.raw.wake_around(&slots);
        self.remove_slots(&slots);
        Ok(())
    }

    /// [`remove_bodies`](Self::remove_bodies), leaving whatever sleeps on them asleep. For unloading
    /// ground that will be back before it is needed.
    pub fn remove_bodies_without_waking(&mut self, ids: &[BodyId]) -> Result<(), BodyError> {
        let mut slots = self.distinct_slots(ids)?;
        self.remove_slots(&slots);
        slots.sort_unstable();
        self.forget_ground_of_wheels(&slots);
        Ok(())
    }

    fn distinct_slots(&self, ids: &[BodyId]) -> Result<Vec<u32>, BodyError> {
        let slots = ids.iter().map(|&id| self.ledger.find(id)).collect::<Result<Vec<_>, _>>()?;
        let mut sorted = slots.clone();
        sorted.sort_unstable();
        for pair in sorted.windows(2) {
            require(pair[0] != pair[1], "an id", self.ledger.id(pair[0]), "given only once")?;
        }
        Ok(slots)
    }

    fn remove_slots(&mut self, slots: &[u32]) {
        slots.iter().for_each(|&slot| self.detach(slot));
        self.raw.remove_bodies(slots);
        for &slot in slots {
            self.ledger.remove_body(slot);
            self.forget(slot);
        }
    }

    /// A body, to read.
    #[inline]
    pub fn body(&self, id: BodyId) -> Result<Body<'_>, BodyError> {
        Ok(BodyView::new(self, self.ledger.find(id)?))
    }

    /// A body, to read and change.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, BodyError> {
        let slot = self.ledger.find(id)?;
        Ok(BodyView::new(self, slot))
    }

    /// Whether `id` names a body that is in this world now.
    pub fn contains_body(&self, id: BodyId) -> bool {
        self.ledger.find(id).is_ok()
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.ledger.len()
    }

    /// Every body, by [`BodyId::index`]. The same calls always give the same order.
    pub fn body_ids(&self) -> impl Iterator<Item = BodyId> {
        self.ledger.ids()
    }

    /// Replaces the contents of `ids` with the bodies that are awake, by [`BodyId::index`]. Sleeping
    /// and static bodies add nothing to the time that this takes.
    pub fn read_active_bodies(&self, ids: &mut Vec<BodyId>) {
        ids.clear();
        self.raw.active_bodies(|slots| ids.extend(slots.iter().map(|&slot| self.ledger.id(slot))));
        ids.sort_unstable();
    }

    /// Replaces the contents of `poses` with those of the bodies that may have moved since just
    /// before the last step, by [`BodyId::index`]. Call it after each step to update a scene.
    ///
    /// These are the bodies that are awake, that fell asleep in that step, or that you or a
    /// [`restore`](Self::restore) changed.
    pub fn read_moved_poses(&self, poses: &mut Vec<(BodyId, Pose)>) {
        poses.clear();
        self.raw.moved_bodies(self.moved.members(), |slots| {
            poses.extend(slots.iter().map(|&slot| (self.ledger.id(slot), self.raw.pose(slot))));
        });
    }

    /// [`read_moved_poses`](Self::read_moved_poses), with their velocities too.
    pub fn read_moved_bodies(&self, bodies: &mut Vec<MovedBody>) {
        bodies.clear();
        self.raw.active_motions(self.moved.members(), |slot, pose, velocities| {
            let [linear_velocity, angular_velocity] = velocities.map(Vec3::from);
            bodies.push(MovedBody {
                id: self.ledger.id(slot),
                pose,
                linear_velocity,
                angular_velocity,
            });
        });
        for (slot, character) in &self.ledger.characters {
            if let Ok(place) = bodies.binary_search_by_key(slot, |body| body.id.slot) {
                bodies[place].linear_velocity = character.velocity;
            }
        }
    }
}

fn new_body<'a>(record: &'a Record, id: BodyId, start: &Start) -> NewBody<'a> {
    NewBody::new(id.slot, record.build.config(), &start.pose, &start.velocities, start.active)
}
