//! Springs and motors.

use crate::check::{Check, Verdict};
use crate::limits::{self, rules};

/// How hard something pulls back, and how soon it settles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Spring {
    /// The frequency or the stiffness.
    pub strength: f32,
    /// The damping ratio or the damping.
    pub damping: f32,
    /// Whether it was made by [`frequency`](Self::frequency).
    pub by_frequency: bool,
}

impl Spring {
    /// What the shim takes for no spring.
    pub(crate) const NONE: Self = Self::stiffness(0.0, 0.0);

    /// A spring that swings `frequency` times a second, whatever the mass. A `damping_ratio` of 1
    /// just stops it from overshooting. Above half the step rate it only gets more rigid.
    pub const fn frequency(frequency: f32, damping_ratio: f32) -> Self {
        Self { strength: frequency, damping: damping_ratio, by_frequency: true }
    }

    /// A spring with a `stiffness` in N/m and a `damping` in N·s/m, or their equivalents per radian.
    pub const fn stiffness(stiffness: f32, damping: f32) -> Self {
        Self { strength: stiffness, damping, by_frequency: false }
    }
}

impl Check for Spring {
    fn check(self) -> Verdict<Self> {
        if self.by_frequency {
            rules::FREQUENCY.check("frequency", self.strength)?;
            rules::DAMPING.check("damping_ratio", self.damping)?;
        } else {
            rules::STIFFNESS.check("stiffness", self.strength)?;
            rules::STRENGTH.check("damping", self.damping)?;
        }
        Ok(self)
    }
}

/// Drives one axis of a joint. Along an axis it works in metres and newtons, and about one in radians
/// and newton-metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Motor {
    /// The speed that it runs at or damps towards.
    pub velocity: Option<f32>,
    /// The position that it pulls towards.
    pub position: Option<f32>,
    /// How hard it pulls there.
    pub spring: Spring,
    /// See [`max_force`](Self::max_force()).
    pub max_force: f32,
}

impl Motor {
    /// What the shim takes for no motor.
    pub(crate) const NONE: Self =
        Self { velocity: None, position: None, spring: Spring::NONE, max_force: 0.0 };

    /// Runs at a speed.
    pub const fn velocity(velocity: f32) -> Self {
        Self {
            velocity: Some(velocity),
            position: None,
            ..Self::position(0.0, Spring::frequency(2.0, 1.0))
        }
    }

    /// Pulls towards a position, as hard as `spring`.
    pub const fn position(position: f32, spring: Spring) -> Self {
        Self { velocity: None, position: Some(position), spring, max_force: limits::MAX_FORCE }
    }

    /// For a position motor whose target moves: the spring damps towards this speed, and not to rest.
    #[must_use]
    pub const fn with_velocity(self, velocity: f32) -> Self {
        Self { velocity: Some(velocity), ..self }
    }

    /// The most force or torque that it applies. Default: as much as it takes.
    #[must_use]
    pub const fn max_force(self, max_force: f32) -> Self {
        Self { max_force, ..self }
    }

    pub(crate) fn without_targets(self) -> Self {
        Self {
            velocity: self.velocity.and(Some(0.0)),
            position: self.position.and(Some(0.0)),
            ..self
        }
    }
}

impl Check for Motor {
    fn check(self) -> Verdict<Self> {
        rules::MOTOR_SPEED.check("velocity", self.velocity.unwrap_or_default())?;
        rules::COORDINATE.check("position", self.position.unwrap_or_default())?;
        rules::STRENGTH.check("max_force", self.max_force)?;
        self.spring.check().map_err(|error| error.within("spring"))?;
        Ok(self)
    }
}
