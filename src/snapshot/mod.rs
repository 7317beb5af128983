//! Copying a whole world, and going back to the copy.

mod casts;
mod delta;
mod diff;
pub(crate) mod message;
mod room;
pub(crate) mod v1;

pub use diff::Difference;

use crate::attachments::Attached;
use crate::check::{Checked, Verdict};
use crate::error::WorldError;
use crate::ffi::ContactCache;
use crate::world::ledger::SavedLedger;
use crate::world::{PhysicsWorld, Size, WorldSettings};
use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::sync::Arc;

/// A whole world at one moment: all that is in it, its contacts, its settings, and which ids come next.
///
/// After [`restore`](PhysicsWorld::restore), the same calls give the same ids, events and
/// bit-identical results, on any number of threads. A snapshot shares its shapes, and the bodies that are
/// not awake, with the world and with other snapshots.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// let mut world = PhysicsWorld::new(WorldSettings::default())?;
/// let ball = world.create_body(&Shape::new_sphere(0.5)?, &BodySettings::new_dynamic())?;
/// let saved = world.snapshot().to_bytes();
///
/// // Later, or on another machine:
/// let snapshot = Snapshot::from_bytes(&saved)?;
/// let mut copy = PhysicsWorld::new(WorldSettings::default())?;
/// copy.restore(&snapshot)?;
///
/// world.step(1.0 / 60.0)?;
/// copy.step(1.0 / 60.0)?;
/// assert_eq!(copy.body(ball)?.position(), world.body(ball)?.position());
/// assert_eq!(copy.state_hash(), world.state_hash());
/// # Ok::<(), ferrojolt::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    ledger: SavedLedger,
    contacts: Checked<ContactCache>,
    attached: Attached,
    /// `max_bodies`, `max_body_pairs` and `max_contact_constraints`.
    sizes: [Size; 3],
    note: Option<Arc<dyn Note>>,
}

trait Note: Any + Send + Sync + RefUnwindSafe {}

impl<T: Any + Send + Sync> Note for AssertUnwindSafe<T> {}

impl Snapshot {
    /// Settings for a world as large as the one that this was taken from, for a file that you do not trust.
    ///
    /// They are safe whatever a file claims. The world reserves no more than a default one at first,
    /// and grows towards these sizes as it gets bodies. A size that you then set holds from the start.
    ///
    /// So contacts are capped by the number of bodies, even if the saved world had no cap. Restore your
    /// own save games into a world with your own settings, which loses nothing.
    pub fn world_settings(&self) -> WorldSettings {
        WorldSettings::with_sizes(self.sizes).simulation(*self.ledger.simulation)
    }

    /// How many bodies it holds.
    pub fn body_count(&self) -> usize {
        self.ledger.bodies.len()
    }

    /// The same with a value of an engine's own, such as which entity each body stands for. Clones share
    /// it. It is no part of the bytes, a delta or a difference.
    #[must_use]
    pub fn with_note(self, note: impl Any + Send + Sync) -> Self {
        Self { note: Some(Arc::new(AssertUnwindSafe(note))), ..self }
    }

    /// The value of [`with_note`](Self::with_note), if it is of this type.
    pub fn note<T: Any>(&self) -> Option<&T> {
        let note: &dyn Any = self.note.as_deref()?;
        note.downcast_ref::<AssertUnwindSafe<T>>().map(|note| &note.0)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("bodies", &self.body_count()).finish_non_exhaustive()
    }
}

impl PhysicsWorld {
    /// The world as it is now.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            ledger: self.ledger.save(self.save_bodies()),
            contacts: self.raw.save_contacts(),
            attached: self.save_attached(),
            sizes: self.sizes.sizes(),
            note: None,
        }
    }

    /// Makes this world what `snapshot` was, whatever has been created, removed or changed since.
    ///
    /// The snapshot may be of another world, whose ids then name the bodies here. Restoring sends no
    /// events, so roll back whatever you keep from events too.
    ///
    /// # Errors
    /// [`WorldError::InvalidValue`], naming the setting, if this world is too small for the snapshot.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), WorldError> {
        snapshot.check_room(&self.sizes.capacity())?;
        self.reserve(snapshot.reservation(&self.sizes, self.raw.capacity()));
        Ok(self.restore_within_room(snapshot)?)
    }

    pub(crate) fn restore_within_room(&mut self, snapshot: &Snapshot) -> Verdict {
        // First, as nothing else can fail.
        self.raw.restore_contacts(&snapshot.contacts)?;
        let then = &snapshot.ledger;
        self.release_bodies();
        self.restore_bodies(then.tag, &then.bodies);
        self.raw.configure(&then.simulation);
        self.ledger.restore(then);
        self.restore_attached(&snapshot.attached);
        self.events.clear();
        Ok(())
    }

    /// A hash of all that is in the world, for finding out that peers have drifted apart: its state,
    /// its settings, its shapes and the ids to come. The first call reads each shape through.
    ///
    /// Within one release, worlds that got the same calls have the same hash. Between different builds or
    /// CPUs, that needs the `cross-platform-deterministic` feature.
    pub fn state_hash(&self) -> u64 {
        v1::hash(&self.ledger.save(self.save_bodies()), &self.save_attached())
    }
}
