//! Changes to a mesh record that keep its tree sound, or nearly so.

use crate::dice::Dice;
use crate::fields::{Fields, Type::*};
use crate::file::{float_bytes, overwrite, put_words, word};
use crate::ranges::{COORDINATE, SIZE};
use ferrojolt::prelude::math::*;

const HEADER_SIZE: usize = 56;
const NODE_SIZE: usize = 64;
const EMPTY_LINK: u32 = 0xf000_0000;
const MAX_HALF: u16 = 0x7bff;
const GRID_STEPS: f64 = ((1 << 21) - 1) as f64;

fn tree_start(body: &[u8]) -> usize {
    12 + 4 * word(body, 4) as usize
}

fn offset(link: u32) -> usize {
    (link & 0x0fff_ffff) as usize * 4
}

pub fn walk<'a, 'b>(fields: &'b mut Fields<'a>, body: &[u8]) -> &'b mut Fields<'a> {
    let tree = body.get(tree_start(body)..).unwrap_or_default();
    // The nodes end where the lowest leaf starts.
    let (mut nodes, mut first_leaf) = (0, tree.len());
    while word(tree, 24) >> 28 == 0 && HEADER_SIZE + nodes * NODE_SIZE < first_leaf {
        let links = (0..4).map(|slot| word(tree, HEADER_SIZE + nodes * NODE_SIZE + 48 + 4 * slot));
        let leaves = links.filter(|link| (1..15).contains(&(link >> 28)));
        (nodes, first_leaf) = (nodes + 1, leaves.map(offset).fold(first_leaf, usize::min));
    }
    let leaf_bytes = (word(tree, HEADER_SIZE + nodes * NODE_SIZE) & 0x1fff_ffff) as usize * 4;
    fields.one(&[Float]).list(&[Word]).one(&[Word, Vector, Vector, Word, Word, Vector, Vector]);
    for _ in 0..nodes.min(4) {
        fields.many(24, &[Half]).one(&[Word; 4]);
    }
    fields.many(nodes.saturating_sub(4) * NODE_SIZE / 2, &[Half]);
    fields.many(leaf_bytes / 4, &[Byte; 4]).rest(&[Word; 4])
}

/// Gives the vertices other bounds, and the grid that spans those. The nodes keep their boxes.
pub fn move_grid(dice: &mut Dice, body: &mut [u8]) {
    let (tree, wildness) = (tree_start(body), std::mem::replace(&mut dice.wildness, 0.3));
    let min = dice.vector(COORDINATE);
    let max = min + dice.vector(SIZE);
    dice.wildness = wildness;
    let step = ((max.as_dvec3() - min.as_dvec3()) / GRID_STEPS).as_vec3();
    overwrite(body, tree, &float_bytes([min, max].map(Vec3::into).as_flattened()));
    overwrite(body, tree + 32, &float_bytes([min, step].map(Vec3::into).as_flattened()));
}

#[derive(Clone, Copy)]
enum Slot {
    Empty,
    Leaf { triangles: u32 },
    Node(usize),
}

/// Adds nodes in preorder: a chain with leaves beside it, which fills a walk's stack the most.
fn chain(dice: &mut Dice, levels: usize) -> Vec<[Slot; 4]> {
    let (full, last) = (dice.bool(), dice.bool());
    let node = |level: usize| {
        let used = if full { 4 } else { dice.usize(1..=4) };
        let mut slots = [Slot::Empty; 4];
        slots[..used].fill_with(|| Slot::Leaf { triangles: dice.any([1, 1, 1, 2, 4, 5, 8]) });
        if level + 1 < levels {
            slots[if last { used - 1 } else { dice.usize(..used) }] = Slot::Node(level + 1);
        }
        slots
    };
    (0..levels).map(node).collect()
}

/// The body of a record with a tree that no builder would make: up to and past the greatest depth,
/// with boxes that every query enters, and triangles between any vertices.
pub fn grow(dice: &mut Dice) -> Vec<u8> {
    let levels = if dice.one_in(8) { dice.usize(41..45) } else { dice.usize(1..4) };
    let (nodes, vertices) = (chain(dice, levels), dice.u8(3..12));
    let mut tree = vec![0; HEADER_SIZE + nodes.len() * NODE_SIZE];
    let mut leaves = Vec::new();
    for (number, slots) in nodes.iter().enumerate().rev() {
        let node = HEADER_SIZE + number * NODE_SIZE;
        for (slot, content) in slots.iter().enumerate() {
            let link = match *content {
                Slot::Empty => EMPTY_LINK,
                Slot::Node(child) => (HEADER_SIZE + child * NODE_SIZE) as u32 / 4,
                Slot::Leaf { triangles } => {
                    let start = tree.len();
                    leaves.push(start);
                    add_leaf(dice, &mut tree, triangles, vertices);
                    triangles << 28 | (start as u32 / 4)
                }
            };
            overwrite(&mut tree, node + 48 + 4 * slot, &link.to_le_bytes());
            for side in 0..6 {
                let sign = if side < 3 && link != EMPTY_LINK { 0x8000 } else { 0 };
                overwrite(&mut tree, node + 8 * side + 2 * slot, &(sign | MAX_HALF).to_le_bytes());
            }
        }
    }
    let vertices_start = tree.len();
    for &leaf in &leaves {
        overwrite(&mut tree, leaf, &((vertices_start - leaf) as u32 / 4).to_le_bytes());
    }
    for _ in 0..vertices {
        let mask = dice.any([u64::MAX, u64::MAX, 0x3, 0x1f_ffff, 0x10_0000_0010_0000]);
        tree.extend(((dice.u64(..) >> 1) & mask).to_le_bytes());
    }
    let id_bits = leaves.last().map_or(0, |last| (last / 4).ilog2() + 1);
    overwrite(&mut tree, 24, &(HEADER_SIZE as u32 / 4).to_le_bytes());
    overwrite(&mut tree, 28, &id_bits.to_le_bytes());

    let mut body = float_bytes(&[300.0]);
    put_words(&mut body, &[0, tree.len() as u32]);
    body.extend(tree);
    move_grid(dice, &mut body);
    body
}

fn add_leaf(dice: &mut Dice, tree: &mut Vec<u8>, triangles: u32, vertices: u8) {
    put_words(tree, &[0]);
    for block in 0..triangles.div_ceil(4) {
        for at in 0..16 {
            tree.push(match (4 * block + at % 4 < triangles, at < 12) {
                (false, _) => 0,
                (true, true) => dice.u8(..vertices),
                (true, false) => dice.u8(..8) << 5,
            });
        }
    }
}
