//! Which slots have changed since the last snapshot.

use super::slot_set::SlotSet;
use std::sync::{Mutex, PoisonError};

/// It is kept from the first snapshot on, so a world that takes none pays only a branch.
#[derive(Default)]
pub(crate) struct Journal(Mutex<Option<SlotSet>>);

impl Journal {
    #[inline]
    pub fn note(&mut self, slot: u32) {
        if let Some(changed) = self.0.get_mut().unwrap_or_else(PoisonError::into_inner) {
            changed.insert(slot);
        }
    }

    /// Moves the slots to `changed`. Returns `false` if none were noted, so that any may have changed.
    pub fn drain(&self, changed: &mut Vec<u32>) -> bool {
        let mut noted = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let was_kept = noted.is_some();
        let noted = noted.get_or_insert_default();
        changed.extend(noted.members());
        noted.clear();
        was_kept
    }
}
