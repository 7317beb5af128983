//! Writes the text formats word by word.

use crate::dice::Dice;
use std::fmt::Display;

const WRONG_WORDS: [&str; 24] = [
    "",
    "0",
    "-0",
    "-1",
    "nan",
    "inf",
    "-inf",
    "1e400",
    "1e-320",
    "1e12",
    "1,5",
    "-1.#IND",
    "0x10",
    "4294967296",
    "4294967297",
    "-9223372036854775808",
    "18446744073709551615",
    "/",
    "\\",
    "#",
    "\0",
    "\u{1a}",
    "\u{a0}",
    "\u{feff}",
];

#[derive(Default)]
pub struct Text(Vec<String>);

impl Text {
    /// Where the dice are wild, a word is another, or the line is left out, repeated or moved.
    pub fn line(&mut self, dice: &mut Dice, line: impl Display) {
        let line = line.to_string();
        let words =
            line.split(' ').map(|word| if dice.wild() { dice.any(WRONG_WORDS) } else { word });
        let line = words.collect::<Vec<_>>().join(dice.any([" ", " ", "\t", "  "]));
        match if dice.wild() { dice.u32(..3) } else { 3 } {
            0 => {}
            1 => self.0.extend(vec![line; dice.any([2, 3, 300])]),
            2 => self.0.insert(dice.usize(..=self.0.len()), line),
            _ => self.0.push(line),
        }
    }

    pub fn finish(self, dice: &mut Dice) -> String {
        let end = dice.any(["\n", "\n", "\r\n", "\r"]);
        self.0.join(end) + end
    }
}

/// As UTF-8 or UTF-16.
pub fn encode(dice: &mut Dice, text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match dice.u32(..10) {
        0 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        2 => marked.into(),
        _ => text.into(),
    }
}
