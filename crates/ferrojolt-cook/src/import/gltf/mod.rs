//! glTF 2 and GLB. Images are never opened.

mod accessor;
mod buffers;
mod draco;
mod mesh;
mod meshopt;
mod scene;
mod tree;

use super::input::Input;
use super::text;
use crate::Model;
use crate::error::{Error, Place, Result, bail, quote};
use crate::gltf::{physics, schema};
use accessor::Accessors;
use buffers::Buffers;
use schema::{Document, Preamble};

/// The extensions that are read.
const READ: [&str; 12] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_collision_shapes",
    "KHR_draco_mesh_compression",
    "KHR_implicit_shapes",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_physics_rigid_bodies",
    "OMI_collider",
    "OMI_physics_body",
    "OMI_physics_joint",
    "OMI_physics_shape",
];

pub(super) fn read(Input { bytes: file, path, options }: Input) -> Result<Model> {
    let (json, chunk) =
        if file.starts_with(b"glTF") { buffers::split_glb(file)? } else { (file, None) };
    let document = parse(&text::decode(json))?;
    document.extensions_required.iter().try_for_each(|name| check_extension(name))?;
    let buffers = Buffers::new(&document, chunk, path, options.buffer_root.as_deref());
    buffers.total_size.set(file.len());
    let accessors = Accessors::new(&document, &buffers);
    let mut model = scene::read(&document, &accessors)?;
    let unread = |name: &&String| is_physics(name) && !READ.contains(&name.as_str());
    // Only a few, since each is compared with all earlier warnings.
    for name in document.extensions_used.iter().filter(unread).take(8) {
        model.warn(&format!("the physics in {} is left out", quote(name.as_bytes())));
    }
    Ok(Model { files_read: buffers.files_read.take(), ..model })
}

fn is_physics(extension: &str) -> bool {
    ["physics", "colli", "rigid"].iter().any(|word| extension.contains(word))
}

fn parse(json: &str) -> Result<Document> {
    let broken = |error: serde_json::Error| {
        let cause = error.to_string().replace(&format!(" line {}", error.line()), "");
        Error::new(cause).within("the glTF's JSON is broken").at(Place::Line(error.line()))
    };
    // Version 1 has another layout, so its version is read alone.
    let version = serde_json::from_str::<Preamble>(json).map_err(broken)?.asset.version;
    if version.split('.').next() != Some("2") {
        bail!("the glTF version is {}, must be 2", quote(version.as_bytes()));
    }
    serde_json::from_str(json).map_err(broken)
}

fn check_extension(name: &str) -> Result<()> {
    const FOR_SHOW: [&str; 9] = [
        "material",
        "texture",
        "technique",
        "light",
        "animation",
        "audio",
        "xmp",
        "visibility",
        "interactivity",
    ];
    if READ.contains(&name)
        || name.starts_with("OMI_physics")
        || FOR_SHOW.iter().any(|word| name.contains(word))
    {
        return Ok(());
    }
    let advice = if name.contains("compression") { "uncompressed" } else { "without it" };
    bail!(
        "the required extension {} is unsupported; export the model {advice}",
        quote(name.as_bytes())
    )
}
