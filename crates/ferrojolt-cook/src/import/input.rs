//! The bytes of a file.

use crate::error::{Error, Result, bail};
use crate::limits::{MAX_FILE_BYTES, at_most};
use crate::{CookOptions, FileRead};
use std::io::Read;
use std::path::Path;
use twox_hash::XxHash3_64;

pub(super) fn read_file(path: &Path) -> Result<(Vec<u8>, FileRead)> {
    let metadata = std::fs::metadata(path).map_err(Error::new)?;
    // A pipe or a device might never end.
    if !metadata.is_file() {
        bail!("this is not a regular file");
    }
    at_most("bytes", metadata.len(), MAX_FILE_BYTES)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let file = std::fs::File::open(path).map_err(Error::new)?;
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(Error::new)?;
    let hash = XxHash3_64::oneshot(&bytes);
    Ok((bytes, FileRead { path: path.into(), hash }))
}

/// What a reader is given.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub bytes: &'a [u8],
    pub path: &'a Path,
    pub options: &'a CookOptions,
}
