//! The parts of a glTF document that bear on collision. Everything else is ignored.

use super::whole::Whole;
use crate::error::{Result, fault};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

/// The fields in brackets hold integers.
macro_rules! objects {
    ($($name:ident
        $([$($(#[$whole_attribute:meta])* $whole:ident: $whole_kind:ty),* $(,)?])?
        { $($(#[$attribute:meta])* $field:ident: $kind:ty),* $(,)? }
    )*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        pub(crate) struct $name {
            $($($(#[$whole_attribute])* #[serde(deserialize_with = "Whole::read")] pub $whole: $whole_kind,)*)?
            $($(#[$attribute])* pub $field: $kind,)*
        }
    )*};
}

/// Accessors by their meaning.
pub(crate) type Attributes = BTreeMap<String, usize>;

objects! {
    Document [#[serde(default)] scene: Option<usize>] {
        #[serde(default)] extensions_required: Vec<String>,
        #[serde(default)] extensions_used: Vec<String>,
        #[serde(default)] extensions: DocumentExtensions,
        #[serde(default)] scenes: Vec<Scene>,
        #[serde(default)] nodes: Vec<Node>,
        #[serde(default)] meshes: Vec<Mesh>,
        #[serde(default)] skins: Vec<Skin>,
        #[serde(default)] materials: Vec<Material>,
        #[serde(default)] accessors: Vec<Accessor>,
        #[serde(default)] buffer_views: Vec<View>,
        #[serde(default)] buffers: Vec<Buffer>,
    }
    Preamble { asset: Asset }
    Asset { version: String }
    Scene [#[serde(default)] nodes: Vec<usize>] {}
    Node [
        #[serde(default)] children: Vec<usize>,
        #[serde(default)] mesh: Option<usize>,
        #[serde(default)] skin: Option<usize>,
    ] {
        name: Option<String>,
        weights: Option<Vec<f64>>,
        matrix: Option<Box<[f64; 16]>>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: Option<Box<NodeExtensions>>,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(rename = "KHR_physics_rigid_bodies")] khr_body: Option<Body>,
        #[serde(rename = "OMI_physics_body")] omi_body: Option<Body>,
        #[serde(rename = "OMI_physics_shape", alias = "OMI_collider")] omi_shape: Option<Collider>,
        #[serde(rename = "OMI_physics_joint")] omi_joint: Option<IgnoredAny>,
    }
    Instancing [attributes: Attributes] {}
    Skin [joints: Vec<usize>, #[serde(default)] inverse_bind_matrices: Option<usize>] {}
    Mesh {
        name: Option<String>,
        #[serde(default)] primitives: Vec<Primitive>,
        #[serde(default)] weights: Vec<f64>,
    }
    Primitive [
        attributes: Attributes,
        #[serde(default)] indices: Option<usize>,
        #[serde(default)] material: Option<usize>,
        #[serde(default)] mode: Option<u32>,
        #[serde(default)] targets: Vec<Attributes>,
    ] { #[serde(default)] extensions: PrimitiveExtensions }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco [buffer_view: usize, attributes: BTreeMap<String, u32>] {}
    Material { name: Option<String> }
    Accessor [
        #[serde(default)] buffer_view: Option<usize>,
        #[serde(default)] byte_offset: usize,
        component_type: u32,
        count: usize,
    ] {
        #[serde(default)] normalized: bool,
        #[serde(rename = "type")] kind: String,
        sparse: Option<Sparse>,
    }
    Sparse [count: usize] { indices: SparseIndices, values: SparseValues }
    SparseIndices [buffer_view: usize, #[serde(default)] byte_offset: usize, component_type: u32] {}
    SparseValues [buffer_view: usize, #[serde(default)] byte_offset: usize] {}
    View [
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        #[serde(default)] byte_stride: Option<usize>,
    ] { #[serde(default)] extensions: ViewExtensions }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<Meshopt>>,
    }
    Meshopt [
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
    ] { mode: String, filter: Option<String> }
    Buffer { uri: Option<String> }
}

// Khronos's and OMI's physics, with the earlier drafts that exporters still write. OMI writes -1 for none.
objects! {
    DocumentExtensions {
        #[serde(default, rename = "KHR_implicit_shapes", alias = "KHR_collision_shapes")] khr_shapes: Shapes,
        #[serde(default, rename = "KHR_physics_rigid_bodies")] khr_bodies: Bodies,
        #[serde(default, rename = "OMI_physics_shape", alias = "OMI_collider")] omi_shapes: Shapes,
        #[serde(default, rename = "OMI_physics_body")] omi_bodies: Bodies,
    }
    Shapes { #[serde(default, alias = "colliders")] shapes: Vec<Shape> }
    Shape {
        #[serde(rename = "type")] kind: String,
        #[serde(default)] is_trigger: bool,
        #[serde(rename = "box", alias = "sphere", alias = "capsule", alias = "cylinder", alias = "plane")]
        #[serde(alias = "convex", alias = "hull", alias = "trimesh")]
        nested: Option<Dimensions>,
        #[serde(flatten)] flat: Dimensions,
    }
    Dimensions [#[serde(default)] mesh: Option<i64>] {
        size: Option<[f64; 3]>,
        radius: Option<f64>,
        radius_top: Option<f64>,
        radius_bottom: Option<f64>,
        height: Option<f64>,
        size_x: Option<f64>,
        size_z: Option<f64>,
    }
    Bodies { #[serde(default)] physics_materials: Vec<PhysicsMaterial> }
    PhysicsMaterial {
        name: Option<String>,
        static_friction: Option<f64>,
        dynamic_friction: Option<f64>,
        restitution: Option<f64>,
    }
    Body {
        #[serde(rename = "type")] kind: Option<String>,
        motion: Option<Motion>,
        collider: Option<Collider>,
        trigger: Option<Collider>,
        joint: Option<IgnoredAny>,
    }
    Motion { #[serde(rename = "type")] kind: Option<String> }
    Collider [
        #[serde(default, alias = "collider")] shape: Option<i64>,
        #[serde(default)] physics_material: Option<i64>,
        #[serde(default)] collision_filter: Option<i64>,
    ] { geometry: Option<Geometry> }
    Geometry [
        #[serde(default)] shape: Option<i64>,
        #[serde(default)] node: Option<usize>,
        #[serde(default)] mesh: Option<usize>,
    ] { #[serde(default)] convex_hull: bool }
}

/// Follows an index that the file gave.
pub(crate) fn get<'a, T>(list: &'a [T], what: &str, index: usize) -> Result<&'a T> {
    list.get(index)
        .ok_or_else(|| fault!("{what} {index} is out of range: there are {}", list.len()))
}
