//! The limits of packs and streamers.

/// The tiles of one pack.
pub const MAX_TILES: usize = 1 << 22;
/// The size of one cooked tile.
pub const MAX_TILE_BYTES: u32 = 1 << 30;
/// The objects of one streamer, tiles included.
pub const MAX_OBJECTS: usize = 1 << 26;
/// How far from the level's origin an object may reach along an axis, in metres.
pub const MAX_COORDINATE: f64 = 1e8;
/// A margin or a radius, in metres.
pub const MAX_DISTANCE: f32 = 1e5;
/// A look-ahead or a delay, in seconds.
pub const MAX_TIME: f32 = 3600.0;
