//! Wavefront OBJ. Material libraries are never opened.

use super::input::Input;
use super::polygon::Polygons;
use super::text::{self, Lines, Words};
use crate::error::{Place, Result, bail, fault, quote};
use crate::limits::{MAX_PARTS, MAX_VERTICES, at_most};
use crate::model::{Model, NO_MATERIAL, Part, checked_name};
use crate::naming::{self, Mark};
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// Faces in a row with one part and one material.
struct Run {
    part: usize,
    material: u16,
    polygons: Range<usize>,
}

#[derive(Default)]
struct Reader {
    model: Model,
    polygons: Polygons,
    runs: Vec<Run>,
    /// The current object and group.
    names: [Arc<str>; 2],
    /// The parts of the current object by group, since a group can be taken up again.
    groups: HashMap<Arc<str>, usize>,
    part: Option<usize>,
    material: Option<u16>,
    /// The highest index and its line. A face may come before its vertices.
    highest: (i64, usize),
}

pub(super) fn read(Input { bytes, .. }: Input) -> Result<Model> {
    let text = text::decode(bytes);
    let (mut lines, mut reader) = (Lines::new(text.as_bytes()), Reader::default());
    while let Some(line) = lines.next() {
        let number = lines.number;
        let mut record = Cow::from(without_comment(line));
        while record.ends_with(b"\\") {
            let joined = record.to_mut();
            joined.pop();
            joined.push(b' ');
            joined.extend(without_comment(lines.next().unwrap_or_default()));
        }
        reader.record(&record, line, number).map_err(|error| error.at(Place::Line(number)))?;
    }
    reader.finish()
}

fn without_comment(line: &[u8]) -> &[u8] {
    line[..line.iter().position(|&byte| byte == b'#').unwrap_or(line.len())].trim_ascii_end()
}

/// The name after a keyword. It may hold a `#`, as 3ds Max's `Material #25` does.
fn name_in<'a>(record: &'a [u8], line: &'a [u8]) -> Cow<'a, str> {
    let mut words = Words(if line.contains(&b'#') { line } else { record });
    words.next();
    let rest = words.0.trim_ascii();
    let starts_comment = |&at: &usize| {
        rest[at] == b'#'
            && rest[at - 1].is_ascii_whitespace()
            && !rest.get(at + 1).is_some_and(u8::is_ascii_digit)
    };
    text::name(&rest[..(1..rest.len()).find(starts_comment).unwrap_or(rest.len())])
}

impl Reader {
    fn record(&mut self, record: &[u8], line: &[u8], number: usize) -> Result<()> {
        // Files that were joined have a byte-order mark in the middle.
        let mut words = Words(record.strip_prefix("\u{feff}".as_bytes()).unwrap_or(record));
        match words.next().unwrap_or_default() {
            b"v" | b"V" => {
                self.model.positions.push(text::position(&mut words)?);
                // A weight or a colour.
                words.try_for_each(|word| text::number(word).map(drop))?;
                at_most("vertices", self.model.positions.len(), MAX_VERTICES)?;
            }
            b"f" | b"F" => self.face(words, number)?,
            b"o" | b"O" => {
                self.names = [checked_name(&name_in(record, line))?, Arc::default()];
                (self.part, self.groups) = (None, HashMap::new());
            }
            // The groups of an object that is marked as collision are one piece.
            b"g" | b"G" if !self.is_one_piece() => {
                self.names[1] = checked_name(&name_in(record, line))?;
                self.part = self.groups.get(&self.names[1]).copied();
            }
            word if word.eq_ignore_ascii_case(b"usemtl") => {
                self.material = Some(self.model.materials.number(&name_in(record, line))?);
            }
            b"surf" => self.model.warn("free-form surfaces are skipped; export them as polygons"),
            // To skip `v1.0` or a `v` joined to a no-break space would shift every later index.
            word @ [b'v' | b'f', next, ..] if !next.is_ascii_alphabetic() => {
                bail!("{} is no record; a space or a tab must follow the keyword", quote(word));
            }
            word if !word.iter().all(u8::is_ascii_graphic) => {
                bail!("{} is no record, and not plain text", quote(word));
            }
            _ => {}
        }
        Ok(())
    }

    fn is_one_piece(&self) -> bool {
        matches!(naming::mark(&self.names[0]), Some(Mark::Convex | Mark::Proxy(..)))
    }

    fn face(&mut self, words: Words, line: usize) -> Result<()> {
        let count = self.model.positions.len() as i64;
        for word in words {
            let vertex = word.split(|&byte| byte == b'/').next().and_then(text::parse::<i64>);
            let index = match vertex.ok_or_else(|| fault!("{} is not an index", quote(word)))? {
                0 => bail!("index 0 names no vertex; indices start at 1"),
                back if back < -count => {
                    bail!("index {back} is out of range: {count} vertices come before it")
                }
                back @ ..0 => count + back + 1,
                index => index,
            };
            if index > self.highest.0 {
                self.highest = (index, line);
            }
            self.polygons.add_corner((index - 1) as u32)?;
        }
        self.polygons.close()?;

        let (part, material) = (self.current_part()?, self.material.unwrap_or(NO_MATERIAL));
        let end = self.polygons.len();
        match self.runs.last_mut() {
            Some(run) if (run.part, run.material) == (part, material) => run.polygons.end = end,
            _ => self.runs.push(Run { part, material, polygons: end - 1..end }),
        }
        Ok(())
    }

    fn current_part(&mut self) -> Result<usize> {
        let parts = &mut self.model.parts;
        let part = *self.part.get_or_insert_with(|| {
            self.groups.insert(self.names[1].clone(), parts.len());
            parts.push(Part::new(self.names.clone(), 0..0));
            parts.len() - 1
        });
        at_most("objects and groups", parts.len(), MAX_PARTS)?;
        Ok(part)
    }

    fn finish(self) -> Result<Model> {
        let Self { mut model, polygons, mut runs, highest: (highest, line), .. } = self;
        let count = model.positions.len();
        if highest > count as i64 {
            let error = fault!("index {highest} is out of range: there are {count} vertices");
            return Err(error.at(Place::Line(line)));
        }
        model.triangles.reserve(polygons.triangle_count());
        runs.sort_by_key(|run| run.part);
        for part in runs.chunk_by(|a, b| a.part == b.part) {
            let start = model.triangles.len();
            for run in part {
                polygons.triangulate(
                    run.polygons.clone(),
                    &model.positions,
                    &mut model.triangles,
                )?;
                model.material_of.resize(model.triangles.len(), run.material);
            }
            model.parts[part[0].part].triangles = start..model.triangles.len();
        }
        Ok(Model { joins_names: true, ..model })
    }
}
