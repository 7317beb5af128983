//! Nearest points.

use ferrojolt::glam::DVec3;

pub(super) fn nearest_on_segment(a: DVec3, b: DVec3, point: DVec3) -> DVec3 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    a.lerp(b, share.clamp(0.0, 1.0))
}

#[cfg(feature = "decomposition")]
pub(super) fn nearest_on_triangle([a, b, c]: [DVec3; 3], point: DVec3) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let faces_point =
        |&(from, to): &(DVec3, DVec3)| (to - from).cross(point - from).dot(normal) <= 0.0;
    let edges = [(a, b), (b, c), (c, a)].into_iter().filter(faces_point);
    edges
        .map(|(from, to)| nearest_on_segment(from, to, point))
        .min_by(|x, y| x.distance_squared(point).total_cmp(&y.distance_squared(point)))
        .unwrap_or_else(|| point - (point - a).project_onto(normal))
}
