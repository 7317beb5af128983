//! Primitives that `KHR_draco_mesh_compression` packs.

use super::schema::Draco;
use crate::error::{Result, bail, fault};
use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

/// Three vertices with normals, tangents, colours, skins and several sets of UVs.
const MAX_BYTES_PER_TRIANGLE: u64 = 3 * 256;

pub(super) struct Decoded<'a> {
    mesh: Mesh,
    extension: &'a Draco,
}

impl<'a> Decoded<'a> {
    /// `triangles` is the most that the glTF says it holds.
    pub fn new(extension: &'a Draco, packed: &[u8], triangles: usize) -> Result<Self> {
        let triangles = triangles as u64;
        let limits = DecodeLimits::default()
            .with_max_faces(triangles)
            .with_max_decoded_bytes((triangles + 1) * MAX_BYTES_PER_TRIANGLE);
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh)
            .map_err(|error| fault!("its Draco data cannot be read: {error}"))?;
        Ok(Self { mesh, extension })
    }

    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|corner| corner.0 as usize))
    }

    /// `width` numbers for each vertex, if the attribute is among those that are packed.
    pub fn attribute(&self, name: &str, width: usize) -> Result<Option<Vec<f32>>> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        match self.mesh.attribute_by_unique_id(id) {
            Some(attribute) if usize::from(attribute.num_components()) == width => {
                Ok(Some(attribute.read_f32s(self.mesh.num_points(), width)))
            }
            _ => bail!("its Draco data has no attribute {id} of {width} components for {name}"),
        }
    }
}
