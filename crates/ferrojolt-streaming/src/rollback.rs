//! Going back with the world.
//!
//! All that decides which bodies come and go is noted in the world: the clock, the origin, and for each
//! body its object and since when it has been idle. So any snapshot has it, and a restore brings it back.

use crate::{StreamError, Streamer};
use ferrojolt::streamed::{self, LevelNote};
use ferrojolt::{PhysicsWorld, Snapshot, WorldError};

impl Streamer {
    /// [`PhysicsWorld::restore`], after which this streamer knows at once what is loaded.
    ///
    /// The world's own `restore` does as well, but the streamer learns of that only in its next call
    /// that changes the world. Until then [`body`](Self::body), [`object`](Self::object),
    /// [`is_loaded`](Self::is_loaded) and [`origin`](Self::origin) are as they were.
    pub fn restore(
        &mut self,
        world: &mut PhysicsWorld,
        snapshot: &Snapshot,
    ) -> Result<(), WorldError> {
        world.restore(snapshot)?;
        self.follow(world);
        Ok(())
    }

    /// Call first in all that changes the world.
    pub(crate) fn follow(&mut self, world: &mut PhysicsWorld) {
        self.lease.take_if(|(lease, _)| !streamed::has_lease(world, lease));
        let (lease, first_origin) =
            self.lease.get_or_insert_with(|| (streamed::lease(world), self.origin));
        if !lease.take_outdated() {
            return;
        }
        let (level, objects) = streamed::notes(world, lease);
        self.origin = level.map_or(*first_origin, |level| level.origin.into());
        (self.residents.level, self.residents.clock) =
            (lease.number(), level.map_or(0.0, |level| level.clock));
        // The next update finds them again, from where things are now.
        std::mem::take(&mut self.holds).into_iter().for_each(|(_, hold)| self.release(hold));
        self.residents.adopt(world, &self.catalogue, objects);
    }

    /// Call after the clock or the origin has changed.
    pub(crate) fn note_level(&self, world: &mut PhysicsWorld) -> Result<(), StreamError> {
        let note = LevelNote { clock: self.residents.clock, origin: self.origin.into() };
        Ok(self.lease.iter().try_for_each(|(lease, _)| streamed::note_level(world, lease, note))?)
    }
}
