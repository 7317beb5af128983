//! The properties that a body keeps. Each has a builder, a getter and a setter, from one entry here.

use super::{BodyMut, BodySettings, BodyView};
use crate::desc::body::{CombineRule, LockedAxes, MotionType, Properties};
use crate::error::BodyError;
use crate::world::PhysicsWorld;
use glam::{Mat3, Vec3};
use std::ops::Deref;

macro_rules! properties {
    ($($(#[$doc:meta])* $name:ident / $setter:ident: $kind:ty,)*) => {
        impl BodySettings {$(
            $(#[$doc])*
            #[must_use]
            pub fn $name(mut self, $name: $kind) -> Self {
                self.properties.$name = $name;
                self
            }
        )*}

        impl<W: Deref<Target = PhysicsWorld>> BodyView<W> {$(
            #[doc = concat!("See [`BodySettings::", stringify!($name), "`].")]
            pub fn $name(&self) -> $kind {
                self.properties().$name
            }
        )*}

        impl BodyMut<'_> {$(
            #[doc = concat!("Changes [`BodySettings::", stringify!($name), "`].")]
            pub fn $setter(&mut self, $name: $kind) -> Result<(), BodyError> {
                self.set_properties(Properties { $name, ..*self.properties() })
            }
        )*}
    };
}

properties! {
    /// What moves the body. Becoming static stops it.
    motion_type / set_motion_type: MotionType,
    /// 0 is ice, and 1 is rubber on concrete. See also [`friction_rule`](Self::friction_rule).
    /// Default: 0.2.
    friction / set_friction: f32,
    /// The share of its speed that an impact gives back, from 0 to 1. See also
    /// [`restitution_rule`](Self::restitution_rule). Default: 0.
    restitution / set_restitution: f32,
    /// How a contact gets its friction from this body's and the other's. Default: `None`, which
    /// leaves it to the other body, or else takes the [`GeometricMean`](CombineRule::GeometricMean).
    friction_rule / set_friction_rule: Option<CombineRule>,
    /// The same for restitution, where the last resort is the [`Maximum`](CombineRule::Maximum).
    restitution_rule / set_restitution_rule: Option<CombineRule>,
    /// The force that brakes a rolling body, as a share of its load: 0.01 for a billiard ball, and
    /// 0.1 to 0.3 on grass or sand. It also holds on a slope of that gradient. A contact takes the greater
    /// of its two bodies' values. A vehicle's wheels are no bodies, and do not feel it. Default: 0.
    rolling_resistance / set_rolling_resistance: f32,
    /// The share of its velocity that the body loses each second. Default: 0.05.
    linear_damping / set_linear_damping: f32,
    /// The share of its spin that the body loses each second. Default: 0.05.
    angular_damping / set_angular_damping: f32,
    /// The factor on the world's gravity: 0 floats, and below 0 rises. Default: 1.
    gravity_scale / set_gravity_scale: f32,
    /// The speed that the body is held to, in m/s, however it is set or pushed.
    /// Default: 2,000, which is the most.
    max_linear_speed / set_max_linear_speed: f32,
    /// The rate of spin that the body is held to, in rad/s, however it is set or pushed.
    /// Default: 10,000, which is the most.
    max_angular_speed / set_max_angular_speed: f32,
    /// A velocity that the surface has and the body has not, along the world's axes. Friction drags
    /// what touches it along, as on a conveyor belt. Default: none.
    surface_velocity / set_surface_velocity: Vec3,
    /// A spin about the centre of mass that the surface has and the body has not, as on a turntable.
    /// Default: none.
    surface_angular_velocity / set_surface_angular_velocity: Vec3,
    /// The world axes that the body may not move along or turn about. Default: none.
    locked_axes / set_locked_axes: LockedAxes,
    /// Whether the body never turns, whatever its locked axes. For upright characters. Default: `false`.
    freeze_rotation / set_freeze_rotation: bool,
    /// The bits of the layers that the body is in. Two bodies collide only if each has a layer in
    /// the other's [`collides_with`](Self::collides_with), so 0 collides with nothing, and only a query
    /// with [`include_layerless`](crate::QueryFilter::include_layerless) finds it. Default: 1.
    layer / set_layer: u32,
    /// The bits of the layers that the body collides with. Default: all.
    collides_with / set_collides_with: u32,
    /// Bodies with the same group, other than 0, never collide: the parts of one vehicle, or a
    /// shooter and the shot. Default: 0.
    collision_group / set_collision_group: u32,
    /// A disabled body keeps its id and settings, but does not move, collide or show in queries.
    /// Disabling stops it. Default: `true`.
    enabled / set_enabled: bool,
    /// Whether the body falls asleep when it comes to rest. Asleep it costs no time, and a touch or
    /// any change wakes it. Default: `true`.
    allow_sleeping / set_allow_sleeping: bool,
    /// A sensor stops nothing, and sends [events](crate::PhysicsEvent::SensorEntered) as moving bodies enter
    /// and leave it. Default: `false`.
    sensor / set_sensor: bool,
    /// Whether a kinematic body, a sensor or a body's sensor parts also detect static and kinematic bodies
    /// and sensors. For a kinematic body those are [contacts](Self::report_contacts) that stop nothing.
    /// Default: `false`.
    detect_all / set_detect_all: bool,
    /// Whether a dynamic body that moves or turns fast cannot pass through other dynamic bodies. For
    /// bullets and bats. No body passes through static or kinematic ones. Default: `false`.
    continuous_collision / set_continuous_collision: bool,
    /// Whether the body's contacts send [events](crate::PhysicsEvent::ContactBegan), and can be
    /// [listed](BodyView::contacts). Default: `false`.
    report_contacts / set_report_contacts: bool,
    /// Whether the body knows its [`support`](BodyView::support), without sending events.
    /// Default: `false`.
    report_support / set_report_support: bool,
    /// Whether the body sends an [event](crate::PhysicsEvent::Slept) when it falls asleep or wakes.
    /// Default: `false`.
    report_sleep / set_report_sleep: bool,
    /// Whether the body's contacts go through the hook of [`PhysicsWorld::step_with_hook`].
    /// Default: `false`.
    contact_hook / set_contact_hook: bool,
}

impl BodySettings {
    /// In kilograms, in place of a density. The inertia is scaled to match.
    #[must_use]
    pub fn mass(mut self, mass: f32) -> Self {
        self.properties.mass = Some(mass);
        self
    }

    /// In kg/m³, in place of a mass, which then follows the shape's volume. Default: 1,000.
    #[must_use]
    pub fn density(mut self, density: f32) -> Self {
        self.properties = Properties { mass: None, density, ..self.properties };
        self
    }

    /// The inertia tensor about the centre of mass, along the shape's axes, in kg·m².
    /// Default: that of the shape as an even solid.
    #[must_use]
    pub fn inertia(mut self, inertia: Mat3) -> Self {
        self.properties.inertia = Some(inertia);
        self
    }
}

impl<W: Deref<Target = PhysicsWorld>> BodyView<W> {
    /// See [`BodySettings::user_data`].
    pub fn user_data(&self) -> u64 {
        self.world.ledger.record(self.slot).user_data
    }
}

impl BodyMut<'_> {
    /// Changes [`BodySettings::user_data`].
    pub fn set_user_data(&mut self, user_data: u64) -> Result<(), BodyError> {
        self.world.ledger.bodies.record_mut(self.slot).user_data = user_data;
        Ok(())
    }

    /// Changes [`BodySettings::mass`].
    pub fn set_mass(&mut self, mass: f32) -> Result<(), BodyError> {
        self.set_properties(self.settings().mass(mass).properties)
    }

    /// Changes [`BodySettings::density`].
    pub fn set_density(&mut self, density: f32) -> Result<(), BodyError> {
        self.set_properties(self.settings().density(density).properties)
    }

    /// Changes [`BodySettings::inertia`]. With `None` it follows the shape again.
    pub fn set_inertia(&mut self, inertia: Option<Mat3>) -> Result<(), BodyError> {
        self.set_properties(Properties { inertia, ..*self.properties() })
    }
}
