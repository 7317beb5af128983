//! The short head of what peers send each tick: deltas, and the states of single things.
//!
//! These are no stored files. They follow the records of one release, and others refuse them.

use crate::error::{BinaryStateError, InvalidValue};
use crate::stored::{Put, Reader};
use twox_hash::XxHash3_64;

/// The magic, the checksum of all that follows it, and the release.
const HEAD_SIZE: usize = 12;

fn release() -> u32 {
    XxHash3_64::oneshot(env!("CARGO_PKG_VERSION").as_bytes()) as u32
}

pub(crate) fn seal(magic: [u8; 4], payload: &[u8]) -> Vec<u8> {
    let mut message = Vec::with_capacity(HEAD_SIZE + payload.len());
    message.put(magic).put([0, release()]).extend(payload);
    let checksum = XxHash3_64::oneshot(&message[8..]) as u32;
    message[4..8].copy_from_slice(&checksum.to_le_bytes());
    message
}

pub(crate) fn open(magic: [u8; 4], message: &[u8]) -> Result<Reader<'_>, BinaryStateError> {
    if !magic.starts_with(&message[..message.len().min(magic.len())]) {
        return Err(BinaryStateError::NotBinaryState);
    }
    let mut reader = Reader(message);
    match reader.get::<[u32; 3]>("the head").map_err(|_| BinaryStateError::Truncated)? {
        [_, checksum, _] if checksum != XxHash3_64::oneshot(&message[8..]) as u32 => {
            Err(BinaryStateError::Corrupt)
        }
        [_, _, written_by] if written_by != release() => Err(BinaryStateError::OtherBuild),
        _ => Ok(reader),
    }
}

pub(crate) fn malformed(cause: InvalidValue) -> BinaryStateError {
    BinaryStateError::Malformed(cause.to_string())
}
