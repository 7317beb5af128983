//! Reading and replacing the solver's contacts of single bodies.
//!
//! Jolt hands its contacts over only as a whole. So they are sorted out once, when first asked for, and
//! changes go back together before the next step.

use super::{ContactCache, ContactRoom, PairContacts, World};
use crate::check::{Check, Checked};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

#[derive(Default)]
pub(super) struct WarmStart {
    pairs: OnceLock<Pairs>,
    /// Whether they differ from Jolt's.
    is_changed: bool,
}

#[derive(Default)]
struct Pairs {
    delta_time: f32,
    /// Each alone, in the order of a cache: by the higher slot and then the lower.
    by_order: BTreeMap<[u32; 2], ContactCache>,
    /// The same keys, reversed.
    by_lower: BTreeSet<[u32; 2]>,
    bytes: u64,
}

impl Pairs {
    fn insert(&mut self, pair: &PairContacts) {
        let mut alone = ContactCache::default();
        alone.push(pair);
        self.bytes += alone.bytes();
        self.by_lower.insert(pair.head.bodies);
        self.by_order.insert(pair.order(), alone);
    }

    fn remove(&mut self, key @ [higher, lower]: [u32; 2]) {
        self.by_lower.remove(&[lower, higher]);
        self.bytes -= self.by_order.remove(&key).map_or(0, |alone| alone.bytes());
    }

    /// Ascending.
    fn keys_of(&self, slot: u32) -> impl Iterator<Item = [u32; 2]> {
        let range = [slot, 0]..=[slot, u32::MAX];
        let as_lower = self.by_lower.range(range.clone()).map(|&[lower, higher]| [higher, lower]);
        self.by_order.range(range).map(|(&key, _)| key).chain(as_lower)
    }

    fn gather(&self, keys: impl Iterator<Item = [u32; 2]>) -> Checked<ContactCache> {
        let mut cache = ContactCache { delta_time: self.delta_time, ..ContactCache::default() };
        keys.flat_map(|key| self.by_order[&key].by_pair()).for_each(|pair| cache.push(&pair));
        cache.checked().expect("each pair was checked, and they are in order")
    }
}

impl WarmStart {
    /// All contacts, if Jolt's are out of date.
    pub fn changed(&self) -> Option<Checked<ContactCache>> {
        let pairs = self.pairs.get().filter(|_| self.is_changed)?;
        Some(pairs.gather(pairs.by_order.keys().copied()))
    }
}

impl World {
    fn pairs(&self) -> &Pairs {
        self.warm_start.pairs.get_or_init(|| {
            let cache = self.save_contacts();
            let mut pairs = Pairs { delta_time: cache.delta_time, ..Pairs::default() };
            cache.by_pair().for_each(|pair| pairs.insert(&pair));
            pairs
        })
    }

    pub fn contacts_of(&self, slot: u32) -> Checked<ContactCache> {
        self.pairs().gather(self.pairs().keys_of(slot))
    }

    /// Gives the body in `slot` those of `new` that are its own. Without room, its solver starts cold.
    pub fn replace_contacts_of(&mut self, slot: u32, new: Option<&Checked<ContactCache>>) {
        self.pairs();
        let room = ContactRoom::of(self.capacity()).with_slack().bytes();
        let WarmStart { pairs, is_changed } = &mut self.warm_start;
        let Some(pairs) = pairs.get_mut() else { return };
        Vec::from_iter(pairs.keys_of(slot)).into_iter().for_each(|key| pairs.remove(key));
        *is_changed = true;
        let Some(new) = new else { return };
        let is_live = |&slot: &u32| self.occupied.get(slot as usize) == Some(&true);
        let is_own =
            |pair: &PairContacts| pair.order().contains(&slot) && pair.order().iter().all(is_live);
        if pairs.bytes + new.bytes() <= room {
            new.by_pair().filter(is_own).for_each(|pair| pairs.insert(&pair));
        }
        if pairs.delta_time == 0.0 {
            pairs.delta_time = new.delta_time;
        }
    }

    /// Call before a step.
    #[inline]
    pub(super) fn settle_contacts(&mut self) {
        if self.warm_start.pairs.get().is_some() {
            // They were found to fit.
            _ = std::mem::take(&mut self.warm_start)
                .changed()
                .map(|all| self.restore_contacts(&all));
        }
    }
}
