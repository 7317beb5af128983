//! What cooking returns.

use crate::Report;
use ferrojolt::Shape;

/// A shape, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cooked {
    /// Use it, or [save](Shape::save_binary_state) it.
    pub shape: Shape,
    /// What was read, kept and dropped.
    pub report: Report,
}

/// A level in tiles, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CookedPack {
    /// The bytes of a [`ferrojolt_streaming::Pack`].
    pub bytes: Vec<u8>,
    /// What was read, kept and dropped.
    pub report: Report,
}
