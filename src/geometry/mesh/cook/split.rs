//! Divides triangles in two, where the halves' surface areas times their counts are least.

use super::workers::Workers;
use crate::geometry::mesh::tree::{MAX_LEAF_TRIANGLES, MAX_LEVELS};
use crate::id::bit_length;
use glam::{Vec3, Vec4, Vec4Swizzles};

/// From this many items on, several threads sort them into bins.
const PARALLEL_ITEMS: usize = 1 << 17;

/// The fourth lanes have no meaning.
#[derive(Clone, Copy)]
pub(super) struct Aabb {
    pub min: Vec4,
    pub max: Vec4,
}

impl Aabb {
    pub const NOTHING: Self = Self { min: Vec4::INFINITY, max: Vec4::NEG_INFINITY };

    #[inline]
    pub fn of([a, b, c]: [Vec3; 3]) -> Self {
        let (a, b, c) = (a.extend(0.0), b.extend(0.0), c.extend(0.0));
        // CPUs disagree on the lesser of 0 and -0. Adding 0 leaves no -0.
        Self { min: a.min(b).min(c) + 0.0, max: a.max(b).max(c) + 0.0 }
    }

    #[inline]
    pub fn around(boxes: impl IntoIterator<Item = Self>) -> Self {
        boxes.into_iter().fold(Self::NOTHING, Self::union)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Half the surface.
    #[inline]
    pub fn area(self) -> f32 {
        let size = self.max - self.min;
        let faces = size * size.yzxx();
        faces.x + faces.y + faces.z
    }
}

/// A triangle's box, with its number in a spare lane.
#[derive(Clone, Copy)]
pub(super) struct Item(pub Aabb);

impl Item {
    /// Makes any number the bits of an ordinary float. Denormal ones are slow.
    const EXPONENT: u32 = 1 << 30;

    #[inline]
    pub fn new(bounds: Aabb, number: u32) -> Self {
        Self(Aabb { min: bounds.min.with_w(f32::from_bits(number | Self::EXPONENT)), ..bounds })
    }

    #[inline]
    pub fn number(&self) -> usize {
        (self.0.min.w.to_bits() ^ Self::EXPONENT) as usize
    }

    /// Twice the box's centre.
    #[inline]
    fn place(&self) -> Vec4 {
        self.0.min + self.0.max
    }
}

/// Neither half is empty. `depth` counts the splits above, and no leaf lies below `MAX_LEVELS` of them.
pub(super) fn in_two(
    items: &mut [Item],
    depth: u32,
    workers: Workers,
) -> (&mut [Item], &mut [Item]) {
    let even_splits_needed = bit_length(((items.len() - 1) / MAX_LEAF_TRIANGLES) as u32);
    let plane = match items.len() {
        _ if depth + even_splits_needed >= MAX_LEVELS => None,
        ..48 => Plane::best::<8>(items),
        48..512 => Plane::best::<16>(items),
        512..PARALLEL_ITEMS => Plane::best::<32>(items),
        _ => Plane::best_in_parallel::<32>(items, workers),
    };
    let middle = match plane {
        Some(plane) => plane.partition(items),
        None => sort_along_longest_axis(items),
    };
    items.split_at_mut(middle)
}

fn span_of_places(items: &[Item]) -> Aabb {
    Aabb::around(items.iter().map(|item| Aabb { min: item.place(), max: item.place() }))
}

/// Returns the middle.
#[cold]
fn sort_along_longest_axis(items: &mut [Item]) -> usize {
    let span = span_of_places(items);
    let axis = (span.max - span.min).truncate().max_position();
    items.sort_unstable_by(|a, b| {
        a.place()[axis].total_cmp(&b.place()[axis]).then(a.number().cmp(&b.number()))
    });
    items.len() / 2
}

/// Equal bins along each axis.
#[derive(Clone, Copy)]
struct Ruler {
    start: Vec4,
    scale: Vec4,
}

impl Ruler {
    /// From here to twice this, floats are whole, and their low bits count up from zero.
    const WHOLE: f32 = (3 << 22) as f32;

    fn new(span: Aabb, bins: usize) -> Self {
        let size = (span.max - span.min).max(Vec4::splat(1e-5));
        Self { start: span.min, scale: (bins as f32 - 0.01) / size }
    }

    /// `WHOLE` plus the item's bin on each axis.
    #[inline]
    fn measure(self, item: &Item) -> Vec4 {
        (item.place() - self.start) * self.scale - 0.495 + Self::WHOLE
    }
}

/// The box around the items in each bin, and their number, by axis.
struct Bins<const BINS: usize> {
    boxes: [[Aabb; 3]; BINS],
    counts: [[i32; 4]; BINS],
}

impl<const BINS: usize> Bins<BINS> {
    const EMPTY: Self = Self { boxes: [[Aabb::NOTHING; 3]; BINS], counts: [[0; 4]; BINS] };

    #[inline(always)]
    fn of(items: &[Item], ruler: Ruler) -> Self {
        let mut bins = Self::EMPTY;
        for item in items {
            let measures = ruler.measure(item).to_array();
            (0..3).for_each(|axis| {
                bins.add(measures[axis].to_bits() as usize % BINS, axis, item.0, 1)
            });
        }
        bins
    }

    #[inline(always)]
    fn add(&mut self, bin: usize, axis: usize, bounds: Aabb, count: i32) {
        self.boxes[bin][axis] = self.boxes[bin][axis].union(bounds);
        self.counts[bin][axis] += count;
    }
}

struct Plane {
    ruler: Ruler,
    axis: usize,
    first_bin_beyond: usize,
}

impl Plane {
    fn best<const BINS: usize>(items: &[Item]) -> Option<Self> {
        let ruler = Ruler::new(span_of_places(items), BINS);
        Self::between(&Bins::<BINS>::of(items, ruler), ruler)
    }

    fn best_in_parallel<const BINS: usize>(items: &[Item], workers: Workers) -> Option<Self> {
        let parts = || items.chunks(PARALLEL_ITEMS / 4).collect();
        let ruler = Ruler::new(Aabb::around(workers.map(parts(), span_of_places)), BINS);
        let mut all = Bins::<BINS>::EMPTY;
        for Bins { boxes, counts } in workers.map(parts(), |part| Bins::<BINS>::of(part, ruler)) {
            for (bin, axis) in (0..3 * BINS).map(|at| (at / 3, at % 3)) {
                all.add(bin, axis, boxes[bin][axis], counts[bin][axis]);
            }
        }
        Self::between(&all, ruler)
    }

    /// `None` if no plane has items on both sides.
    #[inline(always)]
    fn between<const BINS: usize>(
        Bins { boxes, counts }: &Bins<BINS>,
        ruler: Ruler,
    ) -> Option<Self> {
        let (mut before, mut costs) = (Sweep::EMPTY, [Vec4::ZERO; BINS]);
        for bin in 1..BINS {
            costs[bin] = before.add(&boxes[bin - 1], counts[bin - 1]);
        }
        let (mut beyond, mut least, mut bins) = (Sweep::EMPTY, Vec4::INFINITY, Vec4::ZERO);
        for bin in (1..BINS).rev() {
            let cost = costs[bin] + beyond.add(&boxes[bin], counts[bin]);
            let better = cost.cmplt(least);
            least = Vec4::select(better, cost, least);
            bins = Vec4::select(better, Vec4::splat(bin as f32), bins);
        }
        let axis = least.truncate().min_position();
        let first_bin_beyond = bins.to_array()[axis] as usize;
        (first_bin_beyond > 0).then_some(Self { ruler, axis, first_bin_beyond })
    }

    /// Returns how many lie before the plane. No CPU can predict the side, so this never branches on it.
    fn partition(&self, items: &mut [Item]) -> usize {
        let mut limit = Vec4::NEG_INFINITY;
        limit[self.axis] = Ruler::WHOLE + self.first_bin_beyond as f32;
        let mut before = 0;
        for at in 0..items.len() {
            // `swap` would copy through the stack.
            let Aabb { min, max } = items[at].0;
            (items[at].0.min, items[at].0.max) = (items[before].0.min, items[before].0.max);
            items[before] = Item(Aabb { min, max });
            before += usize::from(self.ruler.measure(&Item(Aabb { min, max })).cmplt(limit).any());
        }
        before
    }
}

/// The bins on one side of a plane, for the three axes at once.
struct Sweep {
    boxes: [Aabb; 3],
    counts: Vec4,
}

impl Sweep {
    const EMPTY: Self = Self { boxes: [Aabb::NOTHING; 3], counts: Vec4::ZERO };

    /// Returns the side's cost by axis. An empty side's is NaN, which is never the least.
    #[inline(always)]
    fn add(&mut self, boxes: &[Aabb; 3], counts: [i32; 4]) -> Vec4 {
        self.counts += glam::IVec4::from_array(counts).as_vec4();
        let mut grow = |axis: usize| {
            self.boxes[axis] = self.boxes[axis].union(boxes[axis]);
            self.boxes[axis].max - self.boxes[axis].min
        };
        let sizes = glam::Mat4::from_cols(grow(0), grow(1), grow(2), Vec4::ZERO).transpose();
        let (x, y, z) = (sizes.x_axis, sizes.y_axis, sizes.z_axis);
        (x * y + (x + y) * z) * self.counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deepest_leaf(items: &mut [Item], depth: u32) -> u32 {
        if items.len() <= MAX_LEAF_TRIANGLES {
            return depth;
        }
        let (left, right) = in_two(items, depth, Workers::ThisThread);
        deepest_leaf(left, depth + 1).max(deepest_leaf(right, depth + 1))
    }

    #[test]
    fn a_lopsided_tree_stops_at_the_greatest_depth() {
        // Each box is a third the size of the last, so a split peels off only a few.
        let item = |number: u32| {
            let size = 2000.0 / 3f32.powi(number as i32 / 100);
            Item::new(Aabb::of([Vec3::X * size, Vec3::Y * size, Vec3::Z * size]), number)
        };
        for start in 30..=34 {
            assert_eq!(
                deepest_leaf(&mut (0..1500).map(item).collect::<Vec<_>>(), start),
                MAX_LEVELS
            );
        }
    }
}
