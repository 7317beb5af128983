//! What becomes of one part.

use crate::model::Node;
use crate::{Became, ShapeType};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// It is cooked with the others of this role, as the options say.
    Plain,
    /// It becomes one convex shape.
    Piece(ShapeType),
    /// Each of its islands becomes one convex shape.
    Pieces(ShapeType),
    /// It has an exact shape in place of triangles.
    Primitive(Became),
    /// It is left out, for this reason.
    Nothing(Arc<str>),
}

impl Role {
    pub fn nothing(reason: impl std::fmt::Display) -> Self {
        Self::Nothing(reason.to_string().into())
    }
}

/// For each node its `own` value, or else that of the nearest node above it which has one.
pub(super) fn inherit<'a, T: Clone>(
    nodes: &'a [Node],
    mut own: impl FnMut(usize, &'a Node) -> Option<T>,
) -> Vec<Option<T>> {
    let mut values: Vec<Option<T>> = Vec::with_capacity(nodes.len());
    for (number, node) in nodes.iter().enumerate() {
        values.push(own(number, node).or_else(|| values[node.parent?].clone()));
    }
    values
}
