//! Where the values lie in the part of a snapshot that follows its shapes.

use crate::dice::Dice;
use crate::fields::{self, Fields, Type, Type::*};
use crate::file::{float, word};

const SETTINGS: &[Type] =
    &[Vector, Word, Word, Word, Float, Float, Float, Float, Float, Float, Byte];
const MASS: &[Type] = &[Byte, Byte, Float, Float, Byte, Vector, Vector, Vector];
const MOVEMENT: &[Type] = &[Float, Float, Float, Float, Float, Float, Float, Vector, Vector];
const FILTERS: &[Type] = &[Byte, Byte, Word, Word, Word];
const MOTION: &[Type] = &[Double, Double, Double, Rotation, Vector, Vector, Vector, Vector, Byte];
const TARGET: &[Type] = &[Double, Double, Double, Rotation];
const TOWARDS: u8 = 1;

/// Stops where the bytes do, whatever the count says.
fn each(fields: &mut Fields, count: usize, bytes: &[u8], mut item: impl FnMut(&mut Fields)) {
    for _ in 0..count {
        let start = fields.end;
        item(fields);
        if fields.end == start || fields.end == bytes.len() {
            break;
        }
    }
}

fn list(fields: &mut Fields, bytes: &[u8], item: impl FnMut(&mut Fields)) {
    let count = fields.count();
    each(fields, count, bytes, item);
}

/// Ends at the further sections.
fn walk(bytes: &[u8]) -> Fields<'_> {
    let mut fields = Fields::new(bytes);
    fields.list(&[Word]).one(&[Word; 4]).one(SETTINGS).list(&[Word]).list(&[Word]).list(&[Word]);
    each(&mut fields, word(bytes, 0) as usize, bytes, |body| {
        body.one(MASS).one(MOVEMENT).one(FILTERS).many(9, &[Byte]).many(2, &[Word]).one(&[Byte; 2]);
        let targets = usize::from(bytes[..body.end].last() == Some(&TOWARDS));
        body.many(targets, TARGET).one(MOTION).one(&[Float]).many(3, &[Double]).many(12, &[Float]);
    });
    list(&mut fields, bytes, |pair| {
        list(pair.one(&[Word, Word, Word, Word, Byte]), bytes, |contact| {
            contact.one(&[Word, Word, Normal, Vector, Float, Float]).list(&[Double; 3]);
        });
    });
    list(fields.one(&[Float, Word]), bytes, |cached_pair| {
        list(cached_pair.one(&[Word, Word, Vector, Vector]), bytes, |manifold| {
            let points = word(bytes, manifold.one(&[Word; 4]).end) as u16;
            manifold.one(&[Short, Normal, Vector]).many(points.into(), &[Vector, Vector, Float]);
        });
    });
    fields
}

pub fn describe(bytes: &[u8], at: usize) -> String {
    let (mut part, mut start, mut next) = ("the bodies".into(), 0, walk(bytes).end + 4);
    while next <= at {
        (part, start) = (format!("section {}", word(bytes, next)), next + 8);
        next = start + word(bytes, next + 4) as usize;
    }
    format!("byte {} of {} in {part}", at.saturating_sub(start), next - start)
}

/// Sections pack their values without alignment, so this goes by how the bytes look.
pub fn guess(dice: &mut Dice, bytes: &[u8], start: usize) -> Option<(usize, Type)> {
    let end = bytes.len().checked_sub(3)?;
    let is_float = |at: &usize| (1e-4..1e7).contains(&float(bytes, *at).abs());
    let at = dice.choice(start..end)?;
    match dice.u32(..8) {
        0 => Some((at, Byte)),
        1 => (at..end).find(|&at| (1..256).contains(&word(bytes, at))).map(|at| (at, Word)),
        // A value that is zero now can only be found from its neighbour.
        2 => (at..end).find(is_float).map(|at| (at + 4 * dice.usize(1..5), Float)),
        _ => (at..end).find(is_float).map(|at| (at, Float)),
    }
    .filter(|&(at, _)| at < end)
}

pub fn change(dice: &mut Dice, bytes: &mut Vec<u8>) {
    if dice.one_in(32) {
        return fields::garble(dice, bytes);
    }
    let known = walk(bytes);
    let has_sections = word(bytes, known.end) > 0;
    let field = match has_sections && dice.bool() {
        true => guess(dice, bytes, known.end),
        false => known.pick(dice),
    };
    if let Some(field) = field {
        fields::change(dice, bytes, field);
    }
}
