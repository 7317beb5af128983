//! Wavefront OBJ.

use super::Input;
use super::polygons::{Polygons, name, whole};
use super::text::{Text, encode};
use crate::dice::Dice;

pub fn generate(dice: &mut Dice) -> Input {
    let (mut text, mut vertices, mut triangles) = (Text::default(), 0, 0);
    for _ in 0..dice.u32(1..4) {
        let polygons = Polygons::new(dice);
        for at in &polygons.positions {
            let tail = dice.any(["", "", " 1", " 0.5 0.5 0.5", " # a comment"]);
            text.line(dice, format_args!("v {} {} {:e}{tail}", at.x, at.y, at.z));
        }
        let first = vertices;
        vertices += polygons.positions.len();
        for face in &polygons.faces {
            if dice.one_in(3) {
                let (keyword, name) =
                    (dice.any(["o", "g", "usemtl", "s", "vn", "surf"]), name(dice));
                text.line(dice, format_args!("{keyword} {name}"));
            } else if dice.bool() {
                let number = dice.u32(..100);
                text.line(dice, format_args!("usemtl Material #{number}"));
            }
            let mut line = String::from("f");
            for &corner in face {
                let at = first + corner as usize;
                let (sign, index) = if dice.bool() { ("", at + 1) } else { ("-", vertices - at) };
                line += &format!(" {sign}{}{}", whole(dice, index), dice.any(["", "/1", "//2"]));
                if dice.one_in(20) {
                    text.line(dice, std::mem::take(&mut line) + " \\");
                }
            }
            text.line(dice, line);
        }
        triangles += polygons.triangles().len();
    }
    let text = text.finish(dice);
    Input::new("obj", encode(dice, &text), triangles)
}
