//! The authored colliders of a glTF, node by node, for an engine that loads the meshes itself.

use crate::MaterialProperties;
use crate::cook::primitive::exact;
use crate::error::{Error, Result};
use crate::gltf::physics::{self, Authored, Source};
use crate::gltf::schema::{Document, get};
use crate::model::Materials;
use ferrojolt::glam::Vec3;
use ferrojolt::limits::MAX_SHAPE_EXTENT;
use ferrojolt::{MeshSettings, Shape};

/// A collider or trigger in the frame of its node.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuthoredCollider {
    /// The index of that node.
    pub node: usize,
    /// What it is made of.
    pub geometry: AuthoredGeometry,
    /// Whether it is a trigger.
    pub trigger: bool,
    /// Its physics material.
    pub material: Option<MaterialProperties>,
}

/// What an [`AuthoredCollider`] is made of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AuthoredGeometry {
    /// A primitive or a plane.
    Shape(Shape),
    /// One of the file's meshes.
    #[non_exhaustive]
    Mesh {
        /// Its index.
        mesh: usize,
        /// Whether its convex hull is meant.
        hull: bool,
    },
    /// The meshes of a node and of those below it.
    #[non_exhaustive]
    Node {
        /// Its index.
        node: usize,
        /// Whether their convex hull is meant.
        hull: bool,
    },
}

/// Reads the physics extensions that the command reads, from a glTF's JSON. The list is by node.
pub fn authored_colliders(json: &str) -> Result<Vec<AuthoredCollider>> {
    let document: Document = serde_json::from_str(json).map_err(Error::new)?;
    let nodes = &document.nodes;
    let mut is_child = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        get(nodes, "node", child)?;
        if std::mem::replace(&mut is_child[child], true) {
            return Err(Error::new(format_args!("node {child} has two parents")));
        }
    }
    let roots = (0..nodes.len()).filter(|&number| !is_child[number]);
    let mut pending: Vec<(usize, bool)> = roots.map(|root| (root, false)).collect();
    let (mut found, mut materials) = (Vec::new(), Materials::default());
    while let Some((node, in_trigger)) = pending.pop() {
        let in_node = |error: Error| error.within(format_args!("node {node}"));
        let physics = physics::of_node(&document, &nodes[node], in_trigger, &mut materials)
            .map_err(in_node)?;
        pending.extend(nodes[node].children.iter().map(|&child| (child, physics.is_trigger_body)));
        for Authored { source, trigger, material } in physics.colliders {
            let name = materials.names.get(usize::from(material));
            let material = name.and_then(|name| materials.properties.get(name)).copied();
            let geometry = geometry(&document, source).map_err(in_node)?;
            found.push(AuthoredCollider { node, geometry, trigger, material });
        }
    }
    found.sort_by_key(|collider| collider.node);
    Ok(found)
}

fn geometry(document: &Document, source: Source) -> Result<AuthoredGeometry> {
    Ok(match source {
        Source::Primitive(primitive) => AuthoredGeometry::Shape(exact(primitive)?),
        Source::Plane(sizes) => {
            let [x, z] = sizes.map(|size| size.map_or(MAX_SHAPE_EXTENT, |size| size as f32) / 2.0);
            let corners = [[-x, -z], [-x, z], [x, z], [x, -z]].map(|[x, z]| Vec3::new(x, 0.0, z));
            let settings = MeshSettings::default().two_sided(true);
            let (shape, _) =
                Shape::new_mesh_with_settings(&corners, &[[0, 1, 2], [0, 2, 3]], &settings)?;
            AuthoredGeometry::Shape(shape)
        }
        Source::Mesh { mesh, hull } => {
            get(&document.meshes, "mesh", mesh)?;
            AuthoredGeometry::Mesh { mesh, hull }
        }
        Source::Node { node, hull } => {
            get(&document.nodes, "node", node)?;
            AuthoredGeometry::Node { node, hull }
        }
    })
}
