//! Cuts a skinned mesh into a hull for each large bone.

use crate::frame::{Frame, MAX_ANCESTORS};
use crate::hierarchy::ancestors;
use bevy::ecs::entity::EntityHashMap;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use ferrojolt::Shape;
use ferrojolt::math::{Pose, to_rvec3};
use std::error::Error;

/// A bone gets a part if its skin spans this share of the whole model: a forearm does, and a hand joins it.
const MIN_SPAN: f32 = 0.14;
/// Hulls are shrunk by this factor, so that those of a shoulder and a chest do not start within each other.
const SLIMMING: f32 = 0.9;

pub(super) struct Skeletons<'w>(pub &'w World);

pub(super) struct Part {
    pub bone: Entity,
    pub pose: Pose,
    pub hull: Shape,
}

/// The vertices that a bone moves most.
struct Cloud {
    bone: Entity,
    /// In the world.
    points: Vec<Vec3>,
    /// As they are modelled, so that any pose gives the same parts.
    at_rest: Vec<Vec3>,
}

pub(super) fn span(points: impl Iterator<Item = Vec3>) -> f32 {
    let (min, max) = points
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)));
    (max - min).max_element()
}

impl Skeletons<'_> {
    /// Parents first. `None` until all meshes are there.
    pub fn parts_of(
        &self,
        root: Entity,
        named: &[String],
    ) -> Result<Option<Vec<Part>>, Box<dyn Error>> {
        self.skin(root)?.map(|skin| self.parts(skin, named)).transpose()
    }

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

    fn skin(&self, root: Entity) -> Result<Option<Vec<Cloud>>, Box<dyn Error>> {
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
                let (place, rest) = *places.entry(bone).or_insert_with(|| {
                    clouds.push(Cloud { bone, points: Vec::new(), at_rest: Vec::new() });
                    (clouds.len() - 1, bind_pose.inverse())
                });
                let now = Mat4::from(self.frame(bone)?.affine);
                bones.push((place, now * bind_pose, rest * bind_pose));
            }
            for ((&position, indices), &weights) in positions.iter().zip(indices).zip(weights) {
                let index = indices[Vec4::from(weights).max_position()];
                let beyond = || format!("a joint index is {index}, must be below {}", bones.len());
                let &(place, now, rest) = bones.get(usize::from(index)).ok_or_else(beyond)?;
                clouds[place].points.push(now.transform_point3(position.into()));
                clouds[place].at_rest.push(rest.transform_point3(position.into()));
            }
        }
        match clouds.is_empty() {
            true => Err("a Ragdoll must have a skinned mesh on its entity or below".into()),
            false => Ok(Some(clouds)),
        }
    }

    /// The skin of a bone without a part joins that of the next above it.
    fn parts(&self, mut clouds: Vec<Cloud>, named: &[String]) -> Result<Vec<Part>, Box<dyn Error>> {
        let has_name =
            |bone, name: &String| self.0.get::<Name>(bone).is_some_and(|own| own.as_str() == name);
        if let Some(name) =
            named.iter().find(|name| !clouds.iter().any(|cloud| has_name(cloud.bone, name)))
        {
            return Err(format!("one of bones is {name:?}, must be the Name of a bone").into());
        }
        let size = span(clouds.iter().flat_map(|cloud| &cloud.points).copied());
        let size_at_rest = span(clouds.iter().flat_map(|cloud| &cloud.at_rest).copied());
        clouds.sort_by_cached_key(|cloud| ancestors(self.0, cloud.bone).count());
        let places: EntityHashMap<usize> =
            clouds.iter().zip(0..).map(|(cloud, place)| (cloud.bone, place)).collect();
        let mut parts = Vec::new();
        while let Some(Cloud { bone, points: cloud, at_rest }) = clouds.pop() {
            let is_chosen = match named {
                [] => span(at_rest.iter().copied()) >= MIN_SPAN * size_at_rest,
                _ => named.iter().any(|name| has_name(bone, name)),
            };
            match ancestors(self.0, bone).find_map(|above| places.get(&above)) {
                _ if cloud.is_empty() => {}
                Some(&above) if !is_chosen => {
                    clouds[above].points.extend(cloud);
                    clouds[above].at_rest.extend(at_rest);
                }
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
