//! All that moves in one body, character, vehicle or ragdoll, as a value: for correcting a prediction.

mod body;
mod character;
mod ragdoll;
mod vehicle;

pub use body::BodyState;
pub use character::CharacterState;
pub(crate) use ragdoll::JointPart;
pub use ragdoll::RagdollState;
pub use vehicle::VehicleState;

use crate::error::BinaryStateError;
use crate::snapshot::message::{self, malformed};
use crate::snapshot::v1::states::Message;

macro_rules! messages {
    ($($name:ident: $magic:literal,)*) => {$(
        impl $name {
            /// For a peer that runs the same release.
            pub fn to_bytes(&self) -> Vec<u8> {
                message::seal(*$magic, &self.payload())
            }

            /// The state that [`to_bytes`](Self::to_bytes) wrote. Any bytes are safe.
            ///
            /// # Errors
            /// [`BinaryStateError`] for bytes that are damaged, or of another kind or release.
            pub fn from_bytes(bytes: &[u8]) -> Result<Self, BinaryStateError> {
                Self::from_payload(message::open(*$magic, bytes)?).map_err(malformed)
            }
        }

        /// To the bit, whichever worlds they are of.
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.payload() == other.payload()
            }
        }
    )*};
}

messages! {
    BodyState: b"FJSB",
    CharacterState: b"FJSC",
    VehicleState: b"FJSV",
    RagdollState: b"FJSR",
}
