//! Joints of every kind, as a game would set them.

use crate::dice::Dice;
use ferrojolt::prelude::{math::*, *};

pub fn spring(dice: &mut Dice) -> Spring {
    Spring::frequency(dice.any([1.0, 4.0, 20.0]), dice.any([0.2, 1.0]))
}

pub fn motor(dice: &mut Dice) -> Option<Motor> {
    let motor = match dice.u32(..3) {
        0 => Motor::velocity(dice.between(-2.0, 2.0)),
        1 => Motor::position(dice.between(0.0, 0.5), spring(dice)),
        _ => return None,
    };
    Some(motor.max_force(dice.any([50.0, 1000.0])))
}

/// Gears need `both_dynamic`.
pub fn any(dice: &mut Dice, anchor: RVec3, both_dynamic: bool) -> JointSettings {
    let (axis, above) = (dice.direction(), anchor + RVec3::Y);
    let (limits, friction) = (dice.bool().then_some(-0.5..=0.7), dice.any([0.0, 5.0]));
    let (soft, drive) = (dice.one_in(3).then(|| spring(dice)), motor(dice));
    let joint = match dice.u32(..if both_dynamic { 12 } else { 10 }) {
        0 => JointSettings::fixed(anchor),
        1 => JointSettings::point(anchor),
        2 => JointSettings::distance(above, anchor).limits(0.5..=1.0).spring(soft),
        3 => JointSettings::hinge(anchor, axis)
            .limits(limits)
            .spring(soft)
            .friction(friction)
            .motor(drive),
        4 => JointSettings::slider(anchor, axis)
            .limits(limits)
            .spring(soft)
            .friction(friction)
            .motor(drive),
        5 => JointSettings::cone(anchor, axis, 0.5),
        6 => {
            let joint =
                JointSettings::swing_twist(anchor, axis, 0.6, -0.3..=0.3).friction(friction);
            soft.map_or(joint.clone(), |soft| {
                joint.rotation_motor(Quat::from_rotation_y(0.4), soft, 100.0)
            })
        }
        7 => {
            use JointAxis::*;
            let axes = [X, Y, Z, AngularX, AngularY, AngularZ];
            axes.into_iter().fold(JointSettings::six_dof((anchor, dice.turn())), |joint, axis| {
                match dice.u32(..5) {
                    0 | 1 => joint.limits_on(axis, 0.0..=0.0),
                    2 => joint.limits_on(axis, -0.4..=0.4).friction_on(axis, friction),
                    3 => joint.motor_on(axis, motor(dice)),
                    _ => joint,
                }
            })
        }
        8 => {
            use PathRotation::*;
            let path =
                JointPath::through(&[Vec3::ZERO, Vec3::X, Vec3::new(1.0, 0.5, 1.5)], dice.bool());
            let path = path.rotation(dice.any([Free, Roll, Yaw, Follow]));
            JointSettings::path(path, anchor).friction(friction).motor(drive)
        }
        9 => JointSettings::pulley([anchor; 2], [above, above + RVec3::X])
            .ratio(dice.any([1.0, 2.0])),
        10 => JointSettings::gear(axis, dice.direction(), dice.any([1.0, 2.0, -0.5])),
        _ => JointSettings::rack_and_pinion(axis, dice.direction(), 5.0),
    };
    let joint = match dice.u32(..8) {
        0 | 1 => joint.break_force(dice.any([200.0, 2000.0])),
        2 => joint.break_torque(100.0),
        3 => joint.iterations(20, 4),
        _ => joint,
    };
    joint.collide(dice.bool())
}
