//! Poses between a ragdoll and a finer skeleton.

use crate::support::*;
use ferrojolt::{AnimationBone, SkeletonMap};

const SPINE: usize = 2;

/// A root, the humanoid's bones with other axes and origins, a bone in its spine and, last, a finger.
fn skeleton(ragdoll: &RagdollSettings) -> Vec<AnimationBone<'_>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut bones = vec![AnimationBone::new("root", None, RVec3::ZERO)];
    let index =
        |bones: &[AnimationBone], name: &str| bones.iter().position(|bone| bone.name == name);
    for bone in &ragdoll.bones {
        let mut parent =
            bone.parent_index().map_or(Some(0), |at| index(&bones, &ragdoll.bones[at].name));
        let rest = Pose::new(bone.body.pose.position + at(0.0, 0.0, 0.02), turn(&mut rng));
        if bone.name == "chest" {
            bones.push(AnimationBone::new(
                "spine",
                parent,
                (bones[1].rest.position + rest.position) / 2.0,
            ));
            parent = Some(SPINE);
        }
        bones.push(AnimationBone::new(&bone.name, parent, rest));
    }
    bones.push(AnimationBone::new("finger", index(&bones, "forearm_left"), at(0.9, 1.44, 0.0)));
    bones
}

#[track_caller]
fn assert_same(found: &[Pose], expected: &[Pose]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        for point in [Vec3::ZERO, Vec3::X, Vec3::Y] {
            near(
                to_vec3(found.transform_point(point)),
                to_vec3(expected.transform_point(point)),
                1e-4,
            );
        }
    }
}

#[test]
fn any_animation_comes_back_from_the_ragdoll_and_any_fall_from_the_skeleton() -> Outcome {
    let settings = RagdollSettings::humanoid(1.8, 75.0)?;
    let (bones, mut rng) = (skeleton(&settings), fastrand::Rng::with_seed(2));
    let map = SkeletonMap::new(&settings, &bones)?;
    let rest: Vec<Pose> = bones.iter().map(|bone| bone.rest).collect();
    let (mut pose, mut drawn, mut again) = (Vec::new(), Vec::new(), Vec::new());
    map.to_ragdoll(&rest, &mut pose)?;
    assert_same(&pose, &Vec::from_iter(settings.bones.iter().map(|bone| bone.body.pose)));

    let random = |_| Pose::new(to_rvec3(in_cube(&mut rng, 2.0)), turn(&mut rng));
    let animated: Vec<Pose> = (0..bones.len()).map(random).collect();
    map.to_ragdoll(&animated, &mut pose)?;
    map.to_animation(&pose, &animated, &mut drawn)?;
    assert_same(&drawn, &animated);

    let (mut world, _) = floored();
    let id = world.create_ragdoll(&settings, at(3.0, 0.1, 0.0))?;
    run(&mut world, 90);
    world.ragdoll(id)?.read_pose(&mut pose);
    map.to_animation(&pose, &rest, &mut drawn)?;
    map.to_ragdoll(&drawn, &mut again)?;
    assert_same(&again, &pose);
    // The finger stays on its arm, and the root with the pelvis.
    let finger = bones.len() - 1;
    for (bone, carrier) in [(finger, bones[finger].parent.unwrap()), (0, 1)] {
        let seen = |pose: &[Pose]| pose[carrier].inverse_transform_point(pose[bone].position);
        near(seen(&drawn), seen(&rest), 1e-4);
    }
    Ok(())
}

#[test]
fn a_bone_halfway_between_two_matched_ones_takes_half_their_bend() -> Outcome {
    let settings = RagdollSettings::humanoid(1.8, 75.0)?;
    let bones = skeleton(&settings);
    let rest: Vec<Pose> = bones.iter().map(|bone| bone.rest).collect();
    let mut pose: Vec<Pose> = settings.bones.iter().map(|bone| bone.body.pose).collect();
    pose[1].rotation = Quat::from_rotation_y(0.8);
    let (map, mut drawn) = (SkeletonMap::new(&settings, &bones)?, Vec::new());
    map.to_animation(&pose, &rest, &mut drawn)?;
    near(drawn[SPINE].rotation.to_scaled_axis(), Vec3::Y * 0.4, 1e-4);

    refused(map.to_ragdoll(&rest[1..], &mut pose), "animated.len() is 13, must be 14");
    refused(SkeletonMap::new(&settings, &bones[..4]), "bones[2].name is \"head\"");
    refused(SkeletonMap::with_matches(&settings, &bones, &[1; 11]), "matches[1] is 1");
    let mut looped = bones.clone();
    looped[3].parent = Some(3);
    refused(SkeletonMap::new(&settings, &looped), "skeleton[3].parent is 3");
    Ok(())
}
