//! PLY, as text and in both byte orders.

use super::Input;
use super::polygons::{Polygons, whole};
use super::text::{Text, encode};
use crate::dice::Dice;

const WHOLE_TYPES: [&str; 8] =
    ["char", "uchar", "short", "ushort", "int", "uint", "int64", "uint64"];

/// Each value of one record, with its type.
type Record = Vec<(&'static str, f64)>;

fn little_endian(kind: &str, value: f64) -> Vec<u8> {
    match WHOLE_TYPES.iter().position(|&whole| whole == kind) {
        Some(place) => (value as i128).to_le_bytes()[..1 << (place / 2)].into(),
        None if kind == "float" => (value as f32).to_le_bytes().into(),
        None => value.to_le_bytes().into(),
    }
}

pub fn generate(dice: &mut Dice) -> Input {
    let (polygons, mut header, mut records) = (Polygons::new(dice), Text::default(), Vec::new());
    let format = dice.any(["ascii", "binary_little_endian", "binary_big_endian"]);
    header.line(dice, "ply");
    header.line(dice, format_args!("format {format} 1.0"));
    let mut elements = ["vertex", "face", "edge"];
    dice.shuffle(&mut elements);
    for element in elements {
        records.extend(write_element(dice, element, &polygons, &mut header));
    }
    header.line(dice, "end_header");

    let bytes = if format == "ascii" {
        for record in records {
            let words: Vec<String> = record.iter().map(|(_, value)| value.to_string()).collect();
            header.line(dice, words.join(" "));
        }
        let text = header.finish(dice);
        encode(dice, &text)
    } else {
        let header = header.finish(dice);
        let mut bytes = if dice.wild() { encode(dice, &header) } else { header.into() };
        for (kind, value) in records.concat() {
            let mut value = little_endian(kind, value);
            if format == "binary_big_endian" {
                value.reverse();
            }
            bytes.extend(value);
        }
        bytes
    };
    Input::new("ply", bytes, polygons.triangles().len())
}

fn write_element(
    dice: &mut Dice,
    name: &str,
    polygons: &Polygons,
    header: &mut Text,
) -> Vec<Record> {
    let (count, mut properties) = match name {
        "vertex" => (polygons.positions.len(), vec!["x", "y", "z"]),
        "face" => (polygons.faces.len(), vec!["vertex_indices"]),
        _ => (dice.usize(..3), vec!["red"]),
    };
    properties.extend(["red", "texcoord"].into_iter().filter(|_| dice.one_in(3)));
    dice.shuffle(&mut properties);

    let (mut records, mut lines) = (vec![Record::new(); count], Vec::new());
    for property in properties {
        let (length, is_list) = (dice.any(WHOLE_TYPES), property.len() > 3);
        let kind = match property == "vertex_indices" || dice.one_in(8) {
            true => dice.any(WHOLE_TYPES),
            false => dice.any(["float", "double"]),
        };
        let list = if is_list { format!("list {length} ") } else { String::new() };
        lines.push(format!("property {list}{kind} {property}"));
        for (number, record) in records.iter_mut().enumerate() {
            let values = match ["x", "y", "z"].iter().position(|&axis| axis == property) {
                // The largest unsigned integers are no coordinates.
                Some(axis) if kind.starts_with('u') => {
                    vec![polygons.positions[number][axis].abs().into()]
                }
                Some(axis) => vec![polygons.positions[number][axis].into()],
                None if property == "vertex_indices" => polygons.faces[number]
                    .iter()
                    .map(|&at| whole(dice, at as usize) as f64)
                    .collect(),
                None => vec![1.0; if is_list { dice.usize(..3) } else { 1 }],
            };
            record.extend(is_list.then(|| (length, whole(dice, values.len()) as f64)));
            record.extend(values.into_iter().map(|value| (kind, value)));
        }
    }
    // Many elements of one name each fit the file, though not together.
    let (repeats, count) = if dice.wild() { (400, 4000) } else { (1, whole(dice, count)) };
    let declaration = format!("element {name} {count}\n{}", lines.join("\n"));
    if repeats == 1 {
        declaration.lines().for_each(|line| header.line(dice, line));
    } else {
        let wildness = std::mem::take(&mut dice.wildness);
        (0..repeats).for_each(|_| header.line(dice, &declaration));
        dice.wildness = wildness;
        records.push(vec![("double", 1e-9); 3000]);
    }
    records
}
