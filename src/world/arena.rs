//! Things that ids name. A slot is used again, and its generation tells the old id from the new.

use crate::error::BodyError;
use crate::id::Id;
use std::marker::PhantomData;

#[derive(Clone)]
pub(crate) struct Arena<I, T> {
    pub tag: u32,
    /// By slot: how many things have left it.
    pub generations: Vec<u32>,
    pub records: Vec<Option<T>>,
    /// The last is used next.
    pub free_slots: Vec<u32>,
    ids: PhantomData<I>,
}

impl<I: Id, T> Arena<I, T> {
    pub fn new(tag: u32) -> Self {
        Self {
            tag,
            generations: Vec::new(),
            records: Vec::new(),
            free_slots: Vec::new(),
            ids: PhantomData,
        }
    }

    pub fn len(&self) -> usize {
        self.records.len() - self.free_slots.len()
    }

    /// Those in use, ascending.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.records.iter().zip(0..).filter_map(|(record, slot)| record.as_ref().and(Some(slot)))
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
        self.records[slot as usize].as_mut().expect("the slot was found live")
    }

    pub fn insert(&mut self, record: T) -> I {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.records.push(None);
            self.generations.push(0);
            self.records.len() as u32 - 1
        });
        self.records[slot as usize] = Some(record);
        self.id(slot)
    }

    pub fn remove(&mut self, slot: u32) {
        self.records[slot as usize] = None;
        self.generations[slot as usize] = self.generations[slot as usize].wrapping_add(1);
        self.free_slots.push(slot);
    }
}
