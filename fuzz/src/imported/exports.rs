//! Formats that take an encoder to write: real exports, in which some values are then replaced.

use super::Input;
use super::gltf::{glb, replace_some};
use super::polygons::whole;
use crate::dice::Dice;
use crate::file::{overwrite, word};

macro_rules! sample {
    ($name:literal) => {
        include_bytes!(concat!("../../../crates/ferrojolt-cli/samples/", $name)).as_slice()
    };
}

/// Of each sample.
const TRIANGLES: usize = 72;

/// Changes bytes where they are, so that the offsets around them stay right.
fn scratch(dice: &mut Dice, bytes: &mut [u8]) {
    for _ in 0..100 {
        if dice.wild() {
            let at = dice.usize(..bytes.len() - 4);
            match dice.u32(..3) {
                0 => bytes[at] = dice.u8(..),
                1 => bytes[at] ^= 1 << dice.u32(..8),
                _ => overwrite(bytes, at, &dice.any([0, 1, 255, 1 << 20, u32::MAX]).to_le_bytes()),
            }
        }
    }
}

pub fn fbx(dice: &mut Dice) -> Input {
    if dice.bool() {
        let mut bytes = sample!("gate.fbx").to_vec();
        scratch(dice, &mut bytes);
        return Input::new("fbx", bytes, TRIANGLES);
    }
    // The file has thousands of numbers.
    let mut tame = Dice::new(dice.u64(..), dice.wildness / 4.0);
    let runs = sample!("gate-ascii.fbx").chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let change = |run: &[u8]| match str::from_utf8(run).ok().and_then(|it| it.parse().ok()) {
        Some(right) => match whole(&mut tame, right) {
            same if same == right as u64 => run.to_vec(),
            other => other.to_string().into(),
        },
        None => run.to_vec(),
    };
    Input::new("fbx", runs.flat_map(change).collect(), TRIANGLES)
}

pub fn draco(dice: &mut Dice) -> Input {
    packed(dice, sample!("gate-draco.glb"))
}

pub fn meshopt(dice: &mut Dice) -> Input {
    packed(dice, sample!("gate-meshopt.glb"))
}

fn packed(dice: &mut Dice, file: &[u8]) -> Input {
    let (json, rest) = file[20..].split_at(word(file, 12) as usize);
    let mut document = serde_json::from_slice(json).expect("the sample is sound");
    let mut buffer = rest[8..].to_vec();
    if dice.one_in(3) {
        replace_some(dice, &mut document);
    } else {
        scratch(dice, &mut buffer);
    }
    let bytes = glb(&mut Dice::new(0, 0.0), document.to_string().as_bytes(), &buffer);
    Input::new("glb", bytes, TRIANGLES)
}
