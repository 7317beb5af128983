//! Numbers as their distance from a guess, and lists as edits. Like [`Bits`], it both writes and reads.

use super::bits::Bits;
use crate::check::{Verdict, require};
use crate::snapshot::v1::outline::mixed;
use std::cmp::Ordering;

/// A delta stands for at most this many times its own size of things that its base lacks.
pub(super) const MOST_GROWTH: usize = 64;

/// The symbols of a float, after those that give the length of its distance from the guess.
const LONGEST_DISTANCE: u32 = 25;
const ZERO: u32 = 30;
const FAR: u32 = 31;

pub(super) struct Coder<'a> {
    pub bits: Bits<'a>,
    /// The bytes of new things so far, and the most that there may be.
    pub growth: usize,
    pub most_growth: usize,
}

/// A stretch of a list.
pub(super) enum Edit<'a, T> {
    Kept(&'a [T]),
    /// A member that is changed or, without a base, new. A reader gets no `own`.
    Coded {
        base: Option<&'a T>,
        own: Option<&'a T>,
    },
}

/// The symbol of a double that is on none of the grids, which those below it stand for.
const OFF_GRID: u32 = 63;

const KEEP: u32 = 0;
const DROP: u32 = 1;
const CHANGE: u32 = 2;
const ADD: u32 = 3;

fn zigzag(distance: i64) -> u64 {
    (distance << 1 ^ distance >> 63).cast_unsigned()
}

fn unzigzag(code: u64) -> i64 {
    (code >> 1).cast_signed() ^ -(code & 1).cast_signed()
}

fn length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// CPUs differ in the bits of a NaN.
fn bits_of(guess: f32) -> u32 {
    if guess.is_finite() { guess.to_bits() } else { 0 }
}

fn distance(guess: f32, value: f32) -> u64 {
    zigzag(i64::from(value.to_bits()) - i64::from(bits_of(guess)))
}

/// In fours: the zeros at the end of a mantissa, which round numbers and small differences have.
fn round_end(value: f32) -> u32 {
    (value.to_bits() | 1 << 23).trailing_zeros() / 4
}

/// The symbol of a float, and about how many bits follow it.
fn form(guess: f32, value: f32) -> (u32, u32) {
    let (near, far) = (length(distance(guess, value)), 30 - 4 * round_end(value));
    match near {
        0 => (0, 0),
        _ if value.to_bits() == 0 => (ZERO, 2),
        ..=LONGEST_DISTANCE if near <= far => (near, near + 2),
        _ => (FAR, far + 2),
    }
}

/// The spacing of a grid of doubles: from 2⁻¹⁶, halving.
fn spacing(grid: u32) -> f64 {
    f64::from_bits(u64::from(1023 - 16 - grid) << 52)
}

fn units_from(anchor: f64, grid: u32, value: f64) -> i64 {
    ((value - anchor) / spacing(grid)).round() as i64
}

fn on_grid(anchor: f64, grid: u32, units: i64) -> f64 {
    anchor + units as f64 * spacing(grid)
}

/// The coarsest grid through `anchor` that `value` lies on.
fn grid_of(anchor: f64, value: f64) -> u32 {
    let holds = |&grid: &u32| {
        on_grid(anchor, grid, units_from(anchor, grid, value)).to_bits() == value.to_bits()
    };
    (0..OFF_GRID).find(holds).unwrap_or(OFF_GRID)
}

/// About how many bits `values` take after a guess.
pub(super) fn cost<const N: usize>(guess: [f32; N], values: [f32; N]) -> u32 {
    guess.into_iter().zip(values).map(|(guess, value)| form(guess, value).1).sum()
}

impl Coder<'_> {
    pub fn is_writing(&self) -> bool {
        self.bits.is_writing()
    }

    /// Call before something is made that the base lacks, so that few bytes cannot ask for much.
    pub fn grow(&mut self, bytes: usize) -> Verdict {
        self.growth = self.growth.saturating_add(bytes);
        let rule = format_args!("at most {MOST_GROWTH} times the delta's size");
        require(self.growth <= self.most_growth, "the size of what is new", self.growth, rule)?;
        self.bits.check()
    }

    pub fn flag(&mut self, context: u32, value: bool) -> bool {
        self.bits.bit(context, value)
    }

    /// The smaller, the shorter.
    pub fn number(&mut self, context: u32, value: u64) -> u64 {
        if self.flag(context, value == 0) {
            return 0;
        }
        let rest = self.bits.symbol(context, 6, length(value).saturating_sub(1));
        1 << rest | self.bits.plain(rest, value)
    }

    pub fn count(&mut self, context: u32, value: usize) -> usize {
        usize::try_from(self.number(context, value as u64)).unwrap_or(usize::MAX)
    }

    pub fn whole(&mut self, context: u32, guess: u64, value: u64) -> u64 {
        let code = self.number(context, zigzag(value.wrapping_sub(guess).cast_signed()));
        guess.wrapping_add_signed(unzigzag(code))
    }

    pub fn word(&mut self, context: u32, guess: u32, value: u32) -> u32 {
        let near = i64::from(value.wrapping_sub(guess).cast_signed()).cast_unsigned();
        guess.wrapping_add(self.whole(context, 0, near) as u32)
    }

    pub fn float(&mut self, context: u32, guess: f32, value: f32) -> f32 {
        let symbol = if self.is_writing() { form(guess, value).0 } else { 0 };
        if self.flag(context, symbol == 0) {
            return f32::from_bits(bits_of(guess));
        }
        f32::from_bits(match self.bits.symbol(context, 5, symbol) {
            0 | ZERO => 0,
            FAR => {
                let bits = value.to_bits();
                let exponent = self.bits.symbol(mixed(context, FAR), 8, bits >> 23);
                let zeros = 4 * self.bits.symbol(mixed(context, ZERO), 3, round_end(value)).min(5);
                let mantissa = self.bits.plain(23 - zeros, (bits >> zeros).into()) << zeros;
                (self.bits.plain(1, (bits >> 31).into()) << 31 | mantissa) as u32 | exponent << 23
            }
            length => {
                let code = 1 << (length - 1) | self.bits.plain(length - 1, distance(guess, value));
                bits_of(guess).wrapping_add(unzigzag(code) as u32)
            }
        })
    }

    /// A position is a sum of floats, and so has few bits beyond an `anchor` that is part of that sum.
    pub fn double(&mut self, context: u32, anchor: f64, guess: f64, value: f64) -> f64 {
        let [anchor, guess] = [anchor, guess].map(|it| if it.is_finite() { it } else { 0.0 });
        // A single-precision world stores its floats as doubles.
        if self.flag(mixed(context, 64), f64::from(value as f32).to_bits() == value.to_bits()) {
            return self.float(context, guess as f32, value as f32).into();
        }
        if self.flag(mixed(context, 67), guess.to_bits() == value.to_bits()) {
            return guess;
        }
        let grid = if self.is_writing() { grid_of(anchor, value) } else { 0 };
        let grid = self.bits.symbol(mixed(context, 68), 6, grid);
        if grid == OFF_GRID {
            return f64::from_bits(self.whole(
                mixed(context, 69),
                guess.to_bits(),
                value.to_bits(),
            ));
        }
        let [guess, value] = [guess, value].map(|it| units_from(anchor, grid, it));
        let distance = zigzag(value.wrapping_sub(guess));
        // A guess is about as many metres off whatever the grid.
        let size = self.bits.symbol(mixed(context, 65), 7, length(distance) + OFF_GRID - grid);
        let distance = match (size + grid).saturating_sub(OFF_GRID).min(u64::BITS) {
            0 => 0,
            length => 1 << (length - 1) | self.bits.plain(length - 1, distance),
        };
        on_grid(anchor, grid, guess.wrapping_add(unzigzag(distance)))
    }

    /// The places of those among `count` things that have changed. A run of either kind takes a few bits.
    pub fn changed(
        &mut self,
        context: u32,
        count: usize,
        has_changed: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let (mut places, mut next) = (Vec::new(), 0);
        let mut run = |kind: bool, start: usize| {
            let alike =
                (start..count).take_while(|&at| self.is_writing() && has_changed(at) == kind);
            start + self.count(mixed(context, kind.into()), alike.count()).min(count - start)
        };
        while next < count {
            let first = run(false, next);
            next = if first < count { run(true, first + 1) } else { count };
            places.extend(first..next);
        }
        places
    }

    /// Which of `count` ways has the least cost.
    pub fn choice(&mut self, context: u32, count: usize, cost: impl Fn(usize) -> u32) -> usize {
        let best = (0..count).filter(|_| self.is_writing()).min_by_key(|&way| cost(way));
        let width = length(count as u64 - 1);
        (self.bits.symbol(mixed(context, 66), width, best.unwrap_or(0) as u32) as usize)
            .min(count - 1)
    }

    /// After the best of several guesses.
    pub fn floats<const N: usize>(
        &mut self,
        context: u32,
        guesses: &[[f32; N]],
        values: [f32; N],
    ) -> [f32; N] {
        let way = self.choice(context, guesses.len(), |way| cost(guesses[way], values));
        let context = mixed(context, way as u32);
        std::array::from_fn(|at| {
            self.float(mixed(context, at as u32), guesses[way][at], values[at])
        })
    }

    pub fn doubles<const N: usize>(
        &mut self,
        context: u32,
        anchor: [f64; N],
        guesses: &[[f64; N]],
        values: [f64; N],
    ) -> [f64; N] {
        let rounded = |values: [f64; N]| values.map(|value| value as f32);
        let way =
            self.choice(context, guesses.len(), |way| cost(rounded(guesses[way]), rounded(values)));
        let context = mixed(context, way as u32);
        std::array::from_fn(|at| {
            self.double(mixed(context, at as u32), anchor[at], guesses[way][at], values[at])
        })
    }

    /// Hands `each` the stretches of `own`, which a reader leaves empty. Both lists are sorted by `order`.
    pub fn list<'a, T>(
        &mut self,
        context: u32,
        [mut base, mut own]: [&'a [T]; 2],
        (order, is_same): (impl Fn(&T, &T) -> Ordering, impl Fn(&T, &T) -> bool),
        mut each: impl FnMut(&mut Self, Edit<'a, T>) -> Verdict,
    ) -> Verdict {
        let mut last = KEEP;
        loop {
            // Keeping nothing ends the list.
            let (edit, count) = match (base.first(), own.first()) {
                (_, None) => (KEEP, 0),
                (old, Some(new)) => match old.map_or(Ordering::Greater, |old| order(old, new)) {
                    Ordering::Less => {
                        (DROP, base.iter().take_while(|old| order(old, new).is_lt()).count())
                    }
                    Ordering::Greater => (ADD, 1),
                    Ordering::Equal => {
                        let stays =
                            |(old, new): &(&T, &T)| order(old, new).is_eq() && is_same(old, new);
                        match base.iter().zip(own).take_while(stays).count() {
                            0 => (CHANGE, 1),
                            count => (KEEP, count),
                        }
                    }
                },
            };
            last = self.bits.symbol(mixed(context, last), 2, edit);
            let count = match last {
                KEEP | DROP => self.count(mixed(context, 4 + last), count),
                _ => usize::from(last == CHANGE),
            };
            self.bits.check()?;
            let rule = format_args!("at most the {} that the base has left", base.len());
            require(count <= base.len(), "the length of an edit", count, rule)?;
            let passed = base.split_off(..count).unwrap_or_default();
            match last {
                KEEP | DROP if count == 0 => return Ok(()),
                DROP => {}
                KEEP => {
                    _ = own.split_off(..count);
                    each(self, Edit::Kept(passed))?;
                }
                _ => each(self, Edit::Coded { base: passed.first(), own: own.split_off_first() })?,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bits_come_back_after_any_guess() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut draw = || match rng.u8(..4) {
            0 => [0, 1 << 31, 1 << 63, u64::MAX, 0x7f80_0000, 0x3f80_0000][rng.usize(..6)],
            1 => f64::from(rng.f32()).to_bits(),
            _ => rng.u64(..) >> rng.u32(..64) << rng.u32(..24),
        };
        let cases: Vec<[u64; 2]> = (0..20_000)
            .map(|_| [draw(), draw()])
            .zip(0..)
            .map(|([guess, value], case)| {
                [guess, if case % 3 == 0 { guess ^ value >> 50 } else { value }]
            })
            .collect();
        let code_all = |bits, known: u64| {
            let mut coder = Coder { bits, growth: 0, most_growth: 0 };
            for &[guess, value] in &cases {
                let (given, float) = (value & known, |bits| f32::from_bits(bits as u32));
                assert_eq!(coder.whole(1, guess, given), value);
                assert_eq!(coder.word(2, guess as u32, given as u32), value as u32);
                assert_eq!(coder.float(3, float(guess), float(given)).to_bits(), value as u32);
                let [guess, given] = [guess, given].map(f64::from_bits);
                for anchor in [0.0, guess, f64::from_bits(value ^ 0xfff << 30)] {
                    let found = coder.double(4, anchor, guess, given).to_bits();
                    assert!(f64::from_bits(value).is_nan() | (found == value));
                }
            }
            assert!(coder.bits.check().is_ok());
            coder.bits.finish()
        };
        let [learnt, plain] = code_all(Bits::writer(), u64::MAX);
        code_all(Bits::reader([&learnt, &plain]), 0);
    }
}
