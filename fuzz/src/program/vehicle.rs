//! Cars, tanks and motorcycles.

use super::joint::spring;
use super::{Call, Done, Program, body, call, vary};
use crate::dice::Dice;
use crate::ranges::*;
use ferrojolt::VehicleMut;
use ferrojolt::limits::MAX_WHEELS;
use ferrojolt::prelude::{math::*, *};

pub const CALLS: &[Call] =
    &[("vehicle: create", 3, create), ("vehicle: drive", 8, drive), ("vehicle: change", 2, change)];

fn curve(dice: &mut Dice) -> VehicleCurve {
    let count = dice.count([1, 3], [1, 8]).min(9);
    let mut points: Vec<[f32; 2]> =
        (0..count).map(|_| [dice.number(FRICTION), dice.number(FRICTION)]).collect();
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    VehicleCurve::new(&points)
}

fn wheel(dice: &mut Dice, wheel: WheelSettings) -> WheelSettings {
    let [a, b] = [(); 2].map(|()| dice.number(SIZE));
    let (shortest, longest) = dice.any([(a.min(b), a.max(b)), (a, a), (0.1, 0.4)]);
    vary!(dice, wheel.min_length(shortest).max_length(longest);
        position = dice.vector(COORDINATE),
        suspension_direction = dice.normal(),
        radius = dice.number(WHEEL_SIZE),
        width = dice.number(WHEEL_SIZE),
        spring = spring(dice),
        inertia = dice.number(PART_INERTIA),
        angular_damping = dice.number(DAMPING),
        max_steer_angle = dice.number(STEER_ANGLE),
        max_brake_torque = dice.number(TORQUE),
        max_hand_brake_torque = dice.number(TORQUE),
        longitudinal_friction = curve(dice),
        lateral_friction = curve(dice),
    )
}

fn engine(dice: &mut Dice) -> EngineSettings {
    vary!(dice, EngineSettings::default();
        max_torque = dice.number(TORQUE),
        min_rpm = dice.number(rpm(500.0, 1500.0)),
        max_rpm = dice.number(rpm(8100.0, 10_000.0)),
        torque_curve = curve(dice),
        inertia = dice.number(PART_INERTIA),
        angular_damping = dice.number(DAMPING),
    )
}

fn gearbox(dice: &mut Dice) -> GearboxSettings {
    vary!(dice, GearboxSettings::default().shift_up_rpm(3500.0);
        automatic = dice.bool(),
        shift_up_rpm = dice.number(rpm(2100.0, 3900.0)),
        shift_down_rpm = dice.number(rpm(1000.0, 2000.0)),
        shift_time = dice.number(SLEEP_TIME),
        clutch_release_time = dice.number(SLEEP_TIME),
        shift_delay = dice.number(SLEEP_TIME),
        clutch_strength = dice.number(RATIO),
    )
}

fn ratios(dice: &mut Dice) -> Vec<f32> {
    (0..dice.count([1, 4], [1, 16]).min(17)).map(|_| dice.number(GEAR_RATIO)).collect()
}

/// Changes the parts that there are, and now and then how they are connected.
fn vary_parts(dice: &mut Dice, vehicle: &mut VehicleSettings) {
    let usual = vehicle.wheels.len() as u32;
    let count = dice.count([usual; 2], [usual, MAX_WHEELS as u32]).min(33);
    vehicle.wheels.resize(count as usize, WheelSettings::default());
    for _ in 0..dice.u32(..3) {
        if let Some(own) = dice.choice(&mut vehicle.wheels) {
            *own = wheel(dice, *own);
        }
    }
    let any_wheel = |dice: &mut Dice| dice.u32(..=usual);
    for own in &mut vehicle.differentials {
        *own = vary!(dice, *own;
            ratio = dice.number(GEAR_RATIO),
            split = dice.number(FRACTION),
            limited_slip = dice.number(SLIP_RATIO),
            torque_share = dice.number(RATIO),
        );
        if dice.wild() {
            own.left_wheel = dice.bool().then(|| any_wheel(dice));
        }
    }
    if dice.one_in(4) {
        let bar = AntiRollBar::new(any_wheel(dice), dice.u32(..usual));
        vehicle.anti_roll_bars.push(bar.stiffness(dice.number(TORQUE)));
    }
}

fn settings(dice: &mut Dice) -> VehicleSettings {
    let (corner, radius) = (dice.vector(SIZE) * Vec3::new(1.0, -0.5, 1.0), dice.number(WHEEL_SIZE));
    let mut vehicle = match dice.u32(..4) {
        0 => VehicleSettings::tank(corner, radius),
        1 => VehicleSettings::motorcycle(corner.with_x(0.0), radius),
        _ => VehicleSettings::car(corner, radius),
    };
    vary_parts(dice, &mut vehicle);
    if dice.one_in(4) {
        let turn = dice.rotation();
        vehicle =
            vehicle.up(turn * Vec3::Y).forward(turn * Vec3::new(0.0, dice.any([0.0, 0.009]), 1.0));
    }
    use WheelTester::*;
    vary!(dice, vehicle.tester(dice.any([Ray, Sphere, Cylinder]));
        max_tilt = dice.number(ANGLE),
        limited_slip = dice.number(SLIP_RATIO),
        engine = engine(dice),
        gearbox = gearbox(dice),
        gear_ratios = ratios(dice),
        reverse_gear_ratios = ratios(dice),
        tracks = vary!(dice, TrackSettings::default();
            inertia = dice.number(PART_INERTIA),
            angular_damping = dice.number(DAMPING),
            max_brake_torque = dice.number(TORQUE),
            ratio = dice.number(GEAR_RATIO),
        ),
        lean = vary!(dice, LeanSettings::default();
            max_angle = dice.number(SLOPE),
            stiffness = dice.number(DAMPING),
            damping = dice.number(DAMPING),
        ),
    )
}

fn create(program: &mut Program) -> Done {
    let (mut shape, mut body) = (program.shape(), body::settings(program));
    if !program.dice.one_in(4) {
        // Upright and low, so that the wheels find the floor.
        let position = program.dice.position(program.game.center, 0.7);
        shape = Shape::new_box(Vec3::new(0.5, 0.1, 1.0))?;
        body = body.motion_type(MotionType::Dynamic).pose(position);
    }
    let settings = settings(&mut program.dice);
    let id = call!(program.world, create_vehicle(shape = &shape, body = &body, with = &settings))?;
    body::remember(program, &[id]);
    Ok(())
}

fn chosen<'a>(program: &'a mut Program) -> Result<(&'a mut Dice, VehicleMut<'a>), BodyError> {
    let living = program.world.vehicle_ids().map(BodyId::to_bits).collect();
    let id = BodyId::from_bits(program.id_among(living));
    Ok((&mut program.dice, call!(program.world, vehicle_mut(id = id))?))
}

fn drive(program: &mut Program) -> Done {
    let (dice, mut vehicle) = chosen(program)?;
    let input = VehicleInput::default().throttle(dice.number(CONTROL)).steer(dice.number(CONTROL));
    let input =
        vary!(dice, input; brake = dice.number(FRACTION), hand_brake = dice.number(FRACTION));
    Ok(call!(vehicle, set_input(input = input))?)
}

fn change(program: &mut Program) -> Done {
    let (dice, mut vehicle) = chosen(program)?;
    let gear = dice.count([0, 2], [0, 6]) as i32 * dice.any([1, 1, -1]);
    let mut own = vehicle.settings().clone();
    vary_parts(dice, &mut own);
    Ok(match dice.u32(..3) {
        0 => call!(vehicle, set_gear(gear = gear, clutch = dice.number(FRACTION))),
        1 => call!(vehicle, set_settings(settings = &own)),
        _ => call!(vehicle, set_settings(settings = &settings(dice))),
    }?)
}
