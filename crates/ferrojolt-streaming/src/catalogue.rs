//! Every object of the level, loaded or not. It is kept small, because it alone grows with the level.

use crate::error::{StreamError, require};
use crate::limits::{MAX_COORDINATE, MAX_OBJECTS};
use crate::prefetch::Fetch;
use crate::space::{Extent, Region, narrow};
use crate::tree::Quadtree;
use crate::{Pack, Tile};
use ferrojolt::glam::DVec3;
use ferrojolt::math::{Pose, Quat};
use ferrojolt::{BodySettings, MotionType, Shape, WorldError};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

/// Names a static object or a tile in a [`Streamer`](crate::Streamer), whether or not it is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub(crate) slot: u32,
    serial: u64,
}

/// A number that no streamer has used.
pub(crate) fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// What was added in one call: a pack, or a single object.
pub(crate) struct Group {
    serial: u64,
    /// The same for peers that make the same calls, unlike the serial.
    revision: u64,
    settings: BodySettings,
    contents: Contents,
}

pub(crate) enum Contents {
    Object { shape: Shape, position: DVec3, rotation: Quat },
    Pack(Pack),
}

/// Where a resident object's shape comes from.
pub(crate) enum Supply {
    Given(Shape),
    Read(Arc<Fetch>),
}

pub(crate) struct Catalogue {
    pub tree: Quadtree,
    /// By slot: the group, and the object's number in it.
    slots: Vec<Option<(Arc<Group>, u32)>>,
    free_slots: Vec<u32>,
    packs: Vec<Weak<Group>>,
    /// Counts the changes, after which holders must search the tree again.
    pub revision: u64,
}

impl Catalogue {
    pub fn new() -> Self {
        Self {
            tree: Quadtree::new(),
            slots: Vec::new(),
            free_slots: Vec::new(),
            packs: Vec::new(),
            revision: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free_slots.len()
    }

    pub fn memory_usage(&self) -> usize {
        self.tree.memory_usage() + size_of_val(&*self.slots)
    }

    pub fn add_object(
        &mut self,
        contents: Contents,
        region: Region,
        settings: &BodySettings,
    ) -> Result<ObjectId, StreamError> {
        let farthest = region.min.abs().max(region.max.abs());
        let rule = format_args!("within {MAX_COORDINATE} m of the level's origin");
        require(region.is_within(MAX_COORDINATE), "the object's reach", farthest, rule)?;
        Ok(self.add(contents, [region].into_iter(), settings)?[0])
    }

    pub fn add_pack(
        &mut self,
        pack: &Pack,
        settings: &BodySettings,
    ) -> Result<Vec<ObjectId>, StreamError> {
        self.add(Contents::Pack(pack.clone()), pack.tiles().iter().map(Tile::region), settings)
    }

    fn add(
        &mut self,
        contents: Contents,
        regions: impl ExactSizeIterator<Item = Region>,
        settings: &BodySettings,
    ) -> Result<Vec<ObjectId>, StreamError> {
        let (count, rule) = (self.len() + regions.len(), format_args!("at most {MAX_OBJECTS}"));
        require(count <= MAX_OBJECTS, "the number of objects", count, rule)?;
        let settings = settings.motion_type(MotionType::Static).pose(Pose::IDENTITY);
        let shape = match &contents {
            Contents::Object { shape, .. } => shape.clone(),
            // It stands for the tiles, which are not read yet. Only Jolt's start can fail here.
            Contents::Pack(_) => Shape::new_sphere(1.0).map_err(|_| WorldError::InitFailed)?,
        };
        settings.check(&shape).map_err(StreamError::of_settings)?;
        let group =
            Arc::new(Group { serial: next_serial(), revision: self.revision, settings, contents });
        if let Contents::Pack(_) = group.contents {
            self.packs.retain(|pack| pack.strong_count() > 0);
            self.packs.push(Arc::downgrade(&group));
        }
        self.revision += 1;
        let add = |(number, region)| {
            let slot = self.free_slots.pop().unwrap_or_else(|| {
                self.slots.push(None);
                self.slots.len() as u32 - 1
            });
            self.slots[slot as usize] = Some((group.clone(), number as u32));
            self.tree.insert(slot, Extent::around(region));
            ObjectId { slot, serial: group.serial }
        };
        Ok(regions.enumerate().map(add).collect())
    }

    pub fn reopen_packs(&self) {
        for group in self.packs.iter().filter_map(Weak::upgrade) {
            if let Contents::Pack(pack) = &group.contents {
                pack.reopen();
            }
        }
    }

    pub fn remove(&mut self, slot: u32) {
        self.tree.remove(slot);
        self.slots[slot as usize] = None;
        self.free_slots.push(slot);
        self.revision += 1;
    }

    pub fn find(&self, id: ObjectId) -> Result<u32, StreamError> {
        match self.slots.get(id.slot as usize) {
            Some(Some((group, _))) if group.serial == id.serial => Ok(id.slot),
            _ => Err(StreamError::NotFound),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        (0..self.slots.len() as u32).filter(|&slot| self.slots[slot as usize].is_some())
    }

    fn get(&self, slot: u32) -> (&Group, usize) {
        let (group, number) = self.slots[slot as usize].as_ref().expect("only live slots are held");
        (group, *number as usize)
    }

    pub fn id(&self, slot: u32) -> ObjectId {
        ObjectId { slot, serial: self.get(slot).0.serial }
    }

    /// Tells an object from the others that have had its slot, here or in another level.
    pub fn digest(&self, slot: u32) -> Option<u32> {
        let (group, _) = self.slots.get(slot as usize)?.as_ref()?;
        let Region { min, max } = self.tree.extent(slot).region();
        let numbers = [min, max].into_iter().flat_map(|corner| corner.to_array().map(f64::to_bits));
        let mix = |sum: u64, number: u64| {
            (sum.rotate_left(29) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        Some((numbers.fold(group.revision, mix) >> 32) as u32)
    }

    pub fn supply(&self, slot: u32) -> Supply {
        let (group, number) = self.get(slot);
        match &group.contents {
            Contents::Object { shape, .. } => Supply::Given(shape.clone()),
            Contents::Pack(pack) => Supply::Read(Fetch::new(pack, number)),
        }
    }

    /// For a world whose origin is at `origin` in the level.
    pub fn body_settings(&self, slot: u32, origin: DVec3) -> BodySettings {
        let (group, number) = self.get(slot);
        let (position, rotation) = match &group.contents {
            Contents::Object { position, rotation, .. } => (*position, *rotation),
            Contents::Pack(pack) => (pack.tiles()[number].origin, Quat::IDENTITY),
        };
        group.settings.position(narrow(position - origin)).rotation(rotation)
    }
}
