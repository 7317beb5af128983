//! Values by a pair of slots. It changes in batches, and allocates nothing once it has grown.

/// Two slots, the lower first.
pub(crate) type Key = [u32; 2];
/// A key, or its reverse, and a place in the values.
type Entry = (Key, u32);

pub(crate) struct PairTable<T> {
    values: Vec<T>,
    /// Places whose values wait to be used again, with the memory that they hold.
    spare: Vec<u32>,
    /// Sorted entries, by the key and by its reverse.
    sorted: [Vec<Entry>; 2],
    /// What the next `commit` adds and removes.
    added: Vec<Entry>,
    removed: Vec<Entry>,
}

impl<T> Default for PairTable<T> {
    fn default() -> Self {
        let [added, removed, sorted @ ..] = <[Vec<Entry>; 4]>::default();
        Self { values: Vec::new(), spare: Vec::new(), sorted, added, removed }
    }
}

impl<T> PairTable<T> {
    /// By key.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Key, &T)> {
        self.sorted[0].iter().map(|&(key, place)| (key, &self.values[place as usize]))
    }

    /// Those that name `slot`, by key.
    pub fn of_slot(&self, slot: u32) -> impl Iterator<Item = (Key, &T)> {
        let [higher, lower] = self.sorted.each_ref().map(|entries| {
            let start = entries.partition_point(|(key, _)| key[0] < slot);
            entries[start..].iter().copied().take_while(move |(key, _)| key[0] == slot)
        });
        lower.map(reversed).chain(higher).map(|(key, place)| (key, &self.values[place as usize]))
    }

    pub fn for_each_mut(&mut self, mut change: impl FnMut(&mut T)) {
        self.sorted[0].iter().for_each(|&(_, place)| change(&mut self.values[place as usize]));
    }

    fn place(&self, key: Key) -> Option<u32> {
        let at = self.sorted[0].binary_search_by_key(&key, |entry| entry.0).ok()?;
        Some(self.sorted[0][at].1)
    }

    pub fn get(&self, key: Key) -> Option<&T> {
        Some(&self.values[self.place(key)? as usize])
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.place(key).map(|place| &mut self.values[place as usize])
    }

    /// For a key that the table lacks. Returns a spare value to overwrite, or else `new()`.
    pub fn add(&mut self, key: Key, new: impl FnOnce() -> T) -> &mut T {
        let place = self.spare.pop().unwrap_or_else(|| {
            self.values.push(new());
            self.values.len() as u32 - 1
        });
        self.added.push((key, place));
        &mut self.values[place as usize]
    }

    /// At most once for each key until the next `commit`.
    pub fn remove(&mut self, key: Key) {
        self.removed.extend(self.place(key).map(|place| (key, place)));
    }

    /// Only right after a `commit`.
    pub fn clear(&mut self) {
        self.spare.extend(self.sorted[0].iter().rev().map(|&(_, place)| place));
        self.sorted.iter_mut().for_each(Vec::clear);
    }

    /// Makes the additions and removals show.
    pub fn commit(&mut self) {
        for entries in &mut self.sorted {
            self.removed.sort_unstable();
            self.added.sort_unstable();
            remove_sorted(entries, &self.removed);
            merge_sorted(entries, &self.added);
            for entry in self.removed.iter_mut().chain(&mut self.added) {
                *entry = reversed(*entry);
            }
        }
        self.spare.extend(self.removed.drain(..).map(|(_, place)| place));
        self.added.clear();
    }
}

fn reversed(([first, second], place): Entry) -> Entry {
    ([second, first], place)
}

fn remove_sorted(entries: &mut Vec<Entry>, removed: &[Entry]) {
    let (mut kept, mut read) = (0, 0);
    for entry in removed.iter().map(Some).chain([None]) {
        let rest = &entries[read..];
        let run = entry.map_or(rest.len(), |entry| rest.partition_point(|other| other < entry));
        if kept != read {
            entries.copy_within(read..read + run, kept);
        }
        (kept, read) = (kept + run, read + run + 1);
    }
    entries.truncate(kept);
}

fn merge_sorted(entries: &mut Vec<Entry>, added: &[Entry]) {
    let mut end = entries.len();
    entries.extend_from_slice(added);
    for (before, entry) in added.iter().enumerate().rev() {
        let start = entries[..end].partition_point(|other| other < entry);
        entries.copy_within(start..end, start + before + 1);
        entries[start + before] = *entry;
        end = start;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn it_agrees_with_an_ordered_map() {
        let (mut table, mut map) = (PairTable::default(), BTreeMap::new());
        let mut rng = fastrand::Rng::with_seed(1);
        let keys: Vec<Key> =
            (0..9).flat_map(|high| (0..high).map(move |low| [low, high])).collect();
        for round in 0..300 {
            let count = rng.usize(..keys.len());
            for &key in rng.choose_multiple(&keys, count) {
                if map.remove(&key).is_some() {
                    table.remove(key);
                } else {
                    *table.add(key, || 0) = *map.entry(key).or_insert(rng.u32(..));
                }
            }
            table.commit();
            let (all, slot) = (map.iter().map(|(&key, value)| (key, value)), round % 9);
            assert!(table.iter().eq(all.clone()));
            assert!(table.of_slot(slot).eq(all.filter(|(key, _)| key.contains(&slot))));
            assert!(keys.iter().all(|key| table.get(*key) == map.get(key)));
        }
        assert!(table.values.len() <= keys.len());
    }
}
