//! Rounds vertices to the mesh's grid, and boxes to half-precision floats.

use super::split::Aabb;
use crate::geometry::mesh::GRID_STEPS;
use crate::geometry::mesh::tree::{Link, MAX_HALF, NODE_BOUNDS_SIZE, NODE_SIZE};
use glam::{IVec3, U64Vec3, Vec3};

/// One for the whole mesh, so a vertex that is stored twice is the same, and no crack opens.
pub(super) struct Grid {
    pub min: Vec3,
    pub max: Vec3,
    pub step: Vec3,
    steps_per_metre: Vec3,
}

impl Grid {
    pub fn over(bounds: Aabb) -> Self {
        let (min, max, steps) = (bounds.min.truncate(), bounds.max.truncate(), GRID_STEPS as f32);
        let steps_per_metre = steps / (max - min).max(Vec3::splat(1e-20));
        Self { min, max, step: (max - min) / steps, steps_per_metre }
    }

    #[inline]
    pub fn pack(&self, vertex: Vec3) -> u64 {
        let steps = (vertex - self.min) * self.steps_per_metre + 0.5;
        let U64Vec3 { x, y, z } =
            steps.as_ivec3().min(IVec3::splat(GRID_STEPS as i32)).as_u64vec3();
        x | (y & 0x7ff) << 21 | z << 32 | (y >> 11) << 53
    }
}

pub(super) struct Node {
    sides: [[u16; 4]; 6],
    pub links: [Link; 4],
}

impl Node {
    /// The boxes hold the caller's vertices, and Jolt's walk widens them by the grid's rounding. Doing
    /// that here would cost a whole half-precision step wherever a vertex lies on a round number.
    pub fn new(slots: impl Iterator<Item = Aabb>) -> Self {
        let mut sides = [[MAX_HALF; 4]; 6];
        for (slot, Aabb { min, max }) in slots.enumerate() {
            for axis in 0..3 {
                sides[axis][slot] = round_to_half(min[axis], min[axis] < 0.0);
                sides[axis + 3][slot] = round_to_half(max[axis], max[axis] > 0.0);
            }
        }
        Self { sides, links: [Link::EMPTY; 4] }
    }

    #[inline]
    pub fn to_bytes(&self) -> [u8; NODE_SIZE] {
        let mut bytes = [0; NODE_SIZE];
        let (sides, links) = bytes.split_at_mut(NODE_BOUNDS_SIZE);
        for (out, half) in sides.as_chunks_mut().0.iter_mut().zip(self.sides.as_flattened()) {
            *out = half.to_le_bytes();
        }
        for (out, link) in links.as_chunks_mut().0.iter_mut().zip(self.links) {
            *out = link.0.to_le_bytes();
        }
        bytes
    }
}

/// For a value within the range of half-precision floats.
#[inline]
fn round_to_half(value: f32, away_from_zero: bool) -> u16 {
    const LEAST_NORMAL: f32 = 1.0 / (1 << 14) as f32;
    let magnitude = if value.abs() >= LEAST_NORMAL {
        let rebiased = value.abs().to_bits() - ((127 - 15) << 23);
        (rebiased + 0x1fff * u32::from(away_from_zero)) >> 13
    } else {
        let units = value.abs() * (1 << 24) as f32;
        units as u32 + u32::from(away_from_zero & ((units as u32 as f32) < units))
    };
    magnitude as u16 | u16::from(value < 0.0) << 15
}

#[cfg(test)]
mod tests {
    use super::round_to_half;
    use crate::geometry::mesh::tree::widen_half;

    #[test]
    fn a_value_rounds_to_the_half_on_either_side() {
        for half in (0..0x7bff).flat_map(|magnitude| [magnitude, magnitude | 0x8000]) {
            let [inner, outer] = [half, half + 1].map(|half| widen_half(half) as f32);
            let both =
                |value| [false, true].map(|away| widen_half(round_to_half(value, away)) as f32);
            assert_eq!(both(inner), [inner; 2]);
            for bits in [inner.to_bits() + 1, outer.to_bits() - 1] {
                assert_eq!(both(f32::from_bits(bits)), [inner, outer]);
            }
        }
    }
}
