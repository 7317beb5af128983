//! Proves a height field safe for Jolt to walk.

use super::{Field, FieldReader, Grid, Layout, Span};
use crate::check::{self, Check, Number, Rule, Verdict, require};
use crate::limits::{self, rules};
use glam::DVec3;

/// All levels together span at least this, in metres, and at least this fraction of their distance
/// from zero. Otherwise an empty cell, whose top lies below its bottom, would round to a flat one.
pub(super) const MIN_SPAN: f64 = 1e-3;
pub(super) const MIN_RELATIVE_SPAN: f64 = 1.0 / 65536.0;

impl Grid {
    pub(super) fn check_settings(&self) -> Verdict {
        rules::FIELD_BLOCK.check("block_size", self.block_size)?;
        rules::FIELD_BITS.check("bits_per_sample", self.bits_per_sample)?;
        rules::FIELD_SAMPLES.check("sample_count", self.sample_count)?;
        let rule = format_args!("above the block size, {}", self.block_size);
        require(self.sample_count > self.block_size, "sample_count", self.sample_count, rule)?;
        rules::COORDINATE.check_each("offset", self.offset)?;
        rules::FIELD_SPACING.check("scale.x", self.scale.x)?;
        rules::SCALE.check("scale.y", self.scale.y)?;
        rules::FIELD_SPACING.check("scale.z", self.scale.z)?;
        rules::EDGE_ANGLE.check("active_edge_angle", self.active_edge_angle).map(drop)
    }

    fn check_levels(&self) -> Verdict {
        let room = 2.0 * limits::MAX_SHAPE_EXTENT;
        let floor = Rule::from(-room, room, "m").check("the height of level 0", self.floor)?;
        let span = f64::from(self.step) * f64::from(u16::MAX);
        let least = 0.5 * MIN_SPAN.max(MIN_RELATIVE_SPAN * f64::from(floor.abs()));
        let rule = Rule::from(least, 2.0 * f64::from(room), "m");
        require(rule.allows(span), "the span of the levels", span.show(), rule)
    }
}

impl Check for Field<'_> {
    fn check(self) -> Verdict<Self> {
        self.grid.check_settings()?;
        self.grid.check_levels()?;
        check::length("data", self.data.len(), Layout::of(&self.grid).size, "for this grid")?;
        let reader = self.reader();
        reader.check_blocks()?;
        reader.check_tree()?;
        reader.check_padding()?;
        crate::geometry::check_bounds(self.bounds(), DVec3::ZERO)?;
        Ok(self)
    }
}

impl FieldReader<'_> {
    fn check_blocks(&self) -> Verdict {
        let Layout { blocks, last_level, .. } = self.layout;
        let (cells, size) = (self.layout.cells(last_level), self.grid.block_size as usize);
        for y in 0..cells {
            for x in 0..cells {
                let span @ Span(min, max) = self.span(last_level, x, y);
                let inside = x < blocks && y < blocks;
                let valid = match span {
                    Span::EMPTY if inside => (0..size * size).all(|at| {
                        self.sample(x * size + at % size, y * size + at / size).is_none()
                    }),
                    Span::EMPTY => true,
                    _ => inside && min < max,
                };
                let rule = "rising, or empty for a block of holes or one outside the grid";
                require(
                    valid,
                    format_args!("the range of block ({x}, {y})"),
                    format_args!("{min} to {max}"),
                    rule,
                )?;
            }
        }
        Ok(())
    }

    fn check_tree(&self) -> Verdict {
        for level in 0..self.layout.last_level {
            let cells = self.layout.cells(level);
            for (x, y) in (0..cells).flat_map(|y| (0..cells).map(move |x| (x, y))) {
                let span @ Span(min, max) = self.span(level, x, y);
                require(
                    span == self.span_of_quad(level + 1, x, y),
                    format_args!("the range of cell ({x}, {y}) at level {level}"),
                    format_args!("{min} to {max}"),
                    "the union of the ranges below it",
                )?;
            }
        }
        Ok(())
    }

    fn check_padding(&self) -> Verdict {
        let side = self.layout.side;
        for padding in self.grid.sample_count as usize..side {
            let holes =
                (0..side).all(|at| self.sample(padding, at).or(self.sample(at, padding)).is_none());
            require(
                holes,
                format_args!("row or column {padding}"),
                "solid",
                "holes, as it is padding",
            )?;
        }
        Ok(())
    }
}
