//! A body's mass and inertia, from its shape and its properties.
//!
//! Jolt would give a body of a few grams the inertia of a sphere of 1 m, so it gets these instead.

use super::body::{MotionType, Properties};
use crate::check::{self, Checked, Number, Verdict};
use crate::geometry::bounds::Bounds;
use crate::geometry::solid::{DEFAULT_DENSITY, Solid, principal_axes};
use crate::limits::rules;
use glam::{DMat3, DVec3, Mat3, Quat, Vec3};

/// The least principal moment over the greatest. Below this, `f32` loses the greatest's inverse.
const MIN_MOMENT_RATIO: f64 = 1e-5;

/// How heavy a shape or body is, and how hard to turn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// In kilograms.
    pub mass: f32,
    /// In the shape's frame.
    pub center_of_mass: Vec3,
    /// About the centre of mass, along the shape's axes, in kg·m².
    pub inertia: Mat3,
}

impl MassProperties {
    pub(crate) fn of(properties: &Properties, solid: &Solid, bounds: Bounds) -> Self {
        let (mass, inertia) = (mass_of(properties, solid), inertia_of(properties, solid, bounds));
        Self {
            mass: mass as f32,
            center_of_mass: solid.center.as_vec3(),
            inertia: inertia.as_mat3(),
        }
    }
}

fn mass_of(properties: &Properties, solid: &Solid) -> f64 {
    let derived = || solid.mass * f64::from(properties.density) / f64::from(DEFAULT_DENSITY);
    properties.mass.map_or_else(derived, f64::from)
}

fn inertia_of(properties: &Properties, solid: &Solid, bounds: Bounds) -> DMat3 {
    if let Some(inertia) = properties.inertia {
        return (inertia.as_dmat3() + inertia.as_dmat3().transpose()) * 0.5;
    }
    // A shape without volume turns like the box around it.
    let moment = match solid.mass > 0.0 {
        true => solid.moment / solid.mass,
        false => DMat3::from_diagonal(bounds.size() * bounds.size() / 12.0),
    };
    Solid { moment, ..Solid::NONE }.inertia() * mass_of(properties, solid)
}

/// What the solver works with. Always finite and in range.
#[derive(Clone, Copy)]
pub(crate) struct Inverses {
    mass: f32,
    moments: Vec3,
    axes: Quat,
}

impl Inverses {
    pub fn of(properties: &Checked<Properties>, solid: &Solid, bounds: Bounds) -> Verdict<Self> {
        let mass = mass_of(properties, solid);
        let weighable = mass > 0.0 || properties.motion_type == MotionType::Static;
        check::require(weighable, "mass", "not given", "given for a moving shape without volume")?;
        if properties.motion_type != MotionType::Dynamic {
            return Ok(Self { mass: 1.0, moments: Vec3::ONE, axes: Quat::IDENTITY });
        }
        rules::MASS.check("the mass from shape and density", mass as f32)?;

        let (mut moments, axes) = principal_axes(inertia_of(properties, solid, bounds));
        let least = MIN_MOMENT_RATIO * moments.max_element();
        if properties.inertia.is_none() {
            // A needle gets a little more inertia about its length than it has.
            let smallest_radius = f64::from(rules::GYRATION.min);
            moments =
                moments.max(DVec3::splat(least.max(mass * smallest_radius * smallest_radius)));
        } else {
            let moment = moments.min_element();
            let rule = format_args!("at least {MIN_MOMENT_RATIO:e} of the greatest");
            check::require(
                moment >= least,
                "inertia's least principal moment",
                (moment as f32).show(),
                rule,
            )?;
            for moment in moments.to_array() {
                rules::GYRATION
                    .check("inertia's radius of gyration", (moment / mass).sqrt() as f32)?;
            }
        }
        Ok(Self {
            mass: mass.recip() as f32,
            moments: moments.recip().as_vec3(),
            axes: axes.as_quat(),
        })
    }

    pub fn parts(self) -> (f32, Vec3, Quat) {
        (self.mass, self.moments, self.axes)
    }
}
