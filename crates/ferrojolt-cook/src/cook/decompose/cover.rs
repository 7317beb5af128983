//! Finds what of some patches no hull holds.

use super::hull::{ON_PLANE, Plane};
use super::part::{Part, Patch};
use crate::Bounds;
use ferrojolt::glam::DVec3;

/// A patch in more pieces is not taken apart any further.
const MAX_PIECES: usize = 64;
/// A piece this near to a hull is held by it.
const SLACK: f64 = 2.0 * ON_PLANE;

pub(super) struct Cover(Vec<([DVec3; 2], Vec<Plane>)>);

impl Cover {
    pub fn of(parts: &[Part]) -> Self {
        let outer = |plane: Plane| Plane { offset: plane.offset + SLACK, ..plane };
        let hull = |Part { hull, .. }: &Part| {
            (hull.bounds, hull.planes().into_iter().map(outer).collect())
        };
        Self(parts.iter().map(hull).collect())
    }

    pub fn outside(&self, patch: Patch) -> impl Iterator<Item = Patch> {
        let [min, max] = Bounds::of(patch.face.corners).corners();
        let mut pieces = vec![patch.face.corners];
        for ([low, high], planes) in &self.0 {
            if pieces.len() <= MAX_PIECES && (low - max).max(min - high).max_element() <= SLACK {
                pieces = pieces.into_iter().flat_map(|piece| subtract(piece, planes)).collect();
            }
        }
        pieces.into_iter().map(move |corners| patch.with(corners))
    }
}

fn subtract(triangle: [DVec3; 3], planes: &[Plane]) -> Vec<[DVec3; 3]> {
    let (mut inside, mut outside) = (vec![triangle], Vec::new());
    for plane in planes {
        for corners in std::mem::take(&mut inside) {
            let heights = DVec3::from(corners.map(|corner| plane.height(corner)));
            match (heights.min_element() < 0.0, heights.max_element() > 0.0) {
                (_, false) => inside.push(corners),
                (false, true) => outside.push(corners),
                (true, true) => plane.clip(corners, |corners, is_above| {
                    if is_above { &mut outside } else { &mut inside }.push(corners);
                }),
            }
        }
        if inside.is_empty() || inside.len() > MAX_PIECES {
            return vec![triangle];
        }
    }
    outside
}
