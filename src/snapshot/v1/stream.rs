//! Where records go to, and where they come from.

use super::later::{LaterInput, LaterOutput};
use crate::stored::{Put, Reader};
use std::sync::OnceLock;
use twox_hash::XxHash3_64;

/// The bytes of a file, or those that the state hash is taken of.
pub(crate) struct Output {
    pub(super) bytes: Vec<u8>,
    /// A hash takes both zeros alike, as CPUs differ in which they give.
    pub(super) for_hash: bool,
    pub(super) later: LaterOutput,
}

impl Output {
    pub(super) fn file(start: Vec<u8>) -> Self {
        Self { bytes: start, for_hash: false, later: LaterOutput::default() }
    }

    pub(super) fn hash_of(capacity: usize, write: impl FnOnce(&mut Self)) -> u64 {
        let mut out = Self { for_hash: true, ..Self::file(Vec::with_capacity(capacity)) };
        write(&mut out);
        XxHash3_64::oneshot(&out.bytes)
    }

    /// Writes a part that never changes. For a hash, that is done once and kept in `digest`.
    #[inline]
    pub(super) fn constant(&mut self, digest: &OnceLock<u64>, write: impl FnOnce(&mut Self)) {
        if self.for_hash {
            self.bytes.put(*digest.get_or_init(|| Self::hash_of(256, write)));
        } else {
            write(self);
        }
    }

    /// Writes a `u32` length and then the part. Returns the length.
    pub(crate) fn sized(&mut self, write: impl FnOnce(&mut Self)) -> usize {
        let start = self.bytes.put(0u32).len();
        write(self);
        let length = self.bytes.len() - start;
        self.bytes[start - 4..start].copy_from_slice(&(length as u32).to_le_bytes());
        length
    }
}

/// One part of a file, with what the rest of the file says about it.
pub(super) struct Input<'a> {
    pub reader: Reader<'a>,
    /// That of the world, which stored ids leave out.
    pub tag: u32,
    pub later: LaterInput<'a>,
}
