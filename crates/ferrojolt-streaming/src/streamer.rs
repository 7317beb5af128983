//! Keeps the world's static bodies in step with what moves.

use crate::catalogue::{Catalogue, Contents, ObjectId, next_serial};
use crate::error::{Missing, StreamError, require};
use crate::limits::{MAX_COORDINATE, MAX_DISTANCE};
use crate::reach::{Reach, Survey, sleepers_on};
use crate::residents::{Need, Residents};
use crate::settings::check_range;
use crate::space::{Extent, Region, widen};
use crate::{Pack, StreamSettings};
use ferrojolt::glam::DVec3;
use ferrojolt::limits::MAX_DELTA_TIME;
use ferrojolt::math::{Aabb, Pose, RVec3};
use ferrojolt::streamed::Lease;
use ferrojolt::{BodyId, BodySettings, PhysicsWorld, Shape, SoftBodyId, StepReport};
use std::collections::BTreeMap;
use std::fmt;

/// Names a point of interest in a [`Streamer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PointId(u64);

/// Something that keeps the level around it loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Holder {
    /// A character, or a body that is awake or that the coming step could wake.
    Body(BodyId),
    /// A soft body that is awake, or that the coming step could wake.
    SoftBody(SoftBodyId),
    /// A point of interest.
    Point(PointId),
}

/// What one holder counts on.
pub(crate) struct Hold {
    pub reach: Reach,
    /// By `Need`, the slots within the reach.
    pub slots: [Vec<u32>; 2],
}

/// A level's static objects, each of which is in the world only while something is near.
///
/// A streamer serves one world. The [crate's page](crate) shows it in use.
pub struct Streamer {
    settings: StreamSettings,
    pub(crate) catalogue: Catalogue,
    pub(crate) residents: Residents,
    /// Sorted by holder.
    pub(crate) holds: Vec<(Holder, Hold)>,
    /// The catalogue's revision when the holds were found.
    pub(crate) holds_revision: u64,
    points: BTreeMap<PointId, Region>,
    /// Where the world's origin is in the level.
    pub(crate) origin: DVec3,
    /// With the origin that it had when it came to that world.
    pub(crate) lease: Option<(Lease, DVec3)>,
}

impl Streamer {
    /// A streamer with no objects.
    pub fn new(settings: StreamSettings) -> Result<Self, StreamError> {
        settings.check()?;
        Ok(Self {
            settings,
            catalogue: Catalogue::new(),
            residents: Residents::default(),
            holds: Vec::new(),
            holds_revision: 0,
            points: BTreeMap::new(),
            origin: DVec3::ZERO,
            lease: None,
        })
    }

    /// Adds a static object, whose shape stays in memory. Its body gets `settings`, but for their
    /// pose and motion type. They are checked now.
    pub fn insert(
        &mut self,
        shape: &Shape,
        pose: impl Into<Pose>,
        settings: &BodySettings,
    ) -> Result<ObjectId, StreamError> {
        let pose = pose.into();
        let region =
            Region::of(shape.bounds_at(pose).map_err(StreamError::of_query)?).moved(self.origin);
        let position = widen(pose.position) + self.origin;
        let contents = Contents::Object { shape: shape.clone(), position, rotation: pose.rotation };
        self.catalogue.add_object(contents, region, settings)
    }

    /// Adds every tile of a pack, without reading any, and returns their ids in the order of its
    /// index. Their bodies get `settings`, but for their pose and motion type. They are checked now.
    pub fn insert_pack(
        &mut self,
        pack: &Pack,
        settings: &BodySettings,
    ) -> Result<Vec<ObjectId>, StreamError> {
        self.catalogue.add_pack(pack, settings)
    }

    /// Takes an object or a tile out of the level for good, and wakes what slept on it.
    pub fn remove(&mut self, world: &mut PhysicsWorld, id: ObjectId) -> Result<(), StreamError> {
        let slot = self.catalogue.find(id)?;
        self.follow(world);
        let place = self.catalogue.tree.extent(slot).region().moved(-self.origin);
        for sleeper in sleepers_on(world, place).map_err(StreamError::of_query)? {
            world.body_mut(sleeper).into_iter().for_each(|mut body| body.wake());
        }
        if let Some(body) = self.residents.evict(slot) {
            // It fails only if the user has removed the body already.
            let _ = world.remove_body(body);
        }
        for slots in self.holds.iter_mut().flat_map(|(_, hold)| &mut hold.slots) {
            slots.retain(|&held| held != slot);
        }
        self.catalogue.remove(slot);
        Ok(())
    }

    /// Marks a point of interest, such as a camera or a spawn point. From the next update on, the
    /// level is loaded at least `radius` metres around it.
    pub fn add_point(&mut self, position: RVec3, radius: f32) -> Result<PointId, StreamError> {
        let (region, id) = (self.around(position, radius)?, PointId(next_serial()));
        self.points.insert(id, region);
        Ok(id)
    }

    /// Moves a point of interest, and sets its radius.
    pub fn move_point(
        &mut self,
        id: PointId,
        position: RVec3,
        radius: f32,
    ) -> Result<(), StreamError> {
        let region = self.around(position, radius)?;
        *self.points.get_mut(&id).ok_or(StreamError::NotFound)? = region;
        Ok(())
    }

    /// Removes a point of interest.
    pub fn remove_point(&mut self, id: PointId) -> Result<(), StreamError> {
        self.points.remove(&id).map(drop).ok_or(StreamError::NotFound)
    }

    fn around(&self, position: RVec3, radius: f32) -> Result<Region, StreamError> {
        check_range("radius", radius, MAX_DISTANCE, "m")?;
        Ok(self.in_level("position", Aabb::new(position, position))?.grown(radius.into()))
    }

    pub(crate) fn in_level(&self, field: &str, bounds: Aabb) -> Result<Region, StreamError> {
        let (region, Aabb { min, max }) = (Region::of(bounds).moved(self.origin), bounds);
        let rule = format_args!("in order and within {MAX_COORDINATE} m of the level's origin");
        require(region.is_within(MAX_COORDINATE), field, format_args!("{min} to {max}"), rule)?;
        Ok(region)
    }

    /// [`update`](Self::update), and then [`PhysicsWorld::step`]. If ground is missing, there is no step.
    pub fn step(
        &mut self,
        world: &mut PhysicsWorld,
        delta_time: f32,
    ) -> Result<StepReport, StreamError> {
        self.update(world, delta_time)?;
        Ok(world.step(delta_time)?)
    }

    /// Loads all that a step of `delta_time` seconds could touch, and unloads what has long been
    /// left. Call it after your last change to the world, just before that step.
    ///
    /// # Errors
    /// [`StreamError::Missing`] for as long as something is near an object that cannot be loaded.
    /// Then [`retry`](Self::retry), [`remove`](Self::remove) it and [`insert`](Self::insert) a stand-in,
    /// or move or disable the bodies that the error lists. If you step anyway, they may fall.
    pub fn update(&mut self, world: &mut PhysicsWorld, delta_time: f32) -> Result<(), StreamError> {
        check_range("delta_time", delta_time, MAX_DELTA_TIME, "s")?;
        self.follow(world);
        let mut reaches = Survey::reaches(world, &self.settings, self.origin, delta_time)
            .map_err(StreamError::of_query)?;
        reaches.extend(self.points.iter().map(|(&id, &region)| {
            (Holder::Point(id), Reach::new(region, DVec3::ZERO, &self.settings))
        }));
        reaches.sort_unstable_by_key(|(holder, _)| *holder);

        self.residents.pass_time(delta_time.into());
        self.note_level(world)?;
        self.recount(reaches);
        self.residents.note_needs(world, &self.catalogue);
        self.residents.expire(world, self.settings.unload_delay.into());
        self.load(world, None)
    }

    /// Every count goes up before any goes down, so what passes from one holder to another stays.
    fn recount(&mut self, reaches: Vec<(Holder, Reach)>) {
        let level_changed = self.holds_revision != self.catalogue.revision;
        let mut old = std::mem::take(&mut self.holds).into_iter().peekable();
        let mut left = Vec::new();
        self.holds.reserve(reaches.len());
        for (holder, reach) in reaches {
            while let Some((_, gone)) = old.next_if(|(other, _)| *other < holder) {
                left.push(gone);
            }
            let hold = match old.next_if(|(other, _)| *other == holder) {
                Some((_, hold)) if hold.reach == reach && !level_changed => hold,
                outdated => {
                    left.extend(outdated.map(|(_, hold)| hold));
                    self.acquire(reach)
                }
            };
            self.holds.push((holder, hold));
        }
        left.into_iter().chain(old.map(|(_, hold)| hold)).for_each(|hold| self.release(hold));
        self.holds_revision = self.catalogue.revision;
    }

    fn acquire(&mut self, reach: Reach) -> Hold {
        let (tree, mut near) = (&self.catalogue.tree, Vec::with_capacity(16));
        tree.find(reach.prefetch, &mut near);
        let loaded = near.iter().copied().filter(|&slot| tree.extent(slot).overlaps(reach.load));
        let slots = [loaded.collect(), near];
        for need in Need::BOTH {
            for &slot in &slots[need as usize] {
                self.residents.acquire(slot, need, &self.catalogue);
            }
        }
        Hold { reach, slots }
    }

    pub(crate) fn release(&mut self, hold: Hold) {
        for (need, slots) in Need::BOTH.into_iter().zip(hold.slots) {
            slots.into_iter().for_each(|slot| self.residents.release(slot, need));
        }
    }

    fn load(
        &mut self,
        world: &mut PhysicsWorld,
        idle_since: Option<f64>,
    ) -> Result<(), StreamError> {
        let failed = self.residents.load(world, &self.catalogue, self.origin, idle_since);
        if failed.is_empty() {
            return Ok(());
        }
        let describe = |(slot, cause)| {
            let bounds = self.catalogue.tree.extent(slot).region().moved(-self.origin).to_aabb();
            (slot, Missing { object: self.catalogue.id(slot), bounds, cause, holders: Vec::new() })
        };
        let mut missing: BTreeMap<u32, Missing> = failed.into_iter().map(describe).collect();
        for (holder, hold) in &self.holds {
            for &slot in &hold.slots[Need::InWorld as usize] {
                missing.entry(slot).and_modify(|missing| missing.holders.push(*holder));
            }
        }
        Err(StreamError::Missing(missing.into_values().collect()))
    }

    /// Loads all that touches `region` now, for a query: queries see only what is loaded. It stays
    /// at least until the next update, and then for the [`unload_delay`](StreamSettings::unload_delay).
    ///
    /// # Errors
    /// [`StreamError::Missing`] if any object that is needed, here or elsewhere, cannot be loaded.
    pub fn load_region(
        &mut self,
        world: &mut PhysicsWorld,
        region: Aabb,
    ) -> Result<(), StreamError> {
        self.follow(world);
        let extent = Extent::around(self.in_level("region", region)?);
        let hold = self.acquire(Reach { load: extent, prefetch: extent });
        self.residents.renew(world, &self.catalogue, &hold.slots[Need::InWorld as usize]);
        let outcome = self.load(world, Some(self.residents.clock));
        self.release(hold);
        outcome
    }

    /// Takes all of the streamer's bodies out of the world, and wakes nothing. The next update
    /// brings back those that are needed.
    ///
    /// Call it before dropping a streamer whose world lives on, and for a save game that is to hold
    /// none of the level. Rollback does not need it.
    pub fn unload_all(&mut self, world: &mut PhysicsWorld) {
        self.follow(world);
        self.residents.unload_all(world);
    }

    /// Reads again the tiles that could not be read, when they are next needed.
    ///
    /// A pack from [`Pack::open`] goes over to the file that is now at its path, if that has the same
    /// index. A level that was cooked anew is another pack: remove the old tiles, and insert it.
    pub fn retry(&mut self) {
        self.catalogue.reopen_packs();
        self.residents.retry(&self.catalogue);
    }

    /// [`PhysicsWorld::shift_origin`] for both the world and the level. Use it in that one's place.
    pub fn shift_origin(
        &mut self,
        world: &mut PhysicsWorld,
        new_origin: RVec3,
    ) -> Result<(), StreamError> {
        self.follow(world);
        let origin = self.in_level("new_origin", Aabb::new(new_origin, new_origin))?.min;
        world.shift_origin(new_origin)?;
        self.origin = origin;
        self.note_level(world)
    }

    /// Where the world's origin is in the level: the sum of all shifts.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Streamer");
        fields
            .field("settings", &self.settings)
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
