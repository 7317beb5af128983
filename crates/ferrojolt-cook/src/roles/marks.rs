//! Gives parts their roles by the marks in their names, and in those of the nodes above them.

use super::role::{Role, inherit};
use super::{detail, unreal};
use crate::ShapeType;
use crate::model::{Model, Part};
use crate::naming::{self, Mark};
use std::collections::HashSet;

pub(super) fn refusal(name: &str) -> Role {
    Role::nothing(format_args!("{name:?} is marked as no collision"))
}

/// Fills in the roles that are open. Returns for each of Unreal's pieces the mesh that it replaces.
pub(super) fn apply(
    model: &Model,
    roles: &mut [Option<Role>],
    warnings: &mut Vec<String>,
) -> Vec<Option<String>> {
    let marks = find(model);
    warn_of_empty_nodes(model, warnings);
    let plain_marks: Vec<Option<Mark>> = marks.iter().map(|it| it.map(|(mark, _)| mark)).collect();
    detail::keep_finest(model, &plain_marks, roles);
    let owners = unreal::replace_meshes(model, &plain_marks, roles, warnings);

    // In Godot only what is marked collides.
    let unmarked = marks.iter().zip(&*roles).find_map(|found| match found {
        (Some((Mark::Mesh | Mark::Convex, name)), None) => {
            Some(Role::nothing(format_args!("only marked objects collide, such as {name:?}")))
        }
        _ => None,
    });
    for (mark, role) in marks.iter().zip(roles).filter(|(_, role)| role.is_none()) {
        *role = match *mark {
            Some((Mark::NotImported | Mark::NotSolid, name)) => Some(refusal(name)),
            Some((Mark::Rigid, _)) if unmarked.is_none() => None,
            Some((Mark::Convex | Mark::Rigid, _)) => Some(Role::Piece(ShapeType::ConvexHull)),
            Some((Mark::Proxy(shape, _), _)) => Some(Role::Pieces(shape)),
            Some((Mark::Mesh | Mark::MeshBeside(_), _)) => None,
            None => unmarked.clone(),
        };
    }
    owners
}

/// The mark of each part, and the name that holds it.
fn find<'a>(model: &'a Model) -> Vec<Option<(Mark<'a>, &'a str)>> {
    let names = model.parts.iter().flat_map(|part| model.names_of(part));
    let objects: HashSet<&str> = names.map(naming::without_mesh).collect();
    let mark = |name: &'a str| match naming::mark(name)? {
        Mark::MeshBeside(twin) => objects.contains(twin).then_some((Mark::Mesh, name)),
        mark => Some((mark, name)),
    };
    // A mark on a mesh is for that mesh. One on a group can only be for what is in it.
    let above = inherit(&model.nodes, |_, node| mark(&node.name).filter(|_| !node.has_mesh));
    let of_part =
        |part: &'a Part| model.names_of(part).find_map(mark).or_else(|| above[part.node?]);
    model.parts.iter().map(of_part).collect()
}

/// Godot makes a primitive of such a node, from how Blender draws it. No file holds that.
fn warn_of_empty_nodes(model: &Model, warnings: &mut Vec<String>) {
    let mut filled = vec![false; model.nodes.len()];
    model.parts.iter().filter_map(|part| part.node).for_each(|node| filled[node] = true);
    for (number, node) in model.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            filled[parent] |= filled[number];
        }
    }
    for (node, _) in model.nodes.iter().zip(filled).filter(|(_, filled)| !filled) {
        if matches!(naming::mark(&node.name), Some(Mark::Mesh | Mark::Convex | Mark::Proxy(..))) {
            let name = &node.name;
            warnings.push(format!("{name:?} is marked as collision but has no mesh; give it one"));
        }
    }
}
