//! The shape that a collider's constructor has cooked.

use ferrojolt::Shape;
use std::fmt;
use twox_hash::XxHash3_64;

/// The bytes of a collider's fields.
pub(super) type Numbers<'a> = [&'a [u8]; 2];

/// With a hash of what it was made from, since anyone may edit that.
#[derive(Clone, Default)]
pub struct Precooked(Option<(u64, Shape)>);

impl Precooked {
    pub(super) fn new(numbers: Numbers, shape: Shape) -> Self {
        Self(Some((hash(numbers), shape)))
    }

    pub(super) fn of(&self, numbers: Numbers) -> Option<Shape> {
        self.0.as_ref().filter(|(of, _)| *of == hash(numbers)).map(|(_, shape)| shape.clone())
    }
}

fn hash(numbers: Numbers) -> u64 {
    numbers.into_iter().fold(0, XxHash3_64::oneshot_with_seed)
}

/// Colliders are told apart by their numbers alone.
impl PartialEq for Precooked {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Precooked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
