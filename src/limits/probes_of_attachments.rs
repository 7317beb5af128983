//! Helpers for the probes of joints, characters, vehicles and soft bodies.

use super::tests::probes::*;
use crate::Error;

pub(super) fn joint(settings: JointSettings) -> Result<(), Error> {
    let mut world = PhysicsWorld::new(WorldSettings::default().max_bodies(2).worker_threads(0))?;
    let first = world.create_body(&ball(), &BodySettings::new_dynamic())?;
    let second = world.create_body(&ball(), &BodySettings::new_dynamic())?;
    outcome(world.create_joint(first, second, &settings))
}

pub(super) fn hinge(change: impl Fn(JointSettings) -> JointSettings) -> Result<(), Error> {
    joint(change(JointSettings::hinge(RVec3::ZERO, Vec3::Y)))
}

pub(super) fn car(change: impl Fn(&mut VehicleSettings)) -> Result<(), Error> {
    let mut settings = VehicleSettings::car(Vec3::ONE, 0.3);
    change(&mut settings);
    outcome(small_world().create_vehicle(&ball(), &BodySettings::new_dynamic(), &settings))
}

pub(super) fn cloth(settings: SoftBodySettings) -> Result<(), Error> {
    outcome(small_world().create_soft_body(&SoftBodyMesh::grid(2, 2, 1.0)?, RVec3::ZERO, &settings))
}

pub(super) fn cloths(count: usize) -> Result<(), Error> {
    let (mut world, mesh) = (small_world(), SoftBodyMesh::grid(2, 2, 1.0)?);
    (0..count).try_for_each(|_| {
        outcome(world.create_soft_body(&mesh, RVec3::ZERO, &SoftBodySettings::default()))
    })
}
