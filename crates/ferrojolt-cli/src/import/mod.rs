//! Reads files. Each format has a module of its own.

mod gltf;
mod height_map;
mod obj;
mod ply;
mod stl;
mod text;

pub(crate) use height_map::HeightMap;

use crate::error::{Error, Result, bail};
use crate::limits::{MAX_FILE_BYTES, at_most};
use crate::{CookOptions, Model};
use std::io::Read;
use std::path::{Path, PathBuf};
use twox_hash::XxHash3_64;

/// A kind of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `.obj`
    Obj,
    /// `.gltf` and `.glb`
    Gltf,
    /// `.stl`
    Stl,
    /// `.ply`
    Ply,
    /// `.png`
    Png,
    /// `.r16` and `.raw`: unsigned 16-bit heights.
    R16,
    /// `.r32`: 32-bit floating-point heights.
    R32,
}

impl Format {
    /// The format that the extension of `path` names, in any case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        Some(match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "obj" => Self::Obj,
            "gltf" | "glb" => Self::Gltf,
            "stl" => Self::Stl,
            "ply" => Self::Ply,
            "png" => Self::Png,
            "r16" | "raw" => Self::R16,
            "r32" => Self::R32,
            _ => return None,
        })
    }
}

/// A file that a result depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileRead {
    /// As it was opened.
    pub path: PathBuf,
    /// XXH3-64 of the bytes that were read.
    #[doc(hidden)]
    pub hash: u64,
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

pub(crate) struct Input<'a> {
    format: Format,
    bytes: Vec<u8>,
    file: FileRead,
    options: &'a CookOptions,
}

impl<'a> Input<'a> {
    pub fn open(path: &Path, options: &'a CookOptions) -> Result<Self> {
        let Some(format) = Format::of(path) else {
            std::fs::metadata(path).map_err(Error::new)?;
            bail!(
                "the format is unsupported: the extension must be obj, gltf, glb, stl, ply, png, r16, raw or r32"
            );
        };
        let (bytes, file) = read_file(path)?;
        if bytes.is_empty() {
            bail!("the file is empty");
        } else if bytes.starts_with(b"version https://git-lfs") {
            bail!("this is a Git LFS pointer; run `git lfs pull` to get the file itself");
        }
        Ok(Self { format, bytes, file, options })
    }
}

pub(crate) enum Source {
    Model(Model),
    HeightMap(HeightMap),
}

pub(crate) fn read(Input { format, bytes, file, options }: Input) -> Result<Source> {
    let mut model = match format {
        Format::Obj => obj::read(&bytes)?,
        Format::Gltf => gltf::read(&bytes, &file.path, options.buffer_root.as_deref())?,
        Format::Stl => stl::read(&bytes)?,
        Format::Ply => ply::read(&bytes)?,
        Format::Png | Format::R16 | Format::R32 => {
            let mut map = height_map::read(&bytes, format, options)?;
            map.report.files_read.push(file);
            return Ok(Source::HeightMap(map));
        }
    };
    model.format = Some(format);
    model.files_read.insert(0, file);
    Ok(Source::Model(model))
}
