//! Joins neighbouring parts whose common hull is still convex enough.

use super::hull::Hull;
use super::part::{Judge, Part};
use crate::error::Result;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// The nearest parts that each is tried with.
const NEIGHBOURS: usize = 16;

/// Merges what adds the least volume first. Past `max_parts`, it also fills room that should be free.
pub(super) fn merge(parts: Vec<Part>, judge: Judge, max_parts: usize) -> Result<Vec<Part>> {
    let (mut count, mut fresh) = (parts.len(), 0..parts.len());
    let mut parts: Vec<Option<Part>> = parts.into_iter().map(Some).collect();
    let mut offers = BinaryHeap::new();
    loop {
        let pairs: BTreeSet<[usize; 2]> = fresh.flat_map(|at| pairs(&parts, at)).collect();
        let offer = |pair: [usize; 2]| {
            let [a, b] = pair.map(|at| &parts[at].as_ref().expect("pairs are of live parts").hull);
            let hull = around_both(a, b)?;
            let concavity = judge.space.concavity(&hull);
            let is_forced = concavity > judge.max_concavity;
            let added = hull.volume - a.volume - b.volume;
            let cost = if is_forced { concavity } else { concavity + added.max(0.0) };
            // The bits of numbers that are not negative are in their order.
            Ok(Reverse((is_forced, cost.to_bits(), pair)))
        };
        offers.extend(pairs.into_par_iter().map(offer).collect::<Result<Vec<_>>>()?);

        let mut live = std::iter::from_fn(|| offers.pop())
            .filter(|Reverse((.., pair))| pair.iter().all(|&at| parts[at].is_some()));
        let Some(Reverse((is_forced, _, pair))) = live.next() else { break };
        if is_forced && count <= max_parts {
            break;
        }
        let [mut a, mut b] = pair.map(|at| parts[at].take().expect("both are live"));
        if a.patches.len() < b.patches.len() {
            std::mem::swap(&mut a.patches, &mut b.patches);
        }
        a.patches.append(&mut b.patches);
        a.hull = around_both(&a.hull, &b.hull)?;
        a.concavity = judge.space.concavity(&a.hull);
        (count, fresh) = (count - 1, parts.len()..parts.len() + 1);
        parts.push(Some(a));
    }
    Ok(parts.into_iter().flatten().collect())
}

fn around_both(a: &Hull, b: &Hull) -> Result<Hull> {
    Hull::around(&[&a.corners[..], &b.corners].concat())
}

fn pairs(parts: &[Option<Part>], at: usize) -> Vec<[usize; 2]> {
    let Some([min, max]) = parts[at].as_ref().map(|part| part.hull.bounds) else { return vec![] };
    let distance = |(other, part): (usize, &Option<Part>)| {
        let [low, high] = part.as_ref().filter(|_| other != at)?.hull.bounds;
        let gap = (low - max).max(min - high).max_element().max(0.0);
        // Among those that touch, the nearer middles.
        Some((gap + 0.01 * (low + high).distance(min + max), other))
    };
    let mut others: Vec<(f64, usize)> = parts.iter().enumerate().filter_map(distance).collect();
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    others.iter().take(NEIGHBOURS).map(|&(_, other)| [at.min(other), at.max(other)]).collect()
}
