//! Height maps: PNG of every colour type and depth, and raw files.

use super::Input;
use super::polygons::whole;
use crate::dice::Dice;
use crate::fields;
use ferrojolt_cli::{Channel, CookOptions, SampleType};

pub const MOST_SAMPLES_A_SIDE: u32 = 12;

pub fn generate(dice: &mut Dice) -> Input {
    let mut size = [(); 2].map(|()| dice.u32(2..=MOST_SAMPLES_A_SIDE));
    let mut options = CookOptions::default().flip_rows(dice.bool());
    if dice.bool() {
        options = options.height(if dice.wild() { dice.any([1e-9, 1e9]) } else { 5.0 });
    }
    if dice.one_in(4) {
        options = options.no_data(dice.any([0.0, 255.0, -9999.0, f64::NAN]));
    }
    let extension = dice.any(["png", "png", "png", "r16", "raw", "r32", "r32"]);
    let bytes = if extension == "png" {
        if !dice.one_in(3) {
            options = options.channel(dice.any([Channel::Red, Channel::Blue, Channel::Alpha]));
        }
        png(dice, size)
    } else {
        match dice.bool() {
            true => size[1] = size[0],
            false => options = options.raw_size(size.map(|side| whole(dice, side as usize) as u32)),
        }
        if extension != "r32" && dice.one_in(4) {
            options = options.sample_type(SampleType::I16).height(1e-3);
        }
        let big_endian = dice.bool();
        options = options.big_endian(big_endian != dice.wild());
        let sample = |_| {
            let height = dice.between(-2.0, 2.0);
            let mut bytes = match extension {
                "r32" if dice.wild() => fields::other_float(dice, height).to_le_bytes().to_vec(),
                "r32" if dice.one_in(20) => dice.any([f32::NAN, f32::MIN]).to_le_bytes().to_vec(),
                "r32" => height.to_le_bytes().to_vec(),
                _ => dice.u16(..).to_le_bytes().to_vec(),
            };
            if big_endian {
                bytes.reverse();
            }
            bytes
        };
        (0..size[0] * size[1]).flat_map(sample).collect()
    };
    Input { options, ..Input::new(extension, bytes, (2 * (size[0] - 1) * (size[1] - 1)) as usize) }
}

/// Each pass of an interlaced picture: its first column and row, and its steps.
const PASSES: [[u32; 4]; 7] = [
    [0, 0, 8, 8],
    [4, 0, 8, 8],
    [0, 4, 4, 8],
    [2, 0, 4, 4],
    [0, 2, 2, 4],
    [1, 0, 2, 2],
    [0, 1, 1, 2],
];

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 3)
}

/// Every chunk has the checksum that fits it.
fn png(dice: &mut Dice, [width, height]: [u32; 2]) -> Vec<u8> {
    let (colour, channels) = dice.any([(0, 1), (0, 1), (2, 3), (3, 1), (4, 2), (6, 4)]);
    let depth = match colour {
        0 => dice.any([1, 2, 4, 8, 16, 16]),
        3 => dice.any([1, 2, 4, 8]),
        _ => dice.any([8, 16]),
    };
    let (interlaced, mut rows) = (dice.one_in(4), Vec::new());
    for &[x, y, x_step, y_step] in if interlaced { &PASSES[..] } else { &[[0, 0, 1, 1]] } {
        let size = (width.saturating_sub(x).div_ceil(x_step) * channels * depth).div_ceil(8);
        for _ in (y..height).step_by(y_step as usize).filter(|_| size > 0) {
            rows.push(dice.u8(..5));
            rows.extend((0..size).map(|_| dice.u8(..)));
        }
    }
    if dice.wild() {
        fields::garble(dice, &mut rows);
    }
    let words = |dice: &mut Dice, words: &[u32]| -> Vec<u8> {
        words.iter().flat_map(|&word| (whole(dice, word as usize) as u32).to_be_bytes()).collect()
    };
    let mut head = words(dice, &[width, height]);
    head.extend([depth, colour, 0, 0, interlaced.into()].map(|it| whole(dice, it as usize) as u8));

    let mut chunks = vec![(b"IHDR", head)];
    if dice.wild() {
        // A few kilobytes that inflate to megabytes, in a chunk that holds no heights.
        let bomb = [&b"name\0\0"[..], &deflate(&vec![0; 1 << 22])].concat();
        chunks.push((dice.any([b"iCCP", b"zTXt"]), bomb));
    }
    if colour == 3 {
        chunks.push((
            b"PLTE",
            (0..whole(dice, 3 << depth).min(1000)).map(|at| (at / 3) as u8).collect(),
        ));
    }
    if colour < 4 && dice.one_in(4) {
        chunks.push((b"tRNS", vec![0; 2 * channels as usize]));
    }
    if dice.one_in(8) {
        chunks.push((b"acTL", words(dice, &[1, 0])));
        chunks.push((b"fcTL", [words(dice, &[0, width, height, 0, 0, 1]), vec![0; 2]].concat()));
    }
    chunks.extend(deflate(&rows).chunks(dice.any([7, 4096])).map(|part| (b"IDAT", part.into())));
    chunks.push((b"IEND", Vec::new()));

    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, mut data) in chunks {
        if dice.wild() {
            fields::garble(dice, &mut data);
        }
        let checked = [&kind[..], &data].concat();
        let length = words(dice, &[data.len() as u32]);
        let chunk = [&length[..], &checked, &crc32fast::hash(&checked).to_be_bytes()].concat();
        file.extend(chunk.repeat(if dice.wild() { dice.any([0, 2]) } else { 1 }));
    }
    file
}
