//! Spawns the parts of a ragdoll, and keeps them and the bones together.

use super::component::{Ragdoll, RagdollBone, RagdollPartOf, RagdollParts};
use super::skin::{Part, Skeletons, span};
use crate::body::AngularDamping;
use crate::changes::Change;
use crate::collider::Collider;
use crate::directory::PartMode;
use crate::frame::{Frame, Frames};
use crate::hierarchy::ancestors;
use crate::joint::Joint;
use crate::physics::Physics;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use ferrojolt::JointSettings;
use ferrojolt::math::{RVec3, to_rvec3, to_vec3};

/// How far each joint bends and twists, in radians.
const SWING: f32 = 0.8;
const TWIST: f32 = 0.3;

pub(super) fn build(
    world: &mut World,
    unbuilt: &mut QueryState<(Entity, &Ragdoll), Without<RagdollParts>>,
) {
    let mut roots: Vec<_> = unbuilt.iter(world).map(|(root, own)| (root, own.clone())).collect();
    if roots.len() > 1 {
        // In the order of spawning, which those that have just arrived are yet to be given.
        let physics = world.resource::<Physics>();
        let changes = physics.inbox.lock();
        let arrived = changes.iter().zip(0..).filter(|((_, change), _)| *change == Change::Arrived);
        let arrived: EntityHashMap<usize> =
            arrived.map(|(&(entity, _), at)| (entity, at)).collect();
        roots.sort_by_key(|(root, _)| (arrived.get(root), physics.seen.order(*root)));
    }
    for (root, ragdoll) in roots {
        match Skeletons(world).parts_of(root, &ragdoll.bones) {
            Ok(Some(parts)) => spawn_parts(world, root, ragdoll.mode(), &parts),
            Ok(None) => world.resource_mut::<Physics>().loading = true,
            Err(cause) => world.resource_mut::<Physics>().report(root, cause),
        }
    }
}

fn spawn_parts(world: &mut World, root: Entity, mode: PartMode, parts: &[Part]) {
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

pub(super) fn configure(
    ragdolls: Query<&Ragdoll>,
    mut parts: Query<(Entity, &RagdollPartOf, &mut RagdollBone)>,
    mut commands: Commands,
) {
    for (part, &RagdollPartOf(root), mut own) in &mut parts {
        match ragdolls.get(root).map(Ragdoll::mode) {
            Ok(mode) if mode == own.mode => {}
            Ok(mode) if mode.bones == own.mode.bones => {
                own.mode = mode;
                commands.entity(part).try_insert(mode.settings(own.share));
            }
            // It has other bones, or its entity is disabled.
            _ => commands.entity(part).try_despawn(),
        }
    }
}

pub(super) fn pose(
    ragdolls: Query<&RagdollParts>,
    bones: Query<(Entity, &RagdollBone)>,
    mut transforms: ParamSet<(Frames, Query<&mut Transform>)>,
) {
    for parts in &ragdolls {
        for (part, &RagdollBone { bone, mode, .. }) in bones.iter_many(&**parts) {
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
