//! The limits on inputs. A declared count is checked against them, and against the size of its
//! file, before anything is allocated for it.

use crate::error::{Result, bail};

/// The size of one file in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 32;
/// The triangles of a model, after triangulation and instancing.
pub const MAX_TRIANGLES: u64 = ferrojolt::limits::MAX_MESH_TRIANGLES as u64;
/// The vertices of a model.
pub const MAX_VERTICES: u64 = 3 * MAX_TRIANGLES;
/// The corners of one polygon. Clipping its ears can take time with their square.
pub const MAX_POLYGON_CORNERS: u64 = 1 << 14;
/// The objects, groups, solids, placed meshes, colliders or convex pieces of a model.
pub const MAX_PARTS: u64 = 1 << 20;
/// The materials of a model.
pub const MAX_MATERIALS: u64 = u16::MAX as u64;
/// The length of the name of a part or a material, in bytes.
pub const MAX_NAME_BYTES: u64 = 1024;
/// The samples of a height map.
pub const MAX_SAMPLES: u64 = 16_385 * 16_385;
/// The samples in the square tiles of a height map, beyond four times its own.
pub(crate) const MAX_PADDING: u64 = 1 << 27;
/// The samples under all triangles' bounds, when a model is sampled for a height field.
pub(crate) const MAX_SAMPLING_WORK: u64 = 1 << 32;
/// The voxels in all triangles' bounds, for a decomposition.
#[cfg(feature = "decomposition")]
pub(crate) const MAX_VOXEL_WORK: u64 = 1 << 30;
/// The bytes that compressed geometry or a TIFF may unpack to, for each byte of its files.
pub const MAX_INFLATION: u64 = 4096;
/// The morph targets of one primitive that have a weight.
pub const MAX_MORPH_TARGETS: u64 = 256;
/// The nodes above a node of an FBX.
pub const MAX_FBX_DEPTH: u32 = 1024;
/// The size of a coordinate, in a file and after its transforms.
pub const MAX_COORDINATE: f64 = 1e12;
/// The side of a tile in metres. With the triangles that overhang it, it must fit in one shape.
pub const MAX_TILE_SIZE: f64 = 1500.0;

pub(crate) fn at_most(what: &str, count: impl TryInto<u64>, limit: u64) -> Result<()> {
    match count.try_into().unwrap_or(u64::MAX) {
        count if count > limit => bail!("the number of {what} is {count}, must be at most {limit}"),
        _ => Ok(()),
    }
}
