//! Splits a part into the pieces that hang together.

use crate::Model;
use crate::model::Part;
use ferrojolt::glam::DVec3;
use hashbrown::HashMap;
use std::hash::Hash;

/// Sorts the part's triangles by island, and returns a part for each.
pub(super) fn split(model: &mut Model, part: &Part) -> Vec<Part> {
    let range = part.triangles.clone();
    let triangles = &model.triangles[range.clone()];
    // Closed solids may touch. Open ones are cut along seams, where only positions tell what joins.
    let mut islands = match is_closed(triangles) {
        true => label(triangles, |vertex| vertex),
        false => label(triangles, |vertex| {
            (model.positions[vertex as usize] + 0.0).to_array().map(f64::to_bits)
        }),
    };
    join_flat(model, range.start, &mut islands);

    let mut sorted: Vec<_> = (islands.into_iter().zip(range.clone()))
        .map(|(island, at)| (island, model.triangles[at], model.material_of[at]))
        .collect();
    sorted.sort_by_key(|&(island, ..)| island);
    for (at, &(_, triangle, material)) in range.clone().zip(&sorted) {
        (model.triangles[at], model.material_of[at]) = (triangle, material);
    }
    let mut end = range.start;
    let parts = sorted.chunk_by(|a, b| a.0 == b.0).map(|island| {
        end += island.len();
        Part { triangles: end - island.len()..end, ..part.clone() }
    });
    parts.collect()
}

fn is_closed(triangles: &[[u32; 3]]) -> bool {
    let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<[u32; 2]> = edges.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.chunk_by(|a, b| a == b).all(|same| same.len() % 2 == 0)
}

/// For each triangle, the first triangle of its island.
fn label<K: Hash + Eq>(triangles: &[[u32; 3]], key: impl Fn(u32) -> K) -> Vec<usize> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let (mut parents, mut first_at): (Vec<usize>, _) =
        ((0..triangles.len()).collect(), HashMap::new());
    for (number, triangle) in triangles.iter().enumerate() {
        for &vertex in triangle {
            let other = *first_at.entry(key(vertex)).or_insert(number);
            let [a, b] = [number, other].map(|at| root(&mut parents, at));
            parents[a.max(b)] = a.min(b);
        }
    }
    (0..triangles.len()).map(|at| root(&mut parents, at)).collect()
}

/// Loose faces whose bounds touch in a chain are the sides of one solid, with cracks between them.
fn join_flat(model: &Model, start: usize, islands: &mut [usize]) {
    /// More loose faces than one hull has are no hull.
    const MOST_FACES: usize = 512;
    /// As a share of a face's size.
    const CRACK: f64 = 0.01;
    let normal = |at: usize| {
        let [a, b, c] = model.corners(start + at);
        (b - a).cross(c - a).normalize_or_zero()
    };
    let mut flat = std::collections::BTreeMap::<usize, Option<[DVec3; 2]>>::new();
    for (at, &island) in islands.iter().enumerate() {
        let bounds = flat.entry(island).or_insert(Some([DVec3::INFINITY, DVec3::NEG_INFINITY]));
        let grow = |[min, max]: [DVec3; 2], corner| [min.min(corner), max.max(corner)];
        *bounds = bounds
            .filter(|_| normal(at).cross(normal(island)).length() < CRACK)
            .map(|bounds| model.corners(start + at).into_iter().fold(bounds, grow));
    }
    let faces: Vec<(usize, [DVec3; 2])> =
        flat.into_iter().filter_map(|(island, bounds)| Some((island, bounds?))).collect();
    if faces.len() > MOST_FACES {
        return;
    }
    let mut joined: HashMap<usize, usize> = HashMap::new();
    for &(first, bounds) in &faces {
        let mut pending = Vec::from_iter(joined.try_insert(first, first).is_ok().then_some(bounds));
        while let Some([min, max]) = pending.pop() {
            let crack = CRACK * min.distance(max);
            for &(island, bounds @ [low, high]) in &faces {
                let touches = (low - max).max(min - high).max_element() <= crack;
                if touches && joined.try_insert(island, first).is_ok() {
                    pending.push(bounds);
                }
            }
        }
    }
    islands.iter_mut().for_each(|island| *island = *joined.get(island).unwrap_or(island));
}
