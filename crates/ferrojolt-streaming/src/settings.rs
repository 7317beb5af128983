//! How far ahead a streamer loads, and how long it keeps.

use crate::error::{StreamError, require};
use crate::limits::{MAX_DISTANCE, MAX_TIME};

/// How far ahead a [`Streamer`](crate::Streamer) loads, and how long it keeps. No value can make a
/// body miss its ground: what one step can reach is always loaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StreamSettings {
    pub(crate) margin: f32,
    pub(crate) look_ahead: f32,
    pub(crate) prefetch_margin: f32,
    pub(crate) prefetch_ahead: f32,
    pub(crate) unload_delay: f32,
}

impl Default for StreamSettings {
    fn default() -> Self {
        Self {
            margin: 4.0,
            look_ahead: 0.1,
            prefetch_margin: 16.0,
            prefetch_ahead: 0.5,
            unload_delay: 2.0,
        }
    }
}

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $max:ident $unit:literal,)*) => {
        impl StreamSettings {
            $(
                $(#[$doc])*
                #[must_use]
                pub fn $name(self, $name: f32) -> Self {
                    Self { $name, ..self }
                }
            )*

            pub(crate) fn check(&self) -> Result<(), StreamError> {
                $(check_range(stringify!($name), self.$name, $max, $unit)?;)*
                Ok(())
            }
        }
    };
}

settings! {
    /// Metres around a mover that are loaded, beyond what a step can reach. Its own queries, such as
    /// a wheel's ray, see that far. Default: 4.
    margin: MAX_DISTANCE "m",
    /// Seconds along a mover's velocity that are loaded. Default: 0.1.
    look_ahead: MAX_TIME "s",
    /// Metres beyond the loaded place in which tiles are read in the background. Default: 16.
    prefetch_margin: MAX_DISTANCE "m",
    /// Further seconds along a mover's velocity for which tiles are read in the background. Default: 0.5.
    prefetch_ahead: MAX_TIME "s",
    /// Seconds of simulated time that an object stays after the last mover has left. Default: 2.
    unload_delay: MAX_TIME "s",
}

pub(crate) fn check_range(
    field: &str,
    value: f32,
    max: f32,
    unit: &str,
) -> Result<(), StreamError> {
    require((0.0..=max).contains(&value), field, value, format_args!("from 0 to {max} {unit}"))
}
