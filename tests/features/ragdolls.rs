//! Limp, driven and animated ragdolls.

use crate::support::*;

pub fn person() -> RagdollSettings {
    RagdollSettings::humanoid(1.8, 75.0).unwrap()
}

pub fn pose_of(world: &PhysicsWorld, id: RagdollId) -> Vec<Pose> {
    let mut pose = Vec::new();
    world.ragdoll(id).unwrap().read_pose(&mut pose);
    pose
}

fn bone(name: &str) -> usize {
    person().bones.iter().position(|bone| bone.name == name).unwrap()
}

fn moved(pose: &[Pose], offset: Vec3) -> Vec<Pose> {
    pose.iter().map(|bone| Pose::new(bone.position + to_rvec3(offset), bone.rotation)).collect()
}

fn furthest_apart(a: &[Pose], b: &[Pose]) -> f32 {
    a.iter().zip(b).map(|(a, b)| to_vec3(a.position - b.position).length()).fold(0.0, f32::max)
}

#[test]
fn the_humanoid_has_its_height_and_mass_and_starts_clear_of_itself() -> Outcome {
    let mut world = space();
    let id = world.create_ragdoll(&person(), (at(3.0, 0.0, 0.0), Quat::from_rotation_y(1.0)))?;
    let bodies: Vec<_> =
        world.ragdoll(id)?.bodies().iter().map(|&body| world.body(body).unwrap()).collect();
    near(bodies.iter().map(Body::mass).sum::<f32>(), 75.0, 1e-3);
    near(bodies.iter().map(|body| to_vec3(body.bounds().max).y).fold(0.0, f32::max), 1.8, 1e-3);
    near(bodies.iter().map(|body| to_vec3(body.bounds().min).y).fold(9.0, f32::min), 0.0, 1e-3);
    let rest = pose_of(&world, id);
    near(
        to_vec3(rest[bone("forearm_left")].position),
        v(3.0, 0.0, 0.0) + Quat::from_rotation_y(1.0) * v(0.27, 0.8, 0.0) * 1.8,
        1e-5,
    );
    run(&mut world, 30);
    assert!(furthest_apart(&pose_of(&world, id), &rest) < 1e-4);
    Ok(())
}

#[test]
fn a_limp_ragdoll_falls_holds_together_within_its_limits_and_sleeps() -> Outcome {
    let (mut world, _) = floored();
    let id = world.create_ragdoll(&person(), (at(0.0, 1.0, 0.0), Quat::from_rotation_x(0.3)))?;
    run(&mut world, 600);
    let ragdoll = world.ragdoll(id)?;
    assert!(
        ragdoll.bodies().iter().all(|&body| !awake(&world, body) && place(&world, body).y < 0.6)
    );
    for joint in ragdoll.joints().iter().flatten().map(|&joint| world.joint(joint).unwrap()) {
        let [on_parent, on_bone] = joint.frames();
        near(to_vec3(on_parent.position - on_bone.position), Vec3::ZERO, 5e-3);
        assert!(joint.kind() != JointKind::Hinge || (-0.02..2.42).contains(&joint.position()));
    }
    Ok(())
}

#[test]
fn motors_bend_it_into_a_pose_and_let_go_when_it_goes_limp() -> Outcome {
    let mut world = space();
    let id = world.create_ragdoll(&person(), RVec3::ZERO)?;
    let mut target = pose_of(&world, id);
    let (raised, kicked) =
        (Quat::from_rotation_z(0.8) * Quat::from_rotation_x(0.3), Quat::from_rotation_x(-0.7));
    target[bone("upper_arm_left")].rotation = raised;
    target[bone("forearm_left")].rotation = raised * Quat::from_rotation_y(-1.2);
    target[bone("thigh_right")].rotation = kicked;
    target[bone("shin_right")].rotation = kicked * Quat::from_rotation_x(1.0);
    world.ragdoll_mut(id)?.drive_towards(&target, Spring::frequency(20.0, 1.0), 500.0)?;
    run(&mut world, 180);
    // Nothing holds the whole, so compare as seen from the pelvis.
    let reached = pose_of(&world, id);
    for (bone, wanted) in reached.iter().zip(&target) {
        assert!(
            (reached[0].rotation.inverse() * bone.rotation).angle_between(wanted.rotation) < 0.02
        );
    }

    let elbow = world.ragdoll(id)?.joints()[bone("forearm_left")].unwrap();
    world.ragdoll_mut(id)?.go_limp()?;
    assert_eq!(world.joint(elbow)?.settings(), world.joint(elbow)?.settings().motor(None));
    assert_eq!(world.ragdoll(id)?.mode(), RagdollMode::Limp);
    Ok(())
}

#[test]
fn an_animation_moves_it_as_kinematic_bodies_and_hands_over_without_a_jump() -> Outcome {
    let mut world = empty_world();
    let id = world.create_ragdoll(&person(), RVec3::ZERO)?;
    let in_the_way = world.create_body(&ball(0.3), &dynamic(1.0, 1.2, 1.5).gravity_scale(0.0))?;
    let rest = moved(&pose_of(&world, id), Vec3::X);

    // The animation starts a metre to the side, and walks along +Z at 2 m/s.
    let mut before = pose_of(&world, id);
    for step in 1..=60 {
        let target = moved(&rest, Vec3::Z * 2.0 * DT * step as f32);
        world.ragdoll_mut(id)?.animate(DT, &target)?;
        run(&mut world, 1);
        let now = pose_of(&world, id);
        assert!(furthest_apart(&now, &before) < 0.15, "a jump at step {step}");
        assert!(step < 19 || furthest_apart(&now, &target) < 1e-4, "behind at step {step}");
        before = now;
    }
    let pelvis = world.ragdoll(id)?.bodies()[0];
    assert_eq!(world.body(pelvis)?.motion_type(), MotionType::Kinematic);
    assert!(place(&world, in_the_way).z > 2.3);

    world.ragdoll_mut(id)?.go_limp()?;
    assert_eq!(pose_of(&world, id), before);
    run(&mut world, 1);
    // The default damping takes 0.05 of the speed in a second.
    near(velocity(&world, pelvis), v(0.0, -G * DT, 2.0), 0.01);
    Ok(())
}

#[test]
fn it_goes_on_without_a_removed_bone_and_is_removed_whole() -> Outcome {
    let (mut world, _) = floored();
    let id = world.create_ragdoll(&person(), at(0.0, 0.1, 0.0))?;
    let (rest, lost) = (pose_of(&world, id), world.ragdoll(id)?.bodies()[bone("upper_arm_left")]);
    world.remove_body(lost)?;
    let stranger = world.create_body(&ball(0.5), &fixed(9.0, 9.0, 9.0))?;
    assert_eq!(world.joint_ids().count(), 8);
    world.ragdoll_mut(id)?.drive_towards(&rest, Spring::frequency(5.0, 1.0), 50.0)?;
    run(&mut world, 5);
    world.ragdoll_mut(id)?.animate(DT, &rest)?;
    world.ragdoll_mut(id)?.set_pose(&moved(&rest, Vec3::Y))?;
    assert_eq!(pose_of(&world, id).len(), 11);
    near(to_vec3(pose_of(&world, id)[10].position), to_vec3(rest[10].position) + Vec3::Y, 1e-6);

    world.remove_ragdoll(id)?;
    assert_eq!(
        (world.body_count(), world.joint_ids().count(), place(&world, stranger)),
        (2, 0, Vec3::splat(9.0))
    );
    assert_eq!(world.ragdoll(id).unwrap_err(), BodyError::RagdollNotFound(id));
    Ok(())
}

#[test]
fn a_bad_skeleton_or_pose_is_refused_and_changes_nothing() -> Outcome {
    let mut world = PhysicsWorld::new(small().max_bodies(21))?;
    let id = world.create_ragdoll(&person(), RVec3::ZERO)?;
    let (rest, before) = (pose_of(&world, id), world.snapshot().to_bytes());
    refused(world.create_ragdoll(&person(), RVec3::ZERO), "raise max_bodies");
    let root = Bone::new("root", &ball(0.1), dynamic(0.0, 0.0, 0.0));
    for (bones, text) in [
        (vec![], "bones.len() is 0"),
        (vec![root.clone().parent(0, JointSettings::point(RVec3::ZERO))], "bones[0].parent is 0"),
        (
            vec![
                root.clone(),
                root.clone().parent(0, JointSettings::hinge(RVec3::ZERO, Vec3::NAN)),
            ],
            "bones[1].axis",
        ),
        (
            vec![root.clone(), Bone::new("", &cube_mesh(), dynamic(0.0, 0.0, 0.0))],
            "motion_type is Dynamic",
        ),
    ] {
        refused(world.create_ragdoll(&RagdollSettings::new(bones), RVec3::ZERO), text);
    }
    refused(world.ragdoll_mut(id)?.animate(DT, &rest[1..]), "pose.len() is 10, must be 11");
    refused(world.ragdoll_mut(id)?.set_pose(&moved(&rest, Vec3::NAN)), "pose[0].position.x is NaN");
    refused(
        world.ragdoll_mut(id)?.drive_towards(&rest, Spring::frequency(-1.0, 1.0), 1.0),
        "frequency is -1",
    );
    assert_eq!(world.snapshot().to_bytes(), before);
    Ok(())
}
