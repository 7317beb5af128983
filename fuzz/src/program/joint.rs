//! Joints of every kind.

use super::{Answer, Call, Done, Program, call, vary};
use crate::dice::Dice;
use crate::ranges::*;
use ferrojolt::prelude::{math::*, *};

pub const CALLS: &[Call] = &[
    ("joint: create", 8, create),
    ("joint: remove", 1, |p| Ok(call!(p.world, remove_joint(id = joint_id(p)))?)),
    ("joint: change", 6, change),
    ("joint: list", 1, list),
];

const AXES: [JointAxis; 6] = {
    use JointAxis::*;
    [X, Y, Z, AngularX, AngularY, AngularZ]
};

fn joint_id(program: &mut Program) -> JointId {
    let living = program.world.joint_ids().map(JointId::to_bits).collect();
    JointId::from_bits(program.id_among(living))
}

pub fn spring(dice: &mut Dice) -> Spring {
    match dice.bool() {
        true => Spring::frequency(dice.number(FREQUENCY), dice.number(DAMPING)),
        false => Spring::stiffness(dice.number(STIFFNESS), dice.number(STRENGTH)),
    }
}

fn motor(dice: &mut Dice, place: Range) -> Motor {
    let (speed, place, spring) = (dice.number(MOTOR_SPEED), dice.number(place), spring(dice));
    let towards = Motor::position(place, spring);
    let motor = dice.any([Motor::velocity(speed), towards, towards.with_velocity(speed)]);
    vary!(dice, motor; max_force = dice.number(STRENGTH))
}

fn path(dice: &mut Dice) -> JointPath {
    let (count, looping) = (dice.count([2, 5], [2, 5]).min(1025), dice.bool());
    let positions: Vec<Vec3> = (0..count).map(|_| dice.vector(COORDINATE)).collect();
    let point = |&position| PathPoint::new(position, dice.vector(COORDINATE), dice.normal());
    let points: Vec<PathPoint> = positions.iter().map(point).collect();
    let path = match dice.bool() {
        true => JointPath::through(&positions, looping),
        false => JointPath::new(&points, looping),
    };
    use PathRotation::*;
    path.rotation(dice.any([Free, Roll, Yaw, Follow]))
}

/// Mostly a setting that this kind of joint has.
fn change_an_axis(dice: &mut Dice, joint: JointSettings) -> JointSettings {
    use JointKind::*;
    let (axes, features): (&[JointAxis], &[u8]) = match joint.kind() {
        _ if dice.wild() && dice.one_in(4) => (&AXES, b"lsfm"),
        Hinge => (&AXES[3..4], b"lsfm"),
        Slider => (&AXES[..1], b"lsfm"),
        Distance => (&AXES[..1], b"ls"),
        Pulley => (&AXES[..1], b"l"),
        Cone => (&AXES[4..5], b"l"),
        Path => (&AXES[..1], b"fm"),
        SwingTwist if dice.one_in(4) => (&AXES[3..4], b"fm"),
        SwingTwist => (&AXES[3..], b"llr"),
        SixDof if dice.bool() => (&AXES[..3], b"llsfm"),
        SixDof => (&AXES[3..], b"lllfmr"),
        _ => return joint,
    };
    let axis = *dice.pick(axes);
    let place = match joint.kind() {
        _ if AXES[3..].contains(&axis) => TURN,
        Distance | Pulley | Path => SIZE,
        _ => COORDINATE,
    };
    let [a, b] = [dice.number(place), dice.number(place)];
    let even = [[-a.abs(), a.abs()], [0.0; 2]];
    let [low, high] = match joint.kind() {
        Cone | SwingTwist => dice.any(even),
        Distance | Pulley => [a.min(b), a.max(b)],
        _ => dice.any([even[0], even[1], [a.min(b), a.max(b)], [a, a]]),
    };
    let some = !dice.one_in(6);
    match dice.pick(features) {
        b'l' => joint.limits_on(axis, some.then_some(low..=high)),
        b's' => joint.spring_on(axis, some.then(|| spring(dice))),
        b'f' => joint.friction_on(axis, dice.number(STRENGTH)),
        b'm' => joint.motor_on(axis, some.then(|| motor(dice, place))),
        _ => joint.rotation_motor(dice.rotation(), spring(dice), dice.number(STRENGTH)),
    }
}

fn changed(dice: &mut Dice, joint: JointSettings) -> JointSettings {
    let joint = (0..dice.u32(..5)).fold(joint, |joint, _| change_an_axis(dice, joint));
    match dice.u32(..12) {
        0 => joint.break_force(dice.number(STRENGTH)),
        1 => joint.break_torque(dice.number(STRENGTH)),
        2 | 3 => joint.collide(dice.one_in(4)).user_data(dice.u64(..)),
        4 => joint.iterations(dice.count([0, 12], [0, 255]), dice.count([0, 4], [0, 255])),
        5 => joint.local_anchors(dice.vector(COORDINATE), dice.vector(COORDINATE)),
        6 => joint.local_frames(dice.pose(RVec3::ZERO, 1.0), dice.pose(RVec3::ZERO, 1.0)),
        7 => joint.ratio(dice.number(RATIO)),
        _ => joint,
    }
}

pub fn settings(dice: &mut Dice, near: RVec3) -> JointSettings {
    let [a, b, c, d] = [(); 4].map(|()| dice.position(near, 1.0));
    let (axis, other_axis, angle) = (dice.normal(), dice.normal(), dice.number(TURN).abs());
    let ratio = dice.number(RATIO) * dice.sign();
    let joint = match dice.u32(..13) {
        0 => JointSettings::fixed(a),
        1 => JointSettings::point(a),
        2 => JointSettings::distance(a, dice.any([a, b, b])),
        3 => JointSettings::hinge(a, axis),
        4 => JointSettings::slider(a, axis),
        5 => JointSettings::cone(a, axis, angle),
        6 => JointSettings::swing_twist(a, axis, angle, -dice.f32()..=dice.number(ANGLE)),
        7 | 8 => JointSettings::six_dof((a, dice.rotation())),
        9 => JointSettings::path(path(dice), (a, dice.rotation())),
        10 => JointSettings::gear(axis, other_axis, ratio),
        11 => JointSettings::rack_and_pinion(axis, other_axis, ratio),
        _ => JointSettings::pulley([a, b], [dice.any([a, c, c]), d]).ratio(ratio.abs()),
    };
    changed(dice, joint)
}

fn create(program: &mut Program) -> Done {
    let (first, second) = (program.body_id(), program.body_id());
    let near = program.world.body(second).map_or(program.game.center, |body| body.position());
    let first = (!program.dice.one_in(4)).then_some(first);
    let settings = settings(&mut program.dice, near);
    let id = call!(program.world, create_joint(first = first, second = second, with = &settings))?;
    program.answers.push(Answer::Id(id.to_bits()));
    Ok(())
}

fn change(program: &mut Program) -> Done {
    let (id, dice) = (joint_id(program), &mut program.dice);
    let mut joint = call!(program.world, joint_mut(id = id))?;
    Ok(match dice.u32(..6) {
        0 => call!(joint, set_enabled(enabled = dice.bool())),
        1 => call!(joint, set_motor(motor = dice.bool().then(|| motor(dice, TURN)))),
        _ => {
            let new = changed(dice, joint.settings());
            crate::trace!("    change({new:?})");
            joint.change(|_| new)
        }
    }?)
}

fn list(program: &mut Program) -> Done {
    let body = program.body_id();
    for id in program.world.joints_of(body)? {
        let joint = program.world.joint(id).expect("a listed id names a joint");
        assert!(matches!(joint.bodies(), (first, second) if first == Some(body) || second == body));
        crate::sane::check(AXES.map(|axis| joint.position_on(axis)).to_vec());
    }
    Ok(())
}
