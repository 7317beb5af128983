//! Gives equal positions one index. Jolt finds a mesh's inner edges through shared indices.

use ferrojolt::glam::DVec3;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

/// Indices are in the order of first use, so they do not depend on the hash.
#[derive(Default)]
pub(crate) struct Welder {
    positions: Vec<DVec3>,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Welder {
    /// `position` must not be NaN.
    pub fn index(&mut self, position: DVec3) -> u32 {
        // Adding zero turns -0 into 0.
        let position = position + 0.0;
        let Self { positions, table, hasher } = self;
        let hash = |position: DVec3| hasher.hash_one(position.to_array().map(f64::to_bits));
        let same = |&index: &u32| positions[index as usize] == position;
        let entry = table.entry(hash(position), same, |&index| hash(positions[index as usize]));
        let index = *entry.or_insert(positions.len() as u32).get();
        if index as usize == positions.len() {
            positions.push(position);
        }
        index
    }

    pub fn finish(self) -> Vec<DVec3> {
        self.positions
    }
}
