//! The section of vehicles.

use super::joints::Spring;
use super::record::{Record, codes, record};
use super::slots::{Bodies, read_by_body};
use super::stream::{Input, Output};
use super::values::{Place, Vector};
use crate::check::{Check, Verdict};
use crate::desc::vehicle as live;
use crate::ffi::{RawDrivetrain, RawWheel, RunningGear};
use crate::stored::Put;
use crate::vehicle::{SavedVehicle, check_chassis};

codes!(VehicleKind for live::VehicleKind { Wheeled = 0, Tracked = 1, Motorcycle = 2 });
codes!(WheelTester for live::WheelTester { Ray = 0, Sphere = 1, Cylinder = 2 });

record!(pub(super) Driver for live::VehicleInput { throttle: f32, steer: f32, brake: f32, hand_brake: f32 });
record!(pub(super) Curve for live::VehicleCurve { points: [[f32; 2]; 8], count: u32 });

record!(pub(super) Engine for live::EngineSettings {
    max_torque: f32,
    min_rpm: f32,
    max_rpm: f32,
    torque_curve: Curve,
    inertia: f32,
    angular_damping: f32,
});

record!(pub(super) Gearbox for live::GearboxSettings {
    automatic: bool,
    shift_up_rpm: f32,
    shift_down_rpm: f32,
    shift_time: f32,
    clutch_release_time: f32,
    shift_delay: f32,
    clutch_strength: f32,
});

record!(pub(super) Tracks for live::TrackSettings {
    inertia: f32,
    angular_damping: f32,
    max_brake_torque: f32,
    ratio: f32,
});

record!(pub(super) Lean for live::LeanSettings { max_angle: f32, stiffness: f32, damping: f32 });

record!(pub(super) Wheel for live::WheelSettings {
    position: Vector,
    suspension_direction: Vector,
    radius: f32,
    width: f32,
    min_length: f32,
    max_length: f32,
    spring: Spring,
    inertia: f32,
    angular_damping: f32,
    max_steer_angle: f32,
    max_brake_torque: f32,
    max_hand_brake_torque: f32,
    longitudinal_friction: Curve,
    lateral_friction: Curve,
});

record!(pub(super) Differential for live::Differential {
    left_wheel: Option<u32>,
    right_wheel: Option<u32>,
    ratio: f32,
    split: f32,
    limited_slip: f32,
    torque_share: f32,
});

record!(pub(super) AntiRollBar for live::AntiRollBar { left_wheel: u32, right_wheel: u32, stiffness: f32 });

record!(Settings for live::VehicleSettings {
    kind: VehicleKind,
    tester: WheelTester,
    up: Vector,
    forward: Vector,
    max_tilt: f32,
    limited_slip: f32,
    engine: Engine,
    gearbox: Gearbox,
    tracks: Tracks,
    lean: Lean,
    wheels: Vec<Wheel>,
    differentials: Vec<Differential>,
    anti_roll_bars: Vec<AntiRollBar>,
    gear_ratios: Vec<f32>,
    reverse_gear_ratios: Vec<f32>,
});

record!(pub(super) Drivetrain for RawDrivetrain {
    rpm: f32,
    gear: u32,
    clutch: f32,
    shift_timers: [f32; 3],
    track_speeds: [f32; 2],
    previous_delta_time: f32,
    world_up: Vector,
    target_lean: Vector,
    tilt_axis: Vector,
    tilt_impulse: f32,
});

record!(pub(super) WheelState for RawWheel {
    angular_velocity: f32,
    angle: f32,
    steer_angle: f32,
    suspension_length: f32,
    impulses: [f32; 4],
    slips: [f32; 2],
    ground: u32,
    ground_sub_shape: u32,
    point: Place,
    normal: Vector,
    lateral: Vector,
});

pub(crate) fn write(vehicles: &[SavedVehicle], out: &mut Output) {
    for SavedVehicle { body, settings, input, state } in vehicles {
        out.slot_row(*body);
        Driver::store(input, out.label("input"));
        Settings::store(settings, out.label("settings"));
        out.label("has_state").bytes.put(state.is_some());
        if let Some(state) = state {
            Drivetrain::store(state.drivetrain(), out.label(""));
            out.label_each("wheels");
            for wheel in state.wheels() {
                WheelState::store(&if out.is_bare { RawWheel::default() } else { *wheel }, out);
            }
        }
    }
}

pub(super) fn read(input: &mut Input, bodies: &Bodies) -> Verdict<Vec<SavedVehicle>> {
    read_by_body(input, bodies, |input, body, build| {
        check_chassis(&build.properties)?;
        let driver = Driver::load(input, "the input")?.checked()?;
        let settings = Settings::load(input, "the settings")?.checked()?;
        let state = bool::load(input, "the state's flag")?.then(|| {
            let drivetrain = Drivetrain::load(input, "the drivetrain")?;
            let wheels = settings.wheels.iter().map(|_| WheelState::load(input, "a wheel"));
            RunningGear::new(&settings, drivetrain, &wheels.collect::<Verdict<Vec<_>>>()?)
        });
        Ok(SavedVehicle {
            body,
            state: state.transpose()?,
            settings: settings.into(),
            input: driver,
        })
    })
}
