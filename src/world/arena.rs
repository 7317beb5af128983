//! Things that ids name. A slot is used again, and its generation tells the old id from the new.

use super::journal::Journal;
use super::vacancies::{Vacancies, Vacancy};
use crate::error::BodyError;
use crate::id::Id;
use std::marker::PhantomData;

pub(crate) struct Arena<I, T> {
    pub tag: u32,
    /// By slot: how many things have left it. Only those of the slots in use count.
    generations: Vec<u32>,
    pub records: Vec<Option<T>>,
    /// A bit for each slot in use, so that a walk passes quickly over what a crowd has left empty.
    in_use: Vec<u64>,
    vacancies: Vacancies,
    pub journal: Journal,
    ids: PhantomData<I>,
}

/// An arena in a snapshot. Its cost follows what is in it, and not the most that ever was.
#[derive(Clone)]
pub(crate) struct SavedArena<T> {
    /// By slot. Each slot below `slot_count` is here or among the vacancies.
    pub entries: Vec<Entry<T>>,
    pub vacancies: Vacancies,
}

#[derive(Clone)]
pub(crate) struct Entry<T> {
    pub slot: u32,
    pub generation: u32,
    pub value: T,
}

impl<T> Default for SavedArena<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), vacancies: Vacancies::default() }
    }
}

impl<T> SavedArena<T> {
    pub fn slot_count(&self) -> usize {
        self.entries.len() + self.vacancies.len()
    }

    pub fn get(&self, slot: u32) -> Option<&Entry<T>> {
        // Without vacancies before it, a slot is its own place.
        let direct = self.entries.get(slot as usize).filter(|entry| entry.slot == slot);
        direct.or_else(|| {
            let place = self.entries.binary_search_by_key(&slot, |entry| entry.slot).ok()?;
            Some(&self.entries[place])
        })
    }
}

impl<I: Id, T> Arena<I, T> {
    pub fn new(tag: u32) -> Self {
        Self {
            tag,
            generations: Vec::new(),
            records: Vec::new(),
            in_use: Vec::new(),
            vacancies: Vacancies::default(),
            journal: Journal::default(),
            ids: PhantomData,
        }
    }

    pub fn len(&self) -> usize {
        self.records.len() - self.vacancies.len()
    }

    pub fn vacancies(&self) -> &Vacancies {
        &self.vacancies
    }

    /// Those in use, ascending.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        set_bits(&self.in_use)
    }

    pub fn ids(&self) -> impl Iterator<Item = I> {
        self.slots().map(|slot| self.id(slot))
    }

    #[inline]
    pub fn id(&self, slot: u32) -> I {
        I::new(slot, self.generations[slot as usize], self.tag)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.records.get(slot as usize)?.as_ref()
    }

    #[inline]
    pub fn find(&self, id: I) -> Result<u32, BodyError> {
        match self.get(id.slot()) {
            Some(_) if self.id(id.slot()) == id => Ok(id.slot()),
            _ => Err(id.not_found()),
        }
    }

    #[inline]
    pub fn record(&self, slot: u32) -> &T {
        self.get(slot).expect("the slot was found live")
    }

    pub fn record_mut(&mut self, slot: u32) -> &mut T {
        self.journal.note(slot);
        self.records[slot as usize].as_mut().expect("the slot was found live")
    }

    pub fn insert(&mut self, record: T) -> I {
        let Vacancy { slot, generation } = self.vacancies.pop().unwrap_or_else(|| {
            let slot = self.records.len() as u32;
            self.records.push(None);
            self.generations.push(0);
            self.in_use.extend(slot.is_multiple_of(64).then_some(0));
            Vacancy { slot, generation: 0 }
        });
        self.fill(slot, generation, record);
        self.id(slot)
    }

    /// Leaves the vacancies to the caller.
    #[inline]
    pub fn fill(&mut self, slot: u32, generation: u32, record: T) {
        self.journal.note(slot);
        self.records[slot as usize] = Some(record);
        self.generations[slot as usize] = generation;
        self.in_use[slot as usize / 64] |= 1 << (slot % 64);
    }

    /// Leaves the vacancies to the caller.
    #[inline]
    pub fn empty(&mut self, slot: u32) {
        self.journal.note(slot);
        self.records[slot as usize] = None;
        self.in_use[slot as usize / 64] &= !(1 << (slot % 64));
    }

    pub fn remove(&mut self, slot: u32) {
        self.empty(slot);
        let generation = self.generations[slot as usize].wrapping_add(1);
        self.vacancies.push(Vacancy { slot, generation });
    }

    pub fn save<S>(&self, mut save: impl FnMut(u32, &T) -> S) -> SavedArena<S> {
        let mut entries = Vec::with_capacity(self.len());
        entries.extend(self.slots().map(|slot| Entry {
            slot,
            generation: self.generations[slot as usize],
            value: save(slot, self.record(slot)),
        }));
        SavedArena { entries, vacancies: self.vacancies.clone() }
    }

    pub fn restore<S>(&mut self, tag: u32, saved: &SavedArena<S>, restore: impl Fn(&S) -> T) {
        set_bits(&self.in_use).for_each(|slot| self.records[slot as usize] = None);
        self.in_use.clear();
        self.restore_slots(tag, saved.slot_count(), &saved.vacancies);
        for Entry { slot, generation, value } in &saved.entries {
            self.fill(*slot, *generation, restore(value));
        }
    }

    /// The caller first empties the slots that are not in use then, and afterwards fills those that are.
    pub fn restore_slots(&mut self, tag: u32, count: usize, vacancies: &Vacancies) {
        self.in_use.resize(count.div_ceil(64), 0);
        self.records.resize_with(count, || None);
        self.generations.resize(count, 0);
        (self.tag, self.vacancies) = (tag, vacancies.clone());
    }
}

fn set_bits(words: &[u64]) -> impl Iterator<Item = u32> {
    let (mut next_word, mut bits) = (0, 0u64);
    std::iter::from_fn(move || {
        if bits == 0 {
            next_word += words[next_word..].iter().position(|&word| word != 0)? + 1;
            bits = words[next_word - 1];
        }
        let lowest = bits.trailing_zeros();
        bits &= bits - 1;
        Some(64 * (next_word as u32 - 1) + lowest)
    })
}
