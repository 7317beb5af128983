//! Height maps in TIFF, with the cell size and the mark of no data that a GeoTIFF gives.

use super::samples::{Samples, pick_channel};
use crate::error::{Error, Result, bail, fault};
use crate::import::input::Input;
use crate::import::text;
use crate::limits::{MAX_FILE_BYTES, MAX_INFLATION, MAX_SAMPLES, at_most};
use ferrojolt::glam::DVec2;
use std::io::Cursor;
use tiff::decoder::{ChunkType, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

type Decoder<'a> = tiff::decoder::Decoder<Cursor<&'a [u8]>>;

const MAX_CHANNELS: u64 = 8;

impl From<TiffError> for Error {
    fn from(error: TiffError) -> Self {
        Self::new(error).within("the TIFF cannot be read")
    }
}

pub(in crate::import) fn read(Input { bytes, options, .. }: Input) -> Result<Samples> {
    check_counts(bytes)?;
    let most_bytes = (bytes.len() as u64 * MAX_INFLATION).min(MAX_FILE_BYTES);
    let mut limits = Limits::default();
    limits.decoding_buffer_size = most_bytes.try_into().unwrap_or(usize::MAX);
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let mut decoder = Decoder::new(Cursor::new(bytes))?.with_limits(limits);
    let (columns, rows) = decoder.dimensions()?;
    let count = u64::from(columns) * u64::from(rows);
    at_most("samples", count, MAX_SAMPLES)?;
    let (channels, bits) = match decoder.colortype()? {
        ColorType::Gray(bits @ (8 | 16 | 32 | 64)) => (1, bits),
        ColorType::GrayA(bits @ (8 | 16 | 32 | 64))
        | ColorType::Multiband { bit_depth: bits @ (8 | 16 | 32 | 64), num_samples: 2 } => {
            (2, bits)
        }
        ColorType::RGB(bits @ (8 | 16 | 32 | 64)) => (3, bits),
        ColorType::RGBA(bits @ (8 | 16 | 32 | 64)) => (4, bits),
        other => {
            let error = fault!("its pixels are {other:?}, must be grey or RGB of 8 to 64 bits");
            return Err(error.for_texture());
        }
    };
    let size = count * channels as u64 * u64::from(bits / 8);
    at_most("bytes that the pixels unpack to", size, most_bytes)?;
    let (tile_columns, tile_rows) = decoder.chunk_dimensions();
    at_most(
        "pixels of a tile",
        u64::from(tile_columns) * u64::from(tile_rows.min(rows)),
        most_bytes,
    )?;

    let mut above_one = |tag| decoder.find_tag_unsigned::<u16>(tag).map(|it| it > Some(1));
    let has_planes = above_one(Tag::PlanarConfiguration)? && above_one(Tag::SamplesPerPixel)?;
    // The decoder panics on these.
    if has_planes && decoder.get_chunk_type() == ChunkType::Tile {
        bail!("tiles with a plane for each channel are unsupported; save one channel, or strips");
    }
    let mut pixels = DecodingResult::U8(Vec::new());
    let planar = decoder.read_image_to_buffer(&mut pixels)?.planes > 1;
    let (mut values, white) = to_floats(pixels);
    let count = count as usize;
    if values.len() != count * channels {
        bail!("the TIFF has {} values, must have {channels} for each pixel", values.len());
    } else if channels > 1 || options.channel.is_some() {
        let get = |pixel: usize, channel: usize| {
            values[if planar { channel * count + pixel } else { pixel * channels + channel }]
        };
        let is_grey =
            |pixel| (1..3).all(|channel| get(pixel, channel).total_cmp(&get(pixel, 0)).is_eq());
        let channel = pick_channel(channels, options, || (0..count).all(is_grey))?;
        values = (0..count).map(|pixel| get(pixel, channel)).collect();
    }

    let no_data = decoder.get_tag_ascii_string(Tag::GdalNodata).ok();
    if let Some(hole) = no_data.and_then(|word| text::parse::<f64>(word.trim().as_bytes())) {
        values.iter_mut().filter(|it| **it == hole as f32).for_each(|it| *it = f32::NAN);
    }
    let columns = columns as usize;
    match decoder.find_tag_unsigned::<u16>(Tag::Orientation)?.unwrap_or(1) {
        1 => {}
        2 => values.chunks_mut(columns).for_each(<[f32]>::reverse),
        3 => values.reverse(),
        4 => values = values.rchunks(columns).flatten().copied().collect(),
        other => bail!("the orientation is {other}, must be 1 to 4; save the picture unturned"),
    }
    let spacing = cell_size(&mut decoder, rows)?;
    // A survey's integers are heights, not shades of grey.
    let white = if spacing.is_some() && bits > 8 { 1.0 } else { white };
    Ok(Samples { spacing, ..Samples::new([columns, rows as usize], values, white) })
}

/// The decoder allocates for as many values as a tag claims, before it takes any limits, and it
/// multiplies rows by channels in 32 bits.
fn check_counts(bytes: &[u8]) -> Result<()> {
    let number = |at: usize, width: usize| {
        let digits = bytes.get(at..)?.get(..width)?.iter();
        let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        Some(if bytes[0] == b'M' { digits.fold(0, shift_in) } else { digits.rfold(0, shift_in) })
    };
    // BigTIFF has wider offsets and counts.
    let (word, head) = if number(2, 2) == Some(43) { (8, 8) } else { (4, 2) };
    let start = number(word, word).and_then(|it| it.try_into().ok()).unwrap_or(bytes.len());
    let entries = 0..number(start, head).unwrap_or_default() as usize;
    for entry in entries.map(|at| start + head + at * (4 + 2 * word)) {
        let Some(count) = number(entry + 4, word) else { break };
        at_most("values of a TIFF's tag", count, bytes.len() as u64)?;
        let width = match number(entry + 2, 2) {
            Some(1 | 6) => 1,
            Some(3 | 8) => 2,
            Some(16..) => word,
            _ => 4,
        };
        let value = number(entry + 4 + word, width).unwrap_or_default();
        match number(entry, 2).map(|tag| Tag::from_u16_exhaustive(tag as u16)) {
            Some(Tag::ImageWidth | Tag::ImageLength) => at_most("samples", value, MAX_SAMPLES)?,
            Some(Tag::SamplesPerPixel) if value > MAX_CHANNELS => {
                bail!("its pixels have {value} channels, must have at most {MAX_CHANNELS}")
            }
            _ => {}
        }
    }
    Ok(())
}

/// Also returns [`Samples::white`].
fn to_floats(pixels: DecodingResult) -> (Vec<f32>, f64) {
    macro_rules! cast {
        ($values:ident) => {
            $values.into_iter().map(|value| value as f32).collect()
        };
    }
    match pixels {
        DecodingResult::U8(values) => (cast!(values), u8::MAX.into()),
        DecodingResult::U16(values) => (cast!(values), u16::MAX.into()),
        DecodingResult::U32(values) => (cast!(values), u32::MAX.into()),
        DecodingResult::U64(values) => (cast!(values), u64::MAX as f64),
        DecodingResult::I8(values) => (cast!(values), 1.0),
        DecodingResult::I16(values) => (cast!(values), 1.0),
        DecodingResult::I32(values) => (cast!(values), 1.0),
        DecodingResult::I64(values) => (cast!(values), 1.0),
        DecodingResult::F16(values) => (values.into_iter().map(f32::from).collect(), 1.0),
        DecodingResult::F32(values) => (values, 1.0),
        DecodingResult::F64(values) => (cast!(values), 1.0),
    }
}

/// In metres, if this is a GeoTIFF.
fn cell_size(decoder: &mut Decoder, rows: u32) -> Result<Option<DVec2>> {
    const MODEL_TYPE: u16 = 1024;
    const IN_DEGREES: u16 = 2;
    const LINEAR_UNIT: u16 = 3076;
    /// Along a great circle of the mean Earth.
    const METRES_PER_DEGREE: f64 = 111_195.0;
    let scale = decoder.get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap_or_default();
    let [x, y, ..] = scale[..] else { return Ok(None) };
    let keys = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let key = |id| keys.chunks_exact(4).skip(1).find(|key| key[0] == id).map(|key| key[3]);
    let unit = match (key(MODEL_TYPE), key(LINEAR_UNIT)) {
        (Some(IN_DEGREES), _) => {
            let tie = decoder.get_tag_f64_vec(Tag::ModelTiepointTag)?;
            let [_, row, _, _, latitude, ..] = tie[..] else { bail!("its tie point is cut short") };
            let middle = latitude - (f64::from(rows) / 2.0 - row) * y;
            DVec2::new(middle.to_radians().cos(), 1.0) * METRES_PER_DEGREE
        }
        (_, Some(9002)) => DVec2::splat(0.3048),
        (_, Some(9003)) => DVec2::splat(1200.0 / 3937.0),
        _ => DVec2::ONE,
    };
    let size = (DVec2::new(x, y) * unit).abs();
    if !size.to_array().iter().all(|side| (1e-9..=1e9).contains(side)) {
        bail!("its cell size is {size} m, must be from 1e-9 to 1e9");
    }
    Ok(Some(size))
}
