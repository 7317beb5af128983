//! Reads files. Each format has a module of its own.

mod format;
mod gltf;
mod height_map;
mod obj;
mod ply;
mod polygon;
mod stl;
mod text;

pub use format::Format;

use crate::error::{Error, Result, bail};
use crate::limits::{MAX_FILE_BYTES, at_most};
use crate::model::Source;
use crate::{CookOptions, FileRead, Model};
use format::Reader;
use std::io::Read;
use std::path::Path;
use twox_hash::XxHash3_64;

impl Model {
    /// Reads a model, by its extension. Of the `options`, only [`CookOptions::buffer_root`] counts here.
    pub fn read(path: impl AsRef<Path>, options: &CookOptions) -> Result<Self> {
        let path = path.as_ref();
        let model = read(path, options).and_then(|source| match source {
            Source::Model(model) => Ok(model),
            Source::HeightMap(_) => bail!("this is a height map, not a model"),
        });
        model.map_err(|error| error.in_file(path))
    }
}

impl FileRead {
    /// Reads `path` now, to tell whether it has changed.
    #[doc(hidden)]
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(read_file(path).map_err(|error| error.in_file(path))?.1)
    }
}

fn read_file(path: &Path) -> Result<(Vec<u8>, FileRead)> {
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
struct Input<'a> {
    bytes: &'a [u8],
    path: &'a Path,
    options: &'a CookOptions,
}

pub(crate) fn read(path: &Path, options: &CookOptions) -> Result<Source> {
    let Some(format) = Format::of(path) else {
        std::fs::metadata(path).map_err(Error::new)?;
        let extensions: Vec<&str> = Format::all().flat_map(Format::extensions).copied().collect();
        bail!("the format is unsupported: the extension must be one of {}", extensions.join(", "));
    };
    let (bytes, file) = read_file(path)?;
    if bytes.is_empty() {
        bail!("the file is empty");
    } else if bytes.starts_with(b"version https://git-lfs") {
        bail!("this is a Git LFS pointer; run `git lfs pull` to get the file itself");
    }
    let input = Input { bytes: &bytes, path, options };
    Ok(match format.reader() {
        Reader::Model(read) => {
            let mut model = read(input)?;
            model.files_read.insert(0, file);
            model.suspect_size.get_or_insert(SUSPECT_SIZE);
            Source::Model(model)
        }
        Reader::Heights(read) => {
            let mut map = height_map::of_samples(read(input)?, options)?;
            map.report.files_read.push(file);
            Source::HeightMap(map)
        }
    })
}

/// See [`Model::suspect_size`].
const SUSPECT_SIZE: f64 = 50.0;
