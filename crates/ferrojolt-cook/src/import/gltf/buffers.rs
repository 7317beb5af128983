//! Finds the bytes of a glTF: in a GLB's chunks, in data URIs, and in files that it may read.

use super::schema::{Document, get};
use crate::FileRead;
use crate::error::{Error, Place, Result, bail, fault, quote};
use crate::import::input::read_file;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The JSON and the binary chunk of a GLB.
pub(super) fn split_glb(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short =
        |at| fault!("the file is cut short: it has {} bytes", file.len()).at(Place::Offset(at));
    let word = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(|| cut_short(at))?;
        Ok::<_, Error>(u32::from_le_bytes(*bytes) as usize)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(fault!("the GLB version is {version}, must be 2").at(Place::Offset(4)));
    }
    let (mut at, mut json, mut binary) = (12, None, None);
    while at < length {
        let size = word(at)?;
        let chunk =
            file.get(at + 8..).and_then(|rest| rest.get(..size)).ok_or_else(|| cut_short(at))?;
        match &file[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + size;
    }
    let mut json = json.ok_or_else(|| fault!("the GLB has no JSON chunk").at(Place::Offset(12)))?;
    // Some exporters pad it with zeros in place of spaces.
    while let [rest @ .., 0] = json {
        json = rest;
    }
    Ok((json, binary))
}

/// A buffer is loaded when it is first used, so those of animations and images may be missing.
pub(super) struct Buffers<'a> {
    document: &'a Document,
    chunk: Option<&'a [u8]>,
    model: &'a Path,
    root: Option<&'a Path>,
    loaded: Vec<OnceCell<Rc<Vec<u8>>>>,
    /// By real path, so that many buffers cannot load one large file many times.
    files: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
    pub files_read: RefCell<Vec<FileRead>>,
    /// Of the model and the files loaded so far.
    pub total_size: Cell<usize>,
    /// By view, for those that meshopt packs.
    pub unpacked: Vec<OnceCell<Vec<u8>>>,
    pub unpacked_size: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(
        document: &'a Document,
        chunk: Option<&'a [u8]>,
        model: &'a Path,
        root: Option<&'a Path>,
    ) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        let unpacked = vec![OnceCell::new(); document.buffer_views.len()];
        let (files, files_read, total_size, unpacked_size) = Default::default();
        Self {
            document,
            chunk,
            model,
            root,
            loaded,
            files,
            files_read,
            total_size,
            unpacked,
            unpacked_size,
        }
    }

    pub fn get(&self, index: usize) -> Result<&[u8]> {
        let Some(uri) = &get(&self.document.buffers, "buffer", index)?.uri else {
            let chunk = self.chunk.filter(|_| index == 0);
            return chunk
                .ok_or_else(|| fault!("buffer {index} has no uri, and is no GLB's binary chunk"));
        };
        if let Some(bytes) = self.loaded[index].get() {
            return Ok(bytes);
        }
        let bytes = match uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
            true => decode(uri).map(Rc::new),
            false => self.read(uri),
        };
        let bytes = bytes.map_err(|error| {
            error.within(format_args!("buffer {index}, {}", quote(uri.as_bytes())))
        })?;
        Ok(self.loaded[index].get_or_init(|| bytes))
    }

    fn read(&self, uri: &str) -> Result<Rc<Vec<u8>>> {
        let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if relative.starts_with('/') || relative.split('/').next().unwrap_or_default().contains(':')
        {
            bail!("only data URIs and relative paths are read");
        }
        let folder = self.model.parent().unwrap_or(Path::new(""));
        let path = folder.join(relative);
        let real = path.canonicalize().map_err(Error::new)?;
        // A sandbox such as Bazel's links each file, so the folder that the model really lies in counts too.
        let real_model = self.model.canonicalize().map_err(Error::new)?;
        let roots = [Some(&*folder.join(".")), real_model.parent(), self.root]
            .map(|root| root?.canonicalize().ok());
        if !roots.iter().flatten().any(|root| real.starts_with(root)) {
            bail!("it lies outside the model's folder; allow a wider one with --root");
        }
        if let Some(bytes) = self.files.borrow().get(&real) {
            return Ok(bytes.clone());
        }
        let (bytes, file) = read_file(&real)?;
        self.total_size.update(|size| size + bytes.len());
        self.files_read.borrow_mut().push(FileRead { path, ..file });
        Ok(self.files.borrow_mut().entry(real).or_insert(Rc::new(bytes)).clone())
    }
}

fn decode(uri: &str) -> Result<Vec<u8>> {
    let Some((kind, data)) = uri.split_once(',') else { bail!("the data URI has no comma") };
    let data: Vec<u8> = percent_decode_str(data).collect();
    match kind.to_ascii_lowercase().ends_with(";base64") {
        true => BASE64.decode(data).map_err(|error| fault!("the base64 is broken: {error}")),
        false => Ok(data),
    }
}
