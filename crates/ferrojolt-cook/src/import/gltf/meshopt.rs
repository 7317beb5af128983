//! Buffer views that `EXT_meshopt_compression` or `KHR_meshopt_compression` packs.

use super::schema::Meshopt;
use crate::error::{Result, bail, fault, quote};

/// `view.count` times its stride must be a size that may be allocated.
pub(super) fn decode(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (view.count, view.byte_stride);
    let narrow = |indices: Vec<u32>| {
        indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect()
    };
    let decoded = match (&*view.mode, stride) {
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => {
            meshopt::decode_index_buffer(packed, count).map(narrow)
        }
        ("INDICES", 2 | 4) => meshopt::decode_index_sequence(packed, count).map(narrow),
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => DECODERS[stride / 4 - 1](packed, count),
        (mode, _) => bail!(
            "meshopt has no mode {} for {count} elements of {stride} bytes",
            quote(mode.as_bytes())
        ),
    };
    let mut bytes = decoded.map_err(|_| fault!("its meshopt data is broken"))?;
    match (view.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => {}
        ("EXPONENTIAL", _) => {
            filter(
                &mut bytes,
                u32::from_le_bytes,
                u32::to_le_bytes,
                meshopt::decode_filter_exp::<1>,
            );
        }
        ("QUATERNION", 8) => {
            filter(&mut bytes, i16::from_le_bytes, i16::to_le_bytes, meshopt::decode_filter_quat);
        }
        (name, _) => bail!(
            "the meshopt filter {} is not for positions or transforms",
            quote(name.as_bytes())
        ),
    }
    Ok(bytes)
}

/// Runs a filter on elements of `N` components of `W` bytes.
fn filter<T, const W: usize, const N: usize>(
    bytes: &mut Vec<u8>,
    read: fn([u8; W]) -> T,
    write: fn(T) -> [u8; W],
    decode: fn(&mut [[T; N]]),
) {
    let mut components: Vec<T> = bytes.as_chunks().0.iter().copied().map(read).collect();
    decode(components.as_chunks_mut().0);
    *bytes = components.into_iter().flat_map(write).collect();
}

#[derive(Clone)]
struct Vertex<const WORDS: usize>([[u8; 4]; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([[0; 4]; WORDS])
    }
}

fn vertices<const WORDS: usize>(packed: &[u8], count: usize) -> meshopt::Result<Vec<u8>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(packed, count)?;
    Ok(vertices.iter().flat_map(|vertex| vertex.0.as_flattened()).copied().collect())
}

type Decoder = fn(&[u8], usize) -> meshopt::Result<Vec<u8>>;

macro_rules! decoders {
    ($($words:literal)*) => { [$(vertices::<$words>),*] };
}

/// The crate takes the stride from a type, so each stride has a function.
const DECODERS: [Decoder; 64] = decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36
    37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
