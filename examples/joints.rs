//! A motor winds a crate up over a pulley, by a rack and pinion, until the load tears the rope.

#[path = "shared/check.rs"]
mod check;

use check::{DT, Outcome, expect};
use ferrojolt::prelude::{math::*, *};

fn main() -> Outcome {
    let mut world = PhysicsWorld::new(WorldSettings::default())?;
    world.create_body(&Shape::new_plane(Vec3::Y, 0.0, 50.0)?, &BodySettings::new_static())?;
    let [at_pinion, at_rack, at_crate] =
        [(-1.0, 4.0), (0.0, 4.0), (2.0, 0.5)].map(|(x, y)| RVec3::new(x, y, 0.0));
    let part = |position| BodySettings::new_dynamic().position(position).mass(50.0);
    let pinion = world.create_body(&Shape::new_sphere(0.4)?, &part(at_pinion))?;
    let rack = world.create_body(&Shape::new_box(Vec3::new(0.1, 1.0, 0.1))?, &part(at_rack))?;
    let load = world.create_body(&Shape::new_box(Vec3::splat(0.5))?, &part(at_crate))?;

    let motor = Motor::velocity(-2.0).max_force(500.0);
    world.create_joint(
        None,
        pinion,
        &JointSettings::hinge(at_pinion, Vec3::Z).motor(motor).iterations(40, 4),
    )?;
    let rail = world.create_joint(
        None,
        rack,
        &JointSettings::slider(at_rack, Vec3::Y).limits(-2.0..=0.0),
    )?;
    world.create_joint(pinion, rack, &JointSettings::rack_and_pinion(Vec3::Z, Vec3::Y, 4.0))?;
    let wheels = [RVec3::new(0.0, 6.0, 0.0), RVec3::new(2.0, 6.0, 0.0)];
    let rope =
        world.create_joint(rack, load, &JointSettings::pulley([at_rack, at_crate], wheels))?;

    for _ in 0..120 {
        world.step(DT)?;
    }
    expect(
        "after 2 s at 2 rad/s and 4 rad/m, the rack has moved, in m",
        world.joint(rail)?.position(),
        -1.02..=-0.98,
    )?;
    expect(
        "the crate has risen, in m",
        to_vec3(world.body(load)?.position()).y - 0.5,
        0.97..=1.02,
    )?;
    expect(
        "the rope bears its 50 kg, in N",
        world.joint(rope)?.impulse().linear / DT,
        485.0..=500.0,
    )?;

    world.joint_mut(rope)?.change(|rope| rope.break_force(800.0))?;
    world.body_mut(load)?.set_mass(100.0)?;
    let mut tears = 0.0;
    for _ in 0..120 {
        world.step(DT)?;
        if world.events().contains(&PhysicsEvent::JointBroken(rope)) {
            println!("with 100 kg on it, a rope for 800 N tears");
            world.remove_joint(rope)?;
            tears += 1.0;
        }
    }
    expect("tears", tears, 1.0..=1.0)?;
    expect(
        "the crate is back on the ground, at a height of",
        to_vec3(world.body(load)?.position()).y,
        0.47..=0.51,
    )
}
