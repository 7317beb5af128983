//! Takes each unit's static initialiser off the linker's list, and leaves it to `fj_init`.
//!
//! In WebAssembly any crate may run that list again, which would wipe Jolt's tables.

use crate::Result;
use std::fs;
use std::ops::Range;
use std::path::Path;

const LINKING: &[u8] = b"\x07linking\x02";
const INIT_FUNCS: u8 = 6;
const SYMBOL_TABLE: u8 = 8;
const LOCAL: u8 = 2;
const HIDDEN: u8 = 4;

fn symbol(unit: &str) -> String {
    format!("_GLOBAL__sub_I_{unit}.cpp")
}

/// C++ that defines `fj_run_initialisers`. Not every unit has one.
pub fn caller<'a>(units: impl Iterator<Item = &'a str>) -> String {
    let (mut declarations, mut calls) = (String::new(), String::new());
    for (number, name) in units.map(symbol).enumerate() {
        declarations += &format!("[[gnu::weak]] void unit_{number}() asm(\"{name}\");\n");
        calls += &format!("if (unit_{number}) unit_{number}();\n");
    }
    format!("{declarations}extern \"C\" void fj_run_initialisers() {{\n{calls}}}\n")
}

pub fn defer(object: &Path, unit: &str) -> Result<()> {
    let mut bytes = fs::read(object)?;
    expose(&mut bytes, unit)
        .ok_or_else(|| format!("{} has initialisers of an unknown form.", object.display()))?;
    Ok(fs::write(object, bytes)?)
}

fn expose(object: &mut Vec<u8>, unit: &str) -> Option<()> {
    object.starts_with(b"\0asm").then_some(())?;
    let linking = sections(object, 8..object.len())?
        .into_iter()
        .find(|section| section.id == 0 && object[section.content.clone()].starts_with(LINKING))?;
    let parts = sections(object, linking.content.start + LINKING.len()..linking.content.end)?;
    let Some(list) = parts.iter().find(|part| part.id == INIT_FUNCS) else { return Some(()) };
    // An inline variable would have an initialiser of its own.
    (object[list.content.start] == 1).then_some(())?;

    // A symbol has its flags, its function's index, the length of its name and the name.
    let table = &mut object[parts.iter().find(|part| part.id == SYMBOL_TABLE)?.content.clone()];
    let name = symbol(unit);
    let length = table.windows(name.len()).position(|bytes| bytes == name.as_bytes())? - 1;
    let flags = table[..length - 1].iter_mut().rfind(|byte| **byte < 0x80)?;
    (*flags == LOCAL).then(|| *flags = HIDDEN)?;

    object.drain(list.start..list.content.end);
    let size = linking.content.len() - (list.content.end - list.start);
    let padded = (0..5).map(|place| (size >> (7 * place)) as u8 & 0x7f | u8::from(place < 4) << 7);
    object.splice(linking.start + 1..linking.content.start, padded);
    Some(())
}

/// Or a subsection: an id, a size in LEB128 and the content.
struct Section {
    id: u8,
    start: usize,
    content: Range<usize>,
}

fn sections(object: &[u8], mut rest: Range<usize>) -> Option<Vec<Section>> {
    let mut found = Vec::new();
    while let Some((&id, after)) = object.get(rest.clone())?.split_first() {
        let digits = &after[..=after.iter().position(|&byte| byte < 0x80)?];
        let size = digits.iter().rfold(0, |size, &byte| size << 7 | usize::from(byte & 0x7f));
        let first = rest.start + 1 + digits.len();
        found.push(Section { id, start: rest.start, content: first..first + size });
        rest.start = first + size;
    }
    Some(found)
}
