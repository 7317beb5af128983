//! Gives equal positions one index. Jolt finds a mesh's inner edges through shared indices.

use ferrojolt::glam::DVec3;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

/// The size of the cache, and the number of positions from which it pays.
const RECENT: usize = 1 << 15;

/// Indices are in the order of first use, so they do not depend on the hash.
#[derive(Default)]
pub(crate) struct Welder {
    positions: Vec<DVec3>,
    /// Each index with its hash, so that growing reads no position.
    table: HashTable<(u32, u32)>,
    /// By hash. Most corners were met a moment ago, and a large table is far from the processor.
    recent: Vec<u32>,
    hasher: DefaultHashBuilder,
}

impl Welder {
    /// `position` must not be NaN.
    pub fn index(&mut self, position: DVec3) -> u32 {
        // Adding zero turns -0 into 0.
        let position = position + 0.0;
        let Self { positions, table, recent, hasher } = self;
        let hash = hasher.hash_one(position.to_array().map(f64::to_bits)) as u32;
        let cached = recent.get_mut(hash as usize % RECENT);
        if let Some(&mut index) = cached
            && positions[index as usize] == position
        {
            return index;
        }
        // The table takes its place from the low bits, and its tag from the high ones.
        let wide = |hash: u32| u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let same =
            |&(index, own): &(u32, u32)| own == hash && positions[index as usize] == position;
        let entry = table.entry(wide(hash), same, |&(_, own)| wide(own));
        let (index, _) = *entry.or_insert((positions.len() as u32, hash)).get();
        if index as usize == positions.len() {
            positions.push(position);
        }
        match cached {
            Some(cached) => *cached = index,
            None if positions.len() == RECENT => recent.resize(RECENT, 0),
            None => {}
        }
        index
    }

    /// Each position once.
    pub fn distinct(positions: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
        let mut welder = Self::default();
        positions.for_each(|position| _ = welder.index(position));
        welder.finish()
    }

    pub fn finish(self) -> Vec<DVec3> {
        self.positions
    }
}

#[test]
fn equal_positions_get_one_index_with_the_cache_and_past_it() {
    let (mut welder, mut rng) = (Welder::default(), fastrand::Rng::with_seed(1));
    let mut expected = std::collections::HashMap::new();
    for _ in 0..8 * RECENT {
        let (cell, next) = ([(); 3].map(|()| rng.i32(..).rem_euclid(48)), expected.len() as u32);
        let index = welder.index(cell.map(f64::from).into());
        assert_eq!(index, *expected.entry(cell).or_insert(next));
    }
    assert!(expected.len() > 2 * RECENT && welder.finish().len() == expected.len());
}
