//! What the caller does to a body or a contact for one step.

use super::builders;
use crate::check::{self, Check, Verdict};
use crate::limits::rules;
use crate::math::{RVec3, Vec3};

#[derive(Clone, Copy, Default)]
pub(crate) struct Push {
    pub linear: Vec3,
    pub angular: Vec3,
    /// Where `linear` acts, if not on the centre of mass.
    pub point: Option<RVec3>,
    /// Otherwise a force and a torque.
    pub impulse: bool,
}

impl Check for Push {
    fn check(self) -> Verdict<Self> {
        rules::PUSH.check_each(if self.impulse { "impulse" } else { "force" }, self.linear)?;
        rules::PUSH
            .check_each(if self.impulse { "angular_impulse" } else { "torque" }, self.angular)?;
        self.point.map(|point| rules::POSITION.check_each("point", point)).transpose()?;
        Ok(self)
    }
}

/// A body of water, or any fluid with a flat surface, for
/// [`apply_buoyancy`](crate::BodyView::apply_buoyancy).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fluid {
    /// A point on its surface.
    pub surface_point: RVec3,
    /// See [`surface_normal`](Self::surface_normal()).
    pub surface_normal: Vec3,
    /// See [`density`](Self::density()).
    pub density: f32,
    /// See [`flow`](Self::flow()).
    pub flow: Vec3,
    /// See [`linear_drag`](Self::linear_drag()).
    pub linear_drag: f32,
    /// See [`angular_drag`](Self::angular_drag()).
    pub angular_drag: f32,
}

impl Fluid {
    /// Still water below a level surface through `surface_point`.
    pub fn new(surface_point: RVec3) -> Self {
        let (surface_normal, flow) = (Vec3::Y, Vec3::ZERO);
        Self {
            surface_point,
            surface_normal,
            density: 1000.0,
            flow,
            linear_drag: 0.5,
            angular_drag: 0.01,
        }
    }

    builders! {
        /// The direction out of the fluid. Default: +Y.
        surface_normal: Vec3,
        /// In kg/m³. A body floats if it is less dense. Default: 1,000.
        density: f32,
        /// The fluid's velocity, in m/s. Default: none.
        flow: Vec3,
        /// The drag coefficient. Default: 0.5.
        linear_drag: f32,
        /// How strongly the fluid slows a spin. Default: 0.01.
        angular_drag: f32,
    }
}

impl Check for Fluid {
    fn check(self) -> Verdict<Self> {
        rules::POSITION.check_each("surface_point", self.surface_point)?;
        rules::DENSITY.check("density", self.density)?;
        rules::SPEED.check_length("flow", self.flow)?;
        rules::DAMPING.check("linear_drag", self.linear_drag)?;
        rules::DAMPING.check("angular_drag", self.angular_drag)?;
        Ok(Self {
            surface_normal: check::unit_vector("surface_normal", self.surface_normal)?,
            ..self
        })
    }
}

/// What a hook has changed about a contact.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactChanges {
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
    pub surface_velocity: Option<Vec3>,
    pub inverse_mass_scales: Option<[f32; 2]>,
    pub wheel_grips: Option<[f32; 2]>,
    pub rejected: bool,
}

impl Check for ContactChanges {
    fn check(self) -> Verdict<Self> {
        rules::FRICTION.check("friction", self.friction.unwrap_or_default())?;
        rules::FRACTION.check("restitution", self.restitution.unwrap_or_default())?;
        rules::SPEED.check_length("surface_velocity", self.surface_velocity.unwrap_or_default())?;
        for (name, factors) in [
            ("an inverse mass scale", self.inverse_mass_scales),
            ("a wheel's grip", self.wheel_grips),
        ] {
            factors.iter().flatten().try_for_each(|&v| rules::FACTOR.check(name, v).map(drop))?;
        }
        Ok(self)
    }
}
