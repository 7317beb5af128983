//! A whole vehicle, and the rules that tie its parts together.

mod parts;

pub use parts::{
    AntiRollBar, Differential, EngineSettings, GearboxSettings, LeanSettings, TrackSettings,
    VehicleCurve, VehicleInput, WheelSettings,
};

use super::builders;
use super::settings::{Nested, Unit};
use crate::check::{self, Check, Number, Rule, Verdict, require};
use crate::limits::rules;
use glam::Vec3;

/// What a vehicle runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum VehicleKind {
    /// Tyres, driven through differentials.
    Wheeled,
    /// Two tracks, which steer by running at different speeds.
    Tracked,
    /// Tyres in a line, and a rider who leans.
    Motorcycle,
}

/// How a wheel finds the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum WheelTester {
    /// With a ray. The fastest, but it drops into any crack.
    Ray,
    /// With a sphere as wide as the narrowest wheel.
    Sphere,
    /// With a cylinder of its own size, so that it rolls over kerbs as it should.
    Cylinder,
}

/// The wheels and drivetrain of a vehicle. Start from [`car`](Self::car),
/// [`motorcycle`](Self::motorcycle) or [`tank`](Self::tank), and change what you need.
///
/// ```
/// # use ferrojolt::prelude::{math::*, *};
/// let mut settings = VehicleSettings::car(Vec3::new(0.8, -0.1, 1.4), 0.35);
/// settings.engine.max_torque = 700.0;
/// settings.differentials = vec![Differential::new(2, 3)]; // Rear-wheel drive.
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct VehicleSettings {
    /// What it runs on.
    pub kind: VehicleKind,
    /// How its wheels find the ground.
    pub tester: WheelTester,
    /// Up, in the frame of its body.
    pub up: Vec3,
    /// Ahead, in the frame of its body. Its right is `forward × up`.
    pub forward: Vec3,
    /// How far it may tilt against gravity, in radians. Below π it cannot roll over.
    pub max_tilt: f32,
    /// From 1 to 32.
    pub wheels: Vec<WheelSettings>,
    /// From 1 to 16, or none with tracks.
    pub differentials: Vec<Differential>,
    /// Like [`Differential::limited_slip`], between the differentials.
    pub limited_slip: f32,
    /// Up to 16.
    pub anti_roll_bars: Vec<AntiRollBar>,
    /// Its engine.
    pub engine: EngineSettings,
    /// How it changes gear.
    pub gearbox: GearboxSettings,
    /// Turns of the engine for one of the gearbox, from first gear on. From 1 to 16 gears.
    pub gear_ratios: Vec<f32>,
    /// The same for the reverse gears, also as positive numbers.
    pub reverse_gear_ratios: Vec<f32>,
    /// For a tracked vehicle.
    pub tracks: TrackSettings,
    /// For a motorcycle.
    pub lean: LeanSettings,
}

impl VehicleSettings {
    /// A vehicle that faces +Z, with a five-speed automatic gearbox and these wheels. Unless it has
    /// tracks, it still needs a differential.
    pub fn new(kind: VehicleKind, wheels: Vec<WheelSettings>) -> Self {
        Self {
            kind,
            tester: WheelTester::Cylinder,
            up: Vec3::Y,
            forward: Vec3::Z,
            max_tilt: std::f32::consts::PI,
            wheels,
            differentials: Vec::new(),
            limited_slip: 1.4,
            anti_roll_bars: Vec::new(),
            engine: EngineSettings::default(),
            gearbox: GearboxSettings::default(),
            gear_ratios: vec![2.66, 1.78, 1.3, 1.0, 0.74],
            reverse_gear_ratios: vec![2.9],
            tracks: TrackSettings::default(),
            lean: LeanSettings::default(),
        }
    }

    /// A car of about 1,500 kg that faces +Z, with four-wheel drive.
    ///
    /// `corner` is where the suspension of its front left wheel is fixed, and the others mirror it.
    /// The wheels are front left, front right, rear left and rear right.
    pub fn car(corner: Vec3, wheel_radius: f32) -> Self {
        let wheel = |x: f32, z: f32| {
            WheelSettings::default().position(corner * Vec3::new(x, 1.0, z)).radius(wheel_radius)
        };
        let front = [1.0, -1.0].map(|x| wheel(x, 1.0).max_steer_angle(30f32.to_radians()));
        let rear = [1.0, -1.0]
            .map(|x| wheel(x, -1.0).max_brake_torque(1000.0).max_hand_brake_torque(4000.0));
        Self::new(VehicleKind::Wheeled, [front, rear].concat())
            .differentials(vec![Differential::new(0, 1), Differential::new(2, 3)])
            .anti_roll_bars(vec![AntiRollBar::new(0, 1), AntiRollBar::new(2, 3)])
    }

    /// A motorcycle of about 250 kg that faces +Z.
    ///
    /// `front` is where the suspension of its front wheel is fixed, and the rear one mirrors it.
    pub fn motorcycle(front: Vec3, wheel_radius: f32) -> Self {
        // Narrow, so that the contact stays under the middle as it leans.
        let wheel = WheelSettings::default().radius(wheel_radius).width(0.07);
        // The fork is raked by 30°.
        let fork = wheel
            .suspension_direction(Vec3::new(0.0, -0.75f32.sqrt(), 0.5))
            .max_steer_angle(30f32.to_radians());
        let rear = wheel
            .position(front.with_z(-front.z))
            .max_brake_torque(250.0)
            .max_hand_brake_torque(500.0);
        Self::new(VehicleKind::Motorcycle, vec![fork.position(front).max_brake_torque(500.0), rear])
            .max_tilt(60f32.to_radians())
            .differentials(vec![Differential::default().right_wheel(Some(1)).ratio(4.8)])
            .engine(EngineSettings::default().max_torque(100.0).max_rpm(10_000.0).inertia(0.1))
            .gearbox(GearboxSettings::default().shift_up_rpm(8000.0).clutch_strength(2.0))
            .gear_ratios(vec![2.3, 1.65, 1.3, 1.1, 0.95])
            .reverse_gear_ratios(vec![4.0])
    }

    /// A tracked vehicle of about 4,000 kg that faces +Z, with five wheels a side.
    ///
    /// `corner` is where the suspension of its front left wheel is fixed. The wheels alternate left
    /// and right, from the front.
    pub fn tank(corner: Vec3, wheel_radius: f32) -> Self {
        let wheel = WheelSettings::default()
            .radius(wheel_radius)
            .spring(super::joint::Spring::frequency(1.0, 0.5))
            .longitudinal_friction(VehicleCurve::new(&[[0.0, 4.0]]))
            .lateral_friction(VehicleCurve::new(&[[0.0, 1.0]]));
        let axle = |z: f32| [1.0, -1.0].map(|x| wheel.position(corner * Vec3::new(x, 1.0, z)));
        Self::new(VehicleKind::Tracked, [1.0, 0.5, 0.0, -0.5, -1.0].map(axle).concat())
            .engine(EngineSettings::default().min_rpm(500.0).max_rpm(4000.0))
            .gearbox(GearboxSettings::default().shift_down_rpm(1000.0).shift_up_rpm(3500.0))
            .gear_ratios(vec![4.0, 3.0, 2.0, 1.0])
            .reverse_gear_ratios(vec![4.0, 3.0])
    }

    builders! {
        /// How its wheels find the ground. Default: with a cylinder.
        tester: WheelTester,
        /// Up, in the frame of its body. Default: +Y.
        up: Vec3,
        /// Ahead, in the frame of its body. Default: +Z.
        forward: Vec3,
        /// How far it may tilt against gravity, in radians. Default: π, which is no limit.
        max_tilt: f32,
        /// Which wheels the engine drives.
        differentials: Vec<Differential>,
        /// Like [`Differential::limited_slip`], between the differentials. Default: 1.4.
        limited_slip: f32,
        /// Its anti-roll bars.
        anti_roll_bars: Vec<AntiRollBar>,
        /// Its engine.
        engine: EngineSettings,
        /// How it changes gear.
        gearbox: GearboxSettings,
        /// The ratios of its forward gears.
        gear_ratios: Vec<f32>,
        /// The ratios of its reverse gears.
        reverse_gear_ratios: Vec<f32>,
        /// Its tracks, if it has them.
        tracks: TrackSettings,
        /// Its rider, if it is a motorcycle.
        lean: LeanSettings,
    }

    pub(crate) fn is_on_right(&self, wheel: &WheelSettings) -> bool {
        wheel.position.dot(self.forward.cross(self.up)) > 0.0
    }

    fn check_drivetrain(&mut self) -> Verdict {
        (self.engine, self.gearbox) =
            (Nested.check("engine", self.engine)?, Nested.check("gearbox", self.gearbox)?);
        let shifts = !self.gearbox.automatic || self.gearbox.shift_up_rpm < self.engine.max_rpm;
        require(
            shifts,
            "gearbox.shift_up_rpm",
            self.gearbox.shift_up_rpm.show(),
            "below engine.max_rpm",
        )?;
        for (name, ratios) in
            [("gear_ratios", &self.gear_ratios), ("reverse_gear_ratios", &self.reverse_gear_ratios)]
        {
            rules::VEHICLE_PARTS.check(format_args!("{name}.len()"), ratios.len())?;
            for (at, &ratio) in ratios.iter().enumerate() {
                rules::GEAR_RATIO.check(format_args!("{name}[{at}]"), ratio)?;
            }
        }
        rules::SLIP_RATIO.check("limited_slip", self.limited_slip)?;
        if self.kind == VehicleKind::Tracked {
            check::length("differentials", self.differentials.len(), 0, "as tracks have none")?;
            let right = self.wheels.iter().filter(|wheel| self.is_on_right(wheel)).count();
            let rule = "some but not all, so that each track has one";
            return require(
                (1..self.wheels.len()).contains(&right),
                "the number of wheels on the right",
                right,
                rule,
            );
        }
        rules::VEHICLE_PARTS.check("differentials.len()", self.differentials.len())?;
        Nested.check_all("differentials", &mut self.differentials)?;
        let mut driven = vec![false; self.wheels.len()];
        for wheel in
            self.differentials.iter().flat_map(|each| [each.left_wheel, each.right_wheel]).flatten()
        {
            let at =
                check::index("a differential's wheel", wheel as usize, driven.len(), "wheels")?;
            require(
                !std::mem::replace(&mut driven[at], true),
                "a differential's wheel",
                wheel,
                "on no other",
            )?;
        }
        Ok(())
    }
}

impl Check for VehicleSettings {
    fn check(mut self) -> Verdict<Self> {
        (self.up, self.forward) =
            (Unit.check("up", self.up)?, Unit.check("forward", self.forward)?);
        require(
            self.up.dot(self.forward).abs() <= 0.01,
            "forward",
            self.forward,
            "at right angles to up",
        )?;
        rules::EDGE_ANGLE.check("max_tilt", self.max_tilt)?;
        rules::WHEELS.check("wheels.len()", self.wheels.len())?;
        Nested.check_all("wheels", &mut self.wheels)?;
        Rule::from(0, rules::VEHICLE_PARTS.max, "")
            .check("anti_roll_bars.len()", self.anti_roll_bars.len())?;
        Nested.check_all("anti_roll_bars", &mut self.anti_roll_bars)?;
        for wheel in self.anti_roll_bars.iter().flat_map(|bar| [bar.left_wheel, bar.right_wheel]) {
            check::index("an anti-roll bar's wheel", wheel as usize, self.wheels.len(), "wheels")?;
        }
        (self.tracks, self.lean) =
            (Nested.check("tracks", self.tracks)?, Nested.check("lean", self.lean)?);
        self.check_drivetrain().map(|()| self)
    }
}
