//! The parts of a glTF document that bear on collision. Everything else is ignored.

use crate::error::{Result, fault};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        pub(super) struct $name {
            $($(#[$attribute])* pub $field: $kind,)*
        }
    )*};
}

objects! {
    Document {
        #[serde(default)] extensions_required: Vec<String>,
        scene: Option<usize>,
        #[serde(default)] scenes: Vec<Scene>,
        #[serde(default)] nodes: Vec<Node>,
        #[serde(default)] meshes: Vec<Mesh>,
        #[serde(default)] materials: Vec<Material>,
        #[serde(default)] accessors: Vec<Accessor>,
        #[serde(default)] buffer_views: Vec<View>,
        #[serde(default)] buffers: Vec<Buffer>,
    }
    Preamble { asset: Asset }
    Asset { version: String }
    Scene { #[serde(default)] nodes: Vec<usize> }
    Node {
        name: Option<String>,
        #[serde(default)] children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<IgnoredAny>,
        matrix: Option<Box<[f64; 16]>>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: Option<NodeExtensions>,
    }
    NodeExtensions { #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing> }
    Instancing { attributes: BTreeMap<String, usize> }
    Mesh { name: Option<String>, #[serde(default)] primitives: Vec<Primitive> }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        #[serde(default)] targets: Vec<IgnoredAny>,
    }
    Attributes { #[serde(rename = "POSITION")] position: Option<usize> }
    Material { name: Option<String> }
    Accessor {
        buffer_view: Option<usize>,
        #[serde(default)] byte_offset: usize,
        component_type: u32,
        #[serde(default)] normalized: bool,
        count: usize,
        #[serde(rename = "type")] kind: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseIndices, values: SparseValues }
    SparseIndices { buffer_view: usize, #[serde(default)] byte_offset: usize, component_type: u32 }
    SparseValues { buffer_view: usize, #[serde(default)] byte_offset: usize }
    View {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
    }
    Buffer { uri: Option<String> }
}

/// Follows an index that the file gave.
pub(super) fn get<'a, T>(list: &'a [T], what: &str, index: usize) -> Result<&'a T> {
    list.get(index)
        .ok_or_else(|| fault!("{what} {index} is out of range: there are {}", list.len()))
}
