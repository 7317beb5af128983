//! Height maps in PNG.

use super::samples::{Samples, pick_channel};
use crate::error::{Error, Place, Result, bail};
use crate::import::input::Input;
use crate::limits::{MAX_SAMPLES, at_most};
use std::io::Cursor;

/// Deflate shrinks data by at most 1,032 times.
const MAX_COMPRESSION: u64 = 1100;

pub(in crate::import) fn read(Input { bytes, options, .. }: Input) -> Result<Samples> {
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
    let channel = pick_channel(channels, options, || pixels.clone().all(is_grey))?;
    Ok(Samples::new(
        [frame.width as usize, frame.height as usize],
        pixels.map(|pixel| value(pixel, channel)).collect(),
        if width == 1 { 255.0 } else { 65535.0 },
    ))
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
