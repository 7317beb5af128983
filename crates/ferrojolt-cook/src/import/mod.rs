//! Reads files. Each format has a module of its own.

mod fbx;
mod format;
mod gltf;
mod heights;
mod input;
mod obj;
mod ply;
mod polygon;
mod stl;
mod text;

pub use format::Format;

use crate::error::{Error, Result, bail};
use crate::model::Source;
use crate::{CookOptions, FileRead, Model};
use format::Reader;
use input::{Input, read_file};
use std::path::Path;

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
            warn_of_encoding(&mut model);
            Source::Model(model)
        }
        Reader::Heights(read) => {
            let mut map = heights::of_samples(read(input)?, options)?;
            map.report.files_read.push(file);
            Source::HeightMap(map)
        }
    })
}

fn warn_of_encoding(model: &mut Model) {
    let parts = model.parts.iter().flat_map(|part| &part.names);
    let objects = parts.chain(model.nodes.iter().map(|node| &node.name)).map(|name| &**name);
    let mut names = objects.chain(model.materials.names.iter().map(String::as_str));
    if let Some(name) = names.find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        let warning = format!(
            "the name {name:?} is in another encoding than UTF-8, so letters are lost; save the file as UTF-8"
        );
        model.warn(&warning);
    }
}

/// See [`Model::suspect_size`].
const SUSPECT_SIZE: f64 = 50.0;
