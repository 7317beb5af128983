//! Height maps: from the samples of a file to heights in metres.

mod layout;
pub(super) mod png;
pub(super) mod raw;
mod samples;
pub(super) mod tiff;

pub(super) use samples::Samples;

use crate::error::{Result, bail, fault};
use crate::height_map::HeightMap;
use crate::limits::MAX_COORDINATE;
use crate::{CookOptions, Report};
use ferrojolt::glam::{DVec2, DVec3};

pub(super) fn of_samples(samples: Samples, options: &CookOptions) -> Result<HeightMap> {
    let Samples { size: [columns, rows], mut values, white, spacing } = samples;
    if white == 255.0 && options.refuse_eight_bits {
        return Err(fault!("the picture has 8 bits").for_texture());
    } else if columns < 2 || rows < 2 {
        bail!("the map has {columns}x{rows} samples, must have at least 2x2");
    }
    let no_data = options.no_data.map(|value| value as f32);
    for value in &mut values {
        // Jolt and GIS tools mark holes with the largest and the lowest `f32`, some of them rounded.
        if Some(*value) == no_data || (3.4e38..=f32::MAX).contains(&value.abs()) {
            *value = f32::NAN;
        }
    }
    if white == 1.0 {
        check_extremes(&values, columns, no_data.is_some())?;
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
        spacing: options.spacing.map(DVec2::splat).or(spacing).unwrap_or(DVec2::ONE) * scale,
        unit: options.height.unwrap_or(1.0) * scale / white,
        report,
    })
}

/// Refuses a lowest or highest value that is no height, but stands for the lack of one.
fn check_extremes(values: &[f32], columns: usize, no_data_given: bool) -> Result<()> {
    const USUAL: [f32; 8] =
        [-999.0, -9999.0, -32767.0, -32768.0, -99999.0, 9999.0, 32767.0, 99999.0];
    let range = |without: f32| {
        let others = values.iter().filter(|&&value| value != without);
        others
            .fold([f32::INFINITY, f32::NEG_INFINITY], |[min, max], &it| [min.min(it), max.max(it)])
    };
    for extreme in range(f32::NAN) {
        let Some(at) = values.iter().position(|&value| value == extreme) else { continue };
        let [min, max] = range(extreme);
        let stands_apart = (min - extreme).max(extreme - max) > (max - min) / 2.0;
        let suspect = stands_apart && (USUAL.contains(&extreme) || extreme.abs() >= 999_999.0);
        let too_large = f64::from(extreme.abs()) > MAX_COORDINATE;
        let place = format!("the height in column {}, row {}", at % columns, at / columns);
        let value = if too_large { format!("{extreme:e}") } else { extreme.to_string() };
        if suspect && !no_data_given {
            let otherwise = if too_large { "" } else { ", or --no-data nan if it is a height" };
            bail!(
                "{place} is {value}, far from all others; give --no-data {value} if it marks a hole{otherwise}"
            );
        } else if too_large {
            bail!("{place} is {value}, must be within {MAX_COORDINATE:e}");
        }
    }
    Ok(())
}
