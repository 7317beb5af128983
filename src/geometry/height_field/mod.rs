//! Height fields, in the packed form that Jolt reads. `docs/shape-cooking.md` gives the layout.
//!
//! A height is first a *level* from 0 to 65,535 across the whole field, and then a few bits within
//! the range of levels of its block.

mod edit;
mod validate;

pub(crate) use edit::{Patch, Source};

use super::bounds::Bounds;
use crate::id::{SubShapeId, bit_length};
use crate::stored::{Plain, Put};
use glam::{DVec3, Vec3};
use std::ops::Range;

const SUBTYPE: u8 = 13;
/// Four minima and four maxima, for two by two cells of one level of the tree.
const QUAD_SIZE: usize = 16;

/// The lowest and the highest level under a cell of the tree.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span(u16, u16);

impl Span {
    /// Jolt's walk leaves the grid unless this stops it.
    const EMPTY: Self = Self(u16::MAX, 0);

    fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }
}

/// Everything about a field but its packed data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    /// As the caller gave them, so that an edit takes heights in the same units.
    pub offset: Vec3,
    pub scale: Vec3,
    /// Level `l` lies at y = `floor + l * step`.
    pub floor: f32,
    pub step: f32,
    /// Along each side, before padding.
    pub sample_count: u32,
    pub block_size: u32,
    pub bits_per_sample: u32,
    pub active_edge_angle: f32,
}

/// Where things lie in the packed data.
#[derive(Clone, Copy)]
struct Layout {
    /// Samples along each side, padded to whole blocks.
    side: usize,
    blocks: usize,
    /// The tree's last level, whose cells are blocks. Level `l` has `2 << l` cells along each side.
    last_level: u32,
    samples_at: usize,
    edges_at: usize,
    size: usize,
}

impl Layout {
    fn of(grid: &Grid) -> Self {
        let blocks = grid.sample_count.div_ceil(grid.block_size) as usize;
        let (side, last_level) =
            (blocks * grid.block_size as usize, bit_length(blocks as u32 - 1) - 1);
        let samples_at = QUAD_SIZE * (quads_above(last_level) + blocks.div_ceil(2).pow(2));
        // Jolt reads a little past the last sample and the last edge.
        let edges_at = samples_at + (side * side * grid.bits_per_sample as usize).div_ceil(8) + 2;
        let size = edges_at + (3 * (side - 1).pow(2)).div_ceil(8) + 1;
        Self { side, blocks, last_level, samples_at, edges_at, size }
    }

    /// How many cells of a level are stored along each side.
    fn cells(&self, level: u32) -> usize {
        if level == self.last_level { self.blocks.next_multiple_of(2) } else { 2 << level }
    }

    fn span_at(&self, level: u32, x: usize, y: usize) -> usize {
        let quad = quads_above(level) + y / 2 * (self.cells(level) / 2) + x / 2;
        QUAD_SIZE * quad + 2 * (y % 2 * 2 + x % 2)
    }
}

fn quads_above(level: u32) -> usize {
    ((1 << (2 * level)) - 1) / 3
}

#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub grid: Grid,
    pub data: &'a [u8],
}

impl<'a> Field<'a> {
    fn reader(self) -> FieldReader<'a> {
        FieldReader { grid: self.grid, layout: Layout::of(&self.grid), data: self.data }
    }

    /// What comes before the packed data in Jolt's record. Materials stay on our side.
    pub fn record_prefix(self) -> Vec<u8> {
        let FieldReader { grid, layout, .. } = self.reader();
        let Span(min, max) = self.reader().whole_span();
        let marks = super::Marks { overhang: self.reader().overhang(), ..Default::default() };
        let mut prefix = super::begin_record(SUBTYPE, marks);
        prefix.put(grid.offset.with_y(grid.floor)).put(grid.scale.with_y(grid.step));
        prefix.put(layout.side as u32).put(grid.block_size).put(grid.bits_per_sample as u8);
        prefix.put([min, max]).put_bytes(&[]).put(0u32).put(true);
        prefix
    }

    pub fn id_bits(self) -> u32 {
        2 * bit_length(self.reader().layout.side as u32 - 1) + 1
    }

    /// The cell that holds the triangle, by its lowest sample.
    pub fn cell(self, id: SubShapeId) -> Option<[u32; 2]> {
        let (index, side) = (id.pop(self.id_bits()).0 / 2, self.reader().layout.side as u32);
        Some([index % side, index / side])
            .filter(|cell| cell.iter().all(|&at| at + 1 < self.grid.sample_count))
    }

    /// `None` for a hole, and for some ids from another shape.
    pub fn triangle(self, id: SubShapeId) -> Option<[DVec3; 3]> {
        let [x, y] = self.cell(id)?.map(|at| at as usize);
        self.reader().triangles(x, y)[id.pop(1).0 as usize]
    }

    /// As Jolt has them: padding included, and a point for a field of holes.
    pub fn bounds(self) -> Bounds {
        let reader = self.reader();
        let last = (reader.layout.side - 1) as f64;
        match reader.whole_span() {
            Span::EMPTY => Bounds::of([reader.place(0.5 * last, 0.0, 0.5 * last)]),
            Span(min, max) => Bounds {
                min: reader.place(0.0, min.into(), 0.0),
                max: reader.place(last, max.into(), last),
            },
        }
    }

    pub fn position(self, x: u32, y: u32) -> Option<DVec3> {
        let inside = x < self.grid.sample_count && y < self.grid.sample_count;
        inside.then(|| self.reader().position(x as usize, y as usize))?
    }

    /// The triangles of all cells that `region` lies over, facing up.
    pub fn triangles(self, region: Option<Bounds>) -> impl Iterator<Item = [DVec3; 3]> + 'a {
        let reader = self.reader();
        let count = self.grid.sample_count as usize - 1;
        let cells = |axis: usize| -> Range<usize> {
            let Some(Bounds { min, max }) = region else { return 0..count };
            let (offset, scale) =
                (f64::from(self.grid.offset[axis]), f64::from(self.grid.scale[axis]));
            let cell = |at: f64| (at - offset) / scale;
            cell(min[axis]) as usize..count.min((cell(max[axis]) + 1.0) as usize)
        };
        let columns = cells(0);
        let cells = cells(2).flat_map(move |y| columns.clone().map(move |x| (x, y)));
        cells.flat_map(move |(x, y)| reader.triangles(x, y)).flatten()
    }
}

#[derive(Clone, Copy)]
struct FieldReader<'a> {
    grid: Grid,
    layout: Layout,
    data: &'a [u8],
}

impl FieldReader<'_> {
    fn span(&self, level: u32, x: usize, y: usize) -> Span {
        let at = self.layout.span_at(level, x, y);
        Span(u16::read(&self.data[at..]), u16::read(&self.data[at + QUAD_SIZE / 2..]))
    }

    /// The union of the four cells of `level` that lie under cell (x, y) of the level above.
    fn span_of_quad(&self, level: u32, x: usize, y: usize) -> Span {
        if 2 * x.max(y) >= self.layout.cells(level) {
            return Span::EMPTY;
        }
        let [min, max] =
            <[[u16; 4]; 2]>::read(&self.data[self.layout.span_at(level, 2 * x, 2 * y)..]);
        (0..4).map(|cell| Span(min[cell], max[cell])).fold(Span::EMPTY, Span::union)
    }

    fn whole_span(&self) -> Span {
        self.span_of_quad(0, 0, 0)
    }

    /// A block's triangles reach the first samples of the next, which are rounded by half a step of that
    /// block's range. This is the most levels that it moves any.
    fn overhang(&self) -> u16 {
        let Layout { last_level, samples_at, .. } = self.layout;
        let (quads, _) =
            self.data[QUAD_SIZE * quads_above(last_level)..samples_at].as_chunks::<QUAD_SIZE>();
        let widths = quads.iter().flat_map(|quad| {
            let [min, max] = <[[u16; 4]; 2]>::read(quad);
            [0, 1, 2, 3].map(|cell| max[cell].saturating_sub(min[cell]))
        });
        u32::from(widths.max().unwrap_or(0)).div_ceil(2 * self.sample_mask()) as u16
    }

    /// All ones is a hole.
    fn sample_mask(&self) -> u32 {
        (1 << self.grid.bits_per_sample) - 1
    }

    fn sample(&self, x: usize, y: usize) -> Option<u32> {
        let bit = (y * self.layout.side + x) * self.grid.bits_per_sample as usize;
        let word = u32::read(&self.data[self.layout.samples_at + bit / 8..]);
        Some(word >> (bit % 8) & self.sample_mask()).filter(|&sample| sample != self.sample_mask())
    }

    fn level(&self, x: usize, y: usize) -> Option<f64> {
        let block = self.grid.block_size as usize;
        let Span(min, max) = self.span(self.layout.last_level, x / block, y / block);
        let fraction = (0.5 + f64::from(self.sample(x, y)?)) / f64::from(self.sample_mask());
        Some(f64::from(min) + fraction * (f64::from(max) - f64::from(min)))
    }

    fn place(&self, x: f64, level: f64, y: f64) -> DVec3 {
        let Grid { offset, scale, floor, step, .. } = self.grid;
        offset.with_y(floor).as_dvec3() + scale.with_y(step).as_dvec3() * DVec3::new(x, level, y)
    }

    /// Those of a cell, facing up.
    fn triangles(&self, x: usize, y: usize) -> [Option<[DVec3; 3]>; 2] {
        let at = |dx, dy| self.position(x + dx, y + dy);
        let (start, end) = (at(0, 0), at(1, 1));
        [[start, at(0, 1), end], [start, end, at(1, 0)]].map(|[a, b, c]| Some([a?, b?, c?]))
    }

    fn position(&self, x: usize, y: usize) -> Option<DVec3> {
        Some(self.place(x as f64, self.level(x, y)?, y as f64))
    }
}
