//! Mends the thin triangles that no collapse removes.

use super::offsets::Offsets;
use super::surface::{Surface, Triangle};
use crate::cook::distance::nearest_on_segment;
use ferrojolt::glam::DVec3;

/// The corners in their order, from the longest edge on.
fn from_longest(surface: &Surface, [a, b, c]: [u32; 3]) -> [u32; 3] {
    let length = |[a, b, _]: [u32; 3]| surface.position(a).distance_squared(surface.position(b));
    [[b, c, a], [c, a, b]]
        .into_iter()
        .fold([a, b, c], |best, next| if length(next) > length(best) { next } else { best })
}

fn width(surface: &Surface, corners: [u32; 3]) -> f64 {
    let [a, b, _] = surface.positions(from_longest(surface, corners));
    surface.cross(corners).length() / a.distance(b)
}

/// Flips the long edge of a sliver whose third corner lies beside it. On an open border, the sliver's
/// neighbours take its place. Returns the vertices whose triangles changed.
pub(super) fn flip(surface: &mut Surface, at: u32, tolerance: f64) -> Option<[u32; 4]> {
    let sliver = surface[at];
    let [a, b, c] = from_longest(surface, sliver.corners);
    let [from, to, tip] = surface.positions([a, b, c]);
    (from.distance(to) > surface.gauge.side).then_some(())?;
    let others = |a, b| {
        let mut others = surface.along(a, b)?.filter(|&other| other != at);
        Some([others.next(), others.next()])
    };
    let other = match others(a, b)? {
        [Some(other), None] => other,
        [None, _] => {
            let heirs = [others(a, c)?[0]?, others(b, c)?[0]?];
            let offsets = sliver.offsets.stretched(nearest_on_segment(from, to, tip) - tip);
            (offsets.distance() <= tolerance).then_some(())?;
            surface.remove(at);
            for heir in heirs {
                surface[heir].offsets = surface[heir].offsets.union(offsets);
            }
            return Some([a, b, c, c]);
        }
        _ => return None,
    };
    let neighbour = surface[other];
    let d = neighbour.corners.into_iter().fold(a ^ b, |all, corner| all ^ corner);
    let halves = [a, b].map(|end| neighbour.corners.map(|own| if own == end { c } else { own }));

    // Both pairs are a fan about a point of their diagonal, and only that point differs.
    let far = surface.position(d);
    let on_new = nearest_on_segment(tip, far, nearest_on_segment(from, to, tip));
    let on_new = nearest_on_segment(tip, far, nearest_on_segment(from, to, on_new));
    let offsets = (sliver.offsets.union(neighbour.offsets))
        .stretched(nearest_on_segment(from, to, on_new) - on_new);
    // The narrowest only grows, so flips come to an end.
    let least = width(surface, sliver.corners).min(width(surface, neighbour.corners));
    let is_better = |&half: &[u32; 3]| {
        width(surface, half) > 1.01 * least
            && surface.cross(half).dot(surface.cross(neighbour.corners)) > 0.0
    };
    let thin = halves.iter().filter(|&&half| surface.is_thin(half)).count();
    if offsets.distance() > tolerance
        || thin > 1 + usize::from(neighbour.thin)
        || !halves.iter().all(is_better)
        || surface.along(c, d)?.next().is_some()
    {
        return None;
    }
    for (place, corners) in [at, other].into_iter().zip(halves) {
        surface.remove(place);
        surface.insert(place, Triangle { corners, offsets, ..neighbour });
    }
    Some([a, b, c, d])
}

/// Grows a triangle in its plane until it collides: the last resort, for a wire or a loose speck.
pub(super) fn widen(surface: &Surface, triangle: &Triangle) -> ([DVec3; 3], Offsets) {
    let old @ [a, b, c] = surface.positions(from_longest(surface, triangle.corners));
    let (side, along, foot) =
        (surface.gauge.side, (b - a).normalize(), nearest_on_segment(a, b, c));
    let across = (c - a).reject_from_normalized(along).try_normalize();
    let across = across.unwrap_or_else(|| along.any_orthonormal_vector());
    let (longer, width) = (along * (side - a.distance(b)).max(0.0) / 2.0, foot.distance(c));
    let grown = |step| {
        let wider = across * (side * 1.25f64.powi(step) - width).max(0.0) / 2.0;
        [a - longer - wider, b + longer - wider, c + wider]
    };
    let new = (-16..8).map(grown).find(|&new| surface.gauge.allows(new)).unwrap_or(old);
    let moved = [0, 1, 2].map(|at| triangle.offsets.shifted(old[at] - new[at]));
    (new, moved.into_iter().fold(Offsets::NONE, Offsets::union))
}
