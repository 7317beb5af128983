//! Triangle meshes: choosing the triangles to keep, and reading and validating Jolt's packed tree.

mod filter;
mod tree;
mod validate;

pub(crate) use filter::{Source, Split};
pub(crate) use tree::Tree;

/// Jolt stores a vertex as three integers up to this, across the mesh's bounds.
const GRID_STEPS: f64 = ((1 << 21) - 1) as f64;
