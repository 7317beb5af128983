//! STL, binary and ASCII. Stored normals are often wrong, so only the order of vertices counts.

use super::input::Input;
use super::text::{self, Lines, Words};
use crate::error::{Place, Result, bail, fault, quote};
use crate::limits::{MAX_PARTS, MAX_TRIANGLES, at_most};
use crate::model::{Model, Part, checked_name, checked_position};
use crate::weld::Welder;
use ferrojolt::glam::{DVec3, Vec3};

const COUNT_AT: usize = 80;
const HEADER: usize = 84;
const FACET: usize = 50;
const FACET_START: [&str; 2] = ["facet", "normal"];

pub(super) fn read(Input { bytes, .. }: Input) -> Result<Model> {
    // STL files are mostly small parts in millimetres.
    Ok(Model { suspect_size: Some(10.0), ..read_either(bytes)? })
}

fn read_either(bytes: &[u8]) -> Result<Model> {
    let count =
        bytes.get(COUNT_AT..).and_then(<[u8]>::first_chunk).map(|&count| u32::from_le_bytes(count));
    let size = count.map(|count| HEADER as u64 + FACET as u64 * u64::from(count));
    // A binary header may begin with "solid" too, so the size decides first.
    if size != Some(bytes.len() as u64) {
        let text = text::decode(bytes);
        let text = text.as_bytes();
        let start = text.trim_ascii_start().get(..5).unwrap_or_default();
        let binary = text.iter().take(HEADER + FACET).any(|&byte| byte == 0);
        if start.eq_ignore_ascii_case(b"solid") && !binary {
            let mut reader = Ascii { lines: Lines::new(text), words: Words::default() };
            return reader.read().map_err(|error| error.at(Place::Line(reader.lines.number)));
        } else if !binary {
            return Err(fault!("an ASCII STL must begin with \"solid\"").at(Place::Line(1)));
        }
    }
    match count.zip(size) {
        Some((count, size)) if size <= bytes.len() as u64 => {
            at_most("triangles", count, MAX_TRIANGLES)
                .map_err(|error| error.at(Place::Offset(COUNT_AT)))?;
            let (facets, extra) = bytes.split_at(size as usize);
            let mut model = read_binary(&facets[HEADER..])?;
            if !extra.is_empty() {
                model.warn(&format!("{} bytes after the last triangle are skipped", extra.len()));
            }
            Ok(model)
        }
        declared => {
            let (count, size) = declared.unwrap_or((0, HEADER as u64));
            let error =
                fault!("the file is cut short: the header and {count} triangles take {size} bytes");
            Err(error.at(Place::Offset(bytes.len())))
        }
    }
}

fn read_binary(facets: &[u8]) -> Result<Model> {
    let mut welder = Welder::default();
    for (number, facet) in facets.as_chunks::<FACET>().0.iter().enumerate() {
        let (numbers, mut triangle) = (facet.as_chunks::<4>().0, [DVec3::ZERO; 3]);
        for (corner, first) in triangle.iter_mut().zip([3, 6, 9]) {
            let position =
                Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(numbers[first + axis])));
            let place = Place::Offset(HEADER + number * FACET + 4 * first);
            *corner = checked_position(position).map_err(|error| error.at(place))?;
        }
        welder.add(triangle);
    }
    let (positions, triangles) = welder.finish();
    Ok(Model::of_one_part(positions, triangles))
}

/// The words of the file, across lines.
struct Ascii<'a> {
    lines: Lines<'a>,
    words: Words<'a>,
}

impl<'a> Iterator for Ascii<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            match self.words.next() {
                None => self.words = Words(self.lines.next()?),
                word => return word,
            }
        }
    }
}

impl<'a> Ascii<'a> {
    fn read(&mut self) -> Result<Model> {
        let (mut welder, mut parts) = (Welder::default(), Vec::new());
        while let Some(word) = self.next().filter(|word| word.iter().any(|&byte| byte != 0)) {
            one_of(Some(word), &["solid"])?;
            let (name, start) = (checked_name(&text::name(self.name(&FACET_START)))?, welder.len());
            while one_of(self.next(), &["facet", "endsolid"])? == "facet" {
                welder.add(self.facet()?);
                at_most("triangles", welder.len(), MAX_TRIANGLES)?;
            }
            self.name(&["solid"]);
            parts.push(Part::new([name, Default::default()], start..welder.len()));
            at_most("solids", parts.len(), MAX_PARTS)?;
        }
        let (positions, triangles) = welder.finish();
        Ok(Model { parts, ..Model::of_one_part(positions, triangles) })
    }

    /// The rest of the line. Some files are a single line, so it also ends before `keywords`
    /// if a facet follows them.
    fn name(&mut self, keywords: &[&str]) -> &'a [u8] {
        let line = self.words.0;
        let end = find(line, &FACET_START).and_then(|_| find(line, keywords)).unwrap_or(line.len());
        self.words = Words(&line[end..]);
        &line[..end]
    }

    fn facet(&mut self) -> Result<[DVec3; 3]> {
        // The normal is anything up to "outer": it may be missing, or `-1.#IND`.
        let outer = self.take(5).find(|word| word.eq_ignore_ascii_case(b"outer"));
        one_of(outer.or_else(|| self.next()), &["outer"])?;
        one_of(self.next(), &["loop"])?;
        let mut corners = [DVec3::ZERO; 3];
        for corner in &mut corners {
            one_of(self.next(), &["vertex"])?;
            *corner = text::position(self)?;
        }
        one_of(self.next(), &["endloop"])?;
        one_of(self.next(), &["endfacet"])?;
        Ok(corners)
    }
}

/// Where the words of `line` first are `keywords`.
fn find(line: &[u8], keywords: &[&str]) -> Option<usize> {
    let mut rest = Words(line);
    loop {
        let mut ahead = rest.clone();
        let is_next = |keyword: &&str| {
            ahead.next().is_some_and(|word| word.eq_ignore_ascii_case(keyword.as_bytes()))
        };
        if keywords.iter().all(is_next) {
            return Some(line.len() - rest.0.len());
        }
        rest.next()?;
    }
}

fn one_of(word: Option<&[u8]>, keywords: &[&'static str]) -> Result<&'static str> {
    let wanted = || keywords.join(" or ");
    let Some(word) = word else { bail!("the file is cut short: expected {}", wanted()) };
    let found = keywords.iter().find(|keyword| word.eq_ignore_ascii_case(keyword.as_bytes()));
    found.copied().ok_or_else(|| fault!("found {}, expected {}", quote(word), wanted()))
}
