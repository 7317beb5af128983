//! What Tnua does to a character.

use crate::sensors::{body_of, world_gravity};
use bevy::log::error_once;
use bevy::prelude::*;
use bevy_ferrojolt::Physics;
use bevy_ferrojolt::ferrojolt::MotionType;
use bevy_tnua_physics_integration_layer::data_for_backends::*;
use bevy_tnua_physics_integration_layer::math::AsF32;

/// Everything is applied as a change of velocity. For one step that equals a force, needs no mass or
/// inertia, and leaves the user's forces alone.
pub(crate) fn apply_motors(
    mut physics: ResMut<Physics>,
    time: Res<Time>,
    motors: Query<(Entity, &TnuaMotor, Option<&TnuaGravity>, Option<&TnuaToggle>)>,
) {
    let finite = |part: Vec3| if part.is_finite() { part } else { Vec3::ZERO };
    let change = |own: &TnuaVelChange| {
        finite(own.boost.f32()) + finite(own.acceleration.f32()) * time.delta_secs()
    };
    for (entity, motor, gravity, toggle) in &motors {
        let Some(body) = body_of(&physics, entity) else { continue };
        let drives = toggle.is_none_or(|&toggle| toggle == TnuaToggle::Enabled);
        if body.motion_type() != MotionType::Dynamic || physics.is_held(entity) {
            continue;
        }
        let (mut linear, mut angular) = (body.linear_velocity(), body.angular_velocity());
        // Its own gravity holds whether or not the motor runs.
        if let Some(gravity) = gravity.filter(|_| drives || body.is_active()) {
            linear += finite(gravity.0.f32() - world_gravity(&physics, body)) * time.delta_secs();
        } else if !drives {
            continue;
        }
        if drives {
            (linear, angular) = (linear + change(&motor.lin), angular + change(&motor.ang));
        }
        let linear = linear.clamp_length_max(body.max_linear_speed());
        let (id, angular) = (body.id(), angular.clamp_length_max(body.max_angular_speed()));
        let outcome = physics.body_mut(id).and_then(|mut body| {
            body.wake();
            body.set_velocities(linear, angular)
        });
        if let Err(cause) = outcome {
            error_once!("the TnuaMotor of entity {entity}: {cause}");
        }
    }
}
