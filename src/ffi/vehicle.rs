//! A world's vehicles.

use super::{World, check_direction, sys};
use crate::check::{Checked, Rule, Verdict, require};
use crate::desc::vehicle::{
    VehicleCurve, VehicleInput, VehicleKind, VehicleSettings, WheelSettings, WheelTester,
};
use crate::limits::{MAX_BODIES, MAX_DRIFT, MAX_WHEELS, rules};
use glam::DVec3;

/// How many wheels, forward gears and reverse gears a vehicle has: what its state must fit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Counts([usize; 3]);

impl From<&VehicleSettings> for Counts {
    fn from(settings: &VehicleSettings) -> Self {
        Self([
            settings.wheels.len(),
            settings.gear_ratios.len(),
            settings.reverse_gear_ratios.len(),
        ])
    }
}

/// What a vehicle carries from one step to the next. Always valid for its counts.
#[derive(Clone)]
pub(crate) struct RunningGear {
    counts: Counts,
    raw: sys::FjVehicleState,
    wheels: [sys::FjWheelState; MAX_WHEELS],
}

impl RunningGear {
    pub fn drivetrain(&self) -> &sys::FjVehicleState {
        &self.raw
    }

    pub fn wheels(&self) -> &[sys::FjWheelState] {
        &self.wheels[..self.counts.0[0]]
    }

    fn validated(self) -> Verdict<Self> {
        let (raw, [_, forward, reverse]) = (&self.raw, self.counts.0);
        let gears = -(reverse as i32)..=forward as i32;
        require(
            gears.contains(&raw.gear),
            "gear",
            raw.gear,
            format_args!("from {} to {}", gears.start(), gears.end()),
        )?;
        rules::FRACTION.check("clutch", raw.clutch)?;
        rules::RPM.check("rpm", raw.rpm)?;
        rules::SLEEP_TIME.check_each("shift_timers", raw.shift_timers)?;
        rules::FRACTION.check("previous_delta_time", raw.previous_delta_time)?;
        [raw.world_up, raw.tilt_axis].into_iter().try_for_each(check_direction)?;
        Rule::from(-1.01, 1.01, "").check_each("target_lean", raw.target_lean)?;
        let bounded = |name, values: &[f32], most: f32| {
            values
                .iter()
                .try_for_each(|&value| Rule::from(-most, most, "").check(name, value).map(drop))
        };
        bounded("a track's speed", &raw.track_speeds, 1e12)?;
        bounded("an impulse", &[raw.tilt_impulse], 1e20)?;
        for wheel in self.wheels() {
            bounded("a wheel's speed", &[wheel.angular_velocity], 1e12)?;
            bounded("a wheel's angle", &[wheel.angle, wheel.steer_angle], 7.0)?;
            bounded("a suspension's length", &[wheel.suspension_length], 1e4)?;
            bounded("an impulse", &wheel.impulses, 1e20)?;
            bounded("a wheel's slip", &wheel.slips, 1e20)?;
            require(
                wheel.ground < MAX_BODIES || wheel.ground == sys::FJ_NO_BODY,
                "a wheel's ground",
                wheel.ground,
                "a slot",
            )?;
            Rule::from(-2.0 * MAX_DRIFT, 2.0 * MAX_DRIFT, "m")
                .check_each("a wheel's contact", wheel.point)?;
            bounded("a wheel's normal", [wheel.normal, wheel.lateral].as_flattened(), 1.01)?;
        }
        Ok(self)
    }

    /// Takes a state for each wheel of `settings`.
    pub fn new(
        settings: &Checked<VehicleSettings>,
        raw: sys::FjVehicleState,
        wheels: &[sys::FjWheelState],
    ) -> Verdict<Self> {
        let mut state = Self { counts: Counts::from(&**settings), raw, wheels: Default::default() };
        state.wheels[..settings.wheels.len()].copy_from_slice(wheels);
        let clutch_time = Rule::from(0.0, settings.gearbox.clutch_release_time, "s");
        clutch_time.check("the time left to close the clutch", state.raw.shift_timers[1])?;
        state.validated()
    }

    /// Lifts the wheels off the bodies that are `gone`, and returns whether there were any.
    pub fn forget_ground(&mut self, gone: impl Fn(u32) -> bool) -> bool {
        let wheels = self.wheels[..self.counts.0[0]].iter_mut().filter(|wheel| gone(wheel.ground));
        wheels.map(|wheel| wheel.ground = sys::FJ_NO_BODY).count() > 0
    }

    pub fn with_gear(self, gear: i32, clutch: f32) -> Verdict<Self> {
        Self { raw: sys::FjVehicleState { gear, clutch, ..self.raw }, ..self }.validated()
    }

    pub fn shifted(mut self, offset: DVec3) -> Option<Self> {
        for wheel in self.wheels.iter_mut().filter(|wheel| wheel.ground != sys::FJ_NO_BODY) {
            wheel.point = (DVec3::from(wheel.point) + offset).into();
        }
        self.validated().ok()
    }

    /// For a vehicle with new settings, if it has as many wheels.
    pub fn adapted_to(mut self, settings: &VehicleSettings) -> Option<Self> {
        let counts @ Counts([wheels, forward, reverse]) = settings.into();
        self.raw.gear = self.raw.gear.clamp(-(reverse as i32), forward as i32);
        self.raw.rpm = self.raw.rpm.clamp(settings.engine.min_rpm, settings.engine.max_rpm);
        self.raw.shift_timers[1] =
            self.raw.shift_timers[1].min(settings.gearbox.clutch_release_time);
        (wheels == self.counts.0[0]).then_some(Self { counts, ..self })
    }
}

impl From<VehicleCurve> for sys::FjCurve {
    fn from(VehicleCurve { points, count }: VehicleCurve) -> Self {
        Self { points, count }
    }
}

fn wheel_desc(vehicle: &VehicleSettings, wheel: &WheelSettings) -> sys::FjWheelDesc {
    sys::FjWheelDesc {
        position: wheel.position.into(),
        suspension_direction: wheel.suspension_direction.into(),
        radius: wheel.radius,
        width: wheel.width,
        min_length: wheel.min_length,
        max_length: wheel.max_length,
        spring: wheel.spring.into(),
        inertia: wheel.inertia,
        angular_damping: wheel.angular_damping,
        max_steer_angle: wheel.max_steer_angle,
        max_brake_torque: wheel.max_brake_torque,
        max_hand_brake_torque: wheel.max_hand_brake_torque,
        longitudinal_friction: wheel.longitudinal_friction.into(),
        lateral_friction: wheel.lateral_friction.into(),
        on_right_track: vehicle.is_on_right(wheel),
    }
}

fn differentials(settings: &VehicleSettings) -> Vec<sys::FjDifferential> {
    let total: f64 = settings.differentials.iter().map(|each| f64::from(each.torque_share)).sum();
    let all = settings.differentials.iter().map(|each| sys::FjDifferential {
        wheels: [each.left_wheel, each.right_wheel].map(|wheel| wheel.map_or(-1, u32::cast_signed)),
        ratio: each.ratio,
        split: each.split,
        limited_slip: each.limited_slip,
        torque_share: (f64::from(each.torque_share) / total) as f32,
    });
    all.collect()
}

impl World {
    /// Makes the vehicle, in place of any on that body.
    pub fn set_vehicle(&mut self, slot: u32, settings: &Checked<VehicleSettings>) {
        assert!(self.dynamic[self.live(slot) as usize], "the body in slot {slot} is not dynamic");
        self.vehicles.insert(slot, Counts::from(&**settings));
        let wheels: Vec<_> =
            settings.wheels.iter().map(|wheel| wheel_desc(settings, wheel)).collect();
        let bars = settings.anti_roll_bars.iter();
        let bars = bars.map(|bar| sys::FjAntiRollBar {
            wheels: [bar.left_wheel, bar.right_wheel],
            stiffness: bar.stiffness,
        });
        let (bars, differentials): (Vec<_>, _) = (bars.collect(), differentials(settings));
        let gear_ratios = [&settings.gear_ratios[..], &settings.reverse_gear_ratios].concat();
        let VehicleSettings { engine, gearbox, tracks, lean, .. } = **settings;
        let desc = sys::FjVehicleDesc {
            kind: match settings.kind {
                VehicleKind::Wheeled => sys::FJ_VEHICLE_WHEELED,
                VehicleKind::Tracked => sys::FJ_VEHICLE_TRACKED,
                VehicleKind::Motorcycle => sys::FJ_VEHICLE_MOTORCYCLE,
            },
            tester: match settings.tester {
                WheelTester::Ray => sys::FJ_TEST_RAY,
                WheelTester::Sphere => sys::FJ_TEST_SPHERE,
                WheelTester::Cylinder => sys::FJ_TEST_CYLINDER,
            },
            up: settings.up.into(),
            forward: settings.forward.into(),
            max_tilt: settings.max_tilt,
            wheels: wheels.as_ptr(),
            wheel_count: wheels.len(),
            differentials: differentials.as_ptr(),
            differential_count: differentials.len(),
            anti_roll_bars: bars.as_ptr(),
            anti_roll_bar_count: bars.len(),
            gear_ratios: gear_ratios.as_ptr(),
            forward_gear_count: settings.gear_ratios.len(),
            reverse_gear_count: settings.reverse_gear_ratios.len(),
            max_torque: engine.max_torque,
            min_rpm: engine.min_rpm,
            max_rpm: engine.max_rpm,
            engine_inertia: engine.inertia,
            engine_damping: engine.angular_damping,
            torque_curve: engine.torque_curve.into(),
            automatic: gearbox.automatic,
            shift_up_rpm: gearbox.shift_up_rpm,
            shift_down_rpm: gearbox.shift_down_rpm,
            shift_time: gearbox.shift_time,
            clutch_release_time: gearbox.clutch_release_time,
            shift_delay: gearbox.shift_delay,
            clutch_strength: gearbox.clutch_strength,
            limited_slip: settings.limited_slip,
            track_inertia: tracks.inertia,
            track_damping: tracks.angular_damping,
            track_brake_torque: tracks.max_brake_torque,
            track_ratio: tracks.ratio,
            max_lean: lean.max_angle,
            lean_stiffness: lean.stiffness,
            lean_damping: lean.damping,
        };
        // SAFETY: we hold the world alone, every index and value was checked, the arrays outlive the
        // call, and the body is dynamic and now listed, so it stays so until the vehicle is removed.
        unsafe { sys::fj_vehicle_set(self.as_mut_ptr(), slot, &desc) }
    }

    pub fn remove_vehicle(&mut self, slot: u32) {
        assert!(self.vehicles.remove(&slot).is_some(), "slot {slot} holds no vehicle");
        // SAFETY: we hold the world alone, and the slot held a vehicle.
        unsafe { sys::fj_vehicle_remove(self.as_mut_ptr(), slot) }
    }

    pub fn drive_vehicle(&mut self, slot: u32, input: &Checked<VehicleInput>) {
        assert!(self.vehicles.contains_key(&slot), "slot {slot} holds no vehicle");
        let input = [input.throttle, input.steer, input.brake, input.hand_brake];
        // SAFETY: we hold the world alone, the slot holds a vehicle, and the input is four floats.
        unsafe { sys::fj_vehicle_drive(self.as_mut_ptr(), slot, input.as_ptr()) }
    }

    /// `None` if the drivetrain has overflowed, and the vehicle had better start again.
    pub fn vehicle_state(&self, slot: u32) -> Option<RunningGear> {
        let mut state = RunningGear {
            counts: self.vehicles[&slot],
            raw: Default::default(),
            wheels: Default::default(),
        };
        // SAFETY: the world is only read, the slot holds a vehicle, and there is room for the most
        // wheels that checked settings have.
        unsafe {
            sys::fj_vehicle_save(self.as_ptr(), slot, &mut state.raw, state.wheels.as_mut_ptr())
        };
        state.validated().ok()
    }

    pub fn restore_vehicle(&mut self, slot: u32, state: &RunningGear) {
        assert!(self.vehicles[&slot] == state.counts);
        // SAFETY: we hold the world alone, and the state is valid for this vehicle's wheels and gears.
        unsafe {
            sys::fj_vehicle_restore(self.as_mut_ptr(), slot, &state.raw, state.wheels.as_ptr())
        }
    }
}
