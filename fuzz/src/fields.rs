//! Changes a stored value in the ways that suit its type.

use crate::dice::Dice;
use crate::file::{float, float_bytes, overwrite, reseal, word};
use crate::{ranges, trace};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Byte,
    Short,
    Half,
    Word,
    Float,
    Double,
    Vector,
    Normal,
    Rotation,
}

impl Type {
    pub fn size(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short | Self::Half => 2,
            Self::Word | Self::Float => 4,
            Self::Double => 8,
            Self::Vector | Self::Normal => 12,
            Self::Rotation => 16,
        }
    }
}

/// Items that follow each other, each made of the same values.
#[derive(Clone, Copy)]
struct Run {
    start: usize,
    count: usize,
    item: &'static [Type],
}

/// Where the values lie in some bytes, found by walking them. It stops at their end.
pub struct Fields<'a> {
    bytes: &'a [u8],
    pub end: usize,
    runs: Vec<Run>,
}

fn size_of_all(types: &[Type]) -> usize {
    types.iter().map(|each| each.size()).sum()
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, end: 0, runs: Vec::new() }
    }

    pub fn many(&mut self, count: usize, item: &'static [Type]) -> &mut Self {
        let count = count.min((self.bytes.len() - self.end) / size_of_all(item));
        if count > 0 {
            self.runs.push(Run { start: self.end, count, item });
            self.end += count * size_of_all(item);
        }
        self
    }

    pub fn one(&mut self, item: &'static [Type]) -> &mut Self {
        self.many(1, item)
    }

    pub fn rest(&mut self, item: &'static [Type]) -> &mut Self {
        self.many(usize::MAX, item)
    }

    /// Passes a `u32`, and returns it.
    pub fn count(&mut self) -> usize {
        let count = word(self.bytes, self.end);
        self.one(&[Type::Word]);
        count as usize
    }

    pub fn list(&mut self, item: &'static [Type]) -> &mut Self {
        let count = self.count();
        self.many(count, item)
    }

    /// A long list is likelier than one value, but does not crowd out the rest.
    pub fn pick(&self, dice: &mut Dice) -> Option<(usize, Type)> {
        let weight = |run: &Run| (run.count.min(4) * run.item.len()) as u32;
        let total: u32 = self.runs.iter().map(weight).sum();
        let mut left = dice.choice(0..total)?;
        let run = self.runs.iter().find(|run| {
            let here = left < weight(run);
            left = left.wrapping_sub(weight(run));
            here
        })?;
        let (item, part) = (dice.usize(..run.count), dice.usize(..run.item.len()));
        let at = run.start + item * size_of_all(run.item) + size_of_all(&run.item[..part]);
        Some((at, run.item[part]))
    }
}

pub fn other_float(dice: &mut Dice, old: f32) -> f32 {
    match dice.u32(..12) {
        0 => f32::from_bits(old.to_bits().wrapping_add_signed(dice.i32(-4..5))),
        1 => -old,
        2 | 3 => old * dice.magnitude(-2, 2),
        4 => old * dice.magnitude(-24, 12),
        5 => dice.between(-1.0, 2.0),
        6 => f32::from_bits(dice.u32(..)),
        7 => dice.extreme(ranges::COORDINATE),
        8 => dice.any([1e-6, 1e-3, 1.0, 500.0, 1e3, 1e4, 1e6, 1e9, 1e12, 1e15, 1e20, 1e30]),
        9 => dice.magnitude(-60, 100) * dice.sign(),
        _ => dice.extreme(ranges::SIZE),
    }
}

/// For a number of `bits` bits.
fn other_whole(dice: &mut Dice, old: u32, bits: u32) -> u32 {
    match dice.u32(..8) {
        0 | 1 => old.wrapping_add_signed(dice.any([-1, 1, -1, 1, -2, 2, -4, 4, -16, 16])),
        2 | 3 => old ^ 1 << dice.u32(..bits),
        4 | 5 => dice.u32(..9),
        6 => (1u32 << dice.u32(..bits)).wrapping_sub(dice.u32(..3)),
        _ => dice.u32(..),
    }
}

pub fn change(dice: &mut Dice, bytes: &mut [u8], (at, kind): (usize, Type)) {
    let whole = word(&[&bytes[at..][..kind.size().min(4)], &[0; 3]].concat(), 0);
    let old = |part: usize| float(bytes, at + 4 * part);
    let new = match kind {
        Type::Half if dice.bool() => {
            dice.any([0, 0x8000, 1, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e00u16]).to_le_bytes().into()
        }
        Type::Byte | Type::Short | Type::Half | Type::Word => {
            other_whole(dice, whole, 8 * kind.size() as u32).to_le_bytes()[..kind.size()].into()
        }
        Type::Float => float_bytes(&[other_float(dice, old(0))]),
        Type::Double => {
            let old = f64::from_bits(u64::from(word(bytes, at + 4)) << 32);
            f64::from(other_float(dice, old as f32)).to_le_bytes().into()
        }
        Type::Normal if !dice.one_in(4) => float_bytes(&dice.normal().to_array()),
        Type::Rotation if !dice.one_in(4) => float_bytes(&dice.rotation().to_array()),
        Type::Vector if dice.one_in(3) => float_bytes(&[other_float(dice, old(0)); 3]),
        Type::Vector | Type::Normal | Type::Rotation => {
            let part = dice.usize(..kind.size() / 4);
            return change(dice, bytes, (at + 4 * part, Type::Float));
        }
    };
    trace!("the {kind:?} at {at} becomes {new:?} ({:?})", float(&new, 0));
    overwrite(bytes, at, &new);
}

/// Damage that knows nothing of the layout.
pub fn garble(dice: &mut Dice, bytes: &mut Vec<u8>) {
    let at = dice.usize(..=bytes.len());
    let end = bytes.len().min(at + dice.any([1, 2, 4, 8, 16, 64]));
    trace!("garbling bytes {at}..{end}");
    match dice.u32(..6) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        3 => bytes[at..end].fill(dice.any([0, 0xff])),
        4 => {
            let to = dice.usize(..=bytes.len() - (end - at));
            bytes.copy_within(at..end, to);
        }
        _ => dice.fill(&mut bytes[at..end]),
    }
}

/// Now and then garbles a finished file, mostly behind a checksum that still fits.
pub fn sometimes_garble(dice: &mut Dice, file: &mut Vec<u8>) {
    if dice.one_in(16) {
        garble(dice, file);
        if !dice.one_in(16) {
            reseal(file);
        }
    }
}
