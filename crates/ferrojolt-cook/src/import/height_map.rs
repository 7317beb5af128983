//! Height maps: PNG, and raw files without a header.

use super::Input;
use crate::error::{Error, Place, Result, bail, fault};
use crate::height_map::HeightMap;
use crate::limits::{MAX_COORDINATE, MAX_SAMPLES, at_most};
use crate::{Channel, CookOptions, Report};
use ferrojolt::glam::{DVec2, DVec3};
use std::io::Cursor;

/// Deflate shrinks data by at most 1,032 times.
const MAX_COMPRESSION: u64 = 1100;

pub(super) struct Samples {
    size: [usize; 2],
    values: Vec<f32>,
    /// The value that stands for the full height.
    white: f64,
}

pub(super) fn read_r16(Input { bytes, options, .. }: Input) -> Result<Samples> {
    read_raw(bytes, options, 65535.0, |bytes| u16::from_le_bytes(bytes).into())
}

pub(super) fn read_r32(Input { bytes, options, .. }: Input) -> Result<Samples> {
    read_raw(bytes, options, 1.0, f32::from_le_bytes)
}

pub(super) fn of_samples(samples: Samples, options: &CookOptions) -> Result<HeightMap> {
    let Samples { size: [columns, rows], mut values, white } = samples;
    let may_be_texture = white == 255.0 && options.height.or(options.spacing).is_none();
    if columns < 2 || rows < 2 {
        let error = fault!("the map has {columns}x{rows} samples, must have at least 2x2");
        return Err(error.for_texture(may_be_texture));
    }
    let no_data = options.no_data.map(|value| value as f32);
    for (number, value) in values.iter_mut().enumerate() {
        // Jolt and GIS tools mark holes with the largest and the lowest `f32`.
        if Some(*value) == no_data || value.abs() == f32::MAX {
            *value = f32::NAN;
        } else if f64::from(value.abs()) > MAX_COORDINATE {
            let error = fault!(
                "a height is {value:e}; if that is no data, give --no-data, or try --big-endian"
            );
            return Err(error.at(Place::Offset(4 * number)));
        }
    }
    if options.flip_rows {
        values.reverse();
        values.chunks_mut(columns).for_each(<[f32]>::reverse);
    }

    let mut report = Report::default();
    if white == 255.0 {
        report.warnings.push("8 bits give only 256 heights, which makes terraces".into());
    }
    if options.height.is_none() && white != 1.0 {
        report.hints.push(
            "heights run from 0 to 1; set the range with --height and the cell size with --spacing"
                .into(),
        );
    }
    let scale = options.metres_per_unit();
    Ok(HeightMap {
        columns,
        rows,
        samples: values,
        material_of: Vec::new(),
        start: DVec3::ZERO,
        spacing: DVec2::splat(options.spacing.unwrap_or(1.0) * scale),
        unit: options.height.unwrap_or(1.0) * scale / white,
        may_be_texture,
        report,
    })
}

fn read_raw<const N: usize>(
    bytes: &[u8],
    options: &CookOptions,
    white: f64,
    little_endian: impl Fn([u8; N]) -> f32,
) -> Result<Samples> {
    let (samples, length) = (bytes.as_chunks::<N>().0, bytes.len());
    at_most("samples", samples.len(), MAX_SAMPLES)?;
    let size =
        options.raw_size.map_or([samples.len().isqrt(); 2], |size| size.map(|side| side as usize));
    if size[0].checked_mul(size[1]).and_then(|count| count.checked_mul(N)) != Some(length) {
        match options.raw_size {
            Some([columns, rows]) => {
                bail!("{length} bytes are not {columns}x{rows} samples of {N} bytes")
            }
            None => {
                bail!(
                    "{length} bytes are no square of {N}-byte samples; give --raw-size COLUMNSxROWS"
                )
            }
        }
    }
    let value = |&(mut sample): &[u8; N]| {
        if options.big_endian {
            sample.reverse();
        }
        little_endian(sample)
    };
    Ok(Samples { size, values: samples.iter().map(value).collect(), white })
}

pub(super) fn read_png(Input { bytes, options, .. }: Input) -> Result<Samples> {
    let mut cursor = Cursor::new(bytes);
    let decoded = decode_png(&mut cursor);
    let (frame, pixels) =
        decoded.map_err(|error| error.at(Place::Offset(cursor.position() as usize)))?;
    let (channels, width) = (frame.color_type.samples(), frame.bit_depth as usize / 8);
    let pixels = pixels[..frame.buffer_size()].chunks_exact(channels * width);
    let value = |pixel: &[u8], channel: usize| {
        pixel[channel * width..][..width]
            .iter()
            .fold(0.0, |value, &byte| value * 256.0 + f32::from(byte))
    };
    let is_grey =
        |pixel: &[u8]| value(pixel, 0) == value(pixel, 1) && value(pixel, 1) == value(pixel, 2);
    let channel = match options.channel {
        Some(Channel::Alpha) if channels % 2 == 1 => bail!("the picture has no alpha channel"),
        Some(Channel::Alpha) => channels - 1,
        _ if channels < 3 => 0,
        Some(colour) => colour as usize,
        None if pixels.clone().all(is_grey) => 0,
        None => {
            return Err(fault!("the picture is in colour; pick the heights with --channel")
                .for_texture(true));
        }
    };
    Ok(Samples {
        size: [frame.width as usize, frame.height as usize],
        values: pixels.map(|pixel| value(pixel, channel)).collect(),
        white: if width == 1 { 255.0 } else { 65535.0 },
    })
}

fn decode_png(cursor: &mut Cursor<&[u8]>) -> Result<(png::OutputInfo, Vec<u8>)> {
    let broken = |error| Error::new(error).within("the PNG cannot be read");
    let file_size = cursor.get_ref().len() as u64;
    let mut decoder = png::Decoder::new(cursor);
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(broken)?;
    let (width, height) = reader.info().size();
    let samples = u64::from(width) * u64::from(height);
    at_most("samples", samples, MAX_SAMPLES)?;
    if samples * reader.info().bits_per_pixel() as u64 / 8 > file_size * MAX_COMPRESSION {
        bail!("the file is cut short: {file_size} bytes cannot hold {width}x{height} pixels");
    }
    // The decoder panics on a part of a colour.
    if let Some(palette) = reader.info().palette.as_ref().filter(|palette| palette.len() % 3 != 0) {
        bail!("the PNG's palette has {} bytes, must have a multiple of 3", palette.len());
    }
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    Ok((reader.next_frame(&mut pixels).map_err(broken)?, pixels))
}
