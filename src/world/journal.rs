//! Which slots have changed since the last snapshot.

use std::sync::{Mutex, PoisonError};

/// It is kept from the first snapshot on, so a world that takes none pays only a branch.
#[derive(Default)]
pub(crate) struct Journal(Mutex<Option<Noted>>);

#[derive(Default)]
struct Noted {
    slots: Vec<u32>,
    /// The same, as a bit for each slot.
    marks: Vec<u64>,
}

impl Noted {
    #[cold]
    #[inline(never)]
    fn insert(&mut self, slot: u32) {
        let (word, bit) = (slot as usize / 64, 1 << (slot % 64));
        self.marks.resize(self.marks.len().max(word + 1), 0);
        if self.marks[word] & bit == 0 {
            self.marks[word] |= bit;
            self.slots.push(slot);
        }
    }
}

impl Journal {
    #[inline]
    pub fn note(&mut self, slot: u32) {
        if let Some(noted) = self.0.get_mut().unwrap_or_else(PoisonError::into_inner) {
            noted.insert(slot);
        }
    }

    /// Moves the slots to `changed`. Returns `false` if none were noted, so that any may have changed.
    pub fn drain(&self, changed: &mut Vec<u32>) -> bool {
        let mut noted = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let was_kept = noted.is_some();
        let Noted { slots, marks } = noted.get_or_insert_default();
        slots.iter().for_each(|&slot| marks[slot as usize / 64] = 0);
        changed.append(slots);
        was_kept
    }
}
