//! One way to read the bytes of a raw height map, and how much like terrain they look in it.

use crate::SampleType;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    pub sample: SampleType,
    pub big_endian: bool,
    pub size: [usize; 2],
}

/// Of a sample, in bytes.
pub(super) fn width(sample: SampleType) -> usize {
    match sample {
        SampleType::U8 => 1,
        SampleType::U16 | SampleType::I16 => 2,
        SampleType::I32 | SampleType::F32 => 4,
        SampleType::F64 => 8,
    }
}

/// Differences between samples, over an even choice of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Steps {
    /// The mean between neighbours.
    pub mean: f64,
    /// The largest between neighbours.
    pub largest: f64,
    /// `mean` over the mean between any two samples: 1 for noise, and near 0 for terrain.
    pub roughness: f64,
    /// Whether there are values that no terrain has, as when integers are read as floats.
    pub absurd: bool,
}

impl Layout {
    pub fn get(self, bytes: &[u8], at: usize) -> f64 {
        let bytes = bytes[at * width(self.sample)..][..width(self.sample)].iter();
        let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if self.big_endian { bytes.fold(0, shift_in) } else { bytes.rfold(0, shift_in) };
        match self.sample {
            SampleType::U8 | SampleType::U16 => bits as f64,
            SampleType::I16 => (bits as i16).into(),
            SampleType::I32 => (bits as i32).into(),
            SampleType::F32 => f32::from_bits(bits as u32).into(),
            SampleType::F64 => f64::from_bits(bits),
        }
    }

    pub fn steps(self, bytes: &[u8]) -> Steps {
        const MOST_SAMPLES: usize = 1 << 14;
        let [columns, rows] = self.size;
        let (count, cells) = (columns * rows, (columns - 1) * (rows - 1));
        // Steps of the golden ratio fall in with no pattern of the map.
        let scattered = |number: usize, end: usize| {
            ((number as f64 * 0.618_033_988_749_895).fract() * end as f64) as usize
        };
        let (mut steps, mut far, mut pairs, mut absurd) = (Steps::default(), 0.0, 0.0, 0.0);
        for number in 0..cells.min(MOST_SAMPLES) {
            let cell = if cells > MOST_SAMPLES { scattered(number, cells) } else { number };
            let at = cell + cell / (columns - 1);
            let [here, right, below, other] =
                [at, at + 1, at + columns, scattered(7 * number + 1, count)]
                    .map(|at| self.get(bytes, at));
            // What marks a hole says nothing. Read with or without a sign, it is the same bits.
            let is_hole = |value: f64| match width(self.sample) {
                2 => value.abs() == 32768.0,
                _ => value.is_nan() || value.abs() >= 3.4e38,
            };
            if [here, right, below, other].into_iter().any(is_hole) {
                continue;
            }
            let near = [right, below].map(|next| (next - here).abs());
            steps.mean += near[0].midpoint(near[1]);
            steps.largest = steps.largest.max(near[0]).max(near[1]);
            far += (other - here).abs();
            pairs += 1.0;
            absurd += f64::from(here != 0.0 && !(1e-20..1e8).contains(&here.abs()));
        }
        Steps {
            mean: steps.mean / pairs,
            roughness: if far > 0.0 { steps.mean / far } else { 0.0 },
            absurd: absurd >= pairs / 4.0,
            ..steps
        }
    }
}
