//! Small values that name things.

use std::fmt;

/// Names a body of one world.
///
/// Once the body is removed, the id is an error everywhere, however often its place is used again.
/// Ids roll back with the world: after [`restore`](crate::PhysicsWorld::restore), drop the ids that
/// were handed out since the snapshot, because the world hands them out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId {
    pub(crate) slot: u32,
    pub(crate) generation: u32,
    pub(crate) world: u32,
}

impl BodyId {
    /// A number below the world's `max_bodies` that no other living body of it has, for indexing
    /// tables of your own.
    pub const fn index(self) -> u32 {
        self.slot
    }

    /// The id as a number, for save games and network messages.
    pub const fn to_bits(self) -> u128 {
        self.slot as u128 | (self.generation as u128) << 32 | (self.world as u128) << 64
    }

    /// The id that [`to_bits`](Self::to_bits) gave. Any other number is safe too.
    pub const fn from_bits(bits: u128) -> Self {
        Self { slot: bits as u32, generation: (bits >> 32) as u32, world: (bits >> 64) as u32 }
    }
}

impl fmt::Display for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.slot, self.generation)
    }
}

/// The path from a shape down to one of its parts: a child of a compound, a triangle of a mesh.
///
/// [`Shape::surface`](crate::Shape::surface) and
/// [`Shape::compound_sub_shape`](crate::Shape::compound_sub_shape) say what it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubShapeId(u32);

impl SubShapeId {
    /// The empty path, which names a shape that has no parts.
    pub const ROOT: Self = Self(u32::MAX);

    /// The path as a number. It means the same in a saved and restored shape.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The path that [`to_bits`](Self::to_bits) gave. Any other number is safe too.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// Splits off the first step, which is `bits` wide. Jolt fills the unused end with ones.
    pub(crate) fn pop(self, bits: u32) -> (u32, Self) {
        let padded = u64::from(self.0) | u64::from(u32::MAX) << 32;
        ((padded & ((1 << bits) - 1)) as u32, Self((padded >> bits) as u32))
    }
}

/// How many bits it takes to write `value`.
pub(crate) fn bit_length(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}
