//! The free slots of an arena, which decide the ids to come.
//!
//! A crowd that is removed leaves many. Snapshots share them with the world in blocks, and their
//! hash is kept up to date, so that neither has to walk them.

use std::sync::Arc;
use twox_hash::XxHash3_64;

const BLOCK: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vacancy {
    pub slot: u32,
    /// That of the next thing in the slot.
    pub generation: u32,
}

/// A stack: the last is used next.
#[derive(Clone, Default)]
pub(crate) struct Vacancies {
    /// All but the last are full, and none is empty.
    blocks: Vec<Arc<Vec<Vacancy>>>,
    len: usize,
    digest: u64,
}

impl Vacancies {
    pub fn len(&self) -> usize {
        self.len
    }

    /// A hash of them all, in their order.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn iter(&self) -> impl Iterator<Item = Vacancy> {
        self.iter_from(0)
    }

    pub fn iter_from(&self, start: usize) -> impl Iterator<Item = Vacancy> {
        let blocks = self.blocks.iter().skip(start / BLOCK);
        blocks.flat_map(|block| block.iter().copied()).skip(start % BLOCK)
    }

    /// How many at the bottom both have alike.
    pub fn common_start(&self, other: &Self) -> usize {
        let blocks = self.blocks.iter().zip(&other.blocks);
        let shared = blocks.take_while(|(a, b)| Arc::ptr_eq(a, b)).map(|(a, _)| a.len()).sum();
        let rest = self.iter_from(shared).zip(other.iter_from(shared));
        shared + rest.take_while(|(a, b)| a == b).count()
    }

    pub fn push(&mut self, vacancy: Vacancy) {
        match self.blocks.last_mut().filter(|block| block.len() < BLOCK) {
            Some(block) => Arc::make_mut(block).push(vacancy),
            None => self.blocks.push(Arc::new(vec![vacancy])),
        }
        self.digest ^= digest_at(self.len, vacancy);
        self.len += 1;
    }

    pub fn pop(&mut self) -> Option<Vacancy> {
        let vacancy = Arc::make_mut(self.blocks.last_mut()?).pop()?;
        self.blocks.pop_if(|block| block.is_empty());
        self.len -= 1;
        self.digest ^= digest_at(self.len, vacancy);
        Some(vacancy)
    }
}

fn digest_at(place: usize, Vacancy { slot, generation }: Vacancy) -> u64 {
    XxHash3_64::oneshot([place as u32, slot, generation].map(u32::to_le_bytes).as_flattened())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_list_and_leaves_its_clones_alone() {
        let (mut stack, mut list, mut clones) = (Vacancies::default(), Vec::new(), Vec::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..30 {
            for _ in 0..rng.usize(..2 * BLOCK) {
                list.push(Vacancy { slot: rng.u32(..), generation: rng.u32(..) });
                stack.push(list[list.len() - 1]);
            }
            (0..rng.usize(..2 * BLOCK)).for_each(|_| assert_eq!(stack.pop(), list.pop()));
            clones.push((stack.clone(), list.clone()));
        }
        for (stack, list) in clones {
            let mut fresh = Vacancies::default();
            list.iter().for_each(|&vacancy| fresh.push(vacancy));
            assert_eq!((stack.len(), stack.digest()), (list.len(), fresh.digest()));
            assert!(stack.iter().eq(list));
        }
    }
}
