//! The parts that a vehicle is put together from.

use crate::check::{Check, Number, Rule, Verdict, require};
use crate::desc::joint::Spring;
use crate::desc::settings::{Each, Nested, Unit, settings};
use crate::limits::rules;
use glam::Vec3;

const MAX_CURVE_POINTS: usize = 8;

/// Straight lines through up to eight points, level before the first and after the last.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub struct VehicleCurve {
    pub(crate) points: [[f32; 2]; MAX_CURVE_POINTS],
    pub(crate) count: u32,
}

impl VehicleCurve {
    /// From points as `[x, y]`, by rising x.
    pub fn new(points: &[[f32; 2]]) -> Self {
        let count = points.len().try_into().unwrap_or(u32::MAX);
        Self {
            points: std::array::from_fn(|at| points.get(at).copied().unwrap_or_default()),
            count,
        }
    }

    /// The points that it was made with.
    pub fn points(&self) -> &[[f32; 2]] {
        &self.points[..MAX_CURVE_POINTS.min(self.count as usize)]
    }
}

impl Check for VehicleCurve {
    fn check(self) -> Verdict<Self> {
        let count =
            Rule::from(1, MAX_CURVE_POINTS, "").check("points.len()", self.count as usize)?;
        let mut least = 0.0;
        for (at, &[x, y]) in self.points[..count].iter().enumerate() {
            rules::FRICTION.check(format_args!("points[{at}].y"), y)?;
            least = 1.0001
                * Rule::from(least, rules::FRICTION.max, "")
                    .check(format_args!("points[{at}].x"), x)?
                + 1e-6;
        }
        Ok(Self::new(&self.points[..count]))
    }
}

settings! {
    /// One wheel and its suspension, in the frame of the vehicle's body.
    WheelSettings;

    /// Where the suspension is fixed to the body.
    position: Vec3 = Vec3::ZERO => Each(rules::COORDINATE),
    /// Which way the wheel hangs from there. It steers about this line too. Default: -Y.
    suspension_direction: Vec3 = Vec3::NEG_Y => Unit,
    /// In metres. Default: 0.3.
    radius: f32 = 0.3 => rules::WHEEL_SIZE,
    /// In metres. Default: 0.2.
    width: f32 = 0.2 => rules::WHEEL_SIZE,
    /// From `position` to the hub with the suspension at its hard stop, in metres. Default: 0.1.
    min_length: f32 = 0.1 => rules::SIZE_OR_ZERO,
    /// From `position` to the hub with no load, in metres. Default: 0.4.
    max_length: f32 = 0.4 => rules::SIZE_OR_ZERO,
    /// The suspension's spring. Default: 1.5 Hz, damping ratio 0.5.
    spring: Spring = Spring::frequency(1.5, 0.5) => Nested,
    /// About its axle, in kg·m². Default: 0.9.
    inertia: f32 = 0.9 => rules::PART_INERTIA,
    /// The share of its spin that it loses each second. Default: 0.2.
    angular_damping: f32 = 0.2 => rules::DAMPING,
    /// How far it turns at full lock, in radians. Below 0 it steers the other way. Default: 0.
    max_steer_angle: f32 = 0.0 => rules::STEER_ANGLE,
    /// In N·m. Default: 1,500.
    max_brake_torque: f32 = 1500.0 => rules::TORQUE,
    /// In N·m. Default: 0.
    max_hand_brake_torque: f32 = 0.0 => rules::TORQUE,
    /// The tyre's friction along its way, by how much faster or slower than the ground it turns, as a
    /// share of the ground's speed. Grip is the root of this times the ground's friction. A track has
    /// the last value throughout. Default: 0 at 0, 1.2 at 0.06, and 1 from 0.2.
    longitudinal_friction: VehicleCurve = VehicleCurve::new(&[[0.0, 0.0], [0.06, 1.2], [0.2, 1.0]]) => Nested,
    /// The same sideways, by the angle in radians between where the wheel points and where it goes.
    /// Default: 0 at 0, 1.2 at 0.05, and 1 from 0.35.
    lateral_friction: VehicleCurve = VehicleCurve::new(&[[0.0, 0.0], [0.05, 1.2], [0.35, 1.0]]) => Nested,
}

impl Check for WheelSettings {
    fn check(self) -> Verdict<Self> {
        let wheel = self.check_fields()?;
        require(
            wheel.min_length <= wheel.max_length,
            "min_length",
            wheel.min_length.show(),
            "at most max_length",
        )?;
        Ok(wheel)
    }
}

settings! {
    /// A vehicle's engine.
    EngineSettings;

    /// In N·m. Default: 500.
    max_torque: f32 = 500.0 => rules::TORQUE,
    /// Its idle speed, in turns a minute. Default: 1,000.
    min_rpm: f32 = 1000.0 => rules::RPM,
    /// Its top speed, in turns a minute. Default: 6,000.
    max_rpm: f32 = 6000.0 => rules::RPM,
    /// The share of `max_torque` that it gives, by its speed as a share of `max_rpm`.
    /// Default: 0.8 at 0, 1 at 0.66, and 0.8 at 1.
    torque_curve: VehicleCurve = VehicleCurve::new(&[[0.0, 0.8], [0.66, 1.0], [1.0, 0.8]]) => Nested,
    /// In kg·m². Default: 0.5.
    inertia: f32 = 0.5 => rules::PART_INERTIA,
    /// The share of its speed that it loses each second. Default: 0.2.
    angular_damping: f32 = 0.2 => rules::DAMPING,
}

impl Check for EngineSettings {
    fn check(self) -> Verdict<Self> {
        let engine = self.check_fields()?;
        require(
            engine.min_rpm <= engine.max_rpm,
            "min_rpm",
            engine.min_rpm.show(),
            "at most max_rpm",
        )?;
        Ok(engine)
    }
}

settings! {
    /// How a vehicle changes gear.
    GearboxSettings;

    /// Whether it shifts by itself. If not, use [`set_gear`](crate::VehicleView::set_gear).
    /// Default: `true`.
    automatic: bool = true,
    /// The engine speed above which it shifts up. Default: 4,000.
    shift_up_rpm: f32 = 4000.0 => rules::RPM,
    /// The engine speed below which it shifts down. Default: 2,000.
    shift_down_rpm: f32 = 2000.0 => rules::RPM,
    /// How long the clutch is open in a shift, in seconds. Default: 0.3.
    shift_time: f32 = 0.3 => rules::SLEEP_TIME,
    /// How long it then takes to close, in seconds. Default: 0.3.
    clutch_release_time: f32 = 0.3 => rules::SLEEP_TIME,
    /// How long it then waits before the next shift, in seconds. Default: 0.5.
    shift_delay: f32 = 0.5 => rules::SLEEP_TIME,
    /// The torque that the closed clutch passes on for each rad/s that it slips. Default: 10.
    clutch_strength: f32 = 10.0 => rules::RATIO,
}

impl Check for GearboxSettings {
    fn check(self) -> Verdict<Self> {
        let gearbox = self.check_fields()?;
        let (down, up) = (gearbox.shift_down_rpm, gearbox.shift_up_rpm);
        require(down < up, "shift_down_rpm", down.show(), "below shift_up_rpm")?;
        Ok(gearbox)
    }
}

settings! {
    /// Passes a share of the engine's torque to one wheel or two.
    Differential;

    /// The index of the wheel on the left.
    left_wheel: Option<u32> = None,
    /// The index of the wheel on the right.
    right_wheel: Option<u32> = None,
    /// Turns of the gearbox for one of the wheels. Default: 3.42.
    ratio: f32 = 3.42 => rules::GEAR_RATIO,
    /// The right wheel's share of its torque. Default: 0.5.
    split: f32 = 0.5 => rules::FRACTION,
    /// Once one wheel spins this many times as fast as the other, the slower gets all the torque.
    /// Default: 1.4.
    limited_slip: f32 = 1.4 => rules::SLIP_RATIO,
    /// Its part of the engine's torque, relative to the other differentials'. Default: 1.
    torque_share: f32 = 1.0 => rules::RATIO,
}

impl Differential {
    /// For the two wheels of an axle, by their indices.
    pub fn new(left_wheel: u32, right_wheel: u32) -> Self {
        Self::default().left_wheel(Some(left_wheel)).right_wheel(Some(right_wheel))
    }
}

impl Check for Differential {
    fn check(self) -> Verdict<Self> {
        let distinct = self.left_wheel != self.right_wheel;
        require(
            distinct,
            "right_wheel",
            format_args!("{:?}", self.right_wheel),
            "other than left_wheel",
        )?;
        self.check_fields()
    }
}

settings! {
    /// Ties the suspensions of two wheels together, so that the body leans less in a turn.
    AntiRollBar;

    /// The index of the wheel on the left.
    left_wheel: u32 = 0,
    /// The index of the wheel on the right.
    right_wheel: u32 = 1,
    /// How strongly it resists a difference in their lengths, in proportion to their springs. On the
    /// default ones, 500 is about as stiff as one spring. Default: 1,000.
    stiffness: f32 = 1000.0 => rules::TORQUE,
}

impl AntiRollBar {
    /// For the two wheels of an axle, by their indices.
    pub fn new(left_wheel: u32, right_wheel: u32) -> Self {
        Self { left_wheel, right_wheel, ..Self::default() }
    }
}

impl Check for AntiRollBar {
    fn check(self) -> Verdict<Self> {
        self.check_fields()
    }
}

settings! {
    /// The two tracks of a tracked vehicle. Each runs over the wheels on its side.
    TrackSettings;

    /// Of a track with its wheels, in kg·m². Default: 10.
    inertia: f32 = 10.0 => rules::PART_INERTIA,
    /// The share of its speed that a track loses each second. Default: 0.5.
    angular_damping: f32 = 0.5 => rules::DAMPING,
    /// In N·m. Default: 15,000.
    max_brake_torque: f32 = 15000.0 => rules::TORQUE,
    /// Turns of the gearbox for one of a track's first wheel. Default: 6.
    ratio: f32 = 6.0 => rules::GEAR_RATIO,
}

impl Check for TrackSettings {
    fn check(self) -> Verdict<Self> {
        self.check_fields()
    }
}

settings! {
    /// How a motorcycle's rider keeps it balanced. It does not depend on the motorcycle's mass.
    LeanSettings;

    /// The most that it leans into a turn, in radians. Steering is held back to match. Default: 45°.
    max_angle: f32 = std::f32::consts::FRAC_PI_4 => rules::SLOPE,
    /// Its angular acceleration for each radian that it is out of balance, in 1/s². Default: 150.
    stiffness: f32 = 150.0 => rules::DAMPING,
    /// The share of its rate of roll that it loses each second. Default: 30.
    damping: f32 = 30.0 => rules::DAMPING,
}

impl Check for LeanSettings {
    fn check(self) -> Verdict<Self> {
        self.check_fields()
    }
}

settings! {
    /// What the driver does. It holds until it is changed.
    VehicleInput;

    /// From 1, full ahead, to -1, full reverse.
    throttle: f32 = 0.0 => rules::CONTROL,
    /// From -1, full left, to 1, full right. A tracked vehicle turns on the spot at either end, given
    /// some throttle.
    steer: f32 = 0.0 => rules::CONTROL,
    /// From 0 to 1.
    brake: f32 = 0.0 => rules::FRACTION,
    /// From 0 to 1.
    hand_brake: f32 = 0.0 => rules::FRACTION,
}

impl Check for VehicleInput {
    fn check(self) -> Verdict<Self> {
        self.check_fields()
    }
}
