//! The slots whose contacts the next step must look at again.

use super::slot_set::SlotSet;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Deref;

#[derive(Default)]
pub(crate) struct Disturbed {
    all: SlotSet,
    /// Those of them whose cached contacts came with a state since, and so hold.
    pub refreshed: BTreeSet<u32>,
}

impl Disturbed {
    #[inline]
    pub fn insert(&mut self, slot: u32) {
        self.all.insert(slot);
        if !self.refreshed.is_empty() {
            self.refreshed.remove(&slot);
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.refreshed.clear();
    }

    /// Whether its cached contacts no longer hold.
    pub fn is_stale(&self, slot: u32) -> bool {
        self.all.contains(slot) && !self.refreshed.contains(&slot)
    }

    /// All of them, and how many at the start are stale.
    pub fn stale_first(&self) -> (Cow<'_, [u32]>, usize) {
        let mut slots = Cow::Borrowed(self.all.members());
        if !self.refreshed.is_empty() {
            slots.to_mut().sort_by_key(|slot| self.refreshed.contains(slot));
        }
        (slots, self.all.members().len() - self.refreshed.len())
    }
}

impl Deref for Disturbed {
    type Target = SlotSet;

    fn deref(&self) -> &SlotSet {
        &self.all
    }
}
