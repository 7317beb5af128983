//! Changes to a list of records.

use super::{field, mesh};
use crate::dice::Dice;
use crate::fields::{self, Fields, Type::*};
use crate::file::{File, Record, float, float_bytes, kind, overwrite, word};
use crate::ranges::{COORDINATE, SIZE};
use crate::shapes;
use ferrojolt::limits::MAX_SHAPE_DEPTH;
use ferrojolt::prelude::math::*;

pub fn show(Record { kind, children, materials, body }: &Record) -> String {
    let start: Vec<f32> = (0..body.len().min(64) / 4).map(|at| float(body, 4 * at)).collect();
    format!("kind {kind}, children {children:?}, materials {materials:?}, as floats {start:?}")
}

fn fields_of(record: &Record) -> Fields<'_> {
    let mut fields = Fields::new(&record.body);
    match record.kind {
        kind::MATERIAL => fields.one(&[Word, Word]).list(&[Byte]),
        kind::MATERIAL_WITH_GRIP => fields.one(&[Word, Word]).list(&[Byte]).rest(&[Byte, Float]),
        kind::PART => {
            fields.one(&[Byte, Float, Byte, Float, Byte, Float, Byte, Word, Byte, Word, Byte, Byte])
        }
        kind::PLANE => fields.one(&[Normal, Float, Float]),
        kind::CONVEX_HULL => {
            fields.one(&[Float]).list(&[Vector]).list(&[Normal, Short]).list(&[Byte])
        }
        kind::MESH | kind::TWO_SIDED_MESH => mesh::walk(&mut fields, &record.body),
        kind::HEIGHT_FIELD => field::walk(&mut fields, &record.body),
        kind::COMPOUND => fields.rest(&[Vector, Rotation, Word]),
        kind::ROTATED_TRANSLATED => fields.one(&[Vector, Rotation]),
        _ if record.body.len() >= 12 => fields.one(&[Vector]).rest(&[Float]),
        _ => fields.rest(&[Float]),
    };
    fields
}

/// Changes what one record holds.
pub fn contents(dice: &mut Dice, records: &mut [Record]) {
    let Some(record) = dice.choice(records.iter_mut()) else { return };
    match (record.kind, dice.u32(..16)) {
        (_, 0) => fields::garble(dice, &mut record.body),
        (kind::CONVEX_HULL, 1..8) => distort_hull(dice, &mut record.body),
        (kind::MESH | kind::TWO_SIDED_MESH, 1..4) => mesh::move_grid(dice, &mut record.body),
        (kind::MESH | kind::TWO_SIDED_MESH, 4..6) => record.body = mesh::grow(dice),
        (kind::HEIGHT_FIELD, 1..4) => field::change_ranges(dice, &mut record.body),
        (1..kind::PLANE, 1..3) => {
            let factor = dice.extreme(SIZE);
            for size in record.body.as_chunks_mut().0 {
                *size = (f32::from_le_bytes(*size) * factor).to_le_bytes();
            }
        }
        _ => {
            if let Some(field) = fields_of(record).pick(dice) {
                fields::change(dice, &mut record.body, field);
            }
        }
    }
}

/// Moves corners and normals together, so that the hull stays one.
fn distort_hull(dice: &mut Dice, body: &mut [u8]) {
    let mut stretch = Vec3::splat(if dice.bool() { 1.0 } else { dice.magnitude(-24, 10) });
    for _ in 0..dice.u32(..3) {
        stretch[dice.usize(..3)] = dice.magnitude(-24, 10);
    }
    let offset = if dice.one_in(4) { dice.direction() * dice.extreme(SIZE) } else { Vec3::ZERO };
    let (turn, corners) = (dice.turn(), word(body, 4).min(256) as usize);
    let faces = word(body, 8 + 12 * corners).min(508) as usize;
    let mut map = |at: usize, change: &dyn Fn(Vec3) -> Vec3| {
        let old = Vec3::from_array([0, 4, 8].map(|part| float(body, at + part)));
        overwrite(body, at, &float_bytes(&change(old).to_array()));
    };
    for corner in 0..corners {
        map(8 + 12 * corner, &|corner| turn * (corner * stretch) + offset);
    }
    for face in 0..faces {
        map(12 + 12 * corners + 14 * face, &|normal| turn * (normal / stretch).normalize_or_zero());
    }
}

/// Changes how records hang together.
pub fn links(dice: &mut Dice, records: &mut Vec<Record>, corpus: &[File]) {
    let count = records.len() as u32;
    let Some(number) = dice.choice(0..records.len()) else { return };
    let record = &mut records[number];
    match dice.u32(..24) {
        0 | 1 => record.kind = dice.u32(..21),
        2 => record.children.push(dice.u32(..=count)),
        3 => record.materials.push(dice.u32(..=count)),
        4 => _ = record.children.pop().or_else(|| record.materials.pop()),
        5 | 6 => {
            if let Some(link) = dice.choice(&mut record.children) {
                *link = dice.u32(..=count);
            }
        }
        7 => drop(records.remove(number)),
        8 => records.swap(number, dice.usize(..count as usize)),
        9 | 10 => {
            let donor = &dice.pick(corpus).records;
            if let Some(donor) = dice.choice(donor) {
                (record.kind, record.body) = (donor.kind, donor.body.clone());
            }
        }
        11 => {
            for _ in 0..dice.u32(MAX_SHAPE_DEPTH - 3..=MAX_SHAPE_DEPTH) {
                wrap_in_place(dice, records);
            }
        }
        12 => {
            // Each level doubles the parts. Those that load are few enough to collide quickly.
            for _ in 0..dice.any([2, 3, 20, 33, 64]) {
                let root = records.len() as u32 - 1;
                records.push(compound(dice, vec![root; 2]));
            }
        }
        13..16 => {
            let shift = |links: &[u32]| links.iter().map(|link| link + count).collect();
            records.extend(dice.pick(corpus).records.iter().map(|record| Record {
                children: shift(&record.children),
                materials: shift(&record.materials),
                ..record.clone()
            }));
            records.push(compound(dice, vec![count - 1, records.len() as u32 - 1]));
        }
        _ => {
            let (kind, body) = match dice.u32(..5) {
                0 => (kind::ROTATED_TRANSLATED, placement(dice)),
                1 => {
                    (kind::OFFSET_CENTER_OF_MASS, float_bytes(&dice.vector(COORDINATE).to_array()))
                }
                2 => (kind::SCALED, float_bytes(&[dice.magnitude(-20, 12); 3])),
                _ => (kind::SCALED, float_bytes(&shapes::scale(dice).to_array())),
            };
            records.push(Record { kind, children: vec![count - 1], body, ..Record::default() });
        }
    }
}

fn placement(dice: &mut Dice) -> Vec<u8> {
    let (position, rotation) = (dice.vector(COORDINATE), dice.rotation());
    [float_bytes(&position.to_array()), float_bytes(&rotation.to_array())].concat()
}

fn compound(dice: &mut Dice, children: Vec<u32>) -> Record {
    let body = children.iter().flat_map(|_| [placement(dice), vec![7; 4]].concat()).collect();
    Record { kind: kind::COMPOUND, children, body, ..Record::default() }
}

/// Adds a level that leaves the shape where it is.
fn wrap_in_place(dice: &mut Dice, records: &mut Vec<Record>) {
    let (kind, values): (_, &[f32]) = match dice.u32(..4) {
        0 => (kind::COMPOUND, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
        1 => (kind::ROTATED_TRANSLATED, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
        2 => (kind::SCALED, &[1.0; 3]),
        _ => (kind::OFFSET_CENTER_OF_MASS, &[0.0; 3]),
    };
    let children = vec![records.len() as u32 - 1];
    records.push(Record { kind, children, body: float_bytes(values), ..Record::default() });
}
