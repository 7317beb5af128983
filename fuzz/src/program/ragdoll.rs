//! Ragdolls.

use super::{Answer, Call, Done, Program, body, call, joint, vary, world};
use crate::ranges::*;
use crate::sane::check;
use ferrojolt::prelude::{math::*, *};

pub const CALLS: &[Call] = &[
    ("ragdoll: create", 2, create),
    ("ragdoll: remove", 1, |p| Ok(call!(p.world, remove_ragdoll(id = ragdoll_id(p)))?)),
    ("ragdoll: pose", 10, pose),
];

fn ragdoll_id(program: &mut Program) -> RagdollId {
    let living = program.world.ragdoll_ids().map(RagdollId::to_bits).collect();
    RagdollId::from_bits(program.id_among(living))
}

fn bone(program: &mut Program, number: usize) -> Bone {
    let shape = if program.dice.bool() { program.shape() } else { program.game.shapes[0].clone() };
    let (body, dice) = (body::settings(program), &mut program.dice);
    let bone = Bone::new("bone", &shape, body.pose(dice.pose(RVec3::ZERO, 1.0)));
    let choices = number + usize::from(dice.wild());
    match dice.choice(0..choices) {
        Some(parent) => bone.parent(parent, joint::settings(dice, RVec3::ZERO)),
        None => bone,
    }
}

fn create(program: &mut Program) -> Done {
    let dice = &mut program.dice;
    let settings = match dice.one_in(3) {
        true => RagdollSettings::humanoid(4.0 * dice.number(WHEEL_SIZE), dice.number(MASS))?,
        false => {
            let count = dice.count([2, 3], [1, 5]).min(6) as usize;
            RagdollSettings::new((0..count).map(|number| bone(program, number)).collect())
        }
    };
    let settings = vary!(program.dice, settings; blend_time = program.dice.number(SLEEP_TIME));
    let id = call!(program.world, create_ragdoll(settings = &settings, pose = program.pose()))?;
    program.answers.push(Answer::Id(id.to_bits()));
    Ok(())
}

fn pose(program: &mut Program) -> Done {
    let (id, dice, mut pose) = (ragdoll_id(program), &mut program.dice, Vec::new());
    let mut ragdoll = call!(program.world, ragdoll_mut(id = id))?;
    ragdoll.read_pose(&mut pose);
    check(&pose);
    for _ in 0..3 {
        if let Some(bone) = dice.choice(&mut pose) {
            *bone = dice.pose(bone.position, 0.3);
        }
    }
    if dice.wild() && dice.one_in(4) {
        pose.pop();
    }
    let (spring, torque) = (joint::spring(dice), dice.number(STRENGTH));
    Ok(match dice.u32(..6) {
        0 => call!(ragdoll, go_limp()),
        1 => call!(ragdoll, set_pose(pose = &pose)),
        2 | 3 => call!(ragdoll, animate(time = world::delta_time(dice), pose = &pose)),
        _ => call!(ragdoll, drive_towards(pose = &pose, spring = spring, torque = torque)),
    }?)
}
