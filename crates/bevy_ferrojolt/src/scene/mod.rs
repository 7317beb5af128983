//! Colliders for a whole scene.

mod authored;

use crate::body::{CollisionLayers, Friction, Restitution, RigidBody, Sensor};
use crate::collider::{Collider, IslandShape, MeshCollider};
use crate::frame::{Frame, Frames};
use crate::macros::builders;
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{PhysicsSync, SyncStage};
use authored::Authored;
use bevy::asset::LoadState;
use bevy::ecs::system::SystemParam;
use bevy::gltf::GltfMeshName;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy::world_serialization::{WorldInstance, WorldInstanceReady};
use ferrojolt_cook::{NamedNode, NamedRole, ShapeType, roles_by_name};
use glob::{MatchOptions, Pattern};
use std::error::Error;

/// Gives colliders to all that is below its entity, as soon as its scene has spawned and whenever that is
/// spawned again. Without a scene it takes the meshes that are there.
///
/// For each mesh, the first of these decides:
///
/// 1. a [`SceneRule`] with a `collider`;
/// 2. the file's authored colliders, which replace all meshes if any is solid, and whose triggers become sensors;
/// 3. collision names such as `Wall-colonly` or `UCX_Tree`, as for `ferrojolt cook`;
/// 4. [`collider`](field@Self::collider).
///
/// Meshes that are named as collision alone are no longer drawn. Skinned ones, and those that have a
/// [`Collider`], are left alone.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ferrojolt::prelude::*;
/// fn load_level(mut commands: Commands, assets: Res<AssetServer>) {
///     let colliders = SceneColliders::default()
///         .rule(SceneRule::new("Crate*").body(RigidBody::Dynamic))
///         .rule(SceneRule::new("Grass*").skip(true));
///     commands.spawn((WorldAssetRoot(assets.load("level.glb#Scene0")), colliders));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct SceneColliders {
    /// What a mesh becomes if nothing else decides. Default: [`MeshCollider::Trimesh`].
    pub collider: Option<MeshCollider>,
    /// Each node follows the first that matches it, or else that of the nearest node above.
    pub rules: Vec<SceneRule>,
}

impl Default for SceneColliders {
    fn default() -> Self {
        Self::new(Some(MeshCollider::Trimesh))
    }
}

impl SceneColliders {
    /// With no rules.
    pub fn new(collider: impl Into<Option<MeshCollider>>) -> Self {
        Self { collider: collider.into(), rules: Vec::new() }
    }

    /// The same with one more rule.
    #[must_use]
    pub fn rule(mut self, rule: SceneRule) -> Self {
        self.rules.push(rule);
        self
    }
}

/// What the nodes of some name get, with all below them.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneRule {
    /// For the `Name` of a node or the name of a mesh, in any case. It may hold `*`, `?` and `[a-z]`.
    pub pattern: String,
    /// If set, what their meshes become.
    pub collider: Option<MeshCollider>,
    /// Whether they have no collision at all.
    pub skip: bool,
    /// If set, each of those nodes is a body of this kind.
    pub body: Option<RigidBody>,
    /// Whether their colliders are sensors.
    pub sensor: bool,
    /// If set, the layers of their colliders.
    pub layers: Option<CollisionLayers>,
}

impl SceneRule {
    /// A rule that changes nothing yet.
    pub fn new(pattern: impl Into<String>) -> Self {
        Self { pattern: pattern.into(), ..default() }
    }

    /// The same with this [`collider`](field@Self::collider).
    #[must_use]
    pub fn collider(self, collider: MeshCollider) -> Self {
        Self { collider: Some(collider), ..self }
    }

    /// The same with this [`body`](field@Self::body).
    #[must_use]
    pub fn body(self, body: RigidBody) -> Self {
        Self { body: Some(body), ..self }
    }

    /// The same with these [`layers`](field@Self::layers).
    #[must_use]
    pub fn layers(self, layers: CollisionLayers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    builders! { skip: bool, sensor: bool }
}

/// Its `SceneColliders` have been given out.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Furnished;

pub(crate) fn plugin(app: &mut App) {
    app.component::<SceneColliders>()
        .register_type::<Furnished>()
        .add_plugins(authored::plugin)
        .add_systems(PhysicsSync, furnish_scenes.in_set(SyncStage::Derive))
        .add_observer(|ready: On<WorldInstanceReady>, mut commands: Commands| {
            _ = commands.entity(ready.entity).try_remove::<Furnished>()
        });
}

#[derive(SystemParam)]
struct Scenes<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    names: Query<'w, 's, &'static Name>,
    meshes: Query<
        'w,
        's,
        (&'static Mesh3d, Option<&'static GltfMeshName>),
        (Without<SkinnedMesh>, Without<Collider>),
    >,
    authored: Query<'w, 's, &'static Authored>,
    others: Query<'w, 's, (), With<SceneColliders>>,
}

/// How far the asset of an entity's scene is. `None` if it has none, or that is spawned.
pub(crate) fn unspawned(
    scene: Option<&WorldAssetRoot>,
    instance: Option<&WorldInstance>,
    spawner: Option<&WorldInstanceSpawner>,
    server: Option<&AssetServer>,
) -> Option<LoadState> {
    let is_ready = spawner.zip(instance).is_some_and(|(all, own)| all.instance_is_ready(**own));
    let scene = scene.filter(|_| !is_ready)?;
    Some(server.map_or(LoadState::NotLoaded, |server| server.load_state(&scene.0)))
}

fn furnish_scenes(
    mut commands: Commands,
    mut physics: ResMut<Physics>,
    roots: Query<
        (Entity, &SceneColliders, Option<&WorldAssetRoot>, Option<&WorldInstance>),
        Without<Furnished>,
    >,
    (scenes, frames): (Scenes, Frames),
    (spawner, server): (Option<Res<WorldInstanceSpawner>>, Option<Res<AssetServer>>),
) {
    for (root, wanted, scene, instance) in &roots {
        match unspawned(scene, instance, spawner.as_deref(), server.as_deref()) {
            Some(LoadState::Failed(cause)) => physics.report(root, cause),
            Some(_) => physics.await_ground(
                Frame::in_query(root, &frames).map_or(Vec3::ZERO, |own| own.translation()),
            ),
            None => match scenes.furnish(&mut commands, root, wanted) {
                Ok(()) => _ = commands.entity(root).insert(Furnished),
                Err(cause) => physics.report(root, cause),
            },
        }
    }
}

impl Scenes<'_, '_> {
    /// Parents first, each with the place of its parent. It leaves out scenes that have their own rules.
    fn nodes(&self, root: Entity) -> Vec<(Entity, Option<usize>)> {
        let (mut nodes, mut next) = (vec![(root, None)], 0);
        while let Some(&(entity, _)) = nodes.get(next) {
            let children = self
                .children
                .get(entity)
                .into_iter()
                .flatten()
                .filter(|&&child| !self.others.contains(child));
            nodes.extend(children.map(|&child| (child, Some(next))));
            next += 1;
        }
        nodes
    }

    /// Bevy gives each primitive of a node's mesh an entity below that, with a name that it makes up.
    fn named(&self, nodes: &[(Entity, Option<usize>)]) -> Vec<NamedNode<'_>> {
        let name = |entity| self.names.get(entity).map_or("", Name::as_str);
        let each = nodes.iter().map(|&(entity, parent)| match (self.meshes.get(entity), parent) {
            (Ok((_, Some(mesh))), Some(above)) => {
                NamedNode::new(name(nodes[above].0), nodes[above].1, Some(&mesh.0))
            }
            (mesh, _) => NamedNode::new(name(entity), parent, mesh.ok().map(|_| "")),
        });
        let mut named: Vec<_> = each.collect();
        for &(entity, parent) in nodes {
            if let (Ok((_, Some(_))), Some(above)) = (self.meshes.get(entity), parent) {
                // A mark on a node with a mesh is for that mesh, and not for the nodes below.
                named[above].mesh = Some("");
            }
        }
        named
    }

    fn furnish(
        &self,
        commands: &mut Commands,
        root: Entity,
        wanted: &SceneColliders,
    ) -> Result<(), Box<dyn Error>> {
        let refused = |rule: &SceneRule, cause| format!("pattern is {:?}: {cause}", rule.pattern);
        let patterns = wanted
            .rules
            .iter()
            .map(|rule| Pattern::new(&rule.pattern).map_err(|cause| refused(rule, cause)));
        let patterns = patterns.collect::<Result<Vec<_>, _>>()?;
        let nodes = self.nodes(root);
        let authored = || self.authored.iter_many(nodes.iter().map(|&(entity, _)| entity));
        if let Some(cause) = authored().find_map(|own| own.fault.as_ref()) {
            return Err(format!("its authored colliders: {cause}").into());
        }
        let is_authored = authored().flat_map(|own| &own.colliders).any(|own| !own.is_trigger);
        let named = self.named(&nodes);
        let roles = roles_by_name(&named)?;

        let (any_case, plain) =
            (MatchOptions { case_sensitive: false, ..default() }, SceneRule::default());
        // For each node its rule, and whether it is within a trigger.
        let mut inherited: Vec<(&SceneRule, bool)> = Vec::new();
        for ((&(entity, parent), node), role) in nodes.iter().zip(&named).zip(roles) {
            let (mesh, pieces) = (
                self.meshes.get(entity).ok(),
                self.authored.get(entity).map_or(&[][..], |own| &own.colliders),
            );
            let name = match mesh {
                Some((_, Some(name))) => &name.0,
                _ => node.name,
            };
            let own = patterns
                .iter()
                .position(|pattern| !name.is_empty() && pattern.matches_with(name, any_case));
            let (above, in_trigger) = parent.map_or((&plain, false), |parent| inherited[parent]);
            let (rule, in_trigger) = (
                own.map_or(above, |at| &wanted.rules[at]),
                in_trigger || pieces.iter().any(|own| own.is_trigger),
            );
            inherited.push((rule, in_trigger));
            if let Some(body) = rule.body.filter(|_| !std::ptr::eq(rule, above)) {
                commands.entity(entity).insert_if_new(body);
            }
            for piece in pieces.iter().filter(|_| rule.collider.is_none() && !rule.skip) {
                let mut child =
                    commands.spawn((ChildOf(entity), piece.collider.clone(), piece.transform));
                child.insert(self.names.get(entity).cloned().unwrap_or_default());
                piece.grip.into_iter().for_each(|[friction, bounce]| {
                    _ = child.insert((Friction(friction), Restitution(bounce)))
                });
                rule.apply(&mut child, piece.is_trigger);
            }
            commands.entity(entity).remove::<Authored>();
            let Some((mesh, _)) = mesh else { continue };
            let by_name = by_name(role, wanted.collider).filter(|_| !is_authored && !in_trigger);
            let mut own = commands.entity(entity);
            if let Some(kind) = rule.collider.or(by_name).filter(|_| !rule.skip) {
                rule.apply(own.insert(Collider::from_mesh(mesh.0.clone(), kind)), false);
            }
            let is_marked_only =
                [node.name, name].iter().any(|name| name.to_lowercase().contains("colonly"));
            if matches!(role, NamedRole::Islands(_)) || is_marked_only {
                own.remove::<Mesh3d>();
            }
        }
        Ok(())
    }
}

fn by_name(role: NamedRole, plain: Option<MeshCollider>) -> Option<MeshCollider> {
    match role {
        NamedRole::Plain => plain,
        NamedRole::ConvexHull => Some(MeshCollider::ConvexHull),
        NamedRole::Islands(shape) => Some(MeshCollider::Islands(match shape {
            ShapeType::Box => IslandShape::Cuboid,
            ShapeType::Sphere => IslandShape::Sphere,
            ShapeType::Capsule => IslandShape::Capsule,
            _ => IslandShape::ConvexHull,
        })),
        _ => None,
    }
}

impl SceneRule {
    fn apply(&self, collider: &mut EntityCommands, is_trigger: bool) {
        collider.insert_if(Sensor, || self.sensor || is_trigger);
        self.layers.into_iter().for_each(|layers| _ = collider.insert(layers));
    }
}
