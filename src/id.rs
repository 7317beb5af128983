//! Small values that name things.

use crate::error::BodyError;
use crate::world::PhysicsWorld;
use std::fmt;

/// What an arena hands out for the things in it.
pub(crate) trait Id: Copy + PartialEq {
    fn new(slot: u32, generation: u32, world: u32) -> Self;
    fn slot(self) -> u32;
    fn not_found(self) -> BodyError;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident, $not_found:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            pub(crate) slot: u32,
            pub(crate) generation: u32,
            pub(crate) world: u32,
        }

        impl $name {
            /// A small number that no other living id of this type and world has, for indexing tables
            /// of your own. It stays below the greatest number of them that ever lived at once.
            pub const fn index(self) -> u32 {
                self.slot
            }

            /// The id as a number, for save games and network messages. It holds in this world and in
            /// any that was restored from its snapshots. Peers that each build their own world use
            /// [`to_shared_bits`](Self::to_shared_bits).
            pub const fn to_bits(self) -> u128 {
                self.slot as u128 | (self.generation as u128) << 32 | (self.world as u128) << 64
            }

            /// The id that [`to_bits`](Self::to_bits) gave. Any other number is safe too.
            pub const fn from_bits(bits: u128) -> Self {
                Self { slot: bits as u32, generation: (bits >> 32) as u32, world: (bits >> 64) as u32 }
            }

            /// The id without its world. It is the same in all worlds that have created and removed
            /// such things in the same order, as peers do that build the same scene.
            pub const fn to_shared_bits(self) -> u64 {
                self.to_bits() as u64
            }

            /// The id in `world` of what a peer's [`to_shared_bits`](Self::to_shared_bits) names. Any
            /// other number is safe too.
            pub fn from_shared_bits(bits: u64, world: &PhysicsWorld) -> Self {
                Self { world: world.ledger.tag, ..Self::from_bits(bits.into()) }
            }
        }

        impl Id for $name {
            fn new(slot: u32, generation: u32, world: u32) -> Self {
                Self { slot, generation, world }
            }

            fn slot(self) -> u32 {
                self.slot
            }

            fn not_found(self) -> BodyError {
                BodyError::$not_found(self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}v{}", self.slot, self.generation)
            }
        }
    )*};
}

ids! {
    /// Names a body of one world, and the character or vehicle that it is.
    ///
    /// Once the body is removed, the id is an error everywhere, however often its place is used again.
    /// Ids roll back with the world: after [`restore`](crate::PhysicsWorld::restore), drop the ids that
    /// were handed out since the snapshot, because the world hands them out again.
    BodyId, NotFound;
    /// Names a joint of one world, by the rules of a [`BodyId`].
    JointId, JointNotFound;
    /// Names a ragdoll of one world, by the rules of a [`BodyId`].
    RagdollId, RagdollNotFound;
    /// Names a soft body of one world, by the rules of a [`BodyId`].
    SoftBodyId, SoftBodyNotFound;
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
