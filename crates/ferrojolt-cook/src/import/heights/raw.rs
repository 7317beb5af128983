//! Height maps without a header. Nothing says how they are laid out, so the bytes are checked
//! against what the extension and the options claim.

use super::layout::{Layout, Steps, width};
use super::samples::Samples;
use crate::error::{Result, bail};
use crate::import::input::Input;
use crate::limits::{MAX_SAMPLES, at_most};
use crate::{CookOptions, SampleType};
use SampleType::{F32, F64, I16, I32, U8, U16};

/// Fewer samples look like anything.
const LEAST_JUDGED: usize = 16;
/// See [`Steps::roughness`].
const MOST_ROUGHNESS_OF_TERRAIN: f64 = 0.6;

pub(in crate::import) fn read_r16(input: Input) -> Result<Samples> {
    read(input, U16)
}

pub(in crate::import) fn read_r32(input: Input) -> Result<Samples> {
    read(input, F32)
}

fn read(Input { bytes, options, .. }: Input, usual: SampleType) -> Result<Samples> {
    let (sample, length) = (options.sample_type.unwrap_or(usual), bytes.len());
    at_most("samples", length / width(sample), MAX_SAMPLES)?;
    let advice = |layout: Layout| flags(layout, sample, options);
    let Some(layout) = fit(length, sample, options.big_endian, options) else {
        let wanted = match options.raw_size {
            Some([columns, rows]) => {
                format!("not {columns}x{rows} samples of {} bytes", width(sample))
            }
            None => format!("no square of {}-byte samples", width(sample)),
        };
        match smoothest(bytes, options) {
            Some((other, _)) => {
                bail!("{length} bytes are {wanted}, but they are terrain {}", advice(other))
            }
            None if length % width(sample) == 0 => {
                let count = length / width(sample);
                bail!(
                    "{length} bytes are {wanted}; give --raw-size COLUMNSxROWS, with a product of {count}"
                )
            }
            None => bail!(
                "{length} bytes are {wanted}: the file is cut short, has a header, or has another --sample-type"
            ),
        }
    };
    let [columns, rows] = layout.size;
    if columns.min(rows) >= 2 && columns * rows >= LEAST_JUDGED {
        let steps = layout.steps(bytes);
        let better = smoothest(bytes, options).filter(|&(other, its)| {
            let same_width = width(other.sample) == width(sample);
            let differs = !same_width || other.big_endian != layout.big_endian;
            // Swapping the bytes of 16 bits makes every step some 256 times as high.
            let higher = !same_width || width(sample) != 2 || steps.mean > 4.0 * its.mean;
            let noise = steps.roughness > if same_width && width(sample) == 2 { 0.0 } else { 0.3 };
            (steps.absurd && other != layout)
                || (differs && higher && noise && steps.roughness > 2.0 * its.roughness)
        });
        if let Some((other, _)) = better {
            bail!("its heights are noise as read, and smooth {}", advice(other));
        } else if options.sample_type.is_none() && sample == U16 && is_signed(layout, bytes) {
            bail!(
                "its heights jump between the top and the bottom, and are smooth with --sample-type i16; \
                 if those are cliffs, the type is u16, which that flag takes too"
            );
        }
    }
    let values = (0..columns * rows).map(|at| layout.get(bytes, at) as f32).collect();
    let white = match sample {
        U8 => 255.0,
        U16 => 65535.0,
        _ => 1.0,
    };
    Ok(Samples::new(layout.size, values, white))
}

fn fit(
    length: usize,
    sample: SampleType,
    big_endian: bool,
    options: &CookOptions,
) -> Option<Layout> {
    let square = [(length / width(sample)).isqrt(); 2];
    let size = options.raw_size.map_or(square, |size| size.map(|side| side as usize));
    let fits = size[0].checked_mul(size[1])?.checked_mul(width(sample))? == length;
    fits.then_some(Layout { sample, big_endian, size })
}

/// The layout in which the bytes look most like terrain, if they do in any.
fn smoothest(bytes: &[u8], options: &CookOptions) -> Option<(Layout, Steps)> {
    let layouts = [U16, F32, U8, I32, F64].into_iter().flat_map(|sample| {
        [false, true].into_iter().filter_map(move |order| fit(bytes.len(), sample, order, options))
    });
    let judged = layouts
        .filter(|it| it.size[0].min(it.size[1]) >= 2 && it.size[0] * it.size[1] >= LEAST_JUDGED)
        .map(|it| {
            if it.sample == U16 && is_signed(it, bytes) { Layout { sample: I16, ..it } } else { it }
        })
        .map(|layout| (layout, layout.steps(bytes)))
        .filter(|(_, steps)| !steps.absurd && steps.roughness < MOST_ROUGHNESS_OF_TERRAIN);
    // The more usual layouts come first, and yield only to one that is clearly smoother.
    judged.reduce(|best, next| if next.1.roughness < 0.7 * best.1.roughness { next } else { best })
}

/// Whether 16 bits wrap around where they are read without a sign, and only there.
fn is_signed(unsigned: Layout, bytes: &[u8]) -> bool {
    let [without, with] = [U16, I16].map(|sample| Layout { sample, ..unsigned }.steps(bytes));
    // A map of only black and white has steps of 1 with a sign.
    without.largest > 49152.0 && (2.0..16384.0).contains(&with.largest)
}

/// How to change the command line so that it gives `layout`.
fn flags(layout: Layout, sample: SampleType, options: &CookOptions) -> String {
    let name = format!("{:?}", layout.sample).to_lowercase();
    let sample = (layout.sample != sample).then(|| format!("with --sample-type {name}"));
    let order = match (layout.big_endian, options.big_endian) {
        _ if layout.sample == U8 => None,
        (true, false) if sample.is_some() => Some("--big-endian"),
        (true, false) => Some("with --big-endian"),
        (false, true) => Some("without --big-endian"),
        _ => None,
    };
    sample.as_deref().into_iter().chain(order).collect::<Vec<_>>().join(" ")
}
