//! Reads Jolt's packed mesh tree. `docs/shape-cooking.md` gives the layout.

use super::GRID_STEPS;
use crate::geometry::bounds::Bounds;
use crate::geometry::{Marks, begin_record};
use crate::id::SubShapeId;
use crate::stored::{Plain, Put};
use glam::{DVec3, UVec3, Vec3};

pub(super) const ROOT_AT: usize = 24;
pub(super) const ID_BITS_AT: usize = 28;
pub(super) const GRID_AT: usize = 32;
pub(super) const HEADER_SIZE: usize = 56;
pub(super) const NODE_SIZE: usize = 64;
pub(super) const NODE_BOUNDS_SIZE: usize = 48;
/// A block holds four triangles: their first, second and third corners, then their flags.
pub(super) const BLOCK_SIZE: usize = 16;
pub(super) const VERTEX_SIZE: usize = 8;
pub(super) const MATERIAL_MASK: u8 = 0x1f;
/// Jolt's walk has 128 stack entries, and each level leaves up to three behind.
pub(super) const MAX_LEVELS: u32 = 42;
pub(super) const MAX_LEAF_TRIANGLES: usize = 8;
/// The largest finite half-precision float, which also fills the box of an empty slot.
pub(super) const MAX_HALF: u16 = 0x7bff;
const TRIANGLE_ID_BITS: u32 = 3;
const SUBTYPE: u8 = 12;
/// A tag of a two-sided mesh has the active edges of its triangle's back from this bit on.
pub(super) const BACK_EDGES_AT: u32 = 29;

/// A node's link to a node, a leaf or nothing.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Link(pub u32);

impl Link {
    pub const EMPTY: Self = Self(0xf000_0000);
    /// The first offset that a link cannot hold.
    pub const REACH: usize = 1 << 30;

    /// To a node if `triangle_count` is zero.
    pub fn new(offset: usize, triangle_count: usize) -> Self {
        Self((triangle_count << 28 | (offset / 4)) as u32)
    }

    pub fn offset(self) -> usize {
        (self.0 & 0x0fff_ffff) as usize * 4
    }

    /// Zero for a node.
    pub fn triangle_count(self) -> usize {
        (self.0 >> 28) as usize
    }
}

/// The first word of a leaf.
#[derive(Clone, Copy)]
pub(super) struct LeafHeader(pub u32);

impl LeafHeader {
    pub fn new(vertex_distance: usize, blocks_before_tags: usize) -> Self {
        Self((blocks_before_tags << 29 | (vertex_distance / 4)) as u32)
    }

    /// From the leaf to the vertex that its corner indices count from.
    pub fn vertex_distance(self) -> usize {
        (self.0 & 0x1fff_ffff) as usize * 4
    }

    /// How many blocks lie before the tags. Zero if there are no tags.
    pub fn blocks_before_tags(self) -> usize {
        (self.0 >> 29) as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tree<'a> {
    pub bytes: &'a [u8],
    pub material_count: usize,
    /// Each triangle must have a tag below this, if it is not zero.
    pub user_data_count: usize,
    /// Each triangle must then have a tag.
    pub two_sided: bool,
}

pub(crate) struct Label {
    pub material: usize,
    /// The triangle's index in the caller's list.
    pub tag: Option<u32>,
}

impl<'a> Tree<'a> {
    /// What comes before the tree in Jolt's record.
    pub fn record_prefix(&self) -> Vec<u8> {
        let marks = Marks { two_sided: self.two_sided, ..Marks::default() };
        let mut prefix = begin_record(SUBTYPE, marks);
        prefix.put(self.bytes.len() as u32);
        prefix
    }

    pub(super) fn get<T: Plain>(&self, offset: usize) -> Option<T> {
        self.bytes.get(offset..offset.checked_add(T::SIZE)?).map(T::read)
    }

    /// The bits of a tag that hold the triangle's index.
    pub(super) fn index_mask(&self) -> u32 {
        if self.two_sided { (1 << BACK_EDGES_AT) - 1 } else { u32::MAX }
    }

    pub(super) fn root(&self) -> Link {
        Link(u32::read(&self.bytes[ROOT_AT..]))
    }

    pub fn bounds(&self) -> Bounds {
        let [min, max] = <[Vec3; 2]>::read(self.bytes).map(|corner| corner.as_dvec3());
        Bounds { min, max }
    }

    /// The box that the vertex integers span.
    pub(super) fn grid(&self) -> Bounds {
        let [offset, step] = <[Vec3; 2]>::read(&self.bytes[GRID_AT..]).map(|v| v.as_dvec3());
        Bounds { min: offset, max: offset + step * GRID_STEPS }
    }

    pub fn id_bits(&self) -> u32 {
        u32::from(self.bytes[ID_BITS_AT]) + TRIANGLE_ID_BITS
    }

    /// For an id from another shape, `None` or an arbitrary label.
    pub fn label(&self, id: SubShapeId) -> Option<Label> {
        let (leaf, rest) = id.pop(self.id_bits() - TRIANGLE_ID_BITS);
        let (leaf, triangle) = (leaf as usize * 4, rest.pop(TRIANGLE_ID_BITS).0 as usize);
        let flags: u8 = self.get(leaf + 4 + triangle / 4 * BLOCK_SIZE + 12 + triangle % 4)?;
        let tag = match LeafHeader(self.get(leaf)?).blocks_before_tags() {
            0 => None,
            blocks => Some(self.get(leaf + 4 + blocks * BLOCK_SIZE + 4 * triangle)?),
        };
        let tag = tag.map(|tag: u32| tag & self.index_mask());
        Some(Label { material: usize::from(flags & MATERIAL_MASK), tag })
    }

    /// For an id from another shape, `None` or an arbitrary triangle.
    pub fn triangle(&self, id: SubShapeId) -> Option<[DVec3; 3]> {
        let (leaf, rest) = id.pop(self.id_bits() - TRIANGLE_ID_BITS);
        self.corners(leaf as usize * 4, rest.pop(TRIANGLE_ID_BITS).0 as usize)
    }

    fn corners(&self, leaf: usize, triangle: usize) -> Option<[DVec3; 3]> {
        let [offset, step] = <[Vec3; 2]>::read(&self.bytes[GRID_AT..]).map(|v| v.as_dvec3());
        let vertices = leaf.checked_add(LeafHeader(self.get(leaf)?).vertex_distance())?;
        let [a, b, c] = [0, 4, 8].map(|corner| {
            let index: u8 =
                self.get(leaf + 4 + triangle / 4 * BLOCK_SIZE + triangle % 4 + corner)?;
            let [xy, zy] = self.get(vertices.checked_add(usize::from(index) * VERTEX_SIZE)?)?;
            Some(offset + step * unpack_vertex(xy, zy).as_dvec3())
        });
        Some([a?, b?, c?])
    }

    /// The triangles of all leaves whose boxes touch `region`. The tree must be valid.
    pub fn triangles(self, region: Option<Bounds>) -> impl Iterator<Item = [DVec3; 3]> + 'a {
        let mut pending = vec![self.root()];
        let leaves = std::iter::from_fn(move || {
            loop {
                let link = pending.pop()?;
                if link.triangle_count() > 0 {
                    return Some(link);
                }
                let node = &self.bytes[link.offset()..];
                let links = <[u32; 4]>::read(&node[NODE_BOUNDS_SIZE..]).map(Link);
                let wanted = |&slot: &usize| {
                    links[slot] != Link::EMPTY
                        && region.is_none_or(|region| region.overlaps(slot_bounds(node, slot)))
                };
                pending.extend((0..4).filter(wanted).map(|slot| links[slot]));
            }
        });
        leaves.flat_map(move |link| {
            (0..link.triangle_count())
                .filter_map(move |triangle| self.corners(link.offset(), triangle))
        })
    }
}

fn unpack_vertex(xy: u32, zy: u32) -> UVec3 {
    const LOW: u32 = (1 << 21) - 1;
    UVec3::new(xy & LOW, xy >> 21 | (zy >> 21) << 11, zy & LOW)
}

fn slot_bounds(node: &[u8], slot: usize) -> Bounds {
    let corner = |first: usize| {
        DVec3::from_array(
            [0, 1, 2].map(|axis| widen_half(u16::read(&node[(first + axis) * 8 + slot * 2..]))),
        )
    };
    Bounds { min: corner(0), max: corner(3) }
}

/// Reads a finite half-precision float, by putting its bits in an `f32` and mending the exponent.
pub(super) fn widen_half(half: u16) -> f64 {
    let bits = u32::from(half & 0x8000) << 16 | u32::from(half & 0x7fff) << 13;
    f64::from(f32::from_bits(bits)) * (1u128 << 112) as f64
}
