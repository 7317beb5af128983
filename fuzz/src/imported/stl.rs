//! STL, as text and binary.

use super::Input;
use super::polygons::{Polygons, name, whole};
use super::text::{Text, encode};
use crate::dice::Dice;
use crate::file::float_bytes;

pub fn generate(dice: &mut Dice) -> Input {
    if dice.bool() { binary(dice) } else { ascii(dice) }
}

fn binary(dice: &mut Dice) -> Input {
    let polygons = Polygons::new(dice);
    let triangles = polygons.triangles();
    let mut bytes = dice.any([&b"solid but binary"[..], b"\xff\xfe", b""]).to_vec();
    bytes.resize(80, dice.any([0, b' ']));
    bytes.extend((whole(dice, triangles.len()) as u32).to_le_bytes());
    for triangle in &triangles {
        bytes.extend(float_bytes(&[dice.any([0.0, f32::NAN]); 3]));
        for &corner in triangle {
            bytes.extend(float_bytes(&polygons.positions[corner as usize].to_array()));
        }
        bytes.extend([0; 2]);
    }
    Input::new("stl", bytes, triangles.len())
}

fn ascii(dice: &mut Dice) -> Input {
    let (mut text, mut triangles) = (Text::default(), 0);
    for _ in 0..dice.u32(1..3) {
        let (polygons, name) = (Polygons::new(dice), name(dice));
        text.line(dice, format_args!("solid {name}"));
        for triangle in polygons.triangles().into_iter().take(8) {
            let normal = dice.any(["0 1 0", "-1.#IND -1.#IND -1.#IND", ""]);
            text.line(dice, format_args!("facet normal {normal}"));
            text.line(dice, "outer loop");
            for at in triangle.map(|corner| polygons.positions[corner as usize]) {
                text.line(dice, format_args!("vertex {:e} {} {}", at.x, at.y, at.z));
            }
            text.line(dice, "endloop ENDFACET");
            triangles += 1;
        }
        text.line(dice, format_args!("endsolid {name}"));
    }
    let text = text.finish(dice);
    let text = if dice.one_in(8) { text.replace(['\r', '\n'], " ") } else { text };
    Input::new("stl", encode(dice, &text), triangles)
}
