//! When a triangle is too thin to collide with. `docs/limits.md` derives the rule.

use glam::DVec3;

/// Jolt takes a triangle for degenerate when twice its area is at most this, in m².
const MIN_DOUBLE_AREA: f64 = 1e-6;
const EPSILON: f64 = f32::EPSILON as f64;

/// How far a corner can move on its way into a collision test.
#[derive(Clone, Copy)]
pub(crate) struct Margin {
    /// By axis, not counting the rounding of the corner's own coordinates.
    shift: DVec3,
}

impl Margin {
    pub fn new(max_convex_extent: f32, quantisation_step: DVec3) -> Self {
        Self { shift: EPSILON * f64::from(max_convex_extent) + 0.5 * quantisation_step }
    }

    #[inline]
    pub fn allows(self, [a, b, c]: [DVec3; 3]) -> bool {
        let edges = [b - a, c - b, a - c];
        let cross = edges[0].cross(edges[1]);
        let shift = self.shift + EPSILON * a.abs().max(b.abs()).max(c.abs());
        // Moving a corner changes twice the area by the move along `normal × opposite edge`.
        // Both sides are multiplied by the length of `cross`, to save a division.
        let change =
            edges.map(|edge| cross.cross(edge).abs()).into_iter().sum::<DVec3>().dot(shift);
        let squared = cross.length_squared();
        squared > MIN_DOUBLE_AREA * squared.sqrt() + 2.0 * change
    }
}

/// The worst of many triangles, which lets most scales pass without a look at each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thinnest {
    double_area: f64,
    /// Twice the area over the perimeter.
    width: f64,
    reach: f64,
}

impl Thinnest {
    pub fn of(triangles: impl Iterator<Item = [DVec3; 3]>) -> Self {
        let none = Self { double_area: f64::INFINITY, width: f64::INFINITY, reach: 0.0 };
        triangles.fold(none, |worst, [a, b, c]| {
            let double_area = (b - a).cross(c - b).length();
            let perimeter = a.distance(b) + b.distance(c) + c.distance(a);
            Self {
                double_area: worst.double_area.min(double_area),
                width: worst.width.min(double_area / perimeter),
                reach: worst.reach.max(a.abs().max(b.abs()).max(c.abs()).max_element()),
            }
        })
    }

    /// `false` means that each triangle must be asked.
    pub fn surely_allows(self, margin: Margin, scale: DVec3) -> bool {
        let largest = scale.abs().max_element();
        let least_growth_of_area = scale.abs().element_product() / largest;
        let shift = margin.shift.max_element() + EPSILON * self.reach * largest;
        let change = 2.0 * 3f64.sqrt() * shift * largest / self.width;
        MIN_DOUBLE_AREA / self.double_area + change < 0.99 * least_growth_of_area
    }
}
