//! Where records go to, and where they come from.

use super::later::{LaterInput, LaterOutput};
use super::record::Field;
use crate::stored::{Put, Reader};
use std::sync::OnceLock;
use twox_hash::XxHash3_64;

/// A hash is taken in runs of about this many bytes, which stay in the cache.
const RUN: usize = 8192;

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

    pub(super) fn hash_of(write: impl FnOnce(&mut Self)) -> u64 {
        let mut out = Self { for_hash: true, ..Self::file(Vec::with_capacity(2 * RUN)) };
        write(&mut out);
        XxHash3_64::oneshot(&out.bytes)
    }

    /// Writes a part that never changes. For a hash, that is done once and kept in `digest`.
    #[inline]
    pub(super) fn constant(&mut self, digest: &OnceLock<u64>, write: impl FnOnce(&mut Self)) {
        if self.for_hash {
            self.bytes.put(*digest.get_or_init(|| Self::hash_of(write)));
        } else {
            write(self);
        }
    }

    /// For a hash: replaces the bytes so far by theirs, which also marks the end of a part.
    pub(crate) fn fold(&mut self) {
        let digest = XxHash3_64::oneshot(&self.bytes);
        self.bytes.clear();
        self.bytes.put(digest);
    }

    #[inline]
    pub(super) fn write(&mut self, field: &impl Field) {
        field.write(&mut self.bytes);
        if self.for_hash && self.bytes.len() > RUN {
            self.fold();
        }
    }
}

/// One part of a file, with what the rest of the file says about it.
pub(super) struct Input<'a> {
    pub reader: Reader<'a>,
    /// That of the world, which stored ids leave out.
    pub tag: u32,
    pub later: LaterInput<'a>,
}
