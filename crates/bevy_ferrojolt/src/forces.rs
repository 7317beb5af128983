//! Forces, impulses and fluids.

use crate::macros::builders;
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{AddStage, Stage, delta_time};
use bevy::prelude::*;
use ferrojolt::math::to_rvec3;
use ferrojolt::{BodyError, BodyMut, Fluid};

/// Pushes a dynamic body in every step, along the world's axes.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExternalForce {
    /// On the centre of mass, in newtons.
    pub force: Vec3,
    /// In N·m.
    pub torque: Vec3,
}

impl ExternalForce {
    /// A force with no torque.
    pub fn new(force: Vec3) -> Self {
        Self { force, ..default() }
    }

    builders! { force: Vec3, torque: Vec3 }
}

/// Strikes a dynamic body in the next step, along the world's axes, and is then zero again.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExternalImpulse {
    /// On the centre of mass, in N·s.
    pub impulse: Vec3,
    /// In N·m·s.
    pub angular_impulse: Vec3,
}

impl ExternalImpulse {
    /// An impulse that gives no spin.
    pub fn new(impulse: Vec3) -> Self {
        Self { impulse, ..default() }
    }

    builders! { impulse: Vec3, angular_impulse: Vec3 }
}

/// The fluid that a dynamic body floats in. By default, still water up to y = 0.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct Buoyancy {
    /// A point of the surface, in the world.
    pub surface_point: Vec3,
    /// The direction out of the fluid.
    pub surface_normal: Vec3,
    /// In kg/m³. A body floats if it is less dense.
    pub density: f32,
    /// The fluid's velocity, in m/s.
    pub flow: Vec3,
    /// The drag coefficient.
    pub linear_drag: f32,
    /// How strongly the fluid slows a spin.
    pub angular_drag: f32,
}

impl Buoyancy {
    /// Still water below a level surface through `surface_point`.
    pub fn new(surface_point: Vec3) -> Self {
        Self { surface_point, ..default() }
    }

    builders! {
        surface_point: Vec3, surface_normal: Vec3, density: f32, flow: Vec3, linear_drag: f32,
        angular_drag: f32,
    }
}

impl Default for Buoyancy {
    fn default() -> Self {
        Self {
            surface_point: Vec3::ZERO,
            surface_normal: Vec3::Y,
            density: 1000.0,
            flow: Vec3::ZERO,
            linear_drag: 0.5,
            angular_drag: 0.01,
        }
    }
}

/// Pushes one body, from [`Physics::forces`]. A force lasts for the next step, and an impulse acts at once.
/// It adds to a velocity that you write in the same tick.
///
/// A *local* vector is along the body's own axes. A local point is one of its entity, and so scaled.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ferrojolt::prelude::*;
/// fn thrust(mut physics: ResMut<Physics>, ship: Single<Entity, With<RigidBody>>) -> Result {
///     if let Some(mut forces) = physics.forces(*ship) {
///         forces.add_local_force_at(Vec3::NEG_Z * 500.0, Vec3::new(1.0, 0.0, 2.0))?;
///     }
///     Ok(())
/// }
/// ```
#[derive(Debug)]
pub struct Forces<'a> {
    body: BodyMut<'a>,
    scale: Vec3,
    kicks: &'a mut [Vec3; 2],
}

macro_rules! pushes {
    ($($what:literal: $world:ident, $local:ident $(, $world_at:ident, $local_at:ident)?;)*) => {$(
        #[doc = concat!("Adds ", $what, ".")]
        pub fn $world(&mut self, amount: Vec3) -> Result<(), BodyError> {
            self.push(|body| body.$world(amount))
        }

        #[doc = concat!("Adds ", $what, ", which is local.")]
        pub fn $local(&mut self, amount: Vec3) -> Result<(), BodyError> {
            self.push(|body| body.$world(body.rotation() * amount))
        }
        $(
            #[doc = concat!("Adds ", $what, ", at a point of the world.")]
            pub fn $world_at(&mut self, amount: Vec3, point: Vec3) -> Result<(), BodyError> {
                self.push(|body| body.$world_at(amount, to_rvec3(point)))
            }

            #[doc = concat!("Adds ", $what, ", which is local, at a local point.")]
            pub fn $local_at(&mut self, amount: Vec3, point: Vec3) -> Result<(), BodyError> {
                let (pose, point) = (self.body.pose(), point * self.scale);
                self.push(|body| body.$world_at(pose.rotation * amount, pose.transform_point(point)))
            }
        )?
    )*};
}

impl Forces<'_> {
    pushes! {
        "a force in newtons": add_force, add_local_force, add_force_at, add_local_force_at;
        "an impulse in N·s": add_impulse, add_local_impulse, add_impulse_at, add_local_impulse_at;
        "a torque in N·m": add_torque, add_local_torque;
        "an angular impulse in N·m·s": add_angular_impulse, add_local_angular_impulse;
    }

    fn push(
        &mut self,
        act: impl FnOnce(&mut BodyMut) -> Result<(), BodyError>,
    ) -> Result<(), BodyError> {
        let before = [self.body.linear_velocity(), self.body.angular_velocity()];
        act(&mut self.body)?;
        self.kicks[0] += self.body.linear_velocity() - before[0];
        self.kicks[1] += self.body.angular_velocity() - before[1];
        Ok(())
    }
}

impl Physics {
    /// Pushes the body that an entity is, or that its collider is part of. `None` like
    /// [`body_of`](Self::body_of); to strike a body as it is spawned, use [`ExternalImpulse`].
    pub fn forces(&mut self, entity: Entity) -> Option<Forces<'_>> {
        let owner = self.directory.owner(entity)?;
        let (id, scale) = (self.body_of(entity)?, self.scale_of(owner)?);
        let body = self.world.body_mut(id).ok()?;
        Some(Forces { body, scale, kicks: self.seen.kicks.entry(owner).or_default() })
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.component::<ExternalForce>()
        .component::<ExternalImpulse>()
        .component::<Buoyancy>()
        .add_stage(Stage::Push, push_bodies);
}

fn push_bodies(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    forces: Query<(Entity, &ExternalForce)>,
    mut impulses: Query<(Entity, &mut ExternalImpulse)>,
    floating: Query<(Entity, &Buoyancy)>,
) {
    for (entity, push) in forces.iter().filter(|(_, push)| **push != default()) {
        physics.act_on(entity, |world, id| {
            let mut body = world.body_mut(id)?;
            body.add_force(push.force).and_then(|()| body.add_torque(push.torque))
        });
    }
    for (entity, mut push) in impulses.iter_mut().filter(|(_, push)| **push != default()) {
        physics.act_on(entity, |world, id| {
            let (push, mut body) = (std::mem::take(&mut *push), world.body_mut(id)?);
            body.add_impulse(push.impulse)?;
            body.add_angular_impulse(push.angular_impulse)
        });
    }
    for (entity, water) in &floating {
        let fluid = Fluid::new(to_rvec3(water.surface_point))
            .surface_normal(water.surface_normal)
            .density(water.density)
            .flow(water.flow)
            .linear_drag(water.linear_drag)
            .angular_drag(water.angular_drag);
        physics.act_on(entity, |world, id| {
            world.body_mut(id)?.apply_buoyancy(delta_time(&time), &fluid).map(drop)
        });
    }
}
