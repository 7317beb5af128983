//! Looking into a streamer: what is loaded, figures, the audit and debug lines.

use crate::residents::Need;
use crate::space::{Extent, Region, narrow};
use crate::{ObjectId, StreamError, Streamer};
use ferrojolt::math::{Aabb, RVec3};
use ferrojolt::{BodyId, PhysicsWorld};

/// What a [`Streamer`] holds now, and what it has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The objects and tiles of the level.
    pub objects: usize,
    /// Those that are in the world.
    pub in_world: usize,
    /// Those whose shapes have been fetched for a holder, in the world or not.
    pub in_memory: usize,
    /// The memory that those shapes take, counting a shared one at every use.
    pub shape_bytes: usize,
    /// The memory that the quadtree takes, without the indexes of packs.
    pub tree_bytes: usize,
    /// What kept the level loaded at the last update.
    pub holders: usize,
    /// How often an object has entered the world.
    pub loads: u64,
    /// How often an object has left the world.
    pub unloads: u64,
    /// How often a tile was needed before the background thread had read it.
    pub stalls: u64,
}

/// What a cell of the quadtree is drawn as: the first of these that fits one of its objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CellState {
    /// Needed, and not in the world.
    Missing,
    /// In the world, with something near.
    Held,
    /// In the world until the unload delay has passed.
    Lingering,
    /// In memory, or on its way there.
    Prefetched,
    /// Not in use.
    Unloaded,
}

impl CellState {
    /// A colour that tells it from the others, in sRGB.
    pub const fn color(self) -> [u8; 3] {
        match self {
            Self::Missing => [240, 50, 50],
            Self::Held => [60, 200, 120],
            Self::Lingering => [250, 170, 50],
            Self::Prefetched => [80, 110, 200],
            Self::Unloaded => [110, 110, 110],
        }
    }
}

impl Streamer {
    /// The body that stands for an object, while it is loaded. Each load makes a new body.
    pub fn body(&self, id: ObjectId) -> Option<BodyId> {
        self.body_in(self.catalogue.find(id).ok()?)
    }

    fn body_in(&self, slot: u32) -> Option<BodyId> {
        self.residents.by_slot.get(&slot)?.body
    }

    /// The object that a body stands for, such as the body of a hit.
    pub fn object(&self, body: BodyId) -> Option<ObjectId> {
        self.residents.slot_of_body.get(&body).map(|&slot| self.catalogue.id(slot))
    }

    /// Whether all that touches `region` is in the world, so that a query there sees everything.
    pub fn is_loaded(&self, region: Aabb) -> Result<bool, StreamError> {
        let mut slots = Vec::new();
        self.catalogue.tree.find(Extent::around(self.in_level("region", region)?), &mut slots);
        Ok(slots.into_iter().all(|slot| self.body_in(slot).is_some()))
    }

    /// Figures for a log or an overlay. This takes time in proportion to what is in memory.
    pub fn stats(&self) -> Stats {
        let residents = &self.residents;
        let shapes = residents.by_slot.values().filter_map(|resident| resident.shape());
        Stats {
            objects: self.catalogue.len(),
            in_world: residents.slot_of_body.len(),
            in_memory: shapes.clone().count(),
            shape_bytes: shapes.map(|shape| shape.memory_usage()).sum(),
            tree_bytes: self.catalogue.memory_usage(),
            holders: self.holds.len(),
            loads: residents.loads,
            unloads: residents.unloads,
            stalls: residents.stalls,
        }
    }

    fn state(&self, slot: u32) -> CellState {
        let Some(resident) = self.residents.by_slot.get(&slot) else { return CellState::Unloaded };
        match (resident.is_needed(Need::InWorld), resident.body) {
            (true, None) => CellState::Missing,
            (true, Some(_)) => CellState::Held,
            (false, Some(_)) => CellState::Lingering,
            (false, None) => CellState::Prefetched,
        }
    }

    /// Draws the cells whose objects reach into `region`, each as a square level with their top.
    pub fn debug_draw(
        &self,
        region: Aabb,
        mut line: impl FnMut(RVec3, RVec3, CellState),
    ) -> Result<(), StreamError> {
        let extent = Extent::around(self.in_level("region", region)?);
        self.catalogue.tree.cells(extent, |square, slots| {
            let states = slots.iter().map(|&slot| self.state(slot));
            let state = states.min_by_key(|&state| state as u8).unwrap_or(CellState::Unloaded);
            let Region { min, max } = square.moved(-self.origin);
            let corners = [min, min.with_x(max.x), max, min.with_z(max.z), min];
            for side in corners.map(narrow).windows(2) {
                line(side[0], side[1], state);
            }
        });
        Ok(())
    }

    /// Checks the whole tree, and recounts the holders of every object without its help. Call it
    /// after an update, in a test or a debug build: it takes objects × holders of time.
    ///
    /// # Errors
    /// [`StreamError::Audit`] with the first fault, such as a streamed body that was removed from
    /// the world behind the streamer's back.
    pub fn audit(&self, world: &PhysicsWorld) -> Result<(), StreamError> {
        let fail = |cause: String| Err(StreamError::Audit { cause });
        let mut slots =
            self.catalogue.tree.audit().map_err(|cause| StreamError::Audit { cause })?;
        slots.sort_unstable();
        if !slots.iter().copied().eq(self.catalogue.slots()) {
            return fail("the tree does not hold each object once".into());
        }
        if self.holds_revision != self.catalogue.revision {
            return fail("the level has changed since the last update".into());
        }
        let mut bodies = 0;
        for slot in slots {
            let extent = self.catalogue.tree.extent(slot);
            let mut recount = [0; 2];
            for (_, hold) in &self.holds {
                recount[Need::InWorld as usize] += u32::from(hold.reach.load.overlaps(extent));
                recount[Need::InMemory as usize] += u32::from(hold.reach.prefetch.overlaps(extent));
            }
            let counts =
                self.residents.by_slot.get(&slot).map_or([0; 2], |resident| resident.counts);
            if counts != recount {
                return fail(format!(
                    "object {slot} counts {counts:?} holders, and has {recount:?}"
                ));
            }
            match self.body_in(slot) {
                Some(body) if world.contains_body(body) => bodies += 1,
                Some(_) => return fail(format!("the body of object {slot} has left the world")),
                None if self.state(slot) == CellState::Missing => {
                    return fail(format!("object {slot} is needed, and not in the world"));
                }
                None => {}
            }
        }
        match self.residents.slot_of_body.len() {
            known if known == bodies => Ok(()),
            known => fail(format!("{known} bodies are on record, and {bodies} objects have one")),
        }
    }
}
