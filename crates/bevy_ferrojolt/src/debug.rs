//! Draws the world with gizmos.

use crate::physics::Physics;
use crate::schedule::PhysicsSystems;
use bevy::prelude::*;
use ferrojolt::math::{Aabb, RVec3, to_rvec3, to_vec3};
use ferrojolt::{DebugDrawSettings, DebugItem};

/// Draws what the physics sees. Choose what with [`PhysicsGizmos`] in the `GizmoConfigStore`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PhysicsDebugPlugin;

/// What [`PhysicsDebugPlugin`] draws. By default, all shapes and joints.
#[derive(GizmoConfigGroup, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhysicsGizmos {
    /// Shapes, in the colour of their body's state.
    pub shapes: bool,
    /// Joints.
    pub joints: bool,
    /// The bounds of bodies.
    pub bounds: bool,
    /// The contacts of the last step.
    pub contacts: bool,
    /// The velocities of awake bodies.
    pub velocities: bool,
    /// The cells of a streamed level.
    pub streaming: bool,
    /// Draws only what touches the box with these corners, which keeps a large level quick to draw.
    pub region: Option<[Vec3; 2]>,
}

impl Default for PhysicsGizmos {
    fn default() -> Self {
        Self {
            shapes: true,
            joints: true,
            bounds: false,
            contacts: false,
            velocities: false,
            streaming: false,
            region: None,
        }
    }
}

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        let draw = draw.after(PhysicsSystems::Writeback).run_if(resource_exists::<Physics>);
        app.init_gizmo_group::<PhysicsGizmos>().add_systems(PostUpdate, draw);
    }
}

fn draw(physics: Res<Physics>, mut gizmos: Gizmos<PhysicsGizmos>) {
    if !gizmos.config.enabled {
        return;
    }
    let wanted = *gizmos.config_ext;
    let everywhere = RVec3::splat(ferrojolt::limits::MAX_POSITION);
    let region = wanted.region.map_or(Aabb::new(-everywhere, everywhere), |[a, b]| {
        Aabb::new(to_rvec3(a.min(b)), to_rvec3(a.max(b)))
    });
    let settings = DebugDrawSettings::default()
        .region(region)
        .shapes(wanted.shapes)
        .joints(wanted.joints)
        .bounds(wanted.bounds)
        .contacts(wanted.contacts)
        .velocities(wanted.velocities);
    let mut line = |from, to, [red, green, blue]: [u8; 3]| {
        gizmos.line(to_vec3(from), to_vec3(to), Color::srgb_u8(red, green, blue));
    };
    let mut draw_item = |from, to, item: DebugItem| line(from, to, item.color());
    if let Err(cause) = physics.debug_draw(&settings, &mut draw_item) {
        return bevy::log::error_once!("PhysicsGizmos: {cause}");
    }
    if let (Some(streamer), true) = (physics.streamer(), wanted.streaming) {
        // The world has just accepted the region.
        _ = streamer.debug_draw(region, |from, to, state| line(from, to, state.color()));
    }
}
