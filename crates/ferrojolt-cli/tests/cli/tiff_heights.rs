//! Height maps in TIFF.

use crate::*;
use std::io::Cursor;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype};
use tiff::tags::Tag;

/// Three columns and two rows of signed heights, the third of them missing.
pub fn survey(in_degrees: bool) -> Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file)?.with_compression(Compression::Lzw);
    let mut image = encoder.new_image::<colortype::GrayI16>(3, 2)?;
    let (tags, cell) = (image.encoder(), if in_degrees { 1e-4 } else { 5.0 });
    tags.write_tag(Tag::ModelPixelScaleTag, &[cell, 2.0 * cell, 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 10.0, 60.0, 0.0][..])?;
    tags.write_tag(
        Tag::GeoKeyDirectoryTag,
        &[1, 1, 0, 1, 1024, 0, 1, 1 + u16::from(in_degrees)][..],
    )?;
    tags.write_tag(Tag::GdalNodata, "-32768")?;
    image.write_data(&[-20, 0, -32768, 10, 20, 30])?;
    Ok(file.into_inner())
}

#[test]
fn a_geotiff_gives_its_heights_cell_size_and_holes() -> Result {
    let cooked = cook("a.tif", survey(false)?)?;
    assert_eq!(
        (cooked.report.bounds.min, cooked.report.bounds.max),
        ([0.0, -20.0, 0.0], [10.0, 30.0, 10.0])
    );
    assert_eq!(cooked.report.dropped.hole, 1);
    // At 60° north a degree of longitude is half as long as one of latitude, which is 111 km.
    let [x, _, z] = cook("a.tif", survey(true)?)?.report.bounds.max;
    assert!((x - 11.12).abs() < 0.01 && (z - 22.24).abs() < 0.01, "{x} by {z}");
    assert_eq!(
        cook_with("a.tif", survey(false)?, &options().spacing(1.0))?.report.bounds.max,
        [2.0, 30.0, 1.0]
    );
    Ok(())
}

#[test]
fn unsigned_samples_are_shades_and_the_others_heights() -> Result {
    macro_rules! file {
        ($colour:ident, $samples:expr) => {{
            let mut file = Cursor::new(Vec::new());
            let encoder = TiffEncoder::new(&mut file)?;
            let mut encoder = encoder.with_compression(Compression::Deflate(DeflateLevel::Fast));
            encoder.write_image::<colortype::$colour>(2, 2, &$samples)?;
            file.into_inner()
        }};
    }
    for bytes in [
        file!(Gray8, [0, 255, 51, 0]),
        file!(Gray16, [0, 65535, 13107, 0]),
        file!(RGB16, [0, 0, 0, 65535, 65535, 65535, 13107, 13107, 13107, 0, 0, 0]),
        file!(Gray32Float, [0.0, 1.0, 0.2, 0.0]),
        file!(Gray64Float, [0.0, 1.0, 0.2, 0.0]),
    ] {
        let shape = cook_with("a.TIFF", bytes, &options().height(10.0))?.shape;
        for (column, row, height) in [(1, 0, 10.0), (0, 1, 2.0)] {
            assert!(
                shape
                    .height_field_position(column, row)
                    .is_some_and(|it| (it.y - height).abs() < 1e-3)
            );
        }
    }
    assert_refused("a.tif", file!(RGB8, [1, 2, 3].repeat(4)), "--channel");
    assert_refused("a.tif", &survey(false)?[..40], "the TIFF cannot be read");
    Ok(())
}

#[test]
fn a_tiff_whose_rows_times_planes_overflow_is_refused() {
    let tags: [(u16, u32); 8] =
        [(256, 1), (257, 1 << 31), (262, 1), (273, 8), (277, 4), (278, 1), (279, 1), (284, 2)];
    let mut bytes = b"II\x2a\0\x08\0\0\0\x08\0".to_vec();
    for (tag, value) in tags {
        bytes.extend([&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
    }
    bytes.extend([0; 4]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tall.tif");
    std::fs::write(&path, bytes).unwrap();
    let error = ferrojolt_cli::cook_file(&path, &Default::default()).unwrap_err().to_string();
    assert!(error.contains("samples"), "{error}");
}
