//! What each component of a body sets. Its one line here watches, reflects, applies and rolls it back.

use crate::body::*;
use crate::changes::{Change, Stale};
use crate::registry::Register;
use bevy::prelude::*;
use ferrojolt::{LockedAxes as Axes, MotionType};

pub(crate) fn plugin(app: &mut App) {
    app.component::<LinearVelocity>()
        .component::<AngularVelocity>()
        .arrives::<RigidBody>()
        .watch_value::<RigidBody>(Change::Structure)
        .watch_value::<CenterOfMassOffset>(Change::Body(Stale::SHAPE))
        .watch_presence::<Sleeping>(Change::Sleep)
        .body_marker::<Sensor>(|body| body.sensor(true))
        .note_presence::<Sensor>(Change::Structure);

    app.part_setting::<Friction>(
        |body, own| body.friction(own.0),
        |part, own, _| part.friction(Some(own.0)),
    )
    .part_setting::<Restitution>(
        |body, own| body.restitution(own.0),
        |part, own, _| part.restitution(Some(own.0)),
    )
    .part_setting::<CollisionLayers>(
        |body, own| body.layer(own.layer).collides_with(own.collides_with),
        |part, own, _| part.layer(Some(own.layer)).collides_with(Some(own.collides_with)),
    )
    .part_setting::<Density>(
        |body, own| {
            if body.motion_type == MotionType::Dynamic { body.density(own.0) } else { body }
        },
        |part, own, _| part.density(Some(own.0)),
    )
    .part_setting::<Mass>(
        |body, own| if body.motion_type == MotionType::Dynamic { body.mass(own.0) } else { body },
        |part, own, shape| part.density(Some(own.0 / shape.volume())),
    );

    app.body_setting::<Inertia>(|body, own| {
        if body.motion_type == MotionType::Dynamic { body.inertia(own.0) } else { body }
    })
    .body_setting::<FrictionCombine>(|body, own| body.friction_rule(Some(own.0.into())))
    .body_setting::<RestitutionCombine>(|body, own| body.restitution_rule(Some(own.0.into())))
    .body_setting::<RollingResistance>(|body, own| body.rolling_resistance(own.0))
    .body_setting::<LinearDamping>(|body, own| body.linear_damping(own.0))
    .body_setting::<AngularDamping>(|body, own| body.angular_damping(own.0))
    .body_setting::<GravityScale>(|body, own| body.gravity_scale(own.0))
    .body_setting::<MaxLinearSpeed>(|body, own| body.max_linear_speed(own.0))
    .body_setting::<MaxAngularSpeed>(|body, own| body.max_angular_speed(own.0))
    .body_setting::<SurfaceVelocity>(|body, own| {
        body.surface_velocity(own.linear).surface_angular_velocity(own.angular)
    })
    .body_setting::<LockedAxes>(|body, own| body.locked_axes(axes(own)))
    .body_setting::<CollisionGroup>(|body, own| body.collision_group(own.0))
    .body_setting::<UserData>(|body, own| body.user_data(own.0))
    .body_marker::<FreezeRotation>(|body| body.freeze_rotation(true))
    .body_marker::<ContinuousCollision>(|body| body.continuous_collision(true))
    .body_marker::<RigidBodyDisabled>(|body| body.enabled(false))
    .body_marker::<SleepingDisabled>(|body| body.allow_sleeping(false))
    .collider_marker::<ContactHookEnabled>(|body| body.contact_hook(true));
}

fn axes(&LockedAxes { translation, rotation }: &LockedAxes) -> Axes {
    let each = [
        (translation.x, Axes::TRANSLATION_X),
        (translation.y, Axes::TRANSLATION_Y),
        (translation.z, Axes::TRANSLATION_Z),
        (rotation.x, Axes::ROTATION_X),
        (rotation.y, Axes::ROTATION_Y),
        (rotation.z, Axes::ROTATION_Z),
    ];
    each.into_iter().filter(|&(locked, _)| locked).fold(Axes::NONE, |all, (_, axis)| all | axis)
}
