//! A person runs by animation, trips and goes limp, and then curls up by its own motors.

#[path = "shared/check.rs"]
mod check;

use check::{DT, Outcome, expect};
use ferrojolt::prelude::{math::*, *};

fn main() -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(
        &Shape::new_plane(Vec3::Y, 0.0, 50.0)?,
        &BodySettings::new_static().friction(0.6),
    )?;
    let skeleton = RagdollSettings::humanoid(1.8, 75.0)?;
    let bone =
        |name| skeleton.bones.iter().position(|bone| bone.name == name).ok_or("no such bone");
    let (head, shin) = (bone("head")?, bone("shin_left")?);
    let person = world.create_ragdoll(&skeleton, RVec3::Y * 0.02)?;
    let mut pose = Vec::new();
    world.ragdoll(person)?.read_pose(&mut pose);
    let rest = pose.clone();

    for _ in 0..60 {
        pose.iter_mut().for_each(|bone| bone.position += to_rvec3(Vec3::Z * 3.0 * DT));
        world.ragdoll_mut(person)?.animate(DT, &pose)?;
        world.step(DT)?;
    }
    let head_at = |world: &PhysicsWorld| {
        world.body(world.ragdoll(person)?.bodies()[head]).map(|head| to_vec3(head.position()))
    };
    expect("animated for 1 s at 3 m/s, it has come, in m", head_at(&world)?.z, 2.99..=3.01)?;

    world.ragdoll_mut(person)?.go_limp()?;
    for _ in 0..240 {
        world.step(DT)?;
    }
    expect("limp, it falls on to", head_at(&world)?.z, 3.5..=6.5)?;
    expect("and its head lies at a height of", head_at(&world)?.y, 0.0..=0.4)?;

    // Only how each bone is turned against its parent counts.
    let mut curled = rest;
    curled[shin].rotation = Quat::from_rotation_x(1.5);
    world.ragdoll_mut(person)?.drive_towards(&curled, Spring::frequency(20.0, 1.0), 300.0)?;
    for _ in 0..120 {
        world.step(DT)?;
    }
    let knee = world.ragdoll(person)?.joints()[shin].ok_or("the shin has no joint")?;
    expect("driven towards 1.5 rad, its knee is bent by", world.joint(knee)?.position(), 1.4..=1.6)
}
