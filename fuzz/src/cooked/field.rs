//! Changes to a height field record that keep its tree of ranges sound, or nearly so.

use crate::dice::Dice;
use crate::fields::{Fields, Type::*};
use crate::file::{overwrite, word};

const GRID_SIZE: usize = 48;
const QUAD_SIZE: usize = 16;

/// The tree of ranges. Each level is made of quads: four minima, then four maxima.
struct Ranges {
    start: usize,
    blocks: usize,
    last_level: u32,
}

impl Ranges {
    fn of(body: &[u8]) -> Self {
        let blocks = word(body, 32).div_ceil(word(body, 36).max(1)).clamp(2, 64) as usize;
        let start = GRID_SIZE + 8 + word(body, GRID_SIZE) as usize;
        Self { start, blocks, last_level: (blocks - 1).ilog2() }
    }

    fn quads_across(&self, level: u32) -> usize {
        if level == self.last_level { self.blocks.div_ceil(2) } else { 1 << level }
    }

    fn quads_above(level: u32) -> usize {
        (4usize.pow(level) - 1) / 3
    }

    fn cell_at(&self, level: u32, x: usize, y: usize) -> usize {
        let quad = Self::quads_above(level) + y / 2 * self.quads_across(level) + x / 2;
        self.start + QUAD_SIZE * quad + 4 * (y % 2) + 2 * (x % 2)
    }
}

pub fn walk<'a, 'b>(fields: &'b mut Fields<'a>, body: &[u8]) -> &'b mut Fields<'a> {
    let ranges = Ranges::of(body);
    let quads = Ranges::quads_above(ranges.last_level) + ranges.blocks.div_ceil(2).pow(2);
    fields.one(&[Vector, Vector, Float, Float, Word, Word, Word, Float]).list(&[Byte]).one(&[Word]);
    fields.many(quads * QUAD_SIZE / 2, &[Short]).rest(&[Byte; 2])
}

/// Gives some blocks another range, and each cell above them the union of its four.
pub fn change_ranges(dice: &mut Dice, body: &mut [u8]) {
    let ranges = Ranges::of(body);
    let set = |body: &mut [u8], at: usize, [min, max]: [u16; 2]| {
        overwrite(body, at, &min.to_le_bytes());
        overwrite(body, at + QUAD_SIZE / 2, &max.to_le_bytes());
    };
    for _ in 0..dice.u32(1..6) {
        let reach = ranges.blocks + usize::from(dice.one_in(8));
        let (mut x, mut y, low) = (dice.usize(..reach), dice.usize(..reach), dice.u16(..u16::MAX));
        let rising = [low, dice.u16(low..)];
        let edges = [[0, u16::MAX], [low, low + 1], [u16::MAX - 1, u16::MAX], [u16::MAX, 0]];
        let span = if dice.bool() { rising } else { dice.any(edges) };
        set(body, ranges.cell_at(ranges.last_level, x, y), span);
        for level in (0..ranges.last_level).rev() {
            (x, y) = (x / 2, y / 2);
            let quad = ranges.cell_at(level + 1, 2 * x, 2 * y);
            let value = |part: usize| word(body, quad + 2 * part) as u16;
            let (min, max) = ((0..4).map(value).min(), (4..8).map(value).max());
            set(body, ranges.cell_at(level, x, y), [min, max].map(Option::unwrap_or_default));
        }
    }
}
