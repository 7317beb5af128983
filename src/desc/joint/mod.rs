//! A joint as the world keeps it: two frames, and what each of six axes may do between them.

mod drive;
mod path;

pub use drive::{Motor, Spring};
pub use path::{JointPath, PathPoint, PathRotation};

use super::settings::Nested;
use crate::check::{self, Check, Number, Rule, Verdict, require};
use crate::limits::{MAX_DRIFT, rules};
use crate::math::{Pose, RVec3, to_vec3, widen};

/// Which constructor of [`JointSettings`](crate::JointSettings) made a joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum JointKind {
    /// No motion.
    Fixed,
    /// Any rotation about a point.
    Point,
    /// Two points at a distance.
    Distance,
    /// Rotation about an axis.
    Hinge,
    /// Movement along an axis.
    Slider,
    /// Rotation that keeps an axis within a cone.
    Cone,
    /// A cone with limits on twist, and motors.
    SwingTwist,
    /// Each of six axes on its own terms.
    SixDof,
    /// Movement along a curve.
    Path,
    /// Two rotations in a ratio.
    Gear,
    /// A rotation and a movement in a ratio.
    RackAndPinion,
    /// A rope over two wheels.
    Pulley,
}

/// One way in which a joint's second frame can move relative to its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum JointAxis {
    /// Along the joint's axis. Also the length of a distance or pulley joint, and the place on a path.
    X,
    /// Along Y.
    Y,
    /// Along Z.
    Z,
    /// About the joint's axis: a hinge's angle, or a twist.
    AngularX,
    /// A swing about Y.
    AngularY,
    /// A swing about Z.
    AngularZ,
}

impl JointAxis {
    pub(crate) const ALL: [Self; 6] =
        [Self::X, Self::Y, Self::Z, Self::AngularX, Self::AngularY, Self::AngularZ];

    pub(crate) fn is_angular(self) -> bool {
        self as u8 >= Self::AngularX as u8
    }
}

/// What can be set on an axis.
#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Limits,
    Spring,
    Friction,
    Motor,
}

impl JointKind {
    /// The axis that settings without one are for.
    pub(crate) fn main_axis(self) -> JointAxis {
        match self {
            Self::Hinge | Self::SwingTwist | Self::Gear | Self::RackAndPinion => {
                JointAxis::AngularX
            }
            Self::Cone => JointAxis::AngularY,
            _ => JointAxis::X,
        }
    }

    fn offers(self, feature: Feature, axis: JointAxis) -> bool {
        let main = axis == self.main_axis();
        match self {
            Self::Fixed | Self::Point | Self::Gear | Self::RackAndPinion => false,
            Self::Hinge | Self::Slider => main,
            Self::Distance => main && matches!(feature, Feature::Limits | Feature::Spring),
            Self::Cone | Self::Pulley => main && feature == Feature::Limits,
            Self::Path => main && matches!(feature, Feature::Friction | Feature::Motor),
            Self::SwingTwist => {
                axis.is_angular()
                    && feature != Feature::Spring
                    && (main || feature != Feature::Friction)
            }
            Self::SixDof => feature != Feature::Spring || !axis.is_angular(),
        }
    }

    pub(crate) fn has_motor_on(self, axis: JointAxis) -> bool {
        self.offers(Feature::Motor, axis)
    }

    pub(crate) fn is_geared(self) -> bool {
        matches!(self, Self::Gear | Self::RackAndPinion)
    }
}

/// What a joint does along or about one [`JointAxis`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct AxisSettings {
    /// See [`JointSettings::limits`](crate::JointSettings::limits()).
    pub limits: Option<[f32; 2]>,
    /// See [`JointSettings::spring`](crate::JointSettings::spring()).
    pub spring: Option<Spring>,
    /// See [`JointSettings::friction`](crate::JointSettings::friction()).
    pub friction: f32,
    /// See [`JointSettings::motor`](crate::JointSettings::motor()).
    pub motor: Option<Motor>,
}

/// All of a joint but its bodies and geometry. [`JointSettings`](crate::JointSettings) dereferences to this.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct JointOptions {
    /// See [`JointSettings::kind`](crate::JointSettings::kind()).
    pub kind: JointKind,
    /// In the order of [`JointAxis`].
    pub axes: [AxisSettings; 6],
    /// See [`JointSettings::ratio`](crate::JointSettings::ratio()).
    pub ratio: f32,
    /// See [`JointSettings::break_force`](crate::JointSettings::break_force()).
    pub break_force: Option<f32>,
    /// See [`JointSettings::break_torque`](crate::JointSettings::break_torque()).
    pub break_torque: Option<f32>,
    /// See [`JointSettings::iterations`](crate::JointSettings::iterations).
    pub velocity_iterations: u32,
    /// See [`JointSettings::iterations`](crate::JointSettings::iterations).
    pub position_iterations: u32,
    /// See [`JointSettings::collide`](crate::JointSettings::collide()).
    pub collide: bool,
    /// See [`JointSettings::enabled`](crate::JointSettings::enabled()).
    pub enabled: bool,
    /// See [`JointSettings::user_data`](crate::JointSettings::user_data()).
    pub user_data: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JointDesc {
    /// Slots. Without a first body, the joint is on the world.
    pub first: Option<u32>,
    pub second: u32,
    /// Each in its body's frame, or in the world.
    pub frames: [Pose; 2],
    pub pulleys: [RVec3; 2],
    pub path: Option<JointPath>,
    pub options: JointOptions,
}

impl JointDesc {
    pub fn body_slots(&self) -> impl Iterator<Item = u32> + use<> {
        self.first.into_iter().chain([self.second])
    }

    fn check_axis(&self, axis: JointAxis) -> Verdict {
        let (kind, own) = (self.options.kind, self.options.axes[axis as usize]);
        for (name, feature, set) in [
            ("limits", Feature::Limits, own.limits.is_some()),
            ("spring", Feature::Spring, own.spring.is_some()),
            ("friction", Feature::Friction, own.friction != 0.0),
            ("motor", Feature::Motor, own.motor.is_some()),
        ] {
            require(
                !set || kind.offers(feature, axis),
                name,
                "set",
                format_args!("absent on a {kind:?} joint"),
            )?;
        }
        own.spring.map(|spring| Nested.check("spring", spring)).transpose()?;
        own.motor.map(|motor| Nested.check("motor", motor)).transpose()?;
        rules::STRENGTH.check("friction", own.friction)?;

        let is_length =
            matches!(kind, JointKind::Distance | JointKind::Pulley) && axis == JointAxis::X;
        let range = match &self.path {
            Some(path) => Rule::from(0.0, path.end(), ""),
            None if axis.is_angular() => rules::ANGLE,
            None if is_length => rules::SIZE_OR_ZERO,
            None => rules::COORDINATE,
        };
        range.check(
            "motor.position",
            own.motor.and_then(|motor| motor.position).unwrap_or_default(),
        )?;
        let Some([min, max]) = own.limits else {
            return require(!is_length, "limits", "absent", "set on a length");
        };
        range.check("limits.start", min)?;
        require(
            range.check("limits.end", max)? >= min,
            "limits.end",
            max.show(),
            "at least limits.start",
        )?;
        let is_cone =
            matches!(kind, JointKind::Cone | JointKind::SwingTwist) && axis != JointAxis::AngularX;
        let locked = kind == JointKind::SixDof && axis.is_angular() && min == max;
        require(
            !(is_cone || locked) || min == -max,
            "limits.start",
            min.show(),
            "minus limits.end, for a cone or a locked angle",
        )
    }
}

impl Check for JointDesc {
    fn check(mut self) -> Verdict<Self> {
        let options = self.options;
        require(self.first != Some(self.second), "the second body", "the first", "another")?;
        let in_world = Rule::from(-MAX_DRIFT, MAX_DRIFT, "m");
        for (end, frame) in self.frames.iter_mut().enumerate() {
            frame.rotation =
                check::unit_rotation(format_args!("frames[{end}].rotation"), frame.rotation)?;
            match (end, self.first) {
                (0, None) => in_world.check_each("the anchor", widen(frame.position))?,
                _ => rules::COORDINATE.check_each(
                    format_args!("the anchor in the frame of body {end}"),
                    to_vec3(frame.position),
                )?,
            }
            in_world.check_each(format_args!("pulleys[{end}]"), widen(self.pulleys[end]))?;
        }
        require(
            self.path.is_some() == (options.kind == JointKind::Path),
            "path",
            "out of place",
            "on a Path joint alone",
        )?;
        self.path = self.path.map(|path| Nested.check("path", path)).transpose()?;
        let ratio = if options.kind.is_geared() { options.ratio.abs() } else { options.ratio };
        rules::RATIO.check("ratio", ratio)?;
        rules::STRENGTH.check("break_force", options.break_force.unwrap_or_default())?;
        rules::STRENGTH.check("break_torque", options.break_torque.unwrap_or_default())?;
        rules::POSITION_ITERATIONS.check("velocity_iterations", options.velocity_iterations)?;
        rules::POSITION_ITERATIONS.check("position_iterations", options.position_iterations)?;
        for axis in JointAxis::ALL {
            // The builders for the main axis do not name it.
            let named = options.kind == JointKind::SixDof || axis != options.kind.main_axis();
            self.check_axis(axis).map_err(|error| match named {
                true => error.within(format_args!("{axis:?}")),
                false => error,
            })?;
        }
        let [y, z] = [4, 5].map(|axis| options.axes[axis].motor.map(Motor::without_targets));
        let rule = "like that on AngularY but for its targets, on a SwingTwist joint";
        require(
            options.kind != JointKind::SwingTwist || y == z,
            "AngularZ.motor",
            "different",
            rule,
        )?;
        Ok(self)
    }
}
