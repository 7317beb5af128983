//! What the caller decides about a body.

use crate::check::{self, Check, Verdict};
use crate::geometry::solid::DEFAULT_DENSITY;
use crate::limits::{self, rules};
use glam::{Mat3, Vec3};
use std::ops::BitOr;

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum MotionType {
    /// Nothing. Level geometry is static.
    Static,
    /// Its velocity, which only you change. It pushes dynamic bodies, and nothing pushes back.
    Kinematic,
    /// Gravity, forces and contacts.
    Dynamic,
}

/// How a contact gets its friction or restitution from those of its two surfaces. Where both bodies
/// have a rule, the later in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum CombineRule {
    /// The root of the product.
    GeometricMean,
    /// Half the sum.
    Average,
    /// The lesser.
    Minimum,
    /// One times the other.
    Product,
    /// The greater.
    Maximum,
}

/// The world axes that a body may not move along or turn about. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LockedAxes(pub(crate) u8);

impl LockedAxes {
    /// Free in every way.
    pub const NONE: Self = Self(0);
    /// No movement along X.
    pub const TRANSLATION_X: Self = Self(1);
    /// No movement along Y.
    pub const TRANSLATION_Y: Self = Self(2);
    /// No movement along Z.
    pub const TRANSLATION_Z: Self = Self(4);
    /// No turning about X.
    pub const ROTATION_X: Self = Self(8);
    /// No turning about Y.
    pub const ROTATION_Y: Self = Self(16);
    /// No turning about Z.
    pub const ROTATION_Z: Self = Self(32);
    /// No movement at all.
    pub const TRANSLATION: Self = Self(7);
    /// No turning at all.
    pub const ROTATION: Self = Self(56);
    /// Neither movement nor turning.
    pub const ALL: Self = Self(63);
    /// For a 2D game: movement along X and Y, and turning about Z.
    pub const PLANE_XY: Self = Self(4 | 8 | 16);
    /// For a top-down game: movement along X and Z, and turning about Y.
    pub const PLANE_XZ: Self = Self(2 | 8 | 32);

    /// Whether all of `other` is locked.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) fn free_bits(self) -> u32 {
        u32::from(Self::ALL.0 & !self.0)
    }
}

impl BitOr for LockedAxes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

macro_rules! properties {
    ($($field:ident: $kind:ty = $default:expr,)*) => {
        /// The settings that a body keeps. [`BodySettings`](crate::BodySettings) dereferences to this, so
        /// `settings.friction` reads what `settings.friction(0.5)` has set.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Properties {
            $(
                #[doc = concat!("See [`", stringify!($field), "`](crate::BodySettings::", stringify!($field), "()).")]
                pub $field: $kind,
            )*
        }

        #[cfg(feature = "serde")]
        crate::serial::body_settings!($($field: $kind,)*);

        impl Properties {
            pub(crate) const DEFAULT: Self = Self { $($field: $default),* };
        }
    };
}

properties! {
    motion_type: MotionType = MotionType::Static,
    mass: Option<f32> = None,
    density: f32 = DEFAULT_DENSITY,
    inertia: Option<Mat3> = None,
    friction: f32 = 0.2,
    restitution: f32 = 0.0,
    friction_rule: Option<CombineRule> = None,
    restitution_rule: Option<CombineRule> = None,
    rolling_resistance: f32 = 0.0,
    linear_damping: f32 = 0.05,
    angular_damping: f32 = 0.05,
    gravity_scale: f32 = 1.0,
    max_linear_speed: f32 = limits::MAX_SPEED,
    max_angular_speed: f32 = limits::MAX_ANGULAR_SPEED,
    surface_velocity: Vec3 = Vec3::ZERO,
    surface_angular_velocity: Vec3 = Vec3::ZERO,
    locked_axes: LockedAxes = LockedAxes::NONE,
    freeze_rotation: bool = false,
    layer: u32 = 1,
    collides_with: u32 = u32::MAX,
    collision_group: u32 = 0,
    enabled: bool = true,
    allow_sleeping: bool = true,
    sensor: bool = false,
    detect_all: bool = false,
    continuous_collision: bool = false,
    report_contacts: bool = false,
    report_support: bool = false,
    report_sleep: bool = false,
    contact_hook: bool = false,
}

impl Properties {
    pub(crate) fn all_locked_axes(&self) -> LockedAxes {
        if self.freeze_rotation {
            self.locked_axes | LockedAxes::ROTATION
        } else {
            self.locked_axes
        }
    }

    pub(crate) fn moves(&self) -> bool {
        self.motion_type != MotionType::Static
    }

    pub(crate) fn records_contacts(&self) -> bool {
        self.report_contacts || self.report_support || self.sensor
    }
}

impl Check for Properties {
    fn check(mut self) -> Verdict<Self> {
        self.mass.map(|mass| rules::MASS.check("mass", mass)).transpose()?;
        rules::DENSITY.check("density", self.density)?;
        if let Some(inertia) = self.inertia {
            let largest = inertia.to_cols_array().into_iter().fold(0.0, |a: f32, b| a.max(b.abs()));
            let symmetric =
                inertia.is_finite() && inertia.abs_diff_eq(inertia.transpose(), 1e-4 * largest);
            check::require(symmetric, "inertia", inertia, "finite and symmetric")?;
        }
        rules::FRICTION.check("friction", self.friction)?;
        rules::FRACTION.check("restitution", self.restitution)?;
        rules::FRACTION.check("rolling_resistance", self.rolling_resistance)?;
        rules::DAMPING.check("linear_damping", self.linear_damping)?;
        rules::DAMPING.check("angular_damping", self.angular_damping)?;
        rules::GRAVITY_SCALE.check("gravity_scale", self.gravity_scale)?;
        rules::SPEED.check("max_linear_speed", self.max_linear_speed)?;
        rules::ANGULAR_SPEED.check("max_angular_speed", self.max_angular_speed)?;
        rules::SPEED.check_length("surface_velocity", self.surface_velocity)?;
        rules::ANGULAR_SPEED
            .check_length("surface_angular_velocity", self.surface_angular_velocity)?;
        // Bodies with equal properties share them, so -0 becomes 0.
        for value in [
            &mut self.friction,
            &mut self.restitution,
            &mut self.rolling_resistance,
            &mut self.linear_damping,
            &mut self.angular_damping,
            &mut self.gravity_scale,
            &mut self.max_linear_speed,
            &mut self.max_angular_speed,
        ] {
            *value += 0.0;
        }
        self.surface_velocity += 0.0;
        self.surface_angular_velocity += 0.0;
        self.inertia = self.inertia.map(|inertia| inertia + Mat3::ZERO);
        Ok(self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Velocities {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Check for Velocities {
    fn check(self) -> Verdict<Self> {
        rules::SPEED.check_length("linear_velocity", self.linear)?;
        rules::ANGULAR_SPEED.check_length("angular_velocity", self.angular).map(|()| self)
    }
}
