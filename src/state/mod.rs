//! All that moves in one body, character, vehicle or ragdoll, as a value: for correcting a prediction.

mod attachment;
mod body;
mod character;
mod ragdoll;
mod vehicle;

pub(crate) use attachment::Corrections;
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

        /// As its bytes.
        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_bytes(&self.to_bytes())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                Self::from_bytes(&serde_bytes::ByteBuf::deserialize(input)?).map_err(serde::de::Error::custom)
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
