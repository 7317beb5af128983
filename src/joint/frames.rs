//! The geometry between a joint's two frames, computed alike on every platform.

use crate::desc::joint::JointKind;
use crate::math::{Quat, RVec3, Vec3, widen};
use glam::{DQuat, DVec3};
use std::f64::consts::PI;

/// The shortest turn that takes X to `axis`.
pub(super) fn frame_along(axis: Vec3) -> Quat {
    let axis = axis.as_dvec3().normalize();
    let half_way = DQuat::from_xyzw(0.0, -axis.z, axis.y, 1.0 + axis.x);
    if half_way.length_squared() < 1e-12 {
        Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)
    } else {
        half_way.normalize().as_quat()
    }
}

/// The twist about X, and the swing that follows it as a rotation vector in Y and Z.
pub(super) fn angles_of(rotation: DQuat) -> DVec3 {
    let DQuat { x, y, z, w } = if rotation.w < 0.0 { -rotation } else { rotation };
    let (unswung, swung) = ((w * w + x * x).sqrt(), (y * y + z * z).sqrt());
    let (cosine, sine) = if unswung > 0.0 { (w / unswung, x / unswung) } else { (1.0, 0.0) };
    let axis = DVec3::new(0.0, cosine * y - sine * z, cosine * z + sine * y);
    let swing =
        if swung == 0.0 { DVec3::ZERO } else { axis * (2.0 * libm::atan2(swung, unswung) / swung) };
    swing.with_x(2.0 * libm::atan2(x, w)).map(|angle| angle.clamp(-PI, PI))
}

/// Of a distance joint or a pulley's rope, given the anchors in the world.
pub(super) fn length(kind: JointKind, [a, b]: [DVec3; 2], pulleys: [RVec3; 2], ratio: f32) -> f64 {
    match kind {
        JointKind::Pulley => {
            a.distance(widen(pulleys[0])) + f64::from(ratio) * b.distance(widen(pulleys[1]))
        }
        _ => a.distance(b),
    }
}
