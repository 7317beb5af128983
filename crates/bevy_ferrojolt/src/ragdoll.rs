//! Ragdolls for skinned characters, as ordinary bodies and joints.

use crate::animated::ShowAnimated;
use crate::body::{AngularDamping, CollisionLayers, Mass, RigidBody};
use crate::changes::Change;
use crate::collider::Collider;
use crate::frame::{Frame, Frames, MAX_ANCESTORS};
use crate::hierarchy::ancestors;
use crate::joint::Joint;
use crate::macros::builders;
use crate::physics::Physics;
use crate::registry::{Register, Registry};
use crate::schedule::{AddStage, AfterRestore, PhysicsSync, PhysicsSystems, Stage, SyncStage};
use bevy::app::AnimationSystems;
use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use ferrojolt::math::{Pose, RVec3, to_rvec3, to_vec3};
use ferrojolt::{JointSettings, Shape};
use std::error::Error;
use twox_hash::XxHash3_64;

/// A bone gets a part if its skin spans this share of the whole model: a forearm does, and a hand joins it.
const MIN_SPAN: f32 = 0.14;
/// Hulls are shrunk by this factor, so that those of a shoulder and a chest do not start within each other.
const SLIMMING: f32 = 0.9;
/// How far each joint bends and twists, in radians.
const SWING: f32 = 0.8;
const TWIST: f32 = 0.3;

/// Gives the skinned meshes on or below an entity a body for each large bone, shaped like its skin.
///
/// The parts are entities of their own, listed in [`RagdollParts`]. Each has a [`RagdollBone`], and all but
/// one a [`Joint`], which you may change. They are made once the meshes are there, in the pose that the
/// bones then have, and again when `bones` changes. They are despawned with this component, and while its entity
/// is disabled. An entity that has no skinned mesh and awaits no scene is a [fault](crate::PhysicsFault).
///
/// While it lives, the parts follow the bones and stop nothing, but queries find them. Once it is `limp`
/// they fall on from their motion, and the bones follow them whatever animation plays. Disable the
/// character's own collider then.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ferrojolt::prelude::*;
/// fn die(mut commands: Commands, player: Single<Entity, With<CharacterController>>) {
///     commands.entity(*player).insert((Ragdoll::default().limp(true), ColliderDisabled));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Ragdoll {
    /// Default: `false`.
    pub limp: bool,
    /// Of all parts together, in kilograms. Default: 70.
    pub mass: f32,
    /// Those of the parts.
    pub layers: CollisionLayers,
    /// The `Name`s of the bones that get a part. If there are none, the bones are chosen by size.
    pub bones: Vec<String>,
}

impl Default for Ragdoll {
    fn default() -> Self {
        Self { limp: false, mass: 70.0, layers: default(), bones: Vec::new() }
    }
}

impl Ragdoll {
    builders! { limp: bool, mass: f32, layers: CollisionLayers, bones: Vec<String> }

    fn mode(&self) -> Mode {
        let hash = |seed, name: &String| XxHash3_64::oneshot_with_seed(seed, name.as_bytes());
        Mode {
            limp: self.limp,
            mass: self.mass,
            layers: self.layers,
            bones: self.bones.iter().fold(0, hash),
        }
    }
}

/// What a part takes from its `Ragdoll`.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
struct Mode {
    limp: bool,
    mass: f32,
    layers: CollisionLayers,
    /// A hash of their names.
    bones: u64,
}

impl Mode {
    fn settings(self, share: f32) -> (RigidBody, CollisionLayers, Mass) {
        let (kind, layers) = match self.limp {
            true => (RigidBody::Dynamic, self.layers),
            false => (RigidBody::Animated, CollisionLayers::new(self.layers.layer, 0)),
        };
        (kind, layers, Mass(self.mass * share))
    }
}

/// On a part of a [`Ragdoll`], the entity that has that.
#[derive(Component, Reflect, MapEntities, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Debug, PartialEq)]
#[relationship(relationship_target = RagdollParts)]
pub struct RagdollPartOf(#[entities] pub Entity);

/// The parts of a [`Ragdoll`], parents first.
#[derive(Component, Reflect, MapEntities, Debug, Default, PartialEq, Eq, Deref)]
#[reflect(Component, Default, Debug, PartialEq)]
#[relationship_target(relationship = RagdollPartOf, linked_spawn)]
pub struct RagdollParts(#[entities] Vec<Entity>);

/// On a part of a [`Ragdoll`], what it stands for.
#[derive(Component, Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollBone {
    /// The bone of the skinned mesh.
    #[entities]
    pub bone: Entity,
    /// Its share of the mass.
    pub share: f32,
    /// As it was last applied. Unlike change detection, this is rolled back.
    mode: Mode,
}

/// All happens within ticks, so that it is replayed. Posing once more in each frame keeps up with animation.
pub(crate) fn plugin(app: &mut App) {
    let in_frame =
        pose.after(AnimationSystems).after(PhysicsSystems::Writeback).before(ShowAnimated);
    app.attachment::<Ragdoll>(sync_ragdoll)
        .component::<RagdollBone>()
        .register_type::<RagdollPartOf>()
        .register_type::<RagdollParts>()
        .add_systems(PhysicsSync, (pose, configure).chain().in_set(SyncStage::Derive))
        .add_stage(Stage::Bones, pose)
        .add_systems(PostUpdate, in_frame.run_if(any_with_component::<RagdollParts>))
        .add_systems(AfterRestore, find_unbuilt)
        .add_observer(|on: On<Remove, Ragdoll>, mut commands: Commands| {
            commands.entity(on.entity).queue_silenced(|mut own: EntityWorldMut| {
                _ = own.despawn_related::<RagdollParts>()
            });
        });
}

struct Skeletons<'w>(&'w World);

struct Part {
    bone: Entity,
    pose: Pose,
    hull: Shape,
}

fn span(points: impl Iterator<Item = Vec3>) -> f32 {
    let (min, max) = points
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)));
    (max - min).max_element()
}

impl Skeletons<'_> {
    fn frame(&self, bone: Entity) -> Result<Frame, &'static str> {
        Frame::in_world(bone, self.0).ok_or("a bone has too many ancestors")
    }

    fn asset<A: Asset>(&self, handle: &Handle<A>) -> Option<&A> {
        self.0.get_resource::<Assets<A>>()?.get(handle)
    }

    #[cfg(feature = "gltf")]
    fn awaits_scene(&self, own: EntityRef, _depth: usize) -> bool {
        crate::scene::unspawned(own.get(), own.get(), self.0.get_resource(), self.0.get_resource())
            .is_some_and(|state| !state.is_failed())
    }

    /// Without Bevy's scenes, it can only tell that the root is still bare.
    #[cfg(not(feature = "gltf"))]
    fn awaits_scene(&self, own: EntityRef, depth: usize) -> bool {
        depth == 0 && !own.contains::<Children>() && !own.contains::<SkinnedMesh>()
    }

    /// For each bone, the vertices that it moves most, in the world. `None` until all meshes are there.
    fn skin(&self, root: Entity) -> Result<Option<Vec<(Entity, Vec<Vec3>)>>, Box<dyn Error>> {
        let (mut skins, mut pending) = (Vec::new(), vec![(root, 0)]);
        while let Some((entity, depth)) = pending.pop() {
            let Ok(own) = self.0.get_entity(entity) else { continue };
            if self.awaits_scene(own, depth) {
                return Ok(None);
            }
            let children = own.get::<Children>().filter(|_| depth < MAX_ANCESTORS);
            pending.extend(children.into_iter().flatten().map(|&child| (child, depth + 1)));
            let Some((skin, mesh)) = own.get::<SkinnedMesh>().zip(own.get::<Mesh3d>()) else {
                continue;
            };
            let (Some(mesh), Some(bind_poses)) = (
                self.asset(&mesh.0),
                self.asset::<SkinnedMeshInverseBindposes>(&skin.inverse_bindposes),
            ) else {
                return Ok(None);
            };
            use VertexAttributeValues::{Float32x3, Float32x4, Uint16x4};
            let all = [
                Mesh::ATTRIBUTE_POSITION,
                Mesh::ATTRIBUTE_JOINT_INDEX,
                Mesh::ATTRIBUTE_JOINT_WEIGHT,
            ];
            let [Ok(Float32x3(positions)), Ok(Uint16x4(indices)), Ok(Float32x4(weights))] =
                all.map(|own| mesh.try_attribute(own))
            else {
                return Err("its Mesh must keep positions, joint indices and joint weights in the main world".into());
            };
            skins.push((positions, indices, weights, skin.joints.iter().zip(bind_poses.iter())));
        }
        // A rollback changes the order of `Children`.
        skins.sort_by_cached_key(|(positions, ..)| {
            positions.iter().map(|at| at.map(f32::to_bits)).collect::<Vec<_>>()
        });

        let (mut clouds, mut places) = (Vec::new(), EntityHashMap::new());
        for (positions, indices, weights, joints) in skins {
            let mut bones = Vec::new();
            for (&bone, &bind_pose) in joints {
                let place = *places.entry(bone).or_insert_with(|| {
                    clouds.push((bone, Vec::new()));
                    clouds.len() - 1
                });
                bones.push((place, Mat4::from(self.frame(bone)?.affine) * bind_pose));
            }
            for ((&position, indices), &weights) in positions.iter().zip(indices).zip(weights) {
                let index = indices[Vec4::from(weights).max_position()];
                let beyond = || format!("a joint index is {index}, must be below {}", bones.len());
                let &(place, skinning) = bones.get(usize::from(index)).ok_or_else(beyond)?;
                clouds[place].1.push(skinning.transform_point3(position.into()));
            }
        }
        match clouds.is_empty() {
            true => Err("a Ragdoll must have a skinned mesh on its entity or below".into()),
            false => Ok(Some(clouds)),
        }
    }

    /// Parents first. The skin of a bone without a part joins that of the next above it.
    fn parts(
        &self,
        mut clouds: Vec<(Entity, Vec<Vec3>)>,
        named: &[String],
    ) -> Result<Vec<Part>, Box<dyn Error>> {
        let has_name =
            |bone, name: &String| self.0.get::<Name>(bone).is_some_and(|own| own.as_str() == name);
        if let Some(name) =
            named.iter().find(|name| !clouds.iter().any(|&(bone, _)| has_name(bone, name)))
        {
            return Err(format!("one of bones is {name:?}, must be the Name of a bone").into());
        }
        let size = span(clouds.iter().flat_map(|(_, cloud)| cloud).copied());
        clouds.sort_by_cached_key(|&(bone, _)| ancestors(self.0, bone).count());
        let places: EntityHashMap<usize> =
            clouds.iter().zip(0..).map(|(&(bone, _), place)| (bone, place)).collect();
        let mut parts = Vec::new();
        while let Some((bone, cloud)) = clouds.pop() {
            let is_chosen = match named {
                [] => span(cloud.iter().copied()) >= MIN_SPAN * size,
                _ => named.iter().any(|name| has_name(bone, name)),
            };
            match ancestors(self.0, bone).find_map(|above| places.get(&above)) {
                _ if cloud.is_empty() => {}
                Some(&above) if !is_chosen => clouds[above].1.extend(cloud),
                _ => {
                    let pose = self.frame(bone)?.pose();
                    let pose = Pose::new(pose.position, pose.rotation.normalize());
                    let center = cloud.iter().sum::<Vec3>() / cloud.len() as f32;
                    // A core keeps a flat piece of skin from being no hull at all.
                    let core = Vec3::AXES
                        .into_iter()
                        .flat_map(|axis| [axis, -axis])
                        .map(|axis| center + axis * 0.01 * size);
                    let points = cloud.iter().map(|&at| center.lerp(at, SLIMMING)).chain(core);
                    let local: Vec<Vec3> =
                        points.map(|at| pose.inverse_transform_point(to_rvec3(at))).collect();
                    parts.push(Part { bone, pose, hull: Shape::new_convex_hull(&local)? });
                }
            }
        }
        parts.reverse();
        Ok(parts)
    }
}

fn sync_ragdoll(
    world: &mut World,
    physics: &mut Physics,
    _: &Registry,
    root: Entity,
    is_live: bool,
) -> bool {
    let is_due = is_live && world.get::<RagdollParts>(root).is_none();
    let Some(ragdoll) = world.get::<Ragdoll>(root).filter(|_| is_due) else { return false };
    let (skeletons, mode) = (Skeletons(world), ragdoll.mode());
    let parts = skeletons
        .skin(root)
        .and_then(|skin| skin.map(|skin| skeletons.parts(skin, &ragdoll.bones)).transpose());
    match parts {
        Ok(Some(parts)) => {
            spawn_parts(world, root, mode, &parts);
            return false;
        }
        Ok(None) => physics.loading = true,
        Err(cause) => physics.report(root, cause),
    }
    true
}

fn spawn_parts(world: &mut World, root: Entity, mode: Mode, parts: &[Part]) {
    // A part far lighter than its neighbours would make the joints stretch.
    let least = parts.iter().map(|part| part.hull.volume()).fold(0.0, f32::max) / 10.0;
    let total: f32 = parts.iter().map(|part| part.hull.volume().max(least)).sum();
    let mut spawned: Vec<Entity> = Vec::new();
    for (place, Part { bone, pose, hull }) in parts.iter().enumerate() {
        let share = hull.volume().max(least) / total;
        let transform =
            Transform::from_translation(to_vec3(pose.position)).with_rotation(pose.rotation);
        let body =
            (mode.settings(share), Collider::from(hull.clone()), AngularDamping(0.5), transform);
        let own = RagdollBone { bone: *bone, share, mode };
        spawned.push(world.spawn((own, RagdollPartOf(root), body)).id());
        if place > 0 {
            // Hips and spine may both hang from a bone that has no skin.
            let above = ancestors(world, *bone)
                .find_map(|at| parts.iter().position(|part| part.bone == at))
                .unwrap_or(0);
            let along =
                Quat::from_rotation_arc(Vec3::X, hull.center_of_mass().normalize_or(Vec3::X));
            let parent = parts[above].pose;
            let anchor = to_rvec3(parent.inverse_transform_point(pose.position));
            let size = span([hull.bounds().min, hull.bounds().max].into_iter());
            let joint = JointSettings::swing_twist(RVec3::ZERO, Vec3::X, SWING, -TWIST..=TWIST)
                .local_frames(
                    (anchor, parent.rotation.inverse() * pose.rotation * along),
                    (RVec3::ZERO, along),
                )
                // A little friction, as flesh has, lets it come to rest.
                .friction(0.1 * mode.mass * share * size)
                .collide(false);
            let joint = Joint::new(spawned[above], spawned[place], joint);
            world.entity_mut(spawned[place]).insert(joint);
        }
    }
}

/// A restore may go back to between the insertion of a `Ragdoll` and the tick that builds it.
fn find_unbuilt(all: Query<Entity, (With<Ragdoll>, Without<RagdollParts>)>, physics: Res<Physics>) {
    all.iter().for_each(|root| physics.inbox.push(root, Change::Attachment));
}

fn configure(
    ragdolls: Query<&Ragdoll>,
    mut parts: Query<(Entity, &RagdollPartOf, &mut RagdollBone)>,
    physics: Res<Physics>,
    mut commands: Commands,
) {
    for (part, &RagdollPartOf(root), mut own) in &mut parts {
        match ragdolls.get(root).map(Ragdoll::mode) {
            Ok(mode) if mode == own.mode => {}
            Ok(mode) if mode.bones != own.mode.bones => {
                commands.entity(part).try_despawn();
                physics.inbox.push(root, Change::Attachment);
            }
            Ok(mode) => {
                own.mode = mode;
                commands.entity(part).try_insert(mode.settings(own.share));
            }
            // Its entity is disabled.
            Err(_) => commands.entity(part).try_despawn(),
        }
    }
}

fn pose(
    ragdolls: Query<&RagdollParts>,
    bones: Query<(Entity, &RagdollBone)>,
    mut transforms: ParamSet<(Frames, Query<&mut Transform>)>,
) {
    for parts in &ragdolls {
        for (part, &RagdollBone { bone, mode, .. }) in bones.iter_many(&parts.0) {
            let (from, to) = if mode.limp { (part, bone) } else { (bone, part) };
            let frames = transforms.p0();
            let (Ok((_, parent)), true) = (frames.get(to), frames.contains(from)) else { continue };
            let frame = parent
                .map_or(Some(Frame::WORLD), |parent| Frame::in_query(parent.parent(), &frames));
            let Some((frame, source)) = frame.zip(Frame::in_query(from, &frames)) else { continue };
            let (translation, rotation) = frame.local(source.pose());
            if let Ok(mut own) = transforms.p1().get_mut(to) {
                own.set_if_neq(Transform { translation, rotation, ..*own });
            }
        }
    }
}
