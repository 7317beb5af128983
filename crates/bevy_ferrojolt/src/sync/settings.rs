//! A body's settings, from its components.

use crate::prelude::*;
use bevy::prelude::*;
use ferrojolt::{BodySettings, LockedAxes as Axes, MotionType};

/// All but its pose and velocities.
pub(crate) fn describe(entity: EntityRef, kind: RigidBody, collider_listens: bool) -> BodySettings {
    fn value<C: Component + Copy + Default>(entity: EntityRef) -> C {
        entity.get().copied().unwrap_or_default()
    }
    let surface = value::<SurfaceVelocity>(entity);
    let listens =
        entity.contains::<CollisionEventsEnabled>() || entity.contains::<CollidingEntities>();
    let settings = what_it_touches(entity)
        .friction(value::<Friction>(entity).0)
        .restitution(value::<Restitution>(entity).0)
        .linear_damping(value::<LinearDamping>(entity).0)
        .angular_damping(value::<AngularDamping>(entity).0)
        .gravity_scale(value::<GravityScale>(entity).0)
        .max_linear_speed(value::<MaxLinearSpeed>(entity).0)
        .max_angular_speed(value::<MaxAngularSpeed>(entity).0)
        .surface_velocity(surface.linear)
        .surface_angular_velocity(surface.angular)
        .locked_axes(locked_axes(value(entity)))
        .freeze_rotation(entity.contains::<FreezeRotation>())
        .allow_sleeping(!entity.contains::<SleepingDisabled>())
        .continuous_collision(entity.contains::<ContinuousCollision>())
        .report_contacts(listens || collider_listens)
        .report_support(entity.contains::<Support>())
        .report_sleep(true)
        .contact_hook(entity.contains::<ContactHookEnabled>())
        .user_data(value::<UserData>(entity).0);
    match kind {
        RigidBody::Static => settings,
        // Its mass has no effect, but a mesh must be given one.
        RigidBody::Kinematic | RigidBody::Animated => {
            settings.motion_type(MotionType::Kinematic).mass(1.0)
        }
        RigidBody::Dynamic => {
            let settings =
                settings.motion_type(MotionType::Dynamic).density(value::<Density>(entity).0);
            let settings = entity.get().map_or(settings, |&Mass(mass)| settings.mass(mass));
            entity.get().map_or(settings, |&Inertia(inertia)| settings.inertia(inertia))
        }
    }
}

/// A static body with those of its settings that cannot be invalid.
pub(super) fn what_it_touches(entity: EntityRef) -> BodySettings {
    let layers = entity.get::<CollisionLayers>().copied().unwrap_or_default();
    BodySettings::new_static()
        .layer(layers.layer)
        .collides_with(layers.collides_with)
        .collision_group(entity.get().map_or(0, |&CollisionGroup(group)| group))
        .sensor(entity.contains::<Sensor>())
        .enabled(!entity.contains::<RigidBodyDisabled>())
}

fn locked_axes(LockedAxes { translation, rotation }: LockedAxes) -> Axes {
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
