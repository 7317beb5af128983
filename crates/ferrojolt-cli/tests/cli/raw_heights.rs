//! Raw height maps in every layout, and advice that works.

use crate::*;
use ferrojolt_cli::SampleType;

/// Hills from -1 to 1, with `grit` of noise on them.
fn hills(side: usize, grit: f64, seed: u64) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let [a, b, c] = [(); 3].map(|()| 2.0 + 4.0 * rng.f64());
    let height = |at: usize| {
        let [x, z] = [at % side, at / side].map(|it| it as f64 / side as f64);
        (a * x + c).sin() * (b * z).cos() * (1.0 - grit) + grit * (2.0 * rng.f64() - 1.0)
    };
    (0..side * side).map(height).collect()
}

/// The bytes, and the first sample as a height.
fn encode(heights: &[f64], sample: SampleType, big_endian: bool) -> (Vec<u8>, f64) {
    let one = |height: f64| {
        let unsigned = |white: f64| ((height + 1.0) / 2.0 * white).round();
        let (mut bytes, value) = match sample {
            SampleType::U8 => (vec![unsigned(255.0) as u8], unsigned(255.0) / 255.0),
            SampleType::U16 => {
                ((unsigned(65535.0) as u16).to_le_bytes().into(), unsigned(65535.0) / 65535.0)
            }
            SampleType::I16 => {
                (((height * 900.0) as i16).to_le_bytes().into(), (height * 900.0).trunc())
            }
            SampleType::I32 => {
                (((height * 900.0) as i32).to_le_bytes().into(), (height * 900.0).trunc())
            }
            SampleType::F32 => (((height * 90.0) as f32).to_le_bytes().into(), height * 90.0),
            _ => ((height * 90.0).to_le_bytes().into(), height * 90.0),
        };
        if big_endian {
            bytes.reverse();
        }
        (bytes, value)
    };
    (heights.iter().flat_map(|&height| one(height).0).collect(), one(heights[0]).1)
}

const TYPES: [(&str, SampleType); 6] = [
    ("u8", SampleType::U8),
    ("u16", SampleType::U16),
    ("i16", SampleType::I16),
    ("i32", SampleType::I32),
    ("f32", SampleType::F32),
    ("f64", SampleType::F64),
];

/// Does what a message says.
fn follow(message: &str, mut options: CookOptions) -> CookOptions {
    let advice = message.split([';']).find(|part| part.contains("--")).unwrap_or_default();
    let words: Vec<&str> = advice.split([' ', ',']).collect();
    let value = |flag| words.iter().position(|&it| it == flag).map(|at| words[at + 1]);
    if let Some((_, sample)) = TYPES.into_iter().find(|it| Some(it.0) == value("--sample-type")) {
        options = options.sample_type(sample);
    }
    if let Some(no_data) = value("--no-data").and_then(|it| it.parse().ok()) {
        options = options.no_data(no_data);
    }
    if let Some(scale) = value("--scale").and_then(|it| it.parse().ok()) {
        options = options.scale(scale);
    }
    if words.contains(&"--big-endian") {
        options.big_endian(!words.contains(&"without"))
    } else {
        options
    }
}

#[test]
fn a_map_in_any_layout_cooks_rightly_at_once_or_after_one_piece_of_advice() -> Result {
    for (seed, (side, grit)) in
        [(16, 0.0), (33, 0.05), (64, 0.0), (65, 0.002)].into_iter().enumerate()
    {
        let heights = hills(side, grit, seed as u64);
        for ((_, sample), big_endian) in TYPES.into_iter().flat_map(|it| [(it, false), (it, true)])
        {
            let (bytes, first) = encode(&heights, sample, big_endian);
            let stated = options().sample_type(sample).big_endian(big_endian);
            let tries =
                [("a.raw", options()), ("a.r32", options()), ("a.raw", options().big_endian(true))];
            for (number, (name, options)) in
                [("a.raw", stated)].into_iter().chain(tries).enumerate()
            {
                let case = format!("{side}, {sample:?}, big {big_endian}, try {number}");
                let cooked = cook_with(name, &bytes, &options).or_else(|error| {
                    assert!(number > 0, "{case}: {error}");
                    cook_with(name, &bytes, &follow(&error.to_string(), options))
                        .map_err(|next| format!("{case}: {error}, then {next}"))
                })?;
                let stored = cooked.shape.height_field_position(0, 0).ok_or(&*case)?;
                let error = cooked.report.height_error.unwrap_or_default() + 1e-4;
                assert!(
                    (f64::from(stored.y) - first).abs() <= error,
                    "{case}: {stored} for {first}"
                );
                assert_eq!(cooked.report.bounds.max[0], side as f64 - 1.0, "{case}");
            }
        }
    }
    Ok(())
}

#[test]
fn noise_cliffs_and_plains_that_are_meant_are_cooked() -> Result {
    let cliff =
        |low: f64, high: f64| (0..1024).map(|at| if at % 32 < 9 { low } else { high }).collect();
    let coarse = hills(32, 0.0, 1).into_iter().map(|it| (it * 127.0).round() / 128.0).collect();
    for heights in [
        hills(32, 1.0, 1),
        hills(32, 0.5, 2),
        cliff(-1.0, 1.0),
        cliff(0.0, 0.01),
        cliff(0.3, 0.3),
        coarse,
    ] {
        cook("a.r16", encode(&heights, SampleType::U16, false).0)?;
        cook("a.r32", encode(&heights, SampleType::F32, false).0)?;
    }
    Ok(())
}

#[test]
fn the_advice_on_a_mark_of_no_data_and_on_a_tall_map_works() -> Result {
    let ramp = |first: f32, step: f32| -> Vec<u8> {
        (0..25u8)
            .flat_map(|at| if at == 0 { first } else { f32::from(at) * step }.to_le_bytes())
            .collect()
    };
    for (first, step, holes) in
        [(-9999.0, 1.0, 2), (-32768.0, 1.0, 2), (-999.0, 1.0, 2), (1e30, 1.0, 2), (0.0, 2000.0, 0)]
    {
        let error = cook("a.r32", ramp(first, step)).unwrap_err().to_string();
        let cooked = cook_with("a.r32", ramp(first, step), &follow(&error, options()))?;
        assert_eq!(cooked.report.dropped.hole, holes, "{error}");
    }
    assert_eq!(
        cook_with("a.r32", ramp(-999.0, 1.0), &options().no_data(f64::NAN))?.report.dropped.hole,
        0
    );
    Ok(())
}
