//! Reads a file and cooks it.

use crate::error::Result;
use crate::model::Source;
use crate::{CookOptions, Cooked, CookedPack, cook, import};
use std::path::Path;

/// Reads a model or a height map, by its extension, and makes one shape of it.
pub fn cook_file(path: impl AsRef<Path>, options: &CookOptions) -> Result<Cooked> {
    options.check()?;
    with_source(path.as_ref(), options, |source| cook::shape(source, options))
}

/// Reads a model or a height map of any extent, and cuts it into tiles of `tile_size` metres, for
/// streaming. The tiles are cooked on rayon's threads, and the bytes do not depend on their number.
pub fn cook_pack(
    path: impl AsRef<Path>,
    tile_size: f64,
    options: &CookOptions,
) -> Result<CookedPack> {
    options.check_for_pack(tile_size)?;
    with_source(path.as_ref(), options, |source| cook::pack(source, tile_size, options))
}

fn with_source<T>(
    path: &Path,
    options: &CookOptions,
    cook: impl FnOnce(Source) -> Result<T>,
) -> Result<T> {
    import::read(path, options).and_then(cook).map_err(|error| error.in_file(path))
}
