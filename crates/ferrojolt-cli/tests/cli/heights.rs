//! Height maps, and models as height fields.

use crate::*;
use ferrojolt_cli::Channel;
use png::{BitDepth, ColorType};

/// Five columns and three rows, with no symmetry. Above 255, so that both bytes matter.
const LEVELS: [u16; 15] =
    [0, 257, 513, 1000, 2000, 3000, 3001, 9000, 20000, 30000, 40000, 41000, 50000, 60000, 65535];

pub fn png(colour: ColorType, depth: BitDepth, data: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 5, 3);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_source_gamma(png::ScaledFloat::new(0.45));
    if colour == ColorType::Indexed {
        encoder.set_palette((0..=255u8).rev().flat_map(|grey| [grey; 3]).collect::<Vec<_>>());
    }
    encoder.write_header()?.write_image_data(data)?;
    Ok(bytes)
}

#[track_caller]
fn assert_heights(cooked: &Cooked, expected: [f32; 15]) {
    assert_eq!((cooked.shape.kind(), cooked.report.source_triangles), (ShapeKind::HeightField, 16));
    assert_bounds(cooked, [0.0; 3], [8.0, 100.0, 4.0]);
    let reported = cooked.report.height_error.unwrap_or(f64::INFINITY) as f32;
    // Two roundings to 16 bits of 100 m.
    assert!(reported < 0.003, "{reported}");
    for (number, height) in (0..).zip(expected) {
        let (column, row) = (number % 5, number / 5);
        let stored = cooked.shape.height_field_position(column, row).unwrap_or(Vec3::NAN);
        assert!(
            stored.abs_diff_eq(
                Vec3::new(2.0 * column as f32, height, 2.0 * row as f32),
                reported + 2e-5
            ),
            "{stored}"
        );
    }
    assert_eq!(height_at(&cooked.shape, 1.0, 5.0), None, "the padding is a hole");
}

#[test]
fn sixteen_bit_maps_keep_every_bit_and_their_orientation() -> Result {
    let (big, little) = (LEVELS.map(u16::to_be_bytes), LEVELS.map(u16::to_le_bytes));
    let heights = LEVELS.map(|level| f32::from(level) / 655.35);
    let options = options().spacing(2.0).height(100.0).raw_size([5, 3]);
    let flipped: Vec<u8> = little.chunks(5).rev().flatten().flatten().copied().collect();
    let grey = big.map(|level| [level; 3]);
    for cooked in [
        cook_with(
            "a.PNG",
            png(ColorType::Grayscale, BitDepth::Sixteen, big.as_flattened())?,
            &options,
        )?,
        cook_with(
            "a.png",
            png(ColorType::Rgb, BitDepth::Sixteen, grey.as_flattened().as_flattened())?,
            &options,
        )?,
        cook_with("a.r16", little.as_flattened(), &options)?,
        cook_with("a.raw", big.as_flattened(), &options.clone().big_endian(true))?,
        cook_with("a.raw", flipped, &options.clone().flip_rows(true))?,
        cook_with(
            "a.r32",
            heights.map(f32::to_le_bytes).as_flattened(),
            &options.clone().height(1.0),
        )?,
    ] {
        assert_heights(&cooked, heights);
        assert!(cooked.report.warnings.is_empty());
    }
    Ok(())
}

#[test]
fn eight_bit_pictures_warn_and_colour_needs_a_channel() -> Result {
    let (levels, options) =
        (LEVELS.map(|level| (level >> 8) as u8), options().spacing(2.0).height(100.0));
    let coloured =
        png(ColorType::Rgba, BitDepth::Eight, levels.map(|level| [1, level, 2, 3]).as_flattened())?;
    assert_refused("a.png", &coloured, "in colour; pick the heights with --channel");
    for cooked in [
        cook_with("a.png", png(ColorType::Grayscale, BitDepth::Eight, &levels)?, &options)?,
        cook_with(
            "a.png",
            png(ColorType::Indexed, BitDepth::Eight, &levels.map(|level| 255 - level))?,
            &options,
        )?,
        cook_with("a.png", coloured, &options.clone().channel(Channel::Green))?,
    ] {
        assert_heights(&cooked, levels.map(|level| f32::from(level) / 2.55));
        assert!(cooked.report.warnings[0].contains("terraces"));
    }
    Ok(())
}

#[test]
fn no_data_makes_holes_in_a_field_and_in_a_mesh() -> Result {
    let mut heights = [1.0f32; 25];
    (heights[0], heights[12], heights[24]) = (f32::NAN, -9999.0, f32::MIN);
    for shape in [ShapeType::HeightField, ShapeType::Mesh] {
        let cooked = cook_with(
            "a.r32",
            heights.map(f32::to_le_bytes).as_flattened(),
            &options().no_data(-9999.0).shape(shape),
        )?;
        // Two triangles meet at a corner on the diagonal, and six at an inner sample.
        assert_eq!((cooked.report.dropped.hole, cooked.report.kept_triangles), (10, 22));
        assert!(area(&cooked.shape).abs_diff_eq(Vec3::Y * 11.0, 1e-3));
        assert!(
            height_at(&cooked.shape, 2.1, 2.2).is_none()
                && height_at(&cooked.shape, 3.5, 0.4).is_some()
        );
    }
    Ok(())
}

#[test]
fn a_model_is_sampled_from_above_with_its_materials() -> Result {
    let text = format!(
        "usemtl grass\n{}usemtl rock\n{}",
        obj_box("a", [10.0, 0.0, 0.0], [8.0, 1.0, 4.0]),
        obj_box("b", [14.0, 0.0, 0.0], [2.0, 3.0, 2.0])
    );
    let cooked = cook_with("a.obj", text, &options().shape(ShapeType::HeightField).spacing(0.5))?;
    for (x, z, height, material) in
        [(11.1, 3.9, 1.0, "grass"), (15.1, 1.2, 3.0, "rock"), (17.9, 0.2, 1.0, "grass")]
    {
        assert!(height_at(&cooked.shape, x, z).is_some_and(|found| (found - height).abs() < 1e-3));
        assert_eq!(material_at(&cooked.shape, x, z).as_deref(), Some(material));
    }
    Ok(())
}

#[test]
fn a_broken_map_gets_its_cause() -> Result {
    let whole = png(ColorType::Grayscale, BitDepth::Eight, &[7; 15])?;
    assert_refused("a.png", &whole[..whole.len() - 20], "the PNG cannot be read");
    assert_refused("a.r16", [0; 30], "30 bytes are no square of 2-byte samples; give --raw-size");
    assert_refused("a.r16", [0; 2], "must have at least 2x2");
    assert_refused(
        "a.r32",
        [f32::NAN; 4].map(f32::to_le_bytes).as_flattened(),
        "each touches a hole",
    );
    assert_refused(
        "a.r32",
        [0.0, f32::INFINITY, 0.0, 0.0].map(f32::to_le_bytes).as_flattened(),
        "the height in column 1, row 0 is inf",
    );
    for (side, expected) in
        [(16_000, "cannot hold 16000x16000 pixels"), (100_000, "the number of samples")]
    {
        let mut bytes = Vec::new();
        png::Encoder::new(&mut bytes, side, side)
            .write_header()?
            .write_chunk(png::chunk::IDAT, &[0; 9])?;
        assert_refused("a.png", bytes, expected);
    }
    Ok(())
}
