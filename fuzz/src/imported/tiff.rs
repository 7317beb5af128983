//! TIFF of every sample type, in strips or tiles, with the tags of a GeoTIFF.

use super::Input;
use super::height_map::{MOST_SAMPLES_A_SIDE, deflate};
use super::polygons::whole;
use crate::dice::Dice;
use crate::fields;
use ferrojolt_cli::{Channel, CookOptions};

const TEXT: u16 = 2;
const SHORT: u16 = 3;
const LONG: u16 = 4;
const DOUBLE: u16 = 12;

/// A tag, the type and number of its values, and their bytes.
type Entry = (u16, u16, usize, Vec<u8>);

fn integers(dice: &mut Dice, tag: u16, kind: u16, values: &[usize]) -> Entry {
    let width = if kind == SHORT { 2 } else { 4 };
    let bytes = values.iter().flat_map(|&it| whole(dice, it).to_le_bytes().into_iter().take(width));
    (tag, kind, values.len(), bytes.collect())
}

fn doubles(dice: &mut Dice, tag: u16, values: &[f32]) -> Entry {
    let mut value =
        |right| f64::from(if dice.wild() { fields::other_float(dice, right) } else { right });
    (tag, DOUBLE, values.len(), values.iter().flat_map(|&it| value(it).to_le_bytes()).collect())
}

/// Every byte stands for itself, and a code that clears the table keeps all codes at 9 bits.
fn lzw(bytes: &[u8]) -> Vec<u8> {
    let runs =
        bytes.chunks(200).flat_map(|run| [256].into_iter().chain(run.iter().map(|&it| it.into())));
    let bits: Vec<u16> = runs
        .chain([257])
        .flat_map(|code: u16| (0..9).rev().map(move |at| code >> at & 1))
        .collect();
    bits.chunks(8)
        .map(|byte| (0..8).rev().zip(byte).map(|(at, &bit)| (bit as u8) << at).sum())
        .collect()
}

pub fn generate(dice: &mut Dice) -> Input {
    let [columns, rows] = [(); 2].map(|()| dice.usize(2..=MOST_SAMPLES_A_SIDE as usize));
    let (format, bits) = dice.any([(1, 8), (1, 16), (1, 32), (2, 8), (2, 16), (3, 32), (3, 64)]);
    let (channels, planar, tiled) = (dice.any([1, 1, 1, 3, 4]), dice.one_in(3), dice.one_in(3));
    let (compression, strip_rows) = (dice.any([1, 5, 8, 32773]), dice.usize(1..=rows));
    let (planes, depth) = if planar { (channels, 1) } else { (1, channels) };
    let strips = (0..rows).step_by(strip_rows).map(|first| columns * strip_rows.min(rows - first));
    let chunks: Vec<usize> = if tiled { vec![16 * 16] } else { strips.collect() };

    let (mut file, mut offsets, mut sizes) = (b"II*\0\0\0\0\0".to_vec(), Vec::new(), Vec::new());
    for pixels in chunks.repeat(planes) {
        let sample = |_| match (format, bits, dice.between(-2.0, 2.0)) {
            (3, 32, height) => height.to_le_bytes().to_vec(),
            (3, _, height) => f64::from(height).to_le_bytes().to_vec(),
            (.., height) => ((height * 50.0) as i32).to_le_bytes()[..bits / 8].to_vec(),
        };
        let plain: Vec<u8> = (0..pixels * depth).flat_map(sample).collect();
        let mut packed = match compression {
            1 => plain,
            5 => lzw(&plain),
            8 => deflate(&plain),
            _ => plain.chunks(128).flat_map(|run| [&[run.len() as u8 - 1], run].concat()).collect(),
        };
        if dice.wild() {
            fields::garble(dice, &mut packed);
        }
        offsets.push(file.len());
        sizes.push(packed.len());
        file.extend(packed);
    }

    let predictor = if dice.one_in(5) { 2 + usize::from(format == 3) } else { 1 };
    let mut tags = vec![
        (256, LONG, vec![columns]),
        (257, LONG, vec![rows]),
        (258, SHORT, vec![bits; channels]),
        (259, SHORT, vec![compression]),
        (262, SHORT, vec![if channels > 1 { 2 } else { dice.any([0, 1, 1]) }]),
        (274, SHORT, vec![dice.usize(1..=4)]),
        (277, SHORT, vec![channels]),
        (284, SHORT, vec![1 + usize::from(planar)]),
        (317, SHORT, vec![predictor]),
        (339, SHORT, vec![format; channels]),
        (34735, SHORT, vec![1, 1, 0, 1, 1024, 0, 1, dice.any([1, 1, 2])]),
    ];
    tags.extend(match tiled {
        true => vec![
            (322, LONG, vec![16]),
            (323, LONG, vec![16]),
            (324, LONG, offsets),
            (325, LONG, sizes),
        ],
        false => vec![(273, LONG, offsets), (278, LONG, vec![strip_rows]), (279, LONG, sizes)],
    });
    let mut entries: Vec<Entry> =
        tags.iter().map(|(tag, kind, values)| integers(dice, *tag, *kind, values)).collect();
    if dice.bool() {
        entries.push(doubles(dice, 33550, &[1e-4, 2e-4, 0.0]));
        entries.push(doubles(dice, 33922, &[0.0, 0.0, 0.0, 10.0, 50.0, 0.0]));
        entries.push((42113, TEXT, 4, b"-50\0".into()));
    }
    entries.retain(|_| !(dice.wild() && dice.one_in(3)));
    entries.sort();

    let mut directory = (entries.len() as u16).to_le_bytes().to_vec();
    for (tag, kind, count, mut bytes) in entries {
        if bytes.len() > 4 {
            let offset = whole(dice, file.len()) as u32;
            file.extend(std::mem::replace(&mut bytes, offset.to_le_bytes().into()));
        }
        bytes.resize(4, 0);
        let (kind, count) =
            (if dice.wild() { dice.u16(..19) } else { kind }, whole(dice, count) as u32);
        directory.extend(
            [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &count.to_le_bytes(), &bytes].concat(),
        );
    }
    let start = file.len() as u32;
    file[4..8].copy_from_slice(&start.to_le_bytes());
    file.extend(directory.into_iter().chain([0; 4]));
    let options = CookOptions::default().channel(dice.any([Channel::Red, Channel::Blue]));
    Input { options, ..Input::new("tif", file, 2 * (columns - 1) * (rows - 1)) }
}
