//! Values by slot, in a tree whose clones share all that has not changed since.
//!
//! Its form follows from its content alone, so the hash of a node can be kept until that changes.

use std::sync::{Arc, OnceLock};
use twox_hash::XxHash3_64;

/// Each level takes this many bits of a slot.
const BITS: u32 = 5;
/// How far a slot is shifted at the root.
const TOP: u32 = 4 * BITS;
const _: () = assert!(crate::limits::MAX_BODIES <= 1 << (TOP + BITS));

/// The hashes that a node keeps.
#[derive(Clone, Copy)]
pub(crate) enum Digest {
    /// Its part of the state hash.
    State,
    /// That of every bit, by which a delta knows its base.
    Exact,
}

#[derive(Clone)]
pub(crate) struct SlotTree<T> {
    root: Option<Arc<Node<T>>>,
    len: usize,
}

/// Never empty. A leaf has a value for each bit of `present`, and any other node a child.
#[derive(Clone)]
struct Node<T> {
    present: u32,
    children: Vec<Arc<Node<T>>>,
    values: Vec<T>,
    digests: [OnceLock<u64>; 2],
}

impl<T> Default for SlotTree<T> {
    fn default() -> Self {
        Self { root: None, len: 0 }
    }
}

impl<T> Default for Node<T> {
    fn default() -> Self {
        Self { present: 0, children: Vec::new(), values: Vec::new(), digests: Default::default() }
    }
}

fn digit(slot: u32, shift: u32) -> u32 {
    slot >> shift & ((1 << BITS) - 1)
}

fn digits(mut present: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (present != 0).then(|| present.trailing_zeros())?;
        present &= present - 1;
        Some(lowest)
    })
}

impl<T: Clone> SlotTree<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, slot: u32) -> Option<&T> {
        let mut node = self.root.as_deref().filter(|_| slot >> (TOP + BITS) == 0)?;
        for level in (1..=TOP / BITS).rev() {
            node = node.child(digit(slot, level * BITS))?;
        }
        node.value(digit(slot, 0))
    }

    pub fn insert(&mut self, slot: u32, value: T) {
        assert!(slot < crate::limits::MAX_BODIES, "slot {slot} is beyond any world");
        let mut node = Node::open(self.root.get_or_insert_default());
        for level in (1..=TOP / BITS).rev() {
            let (place, is_new) = node.claim(digit(slot, level * BITS));
            if is_new {
                node.children.insert(place, Arc::default());
            }
            node = Node::open(&mut node.children[place]);
        }
        match node.claim(digit(slot, 0)) {
            (place, false) => node.values[place] = value,
            (place, true) => {
                node.values.insert(place, value);
                self.len += 1;
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        if self.root.is_some() && self.get(slot).is_some() {
            self.len -= 1;
            self.root.take_if(|root| Node::open(root).remove(slot, TOP));
        }
    }

    /// By slot.
    pub fn for_each<'a>(&'a self, mut visit: impl FnMut(u32, &'a T)) {
        Node::compare([self.root.as_deref(), None], 0, TOP, &mut |slot, [value, _]| {
            value.into_iter().for_each(|value| visit(slot, value));
        });
    }

    /// Visits, by slot, the values of both that do not lie in a node which they share.
    pub fn compare<'a>(&'a self, other: &'a Self, mut visit: impl FnMut(u32, [Option<&'a T>; 2])) {
        Node::compare([self, other].map(|tree| tree.root.as_deref()), 0, TOP, &mut visit);
    }

    /// `of_leaf` hashes a run of slots and values, and must always be the same for a `kind`.
    pub fn digest(&self, kind: Digest, of_leaf: &impl Fn(Leaf<T>) -> u64) -> u64 {
        self.root.as_ref().map_or(0, |root| root.digest(kind, 0, TOP, of_leaf))
    }
}

pub(crate) type Leaf<'a, 'b, T> = &'a mut dyn Iterator<Item = (u32, &'b T)>;

impl<T: Clone> Node<T> {
    /// To change it.
    fn open(shared: &mut Arc<Self>) -> &mut Self {
        let node = Arc::make_mut(shared);
        node.digests = Default::default();
        node
    }

    fn place(&self, digit: u32) -> usize {
        (self.present & ((1 << digit) - 1)).count_ones() as usize
    }

    fn has(&self, digit: u32) -> bool {
        self.present >> digit & 1 == 1
    }

    fn child(&self, digit: u32) -> Option<&Self> {
        self.has(digit).then(|| &*self.children[self.place(digit)])
    }

    fn value(&self, digit: u32) -> Option<&T> {
        self.has(digit).then(|| &self.values[self.place(digit)])
    }

    /// Returns its place, and whether that is yet to be filled.
    fn claim(&mut self, digit: u32) -> (usize, bool) {
        let is_new = !self.has(digit);
        self.present |= 1 << digit;
        (self.place(digit), is_new)
    }

    /// For a slot that it holds. Returns whether that was its last.
    fn remove(&mut self, slot: u32, shift: u32) -> bool {
        let digit = digit(slot, shift);
        let place = self.place(digit);
        if shift == 0 {
            self.values.remove(place);
        } else if Self::open(&mut self.children[place]).remove(slot, shift - BITS) {
            self.children.remove(place);
        } else {
            return false;
        }
        self.present &= !(1 << digit);
        self.present == 0
    }

    fn compare<'a>(
        nodes: [Option<&'a Self>; 2],
        first_slot: u32,
        shift: u32,
        visit: &mut impl FnMut(u32, [Option<&'a T>; 2]),
    ) {
        if matches!(nodes, [Some(a), Some(b)] if std::ptr::eq(a, b)) {
            return;
        }
        for digit in digits(nodes.iter().flatten().fold(0, |all, node| all | node.present)) {
            let slot = first_slot | digit << shift;
            match shift {
                0 => visit(slot, nodes.map(|node| node?.value(digit))),
                _ => Self::compare(nodes.map(|node| node?.child(digit)), slot, shift - BITS, visit),
            }
        }
    }

    fn digest(
        &self,
        kind: Digest,
        first_slot: u32,
        shift: u32,
        of_leaf: &impl Fn(Leaf<T>) -> u64,
    ) -> u64 {
        *self.digests[kind as usize].get_or_init(|| {
            let slots = digits(self.present).map(|digit| first_slot | digit << shift);
            if shift == 0 {
                return of_leaf(&mut slots.zip(&self.values));
            }
            let mut digests = [[0; 8]; 1 << BITS];
            for ((slot, child), digest) in slots.zip(&self.children).zip(&mut digests) {
                *digest = child.digest(kind, slot, shift - BITS, of_leaf).to_le_bytes();
            }
            XxHash3_64::oneshot(digests[..self.children.len()].as_flattened())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    fn digest(tree: &SlotTree<u32>) -> u64 {
        tree.digest(Digest::State, &|leaf| {
            XxHash3_64::oneshot(format!("{:?}", Vec::from_iter(leaf)).as_bytes())
        })
    }

    #[test]
    fn it_agrees_with_an_ordered_map_and_leaves_its_clones_alone() {
        let (mut tree, mut map, mut clones) = (SlotTree::default(), BTreeMap::new(), Vec::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..60 {
            for _ in 0..rng.usize(..100) {
                let slot = rng.u32(..40) << [0, 4, 15][rng.usize(..3)];
                if rng.u32(..60) < round {
                    tree.remove(slot);
                    map.remove(&slot);
                } else {
                    map.insert(slot, rng.u32(..));
                    tree.insert(slot, map[&slot]);
                }
            }
            digest(&tree);
            clones.push((tree.clone(), map.clone()));
        }
        for [(tree, map), (next, next_map)] in clones.array_windows() {
            let (mut fresh, mut listed, mut patched) = (SlotTree::default(), vec![], map.clone());
            map.iter().for_each(|(&slot, &value)| fresh.insert(slot, value));
            assert_eq!((tree.len(), digest(tree)), (map.len(), digest(&fresh)));
            assert_eq!(digest(tree) == digest(next), map == next_map);
            tree.for_each(|slot, &value| listed.push((slot, value)));
            assert_eq!(listed, Vec::from_iter(map.clone()));
            assert!((0..700).chain([u32::MAX]).all(|slot| tree.get(slot) == map.get(&slot)));
            tree.compare(next, |slot, [_, value]| match value {
                Some(&value) => _ = patched.insert(slot, value),
                None => _ = patched.remove(&slot),
            });
            assert_eq!(patched, *next_map);
        }
    }
}
