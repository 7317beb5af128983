//! Packs heights. Building a field is one edit that covers it all.

use super::validate::{MIN_RELATIVE_SPAN, MIN_SPAN};
use super::{Field, FieldReader, Grid, Layout, QUAD_SIZE, Span};
use crate::check::{self, Number, Verdict};
use crate::geometry::edge_cosine;
use crate::limits::rules;
use glam::Vec3;
use std::ops::Range;

/// A height that makes a hole.
const HOLE: f32 = f32::MAX;
/// The highest level that a sample takes. A block's range ends one above its samples.
const TOP_LEVEL: f64 = 65534.0;

/// A whole field as the caller gave it. The grid's `floor` and `step` are still to be chosen.
pub(crate) struct Source<'a> {
    pub grid: Grid,
    pub samples: &'a [f32],
    /// Heights that the levels must reach, besides those of the samples.
    pub room: Option<[f32; 2]>,
}

/// A rectangle of new heights, row by row.
#[derive(Clone, Copy)]
pub(crate) struct Patch<'a> {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub samples: &'a [f32],
}

impl Source<'_> {
    pub fn pack(&self) -> Verdict<(Grid, Vec<u8>)> {
        let (grid, count) = (self.grid, self.grid.sample_count);
        grid.check_settings()?;
        check::length(
            "samples",
            self.samples.len(),
            (count * count) as usize,
            "sample_count squared",
        )?;
        let mut reach = grid.reach_of("samples", self.samples)?;
        if let Some(room @ [min, max]) = self.room {
            let rule = format_args!("at most its end, {}", max.show());
            check::require(
                min <= max && max != HOLE,
                "the start of height_range",
                min.show(),
                rule,
            )?;
            reach = widest(reach, grid.reach_of("height_range", &room)?);
        }
        let patch = Patch { x: 0, y: 0, width: count, samples: self.samples };
        Ok(pack_whole(grid, reach, |x, y| patch.height(&grid, x, y).flatten()))
    }
}

impl Patch<'_> {
    fn columns(&self) -> Range<usize> {
        self.x as usize..self.x as usize + self.width as usize
    }

    fn rows(&self) -> Range<usize> {
        self.y as usize..self.y as usize + self.samples.len() / self.width as usize
    }

    /// In metres. The outer `None` is outside the patch, the inner a hole.
    fn height(&self, grid: &Grid, x: usize, y: usize) -> Option<Option<f64>> {
        let (column, row) = (x.checked_sub(self.x as usize)?, y.checked_sub(self.y as usize)?);
        let sample = self.samples.get(row * self.width as usize + column);
        sample.filter(|_| column < self.width as usize).map(|&sample| grid.metres(sample))
    }

    fn check(&self, count: u32) -> Verdict {
        check::index("x", self.x as usize, count as usize, "samples in a row")?;
        check::index("y", self.y as usize, count as usize, "rows")?;
        check::Rule::from(1, count - self.x, "").check("width", self.width)?;
        let (length, width, rows) =
            (self.samples.len(), self.width as usize, (count - self.y) as usize);
        let whole = length % width == 0 && (1..=rows).contains(&(length / width));
        check::require(
            whole,
            "samples.len()",
            length,
            format_args!("1 to {rows} whole rows of {width}"),
        )
    }

    /// Repacks only the blocks that the patch touches, unless its heights need other levels.
    pub fn apply_to(&self, field: Field) -> Verdict<(Grid, Vec<u8>)> {
        let (grid, old) = (field.grid, field.reader());
        self.check(grid.sample_count)?;
        let height = |x, y| self.height(&grid, x, y).unwrap_or_else(|| Some(old.position(x, y)?.y));
        let [low, high] = grid.reach_of("samples", self.samples)?;
        if low >= f64::from(grid.floor) && high <= old.place(0.0, TOP_LEVEL + 1.0, 0.0).y {
            let mut packer = Packer { grid, layout: old.layout, data: field.data.to_vec() };
            packer.repack(self.columns(), self.rows(), height);
            return Ok((grid, packer.data));
        }
        let kept = match old.whole_span() {
            Span::EMPTY => NO_REACH,
            _ => [field.bounds().min.y, field.bounds().max.y],
        };
        // Room to spare, so that digging on does not repack the whole field each time.
        let [low, high] = widest([low, high], kept);
        let spare = 0.25 * (high - low);
        Ok(pack_whole(grid, [low - spare, high + spare], height))
    }
}

const NO_REACH: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

fn widest(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

impl Grid {
    fn metres(&self, sample: f32) -> Option<f64> {
        (sample != HOLE)
            .then(|| f64::from(self.offset.y) + f64::from(self.scale.y) * f64::from(sample))
    }

    /// The lowest and highest of the heights, in metres.
    fn reach_of(&self, field: &str, samples: &[f32]) -> Verdict<[f64; 2]> {
        samples.iter().enumerate().try_fold(NO_REACH, |reach, (number, &sample)| {
            let Some(height) = self.metres(sample) else { return Ok(reach) };
            rules::COORDINATE
                .check(format_args!("the height of {field}[{number}]"), height as f32)?;
            Ok(widest(reach, [height; 2]))
        })
    }
}

fn pack_whole(
    grid: Grid,
    reach: [f64; 2],
    height: impl Fn(usize, usize) -> Option<f64>,
) -> (Grid, Vec<u8>) {
    let [low, high] = if reach == NO_REACH { [grid.offset.y.into(); 2] } else { reach };
    let span = (high - low).max(MIN_SPAN).max(MIN_RELATIVE_SPAN * low.abs().max(high.abs()));
    // A sample stands for the middle of its step, so this puts flat ground exactly where it was given.
    let step = span / TOP_LEVEL;
    let floor = low - 0.5 * step / f64::from((1u32 << grid.bits_per_sample) - 1);
    let grid = Grid { floor: floor as f32, step: (step as f32).next_up(), ..grid };

    let layout = Layout::of(&grid);
    let mut packer = Packer { grid, layout, data: vec![0xff; layout.size] };
    for quad in packer.data[..layout.samples_at].chunks_exact_mut(QUAD_SIZE) {
        quad[QUAD_SIZE / 2..].fill(0);
    }
    let all = 0..grid.sample_count as usize;
    packer.repack(all.clone(), all, height);
    (grid, packer.data)
}

struct Packer {
    grid: Grid,
    layout: Layout,
    data: Vec<u8>,
}

/// The levels of a rectangle of samples. NaN is a hole.
struct Window {
    columns: Range<usize>,
    rows: Range<usize>,
    levels: Vec<f32>,
}

impl Window {
    fn level(&self, x: usize, y: usize) -> f32 {
        self.levels[(y - self.rows.start) * self.columns.len() + x - self.columns.start]
    }
}

impl Packer {
    fn reader(&self) -> FieldReader<'_> {
        FieldReader { grid: self.grid, layout: self.layout, data: &self.data }
    }

    fn repack(
        &mut self,
        columns: Range<usize>,
        rows: Range<usize>,
        height: impl Fn(usize, usize) -> Option<f64>,
    ) {
        let (size, count) = (self.grid.block_size as usize, self.grid.sample_count as usize);
        // A block's range also covers the first samples of the next, which its triangles reach.
        let blocks = |samples: &Range<usize>| {
            samples.start.saturating_sub(1) / size..samples.end.div_ceil(size)
        };
        let (block_columns, block_rows) = (blocks(&columns), blocks(&rows));
        let around =
            |blocks: &Range<usize>| (blocks.start * size).saturating_sub(2)..blocks.end * size + 3;
        let mut window = Window {
            columns: around(&block_columns),
            rows: around(&block_rows),
            levels: Vec::new(),
        };
        let (floor, per_metre) = (f64::from(self.grid.floor), 1.0 / f64::from(self.grid.step));
        window.levels.reserve(window.columns.len() * window.rows.len());
        for y in window.rows.clone() {
            window.levels.extend(window.columns.clone().map(|x| {
                let height = if x < count && y < count { height(x, y) } else { None };
                height.map_or(f32::NAN, |height| ((height - floor) * per_metre) as f32)
            }));
        }

        for y in block_rows.clone() {
            block_columns.clone().for_each(|x| self.pack_block(&window, x, y));
        }
        self.update_tree(block_columns, block_rows);
        let cells = |samples: Range<usize>| {
            samples.start.saturating_sub(2)..(samples.end + 1).min(count - 1)
        };
        self.mark_edges(&window, cells(columns), cells(rows));
    }

    fn pack_block(&mut self, window: &Window, block_x: usize, block_y: usize) {
        let size = self.grid.block_size as usize;
        let (left, top) = (block_x * size, block_y * size);
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        for y in top..=top + size {
            for level in (left..=left + size).map(|x| window.level(x, y)) {
                (low, high) = (low.min(level), high.max(level));
            }
        }
        let whole = |level: f32| (level as u16).min(TOP_LEVEL as u16);
        let needed = if low <= high { Span(whole(low), whole(high) + 1) } else { Span::EMPTY };
        // While the old range will do, the samples that were not edited keep their exact heights.
        let old = self.reader().span(self.layout.last_level, block_x, block_y);
        let width = |span: Span| u32::from(span.1.saturating_sub(span.0));
        let span =
            if old.union(needed) == old && width(old) <= 2 * width(needed) { old } else { needed };
        self.set_span(self.layout.last_level, block_x, block_y, span);

        let (mask, bits) = (self.reader().sample_mask(), self.grid.bits_per_sample as usize);
        let per_level = f64::from(mask) / f64::from(width(span));
        for y in top..top + size {
            for x in left..left + size {
                let above = f64::from(window.level(x, y)) - f64::from(span.0);
                let sample =
                    if above.is_nan() { mask } else { ((above * per_level) as u32).min(mask - 1) };
                self.set_bits(
                    self.layout.samples_at,
                    (y * self.layout.side + x) * bits,
                    mask,
                    sample,
                );
            }
        }
    }

    fn update_tree(&mut self, mut columns: Range<usize>, mut rows: Range<usize>) {
        for level in (0..self.layout.last_level).rev() {
            [columns, rows] = [columns, rows].map(|cells| cells.start / 2..cells.end.div_ceil(2));
            for y in rows.clone() {
                for x in columns.clone() {
                    self.set_span(level, x, y, self.reader().span_of_quad(level + 1, x, y));
                }
            }
        }
    }

    /// A cell stores its left edge, its far edge and its diagonal. An edge is active, so that bodies
    /// can hit it, unless it lies in a valley or on a ridge flatter than the threshold.
    fn mark_edges(&mut self, window: &Window, columns: Range<usize>, rows: Range<usize>) {
        let (scale, cosine) =
            (self.grid.scale.with_y(self.grid.step), edge_cosine(self.grid.active_edge_angle));
        // The upward normal of a triangle that climbs by so many levels along x and along z.
        let normal = |along_x: f32, along_z: f32| {
            Vec3::new(-along_x * scale.y / scale.x, 1.0, -along_z * scale.y / scale.z)
                .normalize_or(Vec3::NAN)
        };
        let active = |own: Vec3, other: Vec3, direction: Vec3| {
            let alike = own.dot(other);
            alike.is_nan()
                || alike < -0.999_848
                || (own.cross(other).dot(direction * scale) >= 0.0 && alike < cosine)
        };
        for y in rows {
            for x in columns.clone() {
                let at = |dx, dy| window.level(x + dx, y + dy);
                let (start, below, beside, end) = (at(0, 0), at(0, 1), at(1, 0), at(1, 1));
                let own = normal(end - below, below - start);
                let left = if x > 0 { window.level(x - 1, y) } else { f32::NAN };
                let flags = [
                    active(
                        own,
                        normal(start - left, below - start),
                        Vec3::new(0.0, below - start, 1.0),
                    ),
                    active(
                        own,
                        normal(end - below, at(1, 2) - end),
                        Vec3::new(1.0, end - below, 0.0),
                    ),
                    active(
                        own,
                        normal(beside - start, end - beside),
                        Vec3::new(-1.0, start - end, -1.0),
                    ),
                ];
                let flags =
                    u32::from(flags[0]) | u32::from(flags[1]) << 1 | u32::from(flags[2]) << 2;
                self.set_bits(
                    self.layout.edges_at,
                    3 * (y * (self.layout.side - 1) + x),
                    0b111,
                    flags,
                );
            }
        }
    }

    fn set_span(&mut self, level: u32, x: usize, y: usize, Span(min, max): Span) {
        let at = self.layout.span_at(level, x, y);
        self.data[at..][..2].copy_from_slice(&min.to_le_bytes());
        self.data[at + QUAD_SIZE / 2..][..2].copy_from_slice(&max.to_le_bytes());
    }

    fn set_bits(&mut self, section: usize, bit: usize, mask: u32, value: u32) {
        let [mask, value] = [mask, value].map(|bits| (bits << (bit % 8)).to_le_bytes());
        for (at, byte) in self.data[section + bit / 8..].iter_mut().take(3).enumerate() {
            *byte = *byte & !mask[at] | value[at];
        }
    }
}
