//! What Jolt's own builder makes of a mesh. The tests use this too.

#[path = "../../src/ffi/jolt_mesh_builder.rs"]
pub mod jolt_mesh_builder;
mod models;

pub use models::*;

use ferrojolt::FileHead;
use ferrojolt::prelude::*;
use std::f32::consts::PI;

pub const DEFAULT_EDGE_ANGLE: f32 = PI / 36.0;

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

/// Where the body of a saved mesh's last record starts. See `docs/shape-cooking.md`.
fn last_body(file: &[u8]) -> usize {
    let (mut at, mut body) = (FileHead::SIZE + 4, 0);
    while at < file.len() {
        at += 4;
        (0..2).for_each(|_| at += 4 + 4 * word(file, at));
        (body, at) = (at + 4, at + 4 + word(file, at));
    }
    body
}

/// The tree in a saved mesh.
pub fn tree_in(file: &[u8]) -> &[u8] {
    let user_data = last_body(file) + 4;
    &file[user_data + 4 + 4 * word(file, user_data) + 4..]
}

/// A saved mesh, restored with another tree in place of its own.
pub fn with_tree(file: &[u8], tree: &[u8]) -> Result<Shape, ShapeError> {
    let (body, head) = (last_body(file), FileHead::read(file)?);
    let mut new = file[..file.len() - tree_in(file).len() - 4].to_vec();
    new.extend((tree.len() as u32).to_le_bytes());
    new.extend(tree);
    let size = (new.len() - body) as u32;
    new[body - 4..body].copy_from_slice(&size.to_le_bytes());
    Shape::restore_binary_state(&FileHead::wrap(
        head.magic,
        head.format_version,
        &new[FileHead::SIZE..],
    ))
}
