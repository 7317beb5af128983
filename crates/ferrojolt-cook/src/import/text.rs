//! Lines, words and numbers of the text formats.

use crate::error::{Result, bail, fault, quote};
use crate::model::checked_position;
use encoding_rs::UTF_8;
use ferrojolt::glam::DVec3;
use std::borrow::Cow;

/// What is not UTF-8, or marked as UTF-16, becomes U+FFFD.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// A part of a line that was decoded.
pub(super) fn name(text: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(text.trim_ascii())
}

/// Lines that end in LF, CRLF or CR.
pub(super) struct Lines<'a> {
    pub rest: &'a [u8],
    /// That of the line last returned.
    pub number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, number: 0 }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        // DOS tools end a file with Ctrl-Z.
        if matches!(self.rest, [] | [0x1a]) {
            return None;
        }
        let end = self.rest.iter().position(|&byte| byte == b'\n' || byte == b'\r');
        let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        self.number += 1;
        Some(line)
    }
}

/// The words of a line. The field is what is left of it.
#[derive(Clone, Default)]
pub(super) struct Words<'a>(pub &'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.0.trim_ascii_start();
        let word;
        (word, self.0) =
            rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
        (!word.is_empty()).then_some(word)
    }
}

pub(super) fn parse<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

pub(super) fn number(word: &[u8]) -> Result<f64> {
    parse(word).ok_or_else(|| match word.contains(&b',') {
        true => fault!("{} has a comma; export with decimal points and no separators", quote(word)),
        false => fault!("{} is not a number", quote(word)),
    })
}

pub(super) fn position<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Result<DVec3> {
    let mut position = DVec3::ZERO;
    for axis in 0..3 {
        let Some(word) = words.next() else { bail!("a vertex has {axis} numbers, must have 3") };
        position[axis] = number(word)?;
    }
    checked_position(position)
}
