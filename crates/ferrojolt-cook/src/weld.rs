//! Gives equal positions one index. Jolt finds a mesh's inner edges through shared indices.
//!
//! One table of all positions would outgrow the processor's cache, and ten times the input would
//! take eighteen times as long. So a small table catches the corners that were met a moment ago,
//! which are most, and the rest are compared afterwards in buckets that fit the cache.

use ferrojolt::glam::DVec3;
use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::BuildHasher;

/// The most positions in the small table, and about those of a bucket.
const RECENT: usize = 1 << 15;

/// Indices are in the order of first use, so they do not depend on the hash.
#[derive(Default)]
pub(crate) struct Welder {
    positions: Vec<DVec3>,
    /// By position.
    hashes: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    /// The first positions are known to be distinct, and the first triangles to use only those.
    settled: (usize, usize),
    /// By hash, a hash and its index.
    recent: Vec<Option<(u32, u32)>>,
    hasher: DefaultHashBuilder,
}

impl Welder {
    /// No corner may be NaN.
    pub fn add(&mut self, corners: [DVec3; 3]) {
        let triangle = corners.map(|corner| self.index(corner));
        self.triangles.push(triangle);
        // Triangles in no order would keep each position six times. A surface has one for two triangles.
        if self.positions.len() > RECENT + self.triangles.len().max(3 * self.settled.0) {
            self.settle();
        }
    }

    /// The triangles so far.
    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    /// The distinct positions, and the triangles.
    pub fn finish(mut self) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        self.settle();
        (self.positions, self.triangles)
    }

    /// Each position once.
    pub fn distinct(positions: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
        let mut welder = Self::default();
        positions.for_each(|position| _ = welder.index(position));
        welder.finish().0
    }

    /// It may be that of a second copy.
    fn index(&mut self, position: DVec3) -> u32 {
        // Adding zero turns -0 into 0.
        let position = position + 0.0;
        let hash =
            self.hasher.hash_one(<(_, _, _)>::from(position.to_array().map(f64::to_bits))) as u32;
        if self.recent.len() <= self.positions.len() && self.recent.len() < RECENT {
            self.recent = vec![None; (8 * self.recent.len()).clamp(64, RECENT)];
        }
        let mask = self.recent.len() - 1;
        match &mut self.recent[hash as usize & mask] {
            &mut Some((own, index))
                if own == hash && self.positions[index as usize] == position =>
            {
                index
            }
            slot => {
                let index = self.positions.len() as u32;
                *slot = Some((hash, index));
                self.positions.push(position);
                self.hashes.push(hash);
                index
            }
        }
    }

    /// Removes all second copies.
    fn settle(&mut self) {
        let (mut indices, mut count) = (self.first_copies(), 0);
        for at in 0..indices.len() {
            if indices[at] as usize == at {
                (self.positions[count], self.hashes[count]) = (self.positions[at], self.hashes[at]);
                indices[at] = count as u32;
                count += 1;
            } else {
                indices[at] = indices[indices[at] as usize];
            }
        }
        self.positions.truncate(count);
        self.hashes.truncate(count);
        let corners = self.triangles[self.settled.1..].as_flattened_mut();
        let recent = self.recent.iter_mut().flatten().map(|(_, index)| index);
        corners.iter_mut().chain(recent).for_each(|index| *index = indices[*index as usize]);
        self.settled = (count, self.triangles.len());
    }

    /// For each position, the first that equals it.
    fn first_copies(&self) -> Vec<u32> {
        let count = self.positions.len();
        let mut buckets: Vec<Vec<(u32, u32)>> = (0..count.div_ceil(RECENT))
            .map(|_| Vec::with_capacity(count.min(RECENT + RECENT / 16)))
            .collect();
        for (&hash, index) in self.hashes.iter().zip(0..) {
            let bucket = (u64::from(hash) * buckets.len() as u64) >> 32;
            buckets[bucket as usize].push((hash, index));
        }
        // The table takes its place from the low bits, and its tag from the high ones.
        let wide = |&(hash, _): &(u32, u32)| u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (mut first, mut table): (Vec<u32>, _) = ((0..count as u32).collect(), HashTable::new());
        for bucket in buckets {
            table.clear();
            table.reserve(bucket.len(), wide);
            for item @ (hash, index) in bucket {
                let same = |&(own, other): &(u32, u32)| {
                    own == hash && self.positions[other as usize] == self.positions[index as usize]
                };
                match table.entry(wide(&item), same, wide) {
                    Entry::Occupied(known) => first[index as usize] = known.get().1,
                    Entry::Vacant(new) => _ = new.insert(item),
                }
            }
        }
        first
    }
}

#[test]
fn equal_positions_get_one_index_with_the_cache_and_past_it() {
    let (mut welder, mut rng) = (Welder::default(), fastrand::Rng::with_seed(1));
    let (mut known, mut expected) = (std::collections::HashMap::new(), Vec::new());
    for _ in 0..3 * RECENT {
        let cells = [(); 3].map(|()| [(); 3].map(|()| rng.i32(0..48)));
        welder.add(cells.map(|cell| cell.map(f64::from).into()));
        expected.push(cells.map(|cell| {
            let next = known.len() as u32;
            *known.entry(cell).or_insert(next)
        }));
    }
    assert!(known.len() > 2 * RECENT && welder.settled.0 > 0);
    let (positions, triangles) = welder.finish();
    assert!(triangles == expected && positions.len() == known.len());
    assert!(known.iter().all(|(cell, &at)| positions[at as usize] == cell.map(f64::from).into()));
}
