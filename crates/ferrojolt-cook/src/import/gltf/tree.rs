//! The nodes of a glTF, and where they are.

use super::schema::{Document, Node, get};
use crate::error::{Result, bail};
use ferrojolt::glam::{DAffine3, DMat4, DQuat};

pub(super) const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

pub(super) fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    // A quaternion without length gives NaN, which the check on positions then refuses.
    let rotation = DQuat::from_array(rotation);
    DAffine3::from_scale_rotation_translation(
        scale.into(),
        rotation / rotation.length(),
        translation.into(),
    )
}

fn own_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => compose(
            node.translation.unwrap_or_default(),
            node.rotation.unwrap_or(UNTURNED),
            node.scale.unwrap_or([1.0; 3]),
        ),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub number: usize,
    pub node: &'a Node,
    /// Its place among the visits.
    pub parent: Option<usize>,
    pub transform: DAffine3,
}

/// The nodes from `roots` down, depth first. `place` gives a root's transform from its own.
pub(super) fn walk<'a>(
    nodes: &'a [Node],
    roots: &[usize],
    place: impl Fn(DAffine3) -> DAffine3,
) -> Result<Vec<Visit<'a>>> {
    let mut pending: Vec<(usize, Option<usize>)> =
        roots.iter().rev().map(|&it| (it, None)).collect();
    let (mut seen, mut visits) = (hashbrown::HashSet::new(), Vec::<Visit>::new());
    while let Some((number, parent)) = pending.pop() {
        let node = get(nodes, "node", number)?;
        if !seen.insert(number) {
            bail!("node {number} is reached twice: it is in a cycle, or has two parents");
        }
        let own = own_transform(node);
        let transform = parent.map_or_else(|| place(own), |parent| visits[parent].transform * own);
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(visits.len()))));
        visits.push(Visit { number, node, parent, transform });
    }
    Ok(visits)
}

fn orphans(nodes: &[Node]) -> Vec<usize> {
    let children: hashbrown::HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
    (0..nodes.len()).filter(|node| !children.contains(node)).collect()
}

/// The default scene. Without scenes, all nodes.
pub(super) fn scene(document: &Document) -> Result<Vec<Visit<'_>>> {
    let roots = match document.scenes.is_empty() {
        true => orphans(&document.nodes),
        false => get(&document.scenes, "scene", document.scene.unwrap_or(0))?.nodes.clone(),
    };
    walk(&document.nodes, &roots, |own| own)
}

/// Where each node is, for skins. Their joints may lie outside the scene.
pub(super) fn transforms(document: &Document, scene: &[Visit]) -> Vec<DAffine3> {
    let nodes = &document.nodes;
    let mut transforms: Vec<DAffine3> = nodes.iter().map(own_transform).collect();
    // What is wrong outside the scene does no harm.
    let all = walk(nodes, &orphans(nodes), |own| own).unwrap_or_default();
    all.iter().chain(scene).for_each(|visit| transforms[visit.number] = visit.transform);
    transforms
}
