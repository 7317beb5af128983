//! Puts the colliders that a glTF's author gave it on the nodes of its scenes, as it loads.

use crate::collider::{Collider, MeshCollider};
use bevy::asset::LoadContext;
use bevy::gltf::extensions::{
    ErasedGltfExtensionHandler, GltfExtensionHandler, GltfExtensionHandlers,
};
use bevy::gltf::{GltfAssetLabel, GltfLoaderSettings};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use ferrojolt_cook::{AuthoredCollider, AuthoredGeometry, authored_colliders};

/// Those of one node. They do nothing until a `SceneColliders` above asks for them.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[reflect(Component, Default, Debug)]
pub(super) struct Authored {
    pub colliders: Vec<AuthoredPiece>,
    /// Why the file's colliders could not be read.
    pub fault: Option<String>,
}

#[derive(Reflect, Clone, Debug)]
pub(super) struct AuthoredPiece {
    pub collider: Collider,
    pub transform: Transform,
    pub is_trigger: bool,
    /// Its friction and restitution.
    pub grip: Option<[f32; 2]>,
}

#[derive(Clone, Default)]
struct Handler {
    by_node: HashMap<usize, Vec<AuthoredPiece>>,
    fault: Option<String>,
}

pub(super) fn plugin(app: &mut App) {
    let handlers =
        app.register_type::<Authored>().world_mut().get_resource_or_init::<GltfExtensionHandlers>();
    bevy::tasks::block_on(handlers.0.write()).push(Box::new(Handler::default()));
}

impl GltfExtensionHandler for Handler {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(self.clone())
    }

    fn on_root(
        &mut self,
        context: &mut LoadContext<'_>,
        file: &gltf::Gltf,
        _: &GltfLoaderSettings,
    ) {
        if !file.extensions_used().any(|name| name.contains("physics") || name.contains("colli")) {
            return;
        }
        let json = file.as_json().to_string().map_err(|cause| cause.to_string());
        match json.and_then(|json| authored_colliders(&json).map_err(|cause| cause.to_string())) {
            Ok(all) => all.into_iter().for_each(|own| self.add(context, file, own)),
            Err(cause) => self.fault = Some(cause),
        }
    }

    fn on_gltf_node(
        &mut self,
        _: &mut LoadContext<'_>,
        node: &gltf::Node,
        entity: &mut EntityWorldMut,
    ) {
        let colliders = self.by_node.get(&node.index()).cloned().unwrap_or_default();
        if !colliders.is_empty() || self.fault.is_some() {
            entity.insert(Authored { colliders, fault: self.fault.clone() });
        }
    }
}

impl Handler {
    fn add(&mut self, context: &mut LoadContext<'_>, file: &gltf::Gltf, own: AuthoredCollider) {
        let grip = own.material.map(|own| [own.dynamic_friction as f32, own.restitution as f32]);
        let pieces = self.by_node.entry(own.node).or_default();
        let mut add = |collider, transform| {
            pieces.push(AuthoredPiece { collider, transform, is_trigger: own.trigger, grip })
        };
        let (meshes, hull) = match own.geometry {
            AuthoredGeometry::Shape(shape) => return add(shape.into(), Transform::IDENTITY),
            AuthoredGeometry::Mesh { mesh, hull, .. } => (
                Vec::from_iter(file.meshes().nth(mesh).map(|own| (own, Transform::IDENTITY))),
                hull,
            ),
            AuthoredGeometry::Node { node, hull, .. } => (meshes_below(file, node), hull),
            _ => return,
        };
        let kind = if hull { MeshCollider::ConvexHull } else { MeshCollider::Trimesh };
        for (mesh, transform) in meshes {
            for primitive in mesh.primitives() {
                let label =
                    GltfAssetLabel::Primitive { mesh: mesh.index(), primitive: primitive.index() };
                add(
                    Collider::from_mesh(context.get_label_handle(label.to_string()), kind),
                    transform,
                );
            }
        }
    }
}

/// Each with its place in the frame of `root`.
fn meshes_below(file: &gltf::Gltf, root: usize) -> Vec<(gltf::Mesh<'_>, Transform)> {
    let (mut found, mut pending) = (
        Vec::new(),
        Vec::from_iter(file.nodes().nth(root).map(|node| (node, Transform::IDENTITY))),
    );
    while let Some((node, transform)) = pending.pop() {
        found.extend(node.mesh().map(|mesh| (mesh, transform)));
        // No node has two parents, so a cycle would pass through the root.
        for child in node.children().filter(|child| child.index() != root) {
            let own = Transform::from_matrix(Mat4::from_cols_array_2d(&child.transform().matrix()));
            pending.push((child, transform * own));
        }
    }
    found
}
