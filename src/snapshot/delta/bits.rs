//! Bits in few bytes: a binary arithmetic coder that learns, and a plain stream for those that are noise.
//!
//! Each call takes the value when writing, ignores it when reading, and returns it either way. So one
//! function both writes and reads each thing, and the two cannot disagree.

use crate::check::{Verdict, require};
use crate::snapshot::v1::outline::mixed;

const MODEL_BITS: u32 = 16;
/// A chance is in 4,096ths, and never comes closer than this to either end.
const LEAST_CHANCE: i32 = 32;

/// The chance of a 1, less a half, above four bits that count what it has seen.
#[derive(Clone, Copy)]
struct Model(i16);

impl Model {
    fn chance(self) -> i32 {
        2048 + i32::from(self.0 >> 4)
    }

    fn learn(&mut self, bit: bool) {
        let seen = self.0 & 15;
        let step = (i32::from(bit) * 4096 - self.chance()) * 2 / (2 * i32::from(seen) + 3);
        let chance = (self.chance() + step).clamp(LEAST_CHANCE, 4096 - LEAST_CHANCE);
        self.0 = ((chance - 2048) as i16) << 4 | (seen + 1).min(15);
    }
}

enum Side<'a> {
    Writing([Vec<u8>; 2]),
    /// What is left of both streams, and the four bytes of the first that are being read.
    Reading([&'a [u8]; 2], u32),
}

pub(super) struct Bits<'a> {
    side: Side<'a>,
    models: Vec<i16>,
    low: u32,
    high: u32,
    /// Plain bits that wait, and their count.
    held: (u128, u32),
    ran_out: bool,
}

impl<'a> Bits<'a> {
    fn new(side: Side<'a>) -> Self {
        let models = vec![0; 1 << MODEL_BITS];
        Self { side, models, low: 0, high: u32::MAX, held: (0, 0), ran_out: false }
    }

    pub fn writer() -> Self {
        Self::new(Side::Writing(Default::default()))
    }

    /// Takes what [`finish`](Self::finish) gave.
    pub fn reader(streams: [&'a [u8]; 2]) -> Self {
        let mut bits = Self::new(Side::Reading(streams, 0));
        (0..4).for_each(|_| bits.shift_in());
        bits
    }

    pub fn is_writing(&self) -> bool {
        matches!(self.side, Side::Writing(_))
    }

    /// The learnt stream and the plain one.
    pub fn finish(mut self) -> [Vec<u8>; 2] {
        self.plain(7, 0);
        let Side::Writing([mut learnt, plain]) = self.side else { return Default::default() };
        learnt.extend(self.low.to_be_bytes());
        [learnt, plain]
    }

    /// Refuses if more was read than there is.
    pub fn check(&self) -> Verdict {
        require(!self.ran_out, "the delta", "at its end", "as long as it says")
    }

    fn next_byte(&mut self, stream: usize) -> u8 {
        let Side::Reading(streams, _) = &mut self.side else { return 0 };
        let byte = streams[stream].split_off_first();
        self.ran_out |= byte.is_none();
        byte.copied().unwrap_or(0)
    }

    fn shift_in(&mut self) {
        let byte = self.next_byte(0);
        if let Side::Reading(_, window) = &mut self.side {
            *window = *window << 8 | u32::from(byte);
        }
    }

    /// A bit that is likely to be as the earlier ones of its context were.
    pub fn bit(&mut self, context: u32, bit: bool) -> bool {
        let place = (mixed(context, 0) >> (32 - MODEL_BITS)) as usize;
        let mut model = Model(self.models[place]);
        let middle =
            self.low + ((u64::from(self.high - self.low) * model.chance() as u64) >> 12) as u32;
        let bit = match self.side {
            Side::Writing(_) => bit,
            Side::Reading(_, window) => window <= middle,
        };
        (self.low, self.high) = if bit { (self.low, middle) } else { (middle + 1, self.high) };
        model.learn(bit);
        self.models[place] = model.0;
        while (self.low ^ self.high) >> 24 == 0 {
            match &mut self.side {
                Side::Writing([learnt, _]) => learnt.push((self.low >> 24) as u8),
                Side::Reading(..) => self.shift_in(),
            }
            (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
        }
        bit
    }

    /// The lowest `count` bits of `value`, which are learnt together.
    pub fn symbol(&mut self, context: u32, count: u32, value: u32) -> u32 {
        let next = |so_far: u32, place: u32| {
            so_far << 1 | u32::from(self.bit(mixed(context, so_far), value >> place & 1 == 1))
        };
        (0..count).rev().fold(1, next) - (1 << count)
    }

    /// The lowest `count` bits of `value`, up to 64, as they are.
    pub fn plain(&mut self, count: u32, value: u64) -> u64 {
        let (mask, (mut held, mut length)) = ((1u128 << count) - 1, self.held);
        let value = if let Side::Writing([_, plain]) = &mut self.side {
            (held, length) = (held | (u128::from(value) & mask) << length, length + count);
            plain.extend(&held.to_le_bytes()[..length as usize / 8]);
            self.held = (held >> (length / 8 * 8), length % 8);
            value.into()
        } else {
            while length < count {
                (held, length) = (held | u128::from(self.next_byte(1)) << length, length + 8);
            }
            self.held = (held >> count, length - count);
            held
        };
        (value & mask) as u64
    }
}
