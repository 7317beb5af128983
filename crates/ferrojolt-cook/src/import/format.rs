//! The one table of formats.

use super::heights::{Samples, png, raw, tiff};
use super::input::Input;
use super::{fbx, gltf, obj, ply, stl};
use crate::Model;
use crate::error::Result;
use std::path::Path;

pub(super) enum Reader {
    Model(fn(Input) -> Result<Model>),
    Heights(fn(Input) -> Result<Samples>),
}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident [$($extension:literal),+] $reader:expr;)*) => {
        /// A kind of input.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $name,)*
        }

        impl Format {
            /// Every format.
            pub fn all() -> impl Iterator<Item = Self> {
                [$(Self::$name),*].into_iter()
            }

            /// In lower case, and without the dot.
            pub fn extensions(self) -> &'static [&'static str] {
                match self {
                    $(Self::$name => &[$($extension),+],)*
                }
            }

            pub(super) fn reader(self) -> Reader {
                match self {
                    $(Self::$name => $reader,)*
                }
            }
        }
    };
}

formats! {
    /// Wavefront OBJ.
    Obj ["obj"] Reader::Model(obj::read);
    /// glTF 2 and GLB.
    Gltf ["gltf", "glb"] Reader::Model(gltf::read);
    /// STL.
    Stl ["stl"] Reader::Model(stl::read);
    /// PLY.
    Ply ["ply"] Reader::Model(ply::read);
    /// A height map in a PNG.
    Png ["png"] Reader::Heights(png::read);
    /// 16-bit heights without a header.
    R16 ["r16", "raw"] Reader::Heights(raw::read_r16);
    /// 32-bit floating-point heights without a header.
    R32 ["r32"] Reader::Heights(raw::read_r32);
    /// FBX, binary and ASCII.
    Fbx ["fbx"] Reader::Model(fbx::read);
    /// A height map in a TIFF or GeoTIFF.
    Tiff ["tif", "tiff"] Reader::Heights(tiff::read);
}

impl Format {
    /// The format that the extension of `path` names, in any case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?.to_str()?.to_ascii_lowercase();
        Self::all().find(|format| format.extensions().contains(&&*extension))
    }
}
