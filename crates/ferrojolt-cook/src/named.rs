//! What collision names mean, for an engine that keeps a scene as a tree of its own.

use crate::error::{Result, bail};
use crate::model::{Model, Node, Part, checked_name};
use crate::roles::{self, Role};
use crate::{CookOptions, ShapeType};

/// A node of a scene.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NamedNode<'a> {
    /// Its own name.
    pub name: &'a str,
    /// The index of an earlier node.
    pub parent: Option<usize>,
    /// The name of its mesh, if it has one.
    pub mesh: Option<&'a str>,
}

impl<'a> NamedNode<'a> {
    /// From its fields.
    pub fn new(name: &'a str, parent: Option<usize>, mesh: Option<&'a str>) -> Self {
        Self { name, parent, mesh }
    }
}

/// What the names of a scene make of one node's mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum NamedRole {
    /// It has no mesh, or that has no collision.
    Nothing,
    /// It is cooked like any other mesh.
    Plain,
    /// It becomes one convex hull.
    ConvexHull,
    /// Each of its islands becomes a shape of this type.
    Islands(ShapeType),
}

/// The role of each node, by the collision names that [`cook_model`](crate::cook_model) follows.
pub fn roles_by_name(nodes: &[NamedNode<'_>]) -> Result<Vec<NamedRole>> {
    let mut model = Model::default();
    for (number, &NamedNode { name, parent, mesh }) in nodes.iter().enumerate() {
        if let Some(parent) = parent.filter(|&parent| parent >= number) {
            bail!("the parent of node {number} is {parent}, must be an earlier node");
        }
        let name = checked_name(name)?;
        if let Some(mesh) = mesh {
            let part = Part::new([name.clone(), checked_name(mesh)?], 0..0);
            model.parts.push(Part { node: Some(number), ..part });
        }
        model.nodes.push(Node { name, parent, has_mesh: mesh.is_some(), ..Node::default() });
    }
    let mut roles = roles::of(&model, &CookOptions::default(), &mut Vec::new())?.into_iter();
    let role = |node: &NamedNode| match node.mesh.and_then(|_| roles.next()) {
        Some(Role::Plain) => NamedRole::Plain,
        Some(Role::Piece(_)) => NamedRole::ConvexHull,
        Some(Role::Pieces(shape)) => NamedRole::Islands(shape),
        None | Some(Role::Nothing(_) | Role::Primitive(_)) => NamedRole::Nothing,
    };
    Ok(nodes.iter().map(role).collect())
}
