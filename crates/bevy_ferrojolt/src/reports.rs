//! The components that a body has only to be told something.

use crate::macros::values;
use crate::physics::Physics;
use crate::registry::Register;
use crate::schedule::{AddStage, Stage};
use bevy::prelude::*;
use ferrojolt::math::to_vec3;

values! {
    /// Add it to be told for how many seconds the body has been slow enough to sleep.
    SleepTimer(f32) = 0.0;
}

/// Add it to be told after each step what holds the body up and what blocks it. Sensors do not count.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct Support {
    /// Whether it touches anything. If not, both normals are +Y.
    pub supported: bool,
    /// The contact normal that points most along +Y. It points into the body.
    pub normal: Vec3,
    /// The most horizontal contact normal.
    pub block_normal: Vec3,
}

impl Default for Support {
    fn default() -> Self {
        Self { supported: false, normal: Vec3::Y, block_normal: Vec3::Y }
    }
}

/// Add it to be told after each step of a box in the world that holds the body.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct BodyBounds {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

/// Add it to a dynamic body to be told after each step what its colliders and settings make it weigh.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serialize", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComputedMass {
    /// In kilograms.
    pub mass: f32,
    /// In metres along the body's own axes.
    pub center_of_mass: Vec3,
    /// About that centre and those axes, in kg·m².
    pub inertia: Mat3,
}

pub(crate) fn plugin(app: &mut App) {
    app.body_marker::<Support>(|body| body.report_support(true))
        .component::<SleepTimer>()
        .component::<BodyBounds>()
        .component::<ComputedMass>()
        .add_stage(Stage::Reports, write_reports);
}

fn write_reports(
    physics: Res<Physics>,
    mut supports: Query<(Entity, &mut Support)>,
    mut timers: Query<(Entity, &mut SleepTimer)>,
    mut boxes: Query<(Entity, &mut BodyBounds)>,
    mut masses: Query<(Entity, &mut ComputedMass)>,
) {
    let body = |entity| physics.body(physics.body_of(entity)?).ok();
    for (entity, mut own) in &mut supports {
        let support = body(entity).and_then(|body| body.support());
        own.set_if_neq(support.map_or_else(default, |support| Support {
            supported: true,
            normal: support.normal,
            block_normal: support.block_normal,
        }));
    }
    for (entity, mut own) in &mut timers {
        own.set_if_neq(SleepTimer(body(entity).map_or(0.0, |body| body.sleep_timer())));
    }
    for (entity, mut own) in &mut boxes {
        if let Some(bounds) = body(entity).map(|body| body.bounds()) {
            own.set_if_neq(BodyBounds { min: to_vec3(bounds.min), max: to_vec3(bounds.max) });
        }
    }
    for (entity, mut own) in &mut masses {
        if let Some(ferrojolt::MassProperties { mass, center_of_mass, inertia, .. }) =
            body(entity).map(|body| body.mass_properties())
        {
            own.set_if_neq(ComputedMass { mass, center_of_mass, inertia });
        }
    }
}
