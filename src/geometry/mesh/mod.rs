//! Triangle meshes: cooking, reading and validating Jolt's packed tree.

mod cook;
mod source;
mod tree;
mod validate;

pub(crate) use cook::{CookError, Cooked, cook};
pub(crate) use source::Source;
pub(crate) use tree::Tree;

/// Jolt stores a vertex as three integers up to this, across the mesh's bounds.
pub(crate) const GRID_STEPS: f64 = ((1 << 21) - 1) as f64;
