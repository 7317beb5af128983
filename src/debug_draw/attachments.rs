//! Draws joints, wheels, soft bodies and the ground under characters.

use super::{Canvas, DebugDrawSettings, DebugItem, NORMAL_LENGTH};
use crate::desc::joint::JointKind;
use crate::joint::Joint;
use crate::math::widen;
use crate::vehicle::Vehicle;
use crate::world::PhysicsWorld;
use glam::DVec3;

const RIM_SEGMENTS: u32 = 16;
const SEGMENTS_PER_PATH_POINT: u32 = 8;

impl PhysicsWorld {
    pub(super) fn draw_attachments(&self, canvas: &mut Canvas, settings: &DebugDrawSettings) {
        if settings.joints {
            let joints = self.joint_ids().filter_map(|id| self.joint(id).ok());
            joints.filter(Joint::enabled).for_each(|joint| self.draw_joint(canvas, joint));
        }
        if !settings.shapes {
            return;
        }
        let vehicles = self.vehicle_ids().filter_map(|id| self.vehicle(id).ok());
        vehicles
            .filter(|vehicle| vehicle.body().enabled())
            .for_each(|vehicle| draw_wheels(canvas, vehicle));
        for ground in self.ledger.characters.values().filter_map(|character| character.ground) {
            canvas.line(
                widen(ground.point),
                ground.normal.as_dvec3() * NORMAL_LENGTH,
                DebugItem::Character,
            );
        }
        let mut vertices = Vec::new();
        for body in self.soft_body_ids().filter_map(|id| self.soft_body(id).ok()) {
            body.read_positions(&mut vertices);
            let item = if body.is_active() { DebugItem::SoftBody } else { DebugItem::Asleep };
            for triangle in body.mesh().triangles() {
                canvas.triangle(triangle.map(|corner| widen(vertices[corner as usize])), item);
            }
        }
    }

    fn draw_joint(&self, canvas: &mut Canvas, joint: Joint) {
        let (frames, (first, second)) = (joint.frames(), joint.bodies());
        let [a, b] = frames.map(|frame| widen(frame.position));
        for (frame, body) in frames.into_iter().zip([first, Some(second)]) {
            let anchor = widen(frame.position);
            canvas.line(
                anchor,
                frame.rotation.as_dquat() * DVec3::X * NORMAL_LENGTH,
                DebugItem::Joint,
            );
            if let Some(body) = body.and_then(|id| self.body(id).ok()) {
                canvas.lines([widen(body.center_of_mass()), anchor], DebugItem::Joint);
            }
        }
        let [over_a, over_b] = joint.desc().pulleys.map(widen);
        match &joint.desc().path {
            Some(path) => {
                let places = (0..=path.end() as u32 * SEGMENTS_PER_PATH_POINT)
                    .map(|step| step as f32 / SEGMENTS_PER_PATH_POINT as f32);
                canvas.lines(
                    places.map(|place| frames[0].transform_wide(path.position(place).as_dvec3())),
                    DebugItem::Joint,
                );
            }
            None if joint.kind() == JointKind::Pulley => {
                canvas.lines([a, over_a, over_b, b], DebugItem::Joint)
            }
            None => canvas.lines([a, b], DebugItem::Joint),
        }
    }
}

fn draw_wheels(canvas: &mut Canvas, vehicle: Vehicle) {
    let (chassis, settings) = (vehicle.body().pose(), vehicle.settings());
    for (wheel, state) in settings.wheels.iter().zip(vehicle.wheels()) {
        let rim = (0..=RIM_SEGMENTS).map(|step| {
            let (sine, cosine) =
                (std::f32::consts::TAU * step as f32 / RIM_SEGMENTS as f32).sin_cos();
            state.pose.transform_wide(
                ((settings.up * cosine + settings.forward * sine) * wheel.radius).as_dvec3(),
            )
        });
        // From the mount to the hub, and on along one spoke, which shows the spin.
        let mount = chassis.transform_wide(wheel.position.as_dvec3());
        canvas.lines([mount, widen(state.pose.position)].into_iter().chain(rim), DebugItem::Wheel);
    }
}

impl Canvas<'_> {
    fn lines(&mut self, points: impl IntoIterator<Item = DVec3>, item: DebugItem) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to - from, item);
            to
        });
    }
}
