//! The last step's contacts, from which the next step's solver starts, and the room that they take.

use super::callback::sink;
use super::sys::{FjCachedManifold, FjCachedPair, FjCachedPoint};
use super::{World, sys};
use crate::check::{self, Check, Checked, Rule, Verdict, require};
use crate::desc::world::Capacity;
use glam::Vec3;

const MAX_POINTS: u32 = 4;
/// Jolt makes room for this many pairs and constraints, however few it is asked for.
const LEAST_CAPACITY: u32 = 4;

const LENGTH: Rule<f32> = Rule::from(-1e9, 1e9, "m");
const IMPULSE: Rule<f32> = Rule::from(-1e20, 1e20, "N·s");

fn sizes() -> sys::FjContactSizes {
    // SAFETY: it is a constant, which no code has to set.
    unsafe { sys::fj_contact_sizes }
}

/// A `max_body_pairs` and a `max_contact_constraints`. They share one store of bytes in Jolt.
#[derive(Clone, Copy)]
pub(crate) struct ContactRoom {
    pub pairs: u32,
    pub constraints: u32,
}

impl ContactRoom {
    pub fn of(capacity: &Capacity) -> Self {
        Self { pairs: capacity.max_body_pairs, constraints: capacity.max_contact_constraints }
    }

    fn largest_manifold() -> u64 {
        u64::from(sizes().manifold_bytes + MAX_POINTS * sizes().point_bytes)
    }

    pub(super) fn bytes(self) -> u64 {
        u64::from(self.pairs.max(LEAST_CAPACITY)) * u64::from(sizes().pair_bytes)
            + u64::from(self.constraints.max(LEAST_CAPACITY)) * Self::largest_manifold()
    }

    /// What Jolt is asked for. A step pads its entries, and its threads leave blocks part empty.
    ///
    /// A stored snapshot may have used the slack, so it can never shrink.
    pub fn with_slack(self) -> Self {
        let slack = (self.bytes() / 4).min(self.bytes() / 16 + (64 << 10));
        let more_pairs = (slack / u64::from(sizes().pair_bytes)) as u32;
        let [pairs, constraints] = [self.pairs, self.constraints].map(|it| it.max(LEAST_CAPACITY));
        Self { pairs: pairs + more_pairs, constraints }
    }
}

/// Each pair has the next of the manifolds, and each of those the next of the points.
#[derive(Clone, Default)]
pub(crate) struct ContactCache {
    /// The length of the collision step that made it, which its impulses are for.
    pub delta_time: f32,
    pub pairs: Vec<FjCachedPair>,
    pub manifolds: Vec<FjCachedManifold>,
    pub points: Vec<FjCachedPoint>,
}

/// One pair of a cache, with all that belongs to it.
#[derive(Clone, Copy)]
pub(crate) struct PairContacts<'a> {
    pub head: &'a FjCachedPair,
    manifolds: &'a [FjCachedManifold],
    points: &'a [FjCachedPoint],
}

impl<'a> PairContacts<'a> {
    /// What a cache is sorted by.
    pub fn order(&self) -> [u32; 2] {
        [self.head.bodies[1], self.head.bodies[0]]
    }

    /// Each with its points.
    pub fn manifolds(self) -> impl Iterator<Item = (&'a FjCachedManifold, &'a [FjCachedPoint])> {
        let mut points = self.points;
        self.manifolds.iter().map(move |manifold| {
            (manifold, points.split_off(..manifold.point_count as usize).unwrap_or_default())
        })
    }
}

impl ContactCache {
    pub fn by_pair(&self) -> impl Iterator<Item = PairContacts<'_>> {
        let (mut manifolds, mut points) = (&self.manifolds[..], &self.points[..]);
        self.pairs.iter().map(move |head| {
            let manifolds = manifolds.split_off(..head.manifold_count as usize).unwrap_or_default();
            let count = manifolds.iter().map(|manifold| manifold.point_count as usize).sum();
            PairContacts { head, manifolds, points: points.split_off(..count).unwrap_or_default() }
        })
    }

    pub fn push(&mut self, pair: &PairContacts) {
        self.pairs.push(*pair.head);
        self.manifolds.extend(pair.manifolds);
        self.points.extend(pair.points);
    }

    /// What it takes in Jolt when restored, which is never more than the step that made it took.
    pub(super) fn bytes(&self) -> u64 {
        let counts = [self.pairs.len(), self.manifolds.len(), self.points.len()];
        let sizes = [sizes().pair_bytes, sizes().manifold_bytes, sizes().point_bytes];
        counts.into_iter().zip(sizes).map(|(count, size)| count as u64 * u64::from(size)).sum()
    }

    pub fn fits(&self, room: ContactRoom) -> bool {
        self.bytes() <= room.bytes()
    }

    /// The `max_body_pairs` that would hold it alone.
    pub fn pairs_needed(&self) -> u64 {
        self.bytes().div_ceil(sizes().pair_bytes.into())
    }

    /// The `max_contact_constraints` that it takes to hold this beside `max_body_pairs`.
    pub fn constraints_needed(&self, max_body_pairs: u32) -> u64 {
        let for_pairs =
            u64::from(max_body_pairs.max(LEAST_CAPACITY)) * u64::from(sizes().pair_bytes);
        match self.bytes().saturating_sub(for_pairs).div_ceil(ContactRoom::largest_manifold()) {
            needed if needed <= u64::from(LEAST_CAPACITY) => 1,
            needed => needed,
        }
    }
}

impl Check for ContactCache {
    fn check(self) -> Verdict<Self> {
        Rule::from(0.0, 1.0, "s").check("the last step's length", self.delta_time)?;
        let (mut manifolds, mut last_pair, mut points) = (&self.manifolds[..], None, 0);
        for &FjCachedPair { bodies, offset, rotation, manifold_count } in &self.pairs {
            let [first, second] = bodies;
            let in_order =
                first < second && last_pair.replace([second, first]) < Some([second, first]);
            let shown = format_args!("{bodies:?}");
            require(in_order, "a cached pair", shown, "distinct and in order")?;
            Rule::from(0, crate::limits::MAX_BODIES - 1, "").check("a cached body", second)?;
            LENGTH.check_each("a cached offset", offset)?;
            let turn = Vec3::from(rotation);
            let is_turn = turn.length_squared() <= 1.000_01;
            require(is_turn, "a cached rotation", turn, "at most of unit length")?;

            let own = manifolds.split_off(..manifold_count as usize);
            require(own.is_some(), "a pair's manifolds", manifold_count, "listed")?;
            let mut last_key = None;
            for manifold in own.unwrap_or_default() {
                let key = manifold.sub_shapes;
                let in_order = last_key.replace(key) < Some(key);
                require(in_order, "a manifold's sub-shapes", format_args!("{key:?}"), "in order")?;
                points += check_manifold(manifold)?;
            }
        }
        check::length("the manifolds of no pair", manifolds.len(), 0, "as each has one")?;
        check::length("the cached points", self.points.len(), points, "as the manifolds say")?;
        for &FjCachedPoint { on_first, on_second, impulse } in &self.points {
            LENGTH.check_each("a cached point", on_first)?;
            LENGTH.check_each("a cached point", on_second)?;
            IMPULSE.check("a cached impulse", impulse)?;
        }
        Ok(self)
    }
}

/// Returns the number of its points.
fn check_manifold(manifold: &FjCachedManifold) -> Verdict<usize> {
    let normal = Vec3::from(manifold.normal);
    let unit = (normal.length_squared() - 1.0).abs() <= 1e-3;
    require(unit, "a cached normal", normal, "of unit length")?;
    IMPULSE.check_each("a cached friction impulse", manifold.friction)?;
    Ok(Rule::from(1, MAX_POINTS, "").check("a manifold's points", manifold.point_count)? as usize)
}

impl World {
    /// After a step that overflowed, Jolt's contacts can be unusable. The solver then starts cold.
    pub fn save_contacts(&self) -> Checked<ContactCache> {
        if let Some(changed) = self.warm_start.changed() {
            return changed;
        }
        let (mut pairs, mut manifolds, mut points) = (Vec::new(), Vec::new(), Vec::new());
        let mut take_pairs = |run: &[FjCachedPair]| pairs.extend_from_slice(run);
        let mut take_manifolds = |run: &[FjCachedManifold]| manifolds.extend_from_slice(run);
        let mut take_points = |run: &[FjCachedPoint]| points.extend_from_slice(run);
        // SAFETY: the world is only read, and the sinks have the header's types.
        let delta_time = unsafe {
            sys::fj_contacts_save(
                self.as_ptr(),
                sink(&mut take_pairs),
                sink(&mut take_manifolds),
                sink(&mut take_points),
            )
        };
        let cache = ContactCache { delta_time, pairs, manifolds, points }.checked();
        let cold = |_| ContactCache { delta_time, ..ContactCache::default() }.checked();
        cache.or_else(cold).expect("a cache of no contacts is valid")
    }

    /// Changes nothing unless they all fit.
    pub fn restore_contacts(&mut self, cache: &Checked<ContactCache>) -> Verdict {
        let raw = sys::FjContactCache {
            delta_time: cache.delta_time,
            pairs: cache.pairs.as_ptr(),
            pair_count: cache.pairs.len(),
            manifolds: cache.manifolds.as_ptr(),
            manifold_count: cache.manifolds.len(),
            points: cache.points.as_ptr(),
        };
        // SAFETY: we hold the world alone, the keys are distinct, and the counts were checked against
        // the arrays, which outlive the call.
        let fits = unsafe { sys::fj_contacts_restore(self.as_mut_ptr(), &raw) };
        if fits {
            self.warm_start = Default::default();
        }
        let have = self.capacity().max_contact_constraints;
        require(fits, "max_contact_constraints", have, "more, to hold the snapshot's contacts")
    }
}
